"""The outermost part of a program: it calls the model, and asks the question of its outcome."""

from __future__ import annotations

from collections.abc import Callable, Collection
from types import FunctionType

from trueodds.errors import InputError, Span
from trueodds.language.lowering.builder import NONE
from trueodds.language.lowering.frames import flatten
from trueodds.language.lowering.front_end import FrontEnd
from trueodds.language.lowering.functions import Ends
from trueodds.language.lowering.names import OuterKey, OuterVariable
from trueodds.language.lowering.scope import Generator, Keywords, Value
from trueodds.language.selectors import selector_function
from trueodds.model import Question, Selector
from trueodds.program.ir import Block, Const, Operand, Register, Return, Step, Yield
from trueodds.program.library import is_user_code
from trueodds.program.signals import Assumptions
from trueodds.quick_classes import dataclass


@dataclass(frozen=True)
class OpenParameter:
    """The detail of a "start" step whose value is only a sample of the parameter's type."""

    name: str


@dataclass(frozen=True)
class Lowered:
    question: Question
    entry: Block
    span: Span
    endless: bool
    #: Whether the model gives a generator on one way out, and an outcome on another.
    may_return_or_yield: bool
    #: The block that sets module-level state up, and those that check that a call leaves it as it was.
    setup: Block
    checks: list[Block]
    outer: dict[OuterKey, OuterVariable]
    #: What the user calls each object that comes from outside, by id.
    object_names: dict[int, str]
    #: For each generator that is read in several places, the register that says in which.
    shared_readers: list[Register]
    tells_tuples_apart: bool
    fired: frozenset[str]


def lower(question: Question, assumptions: Assumptions, narrating: bool, left_open: Collection[str] = ()) -> Lowered:
    """Nothing is worked out from the parameters that are `left_open`."""
    return _Root(question, assumptions, narrating, left_open).lower()


class _Root:
    def __init__(
        self, question: Question, assumptions: Assumptions, narrating: bool, left_open: Collection[str]
    ) -> None:
        code = getattr(question.model.function, "__code__", None)
        span = Span(code.co_filename, code.co_firstlineno) if code else Span("<model>", 1)
        self._question, self._left_open = question, left_open
        self._front = FrontEnd(span, assumptions, question.console, narrating)
        self._code = self._front.code
        self._endless = question.model.calls == "repeated"
        self._is_chained = question.console is not None and question.console.chained
        self._may_return_or_yield = False
        self._setup = self._code.new_block()
        self._checks: list[Block] = []

    def lower(self) -> Lowered:
        front, code = self._front, self._code
        if front.console:
            front.console.begin()
        if self._question.repeat == 1:
            self._play(self._finish)
        else:
            self._play_and_total()
        front.generators.connect_generators()
        self._set_up_outer_variables()
        if flatten(code.entry, front.functions.procedures.values(), code.assumptions):
            code.fired.add("tail calls")
        return Lowered(
            question=self._question,
            entry=code.entry,
            span=code.span,
            endless=self._endless or self._is_chained,
            may_return_or_yield=self._may_return_or_yield,
            setup=self._setup,
            checks=self._checks,
            outer=front.names.outer,
            object_names=front.names.object_names,
            shared_readers=front.generators.shared_readers(),
            tells_tuples_apart=code.tells_tuples_apart,
            fired=frozenset(code.fired),
        )

    def _play(self, finish: Callable[[Value], None]) -> None:
        code = self._code
        code.continue_at(self._setup)
        code.continue_at(start := code.new_block())
        ends = self._call_model()
        self._may_return_or_yield = len({isinstance(outcome, Generator) for _, outcome in ends}) > 1
        # Each return gets its own copy of the question, so that it sees what that return is made of.
        for block, outcome in ends:
            code.take_up(block)
            if isinstance(outcome, Generator):
                self._endless = True
                self._front.generators.loop_over(outcome, finish)
                code.refuse(
                    "The generator comes to an end, so it has no long run.",
                    "Put `while True:` around its body, or return one outcome instead of yielding.",
                )
            elif code.is_reached:
                if self._question.model.calls is None:
                    self._checks.append(code.new_block())
                    code.continue_at(self._checks[-1])
                    code.continue_at(code.new_block())
                finish(outcome)
                code.jump(start)

    def _call_model(self) -> Ends:
        model, functions = self._question.model, self._front.functions
        keywords: Keywords = {name: self._argument(name) for name in model.params}
        if isinstance(model.function, FunctionType) and is_user_code(model.function):
            return functions.enter(functions.known_function(model.function), [], keywords)
        outcome = self._front.call(Const(model.function), [], keywords)
        return [(self._code.block, outcome)]

    def _argument(self, name: str) -> Operand:
        value = self._front.names.constant(self._question.model.params[name], "")
        return self._code.emit("start", value, detail=OpenParameter(name)) if name in self._left_open else value

    def _select(self, selector: Selector | None, outcome: Operand) -> Operand:
        if selector is None:
            return outcome
        function = selector_function(selector) if isinstance(selector, str) else selector
        return self._code.operand(self._front.call(Const(function), [outcome]))

    def _finish(self, value: Value) -> None:
        code = self._code
        outcome, rejected, after = code.operand(value), code.new_block(), code.new_block()
        for condition in self._question.given:
            code.require(self._select(condition, outcome), rejected)
        self._show(self._select(self._question.of, outcome), True, after)
        code.block = rejected
        self._show(NONE, False, after)
        code.block = after

    def _show(self, value: Operand, kept: bool, after: Block) -> None:
        code, console = self._code, self._front.console
        if self._endless:
            code.close(Yield(span=code.span, args=(value,), to=(after,), kept=kept))
        elif console and self._is_chained:
            code.close(Yield(span=code.span, args=(value,), to=(console.next_game,), kept=kept))
        else:
            code.close(Return(span=code.span, args=(value, Const(0)), kept=kept))

    def _play_and_total(self) -> None:
        question, code = self._question, self._code
        if question.given:
            raise InputError("A condition is about one play, so it cannot be put on a total of several.")
        total, plays = code.register("the total"), code.register("plays")
        code.assign(total, Const(0))
        code.assign(plays, Const(0))
        head, done = code.loop_head(), code.new_block()
        code.continue_at(head)
        code.require(code.emit("lt", plays, Const(question.repeat)), done)

        def add(outcome: Value) -> None:
            code.assign(total, code.emit("add", total, self._select(question.of, code.operand(outcome))))
            code.assign(plays, code.emit("add", plays, Const(1)))
            code.jump(head)

        self._play(add)
        if self._endless:
            raise InputError("An endless game has no separate plays to total.")
        code.block = done
        self._show(total, True, done)

    def _set_up_outer_variables(self) -> None:
        span = self._code.span
        for key, variable in self._front.names.outer.items():
            self._setup.steps.append(Step("start", (variable.initial,), variable.register, span, key))
            if key in self._code.assumptions["carried"]:
                for block in self._checks:
                    compared = variable.register, variable.initial
                    block.steps.append(Step("expect_unchanged", compared, None, span, key[1]))
