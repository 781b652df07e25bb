"""The kinds of number in a result, beside `Fraction` (exact) and `float` (floating)."""

from __future__ import annotations

import math
import sys
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

_SMALLEST_DOUBLE = Decimal(sys.float_info.min)
_DOUBLE = Context(prec=17, Emin=MIN_EMIN, Emax=MAX_EMAX)
CONTEXT = Context(prec=30, Emin=MIN_EMIN, Emax=MAX_EMAX)
_KEPT_BITS = 128
ALMOST_ONE = math.nextafter(1, 0)


class Bounded(float):
    """A number known only to lie between `low` and `high`."""

    low: float
    high: float

    def __new__(cls, value: float, low: float, high: float) -> Bounded:
        self = super().__new__(cls, value)
        self.low, self.high = low, high
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Bounded, (float(self), self.low, self.high)


class Tiny(float):
    """A positive floating number below the range of doubles. `decimal` holds it.

    It prints, compares, multiplies and takes powers as its true value; any other arithmetic sees 0.0.
    """

    decimal: Decimal

    def __new__(cls, decimal: Decimal) -> Tiny:
        self = super().__new__(cls, 0.0)
        self.decimal = _DOUBLE.normalize(decimal)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Tiny, (self.decimal,)

    @property
    def log10(self) -> float:
        return float(_DOUBLE.log10(self.decimal))

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.decimal.as_integer_ratio()

    def __repr__(self) -> str:
        return f"{self.decimal:.11e}"

    def __format__(self, spec: str) -> str:
        return format(self.decimal, spec) if spec else repr(self)

    def __bool__(self) -> bool:
        return True

    def __hash__(self) -> int:
        return hash(self.decimal)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Real | Decimal) and bool(self.decimal == _unwrapped(other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: Any) -> bool:
        return bool(self.decimal < _unwrapped(other))

    def __le__(self, other: Any) -> bool:
        return bool(self.decimal <= _unwrapped(other))

    def __gt__(self, other: Any) -> bool:
        return bool(self.decimal > _unwrapped(other))

    def __ge__(self, other: Any) -> bool:
        return bool(self.decimal >= _unwrapped(other))

    def __mul__(self, other: Any) -> float:
        numerator, denominator = other.as_integer_ratio()
        return floating(_DOUBLE.divide(_DOUBLE.multiply(self.decimal, numerator), denominator))

    __rmul__ = __mul__

    def __pow__(self, exponent: Any, modulus: None = None) -> Any:
        return floating(_DOUBLE.power(self.decimal, Decimal(exponent)))


#: Bounded and Tiny are floats too.
Number = Fraction | float


class Rated(NamedTuple):
    rate: Number
    #: The two means.
    of: Number
    per: Number


def ends_of(number: Number) -> tuple[float, float]:
    """Doubles that it lies between. Those of a plain float are itself."""
    if isinstance(number, Bounded):
        return number.low, number.high
    near = float(number)
    low, high = (math.nextafter(near, way) for way in (-math.inf, math.inf))
    return (
        (near, near) if isinstance(number, float) or near == number else (near, high) if near < number else (low, near)
    )


def outward(low: Fraction, high: Fraction) -> Bounded:
    """The middle of two bounds, which are rounded away from it."""
    least, most = (
        float(bound) if float(bound) == bound else math.nextafter(bound, direction)
        for bound, direction in ((low, -math.inf), (high, math.inf))
    )
    return Bounded(float(low + high) / 2, least, most)


def floating(value: Decimal) -> float:
    """The nearest double, or a Tiny where a double would lose the value."""
    return Tiny(value) if 0 < value < _SMALLEST_DOUBLE else float(value)


def as_decimal(value: Number | Decimal) -> Decimal:
    """Thirty digits of any number, however long its fraction or small its value."""
    if isinstance(value, Decimal | Tiny):
        return value.decimal if isinstance(value, Tiny) else value
    if isinstance(value, float):
        return Decimal(float.__repr__(value))
    # Converting every digit of a long fraction takes quadratic time.
    top, bottom = value.numerator, value.denominator
    top_cut, bottom_cut = max(top.bit_length() - _KEPT_BITS, 0), max(bottom.bit_length() - _KEPT_BITS, 0)
    ratio = CONTEXT.divide(top >> top_cut, bottom >> bottom_cut)
    return ratio if top_cut == bottom_cut else CONTEXT.multiply(ratio, CONTEXT.power(2, top_cut - bottom_cut))


def log10(value: Number) -> float:
    """The logarithm of a probability of any kind, however small; -inf for 0."""
    if isinstance(value, Tiny):
        return value.log10
    if not value:
        return -math.inf
    if isinstance(value, Fraction):
        return math.log10(value.numerator) - math.log10(value.denominator)
    return math.log10(value)


def _unwrapped(number: Any) -> Any:
    return number.decimal if isinstance(number, Tiny) else number
