"""Which registers are still to be read."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from trueodds.program.graph import blocks_from, predecessors, registers
from trueodds.program.ir import Block, Exit, Register, Step

#: The registers that an instruction reads, given whether its target is live.
Reads = Callable[[Step | Exit, bool], Iterable[Register]]


def _all_reads(instruction: Step | Exit, _wanted: bool) -> list[Register]:
    return registers(instruction.args)


class Liveness:
    def __init__(self, entry: Block, reads: Reads = _all_reads) -> None:
        self._reads = reads
        blocks = blocks_from(entry)
        before = predecessors(blocks)
        self.entering: dict[Block, set[Register]] = {block: set() for block in blocks}
        changed = set(blocks)
        while changed:
            for block in reversed(blocks):
                if block in changed:
                    changed.remove(block)
                    live = self._leaving(block)
                    for instruction in reversed(block.instructions):
                        self._step_back(block, instruction, live)
                    if len(live) != len(self.entering[block]):
                        self.entering[block] = live
                        changed.update(before[block])

    def within(self, block: Block) -> list[set[Register]]:
        """The live registers before each step, before the exit, and after it."""
        live = self._leaving(block)
        points = [set(live)]
        for instruction in reversed(block.instructions):
            self._step_back(block, instruction, live)
            points.append(set(live))
        return points[::-1]

    def _leaving(self, block: Block) -> set[Register]:
        return set().union(*(self.entering[successor] for successor in block.exit.to))

    def _step_back(self, block: Block, instruction: Step | Exit, live: set[Register]) -> None:
        wanted = instruction.target in live
        if wanted:
            live.remove(instruction.target)  # type: ignore[arg-type]
        live.update(self._reads(instruction, wanted))
        if block.handler is not None:
            live |= self.entering[block.handler]
