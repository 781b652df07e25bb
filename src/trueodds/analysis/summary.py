"""The few figures that sum a distribution up, alone or side by side with others."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from trueodds.analysis.arithmetic import difference, meant
from trueodds.analysis.head_to_head import HeadToHead, head_to_head
from trueodds.analysis.other_items import OTHERS, chance_of_others, may_have_others
from trueodds.analysis.par_sheet import Returns, is_played_for_a_stake
from trueodds.analysis.study import Study
from trueodds.analysis.tails import NEGLIGIBLE, extremes, first_outcomes, shape_of
from trueodds.errors import ModelError, TooLargeError
from trueodds.quick_classes import dataclass
from trueodds.results.numbers import Bounded, Number
from trueodds.solve.walk import LongWalkError

QUANTILES = {"median": Fraction(1, 2), "p90": Fraction(9, 10), "p99": Fraction(99, 100)}
#: More outcomes than this are no summary.
MOST_OUTCOMES = 60
_OUTCOMES = ("lowest", *QUANTILES, "highest", "largest_win")


class Figure(NamedTuple):
    #: Its key in JSON; or "chance" for that of an `outcome`, and "true" for that of a yes.
    #: Two are remarks: the chance left "unresolved" by a mean, and whether the outcomes "listed" before it are all.
    name: str
    #: None where it is unknown, and NaN where it is undefined.
    value: Any
    #: Set where the summary is of several fields.
    field: str | None = None
    outcome: Any = None


def headline(study: Study, *, quantiles: bool = False) -> list[Figure]:
    """Of a par sheet, of one value, or of each field in turn. The first figure is the main one."""
    if study.per is not None:
        return list(map(Figure, ("rate", "mean_of", "mean_per"), study.rated))
    if not study.has_fields:
        found, first = _figures(study, quantiles=quantiles), study
    elif is_played_for_a_stake(study):
        return stakes(Returns(study))
    else:
        each = (it._replace(field=name) for name in study.fields for it in _figures(study.about(name), quantiles=False))
        found, first = [figure for figure in each if figure.name != "spread"], study.narrowed()
        found += [Figure("dropped", chance_of_others(study), OTHERS)] if may_have_others(study) else []
    return [*found, Figure("never", never)] if (never := first.distribution.never) else found


def stakes(returns: Returns) -> list[Figure]:
    names = ("hit_rate", "mean_stake", "mean_win", "spread", "largest_win")
    return [Figure("return", returns.payback), *(Figure(name, getattr(returns, name)) for name in names)]


def _figures(study: Study, *, quantiles: bool) -> list[Figure]:
    if (shape := shape_of(study)) == "truth":
        return [Figure("true", study.distribution.pmf(True), outcome=True)]
    if shape == "number":
        return moments(study) + (landmarks(study) if quantiles else [])
    outcomes, are_all = first_outcomes(study, MOST_OUTCOMES)
    return [*(Figure("chance", chance, outcome=value) for value, chance in outcomes), Figure("listed", are_all)]


def moments(study: Study) -> list[Figure]:
    """The mean and the spread, as far as they exist."""
    distribution = study.distribution
    try:
        return [Figure("mean", distribution.mean()), Figure("spread", distribution.std())]
    except TooLargeError as error:
        if not 0 < distribution.unresolved <= NEGLIGIBLE:
            raise
        mean = Figure("mean_at_least", error.bounds[0]) if error.bounds else Figure("mean", None)
        return [mean, Figure("unresolved", distribution.unresolved)]
    except ModelError:
        if not distribution.never:
            raise
        return [Figure("mean", math.nan)]


def landmarks(study: Study) -> list[Figure]:
    """The extremes, and the quantiles between them unless those are out of reach."""
    lowest, highest = extremes(study)
    try:
        between = [Figure(name, study.distribution.ppf(share)) for name, share in reversed(QUANTILES.items())]
    except LongWalkError:
        between = []
    return [Figure("lowest", lowest), *reversed(between), Figure("highest", highest)]


def percentiles(study: Study, main: Figure) -> list[Figure]:
    """Of the value whose mean is the `main` figure. They are left unknown rather than cost a sweep its answer."""
    if main.name not in ("mean", "mean_at_least") or (main.field and study.is_drop):
        return []
    found = dict.fromkeys(QUANTILES)
    with suppress(TooLargeError):
        for name, share in QUANTILES.items():
            found[name] = (study.about(main.field) if main.field else study).distribution.ppf(share)
    return [Figure(name, value, main.field) for name, value in found.items()]


def reached(study: Study) -> dict[Fraction, Any]:
    """The value at each of the usual quantiles, unless too few games end to reach it."""
    return {share: value for share in QUANTILES.values() if (value := study.distribution.ppf(share)) != math.inf}


class Across(NamedTuple):
    """One figure on each side, or None where a side has none. The differences are from the first side."""

    values: tuple[Any, ...]
    differences: tuple[Number | None, ...]


class Overrun(NamedTuple):
    """The side `capped` cannot pass `ceiling`, and the `other` does with this `chance`."""

    capped: int
    other: int
    ceiling: Any
    chance: Number


@dataclass(frozen=True)
class Comparison:
    #: By their names in JSON, such as "mean", "return" or "digs_mean".
    figures: dict[str, Across]
    #: By outcome, or by field and outcome.
    chances: dict[Any, Across]
    overruns: list[Overrun]
    #: Each later side against the first, where both are numbers.
    head_to_head: tuple[HeadToHead | None, ...]


def compare(studies: Sequence[Study]) -> Comparison:
    sides = [{(it.name, it.field, it.outcome): it.value for it in headline(study, quantiles=True)} for study in studies]
    figures, chances = {}, {}
    for key in dict.fromkeys(key for side in sides for key in side if key[0] != "listed"):
        name, part, outcome = key
        # An outcome that a whole list lacks cannot happen.
        zeros = (name == "never" or (name == "chance" and side.get(("listed", part, None))) for side in sides)
        values = [side.get(key, Fraction(0) if zero else None) for side, zero in zip(sides, zeros, strict=True)]
        changes = [None if name == "mean_at_least" else change(values[0], it, name in _OUTCOMES) for it in values[1:]]
        if name in ("chance", "true"):
            chances[outcome if part is None else (part, outcome)] = Across(tuple(values), tuple(changes))
        else:
            figures[name if part is None else f"{part}_{name}"] = Across(tuple(values), tuple(changes))
    return Comparison(
        figures, chances, list(overruns(studies)), tuple(head_to_head(studies[0], it) for it in studies[1:])
    )


def change(first: Any, second: Any, are_outcomes: bool) -> Number | None:
    """An outcome that is a float, such as a median, has no error."""
    if not all(isinstance(it, int | float | Fraction) and it == it for it in (first, second)):
        return None
    return difference(*(_exact(it) if isinstance(it, int) or are_outcomes else it for it in (second, first)))


def _exact(number: Any) -> Any:
    return number if isinstance(number, Bounded) else Fraction(number) if isinstance(number, int) else meant(number)


def overruns(studies: Sequence[Study]) -> Iterator[Overrun]:
    """Where one of a model's two settings has a ceiling, how often the other goes past it."""
    is_pair = len(studies) == 2 and studies[0].request.origin.name == studies[1].request.origin.name
    if (
        is_pair
        and studies[0].per is None
        and all(not study.has_fields and shape_of(study) == "number" for study in studies)
    ):
        for capped, other in ((0, 1), (1, 0)):
            ceiling = extremes(studies[capped])[1]
            if ceiling not in (None, math.inf) and (chance := studies[other].distribution.sf(ceiling)):
                yield Overrun(capped, other, ceiling, chance)
