"""The steps on objects that become machine instructions. Each requires the classes that it knows."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from types import BuiltinFunctionType
from typing import Any

from trueodds.engine.native.arithmetic import Case, position_in
from trueodds.engine.native.assembly import Value
from trueodds.engine.native.containers import case
from trueodds.engine.native.objects import classes, layout, mappings, sequences
from trueodds.engine.native.objects.asking import about_class, consult
from trueodds.engine.native.objects.comparing import equal, order, position_of
from trueodds.engine.native.objects.layout import (
    COLLECTIONS,
    COUNTER,
    DEQUE,
    DEQUES,
    DICT,
    DICTS,
    FROZEN,
    INSTANCES,
    LIST,
    PLAIN,
    RECORD,
    SEQUENCES,
    SET,
    SLICEABLE,
    TUPLE,
    TUPLES,
    VALUE,
    VIEWS,
    WINDOW,
    Field,
    Object,
    put,
    word_at,
)
from trueodds.engine.native.objects.memory import SMALL_ROOM, make_room, new, new_of
from trueodds.engine.native.objects.routines import Writer, object_in
from trueodds.engine.native.objects.sequences import for_ranking, in_any_order, listed, open_gap, taken
from trueodds.engine.native.words import ANY, ATOM, BOOL, FIXED, INT, MUTABLE, OWNED, WHOLE, Word, word_of
from trueodds.program import heap
from trueodds.program.calls import look_up

ITERABLE = MUTABLE | FIXED | ATOM


def _none(writer: Writer) -> Word:
    return word_of(ATOM, writer.code.lift(0))


def changing(writer: Writer, word: Word, types: int) -> Object:
    thing = Object(word.bits)
    writer.require(thing.is_a(types) & ~thing.is_a(FROZEN))
    return thing


class _Result:
    """Of a step that takes one of several ways."""

    def __init__(self, writer: Writer, first: Word | None = None) -> None:
        self._code, self._done = writer.code, writer.code.label()
        self._tag, self._bits = writer.code.variable(), writer.code.variable()
        self.set(first or _none(writer))

    def set(self, word: Word) -> None:
        self._tag.set(word.tag)
        self._bits.set(word.bits)

    @contextmanager
    def finished_when(self, condition: Value) -> Iterator[None]:
        with self._code.when(condition):
            yield
            self._code.jump(self._done)

    def finish(self, otherwise: Word | None = None) -> Word:
        if otherwise:
            self.set(otherwise)
        self._code.place(self._done)
        return Word(VALUE, self._tag.get(), self._bits.get())


def _index(writer: Writer, items: Object, index: Word) -> Value:
    writer.require(index.is_in(WHOLE))
    return position_in(items.length, writer, index)


def _span_of(part: Any, length: int) -> tuple[int, int, int] | None:
    is_plain = type(part) is slice and all(type(it) in (int, type(None)) for it in (part.start, part.stop, part.step))
    if not is_plain or part.step == 0 or abs(part.step or 1) >= layout.HALF_BYTES:
        return None
    places = range(length)[part]
    return places.start if places or places.step > 0 else 0, len(places), places.step


def _span(writer: Writer, items: Object, part: Word) -> list[Value]:
    """A slice's start, count and step."""
    found = consult(writer, _span_of, part, word_of(INT, items.length), has_objects=False)
    writer.require(found.tag.equals(OWNED))
    return [Object(found.bits).item(place).bits for place in range(3)]


def _list_or_tuple(writer: Writer, items: Object) -> Value:
    return items.is_a(LIST).choose(writer.blank(list), writer.blank(tuple))


def _get(writer: Writer, word: Word, key: Word) -> Word:
    thing, result = Object(word.bits), _Result(writer)
    if key.kind & WHOLE:
        with result.finished_when(thing.is_a(SEQUENCES) & key.is_in(WHOLE)):
            result.set(thing.item(_index(writer, thing, key)))
    if key.kind & FIXED:
        with result.finished_when(thing.is_a(SLICEABLE) & key.is_in(FIXED)):
            result.set(taken(writer, _list_or_tuple(writer, thing), thing, *_span(writer, thing, key)).word)
    return result.finish(word_at(mappings.look_up(writer, object_in(writer, word, DICTS), key)))


