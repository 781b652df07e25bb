"""Generators that can take many steps at once, in time logarithmic in their number."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

Step = Callable[[int], int]
Leap = Callable[[int, int], int]

LONGEST_LEAP = 2**62
#: A leap takes the number of steps a byte at a time.
_LEAP_BYTES = 8


class Leaping(ABC):
    """A step of such a form that two of them in a row have that form too. The functions are in the model language."""

    @abstractmethod
    def then(self, other: Self) -> Self: ...

    @abstractmethod
    def standstill(self) -> Self: ...

    @abstractmethod
    def stepper(self) -> Step: ...

    @abstractmethod
    def leaper(self) -> Leap:
        """A function of a state and a number of steps, up to LONGEST_LEAP."""

    def repeated(self, times: int) -> Self:
        """That many steps as one, by squaring."""
        total, square = self.standstill(), self
        while times:
            total, square, times = total.then(square) if times & 1 else total, square.then(square), times >> 1
        return total

    def passes_through_all(self, states: range) -> bool:
        """Whether the first state comes back after as many steps as there are states, and after no fewer."""

        def is_back(steps: int) -> bool:
            return self.repeated(steps).stepper()(states.start) % states.stop == states.start

        period = states.stop - states.start
        return is_back(period) and not any(is_back(period // prime) for prime in _prime_factors(period))


def _prime_factors(number: int) -> Iterator[int]:
    while number > 1:
        prime = next((each for each in range(2, math.isqrt(number) + 1) if number % each == 0), number)
        yield prime
        while number % prime == 0:
            number //= prime


@dataclass(frozen=True)
class Congruential(Leaping):
    """A linear congruential step: s becomes (multiplier * s + increment) % modulus."""

    multiplier: int
    increment: int
    modulus: int

    def then(self, other: Congruential) -> Congruential:
        return Congruential(
            self.multiplier * other.multiplier % self.modulus,
            (self.increment * other.multiplier + other.increment) % self.modulus,
            self.modulus,
        )

    def standstill(self) -> Congruential:
        return Congruential(1, 0, self.modulus)

    def stepper(self) -> Step:
        apply, multiplier, increment = _applier(self.modulus), self.multiplier, self.increment

        def step(state: int) -> int:
            return apply(state, multiplier, increment)

        return step

    def leaper(self) -> Leap:
        table, unit = [], self
        for _ in range(_LEAP_BYTES):
            total = self.standstill()
            for _ in range(256):
                table.append(total)
                total = total.then(unit)
            unit = total
        multipliers, increments = tuple(each.multiplier for each in table), tuple(each.increment for each in table)
        apply = _applier(self.modulus)

        def leap(state: int, steps: int) -> int:
            row = 0
            while steps:
                place = row + (steps & 255)
                state = apply(state, multipliers[place], increments[place])
                steps >>= 8
                row += 256
            return state

        return leap


def _applier(modulus: int) -> Callable[[int, int, int], int]:
    mask = modulus - 1

    def by_remainder(state: int, multiplier: int, increment: int) -> int:
        return (state * multiplier + increment) % modulus

    def by_mask(state: int, multiplier: int, increment: int) -> int:
        # Machine code lets a product that is masked at once outgrow its word.
        return (state * multiplier + increment) & mask

    return by_remainder if modulus & mask else by_mask


@dataclass(frozen=True)
class ShiftRegister(Leaping):
    """An xorshift or LFSR, as a matrix of bits: the next state is the exclusive or of what each set bit leads to."""

    columns: tuple[int, ...]

    def then(self, other: ShiftRegister) -> ShiftRegister:
        return ShiftRegister(tuple(map(other.stepper(), self.columns)))

    def standstill(self) -> ShiftRegister:
        return ShiftRegister(tuple(1 << bit for bit in range(len(self.columns))))

    def stepper(self) -> Step:
        columns = self.columns
        return lambda state: _times(columns, 0, state)

    def leaper(self) -> Leap:
        squares = [self]
        while len(squares) < LONGEST_LEAP.bit_length():
            squares.append(squares[-1].then(squares[-1]))
        columns, bits = tuple(column for square in squares for column in square.columns), len(self.columns)

        def leap(state: int, steps: int) -> int:
            first = 0
            while steps:
                if steps & 1:
                    state = _times(columns, first, state)
                steps >>= 1
                first += bits
            return state

        return leap


def _times(columns: tuple[int, ...], place: int, state: int) -> int:
    result = 0
    while state:
        result ^= columns[place] & -(state & 1)
        state >>= 1
        place += 1
    return result
