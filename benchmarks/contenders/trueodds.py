"""Each job runs from the function to the answer, compiling the model included."""

import subprocess
import sys
from pathlib import Path
from random import randrange

import workloads

import trueodds


def _wander():
    place = steps = 0
    while -3_000 < place < 3_000:
        place += randrange(7) - 3
        steps += 1
    return steps


def prepare(job):
    """Imports, and loads the fixed kernels, with a model that is none of the workloads."""
    if job in ("race", "collector", "ruin", "pig"):
        trueodds.odds(_wander, exact=False, engine="native").mean()
    if job in ("pig", "exact_race", "pity"):
        trueodds.odds("drop", exact=True).cdf(3)
        trueodds.best("lucky-7", exact=True)
        trueodds.odds("chomp-race", engine="native").pmf(True)
    if job == "simulate":
        trueodds.simulate("dampe", runs=1_000, of="digs", engine="native")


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
