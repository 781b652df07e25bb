"""What the player plays for, and the best that can be done about it."""

from __future__ import annotations

from collections.abc import Mapping

from trueodds.analysis.par_sheet import STAKE, is_played_for_a_stake, win_field
from trueodds.analysis.study import Study
from trueodds.errors import InputError, ModelError
from trueodds.quick_classes import dataclass
from trueodds.request import Best
from trueodds.request.deciding import sides_of
from trueodds.results.numbers import Number, ends_of
from trueodds.results.strategy import Strategy, is_for_a_chance, names_in

HIGHEST, MOST = {"max": "highest", "min": "lowest"}, {"max": "most", "min": "least"}


@dataclass(frozen=True)
class Solved:
    strategy: Strategy
    #: What the user's own strategy gets, if there is one. An opponent makes the most of it.
    own: Number | None
    #: Whether the outcome is a yes or a no.
    is_chance: bool
    #: The user's own strategy with the opponent's reply to it.
    exploited: Strategy | None = None


def objective(study: Study) -> Study:
    """What the player plays for unless told: the win less the stake, or else the first field."""
    if study.request.per is None and is_played_for_a_stake(study):
        return study.about(f"{win_field(study)} - {STAKE}").but(goal=study.request.goal or "max")
    return study.narrowed()


def with_sides(study: Study) -> Study:
    """The same question, with the opponent named, and with its fixed answers apart from the user's own."""
    request = study.request
    if not (request.opponent or request.against is not None):
        return study
    sides = sides_of(request, own := request.strategy)
    assert sides is not None
    if not isinstance(own, Mapping):
        return study.but(opponent=sides.opponent)
    yours, theirs = ({name: own[name] for name in own if (name in sides.opponent) == it} for it in (False, True))
    return study.but(opponent=sides.opponent, strategy=yours or None, against=theirs or request.against)


def solve(study: Study) -> Solved:
    strategy = study.ask(Best(study.goal))
    is_chance = is_for_a_chance(strategy)
    if study.request.strategy is None:
        return Solved(strategy, None, is_chance)
    if strategy.opponent:
        exploited = study.ask(Best(study.goal, keeps_strategy=True))
        return Solved(strategy, exploited.value, is_chance, exploited)
    if study.request.per is not None:
        return Solved(strategy, study.rated.rate, is_chance)
    # A mean may round to 1, where a chance is 1 only if it is so.
    own = study.distribution.mean()
    return Solved(strategy, study.distribution.pmf(True) if own and is_chance else own, is_chance)


def usual_aim(study: Study) -> Study:
    """What is played for when something else is asked about. A rate is its own aim, and so is a field with a goal.

    So is an expression with a goal, if the outcome itself cannot be played for.
    """
    request = study.request
    is_own_aim = request.per is not None or (request.goal is not None and study.of in study.fields)
    if not is_own_aim and request.of is not None and not study.fields and study.outline.is_a_word:
        if request.goal is None:
            raise InputError(
                "The outcome is no number, so it is not known what the player plays for.",
                fix=f"Add --goal max if the player wants {study.of}, or --goal min if not.",
            )
        is_own_aim = True
    return objective(study.but(of=request.of if is_own_aim else None, given=(), repeat=1))


def under_best_play(study: Study) -> Study:
    """The same question, with best play for each side that has no strategy of its own."""
    request = study.request
    if request.strategy is not None and request.against is not None:
        return study.but(strategy=sides_of(request, request.strategy), own=request.strategy)
    aim = usual_aim(study)
    return following(study, aim, aim.ask(Best(aim.goal, keeps_strategy=request.strategy is not None)))


def following(study: Study, aim: Study, strategy: Strategy) -> Study:
    """The strategy is the aim's best, or the opponent's reply to the study's own."""
    request = study.request
    if strategy.opponent and not strategy.optimal:
        low, high = ends_of(strategy.value)
        raise ModelError(
            "A side cannot see all that matters, so there is no one way for both to play. "
            f"The {aim.measure} lies between {low:.6g} and {high:.6g}.",
            fix="To follow the tables behind those bounds, keep them with `best --save`, and give --strategy alone.",
        )
    measure = f"chance that {aim.of or 'the result is True'}" if is_for_a_chance(strategy) else aim.measure
    if aim.is_directed:
        play, way = "best play" if strategy.optimal else "the best play found", HIGHEST[strategy.goal]
        name = f"{play}, for the {way} {measure}"
    else:
        name = f"the strategy{'' if strategy.optimal else ' found'} that gives the {MOST[strategy.goal]}"
        name += f": the {HIGHEST[strategy.goal]} {measure}"
    if not strategy.opponent and len(names_in(strategy)) > 1:
        name += ", and makes all the decisions"
    # A goal is about what is played for, and says nothing of any other figure.
    goal = request.goal if aim.of == study.narrowed().of else None
    return study.but(strategy=strategy, strategy_name=name, own=request.strategy, goal=goal)
