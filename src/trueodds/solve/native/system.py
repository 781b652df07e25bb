"""A large chain's linear equations in doubles."""

from __future__ import annotations

import numpy as np

from trueodds.solve.arithmetic import SMALLEST_TRUSTED, GaveUpError
from trueodds.solve.kernels import Array
from trueodds.solve.native import passes
from trueodds.solve.native.elimination import Elimination
from trueodds.solve.native.graph import Graph
from trueodds.solve.native.pivoting import SKIPPED, UNCUT


class LargeSystem:
    """Its vectors are laid out as those of `solve.system.System`."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        if graph.weights.dtype.kind == "f":
            self._require_ways_out()
        cuts = np.where(graph.closed, SKIPPED, UNCUT)
        if graph.yielding.any():
            # The first state found is likely to be a common one, which keeps the visits per return to it in range.
            states, blocks = graph.settled
            firsts = np.minimum.reduceat(states, np.flatnonzero(np.diff(blocks, prepend=-1)))
            cuts[graph.yielding] = firsts[graph.yielding[graph.closed]]
        self._cuts = cuts
        self._elimination = Elimination(graph, cuts)

    def vector(self) -> Array:
        return np.zeros(self.graph.states + 1 + self.graph.ends)

    def forward(self, flow: Array) -> Array:
        """Turns mass put in into expected visits, in place. Closed components and ends keep what arrives there."""
        return self._forward(flow, ~self.graph.closed)

    def stationary(self) -> Array:
        """The visits to each state of a closed component that yields, per visit to its first."""
        flow = self.vector()
        flow[self._cuts[self.graph.yielding]] = 1
        return self._forward(flow, self.graph.yielding)

    def backward(self, values: Array) -> Array:
        """Turns gains per visit into the expected sum from each state on, in place. Closed components keep theirs."""
        graph, after = self.graph, len(self.graph.blocks)
        if not len(graph.blocks):
            passes.pass_back(graph.rows, graph.order, values)
            return values
        given = graph.rows, graph.order, self._cycles(~graph.closed), values
        for block, (states, core) in reversed(self._elimination.remainders.items()):
            if not graph.closed[block]:
                passes.backward(*given, after, block)
                values[states], after = core.backward(values[states].tolist()), block
        passes.backward(*given, after, -1)
        return values

    def _forward(self, flow: Array, wanted: Array) -> Array:
        graph, after = self.graph, -1
        if graph.components.order is None:
            passes.pass_on_in_turn(graph.rows, passes.Sums.of(flow))
            return flow
        if not len(graph.blocks):
            passes.pass_on(graph.rows, graph.order, passes.Sums.of(flow))
            return flow
        given = graph.rows, graph.order, self._cycles(wanted), passes.Sums.of(flow)
        for block, (states, core) in self._elimination.remainders.items():
            if wanted[block]:
                passes.forward(*given, after, block)
                flow[states], after = core.forward(flow[states].tolist()), block
        passes.forward(*given, after, len(graph.blocks))
        return flow

    def _cycles(self, wanted: Array) -> passes.Cycles:
        return passes.Cycles(self.graph.blocks, wanted, self._elimination.factors, np.empty(self._elimination.largest))

    def _require_ways_out(self) -> None:
        """Dividing by a chance of leaving that has underflowed would magnify its error."""
        graph = self.graph
        if graph.weights.min() < SMALLEST_TRUSTED:
            sources = graph.sources
            leaving = np.bincount(sources, graph.weights * (graph.targets != sources))
            leaving[graph.settled[0]] = 1
            if leaving.min() < SMALLEST_TRUSTED:
                raise GaveUpError
