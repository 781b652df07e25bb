"""Turns values into words and back. Whatever does not fit in a word is a place in a table."""

from __future__ import annotations

import struct
from collections.abc import Collection, Iterable
from decimal import Decimal
from enum import Enum, Flag
from fractions import Fraction
from types import BuiltinFunctionType, MethodType
from typing import Any

from trueodds.engine.native import packing
from trueodds.engine.native.packed_dicts import FLAG_BIT, PackedDicts
from trueodds.engine.native.words import ATOM, BOOL, FIRST_ATOMS, FIXED, FLOAT, INT, MUTABLE, OWNED, WHOLE, fits
from trueodds.program.calls import class_attribute
from trueodds.program.heap import SCALARS, VIEWS, Heap, contents, is_instance_of_user_class, is_shared
from trueodds.program.snapshot import Key, freeze, thaw
from trueodds.program.values import Bound, Cell, Closure, ClosureCode, Method
from trueodds.program.walking import Walk
from trueodds.program.written import Written

_UNCHANGING = (tuple, frozenset, Fraction, Decimal, slice, Walk, MethodType, BuiltinFunctionType, *VIEWS)
_FLOAT, _BITS = struct.Struct("d"), struct.Struct("q")


def _has_own(thing: Any, *methods: str) -> bool:
    return any(class_attribute(type(thing), name) is not vars(object).get(name) for name in methods)


def _is_atom(value: Any) -> bool:
    if isinstance(value, Enum):
        return not isinstance(value, Flag) and not _has_own(value, "__eq__", "__ne__", "__bool__", "__len__")
    return type(value) is str or value is None


def _is_anonymous(thing: Any) -> bool:
    return type(thing) is Closure or (type(thing) is not Cell and not _has_own(thing, "__eq__"))


class Interner:
    def __init__(self, heap: Heap, *, floats: bool) -> None:
        """Without `floats` they are FIXED values, which keep the rational that they stand for."""
        self._heap, self.floats = heap, floats
        self._atoms: list[Any] = list(FIRST_ATOMS)
        self._atom_places = {atom: place for place, atom in enumerate(self._atoms)}
        #: The value itself, or the key of one that can change.
        self._held: list[Any] = []
        self._places: dict[Key, int] = {}
        #: The places of values with a part that only its identity tells from its twin.
        self.anonymous: set[int] = set()
        self._dicts = PackedDicts(heap, lambda keys: not self.changeable_parts(keys))

    def encode(self, value: Any) -> tuple[int, int]:
        kind = type(value)
        if kind is int and fits(value):
            return INT, value
        if kind is bool:
            return BOOL, int(value)
        if self.floats and kind in (float, Written):
            return FLOAT, _BITS.unpack(_FLOAT.pack(value))[0]
        if _is_atom(value):
            if (place := self._atom_places.setdefault(value, len(self._atoms))) == len(self._atoms):
                self._atoms.append(value)
            return ATOM, place
        if (word := self._packed(value)) is not None:
            return FIXED if kind is tuple else OWNED, word
        if (word := self._dicts.pack(value, self._items)) is not None:
            return OWNED, word
        parts, key = self.changeable_parts([value]), freeze([value], self._heap)
        if (place := self._places.setdefault(key, len(self._held))) == len(self._held):
            self._held.append(key if parts else value)
            if any(map(_is_anonymous, parts.values())):
                self.anonymous.add(place)
        return OWNED if parts else FIXED, place

    def _packed(self, value: Any) -> int | None:
        kind = type(value)
        if kind is not tuple and (kind not in (list, set) or id(value) in self._heap.constants):
            return None
        return None if (items := self._items(value)) is None else packing.pack(kind, items)

    def _items(self, values: Collection[Any]) -> list[tuple[int, int]] | None:
        """Encoded, if they are of the kinds that can be packed."""
        if len(values) > packing.ROOM or not all(type(each) in (int, bool) or _is_atom(each) for each in values):
            return None
        items = [self.encode(each) for each in values]
        return None if any(tag == FIXED for tag, _ in items) else items

    def decode(self, tag: int, bits: int) -> Any:
        if tag & WHOLE:
            return bits if tag == INT else bool(bits)
        if tag == FLOAT:
            return _FLOAT.unpack(_BITS.pack(bits))[0]
        if tag == ATOM:
            return self._atoms[bits]
        if bits < 0:
            return packing.unpack(bits, self.decode)
        if bits >> FLAG_BIT:
            return self._dicts.unpack(bits, self.decode)
        return thaw(self._held[bits])[0] if tag & MUTABLE else self._held[bits]

    def changeable_parts(self, values: Iterable[Any]) -> dict[int, Any]:
        """By id, the objects within these values that the model could change."""
        found, seen, pending = {}, set(), list(values)
        while pending:
            thing = pending.pop()
            if type(thing) in SCALARS or id(thing) in seen or id(thing) in self._heap.constants or is_shared(thing):
                continue
            if isinstance(thing, Method | Bound | ClosureCode):
                continue
            seen.add(id(thing))
            is_library_code = callable(thing) and not is_instance_of_user_class(thing) and not any(contents(thing))
            if not isinstance(thing, _UNCHANGING) and not is_library_code:
                found[id(thing)] = thing
            pending.extend((thing.start, thing.stop, thing.step) if type(thing) is slice else contents(thing))
        return found
