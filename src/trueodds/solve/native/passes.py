"""Kernels that carry mass forward, or values backward, through components whose cycles have been eliminated.

A block that has a core is solved in two calls, with the core's own solver in between. So a call covers the stretch
from the second half of block `after` to the first half of block `until`, either of which may be out of range.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from trueodds.solve.kernels import Array, kernel
from trueodds.solve.native.components import slot_of
from trueodds.solve.native.pivoting import Factors, Rows

_SMALL_SHARE = 2.0**-16


class Cycles(NamedTuple):
    """Blocks that are not `wanted` keep their entries as they are. `held` is scratch space for the largest."""

    blocks: Array
    wanted: Array
    made: Factors
    held: Array


class Sums(NamedTuple):
    """A system's vector that is being added to, and how far rounding has put each of its slots too high."""

    flow: Array
    excess: Array

    @classmethod
    def of(cls, flow: Array) -> Sums:
        return cls(flow, np.zeros(len(flow)))


def _add(sums: Sums, target: int, states: int, amount: float) -> None:
    """Millions of small amounts may all round the same way, so those carry their errors on (Kahan, 1965)."""
    slot = slot_of(target, states, len(sums.flow))
    before = sums.flow[slot]
    sums.flow[slot] = before + amount
    if amount and abs(amount) < _SMALL_SHARE * abs(before):
        amount -= sums.excess[slot]
        after = sums.flow[slot] = before + amount
        sums.excess[slot] = after - before - amount


@kernel
def pass_on(rows: Rows, states: Array, sums: Sums) -> None:
    """`forward` through states that are components by themselves."""
    for state in states:
        _pass_on_from(rows, state, sums)


@kernel
def pass_on_in_turn(rows: Rows, sums: Sums) -> None:
    """`pass_on` through all states as they are numbered."""
    _, _, _, totals = rows
    for state in range(len(totals)):
        _pass_on_from(rows, state, sums)


def _pass_on_from(rows: Rows, state: int, sums: Sums) -> None:
    starts, targets, weights, totals = rows
    mass = sums.flow[state]
    if mass != 0:
        first, stop, leaving = starts[state], starts[state + 1], 0.0
        for edge in range(first, stop):
            if targets[edge] != state:
                leaving += weights[edge]
        per_weight = mass / leaving
        for edge in range(first, stop):
            if targets[edge] != state:
                _add(sums, targets[edge], len(totals), per_weight * weights[edge])
        sums.flow[state] = per_weight * totals[state]


@kernel
def forward(rows: Rows, order: Array, cycles: Cycles, sums: Sums, after: int, until: int) -> None:
    starts, targets, weights, totals = rows
    blocks, wanted, made, visits = cycles
    flow, count, place = sums.flow, len(order), 0
    for block in range(after, until + 1):
        first = count if block == len(blocks) else blocks[block, 0] if block >= 0 else 0
        if block > after:
            pass_on(rows, order[place:first], sums)
        if block < 0 or block == len(blocks):
            continue
        place = blocks[block, 1]
        if wanted[block] and block > after:
            _push(made, block, flow)
        if wanted[block] and block < until:
            _gather(made, block, flow)
            members = order[first:place]
            for index in range(len(members)):
                visits[index] = flow[members[index]]
            for index in range(len(members)):
                state = members[index]
                for edge in range(starts[state], starts[state + 1]):
                    _add(sums, targets[edge], count, visits[index] * (weights[edge] / totals[state]))
            # That also sent mass along the edges within the block, which the visits already count.
            for index in range(len(members)):
                flow[members[index]] = visits[index]


def _push(made: Factors, block: int, flow: Array) -> None:
    steps, states, _, bounds, others, shares = made
    for step in range(steps[block, 0], steps[block, 1]):
        mass = flow[states[step]]
        for place in range(bounds[2 * step], bounds[2 * step + 1]):
            flow[others[place]] += mass * shares[place]


def _gather(made: Factors, block: int, flow: Array) -> None:
    steps, states, pivots, bounds, others, chances = made
    for step in reversed(range(steps[block, 0], steps[block, 1])):
        mass = flow[states[step]]
        for place in range(bounds[2 * step + 1], bounds[2 * step + 2]):
            mass += flow[others[place]] * chances[place]
        flow[states[step]] = mass / pivots[step]


@kernel
def pass_back(rows: Rows, states: Array, values: Array) -> None:
    """`backward` through states that are components by themselves."""
    starts, targets, weights, totals = rows
    for state in reversed(states):
        first, stop, leaving, onward = starts[state], starts[state + 1], 0.0, 0.0
        for edge in range(first, stop):
            if targets[edge] != state:
                leaving += weights[edge]
        for edge in range(first, stop):
            if targets[edge] != state:
                onward += values[slot_of(targets[edge], len(totals), len(values))] * (weights[edge] / leaving)
        values[state] = values[state] * (totals[state] / leaving) + onward


@kernel
def backward(rows: Rows, order: Array, cycles: Cycles, values: Array, after: int, until: int) -> None:
    """Goes through the blocks from the last to the first."""
    starts, targets, weights, totals = rows
    blocks, wanted, made, gains = cycles
    count = place = len(order)
    for block in reversed(range(until, after + 1)):
        stop = 0 if block < 0 else blocks[block, 1] if block < len(blocks) else count
        if block < after:
            pass_back(rows, order[stop:place], values)
        if block < 0 or block == len(blocks):
            continue
        place = blocks[block, 0]
        if wanted[block] and block < after:
            members = order[place:stop]
            # With the block's own values at 0, only the edges that leave it count.
            for index in range(len(members)):
                gains[index], values[members[index]] = values[members[index]], 0.0
            for index in range(len(members)):
                state = members[index]
                for edge in range(starts[state], starts[state + 1]):
                    gains[index] += values[slot_of(targets[edge], count, len(values))] * (weights[edge] / totals[state])
            for index in range(len(members)):
                values[members[index]] = gains[index]
            _credit(made, block, values)
        if wanted[block] and block > until:
            _collect(made, block, values)


def _credit(made: Factors, block: int, values: Array) -> None:
    steps, states, pivots, bounds, others, chances = made
    for step in range(steps[block, 0], steps[block, 1]):
        gain = values[states[step]] = values[states[step]] / pivots[step]
        for place in range(bounds[2 * step + 1], bounds[2 * step + 2]):
            values[others[place]] += chances[place] * gain


def _collect(made: Factors, block: int, values: Array) -> None:
    steps, states, _, bounds, others, shares = made
    for step in reversed(range(steps[block, 0], steps[block, 1])):
        for place in range(bounds[2 * step], bounds[2 * step + 1]):
            values[states[step]] += shares[place] * values[others[place]]


@kernel
def add_rewards(rows: Rows, rewards: Array, visits: Array, totals_so_far: Array, power: int, sums: Sums) -> None:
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
            _add(sums, targets[edge], count, added * (weights[edge] * share))
