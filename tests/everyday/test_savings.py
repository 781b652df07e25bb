"""How much should I save? Percentiles of samples, of costs with huge steps, and of totals over many plays."""

import math
from collections import Counter
from fractions import Fraction
from random import choice, randint, random

import numpy as np
import pytest
from cli.running import run
from scipy import stats

import trueodds as t

HERE = __file__
FEE, CHEAP, DEAR = 1_009, 30_000_001, 170_000_003


def ladder(fee=0, ruin=0):
    """Two rungs. A miss on the second falls back to the first."""
    rung = cost = 0
    while rung < 2:
        cost += (CHEAP, DEAR)[rung]
        if random() < ruin:
            return None
        if random() < (1 / 4, 1 / 5)[rung]:
            rung += 1
        elif rung:
            rung, cost = 0, cost + fee
    return cost


def ladder_cdf(limit, fee=0, ruin=0):
    """With k tries at the second rung, the tries at the first are negative binomial."""
    total = 0.0
    for k in range(1, int(limit // DEAR) + 1):
        cheap = np.arange(k, (limit - k * DEAR - (k - 1) * fee) // CHEAP + 1)
        total += 0.8 ** (k - 1) / 5 * np.sum(stats.nbinom.pmf(cheap - k, k, 1 / 4) * (1 - ruin) ** (cheap + k))
    return total


def ladder_ppf(share, **how):
    low, high = 0, 10**11
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if ladder_cdf(middle, **how) >= share else (middle, high)
    return high


def ends(number):
    return (number.low, number.high) if isinstance(number, t.Bounded) else (number * (1 - 1e-9), number * (1 + 1e-9))


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("trueodds.solve.plan.PATIENCE", 1e3)
    monkeypatch.setattr("trueodds.solve.plan.FEW_MOVES_A_STATE", 0)
    monkeypatch.setattr("trueodds.solve.plan.STATES_FOR_A_THRESHOLD", 400)
    monkeypatch.setattr("trueodds.results.exploration._FIRST_STATES", 400)
    monkeypatch.setattr("trueodds.results.exploration._STATES_WORTH_CLOSING", 400)


@pytest.mark.parametrize("params", [{}, {"fee": FEE}, {"ruin": 1e-4}])
def test_huge_steps_give_percentiles_to_half_a_percent(params):
    cost = t.odds(ladder, params)
    for share in (0.5, 0.9, 0.99):
        found = cost.ppf(share)
        assert found.low <= ladder_ppf(share, **params) <= found.high <= found.low * 1.005
    for limit in (10**9, 5 * 10**9):
        low, high = ends(cost.cdf(limit))
        assert low <= ladder_cdf(limit, **params) <= high < low + 0.003


def test_a_far_tail_keeps_relative_bounds():
    low, high = ends(t.odds(ladder).sf(25 * 10**9))
    assert 0 < low <= 1 - ladder_cdf(25 * 10**9) <= high < 10 * low


@pytest.mark.parametrize(
    ("of", "chance"),
    [
        ("result <= 5e9", ladder_cdf(5e9)),
        ("5 * 10**9 < result", 1 - ladder_cdf(5e9)),
        ("1e9 < result <= 5e9", ladder_cdf(5e9) - ladder_cdf(1e9)),
        ("result + fee >= 5e9", 1 - ladder_cdf(5e9 - 1)),
    ],
)
def test_a_budget_is_answered_from_the_table(of, chance):
    found = t.odds(ladder, of=of, max_states=1_000)
    for number in (found.pmf(True), found.mean(), found.sf(False), dict(found.items())[True]):
        assert number.low <= chance <= number.high < number.low + 0.006
    assert found.cdf(False).low <= 1 - chance <= found.cdf(False).high
    assert found.var().low <= chance * (1 - chance) <= found.var().high
    assert (found.support(), found.never, found.cdf(True)) == ((False, True), 0, 1)


def tries(stuck=0):
    count = 1
    while random() >= 1 / 500:
        count += 1
    while random() < stuck:
        while True:
            pass
    return {"count": count, "shiny": random() < 0.5}


@pytest.mark.parametrize(("sign", "misses"), [("<=", 900), ("<", 899)])
def test_the_edge_of_a_budget_is_kept_exactly(sign, misses):
    found = t.odds(tries, of=f"count {sign} 900", max_states=500).given("shiny")
    assert found.pmf(False) == Fraction(499, 500) ** misses


def test_a_total_of_floats_still_has_its_mean_in_a_budget_and_over_plays():
    def tips():
        total = 0.0
        while random() < 0.5:
            total += 0.1
        return total

    assert t.odds(tips, repeat=2).mean() == pytest.approx(0.2)
    assert t.odds(tips, of="result <= 0.25").mean() == pytest.approx(7 / 8)


def test_games_that_never_end_are_in_neither_side():
    found = t.odds(tries, {"stuck": 0.25}, of="count >= 901", max_states=500)
    assert (found.pmf(True), found.never) == (Fraction(3, 4) * Fraction(499, 500) ** 900, Fraction(1, 4))


def loot():
    return 50 * randint(1, 100) + choice([0] * 9 + [40_000])


def loot_cdf(plays):
    """In fifties. The dice and the jackpots are summed apart."""
    dice = np.array([1.0])
    for _ in range(plays):
        dice = np.convolve(dice, np.r_[0, np.full(100, 0.01)])
    chances = np.zeros(900 * plays + 1)
    for jackpots in range(plays + 1):
        chances[800 * jackpots :][: len(dice)] += stats.binom.pmf(jackpots, plays, 0.1) * dice
    return np.cumsum(chances)


@pytest.mark.parametrize("plays", [25, 400])
def test_the_total_of_many_plays_comes_from_the_table_of_one(plays):
    total, truth = t.odds(loot, repeat=plays), loot_cdf(plays)
    assert total.mean() == plays * (2525 + 4000)
    assert total.var() == plays * (Fraction(2500 * 9999, 12) + Fraction(9, 100) * 40_000**2)
    assert total.support() == (50 * plays, 45_000 * plays)
    for share in (0.5, 0.99):
        low, high = ends(total.ppf(share))
        assert low <= 50 * np.searchsorted(truth, share) <= high <= low * 1.005
    low, high = ends(total.sf(7_000 * plays))
    assert low <= 1 - truth[140 * plays] <= high < low + 1e-3


def test_a_total_of_three_thousand_values_is_never_too_many(monkeypatch):
    def haul():
        total = rounds = 0
        while rounds < 99 and random() < 0.97:
            total, rounds = total + 7_001, rounds + 1
        for _ in range(29):
            total += 1_000_003 * (random() < 0.5)
        return total

    monkeypatch.setattr("trueodds.solve.plan.PATIENCE_FOR_LISTS", 1e3)
    monkeypatch.setattr("trueodds.engine.trials._draws_many", lambda _: False)
    found = t.odds(haul, exact=False)
    assert len(list(found.items())) == 3000
    assert found.pmf(20 * 1_000_003 + 50 * 7_001) == pytest.approx(stats.binom.pmf(20, 29, 0.5) * 0.97**50 * 0.03)


def sample_of(values):
    return t.Sample(Counter(values), len(values), 0, "python")


def test_a_sample_has_tails_and_percentiles():
    sample = sample_of([1, 2, 2, 3, 3, 3, 3, 9, 9, "fled"])
    assert (sample.cdf(2), sample.sf(2), sample.cdf(2.5), sample.cdf(0)) == (0.3, 0.6, 0.3, 0)
    assert [sample.ppf(share) for share in (0, 0.1, 0.3, 0.31, 0.9, 0.95)] == [1, 1, 2, 3, 9, math.inf]
    assert sample.sf_interval(2) == pytest.approx(stats.binomtest(6, 10).proportion_ci())
    with pytest.raises(t.InputError, match="share from 0 to 1"):
        sample.ppf(50)
    with pytest.raises(t.InputError, match="cannot be compared"):
        sample.cdf((1, 2))


@pytest.mark.parametrize("share", [0.5, 0.9, 0.99])
def test_a_percentiles_interval_is_that_of_the_order_statistics(share):
    values = list(range(1, 1001))
    expected = stats.quantile_test(values, p=share).confidence_interval()
    assert sample_of(values).ppf_interval(share) == tuple(expected)


def test_too_few_games_leave_a_percentile_without_a_limit():
    assert sample_of(range(50)).ppf_interval(0.99)[1] == math.inf
    assert sample_of(range(50)).ppf_interval(0.01)[0] == -math.inf


def test_an_endless_games_percentile_allows_for_its_streaks():
    def moods():
        good = random() < 0.5
        while True:
            good ^= random() < 0.002
            yield randint(1, 100) + 30 * good

    sample = t.simulate(moods, runs=20_000, seed=1)
    low, high = sample.cdf_interval(65)
    assert low < 0.5 < high and high - low > 3 * 2 * 1.96 * math.sqrt(0.25 / 20_000)
    assert sample.ppf_interval(0.5)[0] <= 65 <= sample.ppf_interval(0.5)[1]


def test_simulate_shows_sampled_percentiles():
    ran = run("simulate", "drop", "rate=1/10", "-n", 5000, "--seed", 1, "-f", "json")
    [row] = ran.json["tables"]["percentiles"]
    for key, share in (("median", 0.5), ("p90", 0.9), ("p99", 0.99)):
        assert row[key]["kind"] == "sampled" and row[key]["low"] <= stats.geom.ppf(share, 0.1) <= row[key]["high"]
    assert "Sampled percentiles" in (words := run("simulate", "drop", "rate=1/10", "-n", 5000, "--seed", 1).words)
    assert "7 (7 to 7)" in words


def test_a_sweep_shows_percentiles():
    rows = run("odds", "drop", "rate=1/10,1/512", "-f", "json").json["tables"]["sweep"]
    assert [[row[key] for key in ("median", "p90", "p99")] for row in rows] == [
        list(stats.geom.ppf([0.5, 0.9, 0.99], rate)) for rate in (1 / 10, 1 / 512)
    ]
    assert "median" not in run("odds", "drop", "rate=1/10,1/512", "--no-percentiles").words


def two_rolls(rates):
    return sum(random() < rates[turn] for turn in range(2)) + (random() < rates[0])


def test_a_simulation_compares_no_float_with_a_fraction(monkeypatch):
    compared, compare = [], Fraction._richcmp
    monkeypatch.setattr(Fraction, "_richcmp", lambda *sides: compared.append(1) or compare(*sides))
    sample = t.simulate(two_rolls, {"rates": [Fraction(1, 3), Fraction(1, 7)]}, runs=5000, seed=1, engine="python")
    assert len(compared) < 500
    low, high = sample.mean_interval(0.9999)
    assert low < 2 / 3 + 1 / 7 < high