def _set(writer: Writer, word: Word, key: Word, value: Word | None = None) -> Word:
    """Without a value, it deletes."""
    thing, result = changing(writer, word, LIST | DEQUES | DICTS), _Result(writer)
    with result.finished_when(thing.is_a(DICTS)):
        if value:
            put(mappings.set_default(writer, thing, key, value), value)
        else:
            mappings.remove_at(writer, thing, _found(writer, mappings.find(writer, thing, key)))
    if key.kind & FIXED:
        with result.finished_when(thing.is_a(LIST) & key.is_in(FIXED)):
            start, count, step = _span(writer, thing, key)
            writer.require(step.equals(1))
            sequences.splice(writer, thing, start, count, listed(writer, value) if value else new(writer, list, 0))
    if value:
        put(thing.spot(_index(writer, thing, key)), value)
    else:
        open_gap(writer, thing, _index(writer, thing, key), 1, 0)
    return result.finish()


def _found(writer: Writer, position: Value) -> Value:
    writer.require(position >= 0)
    return position


def _append(writer: Writer, word: Word, item: Word, types: int = LIST | DEQUES) -> Word:
    items = changing(writer, word, types)
    make_room(writer, items, (length := items.length) + 1)
    put(items.spot(length), item)
    items[Field.LENGTH] = length + 1
    if types & DEQUES:
        items[Field.VERSION] += 1
        with writer.code.when(items.is_a(WINDOW)), writer.code.when(length >= items[Field.CLASS][len(Field)]):
            open_gap(writer, items, 0, 1, 0)
    return _none(writer)


def _insert(writer: Writer, word: Word, index: Word, item: Word, types: int = LIST | DEQUE) -> Word:
    items, code = changing(writer, word, types), writer.code
    wanted = (index.bits < 0).choose(index.bits + items.length, index.bits)
    position = code.call("llvm.smax.i64", code.call("llvm.smin.i64", wanted, items.length), 0)
    put(open_gap(writer, items, position, 0, 1), item)
    return _none(writer)


def _extend(writer: Writer, word: Word, others: Word) -> Word:
    items, added = changing(writer, word, LIST | DEQUE), listed(writer, others)
    with writer.code.when(added.length > 0):
        sequences.splice(writer, items, items.length, 0, added)
    return items.word


def _popped(writer: Writer, items: Object, position: Value) -> Word:
    item = items.item(position)
    open_gap(writer, items, position, 1, 0)
    return item


def _pop_last(writer: Writer, word: Word) -> Word:
    items = changing(writer, word, LIST | DEQUES)
    items[Field.LENGTH] = last = _found(writer, items.length - 1)
    items[Field.VERSION] += 1
    return items.item(last)


def _pop_first(writer: Writer, word: Word) -> Word:
    writer.require((items := changing(writer, word, DEQUES)).length > 0)
    return _popped(writer, items, writer.code.lift(0))


def _pop(writer: Writer, word: Word, key: Word, default: Word | None = None) -> Word:
    thing, result = changing(writer, word, DICTS if default else LIST | DICTS), _Result(writer, default)
    with result.finished_when(thing.is_a(LIST)):
        result.set(_popped(writer, thing, _index(writer, thing, key)))
    position = mappings.find(writer, thing, key)
    with writer.code.when((position if default else _found(writer, position)) >= 0):
        result.set(thing.value(position))
        mappings.remove_at(writer, thing, position)
    return result.finish()


def _remove(writer: Writer, word: Word, item: Word) -> Word:
    thing, result = changing(writer, word, LIST | DEQUES | SET), _Result(writer)
    with result.finished_when(thing.is_a(SET)):
        mappings.remove_at(writer, thing, _found(writer, mappings.find(writer, thing, item)))
    open_gap(writer, thing, _found(writer, position_of(writer, thing, item)), 1, 0)
    return result.finish()


def _discard(writer: Writer, word: Word, item: Word) -> Word:
    members = changing(writer, word, SET)
    with writer.code.when((position := mappings.find(writer, members, item)) >= 0):
        mappings.remove_at(writer, members, position)
    return _none(writer)


def _clear(writer: Writer, word: Word) -> Word:
    thing = changing(writer, word, COLLECTIONS & ~TUPLES)
    thing[Field.VERSION] += thing.length
    thing[Field.LENGTH] = thing[Field.INDEX] = 0
    return _none(writer)


