"""Lowers a question for a console: each draw becomes a call of its generator's functions.

The only draws left are the number of the run, and the steps between draws where those vary. So no pass can take a
draw for ideal, and every engine runs the program as it is.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any, cast

from trueodds.language import intrinsics
from trueodds.language.lowering.builder import NONE
from trueodds.language.lowering.dispatch import Keywords
from trueodds.language.lowering.root import Root
from trueodds.language.lowering.scope import Value
from trueodds.model import Question
from trueodds.program.ir import Block, Const, Draw, DrawKind, Operand, Register, Yield
from trueodds.program.signals import Lessons
from trueodds.wiring import burn


class ConsoleRoot(Root):
    def __init__(self, question: Question, lessons: Lessons, narrating: bool) -> None:
        assert question.console is not None
        self._wiring = question.console
        # No frame owns these, so a recursive call does not save and restore them.
        self._memory: defaultdict[str, Register] = defaultdict(Register)
        self._next_game = Block()
        super().__init__(question, lessons, narrating)
        self.endless |= self._wiring.chained

    def begin(self) -> None:
        self.call(Const(self._wiring.begin), [self._pause(Draw(span=self.span, kind="index"))])
        self.continue_at(self._next_game)

    def _show(self, value: Operand, kept: bool, after: Block) -> None:
        if self._wiring.chained and not self.endless:
            self.close(Yield(span=self.span, args=(value,), to=(self._next_game,), kept=kept))
        else:
            super()._show(value, kept, after)

    def emit(self, op: str, *args: Value, detail: Any = None) -> Operand:
        # The order of a set cannot change the odds of an ideal draw from it, but it does change what a seed gives.
        return self.operand(args[0]) if op == "any_order" else super().emit(op, *args, detail=detail)

    def _intrinsic(self, callee: Any, args: list[Value], keywords: Keywords) -> Value | None:
        name = args[0].value if args and isinstance(args[0], Const) else None
        if callee is intrinsics.draw:
            return self._draw(cast(DrawKind, name), args[1:])
        if callee is intrinsics.ideal_below:
            return self._pause(Draw(span=self.span, args=(self.operand(args[0]),), kind="below"))
        if callee is intrinsics.recall:
            return self.emit("copy", self._memory[str(name)])
        if callee is intrinsics.keep:
            self.assign(self._memory[str(name)], self.operand(args[1]))
            return NONE
        if callee is burn:
            return self.call(Const(self._wiring.draws["burn"]), args, keywords)
        return super()._intrinsic(callee, args, keywords)

    def _draw(self, kind: DrawKind, args: list[Value]) -> Value:
        value = self.call(Const(self._wiring.draws[kind]), args)
        if not self._narrating or not self.is_reached:
            return value
        return self._pause(Draw(span=self.span, args=tuple(map(self.operand, (*args, value))), kind=kind, made=True))
