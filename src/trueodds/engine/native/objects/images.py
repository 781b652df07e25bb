"""Turns Python's objects into machine code's, and back.

A constant is laid out once, and shared. Whatever can change becomes an image, which each use copies into the arena.
"""

from __future__ import annotations

import ctypes
import math
from array import array
from collections.abc import Callable, Sequence
from enum import IntEnum
from operator import is_
from typing import Any, NamedTuple

from trueodds.engine.native.interning import Interner
from trueodds.engine.native.objects import classes, layout
from trueodds.engine.native.objects.classes import Class, class_of, parts_of
from trueodds.engine.native.objects.layout import FROZEN, HEADER_BYTES, Field
from trueodds.engine.native.words import FIXED, INT, MUTABLE, OWNED
from trueodds.engine.unsupported import UnsupportedError
from trueodds.program.heap import SCALARS, Heap
from trueodds.program.snapshot import Key, freeze

#: An image starts with these counts. Then come its words, the first two of which are a value, and three lists: the
#: words that are offsets into it, those that number a visited object, and the pairs of such a number and the offset of
#: that object's new contents.
Image = IntEnum("Image", "WORDS OFFSETS VISITS CHANGES START", start=0)

#: An empty list gets room for a few items at once.
_FIRST_ROOM = 8
_MOST_ITEMS = 1_000_000
_ENTIRE = layout.TUPLES | layout.VIEWS | layout.GETTER


class Sealed(NamedTuple):
    """Machine code only passes it on."""

    value: Any


def words_at(address: int, count: int) -> list[int]:
    return list((ctypes.c_int64 * count).from_address(address))


def _flat(words: Sequence[tuple[int, int]]) -> list[int]:
    return [part for word in words for part in word]


class ObjectInterner(Interner):
    """Encoding takes a value for a constant."""

    def __init__(self, heap: Heap, *, floats: bool) -> None:
        super().__init__(heap, floats=floats)
        self._memory: list[array[int]] = []
        self._blanks: dict[Class, int] = {}
        self.classes: dict[int, Class] = {}
        #: The constants by address, and their addresses by id or, for tuples, by content.
        self._frozen: dict[int, Any] = {}
        self._addresses: dict[int | Key, int] = {}

    def keep(self, words: Sequence[int]) -> int:
        self._memory.append(kept := array("q", words))
        return kept.buffer_info()[0]

    def blank(self, own: Class) -> int:
        """After its header come its class's setting: a WINDOW's size, or the image of a missing key's value."""
        if own not in self._blanks:
            setting = own.setting or 0
            if own.type == layout.DEFAULT_DICT:
                setting = Imaging(self).finish(own.setting())
            self._blanks[own] = address = self.keep([own.type | FROZEN, *[0] * (len(Field) - 1), setting])
            self._memory[-1][Field.CLASS] = address
            self.classes[address], self._frozen[address] = own, classes.blank_of(own)
        return self._blanks[own]

    def is_constant(self, value: Any) -> bool:
        return type(value) in SCALARS or type(value) is Sealed or not self.changeable_parts([value])

    def encode(self, value: Any) -> tuple[int, int]:
        if type(value) is Sealed:
            self._held.append(value.value)
            return FIXED, len(self._held) - 1
        own = None if type(value) in SCALARS else class_of(value)
        if own is None or (own.type & layout.INSTANCES and id(value) in self._heap.constants):
            tag, bits = super().encode(value)
            if tag & MUTABLE:
                raise UnsupportedError(f"it keeps a {type(value).__name__}")
            return tag, bits
        is_by_value = own.type & _ENTIRE and not self.changeable_parts([value])
        key = freeze([value], self._heap) if is_by_value else id(value)
        if key not in self._addresses:
            self._freeze(value, own, key)
        return OWNED, self._addresses[key]

    def _freeze(self, value: Any, own: Class, key: int | Key) -> None:
        (items, values), blank = parts_of(value, own.type), self.blank(own)
        if len(items) > _MOST_ITEMS:
            raise UnsupportedError("a text or list grows very long")
        self._addresses[key] = address = self.keep([0] * (len(Field) + 2 * len(items) + 2 * len(values)))
        words, self._frozen[address] = self._memory[-1], value
        words[len(Field) :] = array("q", _flat([self.encode(each) for each in (*items, *values)]))
        words[: len(Field)] = array("q", _header(own.type | FROZEN, blank, len(items), len(items), address))

    def _packed(self, value: Any) -> None:
        return None

    def decode(self, tag: int, bits: int) -> Any:
        return self._frozen[bits] if tag == OWNED else super().decode(tag, bits)


def _header(type: int, blank: int, length: int, room: int, address: int) -> list[int]:
    items = address + HEADER_BYTES
    return [type, length, items, items + room * layout.ITEM_BYTES, room, blank, 0, 0, 0]


