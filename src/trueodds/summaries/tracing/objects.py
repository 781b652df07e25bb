"""Turns real objects into shapes, and shapes into the real objects that they are for one fall of the draws."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable
from typing import Any

from trueodds.fields import attributes
from trueodds.program.heap import VIEWS, viewed
from trueodds.program.library import is_array, is_user_code
from trueodds.program.values import Cell
from trueodds.summaries.effort import Declined
from trueodds.summaries.nodes import Node
from trueodds.summaries.tracing.algebra import Algebra
from trueodds.summaries.tracing.shapes import (
    Attached,
    Content,
    Entry,
    Keyed,
    Listed,
    Record,
    Ref,
    Row,
    Text,
    View,
    is_leaf,
    is_scalar,
    parts_of,
)

KEYED_KINDS = (set, dict, Counter, defaultdict)
#: The shape of an array of one dimension, whose length may depend on draws.
ROW = (-1,)
_HOOKS = ("__getattr__", "__getattribute__", "__setattr__", "__new__")


def is_plain_class(kind: type) -> bool:
    """Whether its objects are nothing but their attributes."""
    bases = kind.__mro__[:-1]
    is_frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    hooks = {hook for base in bases for hook in _HOOKS if hook in vars(base)} - (
        {"__setattr__"} if is_frozen else set()
    )
    return bool(bases) and all(map(is_user_code, bases)) and not hooks


def is_held_type(dtype: Any) -> bool:
    """Whether the items of such an array are just Python's, as long as integers do not wrap."""
    return dtype.kind == "U" or dtype in ("int64", "bool", "float64")


def array_record(items: Ref, dtype: Any, shape: tuple[int, ...], is_view: bool, padding: Any = None) -> Record:
    """One that is shared has a view or is one, and so may not change."""
    held = {"items": items, "dtype": dtype.str, "shape": ROW if len(shape) == 1 else shape, "padding": padding}
    return Record(sys.modules["numpy"].ndarray, held | {"is_shared": is_view})


def is_array_record(content: Any) -> bool:
    return type(content) is Record and content.kind.__module__ == "numpy"


def content_of_real(algebra: Algebra, thing: Any, shaped: Callable[[Any], Any]) -> Listed | Keyed:
    true, kind = algebra.circuit.true, type(thing)
    algebra.circuit.effort.spend(len(thing))
    if kind not in (*KEYED_KINDS, frozenset):
        return Listed(tuple([Entry(true, shaped(item)) for item in thing]))
    if not all(map(algebra.leaves.holds, thing)) or getattr(thing, "__dict__", None):
        raise Declined("a key can change")
    if kind in (set, frozenset):
        return Keyed(kind, dict.fromkeys(thing, Entry(true, 0)), is_ordered=False)
    entries = {key: Entry(true, shaped(item)) for key, item in thing.items()}
    return Keyed(kind, entries, factory=getattr(thing, "default_factory", None))


class Shaper:
    def __init__(self, algebra: Algebra, store: dict[Ref, Content], assigned: Collection[Any] | None) -> None:
        """An object that has none of the `assigned` attributes is taken for a leaf. With None, no object is."""
        self._algebra, self._store, self._assigned = algebra, store, assigned
        self.refs: dict[int, Ref] = {}

    def value(self, thing: Any) -> Any:
        leaves = self._algebra.leaves
        if id(thing) in self.refs:
            return self.refs[id(thing)]
        if leaves.holds(thing):
            return thing
        if isinstance(thing, tuple) and not getattr(thing, "__dict__", None):
            items = tuple(map(self.value, tuple.__iter__(thing)))
            return thing if all(map(is_leaf, items)) else Row(items, type(thing))
        if type(thing) in VIEWS:
            return View(self.value(viewed(thing)), ("keys", "values", "items")[VIEWS.index(type(thing))])
        if self._assigned is not None and is_plain_class(type(thing)):
            held = attributes(thing)
            if held.keys().isdisjoint(self._assigned) and all(map(leaves.holds, held.values())):
                leaves.objects[id(thing)] = thing
                return thing
        ref = self.refs[id(thing)] = Ref()
        self._store[ref] = self.content(thing)
        return ref

    def content(self, thing: Any) -> Content:
        if type(thing) in (list, *KEYED_KINDS):
            return content_of_real(self._algebra, thing, self.value)
        if type(thing) is deque:
            self._store[items := Ref()] = content_of_real(self._algebra, thing, self.value)
            return Record(deque, {"items": items, "maxlen": thing.maxlen})
        if is_array(thing, or_subclass=False) and thing.ndim and is_held_type(thing.dtype):
            self._store[items := Ref()] = content_of_real(self._algebra, thing.ravel().tolist(), self.value)
            return array_record(items, thing.dtype, thing.shape, is_view=thing.base is not None)
        if type(thing) is Cell:
            return Record(Cell, dict(zip(Cell.__slots__, map(self.value, thing.parts()), strict=True)))
        if not is_plain_class(type(thing)):
            raise Declined(f"a {type(thing).__name__} is used")
        return Record(type(thing), {name: self.value(held) for name, held in attributes(thing).items()})


