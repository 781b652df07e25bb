"""Names and cells for the figures that sum a result up."""

from __future__ import annotations

import math
from dataclasses import field, replace
from fractions import Fraction
from typing import Any

from trueodds.analysis import summary, tails
from trueodds.analysis.other_items import OTHERS
from trueodds.analysis.rates import quotient_in
from trueodds.analysis.study import Study
from trueodds.analysis.summary import MOST_OUTCOMES, Figure
from trueodds.present.answer import Aside, AtLeast, Cell, Chance, Percentile, Quantity, Ratio, Term
from trueodds.present.numbers import percent
from trueodds.present.rates import RATE_NOTE, quotient_note, rate_figure, rate_figures
from trueodds.present.values import is_a_range, shown
from trueodds.quick_classes import dataclass

NEVER = Term("never ends", "never")
LEAST_MEAN = Term("mean at least")
HIT_RATE = Term("hit rate")
ANY_OTHER = Term(f"{OTHERS}, chance", "any_other_item_chance")
RETURN, SPREAD = "return", "spread"
_TERMS = (NEVER, LEAST_MEAN, HIT_RATE, *map(Term, ("mean stake", "mean win", "largest win")))
PERCENTILES = ("median", Term("90% at most", "p90"), Term("99% at most", "p99"))
_NAMES = {term.key: term for term in (*_TERMS, *PERCENTILES) if isinstance(term, Term)}
_KINDS: dict[str, type[Quantity]] = {
    **dict.fromkeys(("chance", "true", "never", "hit_rate", "dropped", "others"), Chance),
    **dict.fromkeys(("mean", "spread", "mean_stake", "mean_win"), Quantity),
    "mean_at_least": AtLeast,
    "return": Ratio,
}
RETURN_NOTE = "The return is the mean win over the mean stake. The hit rate is the chance of winning anything."


@dataclass
class Measures:
    """Named cells, with the first as the headline. They are all that a sweep keeps of a setting."""

    figures: dict[str, Cell] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: For each value whose outcomes are all listed, what their names start with.
    complete: list[str] = field(default_factory=list)
    #: Whether they are of a dict, which has none of an item that it does not list.
    is_drop: bool = False

    def missing(self, name: str) -> Cell:
        """A figure that another setting has and this one lacks: an outcome that cannot happen here, or a blank."""
        return Chance(Fraction(0)) if name in (NEVER, ANY_OTHER) or name.startswith(tuple(self.complete)) else ""


def headline(study: Study, *, quantiles: bool = False, percentiles: bool = False) -> Measures:
    """`percentiles` adds just those of the main value, where `quantiles` adds its extremes too."""
    if study.per is not None:
        return Measures(rate_figures(study), [RATE_NOTE])
    figures = summary.headline(study, quantiles=quantiles)
    found = worded(study, figures + (summary.percentiles(study, figures[0]) if percentiles else []))
    if quotient := quotient_in(study):
        found.figures |= rate_figure(study, quotient)
        found.notes.append(quotient_note(quotient))
    return replace(found, is_drop=any(figure.field for figure in figures) and study.is_drop)


def worded(study: Study, figures: list[Figure]) -> Measures:
    measures, cell = Measures(), None
    for figure in figures:
        label = study.but(of=figure.field).label if figure.field else study.label
        if figure.name == "unresolved":
            measures.notes.append(
                f"Not every state could be explored. The games left out ({percent(figure.value)}) could make the mean "
                f"far larger or infinite{'' if isinstance(cell, AtLeast) else ', or far smaller'}."
            )
        elif figure.name == "listed" and figure.value:
            measures.complete.append(f"{label} = " if figure.field else "")
        elif figure.name == "listed":
            measures.notes.append(
                f"Only the first {MOST_OUTCOMES} values of {label} are shown. `trueodds table` lists them all."
            )
        else:
            measures.figures[_name(figure, label, study)] = cell = cell_of(figure.name, figure.value)
            measures.notes += ["A game that may never end has no mean."] * (cell == "undefined")
    is_par_sheet = any(figure.name == RETURN for figure in figures)
    measures.notes += [Aside(RETURN_NOTE)] * is_par_sheet
    if any(figure.name == SPREAD for figure in figures):
        measures.notes.append(Aside(f"The spread is the standard deviation{' of the win' * is_par_sheet}."))
    return measures


def cell_of(name: str, value: Any) -> Cell:
    if value is None or value != value:
        return "unknown" if value is None else "undefined"
    if name in _KINDS:
        return _KINDS[name](value)
    if name in summary.QUANTILES:
        return "never" if value == math.inf else Percentile(value) if is_a_range(value) else value
    return "no limit" if value == (-math.inf if name == "lowest" else math.inf) else value


def extremes(study: Study) -> tuple[Cell, Cell]:
    lowest, highest = tails.extremes(study)
    return cell_of("lowest", lowest), cell_of("highest", highest)


def band_name(above: Any, up_to: Any) -> str:
    return f"up to {shown(up_to)}" if above is None else f"over {shown(above)} to {shown(up_to)}"


def never_row(study: Study) -> list[tuple[str, Chance]]:
    return [(f"({NEVER})", Chance(never))] if (never := study.distribution.never) else []


def never_note(study: Study) -> list[str]:
    if not (never := study.distribution.never):
        return []
    counted = "is in none of these chances" if study.lucky == "high" else "counts as more than any value"
    return [f"The game {NEVER} with a chance of {Chance(never)}, which {counted}."]


def with_unit(study: Study, value: Any) -> str:
    return f"{shown(value)} {study.unit}".strip()


def of_field(field: str, figure: str) -> Term:
    """The name of a figure where several fields have one."""
    return Term(f"{field}, {figure}", f"{field}_{getattr(figure, 'key', figure)}")


def _name(figure: Figure, label: str, study: Study) -> str:
    if figure.name == "true":
        return label if figure.field or study.of else "True"
    if figure.name == "chance":
        return f"{label} = " * bool(figure.field) + shown(figure.outcome)
    if figure.name == "dropped":
        return ANY_OTHER
    name = _NAMES.get(figure.name, figure.name)
    return of_field(label, name) if figure.field else name
