"""MediaWiki markup, with tables that sort by value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction

from trueodds.present.answer import Answer, Quantity, Row, Table, Verbatim
from trueodds.present.grid import Grid, Kinds, Style, View
from trueodds.present.numbers import decimal
from trueodds.present.values import printable

#: Markup anywhere, runs that are markup (italics, signatures, magic words, links), and markup at a line's ends.
_MARKUP = re.compile(r"[&<>\[\]{}|!]|'(?=')|~(?=~)|_(?=_)|:(?=//)|^[*#:;= -]|=$")


def lines(answer: Answer, style: Style) -> Iterator[str]:
    kinds = Kinds()
    yield f"=== {_escaped(answer.title)} ==="
    for block in answer.blocks:
        yield ""
        if isinstance(block, Table):
            yield from _table(Grid(block, style, kinds))
        elif isinstance(block, Verbatim):
            yield from ("<pre>", *map(_escaped, block.lines), "</pre>")
        else:
            yield _escaped(block)
    if notes := kinds.notes(answer):
        yield ""
        yield from (f"* {_escaped(note)}" for note in notes)


def _table(grid: Grid) -> Iterator[str]:
    yield '{| class="wikitable sortable"'
    if grid.table.caption:
        yield f"|+ {_escaped(grid.table.caption)}"
    yield "! " + " !! ".join(
        ('data-sort-type="number" | ' if view.numeric else "") + _escaped(view.heading) for view in grid.views
    )
    for row in grid.rows():
        yield "|-"
        yield "| " + " || ".join(_cell(view, row) for view in grid.views)
    yield "|}"


def _cell(view: View, row: Row) -> str:
    """Text such as "1 in 5,565" would not sort by itself."""
    cell, text = row[view.index], _escaped(view.text(row))
    number = cell.number if isinstance(cell, Quantity) else cell
    if view.numeric and isinstance(number, int | float | Fraction) and not text.isdigit():
        return f'data-sort-value="{decimal(number)}" | {text}'
    return text


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", printable(text))
