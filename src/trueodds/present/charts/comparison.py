"""Sides next to each other, such as face value beside truth."""

from __future__ import annotations

from collections.abc import Sequence

from trueodds.present.charts.bars import bar_chart
from trueodds.present.charts.cumulative import cumulative_figure
from trueodds.present.charts.figure import MOST_LINES, Figure
from trueodds.present.charts.sweep import bar_groups, headline_series
from trueodds.present.measures import shape_of
from trueodds.present.par_sheet import is_played_for_a_stake
from trueodds.present.query import Query
from trueodds.present.sweep import headline

_RIGGING = {"rigged=False": "at face value", "rigged=True": "as rigged"}


def comparison_figures(queries: Sequence[Query], labels: Sequence[str]) -> list[Figure]:
    names = [_RIGGING.get(label, label) for label in labels]
    for_a_stake = all(map(is_played_for_a_stake, queries))
    if not for_a_stake:
        queries = [query.narrowed() for query in queries]
    measure, series = headline_series(queries[0], [headline(query) for query in queries], most=MOST_LINES)
    figures = [Figure(f"The {measure}", bar_chart(bar_groups(names, series), measure))]
    if not for_a_stake and len(queries) <= MOST_LINES and all(shape_of(query) == "number" for query in queries):
        figures.append(cumulative_figure(queries, names))
    return figures
