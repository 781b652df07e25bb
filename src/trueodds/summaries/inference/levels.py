"""Lays the pools of a circuit out as levels: one for the number of a pool's dice that show each kind of face."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import field
from functools import cached_property

from trueodds.quick_classes import dataclass
from trueodds.summaries.inference.pools import Heights
from trueodds.summaries.nodes import Kind, Node, Urn, readers_in

#: With more pools than this side by side, the numbers of dice that are left combine in too many ways.
_MOST_SIDE_BY_SIDE = 7


@dataclass(eq=False)
class Pool:
    """Draws of one law or urn that are only ever counted together, or one draw by itself."""

    draws: list[Node]
    #: Where the number of its dice that are left stands, among the bits of one integer for all pools.
    shift: int = 0
    levels: list[Level] = field(default_factory=list)

    def left_in(self, lefts: int) -> int:
        return lefts >> self.shift & (1 << len(self.draws).bit_length()) - 1


@dataclass(eq=False)
class Level:
    pool: Pool
    #: The numbers that nothing tells apart.
    faces: list[int]
    #: Their weight, or their copies in the urn.
    weight: int
    place: int = 0
    #: The level of the same cards for the hand before, and whether a later hand takes from them too.
    is_shared: bool = False
    #: The bits of the pools that have this level or a later one.
    ahead: int = 0

    @property
    def urn(self) -> Urn | None:
        source = self.pool.draws[0].detail
        return source if isinstance(source, Urn) else None

    @cached_property
    def most(self) -> int:
        """Of the pool's dice that can fall on it."""
        return min(len(self.pool.draws), self.weight) if self.urn else len(self.pool.draws)

    def lefts_after(self, lefts: int) -> list[int]:
        """For each number of dice that can fall on it."""
        return [lefts - (count << self.pool.shift) for count in range(min(self.pool.left_in(lefts), self.most) + 1)]


def levels_of(nodes: Sequence[Node], roots: Sequence[Node], heights: Heights) -> list[Level]:
    readers = readers_in(nodes)
    tallies = defaultdict(list)
    for node in nodes:
        for draw in node.detail.draws if node.kind is Kind.COUNT else ():
            tallies[draw].append(node)
    members: dict[Hashable, list[Node]] = defaultdict(list)
    for draw in sorted({*tallies, *(node for node in nodes if node.kind is Kind.DRAW)}, key=lambda node: node.serial):
        members[draw if draw in readers else tuple(tallies[draw])].append(draw)
    # Hands from one urn share their kinds of face.
    families: dict[Hashable, list[Pool]] = defaultdict(list)
    for draws in members.values():
        families[draws[0].detail if isinstance(draws[0].detail, Urn) else draws[0]].append(Pool(draws))
    heights = heights | _heights_in_ranks(nodes)
    ranked = []
    for order, pools in enumerate(families.values()):
        firsts = [pool.draws[0] for pool in pools]
        kinds = _kinds_of_face(firsts, tallies, readers, set(roots))
        is_apart = len(families) > _MOST_SIDE_BY_SIDE or (
            len(pools[0].draws) == len(pools) == 1 and all((firsts[0], face) not in heights for face in kinds[0])
        )
        for faces in kinds:
            height = next((heights[draw, faces[0]] for draw in firsts if (draw, faces[0]) in heights), faces[0] + 1)
            weight = sum(firsts[0].detail.weights[face] for face in faces)
            for place, pool in enumerate(pools):
                level = Level(pool, faces, weight, is_shared=place < len(pools) - 1)
                ranked.append(((order if is_apart else math.inf, -height, order, faces[0], place), level))
    return _numbered([level for _, level in sorted(ranked, key=lambda pair: pair[0])])


def _kinds_of_face(
    draws: list[Node], tallies: dict[Node, list[Node]], readers: dict[Node, list[Node]], roots: set[Node]
) -> list[list[int]]:
    marks: dict[int, list[Hashable]] = {face: [] for face in draws[0].values}
    for draw in draws:
        for tally in tallies[draw]:
            for face in tally.detail.faces:
                marks[face].append(tally)
        for reader in [*readers.get(draw, ()), *roots.intersection([draw])]:
            for face, mark in marks.items():
                mark.append(reader.detail[face] if reader.kind is Kind.MAP else face)
    kinds = defaultdict(list)
    for face, mark in marks.items():
        kinds[tuple(mark)].append(face)
    return list(kinds.values())


def _heights_in_ranks(nodes: Sequence[Node]) -> Heights:
    """Sorting says best how the faces lie, and going down from the highest settles the first places early."""
    heights: Heights = {}
    for counts, scale in {node.args: node.detail.heights for node in nodes if node.kind is Kind.RANKED}.items():
        for count, height in zip(counts, scale, strict=True):
            for term in count.args if count.kind is Kind.FOLD else [count]:
                if term.kind is Kind.COUNT:
                    heights |= {(draw, face): height for draw in term.detail.draws for face in term.detail.faces}
                elif term.kind is Kind.MAP and term.base.kind is Kind.DRAW:
                    heights |= {(term.base, face): height for face, shown in term.detail.items() if shown}
    return heights


def _numbered(levels: list[Level]) -> list[Level]:
    shift = 0
    for place, level in enumerate(levels):
        level.place, pool = place, level.pool
        if not pool.levels:
            pool.shift, shift = shift, shift + len(pool.draws).bit_length()
        pool.levels.append(level)
    ahead = 0
    for level in reversed(levels):
        level.ahead = ahead = ahead | (1 << len(level.pool.draws).bit_length()) - 1 << level.pool.shift
    return levels
