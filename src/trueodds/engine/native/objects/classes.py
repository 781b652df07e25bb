"""Which Python objects machine code can hold, and how each is taken apart and put together."""

from __future__ import annotations

import dataclasses
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType
from typing import Any, NamedTuple

from trueodds.engine.native.objects import layout
from trueodds.engine.unsupported import UnsupportedError
from trueodds.fields import attributes
from trueodds.program import heap
from trueodds.program.calls import class_attribute, is_descriptor
from trueodds.program.library import is_user_code
from trueodds.program.ties import has_own_equality
from trueodds.program.values import Cell, Closure

#: Where an attribute is, if it is not at a position in a named tuple.
ON_THE_INSTANCE, ON_EITHER, ONLY_PYTHON_KNOWS = -1, -2, -3

#: The types that have each.
GETTERS = {"get": layout.DICTS, "count": layout.LIST}

_BUILT_IN: dict[type, int] = {
    tuple: layout.TUPLE,
    list: layout.LIST,
    deque: layout.DEQUE,
    set: layout.SET,
    dict: layout.DICT,
    Counter: layout.COUNTER,
    BuiltinFunctionType: layout.GETTER,
    **dict(zip(heap.VIEWS, (layout.KEYS, layout.VALUES, layout.PAIRS), strict=True)),
}
_VIEW_NAMES = {layout.KEYS: "keys", layout.VALUES: "values", layout.PAIRS: "items"}
_FACTORIES = (int, float, bool, str, list, set, dict, Counter)
_HARMLESS_TO_TUPLES = {"__new__", "__repr__", "__str__", "__getnewargs__", "__replace__", "__class_getitem__"}
_NO_METHOD_OF_AN_INSTANCE = {"__init_subclass__", "__annotate__", "__annotate_func__"}
_FIELD = type(NamedTuple("Named", [("field", int)]).field)  # type: ignore[attr-defined]


class Class(NamedTuple):
    kind: Any
    type: int
    #: A deque's `maxlen`, or a defaultdict's factory.
    setting: Any = None


def built_in(kind: type) -> Class:
    return Class(kind, _BUILT_IN[kind])


def _has_own(kind: type, *names: str) -> bool:
    return any(class_attribute(kind, name) is not vars(object).get(name) for name in names)


def record_class(kind: Any) -> Class | None:
    """For a named tuple that does all that a tuple does in the same way."""
    if not (issubclass(kind, tuple) and hasattr(kind, "_fields")):
        return None
    for ancestor in kind.__mro__:
        own = {name for name, it in vars(ancestor).items() if name.startswith("__") and callable(it)}
        if ancestor not in (tuple, object) and own - _HARMLESS_TO_TUPLES - _NO_METHOD_OF_AN_INSTANCE:
            return None
    return Class(kind, layout.RECORD)


def class_of(value: Any) -> Class | None:
    kind = type(value)
    if kind is deque and value.maxlen is not None:
        return Class(kind, layout.WINDOW, value.maxlen)
    if kind is defaultdict:
        is_known = any(value.default_factory is factory for factory in _FACTORIES)
        return Class(kind, layout.DEFAULT_DICT, value.default_factory) if is_known else None
    if kind is BuiltinFunctionType and not _is_a(value.__self__, GETTERS.get(value.__name__, 0)):
        return None
    if kind in heap.VIEWS and not _is_a(heap.viewed(value), layout.DICTS):
        return None
    if kind in _BUILT_IN or isinstance(value, tuple):
        return None if getattr(value, "__dict__", None) else built_in(kind) if kind in _BUILT_IN else record_class(kind)
    if kind not in (Cell, Closure) and (heap.is_shared(value) or not _is_made_of_attributes(kind)):
        return None
    is_plain = not _has_own(kind, "__eq__", "__ne__", "__hash__", "__bool__", "__len__")
    return Class(kind, layout.PLAIN if is_plain else layout.INSTANCE)


def _is_a(value: Any, types: int) -> bool:
    return (found := class_of(value)) is not None and bool(found.type & types)


