"""The loops of a program, one within another. Exceptions are left out of account."""

from __future__ import annotations

from collections.abc import Container, Iterator

from trueodds.program.ir import Block, Draw, Operand, Step
from trueodds.quick_classes import dataclass


@dataclass(eq=False)
class Loop:
    head: Block
    #: From the head on, in an order in which only the jumps to the head go back.
    body: list[Block | Loop]
    blocks: set[Block]

    @property
    def has_draws(self) -> bool:
        return any(isinstance(block.exit, Draw) for block in self.blocks)

    @property
    def is_bounded(self) -> bool:
        """Whether it goes through a collection, as a `for` does."""
        return any(step.op == "has_item" for block in self.body if isinstance(block, Block) for step in block.steps)

    @property
    def is_open(self) -> bool:
        """Whether no collection bounds its rounds. A search in its test, which each round starts afresh, does not."""
        steps = [step for block in self.blocks for step in block.steps]
        restarted = {step.target for step in steps if step.op == "copy"}
        return not self.is_bounded or all(step.args[1] in restarted for step in steps if step.op == "has_item")

    @property
    def ends_by_chance(self) -> bool:
        """Whether a test that leaves it plainly depends on its own draws. The length of a list is taken not to."""
        everything = [each for block in self.blocks for each in block.instructions]
        chancy: set[Operand | None] = {each.target for each in everything if isinstance(each, Draw)}
        steps = [each for each in everything if isinstance(each, Step) and each.op != "len"]
        while more := {it for step in steps if chancy.intersection(step.args) for it in _set_by(step)} - chancy:
            chancy |= more
        exits = (block.exit for block in self.blocks if not self.blocks.issuperset(block.exit.to))
        return not self.is_bounded and any(chancy.intersection(exit.args) for exit in exits)


def _set_by(step: Step) -> list[Operand | None]:
    return [step.target, step.args[0]] if step.op == "append" else [step.target]


def nested(entry: Block, inside: Container[Block] | None = None) -> list[Block | Loop]:
    """The blocks that the entry leads to, with each cycle wrapped up. Jumps back to the entry do not count."""

    def successors(block: Block) -> Iterator[Block]:
        return (to for to in reversed(block.exit.to) if to is not entry and (inside is None or to in inside))

    # Kosaraju's algorithm gives the components in order.
    finished: list[Block] = []
    before: dict[Block, list[Block]] = {entry: []}
    path = [(entry, successors(entry))]
    while path:
        block, ahead = path[-1]
        for successor in ahead:
            is_new = successor not in before
            before.setdefault(successor, []).append(block)
            if is_new:
                path.append((successor, successors(successor)))
                break
        else:
            finished.append(path.pop()[0])
    order: list[Block | Loop] = []
    placed: set[Block] = set()
    for head in reversed(finished):
        if head in placed:
            continue
        placed.add(head)
        members = [head]
        for member in members:
            members += (new := [each for each in dict.fromkeys(before[member]) if each not in placed])
            placed.update(new)
        is_loop = len(members) > 1 or head in before[head]
        order.append(Loop(head, nested(head, set(members)), set(members)) if is_loop else head)
    return order


def loops_in(order: list[Block | Loop]) -> Iterator[Loop]:
    """Each before those within it."""
    for loop in order:
        if isinstance(loop, Loop):
            yield loop
            yield from loops_in(loop.body)


def blocks_in(order: list[Block | Loop]) -> list[Block]:
    return [block for part in order for block in (blocks_in(part.body) if isinstance(part, Loop) else [part])]
