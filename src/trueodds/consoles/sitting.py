"""Games played one after another from a single seed, as they would be on the console."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from trueodds.consoles.console import Console
from trueodds.consoles.draws import from_seed, steps_taken
from trueodds.engine.python.runner import REJECTED
from trueodds.engine.samplers import Job
from trueodds.host import Host
from trueodds.language.compiler import SAMPLING, Compiler
from trueodds.results.sample import Sample

_BATCHES = 20
_MEASURED_GAMES = 200
#: Enough to find any cycle of a 16-bit generator.
_MOST_FOLLOWED_STEPS = 2**17


@dataclass(frozen=True)
class ConsoleSample(Sample):
    #: About how many times the games went round the generator's cycle, and how many states that has.
    laps: float = 0.0
    period: int = 0

    def _widened(self, value: float, low: float, high: float) -> tuple[float, float]:
        """A second lap meets the same numbers, and so is worth nothing."""
        if self.laps <= 1:
            return low, high
        factor = math.sqrt(self.laps)
        return value - (value - low) * factor, value + (high - value) * factor


def play_on(job: Job, generator: Console, seed: int, runs: int, host: Host) -> ConsoleSample:
    """Each game needs the state that the one before left, so the work cannot be shared out."""
    endless = Compiler(job.question, SAMPLING).compile().endless
    question = replace(job.question, console=from_seed(generator, seed, chained=True))
    sampler = replace(job, question=question, runs=runs).sampler()
    sizes = [size for batch in range(_BATCHES) if (size := (runs + batch) // _BATCHES)]
    counts, batches, done = Counter[Any](), [], 0
    for batch in sampler.sample(seed, 0, sizes):
        done += batch.total()
        del batch[REJECTED]
        counts.update(batch)
        batches.append(batch)
        host.advanced(done, runs)
    measured = min(runs, _MEASURED_GAMES)
    counting = replace(job, question=replace(question, of=steps_taken, given=(), repeat=1), engine="python")
    steps = max(next(iter(counting.sampler().sample(seed, 0, [measured])))) / measured * runs * question.repeat
    period = _period(generator, seed, min(3 * math.ceil(steps), _MOST_FOLLOWED_STEPS))
    stretches = tuple(batches) if endless else ()
    return ConsoleSample(counts, runs, seed, sampler.engine, endless, stretches, steps / period, period)


def _period(generator: Console, seed: int, most_steps: int) -> int:
    """A poor seed may lead to a short cycle, which Brent's method finds. Otherwise all states are taken to be on it."""
    states = generator.distinct.stop - generator.distinct.start
    mark = state = generator.state_of(seed)
    marked_at = 0
    for taken in range(1, most_steps + 1):
        state = generator.step(state)
        if state == mark:
            return min(taken - marked_at, states)
        if taken > 2 * marked_at:
            mark, marked_at = state, taken
    return states