def _is_made_of_attributes(kind: type) -> bool:
    is_users = all(is_user_code(each) or each.__module__ in ("abc", "typing") for each in kind.__mro__[:-1])
    return is_users and is_user_code(kind) and not _has_own(kind, "__getattribute__", "__getattr__", "__del__")


def parts_of(value: Any, type: int) -> tuple[Sequence[Any], Sequence[Any]]:
    """Its items and its values."""
    if type & layout.WITH_VALUES:
        table = attributes(value) if type & layout.INSTANCES else value
        return list(table), list(table.values())
    if type & layout.COLLECTIONS:
        return list(value), ()
    return [value.__self__ if type & layout.GETTER else heap.viewed(value), None], ()


def blank_of(own: Class) -> Any:
    if own.type & layout.INSTANCES:
        return object.__new__(own.kind)
    if own.type & layout.TUPLES:
        return tuple.__new__(own.kind)
    if not own.type & layout.COLLECTIONS:
        return whole(own, [{}, None])
    return deque(maxlen=own.setting) if own.kind is deque else own.kind(*[own.setting] * (own.kind is defaultdict))


def whole(own: Class, items: Sequence[Any]) -> Any:
    """An object that cannot be filled once it is made."""
    if own.type & layout.TUPLES:
        return tuple.__new__(own.kind, items)
    if items[1] is not None:
        raise UnsupportedError("a collection changes while a loop reads it")
    if own.type & layout.GETTER:
        return items[0].count if type(items[0]) is list else items[0].get
    return getattr(dict, _VIEW_NAMES[own.type])(items[0])


def fill(blank: Any, type: int, items: Sequence[Any], values: Sequence[Any]) -> None:
    if type & layout.INSTANCES:
        for name, value in zip(items, values, strict=True):
            if isinstance(class_attribute(blank.__class__, name), MemberDescriptorType):
                object.__setattr__(blank, name, value)
            else:
                vars(blank)[name] = value
    elif type & layout.DICTS:
        dict.update(blank, zip(items, values, strict=True))
    else:
        (blank.update if type & layout.SET else blank.extend)(items)


def place_to_read(name: str, blank: Any) -> int:
    found = class_attribute(type(blank), name, default=_FIELD)
    if isinstance(found, _FIELD):
        return int(found.__reduce__()[1][0])
    if name.startswith("__") or (found is _FIELD and isinstance(blank, tuple)):
        return ONLY_PYTHON_KNOWS
    if found is _FIELD or isinstance(found, MemberDescriptorType):
        return ON_THE_INSTANCE
    return ONLY_PYTHON_KNOWS if is_descriptor(found) else ON_EITHER


def place_to_look_up(name: str, blank: Any) -> int:
    """A method is not bound, so it is the same for the blank."""
    found = class_attribute(type(blank), name)
    is_unbound = isinstance(found, FunctionType | staticmethod | classmethod | type(list.append))
    return ON_EITHER if is_unbound else place_to_read(name, blank)


def is_settable(name: str, is_initialising: bool, blank: Any) -> bool:
    """Whether assigning the attribute only stores it."""
    kind = type(blank)
    found = class_attribute(kind, name)
    is_stored = isinstance(found, MemberDescriptorType) or (hasattr(blank, "__dict__") and not is_descriptor(found))
    is_open = is_initialising or not _has_own(kind, "__setattr__")
    return is_stored and is_open and kind is not Closure and not name.startswith("__")


def is_fixed_key(value: Any) -> bool:
    """Whether its hash stays as it is, and agrees with its equality."""
    if isinstance(value, tuple | frozenset):
        return (type(value) is frozenset or class_of(value) is not None) and all(map(is_fixed_key, value))
    kind: Any = type(value)
    if not is_user_code(kind) or heap.is_shared(value):
        return kind.__hash__ is not None and kind.__module__ != "numpy"
    if getattr(getattr(kind, "__dataclass_params__", None), "frozen", False) and not has_own_equality(kind):
        return all(is_fixed_key(getattr(value, field.name)) for field in dataclasses.fields(kind))
    return not _has_own(kind, "__eq__", "__hash__")
