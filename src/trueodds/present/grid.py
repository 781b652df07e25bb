"""A table laid out for reading: what the text, wiki and chat formats share."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import field
from itertools import chain, islice
from numbers import Real
from typing import Any

from trueodds.analysis.arithmetic import Sampled
from trueodds.present.answer import Answer, Between, Cell, Chance, Column, Percentile, Quantity, Row, Table
from trueodds.present.numbers import FRACTION_DIGITS, Kind, fraction, kind_of, one_in
from trueodds.present.values import listed, printable, shown
from trueodds.quick_classes import dataclass

#: A table's layout is settled from this many rows, so that the rest can be streamed.
HEAD_ROWS = 1_000
_SHORT = 12

_MEANINGS: dict[Kind, str] = {
    "exact": "exact (rounded only for display)",
    "float": "floating point (good to 9 digits)",
    "bounded": "bounded (proved to the digits or range shown)",
    "sampled": "sampled",
}


@dataclass(frozen=True)
class Style:
    #: Whether exact numbers are also written as fractions.
    fractions: bool = False
    width: int = 80
    #: Whether a table of more than HEAD_ROWS is cut short.
    summarise: bool = False


@dataclass(frozen=True)
class View:
    """One printed column. A Column may give several: its percentage, 1 in N, interval and fraction."""

    heading: str
    #: The Column that it shows.
    index: int
    write: Callable[[Cell], str]
    numeric: bool

    def text(self, row: Row) -> str:
        return printable(self.write(row[self.index]))


@dataclass
class Kinds:
    """Which kinds of number an answer has shown, and under which headings."""

    headings: dict[Kind, dict[str, None]] = field(default_factory=dict)

    def notes(self, answer: Answer) -> list[str]:
        """The answer's notes, and then what kind its numbers are. Call it once the tables are written."""
        for name, quantity in _quantities(answer.data, ""):
            if (kind := kind_of(quantity.number)) not in self.headings:
                self.headings[kind] = {name.replace("_", " "): None}
        return [printable(note) for note in (*answer.notes, *self._sentence())]

    def _sentence(self) -> list[str]:
        if not self.headings:
            return []
        usual, *others = [kind for kind in _MEANINGS if kind in self.headings]
        if not others:
            return [f"All numbers are {_MEANINGS[usual]}."]
        exceptions = [f"{listed(self.headings[kind])}: {_MEANINGS[kind]}" for kind in others]
        return [f"Numbers are {_MEANINGS[usual]}, except for {'; '.join(exceptions)}."]


class Grid:
    def __init__(self, table: Table, style: Style, kinds: Kinds) -> None:
        self.table = table
        self._kinds = kinds
        rows = iter(table.rows)
        self.head = list(islice(rows, HEAD_ROWS + 1))
        self.is_long = len(self.head) > HEAD_ROWS
        self._rest = rows
        self.views = [view for index, column in enumerate(table.columns) for view in self._views(index, column, style)]

    def rows(self) -> Iterator[Row]:
        return chain(self.head, self._rest)

    def _views(self, index: int, column: Column, style: Style) -> Iterator[View]:
        cells = [row[index] for row in self.head if not isinstance(row[index], str) or row[index]]
        kinds = {kind_of(cell.number) for cell in cells if isinstance(cell, Quantity)}
        words = [cell for cell in cells if not isinstance(cell, Real) or isinstance(cell, bool)]
        # A few words among numbers, such as "no limit", line up with them.
        numeric = bool(kinds) or (len(words) < len(cells) and all(len(shown(word)) <= _SHORT for word in words))

        def write(cell: Cell) -> str:
            if not isinstance(cell, Quantity):
                return cell if isinstance(cell, str) else shown(cell)
            # Among exact numbers, a heading cannot tell which ones are not.
            kind = kind_of(cell.number)
            text, where = str(cell), column.heading
            if kind != "exact" and "exact" in kinds:
                is_a_range = kind == "bounded" and (" to " in text or text.startswith(("<", ">")))
                text, where = (text, "the ranges") if is_a_range else (f"~{text}", "those marked ~")
            self._kinds.headings.setdefault(kind, {})[where] = None
            return text

        yield View(printable(column.heading), index, write, numeric)
        if "sampled" in kinds and not all(isinstance(cell, Percentile) for cell in cells):
            yield View("95% interval", index, _interval, True)
        if column.one_in and any(isinstance(cell, Chance) for cell in cells):
            yield View("1 in N", index, lambda cell: one_in(cell.number) if isinstance(cell, Chance) else "", True)
        if style.fractions and "exact" in kinds:
            yield View("exactly", index, _fraction, False)


def bar_size(cell: Cell) -> float:
    return float(cell.number) if isinstance(cell, Quantity) and 0 < cell.number < math.inf else 0.0


def _interval(cell: Cell) -> str:
    if not isinstance(cell, Quantity) or not isinstance(cell.number, Sampled):
        return ""
    low, high = type(cell)(cell.number.low), type(cell)(cell.number.high)
    if isinstance(cell, Chance) and (not low.number or high.number >= 1):
        return f"over {low}" if low.number else f"under {high}"
    return f"{low} to {high}"


def _fraction(cell: Cell) -> str:
    if not isinstance(cell, Quantity) or kind_of(cell.number) != "exact":
        return ""
    if isinstance(cell, Between):
        return f"{_fraction(cell.least)} to {_fraction(cell.most)}"
    return fraction(cell.number) or f"(over {FRACTION_DIGITS:,} digits)"


def _quantities(data: Any, name: str) -> Iterator[tuple[str, Quantity]]:
    if isinstance(data, Quantity):
        yield name, data
    elif isinstance(data, Mapping):
        for key, item in data.items():
            yield from _quantities(item, str(key))
    elif isinstance(data, list | tuple):
        for item in data:
            yield from _quantities(item, name)
