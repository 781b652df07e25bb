"""The hashable form in which results hold outcomes, options and seen values. It keeps each object's class."""

from __future__ import annotations

import dataclasses
import operator
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from numbers import Number
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

from trueodds.quick_classes import dataclass

#: The attribute by which a copied class or function names the `Copier` that made it.
COPIER = "__trueodds_copier__"

_LARGEST_ID = 10**30
_PLAIN = frozenset({int, str, type(None)})
_COLLECTIONS = (tuple, list, deque, set, frozenset, dict)


@dataclass(frozen=True, eq=False)
class ClassName:
    """Stands for a class in a saved strategy, and equals any class of that name."""

    __name__: str

    def __eq__(self, other: object) -> bool:
        return getattr(other, "__name__", None) == self.__name__

    def __hash__(self) -> int:
        return hash(self.__name__)


Kind = type | ClassName


class Fields(Mapping[Any, Any]):
    """A read-only copy of a dict, or of an object's fields. It equals that dict or object, and passes for its class."""

    def __init__(self, values: Mapping[Any, Any], kind: Kind | None = None) -> None:
        self.__values, self.__kind__ = dict(values), kind

    def __getitem__(self, name: Any) -> Any:
        return self.__values[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.__values)

    def __len__(self) -> int:
        return len(self.__values)

    @property  # type: ignore[misc]
    def __class__(self) -> type[Any]:
        return self.__kind__ if isinstance(self.__kind__, type) and not issubclass(self.__kind__, dict) else Fields

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__") and self.__kind__ is not None:
            if name in self.__values:
                return self.__values[name]
            for owner in getattr(self.__kind__, "__mro__", ()):
                if name in vars(owner):
                    member = vars(owner)[name]
                    return member.__get__(self, self.__kind__) if hasattr(member, "__get__") else member
        raise AttributeError(f"{self!r} has no attribute {name!r}")

    def __hash__(self) -> int:
        return hash(frozenset(self.__values.items()))

    def __eq__(self, other: object) -> bool:
        held = other if isinstance(other, Fields) else hashable(other)
        if not isinstance(held, Fields) or self.__values != held.__values:
            return False
        return self.__kind__ == held.__kind__ or (held is not other and None in (self.__kind__, held.__kind__))

    def __reduce__(self) -> tuple[Any, ...]:
        return Fields, (self.__values, self.__kind__)

    def __repr__(self) -> str:
        if self.__kind__ is None:
            return repr(self.__values)
        return f"{self.__kind__.__name__}({', '.join(f'{name}={item!r}' for name, item in self.items())})"


class Tagged:
    """Passes for a value that Python takes to equal others of another class, but equals only those of its own.

    NamedTuples are such values, and so are the members of an IntEnum. `__state__` tells apart what `==` would not.
    """

    __kind__: Kind
    __value__: Any
    __state__: Any

    @property  # type: ignore[misc]
    def __class__(self) -> type[Any]:
        return untagged(self).__class__  # type: ignore[no-any-return]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(untagged(self), name)

    def __hash__(self) -> int:
        return hash(self.__value__)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Tagged):
            return (self.__kind__, self.__value__, self.__state__) == (other.__kind__, other.__value__, other.__state__)
        # Against a user's own object it is as strict as it was made.
        kind: object = type(other)
        has_state = self.__state__ is not None
        return self.__kind__ == kind and (
            self == hashable(other, strictly=True) if has_state else self.__value__ == other
        )

    def __bool__(self) -> bool:
        return bool(self.__value__)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return tagged, (self.__kind__, self.__value__, self.__state__)

    def __repr__(self) -> str:
        value = untagged(self)
        return f"{self.__kind__.__name__}({value!r})" if type(value) in (tuple, frozenset) else repr(value)

    def __str__(self) -> str:
        return repr(self) if isinstance(self, tuple) else str(self.__value__)


class _TaggedScalar(Tagged):
    """It is no subclass of int, since True and 1.0 would compare with one by themselves."""