def _get_or(writer: Writer, word: Word, key: Word, default: Word | None = None) -> Word:
    mapping, result = object_in(writer, word, DICTS), _Result(writer, default)
    with writer.code.when((position := mappings.find(writer, mapping, key)) >= 0):
        result.set(mapping.value(position))
    return result.finish()


def call_getter(writer: Writer, getter: Word, key: Word) -> Word:
    owner, result = object_in(writer, getter, layout.GETTER).item(0), _Result(writer)
    with result.finished_when(Object(owner.bits).is_a(LIST)):
        result.set(word_of(INT, sequences.count_of(writer, Object(owner.bits), key)))
    return result.finish(_get_or(writer, owner, key))


def _view(kind: type, writer: Writer, word: Word) -> Word:
    return new_of(writer, kind, object_in(writer, word, DICTS).word, _none(writer)).word


def _sorted(writer: Writer, word: Word, is_falling: Word | None = None) -> Value:
    items = for_ranking(writer, word)
    return sequences.sorted_by(writer, items, items, is_falling.bits if is_falling else 0)


def _sort(writer: Writer, word: Word, is_falling: Word | None = None) -> Word:
    items, made = changing(writer, word, LIST), Object(_sorted(writer, word, is_falling))
    items[Field.ITEMS], items[Field.ROOM] = made[Field.ITEMS], made[Field.ROOM]
    return _none(writer)


def _most_common(writer: Writer, word: Word, wanted: Word | None = None) -> Value:
    counter = object_in(writer, word, COUNTER).word
    counts, pairs = (listed(writer, _view(kind, writer, counter)) for kind in heap.VIEWS[1:])
    made = Object(sequences.sorted_by(writer, pairs, counts, 1))
    if wanted:
        writer.require(wanted.bits >= 0)
        made[Field.LENGTH] = writer.code.call("llvm.smin.i64", made.length, wanted.bits)
    return made.address


def _length(writer: Writer, word: Word) -> Value:
    thing = object_in(writer, word, COLLECTIONS | VIEWS)
    length = writer.code.variable(thing.length)
    with writer.code.when(thing.is_a(VIEWS), rarely=True):
        length.set(Object(thing.item(0).bits).length)
    return length.get()


def _truth(writer: Writer, word: Word) -> Value:
    thing = object_in(writer, word, COLLECTIONS | PLAIN)
    return thing.is_a(PLAIN) | thing.length.differs(0)


def _contains(writer: Writer, item: Word, word: Word) -> Value:
    holder, position = in_any_order(writer, word), writer.code.variable()
    # These look a key up, which may raise.
    writer.require(~Object(word.bits).is_a(layout.KEYS | layout.PAIRS))
    with writer.code.when(is_keyed := holder.is_a(SET | DICTS)):
        position.set(mappings.find(writer, holder, item))
    with writer.code.when(~is_keyed):
        position.set(position_of(writer, holder, item))
    return position.get() >= 0


def _comparison(test: str, writer: Writer, left: Word, right: Word) -> Value:
    code, one, other = writer.code, object_in(writer, left, SLICEABLE | SET | PLAIN), Object(right.bits)
    result = code.variable()
    with code.when(are_sets := one.is_a(SET) & other.is_a(SET)):
        smaller, larger = (other, one) if test in ("gt", "ge") else (one, other)
        sizes = {"eq": "eq", "ne": "eq", "lt": "slt", "gt": "slt"}.get(test, "sle")
        result.set(0)
        with code.when(smaller.length.apply(f"icmp {sizes}", larger.length, "i1")):
            result.set(mappings.is_subset(writer, smaller, larger))
    with code.when(~are_sets):
        writer.require(other.is_a(SLICEABLE | SET | PLAIN))
        if test in ("eq", "ne"):
            result.set(equal(writer, one.word, other.word).widened())
        else:
            result.set(order(writer, one.word, other.word).apply(f"icmp s{test}", 0, "i1").widened())
    return result.get().equals(int(test != "ne"))


def _is_same(writer: Writer, left: Word, right: Word) -> Value:
    writer.require(~(Object(left.bits).is_a(TUPLES) & Object(right.bits).is_a(TUPLES)))
    return left.bits.equals(right.bits)


def _concatenate(writer: Writer, left: Word, right: Word) -> Value:
    one, other = object_in(writer, left, SLICEABLE), object_in(writer, right, SLICEABLE)
    writer.require(~(one.is_a(LIST) ^ other.is_a(LIST)))
    made = taken(writer, _list_or_tuple(writer, one), one)
    sequences.splice(writer, made, one.length, 0, other)
    return made.address


