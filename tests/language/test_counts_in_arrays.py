"""Collectors that count in a NumPy array: few states where that is right, and NumPy's answer where it is not."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from language.exact import chances
from language.numpy_oracle import brute_force

from trueodds import odds
from trueodds.language.source import from_text

COLLECTOR = """
def model():
    got, tries = {}, 0
    while {}:
        {}
        tries += 1
    return tries
"""
SMALL = """
def model():
    got = {}
    for turn in range(3):
        {}
    return repr({})
"""


def model_of(template, *parts):
    return from_text(template.format(*parts), {"np": np, "__name__": "counts"})


@pytest.mark.parametrize(
    "parts",
    [
        ("np.zeros(20)", "0 in got", "got[np.random.randint(20)] += 1"),
        ("np.zeros(20, dtype=int)", "np.any(got == 0)", "got[np.random.choice(len(got))] += 1"),
        ("np.zeros(20)", "not got.all()", "got[np.random.choice(range(20))] += 1"),
        ("np.zeros(20, int)", "got.min() < 1", "got[np.random.randint(20)] += 1"),
        ("np.zeros(20)", "any(count < 1 for count in got)", "got[np.random.randint(20)] += 1"),
        ("np.zeros(20, bool)", "np.count_nonzero(got) < 20", "got[np.random.randint(20)] = True"),
        ("np.zeros(20)", "np.sum(got) < 20", "got[np.random.randint(0, 20, 1)] = 1"),
        ("set()", "len(got) < 20", "got.update(np.random.choice(np.arange(20), 1))"),
    ],
)
def test_twenty_coupons_take_few_states(parts):
    result = odds(model_of(COLLECTOR, *parts))
    assert result.mean() == sum(Fraction(20, left) for left in range(1, 21))
    assert result.states <= 45


STARTS = ["np.zeros(3)", "np.zeros(3, dtype=int)", "np.array([0.1, 0.7, 1e16])", "np.zeros(3, 'int8') + 126"]
DRAWS = [
    "got[np.random.randint(3)] += 1",
    "got[np.random.randint(3)] += 1.5",
    "got[np.random.randint(-1, 2)] += 1",
    "got[np.random.randint(0, 3, 1)] = 1",
    "got[np.random.randint(3)] += 1; got[got > 1] = 0",
    "got[np.random.randint(3)] += 1; got[np.array([True, False, False])] = 0",
]
READS = [
    *(
        "got.all()",
        "(got > 1).any()",
        "got.max() > 2",
        "got.max()",
        "got.sum()",
        "got.argmax()",
        "got[0] > 0",
        "2 in got",
    ),
    *("(got == 1)[1]", "got > 0", "[1, 2, 0] in got", "(got == [1, 0, 2]).sum()", "got[[0, 1]].all()"),
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("parts", list(product(STARTS, DRAWS, READS))[::7])
def test_at_the_edge(parts):
    model = model_of(SMALL, *parts)
    assert chances(model) == brute_force(model)
