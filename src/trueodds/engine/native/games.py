"""Translates a program for sampling: the function plays game after game, and counts their outcomes."""

from __future__ import annotations

import random

from trueodds.decision import Chooser, Decision
from trueodds.engine.native.assembly import Value
from trueodds.engine.native.draws import DrawingTranslator
from trueodds.engine.native.lanes import GAMES_AT_A_TIME, LaneTranslator
from trueodds.engine.native.memo import GOLDEN
from trueodds.engine.native.predication import NeedsBranchesError
from trueodds.engine.native.translator import DONE
from trueodds.engine.native.words import Word
from trueodds.engine.python import outcomes
from trueodds.engine.python.runner import REJECTED
from trueodds.engine.unsupported import UnsupportedError
from trueodds.errors import Span
from trueodds.limits import Limits
from trueodds.program.ir import Block, Const, Operand, Program, Return, Yield

# The slots of a task. `COLLECT` is called when the tally is full or `LEFT` reaches 0; it may set `LEFT` anew.
# Unless `MARKS` is 0, a game also stores its outcome in the byte at that address plus its index.
# Unless `LANES` is 0, it is the memory in which games are first played side by side.
FRAME, KEY, INDEX, LEFT, CANCELLED, COLLECT, TALLY, ORDER, DISTINCT, MARKS, LANES, SLOTS = range(12)
#: The tally is a hash table of (tag, bits, count). `ORDER` lists the entries in use.
TALLY_BITS, TALLY_STRIDE = 14, 3
MOST_DISTINCT = 1 << (TALLY_BITS - 1)

_PASSES_BETWEEN_CHECKS = 1 << 16
_ASKINGS = 3
#: Each trip runs them all, whichever way its games go.
_MOST_LINES_IN_LANES = 4_000


class GameTranslator(DrawingTranslator):
    #: How much memory of its own each thread's code needs.
    arena_bytes = 0

    def __init__(self, program: Program, chooser: Chooser | None, limits: Limits, *, in_lanes: bool = False) -> None:
        super().__init__(program, floats=True)
        self._chooser = chooser
        code, task = self.code, self.task
        self._most_steps = min(limits.steps, 1 << 62)
        #: The stops that mean a game past the limit of steps, each with its loop.
        self.endless_loops: dict[int, Span] = {}
        self._index, self._left = code.variable(task[INDEX]), code.variable(task[LEFT])
        self._counter, self._steps, self._spoiled = code.variable(), code.variable(), code.variable()
        self._shown = code.variable(), code.variable()
        self._key, self._tally = task[KEY], task[TALLY]
        self._next_game, self._game_over = code.label(), code.label()
        self._prepare()
        self._played, self._all_played = code.variable(0), code.variable(0)
        code.place(self._next_game)
        self.has_lanes = in_lanes and self._write_lanes()
        self._counter.set(self._first_counter(self._key, self._index.get()))
        self._steps.set(self._most_steps + 1)
        self.start()
        self.write_blocks()
        code.place(self._game_over)
        with code.when(task[MARKS].differs(0)):
            task[MARKS].store(self._index.get(), self._shown[1].get(), "i8")
        self._count()
        self._index.add(1)
        code.jump(self._next_game)

    def _prepare(self) -> None:
        """Writes what comes before the first game."""

    def _write_lanes(self) -> bool:
        """If a model suits them, its next game may have been played already."""
        code, memory = self.code, self.task[LANES]
        try:
            if len(LaneTranslator(self, self._most_steps).code) > _MOST_LINES_IN_LANES:
                raise NeedsBranchesError
        except (NeedsBranchesError, UnsupportedError):
            self.module.functions.pop("lanes", None)
            return False
        with code.when(memory.differs(0)):
            with code.when(self._played.get().equals(self._all_played.get()), rarely=True):
                count = code.call("llvm.smin.i64", self._left.get(), GAMES_AT_A_TIME)
                code.call("lanes", memory, self._key, self._index.get(), count, attributes="noinline")
                self._played.set(memory)
                self._all_played.set(memory + count * 16)
            outcome = self._played.get()
            self._played.add(16)
            for place, variable in enumerate(self._shown):
                variable.set(outcome[place])
            code.leave_if(outcome[0].differs(0), self._game_over)
        return True

    def overflowed(self, condition: Value, stop: int) -> None:
        # Without a branch here, the model's own branches can become conditional moves.
        self._spoiled.set(condition.choose(stop, self._spoiled.get()))

    def settle(self) -> None:
        with self.code.when(self._spoiled.get().differs(0), rarely=True):
            self.code.give(self._spoiled.get())
        self._spoiled.set(0)

    def _heed_cancelling(self) -> None:
        flag = self.code.compute(f"load volatile i64, {self.task[CANCELLED].pointer()}")
        with self.code.when(flag.differs(0), rarely=True):
            self.code.give(DONE)

    def arrive(self, block: Block) -> None:
        if block in self.heads:
            self._steps.add(-1)
            with self.code.when((self._steps.get() & (_PASSES_BETWEEN_CHECKS - 1)).equals(0), rarely=True):
                self.settle()
                self._heed_cancelling()
                self.give_up_if(self._steps.get().equals(0), None)
                self.endless_loops[len(self.stops) - 1] = self.span

    def choose(self, question: Decision) -> int:
        before = random.getstate()
        answers = {outcomes.ask(self._chooser, question) for _ in range(_ASKINGS)}
        if len(answers) > 1 or random.getstate() != before:
            raise UnsupportedError(f"the strategy does not always give the same answer to {question.name!r}")
        return answers.pop()

    def _shown_as(self, operand: Operand) -> Word:
        """A word for the outcome that still means it after the game."""
        return self.read(operand)

    def finish(self, exit: Return | Yield) -> None:
        word = self._shown_as(exit.args[0] if exit.kept else Const(REJECTED))
        self._shown[0].set(word.tag)
        self._shown[1].set(word.bits)
        if isinstance(exit, Yield):
            self._count()
            self._steps.set(self._most_steps + 1)
        elif self.program.endless:
            self.code.give(self.stop_for("the endless game comes to an end"))
        else:
            self.code.jump(self._game_over)

    def _count(self) -> None:
        code, task = self.code, self.task
        self.settle()
        tag, bits = (variable.get() for variable in self._shown)
        place, is_full = code.variable((bits + (tag << 40)) * GOLDEN >> (64 - TALLY_BITS)), code.variable(0)
        with code.loop() as found:
            entry = self._tally + place.get() * (8 * TALLY_STRIDE)
            with code.when(((entry[0] ^ tag) | (entry[1] ^ bits)).equals(0)):
                code.jump(found)
            with code.when(entry[0].equals(0)):
                entry[0], entry[1] = tag, bits
                task[ORDER][task[DISTINCT]] = place.get()
                task[DISTINCT] += 1
                is_full.set(task[DISTINCT].equals(MOST_DISTINCT).widened())
                code.jump(found)
            place.set((place.get() + 1) & ((1 << TALLY_BITS) - 1))
        self._tally[place.get() * TALLY_STRIDE + 2] += 1
        self._left.add(-1)
        with code.when(self._left.get().equals(0) | is_full.get().differs(0), rarely=True):
            task[LEFT] = self._left.get()
            code.call_back(task[COLLECT])
            self._left.set(task[LEFT])
            with code.when(self._left.get().equals(0) | task[DISTINCT].differs(0)):
                code.give(DONE)
        self._heed_cancelling()
