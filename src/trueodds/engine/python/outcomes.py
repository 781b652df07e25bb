"""What leaves a running program: outcomes, decisions and errors."""

from __future__ import annotations

import math
import os
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from trueodds.decision import Chooser, Decision
from trueodds.engine.python.printer import Crashed, Printer
from trueodds.errors import InputError, ModelError, TrueOddsError
from trueodds.fields import Fields, hashable
from trueodds.program.heap import Fingerprint
from trueodds.program.signals import Refusal, refusal
from trueodds.program.sizes import out_of_memory
from trueodds.program.watch import watching

_PLAIN = frozenset({int, str, type(None)})
_OWN_FOLDER = os.path.normpath(os.path.join(__file__, "..", "..", "..", "games"))


class StrategyFailed(BaseException):
    """Carries an exception of the strategy's past the model's handlers."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def outcome(value: Any, *, strictly: bool = False) -> Any:
    """A value as results hold it."""
    if type(value) in _PLAIN:
        return value
    value = hashable(value, strictly=strictly)
    try:
        hash(value)
    except TypeError as error:
        raise refusal(f"The outcome cannot be counted: {error}.", "Return numbers, text, tuples or dicts.") from None
    if _holds_nan(value):
        raise refusal("The outcome is not a number (NaN), which has no odds.", "Return None or a text for that case.")
    return value


def sight(value: Any) -> Any:
    """An option or a seen value, as a decision holds it."""
    return outcome(value, strictly=True)


def _holds_nan(value: Any) -> bool:
    if isinstance(value, tuple | Fields):
        parts = value.values() if isinstance(value, Fields) else value
        return any(_holds_nan(part) for part in parts if type(part) not in _PLAIN)
    return isinstance(value, float) and math.isnan(value)


def decision(name: Any, options: Sequence[Any], seen: tuple[str, ...], *values: Any) -> Decision:
    if not isinstance(name, str):
        raise TypeError(f"choose() takes the decision's name first, not {name!r}")
    question = Decision(name, tuple(map(sight, options)), tuple(zip(seen, map(sight, values), strict=True)))
    try:
        return question.distinct()
    except ModelError as error:
        raise Refusal(error) from None


def ask(chooser: Chooser | None, question: Decision) -> int:
    try:
        return question.ask(chooser)
    except TrueOddsError as error:
        raise Refusal(error) from None
    except Exception as error:
        raise StrategyFailed(error) from None


class FixedAnswers:
    """Exact odds need a strategy that always answers the same decision in the same way."""

    def __init__(self, chooser: Chooser | None) -> None:
        self._chooser = chooser
        self._answers: dict[Decision, int] = {}

    def __call__(self, question: Decision) -> int:
        if question not in self._answers:
            # Asking again exposes a strategy that draws or remembers; the first decisions bear most of the cost.
            answers = {ask(self._chooser, question) for _ in range(max(40 - len(self._answers), 2))}
            if len(answers) > 1:
                raise refusal(
                    f"The strategy answers {question.name!r} in different ways though it sees the same.",
                    "Move its draws and its memory into the model, or use `simulate`.",
                )
            self._answers[question] = answers.pop()
        return self._answers[question]


def crash_error(crash: Crashed, details: str = "") -> TrueOddsError:
    if isinstance(crash.error, TrueOddsError):
        # The line of a built-in game that checks its parameters would tell the user nothing.
        if not (isinstance(crash.error, InputError) and crash.span and crash.span.file.startswith(_OWN_FOLDER)):
            crash.error.span = crash.error.span or crash.span
        return crash.error
    if isinstance(crash.error, MemoryError):
        return out_of_memory(crash.span)
    message = type(crash.error).__name__
    # Python refuses to print an integer of thousands of digits.
    with suppress(ValueError):
        message = f"{message}: {crash.error}".removesuffix(": ")
    return ModelError(
        f"The model crashes with {message}",
        span=crash.span,
        fix=f"{details}Mend that line, or catch the error in the model and return an outcome for it.",
    )


@contextmanager
def guarded(printer: Printer) -> Iterator[None]:
    """Runs printed code with the tripwires set, and turns what stops it into the user's error."""
    heap = printer.program.heap
    fingerprint, generator = Fingerprint(heap), random.getstate()
    try:
        with watching(heap) if heap.needs_watching else nullcontext():
            yield
        fingerprint.verify()
        if random.getstate() != generator and not printer.calls_strategy:
            raise refusal(
                "Something drew from `random` where it could not be followed: a strategy, a library or a thread.",
                "Make each draw in an ordinary function or method.",
            )
    except Refusal as stop:
        stop.error.span = stop.error.span or printer.span_of(stop.__traceback__)
        raise stop.error from None
    except Crashed as crash:
        raise crash_error(crash) from None
    except MemoryError:
        raise out_of_memory() from None
    except StrategyFailed as failure:
        raise failure.error from None
