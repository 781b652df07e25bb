"""Prints a program as one Python function: a loop that goes from label to label, with registers as locals."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from types import CodeType, TracebackType
from typing import Any

from trueodds.errors import Span
from trueodds.program import calls
from trueodds.program.graph import blocks_from, instructions, loop_heads, predecessors
from trueodds.program.identity import is_held_by_value
from trueodds.program.ir import (
    Block,
    Branch,
    Const,
    Decide,
    Draw,
    Exit,
    Jump,
    Operand,
    Program,
    Raise,
    Refuse,
    Register,
    Return,
    Step,
    Yield,
)
from trueodds.program.kinds import (
    BOOL,
    INDEXED,
    RANGE,
    REAL,
    SCALAR,
    UNIFORM,
    KindAnalysis,
    Kinds,
    kind_of,
    library_callee,
    within,
)
from trueodds.program.operations import IN_PLACE, OPERATIONS
from trueodds.program.signals import Refusal, refusal
from trueodds.program.values import UNBOUND
from trueodds.program.watch import PROGRAM_FILE

_DEEPEST_NESTING = 30
_SMALL_FACTOR = 1_000


class Crashed(BaseException):
    """An exception that the model does not catch."""

    def __init__(self, error: Exception, span: Span) -> None:
        self.error, self.span = error, span


def _raised(error: Any) -> BaseException:
    error = error() if isinstance(error, type) and issubclass(error, BaseException) else error
    if isinstance(error, BaseException) and not isinstance(error, Exception):
        return refusal(
            f"The model raises {type(error).__name__}, which would end Python.", "Return an outcome instead."
        )
    return error  # type: ignore[no-any-return]


def _has_long_range(step: Step | Exit) -> bool:
    """Such as `range(2**64)`, which has no `len`."""
    values = [each.value for each in step.args if isinstance(each, Const)]
    ends = [it for value in values if type(value) is range for it in (value.start, value.stop)]
    ends += values[1:] if values[:1] and values[0] is range else []
    return any(type(end) is int and abs(end) > sys.maxsize // 2 for end in ends)


@lru_cache(maxsize=16)
def _compiled(text: str) -> CodeType:
    """The settings of a sweep often differ only in what the text's names stand for."""
    return compile(text, PROGRAM_FILE, "exec")


