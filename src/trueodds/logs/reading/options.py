"""What the user says about a log, and what that leaves open."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args, get_origin, get_type_hints

from trueodds.errors import InputError, nearest_names
from trueodds.logs.log import Layout
from trueodds.quick_classes import dataclass

_LISTS = ("ignore", "sets", "running", "where")

#: Options to add to those that were given, by name.
Answer = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class LogFormat:
    """Answers to what a log leaves open. Each is the command-line option of the same name."""

    #: Columns go by their heading, or by their number from 1.
    column: str | None = None
    count: str | None = None
    tries: str | None = None
    #: Neighbouring rows that agree in this column are one try.
    group: str | None = None
    #: Conditions on the columns, all of which a row must meet.
    where: tuple[str, ...] = ()
    #: A nested list, each item of which is a row.
    each: str | None = None
    ignore: tuple[str, ...] = ()
    #: Parameters whose columns are settings, although they look worked out from the log.
    sets: tuple[str, ...] = ()
    #: Columns that count from the start of the log, or "none".
    running: tuple[str, ...] = ()
    layout: Layout | None = None
    #: The outcome that a 0 stands for, or that a histogram's first number counts.
    start: float | None = None
    #: Whether the first row of words names the columns.
    headings: Literal["yes", "no"] | None = None
    order: Literal["oldest-first", "newest-first"] | None = None
    #: The value that marks a success; any other is then a miss.
    hit: str | None = None
    #: "skip", "miss", or the value that a blank stands for.
    blank: str | None = None
    #: Whether `15+` is more than 15, or 15 at least.
    plus: Literal["more", "at-least"] | None = None
    #: What to do with a first or last row that has no label and equals the sum of the others.
    totals: Literal["skip", "keep"] | None = None
    decimal: Literal[".", ","] | None = None
    #: One character, "tab", "space" or "none".
    separator: str | None = None
    encoding: str | None = None
    #: A workbook's sheet, or one of several lists in a JSON file.
    sheet: str | None = None

    def __post_init__(self) -> None:
        # In Python it is natural to write hit=5, column=2 or ignore="rate".
        for name in ("column", "count", "tries", "group", "each", "hit", "blank", "sheet"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(value))
        for name in _LISTS:
            names = getattr(self, name) or ()
            object.__setattr__(self, name, tuple(map(str, [names] if isinstance(names, str | int) else names)))
        for name, hint in _HINTS.items():
            choices = [it for part in get_args(hint) if get_origin(part) is Literal for it in get_args(part)]
            if choices and (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"--{name} cannot be {value!r}.", fix=nearest_names(str(value), choices))

    def adding(self, answer: Answer) -> LogFormat:
        return LogFormat(**merged(vars(self), answer))


_HINTS = get_type_hints(LogFormat)


def merged(first: Answer, second: Answer) -> dict[str, Any]:
    return {**first, **second} | {name: (*first.get(name, ()), *second[name]) for name in _LISTS if name in second}


class OpenQuestionError(InputError):
    """The log leaves something open, and each answer settles it in another way."""

    def __init__(self, question: str, answers: Iterable[Answer], sure: int | None = None) -> None:
        super().__init__(question)
        self.answers = list(answers)
        #: So many of the answers are offered in any case, and the others only if they fit.
        self.sure = len(self.answers) if sure is None else sure
