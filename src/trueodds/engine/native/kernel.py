"""The breadth-first search, which knows only the shape of a model: it numbers states and writes the rows of the chain.

A state is some columns of integers, packed into as few words as their sizes so far allow. Some states are expanded
before any successor is looked up, so that the index's cache misses overlap.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from trueodds.engine.native.assembly import Code, Module, Value
from trueodds.engine.native.machine import HASTY, Machine
from trueodds.engine.native.memo import GOLDEN

Task = IntEnum(
    "Task",
    # For the model's function: its frame, the state's columns, and where it writes. A `VERBATIM` row is neither
    # merged nor reduced: its edges are options, or its weights stand for larger ones.
    "FRAME STATE FORKS LEAF LEAVES_END VERBATIM STRIDE "
    # For the search. `LAYOUT` holds each column's word, shift and mask. `PATHS` counts the leaves so far.
    "EXPAND LEAVES BATCH WORDS LAYOUT ROW MERGING DIVISORS WANTED MOST_STATES EXPLORED KNOWN EDGES PATHS "
    "STATE_ROOM EDGE_ROOM IS_WIDE KEYS ROW_STARTS TOTALS TARGETS WEIGHTS REWARDS YIELDS "
    # An entry of the index is a state's number, or 0. In a hash table, the high half of the hash is above it.
    "INDEX SHIFT BOXES EXTENTS MEASURED",
    start=0,
)
#: The end of a path. Its columns, of which the first is -1 if the game is over, are followed by room for them packed.
Leaf = IntEnum("Leaf", "NUMERATOR DENOMINATOR REWARD SHOWN SPOT COLUMNS", start=0)
#: An edge of the row being written.
Edge = IntEnum("Edge", "TARGET WEIGHT REWARD SHOWN", start=0)
#: One column of a box holds `SIZE` values from `LOW` on, which are `2**STEP` apart. In place of the first column's
#: `LOW` stands where the box starts in the index.
Side = IntEnum("Side", "LOW SIZE STEP", start=0)
#: What one column has held at one place. `ONES` and `ZEROS` are the bits that have been so.
Extent = IntEnum("Extent", "LEAST MOST ONES ZEROS", start=0)

#: Why the search returns, besides the stops of the model's function, which are not negative.
NEEDS_ROOM, NEEDS_BITS, NEEDS_WIDTH, OUTSIDE_BOX, TOO_FINE = range(-1, -6, -1)
BATCH_STATES = 32
MERGING_SIZE, DIVISORS_SIZE = 1 << 12, 1 << 8

_BATCH_BYTES = 12_000
_LOW_HALF = (1 << 32) - 1
_MOST_UNROLLED = 8
#: Weights, totals and rewards are kept in 16 bits while they are nearer to 0 than this.
_NARROW = 1 << 14
_LOOK_AHEAD = 16


class Shape(NamedTuple):
    columns: int
    has_rewards: bool
    has_yields: bool
    #: Whether a state's columns give its spot in the index at once, with no hashing.
    is_direct: bool = True
    level: int = HASTY


@lru_cache(maxsize=64)
def kernel(shape: Shape) -> Machine:
    module = Module()
    _write_gcd(Code(module, "gcd", 2))
    _Search(Code(module, "search", 1, exported=True), shape).write()
    _States(Code(module, "measure", 1, exported=True), shape).write_measuring()
    _States(Code(module, "refill", 1, exported=True), shape).write_refilling()
    return Machine(module, shape.level)


def _write_gcd(code: Code) -> None:
    larger, smaller = map(code.variable, code.arguments)
    with code.loop():
        divisor = smaller.get()
        with code.when(divisor.equals(0)):
            code.give(larger.get())
        smaller.set(larger.get() % divisor)
        larger.set(divisor)


class _States:
    """Packs, unpacks and places states. `columns` is always the address of a state's first."""

    def __init__(self, code: Code, shape: Shape) -> None:
        self._code, self._shape, self._task = code, shape, code.arguments[0]
        #: The slots as they were when the function was called.
        self._fixed = {slot: self._task[slot] for slot in Task}

    def _each_column(self, first: int = 0) -> Iterator[Value | int]:
        if self._shape.columns <= _MOST_UNROLLED:
            yield from range(first, self._shape.columns)
        else:
            with self._code.each(first, self._shape.columns) as column:
                yield column

    def _key(self, state: Value) -> Value:
        return self._fixed[Task.KEYS] + state * self._fixed[Task.WORDS] * 8

    def _unpack(self, state: Value) -> Value:
        key, columns = self._key(state), self._fixed[Task.STATE]
        for column in self._each_column():
            layout = self._fixed[Task.LAYOUT] + column * 24
            folded = (key[layout[0]] >> layout[1]) & layout[2]
            columns[column] = (folded >> 1) ^ (self._code.lift(0) - (folded & 1))
        return columns

    def _pack(self, columns: Value, key: Value) -> Value:
        """The sign goes into the lowest bit. Gives the bits that do not fit."""
        word, excess = self._code.variable(0), self._code.variable(0)
        for column in self._each_column():
            layout, value = self._fixed[Task.LAYOUT] + column * 24, columns[column]
            folded, shift = (value << 1) ^ value.shifted_down(63), layout[1]
            excess.set(excess.get() | (folded & ~layout[2]))
            word.set(shift.equals(0).choose(0, word.get()) | (folded << shift))
            key[layout[0]] = word.get()
        return excess.get()

    def _hash(self, columns: Value) -> Value:
        """It is of the columns, so that it outlives a change of layout."""
        mixed = self._code.variable(0)
        for column in self._each_column():
            mixed.set(((mixed.get() >> 29) ^ mixed.get() ^ columns[column]) * GOLDEN)
        return mixed.get()

    def _spot_in_box(self, columns: Value) -> Value:
        code, side_bytes = self._code, 8 * len(Side)
        box = self._fixed[Task.BOXES] + columns[0] * (side_bytes * self._shape.columns)
        spot, outside = code.variable(0), code.variable(box[Side.SIZE].equals(0).widened())
        for column in self._each_column(1):
            side = box + column * side_bytes
            # Rotating makes a value that lies between two steps huge.
            distance = columns[column] - side[Side.LOW]
            steps = code.call("llvm.fshr.i64", distance, distance, side[Side.STEP])
            outside.set(outside.get() | (~steps.is_under(side[Side.SIZE])).widened())
            spot.set(spot.get() * side[Side.SIZE] + steps)
        with code.when(outside.get().differs(0), rarely=True):
            code.give(OUTSIDE_BOX)
        return spot.get() + box[Side.LOW]

    def _prefetch(self, pointer: Value) -> None:
        self._code.call("llvm.prefetch.p0", pointer, *(Value(self._code, hint, "i32") for hint in "031"), result="void")

    def _next_in_table(self, place: Value) -> Value:
        return (place + 1) & (self._code.lift(-1) >> self._fixed[Task.SHIFT])

    def write_measuring(self) -> None:
        """Brings the extents up to date."""
        code, fixed = self._code, self._fixed
        with code.each(fixed[Task.MEASURED], fixed[Task.KNOWN]) as state:
            columns = self._unpack(state)
            first = columns[0] * self._shape.columns
            for column in self._each_column():
                extent, value = fixed[Task.EXTENTS] + (first + column) * (8 * len(Extent)), columns[column]
                extent[Extent.LEAST] = code.call("llvm.smin.i64", value, extent[Extent.LEAST])
                extent[Extent.MOST] = code.call("llvm.smax.i64", value, extent[Extent.MOST])
                extent[Extent.ONES] |= value
                extent[Extent.ZEROS] |= ~value
        self._task[Task.MEASURED] = fixed[Task.KNOWN]
        code.give(0)

    def write_refilling(self) -> None:
        """Puts all states into an empty index, but for the start, to which nothing leads."""
        code, fixed, index = self._code, self._fixed, self._fixed[Task.INDEX]
        with code.each(1, fixed[Task.KNOWN]) as state:
            if self._shape.is_direct:
                index.store(self._spot_in_box(self._unpack(state)), state, "i32")
            else:
                ahead = code.call("llvm.smin.i64", state + _LOOK_AHEAD, fixed[Task.KNOWN] - 1)
                self._prefetch(index.pointer(self._hash(self._unpack(ahead)) >> fixed[Task.SHIFT]))
                hashed = self._hash(self._unpack(state))
                place = code.variable(hashed >> fixed[Task.SHIFT])
                with code.loop() as free:
                    code.leave_if(index[place.get()].equals(0), free)
                    place.set(self._next_in_table(place.get()))
                index[place.get()] = (hashed & ~_LOW_HALF) | state
        code.give(0)


