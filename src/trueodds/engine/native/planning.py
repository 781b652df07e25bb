"""Which cases a step needs, given the tags that its operands can have."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial, reduce
from itertools import product
from numbers import Real
from operator import or_
from types import BuiltinFunctionType, MethodDescriptorType
from typing import Any, NamedTuple

from trueodds.engine.native import arithmetic, containers, packing
from trueodds.engine.native.arithmetic import CASES, Case, Checks
from trueodds.engine.native.assembly import Value
from trueodds.engine.native.interning import Interner
from trueodds.engine.native.words import (
    ANY,
    ATOM,
    BOOL,
    BORROWED,
    FIXED,
    FLOAT,
    INT,
    MUTABLE,
    OWNED,
    TAGS,
    WHOLE,
    Word,
    fits,
)
from trueodds.program.calls import CallSite
from trueodds.program.graph import blocks_from, instructions
from trueodds.program.ir import Block, Const, Exit, Operand, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.program.operations import COMPARISONS, IN_PLACE
from trueodds.program.values import Method

Kinds = dict[Register, int]

_LARGEST_TABLE = 20_000
_MOST_COMPARED = 4
#: What Python's answer is taken to be. One that is not sends the model to the Python engine.
ANSWERS: dict[Any, int] = {
    **dict.fromkeys(("len", "range_size", "choice_size", "bit_count", "orders", "reach", "missing"), INT),
    **dict.fromkeys((int, len, math.floor, math.ceil), INT),
    **dict.fromkeys(("not", "truth", "is", "in", "has_item", "is_instance", "is_sequence", *COMPARISONS), BOOL),
    **dict.fromkeys((bool, any, all, isinstance), BOOL),
    **dict.fromkeys(("is_indexed", "are_plain"), BOOL),
    **dict.fromkeys(("weights", "cards_with", "counts_with", "one_less", "take_all"), FIXED),
}
#: The low 64 bits of these results depend only on those of the arguments.
MODULAR = frozenset({"add", "sub", "mul", "neg", "invert", "and", "or", "xor", "copy", "lshift"})


class Plan(NamedTuple):
    """How a step is compiled."""

    operands: Sequence[Operand]
    cases: list[Case]
    #: Whether some tags are left over, which only Python can take.
    is_partial: bool
    gives: int


def operation_of(step: Step) -> str:
    return IN_PLACE.get(step.op, step.op)


def is_large(operand: Operand) -> bool:
    return isinstance(operand, Const) and type(operand.value) is int and not fits(operand.value)


class Planner:
    _answers = ANSWERS
    _classes_with_methods: tuple[type, ...] = (int, list, tuple, set, dict)

    def __init__(self, entry: Block, interner: Interner) -> None:
        self._interner = interner
        self._encoded: dict[int, tuple[Any, tuple[int, int]]] = {}
        self._tables: dict[int, list[tuple[int, int]]] = {}
        self._definitions: dict[Register | None, list[Step | Exit]] = {}
        for instruction in instructions(blocks_from(entry)):
            self._definitions.setdefault(instruction.target, []).append(instruction)
        self._plans: dict[tuple[Step, tuple[int, ...]], Plan] = {}

    def constant(self, value: Any) -> tuple[int, int]:
        if id(value) not in self._encoded:
            tag, bits = self._interner.encode(value)
            self._encoded[id(value)] = value, (BORROWED if tag & MUTABLE else tag, bits)
        return self._encoded[id(value)][1]

    def kind(self, operand: Operand, kinds: Kinds) -> int:
        return self.constant(operand.value)[0] if isinstance(operand, Const) else kinds.get(operand, ATOM)

    def settled(self, operand: Operand) -> Operand:
        """The constant, if a register is only ever given one tuple."""
        if isinstance(operand, Const):
            return operand
        sources = [
            each.args[0].value
            if isinstance(each, Step) and each.op == "copy" and isinstance(each.args[0], Const)
            else None
            for each in self._definitions.get(operand, ())
        ]
        is_settled = sources and all(type(each) is tuple and each == sources[0] for each in sources)
        return Const(sources[0]) if is_settled else operand

    def named(self, step: Step) -> tuple[Any, Sequence[Operand]]:
        """The operation, library function or ".method" of a step, and its operands."""
        if step.op != "call":
            return operation_of(step), step.args
        callee, site = step.args[0], step.detail
        names: set[Any] = {library_callee(step)} if callable(library_callee(step)) and _is_built_in(callee) else set()
        if site == CallSite(site.site, dotted=True):
            if isinstance(callee, Register):
                names = set(map(_looked_up, self._definitions.get(callee, ())))
            elif type(callee.value) is Method:
                names = {callee.value.function}
        name = names.pop() if len(names) == 1 else None
        is_method = getattr(name, "__objclass__", None) in self._classes_with_methods
        return f".{name.__name__}" if name and is_method else name, step.args[1:]

    def plan(self, step: Step, kinds: Kinds) -> Plan:
        key = step, tuple(self.kind(operand, kinds) for operand in step.args)
        if key not in self._plans:
            self._plans[key] = self._plan(step, kinds)
        return self._plans[key]

    def _plan(self, step: Step, kinds: Kinds) -> Plan:
        name, operands = self.named(step)
        answer = self._answers.get(name, ANY)
        if name in ("getitem", "item_at", "has_item") and isinstance(operands[0], Const):
            table, operands = operands[0].value, operands[1:]
            cases = self._table_cases(name, table)
            if name == "getitem" and type(table) is dict and 0 < len(table) <= _LARGEST_TABLE:
                answer = reduce(or_, (tag for tag, _ in self._entries(table)))
        else:
            cases, operands = self._cases(step, name, operands)
        given = [self.kind(operand, kinds) & ~(0 if self._interner.floats else FLOAT) for operand in operands]
        if name in MODULAR and self.is_whole(step, kinds) and any(map(is_large, operands)):
            answer = INT
        if name == "add_up_to" and not any(kind & ~(WHOLE | ATOM) for kind in given):
            answer = INT
        usable = [c for c in cases if len(c.takes) == len(given) and (self._interner.floats or c.gives != FLOAT)]
        needed, is_partial = _select(usable, given)
        is_partial |= not all(case.is_sure for case in needed)
        gives = reduce(or_, (case.gives for case in needed), 0)
        if name in (min, max) and len(given) > 1:
            gives &= reduce(or_, given, 0)
        return Plan(operands, needed, is_partial, gives | (answer if is_partial else 0))

    def _cases(self, step: Step, name: Any, operands: Sequence[Operand]) -> tuple[list[Case], Sequence[Operand]]:
        detail = step.detail
        if name in (min, max) and 1 < len(operands) <= _MOST_COMPARED:
            return arithmetic.extreme_cases(name, len(operands)), operands
        if name == "add_up_to" and fits(detail):
            return [Case((INT, WHOLE), INT, partial(arithmetic.add_up_to, detail))], operands
        if name == "expect_interchangeable" and detail.shape in (int, None) and detail.scale in (Real, None):
            name = "expect_summable" if detail.consumer is sum else "expect_int"
        return self._container_cases(step, name, operands)

    def _container_cases(
        self, step: Step, name: Any, operands: Sequence[Operand]
    ) -> tuple[list[Case], Sequence[Operand]]:
        detail, holder = step.detail, containers.HOLDER
        last = getattr(operands[-1], "value", None) if operands else None
        if name in ("tuple", "list") and 0 < len(operands) <= packing.LONGEST:
            gives, shape = (FIXED, packing.TUPLE) if name == "tuple" else (OWNED, 0)
            takes = (containers.ITEM,) * len(operands)
            return containers.case(gives, partial(containers.build, shape), *takes), operands
        if name == "getitem" and type(last) is slice and last.step is None and _has_plain_ends(last):
            return containers.case(FIXED | OWNED, partial(containers.cut, last), holder), operands[:1]
        if name == "delitem" and type(last) is slice and last.step is None and _has_plain_ends(last):
            return containers.case(ATOM, partial(containers.cut_out, last), MUTABLE), operands[:1]
        if name == "unpack" and detail[1] is None:
            return containers.case(FIXED, partial(containers.unpacked, detail[0]), holder), operands
        if name == "weights" and not detail:
            return containers.case(FIXED, containers.weights, holder, INT), operands
        if name == "in" and isinstance(operands[1], Const):
            return [], operands
        if step.op in ("eq", "ne", "add"):
            operands = list(map(_copied, operands))
        cases = [*CASES.get(name, ()), *containers.CASES.get(step.op if step.op in IN_PLACE else name, ())]
        if step.op == "iadd" and step.target is operands[0]:
            cases += containers.case(MUTABLE, containers.extended, MUTABLE, holder)
        return cases, operands

    def _entries(self, table: Any) -> list[tuple[int, int]]:
        if id(table) not in self._tables:
            self._tables[id(table)] = [
                self.constant(each) for each in (table.values() if type(table) is dict else table)
            ]
        return self._tables[id(table)]

    def _table_cases(self, name: str, table: Any) -> list[Case]:
        if type(table) not in (tuple, list, str, range):
            return []
        if type(table) is range and not all(abs(end) < 1 << 61 for end in (table.start, table.stop, table.step)):
            return []
        size = len(table)
        if name == "has_item":
            return [Case((INT,), BOOL, lambda _, index: index.bits < size)]
        if type(table) is range:
            return [Case((WHOLE,), INT, lambda c, at: arithmetic.position_in(size, c, at) * table.step + table.start)]
        if not 0 < size <= _LARGEST_TABLE:
            return []
        tags, bits = zip(*self._entries(table), strict=True)
        kind = reduce(or_, tags)

        def write(checks: Checks, index: Word) -> Word:
            position: Value = arithmetic.position_in(size, checks, index)
            tag = position.code.lift(kind) if kind in TAGS else position.code.look_up(tags, position)
            return Word(kind, tag, position.code.look_up(bits, position))

        return [Case((WHOLE,), kind, write)]

    def is_whole(self, step: Step, kinds: Kinds) -> bool:
        return all(is_large(operand) or not self.kind(operand, kinds) & ~WHOLE for operand in step.args)


def _is_built_in(callee: Any) -> bool:
    return isinstance(callee.value, BuiltinFunctionType | MethodDescriptorType) or type(callee.value) is type


def _looked_up(step: Step | Exit) -> str | None:
    return f".{step.detail}" if isinstance(step, Step) and step.op == "look_up" else None


def _copied(operand: Operand) -> Operand:
    """A constant list has an identity to keep, and so is not packed. Its copy is."""
    return Const(list(operand.value)) if isinstance(operand, Const) and type(operand.value) is list else operand


def _has_plain_ends(part: slice) -> bool:
    return all(end is None or type(end) is int for end in (part.start, part.stop))


def _select(cases: list[Case], given: list[int]) -> tuple[list[Case], bool]:
    """The cases that some tags lead to, and whether others lead to none."""
    if len(cases) < 2:
        fitting = [case for case in cases if all(map(int.__and__, case.takes, given))]
        return fitting, not fitting or any(kind & ~taken for kind, taken in zip(given, cases[0].takes, strict=True))
    taken = {
        next((place for place, case in enumerate(cases) if all(map(int.__and__, case.takes, tags))), None)
        for tags in product(*([tag for tag in TAGS if tag & kind] for kind in given))
    }
    return [case for place, case in enumerate(cases) if place in taken], None in taken
