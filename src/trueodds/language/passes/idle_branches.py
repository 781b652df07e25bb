"""Branches that decide only what is never read, as in `if best < roll: best = roll` where nobody asks for `best`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from trueodds.program.graph import registers
from trueodds.program.ir import Block, Branch, Exit, Jump, Register, Step
from trueodds.program.liveness import Liveness

_LONGEST_WAY = 32


class IdleBranches:
    """A branch may be idle if its ways meet again, with no loop before that, and only `droppable` instructions."""

    def __init__(self, blocks: list[Block], droppable: Collection[Step | Exit], safe: Collection[Exit]) -> None:
        """The `safe` branches are those whose test can neither fail nor run the model's code."""
        self._entry, self._droppable = blocks[0], droppable
        #: Where the ways of each such branch meet, for as long as nothing between is seen to be needed.
        self.joins: dict[Exit, Block] = {}
        self._around: defaultdict[Step | Exit, list[Exit]] = defaultdict(list)
        self._passed_over: set[Exit] = set()
        for block in reversed(blocks):
            if isinstance(branch := block.exit, Branch) and branch in safe:
                yes, no = map(self._way_from, branch.to)
                if join := next((it for it in yes if it in no), None):
                    self.joins[branch] = join
                    for inner in (*yes[: yes.index(join)], *no[: no.index(join)]):
                        for each in inner.instructions:
                            self._around[each].append(branch)

    def _way_from(self, block: Block) -> list[Block]:
        """The blocks that are sure to come, up to the first that may do something."""
        way = [block]
        while len(way) < _LONGEST_WAY and not block.is_kept and block.cut is None:
            goes_on = isinstance(block.exit, Jump) or block.exit in self._droppable
            onward = block.exit.to[0] if goes_on else self.joins.get(block.exit)
            if onward is None or onward in way or not all(step in self._droppable for step in block.steps):
                break
            way.append(block := onward)
        return way

    def liveness(self) -> Liveness:
        """Nothing is read by a droppable instruction whose target is dead, or by a branch that stays idle."""
        while True:
            liveness = Liveness(self._entry, self._reads)
            # A branch may have been found to be needed only after its own block was last looked at.
            if self._passed_over <= self.joins.keys():
                return liveness
            self._passed_over.clear()

    def _reads(self, each: Step | Exit, wanted: bool) -> list[Register]:
        if isinstance(each, Branch) and each in self.joins:
            self._passed_over.add(each)
            return []
        if each in self._droppable and not wanted:
            return []
        if isinstance(each, Branch):
            self._passed_over.discard(each)
        if not isinstance(each, Jump):
            self._need(each)
        return registers(each.args)

    def _need(self, each: Step | Exit) -> None:
        for branch in self._around.pop(each, ()):
            self.joins.pop(branch, None)
            self._need(branch)
