"""Counted outcomes in order, for the tails and the quantiles of a sample."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate
from typing import Any

from trueodds.errors import InputError
from trueodds.fields import hashable
from trueodds.results.averages import PICK_A_FIELD
from trueodds.solve.outcomes import UNORDERED, amount, is_number, kind_of, sort_key


class Ranking:
    def __init__(self, counts: Mapping[Any, int]) -> None:
        self._values = sorted(counts, key=None if all(type(value) is int for value in counts) else sort_key)
        #: How many came before each, and in all.
        self._before = list(accumulate(map(counts.__getitem__, self._values), initial=0))

    def count(self, outcome: Any, *, above: bool, strictly: bool = True) -> int:
        """Of the outcomes of its kind that are above it, or else not. If `strictly`, there must be some of its kind."""
        key = sort_key(hashable(outcome))
        first, last = self._of_kind(key[0])
        if strictly and self._values and (first == last or key[0] == UNORDERED):
            raise InputError(
                f"{outcome!r} cannot be compared with outcomes such as {self._values[0]!r}.", fix=PICK_A_FIELD
            )
        cut = bisect_right(self._values, key, first, last, key=sort_key)
        return self._before[last] - self._before[cut] if above else self._before[cut] - self._before[first]

    def in_order(self) -> list[Any]:
        """The numbers if there are any, or else all, which must be of one kind."""
        kind = kind_of(self._values[0]) if self._values else UNORDERED
        values = self._values[: self._of_kind(kind)[1]]
        if kind == UNORDERED or (len(values) < len(self._values) and not is_number(values[0])):
            raise InputError("These outcomes have no order, so they have no quantiles.", fix=PICK_A_FIELD)
        return values

    def reaching(self, count: Fraction) -> Any:
        values, place = self.in_order(), bisect_left(self._before, count, 1) - 1
        return values[place] if place < len(values) else math.inf

    def _of_kind(self, kind: int) -> tuple[int, int]:
        return bisect_left(self._values, kind, key=kind_of), bisect_right(self._values, kind, key=kind_of)


def is_in_tail(value: Any, edge: Any, *, above: bool) -> bool:
    own, other = sort_key(value), sort_key(hashable(edge))
    return own[0] == other[0] and (own > other) == above


def checked_share(share: Any) -> Fraction:
    if not is_number(share) or not 0 <= share <= 1:
        raise InputError(f"ppf takes a share from 0 to 1, not {share!r}.", fix="For the median, ask for ppf(0.5).")
    return Fraction(amount(share))
