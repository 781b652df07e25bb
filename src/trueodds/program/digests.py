"""What the readers of a growing list or string need to keep of it, worked out a piece at a time.

A piece is a tuple of items, or a text. Whatever would fail or could change later gives the list back to the model.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from typing import Any

from trueodds.program.heap import Heap
from trueodds.program.library import is_user_code, type_name
from trueodds.program.signals import Deoptimisation, Refusal
from trueodds.program.ties import NUMPY_WHOLES_AND_TEXTS, adds_exactly
from trueodds.program.values import Undrawn
from trueodds.program.written import Written

HISTORIES = "histories"
#: What is switched off once a list that was read as a set has met an item that is not plain.
MEMBERS = "members of histories"

Piece = Any
#: Gives a short sequence in which one reader sees the same as in the whole, whatever is added to both.
Abridge = Callable[[Piece], Piece]

_NUMBERS = (int, bool, float, Written)
_MOST_DISTINCT = 10


def digest(heap: Heap, *given: Any) -> Any:
    """Applies the last argument to the heap and the others."""
    try:
        return given[-1](heap, *given[:-1])
    except (Exception, Refusal):
        raise Deoptimisation("off", HISTORIES) from None


def require(holds: bool) -> None:
    if not holds:
        raise Deoptimisation("off", HISTORIES)


def is_plain(item: Any) -> bool:
    """Whether it never changes, and equals itself without running the user's code."""
    kind: Any = type(item)
    if kind in _NUMBERS:
        return bool(item == item)
    if isinstance(item, tuple):
        return kind.__eq__ is tuple.__eq__ and not hasattr(item, "__dict__") and all(map(is_plain, item))
    if isinstance(item, Enum):
        return not any(is_user_code(getattr(kind, name, None)) for name in ("__eq__", "__ne__", "__bool__"))
    return kind is str or item is None


def expect_plain(item: Any, optimisation: str) -> None:
    if not is_plain(item) and type_name(type(item)) not in NUMPY_WHOLES_AND_TEXTS:
        raise Deoptimisation("off", optimisation)


def plain(piece: Piece) -> Piece:
    require(type(piece) is str or all(map(is_plain, piece)))
    return piece


def _is_number(item: Any) -> bool:
    return (type(item) in _NUMBERS and item == item) or (isinstance(item, Undrawn) and item.poses_as is float)


def piece_of(kinds: tuple[type, ...], _: Heap, value: Any) -> Piece:
    require(type(value) in kinds)
    return value if kinds == (str,) else tuple(value)


def total(piece: Piece) -> Any:
    """Floats that round would make the order of adding matter."""
    require(all(_is_number(item) and adds_exactly(item) for item in piece))
    return sum(piece)


def extreme(choose: Callable[[Piece], Any], items: Piece) -> Piece:
    require(all(map(_is_number, items)) or all(type(item) is str for item in items))
    return items and (choose(items) if type(items) is str else (choose(items),))


def distinct(met: set[Any], items: Piece) -> Piece:
    """Many different items have too many subsets, and are better left to the symmetry pass."""
    met.update(plain(items))
    require(len(met) <= _MOST_DISTINCT)
    kept = sorted(dict.fromkeys(items), key=repr)
    return "".join(kept) if type(items) is str else tuple(kept)


def partial_match(patterns: tuple[Piece, ...], items: Piece) -> Piece:
    """The longest end that begins a pattern: the state of Aho and Corasick's automaton."""
    plain(items)
    for length in range(min(len(items), max(map(len, patterns), default=0)), 0, -1):
        for pattern in patterns:
            if items[-length:] == pattern[:length]:
                return pattern[:length]
    return items[:0]
