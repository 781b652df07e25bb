"""Draws become nodes."""

from __future__ import annotations

import math
import operator
from bisect import bisect_left
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from trueodds.program.graph import registers, use_counts
from trueodds.program.ir import Block, Draw, Register
from trueodds.program.library import type_name
from trueodds.program.written import Written, ratio_of
from trueodds.summaries.circuit import MOST_LISTED
from trueodds.summaries.effort import Declined
from trueodds.summaries.nodes import Node, Sort
from trueodds.summaries.tracing import bags
from trueodds.summaries.tracing.machine import Machine, Retrace
from trueodds.summaries.tracing.shapes import Scaled, is_scalar

#: Each result with its weight.
Outcomes = list[tuple[Any, int]]

_SWAPPED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_NUMBERS = (int, bool, float, Written, Fraction)


def drawn(machine: Machine, draw: Draw, args: Sequence[Any]) -> Any:
    """The result of a draw whose arguments may themselves depend on draws."""
    algebra = machine.algebra
    nodes = [algebra.node(bags.scalar(machine, argument)) for argument in args]
    laws = {
        row: _outcomes(
            draw, *(algebra.leaves.value(number, node.sort) for number, node in zip(row, nodes, strict=True))
        )
        for row in algebra.rows(nodes)
    }
    return by_one_of_several_laws(machine, nodes, laws, Sort.BOOL if draw.test else Sort.INT)


