"""The order in which draws are made one by one, and what has to be held from each turn to the next."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from trueodds.summaries.effort import Effort
from trueodds.summaries.nodes import ADD, Kind, Node, Urn, below, readers_in

#: What a state holds: a node's number, that of a fold so far, or what is left in an urn.
Held = Node | Urn
#: Another order is looked at if a state holds more bits than this, and is taken if it needs only this share of them.
_FEW_BITS, _MUCH_FEWER = 12, 0.6


class Turns:
    def __init__(self, roots: Sequence[Node], nodes: list[Node], draws: list[Node], effort: Effort) -> None:
        effort.spend(6 * len(nodes))
        self.draws, readers = draws, readers_in(nodes)
        ready = {draw: turn for turn, draw in enumerate(draws)}
        self.last_read: dict[Held, int] = {draw.detail: ready[draw] for draw in ready if isinstance(draw.detail, Urn)}
        self.urns = [urn for urn in self.last_read if isinstance(urn, Urn)]
        #: For each turn, the nodes that it works on, with the arguments that they take then.
        self.work: list[dict[Node, list[Node]]] = [defaultdict(list) for _ in ready]
        for node in nodes:
            if args := [argument for argument in node.args if not argument.is_constant]:
                ready[node] = max(map(ready.__getitem__, args))
            for argument in args if not (node.kind is Kind.MAP and node.base.kind is Kind.DRAW) else ():
                turn = ready[argument if node.kind is Kind.FOLD else node]
                self.last_read[argument] = max(self.last_read.get(argument, 0), turn)
                self.work[turn][node].append(argument)
        self.last_read |= dict.fromkeys(roots, len(draws))
        #: The turn at which each node is known. Each comes after its arguments.
        self.ready = {node: ready[node] for node in nodes if node in ready}
        #: For a sum, the number from which on its readers see no difference.
        self.caps = {it: cap for it in nodes if it not in roots and (cap := _cap(it, readers[it])) is not None}
        self.views = {
            draw: [each for each in (draw, *readers[draw]) if each.base is draw and each in self.last_read]
            for draw in draws
        }

    @property
    def bits(self) -> float:
        """The most that a state holds, beside the urns."""
        changes, seen = [0.0] * (len(self.draws) + 1), set()
        for turn, draw in enumerate(self.draws):
            for node in [each for each in (*self.views[draw], *self.work[turn]) if each not in seen]:
                seen.add(node)
                changes[turn] += math.log2(node.size)
                changes[self.last_read[node]] -= math.log2(node.size)
        return max(accumulate(changes))


def _cap(node: Node, readers: list[Node]) -> int | None:
    if node.detail is not ADD or any(it.kind is not Kind.MAP for it in readers) or any(it.low < 0 for it in node.args):
        return None
    numbers = sorted(readers[0].detail)
    if any(it.detail.keys() != readers[0].detail.keys() for it in readers):
        return None
    while numbers[1:] and all(it.detail[numbers[-1]] == it.detail[numbers[-2]] for it in readers):
        numbers.pop()
    return int(numbers[-1]) if numbers[-1] < node.high else None


def as_read(roots: Sequence[Node], effort: Effort) -> Turns:
    """In the order in which the code reads its draws."""
    nodes = below(roots)
    draws = sorted((node for node in nodes if node.kind is Kind.DRAW), key=lambda draw: (draw.first_read, draw.serial))
    return Turns(roots, nodes, draws, effort)


def best(roots: Sequence[Node], first: Turns, effort: Effort) -> Turns:
    """Draws are exchangeable, so any order is right."""
    nodes = below(roots)
    if first.urns and len({node.base for node in nodes if node.base.args}) == 1 and roots[0].base.kind is Kind.FOLD:
        # Cards that are asked the same come together, so that what they were asked for can be forgotten.
        firsts: dict[object, int] = {}
        places = {draw: firsts.setdefault(first.views[draw][0].detail, at) for at, draw in enumerate(first.draws)}
        return Turns(roots, nodes, sorted(places, key=places.__getitem__), effort)
    if (bits := first.bits) <= _FEW_BITS:
        return first
    other = Turns(roots, nodes, _as_needed(roots, nodes), effort)
    return other if other.bits < _MUCH_FEWER * bits else first


def _as_needed(roots: Sequence[Node], nodes: list[Node]) -> list[Node]:
    """Follows the longest chain first. Lists that were made stage by stage are then read item by item."""
    depths: dict[Node, int] = {}
    for node in nodes:
        depths[node] = max((depths[each] + (node.kind is not Kind.MAP) for each in node.args), default=0)
    seen: dict[Node, None] = {}
    pending = sorted(roots, key=depths.__getitem__)
    while pending:
        if (node := pending.pop()) not in seen:
            seen[node] = None
            pending += sorted(node.args, key=lambda it: (depths[it], -it.serial))
    return [node for node in seen if node.kind is Kind.DRAW]
