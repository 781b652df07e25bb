"""Library functions and methods on collections of draws. Any other is run for each way that its arguments can be."""

from __future__ import annotations

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from functools import partial
from typing import Any

from trueodds.program.calls import goes_by_class
from trueodds.summaries.nodes import MAX, MIN, Node
from trueodds.summaries.tracing import averages, bags, decks, draws, keyed, lists, queues, sorting, texts
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.machine import Machine, NoRule
from trueodds.summaries.tracing.shapes import (
    Content,
    Entry,
    Keyed,
    Listed,
    OneOf,
    Record,
    Ref,
    Row,
    Scaled,
    Text,
    View,
)

Rule = Callable[..., Any]


def truth(machine: Machine, value: Any) -> Node:
    if type(value) in (Ref, Row, Text, View):
        return bags.has_any(machine, machine.listed(value))
    return machine.algebra.truth(bags.scalar(machine, value))


def length(machine: Machine, value: Any) -> Any:
    if type(value) is Node:
        raise NoRule
    return decks.size(machine, machine.listed(value))


def as_tuple(machine: Machine, value: Any) -> Any:
    listed = lists.read(machine, value)
    if not listed.is_solid:
        return machine.run(tuple, tuple, [machine.new(listed)])
    return machine.row([entry.item for entry in listed.entries])


def _sum(machine: Machine, items: Any, /, start: Any = 0) -> Any:
    return bags.total(machine, machine.listed(items).entries, start)


def _extreme(is_highest: bool, machine: Machine, *args: Any, **keywords: Any) -> Any:
    if set(keywords) - {"default"} or (len(args) != 1 and (keywords or not all(map(is_whole, args)))):
        raise NoRule
    if len(args) == 1:
        return sorting.extreme(machine, machine.listed(args[0]), is_highest, list(keywords.values()))
    nodes = list(map(machine.algebra.node, args))
    if len({node.sort for node in nodes}) > 1:
        raise NoRule
    return machine.circuit.fold(MAX if is_highest else MIN, nodes, nodes[0].sort)


def _any(machine: Machine, items: Any, /, is_all: bool = False) -> Node:
    algebra, negation = machine.algebra, machine.circuit.negation
    tests = ((bags.is_there(machine, it), truth(machine, it.item)) for it in machine.listed(items).entries)
    if is_all:
        return algebra.both(*(algebra.either(negation(is_there), test) for is_there, test in tests))
    return algebra.either(*(algebra.both(*pair) for pair in tests))


def sorted_by(machine: Machine, items: Any, keys: Any, reverse: Any) -> Listed:
    entries = machine.listed(items).entries
    ratings = entries if keys is None else machine.listed(keys).entries
    if [entry.times for entry in entries] != [rating.times for rating in ratings]:
        raise NoRule
    if type(reverse := machine.known(reverse)) not in (bool, int):
        raise NoRule
    scores = [rating.item for rating in ratings]
    if keys is not None and machine.findings.ties_matter and machine.listed(items).is_ordered:
        scores = sorting.without_ties(machine, entries, scores, -1 if reverse else 1)
    return Listed(sorting.in_order(machine, entries, scores, bool(reverse)))


def _sorted(machine: Machine, items: Any, /, *, reverse: Any = False) -> Any:
    return machine.new(sorted_by(machine, items, None, reverse))


def _sort(machine: Machine, items: Any, /, *, reverse: Any = False) -> None:
    machine.change(items, sorted_by(machine, items, None, reverse))


def _list(machine: Machine, items: Any, /) -> Any:
    return machine.new(lists.joined(machine.listed(items)))


def extend(machine: Machine, items: Any, more: Any, /) -> None:
    machine.change(items, lists.joined(machine.listed(items), machine.listed(more)))


def append(machine: Machine, items: Any, item: Any, /) -> None:
    machine.change(items, lists.joined(machine.listed(items), lists.of_items(machine, [item])))


def add_to_one_of(machine: Machine, target: OneOf, item: Any) -> None:
    algebra, tests = machine.algebra, defaultdict(list)
    changed: dict[Ref, Content] = {}
    item = bags.scalar(machine, item)
    for number, each in target.objects.items():
        tests[each].append(algebra.is_one(target.selector, number))
    for each, its in tests.items():
        content, more = machine.content(each), Listed((Entry(algebra.either(*its), item),))
        if isinstance(content, Keyed):
            changed[each] = keyed.combined(machine, "or", content, keyed.set_of(machine, machine.new(more)))
        else:
            changed[each] = lists.joined(machine.listed(each), more)
    machine.path.store.update(changed)


def pop(machine: Machine, items: Any, index: Any = -1, /) -> Any:
    try:
        return decks.at_random(machine, items, index, is_taken=True)
    except NoRule:
        return lists.pop(machine, items, index)


def _remove(machine: Machine, items: Any, item: Any, /) -> None:
    try:
        decks.remove_chosen(machine, items, item)
    except NoRule:
        lists.remove(machine, items, item)


def _insert(machine: Machine, items: Any, index: Any, item: Any, /) -> None:
    (placed := lists.solid(machine, items)).insert(machine.known(index), item)
    machine.change(items, lists.of_items(machine, placed))


