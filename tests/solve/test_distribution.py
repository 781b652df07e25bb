"""Distributions with closed forms: far tails, states without end, conditions, crashes and the long run."""

import math
from decimal import Decimal
from fractions import Fraction
from itertools import islice

import pytest
from solve.chains import distribution

from trueodds import InputError, ModelError, TooLargeError
from trueodds.chain import Crash, Outcome
from trueodds.errors import Span
from trueodds.fields import hashable
from trueodds.results import exploration
from trueodds.results.exploration import Trend
from trueodds.results.numbers import Bounded, Tiny

COUNT = Outcome(0, 1)
DROPPED = Outcome(None, kept=False)


def close(value):
    return pytest.approx(value, rel=1e-9, abs=0)


def drop(one_in, step=1):
    return {0: [(1, COUNT, step), (one_in - 1, 0, step)]}


def petersburg(pot):
    return [(1, Outcome(pot)), (1, 2 * pot)]


def test_a_rare_drop_far_out():
    d = distribution(drop(10**6))
    assert (d.mean(), d.ppf(0.5), d.support(), d.finite) == (10**6, 693_147, (1, math.inf), False)
    assert d.sf(10**7) == close(math.exp(10**7 * math.log1p(-1e-6)))
    assert (d.ppf(0), d.ppf(1), d.cdf(math.inf), d.sf(-math.inf), d.pmf(2.5), d.pmf("x")) == (1, math.inf, 1, 1, 0, 0)
    assert distribution(drop(10**15)).ppf(0.5) == math.ceil(Decimal("0.5").ln() / (1 - Decimal("1e-15")).ln())


def test_below_the_range_of_doubles():
    assert distribution(drop(10)).pmf(10_000) == Fraction(9**9999, 10**10000)
    far = distribution(drop(10)).pmf(10**8)
    assert isinstance(far, Tiny) and 0 < far < 1e-300
    assert far.log10 == pytest.approx((10**8 - 1) * math.log10(0.9) - 1, abs=1e-7)
    assert distribution(drop(10), exact=False).cdf(10_000) < 1


def test_an_exact_answer_too_long_to_hold():
    with pytest.raises(TooLargeError, match="exact=False"):
        distribution(drop(2), exact=True).pmf(10**30)


@pytest.mark.parametrize("exact", [None, False])
def test_quantiles_on_a_tie(exact):
    assert distribution({0: [(1, Outcome(face)) for face in range(1, 11)]}, exact).ppf(0.9) == 9
    assert distribution(drop(10), exact).ppf(0.19) == 2
    assert distribution({0: [(2**200 - 1, Outcome(0)), (2**200 + 1, Outcome(1))]}, exact).ppf(0.5) == 1


def test_fractional_and_huge_steps():
    tenths = distribution(drop(2, Fraction(1, 10)))
    assert list(islice(tenths.items(0.2), 2)) == [(0.2, Fraction(1, 4)), (0.3, Fraction(1, 8))]
    assert (tenths.pmf(0.3), tenths.cdf(0.3), tenths.ppf(0.8)) == (Fraction(1, 8), Fraction(7, 8), 0.3)
    jackpots = distribution({0: [(1, 0, 10**12), (1, 1, 7)], 1: [(1, COUNT), (1, COUNT, 1)]})
    assert (jackpots.pmf(3 * 10**12 + 8), jackpots.ppf(0.8)) == (Fraction(1, 32), 2 * 10**12 + 7)


def test_a_counter_that_goes_both_ways():
    d = distribution({0: [(2, COUNT), (1, 0, 1), (1, 0, -1)]})
    assert (d.mean(), d.var(), d.std(), d.ppf(0.5), d.support()) == (0, 1, 1, 0, (-math.inf, math.inf))
    for total in (0, -3, 60):
        truth, chance = (2 - 3**0.5) ** abs(total) / 3**0.5, d.pmf(total)
        assert isinstance(chance, Bounded) and chance.low <= truth <= chance.high and chance == close(truth)
    assert math.fsum(chance for _, chance in d.items()) == close(1)


def test_text_beside_numbers():
    d = distribution({0: [(1, Outcome("gave up")), (1, Outcome(None)), (2, COUNT, 1), (4, 0, 1)]})
    assert (d.numeric, d.cdf(1), d.sf(1), d.pmf(None)) == (False, Fraction(1, 4), Fraction(1, 4), Fraction(1, 4))
    assert d.ppf(0.6) == math.inf
    with pytest.raises(InputError, match="gave up"):
        d.mean()


def test_outcomes_without_an_order():
    values = [None, (2, "a"), "b", hashable({"x": [1]}), (None,), 1.5]
    d, reverse = (distribution({0: [(1, Outcome(value)) for value in order]}) for order in (values, values[::-1]))
    assert list(d.items()) == list(reverse.items())
    assert d.pmf({"x": [1]}) == d.pmf([2, "a"]) == Fraction(1, 6)
    with pytest.raises(InputError, match="compared"):
        distribution({0: [(1, Outcome("a"))]}).cdf(3)
    with pytest.raises(InputError, match="0 to 1"):
        d.ppf(50)


def test_a_mean_of_rounded_outcomes_is_not_called_exact():
    assert distribution({0: [(1, Outcome(0.1)), (1, Outcome(1 / 3))]}).mean() == Fraction(13, 60)
    assert type(distribution({0: [(1, Outcome(2**0.5)), (1, Outcome(0))]}).mean()) is float


