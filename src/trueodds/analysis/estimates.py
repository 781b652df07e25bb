"""The figures that played games give, each beside its true value where that can be worked out."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import field, replace
from fractions import Fraction
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

from trueodds.analysis.arithmetic import Sampled, difference
from trueodds.analysis.drop_table import chance_of_any
from trueodds.analysis.other_items import chance_of_others, may_have_others
from trueodds.analysis.par_sheet import STAKE, is_played_for_a_stake, win_field
from trueodds.analysis.study import Study
from trueodds.analysis.summary import QUANTILES
from trueodds.errors import ModelError, TrueOddsError
from trueodds.fields import fields_of
from trueodds.program.containers import other_key
from trueodds.quick_classes import dataclass
from trueodds.request import Simulate
from trueodds.results.numbers import Bounded, Number
from trueodds.results.sample import Sample, common_fields, field_of

#: The true value is a courtesy in a simulation, and must not take much longer than the games did.
_GAMES_PER_STATE, _FEWEST_STATES, _MOST_STATES = 100, 1_500, 10_000
_MOST_SIMULATED_OUTCOMES, _MOST_SIMULATED_NUMBERS = 30, 10
_MOST_CONSOLE_OUTCOMES, _MOST_CONSOLE_NUMBERS = 60, 20


@dataclass
class Estimate:
    #: As for a `Figure`: "mean", "return", "hit_rate", "dropped", or "true" or "chance" for that of the `outcome`.
    #: "others" is the chance of an item that has no figures of its own.
    name: str
    value: Number
    #: The question that it estimates, and the games as counted for that question.
    study: Study
    sample: Sample
    outcome: Any = None
    truth: Number | None = None

    @property
    def difference(self) -> Number | None:
        """From the truth. That of a sampled value is sampled too, and no proved bound."""
        gap = None if self.truth is None else difference(self.value, self.truth)
        return Sampled(gap, gap.low, gap.high) if isinstance(self.value, Sampled) and isinstance(gap, Bounded) else gap


class Cut(NamedTuple):
    """Of the outcomes that were `seen`, only so many are `listed`: the "commonest" or the "lowest"."""

    study: Study
    seen: int
    listed: int
    which: str


@dataclass
class Estimates:
    #: Whether the games are all that there are, as with every seed of a console.
    is_census: bool
    has_fields: bool
    figures: list[Estimate] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)
    #: The questions with outcomes that no game gave, beyond those that are listed.
    with_more_unseen: list[Study] = field(default_factory=list)
    #: For each question whose outcomes are numbers, the usual quantiles by name.
    percentiles: list[tuple[Study, dict[str, Sampled]]] = field(default_factory=list)
    #: Why the true values stop short, if they do.
    refusal: TrueOddsError | None = None


def of_simulation(study: Study, sample: Sample, *, with_truth: bool = True) -> Estimates:
    names = study.fields if study.of is None else ()
    if study.totals_fields:
        again = Simulate(sample.runs, seed=sample.seed)
        parts = [sample, *(study.about(name).ask(again) for name in names[1:])]
    else:
        parts = [field_of(sample, name) for name in names]
    states = study.request.limits.states or min(max(sample.runs // _GAMES_PER_STATE, _FEWEST_STATES), _MOST_STATES)
    study = study.but(limits=replace(study.request.limits, states=states))
    found = Estimates(is_census=False, has_fields=study.of is None and bool(study.fields))
    if is_played_for_a_stake(study) and not study.totals_fields:
        _add_stakes(found, study, sample)
    for part, own in zip(map(study.about, names), parts, strict=True) if names else [(study, sample)]:
        if study.is_drop and all(isinstance(value, Real) for value in own.counts):
            _add_drop(found, part, own)
        elif (kind := _add_headline(found, part, own)) is None:
            _add_chances(found, part, own, _MOST_SIMULATED_OUTCOMES, "commonest")
        elif kind == "mean":
            with suppress(OverflowError):
                found.percentiles.append((part, {name: _percentile(own, share) for name, share in QUANTILES.items()}))
            if not found.has_fields and len(own.counts) <= _MOST_SIMULATED_NUMBERS:
                _add_chances(found, part, own, _MOST_SIMULATED_NUMBERS, "lowest")
    if may_have_others(study) and not study.totals_fields:
        others = sample.of(lambda loot: other_key(loot, study.fields) is not False)
        _add_chance(found, "others", study, others, True)
    elif may_have_others(study):
        found.figures.append(Estimate("others", chance_of_others(study), study, sample))
    return _with_truths(found) if with_truth else found


def of_seeds(study: Study, sample: Sample, *, is_census: bool) -> Estimates:
    """For one game from each seed of a console. The true values are an ideal generator's."""
    if not sample.counts:
        raise ModelError(f"None of the {sample.runs:,} seeds gives a game that meets the condition.")
    names = common_fields(sample) if study.of is None else []
    found = Estimates(is_census, has_fields=bool(names))
    for part, own in _parts(study, sample, names):
        if (kind := _add_headline(found, part, own)) is None or (kind == "mean" and not names):
            most, which = (_MOST_CONSOLE_NUMBERS, "lowest") if kind else (_MOST_CONSOLE_OUTCOMES, "commonest")
            _add_chances(found, part, own, most, which)
            if len(own.counts) <= most:
                _add_unseen(found, part, own, most - len(own.counts))
    return _with_truths(found)


