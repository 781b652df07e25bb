"""A brief simulation, so that a question which is slow or too large still gives a number."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING

from trueodds.decision import Chooser
from trueodds.errors import TooLargeError, abridged
from trueodds.host import Host
from trueodds.limits import Limits
from trueodds.model import Question
from trueodds.program.sizes import OutOfMemoryError
from trueodds.quick_classes import dataclass

if TYPE_CHECKING:
    from trueodds.results.sample import Sample

_SECONDS_FOR_A_REFUSAL = 0.5
_FEWEST_RUNS, _MOST_RUNS = 20, 1_000_000
_FIRST_STEPS = 10_000
_GROWTH = 10


@dataclass(frozen=True)
class Estimating:
    question: Question
    chooser: Chooser | None
    limits: Limits
    host: Host
    #: For a question of best play, which has no strategy yet: 1 if the mean is to be high, and -1 if low.
    aim: int | None = None

    @contextmanager
    def working(self) -> Iterator[None]:
        """Goes round the exact work. Our own code catches many refusals, so one is sampled only when it is read."""
        try:
            with self.host.working(self.limits.memory, self.words):
                yield
        except TooLargeError as error:
            if not isinstance(error, OutOfMemoryError):
                error.estimator = self.estimate
            raise

    def words(self, seconds: float) -> str | None:
        return self.estimate(seconds)[1]

    def estimate(self, seconds: float = _SECONDS_FOR_A_REFUSAL) -> tuple[Sample | None, str | None]:
        """Nothing, if any game fails or is too long: the others alone would give a biased figure."""
        with suppress(Exception), self.host.working(self.limits.memory):
            name = self.question.of if isinstance(self.question.of, str) else "result"
            if self.aim is None:
                sample = self._sample(self.chooser, seconds)
                return sample, _gist(sample, name)
            from trueodds.request.simple_rules import good_rule

            sample = self._sample(rule := good_rule(self.question, self.limits, self.aim, seconds), seconds)
            if not rule.offers:
                return sample, _gist(sample, name)
            return sample, f"{_gist(sample, name, f' of a simple rule ({rule})')} Best play does at least as well."
        return None, None

    def _sample(self, chooser: Chooser | None, seconds: float) -> Sample:
        """A game cannot be stopped by the clock, so the steps allowed in one grow only while time is left."""
        from trueodds.engine.samplers import Job
        from trueodds.engine.sampling import Games
        from trueodds.request.previews import Previews
        from trueodds.request.simulating import played

        job = Job(self.question, chooser, replace(self.limits, steps=min(self.limits.steps, _FIRST_STEPS)))
        games, runs, most_games_fit = Games(job), _FEWEST_RUNS, False
        while True:
            _, started = games.sampler, time.monotonic()
            try:
                sample = played(games, range(runs), 0, Host(), Counter())
            except TooLargeError:
                has_time = most_games_fit or time.monotonic() - started < seconds / 4
                if (steps := _GROWTH * job.limits.steps) > self.limits.steps or not has_time:
                    raise
                games, most_games_fit = Games(job := replace(job, limits=replace(job.limits, steps=steps))), False
                continue
            room, most_games_fit = seconds / max(time.monotonic() - started, 1e-6), True
            if room < 2 or runs >= _MOST_RUNS:
                return Previews(job).informed(sample)
            runs = min(runs * min(int(room), _GROWTH), _MOST_RUNS)


def _gist(sample: Sample, name: str, player: str = "") -> str:
    """The headline figure: a mean, the chance of True, or that of the commonest outcome."""
    from trueodds.results.sample import common_fields, field_of

    if fields := common_fields(sample):
        sample, name = field_of(sample, fields[0]), fields[0]
    is_truth = all(isinstance(outcome, bool) for outcome in sample.counts)
    if not is_truth and all(isinstance(outcome, Real) for outcome in sample.counts):
        what, figures = f"mean {abridged(name, 30)}", [f"{it:,.5g}" for it in (sample.mean(), *sample.mean_interval())]
    else:
        outcome = True if is_truth else sample.counts.most_common(1)[0][0]
        share = sample.pmf(outcome)
        what = abridged(name if is_truth and name != "result" else f"{name} is {outcome!r}", 30)
        figures = [f"{100 * it:.{7 if it > 0.999 else 4}g}%" for it in (share, *sample.pmf_interval(outcome))]
        figures[0] = {0.0: "none seen", 1.0: "all seen"}.get(share, figures[0])
    played = f"{sample.kept:,} {'rounds' if sample.endless else 'games'}{player}"
    return "Sampled from {}, {}: {} (95% interval {} to {}).".format(played, what, *figures)