class Printer(ABC):
    def __init__(self, program: Program) -> None:
        self.program = program
        self.blocks = blocks_from(program.entry)
        self.heads = loop_heads(program.entry)
        self.kinds: Kinds = {}
        #: Whether the program calls out to code that may use `random` for itself.
        self.calls_strategy = False
        self._analysis = KindAnalysis(program.entry)
        self.live = self._analysis.live
        self._measurable = INDEXED & ~RANGE if any(map(_has_long_range, instructions(self.blocks))) else INDEXED
        before = predecessors(self.blocks)
        handlers = {block.handler for block in self.blocks}
        self.labels: dict[Block, int] = {}
        for block in self.blocks:
            if len(before[block]) != 1 or block in handlers or block in self.heads or block.cut:
                self.labels[block] = len(self.labels)
        self._namespace: dict[str, Any] = {"heap": program.heap, "UNBOUND": UNBOUND, "on_error": self._on_error}
        self._names: dict[Any, str] = {}
        self._lines: list[tuple[str, Span, Block | None]] = []
        self._depth = 0
        self._span = program.entry.exit.span
        self._handler: Block | None = None
        self._last_raised: tuple[Exception | None, Span] = None, self._span

    @abstractmethod
    def header(self) -> None:
        """Prints the function's first line and sets `label`."""

    @abstractmethod
    def draw(self, draw: Draw) -> str: ...

    @abstractmethod
    def decide(self, decision: Decide) -> str: ...

    @abstractmethod
    def finish(self, exit: Return | Yield) -> None: ...

    @abstractmethod
    def arrive(self, block: Block) -> None:
        """Prints what happens on the way into a block."""

    def build(self) -> Callable[..., Any]:
        bodies: list[list[tuple[str, Span, Block | None]]] = []
        # Printing a block can add labels.
        while len(bodies) < len(self.labels):
            self._lines = []
            self._block(list(self.labels)[len(bodies)])
            bodies.append(self._lines)
        self._lines, self._handler = [], None
        self.header()
        self._depth = 1
        for depth, text in enumerate(("while True:", "try:", "while True:")):
            self.line("    " * depth + text)
        self._depth = 4
        self._dispatch(bodies, 0, len(bodies))
        self._depth = 2
        self.line("except Exception as error:")
        self.line("    label, caught = on_error(error), error")
        exec(_compiled("\n".join(text for text, _, _ in self._lines)), self._namespace)
        return self._namespace["run"]  # type: ignore[no-any-return]

    def _dispatch(self, bodies: Sequence[list[tuple[str, Span, Block | None]]], first: int, end: int) -> None:
        if end - first == 1:
            self._lines += [("    " * self._depth + text, span, handler) for text, span, handler in bodies[first]]
            return
        middle = (first + end) // 2
        self.line(f"if label >= {middle}:")
        self._depth += 1
        self._dispatch(bodies, middle, end)
        self._depth -= 1
        self._dispatch(bodies, first, middle)

    def line(self, text: str) -> None:
        self._lines.append(("    " * self._depth + text, self._span, self._handler))

    def name(self, thing: Any) -> str:
        """A name for a register, or for any object that the printed code needs."""
        key = thing if type(thing) is Register else id(thing)
        if key not in self._names:
            self._names[key] = name = f"{'r' if key is thing else 'k'}{len(self._names)}"
            if key is not thing:
                self._namespace[name] = thing
        return self._names[key]

    def text(self, operand: Operand) -> str:
        if isinstance(operand, Register):
            return self.name(operand)
        value = operand.value
        is_literal = type(value) is bool or (type(value) is int and abs(value) < 1 << 64)
        return f"({value!r})" if is_literal and not self.program.is_generic else self.name(value)

    def argument(self, operand: Operand, user: Step | Exit) -> str:
        """An operand as the given instruction reads it."""
        # Python warns of a literal before a bracket or beside `is`.
        op = getattr(user, "op", "")
        is_misplaced = op == "is" or (op in ("getitem", "item_at") and operand is user.args[0])
        return self.name(operand.value) if is_misplaced and isinstance(operand, Const) else self.text(operand)

    def arguments(self, user: Step | Exit) -> list[str]:
        return [self.argument(operand, user) for operand in user.args]

    def has_kind(self, operand: Operand, kind: int) -> bool:
        return within(kind_of(operand, self.kinds), kind)

    def apply(self, function: Any, *args: str) -> str:
        return f"{self.name(function)}({', '.join(args)})"

    def unbind(self, registers: Iterable[Register], indent: str = "") -> None:
        for register in registers:
            self.line(f"{indent}{self.name(register)} = UNBOUND")

    def _block(self, block: Block) -> None:
        while True:
            for step, kinds in self._analysis.walk(block):
                self.kinds, self._span, self._handler = kinds, step.span, block.handler
                if not isinstance(step, Step):
                    break
                self.step(step)
            exit = block.exit
            if isinstance(exit, Branch):
                self.line(f"if {self.argument(exit.args[0], exit)}:")
                self._depth += 1
                if self._depth > _DEEPEST_NESTING:
                    self.labels.setdefault(exit.to[0], len(self.labels))
                if not self._goes_to_label(exit.to[0]):
                    self._block(exit.to[0])
                self._depth -= 1
            elif not isinstance(exit, Jump):
                self._exit(exit)
            if not exit.to or self._goes_to_label(block := exit.to[-1]):
                return

    def _goes_to_label(self, block: Block) -> bool:
        if block in self.labels:
            self.arrive(block)
            self.line(f"label = {self.labels[block]}; continue")
        return block in self.labels

    def _exit(self, exit: Exit) -> None:
        if isinstance(exit, Draw):
            self.assign(exit.target, self.draw(exit))
        elif isinstance(exit, Decide):
            self.assign(exit.target, self.decide(exit))
        elif isinstance(exit, Return | Yield):
            self.finish(exit)
        elif isinstance(exit, Raise):
            self.line(f"raise {self.apply(_raised, self.argument(exit.args[0], exit))}")
        elif isinstance(exit, Refuse):
            self.line(f"raise {self.apply(Refusal, self.name(exit.error))}")

    def assign(self, target: Register | None, value: str) -> None:
        self.line(f"{self.name(target)} = {value}" if target else value)

    def step(self, step: Step) -> None:
        self.assign(step.target, self.expression(step))

    def expression(self, step: Step) -> str:
        args, op = self.arguments(step), step.op
        if op == "caught":
            return "caught"
        if op in IN_PLACE and self.has_kind(step.args[0], SCALAR):
            op = IN_PLACE[op]
        if op == "mul" and any(map(self._is_small_factor, step.args)):
            return "{} * {}".format(*args)
        if op == "is" and any(isinstance(each, Const) and not is_held_by_value(each.value) for each in step.args):
            return "{} is {}".format(*args)
        operation = OPERATIONS[op]
        if operation.template:
            return operation.template.format(*args)
        if op in ("tuple", "list"):
            return ("({})" if op == "tuple" else "[{}]").format("".join(f"{item}, " for item in args))
        if op in ("has_item", "item_at") and self.has_kind(step.args[0], self._measurable):
            return ("{1} < len({0})" if op == "has_item" else "{0}[{1}]").format(*args)
        function = calls.direct_function(library_callee(step))
        if function and all(self.has_kind(operand, SCALAR) for operand in step.args[1:]):
            return self.apply(function, *args[1:])
        before = ["heap"] if operation.on_heap else []
        after = [] if step.detail is None else [self.name(step.detail)]
        return self.apply(self.function_for(op), *before, *args, *after)

    def _is_small_factor(self, operand: Operand) -> bool:
        """A product with one grows too slowly to need a check of its size."""
        if isinstance(operand, Const) and type(operand.value) is int:
            return abs(operand.value) <= _SMALL_FACTOR
        return self.has_kind(operand, BOOL | REAL | UNIFORM)

    def function_for(self, op: str) -> Any:
        return OPERATIONS[op].function

    def span_at(self, line: int) -> Span:
        return self._lines[line - 1][1]

    def span_of(self, traceback: TracebackType | None) -> Span:
        """The user's line that was running."""
        while traceback is not None:
            if traceback.tb_frame.f_code.co_filename == PROGRAM_FILE:
                return self.span_at(traceback.tb_lineno)
            traceback = traceback.tb_next
        return self.program.entry.exit.span

    def _on_error(self, error: Exception) -> int:
        assert error.__traceback__ is not None
        _, span, handler = self._lines[error.__traceback__.tb_lineno - 1]
        if error is not self._last_raised[0]:
            self._last_raised = error, span
        error.__traceback__ = None
        if handler is None or isinstance(error, MemoryError):
            raise Crashed(error, self._last_raised[1])
        return self.labels[handler]
