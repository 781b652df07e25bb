"""Dicts that fit in a word, and those that just do not, against CPython. Set TRUEODDS_MODELS for more random models."""

import os
import random
from fractions import Fraction
from math import comb

import pytest
from language.oracle import brute_force
from random_models.asking import compiler_for, distribution_of, explorer_for
from random_models.props import load

from trueodds import engine, odds
from trueodds.engine.native import packed_dicts
from trueodds.engine.unsupported import UnsupportedError
from trueodds.language.compiler import PASSES
from trueodds.request.questions import question_for

#: Two values have 20 bits each, and three have 13.
DICTS = [
    "{'a': 1, 'b': 2}",
    "{'b': 2**13 - 1, 'a': 2**13}",
    "{'a': 2**20 - 1, 'b': 0}",
    "{}",
    "Counter('aab')",
    "defaultdict(int, a=3)",
    "defaultdict(bool, b=True)",
    "{'a': True, 'b': False}",
    "{'a': 'x', 'c': None}",
    "{1: 4, (0, 1): 5, 'a': 6}",
]
KEYS = "choice(['a', 'b', 'c', 1, True])"
STEPS = """r = d[K]; d[K] += 1; d[K] = 0; d[K] = -1; d[K] = 'x'; d[K] = True; d[K] = 0.5; d[K] = d.get(K, 7) + 1;
    r = d.get(K); r = d.get(K, [1]); r = K in d; r = 2 in d.values(); r = ('a', 1) in d.items(); r = len(d), not d;
    r = len(d.values()), bool(d.keys()); r = sum(d.values()); r = min(d.values()), max(d.values());
    r = sorted(d.values());
    r = list(d.values()), tuple(d.values()); r = any(d.values()), all(d.values()); r = list(d), tuple(d.items());
    r = [v for v in d.values() if v]; r = [(k, v) for k, v in d.items()]; r = [k for k in d]; r = max(d, key=d.get);
    r = d.copy(); d = d.copy(); r = d.pop(K); del d[K]; r = d.setdefault(K, 2); r = d == {'a': 1, 'b': 2}; r = d[[]];
    r = d is None; r = isinstance(d, Counter); r = d.get(); r = d.__getitem__(K); d.clear(); r = [d.get][0](K, 9)"""
#: These look into the dict while it changes, which the native engine may decline.
ALIASES = "r = d.values(); r = d.get; r = d; r = [d.__setitem__(k, 5) for k in d]"


def steps_in(text):
    return [step.strip().replace("K", KEYS) for step in text.split(";")]


def model_of(dicts, steps):
    lines = [
        f"try:\n        {step}\n    except (KeyError, TypeError, ValueError):\n        r = 0\n    seen += (shown(r),)"
        for step in steps
    ]
    made = [f"if which == {place}:\n        d = {each}" for place, each in enumerate(dicts)]
    start = f"which, r, seen = randrange({len(dicts)}), None, ()"
    body = "\n    ".join([start, *made, *lines, "return seen, repr(d)"])
    return load(
        "from collections import Counter, defaultdict\nfrom random import choice, randrange\nG = 0\n"
        "def shown(r):\n    return r('a') if callable(r) else repr(r)\n"
        f"def model():\n    {body}\n"
    )


def natively(model, passes=PASSES):
    explorer = explorer_for(compiler_for(model, passes - {"summaries"}), "native")
    found = dict(distribution_of(explorer).items())
    assert explorer.engine == "native"
    return found


@pytest.mark.parametrize("step", steps_in(STEPS))
def test_each_step_on_each_dict(step):
    model = model_of(DICTS, [step])
    assert natively(model) == brute_force(model)


@pytest.mark.parametrize("number", range(int(os.environ.get("TRUEODDS_MODELS", "5"))))
def test_steps_in_any_order(number):
    dice = random.Random(number)
    steps = [dice.choice(steps_in(ALIASES if dice.random() < 0.1 else STEPS)), *dice.choices(steps_in(STEPS)[:8], k=1)]
    model = model_of([dice.choice(DICTS)], dice.sample([*steps, dice.choice(steps_in(STEPS))], 3))
    try:
        assert natively(model) == brute_force(model)
    except UnsupportedError as objection:
        assert "another variable" in objection.explanation


def first_to(goal):
    scores = {}
    while not scores or max(scores.values()) < goal:
        side = random.choices("ab", [2, 1])[0]
        scores[side] = scores.get(side, 0) + 1
    return max(scores, key=scores.get)


@pytest.mark.parametrize("layouts", [None, 2])
def test_a_race_in_a_dict(layouts, monkeypatch):
    monkeypatch.setattr(packed_dicts, "_MOST_LAYOUTS", layouts or packed_dicts._MOST_LAYOUTS)
    expected = sum(comb(19 + lost, lost) * Fraction(2**20, 3 ** (20 + lost)) for lost in range(20))
    assert odds(first_to, {"goal": 20}, engine="native").pmf("a") == expected


def test_python_is_not_asked_about_each_dict():
    explorer = engine.explorer(question_for(first_to, {"goal": 200}, None), engine="native")
    assert explorer.explore().states > 10 * explorer._native._translator.oracle.asked
