"""Which parameter explains a log?"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import product
from statistics import NormalDist
from typing import Any

from trueodds.api.checking import answer_from_log, verdict_on
from trueodds.api.scoring import Scorer, scorer_for
from trueodds.api.varying import Between, axis_of, past_guessed_ends, pick_parameter, with_fractions
from trueodds.crosscheck.sweeps import checked_once
from trueodds.errors import InputError, ModelError, TooLargeError, TrueOddsError
from trueodds.limits import Limits
from trueodds.logs.estimates import Fit, Rival
from trueodds.logs.log import Log
from trueodds.logs.reading.options import LogFormat
from trueodds.logs.stats.groups import Scored
from trueodds.logs.stats.ratios import chance_of_such_a_lead, needs_whole_laws
from trueodds.logs.stats.search import CERTAIN, Axis, Curve, best_step, highest, other_hills, reach
from trueodds.logs.verdict import LEVEL
from trueodds.model import Selector
from trueodds.request import StrategyLike
from trueodds.request.models import ModelLike, Params

Rivals = Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Any]] | None

#: Half of chi-square's 95th percentile at one degree of freedom. A value this close to the best always stands.
_SURE_DROP = 1.920729410347062
#: A value this far below the best fails the exact test, whatever the model.
_FATAL_DROP = -math.log(LEVEL / 2)
_LENIENT = "The values were picked to suit this log, so the check of them errs towards saying that it fits."


@checked_once()
def fit(
    model: ModelLike,
    observed: Any,
    params: Params = None,
    *,
    parameter: str | None = None,
    between: Between = None,
    rivals: Rivals = None,
    of: Selector | None = None,
    strategy: StrategyLike = None,
    log_format: LogFormat | None = None,
    engine: str = "auto",
    limits: Limits | None = None,
) -> Fit:
    """The likeliest value of one `parameter` with its interval, or `rivals` ranked: {"threshold": [38, 42, 46]}."""
    scorer = scorer_for(model, params, of=of, strategy=strategy, engine=engine, limits=limits)
    return fitted(scorer, observed, log_format or LogFormat(), parameter, between, rivals)


def fitted(
    scorer: Scorer, observed: Any, log_format: LogFormat, parameter: str | None, between: Between, rivals: Rivals
) -> Fit:
    if rivals is not None:
        if parameter is not None or between is not None:
            raise InputError(
                "Rival values and a search are two questions.", fix="Leave out --for and --between, or the rivals."
            )
        if isinstance(rivals, Mapping):
            rivals = [dict(zip(rivals, values, strict=True)) for values in product(*rivals.values())]
        if not rivals:
            raise InputError("There are no rivals to compare.")
        # The log is read by the kind of outcome that the model has, which a rival that never ends does not show.
        probe = next(filter(_has_outcomes, map(scorer.with_params, rivals)), scorer.with_params(rivals[0]))
        return answer_from_log(observed, probe, log_format, partial(_rank, scorer=scorer, settings=rivals))
    name = pick_parameter(scorer.model, parameter)
    axis = axis_of(scorer.model, name, between)
    probe = scorer.with_params({name: axis.start})
    return answer_from_log(observed, probe, log_format, lambda log: _search(log, scorer, name, axis, not between))


def _has_outcomes(scorer: Scorer) -> bool:
    try:
        return scorer.endless or scorer.distribution.never < 1
    except TrueOddsError:
        return False


def _log_likelihood(log: Log, scorer: Scorer, params: Mapping[str, Any]) -> float:
    return scorer.with_params(params).score(log, whole=False)[0].log_likelihood()


def _require_free(log: Log, names: Iterable[str]) -> None:
    for name in names:
        if name in dict(next(iter(log.counts)).setting):
            raise InputError(f"The log sets {name} row by row, so it cannot be fitted.", fix=f"Add --ignore {name}.")


def _no_value_fits(log: Log, scorer: Scorer, fix: str) -> InputError:
    rows = scorer.score(log, whole=True)[1][0]
    return InputError(
        f"Every value tried calls something in the log impossible, such as {rows.what} ({rows.place}).", fix=fix
    )


def _rank(log: Log, scorer: Scorer, settings: Sequence[Mapping[str, Any]]) -> Fit:
    _require_free(log, (name for setting in settings for name in setting))
    scores, errors = [], []
    for setting in settings:
        try:
            scores.append((setting, _log_likelihood(log, scorer, setting)))
        except TrueOddsError as error:
            errors.append((setting, error))
    best = max((score for _, score in scores), default=-math.inf)
    if best == -math.inf and errors:
        raise errors[0][1]
    if best == -math.inf:
        raise _no_value_fits(log, scorer.with_params(settings[0]), "Check that row, or try other values.")
    total = sum(math.exp(score - best) for _, score in scores)
    # By Markov's inequality, the others are on average 20 times likelier than the truth in at most 1 log in 20.
    least = total / (1 + (len(scores) - 1) / LEVEL)
    rivals = [
        Rival(setting, score, math.exp(score - best) / total, plausible=math.exp(score - best) >= least)
        for setting, score in sorted(scores, key=lambda scored: -scored[1])
    ]
    return Fit(
        params=rivals[0].params,
        rivals=tuple(rivals),
        left_out=tuple((setting, error.cause) for setting, error in errors),
        verdict=verdict_on(log, scorer.with_params(rivals[0].params)),
        notes=(_LENIENT,),
    )


def _search(log: Log, scorer: Scorer, name: str, axis: Axis, is_guessed: bool) -> Fit:
    _require_free(log, [name])
    tried: dict[float, float] = {}

    @cache
    def curve(value: float) -> float:
        try:
            tried[value] = _log_likelihood(log, scorer, {name: value})
        except (InputError, ModelError):
            # The model refuses values outside its range. A fault at the start is a real one.
            if value == axis.start:
                raise
            return -math.inf
        return tried[value]

    curve(axis.start)
    axis = with_fractions(curve, axis, scorer.model, name)
    best = highest(curve, axis)
    if best == 0 and (wider := axis.with_negatives()) and curve(-1 if axis.whole else -1e-3) > curve(0):
        best = highest(curve, axis := wider)
    hills = [best]
    # Far values can make the model too large, and are then not looked at.
    with suppress(TooLargeError):
        hills += other_hills(curve, axis, best)
    best = max(hills, key=lambda hill: curve(hill) + 1e-6 * (hill == best))
    if curve(best) == -math.inf:
        raise _no_value_fits(
            log, scorer.with_params({name: axis.start}), "Check that row, or set the range with --between."
        )
    if len(tried) > 1 and math.isclose(min(tried.values()), curve(best), rel_tol=1e-10):
        raise InputError(
            f"{name} makes no difference to this log's chance, from {min(tried):g} to {max(tried):g}.",
            fix="Fit another parameter with --for, or another field with --of.",
        )
    standing = cache(partial(_standing, log, scorer, name, curve))
    low, high = _interval(curve, standing(best), axis, best)
    if is_guessed and curve(best) < -CERTAIN and (opened := past_guessed_ends(curve, axis, low, high)) != axis:
        axis, best = opened, max(best, highest(curve, opened), key=curve)
        low, high = _interval(curve, standing(best), axis, best)
    climbed = not axis.whole and axis.low < best < axis.high and curve(best) < -CERTAIN
    if climbed and best != (best := best_step(curve, best, low, high)):
        low, high = _interval(curve, standing(best), axis, best)
    verdict = verdict_on(log, scorer.with_params({name: best}))
    notes = [_LENIENT]
    for hill in hills:
        if not low <= hill <= high and standing(best)(hill) >= 0:
            start, end = _interval(curve, standing(best), axis, hill)
            notes.append(f"{name}={hill:.6g} fits too. The interval spans both, though values between them do not fit.")
            low, high = min(low, start), max(high, end)
    if _vanishes(curve, axis, best):
        best = axis.low
    elif best > 0 and high == math.inf and curve(2 * best) > curve(best):
        best = math.inf
    if best in (axis.low, axis.high):
        notes.append(
            f"The likeliest value is at an end of the range searched, {axis.low:g} to {axis.high:g} (--between)."
        )
    return Fit(params={name: best}, interval=(low, high), verdict=verdict, notes=tuple(notes))


def _standing(log: Log, scorer: Scorer, name: str, curve: Curve, best: float) -> Curve:
    """A curve that is below 0 at the values which the log rules out."""

    def scored(value: float) -> Scored:
        judge = scorer.with_params({name: value})
        brief = judge.score(log, whole=False)[0]
        return judge.score(log, whole=True)[0] if needs_whole_laws(brief) else brief

    likeliest = scored(best)

    @cache
    def standing(value: float) -> float:
        """In standard deviations it is nearly a straight line, which takes few steps to solve."""
        drop = min(max(curve(best) - curve(value), 0), 1e3)
        if _SURE_DROP / 2 < drop <= _FATAL_DROP:
            chance = chance_of_such_a_lead(scored(value), likeliest)
            return max(NormalDist().inv_cdf(max(chance, 1e-300)), -math.sqrt(2 * drop)) + math.sqrt(2 * _SURE_DROP)
        return math.sqrt(2 * _SURE_DROP) - math.sqrt(2 * drop)

    return standing


def _interval(curve: Curve, standing: Curve, axis: Axis, top: float) -> tuple[float, float]:
    return axis.low if _vanishes(curve, axis, top) else reach(standing, axis, top, -1), reach(standing, axis, top, 1)


def _vanishes(curve: Curve, axis: Axis, top: float) -> bool:
    """With no hits at all, the search closes in on a rate of 0, at which the game itself would never end."""
    return curve(top) > -CERTAIN and abs(top - axis.low) < CERTAIN * abs(axis.start - axis.low) < math.inf
