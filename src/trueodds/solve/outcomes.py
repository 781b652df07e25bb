"""A chain's outcomes, sorted and grouped. None of this depends on the arithmetic."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Rational, Real
from typing import TYPE_CHECKING, Any

from trueodds.chain import Amount, Chain, Crash, Outcome, components
from trueodds.fields import Tagged, untagged
from trueodds.matching import Among
from trueodds.rationals import meant_fraction
from trueodds.solve import plan
from trueodds.solve.graph import Shape, shape_of
from trueodds.solve.lattice import Lattice, Scale, lattices_of
from trueodds.solve.native import large_graph

if TYPE_CHECKING:
    from trueodds.solve.native.graph import Graph
    from trueodds.solve.native.lattice import LargeLattice

#: The kind of the outcomes that have no order of their own.
UNORDERED = 6


def is_number(value: object) -> bool:
    return type(value) is int or (isinstance(value, Real | Decimal) and value == value)


def is_infinite(number: Any) -> bool:
    return number in (math.inf, -math.inf)


def amount(number: Any) -> Amount:
    """The rational that a finite number stands for."""
    if isinstance(number, Integral):
        return int(number)
    return Fraction(number) if isinstance(number, Rational | Decimal) else meant_fraction(float(number))


def is_rounded(value: object) -> bool:
    """Whether a float has too many digits to be a number that somebody wrote, as math.sqrt(2) has."""
    return isinstance(value, float) and amount(value).denominator > 10**9 and float(f"{value:.12g}") != value


def sort_key(value: Any) -> tuple[Any, ...]:
    """Puts any outcomes in one order: numbers first, and the natural order within each kind that has one."""
    value = untagged(value)
    if is_number(value):
        return 0, value
    if isinstance(value, Enum):
        return 1, type(value).__name__, value.value if isinstance(value.value, int) else _position(value)
    if isinstance(value, str):
        return 2, value
    if isinstance(value, tuple):
        return 3, tuple(map(sort_key, value))
    if isinstance(value, Mapping):
        return 4, tuple((sort_key(name), sort_key(item)) for name, item in value.items())
    if isinstance(value, frozenset):
        return 5, sorted(map(sort_key, value))
    # The default repr holds an address, which differs from run to run.
    return UNORDERED, type(value).__name__, repr(value).partition(" at 0x")[0]


def kind_of(value: Any) -> int:
    """Outcomes of one kind can be compared."""
    return int(sort_key(value)[0])


def _position(member: Enum) -> int:
    return list(type(member)).index(member)


class Outcomes:
    def __init__(self, chain: Chain, *, natively: bool = True) -> None:
        self.chain = chain
        #: The chain in the native solvers' form, if it is worth their while.
        self.large = large_graph(chain) if natively else None
        # A long game's first states reach no end, and then nothing may ever ask for their shape.
        reached = self.shape.reached if chain.ends else []
        self.crashes = [end for end in reached if isinstance(chain.ends[end], Crash)]
        possible = {end: chain.ends[end] for end in (reached if chain.yields is None else self.shape.yielded)}
        #: The ends that can happen and meet the question's conditions.
        self.kept = {end: it for end, it in possible.items() if isinstance(it, Outcome) and it.kept}
        self.drops_some = any(isinstance(it, Outcome) and not it.kept for it in chain.ends)
        self.counted = {end: outcome for end, outcome in self.kept.items() if outcome.scale}
        #: The ends of each outcome that does not depend on the counter.
        self.fixed: dict[Any, list[int]] = {}
        for end, outcome in self.kept.items():
            if not outcome.scale:
                self.fixed.setdefault(self.canonical(outcome.value), []).append(end)
        self.numeric = all(map(is_number, self.fixed))

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.listed, self.order) if self.large is None else self.large.shape

    @property
    def can_stall(self) -> bool:
        return self.shape.can_stall

    def canonical(self, value: Any) -> Any:
        """Beside a counter, whose totals are fractions, a float means the fraction that was written."""
        is_amount = self.counted and is_number(value) and not is_infinite(value) and not isinstance(value, Tagged)
        if not is_amount:
            return value
        meant = amount(value)
        # 0.1 + 0.2 is no 3/10.
        return Fraction(value) if isinstance(value, float) and float(meant) != value else meant

    @cached_property
    def among(self) -> Among:
        return Among(self.fixed)

    @cached_property
    def listed(self) -> Chain:
        """The chain for solvers that are written in Python."""
        return self.chain.listed()

    @cached_property
    def order(self) -> list[list[int]]:
        return components(self.listed)

    @cached_property
    def graph_for_doubles(self) -> Graph | None:
        """`large`, or the same for a smaller chain with a cycle that Python would be slow to eliminate."""
        return self.large or large_graph(self.chain, longest_cycle=max(map(len, self.order)))

    @cached_property
    def ascending(self) -> list[Any]:
        """The fixed outcomes in order. The first `numbers` of them are numbers."""
        return sorted(self.fixed) if self.numeric else sorted(self.fixed, key=sort_key)

    @cached_property
    def numbers(self) -> int:
        return sum(map(is_number, self.fixed))

    @cached_property
    def kinds(self) -> set[int]:
        return set(map(kind_of, self.fixed)) | ({kind_of(0)} if self.counted else set())

    @cached_property
    def lattices(self) -> Sequence[Scale]:
        return self.large_lattices or self.listed_lattices

    @cached_property
    def large_lattices(self) -> list[LargeLattice] | None:
        if not self.counted or not plan.tables_natively(self.chain.states) or not (graph := self.graph_for_doubles):
            return None
        from trueodds.solve.native.lattice import large_lattices

        return large_lattices(self.chain, graph, self.counted)

    @cached_property
    def listed_lattices(self) -> list[Lattice]:
        return lattices_of(self.listed, self.order, self.counted) if self.counted else []

    @cached_property
    def two_sided(self) -> bool:
        """Whether the counter can both rise and fall without limit on the way to one end."""
        return any(not lattice.stride for lattice in self.lattices)

    @cached_property
    def span(self) -> tuple[Any, Any] | None:
        """The lowest and highest outcome that is a number."""
        bounds = [bound for lattice in self.lattices for bound in (lattice.lowest, lattice.highest)]
        if self.numbers:
            bounds += [self.ascending[0], self.ascending[self.numbers - 1]]
        return (min(bounds), max(bounds)) if bounds else None
