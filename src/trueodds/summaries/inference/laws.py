"""Chooses how a law is found. Each independent part is solved by itself, and once for all that are like it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress

from trueodds.summaries.circuit import Circuit
from trueodds.summaries.effort import Declined, TooCostly
from trueodds.summaries.inference.diagrams import law_by_faces
from trueodds.summaries.inference.in_order import InOrder
from trueodds.summaries.inference.parts import independent_parts
from trueodds.summaries.inference.pools import pooled, without_unknown_orders
from trueodds.summaries.inference.rewriting import Shapes, flattened, spelled_out
from trueodds.summaries.inference.stretches import in_stretches
from trueodds.summaries.inference.sums import law_of_fold
from trueodds.summaries.inference.unbounded import Unbounded
from trueodds.summaries.nodes import Endless, Kind, Law, LongSum, Node, Weights, below, mapped, readers_in
from trueodds.summaries.solved import Solved, SolvedLaws

#: Counting by faces pays where no more draws than this are left outside the pools.
_MOST_LOOSE_DRAWS, _FEW_LOOSE_DRAWS, _FEW_POOLS = 10, 2, 7
_FEW_TURNS, _FEW_KINDS = 3, 5
_TRIALS = (100_000, math.inf)


class Inference:
    def __init__(self, circuit: Circuit, known: SolvedLaws) -> None:
        self._circuit, self._known, self._shapes = circuit, known, Shapes()
        known.make_room()
        self._unbounded = Unbounded(circuit, self.law)
        #: The methods that have been of use.
        self.methods: set[str] = set()
        #: Whether some weights have been worked out in floats.
        self.is_rounded = False

    def law(self, roots: Sequence[Node]) -> Weights:
        """The weight of each tuple of numbers that the nodes can have together."""
        nodes = below(roots)
        self._circuit.effort.spend(6 * len(nodes))
        if any(root.is_unbounded for root in roots) or any(it.kind is Kind.DRAW and it.detail is None for it in nodes):
            raise Declined("a total without a bound is read in full")
        if any(node.is_unbounded for node in nodes):
            roots = self._unbounded.as_draws(roots)
            self.methods.add("side by side")
        for draw in [node for node in below(roots) if isinstance(node.detail, LongSum | Endless)]:
            roots = in_stretches(self._circuit, roots, draw)
            self.is_rounded |= isinstance(draw.detail, LongSum)
        roots = flattened(self._circuit, roots)
        if (known := without_unknown_orders(self._circuit, roots)) is not roots:
            roots = flattened(self._circuit, known)
        return self._law(roots)

    def total(self, root: Node) -> Endless:
        """The law of a node that has no bound."""
        self.methods.add("side by side")
        return self._unbounded.total(root)

    def _law(self, roots: Sequence[Node]) -> Weights:
        circuit = self._circuit
        distinct = list(dict.fromkeys(root for root in roots if not root.is_constant))
        if len(bases := {root.base for root in distinct}) <= 1:
            weights = {(0,): 1} if not bases else self._remembered(list(bases))
            numbers = [number for (number,) in weights]
            circuit.effort.spend(len(weights) * len(roots) / 2)
            rows = zip(*(circuit.column(root, numbers) for root in roots), strict=True) if roots else iter([()])
            return mapped(weights, lambda _: next(rows))
        if len(distinct) == len(roots):
            return self._remembered(distinct)
        places = {root: place for place, root in enumerate(distinct)}
        return mapped(
            self._remembered(distinct),
            lambda row: tuple(root.low if root.is_constant else row[places[root]] for root in roots),
        )

    def _remembered(self, roots: Sequence[Node]) -> Weights:
        nodes = below(roots)
        self._circuit.effort.spend(3 * len(nodes))
        before, shape = self._shapes.size, self._shapes.of(roots, nodes)
        if (solved := self._known.by_shape.get(shape)) is None:
            size = len(nodes) + self._shapes.size - before
            earlier, self.methods = self.methods, set()
            try:
                weights = self._solved(roots, nodes)
                solved = self._known.by_shape[shape] = Solved(weights, frozenset(self.methods))
            finally:
                self.methods = earlier
            self._known.size += size + len(weights) * (1 + max(weights.values()).bit_length() / 800)
        self.methods |= solved.methods
        return solved.weights

    def _solved(self, roots: Sequence[Node], nodes: list[Node]) -> Weights:
        circuit = self._circuit
        if len(nodes) == 1:
            return {(number,): weight for number, weight in roots[0].detail.weights.items()}
        replacements: dict[Node, Node] = {}
        for shown, first_read in independent_parts(roots, nodes, circuit):
            replacements |= zip(shown, self._as_one_draw(shown, first_read), strict=True)
        if replacements := replacements or self._folded_terms(roots, nodes):
            self.methods.add("parts")
            new = circuit.replaced(below(roots, lambda node: node not in replacements), replacements)
            return self._law(flattened(circuit, [new[root] for root in roots]))
        has_matches = any(node.kind is Kind.MATCHES for node in nodes)
        in_order = None if has_matches else InOrder(roots, circuit.effort)
        if not (in_order and in_order.is_surely_quick()):
            counted, heights = pooled(circuit, roots)
            kinds = Counter(node.kind for node in below(counted))
            if not kinds[Kind.COUNT] and not kinds[Kind.DRAW]:
                return {tuple(root.low for root in counted): 1}
            if (kinds[Kind.COUNT] or kinds[Kind.RANKED]) and kinds[Kind.DRAW] <= _MOST_LOOSE_DRAWS:
                # With many pools, or several draws outside them, either method may be far the quicker.
                is_open = in_order and (kinds[Kind.DRAW] > _FEW_LOOSE_DRAWS or _has_many_pools(counted))
                for units in _TRIALS if is_open else (math.inf,):
                    with suppress(TooCostly), circuit.effort.at_most(units):
                        weights = law_by_faces(counted, heights, circuit.effort)
                        self.methods.add("pools")
                        return weights
                    if in_order and units < math.inf:
                        with suppress(TooCostly), circuit.effort.at_most(8 * units):
                            return self._in_order(in_order)
        return self._in_order(in_order) if in_order else self._law(spelled_out(circuit, roots))

    def _in_order(self, in_order: InOrder) -> Weights:
        weights = in_order.law()
        self.methods.add("in order")
        return weights

    def _as_one_draw(self, shown: list[Node], first_read: float) -> list[Node]:
        circuit, weights = self._circuit, self._law(shown)
        if len(shown) == 1:
            draw = circuit.draw(circuit.law(mapped(weights, lambda row: row[0])), shown[0].sort)
            draw.first_read = first_read
            return [draw]
        rows = sorted(weights)
        draw = circuit.draw(circuit.law({place: weights[row] for place, row in enumerate(rows)}))
        draw.first_read = first_read
        columns = zip(shown, zip(*rows, strict=True), strict=True)
        return [circuit.map(circuit.table(dict(enumerate(column))), draw, node.sort) for node, column in columns]

    def _folded_terms(self, roots: Sequence[Node], nodes: list[Node]) -> dict[Node, Node]:
        """Makes one draw of all the terms of a fold that nothing else reads."""
        circuit, readers = self._circuit, readers_in(nodes)
        laws: dict[Hashable, Law] = {}
        kept = set(roots)

        def law_of(term: Node) -> Law | None:
            draw = term.base
            is_private = len(readers[term]) == len(readers[draw]) == 1 and kept.isdisjoint((term, draw))
            if not is_private or not isinstance(draw.detail, Law):
                return None
            if term is not draw and (key := (draw.detail, term.detail)) not in laws:
                laws[key] = circuit.law(mapped(draw.detail.weights, term.detail.__getitem__))
            return draw.detail if term is draw else laws[draw.detail, term.detail]

        new: dict[Node, Node] = {}
        is_changed = False
        for node in nodes:
            terms = {term: law for term in node.args if (law := law_of(term))} if node.kind is Kind.FOLD else {}
            args = [new[term] for term in node.args if len(terms) < 2 or term not in terms]
            if len(terms) < 2:
                new[node] = circuit.remade(node, args)
                continue
            weights = law_of_fold(node.detail, Counter(terms.values()), circuit.effort)
            draw = circuit.draw(circuit.law(weights), node.sort)
            draw.first_read = min(term.base.first_read for term in terms)
            new[node], is_changed = circuit.fold(node.detail, [*args, draw], node.sort), True
        return {root: new[root] for root in roots} if is_changed else {}


def _has_many_pools(roots: Sequence[Node]) -> bool:
    """A hand of a few kinds of card, which gains some each turn, has few states when it is read in order."""
    counts = Counter(node.detail.draws for node in below(roots) if node.kind is Kind.COUNT)
    return len(counts) > (min(_FEW_TURNS, _FEW_POOLS) if max(counts.values(), default=0) <= _FEW_KINDS else _FEW_POOLS)
