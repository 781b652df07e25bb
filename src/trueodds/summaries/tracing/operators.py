"""Operators on whole numbers, strings and collections that depend on draws."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from trueodds.program.operations import COMPARISONS
from trueodds.summaries.effort import Declined
from trueodds.summaries.nodes import MIN, Monoid, Sort
from trueodds.summaries.tracing import bags, draws, keyed, lists, texts
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.machine import Machine, NoRule, no_rule
from trueodds.summaries.tracing.shapes import (
    Cursor,
    Keyed,
    Listed,
    Ref,
    Scaled,
    Text,
    View,
    is_leaf,
    is_scalar,
)


def apply(machine: Machine, op: str, is_in_place: bool, left: Any, right: Any) -> Any:
    algebra = machine.algebra
    if type(left) is Cursor:
        return replace(left, place=left.place + right)
    if Scaled in (type(left), type(right)):
        return draws.with_uniform(machine, op, left, right)
    if is_whole(left) and is_whole(right):
        return algebra.whole_operation(op, algebra.node(left), algebra.node(right)) or no_rule()
    is_long = Text in (type(left), type(right)) or not (is_leaf(left) or is_leaf(right))
    if op == "add" and is_long and (pieces := texts.all_pieces(machine, left, right)) is not None:
        return texts.text(pieces)
    if is_scalar(left) and is_scalar(right) and not (op == "mul" and list in (type(left), type(right))):
        if op not in ("eq", "ne") or texts.all_pieces(machine, left, right) is None:
            raise NoRule
        is_same = algebra.circuit.formula("==", algebra.node(left), algebra.node(right))
        return is_same if op == "eq" else algebra.circuit.negation(is_same)
    result = _on_collections(machine, op, left, right, is_in_place)
    if not isinstance(result, Listed | Keyed):
        return result
    if is_in_place and type(machine.example(left)) not in (tuple, frozenset, int):
        machine.change(left, result)
        return left
    return machine.new(result)


def _on_collections(machine: Machine, op: str, left: Any, right: Any, is_in_place: bool) -> Any:
    kinds = [type(machine.example(each)) for each in (left, right)]
    if op == "mul" and sorted(kinds, key=str) == [int, list]:
        items, times = (left, right) if kinds[0] is list else (right, left)
        return lists.repeated(machine, machine.listed(items), times)
    if op == "add" and kinds[0] is list and (kinds[1] is list or (is_in_place and not hasattr(kinds[1], "__radd__"))):
        return lists.joined(machine.listed(left), machine.listed(right))
    if op == "add" and kinds == [tuple, tuple]:
        return machine.row([*lists.solid(machine, left), *lists.solid(machine, right)])
    if op in ("eq", "ne") and kinds[0] is kinds[1] and kinds[0] in (list, tuple, str):
        is_same = lists.are_equal(machine, left, right)
        return is_same if op == "eq" else machine.circuit.negation(is_same)
    one, other = keyed.keyed(machine, left), keyed.keyed(machine, right)
    if op in COMPARISONS:
        return keyed.compared(machine, op, one, other)
    if one.kind is frozenset:
        return machine.run(
            frozenset, frozenset, [machine.new(replace(keyed.combined(machine, op, one, other), kind=set))]
        )
    return keyed.combined(machine, op, one, other)


def is_same(machine: Machine, left: Any, right: Any) -> Any:
    if Ref in (type(left), type(right)):
        return left is right
    if (left is None or right is None) and not (is_scalar(left) and is_scalar(right)):
        return False
    if not (is_scalar(left) and is_scalar(right)):
        raise Declined("the identity of a tuple or a text is asked for")
    raise NoRule


def contains(machine: Machine, item: Any, container: Any) -> Any:
    if is_scalar(container):
        return machine.run("in", lambda one, other: one in other, [bags.scalar(machine, item), container])
    if type(container) is Text:
        return texts.contains(machine, container, item)
    if isinstance(content := machine.content(container), Keyed):
        return keyed.contains(machine, content, item)
    if type(container) is View and container.part != "values":
        return (
            keyed.contains(machine, keyed.keyed(machine, container.owner), item)
            if container.part == "keys"
            else no_rule()
        )
    return bags.contains(machine, machine.listed(container).entries, item)


def add_up_to(machine: Machine, tally: Any, gain: Any, cap: int) -> Any:
    nodes = [machine.algebra.node(each) if is_whole(each) else no_rule() for each in (tally, gain)]
    if min(node.low for node in nodes) < 0 or type(cap) is not int or cap < 0:
        raise NoRule
    limit = machine.circuit.constant(cap)
    nodes = [
        machine.circuit.fold(MIN, [it, limit], Sort.INT) if it.is_unbounded and it.detail is not None else it
        for it in nodes
    ]
    return machine.circuit.update(Monoid("add", cap), *nodes)
