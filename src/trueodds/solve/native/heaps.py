"""For kernels: a binary heap of states, least key first, in which a state's key can be lowered."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from trueodds.solve.kernels import Array


class Heap(NamedTuple):
    """Its size is kept by the kernel that uses it."""

    keys: Array
    states: Array
    #: Where each state is.
    places: Array

    @classmethod
    def of(cls, states: int) -> Heap:
        return cls(np.empty(states, np.int64), np.empty(states, np.int32), np.empty(states, np.int32))


def rise(heap: Heap, place: int, key: int, state: int) -> None:
    """Fills a place, which is a new last one or held a greater key."""
    while place > 0 and key < heap.keys[(place - 1) // 2]:
        parent = (place - 1) // 2
        _put(heap, place, heap.keys[parent], heap.states[parent])
        place = parent
    _put(heap, place, key, state)


def sink(heap: Heap, size: int, key: int, state: int) -> None:
    """Replaces the top."""
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and heap.keys[child + 1] < heap.keys[child]:
            child += 1
        if key <= heap.keys[child]:
            break
        _put(heap, place, heap.keys[child], heap.states[child])
        place = child
    _put(heap, place, key, state)


def _put(heap: Heap, place: int, key: int, state: int) -> None:
    heap.keys[place], heap.states[place], heap.places[state] = key, state, place
