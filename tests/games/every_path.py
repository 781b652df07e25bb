"""Exact odds by running a built-in under plain CPython once for every path. It shares nothing with the engine."""

import sys
from collections import Counter
from contextlib import ExitStack
from fractions import Fraction
from unittest.mock import patch

from trueodds import playing
from trueodds.games import BUILT_INS

#: Loops that only draw again until they like the draw. Going round is the same as never having drawn that.
REJECTION_LOOPS = {"stop_reel", "multiplier", "double_or_triple", "pick_card"}


class Fork(BaseException):
    def __init__(self, weights):
        self.weights = weights


class Rejected(BaseException):
    pass


class Uniform:
    """A draw from [low, high) that is narrowed down by each comparison."""

    def __init__(self, path, high):
        self.path, self.low, self.high = path, Fraction(0), Fraction(high)

    def __lt__(self, threshold):
        cut = min(max(Fraction(threshold).limit_denominator(10**6), self.low), self.high)
        below = self.path.branch({True: cut - self.low, False: self.high - cut})
        self.low, self.high = (self.low, cut) if below else (cut, self.high)
        return below

    def __ge__(self, threshold):
        return not self < threshold


class Path:
    """Stands in for `random`: replays some draws, then forks at the next."""

    def __init__(self):
        self.replay(())

    def replay(self, taken):
        self.taken, self.last_caller = list(reversed(taken)), None

    def branch(self, weights):
        if not self.taken:
            raise Fork(weights)
        return self.taken.pop()

    def pick(self, values):
        caller = sys._getframe(2)
        if caller is self.last_caller and caller.f_code.co_name in REJECTION_LOOPS:
            raise Rejected
        self.last_caller = caller
        return self.branch(Counter(values))

    def choice(self, values):
        return self.pick(values)

    def randint(self, low, high):
        return self.pick(range(low, high + 1))

    def choices(self, values, weights):
        return [self.pick(dict(zip(values, weights, strict=True)))]

    def randrange(self, stop):
        return Uniform(self, stop)

    def random(self):
        return Uniform(self, 1)


def every_path(name, params=None, strategy=None, *, depth=200):
    """The chance of each outcome. Paths with more than `depth` forks are gathered under "unfinished"."""
    model, path = BUILT_INS[name], Path()

    def outcomes(taken):
        path.replay(taken)
        try:
            return {model(**(params or {})): Fraction(1)}
        except Rejected:
            return {}
        except Fork as fork:
            weights = fork.weights
        if len(taken) == depth:
            return {"unfinished": Fraction(1)}
        branches = [(weight, outcomes((*taken, value))) for value, weight in weights.items() if weight]
        total = sum(weight for weight, chances in branches if chances)
        mixed = Counter()
        for weight, chances in branches:
            for outcome, chance in chances.items():
                mixed[outcome] += chance * weight / total
        return dict(mixed)

    with ExitStack() as stack:
        stack.enter_context(playing(strategy or {}))
        stack.enter_context(patch("builtins.print", lambda *_: None))
        for module in [module for key, module in sys.modules.items() if key.startswith("trueodds.games.")]:
            for draw in {"choice", "choices", "randint", "randrange", "random"} & vars(module).keys():
                stack.enter_context(patch.object(module, draw, getattr(path, draw)))
        return outcomes(())


def mean(chances, of=lambda outcome: outcome):
    return sum(chance * of(outcome) for outcome, chance in chances.items())
