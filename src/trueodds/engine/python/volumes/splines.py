"""The density of one sum of uniform draws, as a sum of truncated powers with whole coefficients."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property, reduce

from trueodds.engine.python.paths import current_paths
from trueodds.program.values import Immutable
from trueodds.quick_classes import dataclass

#: (knot, degree, coefficient) stands for `coefficient * (t - knot) ** degree` above the knot, and 0 below it.
Term = tuple[int, int, int]


@dataclass(frozen=True)
class Spline(Immutable):
    """The density of `origin + unit * t`, up to a factor. Equal densities have equal fields."""

    origin: Fraction
    unit: Fraction
    #: In order. They cancel above the last knot, so the terms on either side of a point give the density there.
    terms: tuple[Term, ...]

    size = 1

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.origin, self.unit, self.terms))

    @cached_property
    def degree(self) -> int:
        return max(degree for _, degree, _ in self.terms)

    def scaled(self, factor: Fraction) -> Spline:
        if factor > 0:
            return self if factor == 1 else Spline(self.origin * factor, self.unit * factor, self.terms)
        mirrored = ((-knot, degree, each if degree % 2 else -each) for knot, degree, each in self.terms)
        return spline_of(self.origin * factor, -self.unit * factor, mirrored)

    def plus(self, other: Spline) -> Spline:
        """The density of the sum of two independent values."""
        unit = _common_unit(self.unit, other.unit)
        left, right = self._in_units_of(unit), other._in_units_of(unit)
        current_paths.get().spend(3 * len(left) * len(right))
        degrees = {term[1] for term in right}
        divisors = {(k, m): (k + m + 1) * math.comb(k + m, m) for k in {term[1] for term in left} for m in degrees}
        common = math.lcm(*divisors.values())
        terms = ((a + b, k + m + 1, c * d * (common // divisors[k, m])) for a, k, c in left for b, m, d in right)
        return spline_of(self.origin + other.origin, unit, terms)

    def share_below(self, point: Fraction) -> Fraction:
        place = (point - self.origin) / self.unit
        if not 0 < place < self.terms[-1][0]:
            return Fraction(place > 0)
        return self._mass_below(place) / self._mass

    @cached_property
    def _mass(self) -> Fraction:
        return self._mass_below(Fraction(self.terms[-1][0]))

    def _mass_below(self, place: Fraction) -> Fraction:
        current_paths.get().spend(2 * len(self.terms))
        (top, bottom), most = place.as_integer_ratio(), self.degree
        common = math.lcm(*range(1, most + 2))
        total = sum(
            each * (common // (degree + 1)) * (top - knot * bottom) ** (degree + 1) * bottom ** (most - degree)
            for knot, degree, each in self.terms
            if knot * bottom < top
        )
        return Fraction(total, common * bottom ** (most + 1))

    def cut(self, point: Fraction, *, keeping_above: bool) -> Spline:
        """The density on one side of a point. That side must have a chance."""
        if not 0 < point - self.origin < self.unit * self.terms[-1][0]:
            return self
        unit = _common_unit(self.unit, point - self.origin)
        terms, place = self._in_units_of(unit), int((point - self.origin) / unit)
        split = sum(knot < place + keeping_above for knot, _, _ in terms)
        kept, gone = (terms[split:], terms[:split]) if keeping_above else (terms[:split], terms[split:])
        shorter, sign = (kept, -1) if len(kept) < len(gone) else (gone, 1)
        moved = [(place, degree, sign * each) for degree, each in enumerate(expanded(shorter, place))]
        return spline_of(self.origin, unit, kept + moved)

    def _in_units_of(self, unit: Fraction) -> list[Term]:
        ratio = int(self.unit / unit)
        return [(knot * ratio, degree, each * ratio ** (self.degree - degree)) for knot, degree, each in self.terms]


FLAT = Spline(Fraction(0), Fraction(1), ((0, 0, 1), (1, 0, -1)))


def mixture(weights: Mapping[Spline, int]) -> Spline:
    """The density of a value that has each of these with a chance in proportion to its weight."""
    first, *others = weights
    if not others:
        return first
    unit = reduce(_common_unit, (step for it in weights for step in (it.unit, it.origin - first.origin)))
    shares = {it: weight / (it._mass * (it.unit / unit) ** (it.degree + 1)) for it, weight in weights.items()}
    common, terms = math.lcm(*(share.denominator for share in shares.values())), list[Term]()
    for spline, share in shares.items():
        current_paths.get().spend(3 * len(spline.terms))
        shift, factor = int((spline.origin - first.origin) / unit), int(share * common)
        terms += [(knot + shift, degree, each * factor) for knot, degree, each in spline._in_units_of(unit)]
    return spline_of(first.origin, unit, terms)


def expanded(terms: list[Term], place: int) -> list[int]:
    """The coefficients of the terms' sum, untruncated, in powers of `t - place`."""
    found = [0] * (1 + max(degree for _, degree, _ in terms))
    for knot, degree, each in terms:
        current_paths.get().spend(degree + 1)
        for power in range(degree, -1, -1):
            found[power] += each
            each = each * (place - knot) * power // (degree - power + 1)
    return found


def spline_of(origin: Fraction, unit: Fraction, terms: Iterable[Term]) -> Spline:
    sums: dict[tuple[int, int], int] = defaultdict(int)
    for knot, degree, each in terms:
        sums[knot, degree] += each
    left = sorted((knot, degree, each) for (knot, degree), each in sums.items() if each)
    first = left[0][0]
    step = math.gcd(*(knot - first for knot, _, _ in left))
    left = [((knot - first) // step, degree, each * step**degree) for knot, degree, each in left]
    common = math.gcd(*(each for _, _, each in left))
    return Spline(origin + first * unit, unit * step, tuple((a, k, each // common) for a, k, each in left))


def _common_unit(one: Fraction, other: Fraction) -> Fraction:
    return Fraction(math.gcd(one.numerator, other.numerator), math.lcm(one.denominator, other.denominator))
