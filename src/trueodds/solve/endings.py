"""Where play ends up: the chance of each end, or for an endless game each yield's share of the long run."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trueodds.chain import Amount
from trueodds.solve.arithmetic import SMALLEST_TRUSTED, GaveUpError, Meter, Value
from trueodds.solve.graph import edges_of
from trueodds.solve.system import System


class Settling(NamedTuple):
    """One regime of an endless game: the chance of settling into it, and each end's share of its yields."""

    chance: Value
    shares: dict[int, Value]


class Endings:
    def __init__(self, system: System) -> None:
        self._system = system
        chain, arithmetic = system.chain, system.arithmetic
        flow = system.vector()
        flow[0] = arithmetic.one
        self.visits = system.forward(flow)
        #: How much of a chance underflow may have lost: each visit can lose a little.
        self.noise = 0.0
        self._note_visits(self.visits)
        self.chances = [self.visits[~end] for end in range(len(chain.ends))]
        self.regimes: list[Settling] = []
        self._stuck: list[Value] = []
        for component in system.closed.values():
            chance = arithmetic.sum(self.visits[state] for state in component)
            if shares := self._yield_shares(component):
                self.regimes.append(Settling(chance, shares))
                for end, share in shares.items():
                    self.chances[end] += chance * share
            else:
                self._stuck.append(chance)

    @property
    def never(self) -> Value:
        return self.total(self._stuck)

    @property
    def unresolved(self) -> Value:
        """An upper bound, which is close unless it is down at the noise."""
        return self.visits[self._system.chain.states] + (self.noise or 0)

    def of(self, ends: Iterable[int]) -> Value:
        return self.total([self.chances[end] for end in ends])

    def total(self, chances: Sequence[Value]) -> Value:
        """The sum of chances that are each known to be above 0."""
        total = self._system.arithmetic.sum(chances)
        return self.trusted(total) if chances else total

    def trusted(self, chance: Value) -> Value:
        if self.noise and chance < self.noise:
            raise GaveUpError
        return chance

    def moments(self, rewards: Sequence[Amount], highest: int) -> list[list[Value]]:
        """For each power k up to `highest`, the vector that holds E[total^k; play ends there] at each end."""
        system = self._system
        chain, targets, chances = system.chain, system.targets, system.chances
        self._rule_out_hidden_totals()
        meter = Meter(system.arithmetic)
        amounts = {reward: system.arithmetic.of(reward) for reward in set(rewards)}
        moments = [self.visits]
        for power in range(1, highest + 1):
            flow = system.vector()
            for state in range(chain.states):
                for edge in edges_of(chain, state):
                    if rewards[edge]:
                        reward = amounts[rewards[edge]]
                        added = reward * self.visits[state]
                        if power == 2:
                            added = reward * (added + 2 * moments[1][state])
                        flow[targets[edge]] += added * chances[edge]
                        meter.charge(1, added)
            moments.append(system.forward(flow))
        return moments

    def _rule_out_hidden_totals(self) -> None:
        """A state too unlikely for a double still counts towards a mean if play lasts long enough from there."""
        system = self._system
        states = system.chain.states
        if self.noise and min(self.visits[:states]) < SMALLEST_TRUSTED:
            lengths = system.backward([1.0] * states + system.vector()[states:])
            if not sum(lengths) < 1e60:
                raise GaveUpError

    def _yield_shares(self, component: Sequence[int]) -> dict[int, Value]:
        system = self._system
        chain, yields = system.chain, system.chain.yields
        if yields is None or all(yields[edge] < 0 for state in component for edge in edges_of(chain, state)):
            return {}
        # The first state found is likely to be a common one, which keeps the visits per return to it in range.
        states = sorted(component)
        visits = system.stationary(states)
        meter = Meter(system.arithmetic)
        rates: dict[int, Value] = {}
        for state, mass in zip(states, visits, strict=True):
            for edge in edges_of(chain, state):
                if (end := yields[edge]) >= 0:
                    rates[end] = rates.get(end, 0) + mass * system.chances[edge]
                    meter.charge(1, mass)
        total = self.trusted(system.arithmetic.sum(rates.values()))
        self._note_visits(mass / total for mass in visits)
        return {end: rate / total for end, rate in rates.items()}

    def _note_visits(self, visits: Iterable[Value]) -> None:
        if self._system.arithmetic.kind == "double":
            total = sum(visits)
            if not math.isfinite(total):
                raise GaveUpError
            self.noise = max(self.noise, total * SMALLEST_TRUSTED)
