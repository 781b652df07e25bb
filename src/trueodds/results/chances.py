"""From a solver's brackets to the chances that a user sees."""

from __future__ import annotations

import math
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from trueodds.results.exploration import TOLERANCE
from trueodds.results.numbers import ALMOST_ONE, Bounded, Number, floating
from trueodds.solve.arithmetic import WIDE_CONTEXT, Value
from trueodds.solve.outcomes import Outcomes, sort_key
from trueodds.solve.solution import Solution
from trueodds.solve.solved import Bracket, Solved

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
    value = min(floating(low), ALMOST_ONE)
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


class Regime(NamedTuple):
    """One of the separate ways in which an endless game can settle down."""

    #: The chance of settling into it.
    chance: Number
    #: Each outcome's share of the yields there.
    shares: dict[Any, Number]


def regimes_of(solution: Solution) -> tuple[Regime, ...]:
    absorption, outcomes, export = solution.absorption, solution.outcomes, solution.arithmetic.export

    def chance(value: Value, certain: bool) -> Number:
        return as_chance(Bracket(export(value), Fraction(0)), certain)

    regimes = []
    for regime in absorption.regimes:
        by_outcome = {
            value: absorption.total(shares)
            for value in outcomes.ascending
            if (shares := [regime.shares[end] for end in outcomes.fixed[value] if end in regime.shares])
        }
        whole = solution.arithmetic.sum(by_outcome.values())
        shares_there = {value: chance(share / whole, len(by_outcome) == 1) for value, share in by_outcome.items()}
        regimes.append(Regime(chance(absorption.trusted(regime.chance), outcomes.shape.closed == 1), shares_there))
    return tuple(regimes)
