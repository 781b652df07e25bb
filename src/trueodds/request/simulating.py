"""Answers that come from playing: a simulation, and a game from each of a console's seeds."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from numbers import Real
from random import SystemRandom
from typing import Any

from trueodds.consoles import built_in
from trueodds.consoles.console import Console
from trueodds.decision import as_chooser
from trueodds.engine.python.runner import REJECTED
from trueodds.engine.samplers import Job
from trueodds.engine.sampling import Games
from trueodds.errors import InputError, TooLargeError
from trueodds.host import Host
from trueodds.limits import whole_number
from trueodds.request import EverySeed, Request, Simulate
from trueodds.request.outline import Outline
from trueodds.request.previews import Previews
from trueodds.request.questions import question_of
from trueodds.results.sample import Sample, common_fields, field_of

_NO_CAP = 2**62
#: Rounds are multiples of this, which is also the fewest runs that are trusted to show their own spread.
_ROUND = 10_000

_MOST_GROWTH = 100
_MOST_RUNS_UNMET = 100_000_000
# A little more than the estimate, lest round after round falls just short.
_SPARE, _SPARE_IF_ENDLESS = 1.05, 1.3
#: An interval this many times too wide would need over 1e18 runs.
_HOPELESS = 1e7


def _most_runs(runs: int | None, precision: float | None) -> int:
    if precision is None and runs is None:
        raise InputError("A simulation needs to know when to stop.", fix="Give runs, or a precision.")
    if precision is not None and not (isinstance(precision, Real) and float(precision) > 0):
        raise InputError(f"A precision is a number above 0, not {precision!r}.", fix="For ±0.1%, give 0.001.")
    return _NO_CAP if runs is None else whole_number("runs", runs)


def sample(request: Request[Any], verb: Simulate, host: Host) -> Sample:
    job, runs, precision = _job(request), _most_runs(verb.runs, verb.precision), verb.precision
    if request.console is not None:
        from trueodds.consoles.sitting import play_on

        if precision is not None:
            raise InputError("A console's games come round again, so no precision can be promised.", fix="Give runs.")
        generator = generator_for(request)
        sitting = play_on(job, generator, generator.any_seed() if verb.seed is None else verb.seed, runs, host)
        # An endless sitting is a single run, and its intervals speak for that run alone.
        return sitting if sitting.endless else Previews(job).informed(sitting)
    seed = SystemRandom().getrandbits(32) if verb.seed is None else whole_number("seed", verb.seed, least=0)
    games, previews = Games(replace(job, runs=runs)), Previews(job)
    first, counts = range(runs if precision is None else min(runs, _ROUND)), Counter[Any]()
    found = previews.informed(played(games, first, seed, host, counts))
    while precision and (goal := min(runs, _runs_needed(found, float(precision), capped=runs < _NO_CAP))) > found.runs:
        # Longer runs of an endless game take the place of the short ones, which have forgotten less of their start.
        start, counts = (0, Counter()) if found.endless else (found.runs, counts)
        found = previews.informed(played(games, range(start, goal), seed, host, counts))
    return found


def played(games: Games, runs: range, seed: int, host: Host, counts: Counter[Any]) -> Sample:
    """Adds to the `counts` of the runs before these."""
    batches, done = list[Counter[Any]](), runs.start
    for batch in games.batches(runs, seed, host):
        done += batch.total()
        del batch[REJECTED]
        counts.update(batch)
        if games.sampler.endless:
            batches.append(batch)
        host.advanced(done, runs.stop)
    return Sample(counts, done, seed, games.sampler.engine, games.sampler.endless, tuple(batches))


def glance(request: Request[Any], runs: int, host: Host) -> Sample:
    """A few games, for the shape of their outcomes. Nothing is explored for the sake of intervals."""
    return played(Games(_job(request)), range(runs), 0, host, Counter())


def every_seed(request: Request[Any], verb: EverySeed, host: Host) -> Sample:
    from trueodds.consoles import scanning

    generator, job = generator_for(request), _job(request)
    if Outline(request.model).endless:
        raise InputError(
            "The game is endless, so a seed has no one outcome to count.",
            fix="For its long run from one seed, use `simulate` with the console.",
        )
    course = scanning.listed(generator, verb.among, "estimate the odds with `simulate`")
    games = scanning.SeedGames(job, generator, course, host)
    counts = games.counts()
    del counts[REJECTED]
    found = Sample(counts, course.runs, games.seed_of(0), games.engine)
    return Previews(job).informed(found) if generator.varies else found


def generator_for(request: Request[Any]) -> Console:
    if request.console is None:
        raise InputError("Seeds belong to a console's generator.", fix="Name a console.")
    return built_in.console(request.console)


def _job(request: Request[Any]) -> Job:
    if request.repeat != 1 and request.of is None and (fields := Outline(request.model, request.limits).fields):
        raise InputError(
            "Several plays are totalled one field at a time.", fix=f"Pick one with `of` (--of): {', '.join(fields)}."
        )
    return Job(question_of(request), as_chooser(request.strategy), request.limits, request.engine)


def _margin(sample: Sample) -> float:
    """How far the 95% interval reaches: of the mean, of the least sure field, or of the least sure chance."""
    if all(isinstance(outcome, Real) for outcome in sample.counts):
        estimates = [(sample.mean(), sample.mean_interval())]
    elif names := common_fields(sample):
        return max(_margin(field_of(sample, name)) for name in names)
    else:
        estimates = [(sample.pmf(it), sample.pmf_interval(it)) for it, _ in sample.counts.most_common(10)]
    return max(max(value - low, high - value) for value, (low, high) in estimates)


def _runs_needed(sample: Sample, precision: float, *, capped: bool) -> int:
    """Unless the runs are `capped`, a precision that no number of them can reach is refused."""
    if not sample.counts:
        return sample.runs * (10 if sample.runs < _MOST_RUNS_UNMET else 1)
    shortfall = _margin(sample) / precision
    if not shortfall > 1:
        return sample.runs
    if shortfall > _HOPELESS and not capped and sample.kept > 1:
        raise TooLargeError(
            f"No simulation can reach a precision of {precision:g}: "
            f"after {sample.runs:,} runs, the interval reaches {shortfall * precision:.3g} from the estimate.",
            fix="Give a number of runs, a wider precision, or a smaller figure with `of` (--of).",
        )
    # An endless game starts afresh at each round, so few rounds are worth more than a close fit.
    growth = min(shortfall, _MOST_GROWTH) ** 2 * (_SPARE_IF_ENDLESS if sample.endless else _SPARE)
    return _ROUND * math.ceil(sample.runs * min(growth, _MOST_GROWTH) / _ROUND)
