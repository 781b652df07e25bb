"""Where only a little is read of a value that was picked among others, no more is kept of each of those."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from trueodds.summaries.circuit import Circuit
from trueodds.summaries.nodes import Kind, Node, Table, below, readers_in

_MOST_NUMBERS = 500


def narrowed(circuit: Circuit, roots: Sequence[Node]) -> Sequence[Node]:
    nodes = below(roots)
    readers = readers_in(nodes)
    #: For a pick, the first of the numbers that its readers cannot tell from each.
    firsts: dict[Node, Table] = {}
    for node in reversed(nodes):
        if node.kind is not Kind.PICK or not 2 < node.size <= _MOST_NUMBERS or node in roots:
            continue
        tables = [_seen_by(reader, node, firsts) for reader in readers[node]]
        if all(table is not None and all(map(table.__contains__, node.values)) for table in tables):
            circuit.effort.spend(node.size * len(tables) / 2)
            looks: dict[Hashable, int] = {}
            first = {it: looks.setdefault(tuple([table[it] for table in tables if table]), it) for it in node.values}
            firsts |= {node: circuit.table(first)} if len(looks) < len(first) else {}
    new: dict[Node, Node] = {}
    for node in nodes if firsts else ():
        args = [new[each] for each in node.args]
        if node in firsts:
            args[1:] = [circuit.map(firsts[node], branch, branch.sort) for branch in args[1:]]
        new[node] = circuit.remade(node, args)
    return [new.get(root, root) for root in roots]


def _seen_by(reader: Node, node: Node, firsts: dict[Node, Table]) -> Table | None:
    if reader.kind is Kind.MAP:
        return reader.detail  # type: ignore[no-any-return]
    return firsts.get(reader) if reader.kind is Kind.PICK and reader.args[0] is not node else None
