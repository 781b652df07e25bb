"""Kernels for a counter whose steps never go down. Targets below 0 are a lattice's two ends."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from trueodds.solve.kernels import Array, kernel
from trueodds.solve.native.components import slot_of
from trueodds.solve.native.heaps import Heap, rise, sink

#: Stands for a mass that has underflowed, so that 0 still means impossible. Divided by any total, it stays above 0.
TRACE = 1e-303
UNLIMITED = 2**62


def extremes(starts: Array, targets: Array, steps: Array, order: Array, blocks: Array) -> tuple[int, int]:
    """The least and the greatest sum of steps on a way to the end -1, which every state but a lost one leads to."""
    slots = len(order) + 2
    least, most, groups = np.full(slots, UNLIMITED), np.full(slots, -1), np.full(slots, -1, np.int32)
    least[0] = most[0] = 0
    _extend_sums((starts, targets, steps), order, blocks, least, most, groups, Heap.of(slots))
    return int(least[-1]), int(most[-1])


@kernel
def _extend_sums(
    rows: tuple[Array, Array, Array], order: Array, blocks: Array, least: Array, most: Array, groups: Array, heap: Heap
) -> None:
    starts, targets, steps = rows
    count, first, block = len(order), 0, 0
    while first < count:
        stop = first + 1
        if block < len(blocks) and blocks[block, 0] == first:
            stop, block = blocks[block, 1], block + 1
        members, top = order[first:stop], -1
        for state in members:
            groups[state], top = first, max(top, most[state])
        if len(members) > 1:
            _shorten_within(rows, members, least, groups, heap)
        for state in members[: len(members) if top >= 0 else 0]:
            for edge in range(starts[state], starts[state + 1]):
                target = slot_of(targets[edge], count, count + 2)
                least[target] = min(least[target], least[state] + steps[edge])
                most[target] = max(most[target], top + steps[edge])
                if groups[target] == first and steps[edge]:
                    most[count + 1] = UNLIMITED
        first = stop


def _shorten_within(rows: tuple[Array, Array, Array], members: Array, least: Array, groups: Array, heap: Heap) -> None:
    """Within a cycle, nearest first (Dijkstra, 1959)."""
    starts, targets, steps = rows
    for place in range(len(members)):
        rise(heap, place, least[members[place]], members[place])
    for left in reversed(range(len(members))):
        state = heap.states[0]
        sink(heap, left, heap.keys[left], heap.states[left])
        for edge in range(starts[state], starts[state + 1]):
            target, total = targets[edge], least[state] + steps[edge]
            if target >= 0 and groups[target] == groups[state] and total < least[target]:
                least[target] = total
                rise(heap, heap.places[target], total, target)


@kernel
def leave_traces(starts: Array, targets: Array, order: Array, blocks: Array, visits: Array) -> None:
    """Puts a trace wherever mass must have gone."""
    first, block = 0, 0
    while first < len(order):
        stop = first + 1
        if block < len(blocks) and blocks[block, 0] == first:
            stop, block = blocks[block, 1], block + 1
        reached = False
        for place in range(first, stop):
            reached |= visits[order[place]] > 0
        for place in range(first, stop if reached else 0):
            for edge in range(starts[order[place]], starts[order[place] + 1]):
                target = slot_of(targets[edge], len(order), len(visits))
                visits[target] = max(visits[target], TRACE)
        first = stop


class Moves(NamedTuple):
    """A lattice's edges as moves in a ring of levels. A level has a place for each state, a spare, and the end -1."""

    starts: Array
    #: From the start of a level to the place that each edge adds to: the spare, if it is lost or counts nothing.
    offsets: Array
    chances: Array
    #: For each state, the first and the stop of those that it leads to at a later level.
    spans: Array
    #: The different steps above 0.
    lengths: Array

    @classmethod
    def of(cls, starts: Array, targets: Array, chances: Array, steps: Array) -> Moves:
        states, goes_on = len(starts) - 1, (targets >= 0) & (steps > 0)
        places = np.where(goes_on, targets, states + (targets == -1))
        firsts = np.minimum.reduceat(np.where(goes_on, targets, states), starts[:-1])
        stops = np.maximum.reduceat(np.where(goes_on, targets + 1, 0), starts[:-1])
        offsets = (steps.astype(np.int64) * (states + 2) + places).astype(np.int32)
        return cls(starts, offsets, chances, np.stack([firsts, stops], 1), np.flatnonzero(np.bincount(steps)[1:]) + 1)


@kernel
def step_on(moves: Moves, slot: int, ring: Array, windows: Array, counted: Array, most_work: int) -> tuple[int, int]:
    """Empties levels into later ones, from this slot on, and notes the mass that is `counted` at each.

    A level's mass lies within its window. Gives how many levels it took, and the work done.
    """
    starts, offsets, chances, spans, lengths = moves
    slots, states, work = len(windows), len(spans), 0
    for level in range(len(counted)):
        base, low, high = slot * (states + 2), states, 0
        work += max(windows[slot, 1] - windows[slot, 0], 0)
        for state in range(windows[slot, 0], windows[slot, 1]):
            mass = ring[base + state]
            if mass > 0:
                first, stop = starts[state], starts[state + 1]
                ring[base + state], work = 0.0, work + stop - first
                low, high = min(low, spans[state, 0]), max(high, spans[state, 1])
                for edge in range(first, stop):
                    ring[_round_the_ring(base + offsets[edge], len(ring))] += max(TRACE, mass * chances[edge])
        for length in lengths:
            window = windows[_round_the_ring(slot + length, slots)]
            window[0], window[1] = min(window[0], low), max(window[1], high)
        counted[level], ring[base + states], ring[base + states + 1] = ring[base + states + 1], 0.0, 0.0
        windows[slot, 0], windows[slot, 1] = states, 0
        slot = _round_the_ring(slot + 1, slots)
        if work > most_work:
            return level + 1, work
    return len(counted), work


def _round_the_ring(place: int, size: int) -> int:
    return place - size if place >= size else place
