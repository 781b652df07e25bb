"""Equality and order, as containers see them."""

from __future__ import annotations

from typing import Any

from trueodds.engine.native.arithmetic import as_float
from trueodds.engine.native.assembly import Value
from trueodds.engine.native.objects.asking import consult
from trueodds.engine.native.objects.layout import COLLECTIONS, LIST, PLAIN, TUPLES, Object
from trueodds.engine.native.objects.routines import Writer, routine
from trueodds.engine.native.words import ATOM, BOOL, FLOAT, INT, NUMBER, OWNED, WHOLE, Word
from trueodds.program.ties import scale_of

DEEPEST = 24


def _python_equals(left: Any, right: Any) -> bool:
    return bool(left == right)


def _python_compares(left: Any, right: Any) -> int | None:
    """Only on one scale does the result of a sort not depend on its method."""
    is_ranked = (scale := scale_of(left)) is not None and scale == scale_of(right)
    return int(bool(right < left)) - int(bool(left < right)) if is_ranked else None


def _reals(writer: Writer, *words: Word) -> list[Value]:
    one, other = (as_float(writer, word._replace(kind=NUMBER)) for word in words)
    writer.require(one.apply("fcmp ord", other, "i1"))
    return [one, other]


def _are_alike(one: Object, other: Object) -> Value:
    return (one.is_a(TUPLES) & other.is_a(TUPLES)) | (one.is_a(LIST) & other.is_a(LIST))


@routine
def _equal(writer: Writer, left: Word, right: Word, depth: Value) -> Value:
    code, tags = writer.code, left.tag | right.tag
    with code.when((tags & ~WHOLE).equals(0)):
        code.give(left.bits.equals(right.bits).widened())
    with code.when((tags & ~NUMBER).equals(0)):
        one, other = _reals(writer, left, right)
        code.give(one.apply("fcmp oeq", other, "i1").widened())
    with code.when((left.tag.equals(right.tag) & left.bits.equals(right.bits)) | (tags & ~(NUMBER | ATOM)).equals(0)):
        code.give((left.tag.equals(right.tag) & left.bits.equals(right.bits)).widened())
    with code.when(tags.equals(OWNED)):
        first, second = Object(left.bits), Object(right.bits)
        with code.when(first.is_a(PLAIN) & second.is_a(PLAIN)):
            code.give(0)
        with code.when(_are_alike(first, second)):
            writer.require(depth < DEEPEST)
            with code.when(first.length.differs(second.length)):
                code.give(0)
            with first.each() as (position, item), code.when(~equal(writer, item, second.item(position), depth + 1)):
                code.give(0)
            code.give(1)
    is_beside_a_scalar = (tags & ~(NUMBER | ATOM)).equals(OWNED) & tags.differs(OWNED)
    thing = Object(left.tag.equals(OWNED).choose(left.bits, right.bits))
    with code.when(is_beside_a_scalar), code.when(thing.is_a(COLLECTIONS | PLAIN)):
        code.give(0)
    return consult(writer, _python_equals, left, right).bits


def equal(writer: Writer, left: Word, right: Word, depth: Value | int = 0) -> Value:
    """An object equals itself."""
    result = writer.code.variable(left.bits.equals(right.bits).widened())
    with writer.code.when(left.tag.differs(right.tag) | ~left.is_in(INT | BOOL | ATOM), rarely=True):
        result.set(_equal(writer, left, right, depth))
    return result.get().differs(0)


def _sign(is_less: Value, is_greater: Value) -> Value:
    return is_greater.widened() - is_less.widened()


@routine
def _order(writer: Writer, left: Word, right: Word, depth: Value) -> Value:
    code, tags = writer.code, left.tag | right.tag
    with code.when((tags & FLOAT).differs(0) & (tags & ~NUMBER).equals(0)):
        one, other = _reals(writer, left, right)
        code.give(_sign(one.apply("fcmp olt", other, "i1"), one.apply("fcmp ogt", other, "i1")))
    with code.when(tags.equals(OWNED)), code.when(_are_alike(first := Object(left.bits), second := Object(right.bits))):
        writer.require(depth < DEEPEST)
        with code.each(0, code.call("llvm.smin.i64", first.length, second.length)) as position:
            mine, theirs = first.item(position), second.item(position)
            with code.when(~equal(writer, mine, theirs, depth + 1)):
                code.give(order(writer, mine, theirs, depth + 1))
        code.give(_sign(first.length < second.length, first.length > second.length))
    writer.require((answer := consult(writer, _python_compares, left, right)).tag.equals(INT))
    return answer.bits


def order(writer: Writer, left: Word, right: Word, depth: Value | int = 0) -> Value:
    """-1 if the left is less, 1 if it is greater, and otherwise 0."""
    result = writer.code.variable(_sign(left.bits < right.bits, left.bits > right.bits))
    with writer.code.when(((left.tag | right.tag) & ~WHOLE).differs(0), rarely=True):
        result.set(_order(writer, left, right, depth))
    return result.get()


@routine
def position_of(writer: Writer, holder: Object, wanted: Word) -> Value | int:
    """That of the first equal item, or -1."""
    with holder.each() as (position, item), writer.code.when(equal(writer, item, wanted)):
        writer.code.give(position)
    return -1
