"""An array of one drawn integer, which only `item()` reads, is that integer. It can then be a counter."""

from __future__ import annotations

from collections import defaultdict

from trueodds.program.graph import blocks_from, instructions, use_counts
from trueodds.program.ir import Exit, Operand, Program, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.program.library import ROW_OF, full_name


def unwrap_single_items(program: Program) -> None:
    blocks = blocks_from(program.entry)
    uses, makers = use_counts(blocks), defaultdict[Operand | None, list[Step | Exit]](list)
    for each in instructions(blocks):
        makers[each.target].append(each)

    def maker_of(operand: Operand, name: str, readers: int = 1) -> Step | None:
        """The one step that makes it, if that is the operation or function of this name."""
        if not isinstance(operand, Register) or len(makers[operand]) != 1 or uses[operand] != readers:
            return None
        if not isinstance(step := makers[operand][0], Step):
            return None
        return step if name in (step.op, full_name(library_callee(step))) else None

    for call in (step for block in blocks for step in block.steps if step.op == "call" and len(step.args) == 2):
        method, array = maker_of(call.args[0], "look_up"), maker_of(call.args[1], ROW_OF, readers=2)
        if not (method and array and method.detail == "item" and method.args == call.args[1:]):
            continue
        listed = maker_of(array.args[1], "list")
        # The prelude makes NumPy's integer only of one of Python's that fits.
        if listed and len(listed.args) == 1 and (typed := maker_of(listed.args[0], "numpy.int64")):
            for step, place in ((typed, 1), (listed, 0), (array, 1), (method, 0), (call, 1)):
                step.op, step.args, step.detail = "copy", (step.args[place],), None
