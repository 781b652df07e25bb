"""Makes one weighted draw of a pick that is written out by hand: a roll, and a loop that looks for its row in a table.

The code after the draw is run here, with the roll as a line `scale * x + shift` over a span of x. A comparison with a
constant splits the span. Each part must come to a place where the roll is dead, by steps that `fold` can work out.
A roll that is compared or cut to an integer, and then used as a key, is split into its values at that place.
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
from trueodds.language.passes.bags import action_of
from trueodds.language.passes.propagate import constants_entering
from trueodds.program.graph import blocks_from, registers, split
from trueodds.program.ir import Block, Branch, Const, Draw, Exit, Jump, Operand, Program, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.program.liveness import Liveness
from trueodds.program.loops import loops_in, nested
from trueodds.program.operations import MIRRORED
from trueodds.program.snapshot import Key, freeze
from trueodds.program.written import Written, ratio_of
from trueodds.quick_classes import dataclass

_MOST_STEPS = 50_000
_MOST_AHEAD = 20
_MOST_KEYS = 1_000
#: Past this, making a float of an integer may round or fail.
_LARGEST = 2**53
_RANKING = ("lt", "le", "gt", "ge")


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
    if not (loops := list(loops_in(nested(program.entry)))):
        return False
    heads = {loop.head for loop in loops if not loop.has_draws}
    blocks, live, has_fired = blocks_from(program.entry), Liveness(program.entry).entering, False
    everything = [step for block in blocks for step in block.steps]
    steps = [step for step in everything if step.op in ("copy", "add", "sub", "mul") or _is_cut(step)]
    in_loops = set().union(*(live[head] for head in heads))
    keys = {_key_of(step) for step in everything} - {None}
    ranked = {each for step in everything if step.op in _RANKING or _is_cut(step) for each in step.args}
    for block in blocks:
        made = _made_from(draw, steps) if isinstance(draw := block.exit, Draw) and _is_plain(draw) else set()
        if isinstance(draw, Draw) and (made & in_loops or (made & keys and made & ranked)):
            if has_fired and block not in blocks_from(program.entry):
                # An earlier scan has shown that no roll gets here.
                continue
            with suppress(_NoScanError):
                _Scan(program, block, draw, bool(made & keys)).put_in(heads)
                has_fired = True
    return has_fired


def _made_from(draw: Draw, steps: list[Step]) -> set[Operand | None]:
    found: set[Operand | None] = {draw.target}
    while more := {step.target for step in steps if not found.isdisjoint(step.args)} - found:
        found |= more
    return found


def _is_cut(step: Step) -> bool:
    return library_callee(step) in (int, math.floor) and len(step.args) == 2


def _key_of(step: Step) -> Operand | None:
    return step.args[1] if step.op in ("getitem", "setitem") else step.args[0] if step.op == "in" else _added_by(step)


def _added_by(step: Step) -> Operand | None:
    return step.args[-1] if action_of(step) is set.add else None


def _is_plain(draw: Draw) -> bool:
    is_fixed = not (registers(draw.args) or draw.test or draw.made)
    return draw.kind in ("below", "uniform") and is_fixed and draw.target is not None


class _Scan:
    def __init__(self, program: Program, block: Block, draw: Draw, makes_keys: bool) -> None:
        self._program, self._block, self._draw, self._makes_keys = program, block, draw, makes_keys
        self._liveness = Liveness(program.entry)
        self._live = self._liveness.entering
        #: Steps between the draw and the first comparison that have nothing to do with the roll.
        self._ahead: list[Step] = []
        self._has_compared = self._is_cut = False
        self._passed: set[Block] = set()
        self._steps = self._keys = 0

    def put_in(self, loop_heads: set[Block]) -> None:
        places: dict[tuple[Block, int], list[_Part]] = defaultdict(list)
        pending = [self._whole()]
        while pending:
            self._follow(part := pending.pop(), pending)
            places[part.block, part.position].append(part)
        if (self._passed.isdisjoint(loop_heads) and not self._keys) or any(
            at and block is self._block for block, at in places
        ):
            raise _NoScanError
        cuts = {place: split(*place) for place in sorted(places, key=lambda place: -place[1]) if place[1]}
        ends = {cuts.get(place, place[0]): parts for place, parts in places.items()}
        if cuts:
            self._live = Liveness(self._program.entry).entering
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
                if self._stops_before(step, part, pending):
                    return
                self._run(step, part, pending)
                part.position += 1
            part.block, part.position = self._way_on(block.exit, part), 0

    def _stops_before(self, step: Step, part: _Part, pending: list[_Part]) -> bool:
        """A part stops at the first use of its key, and must then be a single whole roll or have no roll left."""
        key = part.values.get(_key_of(step))  # type: ignore[arg-type]
        if not self._makes_keys or not self._has_compared or key is None:
            return False
        lines = {each: line for each, line in part.values.items() if type(line) is _Line}
        if type(key) is _Line and self._draw.kind == "below":
            if part.high - part.low > _MOST_KEYS:
                raise _NoScanError
            self._compare(_Line(Fraction(1), Fraction(0)), "le", part.low, part, pending)
            part.values |= {each: Const(int(line.scale * part.low + line.shift)) for each, line in lines.items()}
        elif not self._is_cut or not self._live_before(part).isdisjoint(lines):
            return False
        self._keys += 1
        if self._keys > _MOST_KEYS:
            raise _NoScanError
        return True

    def _live_before(self, part: _Part) -> set[Register]:
        return self._liveness.within(part.block)[part.position]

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
        if self._makes_keys and _is_cut(step) and isinstance(line := given[1], _Line):
            result = self._cut(line, part, pending)
        elif len(operands) < len(given):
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
        if op in _RANKING:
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

    def _cut(self, line: _Line, part: _Part, pending: list[_Part]) -> Const | _Line:
        if self._draw.kind == "below":
            return line
        whole = math.floor(line.scale * part.low + line.shift)
        if whole < 0 or not 0 < line.scale * _width(part) <= _MOST_KEYS or whole > _LARGEST:
            raise _NoScanError
        self._is_cut = self._compare(line, "lt", Fraction(whole + 1), part, pending)
        return Const(whole)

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
