"""The mean and variance of the kept outcomes. Neither needs a table."""

from __future__ import annotations

import math
from typing import NamedTuple

from trueodds.solve.arithmetic import GaveUpError, Value
from trueodds.solve.outcomes import amount
from trueodds.solve.solution import Solution

#: Doubles keep 1e-9 of a sum that is at least this share of its terms' size.
MILD_CANCELLATION = 1e-4


class Moment(NamedTuple):
    value: Value
    #: The sum with every term made positive, against which rounding errors are measured.
    size: Value


def mean(solution: Solution) -> Moment:
    return _about(solution, solution.arithmetic.zero, 1)


def variance(solution: Solution) -> Moment:
    if solution.arithmetic.exact:
        # Nothing cancels badly in fractions, and a long mean would make every term long.
        value = _about(solution, solution.arithmetic.zero, 2).value - mean(solution).value ** 2
        return Moment(value, value)
    return _about(solution, _about(solution, solution.arithmetic.zero, 1, checked=False).value, 2)


def _about(solution: Solution, centre: Value, power: int, *, checked: bool = True) -> Moment:
    """E[(outcome - centre)^power], for a power of 1 or 2."""
    arithmetic, absorption, outcomes = solution.arithmetic, solution.absorption, solution.outcomes
    counting = outcomes.counted and outcomes.chain.rewards is not None
    signed, sizes = absorption.counter_moments(power) if counting else ([], [])
    terms, bounds, largest = [], [], arithmetic.zero
    for end, outcome in outcomes.kept.items():
        value = arithmetic.of(amount(outcome.value))
        shift = value - centre
        terms.append(shift**power * absorption.chances[end])
        if not arithmetic.exact:
            # Rounding the value disturbs its shift, however small that is.
            bounds.append(abs(terms[-1]) + abs(value * shift * absorption.chances[end]) / 100 * (power - 1))
        largest = max(largest, abs(shift))
        if outcome.scale and signed:
            scale = arithmetic.of(outcome.scale)
            factors = [scale] if power == 1 else [2 * scale * shift, scale * scale]
            for order, factor in enumerate(factors, 1):
                terms.append(factor * signed[order][~end])
                bounds.append(abs(factor * sizes[order][~end]))
    if arithmetic.kind == "double" and not math.isfinite(sum(bounds)):
        raise GaveUpError
    total, size = arithmetic.sum(terms), arithmetic.sum(bounds)
    if arithmetic.kind == "double" and (largest or signed):
        underflowed = size < absorption.noise * max(largest**power, 1)
        if underflowed or (checked and abs(total) < size * MILD_CANCELLATION):
            raise GaveUpError
    return Moment(total / solution.kept, size / solution.kept)
