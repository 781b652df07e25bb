"""Makes the rows of the chain from the paths that the search has listed. A second core can do that meanwhile.

In a list of paths, each state has a `Head`, and then the `Shape.path_parts` of each path out of it.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache, reduce
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trueodds.engine.native.assembly import Code, Module, Value, Variable
from trueodds.engine.native.kernel import Head, Path, Shape
from trueodds.engine.native.machine import Machine, Words, address_of, grown

Slot = IntEnum(
    "Slot",
    "CURSOR END STATES EDGES STAMP ROW MERGING DIVISORS ROW_STARTS TOTALS TARGETS WEIGHTS REWARDS YIELDS",
    start=0,
)
#: What tells two edges of a row apart, and where it is kept.
_TELLING = {Path.TARGET: Slot.TARGETS, Path.REWARD: Slot.REWARDS, Path.SHOWN: Slot.YIELDS}
#: An entry of `MERGING`, before its telling parts. Each row has a new stamp, and so has each path of a verbatim one.
_Twin = IntEnum("_Twin", "EDGE WEIGHT STAMP", start=0)

_NEEDS_WIDTH, _TOO_FINE = 1, 2
_MERGING_SIZE, _DIVISORS_SIZE = 1 << 12, 1 << 8
#: Weights, totals and rewards are kept in 16 bits while they are nearer to 0 than this.
_NARROW = 1 << 14
#: Where a row starts is kept in 32 bits for as long as it fits.
_MOST_NARROW_EDGES = (1 << 31) - 1
# Pages that are never written cost no memory, so growing generously only saves copying.
_GROWTH = 16


class TooFineError(Exception):
    """A row's weights need more than 63 bits."""


