"""How machine code holds a value: as a tag and 64 bits."""

from __future__ import annotations

from typing import NamedTuple

from trueodds.engine.native.assembly import Value
from trueodds.program.values import UNBOUND

# A tag is one of these bits, and a kind is a set of them.
# An ATOM equals only itself: text, None, a plain enum member. A FIXED value has no part that can change.
# OWNED and BORROWED values do, and are held as snapshots. Of two that share a part, at least one is BORROWED.
INT, BOOL, FLOAT, ATOM, FIXED, OWNED, BORROWED = TAGS = tuple(1 << bit for bit in range(7))
WHOLE = INT | BOOL
NUMBER = WHOLE | FLOAT
MUTABLE = OWNED | BORROWED
ANY = NUMBER | ATOM | FIXED | MUTABLE

#: The first atoms. Those before `UNBOUND_BITS` are false.
FIRST_ATOMS = (None, "", UNBOUND)
UNBOUND_BITS = 2


class Word(NamedTuple):
    """A value in the code being written."""

    kind: int
    tag: Value
    bits: Value

    def is_in(self, kind: int) -> Value:
        return (self.tag & kind).differs(0)


def word_of(tag: int, bits: Value) -> Word:
    if bits.type != "i64":
        bits = bits.widened() if bits.type == "i1" else bits.cast("bitcast", "i64")
    return Word(tag, bits.code.lift(tag), bits)


def fits(number: int) -> bool:
    return -(1 << 63) <= number < 1 << 63
