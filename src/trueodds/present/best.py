"""What should I choose? Strategies as tables that a person can follow, and what they are worth."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from trueodds.analysis.arithmetic import difference, meant
from trueodds.analysis.best_play import HIGHEST, MOST, Solved
from trueodds.analysis.rates import quotient_in
from trueodds.analysis.study import Study
from trueodds.errors import abridged
from trueodds.fields import hashable
from trueodds.games import BUILT_INS
from trueodds.present import context
from trueodds.present.answer import (
    Answer,
    Aside,
    Between,
    Block,
    Cell,
    Chance,
    Change,
    Column,
    Hint,
    Points,
    Quantity,
    Ratio,
    Table,
    Term,
)
from trueodds.present.rates import quotient_note
from trueodds.present.values import listed, outcome, settings, shown, told_apart
from trueodds.results.numbers import Bounded
from trueodds.results.rows import Point, Row, merged
from trueodds.results.strategy import Strategy, names_in, size_of

#: A longer sweep gives the range of its values, so that the strategy itself fits a screen.
_MOST_VALUES = 12
#: Above this, floats show a difference better between the chances of failing.
_NEARLY_SURE = 0.9999
#: With more options than this, only the next best gets a column.
_MOST_COST_COLUMNS = 6
_MOST_LISTED = 5
_NEXT_BEST = [Term("runner-up", "next_best"), Term("it costs", "cost")]
#: Two sides' rows are the product of both scores. Past this many, merging them takes far longer than solving did.
_MOST_ROWS_FOR_TWO = 50_000

#: A strategy's row, under one setting of a sweep.
Situation = tuple[Mapping[str, Any], Row]


def best_answer(studies: Sequence[Study], solved: Sequence[Solved], *, at_any_length: bool = False) -> Answer:
    first, strategy, is_chance = studies[0], solved[0].strategy, solved[0].is_chance
    aim = (
        f"chance that {first.of or 'the result is True'}"
        if is_chance
        else "long-run " * strategy.endless + first.measure
    )
    word = "best" if first.is_directed else MOST[strategy.goal]
    size = sum(size_of(it.strategy) for it in solved)
    is_listed = at_any_length or not strategy.opponent or size <= _MOST_ROWS_FOR_TWO
    situations = situations_of(studies, solved) if is_listed else []
    tables, rules = strategy_tables(situations, Ratio if is_chance else Quantity, word)
    tables = [_for_its_side(table, strategy.opponent) for table in tables] if strategy.opponent else tables
    worth = Chance if is_chance else Quantity
    values = [_values(study, it, worth) for study, it in zip(studies, solved, strict=True)]

    proved = all(it.strategy.optimal for it in solved)
    if strategy.opponent and not proved:
        opening = f"Bounds on the {HIGHEST[strategy.goal]} {aim}"
    elif first.is_directed:
        opening = f"{'Best play' if proved else 'The best play found'} for the {HIGHEST[strategy.goal]} {aim}"
    else:
        opening = f"{'Playing' if proved else 'The play found'} for the {word}, the {HIGHEST[strategy.goal]} {aim}"
    data: dict[str, Any] = {"goal": strategy.goal, "optimal": proved, "rules": rules}
    who = _who_decides(first, strategy)
    if len(studies) == 1:
        headline = f"{opening}: {_in_full(values[0]['value'])}.{who}"
        data |= values[0] | {"bound": worth(strategy.bound)}
        # CSV takes the first table, which is the strategy's.
        blocks: list[Block] = [
            headline,
            *tables,
            *(replace(table, rank="headline") for table in _beside(first, values[0], word)),
        ]
    else:
        blocks = [f"{opening}.{who}", *tables, *_over_sweep(studies, values, word)]
        data["settings"] = [{"params": dict(study.swept), **row} for study, row in zip(studies, values, strict=True)]
    notes = _remarks(studies, solved)
    if quotient := quotient_in(first):
        notes.insert(0, quotient_note(quotient))
    if who and not strategy.opponent and first.request.origin.name not in BUILT_INS:
        notes.append(Hint("If a decision is someone else's, add --opponent NAME."))
    if not is_listed:
        notes.append(
            f"The strategy has {size:,} rows. --all-rows lists them, and `play --reveal` gives them one by one."
        )
    if not (first.is_directed or is_chance or first.request.goal):
        notes.append(Hint("The model does not say whether more or less is better. For the least, add --goal min."))
    if tables:
        loss = f"the {aim}" if first.per is None else f"{first.label}, with {first.per} priced at this rate"
        loser = "a side loses" if strategy.opponent else "you lose"
        notes.append(Aside(f"A cost is what {loser}, in {loss}, by taking that option there once."))
    if any("everything" in row for table in tables for row in table.rows):
        notes.append('An option costs "everything" if the game may then never end, or its long run is worse for good.')
    return context.answer(studies, blocks, notes, **data)


def situations_of(studies: Sequence[Study], solved: Sequence[Solved]) -> list[Situation]:
    """What was worked out: not a fixed opponent's rows, and of a strategy that is exploited, the opponent's reply."""
    situations = []
    for study, it in zip(studies, solved, strict=True):
        against, opponent = study.request.against, it.strategy.opponent
        fixed = () if against is None else against if isinstance(against, Mapping) else opponent
        rows = [row for row in it.strategy.rows if row.name not in opponent]
        rows += [row for row in (it.exploited or it.strategy).rows if row.name in opponent and row.name not in fixed]
        situations += [(study.swept, row) for row in rows if row.settled]
    return situations


def _who_decides(study: Study, strategy: Strategy) -> str:
    if strategy.opponent:
        return f" {context.opponent_sentence(study.request)}"
    if len(names := names_in(strategy)) < 2:
        return ""
    return f" You make all the decisions: {abridged(listed(names))}."


def _for_its_side(table: Table, opponent: Sequence[str]) -> Table:
    """Two sides' tables seldom fit a screen, so there they give way to the answer."""
    is_theirs = any(re.match(rf"Decision: {re.escape(name)}($|\. Choose )", table.caption) for name in opponent)
    return replace(table, caption=f"The opponent's d{table.caption[1:]}" if is_theirs else table.caption, rank="detail")


