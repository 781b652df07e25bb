"""The chance of each total of a counter, lowest first. Only possible totals are touched, so steps may be huge."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property
from heapq import heappop, heappush
from typing import NamedTuple

from trueodds.errors import TooLargeError
from trueodds.solve.arithmetic import Arithmetic, Meter, Value
from trueodds.solve.graph import edges_of
from trueodds.solve.lattice import COUNTED, LOST, Lattice
from trueodds.solve.system import System, edge_chances

_MICROSECONDS_A_LEVEL = 8


class LongWalkError(TooLargeError):
    """A row lies so far along a large cycle that no method would get there."""

    def __init__(self) -> None:
        super().__init__(
            "The game has too many states, and goes on too long, to work out the chances of its totals that far.",
            fix="The mean and the spread need no table. For the rest, use `simulate` or a smaller model.",
        )


class Stretch(NamedTuple):
    """The next rows of a table."""

    #: The chance of each level that can happen, ascending.
    rows: list[tuple[int, Value]]
    #: No level up to this one is missing.
    reached: float


def counted_from(lattice: Lattice, arithmetic: Arithmetic) -> list[Value]:
    """The chance of being counted in the end, from each state and from COUNTED and LOST."""
    chain = lattice.chain
    if LOST not in chain.targets:
        return [arithmetic.one] * chain.states + [arithmetic.zero, arithmetic.one]
    system = System(chain, arithmetic, lattice.order)
    values = system.vector()
    values[COUNTED] = arithmetic.one
    return system.backward(values)


class Stepper:
    """What becomes of the mass that arrives at one level."""

    def __init__(self, lattice: Lattice, arithmetic: Arithmetic) -> None:
        self.lattice, self.arithmetic = lattice, arithmetic
        chain = lattice.chain
        chances = edge_chances(chain, arithmetic)
        self._moves = [
            [
                (lattice.steps[edge], chain.targets[edge], chances[edge])
                for edge in edges_of(chain, state)
                if lattice.steps[edge] or chain.targets[edge] < 0
            ]
            for state in range(chain.states)
        ]
        #: Moves within a level are paid for too.
        self._costs = [len(edges_of(chain, state)) + 1 for state in range(chain.states)]
        level = [LOST if step else target for target, step in zip(chain.targets, lattice.steps, strict=True)]
        self._within = System(replace(chain, targets=level), arithmetic) if max(level) >= 0 else None

    @cached_property
    def counted_from(self) -> list[Value]:
        return counted_from(self.lattice, self.arithmetic)

    def step(self, arrivals: dict[int, Value], meter: Meter) -> dict[int, dict[int, Value]]:
        """Where the mass goes next, by step and target. Only COUNTED and LOST are a step of 0 away."""
        onward: dict[int, dict[int, Value]] = {0: {}}
        if COUNTED in arrivals:
            onward[0][COUNTED] = arrivals.pop(COUNTED)
        visits = arrivals if self._within is None else self._within.sparse_forward(arrivals)
        operations = 0
        for state, mass in visits.items():
            operations += self._costs[state]
            for step, target, chance in self._moves[state]:
                if step not in onward:
                    onward[step] = {}
                masses = onward[step]
                masses[target] = masses[target] + mass * chance if target in masses else mass * chance
        if visits:
            meter.charge(operations + 4, mass)
        return onward


class Walk:
    def __init__(self, stepper: Stepper) -> None:
        self._stepper = stepper
        self.meter = Meter(stepper.arithmetic)
        self._pending: dict[int, dict[int, Value]] = {0: {0: stepper.arithmetic.one}}
        self._levels = [0]
        self._done = 0
        self._overhead = 0 if stepper.arithmetic.exact else _MICROSECONDS_A_LEVEL

    def advance(self, level: int) -> Stretch:
        rows = []
        # Going a little further than asked spreads the cost of summing the rest.
        enough = self._done + 8 + self._done // 16
        while self._levels and (self._levels[0] <= level or self._done < enough):
            current = heappop(self._levels)
            onward = self._stepper.step(self._pending.pop(current), self.meter)
            if COUNTED in (ended := onward.pop(0)):
                rows.append((current, ended[COUNTED]))
            for step, masses in onward.items():
                self._schedule(current + step, masses)
            self._done += 1
            self.meter.spend(self._overhead)
        return Stretch(rows, self._levels[0] - 1 if self._levels else math.inf)

    def rest(self) -> Value:
        counted_from = self._stepper.counted_from
        return self._stepper.arithmetic.sum(
            mass * counted_from[state] for masses in self._pending.values() for state, mass in masses.items()
        )

    def _schedule(self, level: int, masses: dict[int, Value]) -> None:
        waiting = self._pending.setdefault(level, masses)
        if waiting is masses:
            heappush(self._levels, level)
        else:
            for state, mass in masses.items():
                waiting[state] = waiting[state] + mass if state in waiting else mass
