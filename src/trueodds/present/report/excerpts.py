"""The definitions and constants that a model uses, cut out of its files. Nothing else of those files is published."""

from __future__ import annotations

import ast
import inspect
import os
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from types import FunctionType
from typing import Any

from trueodds import games
from trueodds.language.source import definition
from trueodds.no_effects import is_library
from trueodds.present.report.pieces import Mentions, Piece, class_piece, constant_piece, cut, value_piece
from trueodds.scripts import syntax
from trueodds.scripts.sources import Project, Source, read

#: A constant that is worked out with only these, and the user's own code, takes nothing from outside its file.
_CLOSED_LIBRARIES = {
    *("bisect", "collections", "copy", "dataclasses", "decimal", "enum", "fractions", "functools", "heapq"),
    *("itertools", "math", "numpy", "operator", "random", "statistics", "string", "trueodds", "types", "typing"),
}
_REACHING_OUT = {"open", "input", "eval", "exec"}
_MOST_FILES = 32


def excerpts(model: Callable[..., Any]) -> dict[str, str]:
    """The text to show of each file, by its path, the model's own first."""
    functions = _functions_within(model)
    if not functions:
        return {}
    cutter = _Cutter(Project(read(functions[0].__code__.co_filename)))
    # Which methods and which entries of a dict are used depends on what else is.
    while True:
        known = cutter.mentions.size
        cutter.cut_out(functions)
        if cutter.mentions.size == known:
            return {source.path: _joined(pieces) for source, pieces in cutter.pieces.items() if pieces}


def _functions_within(model: Any) -> list[FunctionType]:
    """The user's function, and those that it wraps or closes over."""
    found = [inspect.unwrap(model), model]
    for function in found:
        if inspect.isfunction(function):
            held = _closure(function).values()
            found += [one for one in held if inspect.isfunction(one) and one not in found]
    return [one for one in dict.fromkeys(found) if inspect.isfunction(one) and _is_shown(one)]


def _is_shown(function: FunctionType) -> bool:
    path = function.__code__.co_filename
    return os.path.isfile(path) and (str(function.__module__).startswith(games.__name__) or not is_library(path))


def _closure(function: FunctionType) -> dict[str, Any]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            found[name] = cell.cell_contents
    return found


def _joined(pieces: Mapping[str, Piece]) -> str:
    text, was_long = "", False
    for piece in sorted(pieces.values(), key=lambda piece: piece.line):
        is_long = "\n" in piece.text
        text += ("\n\n" if is_long or was_long else "\n") + piece.text
        was_long = is_long
    return text.strip() + "\n"


