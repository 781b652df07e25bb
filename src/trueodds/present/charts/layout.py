"""Places a small directed graph in rows, and routes its arrows. Points are complex numbers, in pixels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import comb
from statistics import fmean

Edge = tuple[int, int]

_PASSES = 4
_POINTS = 80
#: How far a curve may be pulled aside, in widths of a box.
_BENDS = [0, *(bend * sign for bend in (0.4, 0.8, 1.3, 1.9, 2.6, 3.4, 4.4, 5.6) for sign in (1, -1))]
#: Room beside a box, for the label of a curve that passes it.
_CLEARANCE = 56 + 12j
_CELL = 10
_ROOM = 24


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


def routes(edges: Iterable[Edge], centres: Mapping[int, complex], box: complex) -> dict[Edge, list[complex]]:
    """For each edge, the straightest curve that keeps clear of other boxes, and does not run along another curve."""
    found: dict[Edge, list[complex]] = {}
    taken: set[complex] = set()
    for source, target in sorted(edges, key=lambda edge: abs(centres[edge[0]] - centres[edge[1]])):
        start, end = centres[source], centres[target]
        if source == target:
            side = start + box.real / 2
            curve = _curve([side - 9j, side + 60 - 40j, side + 60 + 40j, side + 3 + 10j])
        else:
            others = [centre for centre in centres.values() if centre not in (start, end)]
            sideways = (end - start) / abs(end - start) * 1j * box.real
            curves = [_curve([start, (start + end) / 2 + sideways * bend, end]) for bend in _BENDS]
            curves = [
                [at for at in each if not _inside(at, start, box) and not _inside(at, end, box + 6 + 6j)]
                for each in curves
            ]
            costs = [
                abs(bend) * 2
                + len(taken & _cells(each))
                + 20 * any(_inside(at, other, box + _CLEARANCE) for other in others for at in each[::2])
                for bend, each in zip(_BENDS, curves, strict=True)
            ]
            curve = curves[costs.index(min(costs))]
        found[source, target] = curve
        taken |= _cells(curve)
    return found


def label_places(curves: Mapping[Edge, list[complex]]) -> dict[Edge, complex]:
    """The point of each curve, towards its middle, that is furthest from other curves and labels."""
    places: dict[Edge, complex] = {}
    for edge, curve in curves.items():
        lines = [at for other, points in curves.items() if other != edge for at in points[::2]]
        middle = curve[len(curve) // 2]

        def room(at: complex, lines: list[complex] = lines, middle: complex = middle) -> float:
            gaps = [abs(at - other) for other in lines] + [abs(at - other) - 24 for other in places.values()]
            return min([*gaps, _ROOM]) - abs(at - middle) / 100

        places[edge] = max(curve[len(curve) // 6 : len(curve) * 5 // 6 : 2], key=room)
    return places


def _cells(curve: list[complex]) -> set[complex]:
    return {complex(round(at.real / _CELL), round(at.imag / _CELL)) for at in curve}


def _curve(controls: list[complex]) -> list[complex]:
    """A Bézier curve."""
    last = len(controls) - 1
    return [
        sum(comb(last, power) * share**power * (1 - share) ** (last - power) * at for power, at in enumerate(controls))
        for share in (step / _POINTS for step in range(_POINTS + 1))
    ]


def _inside(point: complex, centre: complex, box: complex) -> bool:
    return abs((point - centre).real) < box.real / 2 and abs((point - centre).imag) < box.imag / 2
