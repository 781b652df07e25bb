"""Checks a console's definition, so that a slip in it is an error and not a scan of wrong numbers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from trueodds.consoles.leaping import LONGEST_LEAP, Step
from trueodds.consoles.readings import Below, Uniform
from trueodds.errors import InputError, Span
from trueodds.limits import whole_number

#: A number of steps, or the least and the most where it varies.
Steps = int | tuple[int, int]

_PROBES = 64
_ALL_STATES = 2**16
_SPREAD_STATES = 1_009


def steps_range(name: str, steps: Steps) -> tuple[int, int]:
    least, most = steps if isinstance(steps, tuple | list) and len(steps) == 2 else (steps, steps)
    least, most = whole_number(name, least, 0, LONGEST_LEAP), whole_number(name, most, 0, LONGEST_LEAP)
    if most < least:
        raise InputError(f"{name} cannot go from {least} down to {most}.", fix="Give the least first.")
    return least, most


def probe(step: Step, seeds: range, below: Below, uniform: Uniform, widest: int) -> None:
    """Makes a few draws from the highest seed, where a forgotten mask shows soonest."""
    state, count = seeds.stop - 1, min(10, widest)

    def advance() -> int:
        nonlocal state
        before, state = state, _called(step, state)
        if type(state) is not int or state not in seeds:
            raise InputError(
                f"The step from {before:#x} gives {state!r}, which is not a state in {seeds!r}.",
                span=_place(step),
                fix="Return the new state, cut to its width as the hardware would: & 0xFFFF for 16 bits.",
            )
        return state

    for _ in range(_PROBES):
        if type(value := _called(below, advance, count)) is not int or not 0 <= value < count:
            raise InputError(
                f"below(advance, {count}) gives {value!r}.",
                span=_place(below),
                fix=f"Return a whole number from 0 to {count - 1}.",
            )
    for _ in range(_PROBES):
        if not isinstance(value := _called(uniform, advance), float) or not 0 <= value <= 1:
            raise InputError(
                f"uniform(advance) gives {value!r}.", span=_place(uniform), fix="Return a float in 0 to 1."
            )


def probe_superposition(step: Step, by_matrix: Step, seeds: range) -> None:
    """Tries every state of a small generator, and an even spread of a large one's."""
    count = seeds.stop - seeds.start
    stride = 1 if count < _ALL_STATES else count // _SPREAD_STATES | 1
    for state in range(seeds.stop - 1, 0, -stride):
        if step(state) != by_matrix(state):
            raise InputError(
                f"This is no shift register: its step from {state:#x} is not the exclusive or of its bits' steps.",
                span=_place(step),
                fix="Define it with Console.stepped.",
            )


def _called(function: Callable[..., Any], *args: Any) -> Any:
    try:
        return function(*args)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"The console's function fails with {type(error).__name__}: {error}",
            span=_place(function),
            fix="A console's functions are step(state), below(advance, n) and uniform(advance).",
        ) from None


def _place(function: Any) -> Span | None:
    code = getattr(function, "__code__", None)
    return Span(code.co_filename, code.co_firstlineno) if code else None
