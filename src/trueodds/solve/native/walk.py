"""The chance of each total of a large chain's counter, lowest first, in machine code."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, Meter
from trueodds.solve.kernels import Array
from trueodds.solve.lattice import COUNTED, LOST
from trueodds.solve.native.graph import Graph, spans
from trueodds.solve.native.lattice import LargeLattice
from trueodds.solve.native.levels import Moves, leave_traces, step_on
from trueodds.solve.native.system import LargeSystem
from trueodds.solve.table import Rows
from trueodds.solve.walk import LongWalkError, Stretch

_MICROSECONDS_AN_EDGE, _MICROSECONDS_A_LEVEL = 0.003, 10
#: The kernel comes back so often, to let Ctrl-C through and to have its pace judged.
_LEVELS_A_CALL, _WORK_A_CALL = 1_000, 3_000_000


class LargeTable(Rows):
    def __init__(self, lattice: LargeLattice) -> None:
        self._lattice = lattice
        super().__init__(lattice, DOUBLE)

    @cached_property
    def _walker(self) -> LargeWalk:
        return LargeWalk(self._lattice)

    def _whole(self) -> float:
        return float(self._walker.counted_from[0])

    def _jump(self, level: int) -> None:
        if level > self._reached:
            self.reach(level)
            self._walk(level)


class LargeWalk:
    def __init__(self, lattice: LargeLattice) -> None:
        self._lattice, graph = lattice, lattice.graph
        self.meter = Meter(DOUBLE)
        self._moves = Moves.of(graph.starts, graph.targets, graph.chances(), lattice.steps)
        self._pending = np.zeros((int(lattice.steps.max()) + 1, graph.states + 2))
        self._windows = np.tile([graph.states, 0], (len(self._pending), 1))
        self._pending[0, 0], self._windows[0] = 1, (0, 1)
        self._level = 0
        #: The level and the work spent when the pace was last judged.
        self._judged = 0, 0.0
        self._involved, self._within = _moves_within_a_level(graph, lattice.steps)

    def advance(self, level: int) -> Stretch:
        rows = []
        # Going a little further than asked spreads the cost of summing the rest.
        last = min(max(level, self._level + 4), self._lattice.last_level)
        while self._level <= last:
            slot = self._level % len(self._pending)
            work = self._spread(slot)
            counted = np.empty(1 if self._within else int(min(last + 1 - self._level, _LEVELS_A_CALL)))
            levels, edges = step_on(self._moves, slot, self._pending.ravel(), self._windows, counted, _WORK_A_CALL)
            rows += [row for row in enumerate(counted[:levels].tolist(), self._level) if row[1]]
            self._level += levels
            self.meter.spend(levels * _MICROSECONDS_A_LEVEL + (work + edges) * _MICROSECONDS_AN_EDGE)
            if self.meter.spent > self._judged[1] + plan.TRIAL_OF_NATIVE_TABLE:
                self._require_within_reach(last)
        return Stretch(rows, math.inf if last == self._lattice.last_level else last)

    def rest(self) -> float:
        return math.fsum(
            masses[first:stop] @ self.counted_from[first:stop] + masses[COUNTED]
            for masses, (first, stop) in zip(self._pending, self._windows, strict=True)
        )

    @cached_property
    def counted_from(self) -> Array:
        """The chance of being counted in the end, from each state."""
        graph = self._lattice.graph
        if not graph.reached[~LOST]:
            return np.ones(graph.states)
        system = LargeSystem(graph)
        values = system.vector()
        values[COUNTED] = 1
        return system.backward(values)[: graph.states]

    def _require_within_reach(self, last: float) -> None:
        """Mass never quite leaves a cycle that counts, so the work there does not fall."""
        (level, spent), self._judged = self._judged, (self._level, self.meter.spent)
        pace = min((self.meter.spent - spent) / (self._level - level), self._lasting_work * _MICROSECONDS_AN_EDGE)
        if self.meter.spent + pace * (last - self._level) > DOUBLE.budget:
            raise LongWalkError

    @cached_property
    def _lasting_work(self) -> int:
        """The states and edges of the cycles that count."""
        graph = self._lattice.graph
        if self._lattice.last_level < math.inf or not len(graph.blocks):
            return 0
        own = graph.ranks[graph.sources]
        within = (graph.targets >= 0) & (graph.ranks[np.maximum(graph.targets, 0)] == own)
        counts = np.zeros(graph.states, np.bool_)
        counts[own[within & (self._lattice.steps > 0)]] = True
        return int(counts[graph.ranks].sum() + counts[own].sum())

    def _spread(self, slot: int) -> int:
        """Turns a level's arrivals into visits, through the edges that count nothing. Gives the work done."""
        window, involved = self._windows[slot], self._involved
        if self._within is None or window[1] <= involved[0] or window[0] > involved[-1]:
            return 0
        graph, flow = self._within.graph, self._within.vector()
        flow[: graph.states] = self._pending[slot, involved]
        leave_traces(graph.starts, graph.targets, graph.order, graph.blocks, self._within.forward(flow))
        self._pending[slot, involved] = flow[: graph.states]
        window[:] = min(window[0], involved[0]), max(window[1], involved[-1] + 1)
        return 3 * len(graph.targets)


def _moves_within_a_level(graph: Graph, steps: Array) -> tuple[Array, LargeSystem | None]:
    """The states at either end of an edge that counts nothing, and their equations. All other edges leave those."""
    free = np.flatnonzero((steps == 0) & (graph.targets >= 0))
    marks = np.zeros(graph.states, np.bool_)
    marks[graph.targets[free]] = marks[np.searchsorted(graph.starts, free, "right") - 1] = True
    involved = np.flatnonzero(marks)
    if not len(involved):
        return involved, None
    firsts, stops = graph.starts[involved], graph.starts[involved + 1]
    edges = spans(firsts, stops)
    targets, places = graph.targets[edges], np.cumsum(marks, dtype=np.int32) - 1
    targets = np.where((steps[edges] == 0) & (targets >= 0), places[np.maximum(targets, 0)], -1).astype(np.int32)
    starts = np.concatenate([[0], np.cumsum(stops - firsts)])
    within = Graph(starts, targets, graph.weights[edges], graph.totals[involved], 1, graph.check_memory)
    return involved, LargeSystem(within)
