"""One JSON object, with a line for each row so that it can be streamed."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, pairwise
from typing import Any

from trueodds.present.answer import Answer, Between, Quantity, Table, Term, Verbatim
from trueodds.present.grid import Style
from trueodds.present.numbers import number_json
from trueodds.present.values import json_key, value_json

_SCHEMA = 1
_ENCODER = json.JSONEncoder(allow_nan=False)


def lines(answer: Answer, style: Style) -> Iterator[str]:
    text = [
        block.text if isinstance(block, Verbatim) else block for block in answer.blocks if not isinstance(block, Table)
    ]
    members = {"schema": _SCHEMA, "title": answer.title, **answer.data, "text": text, "notes": answer.notes}
    yield "{"
    for name, value in members.items():
        yield f"  {_dumps(name)}: {_dumps(jsonable(value))},"
    yield '  "tables": {'
    for table in answer.tables:
        yield f"    {_dumps(table.name)}: ["
        yield from _with_commas(f"      {_dumps(record)}" for record in _records(table))
        yield "    ]" if table is answer.tables[-1] else "    ],"
    yield "  }"
    yield "}"


def keys(table: Table) -> list[str]:
    """A name for each column. Ours come last, and keep theirs even if a user's parameter is called "mean" too."""
    names: list[str] = []
    for column in reversed(table.columns):
        name = column.key or jsonable(column.heading)
        while name in names:
            name += "_"
        names.append(name)
    return names[::-1]


def _records(table: Table) -> Iterator[dict[str, Any]]:
    names = keys(table)
    for row in table.rows:
        yield {name: None if cell == "" else jsonable(cell) for name, cell in zip(names, row, strict=True)}


def jsonable(value: object) -> Any:
    if isinstance(value, Term):
        return value.key
    if isinstance(value, Between):
        return {"least": jsonable(value.least), "most": jsonable(value.most)}
    if isinstance(value, Quantity):
        return number_json(value.number)
    if isinstance(value, Mapping):
        return {json_key(name): jsonable(item) for name, item in value.items()}
    return [jsonable(item) for item in value] if isinstance(value, list) else value_json(value)


def _dumps(value: Any) -> str:
    # With "<" escaped, the text is safe to paste into a page's <script>.
    return _ENCODER.encode(value).replace("<", "\\u003c")


def _with_commas(items: Iterable[str]) -> Iterator[str]:
    return (item + "," * (after is not None) for item, after in pairwise(chain(items, [None])) if item is not None)
