"""Makes the nodes of a circuit. Equal ones are one object, and whatever is a function of one node is a table of it."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import count
from typing import Any

from trueodds.summaries.effort import Declined, Effort
from trueodds.summaries.nodes import (
    ADD,
    FAR,
    FORMULAS,
    MAX,
    Endless,
    Kind,
    Law,
    LongSum,
    Monoid,
    Node,
    Rank,
    Sort,
    Table,
    Tally,
    Urn,
    Weights,
    function_of,
)

#: A node with more numbers than this is not gone through one by one.
MOST_LISTED = 20_000
_MOST_PAIRS = 64
_LARGEST_GAIN = 1 << 100
_COST_OF_A_NODE = 6


class Circuit:
    def __init__(self, effort: Effort) -> None:
        self.effort = effort
        self._serials = count()
        self._nodes: dict[Hashable, Node] = {}
        self._tables: dict[Hashable, Table] = {}
        self._laws: dict[Hashable, Law] = {}
        self._totals: dict[Hashable, Endless] = {}
        self._fused: dict[Hashable, tuple[Table, bool]] = {}
        self._narrowed: dict[Table, tuple[Table, list[Table | None]]] = {}
        self.false, self.true = self.constant(0, Sort.BOOL), self.constant(1, Sort.BOOL)

    def _make(self, kind: Kind, args: Sequence[Node], detail: Any, sort: Sort, values: Sequence[int]) -> Node:
        self.effort.spend(_COST_OF_A_NODE + len(args) / 4)
        if values[0] == values[-1] and kind is not Kind.CONSTANT:
            return self.constant(values[0], sort)
        if (node := self._nodes.get(key := (kind, detail, sort, *args))) is None:
            self.effort.hold(len(self._nodes) * 4)
            node = self._nodes[key] = Node(kind, tuple(args), detail, sort, values, next(self._serials))
            for argument in args if len(args) > 1 else ():
                argument.base.first_read = min(argument.base.first_read, node.serial)
        return node

    def constant(self, number: int, sort: Sort = Sort.INT) -> Node:
        known = self._nodes.get((Kind.CONSTANT, number, sort))
        return known or self._make(Kind.CONSTANT, (), int(number), sort, (int(number),))

    def law(self, weights: Weights) -> Law:
        self.effort.spend(len(weights) / 2)
        common = math.gcd(*weights.values())
        key = tuple(sorted((value, weight // common) for value, weight in weights.items() if weight))
        return self._laws.setdefault(key, Law(dict(key)))

    def endless(self, total: Endless) -> Endless:
        """Equal ones are one object."""
        return self._totals.setdefault((total.shift, *(frozenset(row.items()) for row in total.rows)), total)

    def draw(self, source: Law | Urn | LongSum | Endless, sort: Sort = Sort.INT) -> Node:
        """A new one each time."""
        values: Sequence[int]
        if isinstance(source, Endless):
            if max(abs(source.shift), *(gain for row in source.rows for gain, _ in row)) > _LARGEST_GAIN:
                raise Declined("a total without a bound could pass what stands for its bound")
            values = range(source.shift, FAR)
        else:
            values = range(source.tries + 1) if isinstance(source, LongSum) else tuple(source.weights)
        if values[0] == values[-1]:
            return self.constant(values[0], sort)
        self.effort.spend(_COST_OF_A_NODE)
        return Node(Kind.DRAW, (), source, sort, values, next(self._serials))

    def unknown(self, values: Sequence[int]) -> Node:
        """Stands for any of these numbers. It has no law, so it must not reach inference."""
        return Node(Kind.DRAW, (), None, Sort.INT, values, next(self._serials))

    def count(self, tally: Tally) -> Node:
        return self._make(Kind.COUNT, (), tally, Sort.INT, range(len(tally.draws) + 1))

    def table(self, entries: Mapping[Any, int]) -> Table:
        self.effort.spend(len(entries) / 4)
        if (table := self._tables.get(key := tuple(entries.items()))) is None:
            table = self._tables[key] = Table(entries)
            table.results = tuple(sorted(set(entries.values())))
        return table

    def fused(self, name: Hashable, function: Callable[..., int], args: Sequence[Node], sort: Sort) -> Node | None:
        """The function as a table of one node, if all its arguments are. The name stands for the function."""
        self.effort.spend(2 + len(args) / 2)
        bases = {argument.base for argument in args if not argument.is_constant}
        if not bases:
            return self.constant(function(*(argument.low for argument in args)), sort)
        base = bases.pop()
        if bases or (base.size > MOST_LISTED and all(argument.kind is not Kind.MAP for argument in args)):
            return None
        key = name, base.values, *(None if argument is base else argument.detail for argument in args)
        if (known := self._fused.get(key)) is None:
            domain = self.domain(base, args)
            self.effort.spend(len(domain) * len(args) / 4)
            results = list(map(function, *(self.column(argument, domain) for argument in args)))
            is_identity = len(domain) == base.size and results == list(domain)
            known = self._fused[key] = self.table(dict(zip(domain, results, strict=True))), is_identity
        table, is_identity = known
        return base if is_identity and sort is base.sort else self._make(Kind.MAP, (base,), table, sort, table.results)

    @staticmethod
    def domain(base: Node, args: Iterable[Node]) -> Sequence[int]:
        """The numbers of the base that can happen, as far as these tables of it tell."""
        keys = min((each.detail for each in args if each.kind is Kind.MAP), key=len, default=None)
        return base.values if keys is None or base.size <= len(keys) else tuple(keys)

    @staticmethod
    def column(node: Node, domain: Sequence[int]) -> Sequence[int]:
        """Its number for each number of its base."""
        if node.kind is Kind.MAP:
            return list(map(node.detail.__getitem__, domain))
        return [node.low] * len(domain) if node.is_constant else domain

    def lookup(self, table: Table, args: Sequence[Node], sort: Sort) -> Node:
        """The table's keys are tuples."""
        fused = self.fused((Kind.LOOKUP, table), lambda *key: table[key], args, sort)
        if fused:
            return fused
        if table not in self._narrowed:
            self._narrowed[table] = self._narrow(table)
        narrow, kinds = self._narrowed[table]
        if narrow is table:
            return self._make(Kind.LOOKUP, args, table, sort, table.results)
        args = [self.map(kind, it, it.sort) if kind else it for kind, it in zip(kinds, args, strict=True)]
        return self.lookup(narrow, args, sort)

    def _narrow(self, table: Table) -> tuple[Table, list[Table | None]]:
        """With one number for all those of an argument that it treats alike, so that no reader tells them apart."""
        entries: Mapping[Any, int] = table
        kinds: list[Table | None] = []
        for place in range(len(next(iter(table)))):
            self.effort.spend(len(entries))
            slices: dict[int, set[Hashable]] = {}
            for key, result in entries.items():
                slices.setdefault(key[place], set()).add((key[:place], key[place + 1 :], result))
            firsts: dict[Hashable, int] = {}
            kind = {number: firsts.setdefault(frozenset(its), number) for number, its in slices.items()}
            kinds.append(self.table(kind) if len(firsts) < len(kind) else None)
            entries = {key: result for key, result in entries.items() if kind[key[place]] == key[place]}
        return self.table(entries) if any(kinds) else table, kinds

    def map(self, table: Table, node: Node, sort: Sort) -> Node:
        fused = self.fused(table, table.__getitem__, [node], sort)
        return fused or self._make(Kind.MAP, (node,), table, sort, table.results)

    def formula(self, sign: str, left: Node, right: Node) -> Node:
        sort = Sort.INT if sign == "*" else Sort.BOOL
        if sign == "*" and right.is_constant and right.low == 1 and left.sort is sort:
            return left
        if sign != "<" and left.serial > right.serial:
            left, right = right, left
        if fused := self.fused(sign, FORMULAS[sign], [left, right], sort):
            return fused
        values: Sequence[int]
        if sign == "*" and left.size * right.size <= _MOST_PAIRS:
            values = tuple(sorted({one * other for one in left.values for other in right.values}))
        elif sign == "*":
            corners = [one * other for one in (left.low, left.high) for other in (right.low, right.high)]
            values = range(min(corners), max(corners) + 1)
        elif sign == "<":
            values = range(left.high < right.low, 1 + (left.low < right.high))
        else:
            values = range(1 + (left.low <= right.high and right.low <= left.high))
        return self._make(Kind.FORMULA, (left, right), sign, sort, values)

    def negation(self, test: Node) -> Node:
        return self.formula("==", test, self.false)

    def as_int(self, node: Node) -> Node:
        return self.formula("*", node, self.constant(1))

    def at_least_zero(self, node: Node) -> Node:
        return node if node.low >= 0 else self.fold(MAX, [node, self.constant(0)], Sort.INT)

    def before_clamping(self, node: Node) -> Node:
        """The sum that `at_least_zero` made this of, or else itself."""
        return node.base if node.base.kind is Kind.FOLD and self.at_least_zero(node.base) is node else node

    def fold(self, monoid: Monoid, terms: Iterable[Node], sort: Sort) -> Node:
        """Nested folds stay nested here, since an inner one may have other readers."""
        combine = monoid.function
        by_base: dict[Node | None, list[Node]] = {}
        for term in terms:
            by_base.setdefault(None if term.is_constant else term.base, []).append(term)
        fixed = [term.low for term in by_base.pop(None, ())]
        constants = [self.constant(reduce(combine, fixed), sort)] if fixed else []
        if monoid is ADD and constants and constants[0].low == 0 and by_base:
            constants = []
        args: list[Node] = []
        for group in by_base.values() if len(by_base) > 1 else [[*next(iter(by_base.values()), []), *constants]]:
            is_nested = any(term.kind is Kind.FOLD and term.detail == monoid for term in group)
            if not is_nested and (len(group) > 1 or (group and group[0].sort is not sort and len(by_base) <= 1)):
                fused = self.fused(monoid, lambda *numbers: reduce(combine, numbers), group, sort)
                group = [fused] if fused else group
            args += group
        args += constants if len(by_base) > 1 else []
        if not args:
            return self.constant(0, sort)
        values = _values_of_fold(monoid, args)
        if monoid.name != "add":
            args = _deciding(monoid, args, values)
        if len(args) == 1 and args[0].sort is sort and (monoid.cap is None or args[0].high <= monoid.cap):
            return args[0]
        return self._make(Kind.FOLD, sorted(args, key=lambda node: node.serial), monoid, sort, values)

    def update(self, monoid: Monoid, old: Node, term: Node) -> Node:
        """A fold that does not become a table of the old number, so that a branch round it can become its term."""
        if old.is_constant or not term.is_constant or old.sort is not Sort.INT:
            return self.fold(monoid, [old, term], Sort.INT)
        args = sorted([old, term], key=lambda node: node.serial)
        return self._make(Kind.FOLD, args, monoid, Sort.INT, _values_of_fold(monoid, args))

    def pick(self, selector: Node, branches: Mapping[int, Node]) -> Node:
        """The branches have one sort. A number of the selector that has none cannot happen."""
        if selector.is_constant:
            return branches.get(selector.low) or next(iter(branches.values()))
        self.effort.spend(2 * len(branches))
        places = {branch: place for place, branch in enumerate(dict.fromkeys(branches.values()))}
        distinct = list(places)
        if len(distinct) == 1:
            return distinct[0]
        table = self.table({number: places[branch] for number, branch in branches.items()})
        args, sort = [selector, *distinct], distinct[0].sort
        if fused := self.fused((Kind.PICK, table), lambda number, *rest: rest[table[number]], args, sort):
            return fused
        values: Sequence[int] = range(min(each.low for each in distinct), max(each.high for each in distinct) + 1)
        if sort is Sort.OTHER or sum(branch.size for branch in distinct) <= min(values[-1] - values[0], MOST_LISTED):
            values = tuple(sorted({number for branch in distinct for number in branch.values}))
        return self._make(Kind.PICK, args, table, sort, values)

    def ranked(self, rank: Rank, counts: Sequence[Node]) -> Node:
        first, last = rank.place_among(each.high for each in counts), rank.place_among(each.low for each in counts)
        fused = self.fused(rank, lambda *numbers: rank.place_among(numbers), counts, Sort.INT)
        return fused or self._make(Kind.RANKED, counts, rank, Sort.INT, range(first, last + 1))

    def matches(self, number: int, items: Sequence[Node]) -> Node:
        return self._make(Kind.MATCHES, items, number, Sort.INT, range(len(items) + 1))

    def spelled_out(self, matches: Node, items: Sequence[Node]) -> Node:
        return self.fold(ADD, [self.formula("==", item, self.constant(matches.detail)) for item in items], Sort.INT)

    def in_place(self, above: int, items: Sequence[Node]) -> Node:
        low, high = (sorted((each.values[end] for each in items), reverse=True)[above] for end in (0, -1))
        return self._make(Kind.SORTED, items, above, Sort.INT, range(low, high + 1))

    def remade(self, node: Node, args: Sequence[Node]) -> Node:
        """The node with other arguments."""
        if all(new is old for new, old in zip(args, node.args, strict=True)):
            return node
        match node.kind:
            case Kind.FOLD:
                return self.fold(node.detail, args, node.sort)
            case Kind.PICK:
                return self.pick(args[0], {number: args[1 + place] for number, place in node.detail.items()})
            case Kind.FORMULA:
                return self.formula(node.detail, *args)
            case Kind.RANKED:
                return self.ranked(node.detail, args)
            case Kind.MATCHES:
                return self.matches(node.detail, args)
            case Kind.SORTED:
                return self.in_place(node.detail, args)
            case Kind.MAP:
                return self.map(node.detail, args[0], node.sort)
        fused = self.fused((Kind.LOOKUP, node.detail), function_of(node), args, node.sort)
        return fused or self._make(node.kind, args, node.detail, node.sort, node.values)

    def replaced(self, nodes: Iterable[Node], replacements: Mapping[Node, Node]) -> dict[Node, Node]:
        """What each of the nodes becomes. They come after their arguments; any other node stays as it is."""
        new = dict(replacements)
        for node in nodes:
            if node not in new:
                new[node] = self.remade(node, [new.get(argument, argument) for argument in node.args])
        return new


