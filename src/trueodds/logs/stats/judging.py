"""Picks the test that suits the observations, and gathers the verdict."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trueodds.errors import InputError
from trueodds.logs.log import Log, Observation, Rows
from trueodds.logs.stats.anytime import anytime_for_outcomes, anytime_for_trials
from trueodds.logs.stats.findings import Findings
from trueodds.logs.stats.groups import Group, Scored
from trueodds.logs.stats.intervals import needed
from trueodds.logs.stats.outcomes import judge_outcomes
from trueodds.logs.stats.trials import judge_trials, streak_trials, two_way_trials
from trueodds.logs.verdict import LEVEL, SMALLEST_P, Verdict

#: A single row is pointed out if fewer than this share of logs would have one like it.
_OUTLIER = LEVEL / 5
_APPROXIMATE = (
    "The p-value and the total's chance are approximate: they take {}. `check --stopped-early` gives a p-value that "
    "is proved."
)


def judge(
    log: Log,
    scored: Scored,
    impossible: tuple[Rows, ...],
    *,
    of: str | None,
    notes: Sequence[str],
    seed: int,
    difference: float,
    stopped_early: bool,
) -> Verdict:
    n = log.size
    exact = _is_exact(scored, log)
    findings, anytime = _findings(scored, log, seed, exact) if scored.groups else (None, 0.0)
    if findings is None or impossible:
        p_value, anytime, method = 0.0, 0.0, "an outcome is impossible"
    elif stopped_early:
        p_value, method = max(anytime, SMALLEST_P), "betting test, valid whenever the logging was stopped"
    else:
        p_value, method = max(findings.p_value, SMALLEST_P), findings.method
        notes = notes if exact else [*notes, _APPROXIMATE.format(_taken_as_fixed(scored))]
    return Verdict(
        n=n,
        unit=log.unit,
        counted=log.counted,
        p_value=p_value,
        anytime_p_value=max(anytime, SMALLEST_P) if p_value else 0.0,
        method=method,
        cells=findings.cells if findings else (),
        difference=findings.difference if findings else None,
        total=findings.total if findings else None,
        needed=needed(findings, n, difference) if findings and not impossible else None,
        impossible=impossible,
        outliers=log.locate(_outliers(scored.groups, log)),
        of=of,
        reading=log.reading,
        notes=tuple(notes),
    )


def _is_exact(scored: Scored, log: Log) -> bool:
    """A row per try at one steady rate is hits and tries. Otherwise, what happened decides which tries are counted."""
    if log.reading.layout == "tries" and all(group.law.rate for group in scored.groups):
        return True
    return not scored.in_sequence and not any(group.unfinished for group in scored.groups)


def _taken_as_fixed(scored: Scored) -> str:
    if not scored.in_sequence and all(group.law.rate for group in scored.groups):
        return "the number of tries as fixed, although each run stops at its hit"
    return "each try's chance as fixed, although it depends on the tries before"


def _findings(scored: Scored, log: Log, seed: int, exact: bool) -> tuple[Findings, float]:
    """The p-values depend on the streaks alone, and not on whether the log gives them as runs or try by try."""
    groups, by_try = scored.groups, log.reading.layout == "tries"
    unfinished = any(group.unfinished for group in groups)
    if _two_way(groups) and not unfinished:
        trials = two_way_trials(groups)
        findings = judge_trials(trials, seed, exact=exact)
    elif unfinished or (not scored.in_sequence and all(it.law.numeric and it.law.values[0] >= 1 for it in groups)):
        trials = streak_trials(groups)
        if not trials.tries.any():
            raise InputError("No run in the log got far enough for the model to have anything to say about it.")
        findings = judge_trials(trials, seed, exact=exact) if unfinished else judge_outcomes(groups, seed, exact=exact)
    else:
        return judge_outcomes(groups, seed, exact=exact), anytime_for_outcomes(groups)
    if by_try and not unfinished:
        as_tries = judge_trials(streak_trials(groups), seed, exact=exact)
        findings = replace(as_tries, p_value=findings.p_value, method=findings.method)
    return findings, anytime_for_trials(trials)


def _two_way(groups: Sequence[Group]) -> bool:
    if any(len(group.law.values) > 2 or group.law.open_ended for group in groups):
        return False
    values = {value for group in groups for value in group.law.values}
    return len(values) == 2 or (len(values) > 2 and all(group.law.numeric for group in groups))


def _outliers(groups: Sequence[Group], log: Log) -> set[Observation]:
    laws = {group.setting: group.law for group in groups if group.law.numeric and len(group.law.values) > 2}
    # Rows of a sequence share a setting and not a law.
    if len({group.setting for group in groups}) < len(groups):
        return set()
    limit = math.log(_OUTLIER / 2 / sum(log.counts.values()))
    up_to = {setting: np.logaddexp.accumulate(law.logs) for setting, law in laws.items()}
    found = set()
    for seen in log.counts:
        if seen.tries is None and (law := laws.get(seen.setting)):
            place = law.place_above(seen.value) if seen.unfinished else law.place(seen.value)
            if (
                place is not None
                and min(law.logs_from[place], 0 if seen.unfinished else up_to[seen.setting][place]) < limit
            ):
                found.add(seen)
    return found
