"""Chances of ranges, read so that a small tail keeps its digits."""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import islice
from typing import Any, Literal

from trueodds.analysis.arithmetic import difference, meant, total
from trueodds.analysis.study import Study
from trueodds.errors import TooLargeError
from trueodds.results.distribution import can_wrap
from trueodds.results.numbers import Bounded, Number
from trueodds.solve.table import TooFarError

Shape = Literal["truth", "number", "category"]

#: A bound that leaves out more of the games than this is not worth showing.
NEGLIGIBLE = 1e-6


def shape_of(study: Study) -> Shape:
    distribution = study.distribution
    if not distribution.numeric or distribution.never == 1:
        return "category"
    # With states left unexplored, the support is not known.
    seen = [value for value, _ in first_outcomes(study, 2)[0]] if distribution.unresolved else distribution.support()
    return "truth" if all(isinstance(value, bool) for value in seen) else "number"


def first_outcomes(study: Study, count: int) -> tuple[list[tuple[Any, Any]], bool]:
    """Up to `count` outcomes with their chances, and whether they are all."""
    found: list[tuple[Any, Any]] = []
    try:
        for item in islice(study.distribution.items(), count + 1):
            found.append(item)
    except TooFarError:
        return found, False
    return found[:count], len(found) <= count


def extremes(study: Study) -> tuple[Any, Any]:
    """Infinite where there is no limit, and None where that is not known."""
    if can_wrap(study.distribution):
        return None, None
    ends = study.distribution.support()
    return (None, None) if study.distribution.unresolved and ends == (-math.inf, math.inf) else ends


def upper_tail(study: Study, value: Any) -> Number:
    """At a limit, a tail known to be next to nothing is given by its bounds rather than cost the whole answer."""
    try:
        return study.distribution.sf(value)
    except TooLargeError as error:
        if error.bounds is None or not 0 < error.bounds[1] <= NEGLIGIBLE or study.request.exact:
            raise
        return Bounded(sum(error.bounds) / 2, *error.bounds)


def above(study: Study, value: Any) -> Number:
    """The chance of more than `value`. A game that never ends has taken longer than any."""
    distribution = study.distribution
    if not (never := distribution.never) or study.lucky == "high":
        return upper_tail(study, value)
    return total([upper_tail(study, value), never], certain=not distribution.cdf(value))


def just_below(value: Any) -> Fraction:
    """Its cdf is the chance of less than `value`, found without a subtraction that would lose a small tail."""
    least = min(Fraction(value), Fraction(meant(value)))
    return least - Fraction(1, 10**400)


def round_edges(low: Any, high: Any, bands: int, *, whole: bool) -> list[Fraction]:
    """Round numbers, evenly spaced, from the first that reaches `low` to the first that reaches `high`."""
    step = round_step(Fraction(high - low) / bands or Fraction(1), whole=whole)
    return [step * index for index in range(math.ceil(low / step), math.ceil(high / step) + 1)]


def between(study: Study, above: Any, up_to: Any) -> Any:
    """From the nearer tail, where the subtraction loses fewest digits."""
    distribution = study.distribution
    if distribution.cdf(above) < 0.5:
        whole, outside = distribution.cdf(up_to), distribution.cdf(above)
    else:
        whole, outside = upper_tail(study, above), upper_tail(study, up_to)
    chance = difference(whole, outside)
    if isinstance(chance, Bounded):
        return Bounded(max(chance, 0), max(chance.low, 0), chance.high)
    return chance


def round_step(least: Fraction, *, whole: bool) -> Fraction:
    """The first of 1, 2, 5, 10, 20 and so on that is wide enough."""
    power = Fraction(10) ** math.floor(math.log10(least.numerator) - math.log10(least.denominator))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)
    return max(step, Fraction(1)) if whole else step
