"""Dataclasses that cost little to import.

The standard decorator compiles up to six methods for each class, which was a third of the time that our imports take.
This one makes the same dataclass, but compiles a method when it is first used, and most never are.
Games and consoles use the standard one, since the compiler reads their classes as it does a user's.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, fields
from functools import partial
from reprlib import recursive_repr
from typing import TYPE_CHECKING, Any

__all__ = ["dataclass"]

if TYPE_CHECKING:
    from dataclasses import dataclass
else:

    def dataclass(kind=None, /, **options):
        return partial(_made, **options) if kind is None else _made(kind, **options)


def _made(
    kind: Any, *, frozen: bool = False, eq: bool = True, repr: bool = True, kw_only: bool = False, slots: bool = False
) -> Any:
    # Python would work one out from the signature.
    kind.__doc__ = kind.__doc__ or f"A {kind.__name__}."
    # It also insists on freezing the heir of a frozen class by itself.
    is_heir = dataclasses.is_dataclass(kind)
    kind = dataclasses.dataclass(
        init=False, repr=False, eq=False, frozen=frozen and is_heir, kw_only=kw_only, slots=slots
    )(kind)
    settings = kind.__dataclass_params__
    settings.init, settings.repr, settings.eq, settings.frozen = True, repr, eq, frozen
    methods: dict[str, object] = {"__init__": _Unmade(kind, _initialiser)}
    if repr:
        methods["__repr__"] = _repr
    if eq:
        methods |= {"__eq__": _Unmade(kind, _equality), "__hash__": _Unmade(kind, _hashing) if frozen else None}
    if frozen:
        methods |= _frozen(kind)
    for name, method in methods.items():
        if vars(kind).get(name) is None:
            setattr(kind, name, method)
    return kind


class _Unmade:
    """Stands for a method until that is first looked up."""

    def __init__(self, kind: type, make: Callable[[Any], Any]) -> None:
        self._kind, self._make = kind, make

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        method = self._make(self._kind)
        setattr(self._kind, method.__name__, method)
        return method.__get__(instance, owner)


class _FromFactory:
    def __repr__(self) -> str:
        return "<factory>"


_FROM_FACTORY = _FromFactory()


def _initialiser(kind: Any) -> Any:
    names: dict[str, object] = {"_set": object.__setattr__, "_from_factory": _FROM_FACTORY}
    positional, by_name, lines = ["self"], ["*"], []
    for each in fields(kind):
        name, value, default = each.name, each.name, f"_default_{each.name}"
        if each.default_factory is not MISSING:
            names[default], parameter = each.default_factory, f"{name}=_from_factory"
            value = f"{default}() if {name} is _from_factory else {name}" if each.init else f"{default}()"
        elif each.default is not MISSING:
            names[default], parameter = each.default, f"{name}={default}"
            value = name if each.init else default
        elif each.init:
            parameter = name
        else:
            continue
        if each.init:
            (by_name if each.kw_only else positional).append(parameter)
        lines.append(f"_set(self, {name!r}, {value})" if kind.__dataclass_params__.frozen else f"self.{name} = {value}")
    lines.append("self.__post_init__()" if hasattr(kind, "__post_init__") else "pass")
    parameters = ", ".join(positional + by_name if by_name[1:] else positional)
    method = _compiled(kind, "__init__", parameters, "; ".join(lines), **names)
    method.__annotations__ = {each.name: each.type for each in fields(kind) if each.init} | {"return": None}
    return method


def _equality(kind: type) -> Any:
    same = f"{_compared(kind, 'self')} == {_compared(kind, 'other')}"
    return _compiled(kind, "__eq__", "self, other", f"return {same} if type(other) is type(self) else NotImplemented")


def _hashing(kind: type) -> Any:
    return _compiled(kind, "__hash__", "self", f"return hash({_compared(kind, 'self')})")


def _compared(kind: type, instance: str) -> str:
    return "(" + "".join(f"{instance}.{each.name}," for each in fields(kind) if each.compare) + ")"


def _compiled(kind: type, name: str, parameters: str, body: str, **names: object) -> Any:
    namespace: dict[str, Any] = {"__name__": kind.__module__, **names}
    exec(f"def {name}({parameters}): {body}", namespace)
    namespace[name].__qualname__ = f"{kind.__qualname__}.{name}"
    return namespace[name]


@recursive_repr()
def _repr(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _frozen(kind: Any) -> dict[str, object]:
    def assign(self: Any, name: str, value: object) -> None:
        if type(self) is kind or name in kind.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot assign to field {name!r}")
        super(kind, self).__setattr__(name, value)

    def delete(self: Any, name: str) -> None:
        if type(self) is kind or name in kind.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot delete field {name!r}")
        super(kind, self).__delattr__(name)

    has_slots = "__slots__" in vars(kind)
    return {"__setattr__": assign, "__delattr__": delete} | ({"__setstate__": _restore_slots} if has_slots else {})


def _restore_slots(self: object, state: tuple[Any, dict[str, object]]) -> None:
    for name, value in state[1].items():
        object.__setattr__(self, name, value)
