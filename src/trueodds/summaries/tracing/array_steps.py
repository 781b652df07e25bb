"""Which rule a step takes if it meets one of NumPy's arrays or functions, and the rules that only move items about."""

from __future__ import annotations

import inspect
import operator
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy

from trueodds.program import numpy_arguments
from trueodds.program.library import numpy_name
from trueodds.program.operations import ARITHMETIC, COMPARISONS, IN_PLACE
from trueodds.summaries.tracing import array_folds, arrays, calls, draws, items, lists
from trueodds.summaries.tracing.arrays import BOOL, FLOAT, INT, Array
from trueodds.summaries.tracing.machine import Machine, NoRule, no_rule
from trueodds.summaries.tracing.objects import ROW, is_held_type
from trueodds.summaries.tracing.shapes import Entry, Listed, Ref, Scaled, is_leaf, is_scalar

_OPERATORS = {*ARITHMETIC, *COMPARISONS, "truediv", "pow", "neg", "pos", "invert"} - {"matmul"}
#: The operations that do to whole numbers what these ufuncs do.
_UFUNCS = {"add": "add", "subtract": "sub", "multiply": "mul", "maximum": "max", "minimum": "min"}
_UFUNCS |= {"less": "lt", "less_equal": "le", "greater": "gt", "greater_equal": "ge", "equal": "eq", "not_equal": "ne"}
_UFUNCS |= {"logical_and": "and", "logical_or": "or"}
_MOVING = {"reshape", "ravel", "flatten", "transpose", "squeeze", "swapaxes", "flip", "fliplr", "flipud", "roll"}
_MOVING |= {"tile", "repeat", "copy", "delete"}
_JOINING = {"concatenate", "hstack", "vstack", "stack", "column_stack"}
#: These go through an array once, as they would through a list.
_READING = (sum, min, max, any, all, sorted, list, tuple, set, frozenset, Counter)
_FILLING = (list.extend, set.update, set.union, set.intersection, set.difference, set.issubset, set.issuperset)
_FILLING_TOO = (set.isdisjoint, Counter.update, str.join)


def on_step(machine: Machine, op: str, args: list[Any], detail: Any) -> Any:
    """For any step but a call."""
    if not any(arrays.is_array(machine, each) for each in args):
        raise NoRule
    if (plain := IN_PLACE.get(op, op)) in _OPERATORS:
        result = arrays.each_item(machine, getattr(operator, f"__{plain}__"), plain, _operands(machine, args))
        return _in_place(machine, args[0], result) if op != plain else arrays.made(machine, result)
    if op == "in" and arrays.is_array(machine, args[1]):
        found = array_folds.RULES["any"](machine, on_step(machine, "eq", args[::-1], None))
        return calls.truth(machine, found)
    if op not in _RULES or not arrays.is_array(machine, args[0]):
        raise NoRule
    return _RULES[op](machine, *args, *([] if detail is None else [detail]))


