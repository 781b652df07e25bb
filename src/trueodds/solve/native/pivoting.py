"""The kernel of sparse elimination: no subtraction, and the cheapest state first, as in `solve.elimination`.

It works on one block at a time, and keeps all that it knows in arrays. So it can stop whenever it needs more room or a
decision, or to let Ctrl-C through, and be called again.
"""

from __future__ import annotations

from typing import NamedTuple

from trueodds.solve.arithmetic import SMALLEST_TRUSTED
from trueodds.solve.kernels import Array, kernel
from trueodds.solve.native.buckets import KEY, Buckets, dequeue, enqueue, first_in

#: The starts, targets, weights and totals of a graph.
Rows = tuple[Array, Array, Array, Array]

# What a block's cut can be, other than a state.
UNCUT, SKIPPED = -1, -2
# Why the kernel stopped.
FINISHED, PAUSED, FULL, CROWDED, UNDERFLOWED = range(5)
# The counters. SIZE is 0 between blocks. A block is crowded once the cheapest state costs over BUSY, which starts as
# FIRST_BUSY, and all that are LEFT would cost over WORTH at that rate.
# Of the first ENTRIES links, those that are free again are in a list from SPARE.
BLOCK, SIZE, LEFT, ENTRIES, SPARE, FACTORED, STEPS, BUSY, NEEDED, FIRST_BUSY, WORTH, COUNTERS = range(12)
# The columns of `links`. An entry is in its source's row and in its target's column. Once it has left one of them, it
# is dead, and has -1 for that state. Once it has left both, it is free.
SOURCE, TARGET, NEXT_IN_ROW, NEXT_IN_COLUMN = range(4)
# The columns of `nodes`.
ROW, COLUMN, OUT, IN, CREDIT, WHERE, NODE_COLUMNS = range(7)

_WORK_PER_CALL = 8_000_000
_EXACT_KEYS, KEYS = 2**11, 2**13


class Workspace(NamedTuple):
    """The block in hand. Its states are numbered from 0, and `local` holds those numbers, plus 1."""

    counters: Array
    local: Array
    nodes: Array
    leaks: Array
    queue: Buckets
    links: Array
    chances: Array


class Factors(NamedTuple):
    """Step i removes `states[i]`. Its onward shares are at `bounds[2i]:bounds[2i+1]`, and its inward chances follow."""

    #: Each block's first step and stop.
    steps: Array
    states: Array
    pivots: Array
    bounds: Array
    others: Array
    values: Array


@kernel
def eliminate(rows: Rows, order: Array, blocks: Array, cuts: Array, work: Workspace, made: Factors) -> int:
    """A block's cut is UNCUT, SKIPPED, or a state the return to which counts as leaving."""
    counters, nodes, spent = work.counters, work.nodes, 0
    while counters[BLOCK] < len(blocks):
        block = counters[BLOCK]
        members = order[blocks[block, 0] : blocks[block, 1]]
        if counters[SIZE] == 0:
            made.steps[block, 0] = counters[STEPS]
            if cuts[block] != SKIPPED and not _load(rows, members, cuts[block], work):
                return FULL
        while counters[LEFT]:
            left, state = counters[LEFT], first_in(work.queue)
            cost = nodes[state, OUT] * nodes[state, IN]
            if cost > counters[BUSY] and float(cost) * left > counters[WORTH]:
                return CROWDED
            counters[NEEDED] = cost + nodes[state, OUT] + nodes[state, IN]
            if counters[NEEDED] > min(len(work.chances) - counters[ENTRIES], len(made.values) - counters[FACTORED]):
                return FULL
            if not _remove(state, members, work, made):
                return UNDERFLOWED
            spent += counters[NEEDED] + 20
            if spent > _WORK_PER_CALL:
                return PAUSED
        for state in members:
            work.local[state] = 0
        made.steps[block, 1] = counters[STEPS]
        counters[BLOCK], counters[SIZE], counters[ENTRIES] = block + 1, 0, 0
    return FINISHED


def _load(rows: Rows, members: Array, cut: int, work: Workspace) -> bool:
    starts, targets, weights, totals = rows
    counters, local, nodes, leaks, queue, links, chances = work
    size, states = len(members), len(local)
    counters[NEEDED] = 0
    for state in members:
        counters[NEEDED] += starts[state + 1] - starts[state]
    if counters[NEEDED] > len(chances):
        return False
    counters[SIZE], counters[LEFT], counters[SPARE], counters[BUSY] = size, size, -1, counters[FIRST_BUSY]
    for index in range(size):
        local[members[index]], leaks[index] = index + 1, 0.0
        for column in range(NODE_COLUMNS):
            nodes[index, column] = -1 if column <= COLUMN else 0
    for index in range(size):
        state = members[index]
        for edge in range(starts[state], starts[state + 1]):
            target, chance = targets[edge], weights[edge] / totals[state]
            if not 0 <= target < states or target == cut or local[target] == 0:
                leaks[index] += chance
            elif target != state:
                latest = nodes[local[target] - 1, COLUMN]
                if latest >= 0 and links[latest, SOURCE] == index:
                    chances[latest] += chance
                else:
                    _link(index, local[target] - 1, chance, work)
    for index in range(size):
        enqueue(queue, index, _key(nodes[index]))
    return True


