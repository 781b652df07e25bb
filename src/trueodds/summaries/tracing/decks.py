"""A shuffle, and drawing from a list without putting back, become cards from an urn."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from trueodds.summaries.nodes import Kind, Law, Node, Urn
from trueodds.summaries.tracing import bags, lists
from trueodds.summaries.tracing.machine import Machine, NoRule
from trueodds.summaries.tracing.shapes import Entry, Listed, Ref, is_leaf, is_sure


def _cards(machine: Machine, items: Sequence[Any], urn: Urn, count: int) -> list[Entry]:
    entries = lists.of_items(machine, items).entries
    machine.circuit.effort.spend(count * len(urn.weights) / 2)
    first = bags.dealt(machine, entries, card := machine.circuit.draw(urn))
    if not (type(first.item) is Node and first.item.base is card):
        return [first, *(bags.dealt(machine, entries, machine.circuit.draw(urn)) for _ in range(count - 1))][:count]
    others = (machine.circuit.draw(urn) for _ in range(count - 1))
    like = [machine.circuit.remade(first.item, [it]) if first.item.args else it for it in others]
    return [first, *(Entry(first.times, item) for item in like)][:count]


def as_multiset(machine: Machine, listed: Listed) -> list[Any] | None:
    """The items in some order, if it is known which they are. That of all an urn's cards is."""
    items = [entry.item for entry in listed.entries]
    if not all(map(is_sure, listed.entries)):
        return None
    cards = [item for item in items if not is_leaf(item)]
    if not cards:
        return items
    urn = getattr(getattr(cards[0], "base", None), "detail", None)
    if not isinstance(urn, Urn) or urn.is_unknown or not all(type(card) is Node for card in cards):
        return None
    looks = {(card.base.detail, card.detail, card.sort) for card in cards}
    if len(looks) > 1 or not len({card.base for card in cards}) == len(cards) == sum(urn.weights.values()):
        return None
    faces = machine.circuit.column(cards[0], list(urn.weights))
    values = (machine.algebra.leaves.value(face, cards[0].sort) for face in faces)
    opened = [value for value, copies in zip(values, urn.weights.values(), strict=True) for _ in range(copies)]
    return [*opened, *filter(is_leaf, items)]


def _shuffled(machine: Machine, items: list[Any]) -> tuple[Entry, ...]:
    if len(items) < 2:
        return lists.of_items(machine, items).entries
    places: dict[Any, int] = {}
    firsts = (
        places.setdefault(machine.algebra.leaves.number(it) if is_leaf(it) else id(it) * 1j, at)
        for at, it in enumerate(items)
    )
    return tuple(_cards(machine, items, Urn(dict(Counter(firsts))), len(items)))


def shuffle(machine: Machine, deck: Any) -> None:
    items = as_multiset(machine, machine.listed(deck)) or lists.solid(machine, deck)
    machine.change(deck, Listed(_shuffled(machine, items)))


def _is_any_place(draw: Any, listed: Listed) -> bool:
    """Whether it is a draw that favours no place."""
    is_draw = type(draw) is Node and draw.kind is Kind.DRAW and isinstance(draw.detail, Law)
    return is_draw and draw.detail.weights == dict.fromkeys(range(len(listed.entries)), 1)


def _deck(machine: Machine, deck: Any) -> Listed:
    if type(deck) is not Ref or not isinstance(listed := machine.content(deck), Listed):
        raise NoRule
    return listed


def _take_place(machine: Machine, deck: Ref, place: Node) -> None:
    """A draw that chose a place has the law of the first from an urn, so it may become that."""
    items = [entry.item for entry in _deck(machine, deck).entries]
    place.detail = urn = Urn(place.detail.weights)
    machine.born[urn] = place.serial
    machine.change(deck, Listed(tuple(_cards(machine, items, urn, len(items) - 1)), False, is_remainder=True))


def _is_plain(listed: Listed) -> bool:
    return listed.is_ordered and listed.is_solid and all(is_leaf(entry.item) for entry in listed.entries)


def at_random(machine: Machine, deck: Any, index: Any, is_taken: bool) -> Any:
    """`deck.pop(randrange(len(deck)))`, or `choice(deck)` of what such draws have left.

    Any card that is left is as good as the next of a shuffled deck, so that takes the draw's place.
    """
    listed = _deck(machine, deck)
    entries = listed.entries
    if type(index) is not Node:
        raise NoRule
    if listed.last_read_by is not index:
        if not _is_any_place(index, listed) or index in machine.algebra.spent:
            raise NoRule
        if is_taken and _is_plain(listed) and _is_worth_dealing(machine, listed):
            _take_place(machine, deck, index)
            return bags.dealt(machine, entries, index).item
        if not listed.is_remainder or listed.last_read_by is not None:
            if not is_taken or (items := as_multiset(machine, listed)) is None:
                raise NoRule
            entries = _shuffled(machine, items)
        machine.algebra.spent.add(index)
    left = entries[:-1] if is_taken else entries
    machine.change(deck, Listed(left, is_ordered=False, is_remainder=True, last_read_by=None if is_taken else index))
    return entries[-1].item


def _is_worth_dealing(machine: Machine, listed: Listed) -> bool:
    """Where no two items are alike, a card is its place. Otherwise an urn of kinds is smaller."""
    return len({machine.algebra.leaves.number(entry.item) for entry in listed.entries}) == len(listed.entries)


def remove_chosen(machine: Machine, deck: Any, card: Any) -> None:
    """`deck.remove(card)` after `card = choice(deck)`. It may be an equal card that goes, so those must be alike."""
    listed = _deck(machine, deck)
    if type(card) is not Node or not bags.are_distinct(machine, machine.algebra.faces(card).values()):
        raise NoRule
    if listed.last_read_by is not None and card is listed.entries[-1].item:
        machine.change(deck, replace(listed, entries=listed.entries[:-1], last_read_by=None))
    elif (
        _is_plain(listed)
        and _is_any_place(card.base, listed)
        and card.base not in machine.algebra.spent
        and bags.dealt(machine, listed.entries, card.base).item is card
    ):
        _take_place(machine, deck, card.base)
    else:
        raise NoRule
