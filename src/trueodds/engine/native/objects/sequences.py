"""Lists, tuples and deques, and what reads any collection from end to end."""

from __future__ import annotations

from typing import Any

from trueodds.engine.native.assembly import Value
from trueodds.engine.native.objects import layout
from trueodds.engine.native.objects.asking import consult
from trueodds.engine.native.objects.comparing import equal, order
from trueodds.engine.native.objects.layout import (
    COLLECTIONS,
    DICTS,
    HALF_BYTES,
    ITEM_BYTES,
    SEQUENCES,
    SET,
    VIEWS,
    WITH_VALUES,
    Field,
    Object,
    put,
    word_at,
)
from trueodds.engine.native.objects.memory import allocate, copy_bytes, make_room, new, new_of
from trueodds.engine.native.objects.routines import Writer, routine
from trueodds.engine.native.words import ATOM, FIXED, INT, OWNED, UNBOUND_BITS, WHOLE, Word

_MOST_RANKED = 24
_LONGEST_RANGE = 100_000


def _as_tuple(value: Any) -> tuple[Any, ...] | None:
    return tuple(value) if type(value) in (range, str) and len(value) <= _LONGEST_RANGE else None


def item_of_view(writer: Writer, view: Object, position: Value) -> Word:
    code, source = writer.code, Object(view.item(0).bits)
    spot = code.variable(view.is_a(layout.VALUES).choose(source.spot(position, Field.VALUES), source.spot(position)))
    with code.when(view.is_a(layout.PAIRS)):
        pair = new_of(writer, tuple, source.item(position), source.value(position))
        put(held := allocate(writer, ITEM_BYTES), pair.word)
        spot.set(held)
    return word_at(spot.get())


@routine
def _listed(writer: Writer, word: Word) -> Value:
    code, thing = writer.code, Object(word.bits)
    with code.when(word.tag.differs(OWNED)):
        writer.require(word.is_in(ATOM | FIXED))
        writer.require((items := consult(writer, _as_tuple, word, has_objects=False)).tag.equals(OWNED))
        code.give(items.bits)
    with code.when(thing.is_a(COLLECTIONS)):
        code.give(thing.address)
    writer.require(thing.is_a(VIEWS))
    made = new(writer, list, length := Object(thing.item(0).bits).length)
    with code.each(0, length) as position:
        put(made.spot(position), item_of_view(writer, thing, position))
    made[Field.LENGTH] = length
    return made.address


def in_any_order(writer: Writer, word: Word) -> Object:
    """An object whose items are those that a loop over the value would give. It may be the value itself."""
    return Object(_listed(writer, word))


def listed(writer: Writer, word: Word) -> Object:
    writer.require(~(items := in_any_order(writer, word)).is_a(SET))
    return items


def for_ranking(writer: Writer, word: Word) -> Object:
    """For a function that sees the order of the items only if they tie."""
    with writer.code.when((items := in_any_order(writer, word)).is_a(SET)):
        tags = _tags(writer, items)
        writer.require(tags.equals(INT) | tags.equals(ATOM) | tags.equals(0))
    return items


@routine
def _tags(writer: Writer, items: Object) -> Value:
    found = writer.code.variable(0)
    with items.each() as (_, item):
        found.set(found.get() | item.tag)
    return found.get()


@routine
def _taken(writer: Writer, blank: Value, items: Object, start: Value, count: Value, step: Value) -> Value:
    made = new(writer, blank, count + 2)
    made[Field.LENGTH], target, source = count, made[Field.ITEMS], items.spot(start)
    with writer.code.when(step.equals(1)):
        copy_bytes(target, source, count * ITEM_BYTES)
        writer.code.give(made.address)
    with writer.code.each(0, count) as position:
        put(target + position * ITEM_BYTES, word_at(source + position * step * ITEM_BYTES))
    return made.address


def taken(writer: Writer, kind: type | Value, items: Object, *part: Value) -> Object:
    """A new sequence of all the items, or of those with a start, a count and a step."""
    blank = writer.blank(kind) if isinstance(kind, type) else kind
    return Object(_taken(writer, blank, items, *(part or (0, items.length, 1))))


def copy_of(writer: Writer, thing: Object) -> Object:
    made = taken(writer, thing[Field.CLASS], thing)
    with writer.code.when(thing.is_a(WITH_VALUES)):
        copy_bytes(made[Field.VALUES], thing[Field.VALUES], thing.length * ITEM_BYTES)
    return made


@routine
def open_gap(writer: Writer, items: Object, start: Value, removed: Value, added: Value) -> Value:
    """Replaces some items with room for others, and gives its address."""
    code, length = writer.code, items.length
    make_room(writer, items, length - removed + added)
    with code.when(is_from_front := start.equals(0) & added.equals(0)):
        items[Field.ITEMS] = items.spot(removed)
        items[Field.ROOM] -= removed
    with code.when(~is_from_front & (start + removed < length)):
        copy_bytes(items.spot(start + added), items.spot(start + removed), (length - start - removed) * ITEM_BYTES)
    items[Field.LENGTH] = length - removed + added
    items[Field.VERSION] += 1
    return items.spot(start)


@routine
def splice(writer: Writer, items: Object, start: Value, removed: Value, others: Object) -> int:
    writer.require(items.address.differs(others.address))
    copy_bytes(open_gap(writer, items, start, removed, others.length), others[Field.ITEMS], others.length * ITEM_BYTES)
    return 0


