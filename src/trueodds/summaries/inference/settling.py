"""Once a loop has been left, most of what a state holds can no longer tell. States that differ only there are one."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from operator import itemgetter
from typing import Any

from trueodds.summaries.effort import Effort
from trueodds.summaries.nodes import MAX, Kind, Node, Sort, Urn, Weights

_MOST_GUARDS, _TURNS_WHILE_SETTLING = 40, 4
#: Looking ahead pays for a group of states if there are no more than so many nodes to come for each.
_NODES_FOR_A_STATE = 20


class Settling:
    def __init__(self, roots: Sequence[Node], ready: Mapping[Node, int], effort: Effort) -> None:
        """`ready` gives the turn at which each node is known, and has each after its arguments."""
        self._roots, self._ready, self._effort = roots, ready, effort
        #: For how many more turns the states may be expected to stay as many as they are.
        self.turns_ahead: float = math.inf
        #: The tests that can decide which way a pick goes, or a result.
        self._steering = {root for root in roots if root.sort is Sort.BOOL}
        for node in reversed(list(ready)):
            if node.kind is Kind.PICK or (node in self._steering and node.kind in (Kind.MAP, Kind.FOLD)):
                args = node.args[:1] if node.kind is Kind.PICK else node.args
                self._steering.update(it for it in args if it.sort is Sort.BOOL and it.base.kind is Kind.FOLD)

    def merged(self, layer: Weights, held: Sequence[Node | Urn], turn: int, kept: Collection[Urn]) -> Weights:
        """Any rest of an urn is as good as another, if no more of its cards tell. That is not so for the `kept`."""
        guards = {place: it for place, it in enumerate(held) if isinstance(it, Node) and it in self._steering}
        if not 0 < len(guards) <= _MOST_GUARDS or len(layer) * _NODES_FOR_A_STATE < len(self._ready):
            return layer
        self._effort.spend(len(layer) / 2)
        groups: dict[Any, list[tuple[int, ...]]] = defaultdict(list)
        look = itemgetter(*guards)
        for state in layer:
            groups[look(state)].append(state)
        ahead = [node for node, its in self._ready.items() if its > turn]
        for first, *others in groups.values():
            if len(others) * _NODES_FOR_A_STATE < len(ahead):
                continue
            self._effort.spend(2 * len(ahead))
            known = {it: first[at] for at, it in guards.items() if self._ready[it] <= turn or _decides(it, first[at])}
            needed = {*self._needed(ahead, _with_what_follows(known, ahead), turn), *guards.values(), *kept}
            if idle := [place for place, each in enumerate(held) if each not in needed]:
                if any(isinstance(held[place], Urn) for place in idle):
                    self.turns_ahead = _TURNS_WHILE_SETTLING
                for state in others:
                    same = list(state)
                    for place in idle:
                        same[place] = first[place]
                    weight = layer.pop(state)
                    layer[tuple(same)] = layer.get(tuple(same), 0) + weight
        return layer

    def _needed(self, ahead: list[Node], known: Mapping[Node, int], turn: int) -> set[Node | Urn]:
        needed: set[Node | Urn] = set(self._roots)
        for node in reversed(ahead):
            if node not in needed or node in known:
                continue
            if node.kind is Kind.PICK and node.args[0] in known:
                needed.add(node.args[1 + node.detail[known[node.args[0]]]])
            elif node.kind is Kind.FOLD:
                needed.update(term for term in node.args if self._ready.get(term, -1) > turn)
            else:
                needed.update([node.detail] if isinstance(node.detail, Urn) else node.args)
        return needed


def _decides(fold: Node, term: int) -> bool:
    return fold.kind is Kind.FOLD and fold.sort is Sort.BOOL and term == (fold.detail is MAX)


def _with_what_follows(known: dict[Node, int], ahead: list[Node]) -> dict[Node, int]:
    for node in ahead:
        numbers = [it.low if it.is_constant else known.get(it) for it in node.args]
        if node.kind is Kind.FOLD and any(it is not None and _decides(node, it) for it in numbers):
            known[node] = int(node.detail is MAX)
        elif node.kind is Kind.MAP and numbers[0] is not None:
            known[node] = node.detail[numbers[0]]
        elif node.kind is Kind.PICK and numbers[0] is not None:
            taken = numbers[1 + node.detail[numbers[0]]]
            known |= {} if taken is None else {node: taken}
    return known
