"""The part of a `Distribution` that works only when asked, lets threads take turns, and has each answer checked."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Concatenate, ParamSpec, Protocol, Self, TypeVar

from trueodds.chain import Explorer
from trueodds.model import Selector
from trueodds.results.exploration import Exploration
from trueodds.results.resolving import Resolver
from trueodds.solve.solved import Solved

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
Result = TypeVar("Result", bound="LazyResult")


class Source(Protocol):
    """A question that can vouch for its answers."""

    def explorer(self, conditions: tuple[Selector, ...]) -> Explorer: ...

    def kept(self, condition: Selector) -> Selector:
        """The condition as it stands now."""

    def second_try(self, conditions: tuple[Selector, ...], explorer: Explorer, answer: Solved) -> Source | None:
        """What to solve instead, if this answer is in doubt."""

    def working(self, conditions: tuple[Selector, ...]) -> Callable[[], AbstractContextManager[None]]:
        """What goes round all work on the question, which is done long after it was asked."""

    def trying(self) -> AbstractContextManager[None]:
        """Words the errors of an answer that has yet to pass the check."""


class LazyResult:
    def __init__(
        self,
        explore: Callable[[tuple[Selector, ...]], Explorer],
        *,
        exact: bool | None,
        conditions: tuple[Selector, ...] = (),
        source: Source | None = None,
    ) -> None:
        self._exact, self._conditions, self._lock = exact, conditions, threading.RLock()
        self._start(explore, source)

    def _start(self, explore: Callable[[tuple[Selector, ...]], Explorer], source: Source | None) -> None:
        self._explore, self._source = explore, source
        self._working = source.working(self._conditions) if source else nullcontext
        self._exploration = Exploration(
            functools.partial(explore, self._conditions), self._exact, bool(self._conditions)
        )
        self._resolver = Resolver(self._exploration, self._exact)
        self._checked: Solved | None = None
        self._unrounded: Self | None = None

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock, self._working():
            yield

    def _vouched(self, work: Callable[[], Answer]) -> Answer:
        """The check comes after the work, so that it can use what was explored and solved."""
        with self._turn():
            while True:
                with self._source.trying() if self._source and not self._checked else nullcontext():
                    answer = work()
                if self._source is None or (solved := self._exploration.solved) is self._checked:
                    return answer
                if (other := self._source.second_try(self._conditions, self._exploration.explorer, solved)) is None:
                    self._checked = solved
                    return answer
                self._start(other.explorer, other)

    def _plain_class(self) -> Any:
        """That of a result which goes by the chain that it is given."""
        return type(self)

    def _for_averages(self) -> Self | None:
        """Averages do not see the rounding that may keep a total of floats from closing."""
        chain = self._exploration.solved.chain
        if chain.frontier and (explorer := chain.unrounded) and self._unrounded is None:
            self._unrounded = self._plain_class()(
                lambda _: explorer(), exact=self._exact, conditions=self._conditions, source=self._source
            )
        return self._unrounded


def vouched(
    method: Callable[Concatenate[Result, Arguments], Answer],
) -> Callable[Concatenate[Result, Arguments], Answer]:
    @functools.wraps(method)
    def answering(self: Result, /, *args: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        return self._vouched(functools.partial(method, self, *args, **keywords))

    return answering
