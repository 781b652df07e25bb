"""The arrays that the search fills, and how they grow."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trueodds.engine.native.boxes import Boxes
from trueodds.engine.native.kernel import BATCH_STATES, DIVISORS_SIZE, MERGING_SIZE, Edge, Leaf, Shape, Task, kernel
from trueodds.engine.native.machine import Words, address_of

_FIRST_ROOM = 1 << 12
# Pages that are never written cost no memory, so growing generously only saves copying.
_GROWTH = 16
#: Where a row starts is kept in 32 bits for as long as it fits.
_MOST_NARROW_EDGES = (1 << 31) - 1
#: A direct index may always have this many spots, of four bytes each. A larger one must be filled well enough.
_SMALL_VOLUME, _SPOTS_FOR_A_STATE = 1 << 22, 24
#: Each time that a box grows, all states are put in again.
_MOST_REFILLS = 24

Layout = list[tuple[int, int, int]]


def _layout_for(needs: list[int]) -> Layout:
    """The word, shift and mask of each column. A word's spare bits go to its columns, the larger ones first."""
    words: list[list[int]] = [[]]
    for bits in needs:
        if sum(words[-1]) + bits > 64:
            words.append([])
        words[-1].append(bits)
    layout = []
    for word, sizes in enumerate(words):
        shift = 0
        for bits in sizes:
            bits += (64 - sum(sizes)) * bits // sum(sizes)
            layout.append((word, shift, (1 << bits) - 1))
            shift += bits
    return layout


def _grown(old: NDArray[Any], used: int, room: int, dtype: Any = None) -> NDArray[Any]:
    new = np.empty((room, *old.shape[1:]), dtype or old.dtype)
    new[: min(used, len(old))] = old[:used]
    return new


