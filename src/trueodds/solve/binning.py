"""Bounds on a counter whose totals are too many to walk: one game with each step rounded down, and one with it up."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from trueodds.solve import plan
from trueodds.solve.arithmetic import SMALLEST_TRUSTED, Arithmetic, Value
from trueodds.solve.grid import AT, BEYOND, UP_TO, Grids
from trueodds.solve.lattice import Lattice
from trueodds.solve.solution import Solution
from trueodds.solve.solved import Solved
from trueodds.solve.table import Table, TooFarError
from trueodds.solve.transform import Transform

_MOST_NUMBERS = 4_000_000
_FEWEST_LEVELS = 256
_COARSER = 4
#: A search that gets this many times past the mean has rounded so much that it would never end.
_FARTHEST_SEARCH = 1_000
_LARGEST_ERROR = 1e-4


class Aim(NamedTuple):
    #: How fine a grid is wanted.
    levels: int
    #: In the search for a quantile, the smaller of the two tails at it.
    tail: float | None = None


class Bins:
    """The grids of one lattice that have been needed so far."""

    def __init__(self, lattice: Lattice) -> None:
        try:
            self.grids = Grids(lattice)
        except (RuntimeError, ArithmeticError):
            raise TooFarError from None
        if not 0 < self.grids.error < _LARGEST_ERROR:
            raise TooFarError
        self._size = lattice.chain.states + 1
        self._levels: dict[tuple[int, float], int] = {}
        self._tables: dict[tuple[int, bool], Any] = {}
        self.transform = Transform(self.grids)
        self._transformed: dict[tuple[int, int, bool], Any] = {}

    def up_to(self, level: int, levels: int, *, up: bool, reach: int) -> float | None:
        """By the transform, on a grid of at most so many levels. None if that is too much work."""
        if not (most := self.transform.most_levels):
            return None
        span = max(1 << max(level, reach).bit_length(), plan.FEWEST_LEVELS)
        levels = min(span if span <= plan.UNROUNDED_LEVELS else levels, span, most)
        unit = span // levels
        if (key := (unit, levels, up and unit > 1)) not in self._transformed:
            self._transformed[key] = self.transform.table(unit, levels, up=up)
        return float(self._transformed[key][level // unit])

    def chance(self, level: int, column: int, *, up: bool, reach: int = 0) -> float:
        """From the finest grid that reaches this level, and `reach` too."""
        unit, work = 1, plan.work_for_bins(one_total=column == AT)
        while (far := max(level, reach) // unit) >= _MOST_NUMBERS or far >= self._affordable(unit, work):
            if column == AT:
                raise TooFarError
            unit *= _COARSER
        key = unit, up and unit > 1
        if level // unit >= len(self._tables.get(key, ())):
            levels = min(2 * far + _FEWEST_LEVELS, self._affordable(unit, work))
            self._tables[key] = self.grids.table(unit, levels, up=up)
        return float(self._tables[key][level // unit, column])

    def _affordable(self, unit: int, work: float) -> int:
        if (unit, work) not in self._levels:
            most = int(min(work / (20 + self._size / 10), _MOST_NUMBERS / self._size))
            each = 20 + self._size / 10 + self.grids.moves(unit, most) / 300
            self._levels[unit, work] = max(min(int(work / each), most), _FEWEST_LEVELS)
        return self._levels[unit, work]


class _BinnedTable(Table):
    """With steps rounded `up`, no total is below the true one; otherwise none is above it."""

    def __init__(self, lattice: Lattice, arithmetic: Arithmetic, bins: Bins, aim: Aim, *, up: bool) -> None:
        super().__init__(lattice, arithmetic)
        self._bins, self._aim, self._up = bins, aim, up

    def at(self, level: int) -> Value:
        if not 0 <= level <= self._lattice.last_level:
            return self._arithmetic.zero
        return self._bound(level, AT, upper=self._up == (self._lattice.stride > 0))

    def up_to(self, level: int) -> Value:
        inside = 0 <= level < self._lattice.last_level
        return self._bound(level, UP_TO, upper=not self._up) if inside else super().up_to(level)

    def beyond(self, level: int) -> Value:
        if level < 0:
            return self._arithmetic.of(Fraction(self._bins.grids.counted))
        return self._bound(level, BEYOND, upper=self._up) if level < self._lattice.last_level else self._arithmetic.zero

    def _bound(self, level: int, column: int, *, upper: bool) -> Value:
        bins, grids, (levels, tail) = self._bins, self._bins.grids, self._aim
        # A first search starts from level 0, and would otherwise work out every finer grid on its way.
        reach = int(grids.mean_level) if tail is not None and levels == plan.FEWEST_LEVELS else 0
        if tail is not None and level > _FARTHEST_SEARCH * (grids.mean_level + 1):
            raise TooFarError
        bounds, error = [], bins.transform.error + grids.error
        if column != AT and (below := bins.up_to(level, levels, up=self._up, reach=reach)) is not None:
            chance = below if column == UP_TO else grids.counted - below
            bounds.append(chance + error if upper else max(chance - error, 0))
        if not bounds or not plan.transform_serves(chance if tail is None else tail * grids.counted, error):
            chance = bins.chance(level, column, up=self._up, reach=reach)
            least = chance * (1 - grids.error) if chance > SMALLEST_TRUSTED else 0
            bounds.append(chance * (1 + grids.error) + SMALLEST_TRUSTED if upper else least)
        return self._arithmetic.of(Fraction(min(bounds) if upper else max(bounds)))


class _BinnedSolution(Solution):
    def __init__(self, binned: Binned, arithmetic: Arithmetic) -> None:
        super().__init__(binned.outcomes, arithmetic)
        self._binned = binned

    @cached_property
    def _tables(self) -> list[tuple[Lattice, Table]]:
        return [
            (lattice, self._binned.table(index, self.arithmetic))
            for index, lattice in enumerate(self.outcomes.listed_lattices)
        ]


class Binned(Solved):
    """`solved` with every outcome moved up if `higher`, or else down. `bins` is shared, by the lattice's position."""

    def __init__(self, solved: Solved, bins: dict[int, Bins], aim: Aim, *, higher: bool) -> None:
        self.chain, self.outcomes, self.conditioned = solved.chain, solved.outcomes, solved.conditioned
        self.exact, self._arithmetics, self._solutions = False, {}, {}
        self._bins, self._aim, self._higher = bins, aim, higher

    def table(self, index: int, arithmetic: Arithmetic) -> Table:
        lattice = self.outcomes.listed_lattices[index]
        if not plan.is_long(lattice.lengths[-1]):
            return Table(lattice, arithmetic)
        if not plan.can_bin(lattice):
            raise TooFarError
        if index not in self._bins:
            self._bins[index] = Bins(lattice)
        up = self._higher == (lattice.stride > 0)
        return _BinnedTable(lattice, arithmetic, self._bins[index], self._aim, up=up)

    def _solution(self, arithmetic: Arithmetic) -> Solution:
        if arithmetic.kind not in self._solutions:
            self._solutions[arithmetic.kind] = _BinnedSolution(self, arithmetic)
        return self._solutions[arithmetic.kind]
