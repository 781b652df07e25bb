"""The outcomes that can happen, in the order and form in which results list them."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import Any

from trueodds.solve.outcomes import Outcomes, is_infinite
from trueodds.solve.quantiles import quantile
from trueodds.solve.solved import Solved

_LEFT_OUT_BELOW = Fraction(1, 10**12)


def shown(value: Any, outcomes: Outcomes) -> Any:
    """A counter's totals are fractions inside, and integers or floats outside."""
    if outcomes.counted and isinstance(value, Fraction):
        return value.numerator if value.denominator == 1 else float(value)
    return value


def ascending_outcomes(solved: Solved) -> Iterator[Any]:
    outcomes = solved.outcomes
    numbers, others = outcomes.ascending[: outcomes.numbers], outcomes.ascending[outcomes.numbers :]
    yield from (value for value, _ in groupby(heapq.merge(numbers, _counted(solved))))
    yield from others


def _counted(solved: Solved) -> Iterator[Fraction]:
    tallies = solved.outcomes.tallies
    if not tallies:
        return
    start = min(tally.highest if tally.lowest == -math.inf else tally.lowest for tally in tallies)
    if any(tally.lowest == -math.inf for tally in tallies):
        cut = quantile(solved, _LEFT_OUT_BELOW)
        start = start if is_infinite(cut) else min(start, cut)
    value: Fraction | None = Fraction(start) - min(abs(tally.stride) for tally in tallies) / 2
    while (value := _after(solved, value)) is not None:
        yield value


def _after(solved: Solved, value: Any) -> Fraction | None:
    return solved.ask(lambda solution: solution.counted_after(value), solved.exact)
