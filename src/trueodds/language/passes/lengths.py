"""Takes a list whose items are replaced, as in `got[at] += 1`, to stay as long as partial evaluation found it.

`range(len(got))` and `randrange(len(got))` then have constant bounds, which symmetry needs. A guard sees that it holds.
"""

from __future__ import annotations

from typing import Any

from trueodds.language.passes.bags import APPENDING, action_of
from trueodds.program.graph import blocks_from, blocks_in_cycles, instructions
from trueodds.program.ir import Const, Operand, Program, Register, Step
from trueodds.program.library import is_array

#: What is switched off once such a list has changed its length.
LENGTHS = "fixed lengths"

_RESIZING = (*APPENDING, "delitem", "iadd", list.pop, list.remove, list.insert, list.clear)


def fix_lengths(program: Program) -> bool:
    firsts: dict[Operand | None, Any] = {}
    for step in program.entry.steps:
        if step.op == "clone" and isinstance(bundle := step.args[0], Const):
            firsts[step.target] = bundle.value
        elif step.op == "getitem" and type(parts := firsts.get(step.args[0])) is tuple:
            place = getattr(step.args[1], "value", None)
            firsts[step.target] = parts[place] if type(place) is int and 0 <= place < len(parts) else None
    rows = {each: first for each, first in firsts.items() if type(first) is list or (is_array(first) and first.ndim)}
    stored, resized = set[Operand | None](), set[Operand | None]()
    for use in instructions(blocks_from(program.entry)) if rows else ():
        stored.update(use.args[:1] if action_of(use) == "setitem" else ())
        resized.update(use.args if action_of(use) in _RESIZING else ())
        resized.update(() if use in program.entry.steps else [use.target])
    fixed, has_fired = rows.keys() & (stored - resized), False
    for block in blocks_in_cycles(program.entry) if fixed else ():
        for step in [each for each in block.steps if each.op == "len" and each.args[0] in fixed]:
            size, has_fired = Const(len(rows[step.args[0]])), True
            at, length = block.steps.index(step), Register()
            block.steps[at:at] = [
                Step("len", step.args, length, step.span),
                Step("expect_length", (length, size), None, step.span, LENGTHS),
            ]
            step.op, step.args = "copy", (size,)
    return has_fired
