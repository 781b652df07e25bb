"""The breadth-first search, which knows only the shape of a model: it numbers states and lists the paths between them.

A state is some columns of integers, packed into as few words as their sizes so far allow. Some states are expanded
before any successor is looked up, so that the index's cache misses overlap.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from trueodds.engine.native.assembly import Code, Module, Value
from trueodds.engine.native.machine import Machine
from trueodds.engine.native.memo import GOLDEN
from trueodds.solve.kernels.jit import HASTY

Task = IntEnum(
    "Task",
    # For the model's function: its frame, the state's columns, and where it writes. A `VERBATIM` row is neither
    # merged nor reduced: its edges are options, or its weights stand for larger ones.
    "FRAME STATE FORKS LEAF LEAVES_END VERBATIM STRIDE "
    # For the search. `LAYOUT` holds each column's word, shift and mask. `PATHS` counts the leaves so far.
    "EXPAND LEAVES BATCH WORDS LAYOUT WANTED MOST_STATES EXPLORED KNOWN PATHS STATE_ROOM KEYS "
    # Where the list of paths goes on, and where it counts as full.
    "LISTED FULL "
    # An entry of the index is a state's number, or 0. In a hash table, the high half of the hash is above it.
    "INDEX SHIFT BOXES EXTENTS MEASURED",
    start=0,
)
#: The end of a path. Its columns, of which the first is -1 if the game is over, are followed by room for them packed.
Leaf = IntEnum("Leaf", "NUMERATOR DENOMINATOR REWARD SHOWN SPOT COLUMNS", start=0)
#: In the list of paths: what comes before those of one state, and what is kept of each.
Head = IntEnum("Head", "BYTES VERBATIM", start=0)
Path = IntEnum("Path", "TARGET NUMERATOR DENOMINATOR REWARD SHOWN", start=0)
#: One column of a box holds `SIZE` values from `LOW` on, which are `2**STEP` apart. In place of the first column's
#: `LOW` stands where the box starts in the index.
Side = IntEnum("Side", "LOW SIZE STEP", start=0)
#: What one column has held at one place. `ONES` and `ZEROS` are the bits that have been so.
Extent = IntEnum("Extent", "LEAST MOST ONES ZEROS", start=0)

#: Why the search returns, besides the stops of the model's function, which are not negative.
NEEDS_ROOM, NEEDS_BITS, OUTSIDE_BOX, LIST_IS_FULL = range(-1, -5, -1)
BATCH_STATES = 32

_BATCH_BYTES = 12_000
_LOW_HALF = (1 << 32) - 1
_MOST_UNROLLED = 8
_LOOK_AHEAD = 16


class Shape(NamedTuple):
    columns: int
    has_rewards: bool
    has_yields: bool
    #: Whether a state's columns give its spot in the index at once, with no hashing.
    is_direct: bool = True
    level: int = HASTY

    @property
    def path_parts(self) -> list[Path]:
        extras = [Path.REWARD] * self.has_rewards + [Path.SHOWN] * self.has_yields
        return [Path.TARGET, Path.NUMERATOR, Path.DENOMINATOR, *extras]


@lru_cache(maxsize=64)
def kernel(shape: Shape) -> Machine:
    module = Module()
    _Search(Code(module, "search", 1, exported=True), shape).write()
    _States(Code(module, "measure", 1, exported=True), shape).write_measuring()
    _States(Code(module, "refill", 1, exported=True), shape).write_refilling()
    return Machine(module, shape.level)


class _States:
    """Packs, unpacks and places states. `columns` is always the address of a state's first."""

    def __init__(self, code: Code, shape: Shape) -> None:
        self._code, self._shape, self._task = code, shape, code.arguments[0]
        #: The slots as they were when the function was called.
        self._fixed = {slot: self._task[slot] for slot in Task}
        self._outside, start = code.label(), code.label()
        code.jump(start)
        code.place(self._outside)
        code.give(OUTSIDE_BOX)
        code.place(start)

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

    def _hash(self, key: Value) -> Value:
        """The last product is there because one alone carries a high column's bits to no lower ones."""
        mixed = self._code.variable(key[0] * GOLDEN)
        with self._code.each(1, self._fixed[Task.WORDS]) as word:
            mixed.set(((mixed.get() >> 32) ^ mixed.get() ^ key[word]) * GOLDEN)
        return ((mixed.get() >> 32) ^ mixed.get()) * GOLDEN

    def _spot_in_box(self, columns: Value) -> Value:
        code, side_bytes = self._code, 8 * len(Side)
        box = self._fixed[Task.BOXES] + columns[0] * (side_bytes * self._shape.columns)
        spot = code.variable(0)
        if self._shape.columns == 1:
            code.leave_if(box[Side.SIZE].equals(0), self._outside, rarely=True)
        for column in self._each_column(1):
            side = box + column * side_bytes
            # Rotating makes a value that lies between two steps huge.
            distance, size = columns[column] - side[Side.LOW], side[Side.SIZE]
            steps = code.call("llvm.fshr.i64", distance, distance, side[Side.STEP])
            code.leave_if(~steps.is_under(size), self._outside, rarely=True)
            spot.set(spot.get() * size + steps)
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
                self._prefetch(index.pointer(self._hash(self._key(ahead)) >> fixed[Task.SHIFT]))
                hashed = self._hash(self._key(state))
                place = code.variable(hashed >> fixed[Task.SHIFT])
                with code.loop() as free:
                    code.leave_if(index[place.get()].equals(0), free)
                    place.set(self._next_in_table(place.get()))
                index[place.get()] = (hashed & ~_LOW_HALF) | state
        code.give(0)


