"""The meaning of the operations with which `shuffles` keeps a pile of unread cards."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

from trueodds.engine.native.interning import Interner
from trueodds.engine.native.splits import WIDEST
from trueodds.engine.native.words import MUTABLE
from trueodds.engine.unsupported import UnsupportedError

EVERY_CARD = 1 << 60
#: The Python engine deals even cards that can change one by one, which for a longer list may take far fewer states.
_LONGEST_REORDERED = 4


def pile_operations(interner: Interner) -> dict[str, Callable[..., Any]]:
    def are_plain(deck: Any) -> bool:
        return type(deck) is list and not any(interner.encode(card)[0] & MUTABLE for card in deck)

    def tally(more: tuple[Any, ...], cards: tuple[Any, ...], counts: tuple[int, ...]) -> list[tuple[Any, int]]:
        """By their words, which tell apart all that a model could."""
        left = Counter(dict(zip(map(interner.encode, cards), counts, strict=True)))
        return sorted((left + Counter(map(interner.encode, more))).items())

    return {
        "are_plain": are_plain,
        "cards_with": lambda *parts: tuple(interner.decode(*word) for word, _ in tally(*parts)),
        "counts_with": lambda *parts: tuple(count for _, count in tally(*parts)),
        "take_all": _take_all,
        "expect_list": _expect_list,
        "reach": reach,
        "missing": _missing,
        "one_less": lambda counts, kind: (*counts[:kind], counts[kind] - 1, *counts[kind + 1 :]),
        "put": list.insert,
        "orders": _orders,
        "reorder": _reorder,
    }


def _take_all(deck: list[Any]) -> tuple[Any, ...]:
    """In any order."""
    taken = tuple(deck)
    deck.clear()
    return taken


def _expect_list(joined: Any) -> None:
    if type(joined) is not list:
        raise UnsupportedError("a shuffled list is added to something that is no list")


def reach(index: Any) -> int:
    """How many cards from the front an index or a slice may touch, or below 0 from the back."""
    if type(index) is int:
        cards = index + (index >= 0)
    elif type(index) is not slice or index.step is not None:
        cards = EVERY_CARD
    elif _is_place(index.start or 0, 1) and _is_place(index.stop, 1):
        cards = max(index.start or 0, index.stop)
    elif _is_place(index.start, -1) and (index.stop is None or _is_place(index.stop, -1)):
        cards = min(index.start, index.stop or 0)
    else:
        cards = EVERY_CARD
    return cards if abs(cards) < EVERY_CARD else EVERY_CARD


def _is_place(end: Any, direction: int) -> bool:
    return type(end) is int and (end >= 0) == (direction > 0)


def _missing(wanted: int, in_front: int, behind: int, size: int, cards: tuple[Any, ...]) -> int:
    """How many to deal. The Python engine reads no card that is only moved, so it is left a step that moves many."""
    missing = min(max(wanted - in_front if wanted >= 0 else -wanted - behind, 0), size)
    if missing > 1 and min(len(cards) ** missing, math.perm(size, missing)) > WIDEST:
        raise UnsupportedError("one step takes many cards of a shuffled list")
    return missing


def _orders(deck: Any) -> int:
    if len(deck) > _LONGEST_REORDERED:
        raise UnsupportedError(f"it shuffles more than {_LONGEST_REORDERED} items that can change")
    return math.factorial(len(deck))


def _reorder(deck: Any, order: int) -> None:
    for place in range(len(deck) - 1, 0, -1):
        order, other = divmod(order, place + 1)
        deck[place], deck[other] = deck[other], deck[place]
