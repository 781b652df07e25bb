"""Translates draws for sampling. They are those of `engine.streams`, bit for bit."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from functools import cached_property

from trueodds.engine.native import continuous
from trueodds.engine.native.arithmetic import is_smaller, real_constant
from trueodds.engine.native.assembly import Value, Variable, signed
from trueodds.engine.native.packing import Packed
from trueodds.engine.native.translator import Translator
from trueodds.engine.native.words import BOOL, FLOAT, INT, NUMBER, Word, word_of
from trueodds.engine.streams import SCALABLE, SCRAMBLE, STRIDE, thresholds
from trueodds.engine.unsupported import UnsupportedError
from trueodds.program.ir import Const, Draw, Operand, Register

_MOST_GUIDE_BITS = 10


class DrawingTranslator(Translator):
    #: The game's number, and the state of its generator.
    _index: Variable
    _counter: Variable

    @cached_property
    def _tables(self) -> dict[tuple[int, ...], array[int]]:
        return {}

    def _first_counter(self, key: Value, index: Value) -> Value:
        return self._scrambled(key + index * STRIDE)

    def _scrambled(self, counter: Value) -> Value:
        high, low = counter.wide_product(counter ^ SCRAMBLE)
        return high ^ low

    def _word(self) -> Value:
        self._counter.add(STRIDE)
        return self._scrambled(self._counter.get())

    def draw(self, draw: Draw) -> None:
        if draw.kind == "shuffle":
            return self._shuffle(draw)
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

    def _shuffle(self, draw: Draw) -> None:
        raise UnsupportedError("it shuffles a list", draw.span)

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
        return self._weighted_by(weights, point)

    def _least_reaching(self, point: Value, total: Value) -> Value:
        """The least running weight whose threshold lies beyond the point."""
        high, low = (point + 1).wide_product(total << 1)
        return high + low.differs(0).widened()

    def _weighted_by(self, weights: Register, point: Value) -> Value:
        code, bits, place = self.code, self.read(weights).bits, self.code.variable(0)
        with code.when(bits < 0):
            packed, running = Packed(bits), code.variable(0)
            least = self._least_reaching(point, packed.fold(0, Value.__add__))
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