class Maker:
    def __init__(self, store: dict[Ref, Content], scalar: Callable[[Node], Any]) -> None:
        self._store, self._scalar = store, scalar
        self.made: dict[Ref, Any] = {}

    def value(self, shape: Any) -> Any:
        if is_scalar(shape):
            return self._scalar(shape) if type(shape) is Node else shape
        match shape:
            case Row():
                return tuple.__new__(shape.kind, map(self.value, shape.items))
            case Text():
                return "".join(map(self.value, shape.pieces))
            case View():
                return getattr(dict, shape.part)(self.value(shape.owner))
            case Attached():
                return getattr(self.value(shape.owner), shape.function.__name__)
        return self.made[shape] if shape in self.made else self._object(shape)

    def _object(self, ref: Ref) -> Any:
        content = self._store[ref]
        thing: Any
        if isinstance(content, Record) and content.kind is deque:
            thing = self.made[ref] = deque(maxlen=self.value(content.attributes["maxlen"]))
            thing += self._object(content.attributes["items"])
            del self.made[content.attributes["items"]]
        elif isinstance(content, Record) and is_array_record(content):
            held = content.attributes
            flat = sys.modules["numpy"].array(self._object(held["items"]), self.value(held["dtype"]))
            thing = self.made[ref] = flat.reshape(self.value(held["shape"])).copy()
            del self.made[held["items"]]
        elif isinstance(content, Record):
            thing = self.made[ref] = object.__new__(content.kind)
            for name, held in content.attributes.items():
                object.__setattr__(thing, name, self.value(held))
        elif isinstance(content, Listed):
            thing = self.made[ref] = []
            for entry in content.entries:
                if times := self._scalar(entry.times):
                    thing += [self.value(entry.item)] * times
        else:
            thing = self.made[ref] = defaultdict(content.factory) if content.kind is defaultdict else content.kind()
            present = {key: entry for key, entry in content.entries.items() if self._scalar(entry.times)}
            if content.is_set:
                thing.update(present)
            else:
                dict.update(thing, {key: self.value(entry.item) for key, entry in present.items()})
        return thing


def within(values: Iterable[Any], store: dict[Ref, Content]) -> list[Any]:
    """All the shapes, objects' contents and nodes that the values lead to."""
    found = list({id(value): value for value in values if not is_leaf(value)}.values())
    seen = set(map(id, found))
    for shape in found:
        for part in [store[shape]] if type(shape) is Ref else parts_of(shape):
            if id(part) not in seen and (type(shape) is Ref or not is_leaf(part)):
                seen.add(id(part))
                found.append(part)
    return found


def nodes_to_make(values: Iterable[Any], store: dict[Ref, Content]) -> list[Node]:
    """The nodes that a `Maker` will ask about."""
    found = within(values, store)
    for shape in found:
        if type(shape) not in (Node, Ref, Row, Text, View, Attached, Listed, Keyed, Record):
            raise Declined("a loop or a stored draw is still in use")
        is_set = isinstance(shape, Keyed) and shape.is_set
        if isinstance(shape, Listed | Keyed) and not (shape.is_ordered or is_set or len(shape.entries) < 2):
            raise Declined("the order of a collection may be read, and is not known")
    return [shape for shape in found if type(shape) is Node and not shape.is_constant]
