"""Decides what a call is: a function to follow, a draw, pure library code, or something to refuse.

A callee that is known only at run time is first taken for library code. When it turns out to be anything else,
the model is lowered again with a test for that callee and its body inlined.
"""

from __future__ import annotations

import functools
import inspect
import operator
import time
from collections import OrderedDict
from collections.abc import Sequence
from enum import EnumType
from types import FunctionType
from typing import Any, cast

from trueodds.decision import choose
from trueodds.errors import ModelError
from trueodds.language import intrinsics
from trueodds.language.lowering.builder import NONE, Builder
from trueodds.language.lowering.classes import Classes, is_dataclass_initialiser
from trueodds.language.lowering.console import ConsoleDraws
from trueodds.language.lowering.functions import Functions
from trueodds.language.lowering.generators import Generators
from trueodds.language.lowering.names import Names
from trueodds.language.lowering.scope import Function, Generator, Keywords, NestedCode, Value, is_prelude
from trueodds.language.stand_ins import CHECKING_EACH, advice_for, is_narration, stand_in, takes_all_at_once
from trueodds.program import library, wording
from trueodds.program.calls import CallSite, callee_key, class_attribute, receiver_of
from trueodds.program.heap import SCALARS
from trueodds.program.ir import Block, Const, Decide, Draw, DrawKind, Operand, Raise, Register
from trueodds.program.narration_arguments import is_plain_file, judge_delay, judge_file
from trueodds.program.values import Bound, Method, method_for
from trueodds.wiring import burn

_BUILT_IN_NAMES = {name for kind in (list, dict, set, str, tuple) for name in dir(kind)}
_signature_of = functools.cache(inspect.signature)
#: From Python 3.14 on, it leaves one of the arguments of `partial` open.
_PLACEHOLDER = getattr(functools, "Placeholder", object())


def _is_scalar(operand: Operand) -> bool:
    return isinstance(operand, Const) and type(operand.value) in SCALARS


