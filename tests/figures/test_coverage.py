"""How often each 95% interval holds the truth. `TRUEODDS_COVERAGE=1 pytest -s` on this file measures it at length."""

import os
import random
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy import stats

from trueodds import Sample, TooLargeError, check, fit, simulate
from trueodds.request import previews

AT_LENGTH = bool(os.environ.get("TRUEODDS_COVERAGE"))
SEEDS = range(500 if AT_LENGTH else 12)


@pytest.fixture(autouse=True)
def one_preview_for_all_seeds(monkeypatch):
    """It draws nothing, and takes longer than these small samples do."""
    known, preview = {}, previews.preview

    def remembered(job, compiled):
        if job.question.of not in known:
            known[job.question.of] = preview(job, compiled)
        return known[job.question.of]

    monkeypatch.setattr(previews, "preview", remembered)


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def enumerated(name, truths, chances, interval):
    """The least coverage over the truths. `chances(truth)` lists the results. Very rare ones count as misses."""
    interval = cache(interval)
    least = min(
        sum(chance for result, chance in chances(truth) if chance > 3e-4 and holds(interval(result), truth))
        for truth in truths
    )
    print(f"\n{name}: at least {least:.1%}")
    assert least >= 0.948


def sampled(name, truth, interval):
    covered = sum(holds(interval(seed), truth) for seed in SEEDS)
    print(f"\n{name}: {covered / len(SEEDS):.1%}")
    assert stats.binom.cdf(covered, len(SEEDS), 0.95) > 0.002


def binomial(tries):
    return lambda rate: enumerate(stats.binom.pmf(range(tries + 1), tries, rate))


def as_interval(verdict):
    return verdict.difference.low, verdict.difference.high


def ramp(c=0.1):
    count = 1
    while random.random() >= c * count:
        count += 1
    return count


def ramp_lengths(c):
    reaching = np.cumprod([1, *(max(1 - c * count, 0) for count in range(1, 200))])
    return -np.diff(reaching)


def ramp_log(c, runs, seed):
    return (np.random.default_rng(seed).choice(199, runs, p=ramp_lengths(c)) + 1).tolist()


@pytest.mark.parametrize(("tries", "highest"), [(30, 1 / 8), (1000, 1 / 400)][: 2 if AT_LENGTH else 1])
def test_fit_of_a_rare_drop(tries, highest):
    rates = np.linspace(0, highest, 201)[1:]
    enumerated(f"fit, {tries} tries", rates, binomial(tries), lambda hits: fit("drop", f"{hits}/{tries}").interval)


def test_fit_of_one_streak_with_pity():
    def lengths(c):
        return enumerate(ramp_lengths(c), 1)

    ramps = np.linspace(0.03 if AT_LENGTH else 0.2, 0.9, 200)
    enumerated("fit, one streak", ramps, lengths, lambda length: fit(ramp, [length], between=(0.01, 1)).interval)


def test_fit_of_counts_is_the_fit_of_their_total():
    found = fit("drops", [0, 2, 1, 0], {"tries": 20}, parameter="rate")
    assert found.interval == pytest.approx(tuple(stats.binomtest(3, 80).proportion_ci()), rel=1e-4)


def test_fit_of_a_sequence_at_one_rate_is_the_fit_of_its_total():
    def pulls(rate=0.5):
        while True:
            yield random.random() < rate

    found = fit(pulls, [False] * 20 + [True] + [False] * 9)
    assert found.interval == pytest.approx(tuple(stats.binomtest(1, 30).proportion_ci()), rel=1e-4)


@pytest.mark.skipif(not AT_LENGTH, reason="each fit solves the model dozens of times")
@pytest.mark.parametrize("cut", [99, 4])
def test_fit_of_streaks(cut):
    @cache
    def interval(log):
        return fit(ramp, [run if run <= cut else f"{cut}+" for run in log], between=(0.005, 1)).interval

    def drawn(seed):
        return interval(tuple(sorted(min(run, cut + 1) for run in ramp_log(0.1, 3, seed))))

    sampled(f"fit, 3 streaks cut at {cut}", 0.1, drawn)


def test_the_true_rival_is_seldom_ruled_out():
    rates = [1 / 4, 1 / 16, 1 / 64]

    @cache
    def standing(hits):
        return [it.params["rate"] for it in fit("drop", f"{hits}/30", rivals={"rate": rates}).rivals if it.plausible]

    for rate in rates:
        assert sum(chance for hits, chance in binomial(30)(rate) if chance > 1e-3 and rate in standing(hits)) >= 0.95


def test_check_of_a_rare_drop():
    rates = np.linspace(0, 1 / 8, 201)[1:]
    enumerated("check, 30 tries", rates, binomial(30), lambda hits: as_interval(check("drop", f"{hits}/30")))


def prize():
    return 1000 if random.randrange(1000) == 0 else random.randrange(2)


