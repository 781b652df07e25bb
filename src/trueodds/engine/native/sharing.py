"""Which registers may hold parts of one object.

Machine code changes a list by replacing its snapshot in one register, which is right only if no other can see it.
"""

from __future__ import annotations

from collections.abc import Iterator

from trueodds.engine.native.inference import Inference, Kinds, changed_operand
from trueodds.engine.native.words import MUTABLE, Interner
from trueodds.program.graph import flow_forward, instructions, registers
from trueodds.program.ir import Block, Const, Register, Step
from trueodds.program.kinds import library_callee

#: (seen, onlooker): the second may lead to the very object in the first. Either order means that they may share parts.
Pairs = frozenset[tuple[Register, Register]]

_MAKING = {"list", "dict", "set", "clone", "cell", "sort_by"}
_MAKERS = (list, dict, set, sorted)


def find_onlookers(entry: Block, inference: Inference, interner: Interner) -> dict[Step, set[Register]]:
    """For each step that may change an object, the other registers that may see the change."""
    onlookers: dict[Step, set[Register]] = {}
    unlinked = _separate_parts(list(inference.entering), interner)

    def through(block: Block, pairs: Pairs) -> Iterator[tuple[Block, Pairs]]:
        live = inference.liveness.within(block)
        for place, (step, kinds) in enumerate(inference.walk(block)):
            holders = {register for register in live[place] if kinds.get(register, 0) & MUTABLE}
            pairs = frozenset(pair for pair in pairs if holders.issuperset(pair))
            if block.handler is not None:
                yield block.handler, pairs
            if isinstance(step, Step) and step not in unlinked:
                changed = changed_operand(step)
                onlookers[step] = {other for one, other in pairs if one is changed}
                pairs = _after(step, kinds, pairs, holders)
            else:
                pairs = frozenset(pair for pair in pairs if step.target not in pair)
        for successor in block.exit.to:
            yield successor, pairs

    flow_forward(entry, Pairs(), through, frozenset.union)
    return onlookers


def _after(step: Step, kinds: Kinds, pairs: Pairs, holders: set[Register]) -> Pairs:
    sources = holders if step.op == "caught" else holders.intersection(registers(step.args))
    sources = sources.union(*(pair for pair in pairs if not sources.isdisjoint(pair)))
    changed, target = changed_operand(step), step.target
    if isinstance(changed, Register) and kinds.get(changed, 0) & MUTABLE:
        pairs |= {(other, changed) for other in sources - {changed}}
    if target is None:
        return pairs
    links = {(other, target) for other in sources - {target}}
    if step.op not in _MAKING and not any(library_callee(step) is maker for maker in _MAKERS):
        links |= {(target, other) for other in sources - {target}}
    return frozenset(pair for pair in pairs if target not in pair) | links


def _separate_parts(blocks: list[Block], interner: Interner) -> set[Step]:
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
            parts = sum(len(interner.changeable_parts([each])) for each in start.value)
            if len(takers) == len(users) and parts == len(interner.changeable_parts(start.value)):
                found.update(takers.values())
    return found