def on_call(machine: Machine, function: Any, positional: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if not positional:
        raise NoRule
    has_array = arrays.is_array(machine, positional[0])
    if function is numpy_arguments.row_of or function is numpy_arguments.shaped:
        return _filled(machine, *positional)
    if (type(function) is numpy.ufunc and numpy_name(function) and not function.signature) or (
        function is abs and has_array
    ):
        if keywords or len(positional) != getattr(function, "nin", 1):
            raise NoRule
        result = arrays.each_item(machine, function, _UFUNCS.get(function.__name__), _operands(machine, positional))
        return arrays.made(machine, result)
    if (name := numpy_name(function)) is None:
        return _by_python(machine, function, positional, keywords)
    if (is_method := hasattr(function, "__objclass__")) and not has_array:
        raise NoRule
    if name in _MOVING:
        return _moved(machine, function, *positional, **keywords)
    if name in _JOINING:
        return _joined(machine, function, *positional, **keywords)
    rule = array_folds.sort_in_place if is_method and name == "sort" else _CALLS.get(name)
    try:
        inspect.signature(rule or no_rule()).bind(machine, *positional, **keywords)
    except TypeError:
        raise NoRule from None
    return (rule or no_rule())(machine, *positional, **keywords)


def _operands(machine: Machine, args: Any) -> list[Array]:
    operands = [arrays.read(machine, each) for each in args]
    return operands if any(each.shape for each in operands) else no_rule()


def _by_python(machine: Machine, function: Any, positional: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    is_filling = any(function is each for each in (*_FILLING, *_FILLING_TOO))
    if keywords or len(positional) != 1 + is_filling or not arrays.is_array(machine, given := positional[-1]):
        raise NoRule
    if is_filling:
        owner = Counter if function is Counter.update else function.__objclass__
        if not isinstance(machine.example(positional[0]), owner):
            raise NoRule
    elif not any(function is each for each in _READING):
        raise NoRule
    array = arrays.read(machine, given)
    if function in (sum, min, max) and array.shape == ROW and array.dtype in (INT, BOOL) and array.listed.is_solid:
        return array_folds.RULES[function.__name__](machine, given) if array.listed.entries else no_rule()
    if function is str.join and array.shape == ROW and array.dtype.kind == "U" and len(array.listed.entries) > 1:
        return calls.RULES[function](machine, positional[0], machine.new(array.listed))
    return calls.RULES[function](machine, *positional[:-1], _as_list(machine, given))


def _as_list(machine: Machine, value: Any) -> Any:
    """What a loop over it gives."""
    array = arrays.read(machine, value)
    if array.shape != ROW:
        rows = [_get(machine, value, at) for at in range((array.shape or no_rule())[0])]
        return machine.new(lists.of_items(machine, rows))
    boxes = [arrays.boxed(machine, entry.item, array.dtype) for entry in array.listed.entries]
    return machine.new(arrays.with_items(array.listed, boxes))


def _iterable(machine: Machine, value: Any, order: Any = None) -> Any:
    listed = _as_list(machine, value)
    arrays.share(machine, value)
    return listed


def _filled(machine: Machine, values: Any, dtype: Any, shape: Any = ROW) -> Any:
    """The array that the prelude makes of its draws."""
    drawn, dtype, shape = lists.solid(machine, values), machine.known(dtype), machine.known(shape)
    if dtype is None and {type(each) for each in drawn} == {Scaled}:
        dtype = FLOAT
    if dtype is None or not shape or not is_held_type(dtype):
        raise NoRule
    plain = [arrays.read(machine, each).listed.entries[0].item for each in drawn]
    held = plain if dtype.kind == "U" else [arrays.cast(machine, each, dtype) for each in plain]
    return arrays.made(machine, arrays.of_items(machine, held, dtype, shape))


def _in_place(machine: Machine, target: Any, result: Array) -> Any:
    if not arrays.is_array(machine, target):
        return arrays.made(machine, result) if arrays.read(machine, target).shape == () else no_rule()
    before = arrays.read(machine, target)
    if (before.dtype, arrays.solid(machine, before)[1]) != (result.dtype, arrays.solid(machine, result)[1]):
        raise NoRule
    arrays.change(machine, target, result.listed)
    return target


def _moved(machine: Machine, function: Any, value: Any, /, *args: Any, **keywords: Any) -> Any:
    """NumPy is given the places in place of the items."""
    if "order" in keywords or any(type(each) is str for each in args):
        raise NoRule
    array = arrays.read(machine, value)
    held, shape = arrays.solid(machine, array)
    given, named = map(partial(_fixed, machine), args), {name: _fixed(machine, it) for name, it in keywords.items()}
    moved = arrays.real(function, places := arrays.places(shape), *given, **named)
    if moved is places and arrays.is_array(machine, value):
        return value
    if not shape or (type(moved) is numpy.ndarray and not moved.shape):
        raise NoRule
    if is_view := moved.base is not None:
        arrays.share(machine, value)
    taken = [held[at] for at in moved.ravel().tolist()]
    return arrays.made(machine, arrays.of_items(machine, taken, array.dtype, moved.shape), is_view)


def _fixed(machine: Machine, value: Any) -> Any:
    if type(value) is Ref and type(machine.example(value)) is list:
        return [machine.known(each) for each in lists.solid(machine, value)]
    return machine.known(value) if type(value) is not Ref else no_rule()


def _joined(machine: Machine, function: Any, values: Any, /, *args: Any, **keywords: Any) -> Any:
    if args[1:] or set(keywords) - {"axis"} or type(machine.example(values)) not in (list, tuple):
        raise NoRule
    parts, held, places = [arrays.read(machine, each) for each in lists.solid(machine, values)], list[Any](), []
    if len({part.dtype for part in parts}) != 1 or parts[0].dtype.kind == "U":
        raise NoRule
    for its, shape in (arrays.solid(machine, part) for part in parts):
        places.append(arrays.places(shape, len(held)))
        held += [arrays.cast(machine, item, parts[0].dtype) for item in its]
    named = {name: machine.known(each) for name, each in keywords.items()}
    joined = arrays.real(function, places, *map(machine.known, args), **named)
    taken = [held[at] for at in joined.ravel().tolist()]
    return arrays.made(machine, arrays.of_items(machine, taken, parts[0].dtype, joined.shape))


def _index(machine: Machine, key: Any) -> Array | None:
    """A whole number, or an array of places or a mask that was drawn. None is for any other key."""
    if arrays.record_of(machine, key):
        return arrays.read(machine, key)
    faces = machine.algebra.faces(key).values() if is_scalar(key) else [None]
    return arrays.read(machine, key) if all(type(face) in (int, INT.type) for face in faces) else None


def _mask(machine: Machine, array: Array, mask: Array) -> list[Any]:
    times = [[entry.times for entry in each.listed.entries] for each in (array, mask)]
    if array.shape != mask.shape or times[0] != times[1]:
        raise NoRule
    return [machine.algebra.node(entry.item) for entry in mask.listed.entries]


def _get(machine: Machine, value: Any, key: Any) -> Any:
    if is_leaf(value) and not arrays.record_of(machine, key) and not is_leaf(key):
        raise NoRule
    array, index = arrays.read(machine, value), _index(machine, key)
    if index and index.dtype == BOOL:
        pairs = zip(array.listed.entries, _mask(machine, array, index), strict=True)
        entries = (Entry(machine.algebra.both(entry.times, test), entry.item) for entry, test in pairs)
        return arrays.made(machine, Array(Listed(tuple(it for it in entries if it.times.high)), array.dtype, ROW))
    if index and index.dtype == INT and array.shape == ROW:
        row, (wanted, shape) = machine.new(array.listed), arrays.solid(machine, index)
        taken = [lists.item(machine, row, at) for at in wanted]
        return arrays.made(machine, arrays.of_items(machine, taken, array.dtype, shape))
    if type(key) is slice and not array.listed.is_solid:
        part = lists.part(machine, machine.new(array.listed), key)
        arrays.share(machine, value)
        return arrays.made(machine, Array(part, array.dtype, ROW), is_view=True)
    return _moved(machine, operator.getitem, value, key)


def _put(machine: Machine, target: Any, key: Any, value: Any) -> None:
    array, index, new = arrays.read(machine, target), _index(machine, key), arrays.read(machine, value)
    if new.dtype != array.dtype and (new.dtype not in (INT, BOOL) or array.dtype.kind == "U"):
        raise NoRule
    (held, shape), (given, their_shape) = arrays.solid(machine, array), arrays.solid(machine, new)
    given = [arrays.cast(machine, item, array.dtype) for item in given]
    if index and index.dtype == BOOL and not their_shape:
        pairs = zip(_mask(machine, arrays.of_items(machine, held, array.dtype, shape), index), held, strict=True)
        held = [machine.choose(test, given[0], old) for test, old in pairs]
    elif index and index.dtype == INT and array.shape == ROW:
        row, (wanted, its_shape) = machine.new(lists.of_items(machine, held)), arrays.solid(machine, index)
        sources = arrays.real(numpy.broadcast_to, arrays.places(their_shape), its_shape).ravel().tolist()
        for at, source in zip(wanted, sources, strict=True):
            lists.put(machine, row, at, given[source])
        held = lists.solid(machine, row)
    else:
        places = arrays.places(shape)
        arrays.real(operator.setitem, places, _fixed(machine, key), arrays.places(their_shape, len(held)))
        held = list(map([*held, *given].__getitem__, places.ravel().tolist()))
    arrays.change(machine, target, lists.of_items(machine, held))


def _attribute(machine: Machine, value: Any, name: str) -> Any:
    if name == "T":
        return _moved(machine, numpy.transpose, value)
    array = arrays.read(machine, value)
    size = machine.algebra.scalar(lists.size(machine, array.listed))
    shape = machine.row([size]) if array.shape == ROW else array.shape
    known = {"shape": shape, "size": size, "ndim": len(array.shape)}
    return known[name] if name in known else no_rule()


def _length(machine: Machine, value: Any) -> Any:
    array = arrays.read(machine, value)
    return lists.size(machine, array.listed) if array.shape == ROW else (array.shape or no_rule())[0]


def _as_type(machine: Machine, a: Any, dtype: Any) -> Any:
    array, wanted = arrays.read(machine, a), arrays.real(numpy.dtype, machine.known(dtype))
    if not array.shape or wanted not in (INT, BOOL, FLOAT) or array.dtype.kind == "U":
        raise NoRule

    def converted(item: Any) -> Any:
        is_cut = type(item) is Scaled and wanted == INT
        return draws.rounded(machine, int, item) if is_cut else arrays.cast(machine, item, wanted)

    listed = arrays.with_items(array.listed, [converted(entry.item) for entry in array.listed.entries])
    return arrays.made(machine, Array(listed, wanted, array.shape))


def _new(machine: Machine, value: Any, /, dtype: Any = None) -> Any:
    if dtype is not None:
        return _as_type(machine, value, dtype)
    return arrays.made(machine, array) if (array := arrays.read(machine, value)).shape else no_rule()


def _plain_items(machine: Machine, a: Any) -> Array:
    array = arrays.read(machine, a)
    return array if all(is_scalar(entry.item) for entry in array.listed.entries) else no_rule()


def _item(machine: Machine, a: Any, /) -> Any:
    held, _ = arrays.solid(machine, _plain_items(machine, a))
    return held[0] if len(held) == 1 else no_rule()


def _to_list(machine: Machine, a: Any, /) -> Any:
    if (array := _plain_items(machine, a)).shape == ROW:
        return machine.new(lists.joined(array.listed))

    def nested(part: Any) -> Any:
        if type(part) is int:
            return array.listed.entries[part].item
        return machine.new(lists.of_items(machine, list(map(nested, part))))

    return nested(arrays.places(arrays.solid(machine, array)[1]).tolist())


def _where(machine: Machine, condition: Any, /, *values: Any) -> Any:
    if not values:
        return array_folds.nonzero(machine, condition)
    return _item_by_item(numpy.where, machine, condition, *values)


def _item_by_item(function: Callable[..., Any], machine: Machine, /, *args: Any) -> Any:
    if len(args) != 3:
        raise NoRule
    return arrays.made(machine, arrays.each_item(machine, function, None, _operands(machine, args)))


def _is_in(machine: Machine, element: Any, test_elements: Any) -> Any:
    array, wanted = _operands(machine, [element])[0], arrays.read(machine, test_elements)
    if array.dtype.kind != wanted.dtype.kind:
        raise NoRule
    found = (calls.RULES[list.count](machine, machine.new(wanted.listed), it.item) for it in array.listed.entries)
    tests = [machine.algebra.scalar(machine.algebra.truth(count)) for count in found]
    return arrays.made(machine, replace(array, listed=arrays.with_items(array.listed, tests), dtype=BOOL, padding=None))


_RULES: dict[str, Callable[..., Any]] = {
    "getitem": _get,
    "setitem": _put,
    "getattr": _attribute,
    "len": _length,
    "iterable": _iterable,
    "any_order": lambda machine, value, consumer: value,
    "to_tuple": lambda machine, value: calls.as_tuple(machine, _as_list(machine, value)),
    "unpack": lambda machine, value, shape: items.unpack(machine, _as_list(machine, value), shape),
}
_CALLS: dict[str, Callable[..., Any]] = {
    **array_folds.RULES,
    "array": _new,
    "asarray": lambda machine, a, /: a if arrays.is_array(machine, a) else _new(machine, a),
    "astype": _as_type,
    "item": _item,
    "tolist": _to_list,
    "where": _where,
    "clip": partial(_item_by_item, numpy.clip),
    "isin": _is_in,
    "flatnonzero": lambda machine, a: array_folds.nonzero(machine, a).items[0],
    "append": lambda machine, arr, values: _joined(machine, numpy.concatenate, machine.row([arr, values]), axis=None),
}
