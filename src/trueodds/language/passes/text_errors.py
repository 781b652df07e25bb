"""Tells from its syntax that a method which makes an object's text cannot fail."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Collection
from contextlib import suppress
from enum import Enum
from functools import reduce
from operator import or_
from types import FunctionType, MemberDescriptorType
from typing import Any

from trueodds.errors import ModelError
from trueodds.fields import attributes
from trueodds.language import source
from trueodds.program.calls import class_attribute
from trueodds.program.kinds import (
    ANY,
    BOOL,
    INDEXED,
    INT,
    NONE,
    NUMBER,
    OTHER,
    RANGE,
    SCALAR,
    STR,
    WHOLE,
    kind_of_value,
    within,
)
from trueodds.program.library import is_made_by_dataclass, is_user_code
from trueodds.quick_classes import dataclass

MAKING_TEXT = ("__str__", "__repr__", "__format__")
_TEXT_METHODS = {"title", "upper", "lower", "capitalize", "strip"}
#: The kind that each takes, and the kind that it gives.
_BUILT_INS = {"str": (ANY, STR), "repr": (ANY, STR), "len": (INDEXED, INT), "range": (INT, RANGE)}
_EQUALITY, _RANKING = (ast.Eq, ast.NotEq, ast.Is, ast.IsNot), (ast.Lt, ast.LtE, ast.Gt, ast.GtE)

#: The kind of each local variable that is surely assigned.
_Locals = dict[str, int]


class _MayFailError(Exception):
    pass


def may_fail(function: Any, classes: list[type], held: dict[str, int], has_tests: bool) -> bool:
    """`held` has the kinds of the attributes. With `has_tests`, comparing an object or testing its truth may fail."""
    owners = [kind for kind in classes if any(_defines(base, function) for base in kind.__mro__)]
    if not owners or not isinstance(function, FunctionType):
        return True
    names = {name for kind in owners for base in kind.__mro__ for name, it in vars(base).items() if it is function}
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
    if len(parameters) != 1 + ("__format__" in names):
        return True
    method = _Method(function, owners, held, has_tests, must_give_text=not names.isdisjoint(MAKING_TEXT))
    try:
        method.run([*_statements(function), ast.Return(ast.Constant(None))], dict.fromkeys(parameters[1:], STR))
    except _MayFailError:
        return True
    return False


def lacks_text(kind: type) -> bool:
    """Whether it may fail in code that is not the user's, as a dataclass does on a field that is yet to be set."""
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    unset = {field.name for field in fields if field.repr and field.default_factory is dataclasses.MISSING}
    has_unset = bool(unset) and not unset <= _sure_attributes(kind)
    return has_unset or not all(callable(getattr(kind, name)) for name in MAKING_TEXT)


def has_unfinished(things: Collection[Any]) -> bool:
    """Whether one of the user's objects lacks an attribute that all of its class are taken to have."""
    kinds = (kind for kind in set(map(type, things)) if is_user_code(kind) and not issubclass(kind, Enum))
    needed = {kind: _sure_attributes(kind) - _class_values(kind) for kind in kinds}
    return any(not needed[type(it)] <= attributes(it).keys() for it in things if type(it) in needed)


def _defines(kind: type, function: Any) -> bool:
    return any(it is function or (type(it) is property and it.fget is function) for it in vars(kind).values())


def _require(condition: object) -> None:
    if not condition:
        raise _MayFailError


