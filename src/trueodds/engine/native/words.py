"""How machine code holds a value: as a tag and 64 bits. Whatever is no plain number is a place in a table."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from decimal import Decimal
from enum import Enum, Flag
from fractions import Fraction
from types import BuiltinFunctionType, MethodType
from typing import Any, NamedTuple

from trueodds.engine.native.assembly import Value
from trueodds.program.containers import Walk
from trueodds.program.heap import SCALARS, VIEWS, Heap, contents, is_instance_of_user_class, is_shared
from trueodds.program.snapshot import Key, freeze, thaw
from trueodds.program.values import UNBOUND, Bound, ClosureCode, Method
from trueodds.program.written import Written

# A tag is one of these bits, and a kind is a set of them.
# An ATOM equals only itself: text, None, a plain enum member. A FIXED value has no part that can change.
# OWNED and BORROWED values do, and are held as snapshots. Of two that share a part, at least one is BORROWED.
INT, BOOL, FLOAT, ATOM, FIXED, OWNED, BORROWED = TAGS = tuple(1 << bit for bit in range(7))
WHOLE = INT | BOOL
NUMBER = WHOLE | FLOAT
MUTABLE = OWNED | BORROWED
ANY = NUMBER | ATOM | FIXED | MUTABLE

#: The first atoms. Those before `UNBOUND_BITS` are false.
_FIRST_ATOMS = (None, "", UNBOUND)
UNBOUND_BITS = 2

_UNCHANGING = (tuple, frozenset, Fraction, Decimal, slice, Walk, MethodType, BuiltinFunctionType, *VIEWS)
_FLOAT, _BITS = struct.Struct("d"), struct.Struct("q")


class Word(NamedTuple):
    """A value in the code being written."""

    kind: int
    tag: Value
    bits: Value

    def is_in(self, kind: int) -> Value:
        return (self.tag & kind).differs(0)


def word_of(tag: int, bits: Value) -> Word:
    if bits.type != "i64":
        bits = bits.widened() if bits.type == "i1" else bits.cast("bitcast", "i64")
    return Word(tag, bits.code.lift(tag), bits)


def fits(number: int) -> bool:
    return -(1 << 63) <= number < 1 << 63


def _is_atom(value: Any) -> bool:
    kind = type(value)
    if isinstance(value, Enum) and not isinstance(value, Flag):
        is_plain = kind.__eq__ is object.__eq__ and kind.__ne__ is object.__ne__
        return is_plain and not any("__bool__" in vars(base) or "__len__" in vars(base) for base in kind.__mro__)
    return kind is str or value is None


class Interner:
    def __init__(self, heap: Heap, *, floats: bool) -> None:
        """Without `floats` they are FIXED values, which keep the rational that they stand for."""
        self._heap, self.floats = heap, floats
        self._places: dict[Key, int] = {}
        #: The value itself, or the key of one that can change.
        self._held: list[Any] = []
        #: The places of values with a part that only its identity tells from its twin.
        self.anonymous: set[int] = set()
        for atom in _FIRST_ATOMS:
            self.encode(atom)

    def encode(self, value: Any) -> tuple[int, int]:
        kind = type(value)
        if kind is int and fits(value):
            return INT, value
        if kind is bool:
            return BOOL, int(value)
        if self.floats and kind in (float, Written):
            return FLOAT, _BITS.unpack(_FLOAT.pack(value))[0]
        parts = self.changeable_parts([value])
        key = freeze([value], self._heap)
        place = self._places.setdefault(key, len(self._held))
        if place == len(self._held):
            self._held.append(key if parts else value)
            if any(type(part).__eq__ is object.__eq__ for part in parts.values()):
                self.anonymous.add(place)
        return OWNED if parts else ATOM if _is_atom(value) else FIXED, place

    def decode(self, tag: int, bits: int) -> Any:
        if tag & WHOLE:
            return bits if tag == INT else bool(bits)
        if tag == FLOAT:
            return _FLOAT.unpack(_BITS.pack(bits))[0]
        return thaw(self._held[bits])[0] if tag & MUTABLE else self._held[bits]

    def is_unchanged(self, value: Any, place: int) -> bool:
        return bool(freeze([value], self._heap) == self._held[place])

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
