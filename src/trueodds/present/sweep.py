"""One row of headline figures for each setting of a sweep."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from numbers import Real
from typing import Any

from trueodds.analysis.study import Study
from trueodds.crosscheck.sweeps import swept
from trueodds.errors import InputError, nearest_names
from trueodds.host import Result
from trueodds.present import context
from trueodds.present.answer import Answer, Cell, Chance, Column, Quantity, Row, Table, Term
from trueodds.present.measures import PERCENTILES, Measures
from trueodds.present.values import settings
from trueodds.request.models import parameters

#: With more columns of chances than this, "1 in N" would crowd them.
_MOST_ODDS = 3


def for_each(studies: Sequence[Study], answer: Callable[[Study], Result]) -> list[Result]:
    if len(studies) == 1:
        return [answer(studies[0])]
    jobs = [partial(_apart, answer, study) for study in studies]
    return swept(studies[0].host, jobs, lambda place: settings(studies[place].swept))


def _apart(answer: Callable[[Study], Result], study: Study) -> Result:
    """With a copy, so that what it solved is freed."""
    return answer(study.but())


def ranges(study: Study, name: str, headline: Callable[[Study], Cell]) -> tuple[list[str], list[dict[str, Any]]]:
    """How far a headline moves over an assumption's alternatives: a sentence and a JSON record for each."""
    request, values = study.request, parameters(study.request.model)
    sentences, records = [], []
    assumed = request.about.assumptions_behind(values, request.origin.typed, context.used_fields(study))
    for parameter, assumption in assumed.items():
        if not assumption.alternatives:
            continue
        if not (others := assumption.alternatives.under(values)):
            sentences += [assumption.alternatives.otherwise] if assumption.alternatives.otherwise else []
            continue
        cells = for_each([study.with_params({parameter: other}) for other in others], headline)
        if not all(isinstance(cell, Quantity) for cell in cells):
            continue
        low, high = min(cells, key=lambda cell: cell.number), max(cells, key=lambda cell: cell.number)
        span = f"is {low} for all" if low == high else f"runs from {low} to {high}"
        sentences.append(f"Over the {len(others)} {assumption.alternatives.name}, {name} {span}.")
        records.append({"parameter": parameter, "alternatives": len(others), "low": low, "high": high})
    return sentences, records


def sweep_answer(studies: Sequence[Study], results: Sequence[Measures], *, sort: str | None = None) -> Answer:
    """`sort` is the column to put the best first by; the empty string means the first result."""
    first = studies[0]
    (names, cells), order = aligned(results), ""
    rows: list[Row] = [(*study.swept.values(), *row) for study, row in zip(studies, cells, strict=True)]
    if sort is not None:
        sort = next((name for name in names if isinstance(name, Term) and name.key == sort), sort)
        rows, order = _sorted(first, rows, len(first.swept), names, sort or names[0])
    are_few = sum(not name.endswith(PERCENTILES) for name in names) <= _MOST_ODDS
    columns = [Column(name, one_in=are_few, bar=name == (sort or names[0]) and len(names) != 2) for name in names]
    caption = ". ".join(filter(None, (f"Of {first.label}" if names[0].startswith("mean") else "", order)))
    table = Table("sweep", [*map(Column, first.swept), *columns], rows, caption, len(first.swept))
    return context.answer(studies, [*context.terms(first), table], (note for it in results for note in it.notes))


def aligned(results: Sequence[Measures]) -> tuple[list[str], list[list[Cell]]]:
    """The names of all figures, and each result's value of them. An outcome that cannot happen has chance 0."""
    names: list[str] = []
    for own in dict.fromkeys(tuple(result.figures) for result in results):
        # A new name goes before the one that follows it, so that outcomes stay in order.
        place = len(names)
        for name in reversed(own):
            if name in names:
                place = names.index(name)
            else:
                names.insert(place, name)
    chances = {name for result in results for name, cell in result.figures.items() if isinstance(cell, Chance)}

    def missing(result: Measures, name: str) -> Cell:
        if name in chances:
            return result.missing(name)
        return Quantity(Fraction(0)) if result.is_drop and name.endswith(", mean") else ""

    return names, [
        [result.figures[name] if name in result.figures else missing(result, name) for name in names]
        for result in results
    ]


def _sorted(study: Study, rows: list[Row], offset: int, names: list[str], name: str) -> tuple[list[Row], str]:
    """With the words for their order."""
    if name not in names:
        raise InputError(f"There is no result {name!r} to sort by.", fix=nearest_names(name, names))
    is_of_a_field = study.of is None and study.fields
    measured = (study.narrowed() if study.per else study.but(of=name.partition(",")[0])) if is_of_a_field else study
    sign = 1 if measured.goal == "min" else -1
    way = "The least first" if measured.goal == "min" else "The most first"

    def key(row: Row) -> tuple[bool, Any]:
        cell = row[offset + names.index(name)]
        number = cell.number if isinstance(cell, Quantity) else cell
        return (False, number * sign) if isinstance(number, Real) else (True, 0)

    return sorted(rows, key=key), way + ("" if measured.is_directed else " (for the least, add --goal min)")
