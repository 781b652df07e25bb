"""Each job runs from the function to the answer, compiling the model included."""

import subprocess
import sys
from pathlib import Path
from random import randrange

import flint  # noqa: F401
import workloads

import trueodds


def _wander(edge=8_000):
    place = steps = 0
    while -edge < place < edge:
        place += randrange(7) - 3
        steps += 1
    return steps


def _stop_or_go():
    for left in range(150):
        value = randrange(100)
        if trueodds.choose("take", [True, False], left=left, value=value):
            return value
    return 0


def prepare(job):
    """Imports, and loads the fixed kernels, with a model that is none of the workloads."""
    if job in ("race", "collector", "ruin", "pig"):
        trueodds.odds(_wander, exact=False, engine="native").mean()
    if job in ("pig", "exact_race", "pity"):
        trueodds.odds(_wander, {"edge": 4}, exact=True, engine="native").cdf(3)
    if job == "pig":
        trueodds.best(_stop_or_go, exact=False)
    if job == "simulate":
        trueodds.simulate(_wander, {"edge": 4}, runs=1_000, engine="native")


def race(threshold, goal):
    return [trueodds.odds(workloads.race, {"threshold": threshold, "goal": goal}, exact=False).pmf(True)]


def collector(items):
    return [trueodds.odds(workloads.collector, {"items": items}, exact=False).mean()]


def ruin(bankroll):
    return [trueodds.odds(workloads.ruin, {"bankroll": bankroll}, exact=False).pmf(True)]


def pig(goal):
    return [trueodds.best(workloads.pig, {"goal": goal}, goal="min", exact=True).value]


def exact_race(threshold, goal):
    return [trueodds.odds(workloads.race, {"threshold": threshold, "goal": goal}, exact=True).pmf(True)]


def pity(copies, within):
    pulls = trueodds.odds(workloads.pity, {"copies": copies}, exact=True)
    table = dict(pulls.items())
    assert max(table) == 180 * copies
    return [pulls.mean(), pulls.cdf(within)]


def simulate(runs, workers):
    return [trueodds.simulate(workloads.race, runs=runs, seed=1, workers=workers).pmf(True)]


def start(digs):
    command = [Path(sys.executable).with_name("trueodds"), "luck", "dampe", str(digs)]
    return [subprocess.run(command, capture_output=True).returncode]
