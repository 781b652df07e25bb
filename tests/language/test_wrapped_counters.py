"""Counters that wrap, against the geometric law folded by hand."""

import math
from fractions import Fraction
from itertools import islice
from random import randrange

import numpy as np
import pytest

from trueodds import Bounded, best, choose, odds
from trueodds.solve import plan


def masked(one_in=100, mask=0xFFFFFFFF, step=1):
    tries = 0
    while True:
        tries = (tries + step) & mask
        if randrange(one_in) == 0:
            return tries


def by_remainder():
    tries = 1
    while randrange(100):
        tries += 1
        tries %= 2**32
    return tries


def folded(one_in, modulus, tries):
    miss = 1 - Fraction(1, one_in)
    return miss ** ((tries - 1) % modulus) / one_in / (1 - miss**modulus)


@pytest.mark.parametrize("model", [masked, by_remainder])
def test_a_wrap_too_rare_to_matter_leaves_floats(model):
    tries = odds(model)
    assert tries.states < 5
    assert type(tries.mean()) is float
    assert (tries.mean(), tries.var(), tries.pmf(2)) == pytest.approx((100, 9900, 0.0099), rel=1e-9)
    assert (tries.ppf(0.5), tries.ppf(0), tries.ppf(1)) == (69, 0, 2**32 - 1)
    assert (tries.pmf(2**32), tries.pmf(2**32 + 1), tries.sf(2**32 - 1), tries.cdf(2**32 - 1)) == (0, 0, 0, 1)
    assert tries.sf(0) < 1
    assert len(tries.records()) < 3_000


def test_what_only_a_wrap_gives_is_bounded():
    tries = odds(masked, params={"mask": 0xFFFF})
    zero = tries.pmf(0)
    assert isinstance(zero, Bounded)
    assert zero.low <= folded(100, 2**16, 0) <= zero.high < 1e-50
    last = tries.sf(65_534)
    assert last.low <= folded(100, 2**16, 65_535) <= last.high
    assert [outcome for outcome, _ in islice(tries.items(65_534), 5)] == [65_534, 65_535]


def test_the_extremes_follow_the_step():
    assert odds(masked, params={"step": 6}).support() == (0, 2**32 - 2)


def test_a_small_counter_is_exact():
    tries = odds(masked, params={"mask": 0xFF})
    assert [tries.pmf(each) for each in (0, 1, 256)] == [folded(100, 256, 0), folded(100, 256, 1), 0]


def test_a_likely_wrap_is_followed():
    tries = odds(masked, params={"one_in": 8192, "mask": 0xFFF})
    assert tries.pmf(0) == pytest.approx(float(folded(8192, 4096, 0)), rel=1e-9)
    miss = 1 - 1 / 8192
    assert tries.mean() == pytest.approx(8192 - 4096 * miss**4095 / (1 - miss**4096), rel=1e-9)


@pytest.mark.parametrize(("one_in", "step"), [(8192, 1), (8192, -1), (2000, 6), (10**12, 1)])
def test_a_likely_wrap_at_16_bits_is_folded(one_in, step):
    tries, laps = odds(masked, params={"one_in": one_in, "mask": 0xFFFF, "step": step}), 2**16 // math.gcd(step, 2**16)
    miss = math.log1p(-1 / one_in)
    law = {step * n % 2**16: math.exp(miss * (n - 1)) / one_in / -math.expm1(miss * laps) for n in range(1, laps + 1)}
    assert tries.states < 5 and tries.support() == (0, max(law))
    assert [tries.pmf(it) for it in (0, 1, 6, 65_534)] == pytest.approx(
        [law.get(it, 0) for it in (0, 1, 6, 65_534)], rel=1e-9, abs=0
    )
    assert tries.mean() == pytest.approx(math.fsum(value * chance for value, chance in law.items()), rel=1e-9)


def test_remainders_too_rare_for_doubles_are_not_taken_for_impossible(monkeypatch):
    monkeypatch.setattr(plan, "STATES_WORTH_FOLDING", 0)
    tries = odds(masked, params={"one_in": 2, "mask": 0xFFF, "step": -1}, exact=False)
    assert tries.support() == (0, 4095) and tries.pmf(0) > 0


def hunt(modulus):
    """It has several states and steps, an end that is no count, and a way never to end."""
    frames, streak = 3, 0
    while True:
        streak = streak + 1 if randrange(4) == 0 else 0
        frames = (frames + (2 if streak else 5)) % modulus
        if streak == 4:
            if (luck := randrange(10)) == 0:
                return "fled"
            while luck == 1:
                pass
            return frames


def test_folding_agrees_with_playing_round_by_round():
    modulus = 4_099
    streaks, ended = np.zeros((4, modulus)), np.zeros(modulus)
    streaks[0, 3] = 1
    while streaks.sum() > 1e-16:
        longer = np.roll(streaks, 2, axis=1) / 4
        streaks, ended = np.vstack([np.roll(streaks.sum(axis=0), 5) * 3 / 4, longer[:3]]), ended + longer[3]
    frames = odds(hunt, params={"modulus": modulus})
    expected = dict(enumerate(0.8 * ended)) | {"fled": 0.1}
    assert dict(frames.items()) == pytest.approx(expected, rel=1e-9, abs=0)
    assert frames.states < 20 and frames.never == pytest.approx(0.1)


def test_a_condition_sees_a_likely_wrap(monkeypatch):
    monkeypatch.setattr(plan, "STATES_WORTH_FOLDING", 0)
    tries = odds(masked, params={"one_in": 8192, "mask": 0xFFF}, exact=False).given("result > 0")
    assert tries.pmf(0) == 0
    assert tries.pmf(1) == pytest.approx(float(folded(8192, 4096, 1) / (1 - folded(8192, 4096, 0))), rel=1e-9)


def with_pity():
    pulls = dry = 0
    while dry < 3 and randrange(2):
        pulls, dry = (pulls + 1) & 0xFFFF, dry + 1
    return pulls


def test_a_counter_that_cannot_wrap_stays_exact():
    assert odds(with_pity).mean() == Fraction(7, 8)


def test_a_condition_on_the_counter():
    late = odds(masked).given("result > 50")
    assert late.mean() == pytest.approx(150, rel=1e-9)
    assert late.support() == (-math.inf, math.inf)


def farming():
    minutes = 0
    while True:
        is_boss = choose("boss", [False, True])
        minutes = (minutes + (5 if is_boss else 1)) % 2**32
        if randrange(10 if is_boss else 60) == 0:
            return minutes


def test_best_play():
    value = best(farming, goal="min").value
    assert type(value) is float
    assert value == pytest.approx(50, rel=1e-9)
