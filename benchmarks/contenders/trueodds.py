"""Each job asks its question through the public functions, with the cross-check on."""

import verification_set
import workloads

import trueodds


def _chance(model, **params):
    return [trueodds.odds(model, params, exact=False).pmf(True)]


def race(threshold, goal):
    return _chance(workloads.race, threshold=threshold, goal=goal)


def huge_race(threshold, goal):
    limits = trueodds.Limits(states=50_000_000, memory=12_000)
    return [trueodds.odds(workloads.race, {"threshold": threshold, "goal": goal}, exact=False, limits=limits).pmf(True)]


def streak_race(goal):
    return _chance(workloads.streak_race, goal=goal)


def collector(items):
    return [trueodds.odds(workloads.collector, {"items": items}, exact=False).mean()]


def ruin(bankroll):
    return _chance(workloads.ruin, bankroll=bankroll)


def pig(goal):
    return [trueodds.best(workloads.pig, {"goal": goal}, goal="min", exact=True).value]


def pig_duel(goal):
    from pig import pig

    return [trueodds.best(pig, {"goal": goal}, opponent="theirs").value]


def exact_race(threshold, goal):
    return [trueodds.odds(workloads.race, {"threshold": threshold, "goal": goal}, exact=True).pmf(True)]


def pity(copies, within):
    pulls = trueodds.odds(workloads.pity, {"copies": copies}, exact=True)
    table = dict(pulls.items())
    assert max(table) == 180 * copies
    return [pulls.mean(), pulls.cdf(within)]


def simulate(runs, workers):
    return [trueodds.simulate(workloads.race, runs=runs, seed=1, workers=workers).pmf(True)]


def brp(chunks, retries):
    return _chance(verification_set.brp, chunks=chunks, retries=retries)


def crowds(messages, members):
    return _chance(verification_set.crowds, messages=messages, members=members)


def nand(wires, restorations):
    return _chance(verification_set.nand, wires=wires, restorations=restorations)
