"""Makes a counter part of the state again, likeliest states first, for one that rises and falls without limit."""

from __future__ import annotations

import math
from heapq import heappop, heappush

from trueodds.chain import Amount, Chain, Crash, Outcome
from trueodds.solve.graph import edges_of, leading_to
from trueodds.solve.outcomes import Outcomes


def unfolded(outcomes: Outcomes, states: int) -> Chain:
    """A chain without a counter, of about that many states. What it leaves out is its frontier."""
    chain = outcomes.listed
    rewards = chain.rewards or [0] * len(chain.targets)
    counting = leading_to(chain, outcomes.order, (~end for end in outcomes.counted))
    place: dict[tuple[int, Amount], int] = {}
    heap: list[tuple[float, int, Amount]] = [(0.0, 0, 0)]

    def successor(edge: int, total: Amount) -> tuple[int, Amount]:
        target = chain.targets[edge]
        return target, total + rewards[edge] if target in counting else 0

    while heap and len(place) < states:
        surprise, state, total = heappop(heap)
        if (state, total) not in place:
            place[state, total] = len(place)
            surprise += math.log(chain.totals[state])
            for edge in edges_of(chain, state):
                if 0 <= chain.targets[edge] < chain.states and (node := successor(edge, total)) not in place:
                    heappush(heap, (surprise - math.log(chain.weights[edge]), *node))

    ends: dict[tuple[int, Amount], int] = {}
    starts, targets, weights = [0], [], []
    for state, total in place:
        for edge in edges_of(chain, state):
            node = successor(edge, total)
            targets.append(~ends.setdefault(node, len(ends)) if node[0] < 0 else place.get(node, len(place)))
            weights.append(chain.weights[edge])
        starts.append(len(targets))
    totals = [chain.totals[state] for state, _ in place]
    return Chain(starts, targets, weights, totals, [_end(outcomes, ~end, total) for end, total in ends], frontier=1)


def _end(outcomes: Outcomes, end: int, total: Amount) -> Outcome | Crash:
    if (outcome := outcomes.kept.get(end)) is None:
        return outcomes.chain.ends[end]
    return Outcome(outcome.scale * total + outcome.value if outcome.scale else outcomes.canonical(outcome.value))