class _Cutter:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.mentions = Mentions()
        self.pieces: defaultdict[Source, dict[str, Piece]] = defaultdict(dict)
        self._seen: set[tuple[Source, str]] = set()
        self._imports: defaultdict[tuple[Source, ast.stmt], set[str]] = defaultdict(set)

    def cut_out(self, functions: list[FunctionType]) -> None:
        self.pieces, self._seen = defaultdict(dict, {self._project.main: {}}), set()
        for function in functions:
            source, node = self._project.source(function.__code__.co_filename), definition(function)
            name = f"{function.__code__.co_name}:{node.lineno}"
            held = _closure(function)
            for variable, value in held.items():
                if not inspect.isfunction(value):
                    self.pieces[source][variable] = value_piece(variable, value, node.lineno - 1, self.mentions)
            self._add(source, name, cut(source, node), function.__globals__, own=set(held))

    def _add(
        self, source: Source, key: str, piece: Piece, values: Mapping[str, Any], own: set[str] | None = None
    ) -> None:
        self.pieces[source][key] = piece
        if piece.node is None:
            return
        self.mentions.note(piece.node)
        for name in sorted(syntax.read_names(piece.node) - (own or set())):
            self._use(source, name, values)

    def _use(self, source: Source, name: str, values: Mapping[str, Any]) -> None:
        """`values` has what the name holds now, if that is known."""
        if (source, name) in self._seen:
            return
        self._seen.add((source, name))
        match _binders(source, name):
            case [*_, ast.FunctionDef() as node]:
                self._add(source, f"{name}:{node.lineno}", cut(source, node), values)
            case [*_, ast.ClassDef() as node]:
                self._add(source, name, class_piece(source, node, self.mentions), values)
            case [*_, ast.Import() | ast.ImportFrom() as node]:
                self._use_import(source, name, node, values)
            case [ast.Assign() | ast.AnnAssign() as node] if self._is_as_written(source, name, node, values):
                self._add(source, name, constant_piece(source, name, node, self.mentions), values)
            case []:
                if star := next((line for line in _statements(source) if self._may_bring(source, line, name)), None):
                    self._use_import(source, name, star, values)
                elif name in values:
                    self.pieces[source][name] = value_piece(name, values[name], 0, self.mentions)
            case [first, *_]:
                self.pieces[source][name] = value_piece(name, values.get(name, ...), first.lineno, self.mentions)

    def _may_bring(self, source: Source, node: ast.stmt, name: str) -> bool:
        """Whether it is an `import *` of a file of the user's that has the name."""
        is_star = isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
        origin = self._origin(source, node) if is_star else None
        return origin is not None and bool(_binders(origin, name))

    def _use_import(self, source: Source, name: str, node: Any, values: Mapping[str, Any]) -> None:
        alias, value = _alias_of(node, name), values.get(name, ...)
        self._imports[source, node].add(ast.unparse(alias))
        opening = ast.unparse(node).partition("import ")[0]
        text = f"{opening}import {', '.join(sorted(self._imports[source, node]))}"
        self.pieces[source][f"import:{node.lineno}:{node.col_offset}"] = Piece(node.lineno, text)
        original = name if alias.name == "*" else alias.name
        module = self._module(source, original) if isinstance(node, ast.Import) else None
        if isinstance(node, ast.ImportFrom) and (origin := self._origin(source, node)):
            module = None if _binders(origin, original) else self._project.submodule(origin, original)
            if module is None:
                self._use(origin, original, getattr(value, "__globals__", {original: value}))
        if module:
            for member in sorted(self.mentions.attributes[name]):
                self._use(module, member, getattr(value, "__dict__", {}))

    def _origin(self, source: Source, node: Any) -> Source | None:
        return self._module(source, node.module or "", node.level)

    def _module(self, source: Source, name: str, level: int = 0) -> Source | None:
        if name.startswith(games.__name__) and (found := find_spec(name)) and found.origin:
            return self._project.source(found.origin)
        return next(reversed(self._project.find(source, name, level)), None)

    def _is_as_written(self, source: Source, name: str, node: ast.stmt, values: Mapping[str, Any]) -> bool:
        """Whether this one line makes the constant, from nothing but the user's code."""
        is_changed = name in _changed_names(source) or _differs(node, values.get(name, ...))
        return node in syntax.top_level(source.tree.body) and not is_changed and self._is_closed(source, node, set())

    def _is_closed(self, source: Source, node: ast.AST, seen: set[tuple[Source, str]]) -> bool:
        for name in syntax.read_names(node):
            if name in _REACHING_OUT:
                return False
            if (source, name) in seen:
                continue
            seen.add((source, name))
            for binder in _binders(source, name):
                if isinstance(binder, ast.ImportFrom) and (origin := self._origin(source, binder)):
                    is_closed = self._is_closed(origin, ast.Name(name, ast.Load()), seen)
                elif isinstance(binder, ast.Import | ast.ImportFrom):
                    package = getattr(binder, "module", None) or _alias_of(binder, name).name
                    is_closed = package.partition(".")[0] in _CLOSED_LIBRARIES
                else:
                    is_closed = self._is_closed(source, binder, seen)
                if not is_closed:
                    return False
        return True


def _alias_of(node: ast.Import | ast.ImportFrom, name: str) -> ast.alias:
    return next(one for one in node.names if one.name == "*" or name in syntax.bound_names([one]))


def _statements(source: Source) -> Iterator[ast.stmt]:
    """The simple statements and the definitions of the file's own scope."""
    for node in syntax.walk(source.tree.body):
        if isinstance(node, ast.stmt) and (isinstance(node, syntax.Definition) or not any(syntax.blocks(node))):
            yield node


def _binders(source: Source, name: str) -> list[ast.stmt]:
    return [node for node, names in _bindings(source) if name in names]


@lru_cache(_MOST_FILES)
def _bindings(source: Source) -> list[tuple[ast.stmt, Container[str]]]:
    return [(node, syntax.bound_names([node])) for node in _statements(source)]


def _differs(node: Any, value: Any) -> bool:
    """Whether a literal has since been changed, by the script or by a value that was given."""
    with suppress(ValueError, TypeError):
        return value is not ... and repr(ast.literal_eval(node.value)) != repr(value)
    return False


@lru_cache(_MOST_FILES)
def _changed_names(source: Source) -> set[str]:
    names = {name for node in ast.walk(source.tree) if isinstance(node, ast.Global) for name in node.names}
    for node in syntax.walk(source.tree.body):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(holder))):
                names |= syntax.read_names(holder)
            case ast.Attribute(holder, ctx=use) | ast.Subscript(holder, ctx=use) if not isinstance(use, ast.Load):
                names |= syntax.read_names(holder)
    return names
