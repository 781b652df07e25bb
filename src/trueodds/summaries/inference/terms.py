"""Decision diagrams, and what is left of a fold of them as the levels go by."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import field
from functools import reduce
from operator import attrgetter

from trueodds.quick_classes import dataclass
from trueodds.summaries.effort import Effort
from trueodds.summaries.nodes import MAX, Monoid

#: The level of a diagram that has nothing more to ask.
SETTLED = sys.maxsize

level_of, serial_of = attrgetter("level"), attrgetter("serial")


@dataclass(eq=False, slots=True)
class Diagram:
    """Asks how many dice show the faces of a level, or else is a result. Equal ones are one object."""

    level: int
    #: One for each count.
    children: tuple[Diagram, ...]
    #: Later than those of its children.
    serial: int
    #: Its lowest and its highest result.
    low: int
    high: int


@dataclass(eq=False, slots=True)
class Rest:
    """What is left of a fold's terms. Equal ones are one object."""

    #: How many have been started, and what is left of those that are not yet settled.
    started: int
    open: tuple[Diagram, ...]
    level: int
    #: For the counts at that level so far, what is then left and what the fold takes in.
    branches: list[tuple[Rest, int]] = field(default_factory=list)


class Terms:
    """The terms of a fold, each of which is taken up at its first level."""

    def __init__(self, monoid: Monoid, terms: Sequence[Diagram], effort: Effort) -> None:
        self.monoid, self._combine, self._effort = monoid, monoid.function, effort
        self._tests = sorted((term for term in terms if term.children), key=level_of)
        self._firsts = [*map(level_of, self._tests), SETTLED]
        self._rests: dict[tuple[int, tuple[Diagram, ...]], Rest] = {}
        self._is_sum = monoid.name == "add"
        fixed = [term.low for term in terms if not term.children]
        self.idle = 0
        if not self._is_sum:
            nearest, self._furthest = map(attrgetter, ("low", "high") if monoid is MAX else ("high", "low"))
            self.idle = reduce(self._combine, map(nearest, terms))
            #: From each term on, the furthest that one can go.
            self._reach = [self.idle]
            for test in reversed(self._tests):
                self._reach.insert(0, self._combine(self._reach[0], self._furthest(test)))
        self.finished = self._rest(len(self._tests), ())
        self.start = self.settled(self._rest(0, ()), reduce(self._combine, fixed, self.idle))

    def _rest(self, started: int, open: tuple[Diagram, ...]) -> Rest:
        if (rest := self._rests.get(key := (started, open))) is None:
            rest = self._rests[key] = Rest(started, open, min([self._firsts[started], *map(level_of, open)]))
        return rest

    def settled(self, rest: Rest, so_far: int) -> tuple[Rest, int]:
        """Drops the terms that can no longer make a difference."""
        if self._is_sum:
            return self.finished if so_far == self.monoid.cap else rest, so_far
        combine, furthest = self._combine, self._furthest
        started = len(self._tests) if combine(so_far, self._reach[rest.started]) == so_far else rest.started
        return self._rest(started, tuple([it for it in rest.open if combine(so_far, furthest(it)) != so_far])), so_far

    def on_like_levels(self, first: int, count: int) -> tuple[int, ...] | None:
        """The term for each number of dice, if each level has one that is the same, and no other looks at them."""
        tests = [test for test in self._tests if first <= test.level < first + count]
        is_alike = [test.level - first for test in tests] == list(range(count))
        children = {test.children for test in tests}
        are_all_flat = not any(child.children for test in self._tests for child in test.children)
        return tuple(it.low for it in children.pop()) if is_alike and len(children) == 1 and are_all_flat else None

    def skipping(self, rest: Rest, count: int) -> Rest:
        return self._rest(min(rest.started + count, len(self._tests)), ())

    def branches(self, rest: Rest, most: int) -> list[tuple[Rest, int]]:
        """For at least the counts up to `most`, at the level of what is left."""
        known, level, started = rest.branches, rest.level, rest.started
        if len(known) > most:
            return known
        while self._firsts[started] == level:
            started += 1
        open = [*rest.open, *self._tests[rest.started : started]]
        untouched = [test for test in open if test.level != level]
        columns = [test.children[len(known) : most + 1] for test in open if test.level == level]
        self._effort.spend(3 + (most + 1 - len(known)) * (1 + len(open) / 3))
        combine, rests = self._combine, self._rests
        for row in zip(*columns, strict=True):
            gain, left = self.idle, untouched[:]
            for child in row:
                if child.children:
                    left.append(child)
                else:
                    gain = combine(gain, child.low)
            if len(left) > 1:
                left = sorted(left if self._is_sum else set(left), key=serial_of)
            key = started, tuple(left)
            known.append((rests.get(key) or self._rest(*key), gain))
        assert len(known) > most, "a diagram has a child for every count that can happen"
        return known
