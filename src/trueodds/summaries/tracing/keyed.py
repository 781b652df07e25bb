"""Operations on sets, dicts and Counters. Each key that could be there has an entry, with a test of whether it is."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from trueodds.summaries.effort import Declined
from trueodds.summaries.nodes import MAX, MIN, Node, Sort, Urn
from trueodds.summaries.tracing import arrivals, bags, lists, sorting, tallies
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.machine import Failed, Machine, NoRule, no_rule
from trueodds.summaries.tracing.shapes import Entry, Keyed, Listed, Ref, is_leaf, is_scalar, is_sure

_NO_DEFAULT = object()
_MANY_KEYS = 41


def keyed(machine: Machine, value: Any) -> Keyed:
    if not isinstance(content := machine.content(value), Keyed):
        raise NoRule
    return content


def _entry(machine: Machine, content: Keyed, key: Any) -> Entry:
    return content.entries.get(key) or Entry(machine.circuit.false, 0)


def _with(machine: Machine, content: Keyed, changes: dict[Any, Entry], is_ordered: bool) -> Keyed:
    entries, number = content.entries | changes, machine.algebra.leaves.number
    machine.circuit.effort.spend(len(entries) / 2)
    if {number(key) for key in entries if key in changes} != set(map(number, changes)):
        raise Declined("keys are equal and yet differ, so it matters which came first")
    entries = {key: it for key, it in entries.items() if it.times.high}
    return replace(content, entries=entries, is_ordered=is_ordered, places=None, is_filled=False)


def _with_key(machine: Machine, content: Keyed, key: Node, changes: dict[Any, Entry]) -> Keyed:
    """The changes are those of the key being there from now on."""
    algebra, faces = machine.algebra, machine.algebra.faces(key)
    is_settled = all(face not in content.entries or is_sure(content.entries[face]) for face in faces.values())
    changed = replace(_with(machine, content, changes, content.is_ordered and is_settled), is_filled=True)
    if changed.is_ordered or not machine.findings.ties_matter:
        return changed
    tests = {face: algebra.is_one(key, number) for number, face in faces.items()}
    return replace(changed, places=arrivals.after(algebra, content, tests))


def contains(machine: Machine, content: Keyed, key: Any) -> Node:
    algebra, key = machine.algebra, machine.algebra.node(bags.scalar(machine, key))
    tests = {number: _entry(machine, content, face).times for number, face in algebra.faces(key).items()}
    return algebra.circuit.pick(key, tests)


def get(machine: Machine, value: Any, key: Any, default: Any = None) -> Any:
    content, key = keyed(machine, value), machine.algebra.node(bags.scalar(machine, key))

    def found(entry: Entry) -> Any:
        is_zero = type(default) is int and default == 0 and type(entry.item) is not Ref
        return entry.item if is_zero or default is _NO_DEFAULT else machine.choose(entry.times, entry.item, default)

    entries = {number: _entry(machine, content, face) for number, face in machine.algebra.faces(key).items()}
    branches = {number: found(it) for number, it in entries.items() if it.times.high or default is not _NO_DEFAULT}
    if not branches:
        raise Failed
    return machine.pick(key, branches, may_wait=default is _NO_DEFAULT)


def item(machine: Machine, value: Any, key: Any) -> Any:
    content = keyed(machine, value)
    if content.is_set:
        raise NoRule
    if content.kind is Counter:
        return get(machine, value, key, 0)
    if content.kind is defaultdict and content.factory is int:
        found = get(machine, value, key, 0)
        put(machine, value, key, _NO_DEFAULT)
        return found
    if content.kind is defaultdict and content.factory in (list, set):
        return _group(machine, value, key, content.factory)
    if content.kind is defaultdict:
        if not machine.known(_entry(machine, content, key := machine.known(key)).times):
            raise NoRule
        return get(machine, value, key, _NO_DEFAULT)
    machine.fail_if(machine.circuit.negation(contains(machine, content, key)))
    return get(machine, value, key, _NO_DEFAULT)


def _group(machine: Machine, value: Any, key: Any, kind: Any) -> Any:
    """The list or set under the key, which is new and empty if the key was not there."""
    algebra, content = machine.algebra, keyed(machine, value)
    key = algebra.node(bags.scalar(machine, key))
    faces, changes = algebra.faces(key), {}
    if len(set(faces.values())) < len(faces):
        raise Declined("keys are equal and yet differ, so it matters which comes first")
    for number, face in faces.items():
        old = _entry(machine, content, face)
        if old.times.high and not (type(old.item) is Ref and type(machine.example(old.item)) is kind):
            raise NoRule
        group = old.item if old.times.high else machine.shaper().value(kind())
        changes[face] = Entry(algebra.either(old.times, algebra.is_one(key, number)), group)
    machine.change(value, _with_key(machine, content, key, changes))
    return machine.pick(key, {number: changes[face].item for number, face in faces.items()}, may_wait=True)


def set_default(machine: Machine, value: Any, key: Any, default: Any = None, /) -> Any:
    if type(default) is not Ref:
        put(machine, value, key, found := get(machine, value, key, default))
        return found
    kind = type(machine.example(default))
    return _group(machine, value, key, kind) if default is machine.blank else no_rule()


def put(machine: Machine, value: Any, key: Any, new: Any = _NO_DEFAULT) -> None:
    """Without a new value, the key is only made to be there."""
    algebra, content = machine.algebra, keyed(machine, value)
    if type(new) is Ref and new is machine.blank and machine.rules_out(contains(machine, content, key)):
        with suppress(NoRule):
            _group(machine, value, key, type(machine.example(new)))
            return
    key = algebra.node(bags.scalar(machine, key) if is_scalar(new) else machine.known(key))
    faces = algebra.faces(key)
    if len(set(faces.values())) < len(faces):
        raise Declined("keys are equal and yet differ, so it matters which comes first")
    olds, changes = {number: _entry(machine, content, face) for number, face in faces.items()}, {}
    counts = tallies.counted(algebra, key, {number: old.item for number, old in olds.items()}, new)
    there = None if content.is_set else tallies.arrived(algebra, key, {number: it.times for number, it in olds.items()})
    is_new = not (key.is_constant or counts) and is_whole(new) and machine.rules_out(contains(machine, content, key))
    for number, face in faces.items():
        old = olds[number]
        if new is _NO_DEFAULT or counts:
            held = counts[number] if counts else old.item
        elif is_new and algebra.node(old.item).sort is algebra.node(new).sort is Sort.INT:
            # It was 0, so this is the same sum as `counts[die] += 1` is on the other side of the branch.
            held = algebra.scalar(algebra.add(old.item, algebra.choose(algebra.is_one(key, number), new, 0)))
        else:
            held = lists.stored(machine, key, number, new, old.item)
        changes[face] = Entry(there[number] if there else algebra.either(old.times, algebra.is_one(key, number)), held)
    machine.change(value, _with_key(machine, content, key, changes))


def discard(machine: Machine, value: Any, key: Any, is_required: bool = False) -> None:
    algebra, content = machine.algebra, keyed(machine, value)
    key = algebra.node(bags.scalar(machine, key))
    if is_required:
        machine.fail_if(algebra.circuit.negation(contains(machine, content, key)))
    entries = dict(content.entries)
    for number, face in algebra.faces(key).items():
        if (old := entries.get(face)) is not None:
            test = algebra.is_one(key, number)
            entries[face] = Entry(
                algebra.both(old.times, algebra.circuit.negation(test)), machine.choose(test, 0, old.item)
            )
    machine.change(value, _with(machine, replace(content, entries=entries), {}, content.is_ordered))


def set_of(machine: Machine, value: Any) -> Keyed:
    content = machine.content(value)
    if isinstance(content, Keyed):
        return Keyed(set, {key: Entry(entry.times, 0) for key, entry in content.entries.items()}, is_ordered=False)
    algebra = machine.algebra
    if bags.many_like_items(machine, entries := machine.listed(value).entries):
        counts = bags.counts(machine, entries).items()
        return Keyed(set, {face: Entry(algebra.less(0, count), 0) for face, count in counts}, is_ordered=False)
    tests: dict[Any, list[tuple[Entry, Node]]] = {}
    numbers = set()
    for entry in entries:
        node = algebra.node(bags.scalar(machine, entry.item))
        for number, face in algebra.faces(node).items():
            tests.setdefault(face, []).append((entry, algebra.is_one(node, number)))
            numbers.add(algebra.leaves.number(face))
    if len(numbers) != len(tests):
        raise Declined("values are equal and yet differ, so it matters which comes first")
    return Keyed(set, {face: Entry(bags.any_over(machine, its), 0) for face, its in tests.items()}, is_ordered=False)


def counter_of(machine: Machine, value: Any) -> Keyed:
    if isinstance(content := machine.content(value), Keyed) and not content.is_set:
        if any(type(entry.item) is Ref for entry in content.entries.values()):
            raise NoRule
        return replace(content, kind=Counter, factory=None)
    algebra, listed = machine.algebra, machine.listed(value)
    if machine.findings.ties_matter and content is listed and type(value) is Ref and listed.is_ordered:
        machine.change(value, listed := lists.compacted(machine, listed))
    counts = bags.counts(machine, listed.entries)
    is_ordered = listed.is_ordered and all(is_sure(entry) and is_leaf(entry.item) for entry in listed.entries)
    entries = {face: Entry(algebra.less(0, count), algebra.scalar(count)) for face, count in counts.items()}
    counter = Keyed(Counter, entries, is_ordered, is_filled=bags.has_any(machine, listed) is machine.circuit.true)
    if is_ordered or not (machine.findings.ties_matter and listed.is_ordered):
        return counter
    items = ((entry.times, algebra.node(bags.scalar(machine, entry.item))) for entry in listed.entries)
    return replace(counter, places=arrivals.of_items(algebra, items))


def combined(machine: Machine, op: str, one: Keyed, other: Keyed) -> Keyed:
    """`&`, `|`, `-` or `^` of two sets, or `&`, `|`, `-` or `+` of two Counters."""
    algebra, circuit = machine.algebra, machine.circuit
    keys = _with(machine, one, other.entries, False).entries
    pairs = {key: (_entry(machine, one, key), _entry(machine, other, key)) for key in keys}
    if one.is_set and other.is_set:
        tests: dict[str, Callable[[Node, Node], Node]] = {"and": algebra.both, "or": algebra.either}
        tests["sub"] = lambda left, right: algebra.both(left, circuit.negation(right))
        tests["xor"] = lambda left, right: circuit.negation(circuit.formula("==", left, right))
        if op not in tests:
            raise NoRule
        entries = {key: Entry(tests[op](left.times, right.times), 0) for key, (left, right) in pairs.items()}
        return _with(machine, Keyed(one.kind), entries, False)
    counts = {key: [algebra.node(bags.scalar(machine, entry.item)) for entry in pair] for key, pair in pairs.items()}
    are_ints = all(count.sort is Sort.INT for pair in counts.values() for count in pair)
    if not (one.kind is other.kind is Counter and are_ints and op in ("and", "or", "add", "sub")):
        raise NoRule
    entries = {}
    for key, pair in counts.items():
        count = (
            circuit.fold(MIN if op == "and" else MAX, pair, Sort.INT)
            if op in ("and", "or")
            else algebra.whole_operation(op, *pair)
        )
        assert count is not None
        entries[key] = Entry(algebra.less(0, count), algebra.scalar(circuit.at_least_zero(count)))
    return _with(machine, Keyed(Counter), entries, False)


def with_counts_added(machine: Machine, one: Keyed, other: Keyed) -> Keyed:
    pairs = {key: (_entry(machine, one, key), more) for key, more in other.entries.items()}
    counts = [entry.item for pair in pairs.values() for entry in pair]
    # An empty Counter takes True as it is, and does not add it to 0.
    if not all(is_whole(count) and machine.algebra.node(count).sort is Sort.INT for count in counts):
        raise NoRule
    either, add = machine.algebra.either, machine.algebra.add
    entries = {
        key: Entry(either(old.times, more.times), add(old.item, more.item)) for key, (old, more) in pairs.items()
    }
    return _with(machine, one, entries, is_ordered=False)


def is_subset(machine: Machine, one: Keyed, other: Keyed) -> Node:
    algebra = machine.algebra
    tests = (
        algebra.either(algebra.circuit.negation(entry.times), _entry(machine, other, key).times)
        for key, entry in one.entries.items()
    )
    return algebra.both(*tests)


def compared(machine: Machine, op: str, one: Keyed, other: Keyed) -> Node:
    algebra, negation = machine.algebra, machine.circuit.negation
    if one.is_set and other.is_set:
        up, down = is_subset(machine, one, other), is_subset(machine, other, one)
    elif one.kind is other.kind is Counter:
        pairs = [
            (_entry(machine, one, key).item, _entry(machine, other, key).item) for key in one.entries | other.entries
        ]
        if not all(is_whole(count) for pair in pairs for count in pair):
            raise NoRule
        up = algebra.both(*(negation(algebra.less(right, left)) for left, right in pairs))
        down = algebra.both(*(negation(algebra.less(left, right)) for left, right in pairs))
    else:
        raise NoRule
    if op in ("eq", "ne"):
        return algebra.both(up, down) if op == "eq" else negation(algebra.both(up, down))
    up, down = (up, down) if op in ("le", "lt") else (down, up)
    return up if op in ("le", "ge") else algebra.both(up, negation(down))


def most_common(machine: Machine, value: Any, count: Any = None) -> Any:
    content, count = keyed(machine, value), machine.known(count)
    if not (count is None or (type(count) is int and count >= 0)):
        raise NoRule
    algebra, entries = machine.algebra, (listed := machine.viewed(content, "items")).entries
    keys = [entry.item for entry in content.entries.values()]
    places = arrivals.places_in(algebra, content) if machine.findings.ties_matter else None
    are_ints = all(is_whole(it) and algebra.node(it).sort is Sort.INT for it in keys)
    if not places and count == 1 and len(keys) >= _MANY_KEYS and are_ints:
        # Ranking each key with each count would cost too much, so which key it is stays unknown.
        which = machine.circuit.draw(Urn(dict.fromkeys(range(len(keys)), 1), is_unknown=True))
        most = sorting.extreme(machine, machine.viewed(content, "values"), is_highest=True, default=[0])
        best = machine.row([algebra.pick(which, dict(enumerate(content.entries))), most])
        return machine.new(Listed((Entry(bags.has_any(machine, listed), best),)))
    if not places or not all(map(is_whole, keys)):
        ranked = sorting.in_order(machine, entries, keys, is_falling=True)
        first = [Entry(bags.has_any(machine, listed), entry.item) for entry in ranked[:1]]
        return machine.new(Listed((*first, *ranked[1:])[:count]))
    scores = [
        algebra.add(algebra.times(entry.item, len(entries)), algebra.times(places[key], -1))
        for key, entry in content.entries.items()
    ]
    return machine.new(Listed(sorting.by_score(machine, listed, scores, count)))
