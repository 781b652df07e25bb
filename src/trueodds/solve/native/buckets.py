"""For kernels: a queue of states by a small whole key, least first. Of equal keys, the latest to join comes first."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from trueodds.solve.kernels import Array

# The columns of `members`. KEY is -1 once a state has left.
KEY, NEXT, PREVIOUS = range(3)


class Buckets(NamedTuple):
    #: The first state of each key, or -1.
    firsts: Array
    members: Array
    #: Its one item is no greater than any key.
    least: Array

    @classmethod
    def of(cls, states: int, keys: int) -> Buckets:
        return cls(np.full(keys, -1, np.int32), np.empty((states, 3), np.int32), np.zeros(1, np.int64))


def enqueue(queue: Buckets, state: int, key: int) -> None:
    own, following = queue.members[state], queue.firsts[key]
    own[KEY], own[NEXT], own[PREVIOUS], queue.firsts[key] = key, following, -1, state
    if following >= 0:
        queue.members[following, PREVIOUS] = state
    queue.least[0] = min(queue.least[0], key)


def dequeue(queue: Buckets, state: int) -> None:
    own = queue.members[state]
    if own[NEXT] >= 0:
        queue.members[own[NEXT], PREVIOUS] = own[PREVIOUS]
    if own[PREVIOUS] >= 0:
        queue.members[own[PREVIOUS], NEXT] = own[NEXT]
    else:
        queue.firsts[own[KEY]] = own[NEXT]
    own[KEY] = -1


def first_in(queue: Buckets) -> int:
    """The queue is not empty."""
    while queue.firsts[queue.least[0]] < 0:
        queue.least[0] += 1
    state: int = queue.firsts[queue.least[0]]
    return state
