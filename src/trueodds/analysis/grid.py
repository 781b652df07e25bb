"""One figure over the settings of a sweep, or over a look-up table's rows, with a column for each of some settings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from trueodds.analysis.lookup_table import Row, lookup_tables
from trueodds.analysis.study import Study
from trueodds.analysis.summary import QUANTILES, headline, percentiles
from trueodds.errors import InputError, nearest_names
from trueodds.quick_classes import dataclass


@dataclass(frozen=True)
class Grid:
    #: The settings of each row and of each column. A look-up table's rows have the key "outcome".
    rows: list[Mapping[str, Any]]
    columns: list[Mapping[str, Any]]
    #: A list for each row.
    cells: list[list[Any]]


def figure_of(study: Study, show: str | None) -> Any:
    """By its name in JSON, or else the main one."""
    figures = headline(study)
    if show is None:
        if figures[0].name == "chance":
            raise InputError(f"{study.label} has no one figure.", fix="Ask about a number, or a yes or no, with `of`.")
        return figures[0].value
    if show.rpartition("_")[2] in QUANTILES:
        figures += percentiles(study, figures[0])
    named = {it.name if it.field is None else f"{it.field}_{it.name}": it.value for it in figures if it.outcome is None}
    if show not in named:
        raise InputError(f"There is no figure {show!r} to show.", fix=nearest_names(show, [*named, *QUANTILES]))
    return named[show]


def of_tables(studies: Sequence[Study], show: str | None, start: Any, up_to: Any, step: Any) -> Grid:
    tables = lookup_tables([study.narrowed() for study in studies], start, up_to, step, alike=True)
    known = Row._fields[1 : 2 if tables[0].up_to is None else None]
    if (show := show or known[:2][-1]) not in known:
        raise InputError(f"The table has no column {show!r}.", fix=nearest_names(show, known))
    columns = [{row.outcome: getattr(row, show) for row in table} for table in tables]
    outcomes = list(dict.fromkeys(outcome for column in columns for outcome in column))
    cells = [[column.get(outcome, Fraction(0)) for column in columns] for outcome in outcomes]
    return Grid([{"outcome": outcome} for outcome in outcomes], [study.swept for study in studies], cells)
