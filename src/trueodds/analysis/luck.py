"""How unlucky was I?"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import field
from fractions import Fraction
from functools import reduce
from itertools import takewhile
from numbers import Real
from typing import Any, NamedTuple

from trueodds.analysis.arithmetic import meant, power, product, total
from trueodds.analysis.study import Study
from trueodds.analysis.tails import above, just_below, shape_of
from trueodds.errors import InputError
from trueodds.metadata import Lucky
from trueodds.quick_classes import dataclass
from trueodds.results.numbers import Bounded, Number
from trueodds.solve.table import TooFarError

_SHARES = (Fraction(1, 2), Fraction(9, 10), Fraction(99, 100))
_ROUNDING = Fraction(1, 10**12)


class Run(NamedTuple):
    value: Any
    #: Whether it got this far with nothing yet, so that its result will be more than `value`.
    unfinished: bool = False


class Event(NamedTuple):
    """That a result is `relation` (==, <, <=, > or >=) to a run's value."""

    name: str
    relation: str
    run: Run
    chance: Number
    #: With several runs, which result that is: "total", "all", or one run's, as "run_1".
    scope: str = ""


@dataclass(frozen=True)
class Luck:
    runs: Sequence[Run]
    lucky: Lucky | None
    events: Sequence[Event]
    #: The runs that cannot happen under the model.
    impossible: Sequence[Run] = ()
    #: For a value that floats may have rounded, its chance give or take that.
    roundings: dict[Any, Number] = field(default_factory=dict)
    #: What each share of players needs at most; or gets at least, where high is lucky.
    needed: dict[Fraction, Any] = field(default_factory=dict)

    @property
    def chances(self) -> dict[str, Number]:
        """By their names in JSON, such as "exactly", "this_or_worse" and "total_better"."""
        return {f"{event.scope}_{event.name}".lstrip("_"): event.chance for event in self.events}


def luck(study: Study, runs: Sequence[Run]) -> Luck:
    distribution = study.distribution
    if shape_of(study) != "number":
        if any(run.unfinished for run in runs):
            raise InputError(f"A streak that is still running is a number, and {study.label} is not.")
        chance = reduce(product, (distribution.pmf(run.value) for run in runs))
        return Luck(runs, study.lucky, [Event("exactly", "==", runs[0], chance)])
    for run in runs:
        _require_a_result(study, run)
    runs = [run._replace(value=_as_the_model_has_it(study, run.value)) for run in runs]
    chances = {run: above(study, run.value) if run.unfinished else _exactly(study, run.value) for run in runs}
    quantiles = {share: distribution.ppf(1 - share if study.lucky == "high" else share) for share in _SHARES}
    return Luck(
        runs,
        study.lucky,
        list(_one(study, runs[0]) if len(runs) == 1 else _several(study, runs)),
        [run for run, chance in chances.items() if chance == 0 and not getattr(chance, "high", 0)],
        {run.value: near for run in runs if (near := _give_or_take(study, run.value)) is not None},
        {share: value for share, value in quantiles.items() if value != math.inf},
    )


def _require_a_result(study: Study, run: Run) -> None:
    if (
        type(run.value) is bool
        or not isinstance(run.value, int | float | Fraction)
        or not -math.inf < run.value < math.inf
    ):
        raise InputError(
            f"{study.label} is a number, and {run.value} is not.",
            fix="Give results like 61, 0.5 or 1,250, with spaces between them, or 61+ for a streak still running.",
        )
    if run.unfinished and study.lucky == "high":
        raise InputError(
            f"{run.value}+ means a streak still running, but here more {study.label} is luckier.",
            fix=f"Give the result so far, {run.value}: both of its tails are shown.",
        )


def _one(study: Study, run: Run) -> Iterator[Event]:
    if run.unfinished:
        yield _event(study, "this_or_worse", ">", run)
        yield _event(study, "better", "<=", run)
        return
    if (exactly := _exactly(study, run.value)) is not None:
        yield Event("exactly", "==", run, exactly)
    yield from _tails(study, run)


def _tails(study: Study, run: Run) -> list[Event]:
    if study.lucky is None:
        return [_event(study, "at_most", "<=", run), _event(study, "at_least", ">=", run)]
    names = ("this_or_worse", "this_or_better", "better")
    relations = (">=", "<=", "<") if study.lucky == "low" else ("<=", ">=", ">")
    bad, good, better = (_event(study, name, relation, run) for name, relation in zip(names, relations, strict=True))
    return [bad, good, better] if good.chance < bad.chance else [bad, better]


def _several(study: Study, runs: Sequence[Run]) -> Iterator[Event]:
    if study.request.given:
        raise InputError("Several runs cannot be totalled under --given.", fix="Give one run, or leave --given out.")
    together, unfinished = study.but(repeat=study.request.repeat * len(runs)), any(run.unfinished for run in runs)
    whole = Run(_as_the_model_has_it(together, sum(meant(run.value) for run in runs)), unfinished)
    for event in [_event(together, "this_or_worse", ">", whole)] if unfinished else _tails(together, whole):
        yield event._replace(scope="total")
    each = []
    if study.lucky != "high":
        least = min(runs)
        each.append(_event(study, "this_bad" if study.lucky else "at_least", ">" if least.unfinished else ">=", least))
    if study.lucky != "low" and not unfinished:
        each.append(_event(study, "this_bad" if study.lucky else "at_most", "<=", max(runs)))
    yield from (event._replace(chance=power(event.chance, len(runs)), scope="all") for event in each)
    for number, run in enumerate(runs, 1):
        for event in _one(study, run):
            if event.name in ("this_or_worse", "at_least", "at_most"):
                yield event._replace(scope=f"run_{number}")


def _event(study: Study, name: str, relation: str, run: Run) -> Event:
    edge = just_below(run.value) if relation in (">=", "<") else run.value
    return Event(name, relation, run, above(study, edge) if ">" in relation else study.distribution.cdf(edge))


def _exactly(study: Study, value: Any) -> Number | None:
    """None where the totals are binned, which leaves the tails."""
    try:
        return study.distribution.pmf(value)
    except TooFarError:
        return None


def _give_or_take(study: Study, value: Any) -> Number | None:
    """A total that a player would call 0.3 may be 0.30000000000000004 in the model."""
    quantiles = (study.distribution.ppf(share) for share in _SHARES)
    if _exactly(study, value) is None or not any(isinstance(it, float) and it != math.inf for it in quantiles):
        return None
    low, high = (Fraction(value) + side * abs(Fraction(value)) * _ROUNDING for side in (-1, 1))
    near = list(takewhile(lambda row: isinstance(row[0], Real) and row[0] <= high, study.distribution.items(low)))
    is_rounded = any(isinstance(outcome, Bounded) or float(outcome) != float(value) for outcome, _ in near)
    return total(chance for _, chance in near) if is_rounded else None


def _as_the_model_has_it(study: Study, value: Any) -> Any:
    """0.1 as typed is the model's 1/10, or its float, whichever it returns."""
    if isinstance(value, int):
        return value
    return next((form for form in (meant(value), float(value)) if _exactly(study, form)), value)
