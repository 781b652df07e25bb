"""Direct indexing: where a model's states fill a box fairly well, their columns are the digits of a place in an array.

Each place in the code has its own box. It holds all that has been seen there, with room to grow.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from trueodds.engine.native.assembly import MASK
from trueodds.engine.native.kernel import Extent
from trueodds.engine.native.machine import Words

_LEAST, _MOST = -(1 << 63), (1 << 63) - 1
_SPARE_STEPS = 2


class Range(NamedTuple):
    """One side of a box, laid out as a `kernel.Side`."""

    low: int
    size: int
    step: int

    @property
    def high(self) -> int:
        return self.low + ((self.size - 1) << self.step)


def _range_round(least: int, most: int, varying: int, old: Range | None) -> Range:
    """Half as much again is added at each end that has been passed."""
    step = (varying & -varying).bit_length() - 1 if varying else 0
    if old is None or not varying:
        return Range(least, ((most - least) >> step) + 1, step)
    spare = (((most - least) >> step) // 2 + _SPARE_STEPS) << step
    low = max(least - spare, _LEAST + (least & ((1 << step) - 1))) if least < old.low else old.low
    high = min(most + spare, _MOST) if most > old.high else old.high
    return Range(low, ((high - low) >> step) + 1, step)


class Boxes:
    def __init__(self, places: int, columns: int) -> None:
        self.extents: Words = np.tile(np.array([_MOST, _LEAST, 0, 0], np.int64), (places, columns, 1))
        self._ranges: dict[int, list[Range]] = {}

    def grow(self, states: Words) -> None:
        """To hold the extents, and these states too, which are a row each."""
        for part, join in ((Extent.LEAST, np.minimum), (Extent.MOST, np.maximum), (Extent.ONES, np.bitwise_or)):
            join.at(self.extents[:, :, part], states[:, 0], states)
        np.bitwise_or.at(self.extents[:, :, Extent.ZEROS], states[:, 0], ~states)
        for place in np.flatnonzero(self.extents[:, 0, Extent.MOST] >= 0).tolist():
            extents, olds = self.extents[place, 1:].tolist(), self._ranges.get(place)
            self._ranges[place] = [
                _range_round(least, most, ones & zeros & MASK, olds[column] if olds else None)
                for column, (least, most, ones, zeros) in enumerate(extents)
            ]

    @property
    def volume(self) -> int:
        return sum(math.prod(side.size for side in sides) for sides in self._ranges.values())

    def corners(self) -> Words:
        """Two states for each box, between which all its others lie."""
        ends = [
            zip((place, place), *((side.low, side.high) for side in sides), strict=True)
            for place, sides in self._ranges.items()
        ]
        return np.array([corner for pair in ends for corner in pair], np.int64).reshape(-1, self.extents.shape[1])

    def table(self) -> Words:
        """As `Task.BOXES`."""
        table, start = np.zeros((*self.extents.shape[:2], len(Range._fields)), np.int64), 0
        for place, sides in self._ranges.items():
            table[place] = [(start, 1, 0), *sides]
            start += math.prod(side.size for side in sides)
        return table
