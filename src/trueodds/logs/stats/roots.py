"""Finds every value of a parameter at which a figure meets its target, also those just under a peak."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from trueodds.errors import TooLargeError
from trueodds.logs.stats.search import Axis, Curve, crossing, narrow

#: The range is cut into more and more parts, until that shows no further peak or trough.
_GRIDS = (8, 16, 32, 64, 128, 256)
#: Beyond the grid, so many values close in on each end, or move out where there is none.
_OUTPOSTS = 4
#: Figures that differ by less than this share are level.
_LEVEL = 1e-9


class Root(NamedTuple):
    value: float
    #: Its neighbour across the target, where the parameter is whole; otherwise the same value.
    neighbour: float


class Survey:
    """The curves give the figure, or NaN where there is none. `thrifty` gives up early on a large model."""

    def __init__(self, figure: Curve, thrifty: Curve, wanted: float) -> None:
        self._figure, self._thrifty, self._wanted = figure, thrifty, wanted
        self._found: dict[float, float] = {}
        self._start, self._too_large = 0.0, list[float]()
        #: What stopped the walk out from the start, if a limit did.
        self.limit: TooLargeError | None = None

    def known(self) -> dict[float, float]:
        """The figure at each value that has one, ascending by value."""
        return {value: figure for value, figure in sorted(self._found.items()) if not math.isnan(figure)}

    def meets(self, value: float) -> bool:
        return math.isclose(self._found[value], self._wanted, rel_tol=_LEVEL)

    def roots(self, axis: Axis) -> list[Root]:
        """Ascending. Far values can make a model huge, so they are tried only if no near one will do."""
        self._start = axis.start
        return self._roots(axis, patient=False) or self._roots(axis, patient=True)

    def _roots(self, axis: Axis, patient: bool) -> list[Root]:
        for value in (axis.start, *axis.every_value()):
            self._gap(value)
        if not axis.every_value():
            self._look_over(axis, self._walk(axis, patient))
        tops = [self._climb(*turn, axis.whole) for turn in self._turns()]
        spots = list(self.known())
        roots = [Root(spot, spot) for spot in spots if self._gap(spot) == 0]
        for low, high in pairwise(spots):
            if _straddle(self._gap(low), self._gap(high)) and self._gap(low) and self._gap(high):
                sides = crossing(self._gap, low, high, axis.whole, 1e-14)
                roots.append(Root(*sorted(sides, key=lambda value: abs(self._gap(value)))))
        roots += [Root(top, top) for top in tops if self.meets(top) and not any(_near(top, it.value) for it in roots)]
        roots += [Root(near, near) for root in roots for near in self._level_with(root.value, axis)]
        roots.sort()
        return roots[:1] + [root for before, root in pairwise(roots) if not _same(before.value, root.value)]

    def _gap(self, value: float) -> float:
        if value not in self._found:
            self._found[value] = self._figure(value)
        return self._found[value] - self._wanted

    def _glance(self, value: float) -> float:
        """The figure, unless the model is too large there, or at a value on the way there from the start."""
        if value not in self._found:
            if any(min(self._start, value) <= large <= max(self._start, value) for large in self._too_large):
                return math.nan
            try:
                self._found[value] = self._thrifty(value)
            except TooLargeError:
                self._too_large.append(value)
                return math.nan
        return self._found[value]

    def _walk(self, axis: Axis, patient: bool) -> float:
        """Steps out from the start, and gives the first value past the target, if any.

        Unless `patient`, it turns back as soon as a step comes no nearer.
        """
        start = self._gap(axis.start)
        ways = {axis.away_from(axis.start, direction): start for direction in (1, -1)}
        while ways:
            for way, last in list(ways.items()):
                del ways[way]
                if (value := next(way, None)) is None:
                    continue
                try:
                    gap = self._gap(value)
                except TooLargeError as limit:
                    self.limit = limit
                    continue
                if _straddle(start, gap):
                    return value
                if patient or abs(gap) < abs(last):
                    ways[way] = gap
        return axis.start

    def _look_over(self, axis: Axis, around: float) -> None:
        """The ends themselves are left out, since a game often goes on for ever there."""
        far = 2 * max(abs(around), abs(axis.start)) or 1
        low, high = axis.low if axis.low > -math.inf else -far, axis.high if axis.high < math.inf else far
        for end, edge, inward in ((axis.low, low, 1), (axis.high, high, -1)):
            for step in range(_OUTPOSTS):
                value = edge * 2**step if math.isinf(end) else end + inward * (high - low) / 8 ** (step + 2)
                if math.isnan(self._glance(round(value) if axis.whole else value)):
                    break
        turns = None
        for parts in _GRIDS:
            for value in (low + (high - low) * part / parts for part in range(1, parts)):
                self._glance(round(value) if axis.whole else value)
            if turns == (turns := len(self._turns())) and parts > 8 * turns:
                break

    def _turns(self) -> list[tuple[float, float, float]]:
        """Each peak and trough among the values tried, between its neighbours."""
        found = self.known()
        moves = [(a, b) for a, b in pairwise(found) if not math.isclose(found[a], found[b], rel_tol=_LEVEL)]
        return [
            (before, top, after)
            for (before, top), (last, after) in pairwise(moves)
            if (found[top] > found[before]) != (found[after] > found[last])
        ]

    def _climb(self, before: float, top: float, after: float, whole: bool) -> float:
        """Goes up a peak or down a trough until it passes the target, or can go no further."""
        sign = 1 if self._found[top] > self._found[before] else -1

        def height(value: float) -> float:
            return -math.inf if math.isnan(figure := self._glance(value)) else sign * figure

        return narrow(height, before, top, after, whole, enough=sign * self._wanted)

    def _level_with(self, root: float, axis: Axis) -> Iterator[float]:
        """Its neighbours, where the figure moves in steps and is the same there."""
        step = 1 if axis.whole else 1e-4 * (abs(root) or 1)
        for near in (root - step, root + step):
            if axis.low <= near <= axis.high and self._glance(near) == self._found[root]:
                yield near


def _straddle(first: float, second: float) -> bool:
    return first <= 0 <= second or second <= 0 <= first


def _same(first: float, second: float) -> bool:
    return first == second if isinstance(first, int) else math.isclose(first, second, rel_tol=1e-7)


def _near(top: float, root: float) -> bool:
    """A curve is so flat at a top that values this close give the same figure."""
    return top == root if isinstance(top, int) else math.isclose(top, root, rel_tol=1e-3)
