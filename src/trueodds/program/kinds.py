"""A coarse type for each register at each place, and what follows from it."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterator
from fractions import Fraction
from typing import Any

from trueodds.errors import Span
from trueodds.program.calls import CallSite
from trueodds.program.graph import flow_forward
from trueodds.program.ir import CALL_STACK, Block, Const, Decide, Draw, Exit, Operand, Register, Step
from trueodds.program.liveness import Liveness
from trueodds.program.operations import COMPARISONS, IN_PLACE
from trueodds.program.values import UNBOUND, Cell
from trueodds.program.written import Written

# A kind is a set of these bits. REAL is a float or a Fraction; UNIFORM comes from random().
# What passes for a number may be NumPy's, and so may the boolean that comparing it gives.
INT, BOOL, REAL, STR, NONE, UNIFORM, RANGE, TUPLE, LIST, OTHER, UNSET = (1 << bit for bit in range(11))
WHOLE = INT | BOOL
NUMBER = WHOLE | REAL
SCALAR = NUMBER | STR | NONE
INDEXED = RANGE | TUPLE | LIST | STR
ANY = UNSET - 1

Kinds = dict[Register, int]

_PLAIN_CALL = CallSite()
_BY_TYPE: dict[type, int] = {int: INT, bool: BOOL, float: REAL, Written: REAL, Fraction: REAL, str: STR}
_BY_TYPE |= {type(None): NONE, range: RANGE, tuple: TUPLE, list: LIST}
_BY_OPERATION = {
    **dict.fromkeys(("len", "range_size", "choice_size", "bit_count", "digest_count"), INT),
    **dict.fromkeys(("not", "is", "in", "has_item", "is_instance", "is_sequence", "is_indexed"), BOOL),
    **dict.fromkeys(("tuple", "to_tuple", "unpack", "weights", "options"), TUPLE),
    **dict.fromkeys(("set", "dict", "new", "record", "slice", "cell", "closure"), OTHER),
    "format": STR,
    "concat": STR,
    "digest_text": STR,
    "list": LIST,
    "amount": INT | REAL,
    "rescale": INT | REAL,
}
_BY_FUNCTION: dict[Any, int] = {int: INT, bool: BOOL, range: RANGE, list: LIST, sorted: LIST, tuple: TUPLE}
_BY_FUNCTION |= {str: STR, repr: STR, str.format: STR, str.join: STR, any: BOOL, all: BOOL, isinstance: BOOL}
_BY_FUNCTION |= {math.isqrt: INT}


def within(kind: int, allowed: int) -> bool:
    return kind & ~allowed == 0


def kind_of_value(value: Any) -> int:
    return UNSET if value is UNBOUND else _BY_TYPE.get(type(value), OTHER)


def kind_of(operand: Operand, kinds: Kinds) -> int:
    return kind_of_value(operand.value) if isinstance(operand, Const) else kinds.get(operand, 0)


def library_callee(step: Step) -> Any:
    """The function that a step calls, if that is fixed and the arguments are plain positional ones."""
    if step.op != "call" or not isinstance(callee := step.args[0], Const) or step.detail != _PLAIN_CALL:
        return None
    return callee.value if isinstance(callee.value, Hashable) else None


class KindAnalysis:
    def __init__(self, entry: Block, irregular_sums: Collection[Span] | None = None) -> None:
        """With `irregular_sums`, whatever is added to a number on any other line is taken for a number."""
        self._irregular_sums = irregular_sums
        self.live = Liveness(entry).entering
        self._elements: dict[int, int] = {}
        start = dict.fromkeys(self.live[entry], UNSET)
        self.entering = flow_forward(entry, start, self._through, _join)

    def walk(self, block: Block) -> Iterator[tuple[Step | Exit, Kinds]]:
        """Each instruction, with the kinds before it. The dict is reused, and a step may be rewritten meanwhile."""
        kinds = dict(self.entering[block])
        for instruction in block.instructions:
            result = self._result(instruction, kinds)
            yield instruction, kinds
            _assign(instruction, result, kinds)

    def taken_for_number(self, step: Step, kinds: Kinds) -> Operand | None:
        if self._irregular_sums is None or IN_PLACE.get(step.op, step.op) not in ("add", "sub"):
            return None
        for known, unknown in (step.args, step.args[::-1]):
            is_open = kind_of(unknown, kinds) & ANY == ANY and step.span not in self._irregular_sums
            if is_open and within(kind_of(known, kinds), NUMBER | UNSET):
                return unknown
        return None

    def _through(self, block: Block, entering: Kinds) -> Iterator[tuple[Block, Kinds]]:
        kinds = dict(entering)
        for instruction in block.instructions:
            if block.handler is not None:
                yield block.handler, {register: kinds.get(register, 0) for register in self.live[block.handler]}
            _assign(instruction, self._result(instruction, kinds), kinds)
        for successor in block.exit.to:
            yield successor, {register: kinds.get(register, 0) for register in self.live[successor]}

    def _result(self, instruction: Step | Exit, kinds: Kinds) -> int:
        if isinstance(instruction, Draw):
            return BOOL if instruction.test else {"uniform": UNIFORM, "continuous": REAL}.get(instruction.kind, INT)
        if not isinstance(instruction, Step):
            return INT if isinstance(instruction, Decide) else ANY
        op = instruction.op
        if op in _BY_OPERATION:
            return _BY_OPERATION[op]
        if op in ("copy", "start", "filled_in"):
            return kind_of(instruction.args[0], kinds)
        given = [kind_of(argument, kinds) & ANY for argument in instruction.args]
        if op == "add_up_to":
            return INT | ((given[0] | given[1]) & REAL)
        if op == "load":
            return given[0]
        if op in ("getitem", "item_at"):
            return self._element(instruction.args[0], *given)
        if op == "getattr" and instruction.detail in Cell.__slots__:
            return ANY | UNSET
        if op == "iterable":
            return given[0] if within(given[0], INDEXED) else ANY
        if op == "call":
            return _call_result(library_callee(instruction), given[1:])
        if self.taken_for_number(instruction, kinds):
            return INT | REAL
        return _operator_result(IN_PLACE.get(op, op), given)

    def _element(self, container: Operand, kind: int, index: int) -> int:
        if isinstance(container, Const) and type(table := container.value) in (list, tuple, dict):
            if type(table) is not dict and not within(index, WHOLE):
                return ANY
            if id(table) not in self._elements:
                values = table.values() if type(table) is dict else table
                self._elements[id(table)] = sum({kind_of_value(value) for value in values})
            return self._elements[id(table)]
        if isinstance(container, Register) and container.name == CALL_STACK:
            return ANY | UNSET
        if within(kind, RANGE | STR) and within(index, WHOLE):
            return (INT if kind & RANGE else 0) | (kind & STR)
        return ANY


def _assign(instruction: Step | Exit, result: int, kinds: Kinds) -> None:
    if instruction.target is not None:
        kinds[instruction.target] = result
    elif isinstance(instruction, Step) and instruction.op in ("expect_number", "expect_int"):
        checked = instruction.args[0]
        if isinstance(checked, Register):
            kinds[checked] = kinds.get(checked, 0) & (INT if instruction.op == "expect_int" else NUMBER)


def _join(left: Kinds, right: Kinds) -> Kinds:
    return {register: kind | right[register] for register, kind in left.items()}


def _call_result(function: Any, given: list[int]) -> int:
    union = 0
    for kind in given:
        union |= kind
    if function in (min, max) and len(given) > 1:
        return union
    if function in (abs, round, float) and within(union, NUMBER):
        return REAL if function is float else INT if function is round and len(given) == 1 else INT | (union & REAL)
    if function in (math.floor, math.ceil) and not union & OTHER:
        return INT
    return _BY_FUNCTION.get(function, ANY)


def _operator_result(op: str, given: list[int]) -> int:
    union = 0
    for kind in given:
        union |= kind
    if op in COMPARISONS:
        return ANY if union & OTHER else BOOL
    if op in ("and", "or", "xor") and within(union, WHOLE):
        return (union & INT) | (BOOL if given[0] & given[1] & BOOL else 0)
    if op in ("add", "sub", "mul", "floordiv", "mod", "neg", "pos", "lshift", "rshift", "invert", "truediv"):
        if within(union, NUMBER):
            # Fractions floor to integers.
            may_be_int = op == "floordiv" or all(kind & WHOLE for kind in given)
            # NumPy's booleans add as `or`.
            stays_bool = given[0] & given[1] & BOOL if op in ("add", "mul") else 0
            return REAL if op == "truediv" else (INT if may_be_int else 0) | (union & REAL) | stays_bool
        if within(union, NUMBER | UNIFORM):
            return NUMBER | UNIFORM
        if (op == "add" and union == STR) or (op == "mod" and given[0] == STR):
            return STR
        if op in ("add", "mul") and union & LIST and within(union, LIST | WHOLE) and LIST in given:
            return LIST
        if op == "mul" and within(union, STR | WHOLE):
            return STR | INT
    return ANY
