"""Asks the native engine, and something independent of it, the same thing."""

from collections import Counter

from trueodds import odds
from trueodds.api.questions import question_for
from trueodds.engine.samplers import Job
from trueodds.limits import Limits


def native_chances(model, exact=True, **options):
    distribution = odds(model, engine="native", exact=exact, **options)
    found = dict(distribution.items())
    assert distribution.engine == "native"
    return found


def by_the_clock(name, options, seen):
    return options[sum(value for value in seen.values() if type(value) is int) % len(options)]


def assert_same_games(model, params=None, runs=200, all_native=True):
    """Machine code and CPython, given the same random numbers, must count the same outcomes."""
    question = question_for(model, params, None)
    sampler = Job(question, by_the_clock, Limits(), "native", runs if all_native else 0).sampler()
    counts = sum(sampler.sample(7, 0, [runs]), Counter())
    assert not (all_native and sampler.objections)
    (expected,) = sampler.replayer.sample(7, 0, [runs])
    assert sorted(map(repr, counts.items())) == sorted(map(repr, expected.items()))
    return counts
