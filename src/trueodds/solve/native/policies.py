"""Policy iteration in machine code, for a game that ends. What it finds is only a start, which the caller confirms."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from trueodds.chain import Chain
from trueodds.solve.arithmetic import GaveUpError
from trueodds.solve.native.compiling import Array, kernel
from trueodds.solve.native.graph import Graph
from trueodds.solve.native.system import LargeSystem

_MOST_ROUNDS = 200
_MOST_SWEEPS = 12
#: A choice changes only for one that is better by this share, which rounding does not explain.
_LEAD = 1e-11


def improved(
    chain: Chain, gains: Sequence[float], policy: Mapping[int, int], safe: Sequence[bool], free: Sequence[int]
) -> dict[int, int]:
    """A policy that, like the given one, is sure to end the game from each safe state. Only `free` states change."""
    whole, is_safe, is_free = Graph.of(chain), np.array(safe), np.zeros(chain.states, np.bool_)
    deciding, sources = np.array(list(policy), np.int64), whole.sources()
    is_free[free] = True
    taken = np.full(chain.states, -1)
    taken[deciding] = whole.starts[deciding] + list(policy.values())
    chances, proven = whole.chances(), taken.copy()
    for _ in range(_MOST_ROUNDS):
        targets = np.where(taken[sources] >= 0, whole.targets[taken[sources]], whole.targets)
        following = Graph(
            whole.starts, np.where(is_safe[sources], targets, sources), whole.weights, whole.totals, whole.ends
        )
        if is_safe[following.settled[0]].any():
            break
        proven = taken.copy()
        try:
            values = LargeSystem(following).backward(np.array(gains))
        except GaveUpError:
            break
        values[: chain.states][~is_safe] = -np.inf
        rows = whole.starts, whole.targets, chances
        if not _sweep(rows, whole.order[is_safe[whole.order]], np.array(gains), is_free, values, taken):
            break
    return dict(zip(policy, (proven[deciding] - whole.starts[deciding]).tolist(), strict=True))


@kernel
def _sweep(
    rows: tuple[Array, Array, Array], order: Array, gains: Array, free: Array, values: Array, taken: Array
) -> bool:
    """Carries better choices back through the game, and tells whether there were any."""
    starts, targets, chances = rows
    for sweep in range(_MOST_SWEEPS):
        changed = False
        for state in order[::-1]:
            if taken[state] < 0:
                value = gains[state]
                for edge in range(starts[state], starts[state + 1]):
                    value += chances[edge] * values[targets[edge]]
            else:
                value = values[targets[taken[state]]]
                for edge in range(starts[state], starts[state + 1] if free[state] else 0):
                    if values[targets[edge]] > value + _LEAD * abs(value):
                        taken[state], value, changed = edge, values[targets[edge]], True
            values[state] = value
        if not sweep and not changed:
            return False
    return True
