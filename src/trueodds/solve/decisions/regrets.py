"""What each option gives up, in situations whose state the player does not know."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from trueodds.solve.absorption import ListedAbsorption
from trueodds.solve.arithmetic import CloseCallError, Value
from trueodds.solve.decisions.evaluation import Estimate, Evaluation, as_vector, estimate
from trueodds.solve.graph import edges_of


class Regret(NamedTuple):
    """Summed over states by weight, against what the policy does there. Each part outweighs the next."""

    #: The weight of the states where the game may then never end.
    risk: Value
    #: The fall in an endless game's long-run mean.
    rate: Value
    #: The loss from taking the option once and then following the policy again.
    once: Value


class Regrets:
    def __init__(self, play: Evaluation) -> None:
        self.play, self._process = play, play.process

    def weights(self, states: Sequence[int]) -> dict[int, Value]:
        """By how often the policy brings each state about, or where it brings none, how often random play does."""
        if len(states) == 1:
            return {states[0]: self.play.arithmetic.one}
        visited = {state: self.play.visits[state] for state in states if self.play.visits[state]}
        lasting = {state: weight for state, weight in visited.items() if state in self._recurrent}
        if visited:
            return lasting or visited
        by_chance = {state: self._random_play[0][state] for state in states if self._random_play[0][state]}
        return by_chance or dict.fromkeys(states, self.play.arithmetic.one)

    def at(self, situation: int) -> list[Regret]:
        """The regret of each option there. Gives up if one only looks like none."""
        play, process, states = self.play, self._process, self._process.members[situation]
        regrets = self.of(self.weights(states))
        for option, regret in enumerate(() if play.arithmetic.exact else regrets):
            if any(regret) or all(
                (targets := process.options(state))[option] == targets[play.policy.get(state, option)]
                for state in states
            ):
                continue
            if any(self._residues.of(self._residues.weights(states))[option]):
                raise CloseCallError
        return regrets

    @cached_property
    def _residues(self) -> Regrets:
        return Regrets(self.play.residues)

    def of(self, weights: dict[int, Value]) -> list[Regret]:
        """The regret of each option."""
        play, process, zero = self.play, self._process, self.play.arithmetic.zero
        regrets = []
        for option in range(len(process.options(next(iter(weights))))):
            risk = rate = once = size = zero
            for state, weight in weights.items():
                targets = process.options(state)
                if not play.is_safe(target := targets[option]) or not play.safe[state]:
                    risk += 0 if play.is_safe(target) else weight
                elif target != (taken := targets[play.policy[state]]):
                    rate += weight * play.rates.lead(taken, target) if play.rates else 0
                    loss = weight * play.clearest(taken, target).lead(taken, target)
                    if process.mixed_scales:
                        loss += weight * self._total_so_far(state) * self.scale.lead(taken, target)
                    once += loss
                    size += abs(loss)
            regrets.append(Regret(risk, rate, once if abs(once) > size * play.ahead.rounding else zero))
        return regrets

    def sizes(self, weights: dict[int, Value]) -> list[Value]:
        """For each option, the size of the values whose difference is its regret. Fractions need none."""
        play, options = self.play, self._process.options
        sizes = [play.arithmetic.zero] * len(options(next(iter(weights))))
        for state, weight in () if play.arithmetic.exact else weights.items():
            if play.safe[state]:
                taken = options(state)[play.policy[state]]
                for option, target in enumerate(options(state)):
                    ahead = play.clearest(taken, target).sizes
                    sizes[option] += weight * (ahead[target] + ahead[taken] if target != taken else 0)
        return sizes

    @cached_property
    def scale(self) -> Estimate:
        """What one unit of the counter is worth from each state."""
        return estimate(self.play.system, as_vector(self._process, self.play.arithmetic, {}, self._process.scales))

    def _total_so_far(self, state: int) -> Value:
        visits, totals = self._totals if self.play.visits[state] else self._random_play
        return totals[state] / visits[state] if visits[state] else 0

    @cached_property
    def _totals(self) -> list[list[Value]]:
        return ListedAbsorption(self.play.system).moments(self._process.chain.rewards or (), 1)

    @cached_property
    def _recurrent(self) -> set[int]:
        return {state for component in self.play.system.closed.values() for state in component}

    @cached_property
    def _random_play(self) -> list[list[Value]]:
        """Like `_totals`, for a player who picks at random. Cycles are cut, since solving them can be far dearer."""
        system = self.play.system
        chain, done = self._process.chain, set()
        visits, totals = system.vector(), system.vector()
        visits[0] = system.arithmetic.one
        for state in reversed(self._process.postorder):
            done.add(state)
            for edge in edges_of(chain, state):
                if (target := chain.targets[edge]) not in done:
                    visits[target] += visits[state] * system.chances[edge]
                    if self._process.mixed_scales and chain.rewards:
                        total = totals[state] + visits[state] * system.arithmetic.of(chain.rewards[edge])
                        totals[target] += total * system.chances[edge]
        return [visits, totals]
