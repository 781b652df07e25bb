"""Interval analysis: proves from the code alone between which numbers any game's result lies."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from trueodds.program.graph import flow_forward
from trueodds.program.ir import Block, Const, Decide, Draw, Exit, Operand, Program, Register, Return, Step
from trueodds.program.kinds import BOOL, UNSET, WHOLE, KindAnalysis, Kinds, kind_of, library_callee, within
from trueodds.program.liveness import Liveness
from trueodds.program.operations import IN_PLACE
from trueodds.program.values import UNBOUND
from trueodds.program.written import ratio_of
from trueodds.quick_classes import dataclass

#: A float only where it is infinite.
Bound = int | Fraction | float

#: These give a number from 0 up if all their arguments are such numbers.
_SIGN_KEEPING = {"truediv", "floordiv", "mod", "pow", "lshift", "rshift", "add_up_to"}
_SIGN_KEEPING_CALLS = (round, pow, math.sqrt)
_WHOLE_NEIGHBOURS = (int, round, math.floor, math.ceil)
#: A bound that has moved this often is taken to go on moving.
_MOST_MOVES = 24
#: A bound with longer terms is given up, or else squaring in a loop would fill the memory.
_MOST_BITS = 900


@dataclass(frozen=True)
class Range:
    """With `low` above `high`, it holds nothing. What may be no number has the whole line."""

    low: Bound
    high: Bound

    def __or__(self, other: Range) -> Range:
        return Range(min(self.low, other.low), max(self.high, other.high))

    def __neg__(self) -> Range:
        return Range(-self.high, -self.low)

    def __add__(self, other: Range) -> Range:
        return NOTHING if NOTHING in (self, other) else Range(self.low + other.low, self.high + other.high)._short()

    def __mul__(self, other: Range) -> Range:
        if NOTHING in (self, other):
            return NOTHING
        corners = [one * two if one and two else 0 for one in (self.low, self.high) for two in (other.low, other.high)]
        return Range(min(corners), max(corners))._short()

    def repeated(self) -> Range:
        """The sum of any number of its members."""
        return Range(-math.inf if self.low < 0 else 0, math.inf if self.high > 0 else 0)

    def _short(self) -> Range:
        low, high = (
            it
            if isinstance(it, float) or max(it.numerator.bit_length(), it.denominator.bit_length()) < _MOST_BITS
            else None
            for it in (self.low, self.high)
        )
        return Range(self.repeated().low if low is None else low, self.repeated().high if high is None else high)


NOTHING, ANYTHING, FROM_ZERO = Range(math.inf, -math.inf), Range(-math.inf, math.inf), Range(0, math.inf)


class Results(NamedTuple):
    """Every result is `scale * total + offset`, where the total is a sum of `steps`."""

    offset: Range
    scale: Range
    steps: Range

    @property
    def never_negative(self) -> bool:
        return all(part.low >= 0 for part in self)


#: Each live register's range, and how often that has grown.
_Facts = dict[Register, tuple[Range, int]]


def results_of(program: Program) -> Results:
    kinds, live = KindAnalysis(program.entry), Liveness(program.entry).entering

    def walk(block: Block, facts: _Facts) -> Iterator[tuple[Step | Exit, list[Range]]]:
        for instruction, known in kinds.walk(block):
            given = [_range_of(operand, facts, known) for operand in instruction.args]
            yield instruction, given
            if instruction.target is not None:
                facts[instruction.target] = _result(instruction, given, known), 0

    def through(block: Block, entering: _Facts) -> Iterator[tuple[Block, _Facts]]:
        def passed(to: Block) -> tuple[Block, _Facts]:
            return to, {register: (facts.get(register, (NOTHING,))[0], 0) for register in live[to]}

        for _ in walk(block, facts := dict(entering)):
            if block.handler is not None:
                yield passed(block.handler)
        yield from map(passed, block.exit.to)

    offset = scale = steps = NOTHING
    start = dict.fromkeys(live[program.entry], (NOTHING, 0))
    for block, facts in flow_forward(program.entry, start, through, _joined).items():
        for instruction, given in walk(block, dict(facts)):
            if isinstance(instruction, Return) and instruction.kept:
                offset, scale = offset | given[0], scale | (given[1] if len(given) > 1 else Range(0, 0))
            elif isinstance(instruction, Step) and instruction.op == "reward":
                steps |= given[0]
    return Results(offset, scale, steps)


def _joined(old: _Facts, new: _Facts) -> _Facts:
    joined = {}
    for register, (before, moves) in old.items():
        after = before | new[register][0]
        if moves >= _MOST_MOVES:
            wide = after.repeated()
            after = Range(*(b if a == b else w for a, b, w in zip(*map(_ends, (after, before, wide)), strict=True)))
        joined[register] = after, moves + (after != before)
    return joined


def _ends(range_: Range) -> tuple[Bound, Bound]:
    return range_.low, range_.high


def _range_of(operand: Operand, facts: _Facts, kinds: Kinds) -> Range:
    if isinstance(operand, Const):
        return _holding([operand.value])
    known = facts.get(operand, (NOTHING,))[0]
    return Range(0, 1) if known == ANYTHING and within(kind_of(operand, kinds), BOOL | UNSET) else known


def _holding(values: Iterable[Any]) -> Range:
    def point(value: Any) -> Range:
        if not isinstance(value, int | float | Fraction) or not -(2**_MOST_BITS) < value < 2**_MOST_BITS:
            return NOTHING if value is UNBOUND else ANYTHING
        return Range(meant := Fraction(*ratio_of(value)), meant)

    return reduce(or_, map(point, values), NOTHING)


def _result(instruction: Step | Exit, given: list[Range], kinds: Kinds) -> Range:
    if isinstance(instruction, Draw):
        if instruction.test or instruction.kind == "uniform":
            return Range(0, 1)
        if instruction.kind == "below" and given[0].high >= 1:
            return Range(0, given[0].high - 1)
        return ANYTHING if instruction.kind == "continuous" else FROM_ZERO
    if not isinstance(instruction, Step):
        return FROM_ZERO if isinstance(instruction, Decide) else ANYTHING
    if NOTHING in given:
        return NOTHING
    match IN_PLACE.get(instruction.op, instruction.op), given:
        case "copy" | "load" | "start" | "result" | "pos", [value, *_]:
            return value
        case "add", [left, right]:
            return left + right
        case "sub", [left, right]:
            return left + -right
        case "mul" | "amount" | "rescale", [left, right]:
            return left * right
        case "neg", [value]:
            return -value
        case "truediv", [left, Range(low, high)] if low == high != 0:
            return left * Range(1 / Fraction(low), 1 / Fraction(low))
        case "len", _:
            return FROM_ZERO
        case "getitem" | "item_at", _ if within(kind_of(instruction.args[1], kinds), WHOLE):
            table = instruction.args[0]
            return _holding(table.value) if isinstance(table, Const) and type(table.value) is tuple else ANYTHING
        case "call", [_, *arguments] if arguments:
            return _called(library_callee(instruction), arguments)
        case op, _ if op in _SIGN_KEEPING and all(each.low >= 0 for each in given):
            return FROM_ZERO
    return ANYTHING


def _called(function: Any, given: list[Range]) -> Range:
    first = given[0]
    if (function is min or function is max) and len(given) > 1:
        return Range(function(each.low for each in given), function(each.high for each in given))
    if function is abs:
        return Range(0, max(first.high, -first.low))
    if function is float:
        return first
    if len(given) == 1 and any(function is known for known in _WHOLE_NEIGHBOURS):
        low, high = _ends(first)
        return Range(low if low == -math.inf else math.floor(low), high if high == math.inf else math.ceil(high))
    keeps_sign = any(function is known for known in _SIGN_KEEPING_CALLS) and all(each.low >= 0 for each in given)
    return FROM_ZERO if keeps_sign else ANYTHING
