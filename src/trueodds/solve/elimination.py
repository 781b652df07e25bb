"""Sparse elimination of one strongly connected component, with no subtraction (Grassmann, Taksar and Heyman, 1985)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heappush
from operator import attrgetter

from trueodds.solve import plan
from trueodds.solve.arithmetic import SMALLEST_TRUSTED, Arithmetic, GaveUpError, Meter, Value
from trueodds.solve.cores import Core, Moves

#: A state's chance of moving to each other state. Self-loops are left out: they are whatever is missing from 1.
Row = dict[int, Value]

_MOST_ENTRIES = 12_000_000
_denominator = attrgetter("denominator")


class Elimination:
    """Solves v = arrivals + vP and x = gains + Px. `leaks` are the chances of leaving; both arguments are used up."""

    def __init__(self, rows: list[Row], leaks: list[Value], arithmetic: Arithmetic, meter: Meter) -> None:
        self._steps: list[tuple[int, Value, Row, Row]] = []
        self._core: Core | None = None
        self._core_states: list[int] = []
        self._rows, self._leaks, self._arithmetic = rows, leaks, arithmetic
        self._sources = sources_of(rows)
        self._iteration_tried = False
        self.operations = 0
        entries = 0
        for state in cheapest_first(rows, self._sources):
            work = len(rows[state]) * len(self._sources[state])
            if (plan.is_crowded(work) or entries > _MOST_ENTRIES) and self._hand_over(meter, entries > _MOST_ENTRIES):
                break
            meter.charge(work + len(rows[state]) + 2, self._eliminate(state))
            entries += len(rows[state]) + len(self._sources[state])
        self.operations += entries + len(rows)
        del self._rows, self._leaks, self._sources

    def _eliminate(self, state: int) -> Value:
        """Gives a number as long as those that it worked on."""
        rows, leaks, sources = self._rows, self._leaks, self._sources
        pivot = sum(rows[state].values(), leaks[state])
        if self._arithmetic.kind == "double" and pivot < SMALLEST_TRUSTED:
            raise GaveUpError
        onward = {target: chance / pivot for target, chance in rows[state].items()}
        leak = leaks[state] / pivot
        inward = {source: rows[source].pop(state) for source in sources[state]}
        for target in onward:
            sources[target].remove(state)
        for source, chance in inward.items():
            row = rows[source]
            if leak:
                leaks[source] += chance * leak
            for target, share in onward.items():
                if target in row:
                    row[target] += chance * share
                elif target != source:
                    row[target] = chance * share
                    sources[target].add(source)
        rows[state] = onward
        self._steps.append((state, pivot, onward, inward))
        # Along a ring every pivot is 1, while the chance of getting round grows long.
        return max(pivot, leak, key=_denominator) if self._arithmetic.exact else pivot

    def _hand_over(self, meter: Meter, last_resort: bool) -> bool:
        """Gives the remaining states to a Core, if one suits them."""
        method = plan.core_method(len(self._rows) - len(self._steps), self._arithmetic)
        if method == "dense":
            from trueodds.solve.dense import DenseCore

            self._core = DenseCore(*self._moves())
        elif method == "iteration" and (last_resort or not self._iteration_tried):
            from trueodds.solve.iteration import iterated_core

            self._iteration_tried = True
            self._core = iterated_core(*self._moves(), patient=last_resort)
        elif method == "lifting":
            from trueodds.solve.lifting import RationalCore

            self._core = RationalCore(*self._remainder(), meter)
        if self._core is None and last_resort:
            raise GaveUpError
        return self._core is not None

    def _moves(self) -> tuple[Moves, list[Value]]:
        rows, leaks = self._remainder()
        sources = [source for source, row in enumerate(rows) for _ in row]
        targets = [target for row in rows for target in row]
        return Moves(sources, targets, [chance for row in rows for chance in row.values()]), leaks

    def _remainder(self) -> tuple[list[Row], list[Value]]:
        gone = {step[0] for step in self._steps}
        self._core_states = [state for state in range(len(self._rows)) if state not in gone]
        place = {state: index for index, state in enumerate(self._core_states)}
        rows = [{place[target]: chance for target, chance in self._rows[state].items()} for state in place]
        return rows, [self._leaks[state] for state in place]

    def forward(self, arrivals: list[Value]) -> list[Value]:
        """The expected visits to each state, written over `arrivals`."""
        flow = arrivals
        for state, _, onward, _ in self._steps:
            if mass := flow[state]:
                for target, share in onward.items():
                    flow[target] += mass * share
        if self._core is not None:
            self._fill(flow, self._core.forward([flow[state] for state in self._core_states]))
        for state, pivot, _, inward in reversed(self._steps):
            mass = flow[state]
            for source, chance in inward.items():
                mass += flow[source] * chance
            flow[state] = mass / pivot
        return flow

    def backward(self, gains: list[Value]) -> list[Value]:
        """The expected sum of gains from each state until the component is left, written over `gains`."""
        values = gains
        for state, pivot, _, inward in self._steps:
            if values[state]:
                gain = values[state] = values[state] / pivot
                for source, chance in inward.items():
                    values[source] += chance * gain
        if self._core is not None:
            self._fill(values, self._core.backward([values[state] for state in self._core_states]))
        for state, _, onward, _ in reversed(self._steps):
            for target, share in onward.items():
                values[state] += share * values[target]
        return values

    def _fill(self, values: list[Value], solved: list[Value]) -> None:
        for state, value in zip(self._core_states, solved, strict=True):
            values[state] = value


def sources_of(rows: Sequence[Row]) -> list[set[int]]:
    sources: list[set[int]] = [set() for _ in rows]
    for state, row in enumerate(rows):
        for target in row:
            sources[target].add(state)
    return sources


def cheapest_first(rows: Sequence[Row], sources: Sequence[set[int]]) -> Iterator[int]:
    """Each state in turn, for the caller to eliminate: always the one that adds fewest entries (after Markowitz, 1957).

    Counting entries added less entries removed peels a band from its end, and leaves the head of a cycle for last.
    """
    count = len(rows)
    growth = [(len(row) - 1) * (len(into) - 1) for row, into in zip(rows, sources, strict=True)]
    # One integer per entry, since comparing tuples would take most of the time. Later states win ties.
    heap = [cost * count + count - 1 - state for state, cost in enumerate(growth)]
    heapify(heap)
    done = [False] * count
    while heap:
        cost, rest = divmod(heappop(heap), count)
        state = count - 1 - rest
        if done[state] or cost != growth[state]:
            continue
        growth[state] = (len(rows[state]) - 1) * (len(sources[state]) - 1)
        if growth[state] > cost:
            heappush(heap, growth[state] * count + rest)
            continue
        done[state] = True
        yield state
        for neighbour in (*rows[state], *sources[state]):
            cost = (len(rows[neighbour]) - 1) * (len(sources[neighbour]) - 1)
            if cost < growth[neighbour]:
                growth[neighbour] = cost
                heappush(heap, cost * count + count - 1 - neighbour)