def by_one_of_several_laws(
    machine: Machine, nodes: Sequence[Node], laws: dict[tuple[int, ...], Outcomes], sort: Sort
) -> Any:
    """The numbers of the nodes say which."""
    algebra = machine.algebra
    machine.circuit.effort.spend(2 * sum(map(len, laws.values())))
    if len(laws) == 1:
        return algebra.scalar(
            machine.circuit.draw(machine.circuit.law({int(it): w for it, w in laws.popitem()[1]}), sort)
        )
    # One draw serves for all the laws: it says between which of their cumulative chances a uniform falls.
    ends = {row: list(accumulate(weight for _, weight in law)) for row, law in laws.items()}
    whole = math.lcm(*(each[-1] for each in ends.values()))
    ends = {row: [end * (whole // each[-1]) for end in each] for row, each in ends.items()}
    cuts = sorted({0, *(end for each in ends.values() for end in each)})
    machine.circuit.effort.spend(len(cuts) * len(laws))
    cell = machine.circuit.draw(machine.circuit.law(dict(enumerate(high - low for low, high in pairwise(cuts)))))
    table = {
        (*row, place): int(law[bisect_left(ends[row], cuts[place + 1])][0])
        for row, law in laws.items()
        for place in range(len(cuts) - 1)
    }
    return algebra.scalar(machine.circuit.lookup(machine.circuit.table(table), [*nodes, cell], sort))


def _outcomes(draw: Draw, *args: Any) -> Outcomes:
    """Arguments that the checks before the draw would have stopped get some law too."""
    if draw.kind == "weighted":
        return [(place, weight) for place, weight in enumerate(args[0]) if weight]
    args = max(args[0], draw.kind == "below") if draw.kind != "uniform" else 0, *args[draw.kind != "uniform" :]
    count = 1 if draw.kind == "uniform" else args[0] if draw.kind == "below" else 1 << min(args[0], 1_000)
    if draw.test is None:
        if count > MOST_LISTED:
            raise Declined("a draw has too many results to list")
        return [(result, 1) for result in range(count)]
    limit = args[-1]
    if type(limit) not in _NUMBERS or not math.isfinite(limit) or (draw.kind == "bits" and args[0] > 1_000):
        raise Declined("a draw is compared with something unusual")
    if draw.kind == "uniform":
        lower, count = ratio_of(limit)
        up_to = lower
    else:
        lower, up_to = math.ceil(limit), math.floor(limit) + 1
    lower, up_to = (min(max(bound, 0), count) for bound in (lower, up_to))
    test = getattr(operator, draw.test)
    hits = test(0, 1) * lower + test(0, 0) * (up_to - lower) + test(1, 0) * (count - up_to)
    return [(result, weight) for result, weight in ((True, hits), (False, count - hits)) if weight]


def compared_once(live: Mapping[Block, set[Register]]) -> set[Draw]:
    """The uniforms that one comparison reads, and nothing after it."""
    uses, made = use_counts(list(live)), {it.exit.target: it.exit for it in live if isinstance(it.exit, Draw)}
    return {
        made[each]
        for block in live
        for step in block.steps
        if step.op in _SWAPPED
        for each in registers(step.args)
        if each in made and uses[each] == 1 and not any(each in live[to] for to in block.exit.to)
    }


def uniform(machine: Machine, site: Hashable, is_single: bool) -> Scaled:
    if is_single:
        return Scaled(machine.circuit.false, (), site, is_single=True)
    cuts = tuple(sorted({Fraction(0), Fraction(1), *machine.findings.cuts[site]}))
    whole = math.lcm(*(cut.denominator for cut in cuts))
    machine.circuit.effort.spend(5 * len(cuts))
    law = machine.circuit.law(dict(enumerate(int((high - low) * whole) for low, high in pairwise(cuts))))
    return Scaled(machine.circuit.draw(law), cuts, site)


def _exact(number: Any) -> Fraction:
    if type(number) not in _NUMBERS or not math.isfinite(number):
        raise Declined("a stored draw meets something other than a plain number")
    return Fraction(*ratio_of(number))


def _by_cell(machine: Machine, value: Scaled, bounds: Sequence[Fraction], result: Callable[[Fraction], Any]) -> Any:
    """The result must be the same all the way from one bound to the next."""
    points = {point for bound in bounds if 0 < (point := (bound - value.shift) / value.scale) < 1}
    if not points <= set(value.cuts):
        machine.findings.cuts[value.site] |= points
        raise Retrace
    middles = (value.scale * (low + high) / 2 + value.shift for low, high in pairwise(value.cuts))
    machine.circuit.effort.spend(8 * len(value.cuts))
    return machine.algebra.pick(value.cell, dict(enumerate(map(result, middles))))


def with_uniform(machine: Machine, op: str, left: Any, right: Any) -> Any:
    is_first = type(left) is Scaled
    value, other = (left, right) if is_first else (right, left)
    if value.is_single:
        assert isinstance(value.site, Draw)
        return drawn(machine, replace(value.site, test=op if is_first else _SWAPPED[op]), [other])
    if op in _SWAPPED and is_scalar(other):

        def compared(limit: Fraction) -> Any:
            test = getattr(operator, op)
            return _by_cell(machine, value, [limit], lambda it: test(it, limit) if is_first else test(limit, it))

        limits = {number: _exact(face) for number, face in machine.algebra.faces(other).items()}
        _by_cell(machine, value, list(limits.values()), bool)
        result = machine.algebra.pick(machine.algebra.node(other), {at: compared(it) for at, it in limits.items()})
        return result if value.truth is bool else machine.algebra.total(value.truth, result)
    other = machine.known(other) if is_scalar(other) else other
    if type_name(type(other)) in ("numpy.int64", "numpy.float64"):
        value, other = replace(value, truth=type(other == other)), other.item()
    number = _exact(other)
    if op in ("add", "sub"):
        sign, number = (-1, number) if op == "sub" and not is_first else (1, -number if op == "sub" else number)
        return replace(value, scale=sign * value.scale, shift=sign * value.shift + number)
    if number and (op == "mul" or (op == "truediv" and is_first)):
        factor = number if op == "mul" else 1 / number
        return replace(value, scale=value.scale * factor, shift=value.shift * factor)
    raise Declined("a stored draw is used in an unusual way")


def rounded(machine: Machine, function: Callable[[Fraction], int], value: Scaled) -> Any:
    low, high = sorted((value.shift, value.shift + value.scale))
    if high - low > 1_000:
        raise Declined("a stored draw has too many results to list")
    offset = Fraction(1, 2) if function is round else 0
    bounds = [Fraction(whole) + offset for whole in range(math.floor(low) - 1, math.ceil(high) + 1)]
    return _by_cell(machine, value, bounds, function)
