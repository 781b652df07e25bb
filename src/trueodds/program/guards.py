"""Run-time checks of what the compiler took for granted."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from trueodds.errors import Span
from trueodds.program.heap import Heap
from trueodds.program.library import type_name
from trueodds.program.signals import Deoptimisation, refusal
from trueodds.program.snapshot import are_alike, freeze
from trueodds.program.ties import LARGEST_WHOLE_STEP
from trueodds.program.values import UNBOUND
from trueodds.program.written import Written

NUMBERS = frozenset({int, bool, float, Written, Fraction})


def load(value: Any, problem: tuple[type[Exception], str]) -> Any:
    if value is UNBOUND:
        raise problem[0](problem[1])
    return value


def is_number(value: Any) -> bool:
    return type(value) in NUMBERS or type_name(type(value)) in ("numpy.int64", "numpy.float64")


def expect_number(value: Any, line: Span) -> None:
    if not is_number(value):
        raise Deoptimisation("not a number", line)


def expect_int(value: Any, optimisation: str) -> None:
    if type(value) is not int:
        raise Deoptimisation("off", optimisation)


def expect_length(length: int, wanted: int, optimisation: str) -> None:
    if length != wanted:
        raise Deoptimisation("off", optimisation)


def expect_text(value: Any, optimisation: str) -> None:
    if type(value) is not str:
        raise Deoptimisation("off", optimisation)


def add_up_to(tally: Any, gain: Any, cap: int) -> Any:
    """Rounding never makes a sum fall, so floats may saturate too."""
    if type(gain) in NUMBERS and gain >= 0:
        if type(tally) in NUMBERS:
            return min(tally + gain, cap)
        if is_number(tally) and gain < LARGEST_WHOLE_STEP and tally < LARGEST_WHOLE_STEP:
            # NumPy's integers wrap, and its numbers give its own booleans.
            return min(total := tally + gain, type(total)(cap))
    raise Deoptimisation("off", "saturation")


def expect_unchanged(heap: Heap, value: Any, original: Any, name: str) -> None:
    if not are_alike(freeze([value], heap), freeze([original], heap)):
        raise refusal(
            f"{name} carries over from one call to the next, so the first call and the long run have different odds.",
            "Say which you mean: --fresh or fresh(model) for one call from the start, "
            "--repeated or repeated(model) for the long run.",
        )
