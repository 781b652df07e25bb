"""Linear congruential steps, and leaps over many of them at once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from trueodds.consoles.leaping import Leap, Leaping, Step

#: A leap takes the number of steps a byte at a time.
_LEAP_BYTES = 8


@dataclass(frozen=True)
class Congruential(Leaping):
    """s becomes (multiplier * s + increment) % modulus."""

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
