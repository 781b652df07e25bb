"""Works each node out as a decision diagram over the number of dice that show each face.

Going face by face is Liu's idea ("Icepool", 2022). A diagram is the smallest machine that does so for its node, so
nobody has to write one. It is defined wherever no pool has more dice than its size.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial, reduce
from itertools import count
from operator import attrgetter
from typing import Any

from trueodds.summaries.effort import Effort
from trueodds.summaries.inference.levels import Level, levels_of
from trueodds.summaries.inference.pools import Heights
from trueodds.summaries.inference.terms import SETTLED, Diagram, Rest, Terms, level_of, serial_of
from trueodds.summaries.inference.weighing import weigh
from trueodds.summaries.nodes import ADD, MAX, Kind, Monoid, Node, Rank, Weights, below, function_of

_low_of, _high_of = attrgetter("low"), attrgetter("high")


def law_by_faces(roots: Sequence[Node], heights: Heights, effort: Effort) -> Weights:
    nodes = below(roots)
    levels = levels_of(nodes, roots, heights)
    diagrams = _Diagrams(levels, effort)
    # A fold at the top is weighed term by term, which spares a test for each total on the way.
    tops = {root for root in roots if root.kind is Kind.FOLD and (len(roots) == 1 or root.detail == ADD)}
    tops.difference_update(*(node.args for node in nodes))
    for node in nodes:
        if node not in tops:
            diagrams.add(node)
    parts = [[diagrams.of[term] for term in (root.args if root in tops else [root])] for root in roots]
    if len(roots) == 1:
        weights = weigh(Terms(roots[0].detail if tops else ADD, parts[0], effort), levels, effort)
        return {(number,): weight for number, weight in weights.items()}
    # Several results are the digits of one sum.
    terms, digits, unit = [], [], 1
    for part in parts:
        terms += [diagrams.mapped(lambda number, it=it, unit=unit: (number - it.low) * unit, it) for it in part]
        size = 1 + sum(it.high - it.low for it in part)
        digits.append((unit, size, sum(map(_low_of, part))))
        unit *= size
    weights = weigh(Terms(ADD, terms, effort), levels, effort)
    return {tuple([low + it // unit % size for unit, size, low in digits]): weight for it, weight in weights.items()}


class _Memo(dict[Any, Any]):
    def __init__(self, make: Callable[[Any], Any]) -> None:
        self._make = make

    def __missing__(self, key: Any) -> Any:
        made = self[key] = self._make(key)
        return made


class _Diagrams:
    def __init__(self, levels: list[Level], effort: Effort) -> None:
        self._levels, self._effort = levels, effort
        serials = count()
        self._results = _Memo(lambda number: Diagram(SETTLED, (), next(serials), number, number))
        #: For each level, by their children.
        self._tests = [_Memo(partial(_test, level.place, serials)) for level in levels]
        self._pools = {
            draw: level.pool for level in levels if level is level.pool.levels[0] for draw in level.pool.draws
        }
        self._level_of = {(level.pool, face): level for level in levels for face in level.faces}
        self._all_left = sum(len(pool.draws) << pool.shift for pool in set(self._pools.values()))
        self.of: dict[Node, Diagram] = {}

    def add(self, node: Node) -> None:
        args, results, tests = [self.of[argument] for argument in node.args], self._results, self._tests
        match node.kind:
            case Kind.CONSTANT:
                made = results[node.low]
            case Kind.DRAW:
                *others, last = self._pools[node].levels
                made = reduce(
                    lambda rest, it: tests[it.place][rest, results[it.faces[0]]], others[::-1], results[last.faces[0]]
                )
            case Kind.COUNT:
                pools = {self._pools[draw] for draw in node.detail.draws}
                levels = {self._level_of[pool, face] for pool in pools for face in node.detail.faces}
                counts = [tests[it.place][tuple(map(results.__getitem__, range(it.most + 1)))] for it in levels]
                made = self._fold(ADD, counts)
            case Kind.FOLD:
                made = self._fold(node.detail, args)
            case Kind.RANKED:
                made = self._ranked(node.detail, args)
            case Kind.PICK if len(args) > 3:
                # Side by side, the branches would all be told apart until the selector is known.
                def branch(place: int, low: int = node.low) -> Diagram:
                    is_taken = self.mapped(lambda selector: int(node.detail[selector] == place), args[0])
                    return self._apply(lambda test, value: value if test else low, (is_taken, args[1 + place]))

                made = self._fold(MAX, list(map(branch, range(len(args) - 1))))
            case _:
                made = self._apply(function_of(node), args)
        self.of[node] = made

    def mapped(self, function: Callable[..., int], diagram: Diagram) -> Diagram:
        found = {diagram}
        pending = [diagram]
        for each in pending:
            pending += (more := set(each.children) - found)
            found |= more
        self._effort.spend(3 * len(found))
        new: dict[Diagram, Diagram] = {}
        for each in sorted(found, key=serial_of):
            children = tuple(map(new.__getitem__, each.children))
            new[each] = self._tests[each.level][children] if children else self._results[function(each.low)]
        return new[diagram]

    def _build(
        self,
        start: Any,
        top_of: Callable[[Any], int],
        result: Callable[[Any], int],
        branches: Callable[[Any, int, int], Iterable[Any]],
    ) -> Diagram:
        """From the top down to find the states, and then from the bottom up.

        The top of a state is the level that it asks about next. `branches` gives a state for each count up to one.
        """
        levels, effort, results = self._levels, self._effort, self._results
        waiting: dict[int, list[tuple[Any, dict[int, Any]]]] = defaultdict(list)

        def opened(state: Any) -> tuple[dict[int, Any], int]:
            """Its diagram for each of the `lefts` that it is met with, and the bits of those that still matter."""
            if (top := top_of(state)) == SETTLED:
                return {0: results[result(state)]}, 0
            made: dict[int, Any] = {}
            waiting[top].append((state, made))
            return made, levels[top].ahead

        spots, visited = _Memo(opened), []
        first, all_ahead = spots[start]
        first.setdefault(self._all_left & all_ahead)
        while waiting:
            place = min(waiting)
            level, states = levels[place], waiting.pop(place)
            cells = sum(len(made) for _, made in states)
            effort.expect(cells * (level.most + 2) * (len(waiting) + 1) / 3)
            fewer, known, work = _Memo(level.lefts_after), len(spots), 0
            for state, made in states:
                rows = list(map(fewer.__getitem__, made))
                after = list(map(spots.__getitem__, branches(state, place, max(map(len, rows)) - 1)))
                for row in rows:
                    work += len(row)
                    for (wanted, ahead), lefts in zip(after, row, strict=False):
                        wanted.setdefault(lefts & ahead)
                visited.append((self._tests[place], made, rows, after))
            effort.spend(work + 4 * cells + 6 * (len(spots) - known))
        for tests, made, rows, after in reversed(visited):
            for key, row in zip(made, rows, strict=True):
                made[key] = tests[tuple([it[lefts & ahead] for (it, ahead), lefts in zip(after, row, strict=False)])]
        return first[self._all_left & all_ahead]  # type: ignore[no-any-return]

    def _apply(self, function: Callable[..., int], args: Sequence[Diagram]) -> Diagram:
        if len(tests := {each for each in args if each.children}) == 1:
            return self.mapped(lambda it: function(*[it if each.children else each.low for each in args]), *tests)

        def branches(state: tuple[Diagram, ...], level: int, most: int) -> Any:
            return zip(*[_children(each, level, most) for each in state], strict=True)

        return self._build(
            tuple(args), lambda it: min(map(level_of, it)), lambda it: function(*map(_low_of, it)), branches
        )

    def _fold(self, monoid: Monoid, args: Sequence[Diagram]) -> Diagram:
        if len(args) == 1 and monoid.cap is None:
            return args[0]
        terms, combine = Terms(monoid, args, self._effort), monoid.function
        settled = cache(terms.settled)

        def branches(state: tuple[Rest, int], _: int, most: int) -> Any:
            so_far, moves = state[1], terms.branches(state[0], most)[: most + 1]
            if monoid == ADD:
                return [(after, so_far + gain) for after, gain in moves]
            return [settled(after, combine(so_far, gain)) for after, gain in moves]

        return self._build(terms.start, lambda state: state[0].level, lambda state: state[1], branches)

    def _ranked(self, rank: Rank, counts: Sequence[Diagram]) -> Diagram:
        """A state is the place that is next, how many dice came before it, and the counts that are partly known."""
        last = len(counts) - 1
        starting = defaultdict(list)
        for place, each in enumerate(counts):
            starting[each.level].append(place)
        # From each place on, the first level of each count, in order.
        firsts = [[SETTLED]] * (last + 1)
        for place in reversed(range(last)):
            firsts[place] = sorted({counts[place].level, *firsts[place + 1]})

        def settled(place: int, seen: int, known: dict[int, Diagram], level: int) -> Any:
            while place < last and not (dice := known.get(place, counts[place])).children:
                if (seen := seen + dice.low) > rank.above:
                    return place
                known.pop(place, None)
                place += 1
            if place == last:
                return place
            untouched = firsts[place][bisect_right(firsts[place], level)]
            return place, seen, tuple(known.items()), min([untouched, *map(level_of, known.values())])

        @cache
        def after_one(place: int, seen: int, level: int) -> Any:
            return place if seen > rank.above else settled(place + 1, seen, {}, level)

        def branches(state: Any, level: int, most: int) -> Any:
            place, seen, known, _ = state
            touched = sorted([*known, *((each, counts[each]) for each in starting[level] if place <= each < last)])
            places = [each for each, _ in touched]
            if places == [place] and min(map(level_of, dice := touched[0][1].children[: most + 1])) == SETTLED:
                return [after_one(place, seen + each.low, level) for each in dice]
            rows = zip(*[_children(each, level, most) for _, each in touched], strict=True)
            return [settled(place, seen, dict(zip(places, row, strict=True)), level) for row in rows]

        return self._build(settled(0, 0, {}, -1), lambda it: SETTLED if type(it) is int else it[3], int, branches)


def _test(level: int, serials: Iterator[int], children: tuple[Diagram, ...]) -> Diagram:
    if children.count(children[0]) == len(children):
        return children[0]
    return Diagram(level, children, next(serials), min(map(_low_of, children)), max(map(_high_of, children)))


def _children(diagram: Diagram, level: int, most: int) -> Sequence[Diagram]:
    return diagram.children[: most + 1] if diagram.level == level else [diagram] * (most + 1)
