"""Linear congruential steps, and leaps over many of them at once.

The functions made here are in the model language. They keep within 63 bits wherever the modulus allows, so that
they can run as machine code.
"""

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
        apply, multiplier, increment = _applier(self.modulus), self._factor, self.increment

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
        multipliers, increments = tuple(each._factor for each in table), tuple(each.increment for each in table)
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

    @property
    def _factor(self) -> int:
        """The multiplier, made negative where that keeps its product with a 32-bit state within 63 bits."""
        return self.multiplier - 2**32 if self.modulus == 2**32 and self.multiplier >= 2**31 else self.multiplier


def _applier(modulus: int) -> Callable[[int, int, int], int]:
    mask, bits = modulus - 1, modulus.bit_length() - 1
    half = (bits + 1) // 2
    low_mask, high_mask = (1 << half) - 1, mask >> half

    def by_remainder(state: int, multiplier: int, increment: int) -> int:
        return (state * multiplier + increment) % modulus

    def by_mask(state: int, multiplier: int, increment: int) -> int:
        return (state * multiplier + increment) & mask

    def by_halves(state: int, multiplier: int, increment: int) -> int:
        low, low_factor = state & low_mask, multiplier & low_mask
        middle = (low * (multiplier >> half) + (state >> half) * low_factor) & high_mask
        return (low * low_factor + (middle << half) + increment) & mask

    if modulus & mask:
        return by_remainder
    return by_halves if 32 < bits <= 60 else by_mask
