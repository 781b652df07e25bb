"""NumPy's and SciPy's named distributions, against SciPy's own formulas."""

import random

import numpy as np
import pytest
from scipy import stats

import trueodds
from trueodds import ModelError, odds

RNG = np.random.default_rng()
DIE, HITS = stats.randint(1, 7), stats.binom(n=5, p=0.2)
LAWS = [
    (lambda: np.random.geometric(0.25), stats.geom(0.25)),
    (lambda: RNG.negative_binomial(3, 0.4), stats.nbinom(3, 0.4)),
    (lambda: np.random.hypergeometric(4, 8, 5), stats.hypergeom(12, 4, 5)),
    (lambda: RNG.multinomial(4, [0.2, 0.3, 0])[2], stats.binom(4, 0.5)),
    (lambda: np.random.multinomial(2, [0.2, 0.8], size=2)[:, :1].copy().sum(), stats.binom(4, 0.2)),
    (lambda: stats.geom.rvs(p=0.25, loc=2), stats.geom(0.25, loc=2)),
    (lambda: stats.binom.rvs(6, 0.3), stats.binom(6, 0.3)),
    (lambda: stats.bernoulli.rvs(0.3, size=6).sum(), stats.binom(6, 0.3)),
    (lambda: stats.randint.rvs(2, 5, size=1)[0], stats.randint(2, 5)),
    (lambda: stats.hypergeom.rvs(12, 4, 5, random_state=RNG), stats.hypergeom(12, 4, 5)),
    (lambda: stats.nbinom.rvs(3, 0.4), stats.nbinom(3, 0.4)),
    (lambda: int(stats.uniform.rvs(2, 4) < 3), stats.bernoulli(0.25)),
    (lambda: DIE.rvs(), stats.randint(1, 7)),
    (lambda: HITS.rvs(size=2).sum(), stats.binom(10, 0.2)),
    (lambda: stats.binom(4, p=0.5).rvs(), stats.binom(4, 0.5)),
]


@pytest.mark.parametrize(("model", "law"), LAWS)
def test_each_has_its_law(model, law):
    result = odds(model)
    assert [float(result.pmf(count)) for count in range(12)] == pytest.approx(list(law.pmf(range(12))), abs=1e-9)


@pytest.mark.parametrize(
    ("model", "mean"),
    [
        (lambda: np.random.poisson(3), 3),
        (lambda: stats.poisson.rvs(2, size=2).sum(), 4),
        (lambda: RNG.normal(5, 2), 5),
        (lambda: np.random.exponential(2), 2),
        (lambda: stats.norm.rvs(1, 2), 1),
    ],
)
def test_those_with_no_fractions_are_only_simulated(model, mean):
    with pytest.raises(ModelError, match="no exact odds"):
        odds(model).mean()
    # The spread is at most 2, so this is over five standard errors.
    assert float(trueodds.simulate(model, runs=2_000, seed=1).mean()) == pytest.approx(mean, abs=0.25)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda: stats.binom.rvs(3, 0.5, random_state=1), "seeds"),
        (lambda: stats.binom(3, 0.5).pmf(1), "Only rvs"),
        (lambda: stats.zipf.rvs(2), "cannot be followed"),
        (lambda: stats.binom.rvs(3, 1.5), "crashes"),
    ],
)
def test_what_is_refused(model, cause):
    with pytest.raises(ModelError, match=cause):
        odds(model).mean()


def test_the_item_of_an_array_of_one_is_a_counter():
    assert odds(lambda: np.random.geometric(1 / 128, 1).item()).mean() == 128
    assert odds(lambda: stats.nbinom.rvs(2, 0.25, size=1).item()).mean() == 6


def test_an_array_of_one_that_is_changed_stays_an_array():
    def model():
        (dice := np.random.randint(2, size=1)).fill(7)
        return dice.item()

    assert odds(model).mean() == 7


def half_or_one(_):
    return random.choice([1, 0.5])


def test_vectorize_gives_each_result_the_type_of_an_extra_first_call():
    assert dict(odds(lambda: np.vectorize(half_or_one)([0]).item()).items()) == {0: 0.25, 0.5: 0.25, 1: 0.5}
    assert dict(odds(lambda: np.vectorize(half_or_one, otypes=[float])([0]).item()).items()) == {0.5: 0.5, 1: 0.5}
