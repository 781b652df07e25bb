"""Steps made of shifts and exclusive ors, as in xorshift and linear-feedback shift registers."""

from __future__ import annotations

from dataclasses import dataclass

from trueodds.consoles.leaping import LONGEST_LEAP, Leap, Leaping, Step


@dataclass(frozen=True)
class ShiftRegister(Leaping):
    """A matrix of bits: the next state is the exclusive or of what each set bit would lead to alone."""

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
