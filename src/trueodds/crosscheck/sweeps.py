"""A sweep asks one question at many settings, and only the first is cross-checked."""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import field
from operator import call

from trueodds.errors import TrueOddsError
from trueodds.host import Host, Result
from trueodds.language.reuse import compiled_once
from trueodds.quick_classes import dataclass


@dataclass
class Sweep:
    #: The questions that have agreed with their games, whatever the setting; or whether another process checks them.
    passed: set[Hashable] = field(default_factory=set)
    checked_elsewhere: bool = False
    #: After one disagreement, every setting is checked.
    in_doubt: bool = False

    def spares(self, question: Hashable) -> bool:
        return not self.in_doubt and (self.checked_elsewhere or question in self.passed)


current: ContextVar[Sweep | None] = ContextVar("sweep", default=None)


@contextmanager
def checked_once(sweep: Sweep | None = None) -> Iterator[None]:
    """Its model is compiled once, too."""
    token = current.set(sweep or current.get() or Sweep())
    try:
        with compiled_once():
            yield
    finally:
        current.reset(token)


@contextmanager
def each_checked() -> Iterator[None]:
    """For questions about different models, within a command that is otherwise one sweep."""
    token = current.set(None)
    try:
        yield
    finally:
        current.reset(token)


def swept(host: Host, settings: Sequence[Callable[[], Result]], name: Callable[[int], str]) -> list[Result]:
    """Each setting's answer. An error says at which it arose, by the `name` of its place."""
    results: list[Result] = []
    try:
        with checked_once(), closing(_answers(host, settings)) as answers:
            host.advanced(0, len(settings))
            for answer in answers:
                results.append(answer)
                host.advanced(len(results), len(settings))
    except TrueOddsError as error:
        error.cause = f"With {name(len(results))}: {error.cause}"
        raise
    return results


def _answers(host: Host, settings: Sequence[Callable[[], Result]]) -> Generator[Result, None, None]:
    """An executor's workers check the first setting alone. If that raises a doubt, the rest are done again."""
    if host.executor is None:
        yield from host.map_on_processes(call, settings, whole_questions=True)
        return
    with closing(host.map_on_processes(_at_setting, list(enumerate(settings)), whole_questions=True)) as answers:
        for answer, in_doubt in answers:
            yield answer
            if in_doubt:
                break
        else:
            return
    yield from host.map_on_processes(call, settings[1:], whole_questions=True)


def _at_setting(numbered: tuple[int, Callable[[], Result]]) -> tuple[Result, bool]:
    with checked_once(sweep := Sweep(checked_elsewhere=numbered[0] > 0)):
        return numbered[1](), sweep.in_doubt
