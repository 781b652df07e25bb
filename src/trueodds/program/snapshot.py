"""Turns live values into a hashable key and back.

A key is tagged by type and keeps dict order and sharing. Comparing two runs none of the user's code.
"""

from __future__ import annotations

import math
import random
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from trueodds.errors import ModelError
from trueodds.fields import attributes
from trueodds.program.heap import VIEWS, Heap, is_instance_of_user_class, is_shared, viewed
from trueodds.program.library import is_array, is_pure, unbound
from trueodds.program.signals import Refusal, refusal
from trueodds.program.values import Bound, ClosureCode, Composite, Immutable, Method
from trueodds.program.written import Written

Key = tuple[Any, ...]

_VALUE, _SAME, _SEEN, _TUPLE, _OWN_TUPLE, _LIST, _SET, _DICT = range(8)
_COMPOSITE, _METHOD, _VIEW, _OBJECT, _ARRAY, _SLICE = range(8, 14)
_TRUE, _FALSE = (_VALUE, True, bool), (_VALUE, False, bool)
_SELF_STANDING = frozenset({int, str, type(None)})
_CONTAINERS = (OrderedDict, defaultdict, Counter, dict, list, deque, set, bytearray, BaseException, tuple, frozenset)


class _Same:
    """Holds an object, and compares by its identity."""

    __slots__ = ("thing",)

    def __init__(self, thing: Any) -> None:
        self.thing = thing

    def __hash__(self) -> int:
        return id(self.thing)

    def __eq__(self, other: object) -> bool:
        return type(other) is _Same and other.thing is self.thing


class _Thawed(list[Any]):
    """The objects made so far. Dicts and sets are filled last, since a key's hash may need the whole key."""

    def __init__(self) -> None:
        self.unfilled: list[Callable[[], object]] = []


def freeze(values: Iterable[Any], heap: Heap) -> Key:
    return _freeze_all(values, heap, {})


def are_alike(one: Any, other: Any) -> bool:
    """Whether two keys are equal, but that one may hold as a plain float what the other holds as written."""
    if type(one) is not tuple or type(other) is not tuple or len(one) != len(other):
        return bool(one == other)
    if {part for key in (one, other) for part in key[2:3] if isinstance(part, type)} == {float, Written}:
        return bool(one[1] == other[1])
    return one == other or all(map(are_alike, one, other))


def thaw(key: Key) -> list[Any]:
    values = _thaw_all(key, thawed := _Thawed())
    for fill in thawed.unfilled:
        fill()
    return values


def clone(heap: Heap, value: Any) -> Any:
    """A deep copy that shares the constants."""
    return thaw(freeze([value], heap))[0]


def _freeze_all(values: Iterable[Any], heap: Heap, seen: dict[int, int]) -> Key:
    return tuple([value if type(value) in _SELF_STANDING else _freeze(value, heap, seen) for value in values])


def _freeze(value: Any, heap: Heap, seen: dict[int, int]) -> Any:
    kind = type(value)
    if kind is bool:
        return _TRUE if value else _FALSE
    if kind is tuple and not heap.tells_tuples_apart:
        return _TUPLE, _freeze_all(value, heap, seen), tuple
    if kind is Written or kind is float:
        return _VALUE, value, kind, math.copysign(1, value), getattr(value, "ratio", None)
    if (address := id(value)) in heap.constants:
        return _SAME, _Same(value)
    if address in seen:
        return _SEEN, seen[address]
    if kind is list or (kind is set and _SELF_STANDING.issuperset(map(type, value))):
        seen[address] = len(seen)
        return (_LIST, _freeze_all(value, heap, seen)) if kind is list else (_SET, frozenset(value))
    if kind is dict and _SELF_STANDING.issuperset(map(type, value)):
        seen[address] = len(seen)
        return _DICT, _freeze_all(value.values(), heap, seen), tuple(value)
    if isinstance(value, Composite):
        if (plain := value.settled()) is not value:
            return _freeze_all([plain], heap, seen)[0]
        seen[id(value)] = len(seen)
        return _COMPOSITE, _freeze_all(value.parts(), heap, seen), kind
    if kind in (Fraction, bytes) or isinstance(value, Immutable):
        return _VALUE, value, kind
    if kind in (range, Decimal, complex) or (kind.__module__ == "numpy" and kind.__hash__ is not None):
        return _VALUE, value, kind, repr(value)
    if is_shared(value) or isinstance(value, Method | Bound | ClosureCode):
        return _SAME, _Same(value)
    if kind is frozenset or (isinstance(value, tuple) and not getattr(value, "__dict__", None)):
        items = _freeze_all(_elements(value), heap, seen)
        if not heap.tells_tuples_apart or id(value) in seen:
            return _TUPLE, items, kind
        seen[id(value)] = len(seen)
        return _OWN_TUPLE, items, kind
    if kind is slice:
        return _SLICE, _freeze_all([value.start, value.stop, value.step], heap, seen)
    if kind in VIEWS:
        return _VIEW, _freeze_all([viewed(value)], heap, seen), ("keys", "values", "items")[VIEWS.index(kind)]
    if isinstance(value, MethodType | BuiltinFunctionType):
        function, owner = unbound(value)
        return (_METHOD, _freeze_all(owner, heap, seen), function) if owner else (_SAME, _Same(value))
    if is_array(value, or_subclass=False) and value.dtype.kind != "O" and value.base is None:
        seen[id(value)] = len(seen)
        order = "F" if value.flags.fnc else "C"
        return _ARRAY, value.tobytes("A"), value.dtype.str, value.shape, order, value.flags.writeable
    if callable(value) and not is_instance_of_user_class(value) and is_pure(value):
        return _SAME, _Same(value)
    return _freeze_object(value, heap, seen)


