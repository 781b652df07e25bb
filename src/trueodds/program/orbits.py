"""Names that the code cannot tell apart, at run time.

Two names of one class are in one orbit if swapping them leaves all live values as they are. A draw then needs only one
name from each orbit.
"""

from __future__ import annotations

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, ItemsView, Iterable, Iterator, Sequence
from enum import Enum
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

from trueodds.program.guards import is_number
from trueodds.program.heap import Heap, is_shared
from trueodds.program.library import is_array, type_name
from trueodds.program.signals import Deoptimisation
from trueodds.program.snapshot import freeze
from trueodds.program.ties import NUMPY_WHOLES_AND_TEXTS, adds_exactly, are_alike, has_own_equality
from trueodds.program.values import UNBOUND
from trueodds.program.walking import Walk
from trueodds.program.written import Written
from trueodds.quick_classes import dataclass

_SIMPLE = frozenset({int, str, bool, bytes, type(None)})
#: Equal values among these are the same.
_UNMISTAKABLE = frozenset({int, str})
_NUMBERS = frozenset({int, bool, float, Written})
_CHANGING = (list, dict, set)
_COLLECTIONS = (list, tuple, range, dict, set, frozenset)


class Layout(NamedTuple):
    """Where names stand in a value.

    It is a "name"; a "bag", which is a set or a list whose order is never read; "keyed", a dict or list with a value
    for each name; or a "row", whose parts have the `inner` layout and keep their places.
    """

    form: Literal["name", "bag", "keyed", "row"]
    inner: Layout | None = None
    #: For "keyed": whether its values are collections that nothing else holds, so that equal ones are alike.
    owns_values: bool = False
    #: For a "bag" that is renamed: others hold its names too, so they stay, and only their order is made standard.
    is_only_sorted: bool = False


class Classes:
    """The names that may be swapped, in classes. One range stands for a class that is too large to list."""

    def __init__(self, members: Sequence[Sequence[Any]]) -> None:
        self.members = members
        self.vast = members[0] if type(members[0]) is range else None
        self.sets = [] if self.vast else [frozenset(each) for each in members]
        self.places = {} if self.vast else {name: place for place, name in enumerate(chain(*members))}


@dataclass(frozen=True, eq=False)
class Drawing:
    classes: Classes
    layouts: tuple[Layout, ...]
    #: Each name's first place and whole weight. Without them, the draw is from the list that is the first live value.
    law: dict[Any, tuple[int, int]] | None
    guess: Hashable


def kind_of_name(value: Any, heap: Heap) -> Hashable | None:
    """Equal values of one kind are the same in every way, and never change. None is for any other value."""
    kind: Any = type(value)
    if kind in _SIMPLE:
        return kind  # type: ignore[no-any-return]
    if has_own_equality(kind):
        return None
    if type_name(kind) in NUMPY_WHOLES_AND_TEXTS:
        return kind  # type: ignore[no-any-return]
    if isinstance(value, Enum) or (kind.__eq__ is object.__eq__ and (id(value) in heap.constants or is_shared(value))):
        return kind  # type: ignore[no-any-return]
    if dataclasses.is_dataclass(value) and kind.__dataclass_params__.frozen and kind.__dataclass_params__.eq:
        fields = dataclasses.fields(value)
        if not all(field.compare for field in fields) or len(getattr(value, "__dict__", fields)) != len(fields):
            return None
        value = tuple(getattr(value, field.name) for field in fields)
    if not isinstance(value, tuple) or heap.tells_tuples_apart or getattr(value, "__dict__", None):
        return None
    parts = [_looks(part, heap) if type(part) in (float, Written) else kind_of_name(part, heap) for part in value]
    return None if None in parts else (kind, *parts)


def _looks(value: Any, heap: Heap) -> Hashable:
    return freeze([value], heap) if value == value else object()


def appearance(value: Any, heap: Heap) -> Hashable:
    """Equal only for values that cannot be told apart."""
    if type(value) in (float, Written):
        return _looks(value, heap)
    return (kind, value) if (kind := kind_of_name(value, heap)) else object()


