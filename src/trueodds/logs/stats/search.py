"""Searches along one parameter, outwards from where it stands: far values can make a model huge."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from trueodds.quick_classes import dataclass

Curve = Callable[[float], float]

#: A range of whole numbers up to this long is tried in full.
_FEW_VALUES = 130
_MOST_STEPS = 24
#: After so many steps, a walk over level ground is given up.
_PATIENCE = 12
#: A log likelihood this close to 0 cannot be bettered.
CERTAIN = 1e-9
#: A range with two ends is looked over in so many parts, for hills other than the nearest.
_PARTS = 8
_GOLDEN = (3 - math.sqrt(5)) / 2


@dataclass(frozen=True)
class Axis:
    start: float
    low: float
    high: float
    whole: bool

    def away_from(self, origin: float, direction: int) -> Iterator[float]:
        """Ever larger steps, which close in on an end by ratios and reach it last."""
        end = self.high if direction > 0 else self.low
        scale = max(abs(origin), abs(self.start) / 100) or min(1.0, self.high - self.low)
        step, last = 1.0 if self.whole else scale / 4, origin
        for _ in range(_MOST_STEPS):
            value = last + direction * step
            if (end - value) * direction < abs(end - last) / 2 < math.inf:
                value = (last + 3 * end) / 4 if abs(end - last) < abs(end - origin) / 3 else (last + end) / 2
            value = round(value) if self.whole else value
            if value in (last, end):
                break
            yield value
            step, last = 2 * step, value
        if math.isfinite(end) and end != origin:
            yield end

    def with_negatives(self) -> Axis | None:
        """The axis carried on below 0, if only its sign had kept it from there."""
        return replace(self, low=-math.inf) if (self.low, self.high) == (0, math.inf) else None

    def every_value(self) -> list[float]:
        few = self.whole and self.high - self.low < _FEW_VALUES
        return list(range(int(self.low), int(self.high) + 1)) if few else []


def highest(curve: Curve, axis: Axis) -> float:
    """The top of the hill nearest the start. The curve is a log likelihood, and -inf where it has no value."""
    if every := axis.every_value():
        return max(every, key=curve)
    tried = [axis.start]
    ways = {direction: axis.away_from(axis.start, direction) for direction in (1, -1)}
    while ways:
        for direction, way in list(ways.items()):
            value, top = next(way, None), max(map(curve, tried))
            flat = value is not None and len(tried) > _PATIENCE and curve(value) == top > -math.inf
            if value is None or curve(value) < top or flat:
                del ways[direction]
            tried += [] if value is None else [value]
    tried.sort()
    place = tried.index(max(tried, key=lambda value: (curve(value), value in (axis.low, axis.high))))
    low, best, high = tried[max(place - 1, 0)], tried[place], tried[min(place + 1, len(tried) - 1)]
    if curve(best) == -math.inf or curve(best) > -CERTAIN:
        return best
    if not axis.whole and all(-math.inf < curve(end) < curve(best) for end in (low, high)):
        from scipy.optimize import brent

        return float(brent(lambda value: -curve(float(value)), brack=(low, best, high), tol=1e-7))
    return narrow(curve, low, best, high, axis.whole)


def other_hills(curve: Curve, axis: Axis, best: float) -> list[float]:
    """The tops of any other hills that a coarse look over the whole range shows."""
    if axis.every_value() or math.isinf(axis.high - axis.low):
        return []
    spots = [axis.low + (axis.high - axis.low) * part / _PARTS for part in range(1, _PARTS)]
    spots = sorted({best, *(map(round, spots) if axis.whole else spots)})
    heights = [-math.inf, *map(curve, spots), -math.inf]
    ends = [axis.low, *spots, axis.high]
    return [
        narrow(curve, ends[place], spot, ends[place + 2], axis.whole)
        for place, spot in enumerate(spots)
        if abs(spot - best) > 1e-6 * abs(best) and heights[place + 1] > max(heights[place], heights[place + 2]) + 1e-6
    ]


def best_step(curve: Curve, best: float, low: float, high: float) -> float:
    """Where the model rounds the parameter, the curve is a staircase, and a climb may halt on a stair below the top."""
    if math.isinf(high - low) or curve(best) != curve(best + (high - low) / 1e4):
        return best
    spots = [low + (high - low) * part / 40 for part in range(1, 40)]
    top = max(map(curve, [best, *spots]))
    level = [spot for spot in spots if curve(spot) == top]
    return level[len(level) // 2] if top > curve(best) else best


def narrow(curve: Curve, low: float, best: float, high: float, whole: bool, enough: float = math.inf) -> float:
    """Golden-section search, which is slower than Brent's but takes whole numbers and values of -inf.

    It stops short of the top at a value that passes `enough`.
    """
    width = high - low
    for _ in range(60):
        far = low if best - low > high - best else high
        value = best + (far - best) * _GOLDEN
        value = round(value) if whole else value
        if value in (best, far) or high - low <= 1e-7 * (abs(best) or width) or curve(best) > enough:
            break
        if curve(value) > curve(best):
            low, best, high = (best, value, high) if value > best else (low, value, best)
        else:
            low, high = (low, value) if value > best else (value, high)
    return best


def reach(curve: Curve, axis: Axis, start: float, direction: int) -> float:
    """The furthest value in one direction before the curve drops below 0."""
    if every := axis.every_value():
        return direction * max(direction * value for value in every if curve(value) >= 0)
    inside = start
    for value in axis.away_from(start, direction):
        if curve(value) < 0:
            return crossing(curve, inside, value, axis.whole, 1e-6)[0]
        inside = value
    return axis.high if direction > 0 else axis.low


def crossing(curve: Curve, first: float, second: float, whole: bool, tolerance: float) -> tuple[float, float]:
    """The values on either side of where the curve passes 0, the one on the side of `first` first."""
    if not whole:
        from scipy.optimize import brentq

        root = float(brentq(curve, first, second, xtol=1e-300, rtol=tolerance, maxiter=200, disp=False))
        return root, root
    above = curve(first) >= 0
    while abs(second - first) > 1:
        middle = (first + second) // 2
        first, second = (middle, second) if (curve(middle) >= 0) == above else (first, middle)
    return first, second
