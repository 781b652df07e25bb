"""An order of elimination that keeps fill low: approximate minimum degree (Amestoy, Davis and Duff, 1996).

Directions are ignored. The neighbours of a state that has gone are all linked, and are kept as one *clique* under that
state's number. States with the same neighbours merge, and go together. Each step of the order is thus a *front*: the
states that go, and their clique. A front's parent is the later one whose clique takes its own in.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from trueodds.solve.kernels import Array, kernel
from trueodds.solve.native.buckets import Buckets, dequeue, enqueue, first_in

# The columns of `nodes`. A state's list holds its CLIQUES and then its other neighbours; a clique's holds its states.
# WEIGHT counts the states merged into one. It is 0 once that has gone, and negative while it is in the newest clique.
# A clique's DEGREE is its weight, and -1 once it is taken in. INTO is what a state or a clique has become part of.
LENGTH, CLIQUES, WEIGHT, DEGREE, INTO, OUTSIDE, HASH, NEXT_ALIKE, NODE_COLUMNS = range(9)
# The counters.
LEFT, USED, STAMP, FRONTS, COUNTERS = range(5)

_LINKS_PER_CALL = 2_000_000
#: A hub has more links than this many times the square root of the number of states.
_HUB = 20


class Tree(NamedTuple):
    """Fronts, each directly after its descendants. The last is the root, which holds the hubs if there are any."""

    #: The front in which each state goes.
    front_of: Array
    parents: Array
    #: How many states go in each front, and at most how many are in it.
    pivots: Array
    sizes: Array


class _Quotient(NamedTuple):
    counters: Array
    nodes: Array
    starts: Array
    stamps: Array
    by_degree: Buckets
    #: The first state of each hash.
    by_hash: Array
    #: Each front's state, how many go in it, and how many are in it.
    fronts: Array


class Ordering:
    def __init__(self, sources: Array, targets: Array, size: int, check_memory: Callable[[], None]) -> None:
        self._check_memory, self._work = check_memory, 0.0
        links = np.bincount(sources, minlength=size) + np.bincount(targets, minlength=size)
        # A hub would be in nearly every clique, and looking through its list each time would be quadratic.
        self._hubs = links > _HUB * math.sqrt(size)
        self._graph = _Quotient(
            np.zeros(COUNTERS, np.int64),
            np.zeros((size, NODE_COLUMNS), np.int32),
            np.cumsum(links) - links,
            np.zeros(size, np.int64),
            Buckets.of(size, size + 1),
            np.full(1 << size.bit_length(), -1, np.int32),
            np.empty((size, 3), np.int32),
        )
        self._graph.counters[[LEFT, USED, STAMP]] = size - self._hubs.sum(), links.sum(), size
        self._lists = np.empty(3 * len(sources) + size, np.int32)
        _begin(self._graph, self._lists, sources, targets, self._hubs)

    def is_within(self, multiplications: float) -> bool:
        """Whether elimination takes no more than these. It goes on with the order only until that is known."""
        graph, counters, hubs = self._graph, self._graph.counters, int(self._hubs.sum())
        while self._work + float(graph.by_degree.least[0] + hubs) ** 3 / 3 <= multiplications:
            if not counters[LEFT]:
                return True
            self._check_memory()
            if len(self._lists) - counters[USED] < counters[LEFT]:
                self._lists = np.concatenate([self._lists, np.empty(len(self._lists) // 2 + counters[LEFT], np.int32)])
            done = counters[FRONTS]
            _go_on(graph, self._lists)
            pivots, sizes = graph.fronts[done : counters[FRONTS], 1:].T.astype(np.float64)
            self._work += float(((sizes + hubs) ** 3 - (sizes + hubs - pivots) ** 3).sum()) / 3
        return False

    def tree(self) -> Tree:
        """Once the order is complete."""
        graph, hubs = self._graph, int(self._hubs.sum())
        heads, pivots, sizes = graph.fronts[: graph.counters[FRONTS]].T
        into, root = graph.nodes[:, INTO], len(heads)
        # The extra place at the end answers for an INTO of -1.
        front_of = np.full(len(into) + 1, root, np.int32)
        front_of[heads] = np.arange(root)
        parents = np.append(front_of[into[heads]], np.int32(root))
        leaders = np.where(into < 0, np.arange(len(into)), into)
        leaders[heads] = heads
        while not np.array_equal(further := leaders[leaders], leaders):
            leaders = further
        places = np.empty(root + 1, np.int32)
        _place_after_descendants(parents, np.ones(root + 1, np.int32), places)
        placed = np.empty((3, root + 1), np.int64)
        placed[:, places] = places[parents], np.append(pivots, hubs), np.append(sizes + hubs, hubs)
        return Tree(places[front_of[leaders]], *placed)


@kernel
def _begin(graph: _Quotient, lists: Array, sources: Array, targets: Array, hubs: Array) -> None:
    nodes, starts, stamps = graph.nodes, graph.starts, graph.stamps
    for entry in range(len(sources)):
        state, other = sources[entry], targets[entry]
        for _ in range(0 if hubs[state] or hubs[other] else 2):
            lists[starts[state] + nodes[state, LENGTH]] = other
            nodes[state, LENGTH] += 1
            state, other = other, state
    for state in range(len(nodes)):
        node, kept = nodes[state], 0
        neighbours = lists[starts[state] : starts[state] + node[LENGTH]]
        for other in neighbours:
            if stamps[other] != state + 1:
                stamps[other], neighbours[kept] = state + 1, other
                kept += 1
        node[LENGTH], node[DEGREE], node[WEIGHT], node[INTO] = kept, kept, 1, -1
        if not hubs[state]:
            enqueue(graph.by_degree, state, node[DEGREE])


@kernel
def _go_on(graph: _Quotient, lists: Array) -> None:
    """Stops in time for Ctrl-C, and where the lists may run out of room."""
    counters, nodes, spent = graph.counters, graph.nodes, 0
    while counters[LEFT] > 0 and counters[LEFT] <= len(lists) - counters[USED] and spent < _LINKS_PER_CALL:
        pivot, before = first_in(graph.by_degree), counters[LEFT]
        dequeue(graph.by_degree, pivot)
        counters[LEFT] -= nodes[pivot, WEIGHT]
        nodes[pivot, WEIGHT] = 0
        clique = lists[counters[USED] : counters[USED] + _gather_clique(graph, lists, pivot)]
        _weigh_outside(graph, lists, clique)
        for state in clique:
            spent += nodes[state, LENGTH]
            _relink(graph, lists, state, pivot)
        for state in clique:
            _merge_alike(graph, lists, state)
        weight = kept = 0
        for state in clique:
            weight -= nodes[state, WEIGHT]
        for state in clique:
            node = nodes[state]
            if node[WEIGHT]:
                node[WEIGHT] = -node[WEIGHT]
                node[DEGREE] = min(node[DEGREE] + weight, counters[LEFT]) - node[WEIGHT]
                enqueue(graph.by_degree, state, node[DEGREE])
                clique[kept] = state
                kept += 1
        graph.starts[pivot], nodes[pivot, LENGTH], nodes[pivot, DEGREE] = counters[USED], kept, weight
        front, gone = graph.fronts[counters[FRONTS]], before - counters[LEFT]
        front[0], front[1], front[2] = pivot, gone, gone + weight
        counters[FRONTS] += 1
        counters[USED] += kept
    if not counters[LEFT]:
        graph.by_degree.least[0] = 0


def _gather_clique(graph: _Quotient, lists: Array, pivot: int) -> int:
    """Lists the pivot's neighbours after all that is used, and gives their number. Its old cliques are taken in."""
    nodes, starts, clique, size = graph.nodes, graph.starts, lists[graph.counters[USED] :], 0
    own, cliques = starts[pivot], nodes[pivot, CLIQUES]
    for index in range(cliques + 1):
        first, stop = own + cliques, own + nodes[pivot, LENGTH]
        if index < cliques:
            old = lists[own + index]
            first, stop = starts[old], starts[old] + nodes[old, LENGTH]
            nodes[old, INTO], nodes[old, DEGREE] = pivot, -1
        for state in lists[first:stop]:
            if nodes[state, WEIGHT] > 0:
                dequeue(graph.by_degree, state)
                nodes[state, WEIGHT], clique[size] = -nodes[state, WEIGHT], state
                size += 1
    return size