class _Read(NamedTuple):
    value: Any
    #: Its place among the visited objects.
    number: int
    own: Class
    parts: list[Any]


class Reading:
    """Copies objects out of an arena, where they have just been marked."""

    def __init__(self, interner: ObjectInterner, first_mark: int) -> None:
        self._interner, self._first_mark = interner, first_mark
        self._made: dict[int, Any] = {}
        self._changeable: list[tuple[Any, int, Class]] = []
        self._unfilled: list[Callable[[], None]] = []

    def _value(self, tag: int, bits: int) -> Any:
        if tag != OWNED or (header := words_at(bits, len(Field)))[Field.TYPE] & FROZEN:
            value = self._interner.decode(tag, bits)
            if type(value) is float and math.isnan(value):
                raise UnsupportedError("containers tell NaNs apart by their identity")
            return value
        if bits not in self._made:
            own, length = self._interner.classes[header[Field.CLASS]], header[Field.LENGTH]
            if own.type & _ENTIRE:
                return classes.whole(own, self._values(header[Field.ITEMS], length))
            self._made[bits] = made = classes.blank_of(own)
            self._changeable.append((made, header[Field.MARK] - self._first_mark, own))
            items = self._values(header[Field.ITEMS], length)
            values = self._values(header[Field.VALUES], length) if own.type & layout.WITH_VALUES else ()
            # A key's hash may need the whole key.
            if own.type & (layout.SET | layout.DICTS):
                self._unfilled.append(lambda: classes.fill(made, own.type, items, values))
            else:
                classes.fill(made, own.type, items, values)
        return self._made[bits]

    def _values(self, address: int, count: int) -> list[Any]:
        words = words_at(address, 2 * count)
        return [
            bits if tag == INT else self._value(tag, bits) for tag, bits in zip(words[::2], words[1::2], strict=True)
        ]

    def read(self, words: Sequence[tuple[int, int]]) -> tuple[list[Any], list[_Read]]:
        """The values, and the objects within them that can change."""
        values = [self._value(*word) for word in words]
        for fill in self._unfilled:
            fill()
        return values, [_Read(it, number, own, _all_parts(it, own)) for it, number, own in self._changeable]


def _all_parts(value: Any, own: Class) -> list[Any]:
    items, values = parts_of(value, own.type)
    return [*items, *values]


class Imaging:
    """Makes one image."""

    def __init__(self, interner: ObjectInterner, read: Sequence[_Read] = ()) -> None:
        self._interner, self._read = interner, read
        self._numbers = {id(each.value): each.number for each in read}
        self._words = [0, 0]
        self._offsets: list[int] = []
        self._visits: list[int] = []
        self._laid_out: dict[int, tuple[int, Any]] = {}

    def changed(self) -> list[_Read]:
        def is_as_it_was(each: _Read) -> bool:
            now = _all_parts(each.value, each.own)
            if class_of(each.value) != each.own:
                raise UnsupportedError("an object is changed in a roundabout way")
            return len(now) == len(each.parts) and all(map(is_, now, each.parts))

        return [each for each in self._read if not is_as_it_was(each)]

    def finish(self, value: Any) -> int:
        """Gives its address."""
        self._put(0, value)
        changes = _flat([(each.number, self._lay_out(each.value, each.own)) for each in self.changed()])
        counts = len(self._words), len(self._offsets), len(self._visits), len(changes) // 2
        return self._interner.keep([*counts, *self._words, *self._offsets, *self._visits, *changes])

    def _put(self, place: int, value: Any) -> None:
        if id(value) in self._numbers:
            self._visits.append(place + 1)
            word = OWNED, self._numbers[id(value)]
        elif self._interner.is_constant(value) or (own := class_of(value)) is None:
            word = self._interner.encode(value)
        else:
            self._offsets.append(place + 1)
            word = OWNED, self._laid_out[id(value)][0] if id(value) in self._laid_out else self._lay_out(value, own)
        self._words[place : place + 2] = word

    def _lay_out(self, value: Any, own: Class) -> int:
        start, (items, values) = len(self._words), parts_of(value, own.type)
        if len(items) > _MOST_ITEMS:
            raise UnsupportedError("a text or list grows very long")
        room = len(items) or _FIRST_ROOM
        self._laid_out[id(value)] = 8 * start, value
        self._words += _header(own.type, self._interner.blank(own), len(items), room, 8 * start)
        self._words += [0] * (2 * room * (2 if own.type & layout.WITH_VALUES else 1))
        self._offsets += start + Field.ITEMS, start + Field.VALUES
        for first, parts in ((0, items), (room, values)):
            for position, part in enumerate(parts, first):
                self._put(start + len(Field) + 2 * position, part)
        return 8 * start