def _add_in_place(writer: Writer, left: Word, right: Word) -> Value:
    result = _Result(writer)
    with result.finished_when(Object(left.bits).is_a(TUPLES)):
        result.set(word_of(OWNED, _concatenate(writer, left, right)))
    return result.finish(_extend(writer, left, right)).bits


def _repeat(writer: Writer, word: Word, times: Word) -> Value:
    items = object_in(writer, word, SLICEABLE)
    return sequences.repeated(writer, _list_or_tuple(writer, items), items, times.bits)


def _update(writer: Writer, word: Word, others: Word) -> Value:
    members = changing(writer, word, SET)
    return mappings.add_members(writer, members, in_any_order(writer, others))


def _new_set(writer: Writer, word: Word) -> Value:
    items = in_any_order(writer, word)
    return mappings.add_members(writer, new(writer, set, items.length), items)


def _union(writer: Writer, left: Word, right: Word) -> Value:
    made = sequences.copy_of(writer, object_in(writer, left, SET))
    return mappings.add_members(writer, made, object_in(writer, right, SET))


def _sifted(is_among: int, writer: Writer, left: Word, right: Word) -> Value:
    members, others = object_in(writer, left, SET), object_in(writer, right, SET)
    if is_among:
        # Which of two equal members stays depends on the sizes.
        for_ranking(writer, left), for_ranking(writer, right)
    return mappings.sifted(writer, members, others, is_among)


def _counter(writer: Writer, word: Word) -> Value:
    writer.require(~(items := listed(writer, word)).is_a(DICTS))
    return mappings.counted(writer, items, new(writer, Counter, SMALL_ROOM))


def _as(kind: type, writer: Writer, word: Word) -> Value:
    return taken(writer, kind, listed(writer, word)).address


def unpacked(count: int, writer: Writer, word: Word) -> Value:
    items, result = listed(writer, word), writer.code.variable()
    writer.require(items.length.equals(count))
    result.set(items.address)
    with writer.code.when(~items.is_a(TUPLES), rarely=True):
        result.set(taken(writer, tuple, items).address)
    return result.get()


def _in_fixed_order(writer: Writer, word: Word) -> Word:
    """As `set_order.in_fixed_order`, for a set. Anything else stays as it is."""
    result = _Result(writer, word)
    with writer.code.when(Object(word.bits).is_a(SET)):
        members = for_ranking(writer, word)
        # None and members of enums are put in order by their texts.
        with writer.code.when(members.length > 0), writer.code.when(members.item(0).is_in(ATOM)):
            writer.require(consult(writer, _is_text, members.item(0), has_objects=False).bits.differs(0))
        result.set(taken(writer, tuple, Object(_sorted(writer, word))).word)
    return result.finish()


def _is_text(value: Any) -> bool:
    return type(value) is str


def iterable(takes_sets: bool, writer: Writer, word: Word) -> Value:
    thing, result = Object(word.bits), _Result(writer, word)
    with writer.code.when(~thing.is_a(SLICEABLE)):
        if takes_sets:
            with result.finished_when(thing.is_a(SET)):
                result.set(_in_fixed_order(writer, word))
        result.set(Object(sequences.start_loop(writer, thing)).word)
    return result.finish().bits


def _has_item(writer: Writer, word: Word, position: Word) -> Value:
    thing = object_in(writer, word, SLICEABLE | VIEWS)
    length = writer.code.variable(thing.length)
    with writer.code.when(thing.is_a(VIEWS)):
        source = Object(thing.item(0).bits)
        writer.require(source[Field.VERSION].equals(thing.item(1).bits))
        length.set(source.length)
    return position.bits < length.get()


def _item_at(writer: Writer, word: Word, position: Word) -> Word:
    thing, result = object_in(writer, word, SLICEABLE | VIEWS), _Result(writer)
    with result.finished_when(thing.is_a(VIEWS)):
        writer.require(position.bits.is_under(Object(thing.item(0).bits).length))
        result.set(sequences.item_of_view(writer, thing, position.bits))
    return result.finish(thing.item(_index(writer, thing, position)))


def _choice_size(writer: Writer, word: Word) -> Value:
    return _found(writer, object_in(writer, word, SEQUENCES).length - 1) + 1


