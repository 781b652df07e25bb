"""The odds, the mean and the spread of one model under one setting."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any

from trueodds.present.answer import Answer, Block, Chance, Column, Row, Table
from trueodds.present.measures import (
    MOST_OUTCOMES,
    NEVER,
    Measures,
    extremes,
    first_outcomes,
    landmarks,
    measures,
    moments,
    shape_of,
)
from trueodds.present.numbers import difference, percent
from trueodds.present.par_sheet import is_played_for_a_stake, par_sheet
from trueodds.present.query import Query
from trueodds.present.ranges import ranges
from trueodds.present.values import shown
from trueodds.results.numbers import Bounded

#: Numbers with more outcomes than this are shown in bands.
_MOST_LISTED = 30
_BANDS = 12
_CANCELLED = 1e-4
_FLOAT_ERROR = 2e-9
CHANCE = Column("chance", one_in=True, bar=True)


def odds_answer(query: Query, *, with_ranges: bool = True) -> Answer:
    if is_played_for_a_stake(query):
        return par_sheet(query, with_ranges=with_ranges)
    tables, found = _of_fields(query) if query.of is None and query.fields else _of_value(query)
    first = query.narrowed()
    headline = next(iter(measures(first).figures), "") if with_ranges and query.subject.about.assumptions else ""
    name = f"the {headline} of {first.label}" if headline == "mean" else f"the chance of {headline}"
    spans, records = ranges(first, name, lambda other: measures(other).figures.get(headline)) if headline else ([], [])
    return Answer(
        query.subject.title,
        [*query.terms, *tables, *spans, *regimes(first)],
        [*query.notes(), *found.notes],
        {**query.data(), "never": Chance(first.distribution.never), "ranges": records},
    )


def regimes(query: Query) -> list[str]:
    shares = [percent(regime.chance) for regime in query.distribution.regimes]
    if len(shares) < 2:
        return []
    return [
        f"The game settles into one of {len(shares)} separate regimes ({', '.join(shares[:10])}), and stays there. "
        "These figures average over them: no single long game need show them."
    ]


def _of_value(query: Query) -> tuple[list[Block], Measures]:
    if shape_of(query) != "number":
        return [_outcomes(query, "outcomes")], Measures()
    found = moments(query)
    found.add(landmarks(query))
    summary = Table(
        "summary", [Column(name) for name in found.figures], [list(found.figures.values())], f"Summary of {query.label}"
    )
    if _is_short(query):
        return [_outcomes(query, "outcomes"), summary], found
    found.notes.append("`trueodds table` gives each value's own chance.")
    return [Table("bands", [Column(query.label, key="band"), CHANCE], [*_bands(query), *_never(query)]), summary], found


def _of_fields(query: Query) -> tuple[list[Block], Measures]:
    """Numbers share one table and yes-or-no fields another; any other field gets its own."""
    numbers: dict[str, dict[str, Any]] = {}
    truths: list[Row] = []
    others: list[Block] = []
    found = Measures()
    for name in query.fields:
        one = query.about(name)
        if (shape := shape_of(one)) == "number":
            found.add(own := moments(one))
            numbers[one.label] = own.figures | dict(zip(("lowest", "highest"), extremes(one), strict=True))
        elif shape == "truth":
            truths.append((name, Chance(one.distribution.pmf(True))))
        else:
            others.append(_outcomes(one, name))
    truths += _never(query.narrowed())
    tables: list[Block] = []
    if numbers:
        headings = sorted(
            dict.fromkeys(key for row in numbers.values() for key in row), key=lambda key: key.endswith("est")
        )
        rows = [(name, *(row.get(heading, "") for heading in headings)) for name, row in numbers.items()]
        tables.append(Table("summary", [Column("field"), *map(Column, headings)], rows))
        found.notes.append(f"For the odds of one field's values, add --of {query.fields[0]}.")
    if truths:
        tables.append(Table("events", [Column("event"), Column("chance", one_in=True)], truths))
    return [*tables, *others], found


def _outcomes(query: Query, name: str) -> Table:
    distribution = query.distribution
    rows: list[Row]
    if shape_of(query) == "truth":
        rows = [(value, Chance(distribution.pmf(value))) for value in (True, False)]
    else:
        rows = (
            [(value, Chance(chance)) for value, chance in distribution.items()] if distribution.finite else _cut(query)
        )
    return Table(name, [Column(query.label, key="outcome"), CHANCE], [*rows, *_never(query)])


def _cut(query: Query) -> list[Row]:
    outcomes, complete = first_outcomes(query, MOST_OUTCOMES)
    rows: list[Row] = [(value, Chance(chance)) for value, chance in outcomes]
    if not complete:
        return [*rows, ("(and more)", "")]
    return [*rows, ("(not explored)", Chance(query.distribution.unresolved))]


def _is_short(query: Query) -> bool:
    return query.distribution.finite and first_outcomes(query, _MOST_LISTED)[1]


def _never(query: Query) -> list[Row]:
    never = query.distribution.never
    return [(f"({NEVER})", Chance(never))] if never else []


def _bands(query: Query) -> Iterator[Row]:
    """Bands of equal width over all but the extreme tails, which take the first and last row."""
    distribution = query.distribution
    lowest, highest = extremes(query)
    ending = 1 - Fraction(distribution.never)
    low, high = (distribution.ppf(share * ending) for share in (Fraction(1, 200), Fraction(199, 200)))
    whole = all(isinstance(value, int) for value in (low, high, *(value for value, _ in _some_outcomes(query))))
    step = _round_step(Fraction(high - low) / _BANDS or Fraction(1), whole)
    edges = [step * index for index in range(math.ceil(low / step), math.ceil(high / step) + 1)]
    edges = [edge for edge in edges if edge != highest and (isinstance(highest, str) or edge < highest)] or [low]

    def band(above: Any, up_to: Any) -> str:
        if not whole:
            return f"over {shown(above)} to {shown(up_to)}"
        return shown(up_to) if above + 1 == up_to else f"{shown(above + 1)} to {shown(up_to)}"

    first = band(lowest - 1, edges[0]) if whole and isinstance(lowest, int) else f"up to {shown(edges[0])}"
    yield first, Chance(distribution.cdf(edges[0]))
    for above, up_to in pairwise(edges):
        yield band(above, up_to), Chance(_between(query, above, up_to))
    last = f"over {shown(edges[-1])}" if isinstance(highest, str) else band(edges[-1], highest)
    yield last, Chance(_between(query, edges[-1], math.inf))


def _some_outcomes(query: Query) -> list[tuple[Any, Any]]:
    return first_outcomes(query, _MOST_LISTED)[0] if extremes(query)[0] != "no limit" else []


def _between(query: Query, above: Any, up_to: Any) -> Any:
    """From the nearer tail, where the subtraction loses fewest digits."""
    distribution = query.distribution
    if distribution.cdf(above) < 0.5:
        whole, outside = distribution.cdf(up_to), distribution.cdf(above)
    else:
        whole, outside = distribution.sf(above), distribution.sf(up_to)
    chance = difference(whole, outside)
    if type(chance) is float and chance < whole * _CANCELLED:
        # The subtraction has left too few digits to tell a rare band from an empty one.
        return Bounded(max(chance, 0), max(chance - whole * _FLOAT_ERROR, 0), chance + whole * _FLOAT_ERROR)
    return chance


def _round_step(least: Fraction, whole: bool) -> Fraction:
    """The first of 1, 2, 5, 10, 20 and so on that is wide enough."""
    power = Fraction(10) ** math.floor(math.log10(least.numerator) - math.log10(least.denominator))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)
    return max(step, Fraction(1)) if whole else step
