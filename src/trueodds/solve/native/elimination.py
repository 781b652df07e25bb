"""Runs the elimination kernel over a graph's blocks: gives it room, and hands crowded blocks to another method."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from trueodds.solve import plan
from trueodds.solve.arithmetic import GaveUpError
from trueodds.solve.cores import Core, Moves
from trueodds.solve.kernels import Array
from trueodds.solve.native import pivoting
from trueodds.solve.native.buckets import KEY, Buckets
from trueodds.solve.native.fronts import Fronts
from trueodds.solve.native.graph import Graph
from trueodds.solve.native.ordering import Ordering
from trueodds.solve.native.pivoting import SKIPPED, Factors, Workspace

#: Entries that one block may hold beyond its edges, at 24 bytes each.
_MOST_FILL = 40_000_000
#: Entries are numbered in 32 bits.
_MOST_ENTRIES = 2**31 - 1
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
        steps, self.largest = int(sizes.sum()), int(sizes.max(initial=0))
        # Pages that are never written take no memory, so the first guess at the room is generous.
        room = min(32 * steps, max(_MOST_FILL, 2 * len(graph.targets)), _MOST_ENTRIES)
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
            np.empty((self.largest, pivoting.NODE_COLUMNS), np.int32),
            np.empty(self.largest),
            Buckets.of(self.largest, pivoting.KEYS),
            np.empty((room, 4), np.int32),
            np.empty(room),
        )
        if steps:
            self._run(cuts)
        del self._work

    def _run(self, cuts: Array) -> None:
        graph, counters = self._graph, self._work.counters
        counters[[pivoting.FIRST_BUSY, pivoting.WORTH]] = plan.CROWDED_FOR_FRONTS, plan.WORTH_FRONTS
        while True:
            stop = pivoting.eliminate(graph.rows, graph.order, graph.blocks, cuts, self._work, self.factors)
            if stop == pivoting.FINISHED:
                return
            if stop == pivoting.UNDERFLOWED:
                raise GaveUpError
            graph.check_memory()
            if counters[pivoting.ENTRIES] > _MOST_FILL + 2 * len(graph.targets):
                if not self._iterate(*self._remainder(), patient=True):
                    raise GaveUpError
            elif stop == pivoting.CROWDED:
                self._hand_over()
            elif stop == pivoting.FULL:
                self._make_room_for_links(int(counters[pivoting.NEEDED]))
                self._make_room_for_factors(int(counters[pivoting.NEEDED]))

    def _make_room_for_links(self, needed: int) -> None:
        work, used = self._work, int(self._work.counters[pivoting.ENTRIES])
        if used + needed > _MOST_ENTRIES:
            raise GaveUpError
        if used + needed > len(work.chances):
            room = min(3 * (used + needed) // 2, _MOST_ENTRIES)
            links, chances = (_enlarged(array, used, room) for array in (work.links, work.chances))
            self._work = work._replace(links=links, chances=chances)

    def _make_room_for_factors(self, needed: int) -> None:
        made, used = self.factors, int(self._work.counters[pivoting.FACTORED])
        if used + needed > len(made.values):
            others, values = (_enlarged(array, used, 2 * used + needed) for array in (made.others, made.values))
            self.factors = made._replace(others=others, values=values)

    def _hand_over(self) -> None:
        """If nothing suits the states that are left, sparse elimination goes on."""
        counters, (states, moves, leaks) = self._work.counters, self._remainder()
        ordering = Ordering(moves.sources, moves.targets, len(states), self._graph.check_memory)
        if not ordering.is_within(plan.work_for_quick_fronts(len(moves.chances))):
            if counters[pivoting.BUSY] < plan.CROWDED_FOR_ITERATION:
                counters[pivoting.BUSY] = plan.CROWDED_FOR_ITERATION
                return
            if self._iterate(states, moves, leaks, patient=False):
                return
            if not ordering.is_within(plan.MOST_WORK_FOR_FRONTS):
                counters[pivoting.BUSY] = _NEVER
                return
        fronts = Fronts(ordering.tree(), moves)
        del ordering
        self._make_room_for_factors(fronts.entries)
        fronts.eliminate(states, leaks, self.factors, counters, self._graph.check_memory)
        self._finish_block()

    def _iterate(self, states: Array, moves: Moves, leaks: Array, *, patient: bool) -> bool:
        from trueodds.solve.iteration import iterated_core

        counters = self._work.counters
        if (core := iterated_core(moves, leaks.tolist(), patient=patient)) is not None:
            self.remainders[int(counters[pivoting.BLOCK])] = Remainder(states, core)
            self._finish_block()
        return core is not None

    def _finish_block(self) -> None:
        self._work.counters[[pivoting.LEFT, pivoting.ENTRIES]] = 0
        self._work.queue.firsts.fill(-1)

    def _remainder(self) -> tuple[Array, Moves, Array]:
        work = self._work
        block, size, entries = work.counters[[pivoting.BLOCK, pivoting.SIZE, pivoting.ENTRIES]]
        left = work.queue.members[:size, KEY] >= 0
        sources, targets = work.links[:entries, pivoting.SOURCE], work.links[:entries, pivoting.TARGET]
        alive = (sources >= 0) & (targets >= 0)
        place = np.cumsum(left, dtype=np.int32) - 1
        moves = Moves(place[sources[alive]], place[targets[alive]], work.chances[:entries][alive])
        first, stop = self._graph.blocks[block]
        return self._graph.order[first:stop][left], moves, work.leaks[:size][left]


def _enlarged(array: Array, used: int, room: int) -> Array:
    larger = np.empty((room, *array.shape[1:]), array.dtype)
    larger[:used] = array[:used]
    return larger
