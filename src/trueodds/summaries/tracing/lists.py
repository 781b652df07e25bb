"""Operations that go by the places of a list or a tuple."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import Any

from trueodds.program.orbits import kind_of_name
from trueodds.summaries.choices import given, sole_face
from trueodds.summaries.effort import Declined
from trueodds.summaries.nodes import MAX, MIN, Kind, Node, Sort
from trueodds.summaries.tracing import bags, sorting, tallies
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.machine import Failed, Machine, NoRule
from trueodds.summaries.tracing.shapes import Entry, Listed, Ref, is_leaf, is_scalar, is_sure

_LONGEST, _MOST_UNSURE_COPIES = 20_000, 200


def read(machine: Machine, value: Any) -> Listed:
    """Its entries in their order. A list keeps the order that it is given here, for whoever reads it next."""
    listed = machine.listed(value := machine.list_within(value))
    if not listed.is_ordered and listed.length == 1:
        return of_items(machine, [_only_item(machine, listed)])
    if not listed.is_ordered:
        listed = sorting.ordered(machine, listed)
        if type(value) is Ref and isinstance(machine.content(value), Listed):
            machine.change(value, listed)
    return listed


def _only_item(machine: Machine, listed: Listed) -> Any:
    algebra, entries = machine.algebra, listed.entries
    place = algebra.add(*(algebra.times(entry.times, at) for at, entry in enumerate(entries)))
    return machine.pick(place, {at: entry.item for at, entry in enumerate(entries)})


def solid(machine: Machine, value: Any) -> list[Any]:
    """Its items, with the path split by which of them are there."""
    return [entry.item for entry in read(machine, value).entries if is_sure(entry) or machine.known(entry.times)]


def of_items(machine: Machine, items: Sequence[Any]) -> Listed:
    return Listed(tuple([Entry(machine.circuit.true, item) for item in items]))


def joined(*lists: Listed) -> Listed:
    filled = [each for each in lists if each.entries] or lists[:1]
    entries = tuple(chain.from_iterable(each.entries for each in filled))
    if len(entries) > _LONGEST:
        raise Declined("a list is too long")
    made = Listed(entries, all(each.is_ordered for each in filled))
    made.places = filled[0].places if len(filled) == 1 else None
    made.is_filled = any(each.is_filled for each in filled)
    made.known_solid = all(each.is_solid for each in filled)
    return made


def size(machine: Machine, listed: Listed) -> Node:
    length = len(listed.entries) if listed.is_solid else listed.length
    return bags.size(machine, listed.entries) if length is None else machine.circuit.constant(length)


def repeated(machine: Machine, listed: Listed, times: Any) -> Listed:
    is_plain = listed.is_ordered and all(is_scalar(entry.item) for entry in listed.entries)
    if type(times) is Node and is_plain and len(listed.entries) * times.high <= _MOST_UNSURE_COPIES:
        algebra, most = machine.algebra, max(machine.numbers_of(times), default=0)
        copies = ((algebra.less(copy, times), entry) for copy in range(most) for entry in listed.entries)
        return Listed(tuple(Entry(algebra.both(is_made, entry.times), entry.item) for is_made, entry in copies))
    times = machine.known(times)
    if type(times) is not int or len(listed.entries) * times > _LONGEST:
        raise NoRule
    return joined(Listed(()), *[listed] * times)


def compacted(machine: Machine, listed: Listed) -> Listed:
    """The same list, where reading in order need not tell apart the ways in which it can come about."""
    algebra, entries = machine.algebra, list[Entry]()
    if listed.is_solid or not all(is_scalar(entry.item) for entry in listed.entries):
        return listed
    for item, alike in groupby(listed.entries, lambda entry: algebra.node(entry.item)):
        count = bags.size(machine, run := list(alike))
        for place in range(min(len(run), count.high)):
            is_there = algebra.less(place, count)
            absent = item if run[1:] else machine.circuit.constant(item.low, item.sort)
            entries.append(Entry(is_there, algebra.scalar(machine.circuit.pick(is_there, {0: absent, 1: item}))))
    return replace(listed, entries=tuple(entries))


def _places(machine: Machine, entries: Sequence[Entry]) -> list[Node]:
    """For each entry, how many are there before it."""
    places = [machine.circuit.constant(0)]
    for entry in entries:
        places.append(machine.algebra.add(places[-1], entry.times))
    return places


def item(machine: Machine, value: Any, index: Any, may_wait: bool = False) -> Any:
    algebra = machine.algebra
    if not is_whole(index):
        raise NoRule
    entries = (listed := read(machine, value)).entries
    if listed.is_solid:
        if is_leaf(index):
            return _at(entries, index).item
        valid = {at: entries[at].item for at in algebra.possible(index) if -len(entries) <= at < len(entries)}
        machine.fail_if(algebra.either(algebra.less(index, -len(entries)), algebra.less(len(entries) - 1, index)))
        return machine.pick(index, valid, may_wait) if valid else _at((), 0)
    if algebra.node(index).low < 0 and (index := machine.known(index)) < 0:
        entries, index = entries[::-1], -1 - index
    places = _places(machine, entries)
    machine.fail_if(algebra.circuit.negation(algebra.less(index, size(machine, listed))))
    # The last entry with so many before it is the one that is there.
    tests = [algebra.circuit.formula("==", place, algebra.node(index)) for place in places]
    candidates = [(test, entry.item) for test, entry in zip(tests, entries, strict=False) if test.high]
    if not candidates:
        raise Failed
    found = candidates[0][1]
    for test, candidate in candidates[1:]:
        found = machine.choose(test, candidate, found)
    return found


def _at(entries: Sequence[Entry], index: int) -> Entry:
    if not -len(entries) <= index < len(entries):
        raise Failed
    return entries[index]


def part(machine: Machine, value: Any, bounds: Any) -> Listed:
    algebra, bounds = machine.algebra, machine.known(bounds)
    if (
        not all(type(each) in (int, type(None)) for each in (bounds.start, bounds.stop, bounds.step))
        or bounds.step == 0
    ):
        raise NoRule
    if bounds == slice(None):
        return joined(machine.listed(value))
    entries = read(machine, value).entries
    if all(map(is_sure, entries)) or bounds == slice(None, None, -1):
        return Listed(entries[bounds])
    if bounds.step not in (None, 1):
        return of_items(machine, solid(machine, value)[bounds])
    before, after = _places(machine, entries), _places(machine, entries[::-1])[-2::-1]

    def is_past(place: int, bound: int) -> Node:
        return algebra.less(bound - 1, before[place]) if bound >= 0 else algebra.less(after[place], -bound)

    kept = []
    for place, entry in enumerate(entries):
        tests = [entry.times, is_past(place, bounds.start or 0)]
        tests += [] if bounds.stop is None else [algebra.circuit.negation(is_past(place, bounds.stop))]
        if (times := algebra.both(*tests)).high:
            kept.append(Entry(times, entry.item))
    return Listed(tuple(kept))


def put(machine: Machine, value: Any, index: Any, new: Any) -> None:
    if is_scalar(new) and take_found(machine, value, index) is not None:
        machine.change(value, joined(machine.listed(value), of_items(machine, [new])))
        return
    algebra, items = machine.algebra, solid(machine, value)
    if not is_whole(index):
        raise NoRule
    entries = list(of_items(machine, items).entries)
    if is_leaf(index) or not all(map(is_scalar, (new, *items))):
        _at(entries, index := machine.known(index))
        entries[index] = Entry(machine.circuit.true, new)
    else:
        machine.fail_if(algebra.either(algebra.less(index, -len(items)), algebra.less(len(items) - 1, index)))
        olds = {at: items[at] for at in algebra.possible(index) if -len(items) <= at < len(items)}
        counts = tallies.counted(algebra, index, olds, new) if 0 <= index.low <= index.high < len(items) else None
        for at in olds:
            held = counts[at] if counts else stored(machine, index, at, new, entries[at].item)
            entries[at] = Entry(machine.circuit.true, held)
    machine.change(value, Listed(tuple(entries)))


def stored(machine: Machine, key: Node, number: int, new: Any, old: Any) -> Any:
    """The new value where the key has that number. In `counts[die] += 1` it is then plainly the old one and 1."""
    test = machine.algebra.is_one(key, number)
    if type(new) is Node:
        new = given(machine.circuit, new, key, number, *([old] if type(old) is Node else []))
        if type(new) is Node and (face := sole_face(test)) is not None and key is not key.base:
            new = given(machine.circuit, new, key.base, face, *([old] if type(old) is Node else []))
        new = machine.algebra.scalar(new)
    return machine.choose(test, new, old)


def pop(machine: Machine, value: Any, index: Any = -1) -> Any:
    if (found := take_found(machine, value, index)) is not None:
        return found
    items = solid(machine, value)
    if type(index := machine.known(index)) is not int:
        raise NoRule
    _at(of_items(machine, items).entries, index)
    taken = items.pop(index)
    machine.change(value, of_items(machine, items))
    return taken


def remove(machine: Machine, value: Any, wanted: Any) -> None:
    """Takes one off a count. Which of the equal items went would need the order, so that is forgotten."""
    algebra, listed = machine.algebra, machine.listed(value)
    wanted = bags.scalar(machine, wanted)
    if listed.is_ordered and is_leaf(wanted) and all(is_sure(it) and is_leaf(it.item) for it in listed.entries):
        raise NoRule
    is_there = bags.contains(machine, listed.entries, wanted)
    machine.fail_if(algebra.circuit.negation(is_there))
    counted, circuit, entries = bags.as_counts(machine, listed), machine.circuit, []
    # A user's `==` need not be transitive, as with a wild card.
    for face in algebra.faces(wanted).values() if machine.heap.runs_user_code else ():
        if sum(face in (entry.item,) for entry in counted.entries) > 1:
            raise Declined("several different items equal the one that is removed")
    for entry in counted.entries:
        loss = algebra.times(bags.matches(machine, entry.item, wanted), -1)
        entries.append(
            Entry(circuit.at_least_zero(algebra.add(circuit.before_clamping(entry.times), loss)), entry.item)
        )
    length = before.low - 1 if (before := size(machine, listed)).is_constant else None
    machine.change(value, Listed(tuple(entries), is_ordered=False, counted=(listed, counted), length=length))


def _place_of_the_best(machine: Machine, entries: Sequence[Entry], wanted: Any) -> Any:
    """`scores.index(max(scores))` needs only the best so far. None is for any other search."""
    algebra, items = machine.algebra, [entry.item for entry in entries]
    if type(wanted) is not Node or wanted.kind is not Kind.FOLD or wanted.detail not in (MAX, MIN):
        return None
    if not all(map(is_sure, entries)) or not all(map(is_whole, items)):
        return None
    if machine.circuit.fold(wanted.detail, nodes := list(map(algebra.node, items)), wanted.sort) is not wanted:
        return None
    found, best = 0, nodes[0]
    for place, node in enumerate(nodes[1:], 1):
        found = algebra.choose(algebra.less(*((best, node) if wanted.detail is MAX else (node, best))), place, found)
        best = machine.circuit.fold(wanted.detail, [best, node], wanted.sort)
    return found


def index_of(machine: Machine, value: Any, wanted: Any) -> Any:
    before, after = machine.listed(value), read(machine, value)
    place = _first_place(machine, before, after.entries, wanted)
    if type(place) is Node and _equal_means_same(machine, [wanted, *(entry.item for entry in before.entries)]):
        machine.searches[place] = before, after, wanted
    return place


def _equal_means_same(machine: Machine, items: Sequence[Any]) -> bool:
    algebra = machine.algebra
    if all(is_whole(it) and algebra.node(it).sort is Sort.INT for it in items):
        return True
    if machine.heap.runs_user_code or not all(map(is_scalar, items)):
        return False
    faces = {algebra.leaves.number(face): face for item in items for face in algebra.faces(item).values()}.values()
    return all(kind_of_name(face, machine.heap) for face in faces) and len(set(faces)) == len(faces)


def take_found(machine: Machine, value: Any, index: Any) -> Any:
    """`dice.pop(dice.index(max(dice)))` is a `remove`, which needs no order. None is for any other place."""
    if type(index) is not Node or index not in machine.searches or machine.findings.ties_matter:
        return None
    before, after, wanted = machine.searches[index]
    if type(value) is not Ref or machine.content(value) is not after:
        return None
    machine.change(value, before)
    remove(machine, value, wanted)
    return wanted


def _first_place(machine: Machine, listed: Listed, entries: Sequence[Entry], wanted: Any) -> Any:
    algebra = machine.algebra
    if (place := _place_of_the_best(machine, entries, wanted)) is not None:
        return place
    tests = [algebra.both(entry.times, bags.matches(machine, entry.item, wanted)) for entry in entries]
    found, is_found = 0, algebra.circuit.false
    for test, place in zip(tests, _places(machine, entries), strict=False):
        found, is_found = (
            algebra.choose(is_found, found, algebra.choose(test, place, 0)),
            algebra.either(is_found, test),
        )
    is_there = is_found if listed.is_ordered else bags.contains(machine, listed.entries, wanted)
    machine.fail_if(algebra.circuit.negation(is_there))
    return found


def are_equal(machine: Machine, one: Any, other: Any) -> Node:
    sides = [read(machine, each).entries for each in (one, other)]
    if not all(is_sure(entry) for side in sides for entry in side):
        return _equals_some(machine, *sorted(sides, key=lambda side: all(map(is_sure, side))))
    if len(sides[0]) != len(sides[1]):
        return machine.circuit.false
    return machine.algebra.both(
        *(bags.matches(machine, left.item, right.item) for left, right in zip(*sides, strict=True))
    )


def _equals_some(machine: Machine, entries: Sequence[Entry], others: Sequence[Entry]) -> Node:
    """Each of the entries that is there must match the other at its place."""
    if not all(map(is_sure, others)):
        raise NoRule
    algebra, places = machine.algebra, _places(machine, entries)
    misses = (
        algebra.both(entry.times, is_here, machine.circuit.negation(bags.matches(machine, entry.item, other.item)))
        for entry, place in zip(entries, places, strict=False)
        for at, other in enumerate(others)
        if (is_here := algebra.is_one(place, at)).high
    )
    return algebra.both(algebra.is_one(places[-1], len(others)), machine.circuit.negation(algebra.either(*misses)))
