"""Deals the cards of an urn one by one. Cards that no reader can tell apart are one kind."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import field
from itertools import compress
from typing import Any, Protocol

from trueodds.quick_classes import dataclass
from trueodds.summaries.circuit import Circuit
from trueodds.summaries.effort import Effort
from trueodds.summaries.nodes import Node, Urn, below, mapped, readers_in

#: What each of a card's readers sees, then what is left, and the weight of that.
Option = tuple[tuple[Any, ...], int]
#: For each card in the order of dealing, the nodes through which it is read.
Views = Mapping[Node, Sequence[Node]]

_MOST_REMAINDERS = 4_096


class Dealer(Protocol):
    start: Hashable
    #: Whether the weights are complete only with a last factor.
    has_last_word: bool

    def deal(self, card: Node, left: Any) -> list[Option]: ...

    def last_word(self, left: Any) -> int: ...


class Options(dict[Hashable, list[Option]]):
    def __init__(self, deal: Callable[[Any], list[Option]], effort: Effort) -> None:
        self._deal, self._effort = deal, effort

    def __missing__(self, left: Hashable) -> list[Option]:
        self[left] = self._deal(left)
        self._effort.spend(len(self[left]) * (1 + len(self[left]) / 8))
        return self[left]


@dataclass(eq=False, frozen=True)
class Nameless(Urn):
    """Its cards are only ever tested for being equal to one another."""

    #: Those that each is compared with.
    partners: dict[Node, set[Node]] = field(default_factory=dict)


def with_nameless_cards(circuit: Circuit, roots: Sequence[Node]) -> Sequence[Node]:
    """Marks the urns whose cards all show one thing, such as their rank, that is only compared among them."""
    nodes = below(roots)
    readers, shown = readers_in(nodes), defaultdict(list)
    for node in nodes:
        source = node.base.detail
        if (
            type(source) is Urn
            and not source.is_unknown
            and (node in roots or any(it.base is not node for it in readers[node]))
        ):
            shown[source].append(node)
    replacements = {}
    for urn, views in shown.items():
        tests = {test for view in views for test in readers[view]}
        if len({(view.detail, view.sort) for view in views}) > 1 or not set(views).isdisjoint(roots):
            continue
        if any(test.detail != "==" or not set(test.args) <= set(views) for test in tests):
            continue
        kinds = urn.weights if views[0].detail is urn else mapped(urn.weights, views[0].detail.__getitem__)
        nameless = Nameless(dict(enumerate(kinds.values())))
        for view in sorted(views, key=lambda view: view.base.serial):
            replacements[view] = card = circuit.draw(nameless)
            card.first_read = view.base.first_read
        for one, other in (pair for test in tests for pair in (test.args, test.args[::-1])):
            nameless.partners.setdefault(replacements[one], set()).add(replacements[other])
    new = circuit.replaced(below(roots, lambda node: node not in replacements), replacements) if replacements else {}
    return [new.get(root, root) for root in roots]


def dealer_for(urn: Urn, views: Views) -> Dealer:
    if isinstance(urn, Nameless):
        return _Naming(urn, list(views))

    def looks(face: int) -> tuple[tuple[int, ...], ...]:
        return tuple(tuple(face if v is card else v.detail[face] for v in views[card]) for card in views)

    kinds = mapped(urn.weights, looks)
    copies = list(kinds.values())
    shown = {card: [kind[turn] for kind in kinds] for turn, card in enumerate(views)}
    rare = sorted(copies)[:-1]
    is_sparse = all(4 * (len(each) - max(Counter(each).values())) <= len(each) for each in shown.values())
    is_varied = math.prod(count + 1 for count in rare) > _MOST_REMAINDERS and len(set(map(tuple, shown.values()))) > 2
    return _Forcing(copies, shown) if is_sparse and is_varied else _Counting(copies, shown)


class _Counting:
    """Keeps how many are left of each kind."""

    has_last_word = False

    def __init__(self, copies: list[int], shown: dict[Node, list[tuple[int, ...]]]) -> None:
        self.start: Hashable = tuple(copies)
        self._shown = shown

    def deal(self, card: Node, left: tuple[int, ...]) -> list[Option]:
        return [
            ((*self._shown[card][kind], (*left[:kind], count - 1, *left[kind + 1 :])), count)
            for kind, count in enumerate(left)
            if count
        ]

    def last_word(self, left: Any) -> int:
        return 1


class _Naming:
    """Gives a kind a name only while a card of that kind is still to be compared. Of the others it keeps the counts."""

    has_last_word = False

    def __init__(self, urn: Nameless, cards: list[Node]) -> None:
        #: The names of the cards that are waiting, what is left of each name, and of each other kind in rising order.
        self.start: Hashable = (), (), tuple(sorted(urn.weights.values()))
        #: For each card, which of those that were waiting, and itself, wait on.
        self._staying: dict[Node, list[bool]] = {}
        waiting: list[Node] = []
        for turn, card in enumerate(cards):
            later, waiting = set(cards[turn + 1 :]), [*waiting, card]
            self._staying[card] = [not later.isdisjoint(urn.partners[each]) for each in waiting]
            waiting = list(compress(waiting, self._staying[card]))

    def deal(self, card: Node, left: Any) -> list[Option]:
        names, named, others = left[0], dict(left[1]), left[2]

        def option(name: int, count: int, rest: tuple[int, ...], kinds: int) -> Option:
            counts, kept = named | {name: count - 1}, tuple(compress((*names, name), self._staying[card]))
            freed = [counts.pop(each) for each in list(counts) if each not in kept]
            after = kept, tuple(sorted(counts.items())), tuple(sorted(filter(None, [*rest, *freed])))
            return (name, after), count * kinds

        options = [option(name, count, others, 1) for name, count in named.items() if count]
        new_name = min(set(range(len(named) + 1)).difference(named))
        for count, kinds in Counter(others).items():
            place = others.index(count)
            options.append(option(new_name, count, others[:place] + others[place + 1 :], kinds))
        return options

    def last_word(self, left: Any) -> int:
        return 1


class _Forcing:
    """For cards that are each asked about a few values of their own, as when nobody may draw their own name.

    By inclusion and exclusion, as in rook polynomials: a card either is left free and shows what most would, or is
    forced to be one of the few, less the same with the usual showing. Only the forced ones are kept count of.
    """

    has_last_word = True

    def __init__(self, copies: list[int], shown: dict[Node, list[tuple[int, ...]]]) -> None:
        #: How many were forced, and of which kinds, as far as later cards ask about those.
        self.start: Hashable = (0, ())
        self._copies, self._shown = copies, shown
        self._usual = {card: Counter(each).most_common(1)[0][0] for card, each in shown.items()}
        self._asked_later: dict[Node, frozenset[int]] = {}
        asked: frozenset[int] = frozenset()
        for card in reversed(shown):
            self._asked_later[card] = asked
            asked |= set(self._unusual(card))

    def _unusual(self, card: Node) -> list[int]:
        return [kind for kind, seen in enumerate(self._shown[card]) if seen != self._usual[card]]

    def deal(self, card: Node, left: tuple[int, tuple[int, ...]]) -> list[Option]:
        def state(count: int, *kinds: int) -> tuple[int, tuple[int, ...]]:
            return count, tuple(sorted(kind for kind in kinds if kind in self._asked_later[card]))

        forced, used = left
        options = [((*self._usual[card], state(forced, *used)), 1)]
        for kind in self._unusual(card):
            if ways := self._copies[kind] - used.count(kind):
                after = state(forced + 1, *used, kind)
                options += [((*self._shown[card][kind], after), ways), ((*self._usual[card], after), -ways)]
        return options

    def last_word(self, left: tuple[int, tuple[int, ...]]) -> int:
        """The ways to deal the free cards."""
        return math.perm(sum(self._copies) - left[0], len(self._shown) - left[0])
