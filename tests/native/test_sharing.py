"""Random models that pass lists around. Set TRUEODDS_MODELS for more."""

import os
import random

import pytest
from language.oracle import brute_force
from language.random_models import load
from native.both import assert_same_games, native_chances

from trueodds.engine.unsupported import UnsupportedError

LINES = ["A = B", " A = B[:]", " A = list(B)", " A = B + [1]", " A = sorted(B)", " A = [D, D]", " A.append(D)", " A[0] = D", " A[-1] += 1", "\n    A += [D]", " A.sort()", " A.reverse()", " A.insert(0, D)", " n += A.pop() if len(A) > 1 else 0", " n += sum(A)", " A = B if D else A", "\n    box = [A, B]", " box = (A, B[:])", " box = {0: A, 1: B}", " box = [A] * 2", " A = box[D]", " A, B = B, A", " box[D].append(1)", "\n    A = max(A, B)", " n += A is B", " n += A == B", " box = [[D], [2]]", " A = [x + 1 for x in B]", " A.extend(B)", "\n    n += len([A.append(0) for _ in range(2)])"]


def source_of(dice):
    lines = []
    for _ in range(7):
        first, second = dice.sample("abc", 2)
        line = dice.choice(LINES).strip().replace("A", first).replace("B", second).replace("D", "randrange(2)")
        lines.append(dice.choice(["", "", "", "if randrange(2): "]) + line)
    start = ["a, b, c, n = [0], [1, 2], [3], 0", "box = [[4], [5]]"]
    body = "\n    ".join([*start, *lines, f"return n, {', '.join(dice.sample(['a', 'b', 'c', 'box[0]'], 2))}"])
    return f"from random import randrange\nG = 0\ndef model():\n    {body}\n"


@pytest.mark.parametrize("number", range(int(os.environ.get("TRUEODDS_MODELS", "8"))))
def test_a_change_shows_wherever_it_does_in_cpython(number):
    model, _ = load(source_of(random.Random(number)))
    try:
        assert native_chances(model) == brute_force(model)
    except UnsupportedError:
        assert_same_games(model, runs=30, all_native=False)
