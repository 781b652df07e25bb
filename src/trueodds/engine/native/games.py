"""Translates a program for sampling: the function plays game after game, and counts their outcomes.

The draws are those of `engine.streams`, bit for bit.
"""

from __future__ import annotations

import random
from array import array
from bisect import bisect_right

from trueodds.decision import Chooser, Decision
from trueodds.engine.native import continuous
from trueodds.engine.native.arithmetic import is_smaller, real_constant
from trueodds.engine.native.assembly import Value, signed
from trueodds.engine.native.memo import GOLDEN
from trueodds.engine.native.packing import Packed
from trueodds.engine.native.translator import DONE, Translator
from trueodds.engine.native.words import BOOL, FLOAT, INT, NUMBER, Word, word_of
from trueodds.engine.python import outcomes
from trueodds.engine.python.runner import REJECTED
from trueodds.engine.streams import SCALABLE, SCRAMBLE, STRIDE, thresholds
from trueodds.engine.unsupported import UnsupportedError
from trueodds.errors import Span
from trueodds.limits import Limits
from trueodds.program.ir import Block, Const, Draw, Operand, Program, Register, Return, Yield

# The slots of a task. `COLLECT` is called when the tally is full or `LEFT` reaches 0; it may set `LEFT` anew.
# Unless `MARKS` is 0, a game also stores its outcome in the byte at that address plus its index.
FRAME, KEY, INDEX, LEFT, CANCELLED, COLLECT, TALLY, ORDER, DISTINCT, MARKS, SLOTS = range(11)
#: The tally is a hash table of (tag, bits, count). `ORDER` lists the entries in use.
TALLY_BITS, TALLY_STRIDE = 14, 3
MOST_DISTINCT = 1 << (TALLY_BITS - 1)

_PASSES_BETWEEN_CHECKS = 1 << 16
_MOST_GUIDE_BITS = 10
_ASKINGS = 3


