"""Sums, products and differences that keep what is known of a number: exact, floating, bounded or sampled."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from typing import Any

from trueodds.rationals import meant_fraction
from trueodds.results.numbers import ALMOST_ONE, CONTEXT, Bounded, Number, Tiny, as_decimal, floating

_FLOAT_ERROR = 2e-9
#: A difference that is less than this share of two floats has too few good digits left.
_CANCELLED = 1e-4
_MOST_BITS = 2**17


class Sampled(Bounded):
    """An estimate, with its 95% confidence interval."""


def meant(value: Any) -> Any:
    """A model's float as the fraction that it stands for: 0.1 is 1/10. Any other value stays as it is."""
    return meant_fraction(value) if isinstance(value, float) and math.isfinite(value) else value


def difference(first: Number, second: Number) -> Number:
    """Plain subtraction would forget a number's bounds, and that a float is good to nine digits only."""
    if not isinstance(first, Bounded) and not isinstance(second, Bounded):
        gap, size = first - second, max(first, -first, second, -second)
        if isinstance(gap, Fraction) or not (first or second) or not math.isfinite(gap) or abs(gap) > size * _CANCELLED:
            return gap
        error = max(size * _FLOAT_ERROR, sys.float_info.min)
        return Bounded(gap, gap - error, gap + error)
    (first_low, first_high), (second_low, second_high) = _bounds(first), _bounds(second)
    return Bounded(float(first - second), first_low - second_high, first_high - second_low)


def total(chances: Iterable[Number], *, certain: bool = False) -> Number:
    """The chance of any of several outcomes. In floats it is 1 only if `certain`, whatever the rounding."""
    parts = [chance for chance in chances if chance or isinstance(chance, Bounded)]
    if all(isinstance(chance, Fraction) for chance in parts):
        return sum(parts, Fraction(0))
    value = 1.0 if certain else min(floating(reduce(CONTEXT.add, map(as_decimal, parts))), ALMOST_ONE)
    if certain or not any(isinstance(chance, Bounded) for chance in parts):
        return value
    lows, highs = zip(*map(_bounds, parts), strict=True)
    return Bounded(value, sum(lows), min(sum(highs), 1.0))


def either(first: Number, second: Number) -> Number:
    """`total` for two chances, and quick enough for a million rows."""
    if type(first) is float and type(second) is float:
        return min(first + second, ALMOST_ONE)
    if isinstance(first, Tiny) and isinstance(second, Tiny):
        return floating(CONTEXT.add(first.decimal, second.decimal))
    return total((first, second))


def power(chance: Number, times: int) -> Number:
    """The chance that it happens this many times running, however small."""
    if isinstance(chance, Bounded):
        return Bounded(chance**times, chance.low**times, chance.high**times)
    return floating(CONTEXT.power(as_decimal(chance), times)) if isinstance(chance, float) else chance**times


def at_least_once(chance: Number, times: int) -> Number:
    """The chance that it happens in any of so many tries."""
    if isinstance(chance, Bounded):
        return Bounded(*(float(at_least_once(float(it), times)) for it in (chance, chance.low, chance.high)))
    if chance == 1 or (isinstance(chance, Fraction) and times * chance.denominator.bit_length() < _MOST_BITS):
        return 1 - (1 - chance) ** times
    if chance * times < 1e-20:
        return product(chance, float(times))
    return min(-math.expm1(times * math.log1p(-min(float(chance), ALMOST_ONE))), ALMOST_ONE)


def product(first: Number, second: Number) -> Number:
    if isinstance(first, Bounded) or isinstance(second, Bounded):
        (first_low, first_high), (second_low, second_high) = _bounds(first), _bounds(second)
        return Bounded(float(first * second), first_low * second_low, first_high * second_high)
    if isinstance(first, float) or isinstance(second, float):
        return floating(CONTEXT.multiply(as_decimal(first), as_decimal(second)))
    return first * second


def _bounds(number: Number) -> tuple[float, float]:
    return (number.low, number.high) if isinstance(number, Bounded) else (float(number), float(number))
