"""The first states of a game that does not close, with a stand-in for all play beyond them."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

from trueodds.chain import Chain, Outcome
from trueodds.program.ranges import Range, Results


def first_states(chain: Chain, states: int) -> Chain:
    """Exploring is breadth first, so each of them can be reached through the others."""
    states = min(states, chain.states)
    edges = chain.row_starts[states]
    part = replace(
        chain,
        row_starts=chain.row_starts[: states + 1],
        targets=chain.targets[:edges],
        weights=chain.weights[:edges],
        totals=chain.totals[:states],
        rewards=None if chain.rewards is None else chain.rewards[:edges],
        decisions={state: chain.decisions[state] for state in range(states) if state in chain.decisions},
    ).listed()
    return replace(part, frontier=len({target for target in part.targets if target >= states}))


def furthest(results: Results, sign: int) -> Outcome | None:
    """An end that no further play can pass, upwards or with a `sign` of -1 downwards. None if there is no limit."""
    scale, later = results.scale, results.steps.repeated()
    reach: Range = scale * later + results.offset
    limit = reach.high if sign > 0 else reach.low
    if abs(limit) == math.inf:
        return None
    # Where the ends differ in what they make of the counter, `reach` covers the total so far as well.
    return Outcome(Fraction(limit), Fraction(scale.low) if scale.low == scale.high else 0)


def closed_with(chain: Chain, end: Outcome | None) -> Chain:
    """With None, the frontier is a lock-up, from which best play keeps away."""
    beyond = chain.states if end is None else ~len(chain.ends)
    targets = [beyond if target >= chain.states else target for target in chain.targets]
    whole = replace(chain, targets=targets, frontier=0, limit=None)
    if end is not None:
        return replace(whole, ends=[*chain.ends, end])
    return replace(
        whole,
        row_starts=[*chain.row_starts, len(targets) + 1],
        targets=[*targets, beyond],
        weights=[*chain.weights, 1],
        totals=[*chain.totals, 1],
        rewards=None if chain.rewards is None else [*chain.rewards, 0],
    )
