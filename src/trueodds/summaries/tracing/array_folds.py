"""What NumPy works out along an axis of an array of draws: totals, extremes, running totals, sorting and counts."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate
from typing import Any

import numpy

from trueodds.program.ties import adds_exactly
from trueodds.summaries.nodes import MAX, Sort
from trueodds.summaries.tracing import arrays, bags, lists, sorting
from trueodds.summaries.tracing.arrays import BOOL, FLOAT, INT, Array
from trueodds.summaries.tracing.machine import Machine, NoRule
from trueodds.summaries.tracing.objects import ROW
from trueodds.summaries.tracing.shapes import Entry, Listed, is_leaf, is_scalar

#: Floats add whole numbers without rounding as long as no sum passes this.
_LARGEST_EXACT = 2**53
_MOST_BINS = 5_000

#: Gives a row's result, and the type of that.
Fold = Callable[[Machine, Array], tuple[Any, Any]]


def _scalars(machine: Machine, value: Any) -> Array:
    array = arrays.read(machine, value)
    if not array.shape or not all(is_scalar(entry.item) for entry in array.listed.entries):
        raise NoRule
    return array


def _lines(machine: Machine, array: Array, axis: Any) -> tuple[list[Array], tuple[int, ...]]:
    """The rows that run along the axis, and the shape of the other axes."""
    if type(axis := machine.known(axis)) not in (int, type(None)):
        raise NoRule
    if axis is None or (array.shape == ROW and axis in (0, -1)):
        return [Array(array.listed, array.dtype, ROW, padding=array.padding)], ()
    items, shape = arrays.solid(machine, array)
    if not items:
        raise NoRule
    moved = arrays.real(numpy.moveaxis, arrays.places(shape), axis, -1)
    rows = moved.reshape(-1, moved.shape[-1]).tolist()
    return [arrays.of_items(machine, [items[at] for at in row], array.dtype, ROW) for row in rows], moved.shape[:-1]


def _folding(fold: Fold, machine: Machine, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    lines, shape = _lines(machine, array := _scalars(machine, a), axis)
    if machine.known(keepdims):
        shape = numpy.zeros(arrays.solid(machine, array)[1]).sum(machine.known(axis), keepdims=True).shape
    items, types = zip(*(fold(machine, line) for line in lines), strict=True)
    return arrays.made(
        machine, arrays.of_items(machine, [arrays.fitting(machine, it) for it in items], types[0], shape)
    )


def _without_gaps(machine: Machine, line: Array, is_idle: bool) -> Listed:
    """With the absent entries too, if their item changes nothing."""
    return lists.of_items(machine, [entry.item for entry in line.listed.entries]) if is_idle else line.listed


def _in_steps(machine: Machine, line: Array) -> tuple[Listed, int]:
    """The items as whole numbers, and how many of those make 1. Their sums are then the same in any order."""
    entries, algebra, steps = line.listed.entries, machine.algebra, 1
    if line.dtype == FLOAT:
        faces = [face for entry in entries for face in algebra.faces(entry.item).values()]
        if not all(adds_exactly(face) and repr(face) != "-0.0" for face in faces):
            raise NoRule
        steps = max((face.as_integer_ratio()[1] for face in faces), default=1)
        items = [algebra.total(_times, entry.item, steps) for entry in entries]
    elif line.dtype in (INT, BOOL):
        items = [entry.item for entry in entries]
    else:
        raise NoRule
    if sum(max(-node.low, node.high) for node in map(algebra.node, items)) > _LARGEST_EXACT:
        raise NoRule
    return arrays.with_items(line.listed, items), steps


def _times(value: float, steps: int) -> int:
    return int(value * steps)


def _share(total: int, parts: int) -> float:
    return total / parts


def _total(machine: Machine, line: Array) -> tuple[Any, int]:
    is_idle = is_leaf(line.padding) and line.padding == 0
    listed, steps = _in_steps(machine, Array(_without_gaps(machine, line, is_idle), line.dtype, ROW))
    return bags.total(machine, listed.entries, 0), steps


def _sum(machine: Machine, line: Array) -> tuple[Any, Any]:
    total, steps = _total(machine, line)
    return (machine.algebra.total(_share, total, steps), FLOAT) if line.dtype == FLOAT else (total, INT)


def _mean(machine: Machine, line: Array) -> tuple[Any, Any]:
    total, steps = _total(machine, line)
    parts = machine.algebra.scalar(machine.algebra.times(lists.size(machine, line.listed), steps))
    return machine.run(_share, _share, [total, parts]), FLOAT


def _median(machine: Machine, line: Array) -> tuple[Any, Any]:
    rising, _ = arrays.solid(machine, _rising(machine, line))
    middle = rising[(len(rising) - 1) // 2 : len(rising) // 2 + 1]
    return _mean(machine, arrays.of_items(machine, middle, line.dtype, ROW))


def _product(machine: Machine, line: Array) -> tuple[Any, Any]:
    if line.dtype not in (INT, BOOL):
        raise NoRule
    product = 1
    for item in arrays.solid(machine, line)[0]:
        product = arrays.fitting(machine, machine.algebra.times(product, item))
    return product, INT


def _whole_rows(machine: Machine, *values: Any) -> list[list[Any]]:
    rows = [_scalars(machine, each) for each in values]
    types = {row.dtype for row in rows}
    if any(row.shape != ROW for row in rows) or types not in ({INT}, {INT, BOOL}):
        raise NoRule
    return [arrays.solid(machine, row)[0] for row in rows]


def _sum_of_products(machine: Machine, pairs: Iterable[tuple[Any, Any]]) -> Any:
    return arrays.fitting(machine, machine.algebra.add(*(machine.algebra.times(*pair) for pair in pairs)))


def _dot(machine: Machine, a: Any, b: Any) -> Any:
    one, other = _whole_rows(machine, a, b)
    if not 0 < len(one) == len(other):
        raise NoRule
    return arrays.boxed(machine, _sum_of_products(machine, zip(one, other, strict=True)), INT)


def _convolve(machine: Machine, a: Any, v: Any, mode: Any = "full") -> Any:
    row, window = _whole_rows(machine, a, v)
    if machine.known(mode) != "valid" or not 0 < len(window) <= len(row):
        raise NoRule
    starts = range(len(row) - len(window) + 1)
    sums = [_sum_of_products(machine, zip(row[start:], window[::-1], strict=False)) for start in starts]
    return arrays.made(machine, arrays.of_items(machine, sums, INT, ROW))


def _extreme(is_highest: bool, machine: Machine, line: Array) -> tuple[Any, Any]:
    if line.dtype.kind == "U":
        raise NoRule
    is_idle = is_highest and line.dtype == INT and line.padding == 0 and line.listed.is_filled
    is_idle = is_idle and all(machine.algebra.node(entry.item).low >= 0 for entry in line.listed.entries)
    return sorting.extreme(machine, _without_gaps(machine, line, is_idle), is_highest, []), line.dtype


def _place_of_extreme(is_highest: bool, machine: Machine, line: Array) -> tuple[Any, Any]:
    best, _ = _extreme(is_highest, machine, line)
    return lists.index_of(machine, machine.new(line.listed), best), INT


def _truths(machine: Machine, line: Array) -> Array:
    if line.dtype.kind == "U":
        raise NoRule
    items = [arrays.cast(machine, entry.item, BOOL) for entry in line.listed.entries]
    padding = bool(line.padding) if line.padding is not None and is_leaf(line.padding) else None
    return Array(arrays.with_items(line.listed, items), BOOL, ROW, padding=padding)


def _any(machine: Machine, line: Array) -> tuple[Any, Any]:
    line = _truths(machine, line)
    entries = _without_gaps(machine, line, line.padding is False).entries
    return bags.any_over(machine, ((entry, machine.algebra.node(entry.item)) for entry in entries)), BOOL


def _all(machine: Machine, line: Array) -> tuple[Any, Any]:
    line, negation = _truths(machine, line), machine.circuit.negation
    entries = _without_gaps(machine, line, line.padding is True).entries
    return negation(bags.any_over(machine, ((it, negation(machine.algebra.node(it.item))) for it in entries))), BOOL


def _count_nonzero(machine: Machine, a: Any, axis: Any = None) -> Any:
    count = _folding(lambda _, line: _sum(machine, _truths(machine, line)), machine, a, axis)
    # Its type depends on the version of NumPy.
    is_plain = machine.known(axis) is None and not hasattr(numpy.count_nonzero([1]), "dtype")
    return machine.algebra.total(int, count) if is_plain else count


def _along(change: Callable[[Machine, Array], Array], machine: Machine, a: Any, axis: Any) -> Array:
    lines, shape = _lines(machine, _scalars(machine, a), axis)
    changed = [change(machine, line) for line in lines]
    if not shape:
        return changed[0]
    items = [item for line in changed for item in arrays.solid(machine, line)[0]]
    back = numpy.moveaxis(arrays.places((*shape, len(items) // len(changed))), -1, machine.known(axis))
    return arrays.of_items(machine, [items[at] for at in back.ravel().tolist()], changed[0].dtype, back.shape)


def _running_totals(machine: Machine, line: Array) -> Array:
    algebra = machine.algebra
    listed, steps = _in_steps(machine, arrays.of_items(machine, arrays.solid(machine, line)[0], line.dtype, ROW))
    totals = [*accumulate((entry.item for entry in listed.entries), algebra.add, initial=algebra.node(0))][1:]
    if line.dtype == FLOAT:
        return arrays.of_items(machine, [algebra.total(_share, total, steps) for total in totals], FLOAT, ROW)
    return arrays.of_items(machine, list(map(algebra.scalar, totals)), INT, ROW)


def _rising(machine: Machine, line: Array) -> Array:
    entries = line.listed.entries
    return Array(Listed(sorting.in_order(machine, entries, [it.item for it in entries], False)), line.dtype, ROW)


def _differences(machine: Machine, line: Array) -> Array:
    items = arrays.solid(machine, line)[0]
    sides = [arrays.of_items(machine, part, line.dtype, ROW) for part in (items[1:], items[:-1])]
    if line.dtype == BOOL:
        return arrays.each_item(machine, numpy.not_equal, "ne", sides)
    return arrays.each_item(machine, numpy.subtract, "sub", sides)


def _diff(machine: Machine, a: Any, *, axis: Any = -1) -> Any:
    if machine.known(axis) is None:
        raise NoRule
    return arrays.made(machine, _along(_differences, machine, a, axis))


def sort_in_place(machine: Machine, a: Any, axis: Any = -1) -> None:
    if machine.known(axis) is None:
        raise NoRule
    arrays.change(machine, a, _along(_rising, machine, a, axis).listed)


def _unique(machine: Machine, ar: Any, *, return_counts: Any = False) -> Any:
    array = _scalars(machine, ar)
    counts = sorted(bags.counts(machine, array.listed.entries).items(), key=lambda pair: pair[0])
    is_filled = bool(bags.has_any(machine, array.listed).low)
    faces = Listed(tuple(Entry(machine.algebra.less(0, count), face) for face, count in counts), is_filled=is_filled)
    values = arrays.made(machine, Array(faces, array.dtype, ROW))
    if not machine.known(return_counts):
        return values
    copies = arrays.with_items(faces, [machine.algebra.scalar(count) for _, count in counts])
    return machine.row([values, arrays.made(machine, Array(copies, INT, ROW, padding=0))])


def _intersection(machine: Machine, ar1: Any, ar2: Any) -> Any:
    sides = [_scalars(machine, each) for each in (ar1, ar2)]
    if any(side.dtype != INT for side in sides):
        raise NoRule
    algebra, (ours, theirs) = machine.algebra, (bags.counts(machine, side.listed.entries) for side in sides)
    shared = sorted(ours.keys() & theirs.keys())
    entries = (Entry(algebra.both(algebra.less(0, ours[it]), algebra.less(0, theirs[it])), it) for it in shared)
    return arrays.made(machine, Array(Listed(tuple(entries)), INT, ROW))


def _bincount(machine: Machine, x: Any, /, *, minlength: Any = 0) -> Any:
    array, algebra = _scalars(machine, x), machine.algebra
    nodes = [algebra.node(entry.item) for entry in array.listed.entries]
    if array.dtype != INT or array.shape != ROW or not nodes or not array.listed.is_solid:
        raise NoRule
    if type(least := machine.known(minlength)) is not int or min(least, *(node.low for node in nodes)) < 0:
        raise NoRule
    highest = machine.circuit.fold(MAX, [*nodes, algebra.node(least - 1)], Sort.INT)
    if highest.high > _MOST_BINS:
        raise NoRule
    counts = bags.counts(machine, array.listed.entries)
    bins = (
        Entry(algebra.less(face - 1, highest), algebra.scalar(counts[face]) if face in counts else 0)
        for face in range(highest.high + 1)
    )
    return arrays.made(machine, Array(Listed(tuple(bins), is_filled=True), INT, ROW, padding=0))


def nonzero(machine: Machine, a: Any) -> Any:
    array = _scalars(machine, a)
    if array.shape != ROW or not array.listed.is_solid:
        raise NoRule
    tests = (machine.algebra.node(entry.item) for entry in _truths(machine, array).listed.entries)
    found = Listed(tuple(Entry(test, at) for at, test in enumerate(tests) if test.high))
    return machine.row([arrays.made(machine, Array(found, INT, ROW), is_view=True)])


#: By the name that NumPy's function and its method share. Each takes the machine, and then what they take.
RULES: dict[str, Callable[..., Any]] = {
    "sum": partial(_folding, _sum),
    "mean": partial(_folding, _mean),
    **dict.fromkeys(("max", "amax"), partial(_folding, partial(_extreme, True))),
    **dict.fromkeys(("min", "amin"), partial(_folding, partial(_extreme, False))),
    "argmax": partial(_folding, partial(_place_of_extreme, True)),
    "argmin": partial(_folding, partial(_place_of_extreme, False)),
    "median": partial(_folding, _median),
    "prod": partial(_folding, _product),
    "dot": _dot,
    "convolve": _convolve,
    "intersect1d": _intersection,
    "any": partial(_folding, _any),
    "all": partial(_folding, _all),
    "count_nonzero": _count_nonzero,
    "cumsum": lambda machine, a, axis=None: arrays.made(machine, _along(_running_totals, machine, a, axis)),
    "sort": lambda machine, a, axis=-1: arrays.made(machine, _along(_rising, machine, a, axis)),
    "diff": _diff,
    "unique": _unique,
    "bincount": _bincount,
    "nonzero": nonzero,
}
