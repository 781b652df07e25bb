"""What can be asked of a collection without reading its order: sizes, sums and counts."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import permutations
from typing import Any

from trueodds.program.ties import adds_exactly
from trueodds.program.written import Written
from trueodds.summaries.circuit import MOST_LISTED
from trueodds.summaries.effort import Declined
from trueodds.summaries.nodes import ADD, MAX, MIN, Kind, Node, Sort
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.machine import Machine, NoRule
from trueodds.summaries.tracing.paths import Unmergeable, packed, pieces_of
from trueodds.summaries.tracing.shapes import Entry, Listed, Row, is_leaf, is_sure

Entries = Sequence[Entry]

_MANY_TESTS, _MANY_FACES = 1_000, 24


def size(machine: Machine, entries: Entries) -> Node:
    unsure = [entry.times for entry in entries if not is_sure(entry)]
    return machine.algebra.add(len(entries) - len(unsure), *unsure)


def is_there(machine: Machine, entry: Entry) -> Node:
    return entry.times if entry.times.sort is Sort.BOOL else machine.algebra.less(0, entry.times)


def has_any(machine: Machine, listed: Listed) -> Node:
    if listed.is_filled or listed.length:
        return machine.circuit.true
    return machine.algebra.either(*(is_there(machine, entry) for entry in listed.entries))


def scalar(machine: Machine, item: Any) -> Any:
    try:
        return packed(machine.algebra, item)
    except Unmergeable:
        raise NoRule from None


def weighed(machine: Machine, entry: Entry, term: Any) -> Any:
    """The term as often as the entry is there."""
    algebra = machine.algebra
    if is_sure(entry):
        return term
    if entry.times.sort is Sort.BOOL and not is_leaf(term):
        return algebra.choose(entry.times, algebra.circuit.as_int(term), 0)
    return algebra.times(term, entry.times)


def sum_over(machine: Machine, terms: Iterable[tuple[Entry, Any]]) -> list[Any]:
    """What they add up to. Entries that come and go together are added first, so that none need wait for the test."""
    together: dict[Any, list[tuple[Entry, Any]]] = {}
    for entry, term in terms:
        together.setdefault(len(together) if is_sure(entry) else entry.times, []).append((entry, term))
    sums = (
        (its[0][0], machine.algebra.add(*(it for _, it in its)) if its[1:] else its[0][1]) for its in together.values()
    )
    return [weighed(machine, entry, term) for entry, term in sums]


def any_over(machine: Machine, tests: Iterable[tuple[Entry, Node]]) -> Node:
    """Whether the test of some entry that is there passes."""
    together: dict[Node, list[Node]] = {}
    for entry, test in tests:
        together.setdefault(is_there(machine, entry), []).append(test)
    algebra = machine.algebra
    sure = together.pop(machine.circuit.true, ())
    return algebra.either(*sure, *(algebra.both(there, algebra.either(*its)) for there, its in together.items()))


def total(machine: Machine, entries: Entries, start: Any) -> Any:
    algebra = machine.algebra
    if is_whole(start) and all(is_whole(entry.item) for entry in entries) and algebra.node(start).sort is Sort.INT:
        return algebra.scalar(algebra.add(start, *sum_over(machine, ((entry, entry.item) for entry in entries))))
    terms = [start, *(scalar(machine, entry.item) for entry in entries)]
    faces = [face for term in terms for face in algebra.faces(term).values()]
    if any(entry.times.high > 1 for entry in entries) or not all(_is_small_step(face) for face in faces):
        raise NoRule
    for entry, term in zip(entries, terms[1:], strict=True):
        start = algebra.choose(is_there(machine, entry), algebra.total(_sum_of, start, term), start)
    return start


def _is_small_step(value: Any) -> bool:
    """Such numbers give the same sum in any order, however it is worked out."""
    return type(value) in (int, bool, float, Written) and abs(value) < 2**24 and adds_exactly(float(value))


def _sum_of(left: Any, right: Any) -> Any:
    return left + right


def many_like_items(machine: Machine, entries: Entries) -> list[Node]:
    """Empty unless a test of each item for each value would make too many nodes."""
    items = [entry.item for entry in entries if is_sure(entry) and type(entry.item) is Node]
    is_large = len(items) == len(entries) > 0 and len(items) * items[0].size >= _MANY_TESTS
    return (
        items
        if is_large
        and all((it.sort, it.values) == (items[0].sort, items[0].values) and it.size <= MOST_LISTED for it in items)
        else []
    )


def counts(machine: Machine, entries: Entries) -> dict[Any, Node]:
    """How often each value is there."""
    algebra = machine.algebra
    terms: dict[Any, list[Any]] = {}
    numbers = set()
    if items := many_like_items(machine, entries):
        faces = algebra.faces(items[0])
        if len(set(faces.values())) == len(faces):
            return {face: algebra.circuit.matches(number, items) for number, face in faces.items()}
    for entry in entries:
        item = algebra.node(scalar(machine, entry.item))
        for number, face in algebra.faces(item).items():
            terms.setdefault(face, []).append((entry, algebra.is_one(item, number)))
            numbers.add(algebra.leaves.number(face))
    if len(numbers) != len(terms):
        raise Declined("values are equal and yet differ, so it matters which comes first")
    return {face: algebra.add(*sum_over(machine, its)) for face, its in terms.items()}


def are_distinct(machine: Machine, faces: Collection[Any]) -> bool:
    """Whether no two are equal. A list goes by `==` alone, which a user's hash need not agree with."""
    if not machine.heap.runs_user_code:
        return len(set(faces)) == len(faces)
    machine.circuit.effort.spend(len(faces) ** 2)
    return not any(one == other for one, other in permutations(faces, 2))