def _forward(name: str, apply: Callable[..., Any]) -> None:
    setattr(_TaggedScalar, f"__{name}__", lambda *operands: apply(*map(untagged, operands)))
    if name in ("add", "sub", "mul", "truediv"):
        setattr(_TaggedScalar, f"__r{name}__", lambda self, other: apply(other, self.__value__))


for _name in ("lt", "le", "gt", "ge", "add", "sub", "mul", "truediv", "neg", "abs", "index"):
    _forward(_name, getattr(operator, _name))
_forward("float", float)


class _TaggedTuple(Tagged, tuple[Any, ...]):
    pass


def tagged(kind: Kind, value: Any, state: Any = None) -> Any:
    made = _TaggedTuple(value) if type(value) is tuple else _TaggedScalar()
    made.__kind__, made.__value__, made.__state__ = kind, value, state
    return made


def untagged(value: Any) -> Any:
    """What a `Tagged` passes for. Any other value stays as it is, and so do a tuple's items."""
    if not isinstance(value, Tagged):
        return value
    kind: Any = value.__kind__
    return tuple.__new__(kind, value) if type(value) is _TaggedTuple and hasattr(kind, "_fields") else value.__value__


def class_of(held: Any) -> Kind | None:
    """The class that a held value remembers."""
    return held.__kind__ if isinstance(held, Fields | Tagged) else None


def fields_of(outcome: Any) -> dict[str, Any]:
    """The fields of a NamedTuple, dataclass or dict, in order; none for any other outcome."""
    if isinstance(outcome, tuple) and hasattr(outcome, "_fields"):
        return dict(zip(outcome._fields, outcome, strict=True))
    if dataclasses.is_dataclass(type(outcome)):
        return {field.name: getattr(outcome, field.name) for field in dataclasses.fields(outcome)}
    if isinstance(outcome, Mapping):
        return {name: value for name, value in outcome.items() if isinstance(name, str)}
    return {}


def key_name(key: Any) -> str | None:
    """What an item in a dict is called: its key if that is text or a whole number, or an enum's member's name."""
    key = untagged(key)
    if isinstance(key, Enum):
        return key.name
    return key if isinstance(key, str) else str(key) if type(key) is int and abs(key) < _LARGEST_ID else None


def key_number(name: str) -> int | None:
    """The whole number that is called this, if any is."""
    return int(name) if re.fullmatch(r"0|-?[1-9][0-9]{0,29}", name) else None


def is_dict(outcome: Any) -> bool:
    """Whether it is a dict or a Counter, or stands for one. Only those may lack a field."""
    if type(outcome) is Fields:
        return outcome.__kind__ is None or dict in getattr(outcome.__kind__, "__mro__", ())
    return isinstance(outcome, dict | Mapping)


def is_loot(outcome: Any) -> bool:
    """Beside dicts, None says that nothing dropped."""
    return outcome is None or is_dict(outcome)


def items_of(outcome: Any) -> dict[str, Any]:
    """Its fields, with those that a dict has under numbers and an enum's members."""
    if not is_dict(outcome):
        return fields_of(outcome)
    return {name: value for key, value in outcome.items() if (name := key_name(key)) is not None}


#: The fields that built-in exceptions keep apart from their arguments.
_FIELDS_OF_ERRORS = {
    kind: [name for name, member in vars(kind).items() if type(member).__name__ == "member_descriptor"]
    for kind in (OSError, StopIteration, SystemExit, SyntaxError, ImportError, *UnicodeError.__subclasses__())
}


def attributes(thing: Any) -> dict[str, Any]:
    """An instance's own attributes, slots included."""
    try:
        found = dict(object.__getattribute__(thing, "__dict__"))
    except AttributeError:
        found = {}
    for kind in type(thing).__mro__:
        if "__slots__" in vars(kind):
            for name, member in vars(kind).items():
                if type(member).__name__ == "member_descriptor":
                    # A slot may be empty.
                    with suppress(AttributeError):
                        found[name] = member.__get__(thing)
        if kind in _FIELDS_OF_ERRORS:
            found |= {name: it for name in _FIELDS_OF_ERRORS[kind] if (it := getattr(thing, name)) is not None}
    return found


