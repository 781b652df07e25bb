"""Generators that can take many steps at once, in time logarithmic in their number."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Self

Step = Callable[[int], int]
Leap = Callable[[int, int], int]

LONGEST_LEAP = 2**62


class Leaping(ABC):
    """A step of such a form that two of them in a row have that form too. The functions are in the model language."""

    @abstractmethod
    def then(self, other: Self) -> Self: ...

    @abstractmethod
    def standstill(self) -> Self: ...

    @abstractmethod
    def stepper(self) -> Step: ...

    @abstractmethod
    def leaper(self) -> Leap:
        """A function of a state and a number of steps, up to LONGEST_LEAP."""

    def repeated(self, times: int) -> Self:
        """That many steps as one, by squaring."""
        total, square = self.standstill(), self
        while times:
            total, square, times = total.then(square) if times & 1 else total, square.then(square), times >> 1
        return total

    def passes_through_all(self, states: range) -> bool:
        """Whether the first state comes back after as many steps as there are states, and after no fewer."""

        def is_back(steps: int) -> bool:
            return self.repeated(steps).stepper()(states.start) % states.stop == states.start

        period = states.stop - states.start
        return is_back(period) and not any(is_back(period // prime) for prime in _prime_factors(period))


def _prime_factors(number: int) -> Iterator[int]:
    while number > 1:
        prime = next((each for each in range(2, math.isqrt(number) + 1) if number % each == 0), number)
        yield prime
        while number % prime == 0:
            number //= prime
