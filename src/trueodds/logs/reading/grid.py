"""The one shape to which every kind of file is brought."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from trueodds.errors import TooLargeError

MOST_ROWS = 5_000_000
#: How many rows are looked at to tell separators, headings and the kinds of columns.
SAMPLE_ROWS = 1_000

#: A row's number in the file, and its cells. An empty cell is "".
Row = tuple[int, Sequence[Any]]


@dataclass(frozen=True)
class Grid:
    source: str
    #: Read once and never held as a whole, so that a long log takes little memory.
    rows: Iterator[Row]
    #: None where they are still to be looked for among the rows; empty where there are none.
    headings: Sequence[str] | None = None
    #: It comes from a program, which adds no totals.
    structured: bool = False


def too_large(source: str, limit: str) -> TooLargeError:
    return TooLargeError(
        f"{source} is larger than {limit}, the most that is read.",
        fix="Give a tally, which may count any number of games: a column of outcomes, and one headed count.",
    )
