"""Keeps a set beside a growing list that is read as one, as in `len(set(cards))`. Symmetry can then rename the set.

The list may only be appended to and measured besides, so that at most its length is left of it. Each of its registers
gets a twin, so the sets are shared just as the lists are. Guards see that what is added or looked for is plain.
"""

from __future__ import annotations

from trueodds.language.passes.aliases import Aliases, alias_groups
from trueodds.language.passes.bags import action_of, place_of_subject
from trueodds.program.calls import CallSite
from trueodds.program.digests import MEMBERS
from trueodds.program.graph import blocks_from
from trueodds.program.ir import Const, Exit, Operand, Program, Register, Step
from trueodds.program.loops import loops_in, nested

_APPENDING = ("append", list.append)
_AS_A_SET = (set, frozenset, "in")


def keep_members(program: Program) -> bool:
    blocks = blocks_from(program.entry)
    loops = (loop for loop in loops_in(nested(program.entry)) if loop.has_draws and loop.is_open)
    unbounded: set[Step | Exit] = {step for loop in loops for block in loop.blocks for step in block.steps}
    new: dict[Step | Exit, list[Step]] = {}
    for group in alias_groups(blocks) if any(action_of(step) in _APPENDING for step in unbounded) else ():
        if _is_read_as_a_set(group, unbounded) and new.keys().isdisjoint(group.uses):
            new |= _with_twins(group)
    for block in blocks if new else ():
        block.steps = [each for step in block.steps for each in new.get(step, (step,))]
    return bool(new)


def _is_read_as_a_set(group: Aliases, unbounded: set[Step | Exit]) -> bool:
    if not all(action_of(maker) == "list" and not maker.args for maker in group.makers):
        return False
    for use in group.uses:
        if action_of(use) not in (*_APPENDING, *_AS_A_SET, "len") or len(use.args) != _count_of_arguments(use):
            return False
        if not group.is_only_subject(use, place_of_subject(use)):
            return False
    added = {use.args[-1] for use in group.uses if use in unbounded and action_of(use) in _APPENDING}
    # A list that is only searched for what is to be added has no repeats, or needs no more than it has.
    sought = (use.args[0] for use in group.uses if action_of(use) == "in")
    is_searched = any(isinstance(each, Register) and each not in added for each in sought)
    return bool(added) and (is_searched or any(action_of(use) in (set, frozenset) for use in group.uses))


def _count_of_arguments(use: Step | Exit) -> int:
    return 1 if action_of(use) == "len" else 3 if action_of(use) is list.append else 2


def _with_twins(group: Aliases) -> dict[Step | Exit, list[Step]]:
    twins: dict[Operand | None, Register] = {each: Register(each.name) for each in group.registers}
    new: dict[Step | Exit, list[Step]] = {}
    for step in (*group.makers, *group.copies, *group.uses):
        assert isinstance(step, Step)
        args, span = tuple(twins.get(each, each) for each in step.args), step.span
        if step in group.makers or step in group.copies:
            new[step] = [step, Step("set" if step.op == "list" else "copy", args, twins[step.target], span)]
        elif action_of(step) in _APPENDING:
            adding = Step("call", (Const(set.add), *args[-2:]), None, span, CallSite())
            new[step] = [Step("expect_plain", args[-1:], None, span, MEMBERS), adding, step]
        elif action_of(step) in _AS_A_SET:
            new[step] = [Step("expect_plain", args[:1], None, span, MEMBERS)] * (step.op == "in") + [step]
            step.args = args
    return new
