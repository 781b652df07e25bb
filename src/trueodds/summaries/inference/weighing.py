"""The law of a fold of decision diagrams: the chances flow down through the levels."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import groupby, repeat
from typing import Any

from trueodds.summaries.effort import Effort
from trueodds.summaries.inference.levels import Level, Pool
from trueodds.summaries.inference.like_faces import over_like_faces
from trueodds.summaries.inference.sums import cost_of_weights
from trueodds.summaries.inference.terms import Rest, Terms
from trueodds.summaries.nodes import ADD, Weights

#: By what is left of the terms, of each pool's dice, and of the cards that several hands take from: the fold so far.
Layer = dict[tuple[Rest, int, int], Weights]
#: How many dice fall on a level and in how many ways; what is then left of the terms, and what the fold takes in.
Move = tuple[tuple[int, int], tuple[Rest, int]]

_FEWEST_LIKE_FACES = 12


def weigh(terms: Terms, levels: list[Level], effort: Effort) -> Weights:
    pools = list(dict.fromkeys(level.pool for level in levels))
    unplaced = {_source(pool): sum(pool.draws[0].detail.weights.values()) for pool in pools}
    result: Weights = {}
    combine, is_plain_sum, finished = terms.monoid.function, terms.monoid == ADD, terms.finished
    layer: Layer = {(terms.start[0], sum(len(pool.draws) << pool.shift for pool in pools), 0): {terms.start[1]: 1}}
    settled = cache(terms.settled)
    for run, laws in _runs(terms, levels, effort):
        level, pool = run[0], run[0].pool
        is_shared, shift = level.is_shared, pool.shift
        unplaced[_source(pool)] -= 0 if is_shared else level.weight * len(run)
        endings, falls = cache(partial(_ways_to_finish, pools, unplaced)), cache(partial(_falls, level))
        after: Layer = defaultdict(dict)
        for (rest, lefts, taken), weights in layer.items():
            moves: Iterable[Move]
            if laws is not None:
                moves = _over_many(terms, rest, run, pool.left_in(lefts), laws)
                size = len(moves)
            elif size := len(options := falls(pool.left_in(lefts), taken)):
                is_read = rest.level == level.place
                branches = (
                    terms.branches(rest, options[-1][0])[options[0][0] :] if is_read else repeat((rest, terms.idle))
                )
                moves = zip(options, branches, strict=False)
            else:
                continue
            items = list(weights.items())
            effort.spend(5 + size * (1 + len(items) * cost_of_weights(items[0][1])))
            for (count, ways), (more, gain) in moves:
                if is_shared:
                    into = after[more, lefts - (count << shift), taken + count]
                elif more is finished:
                    ways, into = ways * endings(lefts - (count << shift)), result
                else:
                    into = after[more, lefts - (count << shift), 0]
                for so_far, weight in items:
                    total = so_far + gain if is_plain_sum else combine(so_far, gain)
                    into[total] = into.get(total, 0) + weight * ways
        layer = after if is_plain_sum else _without_idle_terms(after, settled)
    return {number: weight for number, weight in result.items() if weight}


def _runs(terms: Terms, levels: list[Level], effort: Effort) -> Iterator[tuple[list[Level], list[Weights] | None]]:
    """Each level by itself, but for long runs of like faces, which come with the law of their terms."""
    for (pool, weight, is_shared), members in groupby(levels, lambda it: (it.pool, it.weight, it.is_shared)):
        run = list(members)
        is_long = len(run) >= _FEWEST_LIKE_FACES and not is_shared
        if not is_long or (gains := terms.on_like_levels(run[0].place, len(run))) is None:
            yield from (([level], None) for level in run)
            continue
        counts = range(len(pool.draws) + 1)
        ways = [math.comb(weight, count) if run[0].urn else weight**count for count in counts]
        gains += (gains[-1],) * (len(counts) - len(gains))
        yield run, over_like_faces(terms.monoid, gains, ways, len(run), run[0].urn is None, effort)


def _counts(last: Level, left: int) -> range:
    """A pool's last level takes all the dice that are left."""
    return range(left if last is last.pool.levels[-1] else 0, left + 1)


def _falls(level: Level, left: int, taken: int) -> list[tuple[int, int]]:
    """How many dice can fall on the level, and in how many ways."""
    if level.urn:
        cards = level.weight - taken
        return [(count, math.comb(cards, count)) for count in _counts(level, left) if count <= cards]
    return [(count, math.comb(left, count) * level.weight**count) for count in _counts(level, left)]


def _over_many(terms: Terms, rest: Rest, run: list[Level], left: int, laws: list[Weights]) -> list[Move]:
    more = terms.skipping(rest, len(run))
    places = {count: 1 if run[0].urn else math.comb(left, count) for count in _counts(run[-1], left)}
    return [((count, it * ways), (more, gain)) for count, it in places.items() for gain, ways in laws[count].items()]


def _without_idle_terms(layer: Layer, settled: Callable[[Rest, int], tuple[Rest, int]]) -> Layer:
    merged: Layer = defaultdict(dict)
    for (rest, lefts, taken), weights in layer.items():
        for so_far, weight in weights.items():
            into = merged[settled(rest, so_far)[0], lefts, taken]
            into[so_far] = into.get(so_far, 0) + weight
    return merged


def _source(pool: Pool) -> Any:
    return pool.levels[0].urn or pool


def _ways_to_finish(pools: list[Pool], unplaced: dict[Any, int], lefts: int) -> int:
    ways, cards = 1, dict(unplaced)
    for pool in pools:
        left, source = pool.left_in(lefts), _source(pool)
        if source is pool:
            ways *= unplaced[pool] ** left
        else:
            ways *= math.comb(max(cards[source], 0), left)
            cards[source] -= left
    return ways
