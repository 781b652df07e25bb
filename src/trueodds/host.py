"""All that the surroundings give a question: memory, parallel work, progress and cancelling."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")

OBJECTS_BETWEEN_COLLECTIONS = 100_000
_MANY_MODULES = 10
#: Python 3.12 freezes a few hundred by itself, and `gc.freeze()` some thousands at least.
_MOST_FROZEN_BY_PYTHON = 1_000

#: Samples the question at hand for about this many seconds, and says what that shows.
Estimator = Callable[[float], str | None]


class Host:
    """The least that any surroundings give, as a browser does: one thread, and no gauge of memory.

    `hosts.computer.Computer` gives the rest. To cancel the work, raise KeyboardInterrupt in `advanced` or `explored`.
    """

    workers = 1
    #: Where a user wants the work shared out, such as on a cluster.
    executor: Executor | None = None

    @contextmanager
    def working(self, memory: int, estimator: Estimator | None = None) -> Iterator[None]:
        """Goes round all work, which may take `memory` megabytes. The engines then find this as `current_host()`."""
        token = _current.set(self)
        try:
            with collecting_seldom():
                yield
        finally:
            _current.reset(token)

    def memory_in_use(self) -> int:
        """In megabytes."""
        return 0

    def has_llvm_loaded(self) -> bool:
        """Whether machine code can be had without the wait for its compiler to load."""
        return False

    def advanced(self, done: int, total: int) -> None:
        """Hears how many games, seeds or settings are done."""

    def trying(self, setting: Mapping[str, object]) -> None:
        """Hears which parameters a search of unknown length has come to."""

    def explored(self, states: int) -> None:
        """Hears, a few times a second, how many states an explorer has found."""

    def threads(self, count: int) -> Executor:
        """A pool for machine code, which runs without Python's lock. Whatever can load that has threads."""
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(count, initializer=_current.set, initargs=(self,))

    def map_on_threads(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
        """For work in machine code. The results come in order."""
        yield from map(task, items)

    def map_on_processes(
        self, task: Callable[[Item], Result], items: Sequence[Item], *, whole_questions: bool = False
    ) -> Generator[Result, None, None]:
        """For work in Python. The results come in order.

        A worker keeps its copy of the task, and gets one of each item, so a user's code is in only one of the two.
        `whole_questions` are few and slow. On this computer, copying them would not pay: workers inherit them, or there
        are none.
        """
        yield from map(task, items)


_current: ContextVar[Host] = ContextVar("host")
_BARE = Host()


def current_host() -> Host:
    return _current.get(_BARE)


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Importing and exploring make objects that last. Looking for cycles as often as Python does takes an eighth."""
    usual, modules = gc.get_threshold(), len(sys.modules)
    if is_often := 0 < usual[0] < OBJECTS_BETWEEN_COLLECTIONS:
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if len(sys.modules) >= modules + _MANY_MODULES and gc.isenabled() and usual[0]:
            _make_all_old()
        if is_often:
            gc.set_threshold(*usual)


def _make_all_old() -> None:
    """In one step. The next collections would go through every object twice to do that."""
    if not has_frozen_objects():
        gc.freeze()
        gc.unfreeze()


def has_frozen_objects() -> bool:
    """Whether the user has called `gc.freeze()`."""
    return gc.get_freeze_count() > _MOST_FROZEN_BY_PYTHON


@contextmanager
def collection_paused() -> Iterator[None]:
    """Solvers make millions of containers and no cycles, and looking for cycles can take a third of their time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            if gc.get_count()[0] > OBJECTS_BETWEEN_COLLECTIONS:
                _make_all_old()
            gc.enable()
