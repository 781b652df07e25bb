"""Gives an object one name. The passes often leave it several, and machine code can change it under one only."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import MethodDescriptorType

from trueodds.program.graph import blocks_from, copy_of, flow_forward, instructions, registers
from trueodds.program.ir import Block, Draw, Exit, Operand, Program, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.program.liveness import Liveness

#: These hand on their operand, as a copy does.
_CHECKS = ("load", "deck")
#: Registers that surely hold the same object, in both orders.
Twins = frozenset[tuple[Operand, Operand]]


def with_one_name(program: Program) -> Program:
    """A copy in which, of the names that are sure to mean one object, each use takes that which is assigned most."""
    if not any(map(_changed, instructions(blocks_from(program.entry)))):
        return program
    _use_one_name(entry := copy_of(program.entry))
    return replace(program, entry=entry)


def _changed(instruction: Step | Exit) -> Sequence[Operand]:
    if isinstance(instruction, Draw):
        return instruction.args if instruction.kind == "shuffle" else ()
    if not isinstance(instruction, Step):
        return ()
    if instruction.op == "call":
        is_method = instruction.detail.dotted or isinstance(library_callee(instruction), MethodDescriptorType)
        return instruction.args[1:2] if is_method else ()
    return instruction.args[:1] if instruction.op in ("setitem", "delitem", "append", "setattr", "getitem") else ()


def _use_one_name(entry: Block) -> None:
    blocks = blocks_from(entry)
    for block in blocks:
        _take_each_part_once(block)
    names = _joined_by_copies(blocks, registers(each for it in instructions(blocks) for each in _changed(it)))
    # What a check hands on is no variable, however often it is assigned.
    assignments = Counter[object](it.target for it in instructions(blocks) if getattr(it, "op", "") not in _CHECKS)
    ranks: dict[Operand, tuple[int, int]] = {name: (assignments[name], -place) for place, name in enumerate(names)}

    def after(instruction: Step | Exit, twins: Twins) -> Twins:
        target, source = instruction.target, _source(instruction)
        if target is None or target not in ranks:
            return twins
        same = {source, *(other for one, other in twins if one is source)} - {target} if source else set()
        kept = {pair for pair in twins if target not in pair}
        return frozenset({*kept, *((target, other) for other in same), *((other, target) for other in same)})

    def through(block: Block, twins: Twins) -> Iterator[tuple[Block, Twins]]:
        for instruction in block.instructions:
            if block.handler is not None:
                yield block.handler, twins
            twins = after(instruction, twins)
        for successor in block.exit.to:
            yield successor, twins

    for block, twins in flow_forward(entry, Twins(), through, Twins.intersection).items():
        for instruction in block.instructions:
            choices = ([each, *(other for one, other in twins if one is each)] for each in instruction.args)
            renamed = tuple(max(same, key=ranks.__getitem__) if same[1:] else same[0] for same in choices)
            twins, instruction.args = after(instruction, twins), renamed
    _drop_unread(entry, names)


def _source(instruction: Step | Exit) -> Operand | None:
    is_copy = isinstance(instruction, Step) and instruction.op in ("copy", *_CHECKS)
    return instruction.args[0] if is_copy and isinstance(instruction.args[0], Register) else None


def _joined_by_copies(blocks: list[Block], changed: list[Register]) -> list[Operand]:
    copies = [(it.target, source) for it in instructions(blocks) if it.target and (source := _source(it))]
    found: list[Operand] = list(dict.fromkeys(changed))
    for name in found:
        found += dict.fromkeys(other for pair in copies if name in pair for other in pair if other not in found)
    return found


def _parts_taken(block: Block) -> Iterator[tuple[Step, object]]:
    """The steps that hand out a game's first objects, straight after those are cloned, and the original of each."""
    clone, parts = None, ()
    for step in block.steps:
        first, last = (getattr(step.args[at], "value", None) if step.args else None for at in (0, -1))
        if step.op == "clone" and type(first) is tuple:
            clone, parts = step.target, first
        elif step.op == "getitem" and step.args[0] is clone and type(last) is int and 0 <= last < len(parts):
            yield step, parts[last]
        else:
            clone = None


def _take_each_part_once(block: Block) -> None:
    holders: dict[tuple[Operand, int], Register] = {}
    for step, part in list(_parts_taken(block)):
        key = step.args[0], id(part)
        if key in holders:
            step.op, step.args = "copy", (holders[key],)
        holders = {its: holder for its, holder in holders.items() if holder is not step.target}
        if step.target:
            holders[key] = step.target


def _drop_unread(entry: Block, names: list[Operand]) -> None:
    def is_spare(step: Step | Exit, is_wanted: bool) -> bool:
        return not is_wanted and getattr(step, "op", "") == "copy" and step.target in names

    liveness = Liveness(entry, lambda step, is_wanted: () if is_spare(step, is_wanted) else registers(step.args))
    for block in blocks_from(entry):
        steps = zip(block.steps, liveness.within(block)[1:], strict=False)
        block.steps = [step for step, live in steps if not is_spare(step, step.target in live)]