class GameTranslator(Translator):
    def __init__(self, program: Program, chooser: Chooser | None, limits: Limits) -> None:
        super().__init__(program, floats=True)
        self._chooser = chooser
        code, task = self.code, self.task
        self._most_steps = min(limits.steps, 1 << 62)
        #: The stops that mean a game past the limit of steps, each with its loop.
        self.endless_loops: dict[int, Span] = {}
        self._tables: dict[tuple[int, ...], array[int]] = {}
        self._index, self._left = code.variable(task[INDEX]), code.variable(task[LEFT])
        self._counter, self._steps, self._spoiled = code.variable(), code.variable(), code.variable()
        self._shown = code.variable(), code.variable()
        self._key, self._tally = task[KEY], task[TALLY]
        self._next_game, self._game_over = code.label(), code.label()
        code.place(self._next_game)
        self._counter.set(self._scrambled(self._key + self._index.get() * STRIDE))
        self._steps.set(self._most_steps + 1)
        self.start()
        self.write_blocks()
        code.place(self._game_over)
        with code.when(task[MARKS].differs(0)):
            task[MARKS].store(self._index.get(), self._shown[1].get(), "i8")
        self._count()
        self._index.add(1)
        code.jump(self._next_game)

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

    def _scrambled(self, counter: Value) -> Value:
        high, low = counter.wide_product(counter ^ SCRAMBLE)
        return high ^ low

    def _word(self) -> Value:
        self._counter.add(STRIDE)
        return self._scrambled(self._counter.get())

    def draw(self, draw: Draw) -> None:
        if draw.kind == "shuffle":
            raise UnsupportedError("it shuffles a list", draw.span)
        if (quick := self._threshold_test(draw)) is not None:
            self.assign(draw.target, word_of(BOOL, quick))
            return
        if draw.kind == "index":
            word = word_of(INT, self._index.get())
        elif draw.kind == "uniform":
            word = word_of(FLOAT, self._uniform())
        elif draw.kind == "continuous":
            word = word_of(FLOAT, self._continuous(draw))
        else:
            word = word_of(INT, {"below": self._below, "bits": self._bits, "weighted": self._weighted}[draw.kind](draw))
        if draw.test:
            word = word_of(BOOL, self.computed(draw.test, self.hold(word), draw.args[-1]))
        self.assign(draw.target, word)

    def _uniform(self) -> Value:
        top = (self._word() >> 11).cast("sitofp", "double")
        return top.apply("fmul", real_constant(top, 2.0**-53))

    def _continuous(self, draw: Draw) -> Value:
        name = getattr(draw.args[0], "value", None)
        if name not in continuous.DRAWS:
            raise UnsupportedError(f"it draws with random.{name}", draw.span)
        drawn = continuous.DRAWS[name](self._uniform, *(self._real(self.read(each)) for each in draw.args[1:]))
        # Where Python divides by zero, this is not finite.
        self.give_up_if(~is_smaller(drawn, 1e308), None)
        return drawn

    def _real(self, word: Word) -> Value:
        self.give_up_if(~word.is_in(NUMBER), "a draw is given something that is no plain number")
        return word.is_in(FLOAT).choose(word.bits.cast("bitcast", "double"), word.bits.cast("sitofp", "double"))

    def _threshold_test(self, draw: Draw) -> Value | None:
        """A small draw that is compared with a constant needs no scaling."""
        numbers = [each.value for each in draw.args if isinstance(each, Const) and type(each.value) is int]
        if draw.kind != "below" or draw.test not in ("lt", "le", "gt", "ge") or len(numbers) != 2:
            return None
        count, lower = numbers[0], numbers[1] + (draw.test in ("le", "gt"))
        if not 0 < lower < count <= SCALABLE:
            return None
        is_lower = self._word().is_under(-((-lower << 64) // count))
        return is_lower if draw.test in ("lt", "le") else ~is_lower

    def _size(self, operand: Operand) -> Value:
        if isinstance(operand, Register):
            self.settle()
        return self.read_whole(operand, "a draw has more than 63 bits")

    def _below(self, draw: Draw) -> Value:
        code, count = self.code, self._size(draw.args[0])
        word = self._word()
        drawn = code.variable(word.wide_product(count)[0])
        if not (isinstance(draw.args[0], Const) and draw.args[0].value <= SCALABLE):
            with code.when(count > SCALABLE, rarely=True):
                spare = (count - 1).leading_zeros()
                drawn.set(word >> spare)
                with code.loop() as done:
                    code.leave_if(drawn.get() < count, done)
                    drawn.set(self._word() >> spare)
        return drawn.get()

    def _bits(self, draw: Draw) -> Value:
        count = self._size(draw.args[0])
        self.give_up_if(count > 63, "a draw has more than 63 bits")
        return self._word() >> 1 >> (self.code.lift(63) - count)

    def _weighted(self, draw: Draw) -> Value:
        code, weights, point = self.code, self.inference.settled(draw.args[0]), self._word() >> 1
        if isinstance(weights, Const):
            return self._find_in_table(code.lift(self._table(weights.value)), point)
        bits, place = self.read(weights).bits, code.variable(0)
        with code.when(bits < 0):
            packed, running = Packed(bits), code.variable(0)
            high, low = (point + 1).wide_product(packed.fold(0, Value.__add__) << 1)
            least = high + low.differs(0).widened()
            with packed.each() as (_, weight):
                running.add(weight)
                place.add((running.get() < least).widened())
        with code.when(bits >= 0):
            place.set(self._find_in_table(self.ask(self._table, [weights], INT).bits, point))
        return place.get()

    def _find_in_table(self, table: Value, point: Value) -> Value:
        """The top bits pick where to start looking (Chen and Asau's guide table)."""
        code = self.code
        ends, place = table + table[1], code.variable(table[(point >> table[0]) + 2])
        with code.loop() as done:
            code.leave_if(point.is_under(ends[place.get()]), done)
            place.add(1)
        return place.get()

    def _table(self, weights: tuple[int, ...]) -> int:
        """The address of: a shift, the offset of the thresholds, the guide, and the thresholds."""
        if weights not in self._tables:
            ends = thresholds(weights)
            bits = min(len(ends).bit_length() + (5 if len(self._tables) < 100 else 1), _MOST_GUIDE_BITS)
            guide = [bisect_right(ends, top << (63 - bits)) for top in range(1 << bits)]
            self._tables[weights] = array("q", [63 - bits, 8 * (2 + len(guide)), *guide, *map(signed, ends)])
        return self._tables[weights].buffer_info()[0]

    def choose(self, question: Decision) -> int:
        before = random.getstate()
        answers = {outcomes.ask(self._chooser, question) for _ in range(_ASKINGS)}
        if len(answers) > 1 or random.getstate() != before:
            raise UnsupportedError(f"the strategy does not always give the same answer to {question.name!r}")
        return answers.pop()

    def finish(self, exit: Return | Yield) -> None:
        word = self.read(exit.args[0] if exit.kept else Const(REJECTED))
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
