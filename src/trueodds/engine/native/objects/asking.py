"""Asks Python about objects. An answer is remembered by a fingerprint of all that the operands lead to.

The fingerprint has 128 bits, and shows which objects are the same. So whatever Python did to its copies, and whichever
of them it gave back, the answer's image does to any others with that fingerprint.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from trueodds.engine.native import memo
from trueodds.engine.native.assembly import Value
from trueodds.engine.native.memo import Answer, Oracle, Site
from trueodds.engine.native.objects.images import Image, Imaging, ObjectInterner, Reading, words_at
from trueodds.engine.native.objects.layout import (
    FROZEN,
    ITEM_BYTES,
    MOST_VISITED,
    TUPLES,
    VALUE,
    WITH_VALUES,
    Arena,
    Field,
    Object,
    put,
    word_at,
)
from trueodds.engine.native.objects.memory import allocate, copy_bytes
from trueodds.engine.native.objects.routines import DECLINED, Writer, call, routine
from trueodds.engine.native.words import BORROWED, INT, OWNED, Word, word_of
from trueodds.engine.unsupported import UnsupportedError
from trueodds.program.ir import Const, Register

#: For each half of a fingerprint, two constants of wyhash.
_MIXERS = {
    Arena.HASH: (0x2D358DCCAA6C78A5, 0x8BB84B93962EACC9),
    Arena.SECOND_HASH: (0x4B33A62ED433D4A3, 0x4D5A2DA51DE1AA47),
}
#: What it costs to copy them out and back, in draws of the Python engine.
_DRAWS_PER_OBJECT, _DRAWS_PER_ITEM = 50, 4
#: These stand in the place of a tag.
_AN_OBJECT, _MET_BEFORE = 1 << 8, 1 << 9


class ObjectOracle(Oracle):
    """In a key, an object in the arena is BORROWED, and its bits are its place among those visited."""

    interner: ObjectInterner

    def _work_out(self, site: Site, key: tuple[int, ...], context: int) -> Answer:
        registers, arena = site.registers, words_at(context, len(Arena))
        words = [
            (OWNED, words_at(arena[Arena.VISITED] + 8 * bits, 1)[0]) if tag == BORROWED else (tag, bits)
            for tag, bits in memo.words_of(key, len(registers) + site.more_words)[: len(registers)]
        ]
        try:
            found, read = Reading(self.interner, arena[Arena.FIRST_MARK]).read(words)
            self.cost += sum(_DRAWS_PER_OBJECT + _DRAWS_PER_ITEM * len(each.parts) for each in read)
            values = dict(zip(registers, found, strict=True))
            result = site.function(*(each.value if isinstance(each, Const) else values[each] for each in site.operands))
            memo.require_short(result)
            imaging, is_constant = Imaging(self.interner, read), self.interner.is_constant(result)
            tag, bits = self.interner.encode(result) if is_constant else (OWNED, 0)
            memo.require_tag(site, tag, result)
            return tag, bits, 0 if is_constant and not imaging.changed() else imaging.finish(result), 0
        except UnsupportedError as objection:
            objection.span = objection.span or site.span
            raise


def _mix(writer: Writer, tag: Value | int, bits: Value) -> None:
    for half, (first, second) in _MIXERS.items():
        high, low = ((writer.arena[half] + first) ^ bits).wide_product(writer.code.lift(tag) * 2 ^ second)
        writer.arena[half] = high ^ low


def _is_in_arena(writer: Writer, word: Word) -> Value:
    found = writer.code.variable(0)
    with writer.code.when(word.tag.equals(OWNED)):
        found.set((~Object(word.bits).is_a(FROZEN)).widened())
    return found.get().differs(0)


@routine
def _visit(writer: Writer, thing: Object) -> Value:
    """Adds an object to the fingerprint, and gives its place among those visited. Which tuple it is does not matter."""
    code, arena = writer.code, writer.arena
    with code.when(((earlier := thing[Field.MARK] - arena[Arena.FIRST_MARK]) >= 0) & ~thing.is_a(TUPLES)):
        _mix(writer, _MET_BEFORE, earlier)
        code.give(earlier)
    thing[Field.MARK] = mark = arena[Arena.NEXT_MARK]
    writer.require((number := mark - arena[Arena.FIRST_MARK]) < MOST_VISITED)
    arena[Arena.NEXT_MARK], arena[Arena.VISITED][number] = mark + 1, thing.address
    _mix(writer, _AN_OBJECT, thing[Field.CLASS])
    _mix(writer, _AN_OBJECT, thing.length)
    with code.each(0, thing.is_a(WITH_VALUES).widened() + 1) as part, code.each(0, thing.length) as position:
        item = word_at(thing.address[part + Field.ITEMS] + position * ITEM_BYTES)
        with code.when(is_in_arena := _is_in_arena(writer, item)):
            _visit(writer, Object(item.bits))
        with code.when(~is_in_arena):
            _mix(writer, item.tag, item.bits)
    return number


@routine
def _copy_in(writer: Writer, image: Value) -> Value:
    code, size, visited = writer.code, image[Image.WORDS] * 8, writer.arena[Arena.VISITED]
    copy_bytes(start := allocate(writer, size), image + 8 * Image.START, size)
    offsets = image + 8 * Image.START + size
    with code.each(0, image[Image.OFFSETS]) as index:
        start[offsets[index]] += start
    visits = offsets + image[Image.OFFSETS] * 8
    with code.each(0, image[Image.VISITS]) as index:
        start[visits[index]] = visited[start[visits[index]]]
    changes = visits + image[Image.VISITS] * 8
    with code.each(0, image[Image.CHANGES]) as index:
        old, new = Object(visited[changes[index * 2]]), Object(start + changes[index * 2 + 1])
        for field in (Field.LENGTH, Field.ITEMS, Field.VALUES, Field.ROOM, Field.INDEX):
            old[field] = new[field]
        old[Field.VERSION] += 1
    return start


def copied_in(writer: Writer, image: Value | int) -> Word:
    return word_at(_copy_in(writer, image))


def _answer(writer: Writer, site: Value, *words: Word, has_objects: bool) -> Value:
    """The address of the result, or 0 if Python gave none."""
    code, arena, keys = writer.code, writer.arena, list(words)
    if has_objects:
        arena[Arena.FIRST_MARK] = arena[Arena.NEXT_MARK] = arena[Arena.NEXT_MARK] + 1
        arena[Arena.HASH] = arena[Arena.SECOND_HASH] = 0
        for place, word in enumerate(words):
            tag, bits = code.variable(word.tag), code.variable(word.bits)
            with code.when(_is_in_arena(writer, word)):
                tag.set(BORROWED)
                bits.set(_visit(writer, Object(word.bits)))
            keys[place] = Word(VALUE, tag.get(), bits.get())
        keys += [word_of(INT, arena[half]) for half in _MIXERS]
    answer = memo.recall(code, arena[Arena.FRAME], site, keys)
    with code.when(answer.differs(0)), code.when(answer[2].differs(0)):
        put(arena + 8 * Arena.TAG, copied_in(writer, answer[2]))
        code.give(arena + 8 * Arena.TAG)
    return answer


def recall(writer: Writer, site: Site, words: Sequence[Word], *, has_objects: bool) -> Value:
    """As `_answer`, or else DECLINED."""
    site.more_words = len(_MIXERS) * has_objects
    return call(_answer, writer, writer.oracle.add(site), *words, has_objects=has_objects)


def consult(writer: Writer, function: Callable[..., Any], *words: Word, has_objects: bool = True) -> Word:
    """For a part of a step. If Python fails at it, the whole step is left to Python."""
    site = Site(function, [Register() for _ in words], None, VALUE)
    answer = recall(writer, site, words, has_objects=has_objects)
    writer.require(answer.differs(0) & answer.differs(DECLINED))
    return word_at(answer)


def about_class(writer: Writer, function: Callable[[Any], Any], thing: Object) -> Word:
    """The function gets a blank of the same class."""
    return consult(writer, function, Object(thing[Field.CLASS]).word, has_objects=False)