class Calls:
    def __init__(
        self,
        code: Builder,
        names: Names,
        generators: Generators,
        functions: Functions,
        classes: Classes,
        console: ConsoleDraws | None,
        narrating: bool,
    ) -> None:
        self._code = code
        self._names = names
        self._generators = generators
        self._functions = functions
        self._classes = classes
        self._console, self.narrating = console, narrating

    def call(self, callee: Value, args: Sequence[Value], keywords: Keywords | None = None) -> Value:
        keywords = keywords or {}
        if not self._code.is_reached:
            return NONE
        if isinstance(callee, Function):
            return self._code.join(self._functions.enter(callee, args, keywords))
        if isinstance(callee, Const) and callable(callee.value):
            return self._call_constant(callee.value, list(args), keywords)
        return self.call_unknown((self._code.span, len(args)), self._code.operand(callee), None, args, keywords)

    def _call_constant(self, callee: Any, args: list[Value], keywords: Keywords) -> Value:
        if isinstance(key := callee_key(callee), Bound):
            return self.call(Const(key.function), [Const(receiver_of(callee)), *args], keywords)
        if any(isinstance(value, Const) and value.value is _PLACEHOLDER for value in args):
            return self._code.refuse(
                "functools.Placeholder cannot be followed.", "Write a lambda in place of partial()."
            )
        if type(callee) is functools.partial:
            fixed = {name: self._names.constant(value, name) for name, value in callee.keywords.items()}
            first = [self._names.constant(value, "an argument of partial()") for value in callee.args]
            return self.call(Const(callee.func), [*first, *args], {**fixed, **keywords})
        if self._console and (value := self._console.intercept(callee, args, keywords)) is not None:
            return value
        if (value := self._intrinsic(callee, args, keywords)) is not None:
            return value
        if (replacement := stand_in(callee, args, keywords, self._code.assumptions)) is not None:
            return self._call_stand_in(callee, *replacement, keywords)
        if isinstance(callee, FunctionType) and is_dataclass_initialiser(callee):
            return self._classes.initialise_dataclass(callee, args, keywords)
        if isinstance(callee, type) and library.is_user_code(callee) and not isinstance(callee, EnumType):
            self._names.classes_met[callee] = None
            return self._classes.construct(callee, args, keywords)
        if library.is_user_code(callee) and not isinstance(callee, type):
            try:
                function = self._functions.known_function(callee)
            except ModelError as error:
                return self._code.refuse_with(error)
            return self.call(function, args, keywords)
        if isinstance(callee, type) and issubclass(callee, Exception) and not keywords:
            if is_prelude(self._code.context.scope.home):
                return self._code.library_call(wording.imitation, Const(callee), *args)
            if callee in wording.REWORDED:
                return self._code.library_call(wording.models_own, Const(callee), *args)
        if library.is_pure(callee) or isinstance(callee, functools._lru_cache_wrapper):
            name = getattr(callee, "__name__", "")
            return self._call_library(Const(callee), name, args, keywords, CallSite(keywords=tuple(keywords)))
        return self._code.refuse(
            f"{library.full_name(callee)}() cannot be followed: it is not known to depend on its arguments alone.",
            advice_for(callee),
        )

    def _call_stand_in(self, callee: Any, function: FunctionType, args: Sequence[Value], keywords: Keywords) -> Value:
        try:
            _signature_of(function).bind(*args, **keywords)
        except TypeError as mismatch:
            # No crash: a later version of the library may well take them.
            name = getattr(callee, "__name__", function.__name__)
            return self._code.refuse(
                f"{name}() cannot be followed with these arguments: {mismatch}.",
                "Check them. If Python takes them, write the call without what is named.",
            )
        return self.call(Const(function), args, keywords)

    def _call_library(
        self, callee: Operand, name: str, args: Sequence[Value], keywords: Keywords, site: CallSite
    ) -> Value:
        may_change = library.changes_first_argument(callee.value) if isinstance(callee, Const) else not site.dotted
        self._code.effects += may_change and not is_prelude(self._code.context.scope.home)
        if isinstance(callee, Const) and callee.value in CHECKING_EACH and args and isinstance(args[0], Generator):
            args = [self._generators.listed(args[0], functools.partial(self._taken_by, callee.value)), *args[1:]]
        given = [
            self._generators.listed(value) if takes_all_at_once(name) else value
            for value in (*args, *keywords.values())
        ]
        return self._code.emit("call", callee, *given, detail=site)

    def _taken_by(self, consumer: Any, item: Value) -> Value:
        """An error on an item must come before the next is made, and a pair is read before it can change."""
        if self._code.is_in_try:
            self._code.library_call(consumer, self._code.emit("list", item))
        is_pair = consumer in (dict, OrderedDict)
        return self._code.emit("to_tuple", item) if is_pair else item

    def _intrinsic(self, callee: Any, args: list[Value], keywords: Keywords) -> Value | None:
        fixed = [value.value if isinstance(value, Const) else None for value in args]
        if callee is intrinsics.draw:
            given = tuple(map(self._code.operand, args[1:]))
            return self._code.pause(Draw(span=self._code.span, args=given, kind=cast(DrawKind, fixed[0])))
        if callee is intrinsics.apply:
            if fixed[0] == "keep_sorted" and {"streaming", "sorting early"} & self._code.assumptions["off"].keys():
                return NONE
            detail = keywords.get("detail", NONE)
            assert isinstance(detail, Const)
            return self._code.emit(str(fixed[0]), *map(self._generators.listed, args[1:]), detail=detail.value)
        if callee is intrinsics.iterable_now:
            return self._generators.walkable(args[0])
        if callee is intrinsics.resumed:
            return self._generators.resumed(args[0])
        if callee is intrinsics.may_read_on:
            self._generators.note_reading_on(args[0])
            return NONE
        if callee is intrinsics.refuse:
            return self._code.refuse(str(fixed[0]), str(fixed[1]))
        if callee is choose and len(args) == 2:
            options = self._code.emit("options", self._generators.listed(args[1]))
            given = tuple(map(self._code.operand, (args[0], options, *keywords.values())))
            return self._code.emit(
                "getitem", options, self._code.pause(Decide(span=self._code.span, args=given, seen=tuple(keywords)))
            )
        if callee is choose:
            return self._code.throw(TypeError, "choose() takes a name and the options, and what is seen as keywords")
        if callee is print and (problem := _misprint(keywords)):
            return self._code.throw(TypeError, problem)
        if is_narration(callee) or callee is burn:
            for name in ("sep", "end") if callee is print else ():
                if isinstance(text := keywords.get(name), Register):
                    self.require_text_or_none(text)
            if callee is print and "file" in keywords:
                self.require_file(keywords["file"])
            if callee is time.sleep:
                self._code.library_call(judge_delay, *args)
            if self.narrating and callee is print:
                self._code.emit("print", self._code.emit("tuple", *args), self._code.packed(keywords))
            elif shown := [each for each in args if isinstance(each, Operand) and not _is_scalar(each)]:
                self._code.emit("narrate", self._code.emit("tuple", *shown), Const(callee is print))
            return NONE
        if (callee is operator.is_ or callee is operator.is_not) and len(args) == 2 and not keywords:
            is_same = self._code.emit("is", *args)
            return is_same if callee is operator.is_ else self._code.emit("not", is_same)
        if callee is len and len(args) == 1:
            return self._classes.length(args[0])
        if (callee is str or callee is repr) and len(args) == 1 and not keywords:
            return self._code.emit("format", args[0], Const(""), detail=callee.__name__[0])
        if callee is getattr and len(args) == 2 and isinstance(fixed[1], str):
            return self._classes.attribute(args[0], fixed[1])
        if callee is setattr and len(args) == 3:
            if isinstance(fixed[1], str):
                self._classes.set_attribute(args[0], fixed[1], args[2])
                return NONE
            return self._code.emit("setattr", args[0], args[2], args[1])
        if callee is next and args and isinstance(args[0], Generator):
            exhausted = self._code.new_block()
            got = self._generators.next_value(generator := args[0], exhausted)
            otherwise = (lambda: args[1]) if args[1:] else lambda: self._generators.stop_iteration(generator)
            return self._code.join_results([(self._code.block, lambda: got), (exhausted, otherwise)])
        return None

    def require_file(self, file: Value) -> None:
        if not isinstance(file, Const) or not is_plain_file(file.value):
            self._code.library_call(judge_file, file)

    def require_text_or_none(self, value: Operand) -> None:
        code = self._code
        code.either(code.emit("is", value, NONE), lambda: NONE, lambda: code.emit("add", Const(""), value))

    def call_unknown(
        self, site: object, callee: Operand, receiver: Operand | None, args: Sequence[Value], keywords: Keywords
    ) -> Value:
        """With a receiver, the site is a pair that ends in the method's name."""
        name = str(site[1]) if receiver is not None and isinstance(site, tuple) else ""
        known = [key for place, key, shape in self._code.assumptions["callee"] if place == site and shape is None]
        ends: list[tuple[Block, Value]] = []
        for key in dict.fromkeys([*known, *self._likely_methods(name)]):
            other = self._code.new_block()
            self._code.require(self._code.emit("is", self._code.emit("callee_key", callee), Const(key)), other)
            value = self._call_recognised(key, callee, receiver, args, keywords)
            ends.append((self._code.block, value))
            self._code.block = other
        given = args if receiver is None else [receiver, *args]
        passed = () if takes_all_at_once(name) and name != "intersection" else args
        has_generator = any(isinstance(value, Generator) for value in (*passed, *(result for _, result in ends)))
        if has_generator or any(isinstance(value, Function) for value in (*args, *keywords.values())):
            # Every callee is learned here, so that generators and nested functions need not become values.
            self._code.emit("learn_callee", callee, detail=site)
            self._code.close(Raise(span=self._code.span, args=(NONE,)))
            return self._code.join(ends)
        detail = CallSite(site, tuple(keywords), dotted=receiver is not None)
        value = self._call_library(callee, name, given, keywords, detail)
        return self._code.join([*ends, (self._code.block, value)])

    def call_packed(
        self, site: object, callee: Operand, receiver: Operand | None, args: Operand, named: Operand
    ) -> Value:
        """A call with `*` or `**`, whose shape is learned along with its callee."""
        ends: list[tuple[Block, Value]] = []
        for key, (count, names) in [
            fact[1:] for fact in self._code.assumptions["callee"] if fact[0] == site and fact[2]
        ]:
            other = self._code.new_block()
            self._code.require(self._code.emit("is", self._code.emit("callee_key", callee), Const(key)), other)
            self._code.require(
                self._code.emit("eq", self._code.emit("call_shape", args, named), Const((count, names))), other
            )
            positional = [self._code.emit("getitem", args, Const(place)) for place in range(count)]
            keywords: Keywords = {name: self._code.emit("getitem", named, Const(name)) for name in names}
            value = self._call_recognised(key, callee, receiver, positional, keywords)
            ends.append((self._code.block, value))
            self._code.block = other
        given = (args, named) if receiver is None else (receiver, args, named)
        value = self._code.emit("call", callee, *given, detail=CallSite(site, dotted=receiver is not None, packed=True))
        return self._code.join([*ends, (self._code.block, value)])

    def _call_recognised(
        self, key: Any, callee: Operand, receiver: Operand | None, args: Sequence[Value], keywords: Keywords
    ) -> Value:
        if isinstance(key, NestedCode):
            return self.call(self._functions.function_in_closure(key, callee), args, keywords)
        if isinstance(key, Bound):
            return self.call(Const(key.function), [self._code.emit("receiver", callee), *args], keywords)
        if isinstance(key, Method):
            assert receiver is not None
            return self.call(Const(key.function), [receiver, *args], keywords)
        return self.call(Const(key), args, keywords)

    def _likely_methods(self, name: str) -> list[Method]:
        """Guessing that `x.roll()` is the `roll` of a class already met saves lowering the model again."""
        if not name.isidentifier() or (name in _BUILT_IN_NAMES):
            return []
        found = (class_attribute(kind, name) for kind in self._names.classes_met)
        running = {key[1] for key in self._code.context.calling if isinstance(key, tuple)}
        return [
            method_for(function)
            for function in found
            if isinstance(function, FunctionType) and library.is_user_code(function) and function not in running
        ]


def _misprint(keywords: Keywords) -> str | None:
    for name, value in keywords.items():
        if name not in ("sep", "end", "file", "flush"):
            return f"{name!r} is an invalid keyword argument for print()"
        if name in ("sep", "end") and isinstance(value, Const) and not isinstance(value.value, str | None):
            return f"{name} must be None or a string, not {type(value.value).__name__}"
    return None
