"""A large chain as arrays, and what follows from its edges alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from trueodds.chain import Amount, Chain
from trueodds.solve.graph import Shape
from trueodds.solve.kernels import Array
from trueodds.solve.native.components import Components, mark_leading, sort_states
from trueodds.solve.native.levels import leave_traces


class Graph:
    """As in a Chain, but weights may be doubles. Most states are components by themselves; the rest are `blocks`."""

    def __init__(
        self,
        starts: Array,
        targets: Array,
        weights: Array,
        totals: Array,
        ends: int,
        check_memory: Callable[[], None],
        yields: Array | None = None,
    ) -> None:
        self.starts, self.targets, self.weights, self.totals = self.rows = starts, targets, weights, totals
        self.yields, self.check_memory = yields, check_memory
        self.states, self.ends = len(totals), ends

    @cached_property
    def components(self) -> Components:
        return sort_states(self.starts, self.targets, self.ends)

    @cached_property
    def order(self) -> Array:
        return np.arange(self.states, dtype=np.int32) if (order := self.components.order) is None else order

    @property
    def blocks(self) -> Array:
        return self.components.blocks

    @property
    def closed(self) -> Array:
        return self.components.closed

    @property
    def reached(self) -> Array:
        return self.components.reached

    @classmethod
    def of(cls, chain: Chain) -> Graph:
        starts, targets = np.ascontiguousarray(chain.row_starts), np.ascontiguousarray(chain.targets, np.int32)
        weights, totals = whole_or_objects(chain.weights), whole_or_objects(chain.totals)
        if object in (weights.dtype, totals.dtype):
            # Python divides integers of any size to the nearest double.
            weights = (weights.astype(object) / np.repeat(totals.astype(object), np.diff(starts))).astype(np.float64)
            totals = np.ones(len(totals))
        yields = None if chain.yields is None else np.asarray(chain.yields, np.int32)
        return cls(starts, targets, weights, totals, len(chain.ends), chain.check_memory, yields)

    @property
    def shape(self) -> Shape:
        yielded = np.unique(self.yields[self.settled_yields[0]]).tolist() if self.yields is not None else []
        closed = int(self.closed.sum())
        return Shape(np.flatnonzero(self.reached).tolist(), yielded, closed, closed > int(self.yielding.sum()))

    @cached_property
    def settled(self) -> tuple[Array, Array]:
        """The states of the closed blocks, and the block of each."""
        blocks = np.flatnonzero(self.closed)
        firsts, stops = self.blocks[blocks].T
        return self.order[spans(firsts, stops)] if len(blocks) else blocks, np.repeat(blocks, stops - firsts)

    @cached_property
    def settled_yields(self) -> tuple[Array, Array, Array]:
        """The edges in closed blocks that yield, the state of each, and its block, ascending."""
        states, blocks = self.settled
        if self.yields is None:
            return states[:0], states[:0], blocks[:0]
        firsts, stops = self.starts[states], self.starts[states + 1]
        edges = spans(firsts, stops)
        yielding = self.yields[edges] >= 0
        return edges[yielding], np.repeat(states, stops - firsts)[yielding], np.repeat(blocks, stops - firsts)[yielding]

    @cached_property
    def yielding(self) -> Array:
        """Whether each block is closed and goes on yielding."""
        return np.bincount(self.settled_yields[2], minlength=len(self.blocks)) > 0

    def chances(self) -> Array:
        chances: Array = self.weights / np.repeat(self.totals, np.diff(self.starts))
        return chances

    @cached_property
    def sources(self) -> Array:
        return np.repeat(np.arange(self.states, dtype=np.int32), np.diff(self.starts))

    @cached_property
    def ranks(self) -> Array:
        """Equal for two states if each leads to the other."""
        firsts, stops = self.blocks.T
        places, ranks = np.arange(self.states), np.empty(self.states, np.int32)
        places[spans(firsts, stops)] = np.repeat(firsts, stops - firsts)
        ranks[self.order] = places
        return ranks

    def redirected(self, targets: Array) -> Graph:
        return Graph(self.starts, targets, self.weights, self.totals, self.ends, self.check_memory)

    def components_from(self, sources: list[int]) -> list[list[int]]:
        """The components that these states lead to, and their own, each before all that it leads to."""
        marks = np.zeros(self.states + 1 + self.ends)
        marks[sources] = 1
        leave_traces(self.starts, self.targets, self.order, self.blocks, marks)
        order = self.order[marks[self.order] > 0]
        firsts, states = np.flatnonzero(np.diff(self.ranks[order], prepend=-1)).tolist(), order.tolist()
        return [states[first:stop] for first, stop in pairwise([*firsts, len(states)])]

    def leading_to(self, ends: Iterable[int]) -> Array:
        """Whether each state can reach one of these ends, which are given as targets."""
        marks = np.zeros(self.states + 1 + self.ends, np.bool_)
        marks[list(ends)] = True
        mark_leading(self.starts, self.targets, self.order, self.blocks, marks)
        return marks[: self.states]


def whole_or_objects(amounts: Sequence[Amount] | Array) -> Array:
    """Machine integers if all fit. NumPy's own guess would round some large integers to doubles."""
    array = np.ascontiguousarray(amounts)
    return array if np.can_cast(array.dtype, np.int64) else np.asarray(amounts, object)


def spans(firsts: Array, stops: Array) -> Array:
    """The ranges from each first to its stop, end to end."""
    lengths = stops - firsts
    joined: Array = np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
    return joined
