"""Puts one weighted draw in place of a loop that draws, where other variables only wait for its end.

Exploring would go through the loop again for each of their values. What the loop reads must be scalars, so that it can
share no object with what waits. Where their kinds do not show that, a guard does.
"""

from __future__ import annotations

from dataclasses import replace

from trueodds.language.passes.lazy_draws import wide_registers
from trueodds.language.passes.summaries import may_be_summarised, replace_region
from trueodds.program.graph import blocks_from, predecessors
from trueodds.program.ir import Block, Jump, Program, Step
from trueodds.program.kinds import SCALAR, KindAnalysis, within
from trueodds.program.liveness import Liveness
from trueodds.program.loops import Loop, blocks_in, nested
from trueodds.summaries.effort import Effort
from trueodds.summaries.regions import is_closed, region_of
from trueodds.summaries.solved import SolvedLaws
from trueodds.summaries.tracing.algebra import Algebra


def summarise_inner_loops(program: Program, effort: Effort) -> None:
    if not may_be_summarised(program):
        return
    algebra = Algebra(program.heap, effort, SolvedLaws())
    for loop in _outermost(nested(program.entry)):
        guards, entry = _blocks_before(loop, program.entry)
        live, kinds = Liveness(program.entry).entering, KindAnalysis(program.entry).entering[entry]
        region = replace(region_of(entry, [entry, *blocks_in(loop.body)], live, ()), is_reused=True)
        waiting = live[entry] - set(region.reads) - {step.target for step in program.entry.steps if step.op == "start"}
        is_narrow = wide_registers(blocks_from(program.entry)).isdisjoint(region.reads)
        if waiting and is_narrow and not region.has_rewards and replace_region(program, region, algebra, loop.head):
            span = loop.head.exit.span
            unknown = [each for each in region.reads if not within(kinds[each], SCALAR)]
            guards.steps = [Step("expect_number", (each,), None, span, span) for each in unknown]


def _outermost(order: list[Block | Loop]) -> list[Loop]:
    found = []
    for loop in order:
        if isinstance(loop, Loop):
            is_closed_off = all(is_closed(block) and block.handler is None for block in loop.blocks)
            found += [loop] if is_closed_off and loop.has_draws else _outermost(loop.body)
    return found


def _blocks_before(loop: Loop, program_entry: Block) -> tuple[Block, Block]:
    """Two empty ones, through which every way into the loop then goes."""
    first, second = Block(), Block()
    for block in predecessors(blocks_from(program_entry))[loop.head]:
        if block not in loop.blocks:
            block.exit.to = tuple(first if to is loop.head else to for to in block.exit.to)
    first.exit = Jump(span=loop.head.exit.span, to=(second,))
    second.exit = Jump(span=loop.head.exit.span, to=(loop.head,))
    return first, second
