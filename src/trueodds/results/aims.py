"""What best play is asked for, what it finds, and how its values are stated."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from trueodds.chain import Chain, Crash, Outcome
from trueodds.decision import Decision, Sides
from trueodds.errors import ModelError
from trueodds.fields import untagged
from trueodds.quick_classes import dataclass
from trueodds.results import averages
from trueodds.results.numbers import ALMOST_ONE, Number
from trueodds.results.rows import Row
from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, SMALLEST_TRUSTED, Arithmetic, GaveUpError, Value
from trueodds.solve.decisions.search import SEARCH_BUDGET
from trueodds.solve.moments import MILD_CANCELLATION
from trueodds.solve.outcomes import is_infinite, is_number, is_rounded
from trueodds.solve.solved import Solved

_NEAR_ONE = 1 - 1e-9


@dataclass(frozen=True)
class Aim:
    goal: str
    exact: bool | None
    #: Set if there is an opponent.
    sides: Sides | None = None
    budget: int = SEARCH_BUDGET
    #: Bounds this close count as meeting, however small the value.
    slack: float = 0.0
    #: What is left after a rate's price is no chance, even where it happens to be 0 or 1.
    is_for_a_rate: bool = False

    @property
    def sign(self) -> int:
        return 1 if self.goal == "max" else -1

    def after(self, arithmetic: Arithmetic) -> list[Arithmetic]:
        """For the costs, once this has given the value."""
        return [arithmetic, *([] if self.exact else plan.arithmetics(0, False))]


class Table(NamedTuple):
    """The makings of a `Strategy`."""

    value: Number
    optimal: bool
    bound: Number
    notes: Sequence[str]
    choices: Sequence[tuple[Decision, int]]
    rows: Callable[[], list[Row]]
    #: Whether it is proved that seeing more would help nobody.
    sees_enough: bool


class Worth:
    """States a solver's values, which are all to be made large, as means of a chain's outcomes."""

    def __init__(self, chain: Chain, sign: int) -> None:
        if any(isinstance(end, Crash) for end in chain.ends):
            Solved(chain, False).raise_any_crash()
        ends = [end for end in chain.ends if isinstance(end, Outcome)]
        for end in ends:
            if not is_number(end.value):
                raise averages.not_a_number(end.value)
            if is_infinite(end.value):
                raise ModelError(
                    f"One outcome is {end.value}, so the mean is unbounded.", fix="Give it a finite value."
                )
        self.sign = sign
        self.rounded = chain.wrap is not None or any(is_rounded(end.value) for end in ends)
        self.is_chance = all(end.value in (0, 1) and not end.scale for end in ends)
        self.is_yes_or_no = self.is_chance and all(isinstance(untagged(end.value), bool) for end in ends)

    def number(self, arithmetic: Arithmetic, value: Value, size: Value) -> Number:
        signed = self.sign * value or arithmetic.zero
        return averages.as_average(arithmetic.export(signed), arithmetic.export(size), self.rounded)

    def mean(self, arithmetic: Arithmetic, value: Value, size: Value, is_sure: Callable[[], bool]) -> Number:
        """Gives up if doubles have lost it. `is_sure` tells whether a chance that looks like 1 is so."""
        if arithmetic is DOUBLE and abs(value) <= max(size * MILD_CANCELLATION, SMALLEST_TRUSTED):
            raise GaveUpError
        mean = self.number(arithmetic, value, size)
        if self.is_chance and isinstance(mean, float) and mean > _NEAR_ONE:
            return 1.0 if is_sure() else min(mean, ALMOST_ONE)
        return mean

    def limit(self, arithmetic: Arithmetic, value: Value | None, size: Value, side: int) -> Number:
        """A bound in favour of this side, where None is no limit."""
        return side * self.sign * math.inf if value is None else self.number(arithmetic, value, size)