def _values_of_fold(monoid: Monoid, args: Sequence[Node]) -> Sequence[int]:
    combine = monoid.function
    low, high = reduce(combine, (each.low for each in args)), reduce(combine, (each.high for each in args))
    if monoid.cap is not None:
        return range(min(low, monoid.cap), min(high, monoid.cap) + 1)
    if monoid is ADD and len(args) == 2 and args[0].size * args[1].size <= min(high - low, _MOST_PAIRS):
        return tuple(sorted({one + other for one in args[0].values for other in args[1].values}))
    if monoid is ADD:
        return range(low, high + 1, math.gcd(*map(_stride, args)) or 1)
    if sum(each.size for each in args) <= min(high - low, MOST_LISTED):
        return tuple(sorted({number for each in args for number in each.values if low <= number <= high}))
    return range(low, high + 1)


def _stride(node: Node) -> int:
    values = node.values
    return values.step if isinstance(values, range) else math.gcd(*(number - values[0] for number in values))


def _deciding(monoid: Monoid, args: Sequence[Node], values: Sequence[int]) -> list[Node]:
    """The terms that can be the highest, or the lowest. One that can only tie with a sure bound is not needed."""
    if monoid is MAX:
        surest = max(args, key=lambda node: (node.low, node.high))
        return [each for each in dict.fromkeys(args) if each is surest or each.high > values[0]]
    surest = min(args, key=lambda node: (node.high, node.low))
    return [each for each in dict.fromkeys(args) if each is surest or each.low < values[-1]]
