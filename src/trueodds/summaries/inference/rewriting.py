"""Brings a circuit into the form that inference works on, and tells when two are alike."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from trueodds.summaries.circuit import Circuit
from trueodds.summaries.nodes import Kind, Law, Node, Table, Urn, below, readers_in


def flattened(circuit: Circuit, roots: Sequence[Node]) -> Sequence[Node]:
    """Makes one fold of nested ones, where nothing else reads the inner."""
    nodes = below(roots)
    circuit.effort.spend(2 * len(nodes))
    readers, kept = readers_in(nodes), set(roots)
    inner = {
        node
        for node, [reader, *others] in ((node, readers[node] or [node, node]) for node in nodes)
        if node.kind is Kind.FOLD is reader.kind and node.detail == reader.detail and not others and node not in kept
    }
    new: dict[Node, Node] = {}
    for node in nodes if inner else ():
        if node in inner:
            continue
        terms, pending = [], list(node.args[::-1])
        while pending:
            if (term := pending.pop()) in inner:
                pending += term.args
            else:
                terms.append(new[term])
        is_merged = len(terms) != len(node.args) or not inner.isdisjoint(node.args)
        new[node] = circuit.fold(node.detail, terms, node.sort) if is_merged else circuit.remade(node, terms)
    return [new.get(root, root) for root in roots]


class Shapes:
    """A shape is what two circuits share if they differ only in which draws they are made of."""

    def __init__(self) -> None:
        self._contents: dict[Table | Law, Hashable] = {}
        #: The entries of all the tables and laws that have been spelled out.
        self.size = 0

    def of(self, roots: Sequence[Node], nodes: list[Node]) -> Hashable:
        inner = [node for node in nodes if not node.is_constant]
        names: dict[Node, Hashable] = {node: (node.detail,) for node in nodes}
        names.update(zip(inner, range(len(inner)), strict=True))
        urns: dict[Urn, int] = {}

        def detail(given: Any) -> Any:
            if type(given) is Urn:
                return urns[given] if given in urns else (urns.setdefault(given, len(urns)), *given.weights.items())
            return self._content(given) if type(given) in (Table, Law) else given

        steps = [(node.kind, detail(node.detail), *map(names.__getitem__, node.args)) for node in inner]
        return tuple(map(names.__getitem__, roots)), *steps

    def _content(self, given: Table | Law) -> Hashable:
        """A frozenset remembers its hash."""
        if (known := self._contents.get(given)) is None:
            entries = given.weights if isinstance(given, Law) else given
            known = self._contents[given] = frozenset(entries.items())
            self.size += len(entries)
        return known


def spelled_out(circuit: Circuit, roots: Sequence[Node]) -> Sequence[Node]:
    """With a sum of tests in place of each count of matches."""
    new: dict[Node, Node] = {}
    for node in below(roots):
        args = [new[argument] for argument in node.args]
        new[node] = circuit.spelled_out(node, args) if node.kind is Kind.MATCHES else circuit.remade(node, args)
    return [new[root] for root in roots]
