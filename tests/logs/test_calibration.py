"""Logs drawn from the model itself, by running it as plain Python, are rejected at 5% about that often or less."""

import os
import random
from collections import Counter
from functools import cache

import pytest
from scipy import stats
from studies import request

from trueodds.api.checking import verdict_on
from trueodds.api.scoring import Scorer
from trueodds.host import Host
from trueodds.logs.log import Log, Observation, Reading
from trueodds.logs.reading.options import LogFormat
from trueodds.logs.reading.reader import read_log

LOGS = int(os.environ.get("TRUEODDS_CALIBRATE", "50"))


def drop(rate=0.1):
    tries = 1
    while random.random() >= rate:
        tries += 1
    return tries


def ramp(step=0.03):
    tries = 1
    while random.random() >= step * tries:
        tries += 1
    return tries


def chest():
    return random.choices(["junk", "gold", "gem", "crown"], [900, 80, 19, 1])[0]


def slot():
    return random.choices([0, 2, 10, 1000], [800, 150, 49, 1])[0]


def pulls():
    since = 0
    while True:
        since += 1
        hit = random.random() < 0.03 * since
        if hit:
            since = 0
        yield hit


def given_up_at(limit, runs):
    return [run if run <= limit else Observation(limit, unfinished=True) for run in runs]


def within(budget, model):
    runs = []
    while (run := model()) <= budget:
        runs.append(run)
        budget -= run
    return runs + [Observation(budget, unfinished=True)] * (budget > 0)


def first(count, game):
    return [next(game) for _ in range(count)]


@cache
def scorer_of(model):
    return Scorer(request(model, engine="python"), Host())


def verdict(model, observed, **options):
    """`check`, with the model solved once for all the logs."""
    scorer = scorer_of(model)
    log = read_log(observed, scorer, LogFormat()) if isinstance(observed, str) else log_of(observed)
    return verdict_on(log, scorer, **options)


def log_of(runs):
    """Reading is tested elsewhere, and would take as long as judging."""
    runs = Counter(runs).elements() if isinstance(runs, dict) else runs
    sequence = [run if isinstance(run, Observation) else Observation(run) for run in runs]
    return Log(Counter(sequence), sequence, range(len(sequence)), Reading("drawn", "runs", {}, len(sequence), (), ()))


HONEST = {
    "a few runs": (drop, lambda: [drop() for _ in range(5)]),
    "many runs": (drop, lambda: [drop() for _ in range(60)]),
    "runs given up at 8": (drop, lambda: given_up_at(8, [drop() for _ in range(40)])),
    "a last run with no drop": (drop, lambda: within(200, drop)),
    "pity, given up at 7": (ramp, lambda: given_up_at(7, [ramp() for _ in range(40)])),
    "pity, with a last run": (ramp, lambda: within(150, ramp)),
    "rare outcomes": (chest, lambda: Counter(chest() for _ in range(30))),
    "a jackpot": (slot, lambda: Counter(slot() for _ in range(100))),
    "a sequence": (pulls, lambda: first(100, pulls())),
}


@pytest.mark.parametrize("case", HONEST)
def test_honest_logs_are_rarely_rejected(case):
    model, draw = HONEST[case]
    random.seed(case)
    rejected = sum(not verdict(model, draw()).fits for _ in range(LOGS))
    print(f"{case}: {rejected / LOGS:.1%} rejected")
    assert rejected <= stats.binom.ppf(0.95, LOGS, 0.05)


@pytest.mark.parametrize(
    ("model", "draw"),
    [
        (drop, lambda: [drop(0.06) for _ in range(60)]),
        (drop, lambda: given_up_at(3, [drop(0.2) for _ in range(80)])),
        # The same mean, but with a hidden pity.
        (drop, lambda: [ramp(0.015) for _ in range(150)]),
        (drop, lambda: given_up_at(15, [ramp(0.015) for _ in range(150)])),
        (pulls, lambda: [random.random() < 0.14 for _ in range(400)]),
    ],
)
def test_rigged_logs_are_mostly_rejected(model, draw):
    random.seed(1)
    assert sum(not verdict(model, draw()).fits for _ in range(5)) >= 4


def test_stopping_when_it_looks_bad_fools_only_the_ordinary_test():
    random.seed(2)
    ordinary = anytime = 0
    look_at = cache(lambda hits, tries: verdict(drop, f"{hits}/{tries}"))
    for _ in range(60):
        hits, looks = 0, []
        for tries in range(100, 1501, 100):
            hits += sum(random.random() < 0.1 for _ in range(100))
            looks.append(look_at(hits, tries))
        ordinary += any(look.p_value <= 0.05 for look in looks)
        anytime += any(look.anytime_p_value <= 0.05 for look in looks)
    assert anytime <= 3 < 7 <= ordinary


def test_the_anytime_test_still_catches_a_rigged_game():
    assert verdict(drop, "50/1000", stopped_early=True).p_value < 1e-4
    assert verdict(chest, {"junk": 950, "gold": 20, "gem": 30}, stopped_early=True).p_value < 1e-4
    assert verdict(drop, [30, 41, 25, 38, 50, 22, 61, 35], stopped_early=True).p_value < 0.01


def test_as_many_observations_as_advised_expose_the_difference():
    tries = verdict(drop, "10/100", difference=0.2).needed.observations
    random.seed(3)
    hits = (sum(random.random() < 0.08 for _ in range(tries)) for _ in range(200))
    rejected = sum(logs for count, logs in Counter(hits).items() if not verdict(drop, f"{count}/{tries}").fits)
    assert 0.7 < rejected / 200 < 0.9
