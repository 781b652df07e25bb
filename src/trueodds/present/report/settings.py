"""All that a page says about one setting of a model's parameters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import field, replace
from typing import Any

from trueodds.analysis.best_play import Solved, following, objective, solve
from trueodds.analysis.drop_table import drop_table
from trueodds.analysis.par_sheet import Returns, is_played_for_a_stake, win_field
from trueodds.analysis.study import Study
from trueodds.analysis.summary import stakes
from trueodds.analysis.tails import shape_of
from trueodds.present import context
from trueodds.present.answer import Answer, Block, Chance, Table
from trueodds.present.charts import table_figures
from trueodds.present.charts.curves import sitting_figures
from trueodds.present.charts.distribution import distribution_figures, sample_figures
from trueodds.present.charts.figure import Figure
from trueodds.present.estimates import simulation_answer
from trueodds.present.lookup_table import table_answer
from trueodds.present.measures import RETURN_NOTE, Measures, headline, worded
from trueodds.present.odds import BETS_ON, odds_answer, par_sheet_answer
from trueodds.present.report import cards, wording
from trueodds.present.report.advice import Advice, bet_advice, play_advice
from trueodds.present.report.cards import MOST_CARDS, Card
from trueodds.present.report.grounds import Grounds, grounds_of
from trueodds.present.report.parts import Part, Publisher, note_parts
from trueodds.present.report.tails import MOST_VALUES, tails
from trueodds.present.values import printable
from trueodds.quick_classes import dataclass
from trueodds.results.sample import Sample
from trueodds.solve.table import TooFarError

#: The selector of a page that shows both ways. No parameter has a space in its name.
AIM = "playing for"
_WITH_THESE_BETS = (
    "A bet's return is what it wins on average, over what is staked on it: 100% breaks even. "
    "These hold with all the bets placed together. Leaving some out may change the odds of the rest."
)


@dataclass(frozen=True)
class Setting:
    cards: Sequence[Card]
    terms: Sequence[str]
    grounds: Grounds
    odds: Sequence[Part]
    notes: Sequence[str]
    advice: Sequence[Advice] = ()
    bets: Sequence[Part] = ()
    lookup: Sequence[Part] = ()
    tails: dict[str, Any] | None = None
    #: For the sections that span a sweep.
    measures: Measures = field(default_factory=Measures)
    best: Solved | None = None


def solved_setting(
    swept: Study,
    *,
    among: int,
    up_to: Any,
    with_ranges: bool,
    with_best: bool,
    look_up: Callable[[Study], Answer] | None = None,
) -> Setting:
    """A player with no strategy given plays the best one. With `look_up` for its table, the setting has no tails."""
    study = _unswept(swept)
    best = solve(aim := aim_of(study)) if with_best and study.outline.decides else None
    played = study
    if best and (study.request.strategy is None or best.exploited):
        played = following(study, aim, best.exploited or best.strategy)
    one, advice = played.narrowed(), [play_advice(aim, best)] if best else []
    figures: list[Figure] = []
    lookup = numbers = None
    if played.per is not None:
        measures, odds = headline(played), odds_answer(played)
        top = cards.rate_cards(one, measures)
    elif played.is_drop and (drops := drop_table(played)):
        top = [cards.card(f"Chance of “{drop.item}”", Chance(drop.chance)) for drop in drops[-MOST_CARDS:]]
        odds, figures = odds_answer(played, with_ranges=with_ranges), distribution_figures(played)
        measures = headline(played)
    else:
        if is_played_for_a_stake(played):
            returns, unit = Returns(played), played.request.about.units.get(str(win_field(played)), "")
            measures, one = worded(played, stakes(returns)), returns.of_the_win()
            top, odds = cards.stake_cards(measures, unit), par_sheet_answer(played, returns, with_ranges=with_ranges)
            advice[:0] = [bet_advice(bets, returns.unbet(name), unit) for name, bets in returns.by_bet.items()]
        else:
            measures, odds = headline(one, quantiles=True), odds_answer(played, with_ranges=with_ranges)
            top = (cards.number_cards if shape_of(one) == "number" else cards.outcome_cards)(one, measures)
        figures = distribution_figures(one)
        if shape_of(one) == "number":
            figures += table_figures([one], None, up_to)
            lookup = look_up(one) if look_up else table_answer([one], up_to=up_to, with_quantiles=False)
            with suppress(TooFarError):
                numbers = None if look_up else tails(one, MOST_VALUES // among)
    setting = _setting(swept, played, odds, top, figures, lookup)
    return replace(setting, advice=list(filter(None, advice)), tails=numbers, measures=measures, best=best)


def simulated_setting(swept: Study, sample: Sample, track: str | None) -> Setting:
    study = _unswept(swept)
    answer = simulation_answer([study], [sample], with_truth=False)
    figures = [*(sitting_figures(study, track, sample.seed) if track else []), *sample_figures(study, sample)]
    return _setting(swept, study, answer, cards.simulated_cards(study, answer.tables[0]), figures)


def _setting(
    swept: Study, played: Study, odds: Answer, top: list[Card], figures: list[Figure], lookup: Answer | None = None
) -> Setting:
    grounds, terms, title = grounds_of(swept), wording.terms(played), page_title(swept)
    if swept.swept:
        title += f" ({wording.setting_words(swept.request.about, swept.swept)})"
    publisher = Publisher(played, title, [*grounds.said, *terms], warnings_of(played, grounds))
    blocks = own_blocks(odds, played)
    bets = [it for it in blocks if isinstance(it, Table) and it.name.startswith(BETS_ON)]
    # The look-up table lists the same outcomes, and more about them.
    repeated = [it for it in blocks if lookup and isinstance(it, Table) and it.name == "outcomes"]
    parts = publisher.blocks(it for it in blocks if it not in (*bets, *repeated))
    bet_parts = publisher.blocks(bets) + note_parts([_WITH_THESE_BETS] if bets else [])
    lookup_parts = publisher.blocks(own_blocks(lookup, played)) if lookup else []
    # The setup and the guesses have places of their own, and the cards say what a return is.
    elsewhere = set(map(printable, context.notes(played))) - set(map(printable, context.loading_notes(played.request)))
    notes = [note for note in publisher.kinds.notes(odds.without_hints()) if note not in (*elsewhere, RETURN_NOTE)]
    parts = [*publisher.figures(figures), *parts]
    return Setting(top, terms, grounds, parts, notes, bets=bet_parts, lookup=lookup_parts)


def page_title(study: Study) -> str:
    """Without the folder of the model's file."""
    request, title = study.request, context.title(study.request)
    bare = request.origin.name.replace("\\", "/").rpartition("/")[2]
    return printable(title if request.about.title else title.replace(context.model_name(request), bare, 1))


def warnings_of(study: Study, grounds: Grounds) -> list[str]:
    """What must go with the numbers when they leave the page."""
    guesses = [f"{subject} is a guess. {why}" for subject, why in grounds.guesses]
    return [*grounds.caveats, *guesses, *map(printable, context.loading_notes(study.request))]


def own_blocks(answer: Answer, study: Study) -> list[Block]:
    """Without the terms, which the page has at its top."""
    terms = context.terms(study)
    return [block for block in answer.without_extras().blocks if block and block not in terms]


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
