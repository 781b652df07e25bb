"""The host of the Python API and the command line: it watches the memory, and uses every core."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING, Any

from trueodds.host import Estimator, Host, Item, Result
from trueodds.hosts import memory as memories
from trueodds.hosts.bystanders import keep_dask_off_random
from trueodds.hosts.exiting import hasten_exit

if TYPE_CHECKING:
    from concurrent.futures import Executor

#: The seconds of work left that pay for workers. A forked one has nothing to import.
_WORTH_SPAWNING, _WORTH_FORKING = 1.5, 0.3
#: A cluster's size is not known, so these stand for it: for games, unless `workers` is given, and for questions.
_CLUSTER_WORKERS, _MOST_CLUSTER_WORKERS = 16, 250
_TASKS_PER_WORKER = 4
#: Enough for all to end together. A worker is idle between two.
_BATCHES_PER_WORKER = 40


class Computer(Host):
    #: Only then is forking safe, and how the process ends is already seen to.
    owns_process = False

    def __init__(
        self,
        workers: int | None = None,
        executor: Executor | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.workers, self.executor, self._progress, self._asked_workers = workers or cores, executor, progress, workers

    def __reduce__(self) -> tuple[Any, ...]:
        """In a worker, it is that computer, and starts no workers of its own."""
        return Computer, (1,)

    @contextmanager
    def working(self, memory: int, estimator: Estimator | None = None) -> Iterator[None]:
        keep_dask_off_random()
        if not self.owns_process:
            hasten_exit()
        with super().working(memory), memories.ceiling(memory):
            yield

    def memory_in_use(self) -> int:
        return memories.in_use()

    def has_llvm_loaded(self) -> bool:
        return "llvmlite.binding" in sys.modules

    def advanced(self, done: int, total: int) -> None:
        if self._progress:
            self._progress(done, total)

    def threads(self, count: int) -> Executor:
        from concurrent.futures import ThreadPoolExecutor

        context = copy_context()

        def join() -> None:
            for variable, value in context.items():
                variable.set(value)
            memories.include_this_thread()

        return ThreadPoolExecutor(count, initializer=join)

    def map_on_threads(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
        from trueodds.hosts.executors import in_order

        with self.threads(self.workers) as pool:
            yield from in_order(pool, task, items, 2 * self.workers)

    def map_on_processes(
        self, task: Callable[[Item], Result], items: Sequence[Item], *, whole_questions: bool = False
    ) -> Generator[Result, None, None]:
        """Starts workers only once it is clear that they will pay."""
        if self.executor is not None:
            workers = _MOST_CLUSTER_WORKERS if whole_questions else self._asked_workers or _CLUSTER_WORKERS
            yield from _shipped(self.executor, task, items, workers)
            return
        can_share, started = (
            self.workers > 1 and (not whole_questions or (self.owns_process and _can_fork())),
            time.monotonic(),
        )
        worth = _WORTH_FORKING if whole_questions else _WORTH_SPAWNING
        for place, item in enumerate(items):
            # The first item pays for imports, so only the later ones show what the rest will take.
            if place == 1:
                started = time.monotonic()
            seconds_left = (time.monotonic() - started) * (len(items) - place) / max(place - 1, 1)
            if can_share and seconds_left > worth and place < len(items) - 1:
                yield from (self._forked if whole_questions else self._spawned)(task, items[place:])
                return
            yield task(item)

    def _spawned(self, task: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        from trueodds.hosts.workers import WorkerPool

        with WorkerPool(count := min(self.workers, len(items))) as pool:
            yield from _shipped(pool, task, items, count)

    def _forked(self, task: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Workers share the memory. What one fails at is done again here, where its error can be told properly."""
        from trueodds.hosts.workers import WorkerPool

        count = min(self.workers, len(items))
        share = (memories.limit() or sys.maxsize) // count
        size = max(len(items) // (count * _BATCHES_PER_WORKER), 1)
        batches = [items[first : first + size] for first in range(0, len(items), size)]

        def inherited(place: int) -> list[Result]:
            self.workers = 1
            with self.working(share):
                return list(map(task, batches[place]))

        # Another thread may be importing the gauge, and would leave a worker waiting for it.
        self.memory_in_use()
        with WorkerPool(count, inheriting=inherited) as pool:
            futures = [pool.submit_inherited(place) for place in range(len(batches))][::-1]
            for batch in batches:
                yield from map(task, batch) if (future := futures.pop()).exception() else future.result()


def _shipped(
    executor: Executor, task: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    from trueodds.hosts.executors import shipped_out

    if (limit := memories.limit()) is not None:
        task = partial(_under_ceiling, limit, task)
    return shipped_out(executor, task, items, _TASKS_PER_WORKER * workers)


def _under_ceiling(limit: int, task: Callable[[Item], Result], item: Item) -> Result:
    with Computer(1).working(limit):
        return task(item)


def _can_fork() -> bool:
    """Forking is unsafe on macOS, and once a user's Numba code has started threads."""
    return sys.platform == "linux" and not getattr(sys.modules.get("numba.np.ufunc.parallel"), "_is_initialized", False)
