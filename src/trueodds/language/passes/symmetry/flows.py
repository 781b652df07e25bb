"""Sorts of values, by unification: values that meet, or pass through one variable or collection, are of one sort."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import field
from typing import Any

from trueodds.language.passes.symmetry.known import MOST_NAMES, Known
from trueodds.program.heap import reachable
from trueodds.program.ir import Const, Operand
from trueodds.program.library import is_array
from trueodds.program.values import UNBOUND
from trueodds.quick_classes import dataclass

#: The kinds of `d.values()`, `d.items()` and one of its pairs. Their parts are those of the dict.
VALUES, PAIRS, PAIR = "values", "pairs", "pair"
_KINDS: dict[type, Any] = {list: list, set: set, frozenset: set, dict: dict, Counter: dict, defaultdict: dict}


@dataclass(eq=False)
class Sort:
    #: list (which covers tuples and ranges), set, dict or a view. Sorts without one have no parts that are followed.
    kind: Any = None
    #: "key" is a list's index, a set's member or a dict's key, and "item" is what is found there.
    parts: dict[str, Sort] = field(default_factory=dict)
    #: Whether its values come from or go to something that is not followed.
    is_open: bool = False
    #: Whether a list may be NumPy's array of one dimension, whose operators go item by item.
    is_array: bool = False
    _merged: Sort | None = None

    @property
    def root(self) -> Sort:
        sort = self
        while sort._merged:
            sort = sort._merged
        return sort

    def part(self, name: str) -> Sort:
        return self.root.parts.setdefault(name, Sort()).root

    @property
    def key(self) -> Sort:
        return self.part("key")

    @property
    def item(self) -> Sort:
        return self.part("item")

    @property
    def member(self) -> Sort:
        """What a loop over it gives."""
        return self.key if self.root.kind in (set, dict) else self.item

    def within(self) -> set[Sort]:
        """Itself, and the sorts of all its parts."""
        found = [self.root]
        for sort in found:
            found += {part.root for part in sort.parts.values()}.difference(found)
        return set(found)


def _is_row_of_numbers(value: Any) -> bool:
    is_row = is_array(value, or_subclass=False) and value.ndim == 1 and value.base is None
    return is_row and (value.dtype.kind in "biu" or value.dtype == float)


class Flows:
    def __init__(self, known: Known) -> None:
        self.known = known
        self.changes = 0
        self._sorts: dict[Any, Sort] = defaultdict(Sort)
        #: Each constant with its sort, and whether it is only how a game starts.
        self.constants: dict[Any, tuple[Sort, Any, bool]] = {}
        #: For a sort without a kind, the values that constants bring into it.
        self.leaves: list[tuple[Sort, Any]] = []
        #: What a Counter or a defaultdict gives for a missing key, with the sort of its items.
        self.defaults: list[tuple[Sort, Any]] = []
        self._spread: set[tuple[Sort, int]] = set()
        self._unspread: list[tuple[Sort, Any, bool]] = []

    def of(self, operand: Operand | None, use: Any = None) -> Sort:
        """A constant has a sort of its own for each use."""
        if operand is not None and isinstance(fixed := self.known.operand(operand), Const):
            return self.constant((use, operand), fixed.value)
        return self._sorts[operand or use].root

    def constant(self, key: Any, value: Any, is_first: bool = False) -> Sort:
        if key not in self.constants:
            self.constants[key] = Sort(), value, is_first
            self._bring(self.constants[key][0], value, is_first)
        return self.constants[key][0].root

    def give_kind(self, sort: Sort, kind: Any) -> None:
        sort = sort.root
        if sort.kind is None and kind is not None:
            sort.kind, self.changes = kind, self.changes + 1
        sort.is_open |= kind not in (None, sort.kind)

    def make_array(self, sort: Sort) -> None:
        self.give_kind(sort, list)
        self.changes += not sort.root.is_array
        sort.root.is_array = True

    def merge(self, first: Sort, second: Sort) -> None:
        first, second = first.root, second.root
        if first is not second:
            second._merged, self.changes = first, self.changes + 1
            first.is_open |= second.is_open
            first.is_array |= second.is_array
            self.give_kind(first, second.kind)
            for name, part in list(second.parts.items()):
                self.merge(first.root.parts.setdefault(name, part), part)

    def _bring(self, sort: Sort, value: Any, is_first: bool) -> None:
        self.give_kind(sort, _KINDS.get(type(value)))
        if _is_row_of_numbers(value):
            self.make_array(sort)
        if is_first and (type(value) in _KINDS or _is_row_of_numbers(value)):
            # The same object may be in several places, and is changed in all of them.
            self.merge(sort, self._sorts[id(value)])
        self._unspread.append((sort, value, is_first))

    def spread_constants(self) -> None:
        """Brings the parts of constants into the parts of their sorts. A tuple waits until it is used as a list."""
        waiting = []
        while self._unspread:
            sort, value, is_first = entry = self._unspread.pop()
            if sort.root.kind is None:
                waiting.append(entry)
            elif value is not None and value is not UNBOUND and (sort.root, id(value)) not in self._spread:
                self._spread.add((sort.root, id(value)))
                self._spread_parts(sort.root, value, is_first)
        self._unspread = waiting

    def _spread_parts(self, sort: Sort, value: Any, is_first: bool) -> None:
        kind = list if type(value) in (tuple, range) or _is_row_of_numbers(value) else _KINDS.get(type(value))
        factory = (getattr(value, "default_factory", None) if kind is dict else None) or int
        if kind is not sort.kind or len(value[: MOST_NAMES + 1] if kind is list else value) > MOST_NAMES:
            factory = None
        if factory not in (int, bool, list, set):
            sort.is_open = True
            self._lose(value)
            return
        for member in value:
            self._bring(sort.member, member, is_first)
        if kind is dict:
            defaults = [] if type(value) is dict else [factory()]
            self.defaults += [(sort.item, default) for default in defaults]
            for item in (*value.values(), *defaults):
                self._bring(sort.item, item, is_first)

    def _lose(self, value: Any) -> None:
        for key in reachable([value]).keys() & self._sorts.keys():
            self._sorts[key].root.is_open = True

    def settle(self) -> None:
        """What is not followed may do anything with the parts of what it is given."""
        self.leaves = [(sort.root, value) for sort, value, _ in self._unspread]
        for _, value, is_first in self._unspread:
            if is_first:
                self._lose(value)
        for sort in self.everything():
            for inner in sort.within() if sort.is_open else ():
                inner.is_open = True

    def everything(self) -> set[Sort]:
        tops = (*self._sorts.values(), *(sort for sort, _, _ in self.constants.values()))
        return {inner for top in {top.root for top in tops} for inner in top.within()}
