"""Asks the native engine, and something independent of it, the same thing."""

import signal
import threading
from collections import Counter
from contextlib import contextmanager

import pytest

from trueodds import odds
from trueodds.engine.native.sampler import NativeSampler
from trueodds.engine.streams import Replayer
from trueodds.engine.unsupported import UnsupportedError
from trueodds.language.compiler import SAMPLING, Compiler
from trueodds.limits import Limits
from trueodds.request.questions import question_for

#: So many planned runs get lightly optimised code, and so many the best, with lanes.
MANY, VERY_MANY = 10**7, 10**12


def native_chances(model, exact=True, **options):
    distribution = odds(model, engine="native", exact=exact, **options)
    found = dict(distribution.items())
    assert distribution.engine == "native"
    return found


@contextmanager
def interrupted_after(seconds):
    """Presses Ctrl-C again every 5 seconds, since Python drops one that strikes a `__del__`."""
    finished, waiting = threading.Event(), threading.get_ident()

    def press():
        pause = seconds
        while not finished.wait(pause):
            signal.pthread_kill(waiting, signal.SIGINT)
            pause = 5

    # As some libraries leave it: the signal does not end a wait.
    signal.siginterrupt(signal.SIGINT, False)
    threading.Thread(target=press, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        finished.set()
        signal.siginterrupt(signal.SIGINT, True)


def by_the_clock(name, options, seen):
    return options[sum(value for value in seen.values() if type(value) is int) % len(options)]


def assert_same_games(model, runs=200, all_native=True, planned_runs=1, in_objects=(False, True)):
    """Machine code and CPython, given the same random numbers, must count the same outcomes."""
    replayer = Replayer(Compiler(question_for(model, None, None), SAMPLING), by_the_clock, Limits())
    (expected,) = replayer.sample(7, 0, [runs])
    samplers = []
    for way in in_objects:
        try:
            samplers.append(NativeSampler(replayer, 1, planned_runs, in_objects=way))
        except UnsupportedError:
            if way == in_objects[-1] and not samplers:
                raise
    for sampler in samplers:
        counts = sum(sampler.sample(7, 0, [runs]), Counter())
        assert not (all_native and sampler is samplers[0] and sampler.objections), sampler.objections[0]
        assert sorted(map(repr, counts.items())) == sorted(map(repr, expected.items()))
    return counts
