"""The odds, the mean and the spread of one model under one setting; or its par sheet."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from trueodds.analysis.drop_table import Drop, drop_of, is_an_item, other_items
from trueodds.analysis.par_sheet import Returns, is_played_for_a_stake
from trueodds.analysis.study import Study
from trueodds.analysis.summary import MOST_OUTCOMES, landmarks, moments, stakes
from trueodds.analysis.tails import between, first_outcomes, round_edges, shape_of, upper_tail
from trueodds.copying.moment import classes_with_field
from trueodds.errors import TooLargeError
from trueodds.present import context
from trueodds.present.answer import Answer, Aside, Block, Chance, Column, Hint, Ratio, Row, Table
from trueodds.present.drop_table import drops_table, note_on_others
from trueodds.present.measures import LEAST_MEAN, RETURN, band_name, extremes, headline, never_row, worded
from trueodds.present.numbers import percent
from trueodds.present.rates import rate_answer, with_rate_beside
from trueodds.present.sweep import ranges
from trueodds.present.values import outcome, shown, told_apart
from trueodds.results.numbers import Bounded
from trueodds.solve.walk import LongWalkError

#: The start of the name of a table of what each bet returns.
BETS_ON = "bets_on_"
_CHANCE = Column("chance", one_in=True, bar=True)
_STATES_FOR_WHOLE_OUTCOMES = 20_000
_RETURN = Column("part of the return", bar=True, key=RETURN)
_SOURCE = "Where the return comes from, by"
_MOST_LISTED = 30
_BANDS = 12
_TOO_LONG = "The game is too large and too long for a table of its totals. `trueodds simulate` estimates one."


def odds_answer(study: Study, *, with_ranges: bool = True) -> Answer:
    if study.per is not None:
        return rate_answer(study)
    if is_played_for_a_stake(study):
        return par_sheet_answer(study, Returns(study), with_ranges=with_ranges)
    classes = _of_classes(study)
    if study.of is None and len(study.fields) == 1 and not study.is_drop:
        study = study.narrowed()
    tables, notes = _of_fields(study) if study.of is None and study.fields else _of_value(study)
    first = study.narrowed()
    main = next(iter(headline(first).figures), "") if study.request.about.assumptions else ""
    names = {"mean": f"the mean of {first.label}", LEAST_MEAN: f"the lower bound on the mean of {first.label}"}
    name = names.get(main, f"the chance of {main}")
    spans, records = ranges(first, name, lambda other: headline(other).figures.get(main)) if with_ranges else ([], [])
    blocks = [*context.terms(study), *classes, *tables, *spans, *_regimes(first)]
    answer = context.answer([study], blocks, notes, never=Chance(first.distribution.never), ranges=records)
    return with_rate_beside(study, answer)


def _regimes(study: Study) -> list[str]:
    shares = [percent(regime.chance) for regime in study.distribution.regimes]
    if len(shares) < 2:
        return []
    return [
        f"The game settles into one of {len(shares)} separate regimes ({', '.join(shares[:10])}), and stays there. "
        "These figures average over them: no single long game need show them."
    ]


def _of_classes(study: Study) -> list[Block]:
    """The fields alone would hide that outcomes are of several classes. Whole outcomes are listed if they are few."""
    if study.of is not None or study.request.repeat > 1 or not study.fields:
        return []
    if len(classes_with_field(study.request.model, study.fields[0])) < 2:
        return []
    whole = study.but(of="result", limits=replace(study.request.limits, states=_STATES_FOR_WHOLE_OUTCOMES))
    with suppress(TooLargeError):
        if _is_short(whole) and len({value.__class__ for value, _ in whole.distribution.items()}) > 1:
            return [_outcomes(whole, "whole_outcomes")]
    return []


def _of_value(study: Study) -> tuple[list[Block], list[str]]:
    if shape_of(study) != "number":
        return [_outcomes(study, "outcomes")], []
    found = worded(study, moments(study) + landmarks(study))
    columns, row = [Column(name) for name in found.figures], list(found.figures.values())
    summary = Table("summary", columns, [row], f"Summary of {study.label}", rank="headline")
    if _is_short(study):
        return [_outcomes(study, "outcomes"), summary], found.notes
    try:
        bands = Table("bands", [Column(study.label, key="band"), _CHANCE], [*_bands(study), *never_row(study)])
    except LongWalkError:
        return [summary], [_TOO_LONG, *found.notes]
    return [bands, summary], [Hint("`trueodds table` gives the chances in more detail."), *found.notes]


def _of_fields(study: Study) -> tuple[list[Block], list[str]]:
    """Numbers share one table and yes-or-no fields another; any other field gets its own."""
    numbers: dict[str, dict[str, Any]] = {}
    truths: list[Row] = []
    others: list[Block] = []
    notes: list[str] = []
    drops: list[Drop] = []
    for name in study.fields:
        one = study.about(name)
        if study.is_drop and is_an_item(study, name):
            if found := drop_of(study, name):
                drops.append(found.drop)
                own = worded(one, found.figures)
                notes += [note for note in own.notes if not isinstance(note, Aside)]
                numbers[one.label] = own.figures
        elif (shape := shape_of(one)) == "number":
            own = worded(one, moments(one))
            notes += own.notes
            numbers[one.label] = own.figures | dict(zip(("lowest", "highest"), extremes(one), strict=True))
        elif shape == "truth":
            truths.append((name, Chance(one.distribution.pmf(True))))
        else:
            others.append(_outcomes(one, f"outcomes_of_{name}"))
    truths += never_row(study.narrowed())
    for rest in other_items(study) if study.is_drop else ():
        drops.append(rest)
        notes += note_on_others(rest)
    tables: list[Block] = [drops_table(study, drops)] if drops else []
    if numbers:
        headings = sorted(
            dict.fromkeys(key for row in numbers.values() for key in row), key=lambda key: key in ("lowest", "highest")
        )
        rows = [(name, *(row.get(heading, "") for heading in headings)) for name, row in numbers.items()]
        columns = [Column("field"), *map(Column, headings)]
        tables.append(Table("summary", columns, rows, rank="extra" if drops else "body"))
        example = next(name for name in study.fields if study.but(of=name).label in numbers)
        notes.insert(0, Hint(f"For the odds of one field's values, add --of {shlex.quote(example)}."))
    if truths:
        tables.append(Table("events", [Column("event"), Column("chance", one_in=True)], truths))
    blocks = [*tables, *others]
    if study.request.origin.is_played and truths and truths[0][0] == study.fields[0]:
        # The script's own figure comes first.
        blocks.insert(0, blocks.pop(len(tables) - 1))
    return blocks, notes


def _outcomes(study: Study, name: str) -> Table:
    distribution, rest = study.distribution, list[Row]()
    if shape_of(study) == "truth":
        items = [(value, distribution.pmf(value)) for value in (True, False)]
    elif distribution.finite:
        items = list(distribution.items())
    else:
        items, complete = first_outcomes(study, MOST_OUTCOMES)
        rest = [("(not explored)", Chance(distribution.unresolved)) if complete else ("(and more)", "")]
    apart = told_apart(value for value, _ in items)
    rows = [(outcome(apart(value)), Chance(chance)) for value, chance in items]
    return Table(name, [Column(study.label, key="outcome"), _CHANCE], [*rows, *rest, *never_row(study)])


def _is_short(study: Study) -> bool:
    return study.distribution.finite and first_outcomes(study, _MOST_LISTED)[1]


def par_sheet_answer(study: Study, returns: Returns, *, with_ranges: bool) -> Answer:
    found = worded(study, stakes(returns))
    spans, records = (
        ranges(study, "the return", lambda other: Ratio(Returns(other).payback)) if with_ranges else ([], [])
    )
    columns = [Column("par sheet", key="measure"), Column("value", one_in=True)]
    blocks: list[Block] = [*context.terms(study), Table("summary", columns, list(found.figures.items())), *spans]
    rows: list[Row]
    for name, bets in returns.by_bet.items():
        columns = [Column(name, key="outcome"), Column("return", bar=True), Column("stake"), Column("chance", True)]
        rows = [(outcome(bet.outcome), Ratio(bet.payback), bet.stake, Chance(bet.chance)) for bet in bets]
        caption = f"The return on what is staked on each {name}, with these bets"
        blocks.append(Table(BETS_ON + name, columns, rows, caption, rank="detail"))
    if rows := [(part, Ratio(payback)) for part, payback in returns.by_feature.items()]:
        blocks.append(Table("by_feature", [Column("feature"), _RETURN], rows, f"{_SOURCE} feature", rank="detail"))
    for name, shares in returns.by_field.items():
        columns = [Column(name, key="outcome"), Column("chance", one_in=True), _RETURN]
        rows = [(outcome(share.outcome), Chance(share.chance), Ratio(share.payback)) for share in shares]
        blocks.append(Table(f"by_{name}", columns, rows, f"{_SOURCE} {name}", rank="detail"))
    return context.answer([study], blocks, found.notes, ranges=records)


def _bands(study: Study) -> Iterator[Row]:
    """For too many outcomes to list: bands of equal width, with the extreme tails in the first and last row.

    Where few values come before the upper tail, each has its own row.
    """
    distribution = study.distribution
    lowest, highest = extremes(study)
    ending = 1 - Fraction(distribution.never)
    high, low = (distribution.ppf(share * ending) for share in (Fraction(199, 200), Fraction(1, 200)))
    binned = isinstance(low, Bounded) or isinstance(high, Bounded)
    first_few, are_all = first_outcomes(study, _MOST_LISTED) if lowest != "no limit" and not binned else ([], False)
    if first_few and (are_all or first_few[-1][0] > high):
        high = first_few[-1][0] if are_all else high
        yield from ((value, Chance(chance)) for value, chance in first_few if value <= high)
        yield f"over {shown(high)}", Chance(upper_tail(study, high))
        return
    whole = all(isinstance(value, int) for value in (low, high, *(value for value, _ in first_few)))
    edges = round_edges(low, high, _BANDS // 2 if binned else _BANDS, whole=whole)
    edges = [edge for edge in edges if edge != highest and (isinstance(highest, str) or edge < highest)] or [low]

    def band(above: Any, up_to: Any) -> str:
        if not whole:
            return band_name(above, up_to)
        return shown(up_to) if above + 1 == up_to else f"{shown(above + 1)} to {shown(up_to)}"

    first = band(lowest - 1, edges[0]) if whole and isinstance(lowest, int) else band_name(None, edges[0])
    yield first, Chance(distribution.cdf(edges[0]))
    for above, up_to in pairwise(edges):
        yield band(above, up_to), Chance(between(study, above, up_to))
    last = f"over {shown(edges[-1])}" if isinstance(highest, str) else band(edges[-1], highest)
    yield last, Chance(upper_tail(study, edges[-1]))
