"""Makes one two-way draw of a draw that is only compared with something.

The draw and each value on the way to the comparison must have that one use, and each step on the way must be one that
can be undone on the other side without rounding. Where a draw is used in more ways, the engine splits it as the code
looks at it.
"""

from __future__ import annotations

import math
import sys
from collections import Counter

from trueodds.language.passes.freak_errors import Freaks
from trueodds.program.graph import blocks_from, predecessors, use_counts
from trueodds.program.ir import Block, Branch, Const, Draw, Operand, Program, Register, Step
from trueodds.program.kinds import NUMBER, WHOLE, KindAnalysis, kind_of, within
from trueodds.program.operations import COMPARISONS, MIRRORED

_INVERSE = {"add": "sub", "mul": "truediv", "truediv": "mul"}
_POWERS_OF_TWO = {2**power for power in range(54)}


def fuse_comparisons(program: Program) -> None:
    entry, freaks = program.entry, Freaks(program.entry, program.heap)
    blocks = blocks_from(entry)
    before, uses, analysis = predecessors(blocks), use_counts(blocks), KindAnalysis(entry)
    kinds = {
        step: [kind_of(argument, known) for argument in step.args]
        for block in blocks
        for step, known in analysis.walk(block)
        if isinstance(step, Step)
    }
    for block in blocks:
        draw = block.exit
        if isinstance(draw, Draw) and draw.kind in ("below", "bits", "uniform") and draw.test is None:
            after = draw.to[0]
            if before[after] == [block] and after.handler is block.handler:
                _fuse(block, draw, after, uses, kinds, freaks)


def _fuse(
    block: Block, draw: Draw, after: Block, uses: Counter[Register], kinds: dict[Step, list[int]], freaks: Freaks
) -> None:
    """The steps between the draw and its comparison move before the draw; shifts and scalings go to the other side."""
    drawn: Register | None = draw.target
    moved: list[Step] = []
    undone: list[Step] = []
    for position, step in enumerate(after.steps):
        if drawn is None or uses[drawn] != 1:
            return
        if drawn not in step.args:
            if step.target is drawn or step.target in draw.args:
                return
            moved.append(step)
            continue
        place = step.args.index(drawn)
        other = step.args[-1 - place]
        if step.op in COMPARISONS or step.op == "not":
            limit: Operand = Const(0) if step.op == "not" else other
            kind = WHOLE if step.op == "not" else kinds[step][-1 - place]
            keeps_floats = isinstance(limit, Const) if draw.kind == "uniform" else _is_halved(undone)
            is_exact = within(kind, WHOLE) or (keeps_floats and within(kind, NUMBER))
            # An error's text names the two sides in their order.
            if (undone and not is_exact) or (place and block.handler and not within(kind, NUMBER)):
                return
            # Python compares a float with an integer of any size, but cannot divide one that no float holds.
            if any(change.op == "truediv" for change in undone) and freaks.may_outgrow_floats(step):
                return
            for change in reversed(undone):
                moved.append(Step(change.op, (limit, *change.args), limit := Register(), change.span))
            draw.test = "eq" if step.op == "not" else MIRRORED[step.op] if place else step.op
            draw.args, draw.target = (*draw.args, limit), step.target
            block.steps += moved
            del after.steps[: position + 1]
            return
        if (
            not _can_be_undone(step.op, other, draw)
            or (step.op == "truediv" and (place or undone))
            or _is_halved(undone)
        ):
            return
        assert isinstance(other, Const)
        undone.append(Step(_INVERSE[step.op], (Const(int(other.value)),), None, step.span))
        drawn = step.target
    is_tested = isinstance(after.exit, Branch) and after.exit.args[0] is drawn and drawn and uses[drawn] == 1
    if is_tested and not undone:
        draw.test, draw.args = "ne", (*draw.args, Const(0))


def _is_halved(undone: list[Step]) -> bool:
    return [change.op for change in undone[:1]] == ["mul"]


def _can_be_undone(op: str, other: Operand, draw: Draw) -> bool:
    if op == "truediv":
        # Dividing by a power of two is the one way to make a float of an integer that never rounds.
        size = draw.args[0].value if draw.kind != "uniform" and isinstance(draw.args[0], Const) else math.inf
        is_power = isinstance(other, Const) and isinstance(other.value, int | float) and other.value in _POWERS_OF_TWO
        return is_power and size <= (53 if draw.kind == "bits" else 2**53)
    if op not in _INVERSE or not isinstance(other, Const) or type(other.value) is not int:
        return False
    if draw.kind == "uniform" and abs(other.value) > sys.float_info.max:
        # To make a float of it is an error.
        return False
    return op == "add" or (draw.kind == "uniform" and other.value > 0)
