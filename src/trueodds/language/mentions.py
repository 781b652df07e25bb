"""The values in a model's code and tables that may find their way into its outcome, whatever its parameters.

It goes by names alone, without regard to scope or order. That is enough to tell a misspelt outcome from one that
just cannot happen this time, and no number depends on it.
"""

from __future__ import annotations

import ast
import inspect
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import partial
from itertools import islice
from types import FunctionType, MethodType, ModuleType
from typing import Any

from trueodds.errors import ModelError
from trueodds.fields import attributes, fields_of
from trueodds.language.source import definition
from trueodds.model import Model
from trueodds.program.library import is_user_code

_MOST_OBJECTS = 200_000
_COLLECTIONS = (list, tuple, set, frozenset, deque)
#: The one argument that these calls pick from. None picks from none.
_PICKING = {"choice": 0, "choices": 0, "sample": 0, "choose": 1, "len": None, "count": None, "index": None}
_TEXT_MAKERS = {"str", "chr", "repr", *dir(str)} - {"count", "index", "split"}

#: The column in each table round a value, from the outside in. A plain list has the one column `LISTED`.
Place = tuple[Any, ...]
LISTED, MADE_UP, _DEEPEST = "<listed>", ("<made up>",), 4


class Mentions:
    def __init__(self, model: Model) -> None:
        #: The expressions and objects that each variable, attribute, key or function's result may be made of.
        self._sources: dict[str | None, list[Any]] = defaultdict(list)
        self._seen: dict[int, Any] = {}
        self._unread: deque[Any] = deque()
        #: All the user's own that the model may call.
        self.functions: list[FunctionType] = []
        self._bind([(None, model.function), *model.params.items()])
        while self._unread and len(self._seen) < _MOST_OBJECTS:
            self._read(self._unread.popleft())

    def reaching(self, names: Iterable[str | None]) -> list[Any]:
        """The text, numbers, members and None behind these names. None names the model's outcome."""
        return self.behind(*(source for name in names for source in self._sources[name]))

    def behind(self, *sources: Any) -> list[Any]:
        """The same for expressions or objects."""
        pending, found, seen = list(sources), [], dict[int, Any]()
        while pending and len(seen) < _MOST_OBJECTS:
            if id(each := pending.pop()) not in seen:
                seen[id(each)] = each
                if each is None or isinstance(each, str | int | float | Enum):
                    found.append(each)
                else:
                    pending += self._behind(each) if isinstance(each, ast.AST) else self._inside(each)
        return found

    def placed_behind(self, source: ast.expr) -> Iterator[tuple[Any, Place]]:
        """Each value behind an expression, with where it stands in the tables that hold it."""
        pending: list[tuple[Any, Place]] = [(source, ())]
        seen: dict[tuple[int, Place], Any] = {}
        while pending and len(seen) < _MOST_OBJECTS:
            each, place = pending.pop()
            if (key := (id(each), place)) in seen:
                continue
            seen[key] = each
            if each is None or isinstance(each, str | int | float | Enum):
                yield each, place
            elif (cells := _cells(each, is_row=bool(place))) is not None:
                pending += [(cell, (*place, column)[:_DEEPEST]) for column, cell in cells]
            elif _makes_text(each):
                yield None, MADE_UP
            else:
                pending += [(it, place) for it in (self._behind if isinstance(each, ast.AST) else self._inside)(each)]

    def _behind(self, node: ast.AST) -> Iterable[Any]:
        match node:
            case ast.Constant(value):
                return [value]
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return []
            case ast.IfExp(_, body, orelse):
                return body, orelse
            case ast.Name(name):
                return self._sources[name]
            case ast.Attribute(owner, name) | ast.Subscript(owner, ast.Constant(str(name))):
                return self._sources[name] or [owner]
            case ast.Subscript(owner):
                return [owner]
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), arguments) if name in _PICKING and arguments:
                return [] if (place := _PICKING[name]) is None else arguments[place : place + 1]
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if FunctionType in map(type, self._sources[name]):
                return self._sources[name]
        return ast.iter_child_nodes(node)

    def _inside(self, thing: Any) -> Iterable[Any]:
        if isinstance(thing, FunctionType):
            return self._sources[_result_of(thing)]
        return [item for _, item in _parts(thing)]

    def _bind(self, named: Iterable[tuple[Any, Any]]) -> None:
        for name, thing in named:
            if name is not ...:
                self._sources[name].append(thing)
            if id(thing) not in self._seen and not isinstance(thing, ast.AST):
                self._seen[id(thing)] = thing
                self._unread.append(thing)

    def _read(self, thing: Any) -> None:
        if isinstance(thing, FunctionType) and is_user_code(thing):
            with suppress(ModelError):
                self._read_function(thing)
        self._bind(_parts(thing))

    def _read_function(self, function: FunctionType) -> None:
        tree, outer = definition(function), names_outside(function)
        self.functions.append(function)
        parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
        self._bind((each.name, each.default) for each in parameters if each.default is not each.empty)
        nodes = [tree.body] if isinstance(tree, ast.Lambda) else tree.body
        self._bind(_results(_result_of(function), tree))
        for node in (node for statement in nodes for node in ast.walk(statement)):
            self._bind(_flows(node))
            match node:
                case ast.Name(name) if name in outer and not isinstance(outer[name], ModuleType):
                    self._bind([(name, outer[name])])
                case ast.Attribute(ast.Name(module), name) if isinstance(outer.get(module), ModuleType):
                    self._bind([(name, vars(outer[module]).get(name, ()))] if is_user_code(outer[module]) else ())
                case ast.Call(ast.Name(name), arguments) if is_user_code(outer.get(name)):
                    with suppress(TypeError, ValueError):
                        self._bind(zip(inspect.signature(outer[name]).parameters, arguments, strict=False))
                case ast.FunctionDef(name):
                    self._bind(_results(name, node))


