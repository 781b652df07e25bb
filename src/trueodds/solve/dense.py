"""Dense elimination in doubles that never subtracts, a block at a time so that BLAS does the work."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from trueodds.solve.arithmetic import SMALLEST_TRUSTED, GaveUpError
from trueodds.solve.cores import Moves

_BLOCK = 64
#: So many rows are updated at once, which keeps the product small.
_STRIP = 256


def remove_first(table: NDArray[np.float64], pivots: NDArray[np.float64]) -> None:
    """Removes a state for each of `pivots`, and fills those in. The last column leaks, and the diagonal is never read.

    A removed state is left with its shares onward to the right of the diagonal, and its chances inward below it.
    """
    for first in range(0, len(pivots), _BLOCK):
        last = min(first + _BLOCK, len(pivots))
        for state in range(first, last):
            later, block = slice(state + 1, None), slice(first, state)
            row, column = table[state, later], table[later, state]
            row += table[state, block] @ table[block, later]
            column += table[later, block] @ table[block, state]
            pivots[state] = pivot = row.sum()
            if pivot < SMALLEST_TRUSTED:
                raise GaveUpError
            row /= pivot
        for top in range(last, len(table), _STRIP):
            strip = table[top : top + _STRIP]
            strip[:, last:] += strip[:, first:last] @ table[first:last, last:]


class DenseCore:
    def __init__(self, moves: Moves, leaks: list[float]) -> None:
        size = len(leaks)
        table = np.zeros((size, size + 1))
        np.add.at(table, (moves.sources, moves.targets), moves.chances)
        table[:, size] = leaks
        self._pivots = np.empty(size)
        remove_first(table, self._pivots)
        self._table = table[:, :size]

    def forward(self, arrivals: list[float]) -> list[float]:
        table, flow = self._table, np.array(arrivals)
        with np.errstate(all="ignore"):
            for state in range(len(flow)):
                flow[state + 1 :] += flow[state] * table[state, state + 1 :]
            for state in reversed(range(len(flow))):
                flow[state] /= self._pivots[state]
                flow[:state] += flow[state] * table[state, :state]
        return list(map(float, flow))

    def backward(self, gains: list[float]) -> list[float]:
        table, values = self._table, np.array(gains)
        with np.errstate(all="ignore"):
            for state in range(len(values)):
                values[state] = (values[state] + table[state, :state] @ values[:state]) / self._pivots[state]
            for state in reversed(range(len(values))):
                values[state] += table[state, state + 1 :] @ values[state + 1 :]
        return list(map(float, values))
