"""Explores, unfolds or bins until an answer is as good as promised, and otherwise says what is known of it."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from trueodds.errors import InputError
from trueodds.results import averages, notebook
from trueodds.results.chances import as_chance, is_resolved, is_sure
from trueodds.results.exploration import TOLERANCE, Exploration, unresolved
from trueodds.results.listing import shown
from trueodds.results.numbers import ALMOST_ONE, Bounded, Number, floating, outward
from trueodds.solve import plan
from trueodds.solve.arithmetic import Value
from trueodds.solve.outcomes import UNORDERED, Outcomes
from trueodds.solve.quantiles import quantile
from trueodds.solve.solution import Solution
from trueodds.solve.solved import Solved
from trueodds.solve.table import TooFarError
from trueodds.solve.unfolding import unfolded
from trueodds.solve.walk import LongWalkError

if TYPE_CHECKING:
    from trueodds.solve.binning import Bins

_UNFOLDED_TOLERANCE = TOLERANCE**2
_LIKELIEST_STATES = 4_000


class Resolver:
    def __init__(self, exploration: Exploration, exact: bool | None) -> None:
        self._exploration, self._exact = exploration, exact
        self._bracketing: Bracketing | None = None

    def chance(self, event: str, mass: Callable[[Solution], Value], covers_all: Callable[[Outcomes], bool]) -> Number:
        """`event` words it for an error, and `covers_all` tells whether it takes in every outcome."""
        try:
            return self._tabled_chance(event, mass, covers_all)
        except TooFarError:
            return self._bracketed().chance(mass)

    def _bracketed(self) -> Bracketing:
        if self._exact:
            raise TooFarError(fix="For bounds instead, leave out exact=True (--exact).")
        solved = self.settled()
        if self._bracketing is None or self._bracketing.solved is not solved:
            self._bracketing = Bracketing(solved)
        return self._bracketing

    def _tabled_chance(
        self, event: str, mass: Callable[[Solution], Value], covers_all: Callable[[Outcomes], bool]
    ) -> Number:
        exploration = self._exploration
        if self._exact:
            exploration.close()
        while True:
            tabled = exploration.tabled
            # An answer of 0 so far is unresolved whatever is left, which spares solving for how much that is.
            open_ended = tabled is exploration.solved and tabled.chain.frontier
            if open_ended and tabled.is_nothing_yet(mass) and exploration.deepen():
                continue
            bracket = tabled.chance(mass)
            resolved = is_resolved(bracket, unfolded=tabled is not exploration.solved)
            if resolved or not exploration.widen(resolving=True):
                break
        chain = exploration.solved.chain
        if chain.frontier and (self._exact or not (resolved or (chain.unrounded and unresolved(tabled) <= TOLERANCE))):
            low, high = float(bracket.low), min(1.0, float(bracket.low) + float(bracket.slack))
            consequence = f"The chance of {event} could not be settled: it lies between {low:.10g} and {high:.10g}."
            raise exploration.too_large(consequence, (low, high))
        near_one = bracket.low > 0.999 and not isinstance(bracket.low, Fraction)
        return as_chance(bracket, certain=near_one and is_sure(tabled) and covers_all(tabled.outcomes))

    def settled(self) -> Solved:
        """The chain, once little enough is left unexplored or a limit is reached."""
        exploration = self._exploration
        if self._exact:
            return exploration.close()
        while unresolved(exploration.solved) > TOLERANCE and exploration.deepen(resolving=True):
            pass
        return exploration.solved

    def settled_table(self) -> Solved:
        exploration = self._exploration
        self.settled()
        wanted = _UNFOLDED_TOLERANCE if exploration.solved.outcomes.two_sided else TOLERANCE
        while unresolved(exploration.tabled) > wanted and exploration.widen(resolving=True):
            pass
        if exploration.solved.chain.frontier and (self._exact or unresolved(exploration.solved) > TOLERANCE):
            left = notebook.short(floating(unresolved(exploration.solved)))
            raise exploration.too_large(f"The table is not complete: a chance of {left} is still unexplored.")
        return exploration.tabled

    def closed_for_averages(self, *, is_mean: bool) -> Solved:
        """A mean's error gives a lower bound, where unexplored play can only add to it."""
        exploration = self._exploration
        averages.require_defined(exploration.solved)
        if not (solved := exploration.close()).chain.frontier:
            return solved
        if is_mean and solved.outcomes.kept and exploration.explorer.results.never_negative:
            least = averages.least_mean(solved)
            consequence = f"The mean is at least {least:.10g}. What is left unexplored could make it infinite."
            raise exploration.too_large(consequence, (least, math.inf))
        raise exploration.too_large(
            "What is left unexplored, however unlikely, could make the mean and the spread infinite."
        )

    def quantile(self, share: Fraction) -> Any:
        try:
            return self._tabled_quantile(share)
        except TooFarError:
            return self._bracketed().quantile(share)

    def _tabled_quantile(self, share: Fraction) -> Any:
        exploration = self._exploration
        while True:
            tabled = exploration.tabled
            if not tabled.outcomes.span and (len(tabled.outcomes.kinds) > 1 or UNORDERED in tabled.outcomes.kinds):
                raise InputError("These outcomes have no order, so they have no quantiles.", fix=averages.PICK_A_FIELD)
            found = quantile(tabled, share)
            if not tabled.chain.frontier or unresolved(tabled) <= Fraction(TOLERANCE) * min(share, 1 - share):
                break
            if unresolved(tabled) < share and found == quantile(tabled, share, optimistic=True) != math.inf:
                break
            if not exploration.widen():
                raise exploration.too_large(f"ppf({float(share):g}) depends on the states that are left.")
        return shown(found, exploration.solved.outcomes)


