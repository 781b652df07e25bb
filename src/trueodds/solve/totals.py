"""The total of many independent plays, from the table of one."""

from __future__ import annotations

import math
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

from trueodds.chain import Amount, Chain, Outcome
from trueodds.solve import plan
from trueodds.solve.table import TooFarError


class Totals:
    def __init__(self, values: list[Amount], chances: list[Any], unit: Fraction, plays: int) -> None:
        """One play's `values` ascend, and differ by multiples of the `unit`."""
        self._values, self._unit, self._plays = values, unit, plays
        self._levels = [int((value - values[0]) / unit) for value in values]
        self._is_rounded = any(isinstance(chance, float) for chance in chances)
        ratios = [chance.as_integer_ratio() for chance in chances]
        common = math.lcm(*(bottom for _, bottom in ratios))
        self._weights = [top * (common // bottom) for top, bottom in ratios]
        self._whole = sum(self._weights)
        self.support = plays * values[0], plays * values[-1]
        self._tables: dict[tuple[int, bool], Any] = {}

    def listed(self) -> Chain | None:
        """One draw of every total, from the power of a polynomial, if that is quick."""
        if not plan.lists_totals(self._plays * self._levels[-1], self._plays * self._whole.bit_length()):
            return None
        with suppress(ImportError):
            from flint import fmpz_poly

            terms = dict(zip(self._levels, self._weights, strict=True))
            power = fmpz_poly([terms.get(level, 0) for level in range(self._levels[-1] + 1)]) ** self._plays
            found = {level: int(weight) for level, weight in enumerate(power.coeffs()) if weight}
            if len(found) <= plan.MOST_VALUES_LISTED:
                ends = [Outcome(_plain(self._total(level))) for level in found]
                targets, whole = [~place for place in range(len(ends))], [self._whole**self._plays]
                return Chain([0, len(ends)], targets, [*found.values()], whole, ends, is_rounded=self._is_rounded)
        return None

    def play_by_play(self) -> Chain:
        """A state for each play, and the total as a counter."""
        plays, count = self._plays, len(self._values)
        if plays * count > plan.MOST_MOVES_OF_A_TOTAL:
            raise TooFarError
        return Chain(
            row_starts=list(range(0, (plays + 1) * count, count)),
            targets=[target for target in (*range(1, plays), ~0) for _ in range(count)],
            weights=self._weights * plays,
            totals=[self._whole] * plays,
            ends=[Outcome(0, 1)],
            rewards=self._values * plays,
            is_rounded=self._is_rounded,
            has_float_totals=False,
        )

    @cached_property
    def error(self) -> float:
        """Of the bounds below, which come from rounding each value down, and then up. Floats' errors add up too."""
        from trueodds.solve.transform import error_after

        return error_after(self._plays) + 2e-9 * self._plays * self._is_rounded

    def up_to(self, total: Amount) -> tuple[float, float]:
        """Bounds on the chance of this total or less."""
        level = math.floor((total - self.support[0]) / self._unit)
        span = _span(level)
        low, high = (float(self._table(span, up=up)[level // self._step(span)]) for up in (True, False))
        return max(low - self.error, 0.0), min(high + self.error, 1.0)

    def quantile(self, share: float) -> tuple[Fraction, Fraction]:
        """Bounds on the least total that reaches the share."""

        def first(span: int, *, up: bool) -> int | None:
            reached = self._table(span, up=up) >= share + (self.error if up else -self.error)
            return int(reached.argmax()) * self._step(span) if reached.any() else None

        mean = sum(level * weight for level, weight in zip(self._levels, self._weights, strict=True)) // self._whole
        span = _span(self._plays * mean)
        while (high := first(span, up=True)) is None:
            if self._step(span := 2 * span) > 2 * self._levels[-1]:
                raise TooFarError
        # A rare jackpot leaves the mean far above most games.
        while self._step(span) > 1 and _span(high) < span and (closer := first(_span(high), up=True)) is not None:
            span, high = _span(high), closer
        return self._total(first(span, up=False) or 0), self._total(min(high, self._plays * self._levels[-1]))

    def _total(self, level: int) -> Fraction:
        return self.support[0] + self._unit * level

    def _step(self, span: int) -> int:
        return max(span // plan.levels_for_plays(self._plays), 1)

    def _table(self, span: int, *, up: bool) -> Any:
        from trueodds.solve.transform import table_of_total

        step = self._step(span)
        if (key := (span, up and step > 1)) not in self._tables:
            steps = [-(-level // step) if up else level // step for level in self._levels]
            chances = [weight / self._whole for weight in self._weights]
            self._tables[key] = table_of_total(steps, chances, self._plays, span // step)
        return self._tables[key]


def _span(level: int) -> int:
    return max(1 << level.bit_length(), plan.FEWEST_LEVELS)


def _plain(total: Fraction) -> Amount:
    return total.numerator if total.denominator == 1 else total
