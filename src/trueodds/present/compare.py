"""Two or more models or settings side by side, with the differences from the first."""

from __future__ import annotations

from collections.abc import Sequence

from trueodds.analysis.head_to_head import head_to_head
from trueodds.analysis.study import Study
from trueodds.analysis.summary import change, overruns
from trueodds.present import context
from trueodds.present.answer import (
    Answer,
    AtLeast,
    Block,
    Cell,
    Chance,
    Change,
    Column,
    Percentile,
    Points,
    Quantity,
    Ratio,
    Table,
)
from trueodds.present.measures import headline
from trueodds.present.numbers import one_in
from trueodds.present.sweep import aligned
from trueodds.present.values import give_or_take, settings, shown
from trueodds.results.numbers import Bounded


class _Brief(Percentile):
    """Three ranges side by side would not fit across a screen."""

    def __str__(self) -> str:
        return (isinstance(self.number, Bounded) and give_or_take(self.number)) or super().__str__()


def compare_answer(studies: Sequence[Study]) -> Answer:
    results = [headline(study, quantiles=True) for study in studies]
    names, cells = aligned(results)
    labels, title = _labels(studies)
    if len(names) == 1:
        columns = [
            Column("setting", key="side"),
            Column(names[0], one_in=True, bar=True, key="value"),
            Column("against the first", key="difference"),
        ]
        rows = [
            (label, row[0], "" if row is cells[0] else _change(row[0], cells[0][0]))
            for label, row in zip(labels, cells, strict=True)
        ]
        table = Table("comparison", columns, rows)
    else:
        table = _by_measure(studies[0], labels, names, cells)
    terms = list(dict.fromkeys(sentence for study in studies for sentence in context.terms(study)))
    if any(context.terms(study) != terms for study in studies):
        terms = [
            f"For {label}: {sentence}"
            for label, study in zip(labels, studies, strict=True)
            for sentence in context.terms(study)
        ]
    blocks: list[Block] = [*terms, table, *_head_to_head(studies, labels)]
    blocks += [
        f"With {labels[capped]}, {studies[capped].label} cannot pass {shown(ceiling)}. "
        f"With {labels[other]} the chance of that is {Chance(chance)} ({one_in(chance)})."
        for capped, other, ceiling, chance in overruns(studies)
    ]
    sides = [{"label": label, **context.data(study)} for label, study in zip(labels, studies, strict=True)]
    notes = [note for study in studies for note in context.warnings(study.request, context.used_fields(study))]
    notes += [note for result in results for note in result.notes]
    return Answer(title, blocks, notes, {"sides": sides, "measures": names})


def _head_to_head(studies: Sequence[Study], labels: list[str]) -> list[Block]:
    """A side is said to beat another only where it is known which way is better."""
    if studies[0].per is not None:
        return []
    pairs = zip(labels[1:], studies[1:], strict=True)
    found = {label: it for label, study in pairs if (it := head_to_head(studies[0], study))}
    if not found:
        return []
    one = next(iter(found.values()))
    verdicts = ("", "") if one.beats is None else (" (wins)", " (loses)")[:: 1 if one.beats is one.higher else -1]
    columns = [
        Column("side"),
        Column(f"higher{verdicts[0]}", key="higher"),
        Column("the same", key="tie"),
        Column(f"lower{verdicts[1]}", key="lower"),
    ]
    rows = [(label, *map(Chance, it[:3])) for label, it in found.items()]
    caption = f"In one play of each: {studies[0].narrowed().label}, against {labels[0]}"
    ended = ". A game that never ends is in no column" * any(study.narrowed().distribution.never for study in studies)
    return [Table("head_to_head", columns, rows, caption + ended)]


def _by_measure(first: Study, labels: list[str], names: list[str], cells: list[list[Cell]]) -> Table:
    changes = [[_change(cell, base) for cell, base in zip(row, cells[0], strict=True)] for row in cells[1:]]
    headings = ["second minus first"] if len(changes) == 1 else [f"{label} minus first" for label in labels[1:]]
    corner = first.label if first.of or not first.fields else "measure"
    columns = [
        Column(corner, key="measure"),
        *(Column(label, key=f"side_{number}") for number, label in enumerate(labels, 1)),
        *(Column(heading, key=f"difference_{number}") for number, heading in enumerate(headings, 2)),
    ]
    cells = [[_Brief(it.number) if isinstance(it, Percentile) else it for it in row] for row in cells]
    return Table("comparison", columns, list(zip(names, *cells, *changes, strict=True)))


def _labels(studies: Sequence[Study]) -> tuple[list[str], str]:
    """What sets each side apart, and a title for what they share."""
    requests = [study.request for study in studies]
    one_model = len({request.origin.name for request in requests}) == 1
    shared = {
        name: value
        for name, value in requests[0].origin.typed.items()
        if all(name in request.origin.typed and request.origin.typed[name] == value for request in requests)
    }
    names = {request.origin.name: context.model_name(request) for request in requests}
    if len(set(names.values())) < len(names):
        names = {name: f"{label} ({number})" for number, (name, label) in enumerate(names.items(), 1)}
    labels = []
    for request in requests:
        own = settings({name: value for name, value in request.origin.typed.items() if name not in shared})
        labels.append(own or "defaults" if one_model else f"{names[request.origin.name]} {own}".strip())
    name = requests[0].about.title or context.model_name(requests[0]) if one_model else " against ".join(names.values())
    return labels, f"{name} ({settings(shared)})" if shared else name


def _change(cell: Cell, base: Cell) -> Cell:
    first, second = (it.number if isinstance(it, Quantity) else it for it in (base, cell))
    if isinstance(cell, AtLeast) or (gap := change(first, second, not isinstance(cell, Quantity))) is None:
        return ""
    return Points(gap) if isinstance(cell, Chance | Ratio) else Change(gap)
