"""Brute force for models that draw from `np.random`: real NumPy runs, and only the draws are scripted."""

import itertools
import math
from collections import Counter
from fractions import Fraction
from types import FunctionType, SimpleNamespace

import numpy
from language.oracle import CRASH, Scripted

#: A uniform is one point in each of this many cells, so thresholds must be multiples of one over it.
GRID = 4


class _Draws:
    def __init__(self, dice):
        self._dice = dice

    def _filled(self, one, size):
        if size is None:
            return one()
        return numpy.array([one() for _ in range(math.prod(numpy.atleast_1d(size)))]).reshape(size).copy()

    def randint(self, low, high=None, size=None):
        low, high = (0, low) if high is None else (low, high)
        return self._filled(lambda: low + self._dice.below(high - low), size)

    def random(self, size=None):
        return self._filled(lambda: (self._dice.below(GRID) + 0.5) / GRID, size)

    def rand(self, *shape):
        return self.random(shape or None)

    def choice(self, a, size=None, replace=True):
        left = list(numpy.arange(a) if type(a) is int else numpy.asarray(a))
        dtype = numpy.asarray(a).dtype
        take = left.__getitem__ if replace else left.pop
        drawn = self._filled(lambda: take(self._dice.below(len(left))), size)
        return drawn if size is None else drawn.astype(dtype)

    def permutation(self, a):
        orders = list(itertools.permutations(range(a) if type(a) is int else a))
        return numpy.array(orders[self._dice.below(len(orders))])

    def shuffle(self, a):
        a[:] = self.permutation(a)


def brute_force(model):
    """The model knows NumPy as `np`."""
    dice, chances = Scripted(), Counter()
    np = SimpleNamespace(**{**vars(numpy), "random": _Draws(dice)})
    scripted = FunctionType(model.__code__, {**model.__globals__, "np": np}, closure=model.__closure__)
    while True:
        try:
            outcome = scripted()
        except Exception:
            return CRASH
        chances[outcome] += Fraction(dice.ways, dice.all_ways)
        if not dice.advance():
            return dict(chances)