class _Search(_States):
    def __init__(self, code: Code, shape: Shape) -> None:
        super().__init__(code, shape)
        self._leaf_bytes = (shape.columns * 2 + Leaf.COLUMNS) * 8

    def write(self) -> None:
        code, task, fixed = self._code, self._task, self._fixed
        with code.loop():
            first, known = task[Task.EXPLORED], task[Task.KNOWN]
            left = code.call("llvm.smin.i64", known, fixed[Task.WANTED]) - first
            with code.when(left <= 0):
                code.give(0)
            with code.when(task[Task.LISTED] >= fixed[Task.FULL]):
                code.give(LIST_IS_FULL)
            count = self._expand(first, code.call("llvm.smin.i64", left, BATCH_STATES))
            leaves = (task[Task.LEAF] - fixed[Task.LEAVES]) // self._leaf_bytes
            with code.when(known + leaves > fixed[Task.STATE_ROOM]):
                code.give(NEEDS_ROOM)
            with code.each(0, leaves) as index:
                self._locate(fixed[Task.LEAVES] + index * self._leaf_bytes)
            start = code.variable(fixed[Task.LEAVES])
            with code.each(0, count) as index:
                end = fixed[Task.BATCH][index * 2]
                self._list_paths(first + index, start.get(), end, fixed[Task.BATCH][index * 2 + 1])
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
                leaf[Leaf.SPOT] = hashed = self._hash(self._packed(leaf))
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

    def _list_paths(self, state: Value, start: Value, end: Value, verbatim: Value) -> None:
        code, task, parts = self._code, self._task, self._shape.path_parts
        head = task[Task.LISTED]
        cursor, path = code.variable(start), code.variable(first := head + 8 * len(Head))
        with code.loop() as done:
            leaf = cursor.get()
            target, shown = code.variable(~leaf[Leaf.SHOWN]), code.variable(-1)
            with code.when(leaf[Leaf.COLUMNS] >= 0):
                target.set((self._number_directly if self._shape.is_direct else self._number_by_hash)(leaf))
                shown.set(leaf[Leaf.SHOWN])
            found = {Path.TARGET: target, Path.SHOWN: shown}
            for place, part in enumerate(parts):
                path.get()[place] = found[part].get() if part in found else leaf[Leaf[part.name]]
            path.add(8 * len(parts))
            cursor.add(self._leaf_bytes)
            code.leave_if(cursor.get().equals(end), done)
        head[Head.BYTES], head[Head.VERBATIM] = path.get() - first, verbatim
        task[Task.LISTED], task[Task.EXPLORED] = path.get(), state + 1
        task[Task.PATHS] += (end - start) // self._leaf_bytes