def weights(writer: Writer, word: Word, count: Word) -> Value:
    items, bits = object_in(writer, word, SLICEABLE), writer.code.variable(0)
    writer.require(~items.is_a(FROZEN) & items.length.equals(count.bits))
    with items.each() as (_, item):
        bits.set(bits.get() | item.tag.equals(INT).choose(item.bits, -1))
    writer.require((bits.get() - 1).is_under(1 << 32))
    return taken(writer, tuple, items).address


def attribute(atom: int, text: str, is_called: bool, writer: Writer, word: Word) -> Word:
    code, thing, result = writer.code, Object(word.bits), _Result(writer)
    name = word_of(ATOM, code.lift(atom))
    if text in classes.GETTERS and not is_called:
        with result.finished_when(thing.is_a(classes.GETTERS[text])):
            result.set(new_of(writer, BuiltinFunctionType, word, _none(writer)).word)
    if not is_called:
        writer.require(thing.is_a(INSTANCES | RECORD))
    finding = classes.place_to_look_up if is_called else classes.place_to_read
    place = about_class(writer, partial(finding, text), thing).bits
    with result.finished_when(place.is_under(thing.length)):
        result.set(thing.item(place))
    writer.require(place.equals(classes.ON_THE_INSTANCE) | place.equals(classes.ON_EITHER))
    with code.when(thing.is_a(INSTANCES)), result.finished_when((position := position_of(writer, thing, name)) >= 0):
        result.set(thing.value(position))
    writer.require(place.equals(classes.ON_EITHER))
    return result.finish(about_class(writer, lambda blank: (look_up if is_called else getattr)(blank, text), thing))


def set_attribute(atom: int, text: str, is_initialising: bool, writer: Writer, word: Word, value: Word) -> Word:
    thing = changing(writer, word, INSTANCES)
    writer.require(about_class(writer, partial(classes.is_settable, text, is_initialising), thing).bits.differs(0))
    put(mappings.set_default(writer, thing, word_of(ATOM, writer.code.lift(atom)), value), value)
    return _none(writer)


def build(kind: type | int, writer: Writer, *items: Word) -> Value:
    if kind is not set and kind is not dict:
        return new_of(writer, kind, *items, room=SMALL_ROOM * (kind is list)).address
    made = new(writer, kind, max(len(items), SMALL_ROOM))
    for place in range(0, len(items), 1 if kind is set else 2):
        if kind is set:
            mappings.add_member(writer, made, items[place])
        else:
            put(mappings.set_default(writer, made, *items[place : place + 2]), items[place + 1])
    return made.address


def _on(gives: int, write: Callable[..., Any], *takes: int) -> list[Case]:
    return case(gives, write, MUTABLE, *takes)


def _giving_none(write: Callable[..., Any], *takes: int) -> list[Case]:
    def written(writer: Writer, *words: Word) -> Word:
        write(writer, *words)
        return _none(writer)

    return _on(ATOM, written, *takes)


def _extreme(sign: int) -> list[Case]:
    return _on(VALUE, lambda w, word: word_at(sequences.extreme(w, for_ranking(w, word), sign)))


def _all(writer: Writer, word: Word) -> Value:
    items = in_any_order(writer, word)
    return sequences.count_true(writer, items).equals(items.length)


def _set_default(writer: Writer, word: Word, key: Word, value: Word) -> Word:
    return word_at(mappings.set_default(writer, changing(writer, word, DICTS), key, value))


def _sort_by(writer: Writer, items: Word, keys: Word, is_falling: Word) -> Value:
    return sequences.sorted_by(writer, object_in(writer, items, LIST), object_in(writer, keys, LIST), is_falling.bits)


_SEARCHED = TUPLE | LIST | DEQUES

