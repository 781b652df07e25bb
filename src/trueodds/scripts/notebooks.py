"""The cells that an IPython session has run, as one script."""

from __future__ import annotations

import ast
import linecache
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from trueodds.errors import Span
from trueodds.language.source import without_warnings
from trueodds.scripts.sources import Source

#: Magics that run their text as it is, in the session's own variables.
_TRANSPARENT = ("time", "capture", "prun")


@dataclass(eq=False)
class Notebook(Source):
    cells: Sequence[str] = ()
    #: How many lines come before each cell.
    offsets: list[int] = field(default_factory=list)

    def span(self, node: ast.AST) -> Span:
        line = getattr(node, "lineno", 1)
        number = bisect_left(self.offsets, line) - 1
        name = f"In [{number}]"
        linecache.cache[name] = (0, None, self.cells[number].splitlines(keepends=True), name)
        return Span(name, line - self.offsets[number])


def history(namespace: Mapping[str, Any]) -> tuple[str, ...]:
    """The text of each cell that was run in this namespace, in order, as Python. It is empty outside a notebook."""
    return tuple(namespace.get("_ih", ()))


def notebook(cells: Sequence[str]) -> Notebook:
    cells = list(map(_unwrapped, cells))
    book = Notebook("<notebook>", ast.Module([], []), "\n".join(cells), cells)
    offset = 0
    for cell in cells:
        book.offsets.append(offset)
        book.tree.body += ast.increment_lineno(_parsed(cell), offset).body
        offset += cell.count("\n") + 1
    return book


def _parsed(cell: str) -> ast.Module:
    """A cell that is not Python ran nothing."""
    try:
        with without_warnings():
            return ast.parse(cell)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def _unwrapped(cell: str) -> str:
    match _parsed(cell).body if "_magic(" in cell else []:
        case [ast.Expr(ast.Call(ast.Attribute(attr=call), [ast.Constant(magic), *_, ast.Constant(str(text))]))]:
            if call in ("run_cell_magic", "run_line_magic") and magic in _TRANSPARENT:
                return text
    return cell
