"""The table of a small chain's counter, thousands of rows at a time.

The matrix P advances the counter one level. The rows that follow a vector of masses are its products with r, P r,
P^2 r and so on, where r reads off one chance. Those columns are made once, by doubling, and serve every block.
"""

from __future__ import annotations

from collections.abc import Iterator
from decimal import localcontext
from typing import Any, NamedTuple

import numpy as np

from trueodds.solve.arithmetic import WIDE, WIDE_CONTEXT
from trueodds.solve.lattice import Lattice
from trueodds.solve.scaled import DIGITS, Scaled
from trueodds.solve.squaring import EARLIER, LATEST, Squaring
from trueodds.solve.walk import Stepper

_DOUBLINGS = 12
_BLOCK = 2**_DOUBLINGS
#: No row of a table without end is certain, however it is rounded.
_ALMOST_ONE = 1 - 10 ** (1 - DIGITS)


class Block(NamedTuple):
    """The levels that can happen, each with the chance of it, of no more, and of more."""

    levels: Any
    at: Scaled
    up_to: Scaled
    above: Scaled


def blocks(lattice: Lattice, first: int, last: int) -> Iterator[Block]:
    """For a lattice with no last level."""
    with localcontext(WIDE_CONTEXT):
        squaring = Squaring(Stepper(lattice, WIDE))
        size, one = len(squaring.rows), WIDE.one
        masses = Scaled.matrix([squaring.masses_after(first + 1)], size)
    readings: list[dict[int, Any]] = [{2: squaring.counted_from.get(slot, WIDE.zero)} for slot in range(size)]
    readings[LATEST], readings[EARLIER] = {0: one, 1: one}, {1: one}
    power, columns = Scaled.matrix(squaring.rows, size), Scaled.matrix(readings, 3)
    for _ in range(_DOUBLINGS):
        power, columns = power @ power, columns.beside(power @ columns)
    whole = float(squaring.counted_from[squaring.start])
    for level in range(first, last + 1, _BLOCK):
        read, masses = (masses @ columns)[0, : 3 * (last + 1 - level)], masses @ power
        (possible,) = np.nonzero(read.mantissas[::3])
        if len(possible):
            at, up_to, above = (read[3 * possible + reading] for reading in range(3))
            # The larger tail is better known from the smaller.
            up_to = up_to.replaced(above.doubles() < whole / 2, whole - above.doubles())
            yield Block(level + possible, *map(_uncertain, (at, up_to, above)))


def _uncertain(chances: Scaled) -> Scaled:
    return chances.replaced(chances.doubles() > _ALMOST_ONE, _ALMOST_ONE)