#: By operation, library function or ".method". A call with keywords has a tuple of its name and theirs.
CASES: dict[Any, Sequence[Case]] = {
    **dict.fromkeys(("len", len), _on(INT, _length)),
    **dict.fromkeys(("truth", bool), _on(BOOL, _truth)),
    **dict.fromkeys(("to_tuple", tuple), _on(OWNED, partial(_as, tuple))),
    **{test: _on(BOOL, partial(_comparison, test), MUTABLE) for test in ("eq", "ne", "lt", "le", "gt", "ge")},
    "not": _on(BOOL, lambda w, word: ~_truth(w, word)),
    "is": _on(BOOL, _is_same, MUTABLE),
    "in": case(BOOL, _contains, ANY, MUTABLE),
    "getitem": _on(VALUE, _get, ANY),
    "setitem": _on(ATOM, _set, ANY, ANY),
    "delitem": _on(ATOM, _set, ANY),
    "append": _on(ATOM, partial(_append, types=LIST), ANY),
    "has_item": _on(BOOL, _has_item, INT),
    "item_at": _on(VALUE, _item_at, INT),
    "any_order": _on(OWNED, lambda w, word, _: _in_fixed_order(w, word).bits, ANY),
    "choice_size": _on(INT, _choice_size),
    "deck": _on(OWNED, lambda w, word: changing(w, word, LIST).address),
    # Sorting on the way only serves exploring.
    "keep_sorted": _giving_none(lambda w, word: None),
    "sort_by": _on(OWNED, _sort_by, MUTABLE, WHOLE),
    "add": _on(OWNED, _concatenate, MUTABLE),
    "iadd": _on(OWNED, _add_in_place, MUTABLE),
    "mul": _on(OWNED, _repeat, WHOLE),
    "or": _on(OWNED, _union, MUTABLE),
    "ior": _on(OWNED, lambda w, left, right: _update(w, left, object_in(w, right, SET).word), MUTABLE),
    "and": _on(OWNED, partial(_sifted, 1), MUTABLE),
    "sub": _on(OWNED, partial(_sifted, 0), MUTABLE),
    list: case(OWNED, partial(_as, list), ITERABLE),
    deque: case(OWNED, partial(_as, deque), ITERABLE),
    set: case(OWNED, _new_set, ITERABLE),
    Counter: _on(OWNED, _counter),
    dict: _on(OWNED, lambda w, word: sequences.copy_of(w, object_in(w, word, DICT)).address),
    sorted: _on(OWNED, _sorted),
    (sorted, "reverse"): _on(OWNED, _sorted, WHOLE),
    sum: _on(INT, lambda w, word: sequences.total(w, in_any_order(w, word))),
    any: _on(BOOL, lambda w, word: sequences.count_true(w, in_any_order(w, word)).differs(0)),
    all: _on(BOOL, _all),
    min: _extreme(-1),
    max: _extreme(1),
    ".append": _on(ATOM, _append, ANY),
    ".appendleft": _on(ATOM, lambda w, word, item: _insert(w, word, word_of(INT, w.code.lift(0)), item, DEQUE), ANY),
    ".insert": _on(ATOM, _insert, WHOLE, ANY),
    ".extend": _giving_none(_extend, ITERABLE),
    ".pop": [*_on(VALUE, _pop_last), *_on(VALUE, _pop, ANY), *_on(VALUE, _pop, ANY, ANY)],
    ".popleft": _on(VALUE, _pop_first),
    ".remove": _on(ATOM, _remove, ANY),
    ".clear": _on(ATOM, _clear),
    ".copy": _on(OWNED, lambda w, word: sequences.copy_of(w, object_in(w, word, COLLECTIONS & ~TUPLES)).address),
    ".reverse": _giving_none(lambda w, word: sequences.reverse(changing(w, word, LIST))),
    ".sort": _on(ATOM, _sort),
    (".sort", "reverse"): _on(ATOM, _sort, WHOLE),
    ".count": _on(INT, lambda w, word, item: sequences.count_of(w, object_in(w, word, _SEARCHED), item), ANY),
    ".index": _on(INT, lambda w, word, item: _found(w, position_of(w, object_in(w, word, _SEARCHED), item)), ANY),
    ".add": _giving_none(lambda w, word, item: mappings.add_member(w, changing(w, word, SET), item), ANY),
    ".discard": _on(ATOM, _discard, ANY),
    ".update": _giving_none(_update, ITERABLE),
    ".get": [*_on(VALUE, _get_or, ANY), *_on(VALUE, _get_or, ANY, ANY)],
    ".setdefault": _on(VALUE, _set_default, ANY, ANY),
    ".most_common": [*_on(OWNED, _most_common), *_on(OWNED, _most_common, INT)],
    **{
        name: _on(OWNED, partial(_view, kind))
        for name, kind in zip((".keys", ".values", ".items"), heap.VIEWS, strict=True)
    },
}
