"""`statistics`, `heapq` and `math.prod` on collections of draws. Each needs far less than the items in their order."""

from __future__ import annotations

import heapq
import math
import statistics
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from trueodds.summaries.nodes import MAX, Sort
from trueodds.summaries.tracing import bags, keyed, lists, sorting
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.machine import Failed, Machine, NoRule
from trueodds.summaries.tracing.shapes import Entry, Listed

#: Floats add whole numbers without rounding as long as no sum passes this.
_LARGEST_EXACT = 2**53


def _whole_entries(machine: Machine, items: Any) -> bags.Entries:
    entries = machine.listed(items).entries
    if not all(is_whole(entry.item) for entry in entries):
        raise NoRule
    return entries


def _median(function: Callable[..., Any], machine: Machine, items: Any, /) -> Any:
    """The real function is given the one or two in the middle."""
    listed = machine.listed(items)
    if not (count := machine.known(lists.size(machine, listed))):
        raise Failed
    falling = sorting.in_order(machine, listed.entries, [entry.item for entry in listed.entries], is_falling=True)
    middle = [entry.item for entry in falling[(count - 1) // 2 : count // 2 + 1]]
    return machine.run(function, lambda *values: function(values[::-1]), middle)


def _mean(function: Callable[..., Any], machine: Machine, items: Any, /) -> Any:
    """The real function is given the total, and zeros for the other items."""
    entries, node = _whole_entries(machine, items), machine.algebra.node
    if sum(max(-node(it.item).low, node(it.item).high) * it.times.high for it in entries) > _LARGEST_EXACT:
        raise NoRule
    args = [bags.total(machine, entries, 0), machine.algebra.scalar(bags.size(machine, entries))]
    return machine.run(function, lambda total, count: function([total, *[0] * (count - 1)][:count]), args)


def _spread(function: Callable[..., Any], machine: Machine, items: Any, /) -> Any:
    """These add exactly, so any order of whole numbers will do."""
    counts = bags.counts(machine, _whole_entries(machine, items))

    def of_counts(*copies: int) -> Any:
        return function([face for face, count in zip(counts, copies, strict=True) for _ in range(count)])

    return machine.run(object(), of_counts, list(map(machine.algebra.scalar, counts.values())))


def _product(machine: Machine, items: Any, /) -> Any:
    algebra, entries = machine.algebra, _whole_entries(machine, items)
    if any(entry.times.high > 1 for entry in entries):
        return _spread(math.prod, machine, items)
    factors = (algebra.choose(bags.is_there(machine, it), algebra.times(it.item, 1), 1) for it in entries)
    return reduce(algebra.times, factors, algebra.node(1))


def _mode(machine: Machine, items: Any, /) -> Any:
    counter = machine.new(keyed.counter_of(machine, machine.new(machine.listed(items))))
    return lists.item(machine, lists.item(machine, keyed.most_common(machine, counter, 1), 0), 0)


def _modes(machine: Machine, items: Any, /) -> Any:
    circuit, counts = machine.circuit, bags.counts(machine, machine.listed(items).entries)
    most = circuit.fold(MAX, [circuit.constant(1), *counts.values()], Sort.INT)
    entries = tuple(Entry(circuit.formula("==", count, most), face) for face, count in counts.items())
    return machine.new(Listed(tuple(entry for entry in entries if entry.times.high), is_ordered=False))


def _best_few(is_highest: bool, machine: Machine, count: Any, items: Any, /) -> Any:
    entries = machine.listed(items).entries
    if type(count := machine.known(count)) is not int or count < 1:
        raise NoRule
    keys = [entry.item for entry in entries]
    return machine.new(
        lists.part(machine, machine.new(Listed(sorting.in_order(machine, entries, keys, is_highest))), slice(count))
    )


RULES: dict[Any, Callable[..., Any]] = {
    **{it: partial(_median, it) for it in (statistics.median, statistics.median_low, statistics.median_high)},
    **{it: partial(_mean, it) for it in (statistics.mean, statistics.fmean)},
    **{it: partial(_spread, it) for it in (statistics.variance, statistics.pvariance)},
    **{it: partial(_spread, it) for it in (statistics.stdev, statistics.pstdev)},
    statistics.mode: _mode,
    statistics.multimode: _modes,
    math.prod: _product,
    heapq.nlargest: partial(_best_few, True),
    heapq.nsmallest: partial(_best_few, False),
}
