"""A stretch of a program with one way in, and what it does to its surroundings."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from trueodds.program.graph import instructions, registers
from trueodds.program.ir import Block, Branch, Draw, Jump, Raise, Refuse, Register, Return, Step
from trueodds.program.liveness import Liveness
from trueodds.quick_classes import dataclass

#: What only an engine can do, and what the reduction by symmetry leaves for it.
_OPEN_OPERATIONS = {"print", "rename", "orbit_law", "expect_symmetric", "expect_reach"}


def is_closed(block: Block) -> bool:
    """Whether it neither decides, nor ends the game, nor shows anything."""
    exit = block.exit
    is_plain_draw = isinstance(exit, Draw) and exit.kind not in ("continuous", "index") and not exit.made
    is_plain = is_plain_draw or isinstance(exit, Jump | Branch | Raise | Refuse)
    return is_plain and _OPEN_OPERATIONS.isdisjoint(step.op for step in block.steps)


@dataclass(frozen=True, eq=False)
class WayOut:
    #: Where the program goes on.
    block: Block
    #: The registers that the region may have changed, and that are read from there on.
    writes: tuple[Register, ...]


@dataclass(frozen=True, eq=False)
class Region:
    """It has blocks of its own, which later passes do not touch. An exception within it is not followed."""

    #: The block that its entry is a copy of.
    origin: Block
    entry: Block
    reads: tuple[Register, ...]
    #: By the empty block that stands for each.
    ways_out: Mapping[Block, WayOut]
    live: Mapping[Block, set[Register]]
    has_rewards: bool
    #: Whether its law will be used so often that it is worth solving even where the engines could do without.
    is_reused: bool = False


def region_of(
    entry: Block, blocks: Collection[Block], live: Mapping[Block, set[Register]], shared: Collection[Register]
) -> Region:
    """A jump back to the entry leaves the region. It is taken to read and write the `shared` registers too."""
    everything = list(instructions(blocks))
    written = dict.fromkeys([*(each.target for each in everything if each.target), *shared])
    touched = dict.fromkeys([*(each for step in everything for each in registers(step.args)), *written])
    copies = {block: Block([replace(step) for step in block.steps]) for block in blocks}
    outside = {to: Block() for block in blocks for to in block.exit.to if to is entry or to not in copies}
    for block, copy in copies.items():
        copy.exit = replace(block.exit, to=tuple(outside.get(to) or copies[to] for to in block.exit.to))
    ways_out = {}
    for block, end in outside.items():
        ways_out[end] = WayOut(block, tuple(register for register in written if register in live[block]))
        end.exit = Return(span=block.exit.span, args=ways_out[end].writes)
    inner = Liveness(copies[entry]).entering
    reads = tuple(register for register in touched if register in inner[copies[entry]])
    has_rewards = any(isinstance(step, Step) and step.op == "reward" for step in everything)
    return Region(entry, copies[entry], reads, ways_out, inner, has_rewards)
