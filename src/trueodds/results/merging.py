"""Merges the rows of a strategy into ranges wherever neighbours agree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from fractions import Fraction
from itertools import permutations
from typing import Any, NamedTuple

from trueodds.solve.outcomes import sort_key

#: With more variables than this, their order is not searched.
_MOST_PERMUTED = 4


class Point(NamedTuple):
    #: Each variable's value.
    place: tuple[Any, ...]
    #: Points merge only if these are equal.
    verdict: Hashable
    payload: Any


class _Split(NamedTuple):
    #: Equal for two sets of points exactly when one list of rules describes both.
    rules: Hashable
    groups: list[list[Point]]


def merged(points: Sequence[Point]) -> tuple[tuple[int, ...], list[list[Point]]]:
    """The order of the variables that needs fewest rows, and those rows.

    No point lies within the ranges of a row other than its own.
    """
    axes = sorted(range(len(points[0].place)), key=lambda axis: len({point.place[axis] for point in points}))
    orders = permutations(axes) if len(axes) <= _MOST_PERMUTED else [tuple(axes)]
    return min(((order, _split(list(points), order).groups) for order in orders), key=lambda found: len(found[1]))


def _split(points: list[Point], axes: Sequence[int]) -> _Split:
    if not axes:
        verdicts: dict[Hashable, list[Point]] = defaultdict(list)
        for point in points:
            verdicts[point.verdict].append(point)
        return _Split(tuple(verdicts), list(verdicts.values()))
    slices: dict[Any, list[Point]] = defaultdict(list)
    for point in points:
        slices[point.place[axes[0]]].append(point)
    numeric = all(map(_is_number, slices))

    runs: list[tuple[list[Any], _Split]] = []
    for value in sorted(slices, key=sort_key):
        inner = _split(slices[value], axes[1:])
        # Numbers join only their neighbour; other values have no order, and join any that agrees.
        for values, run in runs[-1:] if numeric else runs:
            if run.rules == inner.rules:
                values.append(value)
                for group, more in zip(run.groups, inner.groups, strict=True):
                    group += more
                break
        else:
            runs.append(([value], inner))

    # A run of numbers is known by where it starts, so that slices which only reach further still agree.
    cuts = [values[0] for values, _ in runs[1:]] if numeric or len(runs) == 1 else [tuple(values) for values, _ in runs]
    return _Split(
        (tuple(cuts), tuple(run.rules for _, run in runs)), [group for _, run in runs for group in run.groups]
    )


def _is_number(value: object) -> bool:
    return type(value) in (int, float, Fraction)
