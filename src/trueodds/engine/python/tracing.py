"""Says in words which draws lead down one path."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from fractions import Fraction

from trueodds.decision import Decision
from trueodds.engine.python.paths import Paths
from trueodds.errors import Span
from trueodds.program.watch import PROGRAM_FILE

_MOST_SHOWN = 12


class TracedPaths(Paths):
    def __init__(self, script: list[int], span_at: Callable[[int], Span]) -> None:
        super().__init__(sys.maxsize)
        self.script = script
        self._span_at = span_at
        self.draws: list[str] = []

    def _note(self, what: str) -> None:
        frame = sys._getframe()
        while frame.f_code.co_filename != PROGRAM_FILE and frame.f_back:
            frame = frame.f_back
        span = self._span_at(frame.f_lineno)
        self.draws.append(f"line {span.line}: {what} in `{span.text}`")

    def pick(self, count: int) -> int:
        place = super().pick(count)
        if count > 1:
            self._note(f"result number {place + 1:,} of {count:,}, counting from the lowest or first,")
        return place

    def flip(self, favourable: int, total: int) -> bool:
        passed = super().flip(favourable, total)
        if 0 < favourable < total:
            self._note(f"the case with chance {Fraction(favourable if passed else total - favourable, total)}")
        return passed

    def weighted(self, weights: Sequence[int]) -> int:
        place = super().weighted(weights)
        self._note(f"option {place + 1} of {len(weights)}")
        return place

    def decide(self, decision: Decision) -> int:
        place = super().decide(decision)
        self._note(f"the player's choice of {decision.options[place]!r}")
        return place


def describe_draws(draws: list[str], is_whole: bool) -> str:
    if not draws:
        return ""
    opening = "These draws lead there:" if is_whole and len(draws) <= _MOST_SHOWN else "The last draws that lead there:"
    return "\n    ".join([opening, *draws[-_MOST_SHOWN:]]) + "\n  "