def test_check_of_a_mean_whose_jackpot_is_likelier_than_the_model_says():
    def logs(mean):
        jackpot = (mean - 0.5) / 999.5
        for jackpots, ones in product(range(4), range(21)):
            yield (jackpots, ones), stats.binom.pmf(jackpots, 20, jackpot) * stats.binom.pmf(ones, 20 - jackpots, 0.5)

    def interval(log):
        return as_interval(check(prize, [1000] * log[0] + [1] * log[1] + [0] * (20 - sum(log))))

    enumerated("check, a jackpot", np.linspace(0.5, 20 if AT_LENGTH else 6, 40), logs, interval)


@pytest.mark.parametrize("cut", [99, 4])
def test_check_of_streaks_from_another_model(cut):
    lengths, tries = ramp_lengths(0.06), np.arange(1, 200)
    # Unfinished streaks are summed up by their hits per try.
    truth = lengths @ tries if cut == 99 else lengths[:cut].sum() / (lengths @ tries.clip(max=cut))

    def interval(seed):
        log = [run if run <= cut else f"{cut}+" for run in ramp_log(0.06, 8, seed)]
        verdict = check(ramp, log)
        return as_interval(verdict) if verdict.difference.is_rate == (cut < 99) else (0, 0)

    sampled(f"check, 8 streaks cut at {cut}", truth, interval)


def test_a_simulated_chance():
    def interval(hits):
        return Sample(Counter({True: hits, False: 1000 - hits}), 1000, 0, "python").pmf_interval(True)

    enumerated("simulate, a rare chance", np.linspace(0, 0.02, 201)[1:], binomial(1000), interval)


def ticket(one_in=10**6):
    if random.randrange(one_in) == 0:
        return one_in
    return random.randrange(2)


def session():
    return sum(10**6 if random.randrange(10**6) == 777 else random.randrange(2) for _ in range(20))


def bonus_round():
    coins = random.randrange(2)
    if random.random() < 1e-5:
        while random.random() >= 1e-5:
            coins += 1
    return coins


def waiting_time():
    return random.expovariate(1)


def waiting_time_or_prize():
    return 10**6 if random.random() < 1e-6 else random.expovariate(1)


def regimes(hot=0.5):
    rate = 0.9 if random.random() < hot else 0.1
    while True:
        yield random.random() < rate


def moods(switch):
    hot = False
    while True:
        hot ^= random.random() < switch
        yield random.random() < (0.9 if hot else 0.1)


def free_spins():
    while True:
        yield 0
        if random.random() < 1e-4:
            for _ in range(100):
                yield 1


def pity_timer():
    while True:
        for pull in range(1, 91):
            yield (hit := pull == 90 or random.random() < 0.006)
            if hit:
                break


def seasons():
    while True:
        for day in range(900):
            yield day < 450


@pytest.mark.parametrize(
    ("game", "params", "runs", "truth"),
    [
        (ticket, {}, 2000, 1.5),
        (ticket, {"one_in": 1000}, 2500, 1.4995),
        (session, {}, 500, 30),
        (bonus_round, {}, 200, 1.5),
        ("drop", {}, 10, 100),
        (waiting_time, {}, 5, 1),
        (waiting_time_or_prize, {}, 200, 2),
        (regimes, {}, 5000, 0.5),
        (regimes, {"hot": 0.02}, 5000, 0.116),
        (moods, {"switch": 1e-3}, 5000, 0.5),
        (moods, {"switch": 1e-6}, 5000, 0.5),
        (free_spins, {}, 5000, 1 / 101),
        (pity_timer, {}, 5000, 0.006 / (1 - 0.994**90)),
        (seasons, {}, 5000, 0.5),
    ],
)
def test_a_simulated_mean(game, params, runs, truth):
    def interval(seed):
        return simulate(game, params, runs=runs, seed=seed, engine="python", workers=1).mean_interval()

    sampled(f"simulate, {getattr(game, '__name__', game)} {params}", truth, interval)


def test_a_rare_prize_in_one_field_of_many():
    def tally():
        return {"gold": session(), "steps": sum(random.randrange(9) for _ in range(60))}

    assert holds(simulate(tally, runs=300, seed=1).of(lambda result: result["gold"]).mean_interval(), 30)


def test_stopping_at_a_precision():
    def interval(seed):
        sample = simulate(ticket, {"one_in": 500}, precision=0.3, seed=seed, engine="python", workers=1)
        low, high = sample.mean_interval()
        assert max(sample.mean() - low, high - sample.mean()) <= 0.3
        return low, high

    sampled("simulate, to a precision", 1.499, interval)


def test_no_precision_is_promised_for_an_infinite_mean():
    def doubling():
        prize = 1
        while random.random() < 0.5:
            prize *= 2
        return prize

    with pytest.raises(TooLargeError, match="No simulation can reach"):
        simulate(doubling, precision=0.1, seed=1)


def coin():
    while True:
        yield random.random() < 0.5


def die():
    return random.randint(1, 6)


@pytest.mark.parametrize(("game", "spread", "allowed"), [(die, (35 / 12) ** 0.5, 1.03), (coin, 0.5, 1.5)])
def test_an_ordinary_game_pays_little_for_all_this(game, spread, allowed):
    low, high = simulate(game, runs=40_000, seed=1).mean_interval()
    assert (high - low) / 2 < allowed * 1.96 * spread / 200
