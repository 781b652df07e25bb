"""What can be seen of a loop without running it."""

from __future__ import annotations

from collections.abc import Mapping

from trueodds.program.graph import instructions
from trueodds.program.ir import Block, Branch, Const, Operand, Register, Step
from trueodds.program.loops import Loop
from trueodds.summaries.tracing.paths import Path


class LoopFacts:
    def __init__(self, loop: Loop, live: Mapping[Block, set[Register]]) -> None:
        everything = list(instructions(sorted(loop.blocks, key=list(live).index)))
        self.is_bounded, self.draws, self.live = loop.is_bounded, loop.has_draws, live
        #: The registers that one round hands to the next.
        self.carried = list(dict.fromkeys(it.target for it in everything if it.target in live[loop.head] and it.target))
        #: The position, if each round starts by testing it and nothing else sees it, but to take an item there.
        self.index: Register | None = None
        #: What it is a position in, or for `while index < limit`, that limit.
        self.items: Operand | None = None
        self._limit: Operand | None = None
        self.reads_items = False
        test, exit = next(iter(loop.head.steps), None), loop.head.exit
        if test is None or test.op not in ("has_item", "lt") or not isinstance(exit, Branch):
            return
        index, bound = test.args if test.op == "lt" else test.args[::-1]
        if exit.args[0] is not test.target or exit.to[0] not in loop.blocks or bound in self.carried:
            return
        uses = [each for each in everything if each is not test and (index in each.args or each.target is index)]
        takings = [each for each in uses if getattr(each, "op", "") == "item_at" and each.args == test.args]
        advances = [each for each in uses if isinstance(each, Step) and _advances(each, index)]
        if not isinstance(index, Register) or len(advances) != 1 or len(takings) + 1 != len(uses):
            return
        ways_out = (to for block in loop.blocks for to in block.exit.to if to not in loop.blocks)
        if test.op == "lt":
            self.index, self._limit = index, bound
        elif all(each in exit.to[0].steps for each in uses) and not any(index in live[to] for to in ways_out):
            self.index, self.items, self.reads_items = index, bound, bool(takings)

    def rounds_left(self, path: Path) -> int:
        """0 unless it counts up to a known number."""
        items, limit, index = (path.read(each) if each else None for each in (self.items, self._limit, self.index))
        if type(items) is range:
            limit = -((items.start - items.stop) // items.step)
        return max(limit - index, 0) if type(limit) is int and type(index) is int else 0


def _advances(step: Step, index: Operand) -> bool:
    is_in_place = step.op == "add" and step.args[0] is index is step.target
    return is_in_place and isinstance(stride := step.args[1], Const) and type(stride.value) is int and stride.value == 1
