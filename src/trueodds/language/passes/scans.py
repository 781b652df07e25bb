"""Makes one weighted draw of a pick that is written out by hand: a roll, and a loop that looks for its row in a table.

The code after the draw is run here, with the roll as a line `scale * x + shift` over a span of x. A comparison with a
constant splits the span. Each part must come to a place where the roll is dead, by steps that `fold` can work out.
Any other use of the roll, or a branch on something unknown, leaves the code as it was.
"""

from __future__ import annotations

import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from trueodds.language.folding import fold
from trueodds.language.passes.propagate import constants_entering
from trueodds.program.graph import blocks_from, registers
from trueodds.program.ir import Block, Branch, Const, Draw, Exit, Jump, Operand, Program, Register, Step
from trueodds.program.liveness import Liveness
from trueodds.program.loops import loops_in, nested
from trueodds.program.operations import MIRRORED
from trueodds.program.snapshot import Key, freeze
from trueodds.program.written import Written, ratio_of
from trueodds.quick_classes import dataclass

_MOST_STEPS = 50_000
_MOST_AHEAD = 20
#: Past this, making a float of an integer may round or fail.
_LARGEST = 2**53


class _Line(NamedTuple):
    scale: Fraction
    shift: Fraction


@dataclass
class _Part:
    """The rolls from `low` up to `high`, which have all gone the same way so far."""

    low: Fraction
    high: Fraction
    values: dict[Operand, Const | _Line]
    block: Block
    position: int = 0


class _NoScanError(Exception):
    pass


def weigh_scans(program: Program) -> bool:
    heads = {loop.head for loop in loops_in(nested(program.entry)) if not loop.has_draws}
    if not heads:
        return False
    blocks, live, has_fired = blocks_from(program.entry), Liveness(program.entry).entering, False
    steps = [step for block in blocks for step in block.steps if step.op in ("copy", "add", "sub", "mul")]
    in_loops = set().union(*(live[head] for head in heads))
    for block in blocks:
        if isinstance(draw := block.exit, Draw) and _is_plain(draw) and _made_from(draw, steps) & in_loops:
            if has_fired and block not in blocks_from(program.entry):
                # An earlier scan has shown that no roll gets here.
                continue
            with suppress(_NoScanError):
                _Scan(program, block, draw).put_in(heads)
                has_fired = True
    return has_fired


def _made_from(draw: Draw, steps: list[Step]) -> set[Operand | None]:
    found: set[Operand | None] = {draw.target}
    while more := {step.target for step in steps if not found.isdisjoint(step.args)} - found:
        found |= more
    return found


def _is_plain(draw: Draw) -> bool:
    is_fixed = not (registers(draw.args) or draw.test or draw.made)
    return draw.kind in ("below", "uniform") and is_fixed and draw.target is not None


