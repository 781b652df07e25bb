"""Scans seeds: the order in which they are met, and a game from each, on as many cores as are worth it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

from trueodds.chain import Chain, Outcome
from trueodds.consoles.console import Console
from trueodds.consoles.draws import state_now, wiring
from trueodds.consoles.windows import Find
from trueodds.engine.samplers import Job
from trueodds.engine.sampling import Games
from trueodds.errors import InputError, ModelError, TooLargeError
from trueodds.host import Host
from trueodds.limits import whole_number
from trueodds.program.ranges import ANYTHING, Results
from trueodds.results.sample import Sample

#: About an hour, for a small game on a few cores.
MOST_SEEDS = 2**36
#: A generator that cannot leap is stepped through the whole wait beforehand.
#: These are the states kept on the way, few enough for a table in machine code. Each run walks on from one.
_CHECKPOINTS = 16_384
#: Never fitted to the clock, so that steps which vary are drawn alike whatever the workers.
_PYTHON_CHUNK = 2**12


@dataclass(frozen=True)
class Course:
    runs: int
    #: In the model language: from the number of a run to its state.
    start: Callable[[int], int]
    #: Where the runs go round the generator's cycle a frame at a time: how many make one lap. The next is a step on.
    lap: int | None = None


def listed(generator: Console, among: range | None, instead: str) -> Course:
    """The seeds in ascending order. `instead` says what else to try if they are too many."""
    if among is not None and (not isinstance(among, range) or not among or among.step < 0):
        raise InputError(f"The seeds to try cannot be {among!r}.", fix="Give a range that goes upwards: 0..0xFFFF.")
    seeds = generator.distinct if among is None else among
    for end in (seeds[0], seeds[-1]):
        generator.state_of(end)
    first, stride, scramble = seeds.start, seeds.step, generator.scramble
    runs = (seeds[-1] - first) // stride + 1
    _require_few(runs, f"seeds of {generator.name}", f"Take some of them, as in --among 0..0xFFFFFF, or {instead}.")
    if first not in generator.seeds or seeds[-1] not in generator.seeds:
        stop = generator.seeds.stop
        first, stride = first % stop, stride % stop
        return Course(runs, lambda index: (first + index * stride) % stop ^ scramble)
    return Course(runs, lambda index: (first + index * stride) ^ scramble)


def waits(generator: Console, seed: int, frames: int, per_frame: int) -> Course:
    """The generator after waiting 0, 1, 2, ... frames from that seed."""
    origin, frames = generator.state_of(seed), whole_number("The number of frames to try", frames, 1)
    _require_few(frames, "waits", "Give fewer with --within.")
    if generator.leaping is not None:
        leap = generator.leaping.repeated(per_frame).leaper()
        return Course(frames, lambda index: leap(origin, index))
    generator.require_walkable(frames * per_frame, "Give fewer with --within, and go on from a later seed.")
    stride, walk = -(-frames // _CHECKPOINTS), generator.leaper()
    states = tuple(accumulate([stride * per_frame] * ((frames - 1) // stride), walk, initial=origin))
    return Course(frames, lambda index: walk(states[index // stride], index % stride * per_frame))


def circling(generator: Console, per_frame: int) -> Course | None:
    """Every seed, in the order in which waiting meets them, if one cycle passes through all."""
    first, stop = generator.distinct.start, generator.distinct.stop
    if generator.leaping is None or stop > MOST_SEEDS or not generator.leaping.passes_through_all(generator.distinct):
        return None
    # With two steps to a frame and an even period, waiting never gets from an odd step to an even one.
    lap = (stop - first) // math.gcd(per_frame, stop - first)
    leap, leap_frames = generator.leaper(), generator.leaping.repeated(per_frame).leaper()
    return Course(stop - first, lambda index: leap_frames(leap(first, index // lap), index % lap) % stop, lap)


def _require_few(runs: int, what: str, fix: str) -> None:
    if runs > MOST_SEEDS:
        raise TooLargeError(f"The {_size(runs)} {what} are too many to try: the limit is {_size(MOST_SEEDS)}.", fix=fix)


def _size(count: int) -> str:
    return f"2^{count.bit_length() - 1}" if count.bit_count() == 1 else f"{count:,}"


class SeedGames:
    def __init__(self, job: Job, generator: Console, course: Course, host: Host) -> None:
        self._generator, self._course, self._host = generator, course, host
        start, runs = course.start, course.runs
        # The games that try out the native engine may be more than the course has.
        wired = wiring(generator, lambda index: start(index if index < runs else 0))
        job = replace(job, question=replace(job.question, console=wired), runs=runs)
        try:
            self._games = Games(job)
            self._sampler = self._games.sampler
        except ModelError:
            # One of those games failed. The scan itself will meet it, and name its seed.
            self._games = Games(replace(job, engine="python"))
            self._sampler = self._games.sampler

    @property
    def engine(self) -> str:
        return self._sampler.engine

    def seed_of(self, index: int) -> int:
        return self._course.start(index) ^ self._generator.scramble

    def counts(self) -> Counter[Any]:
        counts = Counter[Any]()
        for part in self._results("scan"):
            counts.update(part)
        return counts

    def marks(self) -> Iterator[bytes]:
        return self._results("marks")

    def _results(self, method: str) -> Iterator[Any]:
        runs, size, done = self._course.runs, getattr(self._sampler, "piece", _PYTHON_CHUNK), 0
        try:
            for result in self._games.shared_out(
                partial(_played, method, size, runs), range(0, runs, size), self._host
            ):
                yield result
                done = min(done + size, runs)
                self._host.advanced(done, runs)
        except (ModelError, TooLargeError) as error:
            if (index := self._first_failure(done, min(done + size, runs))) is not None:
                error.cause = f"From the seed {self._generator.hex(self.seed_of(index))}: {error.cause}"
            raise

    def _first_failure(self, start: int, stop: int) -> int | None:
        """Goes forwards in ever smaller strides, since a game that fails may be slow to."""
        while stop - start > 1:
            stride = max((stop - start) // 256, 1)
            for first in range(start, stop, stride):
                try:
                    self._sampler.scan(first, last := min(first + stride, stop))
                except (ModelError, TooLargeError):
                    start, stop = first, last
                    break
            else:
                return None
        return start


def _played(method: str, size: int, runs: int, games: Games, start: int) -> Any:
    return getattr(games.sampler, method)(start, min(start + size, runs))


class Census:
    """The outcomes of every seed as a chain of one state, which gives a `Distribution` of them."""

    results = Results(ANYTHING, ANYTHING, ANYTHING)

    def __init__(self, sample: Sample) -> None:
        self.engine = sample.engine
        ends = [(Outcome(value), count) for value, count in sample.counts.items()]
        if rejected := sample.runs - sample.counts.total():
            ends.append((Outcome(None, kept=False), rejected))
        outcomes, weights = zip(*ends, strict=True)
        self._chain = Chain([0, len(ends)], [~place for place in range(len(ends))], weights, [sample.runs], outcomes)

    def explore(self, states: int | None = None) -> Chain:
        return self._chain

    def variables(self, state: int) -> Mapping[str, Hashable]:
        return {}


def with_ends(job: Job, generator: Console, finds: list[Find], knows_high_bits: bool) -> list[Find]:
    states = tuple(generator.state_of(find.seed) for find in finds)
    question = replace(job.question, of=state_now, console=wiring(generator, lambda index: states[index]))
    sampler = replace(job, question=question, engine="python").sampler()
    ends = [next(iter(sampler.scan(index, index + 1))) for index in range(len(finds))]
    known = (generator.seeds if knows_high_bits else generator.distinct).stop
    return [replace(find, after=end % known ^ generator.scramble) for find, end in zip(finds, ends, strict=True)]