_TRUTHS = tagged(bool, False), tagged(bool, True)


def hashable(value: Any, *, strictly: bool = False) -> Any:
    """Lists become tuples, sets frozensets, and dicts and objects `Fields`. Objects of different classes then differ.

    Outcomes are counted by value, so 1, True and 1.0 are one, as are objects that their class's `__eq__` calls equal.
    A player can tell those apart, and `strictly` they differ too.
    """
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is bool:
        return _TRUTHS[value] if strictly else value
    if kind is tuple or kind is list:
        return tuple([item if type(item) in _PLAIN else hashable(item, strictly=strictly) for item in value])
    if isinstance(value, Tagged):
        held = hashable(value.__value__, strictly=strictly)
        return tagged(value.__kind__, held) if type(held) in (tuple, frozenset) else held
    if kind is Fields:
        return Fields(_items(value, strictly), value.__kind__)
    if kind.__module__ == "numpy" and hasattr(value, "tolist"):
        return hashable(value.tolist(), strictly=strictly)
    if isinstance(value, Enum):
        member = original(value)
        return member if compares_by_identity(kind) else tagged(type(member), member)
    if isinstance(value, type | FunctionType | MethodType):
        return original(value)
    return _instance(value, strictly)


def _instance(value: Any, strictly: bool) -> Any:
    kind: Any = type(value)
    own = original(kind) if _is_users(kind) else None
    if isinstance(value, dict):
        return Fields(_items(value, strictly), own)
    if isinstance(value, _COLLECTIONS):
        collect: Any = frozenset if isinstance(value, set | frozenset) else tuple
        items = collect([item if type(item) in _PLAIN else hashable(item, strictly=strictly) for item in value])
        return tagged(own or kind, items) if own or hasattr(kind, "_fields") else items
    if dataclasses.is_dataclass(kind):
        return Fields(_items(fields_of(value), strictly), original(kind))
    if kind is SimpleNamespace or (own and kind.__hash__ in (object.__hash__, None)):
        return Fields(_items(attributes(value), strictly), own or kind)
    if own:
        return tagged(own, original(value), _state(value) if strictly else None)
    plain = float(value) if isinstance(value, float) else value
    return tagged(type(plain), plain) if strictly and isinstance(plain, Number) else plain


def _items(named: Mapping[Any, Any], strictly: bool) -> dict[Any, Any]:
    return {hashable(name, strictly=strictly): hashable(item, strictly=strictly) for name, item in named.items()}


def _state(value: Any) -> Fields | None:
    """Objects that lead back to themselves are left to their own `__eq__`."""
    try:
        return Fields(_items(attributes(value), strictly=True))
    except RecursionError:
        return None


def compares_by_identity(kind: Any) -> bool:
    return kind.__eq__ is object.__eq__


def _is_users(kind: type) -> bool:
    module = str(kind.__module__)
    package = module.partition(".")[0]
    if package in ("trueodds", "numpy"):
        return module.startswith("trueodds.games")
    # A user's file may be named like a module of the standard library, whose classes are found under their names.
    is_made_at_run_time = kind.__flags__ & 3 << 8 == 2 << 8
    is_listed = package in sys.stdlib_module_names and getattr(sys.modules.get(module), kind.__name__, None) is kind
    return is_made_at_run_time and not is_listed


def original(value: Any) -> Any:
    """The user's own class, function or object, where a question works on a copy of it."""
    code = value.__func__ if isinstance(value, MethodType) else value
    copier = vars(code if isinstance(code, type | FunctionType) else type(code)).get(COPIER)
    return value if copier is None or (found := copier.original(value)) is value else original(found)