def _parts(study: Study, sample: Sample, names: Iterable[str]) -> list[tuple[Study, Sample]]:
    return [(study.about(name), field_of(sample, name)) for name in names] or [(study, sample)]


def _add_stakes(found: Estimates, study: Study, sample: Sample) -> None:
    """The interval of a ratio of means is that of the mean of win - ratio * stake, over the mean stake."""
    wins = field_of(sample, win := str(win_field(study)))
    if stake := field_of(sample, STAKE).mean():
        paid = wins.mean() / stake
        low, high = sample.of(
            lambda result: fields_of(result).get(win, 0) - paid * fields_of(result).get(STAKE, 0)
        ).mean_interval()
        least = 0.0 if stake > 0 and wins.mean_interval()[0] >= 0 else -math.inf
        value = Sampled(paid, max(paid + low / stake, least), paid + high / stake)
        found.figures.append(Estimate("return", value, study.about(win), wins))
    _add_chance(found, "hit_rate", study.about(f"{win} > 0"), wins.of(lambda won: won > 0), True)


def _percentile(sample: Sample, share: Fraction) -> Sampled:
    low, high = sample.ppf_interval(share)
    return Sampled(float(sample.ppf(share)), float(low), float(high))


def _add_drop(found: Estimates, study: Study, sample: Sample) -> None:
    """The chance of any of an item, and its mean."""
    _add_chance(found, "dropped", study, sample.of(bool), True)
    found.figures.append(Estimate("mean", Sampled(sample.mean(), *sample.mean_interval()), study, sample))


def _add_headline(found: Estimates, study: Study, sample: Sample) -> str | None:
    """Adds the chance of a yes or the mean, and gives its name. Other outcomes have no one figure."""
    counts = sample.counts
    if all(isinstance(value, bool) for value in counts):
        _add_chance(found, "true", study, sample, True)
        return "true"
    if not all(isinstance(value, Real) for value in counts):
        return None
    mean: Number
    if not found.is_census:
        mean = Sampled(sample.mean(), *sample.mean_interval())
    elif any(isinstance(value, float) for value in counts):
        mean = sample.mean()
    else:
        mean = Fraction(sum(value * count for value, count in counts.items()), sample.kept)
    found.figures.append(Estimate("mean", mean, study, sample))
    return "mean"


def _add_chances(found: Estimates, study: Study, sample: Sample, most: int, which: str) -> None:
    values = sorted(sample.counts) if which == "lowest" else [value for value, _ in sample.counts.most_common()]
    if len(values) > most:
        found.cuts.append(Cut(study, len(values), most, which))
    for value in values[:most]:
        _add_chance(found, "chance", study, sample, value)


def _add_unseen(found: Estimates, study: Study, sample: Sample, room: int) -> None:
    """What an ideal generator can give and no seed does: the largest difference of all."""
    with suppress(TrueOddsError):
        unseen = (value for value, _ in study.distribution.items() if value not in sample.counts)
        for value in islice(unseen, room):
            _add_chance(found, "chance", study, sample, value)
        found.with_more_unseen += [study for _ in islice(unseen, 1)]


def _add_chance(found: Estimates, name: str, study: Study, sample: Sample, outcome: Any) -> None:
    if found.is_census:
        chance: Number = Fraction(sample.counts[outcome], sample.kept)
    else:
        chance = Sampled(sample.pmf(outcome), *sample.pmf_interval(outcome))
    found.figures.append(Estimate(name, chance, study, sample, outcome))


def _with_truths(found: Estimates) -> Estimates:
    """Gives up at the first refusal: the other figures would only repeat it, slowly."""
    for figure in found.figures:
        try:
            if figure.name == "others":
                chance = chance_of_others(figure.study)
                figure.truth = None if isinstance(chance, Sampled) else chance
                continue
            distribution = figure.study.distribution
            if figure.name == "return":
                figure.truth = distribution.mean() / figure.study.about(STAKE).distribution.mean()
            elif figure.name == "dropped":
                figure.truth = chance_of_any(figure.study)
            else:
                figure.truth = distribution.mean() if figure.name == "mean" else distribution.pmf(figure.outcome)
        except TrueOddsError as error:
            found.refusal = error
            break
    return found
