"""Arrays of draws: random small models against NumPy itself, and large ones against closed forms."""

from fractions import Fraction
from math import comb, factorial, perm

import numpy as np
import pytest
from language.numpy_oracle import brute_force
from language.oracle import CRASH
from random_models.asking import compiler_for, distribution_of, explorer_for, rows_of, summarising
from summaries.random_arrays import source_of

from trueodds import odds
from trueodds.language.compiler import PASSES
from trueodds.language.source import from_text


def summarised(model, in_regions=False):
    """None if it declines."""
    compiler = compiler_for(model, PASSES)
    with summarising(compiler, in_regions=in_regions, as_if_large=False) as is_found:
        return dict(rows_of(distribution_of(explorer_for(compiler)))) if is_found else None


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_random_models_have_numpys_values_and_types():
    answered = 0
    for number in range(80):
        model = from_text(source := source_of(number), {"np": np, "__name__": "arrays"})
        if (wanted := brute_force(model)) != CRASH and (found := summarised(model)) is not None:
            answered += 1
            assert found == wanted, source
    assert answered > 40


def changed_through_a_view():
    dice = np.random.randint(0, 3, 3)
    dice[1:][0] = 9
    return int(dice.sum())


def base_changed_under_a_view():
    dice = np.random.randint(0, 3, (1, 3))
    row = dice[0]
    dice += 1
    return int(row.sum())


def changed_while_a_loop_reads_it():
    dice, total = np.random.randint(0, 3, 3), 0
    for die in dice:
        total += die
        dice[-1] = 7
    return int(total)


def changed_by_a_loop_that_lies_outside_the_region():
    dice, total = np.random.randint(0, 2, 3), 0
    for die in dice:
        try:
            total += 6 // int(die)
        except ZeroDivisionError:
            dice[-1] = 3
    return total


def test_a_loop_that_is_left_to_the_engine_sees_changes():
    model = changed_by_a_loop_that_lies_outside_the_region
    assert summarised(model, in_regions=True) in (None, brute_force(model))


def wraps_round():
    return int((np.random.randint(1, 4, 3) * 2**62).sum())


def floats_that_round():
    return repr(np.random.choice([0.1, 0.7, 1e16], 4).sum())


@pytest.mark.parametrize(
    "model",
    [changed_through_a_view, base_changed_under_a_view, changed_while_a_loop_reads_it, wraps_round, floats_that_round],
)
def test_at_the_edge(model):
    assert summarised(model) in (None, brute_force(model))


def capped_petersburg():
    flips = np.random.randint(0, 2, 20)
    return 2 ** (20 if np.count_nonzero(flips) == 20 else np.argmin(flips) + 1)


def shuffled_array():
    deck = np.arange(52)
    np.random.shuffle(deck)
    return (deck[:5] < 4).any()


BIRTHDAYS = 1 - Fraction(perm(365, 23), 365**23)
MEANS = [
    (capped_petersburg, 21),
    (shuffled_array, 1 - Fraction(comb(48, 5), comb(52, 5))),
    (lambda: np.random.randint(1, 7, 50).mean(), Fraction(7, 2)),
    (lambda: (np.random.rand(1, 40) < 0.3).sum(axis=1).item(), 12),
    (lambda: np.random.choice(6, (1, 12)).max(axis=1).item(), sum(1 - Fraction(n, 6) ** 12 for n in range(1, 6))),
    (lambda: (np.random.randint(1, 7, (24, 2)).sum(axis=1) == 12).any(), 1 - Fraction(35, 36) ** 24),
    (lambda: len(np.unique(np.random.randint(365, size=23))) < 23, BIRTHDAYS),
    (lambda: np.bincount(np.random.randint(365, size=23)).max() > 1, BIRTHDAYS),
    (lambda: np.random.choice([-1, 1], 40).cumsum().min() >= 0, Fraction(comb(40, 20), 2**40)),
    (
        lambda: np.all(np.random.permutation(10) != np.arange(10)),
        sum(Fraction((-1) ** n, factorial(n)) for n in range(11)),
    ),
]


@pytest.mark.parametrize(("model", "mean"), MEANS)
def test_large_arrays_are_one_summary(model, mean):
    result = odds(model)
    assert (result.mean(), result.states) == (mean, 1)
