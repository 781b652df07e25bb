"""Whatever is not compiled is asked of Python, once for each set of arguments, and remembered in a hash table."""

from __future__ import annotations

import math
import threading
from array import array
from collections.abc import Callable, Collection, Sequence
from dataclasses import field
from typing import Any

from trueodds.engine.native.assembly import MASK, Code, Module, Value
from trueodds.engine.native.interning import Interner
from trueodds.engine.native.machine import Callback, address_of_callback
from trueodds.engine.native.words import BORROWED, MUTABLE, OWNED, Word
from trueodds.engine.unsupported import UnsupportedError
from trueodds.errors import Span
from trueodds.host import current_host
from trueodds.program.ir import Const, Operand, Register
from trueodds.quick_classes import dataclass

GOLDEN = 0x9E3779B97F4A7C15
#: In place of a tag: the step raised the exception that the bits stand for.
RAISED = 128
#: The tags of a step's arguments are packed this many to a word.
TAGS_PER_WORD = 8
#: An entry is a key, then the result's tag and bits, then those of a changed argument, or zeros.
ANSWER_WORDS = 4
MOST_ANSWERS = 1_000_000
MOST_KEY_WORDS = 64
#: Each value is kept, and walked through whenever a step takes it.
_LONGEST_VALUE = 1_000_000
_ANSWERS_PER_CHECK = 512
#: One question to Python takes about as long as this many draws of the Python engine.
_DRAWS_PER_ANSWER = 50
TOO_MANY_VALUES = "a step that only Python can take meets too many different values"

# A frame is what one thread's machine code shares with Python. These are its first slots. `CONTEXT` is the
# address of any further memory that the code has.
ASK, SITE, ANSWER, CONTEXT, KEY = range(5)
DIRECTORY = KEY + MOST_KEY_WORDS

Answer = tuple[int, int, int, int]

_NO_ENTRIES = array("q", bytes(8 * 2 * (MOST_KEY_WORDS + ANSWER_WORDS)))


@dataclass(eq=False)
class Site:
    """A place in the code that asks Python."""

    function: Callable[..., Any]
    operands: Sequence[Operand]
    #: None for a part of a step, which several may share.
    span: Span | None
    #: The tags that the code is ready for.
    gives: int
    changed: Operand | None = None
    is_handled: bool = False
    #: The operands whose identity the function may look at.
    compared: Sequence[Operand] = ()
    #: How many integers follow the registers in a key.
    more_words: int = 0
    #: Whether the result may depend on which parts of the operands are one object. Snapshots do not show that.
    sees_sharing: bool = False
    #: The registers that nothing reads afterwards. The result may have what one of them owned.
    spent: Collection[Register] = ()
    answers: dict[tuple[int, ...], Answer] = field(default_factory=dict)

    @property
    def registers(self) -> list[Register]:
        return list(dict.fromkeys(operand for operand in self.operands if isinstance(operand, Register)))


