"""Facts about a program's control flow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from trueodds.program.ir import Block, Exit, Jump, Operand, Register, Step

Fact = TypeVar("Fact")


def blocks_from(entry: Block) -> list[Block]:
    """The reachable blocks, each before its successors except around loops."""
    return _search(entry)[0]


def loop_heads(entry: Block) -> set[Block]:
    """Blocks of which every cycle has one."""
    return _search(entry)[1]


def _search(entry: Block) -> tuple[list[Block], set[Block]]:
    finished: list[Block] = []
    heads: set[Block] = set()
    is_open = {entry: True}
    path = [(entry, reversed(entry.successors))]
    while path:
        block, successors = path[-1]
        for successor in successors:
            if successor not in is_open:
                is_open[successor] = True
                onward = successor.exit.to if successor.handler is None else successor.successors
                path.append((successor, reversed(onward)))
                break
            if is_open[successor]:
                heads.add(successor)
        else:
            is_open[block] = False
            finished.append(path.pop()[0])
    return finished[::-1], heads


def predecessors(blocks: list[Block]) -> dict[Block, list[Block]]:
    found: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in block.successors:
            found[successor].append(block)
    return found


def reach(starts: Iterable[Block], neighbours: Callable[[Block], Iterable[Block]]) -> set[Block]:
    found = set(starts)
    pending = list(found)
    while pending:
        for block in neighbours(pending.pop()):
            if block not in found:
                found.add(block)
                pending.append(block)
    return found


def blocks_in_cycles(entry: Block) -> set[Block]:
    blocks, heads = _search(entry)
    before = predecessors(blocks)
    found: set[Block] = set()
    for head in heads:
        if head not in found:
            found |= reach([head], lambda block: block.successors) & reach([head], before.__getitem__)
    return found


def instructions(blocks: Iterable[Block]) -> Iterator[Step | Exit]:
    for block in blocks:
        yield from block.steps
        yield block.exit


def registers(operands: Iterable[Operand]) -> list[Register]:
    return [operand for operand in operands if type(operand) is Register]


def use_counts(blocks: Iterable[Block]) -> Counter[Register]:
    return Counter(
        [each for instruction in instructions(blocks) for each in instruction.args if type(each) is Register]
    )


def copy_of(entry: Block, renamed: dict[Any, Any] | None = None) -> Block:
    """The same code, in blocks, steps and registers of its own. `renamed` may give some, and gets the rest."""
    renamed = {} if renamed is None else renamed
    blocks = blocks_from(entry)
    renamed |= {block: Block(cut=block.cut, is_kept=block.is_kept) for block in blocks}
    for each in instructions(blocks):
        for operand in (each.target, *each.args):
            if operand not in renamed:
                renamed[operand] = Register(operand.name) if type(operand) is Register else operand
    new = renamed.__getitem__
    for block in blocks:
        made = new(block)
        made.steps = [Step(it.op, tuple(map(new, it.args)), new(it.target), it.span, it.detail) for it in block.steps]
        exit = made.exit = object.__new__(type(block.exit))
        vars(exit).update(vars(block.exit))
        exit.args, exit.target, exit.to = tuple(map(new, exit.args)), new(exit.target), tuple(map(new, exit.to))
        made.handler = block.handler and new(block.handler)
    copied: Block = new(entry)
    return copied


def split(block: Block, position: int) -> Block:
    """Moves the steps from `position` on, and the exit, to a new block."""
    rest = Block(block.steps[position:], handler=block.handler)
    rest.exit = block.exit
    del block.steps[position:]
    block.exit = Jump(span=rest.exit.span, to=(rest,))
    return rest


def on_edge(block: Block, position: int, steps: list[Step]) -> None:
    """Puts steps on the way from a block to its successor `to[position]`."""
    to = block.exit.to
    between = Block(steps)
    between.exit = Jump(span=block.exit.span, to=(to[position],))
    block.exit.to = (*to[:position], between, *to[position + 1 :])


def flow_forward(
    entry: Block,
    start: Fact,
    through: Callable[[Block, Fact], Iterable[tuple[Block, Fact]]],
    join: Callable[[Fact, Fact], Fact],
) -> dict[Block, Fact]:
    """The facts on entering each block that `through` lets control reach."""
    blocks = blocks_from(entry)
    joins = {entry, *(block for block, before in predecessors(blocks).items() if len(before) > 1)}
    joins |= {block.handler for block in blocks if block.handler}
    facts = {entry: start}
    changed = {entry}
    while changed:
        for block in blocks:
            if block in changed:
                changed.remove(block)
                for successor, fact in through(block, facts[block]):
                    if successor in facts:
                        fact = join(facts[successor], fact) if successor in joins else fact
                        if fact == facts[successor]:
                            continue
                    facts[successor] = fact
                    changed.add(successor)
    return facts
