"""What should I choose? What best play is worth, its tables, and what is said with them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from trueodds.analysis.arithmetic import difference
from trueodds.analysis.best_play import HIGHEST, MOST, Solved
from trueodds.analysis.rates import quotient_in
from trueodds.analysis.study import Study
from trueodds.errors import abridged
from trueodds.games import BUILT_INS
from trueodds.present import context
from trueodds.present.answer import (
    Answer,
    Aside,
    Block,
    Chance,
    Change,
    Column,
    Hint,
    Points,
    Quantity,
    Ratio,
    Table,
)
from trueodds.present.rates import quotient_note
from trueodds.present.strategy_tables import Situation, strategy_tables
from trueodds.present.values import listed, settings
from trueodds.results.numbers import Bounded
from trueodds.results.strategy import Strategy, names_in, size_of

#: A longer sweep gives the range of its values, so that the strategy itself fits a screen.
_MOST_VALUES = 12
#: Above this, floats show a difference better between the chances of failing.
_NEARLY_SURE = 0.9999
#: Two sides' rows are the product of both scores. Past this many, merging them takes far longer than solving did.
_MOST_ROWS_FOR_TWO = 50_000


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
        if not is_listed and "yours" not in values[0]:
            blocks.append(
                Table("values", [Column("strategy"), Column("value")], [(word, values[0]["value"])], rank="extra")
            )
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
