"""Comprehensions and generator expressions, as loops."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from trueodds.language.lowering.builder import NONE, Builder
from trueodds.language.lowering.generators import Generators
from trueodds.language.lowering.lowerer import Lowerer
from trueodds.language.lowering.names import Names
from trueodds.language.lowering.reordering import (
    Comprehension,
    guess_about,
    guess_about_errors,
    may_be_reordered,
    order_of,
)
from trueodds.language.lowering.scope import (
    Context,
    Generator,
    Value,
)
from trueodds.program.ir import Const, Operand, Register
from trueodds.program.set_order import set_order_refusal
from trueodds.program.signals import Deoptimisation
from trueodds.program.walking import EARLY_EXITS, Order
from trueodds.quick_classes import dataclass

_SETS = (set, frozenset)


@dataclass
class _WholeWalk:
    """Over what may be a set. It tries every member, since Python may come to them in any order."""

    code: Builder
    generators: Generators
    is_set: Operand

    def finish_each(self, finish: Callable[[], object], loop: Callable[..., None]) -> None:
        error = self._first_error(finish, loop)
        self.code.either(self.code.emit("is", error, NONE), lambda: NONE, lambda: self.code.rethrow(error))

    def search(self, item: Callable[[], Value], loop: Callable[..., None], wanted: bool) -> None:
        """For `any` or `all`. `wanted` is the truth of an item that ends it."""
        code = self.code
        code.assign(is_found := code.register(), Const(False))

        def end() -> Value:
            self.generators.yield_value(Const(wanted))
            return NONE

        def look() -> Value:
            arms = (lambda: code.either(self.is_set, lambda: self._note(is_found, Const(True)), end), lambda: NONE)
            return code.either(code.operand(item()), *(arms if wanted else arms[::-1]))

        def refuse() -> Value:
            refused = set_order_refusal().error
            return code.refuse(refused.cause, str(refused.fix))

        error = self._first_error(look, loop)
        is_clean = code.emit("is", error, NONE)
        code.either(is_clean, lambda: NONE, lambda: code.either(is_found, refuse, lambda: code.rethrow(error)))
        code.either(is_found, end, lambda: NONE)

    def _first_error(self, finish: Callable[[], object], loop: Callable[..., None]) -> Register:
        code = self.code
        code.assign(error := code.register(), NONE)

        def fail(caught: Register) -> Value:
            arms = lambda: self._note(error, code.emit("either_error", error, caught)), lambda: code.rethrow(caught)
            return code.either(self.is_set, *arms)

        loop(finish, lambda body: code.attempt(lambda: body() or NONE, Exception, fail))
        return error

    def _note(self, register: Register, value: Operand) -> Value:
        self.code.assign(register, value)
        return NONE


class Comprehensions:
    def __init__(self, code: Builder, front: Lowerer, names: Names, generators: Generators) -> None:
        self._code = code
        self._front = front
        self._names = names
        self._generators = generators

    def comprehension(self, node: Comprehension, consumer: Any = None, lazily: bool = False) -> Value:
        """`consumer` is what takes its results, if that ignores their order."""
        is_in_try = self._code.is_in_try
        order = order_of(node, consumer, self._code.assumptions, is_in_try)
        source, is_set = self._front.expression(node.generators[0].iter), None
        if order is Order.DECIDES_ERRORS and EARLY_EXITS in self._code.assumptions["off"]:
            order = Order.HARDLY_MATTERS
            if isinstance(source, Operand):
                is_set = Const(True) if node.generators[1:] else self._code.emit("is_instance", source, Const(_SETS))
        first = self._generators.walkable(source, order)
        guess = guess_about(node, consumer, self._code.assumptions, may_be_reordered(node, first, order), lazily)

        def item() -> Value:
            assert not isinstance(node, ast.DictComp)
            value = self._front.expression(node.elt)
            if guess is not None and isinstance(value, Operand):
                self._code.emit("expect_interchangeable", value, detail=guess)
            return value

        def walking(items: Value) -> tuple[tuple[Operand, bool], ...]:
            is_unordered = order is not Order.MATTERS and isinstance(items, Operand)
            more = [(self._code.operand(items), consumer in (any, all))] if is_unordered else []
            return (*self._code.context.unordered, *more)

        def enter() -> Context:
            targets = [name for clause in node.generators for name in ast.walk(clause.target)]
            names = {name.id: 2 for name in targets if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)}
            return replace(
                self._code.context,
                scope=self._names.open_scope(node, self._code.context.scope.home, self._code.context.scope, names),
                unordered=walking(source),
            )

        def loop(
            clauses: Sequence[ast.comprehension],
            walked: Value,
            finish: Callable[[], object],
            around: Callable[[Callable[[], None]], object] = operator.call,
        ) -> None:
            def body(item: Value) -> None:
                if isinstance(item, Operand) and (check := guess_about_errors(node, consumer, order)):
                    self._code.emit("expect_interchangeable", item, detail=check)
                self._front.assign_to(clauses[0].target, item)
                skip = self._code.new_block()
                for test in clauses[0].ifs:
                    passed = self._code.new_block()
                    self._front.condition(test, passed, skip)
                    self._code.block = passed
                if clauses[1:]:
                    inner = self._front.expression(clauses[1].iter)
                    with self._code.within(unordered=walking(inner)):
                        loop(clauses[1:], self._generators.walkable(inner, order), finish)
                else:
                    finish()
                self._code.continue_at(skip)

            self._generators.loop_over(walked, lambda item: around(lambda: body(item)))

        def loop_over_all(
            finish: Callable[[], object], around: Callable[[Callable[[], None]], object] = operator.call
        ) -> None:
            before = self._code.effects
            loop(node.generators, first, finish, around)
            if order is not Order.MATTERS and self._code.effects > before and not isinstance(first, Generator):
                raise Deoptimisation("ordered", node)
            if lazily and is_in_try and self._code.effects > before:
                raise Deoptimisation("off", node)

        whole = is_set and _WholeWalk(self._code, self._generators, is_set)

        def finish_each(finish: Callable[[], object]) -> None:
            return whole.finish_each(finish, loop_over_all) if whole else loop_over_all(finish)

        if whole and consumer in (any, all) and isinstance(node, ast.GeneratorExp):
            return self._generators.make_generator(enter, lambda: whole.search(item, loop_over_all, consumer is any))
        if not isinstance(node, ast.DictComp) and (lazily or isinstance(node, ast.GeneratorExp)):
            return self._generators.make_generator(
                enter, lambda: finish_each(lambda: self._generators.yield_value(item()))
            )
        made = self._code.emit({ast.ListComp: "list", ast.SetComp: "set"}.get(type(node), "dict"))

        def add() -> object:
            if isinstance(node, ast.DictComp):
                return self._code.emit(
                    "setitem", made, self._front.expression(node.key), self._front.expression(node.value)
                )
            if isinstance(node, ast.SetComp):
                return self._code.library_call(set.add, made, item())
            return self._code.emit("append", made, item())

        with self._code.within(enter()):
            finish_each(add)
        return made
