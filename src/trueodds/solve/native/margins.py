"""Proves how far a policy's values in doubles can be from the true ones, whichever solver gave them.

If the values miss their equations by at most `misses`, their error is at most the expected sum of `misses` until the
game ends. Any vector with `margins >= misses + P @ margins` lies above that sum. So one is solved for, with room to
spare, and then checked. Both the misses and the check allow for all their own rounding.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from trueodds.chain import Amount, Chain
from trueodds.solve.arithmetic import SMALLEST_TRUSTED
from trueodds.solve.kernels import Array
from trueodds.solve.native.graph import Graph, whole_or_objects
from trueodds.solve.native.policies import Play

#: Twice the most that one operation can be off by, as a share of its result.
ROUNDING = 2.0**-52
#: Beside adding up a row: the conversions, quotients and products that make one of its terms.
OTHER_OPERATIONS = 12
#: Margins that are larger than the values by more than this could magnify an underflow in their own check.
_LONGEST_REACH = 1e20


class Gains(NamedTuple):
    """System vectors of what a visit to each state, or each end, is worth; and the same with every term positive."""

    signed: Array
    sizes: Array
    #: The largest number that went into them, which can magnify what underflow has lost.
    largest: float


def gains_of(chain: Chain, graph: Graph, scale: Amount, payouts: list[Amount]) -> Gains:
    signed = np.zeros(graph.states + 1 + graph.ends)
    signed[graph.states + 1 :] = [float(payout) for payout in reversed(payouts)]
    sizes, largest = np.abs(signed), 1.0
    if scale and chain.rewards is not None:
        rewards = whole_or_objects(chain.rewards).astype(np.float64)
        terms = graph.chances() * rewards * float(scale)
        signed[: graph.states], sizes[: graph.states] = _row_sums(graph, terms), _row_sums(graph, np.abs(terms))
        largest = (1 + float(np.abs(rewards).max())) * (1 + abs(float(scale)))
    return Gains(signed, sizes, largest)


def proven_margins(play: Play, gains: Gains, sizes: Array) -> Array:
    """No value is further than this from the truth. `sizes` are the policy's values for `gains.sizes`."""
    graph = play.system.graph
    chances, states = graph.chances(), slice(graph.states)

    def onward(vector: Array) -> Array:
        return _row_sums(graph, chances * vector[graph.targets])

    sizes = np.maximum(sizes, np.abs(play.values))
    rounding = (np.diff(graph.starts) + OTHER_OPERATIONS) * ROUNDING
    misses = sizes * ROUNDING + SMALLEST_TRUSTED * (gains.largest + sizes.max())
    misses[states] += np.abs(gains.signed[states] + onward(play.values) - play.values[states])
    misses[states] += rounding * (gains.sizes[states] + onward(sizes) + sizes[states])
    margins = play.system.backward(2 * misses)
    holds = margins[states] >= (misses[states] + onward(margins)) * (1 + rounding)
    in_range = margins.min() > 0 and margins.max() < _LONGEST_REACH * (1 + sizes.max())
    return margins if holds.all() and in_range else np.full_like(margins, np.inf)


def _row_sums(graph: Graph, terms: Array) -> Array:
    return np.add.reduceat(terms, graph.starts[:-1])
