"""The look-up table: each value's chance, and the chances of no more and of more."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, islice, pairwise, takewhile
from typing import Any, NamedTuple

from trueodds.analysis.arithmetic import either
from trueodds.analysis.study import Study
from trueodds.analysis.tails import above, between, extremes, round_edges, shape_of
from trueodds.errors import InputError
from trueodds.results.distribution import can_list
from trueodds.results.long_table import Columns, in_columns
from trueodds.results.numbers import Bounded, Number

#: A table with no end stops where this share of games is covered.
_COVERED = Fraction(999, 1000)
#: Past this many rows, fractions grow too long to be quick.
_MOST_EXACT_ROWS = 2_000
_BLOCK = 1_024
_BANDS = 60


class Row(NamedTuple):
    outcome: Any
    chance: Number
    #: The chances of this or less, and of more. Outcomes that are no numbers have neither.
    cumulative: Any = None
    beyond: Any = None


class LookupTable:
    """Iterating gives its rows, which are worked out as they are read. `up_to` is None unless they are numbers."""

    def __init__(self, study: Study, start: Any = None, up_to: Any = None) -> None:
        self.study, self.start, self.up_to = study, start, up_to

    def __iter__(self) -> Iterator[Row]:
        if self.up_to is None:
            return (Row(*item) for item in self.study.distribution.items())
        if (columns := self.in_columns()) is not None:
            return (Row(*row) for block in columns for row in block.rows())
        return self._bands() if self.banded else self._values()

    def in_columns(self) -> Iterator[Columns] | None:
        """The same rows in blocks, where they are many and can be worked out so."""
        return (
            None if self.up_to is None or self.banded else in_columns(self.study.distribution, self.start, self.up_to)
        )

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
        if self.up_to is None:
            return False
        start, end = self._span
        return -math.inf < start < end < math.inf and not all(
            can_list(self.study.distribution, it) for it in self._span
        )

    @property
    def _span(self) -> tuple[Any, Any]:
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

    def _bands(self) -> Iterator[Row]:
        distribution, (start, end) = self.study.distribution, self._span
        inner = [edge for edge in round_edges(start, end, _BANDS, whole=False) if start <= edge < end]
        for low, high in pairwise([None, *inner, end]):
            chance = distribution.cdf(high) if low is None else between(self.study, low, high)
            yield Row((low, high), chance, distribution.cdf(high), above(self.study, high))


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
