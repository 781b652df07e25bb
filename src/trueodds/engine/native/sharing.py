"""Which registers may hold parts of one object.

Machine code changes a list by replacing its snapshot in one register, which is right only if no other can see it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from trueodds.engine.native.inference import Inference, changed_operand
from trueodds.engine.native.interning import Interner
from trueodds.engine.native.words import MUTABLE
from trueodds.program.graph import flow_forward, instructions, registers
from trueodds.program.ir import Block, Const, Register, Step
from trueodds.program.kinds import library_callee

Pairs = frozenset[tuple[Register, Register]]

_MAKING = {"list", "dict", "set", "clone", "cell", "sort_by"}
_MAKERS = (list, dict, set, sorted)


class Links(NamedTuple):
    #: Registers that may have a part in common, in both orders.
    sharing: Pairs = frozenset()
    #: (seen, onlooker): the second may lead to the very object in the first.
    seeing: Pairs = frozenset()

    def among(self, kept: set[Register]) -> Links:
        return Links(*(frozenset(filter(kept.issuperset, pairs)) for pairs in self))

    def union(self, other: Links) -> Links:
        return Links(self.sharing | other.sharing, self.seeing | other.seeing)


def find_onlookers(entry: Block, inference: Inference, unlinked: set[Step]) -> dict[Step, set[Register]]:
    """For each step that may change an object, the other registers that may see the change."""
    onlookers: dict[Step, set[Register]] = {}

    def through(block: Block, links: Links) -> Iterator[tuple[Block, Links]]:
        live = inference.liveness.within(block)
        for place, (step, kinds) in enumerate(inference.walk(block)):
            holders = {register for register in live[place] if kinds.get(register, 0) & MUTABLE}
            links = links.among(holders)
            if block.handler is not None:
                yield block.handler, links
            if isinstance(step, Step) and step not in unlinked:
                changed = changed_operand(step)
                onlookers[step] = {other for one, other in links.seeing if one is changed}
                links = _after(step, links, holders)
            else:
                links = links.among(holders - {step.target})
        for successor in block.exit.to:
            yield successor, links

    flow_forward(entry, Links(), through, Links.union)
    return onlookers


def _after(step: Step, links: Links, holders: set[Register]) -> Links:
    used = holders if step.op == "caught" else holders.intersection(registers(step.args))
    related = used | {other for one, other in links.sharing if one in used}
    seen = used | {one for one, other in links.seeing if other in used}

    def holding(holder: Register, is_new: bool) -> Links:
        others = frozenset((holder, other) for other in related - {holder})
        visible = frozenset((other, holder) for other in seen - {holder})
        return Links(others | {(other, one) for one, other in others}, visible if is_new else visible | others)

    changed = changed_operand(step)
    if isinstance(changed, Register) and changed in holders and len(used) > 1 and step.op != "getitem":
        links = links.union(holding(changed, True))
    if step.target is None:
        return links
    is_new = step.op in _MAKING or any(library_callee(step) is maker for maker in _MAKERS)
    return links.among(holders - {step.target}).union(holding(step.target, is_new))


def separate_parts(blocks: list[Block], interner: Interner) -> set[Step]:
    """The steps that hand out a game's first objects, which are cloned as one tuple, if those share nothing."""
    found: set[Step] = set()
    for block in blocks:
        for clone in block.steps:
            if clone.op != "clone" or not isinstance(start := clone.args[0], Const) or type(start.value) is not tuple:
                continue
            users = [step for step in instructions(blocks) if clone.target in step.args]
            takers = {
                step.args[1].value: step
                for step in block.steps[block.steps.index(clone) :]
                if step in users and step.op == "getitem" and isinstance(step.args[1], Const)
            }
            taken = [start.value[place] for place in takers if type(place) is int and 0 <= place < len(start.value)]
            parts = sum(len(interner.changeable_parts([each])) for each in taken)
            if len(taken) == len(users) and parts == len(interner.changeable_parts(taken)):
                found.update(takers.values())
    return found