class Bracketing:
    """Answers about a counter whose totals are too many to walk through.

    Where a few totals hold nearly all the chance, bins would blur them, so those are followed one by one.
    """

    def __init__(self, solved: Solved) -> None:
        self.solved = solved
        self._bins: dict[int, Bins] = {}

    def chance(self, mass: Callable[[Solution], Value]) -> Number:
        likeliest = self._likeliest and self._likeliest.chance(mass)
        if likeliest and is_resolved(likeliest, unfolded=False):
            return as_chance(likeliest, certain=False)
        low, high = (float(likeliest.low), float(likeliest.low) + float(likeliest.slack)) if likeliest else (0.0, 1.0)
        levels: int | None = plan.FEWEST_LEVELS
        while levels:
            try:
                brackets = [binned.chance(mass) for binned in self._binned(levels)]
            except TooFarError:
                if not likeliest:
                    raise
                break
            low = max(low, min(float(bracket.low) for bracket in brackets))
            high = min(high, max(float(bracket.low) + float(bracket.slack) for bracket in brackets))
            levels = plan.finer_levels(levels, high - low, plan.CHANCE_WIDTH * math.sqrt(abs(min(high, 1 - low))))
        low, high = low * (1 - 1e-12), min(high * (1 + 1e-12), 1.0)
        return Bounded(min((low + high) / 2, ALMOST_ONE), low, high)

    def quantile(self, share: Fraction) -> Any:
        if likeliest := self._likeliest:
            low, high = quantile(likeliest, share, optimistic=True), quantile(likeliest, share)
        if not likeliest or low != high:
            if self.solved.outcomes.large_lattices:
                raise LongWalkError
            low, high = self._binned_quantile(share)
        if low == high:
            return shown(low, self.solved.outcomes)
        return outward(low, high)

    def _binned_quantile(self, share: Fraction) -> tuple[Any, Any]:
        """Each finer grid is searched only between the bounds that the last one gave."""
        levels: int | None = plan.FEWEST_LEVELS
        within = None
        while levels:
            lower, higher = self._binned(levels, float(min(share, 1 - share)))
            try:
                high = quantile(higher, share, within=within)
            except TooFarError:
                # On a coarse grid, many small steps that are each rounded up may never fit.
                if (levels := plan.finer_levels(levels, 1, 0)) is None:
                    raise
                continue
            if (low := quantile(lower, share, optimistic=True, within=within)) == high:
                break
            if math.isinf(high - low):
                raise TooFarError
            within = low, high
            levels = plan.finer_levels(levels, high - low, plan.QUANTILE_WIDTH * max(abs(low), abs(high)) * 0.99)
        return low, high

    @cached_property
    def _likeliest(self) -> Solved | None:
        if not plan.tries_likeliest_totals(self.solved.chain):
            return None
        solved = Solved(unfolded(self.solved.outcomes, _LIKELIEST_STATES), False, self.solved.conditioned)
        return solved if unresolved(solved) <= TOLERANCE else None

    def _binned(self, levels: int, tail: float | None = None) -> list[Solved]:
        if self.solved.outcomes.large_lattices:
            # It has too many states for bins, and Python would only try the same walk again.
            raise TooFarError
        try:
            from trueodds.solve.binning import Aim, Binned
        except ImportError:
            raise TooFarError from None
        return [Binned(self.solved, self._bins, Aim(levels, tail), higher=higher) for higher in (False, True)]
