"""Proves a lower and an upper value for every state of a game for two, in machine code.

Each value is pushed a little past what its equation gives, by more than that equation's rounding. A pass that changes
nothing has then checked every one of those inequalities. The side that keeps to the options behind the lower values is
sure of them, whatever the other does, and the same holds for the upper ones. Since the inequalities are strict, play
cannot stay for ever in a cycle that gains nothing.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from trueodds.solve.arithmetic import SMALLEST_TRUSTED
from trueodds.solve.kernels import Array, kernel
from trueodds.solve.native.components import slot_of
from trueodds.solve.native.graph import Graph
from trueodds.solve.native.margins import OTHER_OPERATIONS, ROUNDING, Gains
from trueodds.solve.native.pivoting import Rows

#: A cycle that has not settled by then may be one that never does.
_MOST_PASSES = 3_000
#: A kernel cannot hear Ctrl-C, so it comes back after about this many edges.
_EDGES_AT_A_TIME = 50_000_000


class Enclosure(NamedTuple):
    """System vectors, and the edge that each deciding state takes."""

    lower: Array
    upper: Array
    taken: Array


def enclosed(graph: Graph, gains: Gains, sides: Array, fixed: Array, most_work: float) -> Enclosure | None:
    """`sides` is 1 or -1 where a side moves, and `fixed` has any edge that it must take. None if there is no proof."""
    order, room = graph.order.copy(), int(np.diff(graph.blocks).max(initial=1))
    _in_postorder(graph.rows, order, graph.blocks, np.zeros(graph.states, np.int32), np.empty((room, 2), np.int64))
    game = sides, fixed, gains.signed, gains.sizes, SMALLEST_TRUSTED * gains.largest

    def bounds(way: float, values: Array) -> Array | None:
        taken, stop, block, passes, work = fixed.copy(), graph.states, len(graph.blocks) - 1, 0, 0
        while stop:
            stop, block, passes, more = _settle(
                graph.rows, order, graph.blocks, game, way, values, taken, (stop, block, passes)
            )
            if passes > _MOST_PASSES or (work := work + more) > most_work:
                return None
        return taken if np.isfinite(values).all() else None

    if (theirs := bounds(1.0, upper := gains.signed.copy())) is None:
        return None
    if (yours := bounds(-1.0, lower := upper.copy())) is None:
        return None
    return Enclosure(lower, upper, np.where(sides > 0, yours, theirs))


@kernel
def _settle(
    rows: Rows,
    order: Array,
    blocks: Array,
    game: tuple[Array, Array, Array, Array, float],
    way: float,
    values: Array,
    taken: Array,
    progress: tuple[int, int, int],
) -> tuple[int, int, int, int]:
    """Goes back through the components. It gives its progress, to go on from, and the work that it has done."""
    starts, targets, weights, totals = rows
    sides, fixed, gains, sizes, floor = game
    stop, block, passes = progress
    count, slots, work = len(totals), len(values), 0
    while stop > 0 and passes <= _MOST_PASSES and work < _EDGES_AT_A_TIME:
        first, is_block, is_cycle, changed = stop - 1, False, False, False
        if block >= 0 and blocks[block, 1] == stop:
            first, is_block, is_cycle = int(blocks[block, 0]), True, True
        for state in order[first:stop]:
            start, end = starts[state], starts[state + 1]
            work += end - start
            if sides[state] == 0:
                value, size = 0.0, 0.0
                for edge in range(start, end):
                    term = weights[edge] * values[slot_of(targets[edge], count, slots)]
                    value, size, is_cycle = value + term, size + abs(term), is_cycle | (targets[edge] == state)
                value = gains[state] + value / totals[state]
                error = (end - start + OTHER_OPERATIONS) * ROUNDING * (sizes[state] + size / totals[state]) + floor
            else:
                if fixed[state] >= 0:
                    start, end = fixed[state], fixed[state] + 1
                value, taken[state] = values[slot_of(targets[start], count, slots)], start
                for edge in range(start, end):
                    offered, is_cycle = (
                        values[slot_of(targets[edge], count, slots)],
                        is_cycle | (targets[edge] == state),
                    )
                    if sides[state] * offered > sides[state] * value:
                        value, taken[state] = offered, edge
                error = ROUNDING * abs(value) + floor
            value += 3 * way * error
            if not abs(values[state] - value) <= error:
                values[state], changed = value, True
        if changed and is_cycle:
            passes += 1
        else:
            stop, block, passes = first, block - int(is_block), 0
    return stop, block, passes, work


@kernel
def _in_postorder(rows: Rows, order: Array, blocks: Array, waiting: Array, path: Array) -> None:
    """Puts each block's states after those that they lead to, as far as its cycles allow."""
    starts, targets, _weights, _totals = rows
    for block in range(len(blocks)):
        place, top = int(blocks[block, 0]), 0
        for state in order[place : blocks[block, 1]]:
            waiting[state] = 1
        path[0, 0], path[0, 1], waiting[order[place]] = order[place], starts[order[place]], 0
        while top >= 0:
            source, edge = path[top, 0], path[top, 1]
            if edge == starts[source + 1]:
                order[place], place, top = source, place + 1, top - 1
                continue
            path[top, 1], target = edge + 1, targets[edge]
            if target >= 0 and waiting[target]:
                top += 1
                path[top, 0], path[top, 1], waiting[target] = target, starts[target], 0
