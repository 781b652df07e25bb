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
from trueodds.present.answer import Answer, Batches, Between, Cell, Chance, Column, ColumnRows, Quantity, Term
from trueodds.present.formats.json import keys
from trueodds.present.grid import HEAD_ROWS, Style
from trueodds.present.numbers import decimal, fraction, kind_of, reciprocal
from trueodds.present.values import printable, shown
from trueodds.results.numbers import Bounded

#: Text that a spreadsheet would run as a formula, or take for a date.
_MISREAD = re.compile(r"\s*([=+\-@]|\d+\s*[-/:]\s*\d+)")

_Write = Callable[[Cell], str]
_Part = tuple[str, _Write]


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
    for batch in table.rows.batches() if isinstance(table.rows, Batches) else [chain(head, rows)]:
        if isinstance(batch, ColumnRows):
            yield _all_at_once(batch, parts, writer.writerow)
        else:
            yield from (writer.writerow([write(row[index]) for index, _, write in parts]) for row in batch)


def _all_at_once(batch: ColumnRows, parts: list[tuple[int, str, _Write]], quote: Callable[[list[str]], str]) -> str:
    """Only an outcome, a chance and its reciprocal differ from row to row."""
    from trueodds.present.formats.csv_columns import joined

    outcomes, chances = batch.columns
    (first,) = ColumnRows(batch.lead, batch.columns.first_row())
    varying = dict(enumerate([outcomes, *chances], len(batch.lead)))
    columns = []
    for index, _, write in parts:
        if index in varying and write in (_plain, _one_in):
            columns.append(varying[index] if write is _plain else varying[index].reciprocals())
        else:
            columns.append((text := write(first[index])) and quote([text]))
    return joined(columns, len(outcomes))


def _parts(key: str, column: Column, cells: list[Cell], style: Style) -> Iterator[_Part]:
    numbers = [cell.number for cell in cells if isinstance(cell, Quantity)]
    yield key, _plain
    if any(isinstance(cell, Between) for cell in cells):
        yield f"{key}_most", lambda cell: _plain(cell.most if isinstance(cell, Between) else cell)
    if any(isinstance(number, Bounded) for number in numbers):
        yield from ((f"{key}_{side}", partial(_bound, side=side)) for side in ("low", "high"))
    if column.one_in:
        yield f"{key}_one_in", _one_in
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


def _one_in(cell: Cell) -> str:
    return decimal(reciprocal(cell.number)) if isinstance(cell, Chance) and cell.number else ""


def _bound(cell: Cell, side: str) -> str:
    number = cell.number if isinstance(cell, Quantity) else None
    return decimal(getattr(number, side)) if isinstance(number, Bounded) else ""


def _text(text: str) -> str:
    return ("'" if _MISREAD.match(text) else "") + printable(text)
