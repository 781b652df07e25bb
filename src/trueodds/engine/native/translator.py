"""Translates a program's steps and branches. What draws and endings mean is left to the subclasses."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

from trueodds.decision import Decision
from trueodds.engine.native import memo
from trueodds.engine.native.assembly import Code, Module, Value, Variable
from trueodds.engine.native.containers import typical
from trueodds.engine.native.inference import Inference, changed_operand
from trueodds.engine.native.interning import Interner
from trueodds.engine.native.memo import Oracle, Site
from trueodds.engine.native.planning import Kinds, is_large
from trueodds.engine.native.sharing import find_onlookers, separate_parts
from trueodds.engine.native.words import (
    ANY,
    ATOM,
    BORROWED,
    FIXED,
    INT,
    MUTABLE,
    TAGS,
    UNBOUND_BITS,
    WHOLE,
    Word,
    word_of,
)
from trueodds.engine.native.wrapping import find_wrapping
from trueodds.engine.python import outcomes
from trueodds.engine.unsupported import UnsupportedError
from trueodds.program.graph import blocks_from, instructions, loop_heads, registers
from trueodds.program.ir import (
    Block,
    Branch,
    Const,
    Decide,
    Draw,
    Exit,
    Operand,
    Program,
    Raise,
    Refuse,
    Register,
    Return,
    Step,
    Yield,
)
from trueodds.program.library import is_user_code
from trueodds.program.operations import evaluate
from trueodds.program.signals import Refusal
from trueodds.program.values import Method

#: What the function returns: it is done, or Python gave no answer. Higher numbers are places in `Translator.stops`.
DONE, UNANSWERED = 0, 1

#: These never look at the identity of an operand, except at that of a key.
_BLIND = {"getattr", "setattr", "init_attr", "look_up", "field", "is_instance", "tuple", "list", "record", "append"}
_BLIND |= {"len", "item_at", "has_item", "iterable", "unpack", "to_tuple", "callee_key", "special", "truth", "not"}
_BLIND |= {"cell", "closure", "receiver", "choice_size", "clone", "load", "is_sequence", "is_indexed", "quantity"}
#: Of a number or a packed value, these read only the type.
OF_THE_TYPE = {"look_up", "special", "is_instance", "is_sequence", "is_indexed", "expect_list"}


def _raise(error: Any) -> None:
    raise error


@contextmanager
def copying_constants() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise UnsupportedError("it uses a value that cannot be copied", refusal.error.span) from None


class Translator(ABC):
    """Writes one function, `run`, of the address of a task whose first slot is that of a `memo.Memory` frame."""

    _interning: Callable[..., Interner] = Interner
    _asking: Callable[..., Oracle] = Oracle
    _inferring: Callable[..., Inference] = Inference

    def __init__(self, program: Program, *, floats: bool) -> None:
        self.program = program
        self.span = program.entry.exit.span
        if program.heap.needs_watching:
            raise UnsupportedError("it has special methods that Python runs by itself", self.span)
        self.interner = self._interning(program.heap, floats=floats)
        self.oracle = self._asking(self.interner)
        self.inference = self._inferring(program.entry, self.interner)
        self.live = self.inference.liveness.entering
        self.blocks, self.heads = blocks_from(program.entry), loop_heads(program.entry)
        #: Why the code may give up; None where the Python engine has an error to report.
        self.stops: list[UnsupportedError | None] = [None, None]
        self.module = Module()
        self._wrapping = find_wrapping(program.entry, self.inference)
        self._open(code := Code(self.module, "run", 1, exported=True), code.variable)
        self.task = code.arguments[0]
        self.frame = self.task[0]

    def _share_analysis(self, sibling: Translator) -> None:
        """In place of `__init__`, for a second function in the same module."""
        for name in ("program", "span", "interner", "inference", "live", "blocks", "heads", "module", "_wrapping"):
            setattr(self, name, getattr(sibling, name))
        self.stops = []

    def _open(self, code: Code, new_variable: Callable[[], Variable]) -> None:
        self.code = code
        self.labels = {block: code.label() for block in self.blocks}
        self.kinds: Kinds = {}
        #: The tag and the bits of each register, in a fixed order.
        self.slots: dict[Register, tuple[Variable, Variable]] = {
            register: (new_variable(), new_variable())
            for step in instructions(self.blocks)
            for register in registers((*step.args, step.target or Const(None)))
        }
        self._caught = new_variable()
        self._block = self.program.entry
        self._slow: str | None = None
        self._wraps = False
        #: The step being written, and the registers that are live after it.
        self._writing: tuple[Step, set[Register]]

    @cached_property
    def _onlookers(self) -> dict[Step, set[Register]]:
        return find_onlookers(self.program.entry, self.inference, self._separate_parts)

    @cached_property
    def _separate_parts(self) -> set[Step]:
        return separate_parts(self.blocks, self.interner)

    @abstractmethod
    def draw(self, draw: Draw) -> None: ...

    def choose(self, question: Decision) -> int:
        """Asks the strategy, once for all the times that the question will come up."""
        raise NotImplementedError

    @abstractmethod
    def finish(self, exit: Return | Yield) -> None: ...

    @abstractmethod
    def arrive(self, block: Block) -> None:
        """Writes what happens on the way into a block."""

    @abstractmethod
    def overflowed(self, condition: Value, stop: int) -> None:
        """Sees to it that the function gives up, by the next `settle` at the latest, if the condition holds."""

    def settle(self) -> None:  # noqa: B027
        """Gives up if an integer has overflowed."""

    def stop_for(self, reason: str | None) -> int:
        self.stops.append(UnsupportedError(reason, self.span) if reason else None)
        return len(self.stops) - 1

    def give_up_if(self, condition: Value, reason: str | None) -> None:
        with self.code.when(condition, rarely=True):
            self.code.give(self.stop_for(reason))

    def require(self, condition: Value) -> None:
        self._slow = self._slow or self.code.label()
        self.code.leave_if(~condition, self._slow, rarely=True)

    def overflows(self, condition: Value) -> None:
        if not self._wraps:
            self.overflowed(condition, self.stop_for("an integer outgrows 64 bits"))

    def read(self, operand: Operand) -> Word:
        if isinstance(operand, Const):
            tag, bits = self.inference.constant(operand.value)
            return word_of(tag, self.code.lift(bits))
        kind, (tag_slot, bits_slot) = self.inference.kind(operand, self.kinds), self.slots[operand]
        return Word(kind, self.code.lift(kind) if kind in TAGS else tag_slot.get(), bits_slot.get())

    def read_whole(self, operand: Operand, reason: str) -> Value:
        word = self.read(operand)
        if word.kind & ~WHOLE:
            self.give_up_if(~word.is_in(WHOLE), reason)
        return word.bits

    def assign(self, target: Register | None, word: Word) -> None:
        if target is not None:
            tag, bits = self.slots.setdefault(target, (self.code.variable(), self.code.variable()))
            tag.set(word.tag)
            bits.set(word.bits)

    def hold(self, word: Word) -> Register:
        """A new register, for the instruction being written."""
        self.assign(register := Register(), word)
        self.kinds[register] = word.kind
        return register

    def start(self) -> None:
        for register in self.live[self.program.entry]:
            self.assign(register, word_of(ATOM, self.code.lift(UNBOUND_BITS)))
        if self.program.heap.tells_tuples_apart:
            self.code.give(self.stop_for("objects are told apart by their identity"))
        else:
            self.code.jump(self.labels[self.program.entry])

    def go_to(self, block: Block) -> None:
        self.arrive(block)
        self.code.jump(self.labels[block])

    def write_blocks(self) -> None:
        for block in self.blocks:
            self._block = block
            self.code.place(self.labels[block])
            after = self.inference.liveness.within(block)[1:]
            for (step, kinds), live in zip(self.inference.walk(block), after, strict=True):
                self.span, self.kinds = step.span, kinds
                if isinstance(step, Step):
                    self.step(step, live)
                else:
                    self._exit(step)

    def _exit(self, exit: Exit) -> None:
        if isinstance(exit, Branch):
            with self.code.when(self.computed("truth", exit.args[0]).differs(0)):
                self.go_to(exit.to[0])
        elif isinstance(exit, Draw):
            self.draw(exit)
        elif isinstance(exit, Decide):
            self.decide(exit)
        elif isinstance(exit, Return | Yield):
            self.finish(exit)
        elif isinstance(exit, Raise | Refuse):
            if isinstance(exit, Raise) and self._block.handler is not None:
                self.ask(_raise, exit.args, INT)
            self.code.give(self.stop_for(None))
        if exit.to:
            self.go_to(exit.to[-1])

    def decide(self, decision: Decide) -> None:
        def position(name: Any, options: Any, *seen: Any) -> int:
            return self.choose(outcomes.decision(name, options, decision.seen, *seen))

        self.assign(decision.target, self.ask(position, decision.args, INT))

    def computed(self, op: str, *operands: Operand) -> Value:
        """The bits of an operation that gives a boolean."""
        self.step(Step(op, operands, result := Register(), self.span), set())
        return self.slots[result][1].get()

    def step(self, step: Step, live: set[Register]) -> None:
        if step.op == "caught":
            self.assign(step.target, word_of(BORROWED, self._caught.get()))
        elif step.op in ("copy", "load"):
            self._copy(step, live)
        else:
            self._operate(step, live)

    def _copy(self, step: Step, live: set[Register]) -> None:
        word = self.read(step.args[0])
        if step.op == "load" and word.kind & ATOM:
            with self.code.when(word.is_in(ATOM) & word.bits.equals(UNBOUND_BITS), rarely=True):
                self.ask(self.meaning(step), step.args, ANY)
        if word.kind & MUTABLE and step.args[0] in live and step.args[0] is not step.target:
            word = Word(word.kind, word.is_in(MUTABLE).choose(BORROWED, word.tag), word.bits)
        self.assign(step.target, word)

    def _operate(self, step: Step, live: set[Register]) -> None:
        code, done = self.code, self.code.label()
        self._slow, self._wraps, self._writing = None, step in self._wrapping, (step, live)
        plan = self.inference.plan(self._truncated(step) if self._wraps else step, self.kinds)
        words = [self.read(operand) for operand in plan.operands] if plan.cases else []
        for case in plan.cases:
            otherwise = code.label()
            if plan.is_partial or case is not plan.cases[-1]:
                for word, kind in zip(words, case.takes, strict=True):
                    if word.kind & ~kind:
                        code.leave_if(~word.is_in(kind), otherwise)
            result = case.write(self, *(w._replace(kind=w.kind & k) for w, k in zip(words, case.takes, strict=True)))
            self.assign(step.target, result if isinstance(result, Word) else word_of(case.gives, result))
            code.jump(done)
            code.place(otherwise)
        if self._slow:
            code.place(self._slow)
        if self._wraps and self._slow:
            code.give(self.stop_for("an integer is shifted by 64 bits or more"))
        elif self._slow or plan.is_partial:
            self._ask_about(step, plan.gives if step.target else ANY)
        self._wraps = False
        code.place(done)

    def _truncated(self, step: Step) -> Step:
        """Where only the low bits of the result matter, so do only those of a constant."""
        args = [
            Const((each.value + (1 << 63)) % (1 << 64) - (1 << 63))
            if isinstance(each, Const) and is_large(each) and not (place and step.op.endswith("shift"))
            else each
            for place, each in enumerate(step.args)
        ]
        return Step(step.op, tuple(args), step.target, step.span)

    def meaning(self, step: Step) -> Callable[..., Any]:
        heap = self.program.heap
        return bool if step.op == "truth" else lambda *values: evaluate(step, list(values), heap)

    def _ask_about(self, step: Step, gives: int) -> None:
        if step.op == "is":
            left, right = map(self.read, step.args)
            are_packed = left.is_in(FIXED) & right.is_in(FIXED) & ((left.bits & right.bits) < 0)
            are_snapshots = are_packed | (left.is_in(MUTABLE) & right.is_in(MUTABLE))
            self.give_up_if(are_snapshots, "objects are told apart by their identity")
        if step.op in OF_THE_TYPE and isinstance(step.args[0], Register):
            step = replace(step, args=(self.hold(typical(self.read(step.args[0]))), *step.args[1:]))
        looked_at = {"getitem": slice(1, 2), "setitem": slice(1, 2), "call": slice(1, None)}.get(step.op, slice(None))
        # A call of the user's own method only reports it, to be followed.
        method = getattr(step.args[0], "value", None) if step.op == "call" else None
        is_report = isinstance(method, Method) and is_user_code(method.function)
        compared = () if is_report or step.op in (*_BLIND, "is") else step.args[looked_at]
        changed = changed_operand(step)
        site = Site(self.meaning(step), step.args, self.span, gives, changed, compared=compared)
        site.sees_sharing = step.op in ("summary_weights", "summary_outcome")
        site.spent = [each for each in site.registers if each is step.target or each not in self._writing[1]]
        if step in self._separate_parts:
            site.spent = site.registers
        answer = self._recall(site)
        if isinstance(changed, Register) and self.read(changed).kind & MUTABLE:
            with self.code.when(answer[2].differs(0)):
                self.change(answer[3], answer[2])
        self.assign(step.target, Word(gives, answer[0], answer[1]))

    def change(self, bits: Value, tag: Value | None = None) -> None:
        step, live = self._writing
        changed = changed_operand(step)
        if not isinstance(changed, Register):
            self.code.give(self.stop_for("a constant is changed"))
            return
        old = self.read(changed)
        for other in filter(self._onlookers.get(step, set()).__contains__, self.slots):
            if other in step.args or (other in live and other is not step.target):
                seen = self.read(other)
                self.give_up_if(
                    seen.is_in(MUTABLE) & (seen.is_in(BORROWED) | old.is_in(BORROWED)),
                    "an object is changed while another variable or container holds it too",
                )
        self.assign(changed, Word(MUTABLE, old.tag if tag is None else tag, bits))

    def ask(self, function: Callable[..., Any], operands: Sequence[Operand], gives: int) -> Word:
        """The result of a function that neither changes its arguments nor looks at their identity."""
        answer = self._recall(Site(function, operands, self.span, gives))
        return Word(gives, answer[0], answer[1])

    def _recall(self, site: Site) -> Value:
        code, words, handler = self.code, [self.read(register) for register in site.registers], self._block.handler
        site.is_handled = handler is not None
        self.settle()
        answer = memo.recall(code, self.frame, self.oracle.add(site), words)
        with code.when(answer.equals(0), rarely=True):
            code.give(UNANSWERED)
        if handler is not None:
            with code.when(answer[0].equals(memo.RAISED)):
                self._caught.set(answer[1])
                code.jump(self.labels[handler])
        return answer
