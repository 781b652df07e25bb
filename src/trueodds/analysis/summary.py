"""The few figures that sum a distribution up, alone or side by side with others."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

from trueodds.analysis.arithmetic import difference, meant
from trueodds.analysis.par_sheet import Returns, is_played_for_a_stake
from trueodds.analysis.study import Study
from trueodds.analysis.tails import NEGLIGIBLE, extremes, first_outcomes, shape_of
from trueodds.errors import ModelError, TooLargeError
from trueodds.results.numbers import Bounded, Number

QUANTILES = {"median": Fraction(1, 2), "p90": Fraction(9, 10), "p99": Fraction(99, 100)}
#: More outcomes than this are no summary.
MOST_OUTCOMES = 60
_OUTCOMES = ("lowest", *QUANTILES, "highest", "largest_win")


class Figure(NamedTuple):
    #: Its key in JSON; or "chance" for that of an `outcome`, and "true" for that of a yes.
    name: str
    #: None where it is unknown, and NaN where it is undefined.
    value: Any
    #: Set where the summary is of several fields.
    field: str | None = None
    outcome: Any = None


@dataclass
class Summary:
    #: The first is the headline.
    figures: list[Figure] = field(default_factory=list)
    #: For each field whose outcomes are listed, or None for the whole, whether they are all.
    listed: dict[str | None, bool] = field(default_factory=dict)


def headline(study: Study, *, quantiles: bool = False) -> Summary:
    """All that a sweep or a comparison keeps of a setting, so that its chain can be freed."""
    if study.has_fields and is_played_for_a_stake(study):
        return stakes(Returns(study))
    return summary(study, quantiles=quantiles)


def stakes(returns: Returns) -> Summary:
    names = ("hit_rate", "mean_stake", "mean_win", "spread", "largest_win")
    return Summary([Figure("return", returns.payback), *(Figure(name, getattr(returns, name)) for name in names)])


def summary(study: Study, *, quantiles: bool = False) -> Summary:
    """Of one value, or of each field in turn."""
    found = Summary()
    for name in study.fields if (has_fields := study.has_fields) else (None,):
        part = study if name is None else study.about(name)
        if (shape := shape_of(part)) == "truth":
            figures = [Figure("true", part.distribution.pmf(True), outcome=True)]
        elif shape == "category":
            outcomes, found.listed[name] = first_outcomes(part, MOST_OUTCOMES)
            figures = [Figure("chance", chance, outcome=value) for value, chance in outcomes]
        elif has_fields:
            figures = [figure for figure in moments(part) if figure.name != "spread"]
        else:
            figures = moments(part) + (landmarks(part) if quantiles else [])
        found.figures += [figure._replace(field=name) for figure in figures]
    if never := (study.narrowed() if has_fields else study).distribution.never:
        found.figures.append(Figure("never", never))
    return found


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
    """The extremes and the quantiles between them."""
    lowest, highest = extremes(study)
    between = [Figure(name, study.distribution.ppf(share)) for name, share in QUANTILES.items()]
    return [Figure("lowest", lowest), *between, Figure("highest", highest)]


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
    summaries: list[Summary] = field(repr=False)


def compare(studies: Sequence[Study]) -> Comparison:
    summaries = [headline(study, quantiles=True) for study in studies]
    sides = [{(it.name, it.field, it.outcome): it.value for it in summary.figures} for summary in summaries]
    figures, chances = {}, {}
    for key in dict.fromkeys(key for side in sides for key in side):
        name, part, outcome = key
        # An outcome that a whole list lacks cannot happen.
        zeros = (name == "never" or (name == "chance" and summary.listed.get(part)) for summary in summaries)
        values = [side.get(key, Fraction(0) if zero else None) for side, zero in zip(sides, zeros, strict=True)]
        changes = [None if name == "mean_at_least" else change(values[0], it, name in _OUTCOMES) for it in values[1:]]
        if name in ("chance", "true"):
            chances[outcome if part is None else (part, outcome)] = Across(tuple(values), tuple(changes))
        else:
            figures[name if part is None else f"{part}_{name}"] = Across(tuple(values), tuple(changes))
    return Comparison(figures, chances, list(_overruns(studies, sides)), summaries)


def change(first: Any, second: Any, are_outcomes: bool) -> Number | None:
    """An outcome that is a float, such as a median, has no error."""
    if not all(isinstance(it, int | float | Fraction) and it == it for it in (first, second)):
        return None
    return difference(*(_exact(it) if isinstance(it, int) or are_outcomes else it for it in (second, first)))


def _exact(number: Any) -> Any:
    return number if isinstance(number, Bounded) else Fraction(number) if isinstance(number, int) else meant(number)


def _overruns(studies: Sequence[Study], sides: Sequence[dict[Any, Any]]) -> Iterator[Overrun]:
    """Where one of a model's two settings has a ceiling, how often the other goes past it."""
    highest = ("highest", None, None)
    if (
        len(studies) == 2
        and len({it.request.origin.name for it in studies}) == 1
        and all(highest in it for it in sides)
    ):
        for capped, other in ((0, 1), (1, 0)):
            ceiling = sides[capped][highest]
            if (
                isinstance(ceiling, Real)
                and ceiling != math.inf
                and (chance := studies[other].distribution.sf(ceiling))
            ):
                yield Overrun(capped, other, ceiling, chance)