def _weigh_outside(graph: _Quotient, lists: Array, clique: Array) -> None:
    """How much of each clique that meets the new one lies OUTSIDE it."""
    nodes, starts = graph.nodes, graph.starts
    stamp = graph.counters[STAMP] = graph.counters[STAMP] + 1
    for state in clique:
        for old in lists[starts[state] : starts[state] + nodes[state, CLIQUES]]:
            if graph.stamps[old] != stamp:
                graph.stamps[old], nodes[old, OUTSIDE] = stamp, nodes[old, DEGREE]
            nodes[old, OUTSIDE] += nodes[state, WEIGHT]


def _relink(graph: _Quotient, lists: Array, state: int, pivot: int) -> None:
    """Replaces all that the new clique covers in a state's list, and bounds its degree outside that clique."""
    nodes, node = graph.nodes, graph.nodes[state]
    own = lists[graph.starts[state] : graph.starts[state] + node[LENGTH]]
    kept = degree = total = 0
    for old in own[: node[CLIQUES]]:
        if nodes[old, OUTSIDE] > 0 and nodes[old, DEGREE] > 0:
            own[kept], kept, degree, total = old, kept + 1, degree + nodes[old, OUTSIDE], total + old
        elif nodes[old, DEGREE] > 0:
            nodes[old, INTO], nodes[old, DEGREE] = pivot, -1
    cliques = kept
    for other in own[node[CLIQUES] :]:
        if nodes[other, WEIGHT] > 0:
            own[kept], kept, degree, total = other, kept + 1, degree + nodes[other, WEIGHT], total + other
    if kept == 0:
        # It has no neighbour outside the clique, so it can go with the pivot at no cost.
        graph.counters[LEFT] += node[WEIGHT]
        node[WEIGHT], node[INTO] = 0, pivot
        return
    # There is room, since the pivot or one of its cliques has left the list.
    own[kept] = own[cliques]
    own[cliques] = pivot
    node[LENGTH], node[CLIQUES], node[DEGREE] = kept + 1, cliques + 1, min(node[DEGREE], degree)
    node[HASH] = total & len(graph.by_hash) - 1
    node[NEXT_ALIKE], graph.by_hash[node[HASH]] = graph.by_hash[node[HASH]], state


