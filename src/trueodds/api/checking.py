"""Does a log fit a model?"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

from trueodds.api.scoring import Scorer, scorer_for
from trueodds.crosscheck.sweeps import checked_once
from trueodds.errors import InputError
from trueodds.limits import Limits, whole_number
from trueodds.logs.estimates import Fit
from trueodds.logs.log import Log
from trueodds.logs.reading.options import LogFormat
from trueodds.logs.reading.reader import read_log
from trueodds.logs.stats.judging import judge
from trueodds.logs.verdict import Verdict
from trueodds.model import Selector
from trueodds.request import StrategyLike
from trueodds.request.models import ModelLike, Params

Found = TypeVar("Found", Verdict, Fit)


@checked_once()
def check(
    model: ModelLike,
    observed: Any,
    params: Params = None,
    *,
    of: Selector | None = None,
    strategy: StrategyLike = None,
    log_format: LogFormat | None = None,
    stopped_early: bool = False,
    difference: float = 0.1,
    seed: int = 0,
    engine: str = "auto",
    limits: Limits | None = None,
) -> Verdict:
    """Judges a log: a path, "211/305", a list of outcomes or records, or a dict from outcome to count.

    `stopped_early` picks the test that stays valid for someone who stopped logging when it looked bad.
    `difference` is the relative error in the rate or mean for which the verdict says how long a log must be.
    """
    scorer = scorer_for(model, params, of=of, strategy=strategy, engine=engine, limits=limits)
    return checked(scorer, observed, log_format or LogFormat(), stopped_early, difference, seed)


def checked(
    scorer: Scorer, observed: Any, log_format: LogFormat, stopped_early: bool, difference: float, seed: int
) -> Verdict:
    if not 0 < difference < float("inf"):
        raise InputError(
            f"A difference of {difference} cannot be looked for.", fix="Give a share above 0, such as 10%."
        )
    seed = whole_number("seed", seed, least=0)
    verdict = partial(verdict_on, scorer=scorer, stopped_early=stopped_early, difference=difference, seed=seed)
    return answer_from_log(observed, scorer, log_format, verdict)


def answer_from_log(observed: Any, scorer: Scorer, log_format: LogFormat, answer: Callable[[Log], Found]) -> Found:
    """The answer for the log's one reading. `answer` is also how any other reading is tried out."""
    remembered = cache(answer)

    def p_value(log: Log) -> float:
        found = remembered(log)
        return (found if isinstance(found, Verdict) else found.verdict).p_value

    return remembered(read_log(observed, scorer, log_format, p_value))


def verdict_on(
    log: Log, scorer: Scorer, *, stopped_early: bool = False, difference: float = 0.1, seed: int = 0
) -> Verdict:
    scored, impossible, notes = scorer.score(log, whole=True)
    setting = next(iter(log.counts)).setting
    if overridden := [name for name, _ in setting if name in scorer.model.params]:
        notes.append(f"The log sets {', '.join(overridden)} row by row, in place of the value that was given.")
    if any(rows.what == "0" for rows in impossible) and scorer.under(setting).outcomes.counts_tries:
        notes.append("The model's count starts at 1. If the log counts only the misses before a hit, add --start 1.")
    if (field := scorer.under(setting).field) and not field.isidentifier():
        notes.append(f"The log is taken to hold the value of {field}, and not the outcome behind it.")
    if unfinished := [seen for seen in log.counts if seen.unfinished and log.reading.layout != "tries"]:
        total = sum(log.counts[seen] for seen in unfinished)
        notes.append(f"Unfinished runs: {total:,}. Each counts for what is known of it, such as {unfinished[0]}.")
    if stopped_early:
        notes.append("The interval, the total's chance and the length needed are those of a log of fixed length.")
    return judge(
        log,
        scored,
        impossible,
        of=field,
        notes=notes,
        seed=seed,
        difference=float(difference),
        stopped_early=stopped_early,
    )
