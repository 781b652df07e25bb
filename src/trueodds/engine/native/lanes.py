"""Plays many games of plain arithmetic side by side, without branches and on vectors.

In one trip, each lane's game goes on to its next jump back. A game has the same draws as it would by itself, so the
sample is the same. One that meets anything unusual is dropped, and then played by itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from trueodds.engine.native.assembly import Value
from trueodds.engine.native.draws import DrawingTranslator
from trueodds.engine.native.predication import NeedsBranchesError, PredicatedCode
from trueodds.engine.native.translator import Translator
from trueodds.engine.native.words import MUTABLE, TAGS, Word
from trueodds.engine.python.runner import REJECTED
from trueodds.engine.streams import SCALABLE, STRIDE, thresholds
from trueodds.program.ir import Block, Const, Decide, Draw, Operand, Register, Return, Step, Yield

LANES, GAMES_AT_A_TIME = 64, 4_096
#: A lane's first words. Each lies `LANES` after the one before.
_PLACE, _GAME, _COUNTER, _STEPS, _TAG, _BITS, _FIRST_REGISTER = range(7)
_MOST_WORDS, _OUTCOME_WORDS = 64, 2 * GAMES_AT_A_TIME + 8
#: The memory holds the tag and the bits of each game's outcome, and then the lanes. A dropped game has the tag 0.
MEMORY_WORDS = _OUTCOME_WORDS + LANES * _MOST_WORDS

#: Places other than those of loops.
_OVER, _START, _IDLE = -1, 0, 1 << 20
_MOST_STEPS = 1 << 14
_MOST_WEIGHTS = 24


class LaneTranslator(DrawingTranslator):
    """Writes `lanes(memory, key, first, count)` beside a translator's own function, or raises NeedsBranchesError."""

    code: PredicatedCode

    def __init__(self, sibling: Translator, most_steps: int) -> None:
        self._share_analysis(sibling)
        order = {block: place for place, block in enumerate(self.blocks)}
        self._loops = list(
            dict.fromkeys(to for block in self.blocks for to in block.exit.to if order[to] <= order[block])
        )
        #: How many words of the generator a trip may have used on its way to each block.
        self._used = {block: {0} if block in self._loops or not order[block] else set() for block in self.blocks}
        for block in self.blocks:
            draws = isinstance(block.exit, Draw) and block.exit.kind != "index"
            for to in block.exit.to:
                self._used[to] |= {used + draws for used in self._used[block] if order[to] > order[block]}
        self._words: dict[int, Value] = {}
        self._most_steps = min(most_steps, _MOST_STEPS)
        if self.program.endless or any(block.handler for block in self.blocks):
            raise NeedsBranchesError
        code = PredicatedCode(self.module, "lanes", 4)
        self._open(code, code.masked)
        self._write()

    def _write(self) -> None:
        code, (outcomes, key, first, count) = self.code, self.code.arguments
        self._lanes = lanes = outcomes + 8 * _OUTCOME_WORDS
        started, busy = code.variable(0), code.variable(LANES)
        with code.each(0, LANES) as lane:
            lanes[lane + _PLACE * LANES], lanes[lane + _GAME * LANES] = _OVER, GAMES_AT_A_TIME
        with code.loop() as done:
            places = code.compute(f"load <{LANES} x i64>, {lanes.pointer(_PLACE * LANES)}, align 8", f"<{LANES} x i64>")
            over = code.variable(
                code.compute(f"icmp slt {places}, zeroinitializer", f"<{LANES} x i1>").cast("bitcast", "i64")
            )
            with code.loop() as restarted:
                code.leave_if(over.get().equals(0), restarted)
                own = lanes + code.call("llvm.cttz.i64", over.get(), Value(code, "true", "i1")) * 8
                over.set(over.get() & (over.get() - 1))
                outcome, game = outcomes + own[_GAME * LANES] * 16, started.get()
                outcome[0], outcome[1] = own[_TAG * LANES], own[_BITS * LANES]
                own[_PLACE * LANES], own[_GAME * LANES] = (game < count).choose(_START, _IDLE), game
                own[_COUNTER * LANES] = self._first_counter(key, first + game)
                busy.set(busy.get() - (game >= count).widened())
                started.add(1)
            code.leave_if(busy.get().equals(0), done)
            with code.each(0, LANES) as lane:
                self._write_trip(lane, first)
        code.give(0)

    def _write_trip(self, lane: Value, first: Value) -> None:
        code, words = self.code, (self._lanes[lane + word * LANES] for word in range(_MOST_WORDS))
        kept = [code.masked(next(words)) for _ in range(_FIRST_REGISTER)]
        self._place, game, self._counter, self._steps, self._shown_tag, self._shown = kept
        self._counter_before = self._counter.get()
        self._index = code.masked(game.get() + first)
        for register in self.slots:
            if kinds := {kind for block in self._loops if (kind := self.inference.entering[block].get(register))}:
                if len(kept) + 2 > _MOST_WORDS:
                    raise NeedsBranchesError
                is_fixed = len(kinds) == 1 and min(kinds) in TAGS
                self.slots[register] = slots = (
                    code.masked(code.lift(min(kinds)) if is_fixed else next(words)),
                    code.masked(next(words)),
                )
                kept += slots[is_fixed:]
        with code.predicated(self._go_back, self._drop):
            for number, block in enumerate(self._loops, _START + 1):
                code.enter(self.labels[block], self._place.get().equals(number))
            code.mask = self._place.get().equals(_START)
            self._steps.set(self._most_steps)
            self.start()
            self.write_blocks()
        for word, variable in enumerate(kept):
            if variable is not game:
                self._lanes[lane + word * LANES] = variable.get()

    def _go_back(self, label: str) -> None:
        if label not in (labels := [self.labels[block] for block in self._loops]):
            raise NeedsBranchesError
        self._place.set(_START + 1 + labels.index(label))

    def _drop(self) -> None:
        self._place.set(_OVER)
        self._shown_tag.set(0)

    def arrive(self, block: Block) -> None:
        if block in self.heads:
            self._steps.add(-1)
            self.give_up_if(self._steps.get() < 0, None)

    def overflowed(self, condition: Value, stop: int) -> None:
        self.give_up_if(condition, None)

    def finish(self, exit: Return | Yield) -> None:
        word = self.read(exit.args[0] if exit.kept else Const(REJECTED))
        self.give_up_if(word.is_in(MUTABLE), None)
        self._place.set(_OVER)
        self._shown_tag.set(word.tag)
        self._shown.set(word.bits)
        self.code.mask = Value(self.code, "false", "i1")

    def _operate(self, step: Step, live: set[Register]) -> None:
        cases = self.inference.plan(self._truncated(step) if step in self._wrapping else step, self.kinds).cases
        if not cases or not all(case.is_sure for case in cases):
            raise NeedsBranchesError
        super()._operate(step, live)

    def _ask_about(self, step: Step, gives: int) -> None:
        self.code.give(0)

    def ask(self, function: Any, operands: Sequence[Operand], gives: int) -> Word:
        self.code.give(0)
        return Word(gives, self.code.lift(0), self.code.lift(0))

    def decide(self, decision: Decide) -> None:
        raise NeedsBranchesError

    def _word(self) -> Value:
        """Draws that come after as many others share one word, which waits for no earlier draw."""
        if len(self._used[self._block]) > 1:
            return super()._word()
        (used,) = self._used[self._block]
        self._counter.set(counter := self._counter_before + (used + 1) * STRIDE)
        if used not in self._words:
            self._words[used] = self._scrambled(counter)
        return self._words[used]

    def _continuous(self, draw: Draw) -> Value:
        raise NeedsBranchesError

    def _below(self, draw: Draw) -> Value:
        self.give_up_if((count := self._size(draw.args[0])) > SCALABLE, None)
        return self._word().wide_product(count)[0]

    def _weighted(self, draw: Draw) -> Value:
        weights, point, place = self.inference.settled(draw.args[0]), self._word() >> 1, self.code.lift(0)
        if not isinstance(weights, Const) or len(weights.value) > _MOST_WEIGHTS:
            raise NeedsBranchesError
        for end in thresholds(weights.value)[:-1]:
            place += (~point.is_under(end)).widened()
        return place
