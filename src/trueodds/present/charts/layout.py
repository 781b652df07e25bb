"""Places a small directed graph in rows, and routes its arrows. Points are complex numbers, in pixels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from statistics import fmean

Edge = tuple[int, int]

_PASSES = 4
_POINTS = 40


def rows_of(edges: Sequence[Edge], last: Collection[int]) -> list[list[int]]:
    """Node 0 comes first, and `last` last. Only an edge that closes a cycle leads upwards."""
    following, around = defaultdict(list), defaultdict(list)
    for source, target in edges:
        following[source].append(target)
        around[source].append(target)
        around[target].append(source)

    finished: list[int] = []
    seen = {0}

    def visit(node: int) -> None:
        for target in following[node]:
            if target not in seen:
                seen.add(target)
                visit(target)
        finished.append(node)

    visit(0)
    order = finished[::-1]
    depth = dict.fromkeys(order, 0)
    for place, node in enumerate(order):
        for target in following[node]:
            if order.index(target) > place:
                depth[target] = max(depth[target], depth[node] + 1)
    inner = [node for node in order if node not in last]
    rows = [[node for node in inner if depth[node] == level] for level in sorted({depth[node] for node in inner})]
    rows += [list(last)] if last else []

    # Each node moves towards its neighbours, which undoes most crossings.
    across = {node: place - len(row) / 2 for row in rows for place, node in enumerate(row)}
    for row in rows[1:] * _PASSES:
        row.sort(key=lambda node: fmean(across[other] for other in around[node]))
        across |= {node: place - len(row) / 2 for place, node in enumerate(row)}
    return rows


def route(start: complex, end: complex, others: Collection[complex], box: complex, both_ways: bool) -> list[complex]:
    """The straightest curve between two boxes of this size that keeps clear of the others."""
    if start == end:
        side = start + box.real / 2
        return _curve([side - 9j, side + 46 - 34j, side + 46 + 34j, side + 9j])
    sideways = (end - start) / abs(end - start) * 1j
    bends = [0.2, 0.4, 0.7, 1.1, 1.6, 2.2]
    bends = bends if both_ways else [0, *(bend * sign for bend in bends for sign in (1, -1))]
    curves = [_curve([start, (start + end) / 2 + sideways * bend * box.real * 1.6, end]) for bend in bends]
    clearest = min(curves, key=lambda curve: sum(_inside(at, other, box * 1.2) for at in curve for other in others))
    return [at for at in clearest if not _inside(at, start, box) and not _inside(at, end, box + 4 + 4j)]


def _curve(controls: list[complex]) -> list[complex]:
    """A Bézier curve, by de Casteljau's rule."""
    points = []
    for step in range(_POINTS * 2 + 1):
        level, share = controls, step / (_POINTS * 2)
        while len(level) > 1:
            level = [first + (second - first) * share for first, second in zip(level, level[1:], strict=False)]
        points.append(level[0])
    return points


def _inside(point: complex, centre: complex, box: complex) -> bool:
    return abs((point - centre).real) < box.real / 2 and abs((point - centre).imag) < box.imag / 2
