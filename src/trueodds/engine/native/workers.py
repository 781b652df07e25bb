"""Runs compiled games, each thread with its own tables."""

from __future__ import annotations

import time
from array import array
from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from trueodds.engine.native import games, lanes, memo
from trueodds.engine.native.assembly import signed
from trueodds.engine.native.games import GameTranslator
from trueodds.engine.native.machine import Callback, Machine, address_of, address_of_callback
from trueodds.engine.native.memo import Memory
from trueodds.engine.native.translator import DONE, UNANSWERED
from trueodds.engine.python import outcomes
from trueodds.limits import Limits

_SECONDS_WORTH_TIMING = 0.005


class Order(NamedTuple):
    key: int
    first: int
    sizes: Sequence[int]
    #: As `games.MARKS`.
    marks: int
    #: Takes each batch once it is whole.
    deliver: Callable[[Counter[Any]], None]


class Halt(NamedTuple):
    """Where the code gave up."""

    #: What it had counted of the batch.
    counts: Counter[Any]
    stop: int
    failure: BaseException | None


class _Worker:
    def __init__(self, compiled: CompiledGames) -> None:
        oracle, self._run = compiled.translator.oracle, compiled.machine.function("run")
        self._outcome = lru_cache(1 << 16)(lambda tag, bits: outcomes.outcome(oracle.interner.decode(tag, bits)))
        self._memory, self._callback = Memory(oracle), Callback(self._collect)
        self._arena = np.zeros(compiled.translator.arena_bytes // 8, np.int64)
        self._memory.frame[memo.CONTEXT] = address_of(self._arena)
        self._lanes = np.zeros(lanes.MEMORY_WORDS + 8, np.int64)
        self._tally = array("q", bytes(8 * games.TALLY_STRIDE << games.TALLY_BITS))
        self._in_use = array("q", bytes(8 * games.MOST_DISTINCT))
        self.task = task = array("q", [0] * games.SLOTS)
        task[games.FRAME], task[games.COLLECT] = self._memory.address, address_of_callback(self._callback)
        task[games.TALLY], task[games.ORDER] = self._tally.buffer_info()[0], self._in_use.buffer_info()[0]

    def play(self, order: Order, in_lanes: bool) -> Halt | None:
        task = self.task
        # A vector that straddles two cache lines is slow.
        task[games.LANES] = (address_of(self._lanes) + 63) & -64 if in_lanes else 0
        task[games.KEY], task[games.MARKS] = signed(order.key), signed(order.marks)
        task[games.INDEX], task[games.LEFT] = order.first, order.sizes[0]
        self._sizes, self._deliver, self._counts = deque(order.sizes[1:]), order.deliver, Counter[Any]()
        self._failure: BaseException | None = None
        stop = self._run(task.buffer_info()[0])
        if self._failure is not None:
            raise self._failure
        self._empty_tally()
        failure = self._memory.take_failure() if stop == UNANSWERED else None
        return None if stop == DONE else Halt(self._counts, stop, failure)

    def _collect(self) -> None:
        try:
            self._empty_tally()
            if not self.task[games.LEFT]:
                self._deliver(self._counts)
                self._counts = Counter()
                self.task[games.LEFT] = self._sizes.popleft() if self._sizes else 0
        except BaseException as failure:
            self._failure, self.task[games.LEFT] = failure, 0

    def _empty_tally(self) -> None:
        tally, counts = self._tally, self._counts
        for place in self._in_use[: self.task[games.DISTINCT]]:
            start = place * games.TALLY_STRIDE
            outcome = self._outcome(tally[start], tally[start + 1])
            counts[outcome] = counts.get(outcome, 0) + tally[start + 2]
            tally[start] = tally[start + 2] = 0
        self.task[games.DISTINCT] = 0


class CompiledGames:
    def __init__(self, translator: GameTranslator, limits: Limits, level: int) -> None:
        self.translator = translator
        self.translator.oracle.most_memory = limits.memory
        self.machine = Machine(translator.module, level, vectorising=translator.has_lanes)
        #: Seconds a game, with lanes and without. The games are the same, so the clock may choose.
        self._paces = {True: 0.0, False: 0.0} if translator.has_lanes else {False: 0.0}
        self._idle: list[_Worker] = []

    def play(self, order: Order, cancelled: array[int]) -> Halt | None:
        """Stops soon after `cancelled[0]` is set."""
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = _Worker(self)
        worker.task[games.CANCELLED] = cancelled.buffer_info()[0]
        in_lanes, started = min(self._paces, key=self._paces.__getitem__), time.thread_time()
        halt = worker.play(order, in_lanes)
        if halt is None and (seconds := time.thread_time() - started) > _SECONDS_WORTH_TIMING:
            self._paces[in_lanes] = seconds / sum(order.sizes)
        self._idle.append(worker)
        return halt
