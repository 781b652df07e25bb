"""From a solver's bracket to the number that a user sees."""

from __future__ import annotations

import math
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any

from trueodds.results.exploration import TOLERANCE
from trueodds.results.numbers import Bounded, Number, floating
from trueodds.solve.arithmetic import WIDE_CONTEXT
from trueodds.solve.outcomes import Outcomes, sort_key
from trueodds.solve.solved import Bracket, Solved

_ALMOST_ONE = math.nextafter(1, 0)
_ROUNDING = 1e-12
_NEGLIGIBLE = Decimal("1e-100")


def is_resolved(bracket: Bracket, *, unfolded: bool) -> bool:
    """An answer of 0 so far is not resolved, except that no unfolding of a counter can ever rule an outcome out."""
    low, slack = bracket
    if not slack:
        return True
    assert isinstance(low, Decimal)
    return slack <= WIDE_CONTEXT.multiply(low, TOLERANCE) or (unfolded and not low and slack < _NEGLIGIBLE)


def as_chance(bracket: Bracket, certain: bool) -> Number:
    """A float is 0 or 1 only if the chance is."""
    low, slack = bracket
    if isinstance(low, Fraction):
        return low
    if certain:
        return 1.0
    value = min(floating(low), _ALMOST_ONE)
    if not slack or (0 < value < sys.float_info.min and is_resolved(bracket, unfolded=False)):
        return value
    high = math.nextafter((float(low) + float(slack)) * (1 + _ROUNDING), math.inf)
    return Bounded(float(value), float(low) * (1 - _ROUNDING), min(high, 1.0))


def extremes(outcomes: Outcomes) -> tuple[Any, Any]:
    return outcomes.span or (outcomes.ascending[0], outcomes.ascending[-1])


def is_sure(solved: Solved) -> bool:
    """Whether the outcomes' chances add up to 1."""
    return not solved.chain.frontier and (solved.conditioned or not solved.outcomes.can_stall)


def is_single(outcomes: Outcomes) -> bool:
    lowest, highest = extremes(outcomes)
    return len(outcomes.kinds) == 1 and (lowest is highest or bool(lowest == highest))


def sides(outcomes: Outcomes, value: Any) -> set[bool]:
    """Whether outcomes are above `value`: {True} if all are, {False} if none is and all compare with it."""
    if len(outcomes.kinds) > 1:
        return set()
    return {sort_key(end) > sort_key(value) for end in extremes(outcomes)}
