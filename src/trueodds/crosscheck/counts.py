"""What came up in some games, and how surprising that is beside what was expected."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import field
from itertools import accumulate
from typing import Any

from trueodds.fields import Tagged
from trueodds.quick_classes import dataclass
from trueodds.solve.outcomes import is_infinite, is_number

_MOST_EVENTS = 16
#: A solved chance may be off by this much.
_ROUNDING = 1e-12


@dataclass
class Counts:
    """The weight of each outcome: a number of games, or a chance if `games` is infinite."""

    weights: Counter[Any] = field(default_factory=Counter)
    games: float = 0
    #: The weight of the games that were cut short, each of which might have had any outcome.
    unknown: float = 0

    def add(self, outcome: Any) -> None:
        self.weights[outcome] += 1
        self.games += 1

    def add_unknown(self) -> None:
        self.unknown += 1
        self.games += 1

    def shares(self, weight: float) -> tuple[float, float]:
        if self.games == math.inf:
            return weight - _ROUNDING, weight + self.unknown + _ROUNDING
        return weight / self.games, (weight + self.unknown) / self.games

    def rounded(self, rounding: Callable[[Any], Any]) -> Counts:
        weights = Counter[Any]()
        for outcome, weight in self.weights.items():
            weights[rounding(outcome)] += weight
        return Counts(weights, self.games, self.unknown)

    @property
    def numbers(self) -> list[Any]:
        return sorted(filter(is_amount, self.weights))


def is_amount(outcome: Any) -> bool:
    return is_number(outcome) and not is_infinite(outcome) and not isinstance(outcome, Tagged)


def greatest_surprise(played: Counts, expected: Counts) -> tuple[float, str]:
    """Minus the logarithm of a bound on the chance of the least likely count, with words for that count."""
    found = 0.0, ""
    for event, count, weight in _events(played, expected) if played.games and expected.games else ():
        (low, high), (least, most) = played.shares(count), expected.shares(weight)
        if low > most or high < least:
            share, chance = (low, most) if low > most else (high, least)
            words = f"{event} in {count:,} of {played.games:,} games, where the answer has about {chance:.3g} of them"
            found = max(found, (_surprise(share, played.games, chance, expected.games), words))
    return found


def _events(played: Counts, expected: Counts) -> Iterator[tuple[str, float, float]]:
    common = [outcome for outcome, count in played.weights.most_common(_MOST_EVENTS) if count > 2]
    for outcome in {*common, *dict(expected.weights.most_common(_MOST_EVENTS))}:
        yield repr(outcome), played.weights[outcome], expected.weights[outcome]
    if own := played.numbers:
        cuts = {*own[:: len(own) // _MOST_EVENTS + 1], own[-1]}
        numbers = sorted({*own, *expected.numbers})
        totals = [accumulate([counts.weights[number] for number in numbers]) for counts in (played, expected)]
        for number, count, weight in zip(numbers, *totals, strict=True):
            if number in cuts:
                yield f"{number} or less", count, weight


def _surprise(share: float, games: float, chance: float, expected_games: float) -> float:
    """Chernoff's bound. Where both are samples, it is taken at the chance that suits them best."""
    if expected_games == math.inf:
        return games * _divergence(share, chance)
    pooled = (share * games + chance * expected_games) / (games + expected_games)
    return games * _divergence(share, pooled) + expected_games * _divergence(chance, pooled)


def _divergence(share: float, chance: float) -> float:
    return sum(part * math.log(part / whole) for part, whole in ((share, chance), (1 - share, 1 - chance)) if part)