def _in_full(value: Quantity) -> str:
    """A chance's own words for its bounds would leave out a 0 or a 1."""
    if not isinstance(number := value.number, Bounded):
        return str(value)
    low, high = (str(type(value)(end)) for end in (number.low, number.high))
    return str(value) if number.high - number.low <= abs(number) * 1e-8 or low == high else f"{low} to {high}"


def _values(study: Study, solved: Solved, worth: type[Quantity]) -> dict[str, Quantity]:
    values = {"value": worth(solved.strategy.value)}
    if solved.own is not None:
        gap = difference(solved.own, solved.strategy.value)
        if (
            worth is Chance
            and isinstance(gap, float)
            and min(solved.own, solved.strategy.value) > _NEARLY_SURE
            and not solved.exploited
        ):
            risks = (it.distribution.pmf(False) for it in (study.but(strategy=solved.strategy), study))
            gap = difference(*risks)
        values |= {"yours": worth(solved.own), "difference": Points(gap) if worth is Chance else Change(gap)}
    return values


def _yours(study: Study) -> str:
    own = study.request.strategy
    name = f"always {settings(own)}" if isinstance(own, Mapping) else getattr(own, "__name__", "your strategy")
    return f"{name}, exploited" if study.request.opponent and study.request.against is None else name


def _beside(study: Study, values: dict[str, Quantity], word: str) -> list[Table]:
    if "yours" not in values:
        return []
    rows = [(word, values["value"], ""), (_yours(study), values["yours"], values["difference"])]
    return [Table("values", [Column("strategy"), Column("value"), Column("difference")], rows)]


def _over_sweep(studies: Sequence[Study], values: list[dict[str, Quantity]], word: str) -> list[Block]:
    first = studies[0]
    if len(studies) <= _MOST_VALUES:
        words = {"value": word, "yours": _yours(first)}
        headings = [Column(words.get(name, name), key=name) for name in values[0]]
        rows = [(*study.swept.values(), *row.values()) for study, row in zip(studies, values, strict=True)]
        return [Table("values", [*map(Column, first.swept), *headings], rows, "What it is worth", len(first.swept))]

    def extent(name: str) -> str:
        ordered = sorted(zip(studies, values, strict=True), key=lambda pair: pair[1][name].number)
        return " to ".join(f"{row[name]} ({settings(study.swept)})" for study, row in (ordered[0], ordered[-1]))

    beside = f" Against that, {_yours(first)} makes {extent('difference')}." if "yours" in values[0] else ""
    return [f"Its value runs from {extent('value')}.{beside}"]


def _remarks(studies: Sequence[Study], solved: Sequence[Solved]) -> list[str]:
    """The solver's notes quote figures, so a sweep gives those of its first setting that has any."""
    noted: list[tuple[Any, Sequence[str]]] = [
        (study.swept, it.strategy.notes) for study, it in zip(studies, solved, strict=True) if it.strategy.notes
    ]
    if len(studies) == 1 or not noted:
        return [note for _, notes in noted for note in notes]
    swept, notes = noted[0]
    others = f" (and {len(noted) - 1:,} more)" if len(noted) > 1 else ""
    return [f"With {settings(swept)}{others}: {note}" for note in notes]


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
