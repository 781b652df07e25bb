"""How many runs a wanted precision takes."""

from __future__ import annotations

import math
from numbers import Real

from trueodds.results.sample import Sample

#: Rounds are multiples of this, which is also the fewest runs that are trusted to show their own spread.
ROUND = 10_000

_MOST_GROWTH = 100
_MOST_RUNS_UNMET = 100_000_000
# A little more than the estimate, lest round after round falls just short.
_SPARE = 1.05


def margin(sample: Sample) -> float:
    """The half-width of the 95% interval of the mean or, for outcomes that are no numbers, of the least sure chance."""
    if len(sample.counts) > 1 and all(isinstance(outcome, Real) for outcome in sample.counts):
        intervals = [sample.mean_interval()]
    else:
        intervals = [sample.pmf_interval(outcome) for outcome, _ in sample.counts.most_common(10)]
    return max(high - low for low, high in intervals) / 2


def runs_needed(sample: Sample, precision: float) -> int:
    if not sample.counts:
        return sample.runs * (10 if sample.runs < _MOST_RUNS_UNMET else 1)
    shortfall = margin(sample) / precision
    if not shortfall > 1:
        return sample.runs
    return ROUND * math.ceil(sample.runs * min(min(shortfall, _MOST_GROWTH) ** 2 * _SPARE, _MOST_GROWTH) / ROUND)
