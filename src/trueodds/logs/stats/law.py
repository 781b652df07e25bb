"""The chances of one play's outcomes, as arrays."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trueodds.errors import TooLargeError
from trueodds.logs.reading.words import plain
from trueodds.quick_classes import dataclass
from trueodds.typed import Typed, matching

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]

#: Outcomes closer than this, relatively, are one: 0.1 + 0.2 in a model is 0.3 in a log.
_SAME = 1e-12
#: Sums of the outcomes' squares must stay within the range of floats.
_LARGEST = 1e140
_MOST_MATCHED = 5_000


def is_numeric(value: object) -> bool:
    return isinstance(value, int | float | Fraction)


@dataclass(frozen=True, eq=False)
class Law:
    #: Ascending, if they are numbers. Each has a chance above 0.
    values: Sequence[Any]
    #: Natural logarithms, since a log may hold an outcome whose chance is below the range of doubles.
    logs: Floats
    numeric: bool
    #: The last value stands for itself and all above it.
    open_ended: bool = False
    #: The chance of each try, where the outcome is the number of equal tries to a hit.
    rate: float | None = None

    @classmethod
    def of(cls, chances: Iterable[tuple[Any, float]]) -> Law:
        pairs = [(value, chance) for value, chance in chances if chance > 0]
        numeric = all(is_numeric(value) for value, _ in pairs)
        if numeric:
            pairs.sort()
        return cls([value for value, _ in pairs], np.log([chance for _, chance in pairs]), numeric)

    @classmethod
    def yes_or_no(cls, rate: float) -> Law:
        if rate in (0, 1):
            return cls.of([(bool(rate), 1)])
        return cls((False, True), np.array([math.log1p(-rate), math.log(rate)]), numeric=True)

    @classmethod
    def geometric(cls, rate: float, length: int) -> Law:
        logs = np.arange(length + 1, dtype=np.float64) * math.log1p(-rate)
        logs[:-1] += math.log(rate)
        return cls(range(1, length + 2), logs, numeric=True, open_ended=True, rate=rate)

    @cached_property
    def chances(self) -> Floats:
        return np.exp(self.logs)

    @cached_property
    def numbers(self) -> Floats:
        if isinstance(self.values, range):
            return np.arange(self.values.start, self.values.stop, dtype=float)
        if max(-self.values[0], self.values[-1]) > _LARGEST:
            raise TooLargeError(
                f"The model has an outcome beyond {_LARGEST:g}, which is too large for the tests of a log.",
                fix='Pick a smaller measure with --of, such as "min(result, 1000)".',
            )
        return np.array(self.values, dtype=float)

    @cached_property
    def logs_from(self) -> Floats:
        """The logarithm of the chance of each value or a higher one."""
        return np.logaddexp.accumulate(self.logs[::-1])[::-1]

    @cached_property
    def mean(self) -> float:
        return 1 / self.rate if self.rate else float(self.chances @ self.numbers)

    @cached_property
    def variance(self) -> float:
        if self.rate:
            return (1 - self.rate) / self.rate**2
        return float(self.chances @ (self.numbers - self.mean) ** 2)

    @cached_property
    def binomial_tries(self) -> int | None:
        """The number of tries, if the outcome is how many of them hit, each with the same chance."""
        if self.numbers[0] != 0 or not 0 < self.variance < self.mean * (1 - 1e-7):
            return None
        tries = round(self.mean**2 / (self.mean - self.variance))
        if tries <= self.mean:
            return None
        none_hit = tries * math.log1p(-self.mean / tries)
        return tries if math.isclose(self.logs[0], none_hit, rel_tol=1e-6) else None

    def place(self, value: Any) -> int | None:
        """Where an observed value is among the outcomes; None if it is impossible."""
        if not self.numeric:
            return self._place_of_named(value)
        if not is_numeric(value):
            return None
        place = int(np.searchsorted(self.numbers, value - abs(value) * _SAME))
        self._require_listed(place, value)
        return place if place < len(self.values) and self.numbers[place] <= value + abs(value) * _SAME else None

    def place_above(self, value: float) -> int | None:
        """The place of the first outcome above the value; None if there is none."""
        place = int(np.searchsorted(self.numbers, value, side="right"))
        self._require_listed(place - 1, value)
        return place if place < len(self.values) else None

    def place_of_hit(self, hit: str | None) -> int | None:
        if hit is None or not self.numeric:
            return self.place(True if hit is None else hit)
        typed = Typed(hit)
        return self.place(typed.switch if typed.number is None else typed.number)

    def _place_of_named(self, value: Any) -> int | None:
        """Matching is slow among many outcomes, so those that are spelled much the same are tried first."""
        if (place := self._places.get(value)) is not None:
            return place
        alike = self._spellings.get(plain(value), [])
        found = matching(value, alike or self.values[:_MOST_MATCHED]) or alike
        return self._places[found[0]] if found else None

    def _require_listed(self, place: int, value: float) -> None:
        if self.open_ended and place >= len(self.values) - 1:
            raise TooLargeError(
                f"The log holds {value}, which is beyond the {len(self.values) - 1:,} outcomes that can be listed.",
                fix="If it is no slip, give hits and tries instead, such as 3/20000000.",
            )

    @cached_property
    def _places(self) -> dict[Any, int]:
        return {value: place for place, value in enumerate(self.values)}

    @cached_property
    def _spellings(self) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = {}
        for value in self.values:
            found.setdefault(plain(value), []).append(value)
        return found