def test_a_variance_far_below_the_square_of_the_mean():
    d = distribution({0: [(1, 1, 10**15)], 1: [(1, COUNT), (1, 1, 1)]}, exact=False)
    assert d.var() == close(2)


def test_never_ending_is_not_normalised_away():
    d = distribution({0: [(3, Outcome(8)), (1, 1)], 1: [(1, 1)]})
    assert (d.never, d.cdf(8), d.sf(8), d.ppf(0.9)) == (Fraction(1, 4), Fraction(3, 4), 0, math.inf)
    with pytest.raises(ModelError, match=r"never ends with probability 0\.25"):
        d.mean()
    assert (d.given("True").mean(), d.given("True").never) == (8, 0)


def test_conditions():
    d = distribution({0: [(1, COUNT, 1), (2, DROPPED), (1, 0, 1)]})
    assert (d.pmf(1), d.sf(2), d.mean(), d.ppf(0.75)) == (Fraction(3, 4), Fraction(1, 16), Fraction(4, 3), 1)
    with pytest.raises(InputError, match="never met"):
        distribution({0: [(1, DROPPED)]}).pmf(1)


def test_states_without_end():
    d = distribution(petersburg, start=2, limit=300)
    chance = d.pmf(8)
    assert isinstance(chance, Bounded) and chance.low <= 1 / 8 <= chance.high
    assert (d.ppf(0.5), d.unresolved, d.mean(partial=True), d.finite) == (2, close(2**-300), close(300), False)
    with pytest.raises(TooLargeError, match=r"(?s)`pot`.*infinite"):
        d.mean()
    with pytest.raises(TooLargeError, match="pot") as zero_so_far:
        d.pmf(3)
    assert zero_so_far.value.bounds == (0, close(2**-300))
    with pytest.raises(TooLargeError, match="pot"):
        distribution(petersburg, exact=True, start=2, limit=300).pmf(8)


def test_a_condition_widens_what_is_unresolved():
    d = distribution(lambda n: [(1, Outcome(n) if n >= 38 else DROPPED), (1, n + 1)], limit=40)
    with pytest.raises(TooLargeError) as error:
        d.pmf(38)
    assert error.value.bounds == (close(1 / 2), close(3 / 4))


def test_a_finite_model_is_explored_to_its_far_end(monkeypatch):
    monkeypatch.setattr(exploration, "_FIRST_STATES", 500)
    d = distribution(lambda n: [(1, Outcome("out")), (1, n + 1 if n < 2_999 else Outcome("through"))], exact=False)
    assert d.pmf("through").log10 == pytest.approx(3_000 * math.log10(0.5), abs=1e-10)
    assert d.unresolved == 0


def fair_walk(top=None):
    return lambda n: [(1, n - 1 if n else Outcome("ruined")), (1, Outcome("rich") if n + 1 == top else n + 1)]


def test_a_heavy_tail_is_refused_without_solving_it_at_every_size(monkeypatch):
    monkeypatch.setattr(exploration, "_GLANCED_STATES", 20)
    monkeypatch.setattr(exploration, "_FIRST_STATES", 20)
    with pytest.raises(TooLargeError, match="pot") as refusal:
        distribution(fair_walk(), exact=False, limit=2_000).pmf("ruined")
    assert refusal.value.bounds == pytest.approx((80 / 81, 1))
    assert distribution(fair_walk(top=1_900), exact=False, limit=2_000).pmf("ruined") == pytest.approx(1_900 / 1_901)


def test_a_fall_that_steepens_is_not_given_up_on():
    trend = Trend()
    for states in (100, 200, 400):
        trend.note(states, Decimal(-math.sqrt(states) / 10).exp())
    assert trend.stays_above(1e-8, 800)
    assert not trend.stays_above(1e-8, 40_000)


def test_a_crash_spoils_every_answer():
    crash = Crash(ModelError("IndexError", span=Span("game.py", 7), fix="Check the index."))
    d = distribution({0: [(4999, Outcome(1)), (1, crash)]})
    for question in (d.mean, lambda: d.pmf(1), lambda: d.never, lambda: list(d.items())):
        with pytest.raises(ModelError, match=r"(?s)IndexError.*0\.0002 \(1 in 5,000\).*line 7.*Check the index"):
            question()


def test_separate_regimes_one_of_them_periodic():
    rows = {
        0: [(1, "a", 0, Outcome("intro")), (2, "c"), (1, "stuck")],
        "a": [(1, "b", 0, Outcome("boss"))],
        "b": [(1, "a", 0, Outcome("shop"))],
        "c": [(1, "c", 0, Outcome("shop")), (9, "c")],
        "stuck": [(1, "stuck")],
    }
    d = distribution(rows, endless=True)
    assert (list(d.items()), d.never) == ([("boss", Fraction(1, 8)), ("shop", Fraction(5, 8))], Fraction(1, 4))
    assert sorted(d.regimes) == [(0.25, {"boss": 0.5, "shop": 0.5}), (0.5, {"shop": 1})]
    with pytest.raises(TooLargeError, match="pot"):
        distribution(lambda n: [(1, n + 1, 0, Outcome(0))], endless=True, limit=10).pmf(0)


def test_tables_for_notebooks_and_pandas():
    html = distribution({0: [(1, Outcome("<script>")), (2, Outcome("ok"))]})._repr_html_()
    assert "&lt;script&gt;" in html and "exactly 2/3" in html
    assert distribution({0: [(1, Outcome(hashable({"gold": 5})))]}).records() == [{"gold": 5, "probability": 1}]
    assert len(distribution(drop(2)).records()) == 30
