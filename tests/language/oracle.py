"""Brute force: runs a function under CPython down every sequence of draws. It shares no code with the compiler."""

import contextlib
import io
import random
from collections import Counter
from fractions import Fraction

#: random() is one of this many midpoints, so a model's thresholds must be multiples of one over it.
GRID = 20
CRASH = "crash"


class TooManyPathsError(BaseException):
    pass


class Scripted:
    """Has the draws of `random`, and takes each from a script."""

    def __init__(self):
        self.script, self.sizes, self.depth, self.chance = [], [], 0, Fraction(1)

    def pick(self, weights):
        if self.depth == len(self.script):
            self.script.append(0)
            self.sizes.append(len(weights))
        place = self.script[self.depth]
        self.depth += 1
        self.chance *= Fraction(weights[place]) / sum(weights)
        return place

    def advance(self):
        self.depth, self.chance = 0, Fraction(1)
        while self.script and self.script[-1] + 1 == self.sizes[-1]:
            self.script.pop()
            self.sizes.pop()
        if self.script:
            self.script[-1] += 1
        return bool(self.script)

    def choice(self, options):
        if not len(options):
            raise IndexError
        return options[self.pick([1] * len(options))]

    def randrange(self, *bounds):
        if not range(*bounds):
            raise ValueError
        return self.choice(range(*bounds))

    def randint(self, low, high):
        return self.randrange(low, high + 1)

    def getrandbits(self, bits):
        return self.randrange(2**bits)

    def random(self):
        return (self.randrange(GRID) + 0.5) / GRID

    def uniform(self, low, high):
        return low + (high - low) * self.random()

    def choices(self, options, weights=None, k=1):
        exact = [Fraction(str(weight)) for weight in weights or [1] * len(options)]
        possible = [place for place, weight in enumerate(exact) if weight]
        return [options[possible[self.pick([exact[place] for place in possible])]] for _ in range(k)]

    def sample(self, options, k):
        left = list(options)
        if k > len(left):
            raise ValueError
        return [left.pop(self.randrange(len(left))) for _ in range(k)]

    def shuffle(self, items):
        items[:] = self.sample(items, len(items))


def brute_force(model, most_paths=200_000, before_each=lambda: None):
    """The chance of each outcome, with that of any exception under CRASH."""
    namespace, dice = model.__globals__, Scripted()
    real = {
        name: value
        for name, value in namespace.items()
        if value is random or isinstance(getattr(value, "__self__", None), random.Random)
    }
    namespace.update({name: dice if value is random else getattr(dice, value.__name__) for name, value in real.items()})
    chances = Counter()
    try:
        for _ in range(most_paths):
            before_each()
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    outcome = model()
            except Exception:
                outcome = CRASH
            chances[outcome] += dice.chance
            if not dice.advance():
                return dict(chances)
        raise TooManyPathsError
    finally:
        namespace.update(real)
