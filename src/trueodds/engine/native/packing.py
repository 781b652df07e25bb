"""Short lists, tuples and sets that fit in one word, so that machine code can work on them directly.

The word is negative, unlike a place in a table. Its bits 0 to 4 are the length, 5 and 6 say what the items are, and 7
marks a tuple. The 55 bits above are shared evenly among the items. A set has `SET` for its items, bit 7 if those
are atoms, and one bit for each member. Whatever fits is always held this way, so equal values have equal words.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from trueodds.engine.native.assembly import Value
from trueodds.engine.native.words import ATOM, BOOL, INT

LONGEST, ITEMS, TUPLE, SHAPE = 31, 0b0110_0000, 0b1000_0000, 0b1110_0000
FIRST_BIT, ROOM = 8, 55
SET, PACKED = ITEMS, -(1 << 63)

_ITEM_TAGS = (INT, BOOL, ATOM)


@cache
def _widths(room: int) -> list[int]:
    """Of an item, by how many there are."""
    return [room // max(length, 1) for length in range(LONGEST + 1)]


def pack(kind: type, items: Sequence[tuple[int, int]], room: int = ROOM) -> int | None:
    """The word for a container of items that are encoded already, if it fits."""
    tag = items[0][0] if items else INT
    if any(own != tag or bits < 0 for own, bits in items):
        return None
    if kind is set:
        if tag == BOOL or any(bits >= ROOM for _, bits in items):
            return None
        return PACKED | SET | (TUPLE if tag == ATOM else 0) | sum(1 << (FIRST_BIT + bits) for _, bits in items)
    if len(items) > LONGEST or any(bits >> _widths(room)[len(items)] for _, bits in items):
        return None
    payload = sum(bits << (FIRST_BIT + place * _widths(room)[len(items)]) for place, (_, bits) in enumerate(items))
    return PACKED | len(items) | _ITEM_TAGS.index(tag) << 5 | (TUPLE if kind is tuple else 0) | payload


def unpack(word: int, decode: Callable[[int, int], Any], room: int = ROOM) -> Any:
    if word & ITEMS == SET:
        return {decode(ATOM if word & TUPLE else INT, bits) for bits in range(ROOM) if word >> (FIRST_BIT + bits) & 1}
    tag, width = _ITEM_TAGS[(word & ITEMS) >> 5], _widths(room)[word & LONGEST]
    items = [decode(tag, word >> (FIRST_BIT + place * width) & ((1 << width) - 1)) for place in range(word & LONGEST)]
    return tuple(items) if word & TUPLE else items


def shape_for(tag: Value) -> Value:
    return tag.equals(INT).choose(0, tag.equals(BOOL).choose(1 << 5, 2 << 5))


class Packed:
    """A list or tuple in the code being written."""

    def __init__(self, bits: Value, room: int = ROOM) -> None:
        self.bits, self.length, self.items = bits, bits & LONGEST, bits & ITEMS
        self._width = bits.code.look_up(_widths(room), self.length)
        self.largest = (bits.code.lift(1) << self._width) - 1

    @classmethod
    def blank(cls, length: Value, shape: Value) -> Packed:
        return cls(length | length.equals(0).choose(shape & TUPLE, shape) | PACKED)

    @property
    def tag(self) -> Value:
        return self.items.equals(0).choose(INT, self.items.equals(1 << 5).choose(BOOL, ATOM))

    def __getitem__(self, position: Value) -> Value:
        return (self.bits >> (position * self._width + FIRST_BIT)) & self.largest

    def placed(self, position: Value | int, item: Value) -> Value:
        """The item's bits at that position, and zeros elsewhere."""
        return item << (self._width * position + FIRST_BIT)

    def holds(self, item: Value) -> Value:
        return ~self.largest.is_under(item)

    @contextmanager
    def each(self) -> Iterator[tuple[Value, Value]]:
        with self.bits.code.each(0, self.length) as position:
            yield position, self[position]

    def fold(self, first: Value | int, combine: Callable[[Value, Value], Value]) -> Value:
        result = self.bits.code.variable(first)
        with self.each() as (_, item):
            result.set(combine(result.get(), item))
        return result.get()
