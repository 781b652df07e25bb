"""Elimination a front at a time, for states whose rows have filled in (Duff and Reid, 1983). It never subtracts.

A front is a dense table of the chances among its states. Its last column leaks, and its diagonal is never read. A
pivot that has gone has its shares onward to the right of the diagonal, and its chances inward below it. What is left of
the table waits on a stack until it is added to the parent's.

BLAS is not used, since its threads make many small products several times slower on a busy machine.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from trueodds.solve.arithmetic import SMALLEST_TRUSTED, GaveUpError
from trueodds.solve.cores import Moves
from trueodds.solve.kernels import Array, kernel, vectorised_kernel
from trueodds.solve.native.ordering import Tree
from trueodds.solve.native.pivoting import FACTORED, STEPS, Factors

# The columns of `fronts`. MEMBERS and STACKED are where its states, pivots first, and its remaining table begin.
PIVOTS, SIZE, MEMBERS, STACKED, ENTRY, CHILD, SIBLING, FRONT_COLUMNS = range(8)

#: So many pivots go in one pass over a table. Their rows stay in the cache.
_PANEL = 32
_WORK_PER_CALL = 200_000_000


class _Layout(NamedTuple):
    fronts: Array
    members: Array
    #: The moves that first meet in a front are in a list from its ENTRY.
    next_entries: Array
    #: Each state's place in the front in hand.
    places: Array


class Fronts:
    def __init__(self, tree: Tree, moves: Moves) -> None:
        self._moves, size = moves, len(tree.front_of)
        fronts = np.full((len(tree.parents), FRONT_COLUMNS), -1)
        fronts[:, PIVOTS], fronts[:, SIZE], fronts[:, MEMBERS] = tree.pivots, 0, np.cumsum(tree.sizes) - tree.sizes
        self._layout = _Layout(
            fronts, np.empty(tree.sizes.sum(), np.int32), np.empty(len(moves.sources), np.int32), np.full(size, -1)
        )
        self._deepest = _lay_out(self._layout, tree, moves)
        pivots, sizes = fronts[:, PIVOTS], fronts[:, SIZE]
        assert (sizes <= tree.sizes).all()
        #: At most how many entries it adds to the factors.
        self.entries = int((pivots * (2 * sizes - pivots - 1)).sum())

    def eliminate(
        self, states: Array, leaks: Array, made: Factors, counters: Array, check_memory: Callable[[], None]
    ) -> None:
        """Goes on from where `pivoting` stopped, with the same counters. `states` are the graph's own numbers."""
        largest = self._layout.fronts[:, SIZE].max()
        table, stack = np.empty(largest * (largest + 1)), np.empty(self._deepest)
        work = _Work(self._layout, self._moves, states, leaks, table, stack, made, counters)
        front = gone = 0
        while front < len(self._layout.fronts):
            front, gone, has_underflowed = _go_on(work, front, gone)
            if has_underflowed:
                raise GaveUpError
            check_memory()


class _Work(NamedTuple):
    layout: _Layout
    moves: Moves
    states: Array
    leaks: Array
    table: Array
    stack: Array
    made: Factors
    counters: Array


@kernel
def _lay_out(layout: _Layout, tree: Tree, moves: Moves) -> int:
    """Lists each front's children, moves and states. Gives the room that the stack needs."""
    fronts, members, next_entries, seen = layout
    for state in range(len(seen)):
        first = fronts[tree.front_of[state]]
        members[first[MEMBERS] + first[SIZE]] = state
        first[SIZE] += 1
    for entry in range(len(next_entries)):
        front = min(tree.front_of[moves.sources[entry]], tree.front_of[moves.targets[entry]])
        next_entries[entry], fronts[front, ENTRY] = fronts[front, ENTRY], entry
    top = deepest = 0
    for front in range(len(fronts)):
        own = fronts[front]
        entry, child = own[ENTRY], own[CHILD]
        while entry >= 0:
            _admit(layout, tree, front, moves.sources[entry])
            _admit(layout, tree, front, moves.targets[entry])
            entry = next_entries[entry]
        while child >= 0:
            below = fronts[child]
            for state in members[below[MEMBERS] + below[PIVOTS] : below[MEMBERS] + below[SIZE]]:
                _admit(layout, tree, front, state)
            top, child = below[STACKED], below[SIBLING]
        own[STACKED] = top
        top += (own[SIZE] - own[PIVOTS]) * (own[SIZE] - own[PIVOTS])
        deepest = max(deepest, top)
        if front < len(fronts) - 1:
            own[SIBLING], fronts[tree.parents[front], CHILD] = fronts[tree.parents[front], CHILD], front
    return deepest