def _cells(thing: Any, *, is_row: bool) -> list[tuple[Any, Any]] | None:
    """What a table holds, whether it is written out or an object, each part with its column."""
    if isinstance(thing, ast.Dict | Mapping):
        pairs = zip(thing.keys, thing.values, strict=True) if isinstance(thing, ast.Dict) else thing.items()
        return [
            cell
            for key, item in pairs
            for cell in (("<key>", key), (str(key.value if isinstance(key, ast.Constant) else key) * is_row, item))
        ]
    if isinstance(thing, (ast.Tuple, ast.List, ast.Set, *_COLLECTIONS)):
        has_columns = isinstance(thing, ast.Tuple | tuple) or (is_row and isinstance(thing, ast.List | list))
        items = list(islice(thing.elts if isinstance(thing, ast.AST) else thing, _MOST_OBJECTS))
        is_table = any(isinstance(item, (ast.Tuple, *_COLLECTIONS)) for item in items[:1])
        return [(at if has_columns and not is_table else LISTED, item) for at, item in enumerate(items)]
    if not isinstance(thing, type | FunctionType) and is_user_code(type(thing)):
        return [*attributes(thing).items(), (LISTED, type(thing))]
    return None


def _makes_text(node: Any) -> bool:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name in _TEXT_MAKERS
        case ast.BinOp(left, _, right):
            return any(isinstance(getattr(it, "value", None), str) or _makes_text(it) for it in (left, right))
    return isinstance(node, ast.JoinedStr)


def names_outside(function: FunctionType) -> dict[str, Any]:
    """Those of its module and of the functions around it."""
    outer = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            outer[name] = cell.cell_contents
    return outer


def _result_of(function: FunctionType) -> str:
    return f"<{id(function)}>"


def _results(name: str, function: ast.FunctionDef | ast.Lambda) -> list[tuple[str, Any]]:
    if isinstance(function, ast.Lambda):
        return [(name, function.body)]
    ends = [node for node in ast.walk(function) if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom)]
    return [(name, end.value) for end in ends]


def _flows(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """Each name that a statement or an expression puts a value under."""
    match node:
        case ast.Assign(targets, value):
            yield from (flow for target in targets for flow in _stored(target, value))
        case ast.AugAssign(target, _, value) | ast.NamedExpr(target, value) | ast.For(target, value):
            yield from _stored(target, value)
        case ast.AnnAssign(target, _, ast.expr() as value) | ast.comprehension(target, value):
            yield from _stored(target, value)
        case ast.keyword(str(name), value):
            yield name, value
        case ast.Dict(keys, values):
            named = zip(keys, values, strict=True)
            yield from ((str(key.value), value) for key, value in named if isinstance(key, ast.Constant))
        case ast.Call(ast.Attribute(owner, "append" | "add" | "extend" | "insert" | "update"), [*_, value]):
            yield from _stored(owner, value)


def _stored(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    match target:
        case ast.Name(name) | ast.Attribute(_, name):
            yield name, value
        case ast.Subscript(owner, key):
            yield from (*_stored(owner, value), *_stored(owner, key))
            yield from [(str(key.value), value)] if isinstance(key, ast.Constant) else ()
        case ast.Tuple(parts) | ast.List(parts):
            yield from (flow for part in parts for flow in _stored(part, value))


def _parts(thing: Any) -> Iterable[tuple[Any, Any]]:
    """What an object is made of, each part under its name, or under `...` if it has none."""
    if isinstance(thing, partial):
        return [(..., thing.func), *((..., each) for each in thing.args), *thing.keywords.items()]
    if isinstance(thing, MethodType):
        return (..., thing.__func__), (..., thing.__self__)
    if isinstance(thing, Enum):
        return ("name", thing.name), ("value", thing.value), (..., type(thing))
    if isinstance(thing, Mapping):
        return [pair for key, item in thing.items() for pair in ((..., key), (key if type(key) is str else ..., item))]
    if isinstance(thing, type):
        members = [pair for kind in thing.__mro__ if is_user_code(kind) for pair in vars(kind).items()]
        named = thing.__members__.items() if issubclass(thing, Enum) else ()
        return [*named, *((name, each) for name, each in members if name[0] != "_" or isinstance(each, FunctionType))]
    if isinstance(thing, _COLLECTIONS):
        return fields_of(thing).items() or [(..., each) for each in islice(thing, _MOST_OBJECTS)]
    if isinstance(thing, property | staticmethod | classmethod) or hasattr(thing, "__wrapped__"):
        return [(..., thing.fget if isinstance(thing, property) else thing.__wrapped__)]
    return [*attributes(thing).items(), (..., type(thing))] if is_user_code(type(thing)) else ()
