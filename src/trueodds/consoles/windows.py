"""Picks what to show from a scan's marks, which come a chunk at a time: one byte a run, 1 where it matched."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, compress


@dataclass(frozen=True)
class Find:
    #: The generator just before the game's first draw.
    seed: int
    #: How many frames in a row match, from this one on. None where windows were not looked for.
    width: int | None = None
    #: The wait from the given seed, if one was given.
    frames: int | None = None
    steps: int | None = None
    #: For observed results, the generator just after the last of them.
    after: int | None = None


@dataclass(frozen=True)
class Search:
    finds: list[Find]
    #: How many seeds or waits matched, of how many that were tried, and how many there were to try.
    matches: int
    tried: int
    total: int
    engine: str


class Stopped(KeyboardInterrupt):
    """Ctrl-C, carrying what had been found by then."""

    def __init__(self, search: Search) -> None:
        self.search = search


#: The number of its first run, and how many frames in a row match; None where that was not looked for.
Window = tuple[int, int | None]


class FirstMatches:
    def __init__(self, top: int) -> None:
        self._top, self._position = top, 0
        self._found: list[Window] = []

    def feed(self, marks: bytes) -> None:
        place = -1
        while len(self._found) < self._top and (place := marks.find(1, place + 1)) >= 0:
            self._found.append((self._position + place, None))
        self._position += len(marks)

    def picked(self) -> list[Window]:
        return self._found


class Windows:
    """Unbroken stretches of matches: the widest, or the earliest. One may go round the end of a lap."""

    def __init__(self, top: int, lap: int | None, earliest: bool) -> None:
        self._top, self._lap, self._earliest = top, lap, earliest
        #: A heap of (rank, minus the start, width), with the worst on top.
        self._best: list[tuple[int, int, int]] = []
        self._position = 0
        #: The matches at the end of what was fed, and those at the start of this lap, which its end may yet join.
        self._tail = self._head = 0

    def feed(self, marks: bytes) -> None:
        if self._lap is None:
            self._scan(marks)
            return
        place = 0
        while place < len(marks):
            room = self._lap - self._position % self._lap
            self._scan(marks[place : place + room])
            place += room
            if self._position % self._lap == 0:
                self._offer(self._position - (self._tail or self._lap), self._tail + self._head)
                self._tail = self._head = 0

    def picked(self) -> list[Window]:
        """Ends the search, wherever it has got to."""
        self._offer(self._position - self._tail, self._tail)
        self._offer(self._position - self._position % (self._lap or 1), self._head)
        return [(-start, width) for _, start, width in sorted(self._best, reverse=True)]

    def _scan(self, marks: bytes) -> None:
        offset, first, last = self._position, marks.find(0), marks.rfind(0)
        self._position += len(marks)
        if first < 0:
            self._tail += len(marks)
            return
        start = offset - self._tail
        if self._lap is not None and start % self._lap == 0:
            self._head = self._tail + first
        else:
            self._offer(start, self._tail + first)
        self._tail, end = len(marks) - last - 1, first
        # Only a stretch wide enough to displace another is looked for, so nearly all are skipped at the speed of C.
        while (needed := self._needed()) <= last - end and (place := marks.find(b"\1" * int(needed), end, last)) >= 0:
            end = marks.find(0, place)
            self._offer(offset + place, end - place)

    def _needed(self) -> float:
        if len(self._best) < self._top:
            return 1
        return float("inf") if self._earliest else self._best[0][2] + 1

    def _offer(self, start: int, width: int) -> None:
        if width:
            heapq.heappush(self._best, (0 if self._earliest else width, -start, width))
            if len(self._best) > self._top:
                heapq.heappop(self._best)


class FollowedWindows:
    """The widest windows of a generator whose cycles are not known: each match is stepped to see what follows it."""

    def __init__(self, top: int, seeds: range, next_frame: Callable[[int], int]) -> None:
        self._top, self._seeds, self._next_frame = top, seeds, next_frame
        self._marks = bytearray()

    def feed(self, marks: bytes) -> None:
        self._marks += marks

    def picked(self) -> list[Window]:
        widest = heapq.nlargest(self._top, self._windows())
        return [(-seed - self._seeds.start, width) for width, seed in widest]

    def _windows(self) -> Iterator[tuple[int, int]]:
        following = {seed: self._next_frame(seed) for seed in compress(self._seeds, self._marks)}
        covered: set[int] = set()
        # What is left after the true starts lies on cycles that match all the way round.
        for start in chain(following.keys() - following.values(), following):
            if start not in covered:
                seed, window = start, set()
                while seed in following and seed not in window:
                    window.add(seed)
                    seed = following[seed]
                covered |= window
                yield len(window), -start


Picker = FirstMatches | Windows | FollowedWindows
