"""Cards that all equal the first, or each the next, all show one face. Put so, the test needs no card by itself."""

from __future__ import annotations

from collections.abc import Sequence

from trueodds.summaries.circuit import Circuit
from trueodds.summaries.nodes import MAX, MIN, Kind, Node, Sort, below

_FEWEST_ITEMS, _MOST_FACES = 4, 13


def with_faces_named(circuit: Circuit, roots: Sequence[Node]) -> Sequence[Node]:
    """The roots are flattened."""
    nodes = below(roots)
    if not (matching := {node: tests for node in nodes if (tests := _matches_in(node))}):
        return roots
    new: dict[Node, Node] = {}
    for node in nodes:
        if node not in matching:
            new[node] = circuit.remade(node, [new[each] for each in node.args])
            continue
        items = list(dict.fromkeys(item for test in matching[node] for item in test.base.args))
        faces = ([circuit.formula("==", it, circuit.constant(face)) for it in items] for face in items[0].values)
        alike = circuit.fold(MAX, [circuit.fold(MIN, tests, Sort.BOOL) for tests in faces], Sort.BOOL)
        others = (new[term] for term in node.args if term not in matching[node])
        new[node] = circuit.fold(
            node.detail, [alike if node.detail is MIN else circuit.negation(alike), *others], Sort.BOOL
        )
    return [new[root] for root in roots]


def _matches_in(node: Node) -> list[Node]:
    """The terms of an `and` that say that some draws are all equal, or those of an `or` that deny it."""
    if node.kind is not Kind.FOLD or node.sort is not Sort.BOOL:
        return []
    tests = [term for term in node.args if term.base.detail == "==" and _says_equal(term) == (node.detail is MIN)]
    items = {item for test in tests for item in test.base.args}
    if len(items) < _FEWEST_ITEMS or any(it.base.kind is not Kind.DRAW or it.size > _MOST_FACES for it in items):
        return []
    linked = set(tests[0].base.args)
    while more := {it for test in tests if not linked.isdisjoint(test.base.args) for it in test.base.args} - linked:
        linked |= more
    return tests if linked == items else []


def _says_equal(term: Node) -> bool:
    return term.kind is Kind.FORMULA or bool(term.detail[1])
