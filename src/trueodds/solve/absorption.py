"""Absorption: the chance of each way for the game to end, or for an endless game each yield's share of the long run."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trueodds.chain import Amount
from trueodds.solve.arithmetic import SMALLEST_TRUSTED, Arithmetic, GaveUpError, Meter, Value
from trueodds.solve.graph import edges_of
from trueodds.solve.system import System

#: For each power k from 0 up, a vector that holds E[total^k; play ends there] at index ~end.
Moments = list[list[Value]]

#: Play that is shorter than this cannot make up for a chance that has underflowed.
LONGEST_PLAY = 1e60


class Regime(NamedTuple):
    """One regime of an endless game: the chance of settling into it, and each end's share of its yields."""

    chance: Value
    shares: dict[int, Value]


class Absorption(ABC):
    """What any solver makes of the mass that reaches the frontier and the ends."""

    def __init__(self, arithmetic: Arithmetic, arrived: Sequence[Value], ends: int) -> None:
        self._arithmetic, self._unexplored = arithmetic, arrived[-1 - ends]
        self.chances = [arrived[~end] for end in range(ends)]
        #: How much of a chance underflow may have lost: each visit can lose a little.
        self.noise = 0.0
        self.regimes: list[Regime] = []
        self._stuck: list[Value] = []

    @abstractmethod
    def counter_moments(self, highest: int) -> tuple[Moments, Moments]:
        """The moments of the total, and (where rounding matters) those of the total with every reward made positive."""

    @property
    def never(self) -> Value:
        return self.total(self._stuck)

    @property
    def unresolved(self) -> Value:
        """An upper bound, which is close unless it is down at the noise."""
        return self._unexplored + (self.noise or 0)

    def of(self, ends: Iterable[int]) -> Value:
        return self.total([self.chances[end] for end in ends])

    def total(self, chances: Sequence[Value]) -> Value:
        """The sum of chances that are each known to be above 0."""
        total = self._arithmetic.sum(chances)
        return self.trusted(total) if chances else total

    def trusted(self, chance: Value) -> Value:
        if self.noise and chance < self.noise:
            raise GaveUpError
        return chance

    def _settle(self, chance: Value, rates: dict[int, Value], visits: Iterable[Value]) -> None:
        """Adds a regime, from how often it yields each end and visits its states per return to one of them."""
        total = self.trusted(self._arithmetic.sum(rates.values()))
        self._note_visits(mass / total for mass in visits)
        shares = {end: rate / total for end, rate in rates.items()}
        self.regimes.append(Regime(chance, shares))
        for end, share in shares.items():
            self.chances[end] += chance * share

    def _note_visits(self, visits: Iterable[Value]) -> None:
        if self._arithmetic.kind == "double":
            total = sum(visits)
            if not math.isfinite(total):
                raise GaveUpError
            self.noise = max(self.noise, total * SMALLEST_TRUSTED)


class ListedAbsorption(Absorption):
    def __init__(self, system: System) -> None:
        self._system = system
        chain, arithmetic = system.chain, system.arithmetic
        self.visits = system.visits()
        super().__init__(arithmetic, self.visits, len(chain.ends))
        self._note_visits(self.visits)
        self._signed = [self.visits]
        for component in system.closed.values():
            self._stay_in(component, arithmetic.sum(self.visits[state] for state in component))

    def counter_moments(self, highest: int) -> tuple[Moments, Moments]:
        rewards = self._system.chain.rewards
        assert rewards is not None
        self._signed = signed = self.moments(rewards, highest, self._signed)
        if not self._arithmetic.exact and min(rewards) < 0 < max(rewards):
            return signed, self.moments([max(reward, -reward) for reward in rewards], highest)
        return signed, signed

    def moments(self, rewards: Sequence[Amount], highest: int, known: Moments | None = None) -> Moments:
        """`known` holds the lowest of them."""
        system = self._system
        chain, targets, chances = system.chain, system.targets, system.chances
        self._rule_out_hidden_totals()
        meter = Meter(system.arithmetic)
        amounts = {reward: system.arithmetic.of(reward) for reward in set(rewards)}
        moments = list(known or [self.visits])
        for power in range(len(moments), highest + 1):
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
            if not sum(lengths) < LONGEST_PLAY:
                raise GaveUpError

    def _stay_in(self, component: Sequence[int], chance: Value) -> None:
        system = self._system
        chain, yields = system.chain, system.chain.yields
        if yields is None or all(yields[edge] < 0 for state in component for edge in edges_of(chain, state)):
            return self._stuck.append(chance)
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
        self._settle(chance, rates, visits)
