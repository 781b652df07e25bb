"""Best play for a player who sees the whole state, by policy iteration (Howard, 1960).

It starts from a policy that ends the game, and changes a choice only for a strictly better one. So it never settles
on waiting for ever, and a cycle that it closes must be one that gains.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache, partial
from operator import mul

from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, Arithmetic, GaveUpError, Value
from trueodds.solve.decisions.evaluation import Estimate, Evaluation, GainingCycleError, Gains, as_vector, gain_vector
from trueodds.solve.decisions.process import Policy, Process
from trueodds.solve.graph import edges_of

_MOST_ROUNDS = 2_000
_MOST_PASSES = 12


class Optimiser:
    """Doubles find the policy, and each finer arithmetic only has to confirm it."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self._found: dict[frozenset[tuple[int, int]], Policy] = {}

    def best(self, arithmetic: Arithmetic, fixed: Mapping[int, int]) -> Evaluation | None:
        """None if the game cannot be made to end. With mixed scales the value is a bound until all is fixed."""
        safe, policy = self.process.safe_play(fixed)
        if not safe[0]:
            return None
        free = [state for state in policy if self.process.situation_of[state] not in fixed]
        key = frozenset(fixed.items())
        if free and key not in self._found and (start := self._found_natively(policy, safe, free)):
            self._found[key] = start
        if free and key not in self._found and arithmetic is not DOUBLE:
            with suppress(GaveUpError, OverflowError, ImportError, GainingCycleError):
                self._found[key] = self._optimum(DOUBLE, policy, policy, safe, free).policy
        found = self._optimum(arithmetic, policy, self._found.get(key, policy), safe, free)
        if arithmetic is DOUBLE:
            self._found[key] = found.policy
        found.require_true_ties(free)
        return found

    def _found_natively(self, policy: Policy, safe: list[bool], free: list[int]) -> Policy | None:
        process = self.process
        if process.endless or process.mixed_scales or not plan.solves_natively(process.chain, best_play=True):
            return None
        with suppress(GaveUpError, OverflowError, ImportError, OSError):
            from trueodds.solve.native.policies import improved

            return improved(process.chain, gain_vector(process, DOUBLE), policy, safe, free)
        return None

    def _optimum(
        self, arithmetic: Arithmetic, first: Policy, start: Policy, safe: list[bool], free: list[int]
    ) -> Evaluation:
        process = self.process
        if not process.mixed_scales:
            return _iterate(process, arithmetic, cache(partial(gain_vector, process)), start, safe, free)
        highest, lowest = (
            _iterate(process, arithmetic, partial(as_vector, process, gains={}, ends=scales), first, safe, free)
            for scales in (process.scales, [-scale for scale in process.scales])
        )
        for extreme in (highest, lowest):
            extreme.require_true_ties(free)
        return _iterate(process, arithmetic, cache(partial(_credited, highest, lowest)), start, safe, free)


def _credited(highest: Evaluation, lowest: Evaluation, arithmetic: Arithmetic) -> list[Value]:
    """Each addition to the counter is credited with the most that any later play could make of it."""
    process, chain = highest.process, highest.process.chain
    most, least = ((it if arithmetic is it.arithmetic else it.residues).ahead.values for it in (highest, lowest))
    gains = as_vector(process, arithmetic, {}, process.payouts)
    for state in range(chain.states):
        for edge in edges_of(chain, state):
            if chain.rewards and (reward := chain.rewards[edge]):
                worth = most[chain.targets[edge]] if reward > 0 else -least[chain.targets[edge]]
                chance = arithmetic.ratio(chain.weights[edge], chain.totals[state])
                gains[state] += arithmetic.of(reward) * worth * chance
    return gains


def _iterate(
    process: Process, arithmetic: Arithmetic, gains: Gains, policy: Policy, safe: list[bool], free: list[int]
) -> Evaluation:
    # The option behind each safe target. Going backwards lets the first of several stand for them all.
    offers = {
        state: {to: option for option, to in reversed(list(enumerate(process.options(state)))) if to < 0 or safe[to]}
        for state in free
    }
    for _ in range(_MOST_ROUNDS):
        current = Evaluation(process, arithmetic, gains, policy, safe)
        taken = {state: process.options(state)[option] for state, option in policy.items()}
        before, allowed = dict(taken), dict[int, Collection[int]](offers)
        if current.regimes > 1 and (rates := current.rates):
            _switch(allowed, rates, taken)
            allowed = {state: [to for to in offers[state] if not rates.lead(to, taken[state])] for state in free}
        if taken == before and not (free and _improve(current, allowed, taken)):
            return current
        policy = policy | {state: offers[state][taken[state]] for state in free if taken[state] != before[state]}
    raise GaveUpError


def _improve(current: Evaluation, allowed: Mapping[int, Collection[int]], taken: dict[int, int]) -> bool:
    """Tells whether any choice has changed."""

    def improves(gains: list[Value], worth: Estimate) -> bool:
        before = dict(taken)
        _switch(allowed, worth, taken)
        if taken != before and not current.arithmetic.exact:
            _look_further(current, gains, worth, allowed, taken)
            return True
        return taken != before

    return improves(current.gains, current.ahead) or any(improves(*each) for each in current.shifted)


def _switch(allowed: Mapping[int, Collection[int]], worth: Estimate, taken: dict[int, int]) -> None:
    values = worth.values
    for state, targets in allowed.items():
        for target in targets:
            if values[target] > values[taken[state]] and worth.lead(target, taken[state]):
                taken[state] = target


def _look_further(
    current: Evaluation,
    gains: list[Value],
    worth: Estimate,
    allowed: Mapping[int, Collection[int]],
    taken: dict[int, int],
) -> None:
    """Carries improvements back through the game with cheap passes, which saves most rounds of elimination."""
    process, chances = current.process, current.system.chances
    starts, targets = process.chain.row_starts, process.chain.targets
    values, sizes, _ = worth
    rows = [
        (state, allowed.get(state, ()), None)
        if state in taken
        else (state, targets[starts[state] : starts[state + 1]], chances[starts[state] : starts[state + 1]])
        for state in process.postorder
        if current.safe[state]
    ]
    for passes in range(_MOST_PASSES):
        changed = False
        for state, successors, shares in rows:
            if shares is None:
                value = values[taken[state]]
                for target in successors:
                    if values[target] > value and worth.lead(target, taken[state]):
                        taken[state], value, changed = target, values[target], True
            else:
                value = sum(map(mul, shares, map(values.__getitem__, successors)), gains[state])
            values[state] = value
            if value > sizes[state]:
                sizes[state] = value
        if passes and not changed:
            return
