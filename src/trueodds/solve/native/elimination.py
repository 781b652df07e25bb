"""Runs the elimination kernel over a graph's blocks: gives it room, and hands crowded blocks to a Core."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, GaveUpError
from trueodds.solve.cores import Core, Moves
from trueodds.solve.kernels import Array
from trueodds.solve.native import pivoting
from trueodds.solve.native.graph import Graph
from trueodds.solve.native.heaps import Heap
from trueodds.solve.native.pivoting import SKIPPED, Factors, Workspace

#: Entries added to one block, at 36 bytes each.
_MOST_FILL = 40_000_000
_NEVER = 2**62


class Remainder(NamedTuple):
    """The states of a block that elimination left, and their solver."""

    states: Array
    core: Core


class Elimination:
    def __init__(self, graph: Graph, cuts: Array) -> None:
        """`cuts` has for each block UNCUT, SKIPPED, or a state the return to which counts as leaving."""
        self._graph = graph
        self.remainders: dict[int, Remainder] = {}
        sizes = np.diff(graph.blocks).ravel()[cuts != SKIPPED]
        steps, largest = int(sizes.sum()), int(sizes.max(initial=0))
        self.largest = largest
        # Pages that are never written take no memory, so the first guess at the room is generous.
        room = min(32 * steps, _MOST_FILL)
        self.factors = Factors(
            np.zeros((len(cuts), 2), np.int64),
            np.empty(steps, np.int32),
            np.empty(steps),
            np.zeros(2 * steps + 1, np.int64),
            np.empty(room, np.int32),
            np.empty(room),
        )
        self._work = Workspace(
            np.zeros(pivoting.COUNTERS, np.int64),
            np.zeros(graph.states, np.int32),
            np.empty((largest, pivoting.NODE_COLUMNS), np.int64),
            np.empty(largest),
            Heap(np.empty(largest, np.int64), np.empty(largest, np.int32), np.empty(largest, np.int32)),
            np.empty((room, 4), np.int32),
            np.empty(room),
        )
        if steps:
            self._run(cuts)
        del self._work

    def _run(self, cuts: Array) -> None:
        graph, counters = self._graph, self._work.counters
        counters[pivoting.LARGEST_DENSE] = plan.LARGEST_DENSE_CORE
        while True:
            stop = pivoting.eliminate(graph.rows, graph.order, graph.blocks, cuts, self._work, self.factors)
            if stop == pivoting.FINISHED:
                return
            if stop == pivoting.UNDERFLOWED:
                raise GaveUpError
            graph.check_memory()
            overfull = counters[pivoting.ENTRIES] > _MOST_FILL + len(graph.targets)
            if stop == pivoting.CROWDED or overfull:
                self._hand_over(last_resort=bool(overfull))
            elif stop == pivoting.FULL:
                self._make_room()

    def _make_room(self) -> None:
        work, made = self._work, self.factors
        entries, factored, needed = work.counters[[pivoting.ENTRIES, pivoting.FACTORED, pivoting.NEEDED]]
        if entries + needed > len(work.chances):
            links, chances = (_enlarged(array, entries, needed) for array in (work.links, work.chances))
            self._work = work._replace(links=links, chances=chances)
        if factored + needed > len(made.values):
            others, values = (_enlarged(array, factored, needed) for array in (made.others, made.values))
            self.factors = made._replace(others=others, values=values)

    def _hand_over(self, last_resort: bool) -> None:
        counters = self._work.counters
        states, moves, leaks = self._remainder()
        core: Core | None
        if plan.core_method(len(states), DOUBLE) == "dense":
            from trueodds.solve.dense import DenseCore

            core = DenseCore(moves, leaks)
        else:
            from trueodds.solve.iteration import iterated_core

            core = iterated_core(moves, leaks, patient=last_resort)
        if core is not None:
            self.remainders[int(counters[pivoting.BLOCK])] = Remainder(states, core)
            counters[pivoting.LEFT] = 0
        elif last_resort:
            raise GaveUpError
        else:
            counters[pivoting.BUSY] = _NEVER

    def _remainder(self) -> tuple[Array, Moves, list[float]]:
        work = self._work
        block, size, entries = work.counters[[pivoting.BLOCK, pivoting.SIZE, pivoting.ENTRIES]]
        left = work.heap.places[:size] >= 0
        sources, targets = work.links[:entries, pivoting.SOURCE], work.links[:entries, pivoting.TARGET]
        alive = (sources >= 0) & (targets >= 0)
        place = np.cumsum(left, dtype=np.int32) - 1
        moves = Moves(place[sources[alive]], place[targets[alive]], work.chances[:entries][alive])
        first, stop = self._graph.blocks[block]
        return self._graph.order[first:stop][left], moves, work.leaks[:size][left].tolist()


def _enlarged(array: Array, used: int, needed: int) -> Array:
    larger = np.empty((3 * (used + needed) // 2, *array.shape[1:]), array.dtype)
    larger[:used] = array[:used]
    return larger
