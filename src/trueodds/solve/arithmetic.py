"""The kinds of number that one and the same algorithm can run on, and the meter that says when to try another."""

from __future__ import annotations

import decimal
import math
import numbers
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from trueodds.chain import Amount
from trueodds.quick_classes import dataclass

#: A Fraction, FLINT rational, float or Decimal, according to the Arithmetic that made it.
Value = Any

#: Decimal arithmetic must run under this context.
WIDE_CONTEXT = decimal.Context(
    prec=57,
    Emin=decimal.MIN_EMIN,
    Emax=decimal.MAX_EMAX,
    traps=[decimal.Underflow, decimal.Overflow, decimal.InvalidOperation, decimal.DivisionByZero],
)
#: A double below this may have lost digits to underflow on the way.
SMALLEST_TRUSTED = 1e-280

_FAIR_TRIAL = 1 / 25


class GaveUpError(Exception):
    """This arithmetic is too slow or too coarse for the question; the next one may do."""


class CloseCallError(GaveUpError):
    """Two values are known to differ, by less than this arithmetic can show."""


@dataclass(frozen=True)
class Arithmetic:
    kind: Literal["exact", "double", "wide"]
    ratio: Callable[[int, int], Value]
    #: The work allowed for one task, in nominal microseconds. It is counted, never timed, so that answers repeat.
    budget: float = math.inf
    largest_bits: float = math.inf
    flint: bool = False
    #: The precision of a wide arithmetic.
    digits: int = WIDE_CONTEXT.prec

    @property
    def exact(self) -> bool:
        return self.kind == "exact"

    @property
    def zero(self) -> Value:
        return self.ratio(0, 1)

    @property
    def one(self) -> Value:
        return self.ratio(1, 1)

    def of(self, amount: Amount) -> Value:
        return self.ratio(amount.numerator, amount.denominator)

    def sum(self, values: Iterable[Value]) -> Value:
        return math.fsum(values) if self.kind == "double" else sum(values, self.zero)

    def export(self, value: Value) -> Fraction | Decimal:
        if not self.exact:
            return Decimal(value)
        return Fraction(_LowestTerms(int(value.numerator), int(value.denominator)))  # type: ignore[call-overload, no-any-return]


class Meter:
    """Counts one task's work, and gives up past the budget."""

    def __init__(self, arithmetic: Arithmetic) -> None:
        self._arithmetic = arithmetic
        self._exact = arithmetic.exact
        self.spent = 0.0

    def charge(self, operations: int, sample: Value) -> None:
        """Accounts for multiplying and adding that many numbers like `sample`."""
        if not self._exact:
            return self.spend(operations * 0.25)
        bits = max(sample.numerator.bit_length(), sample.denominator.bit_length())
        self.check_size(bits)
        self.spend(operations * (2 + 2 * (bits / 1000) ** 1.5))

    def expect(self, microseconds: float) -> None:
        """Gives up at once on fractions that have had a fair trial, if the work ahead is far past the budget."""
        budget = self._arithmetic.budget
        if self._exact and self.spent > budget * _FAIR_TRIAL and microseconds > 2 * budget:
            raise GaveUpError

    def check_size(self, bits: float) -> None:
        if bits > self._arithmetic.largest_bits:
            raise GaveUpError

    def spend(self, microseconds: float) -> None:
        self.spent += microseconds
        if self.spent > self._arithmetic.budget:
            raise GaveUpError


class _LowestTerms(NamedTuple):
    """Fraction copies a Rational's terms as they are, which spares a slow second gcd."""

    numerator: int
    denominator: int


numbers.Rational.register(_LowestTerms)


def _wide_ratio(numerator: int, denominator: int) -> Decimal:
    return _wide_integer(numerator) / _wide_integer(denominator)


def _wide_integer(integer: int) -> Decimal:
    # Converting every digit of a huge integer takes quadratic time.
    spare = integer.bit_length() - 5 * decimal.getcontext().prec
    return Decimal(integer) if spare <= 0 else Decimal(integer >> spare) * Decimal(2) ** spare


DOUBLE = Arithmetic("double", lambda numerator, denominator: numerator / denominator, budget=120e6)
WIDE = Arithmetic("wide", _wide_ratio, budget=60e6)
