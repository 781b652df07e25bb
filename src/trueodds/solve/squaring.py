"""The chance of one far total of a counter, by repeated squaring of the matrix that advances it one level."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from trueodds.solve.arithmetic import Meter, Value
from trueodds.solve.lattice import COUNTED, LOST
from trueodds.solve.walk import Stepper

# The first coordinates: counted at the latest level, counted before it, and never to be counted.
LATEST, EARLIER, LOST_SLOT = range(3)


class Split(NamedTuple):
    """The chance of a lower level, this level, and a higher one."""

    below: Value
    at: Value
    above: Value


class Squaring:
    """The other coordinates are the mass that arrives at a state after a given delay."""

    def __init__(self, stepper: Stepper) -> None:
        self._arithmetic = arithmetic = stepper.arithmetic
        self._meter = Meter(arithmetic)
        self._is_unbounded = stepper.lattice.last_level == math.inf
        slots = [(state, delay) for state, longest in stepper.lattice.delays.items() for delay in range(longest)]
        place = {slot: index for index, slot in enumerate(slots, 3)}
        rows = [{EARLIER: arithmetic.one}, {EARLIER: arithmetic.one}, {LOST_SLOT: arithmetic.one}]
        for state, delay in slots:
            if delay:
                rows.append({place[state, delay - 1]: arithmetic.one})
                continue
            onward = stepper.step({state: arithmetic.one}, self._meter)
            rows.append(
                {
                    place[target, step - 1] if step else {COUNTED: LATEST, LOST: LOST_SLOT}[target]: mass
                    for step, masses in onward.items()
                    for target, mass in masses.items()
                }
            )
        self.rows, self.start = rows, place[0, 0]
        self.counted_from = {index: stepper.counted_from[state] for (state, _), index in place.items()}
        self._powers: list[Any] = [dense(rows) if arithmetic.kind == "double" else rows]

    def split(self, level: int) -> Split:
        masses = self.masses_after(level + 1)
        zero = self._arithmetic.zero
        above = self._arithmetic.sum(mass * self.counted_from.get(index, zero) for index, mass in masses.items())
        return Split(masses.get(EARLIER, zero), masses.get(LATEST, zero), above)

    def masses_after(self, levels: int) -> dict[int, Value]:
        while len(self._powers) < levels.bit_length():
            if self._arithmetic.exact and self._is_unbounded:
                self._meter.expect(self._cost_of_last_square(levels.bit_length() - len(self._powers)))
            self._powers.append(self._squared(self._powers[-1]))
        first, *others = [power for bit, power in enumerate(self._powers) if levels >> bit & 1]
        masses = first[self.start]
        if self._arithmetic.kind == "double":
            for power in others:
                masses = masses @ power
            return dict(enumerate(masses.tolist()))
        for power in others:
            masses = self._times(masses, power)
        return dict(masses)

    def _cost_of_last_square(self, squarings: int) -> float:
        """Each one doubles the length of the fractions."""
        matrix = self._powers[-1]
        entries = [(index, chance.denominator.bit_length()) for row in matrix for index, chance in row.items()]
        bits = sum(length for _, length in entries) / len(entries)
        # Python's own gcd takes quadratic time.
        each = (bits * 2 ** min(squarings, 64) / 1000) ** (1.5 if self._arithmetic.flint else 2)
        return float(sum(len(matrix[index]) for index, _ in entries) * (2 + 2 * each))

    def _squared(self, matrix: Any) -> Any:
        if self._arithmetic.kind != "double":
            if self._arithmetic.exact:
                # Giving up beforehand spares every later question the same costly square.
                self._meter.check_size(2 * max(x.denominator.bit_length() for row in matrix for x in row.values()))
            return [self._times(row, matrix) for row in matrix]
        return stochastic(matrix @ matrix)

    def _times(self, masses: dict[int, Value], matrix: list[dict[int, Value]]) -> dict[int, Value]:
        product: dict[int, Value] = {}
        for index, mass in masses.items():
            for target, chance in matrix[index].items():
                product[target] = product[target] + mass * chance if target in product else mass * chance
            self._meter.charge(len(matrix[index]), product[target])
        return product


def stochastic(matrix: Any) -> Any:
    """Rows that sum to 1 stop the rounding error from doubling with every squaring."""
    return matrix / matrix.sum(axis=1, keepdims=True)


def dense(rows: list[dict[int, float]]) -> Any:
    import numpy as np

    matrix = np.zeros((len(rows), len(rows)))
    for index, row in enumerate(rows):
        matrix[index, list(row)] = list(row.values())
    return matrix
