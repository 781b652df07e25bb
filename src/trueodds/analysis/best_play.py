"""What the player plays for, and the best that can be done about it."""

from __future__ import annotations

from dataclasses import dataclass

from trueodds.analysis.par_sheet import STAKE, is_played_for_a_stake, win_field
from trueodds.analysis.study import Study
from trueodds.request import Best
from trueodds.results.numbers import Number
from trueodds.results.strategy import Strategy, is_for_a_chance


@dataclass(frozen=True)
class Solved:
    strategy: Strategy
    #: The mean under the user's own strategy, if there is one.
    own: Number | None
    #: Whether the outcome is a yes or a no.
    is_chance: bool


def objective(study: Study) -> Study:
    """What the player plays for unless told: the win less the stake, or else the first field."""
    return study.about(f"{win_field(study)} - {STAKE}") if is_played_for_a_stake(study) else study.narrowed()


def solve(study: Study, goal: str | None) -> Solved:
    strategy = study.ask(Best(goal or ("min" if study.lucky == "low" else "max")))
    is_chance = is_for_a_chance(strategy)
    if study.request.strategy is None:
        return Solved(strategy, None, is_chance)
    # A mean may round to 1, where a chance is 1 only if it is so.
    own = study.distribution.mean()
    return Solved(strategy, study.distribution.pmf(True) if own and is_chance else own, is_chance)


def under_best_play(study: Study) -> Study:
    """The same question, put to a player who plays for the usual objective, whatever is asked about."""
    aim = objective(study.but(of=None, given=(), repeat=1))
    strategy = solve(aim, None).strategy
    quality = "best play" if strategy.optimal else "the best play found"
    way = "highest" if strategy.goal == "max" else "lowest"
    return study.but(strategy=strategy, strategy_name=f"{quality}, for the {way} mean {aim.label}")
