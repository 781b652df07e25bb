"""The named fields of an outcome."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any


class Fields(Mapping[Any, Any]):
    """A hashable copy of a dict or dataclass outcome. It equals the dict or dataclass with the same contents."""

    def __init__(self, values: Mapping[Any, Any]) -> None:
        self._values = dict(values)

    def __getitem__(self, name: Any) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __eq__(self, other: object) -> bool:
        other = hashable(other)
        return isinstance(other, Fields) and self._values == other._values

    def __repr__(self) -> str:
        return repr(self._values)


def fields_of(outcome: object) -> dict[str, Any]:
    """The fields of a NamedTuple, dataclass or dict, in order; none for any other outcome."""
    if isinstance(outcome, tuple) and hasattr(outcome, "_fields"):
        return dict(zip(outcome._fields, outcome, strict=True))
    if dataclasses.is_dataclass(outcome) and not isinstance(outcome, type):
        return {field.name: getattr(outcome, field.name) for field in dataclasses.fields(outcome)}
    if isinstance(outcome, Mapping):
        return {name: value for name, value in outcome.items() if isinstance(name, str)}
    return {}


def hashable(value: object) -> Any:
    """The form in which results hold an outcome: lists become tuples, sets frozensets, and records `Fields`."""
    if value is None or type(value) in (int, bool, str, Fields):
        return value
    if isinstance(value, float):
        return float(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return tuple.__new__(type(value), map(hashable, value))
    if isinstance(value, list | tuple):
        return tuple(map(hashable, value))
    if isinstance(value, set | frozenset):
        return frozenset(map(hashable, value))
    if isinstance(value, dict):
        return Fields({hashable(name): hashable(item) for name, item in value.items()})
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return Fields({name: hashable(item) for name, item in fields_of(value).items()})
    return value