class Store:
    def __init__(self, shape: Shape, places: int, fork_words: int) -> None:
        self.task: Words = np.zeros(len(Task), np.int64)
        self.arrays: dict[Task, NDArray[Any]] = {}
        self.shape, self._leaf_words = shape, Leaf.COLUMNS + 2 * shape.columns
        sizes = {Task.STATE: shape.columns, Task.FORKS: fork_words, Task.BATCH: 2 * BATCH_STATES}
        for slot, size in (sizes | {Task.MERGING: MERGING_SIZE, Task.DIVISORS: 3 * DIVISORS_SIZE}).items():
            self._put(slot, np.zeros(size, np.int64))
        for slot, dtype in ((Task.ROW_STARTS, np.int32), (Task.TOTALS, np.int16)):
            self._put(slot, np.zeros(_FIRST_ROOM + 1, dtype))
        self._amounts = [Task.WEIGHTS, *[Task.REWARDS] * shape.has_rewards]
        self._of_edges = [Task.TARGETS, *[Task.YIELDS] * shape.has_yields, *self._amounts]
        for slot in self._of_edges:
            self._put(slot, np.zeros(_FIRST_ROOM, np.int16 if slot in self._amounts else np.int32))
        self.task[[Task.KNOWN, Task.MEASURED]] = 1
        self.task[[Task.STATE_ROOM, Task.EDGE_ROOM]] = _FIRST_ROOM
        self._lay_out(_layout_for([4] * shape.columns), [np.zeros(1, np.uint64)] * shape.columns)
        self.hold_leaves(_FIRST_ROOM)
        self._boxes, self._refilled = Boxes(places, shape.columns), 0
        self._put(Task.EXTENTS, self._boxes.extents)
        self._put(Task.BOXES, self._boxes.table())

    def __getitem__(self, slot: Task) -> int:
        return int(self.task[slot])

    def _put(self, slot: Task, array: NDArray[Any]) -> None:
        self.arrays[slot], self.task[slot] = array, address_of(array)

    def run(self, function: str) -> int:
        machine = kernel(self.shape)
        return machine.function(function)(address_of(self.task))

    def view(self, slot: Task, length: int) -> Any:
        """Its items are Python's integers, which cannot wrap in a solver's hands; NumPy takes it without a copy."""
        return self.arrays[slot][:length].data.toreadonly() if slot in self.arrays else None

    @property
    def leaf_room(self) -> int:
        return len(self.arrays[Task.LEAVES])

    def hold_leaves(self, count: int) -> None:
        self._put(Task.LEAVES, leaves := np.empty((count, self._leaf_words), np.int64))
        self._put(Task.ROW, np.zeros((count, len(Edge)), np.int64))
        self.task[Task.LEAVES_END] = address_of(leaves) + leaves.nbytes

    def _leaves(self) -> Words:
        return self.arrays[Task.LEAVES][: (self[Task.LEAF] - self[Task.LEAVES]) // (8 * self._leaf_words)]

    def _arrivals(self) -> Words:
        """The states that the leaves at hand lead to, a row each."""
        states = self._leaves()[:, Leaf.COLUMNS : Leaf.COLUMNS + self.shape.columns]
        going_on: Words = states[states[:, 0] >= 0]
        return going_on

    def make_room(self) -> None:
        """For the leaves at hand."""
        leaves, known, edges = len(self._leaves()), self[Task.KNOWN], self[Task.EDGES]
        if edges + leaves > self[Task.EDGE_ROOM]:
            room, fits = _GROWTH * (edges + leaves), edges + leaves <= _MOST_NARROW_EDGES
            self.task[Task.EDGE_ROOM] = room = min(room, _MOST_NARROW_EDGES) if fits else 2 * (edges + leaves)
            for slot in self._of_edges:
                self._put(slot, _grown(self.arrays[slot], edges, room))
            if not fits and not self[Task.IS_WIDE]:
                self.widen_amounts()
        if known + leaves > self[Task.STATE_ROOM]:
            self.task[Task.STATE_ROOM] = room = 1 << (known + leaves).bit_length()
            for slot in (Task.KEYS, Task.ROW_STARTS, Task.TOTALS):
                if len(self.arrays[slot]) <= room:
                    self._put(slot, _grown(self.arrays[slot], known + 1, _GROWTH * room + 1))
            if not self.shape.is_direct:
                self.index_anew()

    def widen_amounts(self) -> None:
        self.task[Task.IS_WIDE] = True
        for slot in self._amounts:
            self._put(slot, _grown(self.arrays[slot], self[Task.EDGES], self[Task.EDGE_ROOM], np.int64))
        for slot in (Task.ROW_STARTS, Task.TOTALS):
            self._put(slot, _grown(self.arrays[slot], self[Task.EXPLORED] + 1, len(self.arrays[slot]), np.int64))

    def index_anew(self) -> None:
        """With room for the leaves at hand: directly if that is worth its memory and its upkeep, or else by hash."""
        known, room = self[Task.KNOWN], self[Task.STATE_ROOM]
        self.run("measure")
        self._boxes.grow(self._arrivals())
        self._refilled += known
        volume = self._boxes.volume
        is_direct = volume <= max(_SMALL_VOLUME, _SPOTS_FOR_A_STATE * known)
        is_direct &= self._refilled <= _SMALL_VOLUME + _MOST_REFILLS * known
        self.shape = self.shape._replace(is_direct=is_direct)
        self.drop_index()
        if is_direct:
            self._fit(self._boxes.corners())
            self._put(Task.BOXES, self._boxes.table())
            self._put(Task.INDEX, np.zeros(volume, np.int32))
        else:
            self._put(Task.INDEX, np.zeros(2 * room, np.int64))
            self.task[Task.SHIFT] = 64 - room.bit_length()
        outside = self.run("refill")
        assert not outside, "a box must hold every state that was measured"

    def drop_index(self) -> None:
        """Once every state is known, the solver has better use for the memory."""
        self._put(Task.INDEX, np.zeros(0, np.int64))

    def widen_keys(self) -> None:
        """For the leaves at hand."""
        self._fit(self._arrivals())

    def _fit(self, states: Words) -> None:
        """Packs the known states anew, unless these fit too."""
        wanted = ((states << 1) ^ (states >> 63)).view(np.uint64).max(axis=0, initial=0)
        if (wanted > self.arrays[Task.LAYOUT][:, 2]).any():
            folded = self._folded(0, self[Task.KNOWN])
            largest = [max(int(column.max()), new) for column, new in zip(folded, wanted.tolist(), strict=True)]
            self._lay_out(_layout_for([min(number.bit_length() + 1, 64) for number in largest]), folded)

    def _lay_out(self, layout: Layout, folded: list[NDArray[np.uint64]]) -> None:
        self.task[Task.WORDS] = words = layout[-1][0] + 1
        keys = np.zeros((self[Task.STATE_ROOM] + 1, words), np.uint64)
        for (word, shift, _), column in zip(layout, folded, strict=True):
            keys[: len(column), word] |= column << np.uint64(shift)
        self._put(Task.KEYS, keys)
        self._put(Task.LAYOUT, np.array(layout, np.uint64))

    def _folded(self, first: int, end: int) -> list[NDArray[np.uint64]]:
        keys = self.arrays[Task.KEYS][first:end]
        return [(keys[:, word] >> shift) & mask for word, shift, mask in self.arrays[Task.LAYOUT]]

    def columns(self, first: int, end: int) -> Words:
        """These states unpacked, a row each."""
        folded = np.stack(self._folded(first, end), axis=1)
        return (folded >> 1).view(np.int64) ^ -(folded & 1).view(np.int64)

    def places(self, end: int) -> Words:
        """The first column of the states before this one."""
        places: Words = ((self.arrays[Task.KEYS][:end, 0] & self.arrays[Task.LAYOUT][0, 2]) >> 1).view(np.int64)
        return places
