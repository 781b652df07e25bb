"""One description of an answer, from which every format is written.

Its text is plain: each format escapes what it must.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from itertools import chain
from typing import Any, Literal

from trueodds.analysis.arithmetic import Sampled
from trueodds.present.numbers import amount, percent, ratio, rounded_down
from trueodds.present.values import give_or_take, is_a_range, printable, shown, with_interval
from trueodds.quick_classes import dataclass
from trueodds.results.long_table import Columns
from trueodds.results.numbers import Bounded, Number


@dataclass(frozen=True)
class Quantity:
    """A computed number, such as a mean. Every format says whether it is exact, floating, bounded or sampled."""

    number: Number

    def __str__(self) -> str:
        return amount(self.number)


class Chance(Quantity):
    """A probability."""

    def __str__(self) -> str:
        return percent(self.number)


class Ratio(Quantity):
    """A percentage that may pass 100%."""

    def __str__(self) -> str:
        return ratio(self.number)


class AtLeast(Quantity):
    """A lower bound, under a heading that says so. The difference of two means nothing."""

    def __str__(self) -> str:
        return amount(rounded_down(self.number))


class Percentile(Quantity):
    """An outcome at which a share of the games is reached. It is bounded, or sampled and gives its own interval."""

    def __str__(self) -> str:
        return with_interval(self.number) if isinstance(self.number, Sampled) else shown(self.number)


def _signed(number: Any, scale: int, digits: int) -> str:
    """A range that straddles zero starts with a sign of its own, unless zero is its middle."""
    if type(number) is Bounded:
        number = Bounded(number * scale, number.low * scale, number.high * scale)
        if number.low < 0 < number.high and abs(number) < number.high / 100:
            return f"0 ± {amount(max(-number.low, number.high), 2)}"
    else:
        number *= scale
    text = (type(number) is Bounded and is_a_range(number) and give_or_take(number)) or amount(number, digits)
    return f"+{text}" if number > 0 and not text.startswith("-") else text


class Change(Quantity):
    """A difference, shown with its sign."""

    def __str__(self) -> str:
        return _signed(self.number, 1, 5)


class Points(Quantity):
    """A difference between two percentages."""

    def __str__(self) -> str:
        return _signed(self.number, 100, 4) + " points"


@dataclass(frozen=True)
class Between(Quantity):
    """The least and the most of several numbers. It sorts by `number`."""

    least: Quantity
    most: Quantity

    def __str__(self) -> str:
        return f"{self.least} to {self.most}"


#: A Quantity, or a plain value (text, a count, an outcome, a parameter). The empty string leaves the cell blank.
Cell = Any
Row = Sequence[Cell]


@dataclass(frozen=True)
class ColumnRows:
    """Rows of a long table. Each has the `lead`, an outcome and its chances."""

    lead: Row
    columns: Columns

    def __iter__(self) -> Iterator[Row]:
        return ((*self.lead, outcome, *map(Chance, chances)) for outcome, *chances in self.columns.rows())


@dataclass(frozen=True)
class Batches:
    """Rows that come in batches, so that a format may write `ColumnRows` without making their cells."""

    batches: Callable[[], Iterator[Iterable[Row]]]

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self.batches())


@dataclass(frozen=True)
class Column:
    heading: str
    #: Whether its chances are also given as "1 in N".
    one_in: bool = False
    #: Whether text draws a bar beside its numbers, where there is room.
    bar: bool = False
    #: Its name in JSON and CSV, if not the heading.
    key: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    #: Its name in JSON and for --only.
    name: str
    columns: Sequence[Column]
    #: A long table gives a lazy iterable, which is streamed and never held.
    rows: Iterable[Row]
    caption: str = ""
    #: How many of the first columns name a row. They are repeated wherever the table goes on below.
    keys: int = 1
    #: On a screen, a headline comes before the other tables, and a detail only if there is room.
    #: An extra says much the same as another table, and so waits to be asked for.
    rank: Literal["headline", "body", "detail", "extra"] = "body"


@dataclass(frozen=True)
class Verbatim:
    """Lines that keep their layout: source code, a command, a docstring."""

    text: str

    @property
    def lines(self) -> list[str]:
        return [printable(line) for line in self.text.expandtabs(4).splitlines()]


class Term(str):
    """One of our own names for a figure. Programs know it by its `key`, so the words are free to change."""

    key: str

    def __new__(cls, words: str, key: str = "") -> Term:
        self = super().__new__(cls, words)
        self.key = key or words.replace(" ", "_")
        return self


class Assumed(str):
    """The note on an assumed parameter."""

    setting: str


class Aside(str):
    """A note that changes the meaning of no number, so that a screen may do without it."""


class Hint(Aside):
    """A note on what to type next. It is for the screen, and stays out of what is published."""


#: A string is a paragraph.
Block = str | Table | Verbatim


@dataclass(frozen=True)
class Answer:
    title: str
    #: In reading order. CSV takes the first table.
    blocks: Sequence[Block]
    #: Assumptions and warnings. They go wherever the numbers go.
    notes: Sequence[str] = ()
    #: Further members of the JSON object. A number quoted in a paragraph belongs here too, as a Quantity.
    data: Mapping[str, Any] = field(default_factory=dict)
    #: The last line on a screen.
    footer: str = ""

    def __post_init__(self) -> None:
        # Each setting of a sweep brings much the same notes.
        object.__setattr__(self, "notes", list(dict.fromkeys(self.notes)))

    def without_extras(self) -> Answer:
        return replace(self, blocks=[it for it in self.blocks if not (isinstance(it, Table) and it.rank == "extra")])

    def without_hints(self) -> Answer:
        return replace(self, notes=[note for note in self.notes if not isinstance(note, Hint)])

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]
