"""Drops what is computed or drawn and never needed, unless it could raise or change something."""

from __future__ import annotations

import math
import sys

from trueodds.language.passes.freak_errors import UNREAD, Freaks, errors_on_examples, must_be_run, template_of
from trueodds.language.passes.idle_branches import IdleBranches
from trueodds.program.graph import blocks_from
from trueodds.program.heap import Heap
from trueodds.program.ir import Block, Branch, Const, Draw, Exit, Jump, Program, Register, Step
from trueodds.program.kinds import (
    ANY,
    BOOL,
    INDEXED,
    INT,
    NUMBER,
    REAL,
    SCALAR,
    STR,
    UNIFORM,
    WHOLE,
    KindAnalysis,
    kind_of,
    library_callee,
    within,
)
from trueodds.program.narration_arguments import judge_delay
from trueodds.program.operations import COMPARISONS

_NEVER_FAIL = {"copy", "start", "is", "tuple", "list", "record", "slice", "cell", "closure", "concat", "clone"}
_NEVER_FAIL |= {"item_at", "special", "callee_key", "receiver", "is_sequence", "caught", "any_order"}
_NEVER_FAIL |= {"quoted", "filled_in"}


def drop_dead(program: Program, draws_too: bool) -> None:
    entry = program.entry
    analysis = KindAnalysis(entry)
    droppable: set[Step | Exit] = set()
    safe: set[Exit] = set()
    harmless: dict[Step, list[int]] = {}
    blocks = blocks_from(entry)
    for block in blocks:
        for instruction, kinds in analysis.walk(block):
            given = [kind_of(argument, kinds) for argument in instruction.args]
            if isinstance(instruction, Step):
                if instruction.target is not None and instruction.target.name == UNREAD:
                    # What has become known since may show it to be safe.
                    instruction.target.name = ""
                if _is_harmless(instruction, given, program.heap) and not must_be_run(
                    instruction, given, block, program.heap
                ):
                    droppable.add(instruction)
                    harmless[instruction] = given
            elif isinstance(instruction, Draw) and draws_too and _cannot_fail(instruction, given):
                droppable.add(instruction)
            elif isinstance(instruction, Branch) and within(given[0], SCALAR | INDEXED):
                safe.add(instruction)

    idle = IdleBranches(blocks, droppable, safe)

    def unread(blocks: list[Block]) -> dict[Step | Exit, None]:
        liveness = idle.liveness()
        return {
            each: None
            for block in blocks
            for each, live in zip(block.instructions, liveness.within(block)[1:], strict=True)
            if each.target not in live
        }

    freaks = Freaks(entry, program.heap)
    dead = unread(blocks)
    if risky := [it for it in dead if isinstance(it, Step) and it in harmless and freaks.may_fail(it, harmless[it])]:
        droppable.difference_update(risky)
        dead = unread(blocks)
        for step in filter(dead.__contains__, risky):
            step.target = Register(UNREAD)
    for block in blocks:
        if block.exit in droppable and block.exit in dead:
            block.exit = Jump(span=block.exit.span, to=block.exit.to)
        elif block.exit in idle.joins:
            block.exit = Jump(span=block.exit.span, to=(idle.joins[block.exit],))
        block.steps = [step for step in block.steps if step not in dead or step not in droppable]


def _cannot_fail(draw: Draw, given: list[int]) -> bool:
    """Nor change anything. Only a continuous draw has arguments that have not been checked."""
    if draw.kind != "continuous":
        return draw.kind != "shuffle"
    method, *rest = (getattr(each, "value", 0) for each in draw.args)
    if method == "triangular" and isinstance(draw.args[-1], Const) and rest[-1] is None:
        given = given[:-1]
    are_numbers = all(within(kind, NUMBER | UNIFORM) for kind in given[1:])
    return are_numbers and (method not in ("betavariate", "gammavariate") or min(rest) > 0)


def _is_harmless(step: Step, given: list[int], heap: Heap) -> bool:
    """Whether it changes nothing, and raises nothing on ordinary values."""
    op = step.op
    if op in _NEVER_FAIL:
        return True
    if op == "dict":
        return all(within(kind, SCALAR) for kind in given[::2])
    if op in ("len", "has_item"):
        return within(given[0], INDEXED)
    if op == "format" and isinstance(spec := step.args[1], Const) and spec.value == "":
        return not (heap.text_has_effects or heap.text_may_fail) or within(given[0], SCALAR | UNIFORM)
    if (template := template_of(step, given)) is not None:
        return errors_on_examples(step, given, template, heap, {}) == set()
    if op == "call":
        return _is_safe_call(step, given[1:])
    if all(within(kind, NUMBER | UNIFORM) for kind in given):
        if op in ("truediv", "floordiv", "mod"):
            return isinstance(divisor := step.args[1], Const) and abs(divisor.value) >= sys.float_info.min
        if op in ("sub", "neg", "pos") and all(kind & BOOL and not kind & REAL for kind in given):
            # NumPy's booleans have no sign.
            return False
        if op in ("add", "sub", "mul", "neg", "pos", "not", *COMPARISONS):
            return True
        return op in ("and", "or", "xor", "invert") and all(within(kind, WHOLE) for kind in given)
    if op in ("eq", "ne", "not"):
        return all(within(kind, SCALAR) for kind in given)
    return (op == "add" and given == [STR, STR]) or (op == "mul" and sorted(given) == [INT, STR])


def _is_safe_call(step: Step, given: list[int]) -> bool:
    function = library_callee(step)
    if function is judge_delay:
        return len(given) == 1 and (given[0] == ANY or within(given[0], NUMBER | UNIFORM))
    if function in (min, max):
        return len(given) > 1 and all(within(kind, NUMBER) for kind in given)
    if function is round and len(given) == 2:
        return within(given[0], NUMBER) and within(given[1], WHOLE)
    return function in (abs, int, float, round, math.floor) and len(given) == 1 and within(given[0], WHOLE)
