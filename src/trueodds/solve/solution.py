"""The questions that one chain answers in one arithmetic. Chances are of all play, before any conditioning."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

from trueodds.chain import Amount
from trueodds.fields import Tagged
from trueodds.solve.absorption import Absorption, ListedAbsorption
from trueodds.solve.arithmetic import Arithmetic, GaveUpError, Meter, Value
from trueodds.solve.lattice import Scale
from trueodds.solve.outcomes import Outcomes, is_infinite, is_number, kind_of, sort_key
from trueodds.solve.system import System
from trueodds.solve.table import Rows, Table


class Solution:
    """Outcomes are given in their `Outcomes.canonical` form."""

    def __init__(self, outcomes: Outcomes, arithmetic: Arithmetic) -> None:
        self.outcomes, self.arithmetic = outcomes, arithmetic
        self._absorption: Absorption | None = None
        self._unsolvable = False

    @property
    def absorption(self) -> Absorption:
        if self._unsolvable:
            raise GaveUpError
        if self._absorption is None:
            try:
                self._absorption = self._solve()
            except (GaveUpError, OverflowError, ImportError):
                self._unsolvable = True
                raise
        return self._absorption

    def _solve(self) -> Absorption:
        outcomes = self.outcomes
        if self.arithmetic.kind == "double" and (graph := outcomes.graph_for_doubles):
            from trueodds.solve.native.absorption import LargeAbsorption

            return LargeAbsorption(outcomes.chain, graph)
        # Giving up is cheaper before a large chain has been copied into lists.
        Meter(self.arithmetic).charge(len(outcomes.chain.targets), self.arithmetic.one)
        return ListedAbsorption(System(outcomes.listed, self.arithmetic, outcomes.order))

    @cached_property
    def kept(self) -> Value:
        return self.absorption.of(self.outcomes.kept)

    @property
    def unresolved(self) -> Value:
        if not self.outcomes.chain.frontier:
            return self.arithmetic.zero
        shape = self.outcomes.shape
        return self.absorption.unresolved if shape.reached or shape.closed else self.arithmetic.one

    @property
    def never(self) -> Value:
        return self.absorption.never if self.outcomes.can_stall else self.arithmetic.zero

    def equal(self, outcome: Any) -> Value:
        ends = self.outcomes.fixed.get(outcome)
        chance = self.absorption.of(ends) if ends else self.arithmetic.zero
        if is_number(outcome) and not is_infinite(outcome) and not isinstance(outcome, Tagged):
            for lattice, table in self._tables:
                if (level := lattice.level(outcome)).denominator == 1:
                    chance += table.at(level.numerator)
        return chance

    def at_most(self, outcome: Any) -> Value:
        """The chance of an outcome of the same kind, such as a number, that is no greater."""
        first, cut, _ = self._cut(outcome)
        chance = self._fixed_between(first, cut)
        for lattice, table in self._tables if is_number(outcome) else ():
            chance += self._side(lattice, table, outcome, upper=False)
        return chance

    def above(self, outcome: Any) -> Value:
        _, cut, last = self._cut(outcome)
        chance = self._fixed_between(cut, last)
        for lattice, table in self._tables if is_number(outcome) else ():
            chance += self._side(lattice, table, outcome, upper=True)
        return chance

    def not_numbers(self) -> Value:
        return self._fixed_between(self.outcomes.numbers, len(self.outcomes.fixed))

    def counted_after(self, outcome: Amount) -> Fraction | None:
        """The counter's next outcome that can happen."""
        following = []
        for lattice, table in self._tables:
            place = lattice.level(outcome)
            level = (
                table.first_from(math.floor(place) + 1)
                if lattice.stride > 0
                else table.last_up_to(math.ceil(place) - 1)
            )
            if level is not None:
                following.append(lattice.outcome(level))
        return min(following, default=None)

    def rows_from(self, level: int) -> list[tuple[int, Fraction | Decimal]]:
        """The next levels of the only lattice, with their chances. There are none only at its end."""
        ((_, table),) = self._tables
        return [(found, self.arithmetic.export(chance)) for found, chance in table.rows_from(level)]

    def reach(self, outcome: Amount) -> None:
        for lattice, table in self._tables:
            table.reach(int(min(math.floor(lattice.level(outcome)), lattice.last_level)))

    @cached_property
    def _tables(self) -> Sequence[tuple[Scale, Rows]]:
        if self.arithmetic.kind == "double" and (large := self.outcomes.large_lattices):
            from trueodds.solve.native.walk import LargeTable

            return [(lattice, LargeTable(lattice)) for lattice in large]
        return [(lattice, Table(lattice, self.arithmetic)) for lattice in self.outcomes.listed_lattices]

    def _side(self, lattice: Scale, table: Rows, outcome: Any, *, upper: bool) -> Value:
        if outcome < lattice.lowest or outcome == -math.inf:
            return table.beyond(-1) if upper else self.arithmetic.zero
        if outcome >= lattice.highest:
            return self.arithmetic.zero if upper else table.beyond(-1)
        place = lattice.level(outcome)
        level = math.floor(place) if lattice.stride > 0 else math.ceil(place) - 1
        return table.beyond(level) if upper == (lattice.stride > 0) else table.up_to(level)

    def _cut(self, outcome: Any) -> tuple[int, int, int]:
        """Among the fixed outcomes: where those of this one's kind start, pass it, and end."""
        ascending, key = self.outcomes.ascending, sort_key(outcome)
        return (
            bisect_left(ascending, key[0], key=kind_of),
            bisect_right(ascending, key, key=sort_key),
            bisect_right(ascending, key[0], key=kind_of),
        )

    def _fixed_between(self, first: int, stop: int) -> Value:
        """The chance of the fixed outcomes `first:stop`, from running sums that start at whichever end allows it."""
        if first == stop:
            return self.arithmetic.zero
        if first == 0:
            return self.absorption.trusted(self._rising_sums[stop - 1])
        if stop == self.outcomes.numbers:
            return self.absorption.trusted(self._falling_sums[stop - 1 - first])
        return self.absorption.total(self._fixed_chances[first:stop])

    @cached_property
    def _fixed_chances(self) -> list[Value]:
        chances, fixed = self.absorption.chances, self.outcomes.fixed
        return [self.arithmetic.sum(chances[end] for end in fixed[value]) for value in self.outcomes.ascending]

    @cached_property
    def _rising_sums(self) -> list[Value]:
        return list(accumulate(self._fixed_chances))

    @cached_property
    def _falling_sums(self) -> list[Value]:
        return list(accumulate(reversed(self._fixed_chances[: self.outcomes.numbers])))
