"""Makes a model of one call, and sets its odds beside what the real library does when CPython runs it."""

import importlib.util
import itertools
import math
import random
import re
import warnings
from collections import Counter

import numpy as np
from prelude.calls import POOLS

from trueodds import odds, simulate

MODULE = """
import functools, heapq, itertools, math, operator, random, secrets
from collections import Counter, deque
from decimal import Decimal
from fractions import Fraction
import numpy as np
from scipy import stats
from trueodds.language.prelude import affordable

PLAIN, LEGACY, RNG = random.Random(1), np.random.RandomState(2), np.random.default_rng(3)
TWO = [0, 1]

def late(value):
    # Keeps a value from the compiler, so that it is known only as the game runs.
    return [value, value][TWO.index(random.getrandbits(1))]

def cut(drawn):
    if isinstance(drawn, np.ndarray):
        return drawn.shape, [math.floor(x * 2) for x in drawn.flatten().tolist()]
    return isinstance(drawn, float), math.floor(drawn * 2)

def sign(drawn):
    return isinstance(drawn, float), bool(drawn > 1)

def changed(thing, change):
    try:
        return change(thing), thing
    except Exception as error:
        return type(error).__name__, thing

def rest(items, read):
    left = (item for item in items)
    return read(left), list(left)

def take(make):
    made = make()
    taken = []
    try:
        for item in made:
            taken.append(item)
            if len(taken) == 6:
                break
    except Exception as error:
        taken.append(type(error).__name__)
    return taken

def model():
    try:
        result = {call}
        return type(result).__name__ + " " + repr(result)
    except Exception as error:
        return "raises " + type(error).__name__
"""
RUNS = 1500
_numbers = itertools.count()


def filled(template, rng):
    """A third of the values are odd, and a third of the calls get theirs only as the game runs."""
    is_late = rng.random() < 1 / 3

    def value(word):
        ordinary, odd = POOLS[word[1]].split(" ;; ")
        text = rng.choice((odd if rng.random() < 1 / 3 else ordinary).split("; "))
        return f"late({text})" if is_late and " for " not in text and "lambda" not in text else text

    return re.sub(r"\{(\w+)\}", value, template)


def model_of(call, folder):
    path = folder / f"call_{next(_numbers)}.py"
    path.write_text(MODULE.replace("{call}", call))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.model


def real_counts(model, runs):
    random.seed(4)
    np.random.seed(5)
    return Counter(model() for _ in range(runs))


def assert_same(call, folder, real_call=None):
    """Outcomes must match exactly, types included. Their counts must lie within 6 standard deviations."""
    model = model_of(call, folder)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if is_sampled := call.startswith("sign("):
            counts = simulate(model, runs=RUNS, seed=1, workers=1, engine="python").counts
            ours = {outcome: times / RUNS for outcome, times in counts.items()}
        else:
            ours = dict(odds(model, engine="python").items())
        runs = RUNS if len(ours) > 1 else 30
        real = real_counts(model_of(real_call, folder) if real_call else model, runs)
    assert is_sampled or set(real) <= set(ours), f"{call}: the library gives {sorted(real)}, and we {sorted(ours)}"
    for outcome in {*ours, *real}:
        chance, share = float(ours.get(outcome, 0)), real[outcome] / runs
        slack = 6 * math.sqrt((1 + is_sampled) * max(chance * (1 - chance), share * (1 - share)) / runs) + 2 / runs
        assert abs(chance - share) <= slack, f"{call}: {outcome} has {chance:.3f}, and {share:.3f} in the library"
