"""The total of many independent plays, worked out from the table of one where the totals are very many."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from trueodds.chain import Wrap
from trueodds.errors import TrueOddsError
from trueodds.results.distribution import Distribution
from trueodds.results.numbers import ALMOST_ONE, Bounded, Number, outward
from trueodds.results.shortcut import Shortcut
from trueodds.solve import plan
from trueodds.solve.lattice import common_unit
from trueodds.solve.outcomes import amount, is_number
from trueodds.solve.table import TooFarError
from trueodds.solve.totals import Totals


class _Play(NamedTuple):
    odds: Distribution
    totals: Totals


def _as_in_one_play(name: str) -> Any:
    return property(
        lambda self: getattr(play.odds, name) if (play := self._play) else getattr(super(Total, self), name)
    )


class Total(Shortcut):
    """The detail is the number of plays. Floats are left to the model, since their total depends on their order."""

    _found: _Play | None = None

    never, unresolved, states, engine = map(_as_in_one_play, ("never", "unresolved", "states", "engine"))
    numeric, finite, endless, regimes = map(_as_in_one_play, ("numeric", "finite", "endless", "regimes"))

    def _decide(self) -> None:
        with suppress(TrueOddsError):
            one = self._simpler()
            if self._conditions or one.endless or not (one.numeric and one.finite) or one.never:
                return
            rows = list(islice(one.items(), plan.MOST_VALUES_LISTED + 1))
            values = [value for value, _ in rows]
            if len(rows) > plan.MOST_VALUES_LISTED or not all(type(value) in (int, Fraction) for value in values):
                return
            unit = common_unit(value - values[0] for value in values)
            if plan.totals_one_play(len(rows), int((values[-1] - values[0]) / unit), self._detail):
                totals = Totals(values, [chance for _, chance in rows], unit, self._detail)
                listed = totals.listed()
                self._found = None if listed else _Play(one, totals)
                self._go_by(lambda: listed or totals.play_by_play(), one.engine)

    @property
    def _play(self) -> _Play | None:
        with self._turn():
            return self._found

    @property
    def _wrap(self) -> Wrap | None:
        return None if self._play else super()._wrap

    def mean(self, *, partial: bool = False) -> Number:
        return _times(self._detail, play.odds.mean()) if (play := self._play) else super().mean(partial=partial)

    def var(self, *, partial: bool = False) -> Number:
        return _times(self._detail, play.odds.var()) if (play := self._play) else super().var(partial=partial)

    def support(self) -> tuple[Any, Any]:
        return play.totals.support if (play := self._play) else super().support()

    def cdf(self, outcome: Any) -> Number:
        return self._side(outcome, super().cdf, above=False)

    def sf(self, outcome: Any) -> Number:
        return self._side(outcome, super().sf, above=True)

    def _side(self, outcome: Any, by_chain: Callable[[Any], Number], *, above: bool) -> Number:
        if not (play := self._play) or self._exact or not is_number(outcome):
            return by_chain(outcome)
        lowest, highest = play.totals.support
        if not lowest <= outcome < highest:
            return (float if self._exact is False else Fraction)((outcome < lowest) == above)
        with self._turn():
            low, high = play.totals.up_to(amount(outcome))
        low, high = (1 - high, 1 - low) if above else (low, high)
        if not plan.transform_serves(high, play.totals.error):
            with suppress(TooFarError):
                return by_chain(outcome)
        return Bounded(min((low + high) / 2, ALMOST_ONE), low, high)

    def ppf(self, share: float | Fraction) -> Any:
        if not (play := self._play) or not is_number(share):
            return super().ppf(share)
        if share in (0, 1):
            return play.totals.support[int(share)]
        if self._exact or not plan.transform_serves(float(min(share, 1 - share)), play.totals.error):
            return super().ppf(share)
        with self._turn():
            low, high = play.totals.quantile(float(share))
        return outward(low, high) if low != high else low.numerator if low.denominator == 1 else low


def _times(plays: int, number: Number) -> Number:
    if isinstance(number, Bounded):
        return Bounded(plays * number, plays * number.low, plays * number.high)
    return plays * number
