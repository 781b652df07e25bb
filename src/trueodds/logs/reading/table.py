"""The one shape to which every log is brought."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import field, replace
from functools import cached_property
from itertools import compress, islice, pairwise
from typing import Any

from trueodds.errors import InputError, nearest_names
from trueodds.logs.reading.grid import SAMPLE_ROWS
from trueodds.logs.reading.numerals import split_unfinished, whole_number
from trueodds.logs.reading.words import NO_VALUE, heading, plain
from trueodds.quick_classes import dataclass

_MOST_COUNTED = 20_000


@dataclass(frozen=True, eq=False)
class Column:
    #: The heading as written, or "".
    title: str
    #: What an option calls it: its heading, or else its number.
    name: str
    #: An empty cell is "", and a nested list is a tuple.
    cells: Sequence[Any]

    @cached_property
    def heading(self) -> str:
        return heading(self.title)

    @cached_property
    def all_counts(self) -> Counter[Any]:
        return Counter(self.cells)

    @cached_property
    def counts(self) -> Counter[Any]:
        """Of a column with ever new cells, such as times, only the start is counted."""
        start = Counter(self.cells[:_MOST_COUNTED])
        return start if len(start) > _MOST_COUNTED / 2 else self.all_counts

    @cached_property
    def common(self) -> dict[Any, int]:
        """The first different cells that hold something, each with its number of rows."""
        return {cell: rows for cell, rows in islice(self.counts.items(), SAMPLE_ROWS) if plain(cell) not in NO_VALUE}

    @cached_property
    def wholes(self) -> list[int]:
        """The first whole numbers, in order; none unless most cells are such."""
        top = [whole_number(split_unfinished(it)[0]) for it in self.cells[:SAMPLE_ROWS] if plain(it) not in NO_VALUE]
        return [value for value in top if value is not None] if top.count(None) <= 0.4 * len(top) else []

    @cached_property
    def steps(self) -> list[int]:
        return [after - before for before, after in pairwise(self.wholes)]

    @property
    def numbers_rows(self) -> bool:
        """Does it count 1, 2, 3, up or down, but for the odd gap or fresh start?"""
        ones = max(self.steps.count(1), self.steps.count(-1))
        return self.wholes == [1, 2] or ones >= max(2, 0.8 * len(self.steps))

    @property
    def is_sorted(self) -> bool:
        return len(self.steps) >= 2 and min(self.steps) * max(self.steps) >= 0 and any(self.steps)

    @cached_property
    def is_nested(self) -> bool:
        return any(type(cell) is tuple for cell in self.common)

    def share(self, test: Callable[[Any], object]) -> float:
        """The share of the cells that hold something which pass the test."""
        return sum(rows for cell, rows in self.common.items() if test(cell)) / (sum(self.common.values()) or 1)

    def mapped(self, meaning: Callable[[Any], Any]) -> list[Any]:
        return [*map({cell: meaning(cell) for cell in self.all_counts}.__getitem__, self.cells)]


def columns_of(titles: Sequence[str], cells: Iterable[Sequence[Any]]) -> list[Column]:
    """One whose heading could not be typed, or is not its alone, goes by its number."""
    usable = [title if title.isprintable() and len(title) < 80 and titles.count(title) == 1 else "" for title in titles]
    return [Column(titles[at], usable[at] or str(at + 1), column) for at, column in enumerate(cells)]


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    columns: Sequence[Column]
    #: Each row's number in the file.
    rows: Sequence[int]
    #: The numbers of the rows that were left out, by the reason.
    skipped: dict[str, list[int]] = field(default_factory=dict)
    #: It comes from a program, which adds no totals.
    structured: bool = False
    #: What a known format says of itself: the word for its tries, which are its rows; the column that marks a hit
    #: unless another is named; and the columns that tell its separate histories apart.
    unit: str | None = None
    usual: str | None = None
    histories: Sequence[str] = ()
    notes: Sequence[str] = ()

    def find(self, name: str) -> Column:
        for spelling in (str, plain, heading):
            found = [column for column in self.columns if column.title and spelling(column.title) == spelling(name)]
            if len(found) > 1:
                raise InputError(f"{self.source} has several columns {name!r}.", fix="Give its number, counted from 1.")
            if found:
                return found[0]
        if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(self.columns):
            return self.columns[int(name) - 1]
        known = [column.name for column in self.columns]
        raise InputError(f"{self.source} has no column {name!r}.", fix=nearest_names(name, known))

    def headed(self, words: Collection[str]) -> list[Column]:
        return [column for column in self.columns if column.heading in words]

    def others(self, *names: str | None) -> list[Column]:
        taken = [self.find(name) for name in names if name]
        return [column for column in self.columns if column not in taken]

    def rearranged(self, pick: Callable[[Sequence[Any]], Iterable[Any]]) -> Table:
        columns = [replace(column, cells=[*pick(column.cells)]) for column in self.columns]
        return replace(self, columns=columns, rows=[*pick(self.rows)])

    def with_a_row_for_each(self, name: str) -> Table:
        """Each item of a nested list, beside the other cells of its record."""
        sizes = [len(cell) if type(cell) is tuple else 1 for cell in self.find(name).cells]

        def spread(cells: Sequence[Any]) -> Iterable[Any]:
            for cell, size in zip(cells, sizes, strict=True):
                yield from cell if type(cell) is tuple and len(cell) == size else [cell] * size

        return self.rearranged(spread)

    def keeping(self, kept: Sequence[object], reason: str) -> Table:
        left = [*self.skipped.get(reason, ()), *(row for row, keep in zip(self.rows, kept, strict=True) if not keep)]
        return replace(self.rearranged(lambda cells: compress(cells, kept)), skipped={**self.skipped, reason: left})