def _elements(value: Any) -> Iterable[Any]:
    if isinstance(value, tuple):
        return tuple.__iter__(value)
    items = list((set if isinstance(value, set) else frozenset).__iter__(value))
    # Any order is right; a repeatable one lets equal sets merge.
    return sorted(items, key=lambda item: repr(item) if type(item) in (tuple, float, Written, bool, int, str) else "")


def _freeze_object(value: Any, heap: Heap, seen: dict[int, int]) -> Key:
    kind = type(value)
    base: Any = next((container for container in _CONTAINERS if isinstance(value, container)), object)
    is_plain_object = is_instance_of_user_class(value) and not isinstance(value, int | float | str)
    is_own_namespace = getattr(value, "__dict__", None) is value
    if base in (tuple, frozenset) or is_own_namespace or is_array(value) or (base is object and not is_plain_object):
        what = "slice of an array" if is_array(value, or_subclass=False) else kind.__name__
        raise refusal(
            f"A {what} is kept across a draw, and cannot be copied into a state.",
            "Keep a list, tuple, dict, set or object of your own instead.",
        )
    if error := moved_key(value):
        raise Refusal(error)
    seen[id(value)] = len(seen)
    items: Iterable[Any] = ()
    if issubclass(base, dict):
        items = [part for pair in base.items(value) for part in pair]
    elif base is BaseException:
        items = value.args
    elif base is not object:
        items = _elements(value) if base is set else base.__iter__(value)
    setting = value.maxlen if base is deque else value.default_factory if base is defaultdict else None
    named = attributes(value)
    frozen = _freeze_all([setting, *named.values(), *items], heap, seen)
    return _OBJECT, frozen, kind, base, tuple(named)


def moved_key(container: Any) -> ModelError | None:
    """Python leaves a key of a dict or a set where its old hash put it, and a copy would not."""
    if not issubclass(type(container), set | dict):
        return None
    base: Any = set if issubclass(type(container), set) else dict
    keys = [key for key in base.__iter__(container) if type(key) not in _SELF_STANDING and _has_own_hash(type(key))]
    if len(set(keys)) == len(keys) and all(base.__contains__(container, key) for key in keys):
        return None
    return ModelError(
        f"A {type(keys[0]).__name__} has changed while it is a key of a dict or an item of a set.",
        fix="Use something that stays the same as the key, such as its name.",
    )


def _has_own_hash(kind: type) -> bool:
    return isinstance(kind.__hash__, FunctionType) and not issubclass(kind, Enum | Fraction)


def _thaw_all(key: Key, seen: _Thawed) -> list[Any]:
    return [_thaw(part, seen) if type(part) is tuple else part for part in key]


def _thaw(key: Key, seen: _Thawed) -> Any:
    tag, body = key[0], key[1]
    if tag == _VALUE:
        return body
    if tag == _SAME:
        return body.thing
    if tag == _SEEN:
        return seen[body]
    if tag in (_TUPLE, _OWN_TUPLE):
        made = (tuple if issubclass(key[2], tuple) else frozenset).__new__(key[2], _thaw_all(body, seen))
        if tag == _OWN_TUPLE:
            seen.append(made)
        return made
    if tag == _LIST:
        seen.append(value := [])
        value += _thaw_all(body, seen)
        return value
    if tag == _DICT:
        seen.append(table := dict[Any, Any]())
        table.update(zip(key[2], _thaw_all(body, seen), strict=True))
        return table
    if tag == _COMPOSITE:
        seen.append(composite := object.__new__(key[2]))
        composite.set_parts(tuple(_thaw_all(body, seen)))
        seen.unfilled.append(composite.resume)
        return composite
    if tag == _SET:
        seen.append(body := set(body))
        return body
    if tag == _SLICE:
        return slice(*_thaw_all(body, seen))
    if tag == _VIEW:
        return getattr(dict, key[2])(*_thaw_all(body, seen))
    if tag == _METHOD:
        return MethodType(key[2], *_thaw_all(body, seen))
    if tag == _ARRAY:
        import numpy

        seen.append(array := numpy.frombuffer(body, key[2]).reshape(key[3], order=key[4]).copy(key[4]))
        array.flags.writeable = key[5]
        return array
    return _thaw_object(body, key[2], key[3], key[4], seen)


def _thaw_object(body: Key, kind: Any, base: Any, names: tuple[str, ...], seen: _Thawed) -> Any:
    native = next(ancestor for ancestor in kind.__mro__ if not isinstance(vars(ancestor).get("__new__"), staticmethod))
    has_own_layout = issubclass(kind, BaseException | random.Random) or kind.__module__ == "types"
    seen.append(value := (native if has_own_layout else base).__new__(kind))
    setting, *rest = _thaw_all(body, seen)
    for name, attribute in zip(names, rest, strict=False):
        if isinstance(getattr(kind, name, None), property):
            vars(value)[name] = attribute
        else:
            object.__setattr__(value, name, attribute)
    items = rest[len(names) :]
    if issubclass(base, dict):
        seen.unfilled.append(lambda: _fill_dict(value, base, items))
        if base is defaultdict:
            value.default_factory = setting
    elif base is BaseException:
        value.args = tuple(items)
    elif base is deque:
        deque.__init__(value, items, setting)
    elif base is set:
        seen.unfilled.append(lambda: set.update(value, items))
    elif base is not object:
        base.__init__(value, items)
    return value


def _fill_dict(value: Any, base: Any, items: list[Any]) -> None:
    for name, item in zip(items[::2], items[1::2], strict=True):
        (OrderedDict if base is OrderedDict else dict).__setitem__(value, name, item)