class _Scan:
    def __init__(self, program: Program, block: Block, draw: Draw) -> None:
        self._program, self._block, self._draw = program, block, draw
        self._live = Liveness(program.entry).entering
        #: Steps between the draw and the first comparison that have nothing to do with the roll.
        self._ahead: list[Step] = []
        self._has_compared = False
        self._passed: set[Block] = set()
        self._steps = 0

    def put_in(self, loop_heads: set[Block]) -> None:
        ends: dict[Block, list[_Part]] = defaultdict(list)
        pending = [self._whole()]
        while pending:
            self._follow(part := pending.pop(), pending)
            ends[part.block].append(part)
        if self._passed.isdisjoint(loop_heads):
            raise _NoScanError
        rows = [self._rows(end, parts) for end, parts in ends.items()]
        self._block.steps += self._ahead
        self._block.exit = self._pick_among(rows, [sum(map(_width, parts), Fraction()) for parts in ends.values()])

    def _whole(self) -> _Part:
        [after] = self._draw.to
        others = set(blocks_from(self._program.entry)) - {self._block}
        values: dict[Operand, Const | _Line] = {**constants_entering(self._program, after, others)}  # type: ignore[dict-item]
        assert self._draw.target
        values[self._draw.target] = _Line(Fraction(1), Fraction(0))
        size = self._draw.args[0].value if self._draw.args else 1  # type: ignore[union-attr]
        return _Part(Fraction(0), Fraction(size), values, after)

    def _follow(self, part: _Part, pending: list[_Part]) -> None:
        """Takes the part on to where its roll is dead. What splits from it joins `pending`."""
        while part.position or any(type(part.values.get(each)) is _Line for each in self._live[part.block]):
            block = part.block
            self._passed.add(block)
            self._steps += len(block.steps) + 1
            if self._steps > _MOST_STEPS:
                raise _NoScanError
            for step in block.steps[part.position :]:
                self._run(step, part, pending)
                part.position += 1
            part.block, part.position = self._way_on(block.exit, part), 0

    def _way_on(self, exit: Exit, part: _Part) -> Block:
        if isinstance(exit, Jump):
            return exit.to[0]
        test = part.values.get(exit.args[0], exit.args[0]) if isinstance(exit, Branch) else None
        if isinstance(test, Const) and type(test.value) in (bool, int):
            return exit.to[0 if test.value else 1]
        raise _NoScanError

    def _run(self, step: Step, part: _Part, pending: list[_Part]) -> None:
        given = [part.values.get(each, each) for each in step.args]
        operands = tuple(each for each in given if not isinstance(each, _Line))
        result: Const | _Line | None
        if len(operands) < len(given):
            result = self._on_roll(step.op, given, part, pending)
        elif (result := fold(plain := replace(step, args=operands), self._program.heap)) is None:
            if self._has_compared or len(self._ahead) > _MOST_AHEAD or self._block.handler or part.block.handler:
                raise _NoScanError
            self._ahead.append(plain)
        if step.target and result is None:
            part.values.pop(step.target, None)
        elif step.target and result is not None:
            part.values[step.target] = result

    def _on_roll(self, op: str, given: list[Operand | _Line], part: _Part, pending: list[_Part]) -> Const | _Line:
        if op in ("copy", "expect_number") and isinstance(given[0], _Line):
            return given[0]
        is_second = len(given) == 2 and isinstance(given[1], _Line)
        line, other = given[is_second], given[-1 - is_second]
        if len(given) != 2 or not isinstance(line, _Line) or not isinstance(other, Const):
            raise _NoScanError
        is_whole = self._draw.kind == "below"
        if type(other.value) not in (int, float, Written) or not abs(other.value) <= _LARGEST:
            raise _NoScanError
        # A chance means the number that was written. An integer meets the float itself.
        number = Fraction(other.value) if is_whole else Fraction(*ratio_of(other.value))
        if op in ("lt", "le", "gt", "ge"):
            return Const(self._compare(line, MIRRORED[op] if is_second else op, number, part, pending))
        if is_whole and type(other.value) is not int:
            raise _NoScanError
        if op == "add" or (op == "sub" and not is_second):
            return _Line(line.scale, line.shift + (number if op == "add" else -number))
        if op == "sub":
            return _Line(-line.scale, number - line.shift)
        if op == "mul" and number:
            return _Line(line.scale * number, line.shift * number)
        raise _NoScanError

    def _compare(self, line: _Line, op: str, limit: Fraction, part: _Part, pending: list[_Part]) -> bool:
        """If the part has rolls on both sides, it keeps the low ones. The others will make this step again."""
        self._has_compared = True
        op = op if line.scale > 0 else MIRRORED[op]
        edge = (limit - line.shift) / line.scale
        if self._draw.kind == "below":
            edge = Fraction(math.ceil(edge) if op in ("lt", "ge") else math.floor(edge) + 1)
        if part.low < edge < part.high:
            pending.append(replace(part, low=edge, values=dict(part.values)))
            part.high = edge
        return (part.high <= edge) == (op in ("lt", "le"))

    def _rows(self, end: Block, parts: list[_Part]) -> Block:
        """Code that draws one of the parts which end at this block, and sets what that part has set."""
        span, heap = self._draw.span, self._program.heap
        known = [each for each in parts[0].values if isinstance(each, Register) and each in self._live[end]]
        if any(self._live[end].intersection(part.values) != set(known) for part in parts):
            raise _NoScanError
        widths: dict[Key, Fraction] = defaultdict(Fraction)
        rows: dict[Key, list[object]] = {}
        for part in parts:
            row = [value.value for each in known if isinstance(value := part.values[each], Const)]
            # Only `is` could tell two equal tuples apart, so tuples are told apart here too.
            key = (freeze(row, heap), *(id(each) for each in row if isinstance(each, tuple)))
            rows.setdefault(key, row)
            widths[key] += _width(part)
        chosen, setting, drawing = Register(), Block(), Block()
        setting.exit = Jump(span=span, to=(end,))
        for register, column in zip(known, zip(*rows.values(), strict=True), strict=True):
            is_shared = all(each is column[0] for each in column)
            op, args = ("copy", (Const(column[0]),)) if is_shared else ("getitem", (Const(column), chosen))
            setting.steps.append(Step(op, args, register, span))
        if len(rows) == 1:
            return setting
        drawing.exit = Draw(span=span, kind="weighted", args=(_weights([*widths.values()]),), to=(setting,))
        drawing.exit.target = chosen
        return drawing

    def _pick_among(self, ways: list[Block], widths: list[Fraction]) -> Exit:
        span = self._draw.span
        if len(ways) == 1:
            return Jump(span=span, to=(ways[0],))
        is_later, test, later = Register(), Block(), Block()
        later.exit = self._pick_among(ways[1:], widths[1:])
        test.exit = Branch(span=span, args=(is_later,), to=(later, ways[0]))
        weights = _weights([widths[0], sum(widths[1:], Fraction())])
        return Draw(span=span, kind="weighted", args=(weights,), to=(test,), target=is_later)


def _width(part: _Part) -> Fraction:
    return part.high - part.low


def _weights(widths: list[Fraction]) -> Const:
    common = math.lcm(*(each.denominator for each in widths))
    whole = [int(each * common) for each in widths]
    shared = math.gcd(*whole)
    return Const(tuple(each // shared for each in whole))
