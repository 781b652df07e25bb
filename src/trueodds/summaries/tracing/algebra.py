"""Python's operations on scalars that may depend on draws. A scalar is a node, or a leaf as it is."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Sequence
from itertools import product
from typing import Any

from trueodds.program.heap import Heap
from trueodds.program.signals import Refusal
from trueodds.summaries.all_alike import with_faces_named
from trueodds.summaries.card_pairs import with_pairs_tabled
from trueodds.summaries.choices import choose
from trueodds.summaries.circuit import MOST_LISTED, Circuit
from trueodds.summaries.effort import Declined, Effort, SpentDraw
from trueodds.summaries.inference.dealing import with_nameless_cards
from trueodds.summaries.inference.in_order import InOrder
from trueodds.summaries.inference.laws import Inference
from trueodds.summaries.inference.rewriting import flattened
from trueodds.summaries.joint_draws import with_joint_draws
from trueodds.summaries.narrowing import narrowed
from trueodds.summaries.nodes import (
    ADD,
    FAR,
    MAX,
    MIN,
    Kind,
    Law,
    Monoid,
    Node,
    Sort,
    Table,
    Urn,
    Weights,
    below,
    mapped,
)
from trueodds.summaries.quotients import Quotients
from trueodds.summaries.solved import SolvedLaws
from trueodds.summaries.tracing.leaves import Leaves, sort_of

#: Past this many combinations of arguments, inference says which of them can happen.
_MOST_COMBINATIONS = 3_000
_COST_OF_A_CALL = 6
_FEW_TERMS = 3
_FAILED = object()


def is_whole(value: Any) -> bool:
    return type(value) in (int, bool) or (type(value) is Node and value.sort is not Sort.OTHER)


class Algebra:
    def __init__(self, heap: Heap, effort: Effort, laws: SolvedLaws) -> None:
        self.circuit = Circuit(effort)
        self.inference = Inference(self.circuit, laws)
        self.leaves = Leaves(heap)
        self._tabled: dict[Hashable, tuple[Table | None, Sort, Table | None]] = {}
        self._folds: dict[Hashable, Node] = {}
        self._quotients = Quotients(self.circuit)
        #: Draws that others have taken the place of, so that nothing may read them.
        self.spent: set[Node] = set()
        #: Whether some node reads the order in which dice fall. Counting them by faces is then of no use.
        self.follows_order = False

    def law(self, roots: Sequence[Node]) -> Weights:
        self.require_unspent(roots := self._quotients.capped(roots))
        for simpler in (
            with_pairs_tabled,
            flattened,
            narrowed,
            with_joint_draws,
            with_faces_named,
            with_nameless_cards,
        ):
            roots = simpler(self.circuit, roots)
        if self.follows_order and (law := _law_in_order(self.circuit, roots)) is not None:
            self.inference.methods.add("in order")
            return law
        return self.inference.law(roots)

    def require_unspent(self, roots: Sequence[Node]) -> None:
        if self.spent and not self.spent.isdisjoint(below(roots)):
            raise SpentDraw("a place in a deck is used for more than taking its card")

    def node(self, scalar: Any) -> Node:
        if type(scalar) is Node:
            return scalar
        sort = sort_of(scalar)
        return self.circuit.constant(self.leaves.number(scalar) if sort is Sort.OTHER else scalar, sort)

    def scalar(self, node: Node) -> Any:
        return self.leaves.value(node.low, node.sort) if node.is_constant else node

    def possible(self, node: Node) -> Sequence[int]:
        """At least the numbers that it can have, and few enough to go through."""
        return node.values if node.size <= MOST_LISTED else sorted(row[0] for row in self.law([node]))

    def faces(self, scalar: Any) -> dict[int, Any]:
        """Each of the node's numbers, with the value that it stands for."""
        node = self.node(scalar)
        return {number: self.leaves.value(number, node.sort) for number in self.possible(node)}

    def rows(self, nodes: Sequence[Node], known: Node | None = None) -> list[tuple[int, ...]]:
        """At least the combinations that can happen, where the test is known to pass."""
        if (groups := self._by_base(nodes)) is None:
            return sorted(row[1:] for row in self.law([known or self.circuit.true, *nodes]) if row[0])
        places = [place for group, _ in groups for place in group]
        back = sorted(range(len(places)), key=places.__getitem__)
        joined = (sum(parts, ()) for parts in product(*(rows for _, rows in groups)))
        return [tuple([row[place] for place in back]) for row in joined]

    def _by_base(self, nodes: Sequence[Node]) -> list[tuple[list[int], list[tuple[int, ...]]]] | None:
        """Tables of one node move together."""
        places: dict[Node, list[int]] = {}
        for place, node in enumerate(nodes):
            places.setdefault(node.base, []).append(place)
        groups = []
        for base, group in places.items():
            members = [nodes[place] for place in group]
            if base.size > MOST_LISTED and all(member is base for member in members):
                return None
            domain = self.circuit.domain(base, members)
            self.circuit.effort.spend(len(domain) * len(members) / 4)
            columns = (self.circuit.column(member, domain) for member in members)
            groups.append((group, list(dict.fromkeys(zip(*columns, strict=True)))))
        is_few = (
            sum(len(rows) > 1 for _, rows in groups) <= 1
            or math.prod(len(rows) for _, rows in groups) <= _MOST_COMBINATIONS
        )
        return groups if is_few else None

    def apply(
        self, name: Hashable, function: Callable[..., Any], args: Sequence[Any], known: Node | None = None
    ) -> tuple[Any, Node]:
        """The function's result and the test of whether it raises, where `known` passes. The name stands for it."""
        nodes = [self.node(argument) for argument in args]
        bases = list(dict.fromkeys(node.base for node in nodes))
        sizes = [base.size for base in bases]
        # Like nodes get the same table, unless it is made for what can happen to these very ones.
        is_general = math.prod(sizes) <= (_MOST_COMBINATIONS if sum(size > 1 for size in sizes) > 1 else MOST_LISTED)
        looks = [(each.sort, each.base.values, each.detail if each.args else None) for each in nodes]
        wiring = [bases.index(each.base) for each in nodes]
        key = (name, *looks, *wiring) if is_general else (name, known, *nodes)
        if key not in self._tabled:
            self._tabled[key] = self._tabulated(function, nodes, known)
        results, sort, failures = self._tabled[key]
        fails = self.circuit.false if failures is None else self.circuit.lookup(failures, nodes, Sort.BOOL)
        if results is None:
            return None, self.circuit.true
        return self.scalar(self.circuit.lookup(results, nodes, sort)), fails

    def _tabulated(
        self, function: Callable[..., Any], nodes: Sequence[Node], known: Node | None
    ) -> tuple[Table | None, Sort, Table | None]:
        rows, value = self.rows(nodes, known), self.leaves.value
        self.circuit.effort.spend(len(rows) * (_COST_OF_A_CALL + len(nodes)))
        results = {}
        for row in rows:
            try:
                results[row] = function(*[value(number, node.sort) for number, node in zip(row, nodes, strict=True)])
            except (Exception, Refusal):
                results[row] = _FAILED
        given = [result for result in results.values() if result is not _FAILED]
        if not all(map(self.leaves.holds, given)):
            raise NewObjects
        sorts = set(map(sort_of, given))
        sort = sorts.pop() if len(sorts) == 1 else Sort.OTHER
        number = self.leaves.number if sort is Sort.OTHER else int
        table, failures = None, None
        others = self._rows_left_out(nodes, rows) if given and known not in (None, self.circuit.true) else []
        if given:
            numbers = {row: number(given[0] if it is _FAILED else it) for row, it in results.items()}
            table = self.circuit.table(numbers | dict.fromkeys(others, number(given[0])))
        if len(given) < len(rows):
            failing = {row: int(result is _FAILED) for row, result in results.items()}
            failures = self.circuit.table(failing | dict.fromkeys(others, 0))
        return table, sort, failures

    def _rows_left_out(self, nodes: Sequence[Node], rows: Sequence[tuple[int, ...]]) -> list[tuple[int, ...]]:
        """One for each number that a wide node has only on other paths. A table of it is taken to have them all."""
        left_out = []
        for place, node in enumerate(nodes):
            if node.size > MOST_LISTED:
                missing = sorted(set(self.possible(node)).difference(row[place] for row in rows))
                left_out += [(*rows[0][:place], number, *rows[0][place + 1 :]) for number in missing]
        return left_out

    def total(self, function: Callable[..., Any], *args: Any, name: Hashable = None) -> Any:
        """For a function that is not expected to raise. Without a name it must be the same object each time."""
        result, fails = self.apply(name or function, function, args)
        if fails is not self.circuit.false:
            raise Declined("an operation on the items of a collection may raise")
        return result

    def truth(self, scalar: Any) -> Node:
        node = self.node(scalar)
        if node.sort is Sort.INT:
            return self.circuit.negation(self.circuit.formula("==", node, self.circuit.constant(0)))
        return node if node.sort is Sort.BOOL else self.node(self.total(operator.truth, node))

    def is_one(self, node: Node, number: int) -> Node:
        return self.circuit.formula("==", node, self.circuit.constant(number))

    def both(self, *tests: Node) -> Node:
        return self._fold(MIN, (self.circuit.true, *tests), Sort.BOOL)

    def either(self, *tests: Node) -> Node:
        return self._fold(MAX, (self.circuit.false, *tests), Sort.BOOL)

    def add(self, *terms: Any) -> Node:
        return self._fold(ADD, tuple(map(self._whole, terms)), Sort.INT)

    def _fold(self, monoid: Monoid, terms: tuple[Node, ...], sort: Sort) -> Node:
        """That over a list which has grown by an item goes on from the last, as a running total would."""
        if len(terms) <= _FEW_TERMS:
            return self.circuit.fold(monoid, terms, sort)
        if (key := (monoid, terms)) not in self._folds:
            before = self._folds.get((monoid, terms[:-1]))
            self._folds[key] = self.circuit.fold(monoid, (before, terms[-1]) if before else terms, sort)
        return self._folds[key]

    def times(self, left: Any, right: Any) -> Node:
        return self.circuit.formula("*", self._whole(left), self._whole(right))

    def less(self, left: Any, right: Any) -> Node:
        return self.circuit.formula("<", self._whole(left), self._whole(right))

    def _whole(self, scalar: Any) -> Node:
        """The numbers of any other node only name its values, so arithmetic on them would mean nothing."""
        if not is_whole(scalar):
            raise Declined("a whole number is needed")
        return self.node(scalar)

    def whole_operation(self, op: str, left: Node, right: Node) -> Node | None:
        """Needs no table, however many numbers the two can have."""
        negation = self.circuit.negation
        match op:
            case "add" | "sub":
                return self.add(left, right if op == "add" else self.times(right, -1))
            case "mul":
                return self.times(left, right)
            case "floordiv" if left.is_unbounded and left.low > -FAR // 2 and right.is_constant and right.low > 0:
                return self._quotients.of(left, right.low)
            case "lt" | "gt":
                return self.less(left, right) if op == "lt" else self.less(right, left)
            case "ge" | "le":
                return negation(self.less(left, right) if op == "ge" else self.less(right, left))
            case "eq" | "ne":
                return (
                    self.circuit.formula("==", left, right)
                    if op == "eq"
                    else negation(self.circuit.formula("==", left, right))
                )
            case "and" | "or" if left.sort is right.sort is Sort.BOOL:
                return self.both(left, right) if op == "and" else self.either(left, right)
        return None

    def _of_one_sort(self, scalars: Sequence[Any]) -> list[Node]:
        nodes = list(map(self.node, scalars))
        if len({node.sort for node in nodes}) == 1:
            return nodes
        return [node if node.sort is Sort.OTHER else self._as_other(node) for node in nodes]

    def _as_other(self, node: Node) -> Node:
        table = self.circuit.table({number: self.leaves.number(face) for number, face in self.faces(node).items()})
        return self.circuit.map(table, node, Sort.OTHER)

    def choose(self, test: Node, yes: Any, no: Any) -> Any:
        if test.is_constant:
            return yes if test.low else no
        return self.scalar(choose(self.circuit, test, *self._of_one_sort([yes, no])))

    def pick(self, selector: Node, branches: dict[int, Any]) -> Any:
        nodes = self._of_one_sort(list(branches.values()))
        return self.scalar(self.circuit.pick(selector, dict(zip(branches, nodes, strict=True))))


def _law_in_order(circuit: Circuit, roots: Sequence[Node]) -> Weights | None:
    """None where inference has more to do first."""
    nodes = below(roots := flattened(circuit, roots))
    sources = [node.detail for node in nodes if node.kind is Kind.DRAW]
    if not sources or any(node.kind is Kind.MATCHES for node in nodes):
        return None
    if not all(isinstance(it, Law) or (isinstance(it, Urn) and not it.is_unknown) for it in sources):
        return None
    read = list(dict.fromkeys(root for root in roots if not root.is_constant))
    law = InOrder(read, circuit.effort).law()
    return mapped(law, lambda row: tuple(it.low if it.is_constant else row[read.index(it)] for it in roots))


class NewObjects(Declined):
    """A function gives something that can change, which no node stands for."""
