"""Finds a simple rule that plays well. Where best play is too large to work out, its games are a bound on that."""

from __future__ import annotations

import math
import time
from collections import Counter
from dataclasses import field, replace
from typing import Any

from trueodds.engine.samplers import Job
from trueodds.errors import TooLargeError, abridged
from trueodds.limits import Limits
from trueodds.model import Question
from trueodds.quick_classes import dataclass
from trueodds.typed import spelling

_MOST_OPTIONS, _MOST_RULES = 5, 12
_BATCH, _MOST_BATCHES = 20, 100
#: A rule whose games take longer is taken never to end them.
_STEPS = 30_000
_FIRST, _LAST = 0, -1


@dataclass
class Rule:
    """Takes the option in one place at each decision. It sees nothing, so any player could follow it."""

    #: By the decision's name. The others get `otherwise`.
    places: dict[str, int] = field(default_factory=dict)
    otherwise: int = _FIRST
    #: The options of each decision met so far, or None where they vary.
    offers: dict[str, tuple[Any, ...] | None] = field(default_factory=dict)

    def __call__(self, name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
        if self.offers.setdefault(name, options) != options:
            self.offers[name] = None
        return options[min(self.places.get(name, self.otherwise), len(options) - 1)]

    def places_to_try(self, name: str) -> list[int]:
        if (options := self.offers[name]) is None:
            return [_FIRST, _LAST]
        last = len(options) - 1
        return [last * part // (_MOST_OPTIONS - 1) for part in range(_MOST_OPTIONS - 1)] + [_LAST]

    def __str__(self) -> str:
        def answer(name: str) -> str:
            place, options = self.places.get(name, self.otherwise), self.offers[name]
            if options is not None:
                return f"{name}={spelling(options[place])}"
            which = {_FIRST: "the first option", _LAST: "the last option"}.get(place, f"option {place + 1}")
            return f"{which} of {name}"

        return abridged("always " + ", ".join(map(answer, self.offers)))


def good_rule(question: Question, limits: Limits, sign: int, seconds: float) -> Rule:
    """Changes one answer at a time, and keeps what pays. These games pick the rule, so they flatter it."""
    rule, scores = Rule(), dict[tuple[int, frozenset[tuple[str, int]]], float]()
    sampler = Job(question, rule, replace(limits, steps=min(limits.steps, _STEPS))).sampler()

    def score(otherwise: int, places: dict[str, int]) -> float:
        changes = frozenset((name, place) for name, place in places.items() if place != otherwise)
        if (otherwise, changes) not in scores and len(scores) < _MOST_RULES:
            rule.otherwise, rule.places = otherwise, places
            scores[otherwise, changes] = mean()
        return scores.get((otherwise, changes), -math.inf)

    def mean() -> float:
        counts, deadline = Counter[Any](), time.monotonic() + seconds / _MOST_RULES
        try:
            for stream in range(_MOST_BATCHES):
                counts.update(*sampler.sample(1, stream, [_BATCH * (50 if sampler.endless else 1)]))
                if time.monotonic() > deadline:
                    break
        except TooLargeError:
            return -math.inf
        return float(sign * sum(outcome * times for outcome, times in counts.items()) / counts.total())

    otherwise, places = max((_FIRST, _LAST), key=lambda place: score(place, {})), dict[str, int]()
    while (name := next((name for name in rule.offers if name not in places), None)) is not None:
        trials = [places | {name: place} for place in (otherwise, *rule.places_to_try(name))]
        places = max(trials, key=lambda trial: score(otherwise, trial))
    return Rule(places, otherwise, rule.offers)
