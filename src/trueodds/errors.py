"""The errors that a user's mistake or a limit can cause."""

from __future__ import annotations

import linecache
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from trueodds.quick_classes import dataclass


@dataclass(frozen=True)
class Span:
    """A place in a user's source."""

    file: str
    line: int

    @property
    def text(self) -> str:
        return linecache.getline(self.file, self.line).strip()

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class TrueOddsError(Exception):
    """A cause, with the place where it arose and a way out where they are known."""

    def __init__(self, cause: str, *, span: Span | None = None, fix: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.span = span
        self.fix = fix

    def __str__(self) -> str:
        lines = [self.cause]
        if self.span is not None:
            lines.append(f"  at {self.span}")
            if self.span.text:
                lines.append(f"    {self.span.text}")
        if self.fix:
            lines.append(f"  {self.fix}")
        return "\n".join(lines)


class ModelError(TrueOddsError):
    """The model crashes, cannot be followed, or leaves the question without an answer."""


class TooLargeError(TrueOddsError):
    """A limit was reached. `bounds` holds the interval that the answer is known to lie in, if any."""

    bounds: tuple[float, float] | None = None
    #: Gives a brief simulation of the same question, and a sentence on it.
    estimator: Callable[[], tuple[Any, str | None]] | None = None

    @property
    def estimate(self) -> Any:
        """A `Sample` of the same question, or None if it cannot be sampled either."""
        return self._estimated[0]

    @cached_property
    def _estimated(self) -> tuple[Any, str | None]:
        return self.estimator() if self.estimator else (None, None)

    def __str__(self) -> str:
        return super().__str__() + (f"\n  {words}" if (words := self._estimated[1]) else "")

    def __reduce__(self) -> tuple[Any, ...]:
        """The model and its outcomes may not be picklable, so only the sentence leaves a worker."""
        return type(self), self.args, vars(self) | {"estimator": None, "_estimated": (None, self._estimated[1])}


class InputError(TrueOddsError):
    """A name, value or file given to trueodds is wrong."""


def nearest_names(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers what a mistyped name may have meant."""
    from difflib import get_close_matches

    names = list(known)
    if close := get_close_matches(wrong, names, n=3):
        return f"Did you mean {' or '.join(close)}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."


def abridged(text: str, most: int = 80) -> str:
    """A user's text, short enough to quote in an error."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2 - 1) :]}"
