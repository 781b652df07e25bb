"""A test of two cards, such as `a == b == ACE`, may tell fewer kinds apart than its steps do. A table of it shows that.

The rest of a deck is counted by kind, so fewer kinds make far fewer states.
"""

from collections.abc import Sequence
from itertools import product

from trueodds.summaries.circuit import Circuit
from trueodds.summaries.nodes import Kind, Node, Sort, Urn, below, evaluated

_FEWEST_PAIRS, _MOST_FALLS = 3, 400


def with_pairs_tabled(circuit: Circuit, roots: Sequence[Node]) -> Sequence[Node]:
    nodes = below(roots)
    cards: dict[Node, frozenset[Node]] = {}
    for node in nodes:
        if node.kind is Kind.DRAW:
            cards |= {node: frozenset([node])} if type(node.detail) is Urn and not node.detail.is_unknown else {}
        elif all(each in cards for each in node.args):
            own = frozenset[Node]().union(*(cards[each] for each in node.args))
            cards |= {node: own} if len(own) <= 2 else {}
    read = {*roots, *(each for node in nodes if node not in cards for each in node.args)}
    tests = [node for node, own in cards.items() if len(own) == 2 and node in read and node.size == 2]
    if len(tests) < _FEWEST_PAIRS:
        return roots
    tabled = {test: it for test in tests if (it := _tabled(circuit, test))}
    new = circuit.replaced(below(roots, lambda node: node not in tabled), tabled) if tabled else {}
    return [new.get(root, root) for root in roots]


def _tabled(circuit: Circuit, test: Node) -> Node | None:
    """None unless that leaves fewer kinds of a card."""
    cone = below([test], lambda node: node.base.kind is not Kind.DRAW)
    views: dict[Node, list[Node]] = {}
    for node in cone:
        if node.base.kind is Kind.DRAW:
            views.setdefault(node.base, []).append(node)
    looks, kinds = [], []
    for card, its in views.items():
        circuit.effort.spend(card.size * len(its) / 8)
        seen: dict[tuple[int, ...], int] = {}
        rows = zip(*(circuit.column(view, card.values) for view in its), strict=True)
        kinds.append({face: seen.setdefault(row, len(seen)) for face, row in zip(card.values, rows, strict=True)})
        looks.append(list(seen))
    falls = list(product(*(range(len(each)) for each in looks)))
    if len(views) != 2 or len(falls) > _MOST_FALLS:
        return None
    circuit.effort.spend(len(falls) * len(cone) / 8)
    columns: dict[Node, Sequence[int]] = {node: [node.low] * len(falls) for node in cone if node.is_constant}
    for side, its in enumerate(views.values()):
        columns |= zip(its, zip(*(looks[side][fall[side]] for fall in falls), strict=True), strict=True)
    for node in cone:
        if node not in columns:
            columns[node] = evaluated(node, [columns[each] for each in node.args])
    args = [circuit.map(circuit.table(kind), card, Sort.INT) for kind, card in zip(kinds, views, strict=True)]
    made = circuit.lookup(circuit.table(dict(zip(falls, map(int, columns[test]), strict=True))), args, test.sort)
    return made if set(made.args) != set(args) else None