def _link(source: int, target: int, chance: float, work: Workspace) -> None:
    counters, _, nodes, _, _, links, chances = work
    entry = counters[SPARE]
    if entry >= 0:
        counters[SPARE] = links[entry, NEXT_IN_ROW]
    else:
        entry = counters[ENTRIES]
        counters[ENTRIES] = entry + 1
    link, start, end = links[entry], nodes[source], nodes[target]
    link[SOURCE], link[TARGET], link[NEXT_IN_ROW], link[NEXT_IN_COLUMN] = source, target, start[ROW], end[COLUMN]
    start[ROW], end[COLUMN], chances[entry] = entry, entry, chance
    start[OUT] += 1
    end[IN] += 1


def _release(entry: int, side: int, work: Workspace) -> None:
    """The entry has left its row, or on side 1 its column."""
    link = work.links[entry]
    link[SOURCE + side] = -1
    if link[TARGET - side] < 0:
        link[NEXT_IN_ROW], work.counters[SPARE] = work.counters[SPARE], entry


def _remove(state: int, members: Array, work: Workspace, made: Factors) -> bool:
    """Passes all that enters a state on to where it would go next."""
    counters, _, nodes, leaks, queue, links, chances = work
    others, values, step = made.others, made.values, counters[STEPS]
    counters[LEFT] -= 1
    dequeue(queue, state)
    first = middle = stop = counters[FACTORED]
    # The row, and then the column, with entries for the same state added up.
    for side in range(2):
        middle, entry = stop, nodes[state, ROW + side]
        while entry >= 0:
            other, following = links[entry, TARGET - side], links[entry, NEXT_IN_ROW + side]
            if other >= 0:
                node = nodes[other]
                node[IN - side] -= 1
                place = middle + node[WHERE]
                if place < stop and others[place] == other:
                    values[place] += chances[entry]
                else:
                    node[WHERE], others[stop], values[stop] = stop - middle, other, chances[entry]
                    stop += 1
            _release(entry, side, work)
            entry = following
    pivot = leaks[state]
    for place in range(first, middle):
        pivot += values[place]
    if not pivot >= SMALLEST_TRUSTED:
        return False
    for place in range(first, middle):
        values[place] /= pivot
    leak = leaks[state] / pivot
    for inward in range(middle, stop):
        source, chance = others[inward], values[inward]
        leaks[source] += chance * leak
        # Looking through a hub's long row each time would be quadratic. In between, it takes duplicates.
        # A state with one way on makes no row longer, so then none is looked through.
        if middle - first > 1:
            nodes[source, CREDIT] = min(nodes[source, CREDIT] + 8 * (middle - first + 2), nodes[source, OUT])
            if nodes[source, CREDIT] >= nodes[source, OUT]:
                _look_through(source, work)
        for onward in range(first, middle):
            target = others[onward]
            entry = _noted(source, target, work)
            if entry >= 0:
                chances[entry] += chance * values[onward]
            elif target != source:
                _link(source, target, chance * values[onward], work)
    for place in range(first, stop):
        other = others[place]
        key = _key(nodes[other])
        if key != queue.members[other, KEY]:
            dequeue(queue, other)
            enqueue(queue, other, key)
        others[place] = members[other]
    made.states[step], made.pivots[step] = members[state], pivot
    made.bounds[2 * step + 1], made.bounds[2 * step + 2] = middle, stop
    counters[STEPS], counters[FACTORED] = step + 1, stop
    return True


def _look_through(source: int, work: Workspace) -> None:
    """Notes WHERE each target is in a row. Dead entries go, and duplicates are added up."""
    _, _, nodes, _, _, links, chances = work
    nodes[source, CREDIT], previous, entry = 0, -1, nodes[source, ROW]
    while entry >= 0:
        target, following = links[entry, TARGET], links[entry, NEXT_IN_ROW]
        twin = _noted(source, target, work) if target >= 0 else -1
        if target >= 0 and (twin < 0 or twin == entry):
            nodes[target, WHERE], previous = entry, entry
        else:
            if target >= 0:
                chances[twin] += chances[entry]
                nodes[source, OUT] -= 1
                nodes[target, IN] -= 1
            if previous < 0:
                nodes[source, ROW] = following
            else:
                links[previous, NEXT_IN_ROW] = following
            _release(entry, 0, work)
        entry = following


def _noted(source: int, target: int, work: Workspace) -> int:
    """The entry at the target's WHERE if it joins these states, or else -1. So an old note need not be cleared."""
    entry: int = work.nodes[target, WHERE]
    return entry if work.links[entry, SOURCE] == source and work.links[entry, TARGET] == target else -1


def _key(node: Array) -> int:
    """Rises with the entries that a state's removal adds, less those that it removes. High costs share keys."""
    cost: int = max((node[OUT] - 1) * (node[IN] - 1) + 1, 0)
    return min(min(cost, _EXACT_KEYS + cost // 256), KEYS - 1)
