"""Arrays of doubles that each have an exponent of their own, so that no chance underflows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from trueodds.quick_classes import dataclass

DIGITS = 14
#: Zero's exponent, so that it never sets the scale of a sum.
_NOTHING = -(2**60)
_OUT_OF_SIGHT = 1_100
#: The logarithm of 2 in two parts. The first is short, so that its product with an exponent is exact.
_LOG_HIGH = round(math.log10(2) * 2**16) / 2**16
_LOG_LOW = float(Decimal(2).log10() - Decimal(_LOG_HIGH))


@dataclass(frozen=True)
class Scaled:
    """Each number is `mantissa * 2**exponent`, and none is negative."""

    mantissas: Any
    exponents: Any

    @classmethod
    def of(cls, mantissas: Any, exponents: Any = 0) -> Scaled:
        normal, shifts = np.frexp(mantissas)
        return cls(normal, np.where(normal > 0, shifts.astype(np.int64) + exponents, _NOTHING))

    @classmethod
    def matrix(cls, rows: Sequence[dict[int, Decimal]], width: int) -> Scaled:
        mantissas, exponents = np.zeros((len(rows), width)), np.zeros((len(rows), width), np.int64)
        for index, row in enumerate(rows):
            for column, number in row.items():
                ratio = Fraction(number)
                exponents[index, column] = shift = ratio.numerator.bit_length() - ratio.denominator.bit_length()
                mantissas[index, column] = ratio / Fraction(2) ** shift
        return cls.of(mantissas, exponents)

    def __getitem__(self, place: Any) -> Scaled:
        return Scaled(self.mantissas[place], self.exponents[place])

    def __matmul__(self, other: Scaled) -> Scaled:
        """Each sum is taken at the scale of its largest term."""
        sums, scales = [], []
        for mantissas, exponents in zip(self.mantissas, self.exponents, strict=True):
            (used,) = np.nonzero(mantissas)
            sizes = exponents[used, None] + other.exponents[used]
            scales.append(sizes.max(axis=0, initial=_NOTHING))
            sums.append(_shifted(mantissas[used, None] * other.mantissas[used], sizes - scales[-1]).sum(axis=0))
        return Scaled.of(np.array(sums), np.array(scales))

    def beside(self, other: Scaled) -> Scaled:
        return Scaled(np.hstack([self.mantissas, other.mantissas]), np.hstack([self.exponents, other.exponents]))

    def replaced(self, where: Any, doubles: Any) -> Scaled:
        return Scaled.of(np.where(where, doubles, self.mantissas), np.where(where, 0, self.exponents))

    def reciprocals(self) -> Scaled:
        return Scaled.of(1 / self.mantissas, -self.exponents)

    def doubles(self) -> Any:
        """For chances. One below the range of doubles is lost."""
        return _shifted(self.mantissas, self.exponents)

    def scientific(self) -> tuple[Any, Any]:
        """Of each positive number, its first DIGITS digits as a whole number, and the first one's power of ten."""
        high, low = self.exponents * _LOG_HIGH, self.exponents * _LOG_LOW
        whole = np.floor(high) + np.floor(low)
        rest = self.mantissas * 10 ** (high % 1 + low % 1)
        # What rounds up to a power of ten counts as one.
        more = np.floor(np.log10(rest * (1 + 0.6 * 10**-DIGITS)))
        digits = np.rint(rest * 10 ** (DIGITS - 1 - more)).clip(10 ** (DIGITS - 1), 10**DIGITS - 1)
        return digits.astype(np.int64), (whole + more).astype(np.int64)


def _shifted(mantissas: Any, exponents: Any) -> Any:
    return np.ldexp(mantissas, np.maximum(exponents, -_OUT_OF_SIGHT).astype(np.int32))
