"""Puts a counter on a lattice: its totals become evenly spaced levels, reached by whole steps that never go down."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from trueodds.chain import Amount, Chain, Outcome, components
from trueodds.quick_classes import dataclass
from trueodds.solve import plan
from trueodds.solve.graph import edges_of, leading_to, least_totals

#: The two ends of a lattice's chain, as targets.
COUNTED, LOST = -1, -2


@dataclass(frozen=True)
class Scale:
    """The outcome is `offset + stride * level`, where level is the sum of the steps on the way to COUNTED.

    The stride is negative where there is no lowest outcome, and 0 where there is no highest either:
    such a counter has no table of this form.
    """

    offset: Fraction
    stride: Fraction
    lowest: Fraction | float
    highest: Fraction | float

    def level(self, outcome: Amount) -> Fraction:
        return (outcome - self.offset) / self.stride

    def outcome(self, level: int) -> Fraction:
        return self.offset + self.stride * level

    @cached_property
    def last_level(self) -> float:
        far = self.lowest if self.stride < 0 else self.highest
        return math.inf if math.inf in (self.highest, -self.lowest) else int(self.level(Fraction(far)))


@dataclass(frozen=True)
class Lattice(Scale):
    chain: Chain
    order: list[list[int]]
    steps: list[int]

    @cached_property
    def lengths(self) -> list[int]:
        """The different steps, ascending."""
        return sorted(set(self.steps))

    @cached_property
    def most_moves(self) -> int:
        return max(len(edges_of(self.chain, state)) for state in range(self.chain.states))

    @cached_property
    def has_few_totals(self) -> bool:
        """Found by collecting what each state may yet add. A table with an end adds nothing within a cycle."""
        if self.last_level < plan.FEW_TOTALS or self.last_level == math.inf:
            return self.last_level < math.inf
        ahead: dict[int, set[int]] = {COUNTED: {0}}
        for component in reversed(self.order):
            totals: set[int] = set()
            for edge in (edge for state in component for edge in edges_of(self.chain, state)):
                totals.update(map(self.steps[edge].__add__, ahead.get(self.chain.targets[edge], ())))
                if len(totals) > plan.FEW_TOTALS:
                    return False
            ahead |= dict.fromkeys(component, totals)
        return True

    @cached_property
    def delays(self) -> dict[int, int]:
        """The longest step into each state, and into COUNTED."""
        longest = {0: 1, COUNTED: 1}
        for target, step in zip(self.chain.targets, self.steps, strict=True):
            if step > longest.get(target, 0):
                longest[target] = step
        return longest


def common_unit(amounts: Iterable[Amount]) -> Fraction:
    """The largest fraction of which all are whole multiples; 1 if all are 0."""
    distinct = set(amounts)
    numerator = math.gcd(*(amount.numerator for amount in distinct))
    return Fraction(numerator or 1, math.lcm(*(amount.denominator for amount in distinct)))


def lattices_of(chain: Chain, order: Sequence[Sequence[int]], counted: Mapping[int, Outcome]) -> list[Lattice]:
    """One lattice for the ends of each scale, with their offsets as last steps, unless that makes the steps long."""
    by_scale: dict[Amount, dict[int, Amount]] = {}
    for end, outcome in counted.items():
        by_scale.setdefault(outcome.scale, {})[~end] = outcome.value
    lattices = []
    for scale, offsets in by_scale.items():
        groups = [offsets]
        if len(offsets) > 1:
            least = min(offsets.values())
            gaps = [offset - least for offset in offsets.values()]
            unit = common_unit(scale * reward for reward in set(chain.rewards or ()))
            if plan.tables_ends_apart(len(offsets), max(*gaps, unit) / common_unit([*gaps, unit])):
                groups = [{target: offset} for target, offset in offsets.items()]
        lattices += [_lattice(*_towards(chain, order, scale, group)) for group in groups]
    return lattices


def _towards(
    chain: Chain, order: Sequence[Sequence[int]], scale: Amount, offsets: Mapping[int, Amount]
) -> tuple[Chain, list[Amount]]:
    """The part of the chain that can reach these ends, and what each edge adds to the outcome."""
    live = sorted(state for state in leading_to(chain, order, offsets) if state >= 0)
    place = {state: index for index, state in enumerate(live)} | dict.fromkeys(offsets, COUNTED)
    starts, targets, weights = [0], [], []
    gains: list[Amount] = []
    for state in live:
        for edge in edges_of(chain, state):
            target = chain.targets[edge]
            targets.append(place.get(target, LOST))
            weights.append(chain.weights[edge])
            reward = chain.rewards[edge] if chain.rewards else 0
            gains.append(scale * reward + offsets.get(target, 0) if target in place else 0)
        starts.append(len(targets))
    totals = [chain.totals[state] for state in live]
    return Chain(starts, targets, weights, totals, [Outcome(0, 1), Outcome(None)]), gains


def _lattice(chain: Chain, gains: list[Amount]) -> Lattice:
    distinct = set(gains)
    if max(distinct) <= 0 < -min(distinct) and not plan.is_long(-min(distinct) / common_unit(distinct)):
        # A counter that only falls is walked from the top, where it starts.
        mirror = _lattice(chain, [-gain for gain in gains])
        return replace(
            mirror, offset=-mirror.offset, stride=-mirror.stride, lowest=-mirror.highest, highest=-mirror.lowest
        )
    offset = _take_common_part(gains, [edge for edge, target in enumerate(chain.targets) if target == COUNTED])
    if 0 not in chain.targets:
        offset += _take_common_part(gains, [edge for edge in edges_of(chain, 0) if chain.targets[edge] != LOST])
    unit = common_unit(gains)
    whole = {gain: int(gain / unit) for gain in set(gains)}
    steps = [whole[gain] for gain in gains]
    order = components(chain)
    rising = least_totals(chain, order, steps)
    falling = least_totals(chain, order, [-step for step in steps])
    lowest = -math.inf if rising is None else offset + unit * rising[COUNTED]
    highest = math.inf if falling is None else offset - unit * falling[COUNTED]
    lattice = Lattice(offset, Fraction(0), lowest, highest, chain, order, steps)
    if rising is not None:
        return _one_way(lattice, steps, unit, rising)
    if falling is not None:
        return _one_way(lattice, [-step for step in steps], -unit, falling)
    return lattice


def _take_common_part(gains: list[Amount], edges: list[int]) -> Fraction:
    """Every counted play takes exactly one of these edges, so their least gain can move into the offset."""
    least = min(gains[edge] for edge in edges)
    for edge in edges:
        gains[edge] -= least
    return Fraction(least)


def _one_way(lattice: Lattice, steps: list[int], stride: Fraction, least: Mapping[int, int]) -> Lattice:
    """Measures each total from the least that its state allows, after which no step is negative (Johnson, 1977)."""
    chain, offset = lattice.chain, lattice.offset
    if min(steps) < 0:
        offset += stride * least[COUNTED]
        steps = [
            0 if chain.targets[edge] == LOST else steps[edge] + least[state] - least[chain.targets[edge]]
            for state in range(chain.states)
            for edge in edges_of(chain, state)
        ]
    divisor = math.gcd(*set(steps)) or 1
    return replace(lattice, steps=[step // divisor for step in steps], offset=offset, stride=stride * divisor)
