"""Notices a change to a library's object, such as a logger, which a question can only share with the program."""

from __future__ import annotations

from operator import is_
from types import FunctionType, ModuleType
from typing import Any

from trueodds.copying.code import Copier
from trueodds.errors import InputError
from trueodds.fields import attributes
from trueodds.program.heap import SCALARS, contents


class Uncopied:
    """What the copied code can read from such objects, by the names that it uses."""

    def __init__(self, copier: Copier | None = None) -> None:
        self._names = frozenset(copier.names if copier else ())
        shared = [it for key, it in copier.copies.items() if id(it) == key] if copier else []
        self._read = [(thing, self._reached(thing)) for thing in shared if _has_data(thing)]

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets objects of its own."""
        return Uncopied, ()

    def require_unchanged(self) -> None:
        for thing, then in self._read:
            if len(now := self._reached(thing)) != len(then) or not all(map(is_, now, then)):
                raise InputError(
                    f"A {type(thing).__name__} that the model reads has changed since the question was asked.",
                    fix="trueodds cannot copy one. Read the answer before you change it, or ask again.",
                )

    def _reached(self, thing: Any) -> list[Any]:
        found, seen = [thing], set()
        for holder in found:
            if _has_data(holder) and id(holder) not in seen:
                seen.add(id(holder))
                found += [value for name, value in attributes(holder).items() if name in self._names]
                found += contents(holder) if isinstance(holder, list | tuple | dict | set) else ()
        return found


def _has_data(thing: Any) -> bool:
    kind = type(thing)
    is_code = issubclass(kind, type | ModuleType | FunctionType)
    return not (kind in SCALARS or is_code or str(kind.__module__).startswith("trueodds"))
