"""Observations sorted by the law that each should follow."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import field

import numpy as np

from trueodds.errors import TooLargeError
from trueodds.logs.log import Observation, Setting
from trueodds.logs.stats.law import Law
from trueodds.quick_classes import dataclass
from trueodds.typed import Typed

#: The work of one row of hits and tries, under a model whose tries differ, grows as tries² × the longest streak.
_MOST_BATCH_WORK = 4 * 10**10
_MOST_BATCH_TRIES = 10**6

#: The law under a setting, listed far enough to score these observations.
LawOf = Callable[[Setting, Collection[Observation]], Law]


@dataclass
class Group:
    law: Law
    setting: Setting = ()
    #: By the outcome's place in the law.
    counts: Counter[int] = field(default_factory=Counter)
    #: By the first place that the outcome could still have had.
    unfinished: Counter[int] = field(default_factory=Counter)

    @property
    def n(self) -> int:
        return self.counts.total() + self.unfinished.total()

    def add(self, observation: Observation, count: int) -> bool:
        """False if the law calls it impossible."""
        law, value = self.law, observation.value
        place = law.place_above(value) if observation.unfinished else law.place(value)
        if place is not None:
            (self.unfinished if observation.unfinished else self.counts)[place] += count
        return place is not None

    def log_likelihood(self) -> float:
        finished = sum(count * self.law.logs[place] for place, count in self.counts.items())
        return float(finished + sum(count * self.law.logs_from[place] for place, count in self.unfinished.items()))


@dataclass(frozen=True)
class Scored:
    groups: list[Group]
    impossible: set[Observation]
    #: Each row's law depends on the rows before it.
    in_sequence: bool = False

    def log_likelihood(self) -> float:
        return -math.inf if self.impossible else sum(group.log_likelihood() for group in self.groups)


def score(counts: Mapping[Observation, int], law_of: LawOf, hit: str | None) -> Scored:
    """Independent plays."""
    by_setting: dict[Setting, dict[Observation, int]] = {}
    for observation, count in counts.items():
        by_setting.setdefault(observation.setting, {})[observation] = count
    groups: list[Group] = []
    impossible: set[Observation] = set()
    for setting, seen in by_setting.items():
        if next(iter(seen)).tries is None:
            group = Group(law_of(setting, seen), setting)
            impossible.update(one for one, count in seen.items() if not group.add(one, count))
            groups.append(group)
        else:
            groups += _batches(seen, setting, law_of, hit, impossible)
    return Scored([group for group in groups if group.n], impossible)


def _batches(
    seen: Mapping[Observation, int],
    setting: Setting,
    law_of: LawOf,
    hit: str | None,
    impossible: set[Observation],
) -> Iterable[Group]:
    law = law_of(setting, [] if hit is None else [Observation(Typed(hit).number)])
    if (rate := _rate(law, hit)) is not None:
        # The rows are pooled, which stays right whether a row ended at a set number of tries or at a hit.
        group = Group(Law.yes_or_no(rate), setting)
        for one, count in seen.items():
            parts = ((True, one.value), (False, (one.tries or 0) - one.value))
            if not all(group.add(Observation(value), times * count) for value, times in parts if times):
                impossible.add(one)
        return [group]
    law = law_of(setting, [Observation(one.tries) for one in seen])
    groups: dict[int, Group] = {}
    for one, count in seen.items():
        tries = one.tries or 0
        if tries not in groups:
            groups[tries] = Group(hits_in(law, tries), (*setting, ("tries", tries)))
        if not groups[tries].add(Observation(one.value), count):
            impossible.add(one)
    return groups.values()


def _rate(law: Law, hit: str | None) -> float | None:
    """The chance that one try is a hit, unless it depends on the streak."""
    if hit is None and law.numeric and not isinstance(law.values[0], bool) and law.values[0] >= 1:
        return law.rate
    place = law.place_of_hit(hit)
    return 0.0 if place is None else min(float(law.chances[place]), 1.0)


def hits_in(streak: Law, tries: int) -> Law:
    """How many streaks end within so many tries. Direct convolution keeps the far tails accurate."""
    inside = streak.numbers <= tries
    longest = int(streak.numbers[inside].max(initial=0))
    if tries > _MOST_BATCH_TRIES or tries**2 * (longest + 1) // int(streak.numbers[0]) > _MOST_BATCH_WORK:
        raise TooLargeError(
            f"{tries:,} tries in one row are too many for a model in which a try's chance depends on the streak.",
            fix="Give the length of each streak, or a row per try.",
        )
    ends = np.zeros(longest + 1)
    ends[streak.numbers[inside].astype(int)] = streak.chances[inside]
    places = np.searchsorted(streak.numbers, np.arange(tries + 1), side="right")
    outlasts = np.append(np.exp(streak.logs_from), 0.0)[places][::-1]
    latest = np.zeros(tries + 1)
    latest[0] = 1
    chances = []
    while latest.any():
        chances.append(float(latest @ outlasts))
        latest = np.convolve(latest, ends)[: tries + 1]
    return Law.of(enumerate(chances))
