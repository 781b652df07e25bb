"""The answer's first table, with plain numbers that a spreadsheet can add up."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import chain, islice
from types import SimpleNamespace

from trueodds.errors import InputError
from trueodds.present.answer import Answer, Between, Cell, Chance, Column, Quantity, Term
from trueodds.present.formats.json import keys
from trueodds.present.grid import HEAD_ROWS, Style
from trueodds.present.numbers import decimal, fraction, kind_of, reciprocal
from trueodds.present.values import printable, shown
from trueodds.results.numbers import Bounded

#: Text that a spreadsheet would run as a formula, or take for a date.
_MISREAD = re.compile(r"\s*([=+\-@]|\d+\s*[-/:]\s*\d+)")

_Part = tuple[str, Callable[[Cell], str]]


def lines(answer: Answer, style: Style) -> Iterator[str]:
    if not answer.tables:
        raise InputError("This answer has no table to write as CSV.", fix="Choose another --format.")
    table = answer.tables[0]
    rows = iter(table.rows)
    head = list(islice(rows, HEAD_ROWS))
    parts = [
        (index, *part)
        for index, (key, column) in enumerate(zip(keys(table), table.columns, strict=True))
        for part in _parts(key, column, [row[index] for row in head], style)
    ]
    # `writerow` returns what `write` does.
    writer = csv.writer(SimpleNamespace(write=str), lineterminator="")
    yield writer.writerow(_text(name) for _, name, _ in parts)
    for row in chain(head, rows):
        yield writer.writerow([write(row[index]) for index, _, write in parts])


def _parts(key: str, column: Column, cells: list[Cell], style: Style) -> Iterator[_Part]:
    numbers = [cell.number for cell in cells if isinstance(cell, Quantity)]
    yield key, _plain
    if any(isinstance(cell, Between) for cell in cells):
        yield f"{key}_most", lambda cell: _plain(cell.most if isinstance(cell, Between) else cell)
    if any(isinstance(number, Bounded) for number in numbers):
        yield from ((f"{key}_{side}", partial(_bound, side=side)) for side in ("low", "high"))
    if column.one_in:
        yield f"{key}_one_in", lambda it: decimal(reciprocal(it.number)) if isinstance(it, Chance) and it.number else ""
    if numbers and style.fractions:
        yield f"{key}_fraction", lambda cell: _text(fraction(cell.number) or "") if isinstance(cell, Quantity) else ""
    if numbers:
        yield f"{key}_kind", lambda cell: kind_of(cell.number) if isinstance(cell, Quantity) else ""


def _plain(cell: Cell) -> str:
    if isinstance(cell, Quantity):
        return decimal(cell.number)
    if isinstance(cell, Term):
        return _text(cell.key)
    if type(cell) is int:
        return fraction(cell) or decimal(cell)
    if isinstance(cell, float | Fraction):
        return decimal(cell)
    return _text(cell if isinstance(cell, str) else shown(cell))


def _bound(cell: Cell, side: str) -> str:
    number = cell.number if isinstance(cell, Quantity) else None
    return decimal(getattr(number, side)) if isinstance(number, Bounded) else ""


def _text(text: str) -> str:
    return ("'" if _MISREAD.match(text) else "") + printable(text)
