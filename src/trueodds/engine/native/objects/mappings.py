"""Dicts and sets. Their keys lie in the order of insertion, and a large one gets a hash table of their positions."""

from __future__ import annotations

from enum import IntEnum

from trueodds.engine.native.assembly import Value
from trueodds.engine.native.memo import GOLDEN
from trueodds.engine.native.objects import classes
from trueodds.engine.native.objects.asking import consult, copied_in
from trueodds.engine.native.objects.comparing import DEEPEST, equal, position_of
from trueodds.engine.native.objects.layout import (
    COUNTER,
    DEFAULT_DICT,
    FROZEN,
    ITEM_BYTES,
    PLAIN,
    SET,
    TUPLES,
    Field,
    Object,
    put,
)
from trueodds.engine.native.objects.memory import SMALL_ROOM, allocate, copy_bytes, make_room, new
from trueodds.engine.native.objects.routines import Writer, routine
from trueodds.engine.native.words import ATOM, INT, OWNED, WHOLE, Word, word_of

#: A hash table's first words. Each of its slots is a position plus 1, in 32 bits. One that is stale does no harm.
_Table = IntEnum("_Table", "SHIFT FREE SLOTS", start=0)
#: In place of a hash, or of a table: a key may equal one of another type, as 2.0 does, and must be compared with each.
_ODD = 1
_MOST_SCANNED = 8
_LARGEST_FROZEN = 64


@routine
def _hash_in_full(writer: Writer, key: Word, depth: Value) -> Value | int:
    code = writer.code
    with code.when(key.tag.equals(OWNED)):
        with code.when((thing := Object(key.bits)).is_a(TUPLES)):
            writer.require(depth < DEEPEST)
            mixed, odd = code.variable(thing.length), code.variable(0)
            with thing.each() as (_, item):
                odd.set(odd.get() | ((own := _hash(writer, item, depth + 1)) & _ODD))
                mixed.set(((mixed.get() >> 29) ^ mixed.get() ^ own) * GOLDEN)
            code.give(odd.get().differs(0).choose(_ODD, mixed.get() & ~_ODD | 2))
        # Its address changes as it is collected.
        with code.when(thing.is_a(PLAIN)):
            code.give(_ODD)
    writer.require(consult(writer, classes.is_fixed_key, key).bits.differs(0))
    return _ODD


def _hash(writer: Writer, key: Word, depth: Value | int = 0) -> Value:
    result = writer.code.variable((key.bits * GOLDEN) & ~_ODD)
    with writer.code.when(~key.is_in(WHOLE | ATOM), rarely=True):
        result.set(_hash_in_full(writer, key, depth))
    return result.get()


def _slots(table: Value) -> Value:
    return table + 8 * _Table.SLOTS


def _next(table: Value, slot: Value) -> Value:
    return (slot + 1) & (table.code.lift(-1) >> table[_Table.SHIFT])


def _note(writer: Writer, table: Value, hashed: Value, position: Value) -> None:
    code = writer.code
    slot = code.variable(hashed >> table[_Table.SHIFT])
    with code.loop() as free:
        code.leave_if(_slots(table).half_word(slot.get()).equals(0), free)
        slot.set(_next(table, slot.get()))
    _slots(table).store(slot.get(), position + 1, "i32")
    table[_Table.FREE] -= 1


@routine
def _make_table(writer: Writer, mapping: Object) -> Value:
    code, shift = writer.code, mapping.length.leading_zeros() - 3
    count = (code.lift(-1) >> shift) + 1
    table = allocate(writer, count * 4 + 8 * _Table.SLOTS)
    zero, is_volatile = Value(code, "0", "i8"), Value(code, "false", "i1")
    code.call("llvm.memset.p0.i64", _slots(table).cast("inttoptr", "ptr"), zero, count * 4, is_volatile, result="void")
    table[_Table.SHIFT], table[_Table.FREE] = shift, count >> 1
    with mapping.each() as (position, key):
        with code.when((hashed := _hash(writer, key)).equals(_ODD)):
            code.give(_ODD)
        _note(writer, table, hashed, position)
    return table


@routine
def find(writer: Writer, mapping: Object, key: Word) -> Value:
    """The key's position, or -1."""
    code, hashed = writer.code, _hash(writer, key)
    with code.when((mapping.length > _MOST_SCANNED) & mapping[Field.INDEX].equals(0), rarely=True):
        with code.when(~mapping.is_a(FROZEN)):
            mapping[Field.INDEX] = _make_table(writer, mapping)
        # Python's answers about a constant are found by hash.
        writer.require(mapping[Field.INDEX].differs(0) | (mapping.length <= _LARGEST_FROZEN))
    with code.when(((table := mapping[Field.INDEX]) > _ODD) & hashed.differs(_ODD)):
        slot = code.variable(hashed >> table[_Table.SHIFT])
        with code.loop():
            with code.when((position := _slots(table).half_word(slot.get()) - 1) < 0):
                code.give(-1)
            with code.when(position < mapping.length), code.when(equal(writer, mapping.item(position), key)):
                code.give(position)
            slot.set(_next(table, slot.get()))
    return position_of(writer, mapping, key)


