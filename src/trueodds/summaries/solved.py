"""The laws that inference has found, kept for the other settings of a model."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

#: In units of about a hundred bytes.
_MOST_KEPT = 500_000


class Solved(NamedTuple):
    weights: dict[Any, int]
    methods: frozenset[str]


class SolvedLaws:
    """A key spells out a whole circuit in plain numbers, so it means the same whichever program it came from."""

    def __init__(self) -> None:
        self.by_shape: dict[Hashable, Solved] = {}
        self.size = 0.0

    def make_room(self) -> None:
        if self.size > _MOST_KEPT:
            self.by_shape, self.size = {}, 0
