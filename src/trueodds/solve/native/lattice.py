"""Puts a large chain's counter on a lattice, if it moves one way in short steps. `solve.lattice` takes any other."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from trueodds.chain import Amount, Chain, Outcome
from trueodds.quick_classes import dataclass
from trueodds.solve import plan
from trueodds.solve.kernels import Array
from trueodds.solve.lattice import COUNTED, LOST, Scale, common_unit
from trueodds.solve.native.graph import Graph, whole_or_objects
from trueodds.solve.native.levels import UNLIMITED, extremes


@dataclass(frozen=True)
class LargeLattice(Scale):
    """States that cannot reach COUNTED keep their numbers, but no edge leads to them."""

    graph: Graph
    steps: Array


def large_lattices(chain: Chain, graph: Graph, counted: Mapping[int, Outcome]) -> list[LargeLattice] | None:
    if chain.rewards is None:
        return None
    if (rewards := whole_or_objects(chain.rewards)).dtype == object:
        return None
    least, most = int(rewards.min()), int(rewards.max())
    if least < 0 < most or max(-least, most) >= UNLIMITED:
        return None
    divisor = (int(np.gcd.reduce(rewards)) or 1) * (-1 if least < 0 else 1)
    longest = max(least // divisor, most // divisor)
    by_scale: dict[Amount, dict[int, Amount]] = {}
    for end, outcome in counted.items():
        by_scale.setdefault(outcome.scale, {})[~end] = outcome.value
    lattices = []
    for scale, offsets in by_scale.items():
        gain = scale * divisor
        offset = Fraction(min(offsets.values()) if gain > 0 else max(offsets.values()))
        stride = common_unit([gain, *(value - offset for value in offsets.values())]) * (1 if gain > 0 else -1)
        last_steps = {end: int((value - offset) / stride) for end, value in offsets.items()}
        reach = max(longest, 1) * int(gain / stride) + max(last_steps.values())
        if not plan.tables_natively(graph.states, reach):
            return None
        steps = (rewards if divisor == 1 else rewards.astype(np.int64) // divisor).astype(np.int16) * int(gain / stride)
        lattices.append(_lattice(graph, steps, last_steps, offset, stride))
    return lattices


def _lattice(
    graph: Graph, steps: Array, last_steps: Mapping[int, int], offset: Fraction, stride: Fraction
) -> LargeLattice:
    renamed = np.full(graph.states + 1 + graph.ends, LOST, np.int32)
    live = np.flatnonzero(graph.leading_to(last_steps))
    renamed[live], renamed[list(last_steps)] = live, COUNTED
    added = np.zeros(len(renamed), np.int16)
    added[list(last_steps)] = list(last_steps.values())
    places = np.minimum(graph.targets, graph.states)
    towards = Graph(graph.starts, renamed[places], graph.weights, graph.totals, 2, graph.check_memory)
    steps += added[places]
    least, most = extremes(towards.starts, towards.targets, steps, towards.order, towards.blocks)
    far = offset + stride * most if most < UNLIMITED else math.copysign(math.inf, stride)
    lowest, highest = sorted([offset + stride * least, far])
    return LargeLattice(offset, stride, lowest, highest, towards, steps)