def _admit(layout: _Layout, tree: Tree, front: int, state: int) -> None:
    """Until fronts are assembled, a state's place is the latest front that it has joined."""
    if tree.front_of[state] != front and layout.places[state] != front:
        own = layout.fronts[front]
        layout.places[state], layout.members[own[MEMBERS] + own[SIZE]] = front, state
        own[SIZE] += 1


@vectorised_kernel
def _go_on(work: _Work, front: int, gone: int) -> tuple[int, int, bool]:
    """From a front of which so many pivots have gone. Gives the same for the next call, and whether one underflowed."""
    fronts, spent = work.layout.fronts, 0
    while front < len(fronts) and spent < _WORK_PER_CALL:
        pivots, size = fronts[front, PIVOTS], fronts[front, SIZE]
        if gone == 0:
            _assemble(work, front)
        stop = min(gone + _PANEL, pivots)
        if not _remove_panel(work.table, size, gone, stop, work.made.pivots[work.counters[STEPS] :]):
            return front, gone, True
        spent, gone = spent + (stop - gone + _PANEL) * size * size, stop
        if gone == pivots:
            _put_away(work, front)
            front, gone = front + 1, 0
    return front, gone, False


def _remove_panel(table: Array, size: int, first: int, stop: int, pivots: Array) -> bool:
    """Passes what each later row sends to these states on to where it would go next. False if a pivot underflows."""
    width = size + 1
    for state in range(first, size):
        row, gone, last = table[state * width : (state + 1) * width], first, min(state, stop)
        while gone + 4 <= last:
            _pass_on_four(row, gone, table[gone * width :])
            gone += 4
        while gone < last:
            chance, shares = row[gone], table[gone * width :]
            gone += 1
            for column in range(gone, width if chance else 0):
                row[column] += chance * shares[column]
        if state < stop:
            pivot = 0.0
            for column in range(state + 1, width):
                pivot += row[column]
            if not pivot >= SMALLEST_TRUSTED:
                return False
            for column in range(state + 1, width):
                row[column] /= pivot
            pivots[state] = pivot
    return True


def _pass_on_four(row: Array, gone: int, shares: Array) -> None:
    """Four states at once, from `gone` on, so that the row is read and written only once for them."""
    width = len(row)
    first, second, third, fourth = shares, shares[width:], shares[2 * width :], shares[3 * width :]
    a = row[gone]
    b = row[gone + 1] = row[gone + 1] + a * first[gone + 1]
    c = row[gone + 2] = row[gone + 2] + a * first[gone + 2] + b * second[gone + 2]
    d = row[gone + 3] = row[gone + 3] + a * first[gone + 3] + b * second[gone + 3] + c * third[gone + 3]
    for column in range(gone + 4, width if a + b + c + d else 0):
        row[column] += (a * first[column] + b * second[column]) + (c * third[column] + d * fourth[column])


def _assemble(work: _Work, front: int) -> None:
    fronts, members, next_entries, places = work.layout
    own, table, moves = fronts[front], work.table, work.moves
    size, entry, child = own[SIZE], own[ENTRY], own[CHILD]
    for place in range(size):
        state, row = members[own[MEMBERS] + place], table[place * (size + 1) :]
        places[state], row[size] = place, work.leaks[state]
        for column in range(size):
            row[column] = 0.0
    while entry >= 0:
        table[places[moves.sources[entry]] * (size + 1) + places[moves.targets[entry]]] += moves.chances[entry]
        entry = next_entries[entry]
    while child >= 0:
        below = fronts[child]
        rest, stacked = members[below[MEMBERS] + below[PIVOTS] : below[MEMBERS] + below[SIZE]], below[STACKED]
        for source in rest:
            sums = table[places[source] * (size + 1) :]
            for target in rest:
                sums[places[target]] += work.stack[stacked]
                stacked += 1
        child = below[SIBLING]


def _put_away(work: _Work, front: int) -> None:
    """Adds the pivots' rows and columns to the factors, and stacks the rest."""
    own, table, made, counters = work.layout.fronts[front], work.table, work.made, work.counters
    members, size = work.layout.members[own[MEMBERS] :], own[SIZE]
    step, stop, stacked = counters[STEPS], counters[FACTORED], own[STACKED]
    for pivot in range(own[PIVOTS]):
        for side in range(2):
            stride, place = size + 1 if side else 1, pivot * (size + 2)
            for other in members[pivot + 1 : size]:
                place += stride
                if table[place]:
                    made.others[stop], made.values[stop] = work.states[other], table[place]
                    stop += 1
            made.bounds[2 * step + 1 + side] = stop
        made.states[step], step = work.states[members[pivot]], step + 1
    counters[STEPS], counters[FACTORED] = step, stop
    for place in range(own[PIVOTS], size):
        row = table[place * (size + 1) :]
        work.leaks[members[place]] = row[size]
        for chance in row[own[PIVOTS] : size]:
            work.stack[stacked] = chance
            stacked += 1
