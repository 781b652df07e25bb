"""Makes one total of a node that has no bound: a sum, a maximum, a minimum or the best few of such totals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction

from trueodds.summaries.circuit import Circuit
from trueodds.summaries.effort import Declined
from trueodds.summaries.inference import totals
from trueodds.summaries.inference.rewriting import Shapes, flattened
from trueodds.summaries.nodes import ADD, MAX, MIN, Endless, Kind, Node, Sort, Urn, Weights, below, mapped


class Unbounded:
    def __init__(self, circuit: Circuit, law: Callable[[Sequence[Node]], Weights]) -> None:
        self._circuit, self._effort, self._law = circuit, circuit.effort, law
        self._known: dict[Hashable, Endless] = {}
        self._shapes = Shapes()

    def as_draws(self, roots: Sequence[Node]) -> Sequence[Node]:
        """Puts a draw in place of each unbounded node that a bounded one reads."""
        circuit = self._circuit
        roots = flattened(circuit, roots)
        outermost = below(roots, lambda node: not (node.is_unbounded or _is_race(node)))
        drawn = {node: self._as_gap(node) for node in outermost if _is_race(node)}
        drawn |= {it: circuit.draw(self.total(it)) for it in outermost if it.is_unbounded and it.kind is not Kind.DRAW}
        outside = _sources([it for it in below(roots, lambda node: node not in drawn) if it.kind is Kind.DRAW])
        if not _are_apart([outside, *(_sources([node]) for node in drawn)]):
            raise Declined("a total without a bound is read in several ways")
        new = circuit.replaced(below(roots, lambda node: node not in drawn), drawn)
        return [new[root] for root in roots]

    def _as_gap(self, race: Node) -> Node:
        """One total is below another if the higher of the two leads it."""
        circuit = self._circuit
        behind = race.args[0] if race.detail == "<" else circuit.fold(MIN, race.args, Sort.INT)
        minus = circuit.formula("*", behind, circuit.constant(-1))
        gap = circuit.draw(self.total(circuit.fold(ADD, [circuit.fold(MAX, race.args, Sort.INT), minus], Sort.INT)))
        return circuit.formula(race.detail, circuit.constant(0), gap)

    def total(self, node: Node) -> Endless:
        if node.kind is Kind.DRAW and isinstance(node.detail, Endless):
            return node.detail
        [node] = flattened(self._circuit, [node])
        if (shape := self._shapes.of([node], below([node]))) not in self._known:
            self._known[shape] = self._circuit.endless(self._total(node))
        return self._known[shape]

    def _total(self, node: Node) -> Endless:
        if not node.is_unbounded:
            return totals.of_law(mapped(self._law([node]), lambda row: row[0]))
        if node.kind is Kind.DRAW:
            raise Declined("a total that is not yet known is read")
        terms = _terms(node, 1, {part for order in filter(_is_order, below([node])) for part in order.args})
        if len(groups := _linked(terms)) > 1:
            return totals.in_turn([self.total(self._sum(group)) for group in groups], self._effort)
        if len(terms) == 1 and terms[0][1] != 1:
            return totals.scaled(self.total(terms[0][0]), terms[0][1])
        orders = [term for term, _ in terms]
        parts = [it for it in below(orders, _is_order) if not _is_order(it)]
        if any(map(_is_order, orders)) and _are_apart([_sources([part]) for part in parts]):
            return self._side_by_side(terms, parts)
        return self._case_by_case(node)

    def _sum(self, terms: Sequence[tuple[Node, int]]) -> Node:
        circuit = self._circuit
        return circuit.fold(ADD, [circuit.formula("*", it, circuit.constant(factor)) for it, factor in terms], Sort.INT)

    def _side_by_side(self, terms: Sequence[tuple[Node, int]], parts: list[Node]) -> Endless:
        nodes = below([term for term, _ in terms], _is_order)
        orders = [node for node in nodes if _is_order(node)]
        groups: dict[tuple[Endless, Hashable], list[Node]] = defaultdict(list)
        for part in parts:
            uses = [order.args.count(part) for order in orders], [factor for term, factor in terms if term is part]
            groups[self.total(part), tuple(map(tuple, uses))].append(part)

        def gain_of(running: tuple[int, ...]) -> int:
            values = {
                it: int(at < count)
                for group, count in zip(groups.values(), running, strict=True)
                for at, it in enumerate(group)
            }
            for order in orders:
                ranked = sorted((values[argument] for argument in order.args), reverse=True)
                values[order] = ranked[order.detail if order.kind is Kind.SORTED else 0 if order.detail is MAX else -1]
            return sum(values[term] * factor for term, factor in terms)

        return totals.side_by_side([(key[0], len(group)) for key, group in groups.items()], gain_of, self._effort)

    def _case_by_case(self, node: Node) -> Endless:
        """Fixes the bounded values that it is made from."""
        cone = below([node], lambda each: each.is_unbounded)
        given = [each for each in cone if not each.is_unbounded and not each.is_constant]
        if not given or not _are_apart(
            [_sources(given), _sources([it for it in cone if it.is_unbounded and not it.args])]
        ):
            raise Declined("a total without a bound is read in an unusual way")
        law, cases = self._law(given), []
        for row, weight in law.items():
            fixed = {each: self._circuit.constant(number, each.sort) for each, number in zip(given, row, strict=True)}
            cases.append((self.total(self._circuit.replaced(cone, fixed)[node]), Fraction(weight, sum(law.values()))))
        return totals.one_of(cases, self._effort)


def _is_race(node: Node) -> bool:
    return node.kind is Kind.FORMULA and node.detail != "*" and all(each.is_unbounded for each in node.args)


def _is_order(node: Node) -> bool:
    return node.is_unbounded and (node.kind is Kind.SORTED or (node.kind is Kind.FOLD and node.detail in (MAX, MIN)))


def _terms(node: Node, factor: int, whole: set[Node]) -> list[tuple[Node, int]]:
    if node in whole:
        return [(node, factor)]
    if node.is_unbounded and node.kind is Kind.FOLD and node.detail is ADD:
        return [term for argument in node.args for term in _terms(argument, factor, whole)]
    if node.is_unbounded and node.kind is Kind.FORMULA and any(each.is_constant for each in node.args):
        fixed, other = sorted(node.args, key=lambda each: not each.is_constant)
        return _terms(other, factor * fixed.low, whole)
    return [(node, factor)]


def _sources(nodes: Sequence[Node]) -> set[Hashable]:
    return {it.detail if isinstance(it.detail, Urn) else it for it in below(nodes) if it.kind is Kind.DRAW}


def _are_apart(sources: Sequence[set[Hashable]]) -> bool:
    return len(set[Hashable]().union(*sources)) == sum(map(len, sources))


def _linked(terms: Sequence[tuple[Node, int]]) -> list[list[tuple[Node, int]]]:
    """In groups that share no draw."""
    groups: list[tuple[set[Hashable], list[tuple[Node, int]]]] = []
    for term in terms:
        sources, members = _sources([term[0]]), [term]
        for group in [group for group in groups if group[0] & sources]:
            groups.remove(group)
            sources, members = sources | group[0], [*group[1], *members]
        groups.append((sources, members))
    return [members for _, members in groups]
