"""How an object lies in memory: a header, and an array of items that are each a tag and its bits."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from trueodds.engine.native.assembly import Value
from trueodds.engine.native.words import ANY, BORROWED, OWNED, Word, word_of

#: `CLASS` is the address of a blank object of the same class. A mapping's keys are its items, and it has as many
#: `VALUES`, with `ROOM` for more of both. `VERSION` changes with its keys, or with a deque's length.
#: `INDEX` is 0 until a hash table is made. `MARK` numbers the objects that Python is asked about.
Field = IntEnum("Field", "TYPE LENGTH ITEMS VALUES ROOM CLASS INDEX VERSION MARK", start=0)
HEADER_BYTES, ITEM_BYTES = 8 * len(Field), 16

# A type is one of these bits. A RECORD is a named tuple, and a WINDOW a deque with a `maxlen`. An INSTANCE maps names
# to attributes; a PLAIN one is true, and equals only itself. The others hold a mapping or a deque, and its version when
# a loop over it began. A GETTER is a bound method that serves as a key: a dict's `get` or a list's `count`.
TUPLE, RECORD, LIST, DEQUE, WINDOW, SET, DICT, COUNTER, DEFAULT_DICT, INSTANCE, PLAIN, KEYS, VALUES, PAIRS, GETTER = (
    1 << bit for bit in range(15)
)
#: Beside its type: it is a constant, which all games and threads share.
FROZEN = 1 << 15

TUPLES, DEQUES, DICTS = TUPLE | RECORD, DEQUE | WINDOW, DICT | COUNTER | DEFAULT_DICT
SLICEABLE = TUPLES | LIST
SEQUENCES = SLICEABLE | DEQUES
INSTANCES, VIEWS = INSTANCE | PLAIN, KEYS | VALUES | PAIRS
COLLECTIONS = SEQUENCES | SET | DICTS
WITH_VALUES = DICTS | INSTANCES

#: The tags that a value can have.
VALUE = ANY & ~BORROWED

#: The first words of one thread's memory. Objects are made at `TOP`. Past `LIMIT`, those in use are moved to the other
#: half. The rest serve a question to Python: the objects that it reaches, their fingerprint, and the answer.
Arena = IntEnum("Arena", "FRAME TOP LIMIT END OTHER VISITED FIRST_MARK NEXT_MARK HASH SECOND_HASH TAG BITS", start=0)
MOST_VISITED = 1 << 12
HALF_BYTES = 1 << 25
FIRST_HALF = 8 * (len(Arena) + MOST_VISITED)
ARENA_BYTES = FIRST_HALF + 2 * HALF_BYTES


def word_at(address: Value) -> Word:
    return Word(VALUE, address[0], address[1])


def put(address: Value, word: Word) -> None:
    address[0], address[1] = word.tag, word.bits


class Object:
    """One in the code being written."""

    def __init__(self, address: Value) -> None:
        self.address = address

    def __getitem__(self, field: Field) -> Value:
        return self.address[field]

    def __setitem__(self, field: Field, value: Value | int) -> None:
        self.address[field] = value

    @property
    def word(self) -> Word:
        return word_of(OWNED, self.address)

    @property
    def length(self) -> Value:
        return self[Field.LENGTH]

    def is_a(self, types: int) -> Value:
        return (self[Field.TYPE] & types).differs(0)

    def spot(self, position: Value | int, part: Field = Field.ITEMS) -> Value:
        return self[part] + position * ITEM_BYTES

    def item(self, position: Value | int) -> Word:
        return word_at(self.spot(position))

    def value(self, position: Value | int) -> Word:
        return word_at(self.spot(position, Field.VALUES))

    @contextmanager
    def each(self) -> Iterator[tuple[Value, Word]]:
        """The object must not grow meanwhile."""
        items = self[Field.ITEMS]
        with self.address.code.each(0, self.length) as position:
            yield position, word_at(items + position * ITEM_BYTES)
