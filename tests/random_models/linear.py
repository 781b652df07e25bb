"""Brute force for sums of uniform draws, which shares no code with the engine's volumes.

Under CPython each draw is a variable. A comparison goes both ways, and each has the volume of its polytope. That comes
from Lasserre's recursion over facets, where the engine integrates a density one variable at a time.
"""

import math
import operator
from fractions import Fraction
from functools import lru_cache
from numbers import Real

from language.oracle import CannotTellError, Scripted, ScriptedGenerator

_MOST_DRAWS, _WIDEST = 4, 12


@lru_cache(maxsize=100_000)
def volume(rows):
    """Of the bounded set where `row[:-1] . x <= row[-1]` for each row."""
    bounds = {}
    for *factors, bound in rows:
        if size := abs(next(filter(None, factors), 0)):
            direction = tuple(Fraction(each, size) for each in factors)
            bounds[direction] = min(Fraction(bound, size), bounds.get(direction, math.inf))
        elif bound < 0:
            return 0
    if len(factors) == 1:
        return max(bounds[1,] + bounds[-1,], 0)
    rows = [(*direction, bound) for direction, bound in bounds.items()]
    return Fraction(sum(row[-1] * volume(_facet(row, rows)) for row in rows if row[-1]), len(factors))


def _facet(row, rows):
    """Its shadow along the first variable that the row has, whose factor is 1 or -1."""
    gone = next(place for place, each in enumerate(row) if each)
    rest = [place for place in range(len(row)) if place != gone]
    return frozenset(
        tuple(other[place] - other[gone] * row[gone] * row[place] for place in rest) for other in rows if other != row
    )


def _in_cube(forms):
    """The chance that each form is below 0."""
    draws = sorted({draw for form in forms for draw in form.factors})
    if len(draws) > _MOST_DRAWS:
        raise CannotTellError
    cube = [(*(sign * (each == draw) for each in draws), max(sign, 0)) for draw in draws for sign in (1, -1)]
    rows = [(*(form.factors.get(draw, 0) for draw in draws), -form.shift) for form in forms]
    return volume(frozenset(cube + rows)) if forms else 1


def _cannot_tell(*_):
    raise CannotTellError


def _on_numbers(method):
    def checked(self, other):
        if type(other) is Linear:
            return method(self, other)
        if not isinstance(other, Real):
            return NotImplemented
        if not abs(other) < 1e6 or 0 < abs(other) < 1e-6:
            raise CannotTellError
        return method(self, Linear(self.dice, {}, Fraction(other).limit_denominator(10**6)))

    return checked


def _comparison(test):
    return _on_numbers(lambda self, other: test((self - other).sign(), 0))


class Linear:
    """Multiples of draws, plus a shift. It passes for a float."""

    __class__ = float

    def __init__(self, dice, factors, shift=0):
        self.dice, self.factors, self.shift = dice, {draw: it for draw, it in factors.items() if it}, shift

    def sign(self):
        if not self.factors:
            return (self.shift > 0) - (self.shift < 0)
        return -1 if self.dice.is_negative(self) else 1

    def _scaled(self, by):
        return Linear(self.dice, {draw: by * factor for draw, factor in self.factors.items()}, by * self.shift)

    @_on_numbers
    def __add__(self, other):
        factors = {it: self.factors.get(it, 0) + other.factors.get(it, 0) for it in self.factors | other.factors}
        return Linear(self.dice, factors, self.shift + other.shift)

    @_on_numbers
    def __mul__(self, other):
        return _cannot_tell() if other.factors else self._scaled(other.shift)

    @_on_numbers
    def __truediv__(self, other):
        return _cannot_tell() if other.factors else self._scaled(1 / Fraction(other.shift))

    def __floor__(self):
        whole = math.floor(self.shift + sum(min(factor, 0) for factor in self.factors.values()))
        if sum(map(abs, self.factors.values())) > _WIDEST:
            raise CannotTellError
        while self >= whole + 1:
            whole += 1
        return whole

    def __ceil__(self):
        return -math.floor(-self)

    def __int__(self):
        return math.ceil(self) if self < 0 else math.floor(self)

    def __round__(self, digits=None):
        return math.floor(self + 0.5) if digits is None and self.factors else _cannot_tell()

    def __neg__(self):
        return self._scaled(-1)

    def __abs__(self):
        return -self if self < 0 else self

    def __bool__(self):
        return bool(self.factors or self.shift)

    def __pos__(self, _=None):
        return self

    def __getattr__(self, name):
        raise CannotTellError if hasattr(float, name) else AttributeError(name)

    __radd__, __rmul__, __trunc__, __copy__, __deepcopy__ = __add__, __mul__, __int__, __pos__, __pos__
    __sub__ = _on_numbers(lambda self, other: self + -other)
    __rsub__ = _on_numbers(lambda self, other: other + -self)
    __floordiv__ = _on_numbers(lambda self, other: float(math.floor(self / other)))
    __mod__ = _on_numbers(lambda self, other: self - other * math.floor(self / other))
    __lt__, __le__, __gt__, __ge__ = map(_comparison, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__ = _on_numbers(lambda self, other: not self - other)
    __float__ = __hash__ = __repr__ = __format__ = __pow__ = __rpow__ = __divmod__ = __rdivmod__ = _cannot_tell
    __rtruediv__ = __rfloordiv__ = __rmod__ = _cannot_tell


class _Generator(ScriptedGenerator):
    # Else `Random` would make its integers from the `random` below.
    _randbelow = ScriptedGenerator._randbelow

    def random(self):
        """A copy of a generator gives the same draw at the same place."""
        self._randbelow(1)
        draws = self.dice.draws
        return Linear(self.dice, {draws.setdefault(self.getstate(), len(draws)): 1})


# A model may ask for `type(draw).__name__`.
Linear.__name__ = "float"


class LinearDice(Scripted):
    def __init__(self, rarest):
        super().__init__(rarest=rarest)
        self.Random = type("Random", (_Generator,), {"dice": self})
        self.generator = self.Random()
        #: Whether any game has compared a form of several draws.
        self.has_sums = False

    def rewind(self):
        super().rewind()
        self.draws, self._negative = {}, []

    def is_negative(self, form):
        self.has_sums |= len(form.factors) > 1
        draws = set(form.factors)
        for _ in self._negative:
            draws.update(*(each.factors for each in self._negative if not draws.isdisjoint(each.factors)))
        known = [each for each in self._negative if not draws.isdisjoint(each.factors)]
        whole, below = _in_cube(known), _in_cube([*known, form])
        if below in (0, whole):
            return bool(below)
        is_negative = self.weighted([below, whole - below]) == 0
        self._negative.append(form if is_negative else -form)
        return is_negative
