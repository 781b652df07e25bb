"""A strategy as tables that a person can follow: neighbouring situations that agree share a row."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from trueodds.analysis.arithmetic import meant
from trueodds.fields import hashable
from trueodds.present.answer import (
    Between,
    Cell,
    Column,
    Quantity,
    Table,
    Term,
)
from trueodds.present.values import listed, outcome, shown, told_apart
from trueodds.results.numbers import Bounded
from trueodds.results.rows import Point, Row, merged

#: With more options than this, only the next best gets a column.
_MOST_COST_COLUMNS = 6
_MOST_LISTED = 5
_NEXT_BEST = [Term("runner-up", "next_best"), Term("it costs", "cost")]

#: A strategy's row, under one setting of a sweep.
Situation = tuple[Mapping[str, Any], Row]


def strategy_tables(
    situations: Sequence[Situation], cost: type[Quantity], word: str
) -> tuple[list[Table], list[dict[str, Any]]]:
    """A table for each decision, and all their rows with the values spelled out, for JSON. `word` marks a choice."""
    tables: list[Table] = []
    rules = []
    counts = Counter[str]()
    for name, own in by_decision(situations):
        table, records = _table(name, _spelled_out(own), cost, word)
        counts[name] += 1
        tables.append(replace(table, name=f"decision_{name}" + f"_{counts[name]}" * (counts[name] > 1)))
        rules += records
    return tables, rules


def _spelled_out(situations: list[Situation]) -> list[Situation]:
    rows = [row for _, row in situations]
    option = told_apart(each for row in rows for each in row.options)
    seen = {name: told_apart(row.seen[name] for row in rows) for name in rows[0].seen}

    def spelled(row: Row) -> Row:
        sights = {name: seen[name](value) for name, value in row.seen.items()}
        costs = {option(each): cost for each, cost in row.costs.items()}
        return Row(row.name, tuple(map(option, row.options)), sights, option(row.choice), costs, row.reached)

    return [(swept, spelled(row)) for swept, row in situations]


def by_decision(situations: Iterable[Situation]) -> list[tuple[str, list[Situation]]]:
    """One name may stand for several decisions, if the player sees different things at them."""
    decisions: dict[tuple[str, frozenset[str]], list[Situation]] = defaultdict(list)
    for swept, row in situations:
        decisions[row.name, frozenset(row.seen)].append((swept, row))
    return [(name, own) for (name, _), own in decisions.items()]


def span(values: set[Any], everywhere: set[Any]) -> str:
    """Words for the values that a row covers, out of those that occur anywhere.

    >>> span({1, 2, 3}, {1, 2, 3, 4}), span({4, 8, 16}, {4, 8, 16, 32}), span({"a", "b"}, {"a", "b"})
    ('1 to 3', '4, 8 or 16', 'any')
    """
    if not all(type(value) in (int, float, Fraction) for value in values):
        return "any" if values == everywhere and len(values) > 1 else listed(sorted(map(shown, values)), "or")
    ordered = sorted(values)
    steps = {meant(after) - meant(before) for before, after in pairwise(ordered)}
    ends = f"{shown(ordered[0])} to {shown(ordered[-1])}"
    if steps == {1} and len(ordered) > 2:
        return ends
    if len(ordered) <= _MOST_LISTED:
        return listed(map(shown, ordered), "or")
    # Nothing is known of the values between them.
    return f"{ends} by {shown(steps.pop())}" if len(steps) == 1 else f"{ends} ({len(ordered):,} values)"


def _table(
    name: str, situations: list[Situation], cost: type[Quantity], word: str
) -> tuple[Table, list[dict[str, Any]]]:
    variables = variables_of(situations)
    if not variables:
        return _single(name, situations[0][1], cost, word)
    names = list(variables)
    points = [
        Point(tuple(values[index] for values in variables.values()), (row.choice, ties_of(row)), row)
        for index, (_, row) in enumerate(situations)
    ]
    order, groups = merged(points)
    everywhere = [set(values) for values in variables.values()]
    options = list(dict.fromkeys(option for _, row in situations for option in row.options if option != row.choice))
    few = len(options) <= _MOST_COST_COLUMNS

    rows, rules = [], []
    for group in groups:
        own: list[Row] = [point.payload for point in group]
        values = {axis: list(dict.fromkeys(point.place[axis] for point in group)) for axis in order}
        costs = [_cost(own, option, cost) for option in options] if few else _next_best(own, cost)
        rows.append((*(span(set(values[axis]), everywhere[axis]) for axis in order), _choice(own), *costs))
        when = {names[axis]: values[axis] for axis in order}
        rules.append({"decision": name, "when": when, "choose": own[0].choice, "ties": list(ties_of(own[0]))})
    headings = [Term(f"{shown(option)} costs", f"cost_of_{shown(option)}") for option in options] if few else _NEXT_BEST
    columns = [Column(heading) for heading in (*(names[axis] for axis in order), "choose", *headings)]
    return Table(name, columns, rows, f"Decision: {name}", len(order)), rules


def _single(name: str, row: Row, cost: type[Quantity], word: str) -> tuple[Table, list[dict[str, Any]]]:
    """A decision with only one situation lists its options, the best first."""
    options = sorted(row.options, key=lambda option: (option != row.choice, row.costs[option]))
    rows = [
        (
            outcome(option),
            "(best)"
            if word == "best" and option == row.choice
            else "(chosen)"
            if option == row.choice
            else _between([row.costs[option]], cost),
        )
        for option in options
    ]
    table = Table(name, [Column("option"), Column("cost")], rows, f"Decision: {name}. Choose {_choice([row])}.")
    return table, [{"decision": name, "when": {}, "choose": row.choice, "ties": list(ties_of(row))}]


def variables_of(situations: list[Situation]) -> dict[str, list[Any]]:
    """All that tells situations apart: the sweep, what is seen and, where those do not settle them, the options."""
    variables = {name: [hashable(swept[name]) for swept, _ in situations] for name in situations[0][0]}
    for name in situations[0][1].seen:
        values = [row.seen[name] for _, row in situations]
        variables[name if variables.get(name, values) == values else f"{name} seen"] = values
    places = list(zip(*variables.values(), strict=True)) or [()] * len(situations)
    if len(set(places)) < len(set(zip(places, (row.options for _, row in situations), strict=True))):
        variables["offered"] = [row.options for _, row in situations]
    return variables


def ties_of(row: Row) -> tuple[Any, ...]:
    return tuple(option for option, cost in row.costs.items() if option != row.choice and cost == 0)


def _choice(rows: list[Row]) -> str:
    ties = ties_of(rows[0])
    remarks = [f"{listed(map(shown, ties))} tie{'s' * (len(ties) == 1)}"] if ties else []
    if not any(row.reached for row in rows):
        remarks.append("not reached")
    return shown(rows[0].choice) + (f" ({'; '.join(remarks)})" if remarks else "")


def _cost(rows: list[Row], option: Any, cost: type[Quantity]) -> Cell:
    costs = [row.costs[option] for row in rows if option in row.costs]
    return _between(costs, cost) if costs and option != rows[0].choice else ""


def _next_best(rows: list[Row], cost: type[Quantity]) -> list[Cell]:
    others = [
        min((item for item in row.costs.items() if item[0] != row.choice), key=lambda item: item[1])
        for row in rows
        if len(row.costs) > 1
    ]
    if not others:
        return ["", ""]
    return [span({option for option, _ in others}, set()), _between([loss for _, loss in others], cost)]


def _between(costs: list[Any], cost: type[Quantity]) -> Cell:
    least, most = min(costs), max(costs)
    if any(isinstance(each, Bounded) and each.low == -math.inf for each in costs):
        return "unknown"
    if least == math.inf:
        return "everything"
    return cost(least) if least == most else Between(least, cost(least), cost(most))
