"""What each step of a program does to values that depend on draws."""

from __future__ import annotations

import inspect
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache
from typing import Any

from trueodds.program import library
from trueodds.program.calls import arguments_of, changed_by, class_attribute, is_method
from trueodds.program.graph import use_counts
from trueodds.program.heap import has_changed, outline, reachable
from trueodds.program.ir import Block, Operand, Step
from trueodds.program.kinds import library_callee
from trueodds.program.operations import COMPARISONS, IN_PLACE, OPERATIONS, evaluate
from trueodds.program.values import UNBOUND, Cell, bound_for, method_for
from trueodds.summaries.effort import Declined
from trueodds.summaries.nodes import Node, Sort
from trueodds.summaries.tracing import attributes, calls, items, keyed, lists, operators, texts
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.machine import Machine, NoRule, no_rule
from trueodds.summaries.tracing.shapes import (
    Attached,
    OneOf,
    Record,
    Ref,
    is_leaf,
    is_scalar,
)

#: These depend on the class of their first argument alone.
_OF_THE_CLASS = {"look_up", "special", "is_instance", "is_sequence", "is_indexed", "walking_method"}
_OF_THE_CLASS |= {"expect_known_iterator", "expect_number", "expect_int", "expect_summable", "expect_interchangeable"}
_OF_THE_CLASS |= {"expect_text"}
#: These make or change an object even of leaves.
_OF_OBJECTS = {"new", "cell", "setattr", "init_attr", "delattr"}


def perform(machine: Machine, step: Step, args: list[Any]) -> Any:
    op = step.op
    if op == "copy":
        return args[0]
    if OneOf in map(type, args):
        with suppress(NoRule):
            return _on_one_of(machine, step, args)
        args = list(map(machine.chosen, args))
    if op in _OF_OBJECTS or not all(map(is_leaf, args)):
        try:
            result = _by_rule(machine, step, args)
            return machine.algebra.scalar(result) if type(result) is Node else result
        except NoRule:
            pass
        except TypeError as error:
            # As when the items cannot be compared. The engine will say so, if it can happen.
            raise Declined(f"{op} meets {error!r}") from error
    if op in _OF_OBJECTS or OPERATIONS[op].function is None:
        raise Declined(f"{op} is used on something unusual")
    is_changing = OPERATIONS[op].has_effect and type(args[0]) is Ref
    if op == "call":
        function, positional, keywords = _callee(step, args)
        is_changing = function is None or Ref in map(type, _changed(function, positional, keywords))
    name = op, step.detail if op != "call" else (step.detail.keywords, step.detail.dotted, step.detail.packed)
    return machine.run(name, lambda *values: _for_real(machine, step, list(values), is_changing), args, is_changing)


def taking_blanks(blocks: list[Block]) -> set[Step]:
    """The steps whose last argument is a new `[]` or `set()` that no other step reads."""
    uses, found = use_counts(blocks), set()
    for block in blocks:
        blanks: set[Operand | None] = set()
        for step in block.steps:
            if step.args and step.args[-1] in blanks:
                found.add(step)
            blanks.discard(step.target)
            is_blank = (step.op == "list" and not step.args) or (library_callee(step) is set and len(step.args) == 1)
            if is_blank and step.target and uses[step.target] == 1:
                blanks.add(step.target)
    return found


def _on_one_of(machine: Machine, step: Step, args: list[Any]) -> Any:
    """Adds an item to whichever it is, without splitting the path."""
    function, positional, keywords = _callee(step, args) if step.op == "call" else (list.append, tuple(args), {})
    if type(target := next(iter(positional), None)) is not OneOf or OneOf in map(type, positional[1:]):
        raise NoRule
    kinds = {type(machine.example(each)) for each in target.objects.values()}
    if step.op == "look_up" and kinds in ({list}, {set}):
        return _of_the_class(machine, step, [next(iter(target.objects.values()))])
    if step.op not in ("call", "append") or keywords or len(positional) != 2:
        raise NoRule
    if not (function is list.append and kinds == {list}) and not (function is set.add and kinds == {set}):
        raise NoRule
    return calls.add_to_one_of(machine, target, positional[1])


def _for_real(machine: Machine, step: Step, values: list[Any], is_changing: bool) -> Any:
    if step.op == "call" and (lasting := machine.algebra.leaves.objects):
        targets = _changed(*arguments_of(values[0], tuple(values[1:]), step.detail))
        if any(id(target) in lasting for target in targets):
            raise Declined("something is changed that was taken to stay as it is")
    if is_changing or not (step.op in ("call", "format") or machine.heap.runs_user_code):
        return evaluate(step, values, machine.heap)
    # A callback, a special method or an `out` may change its arguments. Constants have their own guard.
    things = reachable(values, without=machine.heap.constants).values()
    outlines = [(thing, outline(thing)) for thing in things if type(thing) is not defaultdict]
    result = evaluate(step, values, machine.heap)
    if any(has_changed(*each) for each in outlines):
        raise Declined("something is changed out of sight")
    return result


