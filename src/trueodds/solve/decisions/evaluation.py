"""What one policy is worth from every state."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from trueodds.chain import Amount
from trueodds.solve.arithmetic import DOUBLE, SMALLEST_TRUSTED, Arithmetic, CloseCallError, GaveUpError, Value
from trueodds.solve.decisions.process import Policy, Process
from trueodds.solve.residues import RESIDUES
from trueodds.solve.system import System

#: Doubles give up on values that add up to this much.
LARGEST_SIZE = 1e300

#: What a visit to each state is worth, and each end, as a System vector.
Gains = Callable[[Arithmetic], list[Value]]

_SPARE_DIGITS = 12
#: Values that differ by more than one part in so many keep enough digits in their difference.
_APART = 10**5


def rounding_of(arithmetic: Arithmetic) -> Value:
    """The share of its size by which one value must pass another to count as better."""
    if arithmetic.exact:
        return arithmetic.zero
    return arithmetic.ratio(1, 10 ** (11 if arithmetic is DOUBLE else arithmetic.digits - _SPARE_DIGITS))


class GainingCycleError(Exception):
    """Improving a policy closed a cycle, which only one that gains on average can do."""

    def __init__(self, states: Sequence[int], policy: Policy) -> None:
        self.states, self.policy = states, policy


class Estimate(NamedTuple):
    """A System vector, and beside it the same sums with every term positive, against which rounding is measured."""

    values: list[Value]
    sizes: list[Value]
    rounding: Value

    def lead(self, first: int, second: int) -> Value:
        """By how much the first value passes the second; 0 if that could be rounding."""
        difference = self.values[first] - self.values[second]
        if not self.rounding:
            return difference
        size = self.sizes[first] + self.sizes[second] + abs(difference)
        underflowed = isinstance(difference, float) and abs(difference) < SMALLEST_TRUSTED
        return difference if abs(difference) > self.rounding * size and not underflowed else 0


def as_vector(
    process: Process, arithmetic: Arithmetic, gains: Mapping[int, Amount], ends: Sequence[Amount]
) -> list[Value]:
    vector = [arithmetic.zero] * (process.chain.states + 1) + [arithmetic.of(value) for value in reversed(ends)]
    for state, gain in gains.items():
        vector[state] = arithmetic.of(gain)
    return vector


def gain_vector(process: Process, arithmetic: Arithmetic) -> list[Value]:
    """Scales must not be mixed."""
    ends = [0] * len(process.payouts) if process.endless else process.payouts
    return as_vector(process, arithmetic, process.gains, ends)


def estimate(system: System, gains: list[Value], magnitudes: list[Value] | None = None) -> Estimate:
    arithmetic = system.arithmetic
    values = system.backward(gains.copy())
    if arithmetic.exact:
        return Estimate(values, values, 0)
    if magnitudes is None and not min(gains) < 0 < max(gains):
        sizes = list(map(abs, values))
    else:
        sizes = system.backward(magnitudes or list(map(abs, gains)))
    if arithmetic.kind == "double" and not sum(sizes) < LARGEST_SIZE:
        raise GaveUpError
    return Estimate(values, sizes, rounding_of(arithmetic))


class Evaluation:
    """In an endless game, `rates` are long-run means per yield, and `ahead` is what is gained beyond that rate."""

    def __init__(
        self,
        process: Process,
        arithmetic: Arithmetic,
        gains: Gains,
        policy: Policy,
        safe: list[bool],
        anchors: set[int] | None = None,
    ) -> None:
        """`anchors` are the states, one in each regime, from which `ahead` is measured."""
        self.process, self.arithmetic, self.policy, self.safe = process, arithmetic, policy, safe
        self.system = System(process.following(policy, safe), arithmetic)
        self._gains_in, self.gains, self._anchors = gains, gains(arithmetic), anchors
        self.rates: Estimate | None = None
        closed = [sorted(component) for component in self.system.closed.values() if safe[component[0]]]
        self.regimes = len(closed)
        if process.endless:
            self.ahead = self._long_run(closed)
        elif closed:
            raise GainingCycleError(closed[0], policy)
        else:
            self.ahead = estimate(self.system, self.gains)

    @property
    def value(self) -> Value:
        return (self.rates or self.ahead).values[0]

    @property
    def size(self) -> Value:
        return (self.rates or self.ahead).sizes[0]

    def passes(self, other: Evaluation) -> bool:
        lead = self.value - other.value
        if self.arithmetic.exact or abs(lead) > self.ahead.rounding * (self.size + other.size):
            return bool(lead > 0)
        if other is not self and self.residues.value != other.residues.value:
            raise CloseCallError
        return False

    @cached_property
    def shifted(self) -> list[tuple[list[Value], Estimate]]:
        """The gains and `ahead`, for each of the process's `shifted_payouts`. Differences stay as they are."""
        process, arithmetic = self.process, self.arithmetic
        vectors = [as_vector(process, arithmetic, {}, ends) for ends in process.shifted_payouts if not arithmetic.exact]
        return [(gains, estimate(self.system, gains)) for gains in vectors]

    def clearest(self, first: int, second: int) -> Estimate:
        """`ahead`, or a shifted one in which less cancels between these two values."""
        values, sizes, rounding = ahead = self.ahead
        if (
            not rounding
            or first == second
            or abs(values[first] - values[second]) * _APART > sizes[first] + sizes[second]
        ):
            return ahead
        return min([ahead, *(worth for _, worth in self.shifted)], key=lambda it: it.sizes[first] + it.sizes[second])

    @cached_property
    def residues(self) -> Evaluation:
        """The same play modulo a prime, which shows whether values that look equal are so."""
        return Evaluation(self.process, RESIDUES, self._gains_in, self.policy, self.safe, self._anchors)

    def require_true_ties(self, states: Iterable[int]) -> None:
        """Gives up if an option in these states is only too close to the one taken to be told from it."""
        for state in () if self.arithmetic.exact else states:
            targets = self.process.options(state)
            taken = targets[self.policy[state]]
            for target in targets:
                if target == taken or not self.is_safe(target) or (self.rates and self.rates.lead(target, taken)):
                    continue
                if self.regimes > 1 and (rates := self.residues.rates) and rates.lead(target, taken):
                    raise CloseCallError
                if not self.clearest(target, taken).lead(target, taken) and self.residues.ahead.lead(target, taken):
                    raise CloseCallError

    def is_safe(self, target: int) -> bool:
        return target < 0 or self.safe[target]

    @cached_property
    def visits(self) -> list[Value]:
        return weights_of(self.system)

    def _long_run(self, regimes: list[list[int]]) -> Estimate:
        """Gain and bias, as in Howard (1960), with time counted in yields."""
        system, arithmetic = self.system, self.arithmetic
        clock = as_vector(self.process, arithmetic, self.process.clock, [0] * len(system.chain.ends))
        rates, sizes, anchors = system.vector(), system.vector(), set()
        for states in regimes:
            visits = list(zip(system.stationary(states), states, strict=True))
            yields = arithmetic.sum(mass * clock[state] for mass, state in visits)
            if not yields:
                raise GaveUpError
            rate = arithmetic.sum(mass * self.gains[state] for mass, state in visits) / yields
            size = arithmetic.sum(mass * abs(self.gains[state]) for mass, state in visits) / yields
            for state in states:
                rates[state], sizes[state] = rate, size
            # Measured from a state that is seldom visited, the bias would be a difference of huge sums.
            anchors.add(max(visits)[1])
        if len(regimes) == 1:
            count = len(rates)
            self.rates = Estimate([rate] * count, [size] * count, rounding_of(arithmetic))
        else:
            self.rates = estimate(system, rates, sizes)
        chain = system.chain
        self._anchors = anchors = self._anchors or anchors
        cut = replace(chain, targets=[chain.states if target in anchors else target for target in chain.targets])
        magnitudes = [
            abs(gain) + tick * size for gain, tick, size in zip(self.gains, clock, self.rates.sizes, strict=True)
        ]
        self.gains = [gain - tick * rate for gain, tick, rate in zip(self.gains, clock, self.rates.values, strict=True)]
        return estimate(System(cut, arithmetic), self.gains, magnitudes)


def weights_of(system: System) -> list[Value]:
    """How much each state matters: its expected visits, or in a closed component its share of the long run."""
    flow = system.vector()
    flow[0] = system.arithmetic.one
    system.forward(flow)
    for component in system.closed.values():
        if len(component) > 1 and (chance := system.arithmetic.sum(flow[state] for state in component)):
            states = sorted(component)
            visits = system.stationary(states)
            chance /= system.arithmetic.sum(visits)
            for state, mass in zip(states, visits, strict=True):
                flow[state] = mass * chance
    return flow
