"""Saturation: stops a tally where no comparison can tell its values apart any more.

For `count > 0`, it needs only the values 0 and 1.

Values that flow into one another share a node, as in Steensgaard's points-to analysis, so that a tally may
also live in a list, a dict or an array. Only comparisons with constants, `min` and `max` may read it: any other use of
it, or of what holds it, leaves it exact. A guard sees that it is a number which never falls.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from dataclasses import field

from trueodds.program.calls import CallSite
from trueodds.program.graph import blocks_from, blocks_in_cycles, instructions
from trueodds.program.heap import reachable
from trueodds.program.ir import Block, Branch, Const, Exit, Operand, Register, Return, Step
from trueodds.program.kinds import (
    INT,
    LIST,
    REAL,
    SCALAR,
    KindAnalysis,
    Kinds,
    kind_of,
    kind_of_value,
    library_callee,
    within,
)
from trueodds.program.library import numpy_name
from trueodds.program.operations import COMPARISONS
from trueodds.program.ties import LARGEST_WHOLE_STEP
from trueodds.quick_classes import dataclass

_DICT_READERS = {"values": dict.values, "items": dict.items, "keys": dict.keys, "get": dict.get}
#: What NumPy's functions and methods of these names see of a row of numbers.
_ARRAY_READERS = {"any": any, "all": all, "count_nonzero": any, "min": min, "max": max, "amin": min, "amax": max}
_WIDE_TYPES = ("int", "float", "bool", "int64", "float64")
_LINEAR = ("copy", "add", "sub", "mul", "neg", "truediv", "expect_number")


@dataclass(eq=False)
class _Node:
    merged_into: _Node | None = None
    items: _Node | None = None
    #: Whether something depends on the exact value, and whether unknown code may hold the same object.
    is_observed: bool = False
    is_foreign: bool = False
    #: Whether `min` or `max` compares it with others of its kind. If it is a container, that reads all its items.
    is_ranked: bool = False
    #: Which of "list", "dict", "pair" and "array" it may be, unless it is foreign.
    forms: set[str] = field(default_factory=set)
    highest_compared: int = -1
    gains: list[Step] = field(default_factory=list)

    def root(self) -> _Node:
        node = self
        while node.merged_into is not None:
            node = node.merged_into
        return node

    def item(self) -> _Node:
        node = self.root()
        node.items = node.items or _Node()
        return node.items.root()

    def merge(self, other: _Node) -> None:
        kept, gone = self.root(), other.root()
        if kept is gone:
            return
        gone.merged_into = kept
        kept.is_observed |= gone.is_observed
        kept.is_foreign |= gone.is_foreign
        kept.is_ranked |= gone.is_ranked
        kept.forms |= gone.forms
        kept.highest_compared = max(kept.highest_compared, gone.highest_compared)
        kept.gains += gone.gains
        if kept.items and gone.items:
            kept.items.merge(gone.items)
        else:
            kept.items = kept.items or gone.items

    def compare_with(self, limit: int) -> None:
        node = self.root()
        node.highest_compared = max(node.highest_compared, limit)


def saturate_tallies(entry: Block) -> None:
    blocks = blocks_from(entry)
    if _keeps_slices(blocks):
        return
    flows = _Flows()
    analysis = KindAnalysis(entry)
    repeated = {step for block in blocks_in_cycles(entry) for step in block.steps}
    for block in blocks:
        for instruction, kinds in analysis.walk(block):
            flows.record(instruction, kinds)
    nodes = flows.settled()
    items = {node.item() for node in nodes if node.items}
    for node in nodes:
        grows, is_compared = bool(repeated.intersection(node.gains)), node.highest_compared >= 0
        if node.highest_compared >= 2**53:
            # Up there, adding a float can make an integer fall.
            continue
        if not node.is_observed and (grows or not is_compared):
            gains = node.gains
        elif grows and is_compared and node not in items and _may_be_counter(held := flows.holders(node), blocks):
            gains = _compare_a_double(held, node.gains, blocks)
        else:
            continue
        for step in gains:
            step.op, step.detail = "add_up_to", node.highest_compared + 1


def _keeps_slices(blocks: list[Block]) -> bool:
    """Whether a slice may be anywhere but right between the brackets, so that any key might be one."""
    loose = [
        argument
        for use in instructions(blocks)
        for place, argument in enumerate(use.args)
        if place != 1 or getattr(use, "op", "") not in ("getitem", "setitem", "delitem")
    ]
    made = {use.target for use in instructions(blocks) if getattr(use, "op", "") == "slice"}
    values = reachable(argument.value for argument in loose if isinstance(argument, Const)).values()
    return not made.isdisjoint(loose) or any(value is slice or type(value) is slice for value in values)


def _is_comparison(use: Step | Exit) -> bool:
    if not isinstance(use, Step):
        return isinstance(use, Branch)
    return use.op == "not" or (use.op in COMPARISONS and bool(_limits(use.args)))


def _limits(args: tuple[Operand, ...]) -> list[int]:
    numbers = (each.value for each in args if isinstance(each, Const) and within(kind_of_value(each.value), INT | REAL))
    return [math.floor(number) for number in numbers if abs(number) < math.inf]


def _may_be_counter(held: set[Register], blocks: list[Block]) -> bool:
    return not any(block.exit.target in held for block in blocks) and all(
        _is_comparison(use) or isinstance(use, Return) or getattr(use, "op", "") in _LINEAR
        for use in instructions(blocks)
        if held.intersection(use.args)
    )


def _compare_a_double(held: set[Register], gains: list[Step], blocks: list[Block]) -> list[Step]:
    """Gives a tally that is both compared and returned a double for the comparisons, and returns the double's gains.

    The double can saturate, and the tally itself is then free to become a counter.
    """
    doubles: dict[Operand, Register] = {register: Register(register.name) for register in held}
    doubled_gains = []
    for block in blocks:
        for use in filter(_is_comparison, block.instructions):
            use.args = tuple(doubles.get(operand, operand) for operand in use.args)
        steps = []
        for step in block.steps:
            if step.target is None or step.target not in held:
                steps.append(step)
            elif step.op == "copy" or step in gains:
                first = doubles.get(step.args[0], step.args[0])
                steps += [twin := Step(step.op, (first, *step.args[1:]), doubles[step.target], step.span), step]
                doubled_gains += [twin] if step in gains else []
            else:
                steps += [step, Step("copy", (step.target,), doubles[step.target], step.span)]
        block.steps = steps
    return doubled_gains


class _Flows:
    def __init__(self) -> None:
        self._nodes: dict[Register, _Node] = {}
        self._slices: list[tuple[_Node, _Node]] = []
        self._made_slices: list[_Node] = []
        self._methods: dict[Operand, str] = {}
        #: A container, what is read from it, and the form for which that is a key and no item.
        self._members: list[tuple[_Node, _Node, str]] = []
        #: The values of variables from outside the model, by name.
        self._outer: dict[str, _Node] = {}

    def _node(self, operand: Operand | None) -> _Node:
        if not isinstance(operand, Register):
            return _Node(is_foreign=operand is not None and not within(kind_of_value(operand.value), SCALAR))
        return self._nodes.setdefault(operand, _Node()).root()

    def holders(self, node: _Node) -> set[Register]:
        return {register for register, own in self._nodes.items() if own.root() is node}

    def _observe(self, *operands: Operand) -> None:
        for operand in operands:
            self._node(operand).is_observed = True

    def record(self, step: Step | Exit, kinds: Kinds) -> None:
        op = step.op if isinstance(step, Step) else "not" if isinstance(step, Branch) else ""
        function = library_callee(step) if isinstance(step, Step) else None
        name = numpy_name(function)
        if isinstance(step, Step) and op == "call" and step.detail.dotted and not step.detail.keywords:
            name = None if step.detail.packed else self._methods.get(step.args[0])
            function = _DICT_READERS.get(name or "")
        reads_array = name in _ARRAY_READERS and len(step.args) == 2
        function = _ARRAY_READERS[name] if name and reads_array else function
        args = step.args[1:] if function else step.args
        result, first = self._node(step.target), self._node(args[0] if args else None)
        if reads_array:
            first.forms.add("array")
        if op in ("copy", "load", "iterable", "any_order") or function is dict.keys:
            result.merge(first)
        elif op == "look_up" and isinstance(step, Step) and step.target and _is_reader(step.detail):
            self._methods[step.target] = step.detail
        elif function in (dict.values, dict.items):
            result.forms.add("list")
            if function is dict.items:
                (result := result.item()).forms.add("pair")
            result.item().merge(first.item())
        elif function is list and len(args) == 1:
            result.forms.add("list")
            self._members.append((first, result.item(), "dict"))
        elif isinstance(step, Step) and _makes_wide_array(step):
            result.forms.add("array")
            self._observe(*step.args)
        elif op == "add" and all(kind_of(each, kinds) == LIST for each in args):
            result.merge(first)
            result.merge(self._node(args[1]))
        elif op == "unpack" and isinstance(step, Step) and step.detail[1] is None:
            result.merge(first)
        elif op == "add" and isinstance(step, Step) and _is_gain(step, kinds):
            result.merge(first)
            self._observe(args[1])
            result.root().gains.append(step)
        elif op in COMPARISONS and (limits := _limits(args)):
            # `count < 2` cannot tell 2 from 3.
            last = args[op in ("lt", "ge")]
            is_strict = op not in ("eq", "ne") and isinstance(last, Const) and type(last.value) is int
            for operand in args:
                self._node(operand).compare_with(max(limits) - (is_strict and max(limits) > 0))
            # An array gives another.
            result.root().is_foreign = True
        elif op == "not":
            first.compare_with(0)
        elif (op == "in" or function is list.count) and (limits := _limits(args)) and len(args) == 2:
            # A dict's keys are no items here, and never saturate.
            self._node(args[op == "in"]).item().compare_with(max(limits))
            self._observe(args[op != "in"])
        elif op == "in":
            self._members.append((self._node(args[1]), _Node(is_observed=True), "dict"))
            self._observe(args[0])
        elif function in (any, all) and len(args) == 1:
            first.item().compare_with(0)
        elif op == "item_at" or (op == "getitem" and _is_zero(args[1])):
            self._members.append((first, result, "dict" if op == "item_at" else "pair"))
            self._observe(args[1])
        elif op == "getitem" or function is dict.get or (function in (min, max) and len(args) == 1):
            self._read(result, args)
            result.root().is_ranked |= function in (min, max)
        elif op in ("setitem", "append", "list", "dict"):
            self._store(op, result, args)
        elif op == "mul" and kind_of(args[0], kinds) == LIST:
            result.merge(first)
            self._observe(args[1])
        elif function == dict.fromkeys and len(args) == 2:
            self._observe(args[0])
            result.root().forms.add("dict")
            result.item().merge(self._node(args[1]))
        elif (function in (Counter, dict) and not args) or (function is defaultdict and _is_zero_maker(args)):
            result.forms.add("dict")
        elif op == "start" and isinstance(step, Step):
            result.merge(first)
            # The parts of an object have no name, and meet its check through the object.
            result.merge(self._outer.setdefault(step.detail[1], _Node()) if step.detail[1] else result)
        elif op == "expect_unchanged" and isinstance(step, Step):
            # What a call leaves is what the next one starts with. A change that it cannot see does not carry over.
            first.merge(self._outer.setdefault(step.detail, _Node()))
        elif op in ("len", "choice_size", "has_item", "expect_number", "keep_sorted", "expect_interchangeable"):
            self._observe(*args[1:])
        else:
            self._observe(*step.args)
            result.root().is_foreign = True
            self._made_slices += [result] if op == "slice" else []

    def _read(self, result: _Node, args: tuple[Operand, ...]) -> None:
        result.merge(self._node(args[0]).item())
        if args[1:]:
            self._key(args[0], args[1])
        for default in args[2:]:
            result.merge(self._node(default))

    def _key(self, container: Operand, key: Operand) -> None:
        self._observe(key)
        self._slices.append((self._node(container), self._node(key)))
        if isinstance(key, Const) and isinstance(key.value, slice):
            self._observe(container)

    def _store(self, op: str, result: _Node, args: tuple[Operand, ...]) -> None:
        container = result if op in ("list", "dict") else self._node(args[0])
        if op in ("list", "dict"):
            container.root().forms.add(op)
        if op == "setitem":
            self._key(args[0], args[1])
        elif op == "dict":
            self._observe(*args[::2])
        for value in args if op == "list" else args[1::2] if op == "dict" else args[-1:]:
            container.item().merge(self._node(value))

    def settled(self) -> list[_Node]:
        """All nodes, once what holds for a container has been passed on to its items."""
        self._settle_members()
        slices = {node.root() for node in self._made_slices}
        for container, key in self._slices:
            container.root().is_observed |= key.root() in slices
        found = dict.fromkeys(node.root() for node in self._nodes.values())
        pending = list(found)
        while pending:
            node = pending.pop()
            if node.items is None:
                continue
            # What seemed a gain joins two containers.
            node.is_observed |= node.is_ranked or bool(node.gains)
            item, is_exposed = node.item(), node.is_observed or node.is_foreign
            if "array" in node.forms:
                # A comparison reaches each number. What seems an item may be a row, and a large one may not fit.
                item.compare_with(node.highest_compared)
                is_exposed |= item.items is not None or not all(map(_is_small, item.gains))
            if item not in found or (is_exposed and not (item.is_observed and item.is_foreign)):
                item.is_observed |= is_exposed
                item.is_foreign |= is_exposed
                found[item] = None
                pending.append(item)
        return list(found)

    def _settle_members(self) -> None:
        """Keys are never saturated, so nothing need be known of them."""
        for container, _, _ in self._members:
            # A row of an array is known for one by having items.
            container.item()
        while items := [each for each in self._members if each[0].root().forms - {each[2]}]:
            self._members = [each for each in self._members if each not in items]
            for container, member, _ in items:
                member.merge(container.item())
        for _, key, _ in self._members:
            key.root().is_foreign = True


def _is_reader(method: str) -> bool:
    return method in _DICT_READERS or method in _ARRAY_READERS


def _is_zero(operand: Operand) -> bool:
    return isinstance(operand, Const) and type(operand.value) is int and operand.value == 0


def _is_small(gain: Step) -> bool:
    return isinstance(amount := gain.args[1], Const) and amount.value < LARGEST_WHOLE_STEP


def _makes_wide_array(step: Step) -> bool:
    """Whether it is `zeros`, `ones` or the like, of a type that no tally outgrows."""
    if step.op != "call" or step.detail not in (CallSite(), CallSite(keywords=("dtype",))):
        return False
    maker, *given = (each.value if isinstance(each, Const) else None for each in step.args)
    if numpy_name(maker) == "full" and step.detail == CallSite() and len(given) == 2:
        return type(given[1]) in (int, float) and given[1] in (0, 1)
    types = (each if type(each) is str else getattr(each, "__name__", None) for each in given[1:])
    return numpy_name(maker) in ("zeros", "ones") and all(each in _WIDE_TYPES for each in types)


def _is_zero_maker(args: tuple[Operand, ...]) -> bool:
    return len(args) == 1 and isinstance(args[0], Const) and args[0].value is int


def _is_gain(step: Step, kinds: Kinds) -> bool:
    tally, gain = step.args
    if isinstance(gain, Const) and not (within(kind_of_value(gain.value), INT | REAL) and gain.value >= 0):
        return False
    return isinstance(tally, Register) and bool(kind_of(tally, kinds) & (INT | REAL))
