"""Sorts outcomes into the classes that are counted. The classes depend on the model and the log's size alone."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from trueodds.logs.stats.groups import Group
from trueodds.logs.stats.law import Law
from trueodds.logs.stats.shape import Stratum
from trueodds.logs.verdict import Between

#: Up to so many numbers each get a class, however rare.
_FEW = 20
_MOST_RANGES = 12
_MOST_LABELS = 200
_FEWEST_EXPECTED = 5


def pooled(groups: Sequence[Group]) -> Group:
    """One group, whose law is the average of theirs."""
    if len(groups) == 1:
        return groups[0]
    n = sum(group.n for group in groups)
    chances: dict[Any, float] = {}
    for group in groups:
        for value, chance in zip(group.law.values, (group.law.chances * group.n / n).tolist(), strict=True):
            chances[value] = chances.get(value, 0) + max(chance, 1e-300)
    law = Law.of(chances.items())
    places = {value: place for place, value in enumerate(law.values)}
    counts: Counter[int] = Counter()
    for group in groups:
        counts.update({places[group.law.values[place]]: count for place, count in group.counts.items()})
    return Group(law, counts=counts)


def classes(group: Group) -> tuple[list[Any], Stratum]:
    """Each class's name, and the counts and chances."""
    law = group.law
    counts = np.zeros(len(law.values), dtype=np.int64)
    counts[list(group.counts)] = list(group.counts.values())
    if law.numeric:
        order, starts = np.arange(len(counts)), _range_starts(law, group.n)
        names = [_range_name(law, start, end) for start, end in zip(starts, [*starts[1:], len(counts)], strict=True)]
    else:
        order, starts = np.argsort(-law.logs.round(9), kind="stable"), list(range(min(len(counts), _MOST_LABELS)))
        names = [law.values[place] for place in order[: len(starts)]]
        if len(counts) > len(starts):
            names[-1] = "any other"
    return names, Stratum(np.add.reduceat(counts[order], starts), np.add.reduceat(law.chances[order], starts))


def _range_starts(law: Law, n: int) -> list[int]:
    size = len(law.values)
    if not law.open_ended and (size <= _FEW or (size <= _MOST_LABELS and n * law.chances.min() >= _FEWEST_EXPECTED)):
        return list(range(size))
    ranges = max(1, min(_MOST_RANGES, n // _FEWEST_EXPECTED))
    tails = [10.0**-power for power in range(2, min(9, int(math.log10(n / _FEWEST_EXPECTED)) + 1))]
    cuts = [*np.arange(1, ranges) / ranges, *tails, *(1 - tail for tail in tails)]
    places = np.searchsorted(np.cumsum(law.chances), np.array(cuts) - 1e-12) + 1
    return sorted({0, *places.clip(max=size - 1).tolist()})


def _range_name(law: Law, start: int, end: int) -> Any:
    if end == len(law.values) and law.open_ended:
        return Between(float(law.numbers[start]), None)
    return law.values[start] if end == start + 1 else Between(float(law.numbers[start]), float(law.numbers[end - 1]))
