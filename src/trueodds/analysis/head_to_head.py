"""Which of two sides comes out higher in one independent play of each."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from trueodds.analysis.arithmetic import product, total
from trueodds.analysis.par_sheet import is_played_for_a_stake
from trueodds.analysis.study import Study
from trueodds.analysis.tails import first_outcomes, just_below, shape_of, upper_tail
from trueodds.errors import TooLargeError
from trueodds.results.distribution import Distribution, can_list
from trueodds.results.numbers import ALMOST_ONE, Bounded, Number, ends_of
from trueodds.solve.table import TooFarError

_MOST_SUMMED, _MOST_ROWS, _BANDS = 500, 200_000, 500
#: With fewer states than this, solving again in floats is quicker than going on in fractions.
_FEW_STATES = 5_000
_FLOAT_ERROR = 4e-9
_OUTER_TAIL = Fraction(1, 500)


class HeadToHead(NamedTuple):
    """The chances that a side's value is higher than the first side's, the same, and lower.

    A game that never ends is in none of them.
    """

    higher: Number
    tie: Number
    lower: Number
    #: Whichever of those is the better, if a direction is known.
    beats: Number | None


def head_to_head(first: Study, other: Study) -> HeadToHead | None:
    """Of the main value. None unless it is a number on both sides, with tables that can be worked out."""
    if any(study.per is not None or study.is_drop or is_played_for_a_stake(study) for study in (first, other)):
        return None
    first, other = first.narrowed(), other.narrowed()
    if first.of != other.of and None not in (first.of, other.of):
        return None
    try:
        if any(shape_of(study) != "number" or study.distribution.endless for study in (first, other)):
            return None
        higher, tie, lower = _chances(first, other)
    except TooLargeError:
        return None
    ways = {study.goal for study in (first, other) if study.is_directed}
    return HeadToHead(higher, tie, lower, {"max": higher, "min": lower}[ways.pop()] if len(ways) == 1 else None)


def _chances(first: Study, other: Study) -> tuple[Number, Number, Number]:
    sides = first.distribution, other.distribution
    least = None
    # A counter that runs downward has its far end below.
    shares = Fraction(1, 100), Fraction(99, 100)
    if all(can_list(side, end) for side in sides for share in shares if math.isfinite(end := _ppf(side, share))):
        for listed, against, order in ((first, other, 1), (other, first, -1)):
            if listed.distribution.finite and all(map(math.isfinite, listed.distribution.support())):
                rows, are_all = first_outcomes(listed, _MOST_SUMMED)
                if are_all:
                    higher, tie, lower = _summed(rows, against)[::order]
                    return higher, tie, lower
        with suppress(TooFarError):
            least = _merged(first, other)
    least = least or _banded(first, other)
    ending = math.prod(1 - ends_of(side.never)[0] for side in sides)
    slack = max(ending - sum(least), 0) + _FLOAT_ERROR
    higher, tie, lower = (Bounded(min(it + slack / 2, ALMOST_ONE), it, min(it + slack, 1.0)) for it in least)
    return higher, tie, lower


def _summed(rows: list[tuple[Any, Number]], against: Study) -> list[Number]:
    """Over the few values of one side."""
    other = against.distribution
    ways: list[Callable[[Any], Number]] = [
        partial(upper_tail, against),
        other.pmf,
        lambda it: other.cdf(just_below(it)),
    ]
    return [total(product(chance, way(value)) for value, chance in rows) for way in ways]


def _merged(first: Study, other: Study) -> list[float] | None:
    """Lower bounds, from both tables in step, until next to nothing is left of one. None if they are too long."""
    sides = [
        (it.but(exact=False) if it.distribution.states < _FEW_STATES else it).distribution for it in (first, other)
    ]
    left = [1 - float(side.never) for side in sides]

    def rows(place: int) -> Iterator[tuple[Any, int, float]]:
        return ((value, place, ends_of(chance)[0]) for value, chance in sides[place].items())

    so_far, wins, tie, value = [0.0, 0.0], [0.0, 0.0], 0.0, -math.inf
    for count, (value, alike) in enumerate(groupby(heapq.merge(rows(0), rows(1)), itemgetter(0))):  # noqa: B007
        here = [0.0, 0.0]
        for _, place, chance in alike:
            here[place] = chance
        tie += here[0] * here[1]
        wins = [wins[0] + here[0] * so_far[1], wins[1] + here[1] * so_far[0]]
        so_far = [so_far[0] + here[0], so_far[1] + here[1]]
        if (left[0] - so_far[0]) * (left[1] - so_far[1]) < _FLOAT_ERROR / 4:
            break
        if count > _MOST_ROWS:
            return None
    wins = [wins[place] + ends_of(sides[place].sf(value))[0] * so_far[1 - place] for place in (0, 1)]
    return [chance * (1 - _FLOAT_ERROR / 2) for chance in (wins[1], tie, wins[0])]


def _banded(first: Study, other: Study) -> list[float]:
    """Lower bounds, from bands. The one in which both sides most often fall together is halved each time."""
    sides = first.distribution, other.distribution
    outer = (_ppf(side, share) for side in sides for share in (_OUTER_TAIL, 1 - _OUTER_TAIL))
    ends = [Fraction(end) for end in outer if math.isfinite(end)] or [Fraction(0)]
    at_most = {edge: [side.cdf(edge) for side in sides] for edge in (min(ends), max(ends))}

    def band(low: Fraction, high: Fraction) -> tuple[float, Fraction, Fraction]:
        return (
            -math.prod(float(top - bottom) for bottom, top in zip(at_most[low], at_most[high], strict=True)),
            low,
            high,
        )

    bands = [band(min(ends), max(ends))]
    for _ in range(_BANDS):
        _, low, high = heapq.heappop(bands)
        middle = (low + high) / 2
        at_most[middle] = [side.cdf(middle) for side in sides]
        for part in (band(low, middle), band(middle, high)):
            heapq.heappush(bands, part)

    def least(winner: int) -> float:
        """By parts, so that only lower bounds are added up."""
        found = beyond = 0.0
        for edge in sorted(at_most, reverse=True):
            tail = max(ends_of(sides[winner].sf(edge))[0], beyond)
            found, beyond = found + (tail - beyond) * ends_of(at_most[edge][1 - winner])[0], tail
        return found * (1 - _FLOAT_ERROR / 2)

    return [least(1), 0.0, least(0)]


def _ppf(side: Distribution, share: Fraction) -> Any:
    """Among the games that end."""
    return side.ppf(share * (1 - Fraction(side.never)))
