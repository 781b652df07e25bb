"""Small dicts of counts that fit in one word, and what looks into those.

The low bits are as for a packed list of the values, with less room. Above them stand the form, the number of the
layout, which is the class and the keys, and a flag that no place in a table has.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from types import BuiltinMethodType
from typing import Any

from trueodds.engine.native import packing
from trueodds.engine.native.packing import FIRST_BIT, PACKED
from trueodds.program.heap import VIEWS, Heap, viewed
from trueodds.program.snapshot import Key, freeze
from trueodds.program.walking import Walk

ROOM = 40
VALUES = ((1 << ROOM) - 1) << FIRST_BIT
_FORM_BIT, _LAYOUT_BIT, FLAG_BIT = FIRST_BIT + ROOM, FIRST_BIT + ROOM + 4, 62
_VIEWS = ("keys", "values", "items")
#: The form is 0 for the dict itself, or says which view this is. Further bits mark a walk through one of those, and
#: the method `get`, as in `max(scores, key=scores.get)`.
FORM, VIEW_OF_VALUES, WALKED, GETTER = (bits << _FORM_BIT for bits in (15, 2, 4, 8))
_MOST_LAYOUTS = 1 << (FLAG_BIT - _LAYOUT_BIT)


class PackedDicts:
    def __init__(self, heap: Heap, is_fixed: Callable[[tuple[Any, ...]], bool]) -> None:
        self._heap, self._is_fixed = heap, is_fixed
        self._numbers: dict[tuple[type, Key], int] = {}
        self._layouts: list[tuple[type, tuple[Any, ...]]] = []

    def pack(self, value: Any, words_of: Callable[[Any], list[tuple[int, int]] | None]) -> int | None:
        """If it fits. `words_of` encodes the values, if they are of a kind that can be packed."""
        outer, form, outline = [value], 0, None
        if type(value) is BuiltinMethodType and value.__name__ == "get":
            outer.append(value := value.__self__)
            form = GETTER
        elif type(value) is Walk:
            (outline, value), form = value.parts(), WALKED
            outer.append(value)
        if type(value) in VIEWS:
            form |= (1 + VIEWS.index(type(value))) << _FORM_BIT
            outer.append(value := viewed(value))
        if not _is_plain_dict(value) or any(id(each) in self._heap.constants for each in outer):
            return None
        keys, items = tuple(value), words_of(value.values())
        if items is None or (word := packing.pack(list, items, ROOM)) is None or not self._is_fixed(keys):
            return None
        layout = type(value), freeze(keys, self._heap)
        if form & WALKED and (type(outline) is not tuple or freeze(outline, self._heap) != layout[1]):
            return None
        if layout not in self._numbers:
            if len(self._layouts) == _MOST_LAYOUTS:
                return None
            self._numbers[layout] = len(self._layouts)
            self._layouts.append((type(value), keys))
        return (word ^ PACKED) | form | self._numbers[layout] << _LAYOUT_BIT | 1 << FLAG_BIT

    def unpack(self, word: int, decode: Callable[[int, int], Any]) -> Any:
        kind, keys = self._layouts[word >> _LAYOUT_BIT & (_MOST_LAYOUTS - 1)]
        value: Any = defaultdict(int) if kind is defaultdict else kind()
        dict.update(value, zip(keys, packing.unpack(word, decode, ROOM), strict=True))
        if view := (word & FORM & ~WALKED & ~GETTER) >> _FORM_BIT:
            value = getattr(value, _VIEWS[view - 1])()
        return value.get if word & GETTER else Walk(value) if word & WALKED else value


def _is_plain_dict(value: Any) -> bool:
    kind = type(value)
    return (
        kind is dict or (kind is Counter and not vars(value)) or (kind is defaultdict and value.default_factory is int)
    )
