"""The two main questions: what are the odds, and what does a simulation say?"""

from __future__ import annotations

import secrets
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from trueodds import engine as engines
from trueodds.api.models import ModelLike, Params, ready
from trueodds.chain import Explorer
from trueodds.decision import Chooser, as_chooser
from trueodds.errors import InputError
from trueodds.limits import Limits
from trueodds.model import Question, Selector
from trueodds.results.distribution import Distribution
from trueodds.results.sample import Sample

StrategyLike = Chooser | Mapping[str, Any] | None


def whole_number(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def question_for(
    model: ModelLike, params: Params, of: Selector | None, given: Sequence[Selector] = (), repeat: int = 1
) -> Question:
    for selector in (*([] if of is None else [of]), *given):
        if not isinstance(selector, str) and not callable(selector):
            raise InputError(f"Give a field's name, an expression or a function of the outcome, not {selector!r}.")
    return Question(ready(model, params), of, tuple(given), whole_number("repeat", repeat))


def limits_for(limits: Limits | None, max_states: int | None) -> Limits:
    limits = limits or Limits()
    return limits if max_states is None else replace(limits, states=whole_number("max_states", max_states))


def odds(
    model: ModelLike,
    params: Params = None,
    *,
    of: Selector | None = None,
    strategy: StrategyLike = None,
    exact: bool | None = None,
    engine: str = "auto",
    max_states: int | None = None,
    repeat: int = 1,
    limits: Limits | None = None,
) -> Distribution:
    """The distribution of the model's outcome, or of the part of it that `of` picks.

    `exact=True` gives fractions, `False` floats, and None fractions wherever they are quick.
    """
    question = question_for(model, params, of, repeat=repeat)
    chooser, limits = as_chooser(strategy), limits_for(limits, max_states)
    engines.check_engine(engine)

    def explore(conditions: tuple[Selector, ...]) -> Explorer:
        return engines.explorer(replace(question, given=conditions), chooser=chooser, engine=engine, limits=limits)

    return Distribution(explore, exact=exact)


def simulate(
    model: ModelLike,
    params: Params = None,
    *,
    runs: int,
    seed: int | None = None,
    of: Selector | None = None,
    strategy: StrategyLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    engine: str = "auto",
    given: Selector | Sequence[Selector] | None = None,
    repeat: int = 1,
    limits: Limits | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Sample:
    """Plays `runs` games, or that many yields of an endless one. One seed gives one sample, whatever the workers."""
    from trueodds.engine.python.runner import REJECTED
    from trueodds.engine.sampling import Job, sample_batches

    conditions = [given] if isinstance(given, str) or callable(given) else given or ()
    job = Job(question_for(model, params, of, conditions, repeat), as_chooser(strategy), limits or Limits())
    runs = whole_number("runs", runs)
    seed = secrets.randbits(32) if seed is None else whole_number("seed", seed, least=0)
    workers = None if workers is None else whole_number("workers", workers)
    engines.check_engine(engine)
    sampler = job.sampler()
    counts, batches, done = Counter[Any](), [], 0
    for batch in sample_batches(job, sampler, runs, seed, workers, executor):
        done += batch.total()
        del batch[REJECTED]
        counts.update(batch)
        if sampler.endless:
            batches.append(batch)
        if progress:
            progress(done, runs)
    return Sample(counts, runs, seed, sampler.engine, sampler.endless, tuple(batches))
