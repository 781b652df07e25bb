"""Markdown with pipe tables, as GitHub and most blogs read it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from trueodds.present.answer import Answer, Table, Verbatim
from trueodds.present.grid import Grid, Kinds, Style
from trueodds.present.values import printable

_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
#: Some dialects take no backslash before these; braces would wake a static site's template engine.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "{": "&#123;", "}": "&#125;"})
#: Nearly every cell of a long table is one, and needs no escaping.
_FIGURE = re.compile(r"[-+0-9a-z.,% ]*")
_LIST_START = re.compile(r"^(\d+(?=[.)] )|(?=[-+=]))")


def lines(answer: Answer, style: Style) -> Iterator[str]:
    kinds = Kinds()
    yield f"### {_escaped(answer.title)}"
    for block in answer.blocks:
        yield ""
        if isinstance(block, Table):
            yield from _table(Grid(block, style, kinds))
        elif isinstance(block, Verbatim):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
            yield from (fence, *block.lines, fence)
        else:
            yield _paragraph(block)
    if notes := kinds.notes(answer):
        yield ""
        yield from (f"- {_paragraph(note)}" for note in notes)


def _table(grid: Grid) -> Iterator[str]:
    if grid.table.caption:
        yield from (f"**{_escaped(grid.table.caption)}**", "")
    yield _row(_escaped(view.heading) for view in grid.views)
    yield _row("---:" if view.numeric else "---" for view in grid.views)
    for row in grid.rows():
        yield _row(_escaped(view.text(row)) for view in grid.views)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _paragraph(text: str) -> str:
    return _LIST_START.sub(r"\1\\", _escaped(text.strip()))


def _escaped(text: str) -> str:
    if _FIGURE.fullmatch(text):
        return text
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)
