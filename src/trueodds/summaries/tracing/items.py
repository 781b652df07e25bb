"""Subscripts, unpacking and the steps of a `for`."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import Any

from trueodds.program.operations import OPERATIONS
from trueodds.program.walking import Order
from trueodds.summaries.nodes import Node
from trueodds.summaries.tracing import calls, decks, keyed, lists, sorting, texts
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.machine import Failed, Machine, NoRule, no_rule
from trueodds.summaries.tracing.paths import holds_objects
from trueodds.summaries.tracing.shapes import (
    Cursor,
    Keyed,
    Listed,
    Record,
    Ref,
    View,
    Walked,
    is_leaf,
    is_scalar,
)


def _is_keyed(machine: Machine, value: Any) -> bool:
    return isinstance(machine.content(value), Keyed)


def get(machine: Machine, container: Any, key: Any) -> Any:
    if is_scalar(container) and is_scalar(key) and not (type(container) is list and _are_slices(machine, key)):
        raise NoRule
    if type(container) is View:
        raise NoRule
    if _is_keyed(machine, container):
        return keyed.item(machine, container, key)
    if not _are_slices(machine, key):
        try:
            return decks.at_random(machine, container, key, is_taken=False)
        except NoRule:
            return lists.item(machine, container, key, may_wait=True)
    if machine.list_within(container) is not container:
        raise Failed
    part, kind = lists.part(machine, container, key), type(machine.example(container))
    if kind is str:
        return texts.of_entries(machine, part)
    return machine.new(part) if kind is list else calls.as_tuple(machine, machine.new(part))


def _are_slices(machine: Machine, key: Any) -> bool:
    return is_scalar(key) and not is_whole(key) and all(type(it) is slice for it in machine.algebra.faces(key).values())


def put(machine: Machine, container: Any, key: Any, value: Any) -> None:
    if type(container) is not Ref:
        machine.change(machine.known(container), Listed(()))
    if isinstance(content := machine.content(container), Keyed) and not content.is_set:
        keyed.put(machine, container, key, value)
    elif not isinstance(content, Listed):
        raise NoRule
    elif _are_slices(machine, key) and machine.known(key) == slice(None):
        machine.change(container, lists.joined(machine.listed(value)))
    elif _are_slices(machine, key):
        (items := lists.solid(machine, container))[machine.known(key)] = lists.solid(machine, value)
        machine.change(container, lists.of_items(machine, items))
    else:
        lists.put(machine, container, key, value)


def delete(machine: Machine, container: Any, key: Any) -> None:
    content = machine.content(container) if type(container) is Ref else None
    if isinstance(content, Keyed) and content.kind in (dict, defaultdict):
        keyed.discard(machine, container, key, is_required=True)
    elif not isinstance(content, Listed):
        raise NoRule
    elif _are_slices(machine, key):
        del (items := lists.solid(machine, container))[machine.known(key)]
        machine.change(container, lists.of_items(machine, items))
    else:
        calls.pop(machine, container, key)


def unpack(machine: Machine, value: Any, shape: tuple[int, int | None]) -> Any:
    if type(value) is Node and shape[1] is None:
        raise NoRule
    (count, star), items = shape, lists.solid(machine, value)
    if len(items) < count - 1 or (star is None and len(items) != count):
        raise Failed
    if star is not None:
        rest = slice(star, len(items) - (count - star - 1))
        items[rest] = [machine.new(lists.of_items(machine, items[rest]))]
    return machine.row(items)


def walked_through(machine: Machine, value: Any, order: Order = Order.MATTERS) -> Walked:
    listed = machine.listed(value := machine.list_within(value))
    if type(value) is Walked:
        return value
    unordered = None if listed.is_ordered or listed.places or order is Order.CANNOT_MATTER else listed
    # An order that is not known cannot pick among objects.
    is_unreadable = unordered is not None and any(holds_objects(entry.item) for entry in listed.entries)
    if not listed.is_ordered and not is_unreadable:
        listed = sorting.one_by_one(machine, listed) if order is Order.CANNOT_MATTER else lists.read(machine, value)
    source = value.owner if type(value) is View else value
    if type(source) is not Ref:
        return Walked(listed.entries, None, None, unordered=unordered, is_unreadable=is_unreadable)
    content = machine.content(source)
    assert not isinstance(content, Record)
    reads_keys = isinstance(content, Keyed) and getattr(value, "part", "keys") == "keys"
    return Walked(listed.entries, source, content, reads_keys, unordered=unordered, is_unreadable=is_unreadable)


def iterable(machine: Machine, value: Any, order: Order = Order.MATTERS) -> Any:
    if type(value) is Node:
        raise NoRule
    is_sequence = type(value) is not View and isinstance(machine.content(value), Listed)
    return value if is_sequence and machine.listed(value).is_ordered else walked_through(machine, value, order)


def computed(machine: Machine, maker: Any, args: Any, keywords: Any) -> Any:
    """The iterators that only move the items of their input about."""
    given, named = lists.solid(machine, args), keyed.keyed(machine, keywords).entries
    if maker.__name__ not in ("combinations", "permutations", "product", "zip", "chain") or named:
        raise NoRule
    if maker.__name__ in ("zip", "chain"):
        # These read their input only as they go.
        columns = tuple(walked_through(machine, each) for each in given)
        made = maker(*(lists.solid(machine, each) for each in columns))
        rows = list(map(machine.row, made) if maker is zip else made)
        return Walked(lists.of_items(machine, rows).entries, None, None, columns=columns)
    rows = []
    for row in maker(*(each if type(each) is int else lists.solid(machine, each) for each in given)):
        machine.circuit.effort.spend(50)
        rows.append(machine.row(row))
    return machine.new(lists.of_items(machine, rows))


def has_item(machine: Machine, value: Any, index: Any) -> Any:
    if type(index) is Cursor:
        return index.place < len(machine.listed(index.walked).entries)
    if is_scalar(value) or not is_whole(index):
        raise NoRule
    return machine.algebra.less(index, lists.size(machine, lists.read(machine, value)))


def item_at(machine: Machine, value: Any, index: Any) -> Any:
    if type(index) is Cursor:
        return index.walked.entries[index.place].item
    if not is_scalar(value):
        return lists.item(machine, value, index)
    # It fails only where `has_item` has said so.
    return machine.algebra.apply("item_at", OPERATIONS["item_at"].function, [value, index])[0]  # type: ignore[arg-type]


def choice_size(machine: Machine, value: Any) -> Any:
    if type(value) is Node or type(value) is View or _is_keyed(machine, value):
        raise NoRule
    machine.fail_if(machine.circuit.negation(calls.truth(machine, value)))
    return calls.length(machine, value)


def new_dict(machine: Machine, *parts: Any) -> Any:
    if not all(map(is_leaf, parts[::2])):
        parts = tuple(part if place % 2 else machine.known(part) for place, part in enumerate(parts))
    made = machine.new(Keyed(dict))
    for key, value in zip(parts[::2], parts[1::2], strict=True):
        keyed.put(machine, made, key, value)
    return made


def keep_sorted(machine: Machine, items: Any) -> None:
    machine.change(items, replace(machine.listed(items), is_bag=True))


def deck(machine: Machine, value: Any) -> Any:
    return value if type(value) is Ref and isinstance(machine.content(value), Listed) else no_rule()
