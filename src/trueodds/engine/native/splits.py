"""The ways in which a draw can fall, as tables that machine code reads."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from trueodds.engine.native.interning import Interner
from trueodds.engine.native.uniform_intervals import MOST_CUTS, Recut, UniformInterval
from trueodds.engine.native.words import fits
from trueodds.engine.python.paths import Paths, current_paths
from trueodds.engine.unsupported import UnsupportedError
from trueodds.errors import Span

#: The Python engine splits a wider draw only as finely as the code looks at it.
WIDEST = 4_096
#: A table holds the number of ways and the total weight, then the bits of each result and its weight.
WAYS, TOTAL, FIRST_WAY = range(3)

Way = tuple[int, Fraction]


class Splits:
    def __init__(self, interner: Interner) -> None:
        self._interner = interner
        self._tables: dict[int, array[int]] = {}
        #: Weights and totals beyond 63 bits. In a table, `~place` stands for each.
        self.large: list[int] = []
        #: For each draw of `random()`: its cuts, and a cell with the address of its table.
        self._uniforms: list[tuple[set[Fraction], array[int], Span]] = []

    def _table(self, ways: Sequence[Way]) -> int:
        total = math.lcm(*(chance.denominator for _, chance in ways))
        weights = [chance.numerator * (total // chance.denominator) for _, chance in ways]
        if not fits(total):
            self.large += [*weights, total]
            *weights, total = (~place for place in range(len(self.large) - len(ways) - 1, len(self.large)))
        parts = [part for (bits, _), weight in zip(ways, weights, strict=True) for part in (bits, weight)]
        table = array("q", [len(ways), total, *parts])
        self._tables[address := table.buffer_info()[0]] = table
        return address

    def at(self, address: int) -> Sequence[int]:
        return self._tables[address]

    def of_bands(self, bands: Sequence[range]) -> int:
        """The address of a table in which the first of each band stands for it."""
        return self._table([(band.start, Fraction(band.stop - band.start, bands[-1].stop)) for band in bands])

    def tabulating(self, draw: Callable[..., Any], span: Span) -> Callable[..., int]:
        """From a draw of the Python engine, which takes the paths first, to a function that gives its table."""

        def tabulate(*args: Any) -> int:
            ways: list[Way] = []
            paths = Paths(1 << 20)
            token = current_paths.set(paths)
            try:
                while not ways or paths.advance():
                    result = draw(paths, *args)
                    if not isinstance(result, int):
                        raise UnsupportedError("a draw is compared with something that is no plain number", span)
                    ways.append((int(result), Fraction(paths.numerator, paths.denominator)))
            finally:
                current_paths.reset(token)
            return self._table(ways)

        return tabulate

    def new_uniform(self, span: Span) -> int:
        """The address of its cell."""
        self._uniforms.append(({Fraction(0), Fraction(1)}, cell := array("q", [0]), span))
        self.recut(Recut(len(self._uniforms) - 1, set()))
        return cell.buffer_info()[0]

    def recut(self, wanted: Recut) -> None:
        cuts, cell, span = self._uniforms[wanted.draw]
        cuts |= wanted.cuts
        if len(cuts) > MOST_CUTS:
            raise UnsupportedError("a draw of random() is compared with too many different numbers", span)
        intervals = [UniformInterval(wanted.draw, low, high) for low, high in pairwise(sorted(cuts))]
        cell[0] = self._table([(self._interner.encode(each)[1], each.high - each.low) for each in intervals])