def matches(machine: Machine, item: Any, wanted: Any) -> Node:
    """As `in` and `count` compare."""
    if type(item) is Row and item.kind is tuple is type(wanted):
        if len(item.items) != len(wanted):
            return machine.circuit.false
        return machine.algebra.both(*(matches(machine, *pair) for pair in zip(item.items, wanted, strict=True)))
    algebra, sides = machine.algebra, (scalar(machine, item), scalar(machine, wanted))
    if all(map(is_whole, sides)) or all(type(side) is Node and pieces_of(algebra, side) for side in sides):
        return algebra.circuit.formula("==", *map(algebra.node, sides))
    return algebra.node(algebra.total(_is_match, *sides))


def _is_match(item: Any, wanted: Any) -> bool:
    return wanted in (item,)


def count(machine: Machine, entries: Entries, wanted: Any) -> Node:
    algebra, wanted = machine.algebra, scalar(machine, wanted)
    if is_leaf(wanted) or len(entries) < 3 or machine.heap.runs_user_code:
        return algebra.add(*sum_over(machine, ((it, matches(machine, it.item, wanted)) for it in entries)))
    known, none = counts(machine, entries), algebra.circuit.constant(0)
    return algebra.circuit.pick(
        wanted, {number: known.get(face, none) for number, face in algebra.faces(wanted).items()}
    )


def contains(machine: Machine, entries: Entries, wanted: Any) -> Node:
    algebra, wanted = machine.algebra, scalar(machine, wanted)
    is_among_draws = all(is_sure(entry) and type(entry.item) is Node for entry in entries)
    if is_leaf(wanted) or len(entries) < 3 or (is_among_draws and wanted.size > _MANY_FACES):
        return any_over(machine, ((it, matches(machine, it.item, wanted)) for it in entries))
    return algebra.less(0, count(machine, entries, wanted))


def as_counts(machine: Machine, listed: Listed) -> Listed:
    """Forgets the order, for an entry to each value."""
    entries = tuple(Entry(times, face) for face, times in counts(machine, listed.entries).items())
    if not are_distinct(machine, [entry.item for entry in entries]):
        raise Declined("values are equal and yet differ, so it matters which comes first")
    return Listed(entries, is_ordered=False, is_bag=listed.is_bag)


def dealt(machine: Machine, entries: Entries, place: Node) -> Entry:
    times = machine.algebra.node(machine.algebra.pick(place, {at: entries[at].times for at in place.values}))
    return Entry(times, machine.pick(place, {at: entries[at].item for at in place.values}))


def causes(test: Node, result: int) -> set[tuple[Node, int]] | None:
    """The draws and numbers, if the test has that result just where any of those draws has that number."""
    found: set[tuple[Node, int]] = set()
    pending, seen = [(test, result)], set()
    while pending:
        if (goal := pending.pop()) in seen:
            continue
        seen.add(goal)
        (node, wanted), base = goal, goal[0].base
        if node.kind is Kind.MAP and base.size > len(node.detail):
            return None
        if node.kind is Kind.MAP and base.kind is Kind.DRAW:
            found.update((base, number) for number in base.values if node.detail[number] == wanted)
        elif node.kind is Kind.MAP and base.sort is Sort.BOOL:
            pending.append((base, int(node.detail[1] == wanted)))
        elif node.kind is Kind.MAP and _tests_for_a_hit(node, wanted):
            pending += [(term, 1) for term in base.args]
        elif node.kind is Kind.FOLD and node.sort is Sort.BOOL and node.detail is (MAX if wanted else MIN):
            pending += [(term, wanted) for term in node.args]
        else:
            return None
    return found


def _tests_for_a_hit(test: Node, result: int) -> bool:
    """Whether it has that result just where a count of hits is above 0."""
    is_count = test.base.detail is ADD and all(term.values == (0, 1) for term in test.base.args)
    return is_count and all((it == result) == (count > 0) for count, it in test.detail.items())
