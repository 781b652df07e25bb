"""Rows of a long table in columns, for readers that cannot afford an object for each number."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from trueodds.results.distribution import Distribution
from trueodds.results.listing import only_lattice
from trueodds.results.numbers import floating
from trueodds.solve import plan

if TYPE_CHECKING:
    from trueodds.solve.scaled import Scaled


class Columns(NamedTuple):
    #: An array of whole numbers.
    outcomes: Any
    #: The chances of each, of no more, and of more.
    chances: tuple[Scaled, ...]

    def first_row(self) -> Columns:
        return Columns(self.outcomes[:1], tuple(chances[:1] for chances in self.chances))

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return zip(self.outcomes.tolist(), *map(_floats, self.chances), strict=True)


def in_columns(distribution: Distribution, start: Any, end: Any) -> Iterator[Columns] | None:
    """The rows from `start` to `end`, or None unless they are many whole numbers of a small chain, in floats."""
    solved = distribution._vouched(lambda: distribution._resolver.settled_table())
    if solved.exact is not False or solved.chain.wrap or distribution._exploration.blur or not math.isfinite(end):
        return None
    if not (scale := only_lattice(solved)) or scale.last_level < math.inf or start > end:
        return None
    first, last = math.ceil(scale.level(Fraction(max(start, scale.lowest)))), math.floor(scale.level(Fraction(end)))
    is_whole = scale.stride.denominator == scale.offset.denominator == 1 and max(-scale.offset, abs(end)) < 2**61
    if not (is_whole and plan.is_long_table(solved.chain, last - first)):
        return None
    if not plan.can_table_in_blocks(lattice := solved.outcomes.listed_lattices[0]):
        return None
    from trueodds.solve.long_table import blocks

    offset, stride = int(lattice.offset), int(lattice.stride)
    return (Columns(offset + stride * block.levels, block[1:]) for block in blocks(lattice, first, last))


def _floats(chances: Scaled) -> Iterator[float]:
    from trueodds.solve.scaled import DIGITS

    for double, digits, power in zip(*(it.tolist() for it in (chances.doubles(), *chances.scientific())), strict=True):
        yield double if double >= sys.float_info.min else floating(Decimal(f"{digits}e{power + 1 - DIGITS}"))
