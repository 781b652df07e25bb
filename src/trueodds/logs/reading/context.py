"""What the other columns say about the outcomes: that a run was given up, that the newest row is first, and so on."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate
from typing import Any

from trueodds.errors import InputError
from trueodds.logs.log import Observation
from trueodds.logs.reading.columns import Columns, is_index
from trueodds.logs.reading.grid import Row
from trueodds.logs.reading.header import Table
from trueodds.logs.reading.numerals import is_number, whole_number
from trueodds.logs.reading.options import LogFormat
from trueodds.logs.reading.words import GIVEN_UP, OWNER_HEADINGS, REMARK_HEADINGS, heading, plain, yes_or_no

_ISO_DATE = re.compile(r"\d{4}[-/.]\d\d[-/.]\d\d")


def with_given_up_marked(table: Table, columns: Columns, ignored: set[int]) -> Table:
    """Writes `15+` for a run of 15 that is remarked on as "gave up", or has a yes under such a heading."""
    tests: dict[int, Callable[[Any], object]] = {}
    for column, name in enumerate(table.headings):
        if column in {columns.value, *ignored}:
            continue
        if GIVEN_UP.fullmatch(heading(name)):
            tests[column] = lambda cell: yes_or_no(cell) or plain(cell) == "x"
        elif heading(name) in REMARK_HEADINGS or any(map(_says_given_up, table.cells(column))):
            tests[column] = _says_given_up

    def rows() -> Iterator[Row]:
        value = columns.value
        for row, cells in table.rows:
            for column, test in tests.items():
                if column < len(cells) > value and test(cells[column]) and is_number(cells[value]):
                    cells = [*cells[:value], f">{plain(cells[value])}", *cells[value + 1 :]]
            yield row, cells

    return replace(table, rows=rows()) if tests else table


def _says_given_up(cell: Any) -> bool:
    return type(cell) is str and bool(GIVEN_UP.match(cell))


def refuse_newest_first(table: Table) -> None:
    """For a log whose order matters. Games export their histories newest first."""
    for column in range(len(table.headings)):
        cells: list[Any] = [*map(str, table.cells(column))]
        if not all(map(_ISO_DATE.match, cells)):
            cells = [whole_number(cell) or 0 for cell in cells] if is_index(table, column) else []
        if cells and cells[0] > cells[-1] and cells == sorted(cells, reverse=True):
            raise InputError(
                f"{table.source}: column {table.name(column)!r} runs backwards, from {cells[0]} to {cells[-1]}, "
                "and this model depends on the order. Is the newest row first?",
                fix="If so, add --order newest-first. If not, add --order oldest-first.",
            )


def mixed_owners(table: Table) -> Iterator[str]:
    """Notes for a log whose order matters, if it may hold several counters' rows."""
    for column, name in enumerate(table.headings):
        if heading(name) in OWNER_HEADINGS and len(set(map(plain, table.cells(column)))) > 1:
            yield (
                f"Column {name!r} has several values, but all rows are read as one history: "
                "if each keeps its own count, check each by itself."
            )


def refuse_worked_out_rate(
    table: Table, settings: Mapping[str, int], rows: list[Observation], options: LogFormat
) -> None:
    """A spreadsheet's own `rate` column would set the model to whatever was seen, and any log would then fit."""
    given = [dict(row.setting) for row in rows]
    for name, column in settings.items():
        rates = [setting[name] for setting in given]
        if heading(name) in map(heading, options.sets) or not all(isinstance(rate, int | float) for rate in rates):
            continue
        if not any(0 < rate < 1 for rate in rates):
            continue
        sizes = [[row.tries for row in rows], *([setting[other] for setting in given] for other in settings)]
        counts = [([row.value for row in rows], size) for size in sizes]
        counts.append(([1] * len(rows), [row.value for row in rows]))
        if any(_is_ratio(rates, hits, tries) for hits, tries in counts):
            raise InputError(
                f"{table.source}: column {table.name(column)!r} equals the log's own hits over tries. "
                "Was it worked out from them?",
                fix=f"If so, add --ignore {table.name(column)!r}. If it is the game's setting, add --sets {name}.",
            )


def _is_ratio(rates: list[float], hits: list[Any], tries: list[Any]) -> bool:
    """Row by row or so far, to as many decimals as the rates have."""
    if not all(isinstance(count, int) for count in (*hits, *tries)) or not all(tries):
        return False
    decimals = max(2, *(len(f"{rate:.9f}".rstrip("0").partition(".")[2]) for rate in rates))
    return any(
        all(abs(rate * n - hit) <= 0.51 * 10**-decimals * n for rate, hit, n in zip(rates, above, below, strict=True))
        for above, below in ((hits, tries), (accumulate(hits), accumulate(tries)))
    )
