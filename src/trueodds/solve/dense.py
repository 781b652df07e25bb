"""Dense elimination in doubles that never subtracts, a block at a time so that BLAS does the work."""

from __future__ import annotations

import numpy as np

from trueodds.solve.arithmetic import SMALLEST_TRUSTED, GaveUpError
from trueodds.solve.cores import Moves

_BLOCK = 64


class DenseCore:
    def __init__(self, moves: Moves, leaks: list[float]) -> None:
        size = len(leaks)
        # Ends up with the shares onward above the diagonal, and the chances inward below. The last column leaks.
        table = np.zeros((size, size + 1))
        np.add.at(table, (moves.sources, moves.targets), moves.chances)
        table[:, size] = leaks
        self._pivots = np.empty(size)
        for first in range(0, size, _BLOCK):
            last = min(first + _BLOCK, size)
            for state in range(first, last):
                later, block = slice(state + 1, None), slice(first, state)
                table[state, later] += table[state, block] @ table[block, later]
                table[later, state] += table[later, block] @ table[block, state]
                self._pivots[state] = table[state, later].sum()
                if self._pivots[state] < SMALLEST_TRUSTED:
                    raise GaveUpError
                table[state, later] /= self._pivots[state]
            table[last:, last:] += table[last:, first:last] @ table[first:last, last:]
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