class Rows:
    def __init__(self, shape: Shape) -> None:
        self._task: Words = np.zeros(len(Slot), np.int64)
        self._arrays: dict[Slot, NDArray[Any]] = {}
        self._shape, self._is_wide = shape._replace(columns=0), False
        self._put(Slot.MERGING, np.zeros(_MERGING_SIZE * (len(_Twin) + len(_TELLING)), np.int64))
        self._put(Slot.DIVISORS, np.zeros(3 * _DIVISORS_SIZE, np.int64))
        self._put(Slot.ROW, np.zeros(0, np.int64))
        self._put(Slot.ROW_STARTS, np.zeros(1, np.int32))
        self._amounts = [Slot.WEIGHTS, *[Slot.REWARDS] * shape.has_rewards]
        self._of_edges = [Slot.TARGETS, *[Slot.YIELDS] * shape.has_yields, *self._amounts]
        for slot in (*self._of_edges, Slot.TOTALS):
            self._put(slot, np.zeros(0, np.int32 if slot in (Slot.TARGETS, Slot.YIELDS) else np.int16))

    @property
    def edges(self) -> int:
        return int(self._task[Slot.EDGES])

    def view(self, slot: Slot) -> Any:
        """Its items are Python's integers, which cannot wrap in a solver's hands; NumPy takes it without a copy."""
        return self._arrays[slot][: self._used(slot)].data.toreadonly() if slot in self._arrays else None

    def writer(self, level: int) -> Machine:
        return _kernel(self._shape._replace(level=level), self._is_wide)

    def write(self, listed: Words, widest: int, level: int) -> None:
        """No state has more than `widest` paths."""
        self._make_room(len(listed) // len(self._shape.path_parts), widest)
        self._task[[Slot.CURSOR, Slot.END]] = address_of(listed), address_of(listed) + listed.nbytes
        while stop := self.writer(level).run("write", self._task):
            if stop == _TOO_FINE:
                raise TooFineError
            self._widen()

    def _put(self, slot: Slot, array: NDArray[Any]) -> None:
        self._arrays[slot], self._task[slot] = array, address_of(array)

    def _used(self, slot: Slot) -> int:
        return self.edges if slot in self._of_edges else int(self._task[Slot.STATES]) + (slot == Slot.ROW_STARTS)

    def _make_room(self, paths: int, widest: int) -> None:
        if len(self._arrays[Slot.ROW]) < widest:
            self._put(Slot.ROW, np.zeros(widest, np.int64))
        for slot in (*self._of_edges, Slot.ROW_STARTS, Slot.TOTALS):
            if (needed := self._used(slot) + paths) > len(self._arrays[slot]):
                room = max(min(_GROWTH * needed, _MOST_NARROW_EDGES), 2 * needed)
                self._put(slot, grown(self._arrays[slot], self._used(slot), room))
        if self.edges + paths > _MOST_NARROW_EDGES and not self._is_wide:
            self._widen()

    def _widen(self) -> None:
        self._is_wide = True
        for slot in (*self._amounts, Slot.ROW_STARTS, Slot.TOTALS):
            self._put(slot, grown(self._arrays[slot], self._used(slot), len(self._arrays[slot]), np.int64))


@lru_cache(maxsize=64)
def _kernel(shape: Shape, is_wide: bool) -> Machine:
    module = Module()
    _write_gcd(Code(module, "gcd", 2))
    _Writer(Code(module, "write", 1, exported=True), shape, is_wide).write()
    return Machine(module, shape.level)


def _write_gcd(code: Code) -> None:
    larger, smaller = map(code.variable, code.arguments)
    with code.loop():
        divisor = smaller.get()
        with code.when(divisor.equals(0)):
            code.give(larger.get())
        smaller.set(larger.get() % divisor)
        larger.set(divisor)


class _Writer:
    """It may return in the middle of a row, which is then written afresh."""

    def __init__(self, code: Code, shape: Shape, is_wide: bool) -> None:
        self._code, self._shape, self._is_wide, self._task = code, shape, is_wide, code.arguments[0]
        #: The slots as they were when the function was called.
        self._fixed = {slot: self._task[slot] for slot in Slot}
        self._path_bytes, self._amount = 8 * len(shape.path_parts), "i64" if is_wide else "i16"

    def write(self) -> None:
        code, task = self._code, self._task
        with code.loop():
            with code.when((head := task[Slot.CURSOR]).equals(self._fixed[Slot.END])):
                code.give(0)
            start = head + 8 * len(Head)
            self._write_row(start, end := start + head[Head.BYTES], head[Head.VERBATIM])
            task[Slot.CURSOR] = end

    def _part(self, path: Value, part: Path) -> Value:
        return path[self._shape.path_parts.index(part)]

    def _paths(self, start: Value, end: Value) -> Iterator[Value]:
        cursor = self._code.variable(start)
        with self._code.loop() as done:
            yield cursor.get()
            cursor.add(self._path_bytes)
            self._code.leave_if(cursor.get().equals(end), done)

    def _gcd(self, one: Value, other: Value) -> Value:
        """A model's weights repeat, so recent answers are kept."""
        entry = self._fixed[Slot.DIVISORS] + ((one * 37 + other) & (_DIVISORS_SIZE - 1)) * 24
        with self._code.when(((entry[0] ^ one) | (entry[1] ^ other)).differs(0), rarely=True):
            entry[0], entry[1], entry[2] = one, other, self._code.call("gcd", one, other)
        return entry[2]

    def _common_denominator(self, start: Value, end: Value) -> Value:
        code = self._code
        total = code.variable(self._part(start, Path.DENOMINATOR))
        for path in self._paths(start, end):
            with code.when((own := self._part(path, Path.DENOMINATOR)).differs(total.get())):
                multiple, overflowed = total.get().checked("mul", own // self._gcd(total.get(), own))
                with code.when(overflowed, rarely=True):
                    code.give(_TOO_FINE)
                total.set(multiple)
        return total.get()

    def _write_row(self, start: Value, end: Value, verbatim: Value) -> None:
        code, task, fixed = self._code, self._task, self._fixed
        state, first, total = task[Slot.STATES], task[Slot.EDGES], self._common_denominator(start, end)
        stop, stamp = code.variable(first), code.variable(task[Slot.STAMP] + 1)
        # `ROW` holds the weights until they are in lowest terms. Here it is indexed as the chain's edges are.
        weights, sizes = fixed[Slot.ROW] - first * 8, code.variable(0)
        for path in self._paths(start, end):
            weight = code.variable(self._part(path, Path.NUMERATOR))
            with code.when((denominator := self._part(path, Path.DENOMINATOR)).differs(total)):
                weight.set(weight.get() * (total // denominator))
            parts = {part: self._part(path, part) for part in self._shape.path_parts if part in _TELLING}
            stamp.add(verbatim)
            edge, merged = self._merged(list(parts.values()), weight.get(), stamp.get(), stop)
            weights[edge] = merged
            for part, value in parts.items():
                fixed[_TELLING[part]].store(edge, value, self._amount if part == Path.REWARD else "i32")
            if self._shape.has_rewards:
                sizes.set(sizes.get() | (parts[Path.REWARD] + _NARROW))
        task[Slot.STAMP] = stamp.get()
        total = self._in_lowest_terms(weights, first, stop.get(), total, verbatim)
        if not self._is_wide:
            # No weight is further from 0 than the total.
            with code.when(~(sizes.get() | (total + _NARROW)).is_under(2 * _NARROW), rarely=True):
                code.give(_NEEDS_WIDTH)
        with code.each(first, stop.get()) as edge:
            fixed[Slot.WEIGHTS].store(edge, weights[edge], self._amount)
        fixed[Slot.TOTALS].store(state, total, self._amount)
        fixed[Slot.ROW_STARTS].store(state + 1, stop.get(), "i64" if self._is_wide else "i32")
        task[Slot.EDGES], task[Slot.STATES] = stop.get(), state + 1

    def _merged(self, parts: list[Value], weight: Value, stamp: Value, stop: Variable) -> tuple[Value, Value]:
        """A path's edge and that edge's weight so far. It joins an equal one of the same stamp, or else is new.

        Missing a twin does no harm. Nothing here branches or reads the row, since twins come at random.
        """
        slot = reduce(lambda mixed, part: mixed * 61 + part, parts) & (_MERGING_SIZE - 1)
        entry = self._fixed[Slot.MERGING] + slot * (8 * (len(_Twin) + len(parts)))
        key = dict(enumerate([stamp, *parts], _Twin.STAMP))
        is_twin = reduce(or_, (entry[place] ^ value for place, value in key.items())).equals(0)
        entry[_Twin.EDGE] = edge = is_twin.choose(entry[_Twin.EDGE], stop.get())
        entry[_Twin.WEIGHT] = merged = is_twin.choose(entry[_Twin.WEIGHT], 0) + weight
        for place, value in key.items():
            entry[place] = value
        stop.add((~is_twin).widened())
        return edge, merged

    def _in_lowest_terms(self, weights: Value, first: Value, stop: Value, total: Value, verbatim: Value) -> Value:
        """Divides the row's weights, and gives their total."""
        code, done = self._code, self._code.label()
        common, result = code.variable(total), code.variable(total)
        code.leave_if(verbatim.differs(0), done)
        with code.each(first, stop) as edge:
            common.set(self._gcd(weights[edge], common.get()))
            code.leave_if(common.get().equals(1), done)
        with code.each(first, stop) as edge:
            weights[edge] //= common.get()
        result.set(total // common.get())
        code.place(done)
        return result.get()