def _keep_table(writer: Writer, mapping: Object, hashed: Value, position: Value) -> None:
    with writer.code.when((table := mapping[Field.INDEX]) > _ODD):
        with writer.code.when(is_spent := hashed.equals(_ODD) | table[_Table.FREE].equals(0), rarely=True):
            mapping[Field.INDEX] = 0
        with writer.code.when(~is_spent):
            _note(writer, table, hashed, position)


@routine
def add_key(writer: Writer, mapping: Object, key: Word) -> Value:
    """For one that is new. Gives its position, where the caller must put a value at once."""
    hashed, position = _hash(writer, key), mapping.length
    make_room(writer, mapping, position + 1)
    put(mapping.spot(position), key)
    mapping[Field.LENGTH] = position + 1
    mapping[Field.VERSION] += 1
    _keep_table(writer, mapping, hashed, position)
    return position


def _add_with(writer: Writer, mapping: Object, key: Word, value: Word) -> Value:
    put(mapping.spot(position := add_key(writer, mapping, key), Field.VALUES), value)
    return position


@routine
def add_member(writer: Writer, members: Object, item: Word) -> int:
    with writer.code.when(find(writer, members, item) < 0):
        add_key(writer, members, item)
    return 0


@routine
def add_members(writer: Writer, members: Object, items: Object) -> Value:
    with items.each() as (_, item):
        add_member(writer, members, item)
    return members.address


@routine
def set_default(writer: Writer, mapping: Object, key: Word, value: Word) -> Value:
    """Gives the address of the key's value."""
    position = writer.code.variable(find(writer, mapping, key))
    with writer.code.when(position.get() < 0):
        position.set(_add_with(writer, mapping, key, value))
    return mapping.spot(position.get(), Field.VALUES)


@routine
def look_up(writer: Writer, mapping: Object, key: Word) -> Value:
    """`mapping[key]`, as the address of the value."""
    code, position = writer.code, find(writer, mapping, key)
    with code.when(position >= 0):
        code.give(mapping.spot(position, Field.VALUES))
    with code.when(mapping.is_a(COUNTER)):
        put(zero := allocate(writer, ITEM_BYTES), word_of(INT, code.lift(0)))
        code.give(zero)
    writer.require(mapping[Field.TYPE].equals(DEFAULT_DICT))
    value = copied_in(writer, mapping[Field.CLASS][len(Field)])
    position = _add_with(writer, mapping, key, value)
    return mapping.spot(position, Field.VALUES)


@routine
def remove_at(writer: Writer, mapping: Object, position: Value) -> int:
    """In a set the last key fills the gap."""
    code, last = writer.code, mapping.length - 1
    with code.when((position < last) & mapping.is_a(SET)):
        hashed = _hash(writer, moved := mapping.item(last))
        put(mapping.spot(position), moved)
        _keep_table(writer, mapping, hashed, position)
    with code.when((position < last) & ~mapping.is_a(SET)):
        for part in (Field.ITEMS, Field.VALUES):
            copy_bytes(mapping.spot(position, part), mapping.spot(position + 1, part), (last - position) * ITEM_BYTES)
        mapping[Field.INDEX] = 0
    mapping[Field.LENGTH] = last
    mapping[Field.VERSION] += 1
    return 0


@routine
def counted(writer: Writer, items: Object, counter: Object) -> Value:
    """Into a Counter that is new."""
    with items.each() as (_, item):
        set_default(writer, counter, item, word_of(INT, writer.code.lift(0)))[1] += 1
    return counter.address


@routine
def sifted(writer: Writer, members: Object, others: Object, is_among: Value) -> Value:
    """A set of the members that are among the others, or of those that are not."""
    made = new(writer, set, members.length + SMALL_ROOM)
    with members.each() as (_, item), writer.code.when((find(writer, others, item) >= 0).widened().equals(is_among)):
        add_key(writer, made, item)
    return made.address


@routine
def is_subset(writer: Writer, members: Object, others: Object) -> int:
    with members.each() as (_, item), writer.code.when(find(writer, others, item) < 0):
        writer.code.give(0)
    return 1
