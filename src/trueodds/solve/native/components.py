"""Kernels that look at a chain's edges alone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from trueodds.solve.kernels import Array, kernel

_GLANCED_STATES = 5_000


class Components(NamedTuple):
    #: The states, each component before all that it leads to. None if they stand in such an order, each by itself.
    order: Array | None
    #: The first and the stop of each block of `order` that is a component of several states, or a state that leads
    #: only to itself; and whether play stays in that block for ever.
    blocks: Array
    closed: Array
    #: Whether some edge leads to each end.
    reached: Array


def sort_states(starts: Array, targets: Array, ends: int) -> Components:
    count, reached = len(starts) - 1, np.zeros(ends, np.bool_)
    if not _soon_leads_back(starts, targets) and _is_in_order(starts, targets, reached):
        return Components(None, np.empty((0, 2), np.int32), np.empty(0, np.bool_), reached)
    order = np.empty(count, np.int32)
    waiting, room = np.zeros(count, np.int32), np.empty((count, 2), np.int32)
    done, peeled = _peel(starts, targets, waiting, order, room, reached)
    found = peeled
    if done < count:
        stacks = (
            np.zeros(count, np.int32),
            np.empty(count, np.int32),
            np.empty(count, np.int32),
            np.empty(count, np.int64),
        )
        found = _search(starts, targets, waiting, order, room, peeled, stacks)
    blocks, closed = np.concatenate([room[:peeled], room[peeled:found][::-1]]), np.ones(found, np.bool_)
    if found > peeled:
        _mark_open(starts, targets, order, blocks, waiting, closed)
    return Components(order, blocks, closed, reached)


def _soon_leads_back(starts: Array, targets: Array) -> bool:
    """Most chains that are out of order show it in their first rows, which spares compiling a kernel."""
    counts = np.diff(starts[: _GLANCED_STATES + 1])
    first = targets[: counts.sum()]
    return bool(((first >= 0) & (first < np.repeat(np.arange(len(counts)), counts))).any())


def slot_of(target: int, states: int, slots: int) -> int:
    """For kernels: a target's place in a system's vector of this many slots."""
    return min(target, states) + (slots & target >> 63)


@kernel
def _is_in_order(starts: Array, targets: Array, reached: Array) -> bool:
    """Whether every state leads onward and never back, as the order of discovery often has it."""
    for state in range(len(starts) - 1):
        leaves = False
        for target in targets[starts[state] : starts[state + 1]]:
            leaves |= target != state
            if target < state:
                if target >= 0:
                    return False
                reached[~target] = True
        if not leaves:
            return False
    return True


@kernel
def _peel(
    starts: Array, targets: Array, waiting: Array, order: Array, blocks: Array, reached: Array
) -> tuple[int, int]:
    """Takes the states that no cycle leads to (Kahn, 1962), which is kinder to the cache than a search in depth."""
    count, done, queued, found = len(order), 0, 0, 0
    for state in range(count):
        for target in targets[starts[state] : starts[state + 1]]:
            if target < 0:
                reached[~target] = True
            elif target < count and target != state:
                waiting[target] += 1
    # Those that are ready are taken in the order of discovery, so that later passes read the rows nearly in turn.
    for latest in range(count):
        order[queued] = latest
        queued += waiting[latest] == 0
        while done < queued:
            state, leaves = order[done], False
            for target in targets[starts[state] : starts[state + 1]]:
                if target != state:
                    leaves = True
                    if 0 <= target < count:
                        waiting[target] -= 1
                        if target < latest and waiting[target] == 0:
                            order[queued] = target
                            queued += 1
            if not leaves:
                blocks[found, 0], blocks[found, 1] = done, done + 1
                found += 1
            done += 1
    return done, found


@kernel
def _search(
    starts: Array, targets: Array, waiting: Array, order: Array, blocks: Array, found: int, stacks: tuple[Array, ...]
) -> int:
    """Places the states that are still waiting, and their blocks, from the last backwards (Tarjan, 1972)."""
    count = free = len(order)
    low, open_states, depths, next_edges = stacks
    for root in range(count):
        if waiting[root] == 0 or low[root]:
            continue
        top, opened = 0, 1
        open_states[0], low[root], depths[0], next_edges[0] = root, 1, 1, starts[root]
        while top >= 0:
            depth, edge = depths[top], next_edges[top]
            state = open_states[depth - 1]
            if edge < starts[state + 1]:
                next_edges[top] += 1
                target = targets[edge]
                if 0 <= target < count and low[target]:
                    low[state] = min(low[state], low[target])
                elif 0 <= target < count:
                    open_states[opened] = target
                    opened, top = opened + 1, top + 1
                    low[target], depths[top], next_edges[top] = opened, opened, starts[target]
                continue
            top -= 1
            if low[state] < depth:
                parent = open_states[depths[top] - 1]
                low[parent] = min(low[parent], low[state])
                continue
            stop, leaves = free, False
            while opened >= depth:
                opened, free = opened - 1, free - 1
                order[free] = open_states[opened]
                low[order[free]] = count + 1
            for edge in range(starts[state], starts[state + 1]):
                leaves |= targets[edge] != state
            if stop - free > 1 or not leaves:
                blocks[found, 0], blocks[found, 1] = free, stop
                found += 1
    return found


@kernel
def _mark_open(starts: Array, targets: Array, order: Array, blocks: Array, marks: Array, closed: Array) -> None:
    """`marks` is scratch space that holds nothing below 0."""
    count = len(order)
    for block in range(len(blocks)):
        members = order[blocks[block, 0] : blocks[block, 1]]
        for state in members:
            marks[state] = ~block
        for state in members:
            for target in targets[starts[state] : starts[state + 1]]:
                if not 0 <= target < count or marks[target] != ~block:
                    closed[block] = False


@kernel
def mark_leading(starts: Array, targets: Array, order: Array, blocks: Array, marks: Array) -> None:
    """Marks each state from which a marked end can be reached. `marks` is laid out like a system's vector."""
    count = stop = len(order)
    block = len(blocks) - 1
    while stop > 0:
        first, leads = stop - 1, False
        if block >= 0 and blocks[block, 1] == stop:
            first, block = blocks[block, 0], block - 1
        for state in order[first:stop]:
            for target in targets[starts[state] : starts[state + 1]]:
                leads |= marks[slot_of(target, count, len(marks))]
        for state in order[first:stop]:
            marks[state] = leads
        stop = first
