"""Removes the jumps and copies that lowering leaves behind."""

from __future__ import annotations

from trueodds.program.graph import blocks_from, predecessors, use_counts
from trueodds.program.ir import Block, Jump, Register, Step


def tidy(entry: Block) -> None:
    _skip_empty_blocks(entry)
    _merge_straight_lines(entry)
    blocks = blocks_from(entry)
    uses = use_counts(blocks)
    for block in blocks:
        kept: list[Step] = []
        for step in block.steps:
            source = step.args[0] if step.op == "copy" else None
            if source is not None and source is step.target:
                continue
            if kept and source is not None and kept[-1].target is source and uses[source] == 1:
                if step.target and not step.target.name:
                    step.target.name = source.name
                kept[-1].target = step.target
                continue
            if isinstance(source, Register) and not source.name and step.target:
                source.name = step.target.name
            kept.append(step)
        block.steps = kept


def _destination(block: Block) -> Block:
    passed = set()
    while not block.steps and isinstance(block.exit, Jump) and not block.is_kept and block not in passed:
        passed.add(block)
        block = block.exit.to[0]
    return block


def _skip_empty_blocks(entry: Block) -> None:
    for block in blocks_from(entry):
        block.exit.to = tuple(map(_destination, block.exit.to))
        if not block.steps and isinstance(block.exit, Jump):
            block.handler = None


def _merge_straight_lines(entry: Block) -> None:
    blocks = blocks_from(entry)
    before = predecessors(blocks)
    merged = {entry}
    for block in blocks:
        if block in merged and block is not entry:
            continue
        while isinstance(block.exit, Jump):
            following = block.exit.to[0]
            is_alone = len(before[following]) == 1 and following not in merged and following is not block
            if not is_alone or following.handler is not block.handler:
                break
            merged.add(following)
            block.steps += following.steps
            block.exit = following.exit
