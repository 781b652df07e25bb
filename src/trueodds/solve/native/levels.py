"""Kernels for a counter whose steps never go down. Targets below 0 are a lattice's two ends."""

from __future__ import annotations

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


@kernel
def step_on(rows: tuple[Array, Array, Array, Array], slot: int, pending: Array, windows: Array) -> tuple[float, int]:
    """Empties one level's visits into later levels. Gives the mass that is counted at this one, and the work done.

    `pending` is a ring of levels, each with a last place for the end -1. A level's mass lies within its window.
    """
    starts, targets, chances, steps = rows
    visits, slots = pending[slot], len(pending)
    end, work = len(visits) - 1, max(windows[slot, 1] - windows[slot, 0], 0)
    # Most edges take the same step as the one before, so its level and window are kept at hand.
    step, later, low, high = 0, slot, len(visits), -1
    for state in range(windows[slot, 0], windows[slot, 1]):
        mass = visits[state]
        if mass:
            first, stop = starts[state], starts[state + 1]
            visits[state], work = 0.0, work + stop - first
            for edge in range(first, stop):
                target, own = targets[edge], steps[edge]
                if target >= 0 and own:
                    if own != step:
                        _widen(windows[later], low, high)
                        step, later, low, high = own, _round_the_ring(slot + own, slots), target, target
                    pending[later, target] += max(mass * chances[edge], TRACE)
                    low, high = min(low, target), max(high, target)
                elif target == -1:
                    pending[_round_the_ring(slot + own, slots), end] += max(mass * chances[edge], TRACE)
    _widen(windows[later], low, high)
    counted, visits[end] = visits[end], 0
    windows[slot, 0], windows[slot, 1] = len(visits), 0
    return counted, work


def _round_the_ring(slot: int, slots: int) -> int:
    return slot - slots if slot >= slots else slot


def _widen(window: Array, low: int, high: int) -> None:
    window[0], window[1] = min(window[0], low), max(window[1], high + 1)
