"""The parts of a strategy, and the merging of its rows into ranges wherever neighbours agree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import field
from fractions import Fraction
from itertools import permutations
from typing import Any, NamedTuple

from trueodds.fields import Tagged, untagged
from trueodds.matching import Among, is_plain_number, position
from trueodds.quick_classes import dataclass
from trueodds.results.numbers import Number
from trueodds.solve.outcomes import sort_key

#: With more variables than this, their order is not searched.
_MOST_PERMUTED = 4


class Summary(NamedTuple):
    #: The model's name and parameters, for messages.
    model: str
    goal: str
    value: Number
    optimal: bool
    bound: Number
    endless: bool
    states: int
    engine: str
    notes: tuple[str, ...]
    #: The names of the decisions that are made by a player who wants the opposite.
    opponent: tuple[str, ...] = ()
    #: Where the value is a rate: what it is per.
    per: str | None = None
    #: Whether the game goes on past the rows.
    open_ended: bool = False
    #: What the player sees, and no choice needs.
    ignored: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Row:
    """One situation: the decision's name, its options and what is seen; and what to choose there."""

    name: str
    options: tuple[Any, ...]
    seen: dict[str, Any]
    choice: Any
    #: What each option loses if it is taken once here. Infinity where it risks never ending, or a lower long run.
    costs: dict[Any, Number]
    #: Whether a player who keeps to the strategy ever meets this row.
    reached: bool
    #: False near the edge of an open-ended table, where the choice may be due to what was left unexplored.
    settled: bool = True
    #: What the solver expects of the play from here on, where it knows.
    _ahead: float | None = field(default=None, repr=False, compare=False)


def natural_rows(rows: list[Row]) -> list[Row]:
    """The rows as users read them: a value stays `Tagged` only where it would pass for another in its column."""
    columns: dict[tuple[str, str | None], set[Any]] = defaultdict(set)
    for row in rows:
        columns[row.name, None].update(row.options)
        for name, value in row.seen.items():
            columns[row.name, name].add(value)
    if all(type(value) in (int, str) for values in columns.values() for value in values):
        return rows
    among = {column: Among(values) for column, values in columns.items()}

    def plainer(row: Row, *, numbers_too: bool) -> Row:
        def shown(name: str | None, value: Any) -> Any:
            is_number = numbers_too and name is not None and isinstance(value, Tagged) and is_plain_number(value)
            return untagged(value) if is_number else among[row.name, name].shown(value)

        options = tuple(shown(None, option) for option in row.options)
        seen = {name: shown(name, value) for name, value in row.seen.items()}
        costs = {option: row.costs[held] for option, held in zip(options, row.options, strict=True)}
        return Row(row.name, options, seen, options[position(row.options, row.choice)], costs, row.reached, row.settled)

    # Gold of 3 and of 3.0 is one place in a table, unless the player does something else there.
    plain, choices = [plainer(row, numbers_too=True) for row in rows], dict[Any, Any]()
    if all(
        choices.setdefault((it.name, it.options, frozenset(it.seen.items())), it.choice) == it.choice for it in plain
    ):
        return plain
    return [plainer(row, numbers_too=False) for row in rows]


class Point(NamedTuple):
    #: Each variable's value.
    place: tuple[Any, ...]
    #: Points merge only if these are equal.
    verdict: Hashable
    payload: Any


class _Split(NamedTuple):
    #: Equal for two sets of points exactly when one list of rules describes both.
    rules: Hashable
    groups: list[list[Point]]


def merged(points: Sequence[Point]) -> tuple[tuple[int, ...], list[list[Point]]]:
    """The order of the variables that needs fewest rows, and those rows.

    No point lies within the ranges of a row other than its own.
    """
    axes = sorted(range(len(points[0].place)), key=lambda axis: len({point.place[axis] for point in points}))
    orders = permutations(axes) if len(axes) <= _MOST_PERMUTED else [tuple(axes)]
    return min(((order, _split(list(points), order).groups) for order in orders), key=lambda found: len(found[1]))


def _split(points: list[Point], axes: Sequence[int]) -> _Split:
    if not axes:
        verdicts: dict[Hashable, list[Point]] = defaultdict(list)
        for point in points:
            verdicts[point.verdict].append(point)
        return _Split(tuple(verdicts), list(verdicts.values()))
    slices: dict[Any, list[Point]] = defaultdict(list)
    for point in points:
        slices[point.place[axes[0]]].append(point)
    numeric = all(type(value) in (int, float, Fraction) for value in slices)

    runs: list[tuple[list[Any], _Split]] = []
    for value in sorted(slices, key=sort_key):
        inner = _split(slices[value], axes[1:])
        # Numbers join only their neighbour; other values have no order, and join any that agrees.
        for values, run in runs[-1:] if numeric else runs:
            if run.rules == inner.rules:
                values.append(value)
                for group, more in zip(run.groups, inner.groups, strict=True):
                    group += more
                break
        else:
            runs.append(([value], inner))

    # A run of numbers is known by where it starts, so that slices which only reach further still agree.
    cuts = [values[0] for values, _ in runs[1:]] if numeric or len(runs) == 1 else [tuple(values) for values, _ in runs]
    return _Split(
        (tuple(cuts), tuple(run.rules for _, run in runs)), [group for _, run in runs for group in run.groups]
    )
