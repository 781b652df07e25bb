"""Whether a value that a condition names is of a type and spelling that the outcome can have."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from enum import Enum
from fractions import Fraction
from functools import cached_property
from math import isfinite
from numbers import Number
from typing import Any

from trueodds.fields import class_of, untagged
from trueodds.quick_classes import dataclass
from trueodds.typed.matching import member


def is_inexact(value: Any) -> bool:
    """Whether it is a float such as 0.1, which is not quite the fraction that it is written as."""
    return isinstance(value, float) and isfinite(value) and Fraction(repr(value)) != value


@dataclass(frozen=True)
class Evidence:
    """What is known of one part of the outcome. A number that is merely out of reach counts as possible."""

    #: Values that it was seen to have, and whether those are all.
    seen: Sequence[Any]
    is_complete: bool
    #: The values in the model's code that it may be made of under other settings.
    mentioned: Sequence[Any]
    #: Whether it is a whole field. The code tells too little of a list's items to vouch for another type there.
    is_whole: bool = True

    @cached_property
    def _values(self) -> list[Any]:
        """None stands in for a value of any type, and so tells nothing."""
        return [untagged(value) for value in self.seen if value is not None]

    def may_be(self, wanted: Any) -> bool:
        if isinstance(wanted, str):
            return self._may_be_text(wanted)
        if wanted is None:
            return not self.is_complete or any(value is None for value in (*self.seen, *self.mentioned))
        if isinstance(wanted, int | float):
            return self._may_be_number(wanted)
        if isinstance(wanted, tuple):
            return self._may_be_row(wanted)
        if isinstance(wanted, Set):
            return bool(self._of_type(Set) or not self._values) and all(map(self.may_hold, wanted))
        return self._may_be_table(wanted) if isinstance(wanted, Mapping) else True

    def may_hold(self, wanted: Any) -> bool:
        if texts := self._of_type(str):
            found = not isinstance(wanted, str) or any(wanted in text for text in (*texts, *self._words))
            return found or self._may_be_text(wanted)
        return self.items.may_be(wanted)

    def may_have_key(self, key: Any) -> bool:
        """As Python looks it up, where no member goes by its name."""
        keys = self.items
        return any(key == each for each in keys.seen) or (not keys._of_type(Enum) and keys.may_be(key))

    @property
    def items(self) -> Evidence:
        return self._about(item for value in self._of_type(tuple | Set | Mapping) for item in value)

    def _may_be_number(self, wanted: float) -> bool:
        numbers = self._of_type(Number)
        if is_inexact(wanted) and self._of_type(Fraction) and not self._of_type(float):
            return False
        if numbers and (wanted in (0, 1) or not all(isinstance(value, bool) for value in numbers)):
            return True
        is_counted = any(type(value) in (int, float) for value in self.mentioned)
        return not self._values or (is_counted and not self.is_complete)

    def _may_be_table(self, wanted: Mapping[Any, Any]) -> bool:
        """An object is held as its fields too, but equals no dict."""
        tables = [
            it for it in self._of_type(Mapping) if class_of(it) is None or dict in getattr(class_of(it), "__mro__", ())
        ]
        return bool(tables or not self._values) and all(
            self.may_hold(key) and self._about(table[key] for table in tables if key in table).may_be(item)
            for key, item in wanted.items()
        )

    def _may_be_text(self, text: str) -> bool:
        is_plain = self.is_whole and not self._of_type(tuple | Set | Mapping)
        may_differ = is_plain or not self._values or self._of_type(str | Enum)
        known = [*self._values, *(self.mentioned if may_differ else ())]
        kinds = {type(value) for value in known if isinstance(value, Enum)}
        if text in known or any(member(kind, text) is not None for kind in kinds):
            return True
        # Text that the model puts together, such as "HHT" or "5-star", is judged by its pieces.
        made = [value for value in self._of_type(str) if value not in self._words and not isinstance(value, Enum)]
        letters = set(text).union(*made)
        if made and (self._is_put_together(text) or any(letters <= set(word) for word in self._words)):
            return True
        return not self.is_complete and not (self._values and all(map(self._is_put_together, made)))

    def _may_be_row(self, wanted: tuple[Any, ...]) -> bool:
        rows = self._of_type(tuple)
        lengths = {len(row) for row in rows}
        if lengths == {len(wanted)}:
            return all(self._about(row[place] for row in rows).may_be(item) for place, item in enumerate(wanted))
        has_other_shape = self._values and (not rows or (len(lengths) == 1 and 0 not in lengths and self.is_complete))
        return not has_other_shape and all(map(self.items.may_be, wanted))

    @cached_property
    def _words(self) -> set[str]:
        return {value for value in self.mentioned if type(value) is str and value}

    def _is_put_together(self, text: str) -> bool:
        ends = {0}
        for start, letter in enumerate(text):
            if start in ends:
                ends |= {start + len(word) for word in self._words if text.startswith(word, start)}
                ends |= {start + 1} if letter.isdigit() else set()
        return len(text) in ends

    def _of_type(self, kind: Any) -> list[Any]:
        return [value for value in self._values if isinstance(value, kind)]

    def _about(self, items: Iterable[Any]) -> Evidence:
        return Evidence(list(items), self.is_complete, self.mentioned, is_whole=False)
