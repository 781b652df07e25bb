"""The `match` statement."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from functools import partial

from trueodds.language.lowering.builder import NONE, Builder
from trueodds.language.lowering.classes import Classes
from trueodds.language.lowering.lowerer import Lowerer
from trueodds.language.lowering.names import Names
from trueodds.language.lowering.scope import Value
from trueodds.program.calls import goes_by_class
from trueodds.program.ir import Block, Const, Operand

_MATCH_THEMSELVES = (bool, bytearray, bytes, dict, float, frozenset, int, list, set, str, tuple)

Captures = dict[str, Operand]


class _Absent:
    """Stands for the value under a key or an attribute that the subject lacks."""


class Patterns:
    def __init__(self, code: Builder, front: Lowerer, names: Names, classes: Classes) -> None:
        self._code = code
        self._front = front
        self._names = names
        self._classes = classes

    def match(self, node: ast.Match) -> None:
        subject, after = self._code.operand(self._front.expression(node.subject)), self._code.new_block()
        for case in node.cases:
            missed = self._code.new_block()
            for name, value in self._pattern(case.pattern, subject, missed).items():
                self._names.write(name, value)
            if case.guard is not None:
                passed = self._code.new_block()
                self._front.condition(case.guard, passed, missed)
                self._code.block = passed
            self._front.statements(case.body)
            self._code.jump(after)
            self._code.block = missed
        self._code.continue_at(after)

    def _pattern(self, node: ast.pattern, subject: Operand, missed: Block) -> Captures:
        """Goes on only if the subject matches. Names are bound once the whole pattern has."""
        match node:
            case ast.MatchValue():
                self._code.require(self._code.emit("eq", subject, self._front.expression(node.value)), missed)
            case ast.MatchSingleton():
                self._code.require(self._code.emit("is", subject, Const(node.value)), missed)
            case ast.MatchAs() | ast.MatchStar():
                inner = getattr(node, "pattern", None)
                captures = self._pattern(inner, subject, missed) if inner else {}
                return captures | ({node.name: subject} if node.name else {})
            case ast.MatchOr():
                return self._alternatives(node, subject, missed)
            case ast.MatchSequence():
                return self._sequence(node, subject, missed)
            case ast.MatchMapping():
                return self._mapping(node, subject, missed)
            case ast.MatchClass():
                return self._instance(node, subject, missed)
        return {}

    def _alternatives(self, node: ast.MatchOr, subject: Operand, missed: Block) -> Captures:
        matched = self._code.new_block()
        registers = {}
        for alternative in node.patterns:
            other = self._code.new_block()
            for name, value in self._pattern(alternative, subject, other).items():
                if name not in registers:
                    registers[name] = self._code.register()
                self._code.assign(registers[name], value)
            self._code.jump(matched)
            self._code.block = other
        self._code.jump(missed)
        self._code.block = matched
        return dict(registers)

    def _sequence(self, node: ast.MatchSequence, subject: Operand, missed: Block) -> Captures:
        count = len(node.patterns)
        star = next((place for place, part in enumerate(node.patterns) if isinstance(part, ast.MatchStar)), None)
        self._code.require(self._code.emit("is_sequence", subject), missed)
        size = self._code.emit("len", subject)
        self._code.require(
            self._code.emit("eq", size, Const(count))
            if star is None
            else self._code.emit("ge", size, Const(count - 1)),
            missed,
        )
        items = self._code.emit("unpack", subject, detail=(count, star))
        captures: Captures = {}
        for place, part in enumerate(node.patterns):
            captures |= self._pattern(part, self._code.emit("getitem", items, Const(place)), missed)
        return captures

    def _mapping(self, node: ast.MatchMapping, subject: Operand, missed: Block) -> Captures:
        self._code.require(self._code.emit("is_instance", subject, Const(Mapping)), missed)
        keys = [self._front.expression(key) for key in node.keys]
        # Keys that are written out cannot be equal, but named ones can.
        may_repeat = len(keys) > 1 and any(isinstance(key, ast.Attribute) for key in node.keys)
        if may_repeat:
            self._code.require(self._code.emit("ge", self._classes.length(subject), Const(len(keys))), missed)
        values = []
        for place, key in enumerate(keys):
            if may_repeat:
                self._code.either(
                    self._code.emit("in", key, self._code.emit("tuple", *keys[:place])),
                    lambda: self._code.throw(ValueError, "mapping pattern checks duplicate key"),
                    lambda: NONE,
                )
            values.append(self._value_under(key, subject, node, missed))
        captures: Captures = {}
        for value, part in zip(values, node.patterns, strict=True):
            captures |= self._pattern(part, value, missed)
        if node.rest:
            captures[node.rest] = self._code.library_call(dict, subject)
            for key in keys:
                self._code.emit("delitem", captures[node.rest], key)
        return captures

    def _value_under(self, key: Value, subject: Operand, site: object, missed: Block) -> Operand:
        """Python asks `get`. That of a dict passes over a subclass's `__getitem__`, and that of a Mapping runs it."""

        def got() -> Value:
            method = self._code.emit("look_up", subject, detail="get")
            return self._front.call_unknown(site, method, subject, [key, Const(_Absent)], {})

        def item() -> Value:
            is_there = self._code.emit("in", key, subject)
            return self._code.either(is_there, lambda: self._classes.item(subject, key), lambda: Const(_Absent))

        value = self._code.operand(self._code.either(self._code.emit("is_instance", subject, Const(dict)), got, item))
        return self._present(value, missed)

    def _attribute(self, subject: Operand, name: str, missed: Block) -> Operand:
        """It is read just once, since reading may run the user's code."""
        if name.startswith("__") or f"get {name}" in self._code.assumptions["special"]:
            read = partial(self._classes.attribute, subject, name)
            value = self._code.operand(self._code.attempt(read, AttributeError, lambda _: Const(_Absent)))
        else:
            value = self._code.library_call(getattr, subject, Const(name), Const(_Absent))
        return self._present(value, missed)

    def _present(self, value: Operand, missed: Block) -> Operand:
        self._code.require(self._code.emit("not", self._code.emit("is", value, Const(_Absent))), missed)
        return value

    def _instance(self, node: ast.MatchClass, subject: Operand, missed: Block) -> Captures:
        kind = self._front.expression(node.cls)
        if not isinstance(kind, Const) or not isinstance(kind.value, type):
            self._code.refuse("This pattern's class is not fixed.", "Name the class itself, or use isinstance().")
            return {}
        if goes_by_class(kind.value):
            self._code.require(self._code.emit("is_instance", subject, kind), missed)
        else:
            self._code.require(self._code.library_call(isinstance, subject, kind), missed)
        positional = getattr(kind.value, "__match_args__", ("",) if issubclass(kind.value, _MATCH_THEMSELVES) else ())
        if node.patterns and type(positional) is not tuple:
            self._code.throw(TypeError, f"{kind.value.__name__}.__match_args__ must be a tuple")
            return {}
        if len(node.patterns) > len(positional):
            self._code.throw(TypeError, f"{kind.value.__name__}() accepts {len(positional)} positional sub-patterns")
        captures: Captures = {}
        names, parts = [*positional[: len(node.patterns)], *node.kwd_attrs], [*node.patterns, *node.kwd_patterns]
        values = []
        for place, name in enumerate(names):
            if name in names[:place]:
                self._code.throw(TypeError, f"{kind.value.__name__}() got multiple sub-patterns for attribute {name!r}")
            values.append(self._attribute(subject, name, missed) if name else subject)
        for value, part in zip(values, parts, strict=False):
            captures |= self._pattern(part, value, missed)
        return captures