def _entries(keyed: Any) -> Iterable[tuple[Any, Any]]:
    return keyed.items() if isinstance(keyed, dict) else enumerate(keyed)


def _contents(value: Any, heap: Heap) -> Hashable:
    if type(value) is set and _UNMISTAKABLE.issuperset(map(type, value)):
        return frozenset(value)
    if type(value) is set:
        return frozenset(appearance(item, heap) for item in value)
    return tuple(appearance(item, heap) for item in value) if type(value) is list else appearance(value, heap)


def traits(value: Any, layout: Layout, heap: Heap) -> Iterator[Collection[Any]]:
    """Sets of names. A swap leaves the value as it is if it leaves each of these so."""
    if layout.form == "name":
        yield {value}
    elif type(value) is Walk:
        yield from traits(value.source, layout, heap)
    elif value is None or value is UNBOUND:
        return
    elif is_array(value):
        # Numbers with the same bits are the same.
        yield from traits(
            value.view(f"i{value.itemsize}").tolist() if layout.form == "keyed" else [*value], layout, heap
        )
    elif not isinstance(value, _COLLECTIONS):
        raise TypeError("it is no collection")
    elif layout.inner:
        for _, part in _entries(value):
            yield from traits(part, layout.inner, heap)
    elif isinstance(value, set | frozenset):
        yield value
    elif layout.form == "bag" and len(distinct := set(value)) == len(value):
        yield distinct
    else:
        keyed = Counter(value) if layout.form == "bag" else value
        values = keyed.values() if isinstance(keyed, dict) else keyed
        groups = defaultdict(set)
        if len(kinds := set(map(type, values))) == 1 and kinds <= _SIMPLE:
            for name, held in _entries(keyed):
                groups[held].add(name)
        else:
            look = _contents if layout.owns_values and len(set(map(id, values))) == len(values) else appearance
            for name, held in _entries(keyed):
                groups[look(held, heap)].add(name)
        yield from groups.values()


def refined(groups: list[Any], found: Iterable[Collection[Any]]) -> list[Any]:
    for trait in found:
        split = []
        for group in groups:
            if group.isdisjoint(trait) or len(inside := group.intersection(trait)) == len(group):
                split.append(group)
            else:
                split += inside, group - inside
        groups = split
    return groups


