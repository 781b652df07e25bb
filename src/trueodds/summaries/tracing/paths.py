"""The ways through a region that have come to one place, held as one: its values are nodes over all of them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import field, replace
from operator import is_
from typing import Any

from trueodds.program.ir import Const, Operand, Register
from trueodds.quick_classes import dataclass
from trueodds.summaries.choices import where
from trueodds.summaries.nodes import Kind, Node, Sort
from trueodds.summaries.tracing import arrivals
from trueodds.summaries.tracing.algebra import Algebra
from trueodds.summaries.tracing.conditions import Condition
from trueodds.summaries.tracing.shapes import (
    Attached,
    Content,
    Cursor,
    Entry,
    Keyed,
    Listed,
    OneOf,
    Record,
    Ref,
    Row,
    Text,
    View,
    Walked,
    as_row,
    is_scalar,
    is_sure,
    parts_of,
)

#: Whether, on the first or the second of two paths, a test plainly has some result.
Shows = Callable[[int, Node, int], bool]

_FEWEST_DEALT_ANEW = 4


@dataclass(eq=False)
class Path:
    condition: Condition
    registers: dict[Register, Any]
    store: dict[Ref, Content]
    #: The numbers that some nodes are known to have here. Paths that differ in this were split on purpose.
    cases: dict[Node, frozenset[int]] = field(default_factory=dict)

    def read(self, operand: Operand) -> Any:
        return operand.value if isinstance(operand, Const) else self.registers[operand]

    def under(self, condition: Condition) -> Path:
        return Path(condition, dict(self.registers), dict(self.store), self.cases)


class Unmergeable(BaseException):
    """Two paths differ in a way that no node stands for, so they go on apart."""


class Merger:
    """Makes one value of two: the first where the test passes. Objects must pair off one to one."""

    def __init__(
        self, algebra: Algebra, test: Node, stores: Sequence[dict[Ref, Content]] = (), shows: Shows = lambda *_: False
    ) -> None:
        self._algebra, self._test, self._stores, self._shows = algebra, test, stores, shows
        self._partners: dict[Ref, Ref] = {}
        self._taken: set[Ref] = set()
        self.store: dict[Ref, Content] = {}

    def registers(self, first: Path, second: Path, live: Collection[Register]) -> dict[Register, Any]:
        return {
            each: self.value(value, second.registers[each]) for each, value in first.registers.items() if each in live
        }

    def value(self, one: Any, other: Any) -> Any:
        algebra = self._algebra
        if is_scalar(one) and is_scalar(other):
            return one if one is other else algebra.choose(self._test, one, other)
        if one is other and (not self._stores or not holds_objects(one)):
            return one
        match one, other:
            case Ref(), Ref() if self._stores:
                return self._object(one, other)
            case Cursor(), Cursor() if one.place == other.place and one.walked is other.walked:
                self.value(one.walked, other.walked)
                return one
            case (Walked() | View() | Attached() | OneOf(), _) if one is other:
                for part in parts_of(one):
                    self.value(part, part)
                return one
        rows = [as_row(one), as_row(other)]
        if all(type(row) is Row for row in rows) and (rows[0].kind, len(rows[0].items)) == (
            rows[1].kind,
            len(rows[1].items),
        ):
            return Row(tuple(map(self.value, rows[0].items, rows[1].items)), rows[0].kind)
        if Text in (type(one), type(other)):
            ours, theirs = pieces_of(algebra, one), pieces_of(algebra, other)
            if ours is not None and theirs is not None:
                return self._text(ours, theirs)
        return algebra.choose(self._test, packed(algebra, one), packed(algebra, other))

    def _text(self, one: tuple[Any, ...], other: tuple[Any, ...]) -> Text:
        shared = _shared_start(one, other)
        ends = (packed(self._algebra, Text(each[shared:])) for each in (one, other))
        return Text((*one[:shared], self._algebra.choose(self._test, *ends)))

    def _object(self, one: Ref, other: Ref) -> Ref:
        if one not in self._partners and other not in self._taken:
            self._partners[one] = other
            self._taken.add(other)
            self.store[one] = self._content(self._stores[0][one], self._stores[1][other])
        if self._partners.get(one) is not other:
            raise Unmergeable
        return one

    def _content(self, one: Content, other: Content) -> Content:
        self._algebra.circuit.effort.spend(1 if isinstance(one, Record) else len(one.entries) / 3)
        if one is other:
            for part in parts_of(one):
                if not is_scalar(part):
                    self.value(part, part)
            return one
        match one, other:
            case Listed(counted=(before, counted)), Listed() if before is other:
                return self._content(one, counted)
            case Listed(), Listed(counted=(before, counted)) if before is one:
                return self._content(counted, other)
            case Listed(), Listed():
                is_ordered = one.is_ordered and other.is_ordered
                return Listed(self._entries(one.entries, other.entries), is_ordered, one.is_bag and other.is_bag)
            case Keyed(), Keyed() if (one.kind, one.factory) == (other.kind, other.factory):
                return self._keyed(one, other)
            case Record(), Record() if one.kind is other.kind and list(one.attributes) == list(other.attributes):
                return Record(
                    one.kind, {name: self.value(it, other.attributes[name]) for name, it in one.attributes.items()}
                )
        raise Unmergeable

    def _entry(self, one: Entry, other: Entry) -> Entry:
        if one is other and is_scalar(one.item):
            return one
        times = [one.times, other.times]
        for side, (own, its) in enumerate((times, times[::-1])):
            # A card that was dealt before a loop was left is there by the tests up to then, and by no later one.
            if own.is_constant and own.sort is its.sort is Sort.BOOL and self._shows(side, its, own.low):
                return Entry(its, self.value(one.item, other.item))
        if one.times.sort is not other.times.sort:
            times = list(map(self._algebra.circuit.as_int, times))
        return Entry(self._algebra.node(self._algebra.choose(self._test, *times)), self.value(one.item, other.item))

    def _entries(self, one: tuple[Entry, ...], other: tuple[Entry, ...]) -> tuple[Entry, ...]:
        items = [[entry.item for entry in each] for each in (one, other)]
        start = _shared_start(*items)
        end = _shared_start(items[0][start:][::-1], items[1][start:][::-1])
        ours, theirs = one[start : len(one) - end], other[start : len(other) - end]
        if _count_of_own_draws(ours, theirs) >= _FEWEST_DEALT_ANEW <= _count_of_own_draws(theirs, ours):
            # Mixed place by place, two pools could no longer be counted.
            raise Unmergeable
        if len(ours) == len(theirs) and all(map(is_sure, ours + theirs)):
            return tuple(map(self._entry, one, other))
        failing = self._algebra.circuit.negation(self._test)
        return (
            *map(self._entry, one[:start], other),
            *(self._only_if(self._test, entry) for entry in ours),
            *(self._only_if(failing, entry) for entry in theirs),
            *map(self._entry, one[len(one) - end :], other[len(other) - end :]),
        )

    def _only_if(self, test: Node, entry: Entry) -> Entry:
        if holds_objects(entry.item):
            raise Unmergeable
        absent = self._algebra.circuit.constant(0, entry.times.sort)
        item = where(test, entry.item) if type(entry.item) is Node else entry.item
        return Entry(self._algebra.node(self._algebra.choose(test, entry.times, absent)), item)

    def _on_one_side(self, one: Entry | None, other: Entry | None) -> Entry:
        """The other side is given what a key that is not there has."""
        side, item = int(one is not None), (one or other).item  # type: ignore[union-attr]
        absent: Any = 0
        if type(item) is Ref:
            content = self._stores[1 - side][item]
            if isinstance(content, Record) or getattr(content, "kind", set) is not set:
                raise Unmergeable
            self._stores[side][absent := Ref()] = Listed(()) if isinstance(content, Listed) else Keyed(set)
        missing = Entry(self._algebra.circuit.false, absent)
        return self._entry(one or missing, other or missing)

    def _keyed(self, one: Keyed, other: Keyed) -> Keyed:
        number = self._algebra.leaves.number
        keys = [list(map(number, each.entries)) for each in (one, other)]
        if len({*keys[0], *keys[1]}) != len(one.entries | other.entries):
            # As with 1 and 1.0.
            raise Unmergeable
        entries = {
            key: self._entry(one.entries[key], other.entries[key])
            if key in one.entries and key in other.entries
            else self._on_one_side(one.entries.get(key), other.entries.get(key))
            for key in one.entries | other.entries
        }
        shared = next(
            (place for place, pair in enumerate(zip(*keys, strict=False)) if pair[0] != pair[1]), min(map(len, keys))
        )
        is_ordered = one.is_ordered and other.is_ordered and set(keys[0][shared:]).isdisjoint(keys[1][shared:])
        places, is_filled = self._places(one, other), one.is_filled and other.is_filled
        return replace(one, entries=entries, is_ordered=is_ordered, places=places, is_filled=is_filled)

    def _places(self, one: Keyed, other: Keyed) -> arrivals.Places | None:
        if not (one.places or other.places):
            return None
        ours, theirs = (arrivals.places_in(self._algebra, each) for each in (one, other))
        if ours is None or theirs is None:
            return None
        return {key: self._algebra.node(self.value(ours.get(key, 0), theirs.get(key, 0))) for key in ours | theirs}


def _count_of_own_draws(entries: Sequence[Entry], others: Sequence[Entry]) -> int:
    ours, theirs = ({it.item.base for it in each if type(it.item) is Node} for each in (entries, others))
    return sum(base.kind is Kind.DRAW for base in ours - theirs)


def _shared_start(one: Sequence[Any], other: Sequence[Any]) -> int:
    return [*map(is_, one, other), False].index(False)


def holds_objects(value: Any) -> bool:
    return type(value) is Ref or (not is_scalar(value) and any(map(holds_objects, parts_of(value))))


def pieces_of(algebra: Algebra, value: Any) -> tuple[Any, ...] | None:
    """None unless it is always a string."""
    if type(value) is Text:
        return value.pieces
    if type(value) is str:
        return (value,) if value else ()
    is_text = type(value) is Node and value.sort.name == "OTHER"
    return (value,) if is_text and all(type(face) is str for face in algebra.faces(value).values()) else None


def packed(algebra: Algebra, value: Any) -> Any:
    """A tuple or a string as one scalar."""
    if is_scalar(value):
        return value
    if type(value) is Text:
        return algebra.total(_joined, *value.pieces)
    if type(value) is not Row:
        raise Unmergeable
    return algebra.total(_as_tuple, value.kind, *(packed(algebra, item) for item in value.items))


def _joined(*pieces: str) -> str:
    return "".join(pieces)


def _as_tuple(kind: type, *items: Any) -> Any:
    return tuple.__new__(kind, items)
