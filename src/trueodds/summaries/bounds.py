"""Chooses where a region starts and ends. Any choice is right, since a summary is the region's exact law.

A good region holds a collection of draws from its making to its last use, and reads little else.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from trueodds.program.graph import blocks_from, instructions, predecessors, reach, registers, split
from trueodds.program.ir import Block, Draw, Exit, Jump, Operand, Register, Step
from trueodds.program.kinds import RANGE, SCALAR, UNSET, KindAnalysis, library_callee, within
from trueodds.program.liveness import Liveness
from trueodds.program.loops import Loop, blocks_in, loops_in, nested
from trueodds.program.operations import OPERATIONS
from trueodds.summaries.regions import Region, is_closed, region_of

_GIVING_SCALARS = (sum, min, max, len, any, all, int, abs, round, range, list.count, list.pop, list.index)
_HANDING_ON = {"copy", "load", "add", "iadd", "mul", "sub", "and", "or", "iterable", "any_order", "tuple", "to_tuple"}


class Seed(NamedTuple):
    """A loop or a shuffle that makes many draws."""

    part: Block | Loop
    enclosing: Loop | None

    @property
    def head(self) -> Block:
        return self.part.head if isinstance(self.part, Loop) else self.part


def is_shuffle(block: Block) -> bool:
    return isinstance(block.exit, Draw) and block.exit.kind == "shuffle"


def seeds(order: list[Block | Loop], tried: Container[Exit], enclosing: Loop | None = None) -> Iterator[Seed]:
    """Outer ones come first. Each is known by how its head ends."""
    for part in order:
        is_seed = part.has_draws and _can_be_traced(part) if isinstance(part, Loop) else is_shuffle(part)
        if is_seed and is_closed((seed := Seed(part, enclosing)).head) and seed.head.exit not in tried:
            yield seed
        if isinstance(part, Loop):
            yield from seeds(part.body, tried, part)


def _can_be_traced(loop: Loop) -> bool:
    return all(map(is_closed, loop.blocks)) and not loop.ends_by_chance


def region_round(seed: Seed, program_entry: Block) -> Region | None:
    """Splits blocks at its bounds. None if the engines would do as well."""
    seed_exit = seed.head.exit
    entry = _start(seed, program_entry)
    order = nested(program_entry)
    if seed.enclosing is not None:
        order = next(loop for loop in loops_in(order) if loop.head is seed.enclosing.head).body[1:]
    growth = _Growth(Liveness(program_entry))
    if not (blocks := growth.blocks_from(entry, seed_exit, order)):
        return None
    live, kinds = Liveness(program_entry).entering, KindAnalysis(program_entry).entering[entry]
    region = region_of(entry, blocks, live, ())
    shuffled = {step.args[0] for block in blocks for step in block.steps if step.op == "deck"}
    if any(_is_dealt_from(deck, way.block) for deck in shuffled for way in region.ways_out.values()):
        # Its law would list every order of the cards, where the engines draw only those that are read.
        return None
    objects = [each for each in kinds if each in live[entry] and not within(kinds[each], SCALAR | RANGE | UNSET)]
    if not set(region.reads).isdisjoint(objects):
        # Reading a deck that was shuffled elsewhere would turn up all its cards.
        if any(is_shuffle(block) and block not in blocks for block in blocks_from(program_entry)):
            return None
        # Any of them may be, or hold, an object that the region changes.
        region = region_of(entry, blocks, live, objects)
    return region if growth.collections or live[entry] - set(region.reads) else None


def _is_dealt_from(deck: Operand, start: Block) -> bool:
    """Whether a card may be taken from the list from here on, before it is shuffled again or replaced."""

    def first_use(block: Block) -> bool | None:
        for step in block.steps:
            pops = library_callee(step) is list.pop or (step.op == "look_up" and step.detail == "pop")
            if deck in step.args and (pops or step.op in ("getitem", "item_at", "deck")):
                return step.op != "deck"
            if step.target is deck:
                return False
        return None

    return any(map(first_use, reach([start], lambda block: block.successors if first_use(block) is None else ())))


def _start(seed: Seed, program_entry: Block) -> Block:
    """Goes back over the steps that set up what the seed uses."""
    before, block = predecessors(blocks_from(program_entry)), seed.head
    wanted = set(registers(block.exit.args))
    if isinstance(seed.part, Loop):
        wanted = {each for step in instructions(seed.part.blocks) for each in registers(step.args)}
        ways_in = [each for each in before[seed.head] if each not in seed.part.blocks]
        before[block := Block()] = ways_in
        block.exit = Jump(span=seed.head.exit.span, to=(seed.head,))
        for way in ways_in:
            way.exit.to = tuple(block if to is seed.head else to for to in way.exit.to)
    place = block, len(block.steps)
    while is_closed(block):
        for position, step in reversed(list(enumerate(block.steps))):
            is_setting_up = OPERATIONS[step.op].allocates or step.op in ("deck", "iterable") or not registers(step.args)
            if step.target in wanted and is_setting_up:
                place, wanted = (block, position), wanted - {step.target} | set(registers(step.args))
        if len(before[block]) != 1 or not isinstance(before[block][0].exit, Jump):
            break
        block = before[block][0]
    return split(*place)


class _Growth:
    """Goes on past the seed until no collection is left, and then as far as needs no new draw or input."""

    def __init__(self, liveness: Liveness) -> None:
        self._liveness = liveness
        self._known: set[Register] = set()
        self.collections: set[Register] = set()

    def blocks_from(self, entry: Block, seed: Exit, order: list[Block | Loop]) -> list[Block]:
        blocks: list[Block] = []
        reached, is_past_seed = {entry}, False
        for part in order:
            if isinstance(part, Loop):
                members = blocks_in(part.body) if part.head in reached and self._takes(part, is_past_seed) else []
            else:
                members = [part] if part in reached and self._takes_some_of(part, is_past_seed) else []
            blocks += members
            reached.update(to for block in members for to in block.exit.to)
            is_past_seed |= any(block.exit is seed for block in members)
        return blocks if is_past_seed else []

    def _takes(self, loop: Loop, is_past_seed: bool) -> bool:
        if not _can_be_traced(loop) or (
            is_past_seed and self.collections.isdisjoint(self._liveness.entering[loop.head])
        ):
            return False
        for each in [*instructions(blocks_in(loop.body))] * 2:
            self._note(each)
        return True

    def _takes_some_of(self, block: Block, is_past_seed: bool) -> bool:
        if not is_closed(block):
            return False
        for position, (each, live) in enumerate(zip(block.instructions, self._liveness.within(block), strict=False)):
            is_new = isinstance(each, Draw) or not self._known.issuperset(registers(each.args))
            if is_past_seed and is_new and self.collections.isdisjoint(live):
                if position:
                    split(block, position)
                return position > 0
            self._note(each)
        return True

    def _note(self, each: Step | Exit) -> None:
        self._known.update(registers(each.args), [each.target] if each.target else [])
        if isinstance(each, Step) and each.target:
            is_slice = each.op == "getitem" and not isinstance(getattr(each.args[1], "value", slice(0)), int)
            is_handed_on = (each.op in _HANDING_ON or is_slice) and not self.collections.isdisjoint(each.args)
            is_made = OPERATIONS[each.op].allocates and all(library_callee(each) is not it for it in _GIVING_SCALARS)
            self.collections |= {each.target} if is_made or is_handed_on or each.op == "deck" else set()