def _reverse(machine: Machine, items: Any, /) -> None:
    machine.change(items, Listed(lists.read(machine, items).entries[::-1]))


def _count(machine: Machine, items: Any, wanted: Any, /) -> Any:
    return bags.count(machine, machine.listed(items).entries, wanted)


def _copy(machine: Machine, value: Any, /) -> Any:
    content = keyed.keyed(machine, value)
    # The list that waits for a key which is not there is not one to share.
    if any(type(entry.item) is Ref for entry in content.entries.values()):
        raise NoRule
    return machine.new(content)


def _set(kind: type, machine: Machine, items: Any, /) -> Any:
    made = machine.new(keyed.set_of(machine, items))
    return made if kind is set else machine.run(frozenset, frozenset, [made])


def _sets(op: str, machine: Machine, one: Any, other: Any, /, is_in_place: bool = False) -> Any:
    result = keyed.combined(machine, op, keyed.keyed(machine, one), keyed.set_of(machine, other))
    return machine.change(one, result) if is_in_place else machine.new(result)


def _is_within(op: str, machine: Machine, one: Any, other: Any, /) -> Any:
    return keyed.compared(machine, op, keyed.set_of(machine, one), keyed.set_of(machine, other))


def _is_disjoint(machine: Machine, one: Any, other: Any, /) -> Any:
    shared = keyed.combined(machine, "and", keyed.set_of(machine, one), keyed.set_of(machine, other))
    return machine.circuit.negation(bags.has_any(machine, machine.viewed(shared)))


def _view(part: str, machine: Machine, owner: Any, /) -> Any:
    if type(owner) is not Ref:
        raise NoRule
    return View(owner, part)


def _counter_update(machine: Machine, counter: Any, items: Any, /) -> None:
    old, more = keyed.keyed(machine, counter), keyed.counter_of(machine, items)
    machine.change(counter, keyed.with_counts_added(machine, old, more))


def _is_instance(machine: Machine, value: Any, kinds: Any, /) -> bool:
    if type(value) is not Ref or not goes_by_class(kinds) or isinstance(machine.content(value), Record):
        raise NoRule
    return isinstance(machine.example(value), kinds)


def _rounding(function: Any, machine: Machine, value: Any, /) -> Any:
    if type(value) is Scaled:
        return draws.rounded(machine, function, value)
    if not is_whole(value):
        raise NoRule
    return machine.circuit.as_int(value)


#: Each takes the machine, and then what the function takes.
RULES: dict[Any, Rule] = {
    **averages.RULES,
    **queues.RULES,
    bool: truth,
    isinstance: _is_instance,
    sum: _sum,
    max: partial(_extreme, True),
    min: partial(_extreme, False),
    any: lambda machine, items, /: _any(machine, items),
    all: lambda machine, items, /: _any(machine, items, is_all=True),
    sorted: _sorted,
    list: _list,
    tuple: as_tuple,
    set: partial(_set, set),
    frozenset: partial(_set, frozenset),
    Counter: lambda machine, items, /: machine.new(keyed.counter_of(machine, items)),
    **{function: partial(_rounding, function) for function in (int, round, math.floor, math.ceil, math.trunc)},
    list.append: append,
    list.extend: extend,
    list.insert: _insert,
    list.pop: pop,
    list.remove: _remove,
    list.reverse: _reverse,
    list.sort: _sort,
    list.copy: _list,
    list.clear: lambda machine, items, /: machine.change(items, Listed(())),
    list.count: _count,
    tuple.count: _count,
    deque.count: _count,
    list.index: lists.index_of,
    tuple.index: lists.index_of,
    set.add: lambda machine, items, item, /: keyed.put(machine, items, item),
    set.discard: lambda machine, items, item, /: keyed.discard(machine, items, item),
    set.remove: lambda machine, items, item, /: keyed.discard(machine, items, item, is_required=True),
    set.copy: _copy,
    set.union: partial(_sets, "or"),
    set.intersection: partial(_sets, "and"),
    set.difference: partial(_sets, "sub"),
    set.update: lambda machine, one, other, /: _sets("or", machine, one, other, is_in_place=True),
    set.difference_update: lambda machine, one, other, /: _sets("sub", machine, one, other, is_in_place=True),
    **{kind.issubset: partial(_is_within, "le") for kind in (set, frozenset)},
    **{kind.issuperset: partial(_is_within, "ge") for kind in (set, frozenset)},
    **{kind.isdisjoint: _is_disjoint for kind in (set, frozenset)},
    dict.get: keyed.get,
    dict.setdefault: keyed.set_default,
    **{getattr(dict, part): partial(_view, part) for part in ("keys", "values", "items")},
    Counter.copy: _copy,
    Counter.update: _counter_update,
    Counter.most_common: keyed.most_common,
    Counter.total: lambda machine, counter, /: _sum(machine, View(counter, "values")),
    str.join: texts.join,
    str.count: texts.count,
    str.find: texts.find,
    str.index: lambda machine, text, pattern, /: texts.find(machine, text, pattern, is_required=True),
    str.split: texts.split,
    str.startswith: lambda machine, text, end, /: texts.has_end(machine, text, end, is_start=True),
    str.endswith: lambda machine, text, end, /: texts.has_end(machine, text, end, is_start=False),
}