def recall(code: Code, frame: Value, site: Value | int, words: Sequence[Word]) -> Value:
    """The address of the answer, or 0 if there is none."""
    width = key_width(len(words))
    if width > MOST_KEY_WORDS:
        raise UnsupportedError("one step uses too many variables")
    tags = [code.lift(RAISED)] * (width - len(words))
    for place, word in enumerate(words):
        tags[place // TAGS_PER_WORD] |= word.tag << 8 * (place % TAGS_PER_WORD)
    return code.call(_write_recall(code.module, width), frame, site, *tags, *(word.bits for word in words))


def words_of(key: tuple[int, ...], count: int) -> list[tuple[int, int]]:
    return [(key[at // TAGS_PER_WORD] >> 8 * (at % TAGS_PER_WORD) & 127, key[at - count]) for at in range(count)]


def require_short(result: Any) -> None:
    if type(result) in (str, list, tuple) and len(result) > _LONGEST_VALUE:
        raise UnsupportedError("a text or list grows very long")


def require_tag(site: Site, tag: int, result: Any) -> None:
    if not tag & (site.gives | RAISED):
        what = "an integer outgrows 64 bits" if type(result) is int else f"a step gives a {type(result).__name__}"
        raise UnsupportedError(what, site.span)


def _write_recall(module: Module, width: int) -> str:
    """The name of a function from a frame, a site and a key to the address of the answer."""
    name = f"recall{width}"
    if name in module.functions:
        return name
    code = Code(module, name, 2 + width)
    frame, site, *key = code.arguments
    table, shift = frame[site * 2 + DIRECTORY], frame[site * 2 + (DIRECTORY + 1)]
    mixed: Value = code.lift(0)
    for word in key:
        mixed = ((mixed >> 32) ^ mixed ^ word) * GOLDEN
    place = code.variable(mixed >> shift)
    with code.loop() as missing:
        entry = table + place.get() * (8 * (width + ANSWER_WORDS))
        difference = code.lift(0)
        for index, word in enumerate(key):
            difference |= entry[index] ^ word
        with code.when(difference.differs(0), rarely=True):
            code.leave_if(entry[0].equals(0), missing)
            place.set((place.get() + 1) & (code.lift(-1) >> shift))
        with code.when(difference.equals(0)):
            code.give(entry + 8 * width)
    frame[SITE], frame[ANSWER] = site, 0
    for index, word in enumerate(key):
        frame[KEY + index] = word
    code.call_back(frame[ASK])
    code.give(frame[ANSWER])
    return name


class Oracle:
    """Answers for all threads, one at a time."""

    def __init__(self, interner: Interner) -> None:
        self.interner = interner
        self.sites: list[Site] = []
        self.asked = 0
        #: What the answers have cost, in draws of the Python engine.
        self.cost = 0
        #: In megabytes. Once the process has passed it, nothing new is remembered.
        self.most_memory: float = math.inf
        self.lock = threading.Lock()

    def add(self, site: Site) -> int:
        self.sites.append(site)
        return len(self.sites) - 1

    def busiest(self) -> UnsupportedError:
        site = max((site for site in self.sites if site.span), key=lambda site: len(site.answers), default=None)
        return UnsupportedError(TOO_MANY_VALUES, site.span if site else None)

    def answer(self, site: Site, key: tuple[int, ...], context: int) -> Answer:
        with self.lock:
            if key not in site.answers:
                is_checked = self.asked % _ANSWERS_PER_CHECK == _ANSWERS_PER_CHECK - 1
                if self.asked >= MOST_ANSWERS or (is_checked and current_host().memory_in_use() > self.most_memory):
                    raise self.busiest()
                self.asked, self.cost = self.asked + 1, self.cost + _DRAWS_PER_ANSWER
                site.answers[key] = self._work_out(site, key, context)
            return site.answers[key]

    def _work_out(self, site: Site, key: tuple[int, ...], context: int) -> Answer:
        interner, registers = self.interner, site.registers
        words = dict(zip(registers, words_of(key, len(registers)), strict=True))
        values = {register: interner.decode(*word) for register, word in words.items()}
        if any(type(value) is float and math.isnan(value) for value in values.values()):
            raise UnsupportedError("containers tell NaNs apart by their identity", site.span)
        mutable = {register: bits for register, (tag, bits) in words.items() if tag & MUTABLE}
        if any(place in interner.anonymous and register in site.compared for register, place in mutable.items()):
            raise UnsupportedError("objects are told apart by their identity", site.span)
        parts = {register: interner.changeable_parts([values[register]]) for register in mutable}
        if (
            site.sees_sharing
            and sum(map(len, parts.values())) > 1
            and any(tag == BORROWED for tag, _ in words.values())
        ):
            raise UnsupportedError("a summary reads objects that may be one and the same", site.span)
        try:
            result = site.function(*(each.value if isinstance(each, Const) else values[each] for each in site.operands))
            require_short(result)
            tag, bits = interner.encode(result)
        except Exception as error:
            if isinstance(error, UnsupportedError):
                error.span = error.span or site.span
            if not site.is_handled or isinstance(error, MemoryError | UnsupportedError):
                raise
            result, tag, bits = error, RAISED, interner.encode(error)[1]
        kept = [own for register, own in parts.items() if register not in site.spent or words[register][0] != OWNED]
        if tag == OWNED and self._shares(result, kept):
            tag = BORROWED
        require_tag(site, tag, result)
        change = 0, 0
        for register, place in mutable.items():
            # Storing an equal object leaves the snapshot as it was, and is a change all the same.
            is_linked = self._shares(values[register], [parts[other] for other in parts if other is not register])
            is_linked &= register is site.changed
            if (now := interner.encode(values[register])[1]) != place or is_linked:
                if register is not site.changed or tag == RAISED:
                    raise UnsupportedError("an object is changed in a roundabout way", site.span)
                change = BORROWED if is_linked else words[register][0], now
        return tag, bits, *change

    def _shares(self, value: Any, others: list[dict[int, Any]]) -> bool:
        own = self.interner.changeable_parts([value]).keys() if others else set()
        return any(not own.isdisjoint(parts) for parts in others)


class Memory:
    """One thread's frame and tables."""

    def __init__(self, oracle: Oracle) -> None:
        self._oracle = oracle
        self._callback = Callback(self._ask)
        self._tables: dict[int, tuple[array[int], list[tuple[int, ...]]]] = {}
        self.frame = array("q", [0] * DIRECTORY + [_NO_ENTRIES.buffer_info()[0], 63] * len(oracle.sites))
        self.frame[ASK] = address_of_callback(self._callback)
        #: Why the latest question got no answer.
        self.failure: BaseException | None = None

    @property
    def address(self) -> int:
        return self.frame.buffer_info()[0]

    def take_failure(self) -> BaseException:
        # Only Ctrl-C can strike a callback before its `try` does.
        failure, self.failure = self.failure or KeyboardInterrupt(), None
        return failure

    def _ask(self) -> None:
        try:
            number = self.frame[SITE]
            site = self._oracle.sites[number]
            key = tuple(self.frame[KEY : KEY + key_width(len(site.registers) + site.more_words)])
            self.frame[ANSWER] = self._remember(number, (*key, *self._oracle.answer(site, key, self.frame[CONTEXT])))
        except BaseException as failure:
            self.failure = failure

    def _remember(self, number: int, entry: tuple[int, ...]) -> int:
        table, entries = self._tables.get(number) or (array("q"), [])
        entries.append(entry)
        if 3 * len(entries) * len(entry) > len(table):
            bits = len(entries).bit_length() + 3
            table = array("q", bytes(8 * len(entry) << bits))
            for earlier in entries[:-1]:
                _insert(table, earlier)
            self._tables[number] = table, entries
            self.frame[DIRECTORY + 2 * number], self.frame[DIRECTORY + 2 * number + 1] = (
                table.buffer_info()[0],
                64 - bits,
            )
        return table.buffer_info()[0] + 8 * (_insert(table, entry) + len(entry) - ANSWER_WORDS)


def key_width(registers: int) -> int:
    """A key is the tags and then the bits of the registers. Its first word is never 0."""
    return max(1, -(-registers // TAGS_PER_WORD)) + registers


def _insert(table: array[int], entry: tuple[int, ...]) -> int:
    mixed, stride = 0, len(entry)
    for word in entry[:-ANSWER_WORDS]:
        mixed = ((mixed >> 32) ^ mixed ^ word) * GOLDEN & MASK
    start = (mixed * (len(table) // stride) >> 64) * stride
    while table[start]:
        start = (start + stride) % len(table)
    table[start : start + stride] = array("q", entry)
    return start