@dataclass
class _Method:
    function: FunctionType
    owners: list[type]
    held: dict[str, int]
    has_tests: bool
    must_give_text: bool

    def run(self, statements: list[ast.stmt], known: _Locals) -> _Locals | None:
        """What is known after them, or None if they surely return."""
        known = dict(known)
        for statement in statements:
            match statement:
                case ast.Return(value=ast.expr() as value):
                    self._expect(value, STR if self.must_give_text else ANY, known)
                    return None
                case ast.Expr(value=value):
                    self._kind(value, known)
                case ast.Assign(targets=[ast.Name(id=name) as target], value=value) if not self._is_self(target):
                    known[name] = self._kind(value, known)
                case ast.AugAssign(target=ast.Name(id=name) as target, op=op, value=value):
                    known[name] = self._kind(ast.BinOp(target, op, value), known)
                case ast.If(test=test, body=body, orelse=rest):
                    self._test(test, known)
                    ways = [way for way in (self.run(body, known), self.run(rest, known)) if way is not None]
                    if not ways:
                        return None
                    known = {name: ways[0][name] | ways[-1][name] for name in ways[0].keys() & ways[-1].keys()}
                case ast.For(target=target, iter=items, body=body, orelse=[]):
                    after = self.run(body, self._in_loop(target, items, known)) or known
                    _require(all(within(after[name], kind) for name, kind in known.items()))
                case _:
                    raise _MayFailError
        return known

    def _in_loop(self, target: ast.expr, items: ast.expr, known: _Locals) -> _Locals:
        if not isinstance(target, ast.Name) or self._is_self(target):
            raise _MayFailError
        return known | {target.id: INT if self._expect(items, INDEXED, known) == RANGE else ANY}

    def _expect(self, node: ast.expr, allowed: int, known: _Locals) -> int:
        _require(within(kind := self._kind(node, known), allowed))
        return kind

    def _test(self, node: ast.expr, known: _Locals) -> int:
        return self._expect(node, SCALAR if self.has_tests else ANY, known)

    def _is_self(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id == self.function.__code__.co_varnames[0]

    def _is_built_in(self, name: str) -> bool:
        code = self.function.__code__
        return name not in (*code.co_varnames, *code.co_cellvars, *code.co_freevars, *self.function.__globals__)

    def _kind(self, node: ast.expr, known: _Locals) -> int:
        """It raises unless the expression cannot fail."""
        match node:
            case ast.Constant(value=constant):
                return kind_of_value(constant)
            case ast.Name(id=name) if name in known:
                return known[name]
            case ast.JoinedStr(values=parts):
                for part in parts:
                    self._kind(part, known)
                return STR
            case ast.FormattedValue(value=value, format_spec=None):
                return self._kind(value, known)
            case ast.Call(func=callee, args=arguments, keywords=[]):
                return self._result(callee, arguments, known)
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as op, right=right):
                kind = self._kind(left, known) | self._kind(right, known)
                _require(within(kind, WHOLE) or (kind == STR and isinstance(op, ast.Add)))
                return STR if kind == STR else INT
            case ast.Attribute(value=ast.Attribute(value=value, attr="__class__"), attr="__name__") if self._is_self(
                value
            ):
                return STR
            case ast.Attribute(value=ast.Call(func=ast.Name(id="type"), args=[value]), attr="__name__"):
                _require(self._is_self(value) and self._is_built_in("type"))
                return STR
            case ast.Attribute(value=value, attr=name):
                _require(self._is_self(value) and all(name in _sure_attributes(kind) for kind in self.owners))
                kind = self.held.get(name) or ANY
                # An object that takes the place of None may lead back to this one, whose text then has no end.
                _require(kind == ANY or not within(OTHER | NONE, kind))
                return kind
            case ast.IfExp(test=test, body=one, orelse=other):
                self._test(test, known)
                return self._kind(one, known) | self._kind(other, known)
            case ast.BoolOp(values=values):
                return reduce(or_, (self._test(value, known) for value in values))
            case ast.UnaryOp(op=ast.Not(), operand=value):
                self._test(value, known)
                return BOOL
            case ast.Compare(left=left, ops=ops, comparators=others):
                kind = reduce(or_, (self._test(value, known) for value in (left, *others)))
                allowed = _EQUALITY + _RANKING * (within(kind, NUMBER) or kind == STR)
                _require(all(isinstance(op, allowed) for op in ops))
                return BOOL
        raise _MayFailError

    def _result(self, callee: ast.expr, arguments: list[ast.expr], known: _Locals) -> int:
        match callee, arguments:
            case ast.Name(id=name), [value] if name in _BUILT_INS and self._is_built_in(name):
                takes, gives = _BUILT_INS[name]
                self._expect(value, takes, known)
                return gives
            case ast.Attribute(value=text, attr=name), [] if name in _TEXT_METHODS:
                return self._expect(text, STR, known)
            case ast.Attribute(value=text, attr="join"), [parts]:
                self._expect_texts(parts, known)
                return self._expect(text, STR, known)
        raise _MayFailError

    def _expect_texts(self, node: ast.expr, known: _Locals) -> None:
        match node:
            case ast.ListComp(elt=item, generators=[loop]) | ast.GeneratorExp(elt=item, generators=[loop]):
                inside = self._in_loop(loop.target, loop.iter, known)
                for test in loop.ifs:
                    self._test(test, inside)
                self._expect(item, STR, inside)
            case ast.Call(func=ast.Name(id="map"), args=[ast.Name(id="str" | "repr" as name), items], keywords=[]):
                _require(self._is_built_in("map") and self._is_built_in(name))
                self._expect(items, INDEXED, known)
            case _:
                raise _MayFailError


def _class_values(kind: type) -> set[str | None]:
    return {name for name in dir(kind) if not isinstance(class_attribute(kind, name), MemberDescriptorType)}


def _sure_attributes(kind: type) -> set[str | None]:
    names = _class_values(kind)
    names |= {*getattr(kind, "_fields", ()), *(("name", "value") if issubclass(kind, Enum) else ())}
    initialiser = class_attribute(kind, "__init__")
    if isinstance(initialiser, FunctionType) and is_made_by_dataclass(initialiser):
        names |= {field.name for field in dataclasses.fields(kind) if field.init}
        initialiser = class_attribute(kind, "__post_init__")
    for statement in _statements(initialiser):
        if _may_show_or_leave(statement, initialiser, kind):
            break
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            names |= {_own_attribute(part, initialiser) for each in targets for part in getattr(each, "elts", [each])}
    return names - {None}


def _may_show_or_leave(statement: ast.stmt, initialiser: FunctionType, kind: type) -> bool:
    """Whether other code may get the object before the later statements have set its attributes."""
    nodes = list(ast.walk(statement))
    data = {
        node.value
        for node in nodes
        if isinstance(node, ast.Attribute) and (name := _own_attribute(node, initialiser))
        if isinstance(it := class_attribute(kind, name), MemberDescriptorType) or not hasattr(it, "__get__")
    }
    owners = ("super", *initialiser.__code__.co_varnames[:1])
    return any(isinstance(it, ast.Return) or (getattr(it, "id", "") in owners and it not in data) for it in nodes)


def _own_attribute(node: ast.expr | None, method: FunctionType) -> str | None:
    is_own = isinstance(node, ast.Attribute) and (getattr(node.value, "id", ""),) == method.__code__.co_varnames[:1]
    return getattr(node, "attr", None) if is_own else None


def _statements(function: Any) -> list[Any]:
    with suppress(ModelError):
        if isinstance(function, FunctionType):
            node = source.definition(function)
            return [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
    return []
