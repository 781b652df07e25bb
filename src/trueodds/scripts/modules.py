"""The code that Python has run in a module: a file, or the cells of an IPython session as one script."""

from __future__ import annotations

import ast
import linecache
import os
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import field
from functools import lru_cache
from types import FunctionType
from typing import Any, NamedTuple

from trueodds.errors import Span, TrueOddsError
from trueodds.language.source import without_warnings
from trueodds.no_effects import is_library
from trueodds.quick_classes import dataclass
from trueodds.scripts import syntax
from trueodds.scripts.sources import Source, read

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


class Module(NamedTuple):
    namespace: dict[str, Any]
    source: Source
    #: The line that is running.
    line: int | None

    @property
    def lines(self) -> list[ast.stmt]:
        """The outermost statements that have begun."""
        as_main = self.namespace.get("__name__") == "__main__" or isinstance(self.source, Notebook)
        lines = syntax.top_level(self.source.tree.body, as_main=as_main)
        return [it for it in lines if it.lineno <= (self.line or it.lineno)]


def module_of(namespace: dict[str, Any], line: int | None, function: FunctionType) -> Module | None:
    """None for a library's, unless it is the function's own."""
    if cells := tuple(namespace.get("_ih", ())):
        book = _notebook(cells)
        return Module(namespace, book, line and book.offsets[-1] + line)
    is_home = namespace is function.__globals__
    path = function.__code__.co_filename if is_home else str(namespace.get("__file__"))
    if os.path.isfile(path) and (is_home or not is_library(path)):
        with suppress(TrueOddsError):
            return Module(namespace, _source(path, os.path.abspath(path), os.stat(path).st_mtime_ns), line)
    return None


@lru_cache(maxsize=64)
def _source(path: str, *version: object) -> Source:
    return read(path)


@lru_cache(maxsize=2)
def _notebook(cells: Sequence[str]) -> Notebook:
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
