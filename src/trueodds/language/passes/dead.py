"""Drops what is computed or drawn and never needed, unless it could raise."""

from __future__ import annotations

import math
from itertools import product
from typing import Any

from trueodds.language.passes.tidy import destination
from trueodds.program.graph import blocks_from, registers
from trueodds.program.heap import Heap
from trueodds.program.ir import Block, Branch, Const, Draw, Exit, Jump, Register, Step
from trueodds.program.kinds import (
    BOOL,
    INDEXED,
    INT,
    NONE,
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
from trueodds.program.liveness import Liveness
from trueodds.program.operations import COMPARISONS, evaluate

_NEVER_FAIL = {"copy", "start", "is", "tuple", "list", "record", "slice", "cell", "closure", "concat", "clone"}
_NEVER_FAIL |= {"item_at", "special", "callee_key", "receiver", "is_sequence", "caught", "any_order"}
_EXAMPLES: dict[int, Any] = {INT: 1, BOOL: True, REAL: 1.5, STR: "a", NONE: None, UNIFORM: 0.5}


def drop_dead(entry: Block, draws_too: bool) -> None:
    analysis = KindAnalysis(entry)
    droppable: set[Step | Exit] = set()
    blocks = blocks_from(entry)
    for block in blocks:
        for instruction, kinds in analysis.walk(block):
            given = [kind_of(argument, kinds) for argument in instruction.args]
            if isinstance(instruction, Step):
                if _cannot_fail(instruction, given):
                    droppable.add(instruction)
            elif isinstance(instruction, Draw) and draws_too and instruction.kind != "shuffle":
                droppable.add(instruction)
            elif isinstance(instruction, Branch) and within(given[0], SCALAR | INDEXED):
                yes, no = map(destination, instruction.to)
                if yes is no:
                    block.exit = Jump(span=instruction.span, to=(yes,))

    def reads(instruction: Step | Exit, wanted: bool) -> list[Register]:
        return registers(instruction.args) if wanted or instruction not in droppable else []

    liveness = Liveness(entry, reads)
    for block in blocks_from(entry):
        after = liveness.within(block)[1:]
        if block.exit in droppable and block.exit.target not in after[-1]:
            block.exit = Jump(span=block.exit.span, to=block.exit.to)
        block.steps = [
            step for step, live in zip(block.steps, after, strict=False) if step.target in live or step not in droppable
        ]


def _cannot_fail(step: Step, given: list[int]) -> bool:
    op = step.op
    if op in _NEVER_FAIL:
        return True
    if op == "dict":
        return all(within(kind, SCALAR) for kind in given[::2])
    if op in ("len", "has_item"):
        return within(given[0], INDEXED)
    if op == "format" and isinstance(spec := step.args[1], Const) and spec.value == "":
        return True
    if op == "call":
        return _is_safe_call(step, given[1:])
    if op == "format" or (op == "mod" and given[0] == STR):
        return _works_on_examples(step, given, fixed=int(op == "format"))
    if all(within(kind, NUMBER | UNIFORM) for kind in given):
        if op in ("truediv", "floordiv", "mod"):
            return isinstance(divisor := step.args[1], Const) and divisor.value != 0
        if op in ("add", "sub", "mul", "neg", "pos", "not", *COMPARISONS):
            return True
        return op in ("and", "or", "xor", "invert") and all(within(kind, WHOLE) for kind in given)
    if op in ("eq", "ne", "not"):
        return all(within(kind, SCALAR) for kind in given)
    return (op == "add" and given == [STR, STR]) or (op == "mul" and sorted(given) == [INT, STR])


def _is_safe_call(step: Step, given: list[int]) -> bool:
    function = library_callee(step)
    if function is str.format:
        return _works_on_examples(step, [0, *given], fixed=1)
    if function in (min, max):
        return len(given) > 1 and all(within(kind, NUMBER) for kind in given)
    if function is round and len(given) == 2:
        return within(given[0], NUMBER) and within(given[1], WHOLE)
    return function in (abs, int, float, round, math.floor) and len(given) == 1 and within(given[0], WHOLE)


def _works_on_examples(step: Step, given: list[int], fixed: int) -> bool:
    """Whether a constant format, the argument at `fixed`, suits every kind of value that it is given."""
    template = step.args[fixed]
    if not isinstance(template, Const) or not isinstance(template.value, str) or len(given) > 8:
        return False
    if template.value.endswith(("c", "c}")) or "%c" in template.value:
        return False
    choices = []
    for argument, kind in zip(step.args, given, strict=True):
        if isinstance(argument, Const):
            choices.append([argument.value])
        elif within(kind, SCALAR | UNIFORM):
            choices.append([example for bit, example in _EXAMPLES.items() if kind & bit])
        else:
            return False
    try:
        for values in product(*choices):
            evaluate(step, list(values), Heap())
    except Exception:
        return False
    return True
