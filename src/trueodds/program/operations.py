"""Every operation that a step can apply, with the function that gives its meaning."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from trueodds.program import (
    calls,
    containers,
    digests,
    draw_arguments,
    guards,
    identity,
    orbits,
    sizes,
    snapshot,
    ties,
    walking,
    wording,
    written,
)
from trueodds.program.amounts import whole_if_possible
from trueodds.program.heap import SCALARS, Heap
from trueodds.program.ir import Step
from trueodds.program.set_order import either_error, expect_key, in_fixed_order
from trueodds.program.signals import refusal
from trueodds.program.values import Cell, Closure, Undrawn
from trueodds.program.watch import watching
from trueodds.quick_classes import dataclass


@dataclass(frozen=True)
class Operation:
    #: Takes the heap if `on_heap`, the step's arguments, and its detail unless that is None.
    #: None marks what only an engine can do.
    function: Callable[..., Any] | None
    #: The same as a Python expression, where there is one.
    template: str | None = None
    on_heap: bool = False
    #: Whether it may change an object or the world, and whether it makes a new object that can be changed.
    has_effect: bool = False
    allocates: bool = False


ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "floordiv": "//", "mod": "%", "matmul": "@"}
ARITHMETIC |= {"lshift": "<<", "rshift": ">>", "and": "&", "or": "|", "xor": "^"}
COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
#: The comparison that says the same with its sides swapped.
MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
#: The operations that take an integer from a wide draw without settling it.
WIDE_OPERATIONS = frozenset({"copy", "add", "sub", "mul", "neg", "floordiv", "mod", "lshift", "rshift", "and"})
#: Augmented assignments, and what each is for a value that cannot be changed.
IN_PLACE = {f"i{name}": name for name in (*ARITHMETIC, "truediv", "pow")}


def _changer(function: Callable[..., Any]) -> Operation:
    return Operation(containers.changing(function), on_heap=True, has_effect=True)


def _in_place(name: str) -> Operation:
    exact = {"itruediv": written.divide, "ipow": written.power, "imul": sizes.multiply}.get(name)
    native = getattr(operator, name)

    def change(left: Any, right: Any) -> Any:
        if name == "imul":
            sizes.require_short_repeat(left, right)
        return exact(left, right) if exact and not hasattr(left, f"__{name}__") else native(left, right)

    return Operation(containers.in_place(change, f"__{name}__"), on_heap=True, has_effect=True)


def _sort_by(items: list[Any], keys: list[Any], reverse: bool) -> list[Any]:
    return [items[place] for place in sorted(range(len(items)), key=keys.__getitem__, reverse=reverse)]


def _in_any_order(items: Any, consumer: Any) -> Any:
    """A set that is to be listed for a function which asks for no order."""
    is_blind = isinstance(items, set | frozenset) and not ties.sees_order(consumer, items)
    return in_fixed_order(items) if is_blind else items


def _narrate(heap: Heap, items: tuple[Any, ...], is_printed: bool) -> None:
    for item in items:
        if type(item) is int and is_printed:
            str(item)
        elif type(item) not in SCALARS and not isinstance(item, Undrawn):
            if not is_printed:
                raise refusal("An object is logged, and making its text may change the game.", "Use print().")
            with watching(heap):
                str(item)


def _new(kind: Any, *args: Any) -> Any:
    return kind.__new__(kind, *args)


OPERATIONS: dict[str, Operation] = {
    **{name: Operation(getattr(operator, f"__{name}__"), f"{{0}} {sign} {{1}}") for name, sign in ARITHMETIC.items()},
    **{name: Operation(getattr(operator, name), f"{{0}} {sign} {{1}}") for name, sign in COMPARISONS.items()},
    **{name: _in_place(name) for name in IN_PLACE},
    "mul": Operation(sizes.multiply),
    "truediv": Operation(written.divide),
    "pow": Operation(written.power),
    "neg": Operation(operator.neg, "-{0}"),
    "pos": Operation(operator.pos, "+{0}"),
    "invert": Operation(operator.invert, "~{0}"),
    "not": Operation(operator.not_, "not {0}"),
    "is": Operation(identity.is_same, on_heap=True),
    "in": Operation(containers.contains),
    "copy": Operation(lambda value: value, "{0}"),
    # A copy that raises its detail, (exception class, message), if the variable is unbound.
    "load": Operation(guards.load),
    # Containers and objects. "dict" takes keys and values in turn; "record" a NamedTuple's class and fields.
    "tuple": Operation(lambda *items: items),
    "list": Operation(lambda *items: list(items), allocates=True),
    "set": Operation(lambda *items: set(items), allocates=True),
    "dict": Operation(lambda *parts: dict(zip(parts[::2], parts[1::2], strict=True)), allocates=True),
    "record": Operation(lambda kind, *fields: tuple.__new__(kind, fields)),
    "new": Operation(_new, allocates=True),
    "slice": Operation(slice),
    "clone": Operation(snapshot.clone, on_heap=True, allocates=True),
    "len": Operation(len),
    "getitem": Operation(operator.getitem, "{0}[{1}]"),
    "setitem": _changer(containers.set_item),
    "delitem": _changer(operator.delitem),
    "append": _changer(list.append),
    "rename": Operation(orbits.rename, on_heap=True, has_effect=True),
    "orbit_law": Operation(orbits.orbit_law, on_heap=True),
    "keep_sorted": _changer(ties.keep_sorted),
    "sort_by": Operation(_sort_by, allocates=True),
    "computed": Operation(walking.computed, allocates=True),
    "getattr": Operation(getattr),
    "function_attribute": Operation(calls.function_attribute),
    "module_attribute": Operation(calls.module_attribute, on_heap=True),
    "setattr": Operation(containers.set_attribute, on_heap=True, has_effect=True),
    "init_attr": _changer(lambda thing, value, name: object.__setattr__(thing, name, value)),
    "delattr": _changer(delattr),
    "field": Operation(containers.field),
    "quantity": Operation(containers.quantity),
    "other_key": Operation(containers.other_key),
    "unpack": Operation(walking.unpack, allocates=True),
    "to_tuple": Operation(walking.to_tuple),
    "is_instance": Operation(calls.matches_class),
    "is_indexed": Operation(walking.is_indexed),
    "is_sequence": Operation(containers.is_sequence),
    # A `for` loop is an index into what "iterable" gives.
    "iterable": Operation(walking.iterable),
    "any_order": Operation(_in_any_order),
    "either_error": Operation(either_error),
    "has_item": Operation(walking.has_item),
    "item_at": Operation(walking.item_at),
    "format": Operation(containers.to_text, on_heap=True),
    # Makes the text of what is printed, for the sake of a `__str__` that changes something.
    "narrate": Operation(_narrate, on_heap=True, has_effect=True),
    # These hand their first argument on, unless it would show what a state does not keep. Unread, they are dropped.
    "quoted": Operation(wording.quoted, on_heap=True),
    "filled_in": Operation(containers.filled_in),
    "concat": Operation(lambda *texts: "".join(texts)),
    # Calls. "call" runs library code only; its detail is a `calls.CallSite`.
    "call": Operation(calls.call, on_heap=True, has_effect=True, allocates=True),
    "look_up": Operation(calls.look_up),
    "look_up_above": Operation(calls.look_up_above),
    "special": Operation(lambda thing, name: calls.special_method(type(thing), name)),
    "callee_key": Operation(calls.callee_key),
    "learn_callee": Operation(calls.learn_callee, has_effect=True),
    "call_shape": Operation(calls.call_shape),
    "receiver": Operation(calls.receiver_of),
    "merge_keywords": Operation(containers.merge_keywords, allocates=True),
    # A copy of an outer variable's first value, which optimisations leave alone until it is known to be read.
    "start": Operation(lambda value, key: value),
    "cell": Operation(Cell, allocates=True),
    "closure": Operation(Closure, allocates=True),
    # The arguments of draws and decisions.
    "range_size": Operation(draw_arguments.range_size),
    "choice_size": Operation(draw_arguments.choice_size),
    "bit_count": Operation(draw_arguments.bit_count),
    "weights": Operation(draw_arguments.whole_weights),
    "deck": _changer(draw_arguments.shuffled_list),
    "options": Operation(draw_arguments.options_list),
    # A region's law for these inputs, and its outcome at a place in that. The detail is its `Summary`.
    "summary_weights": Operation(lambda *given: given[-1].weights(*given[:-1])),
    "summary_outcome": Operation(lambda *given: given[-1].outcome(*given[:-1]), allocates=True),
    # What a history's readers keep of it. The detail is the function; two of these give a known kind.
    **dict.fromkeys(("digest", "digest_count", "digest_text"), Operation(digests.digest, on_heap=True)),
    # Guards, and what optimisations put in.
    "expect_number": Operation(guards.expect_number),
    "expect_int": Operation(guards.expect_int),
    "expect_length": Operation(guards.expect_length),
    "expect_plain": Operation(digests.expect_plain),
    "expect_key": Operation(expect_key),
    "expect_text": Operation(guards.expect_text),
    "expect_summable": Operation(ties.expect_summable, on_heap=True),
    "expect_interchangeable": Operation(ties.expect_interchangeable),
    "walking_method": Operation(lambda thing: walking.walking_method(type(thing))),
    "expect_known_iterator": Operation(walking.expect_known_iterator),
    "expect_symmetric": Operation(orbits.expect_symmetric),
    "expect_reach": Operation(orbits.expect_reach),
    "expect_unchanged": Operation(guards.expect_unchanged, on_heap=True),
    # "amount" takes a value and a factor, and its detail is the counter's `Amounts`. "rescale" multiplies fractions.
    "amount": Operation(lambda value, factor, amounts: amounts.gain(value, factor)),
    "result": Operation(lambda offset, scale, amounts: amounts.result(offset, scale)),
    "rescale": Operation(lambda value, factor: whole_if_possible(value * factor)),
    "add_up_to": Operation(guards.add_up_to),
    # "reward" adds an amount to the counter; "caught" gives the exception that led to a handler;
    # "print" takes a tuple and a dict, and is in a program only when it is played.
    "reward": Operation(None, has_effect=True),
    "caught": Operation(None),
    "print": Operation(None, has_effect=True),
}


def evaluate(step: Step, values: list[Any], heap: Heap) -> Any:
    operation = OPERATIONS[step.op]
    assert operation.function is not None
    if step.detail is None and not operation.on_heap:
        return operation.function(*values)
    before = (heap,) if operation.on_heap else ()
    after = () if step.detail is None else (step.detail,)
    return operation.function(*before, *values, *after)