def _merge_alike(graph: _Quotient, lists: Array, member: int) -> None:
    """Merges the states that have this one's hash, wherever their lists are the same."""
    nodes, starts, bucket = graph.nodes, graph.starts, graph.nodes[member, HASH]
    state, graph.by_hash[bucket] = graph.by_hash[bucket], -1
    while state >= 0 and nodes[state, NEXT_ALIKE] >= 0:
        node = nodes[state]
        stamp = graph.counters[STAMP] = graph.counters[STAMP] + 1
        for listed in lists[starts[state] : starts[state] + node[LENGTH]]:
            graph.stamps[listed] = stamp
        previous, other = state, node[NEXT_ALIKE]
        while other >= 0:
            is_alike = nodes[other, LENGTH] == node[LENGTH]
            for listed in lists[starts[other] : starts[other] + (node[LENGTH] if is_alike else 0)]:
                is_alike &= graph.stamps[listed] == stamp
            if is_alike:
                node[WEIGHT] += nodes[other, WEIGHT]
                nodes[other, WEIGHT], nodes[other, INTO] = 0, state
                nodes[previous, NEXT_ALIKE] = nodes[other, NEXT_ALIKE]
            else:
                previous = other
            other = nodes[other, NEXT_ALIKE]
        state = node[NEXT_ALIKE]


@kernel
def _place_after_descendants(parents: Array, counts: Array, places: Array) -> None:
    """Every front but the last is before its parent. `counts` starts as all ones."""
    root = len(parents) - 1
    for front in range(root):
        counts[parents[front]] += counts[front]
    # From here on, a placed front's count is where the room for its descendants stops.
    places[root] = counts[root] = root
    for front in reversed(range(root)):
        stop = counts[parents[front]]
        counts[parents[front]] = stop - counts[front]
        places[front] = counts[front] = stop - 1
