"""The command line's host: in a terminal, it shows how far the work is and a running estimate of the answer."""

from __future__ import annotations

import math
import os
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO

from trueodds.cli.terminal import status, tell
from trueodds.errors import abridged
from trueodds.host import Estimator
from trueodds.hosts.computer import Computer
from trueodds.present.values import settings

#: A question that is answered sooner shows nothing. Sampling starts at half of it.
_QUIET_SECONDS = 0.8
_REDRAW_SECONDS = 0.2
_PATIENT_SECONDS, _PIPED_SAMPLING_SECONDS = 1.8, 0.4
_SAMPLING_SECONDS = (0.05, 1.0, 4.0)


class OutOfPatience(KeyboardInterrupt):
    """Cancels exact work, as Ctrl-C would."""


class Terminal(Computer):
    owns_process = True

    def __init__(self, workers: int | None) -> None:
        super().__init__(workers)
        self._started, self._finished = time.monotonic(), threading.Event()
        self._states, self._is_watched = 0, False
        #: When a count of games or settings began, how many are done, and of how many.
        self._count: tuple[float, int, int] | None = None
        #: How many settings a search has tried, and the latest.
        self._search: tuple[int, Mapping[str, object]] = (0, {})
        self._estimator: Estimator | None = None
        self._estimate: tuple[Estimator, str] | None = None
        self._deadline = math.inf

    @contextmanager
    def patient_for(self, seconds: float) -> Iterator[None]:
        """They are of processor time, so a busy computer gives the same answer as an idle one."""
        self._deadline = time.process_time() + seconds
        try:
            yield
        finally:
            self._deadline = math.inf

    @contextmanager
    def showing(self) -> Iterator[Terminal]:
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            status.open()
            for work in (self._draw, self._sample):
                threading.Thread(target=work, name="trueodds progress", daemon=True).start()
        try:
            yield self
        finally:
            with status.hidden():
                self._finished.set()

    def break_silence(self) -> None:
        """Where nothing shows progress, a slow question says so once, and then what a sample gives."""
        if not sys.stderr.isatty() and not self._is_watched:
            self._is_watched = True
            # Loading a script points `sys.stderr` elsewhere for a while.
            threading.Thread(target=self._tell_once, args=[sys.stderr], name="trueodds progress", daemon=True).start()

    def _tell_once(self, stream: TextIO) -> None:
        if self._finished.wait(self._started + _PATIENT_SECONDS - time.monotonic()):
            return
        tell("Still working out the exact odds.", stream)
        threading.Thread(target=self._sample, args=[[_PIPED_SAMPLING_SECONDS]], daemon=True).start()
        while not self._finished.wait(_REDRAW_SECONDS):
            if self._estimate:
                return tell(self._estimate[1], stream)

    @contextmanager
    def working(self, memory: int, estimator: Estimator | None = None) -> Iterator[None]:
        outer, self._estimator = self._estimator, estimator or self._estimator
        try:
            with super().working(memory):
                yield
        finally:
            self._estimator = outer

    def advanced(self, done: int, total: int) -> None:
        self._count = (
            (self._count[0] if self._count and done else time.monotonic(), done, total) if done < total else None
        )
        self._states = 0

    def trying(self, setting: Mapping[str, object]) -> None:
        self._search, self._states = (self._search[0] + 1, setting), 0

    def explored(self, states: int) -> None:
        self._states = states
        if time.process_time() > self._deadline:
            raise OutOfPatience

    @property
    def _is_at_first_setting(self) -> bool:
        """Later ones get no estimate: the first has shown that the model can be solved."""
        return self._search[0] <= 1 and not (self._count or (0, 0))[1]

    def _draw(self) -> None:
        pause = _QUIET_SECONDS
        while not self._finished.wait(pause):
            pause, now = _REDRAW_SECONDS, time.monotonic()
            text = f"Working for {now - self._started:.0f} s" + f", {self._states:,} states" * bool(self._states)
            if count := self._count:
                since, done, total = count
                left = (
                    f", about {(now - since) * (total - done) / done:,.0f} s left" if done and now > since + 1 else ""
                )
                text += f": {done:,} of {total:,} done{left}"
            tried, setting = self._search
            text += f": setting {tried:,}, {abridged(settings(setting), 40)}" if tried else ""
            known, estimate = self._estimate, []
            if known and self._is_at_first_setting and self._estimator in (None, known[0]):
                estimate = ["For the first setting: " * bool(count or tried) + known[1]]
            status.show([f"{text}. Ctrl-C stops.", *estimate], unless=self._finished.is_set)

    def _sample(self, seconds: Sequence[float] = _SAMPLING_SECONDS) -> None:
        """In a process of its own, where it neither waits for the exact work nor sets off that work's tripwires."""
        sampled, pause = None, _QUIET_SECONDS / 2
        while not self._finished.wait(pause):
            pause, estimator = _REDRAW_SECONDS, self._estimator
            if estimator is None or estimator == sampled or not self._is_at_first_setting:
                continue
            from trueodds.hosts.executors import shipped_out
            from trueodds.hosts.workers import WorkerPool

            sampled = estimator
            # A model that cannot be sent or sampled just has no estimate.
            with suppress(Exception), WorkerPool(1) as pool:
                for words in shipped_out(pool, estimator, seconds, ahead=1):
                    self._estimate = (estimator, words) if words else None
                    if not words or self._finished.is_set() or self._estimator not in (None, estimator):
                        break
