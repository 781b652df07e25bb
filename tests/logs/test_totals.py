"""Tails of sums, against SciPy's distributions and plain convolution."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from trueodds.logs.stats.groups import hits_in
from trueodds.logs.stats.law import Law
from trueodds.logs.stats.totals import Part, tails


def coin(chance, draws):
    return Part(np.array([0, 1]), np.log([1 - chance, chance]), draws)


@pytest.mark.parametrize(
    ("hits", "tries", "chance"),
    [(211, 305, 0.5), (0, 50, 0.1), (50, 50, 0.1), (5, 50, 0.1), (3, 10, 1e-9), (176_715, 5_000_000, 0.0354)],
)
def test_binomial_tails_are_accurate_however_far_out(hits, tries, chance):
    expected = stats.binom.cdf(hits, tries, chance), stats.binom.sf(hits - 1, tries, chance)
    assert tails([coin(chance, tries)], hits) == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("deviations", [-8, -2, 0, 0.05, 3])
def test_a_sum_too_wide_to_list(deviations):
    tries = 10**12
    hits = int(0.3 * tries + deviations * (0.21 * tries) ** 0.5)
    expected = stats.binom.cdf(hits, tries, 0.3), stats.binom.sf(hits - 1, tries, 0.3)
    assert tails([coin(0.3, tries)], hits) == pytest.approx(expected, rel=2e-3, abs=0)


def test_mixed_draws_with_a_jackpot_match_exact_convolution():
    slot = {0: Fraction(899, 1000), 3: Fraction(1, 10), 500: Fraction(1, 1000)}
    die = dict.fromkeys(range(1, 7), Fraction(1, 6))
    sums = {0: Fraction(1)}
    for law in [slot] * 6 + [die] * 2:
        after = {}
        for total, chance in sums.items():
            for value, share in law.items():
                after[total + value] = after.get(total + value, 0) + chance * share
        sums = after
    parts = [Part(np.array(list(law)), np.log([*map(float, law.values())]), n) for law, n in [(slot, 6), (die, 2)]]
    for total in sorted(sums)[::5]:
        at_most = sum(chance for value, chance in sums.items() if value <= total)
        expected = float(at_most), float(1 - at_most + sums[total])
        assert tails(parts, total) == pytest.approx(expected, rel=1e-6, abs=0)


def test_streaks_of_equal_tries_give_binomial_hits():
    hits = hits_in(Law.geometric(0.2, 40), 30)
    assert hits.chances == pytest.approx(stats.binom.pmf(range(31), 30, 0.2), rel=1e-9, abs=0)