def _changed(function: Any, positional: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    return changed_by(positional, keywords) if library.changes_first_argument(function) else ()


def _callee(step: Step, args: list[Any]) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    if type(method := args[0]) is Attached and not step.detail.packed:
        _, positional, keywords = arguments_of(method.function, tuple(args[1:]), step.detail)
        return method.function, (method.owner, *positional), keywords
    if step.detail.packed or not is_leaf(args[0]):
        return None, (), {}
    return arguments_of(args[0], tuple(args[1:]), step.detail)


def _by_rule(machine: Machine, step: Step, args: list[Any]) -> Any:
    op = IN_PLACE.get(step.op, step.op)
    if machine.heap.has_numpy and "numpy" in sys.modules:
        with suppress(NoRule):
            return _on_arrays(machine, step, args)
    if op == "call":
        return _call(machine, *_callee(step, args))
    if op in _OF_THE_CLASS and all(map(is_leaf, args[1:])):
        return _of_the_class(machine, step, args)
    if len(args) == 2 and (op in COMPARISONS or op in IN_PLACE.values()):
        return operators.apply(machine, op, op != step.op, *args)
    if op not in _RULES:
        raise NoRule
    return _RULES[op](machine, *args, *([] if step.detail is None else [step.detail]))


def _on_arrays(machine: Machine, step: Step, args: list[Any]) -> Any:
    from trueodds.summaries.tracing import array_steps

    if step.op == "call":
        return array_steps.on_call(machine, *_callee(step, args))
    return array_steps.on_step(machine, step.op, args, step.detail)


@cache
def _takes(rule: calls.Rule, count: int, keywords: tuple[str, ...]) -> bool:
    try:
        inspect.signature(rule).bind(*range(count + 1), **dict.fromkeys(keywords))
    except TypeError:
        return False
    return set(keywords) <= {"reverse", "default", "start"} and not (keywords and rule is keyed.get)


def _call(machine: Machine, function: Any, positional: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    rule = calls.RULES.get(function) if isinstance(function, Hashable) else None
    if rule is None or not positional or not _takes(rule, len(positional), tuple(keywords)):
        raise NoRule
    # A method may be called on its class, with an object of another.
    owner = Counter if function.__qualname__.startswith("Counter.") else getattr(function, "__objclass__", None)
    if owner and type(first := positional[0]) is Node:
        if owner not in (str, tuple) or {type(face) for face in machine.algebra.faces(first).values()} != {owner}:
            raise NoRule
    elif owner and not isinstance(machine.example(positional[0]), owner):
        raise NoRule
    return rule(machine, *positional, **keywords)


def _of_the_class(machine: Machine, step: Step, args: list[Any]) -> Any:
    thing = machine.example(args[0])
    if step.op == "look_up":
        held = machine.content(args[0]) if type(args[0]) is Ref else None
        if isinstance(held, Record) and held.kind is not deque and step.detail in held.attributes:
            return held.attributes[step.detail]
        if not is_method(found := class_attribute(type(thing), step.detail)):
            raise NoRule
        return method_for(found)
    # For `any` and `all` the guard asks only for the class.
    if step.op == "expect_interchangeable" and not is_scalar(args[0]) and step.detail.consumer is not any:
        raise NoRule
    if type(node := args[0]) is Node and step.op in ("expect_summable", "expect_interchangeable"):
        # These mind a number's size too.
        for end in () if node.is_unbounded else (node.low, node.high):
            evaluate(step, [machine.algebra.leaves.value(end, node.sort)], machine.heap)
    return evaluate(step, [thing, *args[1:]], machine.heap)


def _load(machine: Machine, value: Any, problem: Any) -> Any:
    may_be_unbound = type(value) is Node and value.sort is Sort.OTHER
    return no_rule() if may_be_unbound and any(it is UNBOUND for it in machine.algebra.faces(value).values()) else value


_RULES: dict[str, Callable[..., Any]] = {
    "load": _load,
    "not": lambda machine, value: machine.circuit.negation(calls.truth(machine, value)),
    "neg": lambda machine, value: machine.algebra.times(value, -1) if is_whole(value) else no_rule(),
    "callee_key": lambda machine, it: bound_for(it.function) if type(it) is Attached else no_rule(),
    "receiver": lambda machine, it: it.owner if type(it) is Attached else no_rule(),
    "is": operators.is_same,
    "in": operators.contains,
    "tuple": lambda machine, *parts: machine.row(parts),
    "record": lambda machine, kind, *parts: machine.row(parts, kind),
    "list": lambda machine, *parts: machine.new(lists.of_items(machine, parts)),
    "set": lambda machine, *parts: machine.new(keyed.set_of(machine, machine.row(parts))),
    "dict": items.new_dict,
    "new": attributes.new,
    "cell": lambda machine, value: machine.new(Record(Cell, dict.fromkeys(Cell.__slots__, value))),
    "len": calls.length,
    "getitem": items.get,
    "setitem": items.put,
    "delitem": items.delete,
    "append": calls.append,
    "keep_sorted": items.keep_sorted,
    "sort_by": lambda machine, value, keys, reverse: machine.new(calls.sorted_by(machine, value, keys, reverse)),
    "computed": items.computed,
    "getattr": attributes.get,
    "setattr": lambda machine, value, new, name: attributes.put(machine, value, new, machine.known(name)),
    "init_attr": lambda machine, value, new, name: attributes.put(machine, value, new, name, is_first=True),
    "field": attributes.field,
    "quantity": attributes.quantity,
    "unpack": items.unpack,
    "to_tuple": calls.as_tuple,
    "iterable": items.iterable,
    "any_order": lambda machine, value, consumer: value if not is_scalar(value) else no_rule(),
    "has_item": items.has_item,
    "item_at": items.item_at,
    "choice_size": items.choice_size,
    "deck": items.deck,
    "concat": lambda machine, *parts: texts.text(texts.all_pieces(machine, *parts) or no_rule()),
    "add_up_to": operators.add_up_to,
}
