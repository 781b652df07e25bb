"""Absorption in machine code: the chance of each way for a large chain to end."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from trueodds.chain import Chain
from trueodds.solve.absorption import LONGEST_PLAY, Absorption, Moments
from trueodds.solve.arithmetic import DOUBLE, SMALLEST_TRUSTED, GaveUpError, Value
from trueodds.solve.kernels import Array
from trueodds.solve.native.graph import Graph, whole_or_objects
from trueodds.solve.native.passes import Sums, add_rewards
from trueodds.solve.native.system import LargeSystem


class LargeAbsorption(Absorption):
    def __init__(self, chain: Chain, graph: Graph) -> None:
        self._chain, self._system = chain, LargeSystem(graph)
        self._known: dict[int, tuple[Moments, Moments]] = {}
        flow = self._system.vector()
        flow[0] = 1
        self._visits = self._system.forward(flow)
        super().__init__(DOUBLE, self._visits[graph.states :].tolist(), len(chain.ends))
        with np.errstate(all="ignore"):
            self._note_visits([float(self._visits.sum())])
            states, blocks = graph.settled
            chances = np.bincount(blocks, self._visits[states], len(graph.blocks))
            self._stuck = chances[graph.closed & ~graph.yielding].tolist()
            if graph.yielding.any():
                self._share_out(chances)

    def counter_moments(self, highest: int) -> tuple[Moments, Moments]:
        if highest not in self._known:
            self._known[highest] = self._signed_and_sizes(highest)
        return self._known[highest]

    def _signed_and_sizes(self, highest: int) -> tuple[Moments, Moments]:
        assert self._chain.rewards is not None
        rewards = whole_or_objects(self._chain.rewards)
        rewards = rewards.astype(np.float64) if rewards.dtype == object else rewards
        self._rule_out_hidden_totals()
        signed = self._moments(rewards, highest)
        if rewards.min() < 0 < rewards.max():
            return signed, self._moments(np.abs(rewards, dtype=np.float64), highest)
        return signed, signed

    def _moments(self, rewards: Array, highest: int) -> Moments:
        system, graph, moments = self._system, self._system.graph, [self._visits]
        for power in range(1, highest + 1):
            flow = system.vector()
            add_rewards(graph.rows, rewards, self._visits, moments[-1], power, Sums.of(flow))
            if power == highest and graph.reached.sum() == 1 and not graph.closed.any() and not self._chain.frontier:
                # All of it comes to the one end, which spares a solve.
                flow[~graph.reached.argmax()] = flow.sum()
                moments.append(flow)
            else:
                moments.append(system.forward(flow))
        return [moment[graph.states :].tolist() for moment in moments]

    def _rule_out_hidden_totals(self) -> None:
        """A state too unlikely for a double still counts towards a mean if play lasts long enough from there."""
        states = self._system.graph.states
        if self._visits[:states].min() < SMALLEST_TRUSTED:
            steps = self._system.vector()
            steps[:states] = 1
            with np.errstate(all="ignore"):
                if not self._system.backward(steps).sum() < LONGEST_PLAY:
                    raise GaveUpError

    def _share_out(self, chances: Array) -> None:
        graph, visits = self._system.graph, self._system.stationary()
        assert graph.yields is not None
        edges, sources, blocks = graph.settled_yields
        rates = visits[sources] * (graph.weights[edges] / graph.totals[sources])
        states, blocks_of_states = graph.settled
        lengths = np.bincount(blocks_of_states, visits[states])
        for first, stop in pairwise([*np.flatnonzero(np.diff(blocks, prepend=-1)).tolist(), len(blocks)]):
            ends, places = np.unique(graph.yields[edges[first:stop]], return_inverse=True)
            by_end: dict[int, Value] = dict(
                zip(ends.tolist(), np.bincount(places, rates[first:stop]).tolist(), strict=True)
            )
            self._settle(float(chances[blocks[first]]), by_end, [float(lengths[blocks[first]])])