class _Search(_States):
    """It may return in the middle of a row. That row is then written afresh, and finds the same states."""

    def __init__(self, code: Code, shape: Shape) -> None:
        super().__init__(code, shape)
        self._leaf_bytes = (shape.columns * 2 + Leaf.COLUMNS) * 8
        self._parts = [Edge.TARGET, *[Edge.REWARD] * shape.has_rewards, *[Edge.SHOWN] * shape.has_yields]

    def write(self) -> None:
        code, task, fixed = self._code, self._task, self._fixed
        with code.loop():
            first, known = task[Task.EXPLORED], task[Task.KNOWN]
            left = code.call("llvm.smin.i64", known, fixed[Task.WANTED]) - first
            with code.when(left <= 0):
                code.give(0)
            count = self._expand(first, code.call("llvm.smin.i64", left, BATCH_STATES))
            leaves = (task[Task.LEAF] - fixed[Task.LEAVES]) // self._leaf_bytes
            with code.when(
                (known + leaves > fixed[Task.STATE_ROOM]) | (task[Task.EDGES] + leaves > fixed[Task.EDGE_ROOM])
            ):
                code.give(NEEDS_ROOM)
            with code.each(0, leaves) as index:
                self._locate(fixed[Task.LEAVES] + index * self._leaf_bytes)
            start = code.variable(fixed[Task.LEAVES])
            with code.each(0, count) as index:
                end = fixed[Task.BATCH][index * 2]
                self._write_row(first + index, start.get(), end, fixed[Task.BATCH][index * 2 + 1])
                start.set(end)
                with code.when(task[Task.KNOWN] > fixed[Task.MOST_STATES], rarely=True):
                    code.give(0)

    def _expand(self, first: Value, most: Value) -> Value:
        """Leaves in `BATCH` where the leaves of each state end, and whether its row is verbatim. Gives how many."""
        code, task, fixed = self._code, self._task, self._fixed
        task[Task.LEAF], count = fixed[Task.LEAVES], code.variable(0)
        with code.loop() as done:
            self._unpack(first + count.get())
            task[Task.VERBATIM] = 0
            stop = code.compute(f"call i64 {fixed[Task.EXPAND].cast('inttoptr', 'ptr').name}({task})")
            with code.when(stop.differs(0), rarely=True):
                code.give(stop)
            fixed[Task.BATCH][count.get() * 2] = task[Task.LEAF]
            fixed[Task.BATCH][count.get() * 2 + 1] = task[Task.VERBATIM]
            count.add(1)
            code.leave_if(count.get().equals(most) | (task[Task.LEAF] - fixed[Task.LEAVES] > _BATCH_BYTES), done)
        return count.get()

    def _packed(self, leaf: Value) -> Value:
        return leaf + (self._shape.columns + Leaf.COLUMNS) * 8

    def _locate(self, leaf: Value) -> None:
        code, fixed, columns = self._code, self._fixed, leaf + Leaf.COLUMNS * 8
        with code.when(columns[0] >= 0):
            if self._shape.is_direct:
                leaf[Leaf.SPOT] = spot = self._spot_in_box(columns)
                self._prefetch(fixed[Task.INDEX].pointer(spot, "i32"))
            else:
                with code.when(self._pack(columns, self._packed(leaf)).differs(0), rarely=True):
                    code.give(NEEDS_BITS)
                leaf[Leaf.SPOT] = hashed = self._hash(columns)
                self._prefetch(fixed[Task.INDEX].pointer(hashed >> fixed[Task.SHIFT]))

    def _number_directly(self, leaf: Value) -> Value:
        """The number of the leaf's state, which is added if it is new. Whatever is in a box fits the layout."""
        code, task, index = self._code, self._task, self._fixed[Task.INDEX]
        number = code.variable(index.half_word(spot := leaf[Leaf.SPOT]))
        with code.when(number.get().equals(0)):
            number.set(new := task[Task.KNOWN])
            task[Task.KNOWN] = new + 1
            index.store(spot, new, "i32")
            self._pack(leaf + Leaf.COLUMNS * 8, self._key(new))
        return number.get()

    def _number_by_hash(self, leaf: Value) -> Value:
        code, task, fixed = self._code, self._task, self._fixed
        hashed, key, words, table = leaf[Leaf.SPOT], self._packed(leaf), fixed[Task.WORDS], fixed[Task.INDEX]
        place, number = code.variable(hashed >> fixed[Task.SHIFT]), code.variable()
        with code.loop() as found:
            entry = table[place.get()]
            with code.when(entry.equals(0)):
                number.set(new := task[Task.KNOWN])
                task[Task.KNOWN], table[place.get()], stored = new + 1, (hashed & ~_LOW_HALF) | new, self._key(new)
                stored[0] = key[0]
                with code.each(1, words) as index:
                    stored[index] = key[index]
                code.jump(found)
            with code.when(((entry ^ hashed) >> 32).equals(0)):
                number.set(entry & _LOW_HALF)
                stored = self._key(number.get())
                difference = code.variable(stored[0] ^ key[0])
                with code.each(1, words) as index:
                    difference.set(difference.get() | (stored[index] ^ key[index]))
                code.leave_if(difference.get().equals(0), found)
            place.set(self._next_in_table(place.get()))
        return number.get()

    def _gcd(self, one: Value, other: Value) -> Value:
        """A model's weights repeat, so recent answers are kept."""
        entry = self._fixed[Task.DIVISORS] + ((one * 37 + other) & (DIVISORS_SIZE - 1)) * 24
        with self._code.when(((entry[0] ^ one) | (entry[1] ^ other)).differs(0), rarely=True):
            entry[0], entry[1], entry[2] = one, other, self._code.call("gcd", one, other)
        return entry[2]

    def _common_denominator(self, start: Value, end: Value) -> Value:
        code = self._code
        total, leaf = code.variable(start[Leaf.DENOMINATOR]), code.variable(start)
        with code.loop() as done:
            leaf.add(self._leaf_bytes)
            code.leave_if(leaf.get().equals(end), done)
            with code.when((own := leaf.get()[Leaf.DENOMINATOR]).differs(total.get())):
                multiple, overflowed = total.get().checked("mul", own // self._gcd(total.get(), own))
                with code.when(overflowed, rarely=True):
                    code.give(TOO_FINE)
                total.set(multiple)
        return total.get()

    def _edge(self, place: Value | int) -> Value:
        return self._fixed[Task.ROW] + place * (8 * len(Edge))

    def _write_row(self, state: Value, start: Value, end: Value, verbatim: Value) -> None:
        code, task = self._code, self._task
        total, cursor, edges = self._common_denominator(start, end), code.variable(start), code.variable(0)
        with code.loop() as done:
            leaf = cursor.get()
            weight, shown = code.variable(leaf[Leaf.NUMERATOR]), code.variable(-1)
            target = code.variable(~leaf[Leaf.SHOWN])
            with code.when(leaf[Leaf.DENOMINATOR].differs(total)):
                weight.set(weight.get() * (total // leaf[Leaf.DENOMINATOR]))
            with code.when(leaf[Leaf.COLUMNS] >= 0):
                target.set((self._number_directly if self._shape.is_direct else self._number_by_hash)(leaf))
                shown.set(leaf[Leaf.SHOWN])
            parts = {Edge.TARGET: target.get(), Edge.REWARD: leaf[Leaf.REWARD], Edge.SHOWN: shown.get()}
            edges.add(self._add_edge(edges.get(), {part: parts[part] for part in self._parts}, weight.get(), verbatim))
            cursor.add(self._leaf_bytes)
            code.leave_if(cursor.get().equals(end), done)
        self._store_row(state, edges.get(), self._in_lowest_terms(edges.get(), total, verbatim))
        task[Task.PATHS] += (end - start) // self._leaf_bytes

    def _add_edge(self, count: Value, parts: dict[Edge, Value], weight: Value, verbatim: Value) -> Value:
        """Gives 0 if it joined an edge that it equals. Missing one does no harm."""
        merging, slot, new = self._fixed[Task.MERGING], self._code.lift(0), self._edge(count)
        for part, value in parts.items():
            slot, new[part] = slot * 61 + value, value
        new[Edge.WEIGHT] = 0
        twin = merging[slot := slot & (MERGING_SIZE - 1)]
        is_twin = (twin < count) & verbatim.equals(0)
        for part, value in parts.items():
            is_twin &= self._edge(twin)[part].equals(value)
        merging[slot] = place = is_twin.choose(twin, count)
        self._edge(place)[Edge.WEIGHT] += weight
        return (~is_twin).widened()

    def _in_lowest_terms(self, count: Value, total: Value, verbatim: Value) -> Value:
        """Divides the row's weights, and gives their total."""
        code, done = self._code, self._code.label()
        common, result = code.variable(self._edge(0)[Edge.WEIGHT]), code.variable(total)
        code.leave_if(verbatim.differs(0), done)
        with code.each(1, count) as place:
            common.set(self._gcd(self._edge(place)[Edge.WEIGHT], common.get()))
            code.leave_if(common.get().equals(1), done)
        with code.each(0, count) as place:
            self._edge(place)[Edge.WEIGHT] //= common.get()
        result.set(total // common.get())
        code.place(done)
        return result.get()

    def _store_row(self, state: Value, count: Value, total: Value) -> None:
        code, task, fixed, first = self._code, self._task, self._fixed, self._task[Task.EDGES]
        with code.when(fixed[Task.IS_WIDE].equals(0)):
            self._store_as("i16", "i32", state, first, count, total)
        with code.when(fixed[Task.IS_WIDE].differs(0)):
            self._store_as("i64", "i64", state, first, count, total)
        task[Task.EDGES], task[Task.EXPLORED] = first + count, state + 1

    def _store_as(self, amounts: str, starts: str, state: Value, first: Value, count: Value, total: Value) -> None:
        code, fixed = self._code, self._fixed
        # No weight is further from 0 than the total.
        sizes = code.variable(total + _NARROW)
        with code.each(0, count) as place:
            edge = self._edge(place)
            fixed[Task.TARGETS].store(first + place, edge[Edge.TARGET], "i32")
            fixed[Task.WEIGHTS].store(first + place, edge[Edge.WEIGHT], amounts)
            if self._shape.has_yields:
                fixed[Task.YIELDS].store(first + place, edge[Edge.SHOWN], "i32")
            if self._shape.has_rewards:
                fixed[Task.REWARDS].store(first + place, reward := edge[Edge.REWARD], amounts)
                sizes.set(sizes.get() | (reward + _NARROW))
        if amounts != "i64":
            with code.when(~sizes.get().is_under(2 * _NARROW), rarely=True):
                code.give(NEEDS_WIDTH)
        fixed[Task.TOTALS].store(state, total, amounts)
        fixed[Task.ROW_STARTS].store(state + 1, first + count, starts)
