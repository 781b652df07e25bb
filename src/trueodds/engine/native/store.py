"""The arrays that the search fills, and how they grow."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trueodds.engine.native.kernel import BATCH_STATES, MERGING_SIZE, Leaf, Task, kernel
from trueodds.engine.native.machine import Words, address_of

_FIRST_ROOM = 1 << 12
# Pages that are never written cost no memory, so growing generously only saves copying.
_GROWTH = 8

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
    def __init__(self, columns: int, fork_words: int, optional: dict[Task, bool]) -> None:
        self.task: Words = np.zeros(len(Task), np.int64)
        self.arrays: dict[Task, NDArray[Any]] = {}
        self._columns, self._leaf_words = columns, Leaf.COLUMNS + 2 * columns
        for slot, size in ((Task.STATE, columns), (Task.FORKS, fork_words), (Task.BATCH, 2 * BATCH_STATES)):
            self._put(slot, np.zeros(size, np.int64))
        self._put(Task.MERGING, np.zeros(MERGING_SIZE, np.int64))
        self._put(Task.TABLE, np.zeros(2 * _FIRST_ROOM, np.int64))
        for slot in (
            Task.ROW_STARTS,
            Task.TOTALS,
            Task.DECISIONS,
            Task.TARGETS,
            Task.WEIGHTS,
            Task.REWARDS,
            Task.YIELDS,
        ):
            if optional.get(slot, True):
                is_narrow = slot in (Task.DECISIONS, Task.TARGETS, Task.YIELDS)
                self._put(slot, np.zeros(_FIRST_ROOM + 1, np.int32 if is_narrow else np.int64))
        self.task[[Task.COLUMNS, Task.KNOWN]] = columns, 1
        self.task[[Task.STATE_ROOM, Task.EDGE_ROOM]] = _FIRST_ROOM
        self.task[Task.SHIFT] = 64 - _FIRST_ROOM.bit_length()
        self._lay_out(_layout_for([4] * columns), [np.zeros(1, np.uint64)] * columns)
        self.hold_leaves(_FIRST_ROOM)

    def __getitem__(self, slot: Task) -> int:
        return int(self.task[slot])

    def _put(self, slot: Task, array: NDArray[Any]) -> None:
        self.arrays[slot], self.task[slot] = array, address_of(array)

    def view(self, slot: Task, length: int) -> Any:
        """Its items are Python's integers, which cannot wrap in a solver's hands; NumPy takes it without a copy."""
        return self.arrays[slot][:length].data.toreadonly() if slot in self.arrays else None

    @property
    def leaf_room(self) -> int:
        return len(self.arrays[Task.LEAVES])

    def hold_leaves(self, count: int) -> None:
        self._put(Task.LEAVES, leaves := np.empty((count, self._leaf_words), np.int64))
        self.task[Task.LEAVES_END] = address_of(leaves) + leaves.nbytes

    def _leaves(self) -> Words:
        return self.arrays[Task.LEAVES][: (self[Task.LEAF] - self[Task.LEAVES]) // (8 * self._leaf_words)]

    def make_room(self) -> None:
        """For the leaves at hand."""
        leaves, known, edges = len(self._leaves()), self[Task.KNOWN], self[Task.EDGES]
        if edges + leaves > self[Task.EDGE_ROOM]:
            self.task[Task.EDGE_ROOM] = room = _GROWTH * (edges + leaves)
            for slot in (Task.TARGETS, Task.WEIGHTS, Task.REWARDS, Task.YIELDS):
                self._grow(slot, edges, room)
        if known + leaves > self[Task.STATE_ROOM]:
            self.task[Task.STATE_ROOM] = room = 1 << (known + leaves).bit_length()
            for slot in (Task.KEYS, Task.ROW_STARTS, Task.TOTALS, Task.DECISIONS):
                if slot in self.arrays and len(self.arrays[slot]) <= room:
                    self._grow(slot, known + 1, _GROWTH * room + 1)
            old = self.arrays[Task.TABLE]
            self._put(Task.TABLE, np.zeros(2 * room, np.int64))
            self.task[[Task.OLD_TABLE, Task.OLD_SIZE, Task.SHIFT]] = address_of(old), len(old), 64 - room.bit_length()
            kernel().function("rehash")(address_of(self.task))

    def drop_table(self) -> None:
        """Once every state is known, the solver has better use for the memory."""
        self._put(Task.TABLE, np.zeros(0, np.int64))

    def _grow(self, slot: Task, used: int, room: int) -> None:
        if (old := self.arrays.get(slot)) is not None:
            new = np.empty((room, *old.shape[1:]), old.dtype)
            new[: min(used, len(old))] = old[:used]
            self._put(slot, new)

    def widen(self) -> None:
        """Packs the states anew, so that the leaves at hand fit too."""
        leaves = self._leaves()[:, Leaf.COLUMNS : Leaf.COLUMNS + self._columns]
        leaves = leaves[leaves[:, 0] >= 0]
        wanted = ((leaves << 1) ^ (leaves >> 63)).view(np.uint64).max(axis=0).tolist()
        folded = self._folded(0, self[Task.KNOWN])
        largest = [max(int(column.max()), new) for column, new in zip(folded, wanted, strict=True)]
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

    def columns_of(self, state: int) -> list[int]:
        key = self.arrays[Task.KEYS][state].tolist()
        folded = [key[word] >> shift & mask for word, shift, mask in self.arrays[Task.LAYOUT].tolist()]
        return [number >> 1 ^ -(number & 1) for number in folded]
