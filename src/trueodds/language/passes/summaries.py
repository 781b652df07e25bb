"""Puts one weighted draw in place of each region that can be solved by itself.

A region neither decides nor shows anything. Its summary is its exact law, or else it declines.
"""

from __future__ import annotations

from collections.abc import Container, Hashable

from trueodds.errors import Span
from trueodds.language.passes.lazy_draws import wide_registers
from trueodds.program.bytecode import operations_in
from trueodds.program.graph import blocks_from, instructions, split
from trueodds.program.heap import Fingerprint, reachable
from trueodds.program.ir import Block, Branch, Const, Draw, Exit, Jump, Program, Register, Return, Step
from trueodds.program.library import is_made_by_dataclass, is_user_code
from trueodds.program.liveness import Liveness
from trueodds.program.loops import blocks_in, nested
from trueodds.program.signals import Refusal
from trueodds.summaries.bounds import region_round, seeds
from trueodds.summaries.effort import WHOLE, Declined, Effort
from trueodds.summaries.inference.totals import as_weights
from trueodds.summaries.nodes import END, Endless
from trueodds.summaries.regions import Region, is_closed, region_of
from trueodds.summaries.solved import SolvedLaws
from trueodds.summaries.summary import Summary
from trueodds.summaries.tracing.algebra import Algebra


def may_be_summarised(program: Program) -> bool:
    """Special methods are run for every value that they might meet, so they must only read."""
    heap, everything = program.heap, instructions(blocks_from(program.entry))
    if heap.needs_watching or heap.text_has_effects or heap.tells_tuples_apart or heap.asks_for_floats:
        return False
    known = reachable(each.value for step in everything for each in step.args if isinstance(each, Const)).values()
    return not heap.runs_user_code or not any(_may_store(kind) for kind in known if isinstance(kind, type))


def _may_store(kind: type) -> bool:
    methods = [it for name, it in vars(kind).items() if name.startswith("__") and "init" not in name and callable(it)]
    written = [it for it in methods if hasattr(it, "__code__") and is_user_code(it) and not is_made_by_dataclass(it)]
    changes = {"STORE_ATTR", "STORE_SUBSCR", "STORE_SLICE", "DELETE_ATTR", "DELETE_SUBSCR"}
    return any(not changes.isdisjoint(operations_in(method.__code__)) for method in written)


def summarise_whole(program: Program, effort: Effort, laws: SolvedLaws) -> bool:
    _set_ends_apart(program)
    blocks = [block for block in blocks_in(nested(program.entry)) if not isinstance(block.exit, Return)]
    if program.endless or not all(map(is_closed, blocks)):
        return False
    entry = Block()
    entry.exit = Jump(span=program.entry.exit.span, to=(program.entry,))
    program.entry = entry
    region = region_of(entry, [entry, *blocks], Liveness(entry).entering, ())
    return replace_region(program, region, Algebra(program.heap, effort, laws), WHOLE)


def summarise_regions(program: Program, effort: Effort, laws: SolvedLaws, declined: Container[Hashable]) -> None:
    _set_ends_apart(program)
    algebra, tried = Algebra(program.heap, effort, laws), set[Exit]()
    # These stay the same when the program is built again.
    names = {block.exit: (block.exit.span, place) for place, block in enumerate(blocks_from(program.entry))}
    while seed := next(seeds(nested(program.entry), tried), None):
        tried.add(seed.head.exit)
        name = names.get(seed.head.exit, seed.head.exit.span)
        region = None if name in declined else region_round(seed, program.entry)
        # To read a wide draw would be to go through all its results.
        if region and wide_registers(blocks_from(program.entry)).isdisjoint(region.reads):
            replace_region(program, region, algebra, name)


def _set_ends_apart(program: Program) -> None:
    """The steps before a return or a decision may then be part of a region."""
    for block in blocks_from(program.entry):
        if block.steps and not isinstance(block.exit, Jump | Branch | Draw):
            split(block, len(block.steps))


def replace_region(program: Program, region: Region, algebra: Algebra, name: Hashable) -> bool:
    summary, entry = Summary(region, program.heap, algebra, name), region.origin
    try:
        if not region.reads:
            _solve_now(summary, program)
    except Declined:
        return False
    if not region.ways_out:
        return False
    entry.handler = None
    if summary.total is None:
        _draw_an_outcome(entry, summary)
    else:
        _add_up(entry, summary.total, summary.span)
        program.counters = ("the result",)
    program.summaries = (*program.summaries, summary)
    return True


def _solve_now(summary: Summary, program: Program) -> None:
    """No engine is running yet, to notice a constant that library code changes."""
    fingerprint = Fingerprint(program.heap)
    try:
        summary.solve(())
    finally:
        try:
            fingerprint.verify()
        except Refusal as refused:
            refused.error.span = summary.span
            raise refused.error from None


def _draw_an_outcome(entry: Block, summary: Summary) -> None:
    region, span = summary.region, summary.span
    weights, place, outcome, number, reward = (Register() for _ in range(5))
    block = Block([Step("summary_outcome", (place, *region.reads), outcome, span, summary)])
    entry.steps = [Step("summary_weights", region.reads, weights, span, summary)]
    entry.exit = Draw(span=span, kind="weighted", args=(weights,), target=place, to=(block,))
    block.steps.append(Step("getitem", (outcome, Const(0)), number, span))
    if region.has_rewards:
        block.steps += [Step("getitem", (outcome, Const(1)), reward, span), Step("reward", (reward,), None, span)]
    for count, way in enumerate(region.ways_out.values()):
        unpacking = Block([Step("getitem", (outcome, Const(at)), each, span) for at, each in enumerate(way.writes, 2)])
        unpacking.exit = Jump(span=span, to=(way.block,))
        if count == len(region.ways_out) - 1:
            block.exit = Jump(span=span, to=(unpacking,))
        else:
            block.steps.append(Step("eq", (number, Const(count)), test := Register(), span))
            block.exit = Branch(span=span, args=(test,), to=(unpacking, rest := Block()))
            block = rest


def _add_up(entry: Block, total: Endless, span: Span) -> None:
    """The game becomes the total's own chain, with its gains as rewards."""
    state, weights, place, moves, move, gain, is_over = (Register() for _ in range(7))
    all_weights = Const(tuple(tuple(as_weights(row).values()) for row in total.rows))
    head, after, end = Block([Step("getitem", (all_weights, state), weights, span)]), Block(), Block()
    entry.steps, entry.exit = [Step("copy", (Const(0),), state, span)], Jump(span=span, to=(head,))
    head.exit = Draw(span=span, kind="weighted", args=(weights,), target=place, to=(after,))
    after.steps = [
        Step("getitem", (Const(tuple(map(tuple, total.rows))), state), moves, span),
        Step("getitem", (moves, place), move, span),
        Step("getitem", (move, Const(0)), gain, span),
        Step("reward", (gain,), None, span),
        Step("getitem", (move, Const(1)), state, span),
        Step("eq", (state, Const(END)), is_over, span),
    ]
    after.exit = Branch(span=span, args=(is_over,), to=(end, head))
    end.exit = Return(span=span, args=(Const(total.shift), Const(1)))
