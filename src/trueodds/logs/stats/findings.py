"""What one of the tests makes of the observations."""

from __future__ import annotations

from trueodds.logs.verdict import Cell, Difference, Total
from trueodds.quick_classes import dataclass


@dataclass(frozen=True)
class Findings:
    p_value: float
    method: str
    cells: tuple[Cell, ...]
    difference: Difference
    total: Total | None
    #: The standard error of the rate or mean, if the model is right.
    error: float
    #: The level at which the rate or mean alone is tested.
    level: float


def named(test: str, *, exact: bool) -> str:
    return f"{'exact' if exact else 'approximate'} test of {test}"
