"""Makes one draw of a few that are read together, such as a die and its reroll, or a rarity and a card of that rarity.

Many such groups are then a pool of like dice, although each shows the rest several values.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import product

from trueodds.summaries.circuit import Circuit
from trueodds.summaries.nodes import Kind, Law, Node, Table, below, evaluated

_MOST_DRAWS, _MOST_FALLS, _MOST_LOOKS = 4, 4_000, 200
_FEWEST_GROUPS = 3


def with_joint_draws(circuit: Circuit, roots: Sequence[Node]) -> Sequence[Node]:
    """The roots are flattened."""
    nodes = below(roots)
    circuit.effort.spend(2 * len(nodes))
    group_of = _groups(nodes)
    read = {*roots, *(each for node in nodes if node not in group_of for each in node.args)}
    members = defaultdict(list)
    for node, draws in group_of.items():
        members[draws].append(node)
    groups = [its for its in members.values() if len({node.base for node in its if node in read}) > 1]
    if len(groups) < _FEWEST_GROUPS:
        return roots
    known: dict[Hashable, tuple[Law, list[Table]] | None] = {}
    replacements: dict[Node, Node] = {}
    for group in groups:
        shown, places = [node for node in group if node in read], {node: at for at, node in enumerate(group)}
        shape = tuple((it.kind, it.detail, it in read, *(places.get(each, each) for each in it.args)) for it in group)
        if shape not in known:
            known[shape] = _joint(circuit, group, shown)
        if joint := known[shape]:
            draw = circuit.draw(joint[0])
            draw.first_read = min(node.first_read for node in group)
            replacements |= {it: circuit.map(table, draw, it.sort) for it, table in zip(shown, joint[1], strict=True)}
    new = circuit.replaced(below(roots, lambda node: node not in replacements), replacements)
    return [new[root] for root in roots]


def _groups(nodes: list[Node]) -> dict[Node, frozenset[Node]]:
    """For each node that reads only the draws of one small group, those draws."""
    sources: dict[Node, frozenset[Node]] = {}
    linked: dict[Node, frozenset[Node]] = {}
    for node in nodes:
        if node.kind is Kind.DRAW:
            if isinstance(node.detail, Law):
                sources[node] = linked[node] = frozenset([node])
        elif all(each in sources for each in node.args):
            own = frozenset[Node]().union(*(sources[each] for each in node.args))
            sources |= {node: own} if len(own) <= _MOST_DRAWS else {}
    too_large: set[Node] = set()
    for own in dict.fromkeys(sources.values()):
        group = own.union(*(linked[draw] for draw in own))
        if len(group) > _MOST_DRAWS or math.prod(draw.size for draw in group) > _MOST_FALLS:
            too_large |= group
        else:
            linked |= dict.fromkeys(group, group)
    groups = {node: linked[next(iter(own))] for node, own in sources.items() if own}
    return {node: group for node, group in groups.items() if len(group) > 1 and too_large.isdisjoint(group)}


def _joint(circuit: Circuit, group: list[Node], shown: list[Node]) -> tuple[Law, list[Table]] | None:
    """The law of a draw with a number for each way that the shown nodes can be, and their tables of it."""
    draws = [node for node in group if node.kind is Kind.DRAW]
    falls = list(product(*(draw.detail.weights.items() for draw in draws)))
    circuit.effort.spend(len(falls) * len(group) / 4)
    columns: dict[Node, Sequence[int]] = {draw: [fall[place][0] for fall in falls] for place, draw in enumerate(draws)}
    for node in group:
        args = [[each.low] * len(falls) if each.is_constant else columns[each] for each in node.args]
        if args:
            columns[node] = evaluated(node, args)
    looks: Counter[tuple[int, ...]] = Counter()
    for look, fall in zip(zip(*(columns[node] for node in shown), strict=True), falls, strict=True):
        looks[look] += math.prod(weight for _, weight in fall)
    if len(looks) > _MOST_LOOKS:
        return None
    tables = [circuit.table(dict(enumerate(column))) for column in zip(*looks, strict=True)]
    return circuit.law(dict(enumerate(looks.values()))), tables