@routine
def repeated(writer: Writer, blank: Value, items: Object, times: Value) -> Value:
    writer.require(times.is_under(HALF_BYTES))
    made, size = new(writer, blank, items.length * times), items.length * ITEM_BYTES
    with writer.code.each(0, times) as time:
        copy_bytes(made[Field.ITEMS] + time * size, items[Field.ITEMS], size)
    made[Field.LENGTH] = items.length * times
    return made.address


@routine
def total(writer: Writer, items: Object) -> Value:
    result, is_spoiled = writer.code.variable(0), writer.code.variable(0)
    with items.each() as (_, item):
        added, overflowed = result.get().checked("add", item.bits)
        result.set(added)
        is_spoiled.set(is_spoiled.get() | (item.tag & ~WHOLE) | overflowed.widened())
    writer.require(is_spoiled.get().equals(0))
    return result.get()


@routine
def count_of(writer: Writer, items: Object, wanted: Word) -> Value:
    found = writer.code.variable(0)
    with items.each() as (_, item):
        found.add(equal(writer, item, wanted).widened())
    return found.get()


@routine
def count_true(writer: Writer, items: Object) -> Value:
    found = writer.code.variable(0)
    with items.each() as (_, item):
        writer.require(item.is_in(WHOLE | ATOM))
        found.add(item.bits.is_under(item.is_in(ATOM).choose(UNBOUND_BITS, 1)).widened() ^ 1)
    return found.get()


@routine
def extreme(writer: Writer, items: Object, sign: Value) -> Value:
    """The address of the first item that is least, for -1, or greatest."""
    writer.require(items.length > 0)
    best = writer.code.variable(first := items[Field.ITEMS])
    with writer.code.each(1, items.length) as position:
        spot = first + position * ITEM_BYTES
        best.set(order(writer, word_at(spot), word_at(best.get())).equals(sign).choose(spot, best.get()))
    return best.get()


def _rank(writer: Writer, made: Object, items: Object, keys: Value, sign: Value) -> None:
    """For a few integers, counting those that come earlier takes no branch that could be mispredicted."""
    code, flip = writer.code, sign.shifted_down(63)
    with items.each() as (position, item):
        own, rank = keys[position * 2 + 1] ^ flip, code.variable(0)
        with code.each(0, items.length) as place:
            other = keys[place * 2 + 1] ^ flip
            rank.add(((other < own) | (other.equals(own) & (place < position))).widened())
        put(made.spot(rank.get()), item)


def _merge_sort(writer: Writer, made: Object, items: Object, keys: Value, sign: Value) -> None:
    code, count = writer.code, items.length
    source, target, width = (
        code.variable(allocate(writer, count * 8)),
        code.variable(allocate(writer, count * 8)),
        code.variable(1),
    )
    with code.each(0, count) as position:
        source.get()[position] = position
    with code.loop() as done:
        code.leave_if(width.get() >= count, done)
        with code.each(0, (count - 1) // (width.get() * 2) + 1) as run:
            start = run * width.get() * 2
            middle, end = (code.call("llvm.smin.i64", start + width.get() * runs, count) for runs in (1, 2))
            left, right = code.variable(start), code.variable(middle)
            with code.each(start, end) as position:
                takes_right = code.variable(left.get().equals(middle).widened())
                with code.when((left.get() < middle) & (right.get() < end)):
                    one, other = (word_at(keys + source.get()[side.get()] * ITEM_BYTES) for side in (left, right))
                    takes_right.set(order(writer, one, other).equals(sign).widened())
                target.get()[position] = source.get()[takes_right.get().differs(0).choose(right.get(), left.get())]
                left.add(takes_right.get() ^ 1)
                right.add(takes_right.get())
        merged = target.get()
        target.set(source.get())
        source.set(merged)
        width.set(width.get() * 2)
    with code.each(0, count) as position:
        put(made.spot(position), items.item(source.get()[position]))


@routine
def sorted_by(writer: Writer, items: Object, keys: Object, is_falling: Value) -> Value:
    """A new list. Items that tie stay in their order."""
    code, sign = writer.code, is_falling.differs(0).choose(-1, 1)
    writer.require(items.length.equals(keys.length))
    made = new(writer, list, items.length)
    made[Field.LENGTH] = items.length
    with code.when((items.length <= _MOST_RANKED) & (_tags(writer, keys) & ~WHOLE).equals(0)):
        _rank(writer, made, items, keys[Field.ITEMS], sign)
        code.give(made.address)
    _merge_sort(writer, made, items, keys[Field.ITEMS], sign)
    return made.address


def reverse(items: Object) -> None:
    with items.address.code.each(0, items.length >> 1) as position:
        swap(items[Field.ITEMS], position, items.length - 1 - position)


def swap(items: Value, one: Value, other: Value) -> None:
    first, second = items + one * ITEM_BYTES, items + other * ITEM_BYTES
    held = word_at(first)
    put(first, word_at(second))
    put(second, held)


@routine
def start_loop(writer: Writer, thing: Object) -> Value:
    """For a mapping, a view or a deque: a view that knows the version of what it shows."""
    source, blank = writer.code.variable(thing.address), writer.code.variable(writer.blank(type({}.keys())))
    writer.require(thing.is_a(VIEWS | DICTS | SEQUENCES))
    with writer.code.when(thing.is_a(VIEWS)):
        source.set(thing.item(0).bits)
        blank.set(thing[Field.CLASS])
    shown = Object(source.get())
    return new_of(writer, blank.get(), shown.word, Word(INT, writer.code.lift(INT), shown[Field.VERSION])).address
