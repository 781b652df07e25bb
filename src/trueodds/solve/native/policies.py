"""Policy iteration in machine code, for a game that ends. What it finds is only a start, which the caller confirms.

A policy here is an array with the edge that each state takes, or -1 where chance moves.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from trueodds.chain import Chain
from trueodds.solve.arithmetic import GaveUpError
from trueodds.solve.kernels import Array, kernel
from trueodds.solve.native.components import slot_of
from trueodds.solve.native.graph import Graph
from trueodds.solve.native.pivoting import Rows
from trueodds.solve.native.system import LargeSystem

_MOST_ROUNDS = 200
_MOST_PASSES = 30
#: A choice changes only for one that is better by this share, which rounding does not explain.
_LEAD = 1e-11
#: A cycle is about settled once no value moves by more than this share in a pass.
_SETTLED = 1e-4


class Play(NamedTuple):
    """A policy that is sure to end the game, its equations, and its value from each state and end."""

    taken: Array
    system: LargeSystem
    values: Array


class _Choosing(NamedTuple):
    gains: Array
    safe: Array
    free: Array
    values: Array
    taken: Array


def evaluated(whole: Graph, gains: Array, taken: Array, safe: Array) -> Play:
    """Gives up unless the policy ends the game from every safe state."""
    edges = taken[whole.sources]
    targets = np.where(safe[whole.sources], np.where(edges >= 0, whole.targets[edges], whole.targets), whole.sources)
    following = whole.redirected(targets)
    if safe[following.settled[0]].any():
        raise GaveUpError
    system = LargeSystem(following)
    return Play(taken, system, system.backward(gains.copy()))


def iterated(whole: Graph, gains: Array, taken: Array, safe: Array, free: Array) -> Play:
    """Improves on `taken` at the `free` states, for as long as doubles can tell."""
    play = evaluated(whole, gains, taken, safe)
    with suppress(GaveUpError):
        for _ in range(_MOST_ROUNDS):
            values, taken = play.values.copy(), play.taken.copy()
            values[: whole.states][~safe] = -np.inf
            if not _look_further(whole.rows, whole.order, whole.blocks, _Choosing(gains, safe, free, values, taken)):
                break
            play = evaluated(whole, gains, taken, safe)
    return play


def improved(
    chain: Chain, gains: Sequence[float], policy: Mapping[int, int], safe: Sequence[bool], free: Sequence[int]
) -> dict[int, int]:
    """`iterated`, for a caller that holds options by state."""
    whole, deciding = Graph.of(chain), np.array(list(policy), np.int64)
    taken, is_free = np.full(chain.states, -1), np.zeros(chain.states, np.bool_)
    taken[deciding], is_free[free] = whole.starts[deciding] + list(policy.values()), True
    taken = iterated(whole, np.array(gains), taken, np.array(safe), is_free).taken
    return dict(zip(policy, (taken[deciding] - whole.starts[deciding]).tolist(), strict=True))


def ways_out(graph: Graph) -> Array:
    """Each state's first edge on a shortest path to an end, or -1 if there is none."""
    ways, lists = np.full(graph.states, -1), (np.full(graph.states + 1, -1), np.empty(len(graph.targets), np.int64))
    _search_back(graph.targets, graph.sources, lists, np.empty(graph.states + 1, np.int32), ways)
    return ways


@kernel
def _search_back(targets: Array, sources: Array, lists: tuple[Array, Array], queue: Array, ways: Array) -> None:
    # The edges into each state, and last those into any end, as linked lists.
    latest, earlier = lists
    for edge in reversed(range(len(targets))):
        target = targets[edge] if targets[edge] >= 0 else len(ways)
        earlier[edge], latest[target] = latest[target], edge
    queue[0], done, queued = len(ways), 0, 1
    while done < queued:
        edge = latest[queue[done]]
        while edge >= 0:
            if ways[sources[edge]] < 0:
                ways[sources[edge]], queue[queued] = edge, sources[edge]
                queued += 1
            edge = earlier[edge]
        done += 1


@kernel
def _look_further(rows: Rows, order: Array, blocks: Array, choosing: _Choosing) -> bool:
    """Carries better choices back through the game, and tells whether there were any.

    Each component is gone through until it is about settled, so that those before it choose by good values.
    """
    stop, block, has_changed = len(order), len(blocks) - 1, False
    while stop > 0:
        is_cycle = blocks[block, 1] == stop if block >= 0 else False
        first = blocks[block, 0] if is_cycle else blocks[block, 1] if block >= 0 else 0
        for _ in range(_MOST_PASSES if is_cycle else 1):
            changed, moved = _pass_back(rows, order[first:stop], choosing)
            has_changed |= changed
            if not changed and not moved:
                break
        stop, block = first, block - is_cycle
    return has_changed


def _pass_back(rows: Rows, states: Array, choosing: _Choosing) -> tuple[bool, bool]:
    """Whether a choice has changed, and whether a value has moved much."""
    starts, targets, weights, totals = rows
    gains, safe, free, values, taken = choosing
    count, slots, changed, moved = len(totals), len(values), False, False
    for state in reversed(states):
        if not safe[state]:
            continue
        if taken[state] < 0:
            onward, share = 0.0, 1 / totals[state]
            for edge in range(starts[state], starts[state + 1]):
                onward += weights[edge] * share * values[slot_of(targets[edge], count, slots)]
            value = gains[state] + onward
        else:
            value = values[slot_of(targets[taken[state]], count, slots)]
            for edge in range(starts[state], starts[state + 1] if free[state] else 0):
                offered = values[slot_of(targets[edge], count, slots)]
                if offered > value + _LEAD * abs(value):
                    taken[state], value, changed = edge, offered, True
        moved |= abs(value - values[state]) > _SETTLED * abs(value)
        values[state] = value
    return changed, moved
