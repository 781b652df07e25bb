"""The look-up table: each value's chance, and the chances of no more and of more."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, chain, islice, pairwise, takewhile
from typing import Any, NamedTuple

from trueodds.analysis.arithmetic import either, meant
from trueodds.analysis.study import Study
from trueodds.analysis.tails import above, between, extremes, just_below, round_edges, shape_of
from trueodds.errors import InputError
from trueodds.results.distribution import can_list
from trueodds.results.long_table import Columns, in_columns
from trueodds.results.numbers import Bounded, Number
from trueodds.solve.outcomes import is_number

#: A table with no end stops where this share of games is covered.
_COVERED = Fraction(999, 1000)
#: Past this many rows, fractions grow too long to be quick.
_MOST_EXACT_ROWS = 2_000
_BLOCK = 1_024
_BANDS = 60
_MOST_STEPS = 1_000_000

#: Gives the value before the first row, and then each row's.
Edges = Callable[[], Iterable[Any]]


class Row(NamedTuple):
    outcome: Any
    chance: Number
    #: The chances of this or less, and of more. Outcomes that are no numbers have neither.
    cumulative: Any = None
    beyond: Any = None


class LookupTable:
    """Iterating gives its rows, which are worked out as they are read. `up_to` is None unless they are numbers."""

    def __init__(self, study: Study, start: Any = None, up_to: Any = None, edges: Edges | None = None) -> None:
        """With `edges`, each row stands for the values since the edge before it."""
        self.study, self.start, self.up_to, self._edges = study, start, up_to, edges

    def __iter__(self) -> Iterator[Row]:
        if self.up_to is None:
            return (Row(*item) for item in self.study.distribution.items())
        if self._edges is not None:
            return self._at_edges(self._edges())
        if (columns := self.in_columns()) is not None:
            return (Row(*row) for block in columns for row in block.rows())
        return self._bands() if self.banded else self._values()

    def in_columns(self) -> Iterator[Columns] | None:
        """The same rows in blocks, where they are many and can be worked out so."""
        is_plain = self.up_to is not None and self._edges is None and not self.banded
        return in_columns(self.study.distribution, self.start, self.up_to) if is_plain else None

    @property
    def beyond(self) -> Number:
        """The chance of more than the last row."""
        return Fraction(0) if self.up_to is None else above(self.study, self.up_to)

    @property
    def never(self) -> Number:
        return self.study.distribution.never

    @cached_property
    def banded(self) -> bool:
        """Whether the solver could not walk to the last row. Each outcome is then (above or None, up to)."""
        if self.up_to is None or self._edges is not None:
            return False
        start, end = self.span
        return -math.inf < start < end < math.inf and not all(can_list(self.study.distribution, it) for it in self.span)

    @property
    def span(self) -> tuple[Any, Any]:
        lowest, highest = self.study.distribution.support()
        return max(self.start, lowest), min(self.up_to, highest)

    def _values(self) -> Iterator[Row]:
        """The solver gives the tails once a block. Within it they are running sums, which subtract nothing."""
        distribution = self.study.distribution
        items = takewhile(lambda item: item[0] <= self.up_to, distribution.items(start=self.start))
        while block := list(islice(items, _BLOCK)):
            values, chances = zip(*block, strict=True)
            at_most = list(accumulate(chances[1:], either, initial=distribution.cdf(values[0])))
            at_most[-1] = distribution.cdf(values[-1])
            beyond = list(accumulate(reversed(chances[1:]), either, initial=above(self.study, values[-1])))
            yield from map(Row, values, chances, at_most, reversed(beyond))

    def _at_edges(self, edges: Iterable[Any]) -> Iterator[Row]:
        for low, high in pairwise(edges):
            yield Row(high, between(self.study, low, high), self.study.distribution.cdf(high), above(self.study, high))

    def _bands(self) -> Iterator[Row]:
        distribution, (start, end) = self.study.distribution, self.span
        inner = [edge for edge in round_edges(start, end, _BANDS, whole=False) if start <= edge < end]
        for low, high in pairwise([None, *inner, end]):
            chance = distribution.cdf(high) if low is None else between(self.study, low, high)
            yield Row((low, high), chance, distribution.cdf(high), above(self.study, high))


def lookup_tables(
    studies: Sequence[Study], start: Any = None, end: Any = None, step: Any = None, *, alike: bool = False
) -> list[LookupTable]:
    """With a `step`, the rows are at its multiples. If `alike`, tables of numbers all have the same rows."""
    if step is not None and not (is_number(step) and 0 < step < math.inf):
        raise InputError(f"A step is a number above 0, not {step}.", fix="For every tenth row, give --step 10.")
    ordered = all(shape_of(study) == "number" for study in studies)
    if step is not None and not ordered:
        raise InputError(
            f"--step needs numbers, and {studies[0].label} is not always one.", fix="Choose one with --of."
        )
    tables = [lookup_table(study, start, end, ordered=ordered) for study in studies]
    if not ordered or (step is None and not alike):
        return tables
    groups = [tables] if alike else [[table] for table in tables]
    return [table for group in groups for table in _with_same_rows(group, step, ends_there=end is not None)]


def _with_same_rows(tables: list[LookupTable], step: Any, *, ends_there: bool) -> list[LookupTable]:
    start, end = min(table.span[0] for table in tables), max(table.up_to for table in tables)
    if step is None:
        wide = [LookupTable(table.study, table.start, end) for table in tables]
        if any(table.banded for table in wide):
            raise InputError("There are too many values to list one by one.", fix="Say how far apart with --step.")
        values = sorted({row.outcome for table in wide for row in table})
        edges: Edges = partial(iter, [*map(just_below, values[:1]), *values])
    else:
        if start == -math.inf:
            raise InputError("The table has no known first value.", fix="Give one with --from.")
        step, start, end = (Fraction(meant(value)) for value in (step, start, end))
        first, last = math.ceil(start / step), math.ceil(end / step)
        if last - first > _MOST_STEPS:
            raise InputError(
                f"That step makes {last - first:,} rows; the most is {_MOST_STEPS:,}.", fix="Take a longer one."
            )
        end = end if ends_there else last * step
        edges = partial(_multiples, step, range(first - 1, last), end)
    return [LookupTable(table.study, table.start, _plain(end), edges) for table in tables]


def _multiples(step: Fraction, times: range, end: Fraction) -> Iterator[Any]:
    return map(_plain, chain((step * count for count in times), [end]))


def _plain(value: Any) -> Any:
    return value.numerator if isinstance(value, Fraction) and value.denominator == 1 else value


def lookup_table(study: Study, start: Any = None, end: Any = None, *, ordered: bool = True) -> LookupTable:
    """Unless `ordered`, numbers are listed as any other outcomes are."""
    if not ordered or shape_of(study) != "number":
        if start is not None or end is not None:
            raise InputError(
                f"--from and --up-to need numbers, and {study.label} is not always one.",
                fix="Leave them out, or choose a number with --of.",
            )
        if not study.distribution.finite:
            raise InputError(
                f"There is no end to the values of {study.label}, and not all are numbers.",
                fix="Choose a number with --of, or narrow it with --given.",
            )
        return LookupTable(study)
    lowest, highest = extremes(study)
    ending, is_open = 1 - Fraction(study.distribution.never), highest in (None, math.inf)
    if start is None:
        start = study.distribution.ppf((1 - _COVERED) * ending) if lowest == -math.inf else -math.inf
    if end is None:
        end = max(study.distribution.ppf(_COVERED * ending), start) if is_open else highest
    start = math.floor(start.low) if isinstance(start, Bounded) else start
    end = math.ceil(end.high) if isinstance(end, Bounded) else end
    if end < start:
        raise InputError(
            f"The table would start at {start} and end at {end}.", fix="Give --from a lower value than --up-to."
        )
    if study.request.exact is None and is_open and abs(end) > _MOST_EXACT_ROWS:
        study = study.but(exact=False)
    return LookupTable(study, start, end)