def orbit_law(heap: Heap, *given: Any) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The weight of each orbit, and the place in the draw of its first name."""
    *values, drawing = given
    try:
        found = [each for pair in zip(values, drawing.layouts, strict=True) for each in traits(*pair, heap)]
    except TypeError:
        raise Deoptimisation("off", drawing.guess) from None
    if vast := drawing.classes.vast:
        met = set().union(*found)
        law = [(vast.index(min(orbit)), len(orbit)) for orbit in refined([met], found) if orbit]
        if len(met) < len(vast):
            law.append((next(place for place, name in enumerate(vast) if name not in met), len(vast) - len(met)))
    else:
        law = []
        known, table = drawing.law, values[0]
        for orbit in refined(drawing.classes.sets, found):
            if known is None:
                if weight := table.count(next(iter(orbit))):
                    law.append((table.index(next(filter(orbit.__contains__, table))), weight * len(orbit)))
            elif next(iter(orbit)) in known:
                place, weight = min(map(known.__getitem__, orbit))
                law.append((place, weight * len(orbit)))
    places, weights = zip(*sorted(law), strict=True)
    return weights, places


def _rank(value: Any) -> tuple[int, Any]:
    """Any order is right. One that puts like values together lets states merge."""
    if type(value) in _NUMBERS:
        return 0, -value
    if type(value) in (set, list, tuple):
        return 1, sorted(map(_rank, value)) if type(value) is set else list(map(_rank, value))
    return (3, value.name or "") if isinstance(value, Enum) else (2, value if type(value) is str else "")


def rename(heap: Heap, holder: Any, how: tuple[Layout, Classes]) -> None:
    """Swaps names until each collection has its one standard form. Nothing else may hold a name that meets it."""
    layout, classes = how
    if is_array(holder) and layout.form == "keyed" and id(holder) not in heap.constants:
        rename(heap, items := holder.tolist(), how)
        holder[:] = items
    if not isinstance(holder, _CHANGING) or not holder or id(holder) in heap.constants:
        return
    if layout.is_only_sorted:
        if type(holder) is list:
            holder.sort(key=None if classes.vast else classes.places.__getitem__)
    elif type(holder) is set and len(classes.members) == 1:
        size = len(holder)
        holder.clear()
        holder.update(classes.members[0][:size])
    elif layout.inner:
        for _, part in _entries(holder):
            rename(heap, part, (layout.inner, classes))
    elif isinstance(holder, list) and layout.form == "keyed":
        size, are_numbers = len(holder), _NUMBERS.issuperset(map(type, holder))
        for members in classes.members:
            places = [place for place in islice(members, size) if place < size]
            values = sorted(map(holder.__getitem__, places), key=None if are_numbers else _rank, reverse=are_numbers)
            for place, value in zip(places, values, strict=True):
                holder[place] = value
    else:
        old = holder if isinstance(holder, dict) else Counter(holder)
        new: dict[Any, Any] = {}
        for members, names in zip(classes.members, classes.sets or [frozenset(old)], strict=True):
            new.update(zip(members, sorted((old[name] for name in old if name in names), key=_rank), strict=False))
        holder.clear()
        if isinstance(holder, dict):
            for name, value in new.items():
                holder[name] = value
        elif isinstance(holder, set):
            holder.update(new)
        else:
            holder += Counter(new).elements()


def expect_reach(size: int, guess: tuple[Hashable, int | None]) -> None:
    if size != guess[1]:
        raise Deoptimisation("reach", (guess[0], size))


def _is_whole(value: Any) -> bool:
    return type(value) in (int, bool)


def _is_real(value: Any) -> bool:
    """Whether it can be ranked with any other such value."""
    return (is_number(value) and not abs(value) > 1e300) or type_name(type(value)) in ("numpy.bool", "numpy.bool_")


def is_place(name: Any) -> bool:
    return (type(name) is int or type_name(type(name)) == "numpy.int64") and name >= 0


def _on_numbers(sort: str, test: Callable[[Any], bool]) -> dict[str, Any]:
    return {
        sort: test,
        f"{sort} items": lambda items: all(map(test, items)),
        f"{sort} values": lambda keyed: all(test(value) for _, value in _entries(keyed)),
        f"{sort} seconds": lambda pairs: all(test(value) for _, value in pairs),
    }


def _are_alike(items: Any) -> bool:
    if not is_array(items):
        return are_alike(list(items))
    return items.dtype.kind != "f" or all(adds_exactly(item) and repr(item) != "-0.0" for item in items.tolist())


def _is_searchable(held: Any, items: Any) -> bool:
    return isinstance(held, _COLLECTIONS) and all(isinstance(item, Hashable) for item in set(items))


def _covers(keyed: Any, names: Any) -> bool:
    if isinstance(keyed, dict):
        return type(keyed) is Counter or all(name in keyed for name in names)
    is_row = type(keyed) in (list, tuple) or is_array(keyed, or_subclass=False)
    return is_row and all(is_place(name) and name < len(keyed) for name in names)


#: What has to hold for the order of a collection's items to show neither in a result nor in an error.
_NEEDS: dict[str, Any] = {
    "alike": _are_alike,
    **_on_numbers("whole", _is_whole),
    **_on_numbers("real", _is_real),
    "collections": lambda items: all(type(item) in (list, set, dict) for item in items),
    "searchable": _is_searchable,
    "another set": lambda held, items: type(held) is set and held is not items and _is_searchable(held, items),
    "whole list": lambda table, size: type(table) in (list, tuple, range) and len(table) == size,
    "pairs": lambda items: isinstance(items, ItemsView),
    "covers": _covers,
}


def expect_symmetric(*given: Any) -> None:
    *values, (need, guess) = given
    try:
        holds = _NEEDS[need](*(each.source if type(each) is Walk else each for each in values))
    except TypeError:
        holds = False
    if not holds:
        raise Deoptimisation("off", guess)
