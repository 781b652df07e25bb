"""Quantiles, by search in floats. Fractions come in only to settle a near tie."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from trueodds.solve import moments
from trueodds.solve.arithmetic import DOUBLE, GaveUpError
from trueodds.solve.lattice import common_unit
from trueodds.solve.outcomes import amount, is_infinite
from trueodds.solve.solution import Solution
from trueodds.solve.solved import Solved

_NEAR_TIE = {"double": Fraction(1, 10**9), "wide": Fraction(1, 10**40), "exact": Fraction(0)}


def quantile(
    solved: Solved, share: Fraction, *, optimistic: bool = False, within: tuple[Any, Any] | None = None
) -> Any:
    """The least outcome whose cdf reaches `share`, or infinity. If `optimistic`, unexplored play counts as low.

    A counter's is looked for only `within` two outcomes, if it is known to lie there.
    """
    outcomes = solved.outcomes

    def reached(outcome: Any) -> bool:
        return _excess_sign(solved, outcome, share, optimistic) >= 0

    if not outcomes.counted:
        candidates = outcomes.ascending[: outcomes.numbers or None]
        index = bisect_left(candidates, True, key=reached)
        return candidates[index] if index < len(candidates) else math.inf
    assert outcomes.span is not None
    lowest, highest = outcomes.span
    if not share or (is_infinite(lowest) and reached(lowest)):
        return lowest
    finite = [value for value in outcomes.ascending[: outcomes.numbers] if not is_infinite(value)]
    top = max([*finite, *(lattice.highest for lattice in outcomes.lattices)])
    excess = _excess_sign(solved, top, share, optimistic)
    if excess < 0 or (excess == 0 and is_infinite(top)):
        return math.inf
    if excess == 0 and share == 1:
        return highest
    origin = amount(lowest) if not is_infinite(lowest) else outcomes.lattices[0].offset
    unit = common_unit(
        [value - origin for value in finite]
        + [gap for lattice in outcomes.lattices for gap in (lattice.stride, lattice.offset - origin)]
    )
    if within is not None:
        low, high = (int((end - origin) / unit) for end in within)
        return origin + unit * _bisected(lambda index: reached(origin + unit * index), low - 1, high)
    if outcomes.large_lattices and (least := _surely_passed(solved, share)) is not None:
        # A row that is out of reach is thus refused at once, and not after a long walk towards it.
        reached(origin + unit * math.floor((least - origin) / unit))
    # A native table cannot jump, so it pays for every row by which the search overshoots.
    return origin + unit * _first_true(
        lambda index: reached(origin + unit * index), 16 if outcomes.large_lattices else 2
    )


def _surely_passed(solved: Solved, share: Fraction) -> Fraction | None:
    """An outcome that the quantile of a rising counter without limit is no lower than, by Cantelli's inequality."""
    outcomes = solved.outcomes
    assert outcomes.span is not None
    is_plain = outcomes.numeric and not solved.chain.frontier and not any(map(is_infinite, outcomes.fixed))
    if not is_plain or is_infinite(outcomes.span[0]) or not is_infinite(outcomes.span[1]):
        return None

    def bound(solution: Solution) -> Fraction | None:
        if solution.arithmetic is not DOUBLE:
            return None
        mean, variance = moments.mean(solution).value, moments.variance(solution).value
        return Fraction(mean - math.sqrt(variance * float((1 - share) / share)))

    return solved.ask(bound, exact=False)


def _first_true(holds: Callable[[int], bool], parts: int = 2) -> int:
    """The least integer for which a rising condition holds, looking outward from 0 by one part in `parts`."""
    low, high = -1, 0
    while not holds(high):
        low, high = high, high + high // parts + 1
    while low < 0 and holds(low):
        low, high = low + low // 2, low
    return _bisected(holds, low, high)


def _bisected(holds: Callable[[int], bool], low: int, high: int) -> int:
    """The same above `low`, where it is taken to fail, and up to `high`, where it is taken to hold."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def _excess_sign(solved: Solved, outcome: Any, share: Fraction, optimistic: bool) -> int:
    """The sign of cdf(outcome) - share, taken from the smaller tail so that nothing cancels."""

    def compare(solution: Solution) -> int:
        arithmetic = solution.arithmetic
        if share <= Fraction(1, 2):
            more = solution.at_most(outcome) + (solution.unresolved if optimistic else 0)
            less = arithmetic.of(share) * solved.whole(solution)
        else:
            more = arithmetic.of(1 - share) * solved.whole(solution)
            less = solution.above(outcome) + (0 if optimistic else solution.unresolved)
            less += solution.not_numbers() if solved.outcomes.span else 0
            less += 0 if solved.conditioned else solution.never
        if abs(more - less) > more * arithmetic.of(_NEAR_TIE[arithmetic.kind]):
            return 1 if more > less else -1
        if arithmetic.kind == "double" and (more or less):
            raise GaveUpError
        return 0

    sign = solved.ask(compare, exact=False)
    return sign or (0 if solved.chain.frontier else solved.ask(compare, solved.exact or None))
