"""The test for hits and misses. It serves games with two outcomes, and streaks among which some are unfinished.

A streak is a row of tries, each with the model's chance of a hit given the misses before it. An unfinished one then
adds its misses and nothing else, wherever it was left.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from trueodds.errors import TooLargeError
from trueodds.logs.log import MOST_OBSERVATIONS, Setting
from trueodds.logs.stats.findings import Findings, named
from trueodds.logs.stats.groups import Group
from trueodds.logs.stats.law import Counts, Floats
from trueodds.logs.stats.shape import Stratum, cell, shape_test
from trueodds.logs.stats.totals import Part, binomial_tails, tails, two_sided
from trueodds.logs.verdict import LEVEL, Between, Cell, Difference, Total
from trueodds.quick_classes import dataclass
from trueodds.results.intervals import rate_interval

MOST_STRATA = 8
#: A stratum should expect this many hits.
_FEWEST_EXPECTED = 5


@dataclass(frozen=True)
class Trials:
    """Entry i is `tries[i]` tries, each with `chances[i]`, of which `hits[i]` hit."""

    chances: Floats
    tries: Counts
    hits: Counts
    #: Entries that are close in this are pooled, under the name that `describe` gives to a range of it.
    keys: Floats
    describe: Callable[[float, float], tuple[Any, Setting]]
    #: What a hit is, and the other outcome if it has a name.
    what: str
    names: tuple[Any, Any] | None = None


def streak_trials(groups: Sequence[Group]) -> Trials:
    """The life table: how many streaks got as far as each try, and how many ended there."""
    columns, all_tries = [], 0
    for group in groups:
        law = group.law
        lengths = [*((place + 1, count) for place, count in group.counts.items()), *group.unfinished.items()]
        if (all_tries := all_tries + sum(tries * count for tries, count in lengths)) > MOST_OBSERVATIONS:
            raise TooLargeError(
                f"The runs add up to over {MOST_OBSERVATIONS:,} tries.", fix="Look for a slip in a count."
            )
        length = max(tries for tries, _ in lengths)
        hits, left = np.zeros(length, dtype=np.int64), np.zeros(length + 1, dtype=np.int64)
        hits[list(group.counts)] = list(group.counts.values())
        left[list(group.unfinished)] = list(group.unfinished.values())
        tries = np.cumsum((hits + left[1:])[::-1])[::-1]
        chances = np.full(length, law.rate) if law.rate else np.exp(law.logs[:length] - law.logs_from[:length])
        columns.append((chances.clip(max=1), tries, hits, law.numbers[:length]))
    chances, tries, hits, keys = (np.concatenate(column) for column in zip(*columns, strict=True))
    return Trials(chances, tries, hits, keys, lambda low, high: (f"hit on try {Between(low, high)}", ()), "hits")


def two_way_trials(groups: Sequence[Group]) -> Trials:
    """Plays with two outcomes each. The hit is the higher number, or else the rarer of the two."""
    values = list(dict.fromkeys(value for group in groups for value in group.law.values))
    numeric = all(group.law.numeric for group in groups)
    if len(values) > 2:
        lowest = min(values)
        places = [len(group.law.values) - 1 if group.law.values[-1] != lowest else None for group in groups]
        what, names = "wins (the higher of two outcomes)", None
    else:
        shares = {value: sum(_chance(group, group.law.place(value)) * group.n for group in groups) for value in values}
        hit = max(values) if numeric else min(values, key=shares.__getitem__)
        places = [group.law.place(hit) for group in groups]
        what, names = "hits" if hit is True else str(hit), (hit, *(value for value in values if value != hit))
    chances = np.array([_chance(group, place) for group, place in zip(groups, places, strict=True)])
    tries = np.array([group.n for group in groups])
    hits = np.array([0 if place is None else group.counts[place] for group, place in zip(groups, places, strict=True)])
    label = names[0] if names else "win"
    both = (names[0], names[1]) if names and len(names) == 2 else None
    if len(groups) <= MOST_STRATA and groups[0].setting:
        keys = np.arange(len(groups), dtype=float)
        return Trials(chances, tries, hits, keys, lambda low, _: (label, groups[int(low)].setting), what, both)

    def describe(low: float, high: float) -> tuple[Any, Setting]:
        shown = dict.fromkeys(f"{100 * chance:.4g}%" for chance in (low, high))
        return label, (("chance", " to ".join(shown)),)

    return Trials(chances, tries, hits, chances.round(12), describe, what, both)


def _chance(group: Group, place: int | None) -> float:
    return 0.0 if place is None else min(float(group.law.chances[place]), 1.0)


def judge_trials(trials: Trials, seed: int, *, exact: bool) -> Findings:
    tries, hits, expected = int(trials.tries.sum()), int(trials.hits.sum()), float(trials.tries @ trials.chances)
    at_most, at_least = _hit_tails(trials)
    p_value, method, level = two_sided(at_most, at_least), named("the number of hits", exact=exact), LEVEL
    cells = _cells(trials)
    uncertain = [one for one in cells if 0 < one.expected < one.among * (1 - 1e-12)]
    if len(uncertain) > 1:
        strata = [_stratum(one) for one in uncertain]
        shape, how = shape_test(strata, seed)
        p_value, method, level = min(1.0, 2 * min(p_value, shape)), f"{method}, and {how}", LEVEL / 2
    if len(cells) == 1 and trials.names:
        departs = cells[0].departs
        cells = [
            Cell(trials.names[0], hits, expected, tries, departs),
            Cell(trials.names[1], tries - hits, tries - expected, tries, departs),
        ]
    rate = Difference(f"rate of {trials.what}", True, hits / tries, *rate_interval(hits, tries), expected / tries)
    total = Total(hits, expected, at_least if hits >= expected else at_most)
    error = math.sqrt(trials.tries @ (trials.chances * (1 - trials.chances))) / tries
    return Findings(p_value, method, tuple(cells), rate, total, error, level)


def _stratum(one: Cell) -> Stratum:
    chance = one.expected / one.among
    return Stratum(np.array([one.observed, one.among - one.observed]), np.array([chance, 1 - chance]))


def _hit_tails(trials: Trials) -> tuple[float, float]:
    """Chances that agree to about three digits are pooled, so that there are never many."""
    uncertain = (trials.chances > 0) & (trials.chances < 1) & (trials.tries > 0)
    chances, tries, hits = trials.chances[uncertain], trials.tries[uncertain], int(trials.hits[uncertain].sum())
    if not len(chances):
        return 1.0, 1.0
    pools = np.unique(np.log(chances / (1 - chances)).round(3), return_inverse=True)[1]
    pooled = np.bincount(pools, tries)
    means = np.bincount(pools, tries * chances) / pooled
    if len(pooled) == 1:
        return binomial_tails(hits, int(pooled[0]), float(means[0]))
    parts = [Part(np.array([0, 1]), np.log([1 - mean, mean]), int(n)) for mean, n in zip(means, pooled, strict=True)]
    return tails(parts, hits)


def _cells(trials: Trials) -> list[Cell]:
    keys, places = np.unique(trials.keys, return_inverse=True)
    tries, hits, expected = (
        np.bincount(places, by) for by in (trials.tries, trials.hits, trials.tries * trials.chances)
    )
    if len(keys) <= MOST_STRATA:
        starts = np.arange(len(keys))
    else:
        strata = int(np.clip(expected.sum() // _FEWEST_EXPECTED, 1, MOST_STRATA))
        before = np.cumsum(expected) - expected
        starts = np.unique(np.searchsorted(before, np.arange(strata) * expected.sum() / strata).clip(max=len(keys) - 1))
    cells = []
    for start, end in zip(starts, [*starts[1:], len(keys)], strict=True):
        among = int(tries[start:end].sum())
        name, setting = trials.describe(keys[start], keys[end - 1])
        cells.append(
            cell(name, int(hits[start:end].sum()), among, expected[start:end].sum() / among, len(starts), setting)
        )
    return cells
