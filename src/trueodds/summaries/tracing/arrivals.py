"""The order in which the keys of a dict came. It is followed only once a result has been seen to depend on it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from trueodds.summaries.nodes import MAX, Node, Sort
from trueodds.summaries.tracing.algebra import Algebra
from trueodds.summaries.tracing.shapes import Entry, Keyed

#: For each key, how many others were there when it came, or 0 if it is not there.
Places = dict[Any, Node]


def places_in(algebra: Algebra, content: Keyed) -> Places | None:
    if not content.is_ordered:
        return content.places
    places, before = {}, algebra.node(0)
    for key, entry in content.entries.items():
        places[key] = algebra.node(algebra.choose(entry.times, before, 0))
        before = algebra.add(before, entry.times)
    return places


def after(algebra: Algebra, content: Keyed, tests: dict[Any, Node]) -> Places | None:
    """Once that key is there whose test passes. At most one does."""
    if content.is_set or (places := places_in(algebra, content)) is None:
        return None
    return _after(algebra, {key: entry.times for key, entry in content.entries.items()}, places, tests)


def _after(algebra: Algebra, there: dict[Any, Node], places: Places, tests: dict[Any, Node]) -> Places:
    size, places = algebra.add(*there.values()), dict(places)
    for key, test in tests.items():
        is_new = algebra.both(test, algebra.circuit.negation(there.get(key, algebra.circuit.false)))
        places[key] = algebra.circuit.pick(is_new, {0: places.get(key, algebra.node(0)), 1: size})
    return places


def of_items(algebra: Algebra, items: Iterable[tuple[Node, Node]]) -> Places:
    """Each is a test of whether it is there, and the item."""
    there: dict[Any, Node] = {}
    places: Places = {}
    for is_there, item in items:
        tests = {face: algebra.both(is_there, algebra.is_one(item, it)) for it, face in algebra.faces(item).items()}
        places = _after(algebra, there, places, tests)
        there |= {key: algebra.either(there.get(key, algebra.circuit.false), test) for key, test in tests.items()}
    return places


def by_score(algebra: Algebra, entries: Sequence[Entry], scores: Sequence[Node], most: int) -> list[tuple[Node, Node]]:
    """From the highest down, whether there is another entry, and its place. No two that are there have one score."""
    circuit, count, found = algebra.circuit, len(entries), []
    algebra.follows_order = True
    # The place is the last digit, so that the highest number says whose it is.
    low = min(score.low for score in scores) * count - 1
    codes = [
        circuit.pick(entry.times, {0: algebra.node(low), 1: algebra.add(algebra.times(score, count), place)})
        for place, (entry, score) in enumerate(zip(entries, scores, strict=True))
    ]
    for above in range(min(most, count)):
        code = circuit.in_place(above, codes) if above else circuit.fold(MAX, codes, Sort.INT)
        digit = circuit.table({number: number % count for number in algebra.possible(code)})
        found.append((algebra.less(low, code), circuit.map(digit, code, Sort.INT)))
    return found
