"""The steps on packed lists, tuples and sets that become machine instructions. All others are left to Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from trueodds.engine.native.arithmetic import Case, Checks, position_in
from trueodds.engine.native.assembly import Value
from trueodds.engine.native.packing import FIRST_BIT, ITEMS, LONGEST, PACKED, ROOM, SET, SHAPE, TUPLE, Packed, shape_for
from trueodds.engine.native.words import (
    ATOM,
    BOOL,
    BORROWED,
    FIXED,
    INT,
    MUTABLE,
    NUMBER,
    OWNED,
    WHOLE,
    Word,
    word_of,
)

HOLDER, ITEM = FIXED | MUTABLE, WHOLE | ATOM


def is_sequence(word: Word) -> Value:
    return (word.bits < 0) & (word.bits & ITEMS).differs(SET)


def is_set(word: Word) -> Value:
    return (word.bits < 0) & (word.bits & ITEMS).equals(SET)


def _sequence(checks: Checks, word: Word) -> Packed:
    checks.require(is_sequence(word))
    return Packed(word.bits)


def _numbers(checks: Checks, word: Word) -> Packed:
    checks.require((word.bits < 0) & (word.bits & (2 << 5)).equals(0))
    return Packed(word.bits)


def _changed(checks: Checks, bits: Value) -> Value:
    """Gives None."""
    checks.change(bits)
    return bits.code.lift(0)


def _joined(checks: Checks, shape: Value, *parts: tuple[Packed, Value | int, Value]) -> Value:
    """A new sequence of the items of each part, from its start to its stop."""
    code, length = shape.code, shape.code.lift(0)
    for _, start, stop in parts:
        length += stop - start
    checks.require(length <= LONGEST)
    blank = Packed.blank(length, shape)
    bits, filled, union = code.variable(blank.bits), code.variable(0), code.variable(0)
    for source, start, stop in parts:
        with code.each(start, stop) as position:
            union.set(union.get() | (item := source[position]))
            bits.set(bits.get() | blank.placed(filled.get(), item))
            filled.add(1)
    checks.require(blank.holds(union.get()))
    return bits.get()


def build(shape: int, checks: Checks, *items: Word) -> Value:
    blank = Packed.blank(items[0].bits.code.lift(len(items)), shape_for(items[0].tag) | shape)
    bits = blank.bits
    for position, item in enumerate(items):
        checks.require(item.tag.equals(items[0].tag) & blank.holds(item.bits))
        bits |= blank.placed(position, item.bits)
    return bits


def _like(word: Word, bits: Value) -> Word:
    return Word(FIXED | OWNED, word.is_in(FIXED).choose(FIXED, OWNED), bits)


def _concatenate(checks: Checks, left: Word, right: Word) -> Word:
    first, second = _sequence(checks, left), _sequence(checks, right)
    is_alike = first.items.equals(second.items) | first.length.equals(0) | second.length.equals(0)
    checks.require(is_alike & ((left.bits ^ right.bits) & TUPLE).equals(0))
    return _like(
        left, _joined(checks, (left.bits | right.bits) & SHAPE, (first, 0, first.length), (second, 0, second.length))
    )


def _ends(part: slice, items: Packed) -> tuple[Value, Value]:
    def clamped(end: int) -> Value:
        inside = (items.length < min(abs(end), LONGEST)).choose(items.length, min(abs(end), LONGEST))
        return items.length - inside if end < 0 else inside

    start, stop = clamped(part.start or 0), clamped(LONGEST if part.stop is None else part.stop)
    return start, (stop < start).choose(start, stop)


def cut(part: slice, checks: Checks, word: Word) -> Word:
    items = _sequence(checks, word)
    return _like(word, _joined(checks, word.bits & SHAPE, (items, *_ends(part, items))))


def cut_out(part: slice, checks: Checks, word: Word) -> Value:
    start, stop = _ends(part, items := _sequence(checks, word))
    return _changed(checks, _joined(checks, items.items, (items, 0, start), (items, stop, items.length)))


def _get(checks: Checks, word: Word, index: Word) -> Word:
    items = _sequence(checks, word)
    return Word(ITEM, items.tag, items[position_in(items.length, checks, index)])


def _set(checks: Checks, word: Word, index: Word, item: Word) -> Value:
    items = _sequence(checks, word)
    position = position_in(items.length, checks, index)
    checks.require(items.tag.equals(item.tag) & items.holds(item.bits))
    return _changed(checks, word.bits ^ items.placed(position, items[position] ^ item.bits))


def _append(checks: Checks, word: Word, item: Word) -> Value:
    return _changed(checks, _concatenate(checks, word, word_of(OWNED, build(0, checks, item))).bits)


def extended(checks: Checks, word: Word, more: Word) -> Word:
    _sequence(checks, more)
    checks.change(joined := _concatenate(checks, word, more._replace(bits=more.bits & ~TUPLE)).bits)
    return word._replace(bits=joined)


def _extend(checks: Checks, word: Word, more: Word) -> Value:
    extended(checks, word, more)
    return word.bits.code.lift(0)


def _insert(checks: Checks, word: Word, index: Word, item: Word) -> Value:
    items, new = _sequence(checks, word), Packed(build(0, checks, item))
    checks.require((items.items.equals(new.items) | items.length.equals(0)) & ~items.length.is_under(index.bits))
    parts = (items, 0, index.bits), (new, 0, new.length), (items, index.bits, items.length)
    return _changed(checks, _joined(checks, new.items, *parts))


def _one_less(checks: Checks, counts: Word, kind: Word) -> Value:
    """The count is above 0."""
    return counts.bits - _sequence(checks, counts).placed(kind.bits, kind.bits.code.lift(1))


def _without(checks: Checks, items: Packed, position: Value) -> Value:
    return _changed(checks, _joined(checks, items.items, (items, 0, position), (items, position + 1, items.length)))


def _pop(checks: Checks, word: Word, index: Word | None = None) -> Word:
    items = _sequence(checks, word)
    position = position_in(items.length, checks, index or word_of(INT, word.bits.code.lift(-1)))
    _without(checks, items, position)
    return Word(ITEM, items.tag, items[position])


def _matches(checks: Checks, word: Word, item: Word) -> Value:
    """A bit for each position that holds an equal item."""
    items, found = _sequence(checks, word), word.bits.code.variable(0)
    with items.each() as (position, own):
        found.set(found.get() | (own.equals(item.bits).widened() << position))
    return (items.tag.equals(ATOM) ^ item.is_in(ATOM)).choose(0, found.get())


def _index(checks: Checks, word: Word, item: Word) -> Value:
    found = _matches(checks, word, item)
    checks.require(found.differs(0))
    return ((found - 1) & ~found).ones()


def _member(checks: Checks, word: Word, item: Word) -> Value:
    """The bit that stands for the item in the set."""
    is_alike = (word.bits & TUPLE).differs(0) ^ item.is_in(INT)
    checks.require(is_set(word) & ~item.is_in(BOOL) & item.bits.is_under(ROOM) & (is_alike | _size(word).equals(0)))
    return item.bits.code.lift(1 << FIRST_BIT) << item.bits


def _add(checks: Checks, word: Word, item: Word) -> Value:
    return _changed(checks, word.bits | _member(checks, word, item) | item.is_in(ATOM).choose(TUPLE, 0))


def _discard(checks: Checks, word: Word, item: Word) -> Value:
    bits = word.bits & ~_member(checks, word, item)
    return _changed(checks, (bits >> FIRST_BIT).ones().equals(1).choose(bits & ~TUPLE, bits))


def _contains(checks: Checks, item: Word, word: Word) -> Value:
    code = word.bits.code
    found = code.variable()
    with code.when(is_set(word)):
        found.set(word.bits & _member(checks, word, item))
    with code.when(~is_set(word)):
        found.set(_matches(checks, word, item))
    return found.get().differs(0)


def _size(word: Word) -> Value:
    return is_set(word).choose((word.bits >> FIRST_BIT).ones() - 1, word.bits & LONGEST)


def _length(checks: Checks, word: Word) -> Value:
    checks.require(word.bits < 0)
    return _size(word)


def _filled_length(checks: Checks, word: Word) -> Value:
    length = _sequence(checks, word).length
    checks.require(length > 0)
    return length


def _equals(checks: Checks, left: Word, right: Word) -> Value:
    checks.require(((left.bits & right.bits) < 0) & ((left.bits ^ right.bits) & SHAPE).equals(0))
    return left.bits.equals(right.bits)


def _count_true(checks: Checks, word: Word) -> Value:
    return _numbers(checks, word).fold(0, lambda count, item: count + item.differs(0).widened())


def _total(checks: Checks, word: Word) -> Value:
    return _numbers(checks, word).fold(0, Value.__add__)


def _extreme(test: str, checks: Checks, word: Word) -> Word:
    _filled_length(checks, word)
    items = _numbers(checks, word)
    best = items.fold(items[word.bits.code.lift(0)], lambda best, item: item.apply(test, best, "i1").choose(item, best))
    return Word(WHOLE, items.tag, best)


def _sorted(checks: Checks, word: Word) -> Value:
    return _in_order(_numbers(checks, word))


def _in_order(items: Packed) -> Value:
    code = items.bits.code
    bits = code.variable(Packed.blank(items.length, items.items).bits)
    with items.each() as (position, item):
        rank = code.variable(0)
        with items.each() as (place, other):
            rank.add((other < item + (place < position).widened()).widened())
        bits.set(bits.get() | items.placed(rank.get(), item))
    return bits.get()


def _keep_sorted(checks: Checks, word: Word) -> Value:
    checks.require((word.bits & ITEMS).equals(0))
    return _changed(checks, _sorted(checks, word))


def _clear(checks: Checks, word: Word) -> Value:
    _sequence(checks, word)
    return _changed(checks, word.bits.code.lift(PACKED))


def _take_all(checks: Checks, word: Word) -> Value:
    taken = _in_order(_sequence(checks, word)) | TUPLE
    _clear(checks, word)
    return taken


def _walked(checks: Checks, word: Word) -> Word:
    _sequence(checks, word)
    return Word(FIXED | BORROWED, word.is_in(FIXED).choose(FIXED, BORROWED), word.bits)


def unpacked(count: int, checks: Checks, word: Word) -> Value:
    checks.require(_sequence(checks, word).length.equals(count))
    return word.bits | TUPLE


def weights(checks: Checks, word: Word, count: Word) -> Value:
    checks.require(
        (_total(checks, word) > 0) & (word.bits & (ITEMS | LONGEST)).equals(count.bits) & (count.bits <= LONGEST)
    )
    return word.bits | TUPLE


def typical(word: Word) -> Word:
    """One word for all the numbers or packed values of a type, so that Python is asked about the type only once."""
    empty = is_set(word).choose(SET, word.bits & TUPLE) | PACKED
    bits = (word.is_in(HOLDER) & (word.bits < 0)).choose(empty, word.bits)
    return word._replace(bits=word.is_in(NUMBER).choose(0, bits))


def case(gives: int, write: Callable[..., Value | Word], *takes: int) -> list[Case]:
    return [Case(takes, gives, write, is_sure=False)]


def _method(gives: int, write: Callable[..., Value | Word], *takes: int) -> list[Case]:
    return case(gives, write, MUTABLE, *takes)


_AS_TUPLE = case(FIXED, lambda checks, word: _sequence(checks, word).bits | TUPLE, HOLDER)
_IS_FILLED = case(BOOL, lambda checks, word: _length(checks, word).differs(0), HOLDER)

#: By operation, library function or ".method".
CASES: dict[Any, Sequence[Case]] = {
    **dict.fromkeys(("getitem", "item_at"), case(ITEM, _get, HOLDER, WHOLE)),
    **dict.fromkeys(("len", len), case(INT, _length, HOLDER)),
    **dict.fromkeys(("append", ".append"), _method(ATOM, _append, ITEM)),
    **dict.fromkeys(("to_tuple", tuple), _AS_TUPLE),
    **dict.fromkeys(("truth", bool), _IS_FILLED),
    "not": case(BOOL, lambda checks, word: _length(checks, word).equals(0), HOLDER),
    **dict.fromkeys(("put", ".insert"), _method(ATOM, _insert, WHOLE, ITEM)),
    "deck": _method(FIXED | BORROWED, _walked),
    "are_plain": _method(BOOL, lambda checks, word: _sequence(checks, word).length >= 0),
    "take_all": _method(FIXED, _take_all),
    ".clear": _method(ATOM, _clear),
    ".extend": _method(ATOM, _extend, HOLDER),
    "one_less": case(FIXED, _one_less, FIXED, INT),
    "setitem": _method(ATOM, _set, WHOLE, ITEM),
    "has_item": case(BOOL, lambda checks, word, index: index.bits < _sequence(checks, word).length, HOLDER, INT),
    "iterable": case(FIXED | BORROWED, _walked, HOLDER),
    "choice_size": case(INT, _filled_length, HOLDER),
    "in": case(BOOL, _contains, ITEM, HOLDER),
    "eq": case(BOOL, _equals, HOLDER, HOLDER),
    "ne": case(BOOL, lambda checks, left, right: ~_equals(checks, left, right), HOLDER, HOLDER),
    "add": case(FIXED | OWNED, _concatenate, HOLDER, HOLDER),
    "iadd": case(FIXED | OWNED, _concatenate, FIXED, FIXED),
    "keep_sorted": _method(ATOM, _keep_sorted),
    list: case(OWNED, lambda checks, word: _sequence(checks, word).bits & ~TUPLE, HOLDER),
    sorted: case(OWNED, _sorted, HOLDER),
    sum: case(INT, _total, HOLDER),
    any: case(BOOL, lambda checks, word: _count_true(checks, word).differs(0), HOLDER),
    all: case(BOOL, lambda checks, word: _count_true(checks, word).equals(word.bits & LONGEST), HOLDER),
    min: case(WHOLE, partial(_extreme, "icmp slt"), HOLDER),
    max: case(WHOLE, partial(_extreme, "icmp sgt"), HOLDER),
    ".pop": [*_method(ITEM, _pop), *_method(ITEM, _pop, WHOLE)],
    ".remove": _method(
        ATOM, lambda checks, word, item: _without(checks, Packed(word.bits), _index(checks, word, item)), ITEM
    ),
    ".sort": _method(ATOM, lambda checks, word: _changed(checks, _sorted(checks, word))),
    ".count": case(INT, lambda checks, word, item: _matches(checks, word, item).ones(), HOLDER, ITEM),
    ".index": case(INT, _index, HOLDER, ITEM),
    ".add": _method(ATOM, _add, ITEM),
    ".discard": _method(ATOM, _discard, ITEM),
}
