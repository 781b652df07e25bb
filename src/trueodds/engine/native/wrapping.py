"""Where arithmetic may wrap, because nothing can tell."""

from __future__ import annotations

from trueodds.engine.native.inference import Inference
from trueodds.engine.native.planning import MODULAR, is_large, operation_of
from trueodds.engine.native.words import (
    fits,
)
from trueodds.program.graph import registers
from trueodds.program.ir import Block, Const, Exit, Operand, Register, Step
from trueodds.program.liveness import Liveness


def find_wrapping(entry: Block, inference: Inference) -> set[Step]:
    """The steps of whose result only the low bits are ever used, as in `(seed * a + c) & mask`."""
    whole = {
        step
        for block in inference.entering
        for step, kinds in inference.walk(block)
        if isinstance(step, Step) and block.handler is None and operation_of(step) in (*MODULAR, "mod")
        if inference.is_whole(step, kinds) and not (step.op == "copy" and is_large(step.args[0]))
    }

    def read_in_full(step: Step | Exit, is_needed_in_full: bool) -> list[Register]:
        if not isinstance(step, Step) or step not in whole:
            return registers(step.args)
        if _masks(step):
            return []
        if is_needed_in_full or operation_of(step) == "mod":
            return registers(step.args)
        return registers(step.args[1:]) if operation_of(step) == "lshift" else []

    full, found = Liveness(entry, read_in_full), set()
    for block in inference.entering:
        for step, after in zip(block.steps, full.within(block)[1:], strict=False):
            if step in whole and operation_of(step) in MODULAR and step.target not in after:
                found.add(step)
    return found


def _masks(step: Step) -> bool:
    def constant(operand: Operand) -> int:
        return operand.value if isinstance(operand, Const) and fits(operand.value) else -1

    if operation_of(step) == "and":
        return max(map(constant, step.args)) >= 0
    return operation_of(step) == "mod" and constant(step.args[1]) > 0 and constant(step.args[1]).bit_count() == 1
