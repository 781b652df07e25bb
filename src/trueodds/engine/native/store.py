"""The arrays that the search fills, and how they grow."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trueodds.engine.native.boxes import Boxes
from trueodds.engine.native.kernel import BATCH_STATES, Head, Leaf, Shape, Task, kernel
from trueodds.engine.native.machine import Words, address_of, grown
from trueodds.engine.native.rows import Rows

_FIRST_ROOM = 1 << 12
# Pages that are never written cost no memory, so growing generously only saves copying.
_GROWTH = 16
#: A list of paths is long enough to be worth handing to another core, and short enough to stay in the cache.
_LISTED_WORDS = 1 << 18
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


class Store:
    def __init__(self, shape: Shape, places: int, fork_words: int) -> None:
        self.task: Words = np.zeros(len(Task), np.int64)
        self.arrays: dict[Task, NDArray[Any]] = {}
        self.shape, self._leaf_words = shape, Leaf.COLUMNS + 2 * shape.columns
        sizes = {Task.STATE: shape.columns, Task.FORKS: fork_words, Task.BATCH: 2 * BATCH_STATES}
        for slot, size in sizes.items():
            self._put(slot, np.zeros(size, np.int64))
        self.task[[Task.KNOWN, Task.MEASURED, Task.STATE_ROOM]] = 1, 1, _FIRST_ROOM
        self.rows = Rows(shape)
        self._put(Task.LISTED, np.empty(0, np.int64))
        self._other_list = self.arrays[Task.LISTED]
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
        return kernel(self.shape).run(function, self.task)

    def take_paths(self, level: int) -> Callable[[], None]:
        """The work of writing rows for the paths so far. It must be done before this is called again."""
        listed = self.arrays[Task.LISTED]
        work = partial(self.rows.write, listed[: self._listed_words], self.leaf_room, level)
        self._list_in(self._other_list, 0)
        self._other_list = listed
        return work

    @property
    def _listed_words(self) -> int:
        return (self[Task.LISTED] - address_of(self.arrays[Task.LISTED])) // 8

    def _list_in(self, words: Words, used: int) -> None:
        """A list that is not full must have room for one more batch."""
        room = _LISTED_WORDS + self.leaf_room * len(self.shape.path_parts) + BATCH_STATES * len(Head)
        self._put(Task.LISTED, words if len(words) >= room else grown(words, used, room))
        self.task[Task.FULL] = self[Task.LISTED] + 8 * _LISTED_WORDS
        self.task[Task.LISTED] += 8 * used

    @property
    def leaf_room(self) -> int:
        return len(self.arrays[Task.LEAVES])

    def hold_leaves(self, count: int) -> None:
        self._put(Task.LEAVES, leaves := np.empty((count, self._leaf_words), np.int64))
        self._list_in(self.arrays[Task.LISTED], self._listed_words)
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
        known = self[Task.KNOWN]
        self.task[Task.STATE_ROOM] = room = 1 << (known + len(self._leaves())).bit_length()
        if len(self.arrays[Task.KEYS]) <= room:
            self._put(Task.KEYS, grown(self.arrays[Task.KEYS], known + 1, _GROWTH * room + 1))
        if not self.shape.is_direct:
            self.index_anew()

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
        """For the leaves at hand. A hash is of the packed words, so each changes."""
        self._fit(self._arrivals())
        self.index_anew()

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
