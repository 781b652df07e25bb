"""What is taken from a script as one trial, and a few games of it to see whether it stands."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import field
from functools import cached_property
from typing import Any

from trueodds.engine.python.runner import PythonSampler
from trueodds.errors import InputError, ModelError, Span, TrueOddsError
from trueodds.language.compiler import SAMPLING, Compiler
from trueodds.language.reuse import copies_of
from trueodds.limits import Limits
from trueodds.model import Model, Question
from trueodds.quick_classes import dataclass
from trueodds.scripts.footprints import Footprint, footprint_of_calling
from trueodds.scripts.running.plan import Activity
from trueodds.scripts.trials.stage import Stage
from trueodds.scripts.unknown import DRAW, Skip, UnknownError, facts

_GAMES, _STEPS = 12, 20_000


@dataclass
class Trial:
    stage: Stage
    model: Model
    #: The same, with only what the script is after in its outcome.
    brief: Model
    #: How to name it after the file.
    target: str
    notes: list[str] = field(default_factory=list)
    #: The given names that it takes itself, as parameters or in its own lines.
    takes: Collection[str] = ()

    @cached_property
    def footprint(self) -> Footprint:
        return footprint_of_calling(self.brief.function, self.brief.params)

    @property
    def is_played_through(self) -> bool:
        return isinstance(rehearse(self.brief), list)


@dataclass
class Found:
    """A loop or a call of the script's that is a trial, or would be one but for an error."""

    activity: Activity
    trial: Trial | TrueOddsError


def attempt(activity: Activity, make: Callable[[], Trial]) -> Found:
    try:
        return Found(activity, make())
    except TrueOddsError as error:
        return Found(activity, error)


class OtherTargetsError(InputError, ModelError):
    """It goes with the targets that might do instead, each with what it is. Only those that load are offered."""

    def __init__(self, cause: str, targets: Mapping[str, str], fix: str, span: Span | None = None) -> None:
        super().__init__(cause, span=span, fix=fix)
        self.targets = targets


def rehearse(model: Model) -> list[Any] | TrueOddsError:
    """The outcomes of a few games, or what stops them."""
    for unknown in footprint_of_calling(model.function, model.params).probed.values():
        if not facts(unknown).cause.cure:
            return Skip(facts(unknown)).error
    try:
        compiler = Compiler(copies_of(Question(model)).question, SAMPLING)
        sampler = PythonSampler(compiler, lambda name, options, seen: options[-1], Limits(steps=_STEPS))
        return list(sampler.sample(0, 0, [_GAMES])[0])
    except TrueOddsError as error:
        return error
    except Skip as skip:
        return skip.error


def carries_over(rehearsed: object) -> TrueOddsError | None:
    return rehearsed if isinstance(rehearsed, TrueOddsError) and "carries over" in rehearsed.cause else None


def needs_a_draw(rehearsed: object) -> bool:
    """Whether it stops at a value that the script draws before the trial."""
    return isinstance(rehearsed, UnknownError) and rehearsed.facts.cause.what == DRAW
