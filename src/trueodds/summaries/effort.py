"""How much work a summary may take. Work is counted, so that every run makes the same choices."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

#: The name of the region that is the whole game.
WHOLE = "the whole game"
_MOST_HELD = 1_200_000
#: The model's own functions may cost more than is counted for them, so the clock is a last resort.
_SECONDS_FOR_A_UNIT, _UNITS_BETWEEN_LOOKS = 4e-6, 5_000


class Declined(BaseException):
    """The code cannot be summarised. It is no Exception, so that it never passes for one of the model's."""


class TooCostly(Declined):
    """It might be, with more effort or by another method."""


class OrderMatters(Declined):
    """The result may depend on an order that was not kept track of."""


class SpentDraw(Declined):
    """A draw is read that another has taken the place of."""


class Effort:
    """A unit is about a microsecond."""

    def __init__(self, allowed: float) -> None:
        self.allowed = allowed
        self.spent = self._next_look = 0.0
        self._seconds_left = 1 + allowed * _SECONDS_FOR_A_UNIT
        self._deadline: float | None = None

    @contextmanager
    def working(self) -> Iterator[None]:
        if self._deadline is not None:
            yield
            return
        self._deadline = deadline = time.process_time() + self._seconds_left
        try:
            yield
        finally:
            self._seconds_left, self._deadline = deadline - time.process_time(), None

    @contextmanager
    def at_most(self, units: float) -> Iterator[None]:
        allowed, self.allowed = self.allowed, min(self.allowed, self.spent + units)
        try:
            yield
        finally:
            self.allowed = allowed

    def spend(self, units: float) -> None:
        self.expect(units)
        self.spent += units
        if self.spent > self._next_look:
            self._next_look = self.spent + _UNITS_BETWEEN_LOOKS
            if self._deadline is not None and time.process_time() > self._deadline:
                self.spent = self.allowed

    @staticmethod
    def hold(count: int) -> None:
        """Keeps memory to a few hundred megabytes."""
        if count > _MOST_HELD:
            raise TooCostly("it would take too much memory")

    def expect(self, units: float) -> None:
        """Gives up before work that would not fit."""
        if self.spent + units > self.allowed:
            raise TooCostly("it would take too long")
