"""Kernels that carry mass forward, or values backward, through components whose cycles have been eliminated.

A block that has a core is solved in two calls, with the core's own solver in between. So each kernel covers the
stretch from the second half of block `after` to the first half of block `until`, either of which may be out of range.
"""

from __future__ import annotations

from trueodds.solve.native.compiling import Array, helper, kernel
from trueodds.solve.native.pivoting import Factors

Rows = tuple[Array, Array, Array, Array]


@kernel
def forward(
    rows: Rows, order: Array, blocks: Array, wanted: Array, made: Factors, flow: Array, after: int, until: int
) -> None:
    """Blocks that are not `wanted` keep what arrives."""
    starts, targets, weights, totals = rows
    count, place = len(order), 0
    for block in range(after, until + 1):
        first = count if block == len(blocks) else blocks[block, 0] if block >= 0 else 0
        for state in order[place : first if block > after else place]:
            mass = flow[state]
            if mass != 0:
                leaving = 0.0
                for edge in range(starts[state], starts[state + 1]):
                    leaving += weights[edge] if targets[edge] != state else 0
                per_weight = mass / leaving
                for edge in range(starts[state], starts[state + 1]):
                    flow[min(targets[edge], count)] += per_weight * weights[edge]
                flow[state] = per_weight * totals[state]
        if not 0 <= block < len(blocks):
            continue
        place = blocks[block, 1]
        if wanted[block] and block > after:
            _push(made, block, flow)
        if wanted[block] and block < until:
            _gather(made, block, flow)
            members = order[first:place]
            visits = flow[members]
            for index, state in enumerate(members):
                for edge in range(starts[state], starts[state + 1]):
                    flow[min(targets[edge], count)] += visits[index] * (weights[edge] / totals[state])
            # That also sent mass along the edges within the block, which the visits already count.
            for index, state in enumerate(members):
                flow[state] = visits[index]


@helper
def _push(made: Factors, block: int, flow: Array) -> None:
    steps, states, _, bounds, others, shares = made
    for step in range(steps[block, 0], steps[block, 1]):
        mass = flow[states[step]]
        for place in range(bounds[2 * step], bounds[2 * step + 1]):
            flow[others[place]] += mass * shares[place]


@helper
def _gather(made: Factors, block: int, flow: Array) -> None:
    steps, states, pivots, bounds, others, chances = made
    for step in range(steps[block, 1] - 1, steps[block, 0] - 1, -1):
        mass = flow[states[step]]
        for place in range(bounds[2 * step + 1], bounds[2 * step + 2]):
            mass += flow[others[place]] * chances[place]
        flow[states[step]] = mass / pivots[step]


@kernel
def backward(
    rows: Rows, order: Array, blocks: Array, wanted: Array, made: Factors, values: Array, after: int, until: int
) -> None:
    """Goes through the blocks from the last to the first. Those that are not `wanted` keep their values."""
    starts, targets, weights, totals = rows
    count = place = len(order)
    for block in range(after, until - 1, -1):
        stop = 0 if block < 0 else blocks[block, 1] if block < len(blocks) else count
        for state in order[stop : place if block < after else stop][::-1]:
            leaving, onward = 0.0, 0.0
            for edge in range(starts[state], starts[state + 1]):
                leaving += weights[edge] if targets[edge] != state else 0
            for edge in range(starts[state], starts[state + 1]):
                if targets[edge] != state:
                    onward += values[min(targets[edge], count)] * (weights[edge] / leaving)
            values[state] = values[state] * (totals[state] / leaving) + onward
        if not 0 <= block < len(blocks):
            continue
        place = blocks[block, 0]
        if wanted[block] and block < after:
            members = order[place:stop]
            gains = values[members]
            # With the block's own values at 0, only the edges that leave it count.
            for state in members:
                values[state] = 0.0
            for index, state in enumerate(members):
                for edge in range(starts[state], starts[state + 1]):
                    gains[index] += values[min(targets[edge], count)] * (weights[edge] / totals[state])
            for index, state in enumerate(members):
                values[state] = gains[index]
            _credit(made, block, values)
        if wanted[block] and block > until:
            _collect(made, block, values)


@helper
def _credit(made: Factors, block: int, values: Array) -> None:
    steps, states, pivots, bounds, others, chances = made
    for step in range(steps[block, 0], steps[block, 1]):
        gain = values[states[step]] = values[states[step]] / pivots[step]
        for place in range(bounds[2 * step + 1], bounds[2 * step + 2]):
            values[others[place]] += chances[place] * gain


@helper
def _collect(made: Factors, block: int, values: Array) -> None:
    steps, states, _, bounds, others, shares = made
    for step in range(steps[block, 1] - 1, steps[block, 0] - 1, -1):
        for place in range(bounds[2 * step], bounds[2 * step + 1]):
            values[states[step]] += shares[place] * values[others[place]]


@kernel
def add_rewards(rows: Rows, rewards: Array, visits: Array, totals_so_far: Array, power: int, flow: Array) -> None:
    """Adds what each edge's reward contributes to a moment of the total. The second needs the first."""
    starts, targets, weights, totals = rows
    count = len(totals)
    for state in range(count):
        share = 1 / totals[state]
        for edge in range(starts[state], starts[state + 1]):
            reward = float(rewards[edge])
            added = reward * visits[state]
            if power == 2:
                added = reward * (added + 2 * totals_so_far[state])
            flow[min(targets[edge], count)] += added * (weights[edge] * share)
