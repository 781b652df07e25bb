"""A tally's table in one arithmetic. It grows as it is read, and jumps to rows too far away to walk to."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Protocol, runtime_checkable

from trueodds.solve.arithmetic import SMALLEST_TRUSTED, Arithmetic, GaveUpError, Value
from trueodds.solve.squaring import Split, Squaring
from trueodds.solve.sweep import Stepper, Stretch, Sweep
from trueodds.solve.tally import Tally

_WORTH_NUMPY = 1e6  # multiplications, below which plain Python finishes before NumPy has loaded
_LARGEST_MATRIX = 2_000


@runtime_checkable
class Remainder(Protocol):
    def rest(self) -> Value:
        """The chance of all levels after those given so far. Floats need it, since they must not subtract."""


class Walker(Protocol):
    def advance(self, level: int) -> Stretch:
        """The rows after those already given, up to `level` at least."""


class Table:
    def __init__(self, tally: Tally, arithmetic: Arithmetic) -> None:
        self._tally, self._arithmetic = tally, arithmetic
        self._vectorised = False
        self._clear()

    def _clear(self) -> None:
        vars(self).pop("_walker", None)
        self._levels: list[int] = []
        self._chances: list[Value] = []
        # The chances of all rows before each index, and of all from it on. Both are filled only when read.
        self._before: list[Value] = [self._arithmetic.zero]
        self._onward: list[Value] = []
        self._reached: float = -1
        self._walker_spent = False

    def at(self, level: int) -> Value:
        if not 0 <= level <= self._tally.last_level:
            return self._arithmetic.zero
        if far := self._jump(level):
            return self._trusted(far.at)
        index = bisect_left(self._levels, level)
        return (
            self._trusted(self._chances[index]) if level in self._levels[index : index + 1] else self._arithmetic.zero
        )

    def up_to(self, level: int) -> Value:
        if level < 0:
            return self._arithmetic.zero
        if level >= self._tally.last_level:
            return self.beyond(-1)
        if far := self._jump(level):
            return self._trusted(far.below + far.at)
        count = bisect_right(self._levels, level)
        for chance in self._chances[len(self._before) - 1 : count]:
            self._before.append(self._before[-1] + chance)
        return self._trusted(self._before[count]) if count else self._arithmetic.zero

    def beyond(self, level: int) -> Value:
        if level < 0:
            return self._trusted(self._stepper.counted_from[0])
        if level >= self._tally.last_level:
            return self._arithmetic.zero
        if self._arithmetic.exact:
            return self.beyond(-1) - self.up_to(level)
        if far := self._jump(level):
            return self._trusted(far.above)
        if (index := bisect_right(self._levels, level)) >= len(self._onward):
            if self._walker_spent:
                raise GaveUpError
            assert isinstance(self._walker, Remainder)
            unsummed = reversed(self._chances[len(self._onward) :])
            self._onward += reversed(list(accumulate(unsummed, initial=self._walker.rest())))
        return self._trusted(self._onward[index])

    def first_from(self, level: int) -> int | None:
        """The lowest level that can happen, of `level` and above."""
        if level > self._tally.last_level:
            return None
        while not self._levels or self._levels[-1] < level:
            self._walk(max(level, int(self._reached) + 1))
        return self._levels[bisect_left(self._levels, level)]

    def last_up_to(self, level: int) -> int | None:
        if level > self._reached:
            self._walk(level)
        count = bisect_right(self._levels, level)
        return self._levels[count - 1] if count else None

    @cached_property
    def _stepper(self) -> Stepper:
        return Stepper(self._tally, self._arithmetic)

    @cached_property
    def _squaring(self) -> Squaring:
        return Squaring(self._stepper)

    @cached_property
    def _walker(self) -> Walker:
        if self._vectorised:
            from trueodds.solve.vector_sweep import VectorSweep

            return VectorSweep(self._stepper)
        if self._arithmetic.flint:
            from trueodds.solve.polynomials import Series, suits_series

            if suits_series(self._tally):
                return Series(self._stepper)
        return Sweep(self._stepper)

    def _jump(self, level: int) -> Split | None:
        """The row by squaring if that is quicker. Otherwise None, with the table walked as far as that row."""
        if level <= self._reached:
            return None
        size, edges = sum(self._tally.delays.values()) + 3, len(self._tally.steps)
        jumping = size**3 * level.bit_length()
        walking = (level - int(self._reached)) * (edges + 8)
        if self._arithmetic.kind == "double":
            if jumping < _WORTH_NUMPY:
                raise GaveUpError
            jumping, walking = jumping // 40, (level - int(self._reached)) * (edges + 20_000)
        if size <= _LARGEST_MATRIX and jumping < walking:
            return self._squaring.split(level)
        self._walk(level)
        return None

    def _walk(self, level: int) -> None:
        far = level * (len(self._tally.steps) + 8) > _WORTH_NUMPY
        if self._arithmetic.kind == "double" and far and not self._vectorised:
            self._vectorised = True
            self._clear()
        if self._walker_spent:
            raise GaveUpError
        try:
            rows, reached = self._walker.advance(level)
        except GaveUpError:
            self._walker_spent = True
            raise
        except BaseException:
            # Interrupted half way through a level, the walker cannot go on: start again when next asked.
            self._clear()
            raise
        self._levels += [level for level, _ in rows]
        self._chances += [chance for _, chance in rows]
        self._reached = reached

    def _trusted(self, chance: Value) -> Value:
        if self._arithmetic.kind == "double" and not chance >= SMALLEST_TRUSTED:
            raise GaveUpError
        return chance
