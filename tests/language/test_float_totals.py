"""A total of floats is what CPython makes it, in every question."""

from collections import Counter
from fractions import Fraction as F
from itertools import islice
from random import choice, randrange

import pytest

from trueodds import Bounded, best, choose, odds
from trueodds.results import exploration
from trueodds.solve import plan


def fight():
    seconds = 0.1
    while randrange(2):
        seconds += 0.1
    return seconds


def laps():
    seconds = 0.0
    for _ in range(12):
        seconds += choice([0.1, 0.7, 2.3])
    return seconds


def table_of_laps():
    table = {0.0: F(1)}
    for _ in range(12):
        table, before = Counter(), table
        for total, chance in before.items():
            for lap in (0.1, 0.7, 2.3):
                table[total + lap] += chance / 3
    return table


def test_an_endless_total_has_its_roundings_and_a_mean():
    seconds = odds(fight)
    assert [outcome for outcome, _ in islice(seconds.items(), 3)] == [0.1, 0.1 + 0.1, 0.1 + 0.1 + 0.1]
    assert seconds.pmf(0.1 + 0.1 + 0.1) == pytest.approx(1 / 8)
    assert seconds.cdf(0.3) == odds(fight, of="result <= 0.3").pmf(True) == F(3, 4)
    assert (seconds.mean(), seconds.var()) == (F(1, 5), F(2, 100))


def test_a_condition_sees_the_same_total():
    short = odds(fight).given("result <= 0.3")
    assert short.pmf(0.1) == short.cdf(F(1, 10)) == pytest.approx(2 / 3)
    assert short.mean() == F(2, 15)


def test_a_total_that_rounding_skips_is_next_to_impossible():
    assert odds(fight).pmf(0.3).high < 1e-100


def test_a_finite_total_is_exact():
    assert dict(odds(laps).items()) == table_of_laps()


def test_too_many_roundings_give_bounds_that_hold(monkeypatch):
    monkeypatch.setattr(exploration, "_GLANCED_STATES", 20)
    monkeypatch.setattr(exploration, "_FEW_STATES", 20)
    monkeypatch.setattr(plan, "STATES_WORTH_ROUNDING", 20)
    seconds, true = odds(laps), table_of_laps()

    def up_to(limit):
        return sum(chance for total, chance in true.items() if total <= limit)

    assert seconds.cdf(12.45) == up_to(12.45) and seconds.pmf(12.45) == 0
    for point in (4.8, 12.4, 22.8):
        below, above, at = seconds.cdf(point), seconds.sf(point), seconds.pmf(point)
        assert below.low <= float(up_to(point)) <= below.high and above.low <= float(1 - up_to(point)) <= above.high
        assert at.low <= float(true.get(point, 0)) <= at.high
    rows = list(seconds.items())
    assert sum(chance for _, chance in rows) == 1
    for outcome, chance in rows:
        assert isinstance(outcome, Bounded)
        assert seconds.pmf(outcome) == chance == up_to(outcome.high) - up_to(outcome.low)
        assert seconds.cdf(outcome) == up_to(outcome.high)
    assert seconds.mean() == 4 * F(31, 10)


def test_best_play_counts_floats():
    def race():
        seconds = 0.0
        while True:
            is_careful = choose("pace", ["careful", "rush"]) == "careful"
            seconds += 2.3 if is_careful else 0.7
            if randrange(2 if is_careful else 6) == 0:
                return seconds

    assert best(race, goal="min").value == 6 * F(7, 10)
