"""Which parameters give the wanted chances or means?"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from trueodds.api.scoring import Scorer, scorer_for
from trueodds.api.varying import Between, axis_of, pick_parameter
from trueodds.crosscheck.sweeps import checked_once
from trueodds.errors import InputError, ModelError, TooLargeError, nearest_names
from trueodds.limits import Limits
from trueodds.logs.estimates import JointTuning, NoSettingError, Target, Tuning
from trueodds.logs.stats.roots import Survey
from trueodds.logs.stats.search import Axis
from trueodds.model import Selector
from trueodds.request import StrategyLike
from trueodds.request.models import ModelLike, Params
from trueodds.solve.outcomes import is_number

#: The look for further solutions passes over values that make the model much larger than it is at the start.
_FEWEST_STATES = 3_000
_STATES_BEYOND_START = 8


class Aim(NamedTuple):
    of: Selector | None
    value: float
    #: "chance" or "mean", or None for whichever fits the outcome.
    measure: str | None = None


@checked_once()
def tune(
    model: ModelLike,
    params: Params = None,
    *,
    parameter: str | Sequence[str] | None = None,
    chance: float | None = None,
    mean: float | None = None,
    targets: Mapping[Selector, float] | None = None,
    between: Between | Mapping[str, Between] = None,
    of: Selector | None = None,
    strategy: StrategyLike = None,
    engine: str = "auto",
    limits: Limits | None = None,
) -> Any:
    """The `Tuning` of `parameter` at which the outcome has this `mean`, or is true with this `chance`.

    For a model that counts the tries to a hit, `chance` is the long-run share of tries that hit.
    Several parameters need as many `targets`, each an expression with its mean or chance, and give a `JointTuning`.
    """
    if targets is not None and not isinstance(targets, Mapping):
        raise InputError(f"Targets are given as a dict, not as {targets!r}.", fix='For example: {"result <= 80": 0.9}')
    scorer = scorer_for(model, params, of=of, strategy=strategy, engine=engine, limits=limits)
    names = [parameter] if isinstance(parameter, str) else list(parameter or ())
    if isinstance(between, Mapping):
        for name in between.keys() - set(names):
            raise InputError(f"There is a range for {name}, which is not tuned.", fix=nearest_names(name, names))
        ranges = [between.get(name) for name in names]
    else:
        ranges = [] if between is None else [between]
    return tuned(scorer, names, aims_of(of, chance, mean, list((targets or {}).items())), ranges)


def aims_of(
    of: Selector | None, chance: float | None, mean: float | None, targets: Sequence[tuple[Selector, float]]
) -> list[Aim]:
    aims = [Aim(of, value, measure) for measure, value in (("chance", chance), ("mean", mean)) if value is not None]
    if len(aims) > 1 or not (aims or targets) or (of is not None and not aims):
        raise InputError(
            "tune needs one figure to aim at for each parameter.",
            fix='Give either --chance 25% or --mean 4. For more, add --target "result <= 80" 90%.',
        )
    aims += [Aim(selector, value) for selector, value in targets]
    for aim in aims:
        if not is_number(aim.value) or not math.isfinite(aim.value):
            raise InputError(f"tune aims at a finite number, not {aim.value!r}.")
    return [aim._replace(value=float(aim.value)) for aim in aims]


def tuned(scorer: Scorer, names: Sequence[str], aims: list[Aim], ranges: Sequence[Between]) -> Tuning | JointTuning:
    if len(set(names)) != len(names) or len(aims) != (len(names) or 1):
        raise InputError(
            f"tune needs as many different parameters as targets, and has {len(set(names))} for {len(aims)}.",
            fix='Name them as in --for rate,ramp, and add each target as in --target "result <= 80" 90%.',
        )
    if ranges and len(ranges) != len(aims):
        raise InputError("--between needs a range for each parameter.", fix="Give it once for each, in their order.")
    names = [pick_parameter(scorer.model, name) for name in names] or [pick_parameter(scorer.model, None)]
    axes = [axis_of(scorer.model, name, it) for name, it in zip(names, ranges or [None] * len(names), strict=True)]
    if len(names) == 1:
        return _one(scorer.but(of=aims[0].of), names[0], axes[0], aims[0])
    return _several(scorer, dict(zip(names, axes, strict=True)), aims)


def _measure(start: Scorer, aim: Aim) -> str:
    outcomes = start.outcomes
    is_chance = aim.measure == "chance" or (aim.measure is None and outcomes.yes_or_no)
    if outcomes.labels or (is_chance and not outcomes.counts_tries and not outcomes.yes_or_no):
        example = f"== {next(iter(start.distribution.items()))[0]!r}" if outcomes.labels else ">= 100"
        raise InputError(
            f"The outcome is not {'a yes or a no' if is_chance else 'a number'}.",
            fix=f'Say what should happen, such as --of "{start.field or "result"} {example}".',
        )
    if is_chance and not 0 <= aim.value <= 1:
        raise InputError(f"A chance is from 0 to 1, and not {aim.value:g}.", fix="For a percentage, write 25%.")
    return "mean" if not is_chance else "chance per try" if outcomes.counts_tries else "chance"


def _figure(judge: Scorer, measure: str, wanted: float) -> float:
    distribution = judge.distribution
    # A mean may round to 1, where a chance is 1 only if it is so.
    average = distribution.pmf(True) if measure == "chance" and wanted == 1 else distribution.mean()
    return 1 / float(average) if measure == "chance per try" else float(average) or math.ulp(0) * bool(average)


def _thrifty(scorer: Scorer, start: Scorer) -> Scorer:
    limits = scorer.request.limits
    most_states = max(_FEWEST_STATES, _STATES_BEYOND_START * start.distribution.states)
    return scorer.but(limits=replace(limits, states=min(most_states, limits.states or most_states)))


def _several(scorer: Scorer, axes: dict[str, Axis], aims: list[Aim]) -> JointTuning:
    from trueodds.logs.stats.systems import Point, is_met, solutions

    judges = [scorer.but(of=aim.of) for aim in aims]
    starts = [judge.with_params({name: axis.start for name, axis in axes.items()}) for judge in judges]
    measures = list(map(_measure, starts, aims))
    for start, measure, aim in zip(starts, measures, aims, strict=True):
        # A fault at the start is a real one.
        _figure(start, measure, aim.value)
    judges = list(map(_thrifty, judges, starts))

    def setting(point: Point) -> dict[str, float]:
        return dict(zip(axes, point, strict=True))

    @cache
    def targets(point: Point) -> tuple[Target, ...]:
        return tuple(
            Target(start.field, measure, aim.value, _figure(judge.with_params(setting(point)), measure, aim.value))
            for judge, start, measure, aim in zip(judges, starts, measures, aims, strict=True)
        )

    def misses(point: Point) -> list[float]:
        try:
            return list(map(_miss, targets(point)))
        except (InputError, ModelError, TooLargeError):
            return [math.nan] * len(aims)

    found = solutions(misses, list(axes.values()))
    if not found or not all(map(math.isfinite, misses(found[0]))):
        raise NoSettingError("The model has no answer anywhere that was tried.", fix="Give ranges with --between.")
    best, *others = found
    if not is_met(misses(best)[: sum(not axis.whole for axis in axes.values())]):
        where = ", ".join(f"{name}={value:.6g}" for name, value in setting(best).items())
        gives = " and ".join(f"{it.achieved:.6g} for {it.wanted:g}" for it in targets(best))
        raise NoSettingError(
            f"No setting was found to meet every target. The nearest is {where}, which gives {gives}.",
            fix="The targets may rule one another out. Search elsewhere with --between, or vary others with --for.",
        )
    return JointTuning(
        params=setting(best), targets=targets(best), is_met=is_met(misses(best)), others=tuple(map(setting, others))
    )


def _miss(target: Target) -> float:
    """About the share by which it is off. A chance is judged by its odds, so that near certainty has a slope."""
    got, wanted = target.achieved, target.wanted
    if target.measure != "mean" and 0 < wanted < 1:
        got, wanted = got / max(1 - got, 1e-17), wanted / (1 - wanted)
        return math.log(max(got, 1e-300) / wanted)
    return math.asinh((got - wanted) / (abs(wanted) or 1))


def _one(scorer: Scorer, name: str, axis: Axis, aim: Aim) -> Tuning:
    start = scorer.with_params({name: axis.start})
    wanted, measure, thrifty = aim.value, _measure(start, aim), _thrifty(scorer, start)

    def figure(judge: Scorer, value: float) -> float:
        try:
            return _figure(judge.with_params({name: value}), measure, wanted)
        except (InputError, ModelError):
            # The model refuses values outside its range. A fault at the start is a real one.
            if value == axis.start:
                raise
            return math.nan

    survey = Survey(partial(figure, scorer), partial(figure, thrifty), wanted)
    roots = survey.roots(axis)
    if not roots and (wider := axis.with_negatives()):
        roots = survey.roots(wider)
    found = survey.known()
    if not roots:
        raise survey.limit or NoSettingError(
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
