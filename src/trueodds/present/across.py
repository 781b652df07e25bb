"""Turns one swept parameter of a table into its columns, which makes a wiki's grid."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

from trueodds.errors import InputError, nearest_names
from trueodds.present.answer import Answer, Chance, Column, Row, Table
from trueodds.present.formats.json import keys
from trueodds.present.values import settings

#: What a look-up table is read for.
_USUAL = "cumulative"


def as_grid(answer: Answer, name: str, show: str | None) -> Answer:
    """The cells come from the column `show`, which goes by its heading or its key. By default it is the main one."""
    figures = {
        label: (table, place)
        for table in reversed(answer.tables)
        for place, key in list(enumerate(keys(table)))[table.keys :]
        for label in (key, str(table.columns[place].heading))
    }
    if show is not None and show not in figures:
        raise InputError(f"There is no column {show!r} to show.", fix=nearest_names(show, figures))
    table, place = figures.get(show or _USUAL) or (answer.tables[0], answer.tables[0].keys)
    across = next(at for at, column in enumerate(table.columns) if column.heading == name)
    grid = _turned(table, name) if table.keys == 1 and show is None else _pivoted(table, across, place)
    return replace(answer, blocks=[grid if block is table else block for block in answer.blocks])


def _pivoted(table: Table, across: int, place: int) -> Table:
    down = [at for at in range(table.keys) if at != across]
    # Values are told apart by how they are written, since 1 equals True and a list has no hash.
    labels: dict[str, list[Any]] = {}
    cells: dict[str, dict[str, Any]] = {}
    for row in table.rows:
        labels.setdefault(label := repr(own := [row[at] for at in down]), own)
        cells.setdefault(settings({table.columns[across].heading: row[across]}), {})[label] = row[place]
    figure = table.columns[place]
    are_chances = all(isinstance(cell, Chance) for column in cells.values() for cell in column.values())
    # A look-up table lists all that can happen.
    missing = Chance(Fraction(0)) if are_chances and table.name == "table" else ""
    rows: list[Row] = [
        (*own, *(column.get(label, missing) for column in cells.values())) for label, own in labels.items()
    ]
    what = f"the chance of {figure.heading}" if are_chances and figure.key != "chance" else figure.heading
    caption = ". ".join(filter(None, (table.caption, f"Each cell: {what}")))
    return Table("grid", [*(table.columns[at] for at in down), *map(Column, cells)], rows, caption, len(down))


def _turned(table: Table, name: str) -> Table:
    """With nothing else swept, the figures go down the side."""
    rows = list(table.rows)
    columns = [Column("figure", key="measure"), *(Column(settings({name: row[0]})) for row in rows)]
    turned = [(column.heading, *cells) for column, cells in zip(table.columns, zip(*rows, strict=True), strict=True)]
    return Table("grid", columns, turned[1:], table.caption)
