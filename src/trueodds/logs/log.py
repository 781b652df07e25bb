"""What a log says, and the account of how it was read."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from trueodds.quick_classes import dataclass

Layout = Literal["runs", "tries", "tally", "histogram", "batches"]

#: The parameters and decisions that a row sets, by name.
Setting = tuple[tuple[str, Any], ...]

#: How many row numbers are kept to show where something is.
ROWS_NAMED = 5
#: Counts and their sums stay exact in floats up to here.
MOST_OBSERVATIONS = 10**15


class Observation(NamedTuple):
    value: Any
    setting: Setting = ()
    #: The run was left before its end, so its outcome is more than `value`.
    unfinished: bool = False
    #: Where given, `value` counts the hits in this many tries.
    tries: int | None = None

    def __str__(self) -> str:
        if self.tries is not None:
            return f"{self.value} in {self.tries}"
        return f"more than {self.value}" if self.unfinished else str(self.value)


@dataclass(frozen=True)
class Rows:
    """Some rows of a log that have one thing in common."""

    what: str
    count: int
    #: The first few, numbered as in the file.
    first: tuple[int, ...]

    @classmethod
    def of(cls, what: str, rows: Sequence[int]) -> Rows:
        return cls(what, len(rows), tuple(sorted(rows)[:ROWS_NAMED]))

    @property
    def place(self) -> str:
        more = f" and {self.count - len(self.first):,} more" if self.count > len(self.first) else ""
        return f"row{'s' * (self.count > 1)} {', '.join(map(str, self.first))}{more}"


class Example(NamedTuple):
    """A row as it was written, and as it was understood."""

    row: int
    written: Any
    meaning: Observation
    #: In a tally, its count as written.
    count: Any = None


@dataclass(frozen=True)
class Reading:
    source: str
    layout: Layout
    #: Each column that was used, and what for.
    columns: Mapping[str, str]
    rows_used: int
    skipped: tuple[Rows, ...]
    notes: tuple[str, ...]
    #: The log's word for its tries, or the game's for what its outcome counts: "kills", "coins".
    unit: str | None = None
    #: What was counted as a hit, if it has a name.
    hit: str | None = None
    examples: tuple[Example, ...] = ()


@dataclass(frozen=True, eq=False)
class Log:
    counts: Mapping[Observation, int]
    #: In the file's order, with None where a play took place whose outcome is unknown.
    sequence: Sequence[Observation | None]
    #: The row of each item of `sequence`.
    rows: Sequence[int]
    reading: Reading
    #: The outcome that counts as a hit, if the user named one.
    hit: str | None = None

    @property
    def size(self) -> int:
        """How many tries the log holds, or else how many runs."""
        if self.reading.layout == "tries":
            return sum(seen.value * count for seen, count in self.counts.items())
        return sum(count * (1 if seen.tries is None else seen.tries) for seen, count in self.counts.items())

    @property
    def unit(self) -> str:
        return "tries" if self.reading.layout == "tries" or next(iter(self.counts)).tries is not None else "runs"

    @property
    def counted(self) -> str:
        """Such as "755 kills, 10 hits (Dragon axe)" or "12 runs, 153 digs in all"."""
        reading, values = self.reading, [seen.value for seen in self.counts]
        if not all(isinstance(value, int | float) for value in values):
            return _counted(self.size, "runs")
        total = sum(seen.value * count for seen, count in self.counts.items())
        if self.unit == "runs" and not isinstance(values[0], bool):
            return f"{_counted(self.size, 'runs')}, {_counted(round(total, 6), reading.unit or '').strip()} in all"
        if reading.layout == "tries":
            total = sum(count for seen, count in self.counts.items() if not seen.unfinished)
        hit = f" ({reading.hit})" if reading.hit else ""
        return f"{_counted(self.size, reading.unit or 'tries')}, {_counted(total, 'hits')}{hit}"

    def locate(self, wanted: Collection[Observation]) -> tuple[Rows, ...]:
        """Where the wanted observations stand, in the order in which they first appear."""
        found: dict[str, list[int]] = {}
        for observation, row in zip(self.sequence, self.rows, strict=True) if wanted else ():
            if observation in wanted:
                found.setdefault(str(observation), []).append(row)
        return tuple(Rows.of(what, rows) for what, rows in found.items())


def _counted(count: float, plural: str) -> str:
    return f"{count:,} {plural if count != 1 else 'try' if plural == 'tries' else plural.removesuffix('s')}"
