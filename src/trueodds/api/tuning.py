"""Which parameter gives a wanted chance or mean?"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

from trueodds.api.scoring import Scorer, scorer_for
from trueodds.api.varying import Between, axis_of, pick_parameter
from trueodds.crosscheck.sweeps import checked_once
from trueodds.errors import InputError, ModelError
from trueodds.limits import Limits
from trueodds.logs.estimates import Tuning
from trueodds.logs.stats.roots import Survey
from trueodds.model import Selector
from trueodds.request import StrategyLike
from trueodds.request.models import ModelLike, Params

#: The look for further solutions passes over values that make the model much larger than it is at the start.
_FEWEST_STATES = 3_000
_STATES_BEYOND_START = 8


@checked_once()
def tune(
    model: ModelLike,
    params: Params = None,
    *,
    parameter: str | None = None,
    chance: float | None = None,
    mean: float | None = None,
    between: Between = None,
    of: Selector | None = None,
    strategy: StrategyLike = None,
    engine: str = "auto",
    limits: Limits | None = None,
) -> Tuning:
    """The value of `parameter` at which the outcome has this `mean`, or is true with this `chance`.

    For a model that counts the tries to a hit, `chance` is the long-run share of tries that hit.
    """
    scorer = scorer_for(model, params, of=of, strategy=strategy, engine=engine, limits=limits)
    return tuned(scorer, parameter, chance, mean, between)


def tuned(scorer: Scorer, parameter: str | None, chance: float | None, mean: float | None, between: Between) -> Tuning:
    wanted, limits = _wanted(chance, mean), scorer.request.limits
    name = pick_parameter(scorer.model, parameter)
    axis = axis_of(scorer.model, name, between)
    start = scorer.with_params({name: axis.start})
    per_try = chance is not None and start.outcomes.counts_tries
    if start.outcomes.labels or (chance is not None and not per_try and not start.outcomes.yes_or_no):
        example = f"== {next(iter(start.distribution.items()))[0]!r}" if start.outcomes.labels else ">= 100"
        raise InputError(
            f"The outcome is not {'a number' if chance is None else 'a yes or a no'}.",
            fix=f'Say what should happen, such as --of "{start.field or "result"} {example}".',
        )
    measure = "mean" if chance is None else "chance per try" if per_try else "chance"
    most_states = max(_FEWEST_STATES, _STATES_BEYOND_START * start.distribution.states)
    thrifty = scorer.but(limits=replace(limits, states=min(most_states, limits.states or most_states)))

    def figure(judge: Scorer, value: float) -> float:
        try:
            distribution = judge.with_params({name: value}).distribution
            # A mean may round to 1, where a chance is 1 only if it is so.
            average = distribution.pmf(True) if measure == "chance" and wanted == 1 else distribution.mean()
        except (InputError, ModelError):
            # The model refuses values outside its range. A fault at the start is a real one.
            if value == axis.start:
                raise
            return math.nan
        return 1 / float(average) if per_try else float(average) or math.ulp(0) * bool(average)

    survey = Survey(partial(figure, scorer), partial(figure, thrifty), wanted)
    roots = survey.roots(axis)
    if not roots and (wider := axis.with_negatives()):
        roots = survey.roots(wider)
    found = survey.known()
    if not roots:
        raise survey.limit or InputError(
            f"No {name} from {min(found):.6g} to {max(found):.6g} was found to give a {measure} of {wanted:g}: "
            f"it runs from {min(found.values()):.6g} to {max(found.values()):.6g} there.",
            fix="Search elsewhere with --between, or vary another parameter with --for.",
        )
    best, other = min(roots, key=lambda root: (not survey.meets(root.value), abs(root.value - axis.start)))
    return Tuning(
        parameter=name,
        value=best,
        measure=measure,
        wanted=wanted,
        achieved=found[best],
        of=start.field,
        runner_up=(other, found[other]) if other != best and found[best] != wanted else None,
        others=tuple(root.value for root in roots if root.value != best),
        searched=(min(found), max(found)),
    )


def _wanted(chance: float | None, mean: float | None) -> float:
    if mean is not None and chance is None and math.isfinite(mean):
        return float(mean)
    if chance is None or mean is not None:
        raise InputError("tune needs one figure to aim at.", fix="Give either --chance 25% or --mean 4.")
    if not 0 <= chance <= 1:
        raise InputError(f"A chance is from 0 to 1, and not {float(chance):g}.", fix="For a percentage, write 25%.")
    return float(chance)
