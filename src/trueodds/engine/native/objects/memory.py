"""Makes objects in a thread's arena, which each game starts afresh. In a long game, Cheney's copying collector runs."""

from __future__ import annotations

from collections.abc import Iterable

from trueodds.engine.native.assembly import Value, Variable
from trueodds.engine.native.objects.layout import (
    FIRST_HALF,
    FROZEN,
    HALF_BYTES,
    HEADER_BYTES,
    ITEM_BYTES,
    MOST_VISITED,
    WITH_VALUES,
    Arena,
    Field,
    Object,
    put,
    word_at,
)
from trueodds.engine.native.objects.routines import Writer, call, routine
from trueodds.engine.native.words import OWNED, Word

#: So much stays in the processor's cache.
_BYTES_BETWEEN_COLLECTIONS = 1 << 17
SMALL_ROOM = 8


def open_arena(writer: Writer, frame: Value) -> None:
    arena = writer.arena
    arena[Arena.FRAME], arena[Arena.VISITED] = frame, arena + (FIRST_HALF - 8 * MOST_VISITED)


def empty_arena(writer: Writer) -> None:
    arena, start = writer.arena, writer.arena + FIRST_HALF
    arena[Arena.TOP], arena[Arena.LIMIT] = start, start + _BYTES_BETWEEN_COLLECTIONS
    arena[Arena.END] = arena[Arena.OTHER] = start + HALF_BYTES


def allocate(writer: Writer, size: Value | int) -> Value:
    top = writer.arena[Arena.TOP]
    writer.require(~(writer.arena[Arena.END] - top).is_under(size))
    writer.arena[Arena.TOP] = top + size
    return top


def copy_bytes(target: Value, source: Value, size: Value | int) -> None:
    """They may overlap."""
    pointers, is_volatile = (
        (each.cast("inttoptr", "ptr") for each in (target, source)),
        Value(target.code, "false", "i1"),
    )
    target.code.call("llvm.memmove.p0.p0.i64", *pointers, size, is_volatile, result="void")


def _arrays(type: Value) -> Value:
    return (type & WITH_VALUES).differs(0).widened() + 1


def _write_header(thing: Object, type: Value, blank: Value, room: Value) -> None:
    thing[Field.TYPE], thing[Field.CLASS], thing[Field.ROOM] = type, blank, room
    thing[Field.ITEMS] = items = thing.address + HEADER_BYTES
    thing[Field.VALUES] = items + room * ITEM_BYTES
    thing[Field.LENGTH] = thing[Field.INDEX] = thing[Field.VERSION] = thing[Field.MARK] = 0


@routine
def _make(writer: Writer, blank: Object, room: Value) -> Value:
    type = blank[Field.TYPE] & ~FROZEN
    writer.require(room.is_under(HALF_BYTES))
    thing = Object(allocate(writer, room * _arrays(type) * ITEM_BYTES + HEADER_BYTES))
    _write_header(thing, type, blank.address, room)
    return thing.address


def new(writer: Writer, kind: type | Value | int, room: Value | int) -> Object:
    """An empty object of a built-in class, or of the class of a blank."""
    blank = writer.code.lift(writer.blank(kind) if isinstance(kind, type) else kind)
    return Object(_make(writer, Object(blank), room))


def new_of(writer: Writer, kind: type | Value | int, *items: Word, room: int = 0) -> Object:
    made = new(writer, kind, max(len(items), room))
    for position, item in enumerate(items):
        put(made.address + (HEADER_BYTES + position * ITEM_BYTES), item)
    made[Field.LENGTH] = len(items)
    return made


@routine
def _grow(writer: Writer, thing: Object, wanted: Value) -> int:
    room, size = wanted * 2 + SMALL_ROOM, thing.length * ITEM_BYTES
    items = allocate(writer, room * _arrays(thing[Field.TYPE]) * ITEM_BYTES)
    copy_bytes(items, thing[Field.ITEMS], size)
    with writer.code.when(thing.is_a(WITH_VALUES)):
        copy_bytes(items + room * ITEM_BYTES, thing[Field.VALUES], size)
    thing[Field.ITEMS], thing[Field.VALUES], thing[Field.ROOM] = items, items + room * ITEM_BYTES, room
    return 0


def make_room(writer: Writer, thing: Object, length: Value) -> None:
    with writer.code.when(length > thing[Field.ROOM], rarely=True):
        _grow(writer, thing, length)


def _moved(writer: Writer, word: Word) -> Value:
    """The bits of the value in the new half. An old object has no type any more, and the new address for its length."""
    code, old = writer.code, Object(word.bits)
    with code.when(word.tag.differs(OWNED)):
        code.give(word.bits)
    with code.when(old.is_a(FROZEN)):
        code.give(word.bits)
    with code.when((type := old[Field.TYPE]).differs(0)):
        made, length = Object(writer.arena[Arena.TOP]), old.length
        writer.arena[Arena.TOP] += length * _arrays(type) * ITEM_BYTES + HEADER_BYTES
        _write_header(made, type, old[Field.CLASS], length)
        made[Field.LENGTH], made[Field.VERSION] = length, old[Field.VERSION]
        copy_bytes(made[Field.ITEMS], old[Field.ITEMS], length * ITEM_BYTES)
        with code.when(old.is_a(WITH_VALUES)):
            copy_bytes(made[Field.VALUES], old[Field.VALUES], length * ITEM_BYTES)
        old[Field.TYPE], old[Field.LENGTH] = 0, made.address
    return old[Field.LENGTH]


def _swap_halves(writer: Writer) -> int:
    arena = writer.arena
    start, arena[Arena.OTHER] = arena[Arena.OTHER], arena[Arena.END] - HALF_BYTES
    arena[Arena.TOP], arena[Arena.END] = start, start + HALF_BYTES
    return 0


def _move_the_rest(writer: Writer) -> int:
    code, arena = writer.code, writer.arena
    scanned = code.variable(start := arena[Arena.END] - HALF_BYTES)
    with code.loop() as done:
        code.leave_if(scanned.get().equals(arena[Arena.TOP]), done)
        thing = Object(scanned.get())
        with code.each(0, count := thing.length * _arrays(thing[Field.TYPE])) as position:
            thing.spot(position)[1] = call(_moved, writer, word_at(thing.spot(position)))
        scanned.add(count * ITEM_BYTES + HEADER_BYTES)
    arena[Arena.LIMIT] = arena[Arena.TOP] * 2 - start + _BYTES_BETWEEN_COLLECTIONS
    return 0


def collect_if_due(writer: Writer, roots: Iterable[tuple[Variable, Variable]]) -> None:
    """The roots are the tag and the bits of each variable that is still needed. No object grows by moving."""
    with writer.code.when(writer.arena[Arena.LIMIT].is_under(writer.arena[Arena.TOP]), rarely=True):
        call(_swap_halves, writer)
        for tag, bits in roots:
            bits.set(call(_moved, writer, Word(OWNED, tag.get(), bits.get())))
        call(_move_the_rest, writer)
