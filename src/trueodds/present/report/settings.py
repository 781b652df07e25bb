"""All that a page says about one setting of a model's parameters."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from trueodds.analysis.best_play import Solved, following, objective, solve
from trueodds.analysis.drop_table import drop_table
from trueodds.analysis.par_sheet import is_played_for_a_stake
from trueodds.analysis.study import Study
from trueodds.analysis.tails import shape_of
from trueodds.present import context
from trueodds.present.answer import Answer, Cell, Chance, Quantity
from trueodds.present.charts import table_figures
from trueodds.present.charts.curves import sitting_figures
from trueodds.present.charts.distribution import distribution_figures, sample_figures
from trueodds.present.charts.figure import Figure
from trueodds.present.estimates import simulation_answer
from trueodds.present.grid import Kinds
from trueodds.present.lookup_table import table_answer
from trueodds.present.measures import NEVER, SPREAD, Measures, headline
from trueodds.present.numbers import one_in
from trueodds.present.odds import odds_answer
from trueodds.present.report.parts import Part, answer_parts, figure_parts
from trueodds.present.report.tails import MOST_VALUES, tails
from trueodds.present.values import listed, printable, shown
from trueodds.request.models import parameters
from trueodds.results.sample import Sample
from trueodds.solve.table import TooFarError

#: The selector of a page that shows both ways. No parameter has a space in its name.
AIM = "playing for"
_MOST_CARDS = 4
_NO_HEADLINE = (SPREAD, "lowest", "highest", "mean stake")
_NAMES = {
    "mean": "{label} on average",
    "median": "{label}, median",
    "90% at most": "{label}, 90% at most",
    "99% at most": "{label}, 99% at most",
}


class Card(NamedTuple):
    name: str
    figure: str
    aside: str = ""


@dataclass(frozen=True)
class Setting:
    cards: Sequence[Card]
    terms: Sequence[str]
    #: The notes that stand beside the headline.
    warnings: Sequence[str]
    figures: Sequence[Part]
    details: Sequence[Part]
    notes: Sequence[str]
    lookup: Sequence[Part] = ()
    tails: dict[str, Any] | None = None
    #: For the sections that span a sweep.
    measures: Measures = field(default_factory=Measures)
    best: Solved | None = None


def solved_setting(study: Study, *, among: int, up_to: Any, with_ranges: bool, with_best: bool) -> Setting:
    """A player with no strategy given plays the best one."""
    study = _unswept(study)
    best = solve(aim := aim_of(study)) if with_best and study.outline.decides else None
    played = study
    if best and (study.request.strategy is None or best.exploited):
        played = following(study, aim, best.exploited or best.strategy)
    one, kinds = played.narrowed(), Kinds()
    if played.per is not None:
        measures = headline(played)
        setting = _setting(played, odds_answer(played), _cards("", measures), [], kinds)
        return replace(setting, measures=measures, best=best)
    if played.is_drop and (drops := drop_table(played)):
        cards = [_card(drop.item, Chance(drop.chance)) for drop in drops[-_MOST_CARDS:]]
        odds = odds_answer(played, with_ranges=with_ranges)
        setting = _setting(played, odds, cards, distribution_figures(played), kinds)
        return replace(setting, measures=headline(played), best=best)
    measures = headline(played if is_played_for_a_stake(played) else one, quantiles=True)
    odds = odds_answer(played, with_ranges=with_ranges)
    figures, lookup, numbers = distribution_figures(one), [], None
    if numeric := shape_of(one) == "number":
        figures += table_figures([one], None, up_to)
        table = table_answer([one], up_to=up_to)
        lookup = answer_parts(table, kinds, context.terms(one))
        with suppress(TooFarError):
            numbers = tails(one, MOST_VALUES // among)
    cards = _cards(one.label if numeric and not is_played_for_a_stake(played) else "", measures)
    setting = _setting(played, odds, cards, figures, kinds)
    return replace(setting, lookup=lookup, tails=numbers, measures=measures, best=best)


def simulated_setting(study: Study, sample: Sample, track: str | None) -> Setting:
    answer = simulation_answer([_unswept(study)], [sample], with_truth=False)
    rows = list(answer.tables[0].rows)[:_MOST_CARDS]
    cards = [Card(printable(name), str(estimate), "simulated") for name, estimate, *_ in rows]
    figures = sitting_figures(study, track, sample.seed) if track else []
    return _setting(study, answer, cards, [*figures, *sample_figures(study, sample)], Kinds())


def _setting(study: Study, answer: Answer, cards: list[Card], figures: list[Figure], kinds: Kinds) -> Setting:
    terms = context.terms(study)
    details, notes = answer_parts(answer, kinds, terms), kinds.notes(answer.without_hints())
    return Setting(
        cards, list(map(printable, terms)), _warnings(study.narrowed()), figure_parts(figures), details, notes
    )


def aim_of(study: Study) -> Study:
    """A strategy is for one game, however it ends."""
    return objective(study.but(given=(), repeat=1))


def both_ways(studies: Sequence[Study]) -> list[list[Study]]:
    """Where nothing says whether more or less is better: the settings played for the most, and for the least."""
    if not studies[0].outline.decides or aim_of(studies[0]).is_directed:
        return [list(studies)]
    return [
        [
            replace(it, request=replace(it.request, goal=way).named(swept={**it.swept, AIM: f"the {way}"}))
            for it in studies
        ]
        for way in ("most", "least")
    ]


def _unswept(study: Study) -> Study:
    """The selectors name the setting, so that its tables need not."""
    return replace(study, request=study.request.named(swept={}))


def _cards(label: str, measures: Measures) -> list[Card]:
    """Of many outcomes, the likeliest."""
    figures = list(measures.figures.items())
    if not all(isinstance(cell, Chance) for _, cell in figures):
        figures = [(name, cell) for name, cell in figures if name not in _NO_HEADLINE]
    elif len(figures) > _MOST_CARDS:
        figures.sort(key=lambda item: item[1].number, reverse=True)
    kept = figures[:_MOST_CARDS] + [item for item in figures[_MOST_CARDS:] if item[0] == NEVER]
    return [
        _card(_NAMES.get(name, "{name}").format(label=label, name=name) if label else name, cell) for name, cell in kept
    ]


def _warnings(study: Study) -> list[str]:
    request, values = study.request, parameters(study.request.model)
    assumed = request.about.assumptions_behind(values, request.origin.typed, context.used_fields(study))
    rests = [f"These figures rest on guesses at {listed(assumed)}, which are explained below."] if assumed else []
    return [printable(text) for text in (*request.about.caveats_on(values, context.used_fields(study)), *rests)]


def _card(name: str, cell: Cell) -> Card:
    figure = str(cell) if isinstance(cell, Quantity) else shown(cell)
    return Card(printable(name), figure, one_in(cell.number) if isinstance(cell, Chance) else "")
