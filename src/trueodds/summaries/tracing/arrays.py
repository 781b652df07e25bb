"""NumPy's arrays of draws. The items are held as Python's numbers, and take NumPy's types only when they are read.

NumPy itself says what type and shape a result has. A view is a copy here, so neither it nor its base may then change.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy

from trueodds.program.written import Written
from trueodds.quick_classes import dataclass
from trueodds.summaries.effort import Declined
from trueodds.summaries.nodes import MAX, MIN, Node, Sort
from trueodds.summaries.tracing import bags, draws, lists
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.machine import Machine, NoRule
from trueodds.summaries.tracing.objects import ROW, array_record, is_array_record, is_held_type
from trueodds.summaries.tracing.shapes import Entry, Listed, Record, Ref, Row, Scaled, is_leaf, is_scalar

INT, BOOL, FLOAT = numpy.dtype("int64"), numpy.dtype(bool), numpy.dtype(float)
_TYPES: dict[type, Any] = {int: INT, bool: BOOL, float: FLOAT, Written: FLOAT}
_TYPES |= {each.type: each for each in (INT, BOOL, FLOAT)}
#: Whole numbers within this do not wrap.
_LARGEST = 2**62
_MOST_ITEMS = 20_000
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")


@dataclass(frozen=True, eq=False)
class Array:
    #: Row by row. Only where the shape is `ROW` may some be absent.
    listed: Listed
    dtype: Any
    shape: tuple[int, ...]
    #: Whether it is one of Python's own scalars, which takes the type of what it meets.
    is_weak: bool = False
    #: The item of each entry wherever that is absent, if it is known.
    padding: Any = None


def record_of(machine: Machine, value: Any) -> Record | None:
    content = machine.path.store[value] if type(value) is Ref else None
    return content if isinstance(content, Record) and is_array_record(content) else None


def is_array(machine: Machine, value: Any) -> bool:
    return type(value) is numpy.ndarray or record_of(machine, value) is not None


def real(function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
    """For asking NumPy about stand-ins. What it rejects is left to the general rule."""
    try:
        with numpy.errstate(all="ignore"):
            return function(*args, **keywords)
    except Exception:
        raise NoRule from None


def of_items(machine: Machine, items: Sequence[Any], dtype: Any, shape: tuple[int, ...]) -> Array:
    if len(items) > _MOST_ITEMS:
        raise Declined("an array is too long")
    machine.circuit.effort.spend(len(items))
    return Array(lists.of_items(machine, items), dtype, ROW if len(shape) == 1 else shape)


def read(machine: Machine, value: Any) -> Array:
    """What `numpy.asarray` makes of it."""
    if record := record_of(machine, value):
        held = record.attributes
        dtype, shape = numpy.dtype(machine.known(held["dtype"])), machine.known(held["shape"])
        return Array(machine.listed(held["items"]), dtype, shape, padding=held["padding"])
    if type(value) in (numpy.ndarray, list, tuple, range):
        if len(getattr(value, "shape", (0,))) and len(value) > _MOST_ITEMS:
            raise NoRule
        if not is_held_type((array := real(numpy.asarray, value)).dtype) or machine.heap.runs_user_code:
            raise NoRule
        return of_items(machine, array.ravel().tolist(), array.dtype, array.shape)
    if type(value) is Scaled:
        return replace(of_items(machine, [value], FLOAT, ()), is_weak=value.truth is bool)
    return _of_scalar(machine, value) if is_scalar(value) else _of_sequence(machine, value)


def _of_scalar(machine: Machine, value: Any) -> Array:
    if is_whole(value):
        node = machine.algebra.node(value)
        return replace(of_items(machine, [fitting(machine, value)], _whole_type(node), ()), is_weak=True)
    faces = list(machine.algebra.faces(value).values()) if type(value) is Node else [value]
    kind, *others = {float if type(face) is Written else type(face) for face in faces}
    if others or kind not in (*_TYPES, str, numpy.str_):
        raise NoRule
    dtype, is_weak = _TYPES.get(kind) or numpy.array(faces).dtype, not issubclass(kind, numpy.generic)
    if not is_weak or kind in (int, bool):
        value = machine.algebra.total(_unboxed, value)
    return replace(of_items(machine, [fitting(machine, value)], dtype, ()), is_weak=is_weak)


def _whole_type(node: Node) -> Any:
    return BOOL if node.sort is Sort.BOOL else INT


def _unboxed(value: Any) -> Any:
    return value.item() if isinstance(value, numpy.generic) else value


def _of_sequence(machine: Machine, value: Any) -> Array:
    if type(value) not in (Ref, Row) or type(machine.example(value)) not in (list, tuple):
        raise NoRule
    listed = machine.listed(value)
    parts = [read(machine, entry.item) for entry in listed.entries]
    # The type of an empty one is float, and that of texts goes by the longest.
    if len({part.dtype for part in parts}) != 1 or parts[0].dtype.kind == "U" or not bags.has_any(machine, listed).low:
        raise NoRule
    if not listed.is_ordered:
        raise NoRule
    if not any(part.shape for part in parts):
        items = (part.listed.entries[0].item for part in parts)
        return Array(with_items(listed, [cast(machine, it, parts[0].dtype) for it in items]), parts[0].dtype, ROW)
    rows = [solid(machine, read(machine, each)) for each in lists.solid(machine, value)]
    if len({shape for _, shape in rows}) != 1:
        raise NoRule
    return of_items(machine, [item for items, _ in rows for item in items], parts[0].dtype, (len(rows), *rows[0][1]))


def with_items(listed: Listed, items: Sequence[Any]) -> Listed:
    entries = tuple(Entry(entry.times, item) for entry, item in zip(listed.entries, items, strict=True))
    return Listed(entries, length=listed.length, is_filled=listed.is_filled)


def fitting(machine: Machine, value: Any) -> Any:
    """A whole number that is sure not to have wrapped, and any other item as it is."""
    if is_whole(value) and ((node := machine.algebra.node(value)).is_unbounded or max(-node.low, node.high) > _LARGEST):
        raise NoRule
    return machine.algebra.scalar(value) if type(value) is Node else value


def solid(machine: Machine, array: Array) -> tuple[list[Any], tuple[int, ...]]:
    """Its items and its shape, with the path split by which of them are there."""
    items = lists.solid(machine, machine.new(array.listed))
    return items, (len(items),) if array.shape == ROW else array.shape


def places(shape: tuple[int, ...], first: int = 0) -> Any:
    """An array that tells where NumPy moves each item."""
    return numpy.arange(first, first + math.prod(shape)).reshape(shape).copy()


def boxed(machine: Machine, item: Any, dtype: Any) -> Any:
    if type(item) is Scaled:
        return replace(item, truth=BOOL.type)
    return dtype.type(item) if is_leaf(item) else machine.algebra.total(dtype.type, item)


def made(machine: Machine, array: Array, is_view: bool = False) -> Any:
    """The array as a value, or its one item if it has no dimensions."""
    if not array.shape:
        return boxed(machine, array.listed.entries[0].item, array.dtype)
    items = machine.new(array.listed)
    return machine.new(array_record(items, array.dtype, array.shape, is_view, array.padding))


def share(machine: Machine, value: Any) -> None:
    """Something else now shows its items."""
    if (record := record_of(machine, value)) and record.attributes["is_shared"] is not True:
        machine.change(value, Record(record.kind, record.attributes | {"is_shared": True}))


def change(machine: Machine, target: Any, listed: Listed) -> None:
    if (record := record_of(machine, target)) is None:
        raise NoRule
    if record.attributes["is_shared"] is not False:
        raise Declined("an array is changed while another shows its items")
    machine.change(target, Record(record.kind, record.attributes | {"items": machine.new(listed), "padding": None}))


def cast(machine: Machine, item: Any, dtype: Any) -> Any:
    """What an array of that type holds, once it has been given the item."""
    if type(item) is Scaled and dtype == FLOAT:
        return replace(item, truth=bool)
    if is_whole(item) and dtype in (INT, BOOL):
        node = machine.algebra.node(fitting(machine, item))
        return machine.algebra.scalar(machine.circuit.as_int(node) if dtype == INT else machine.algebra.truth(node))
    if not is_scalar(item):
        raise NoRule
    return machine.run((_stored, dtype), partial(_stored, dtype), [item])


def _stored(dtype: Any, value: Any) -> Any:
    (array := numpy.zeros(1, dtype))[0] = value
    return array.item()


def each_item(machine: Machine, function: Callable[..., Any], op: str | None, operands: Sequence[Array]) -> Array:
    """An operator or a ufunc. `op` is the operation that does the same to whole numbers, if there is one."""
    types = tuple(None if each.is_weak else each.dtype for each in operands)
    examples = [numpy.ones(1, each.dtype) for each in operands]
    example = real(function, *(it.item() if each.is_weak else it for it, each in zip(examples, operands, strict=True)))
    if type(example) is not numpy.ndarray or example.shape != (1,) or not is_held_type(dtype := example.dtype):
        raise NoRule
    # How long a text may be would depend on the texts.
    if dtype.kind == "U":
        raise NoRule

    def one(*items: Any) -> Any:
        if Scaled in map(type, items):
            return _with_uniform(machine, op, items)
        if (node := _on_whole_numbers(machine, op, dtype, items)) is not None:
            return fitting(machine, node)
        return machine.run((function, types), partial(_for_real, function, types, dtype), items)

    firsts = [each.listed.entries[0].item if not each.shape else None for each in operands]
    if len(wide := [each for each in operands if each.shape]) == 1:
        [array] = wide

        def with_scalars(item: Any) -> Any:
            return one(*(item if each is array else first for each, first in zip(operands, firsts, strict=True)))

        keeps_padding = array.padding is not None and all(map(is_leaf, (array.padding, *firsts))) and dtype == BOOL
        listed = with_items(array.listed, [with_scalars(entry.item) for entry in array.listed.entries])
        return Array(listed, dtype, array.shape, padding=with_scalars(array.padding) if keeps_padding else None)
    solids = [solid(machine, each) for each in operands]
    spread = real(numpy.broadcast_arrays, *(places(shape) for _, shape in solids))
    if spread[0].size > _MOST_ITEMS:
        raise Declined("an array is too long")
    columns = ([items[at] for at in its.ravel().tolist()] for (items, _), its in zip(solids, spread, strict=True))
    return of_items(machine, list(map(one, *columns)), dtype, spread[0].shape)


def _for_real(function: Callable[..., Any], types: tuple[Any, ...], wanted: Any, *values: Any) -> Any:
    # Whatever NumPy would warn of counts as an error, so that the engine meets it.
    with numpy.errstate(all="raise"):
        pairs = zip(values, types, strict=True)
        result = function(*(it if dtype is None else numpy.array([it], dtype) for it, dtype in pairs))
    if result.dtype != wanted:
        # As for a power of booleans.
        raise TypeError("its type depends on the values")
    return result.item()


def _with_uniform(machine: Machine, op: str | None, items: Sequence[Any]) -> Any:
    plain = [replace(item, truth=bool) if type(item) is Scaled else item for item in items]
    if op is None or len(items) != 2:
        raise NoRule
    return draws.with_uniform(machine, op, *plain)


def _on_whole_numbers(machine: Machine, op: str | None, dtype: Any, items: Sequence[Any]) -> Node | None:
    if len(items) != 2 or not all(map(is_whole, items)):
        return None
    left, right = map(machine.algebra.node, items)
    if op in ("max", "min") and dtype == INT:
        return machine.circuit.fold(
            MAX if op == "max" else MIN, [*map(machine.circuit.as_int, (left, right))], Sort.INT
        )
    if op in (("add", "sub", "mul") if dtype == INT else (*_COMPARISONS, "and", "or") if dtype == BOOL else ()):
        return machine.algebra.whole_operation(op or "", left, right)
    return None
