"""Treats values that the code cannot tell apart as one value. Collecting 50 coupons is then 50 states, not 2**50.

A sort of names comes from draws and constants. It may only be stored in lists, sets and dicts, compared for equality
within the sort, used as a key, or used as the place in a list that is otherwise read in no order. A constant, a weight
or a function of one name splits the sort into classes. Any other use, or a `try` around one, leaves the sort alone.
Swapping two names of a class throughout a state then changes no odds. So each draw gives one name from each orbit, and
a collection that alone holds names is renamed into a standard form. Guards see that ties and errors show no order.
"""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress

from trueodds.program.graph import blocks_from
from trueodds.program.ir import Draw, Program
from trueodds.program.liveness import Liveness
from trueodds.program.operations import OPERATIONS
from trueodds.program.signals import Assumptions


def use_symmetry(program: Program, assumptions: Assumptions, leaving_regions: bool) -> None:
    """With `leaving_regions`, names that last only through a bounded inner loop are left for a summary."""
    blocks = blocks_from(program.entry)
    has_picks = any(isinstance(block.exit, Draw) and block.exit.kind in ("below", "weighted") for block in blocks)
    if not has_picks or not any(OPERATIONS[step.op].has_effect for block in blocks for step in block.steps):
        return
    from trueodds.language.passes.symmetry.classes import Names, ToldApartError
    from trueodds.language.passes.symmetry.known import Known
    from trueodds.language.passes.symmetry.rewriting import Rewriter
    from trueodds.language.passes.symmetry.searches import searches_in
    from trueodds.language.passes.symmetry.uses import Uses

    known, liveness = Known(blocks, program.heap), Liveness(program.entry)
    sources = [source for block in blocks if (source := known.source(block, assumptions))]
    uses = Uses(blocks, known, sources, searches_in(blocks, known, liveness))
    by_sort = defaultdict(list)
    for source in sources:
        by_sort[uses.flows.of(source.taking.target if source.taking else source.ends[0], source.taking)].append(source)
    rewriter = Rewriter(blocks, uses, liveness, leaving_regions)
    for sort, own in by_sort.items():
        if (guess := ("symmetry", own[0].draw.span)) not in assumptions["off"]:
            with suppress(ToldApartError):
                rewriter.plan(Names(sort, own, uses), guess)
    rewriter.carry_out()
