"""Random models that pass lists around. Set TRUEODDS_MODELS for more."""

import os
import random
from contextlib import suppress

import pytest
from language.oracle import brute_force
from native.both import assert_same_games, native_chances
from random_models.asking import compiler_for, distribution_of, explorer_for, summarising
from random_models.props import load

from trueodds.engine.unsupported import UnsupportedError
from trueodds.language.compiler import PASSES

LINES = """A = B; A = B[:]; A = list(B); A = B + [1]; A = sorted(B); A = [D, D]; A.append(D); A[0] = D; A[-1] += 1;
    A += [D]; A.sort(); A.reverse(); A.insert(0, D); n += A.pop() if len(A) > 1 else 0; n += sum(A); A = B if D else A;
    box = [A, B]; box = (A, B[:]); box = {0: A, 1: B}; box = [A] * 2; A = box[D]; A, B = B, A; box[D].append(1);
    A = max(A, B); n += A is B; n += A == B; box = [[D], [2]]; A = [x + 1 for x in B]; A.extend(B);
    n += len([A.append(0) for _ in range(2)])"""


SHOWN = ["tuple(a)", "tuple(b)", "tuple(c)", "tuple(box[0])"]


def source_of(dice):
    lines = []
    for _ in range(7):
        first, second = dice.sample("abc", 2)
        line = (
            dice.choice(LINES.split(";")).strip().replace("A", first).replace("B", second).replace("D", "randrange(2)")
        )
        lines.append(dice.choice(["", "", "", "if randrange(2): "]) + line)
    start = ["a, b, c, n = [0], [1, 2], [3], 0", "box = [[4], [5]]"]
    body = "\n    ".join([*start, *lines, f"return n, {', '.join(dice.sample(SHOWN, 2))}"])
    return f"from random import randrange\nG = 0\ndef model():\n    {body}\n"


@pytest.mark.parametrize("number", range(int(os.environ.get("TRUEODDS_MODELS", "5"))))
def test_a_change_shows_wherever_it_does_in_cpython(number):
    model = load(source_of(random.Random(number)))
    try:
        assert native_chances(model) == brute_force(model)
    except UnsupportedError:
        assert_same_games(model, runs=30, all_native=False)


def stores_an_equal_list():
    row = [random.randrange(2)]
    rows = [row[:]] * random.randint(1, 2)
    rows[0] = row
    row.append(5)
    return len(rows[0]) + len(rows)


NOTHING = (0, 0)


def knows_its_sentinel():
    return random.choice([NOTHING, (1, 2)]) is NOTHING


@pytest.mark.parametrize(("model", "outcomes"), [(stores_an_equal_list, {3, 4}), (knows_its_sentinel, {True, False})])
def test_equal_objects_are_not_taken_for_the_same(model, outcomes):
    assert assert_same_games(model, runs=30, all_native=False).keys() == outcomes


def deals_by_another_name():
    hands = [[], []]
    mine = hands[random.randrange(2)]
    for _ in range(3):
        mine.append(random.randrange(2))
    return len(hands[0]), sum(hands[1])


def shuffles_by_another_name():
    deck = list(range(3))
    random.shuffle(deck)
    return tuple(deck)


@pytest.mark.parametrize("passes", [PASSES, {"summaries", "simplify"}])
@pytest.mark.parametrize("model", [deals_by_another_name, shuffles_by_another_name])
def test_a_summary_is_not_given_two_copies_of_one_object(model, passes):
    compiler = compiler_for(model, passes)
    with summarising(compiler, in_regions=True, as_if_large=False), suppress(UnsupportedError):
        assert dict(distribution_of(explorer_for(compiler, "native")).items()) == brute_force(model)
