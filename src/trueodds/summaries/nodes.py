"""The nodes of a circuit. Each has one whole number for every way that the draws can fall."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import field
from enum import Enum, auto
from fractions import Fraction
from functools import reduce
from operator import attrgetter
from typing import Any, NamedTuple

from trueodds.quick_classes import dataclass

#: Stands for the bound of what has none.
FAR = 1 << 200
#: Where the chain of an `Endless` stops.
END = -1


class _QuickEnum(Enum):
    """Members are in the key of every node, and an Enum would hash its name in Python."""

    __hash__ = object.__hash__


class Sort(_QuickEnum):
    """What a node's numbers stand for: themselves, truths, or places in a list of other values."""

    INT = auto()
    BOOL = auto()
    OTHER = auto()


class Kind(_QuickEnum):
    """What a node's `detail` is, and what its `args` are."""

    #: The number.
    CONSTANT = auto()
    #: Its `Law`, `Endless` or `LongSum`, or the `Urn` that it comes from.
    DRAW = auto()
    #: A `Table` over its one argument.
    MAP = auto()
    #: A `Table` over the tuple of its arguments.
    LOOKUP = auto()
    #: The sign "<", "==" or "*", between two arguments.
    FORMULA = auto()
    #: A `Table` from the first argument to the place, among the others, of the one that is taken.
    PICK = auto()
    #: A `Monoid` over its arguments.
    FOLD = auto()
    #: A `Rank`. The arguments count the dice that show each face, from the highest down; it gives a face's place.
    RANKED = auto()
    #: How many of its arguments come before it, from the highest down. It serves for totals, which are no pool.
    SORTED = auto()
    #: A number. It gives how many of its arguments have it, and is short for a long sum of such tests.
    MATCHES = auto()
    #: A `Tally`, and no arguments.
    COUNT = auto()


_MAP = Kind.MAP


@dataclass(eq=False, slots=True, repr=False)
class Node:
    kind: Kind
    args: tuple[Node, ...]
    detail: Any
    sort: Sort
    #: In rising order, at least all the numbers that it can have.
    values: Sequence[int]
    #: Later than those of its arguments.
    serial: int
    #: For a draw, when it first met another. That is the order in which the code reads its draws.
    first_read: float = math.inf
    is_constant: bool = field(init=False)
    low: int = field(init=False)
    high: int = field(init=False)

    def __post_init__(self) -> None:
        self.is_constant, self.low, self.high = self.kind is Kind.CONSTANT, self.values[0], self.values[-1]

    @property
    def size(self) -> int:
        values = self.values
        return (values[-1] - values[0]) // values.step + 1 if isinstance(values, range) else len(values)

    @property
    def base(self) -> Node:
        """The one node that it is a table of, or else itself."""
        return self.args[0] if self.kind is _MAP else self

    @property
    def is_unbounded(self) -> bool:
        return not self.is_constant and self.high - self.low > FAR // 2


class Table(dict[Any, int]):
    """A finite function. Equal ones are one object. A key that it lacks cannot happen, so any result will do."""

    results: tuple[int, ...]
    __hash__ = object.__hash__  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        return self is other

    def __missing__(self, key: Any) -> int:
        return self.results[0]


#: The weight of each number, or of each tuple of numbers. None is 0.
Weights = dict[Any, int]


@dataclass(eq=False, frozen=True)
class Law:
    """Equal ones are one object."""

    weights: Weights


@dataclass(eq=False, frozen=True)
class Urn:
    """Its draws are without replacement. The weights count the copies of each number."""

    weights: Weights
    #: Whether it stands for an order that is not known, rather than random. Nothing may then depend on its draws.
    is_unknown: bool = False


@dataclass(eq=False, frozen=True)
class Endless:
    """The law of a total without a bound, as the chain that adds it up. State 0 is the start."""

    #: For each state, the chance of each gain and next state. Only a move to `END` may gain nothing.
    rows: tuple[dict[tuple[int, int], Fraction], ...]
    shift: int


@dataclass(eq=False, frozen=True)
class LongSum:
    """The law of `tries` draws that each hit with this chance, where they are too many to list it."""

    tries: int
    hits: int
    misses: int


class Monoid(NamedTuple):
    """An operation for which order and brackets make no difference."""

    name: str
    #: A sum of terms that are never negative may stop here.
    cap: int | None = None

    @property
    def function(self) -> Callable[[int, int], int]:
        if (cap := self.cap) is not None:
            return lambda left, right: min(left + right, cap)
        return {"add": int.__add__, "max": max, "min": min}[self.name]  # type: ignore[return-value]


ADD, MAX, MIN = Monoid("add"), Monoid("max"), Monoid("min")
FORMULAS: dict[str, Callable[[int, int], int]] = {
    "<": lambda left, right: int(left < right),
    "==": lambda left, right: int(left == right),
    "*": lambda left, right: left * right,
}


class Rank(NamedTuple):
    #: How many dice come before the one that is meant.
    above: int
    #: For each argument, a number that says how its face lies among those of other pools.
    heights: tuple[int, ...]

    def place_among(self, counts: Iterable[int]) -> int:
        seen = 0
        for place, count in enumerate(counts):
            if (seen := seen + count) > self.above:
                return place
        return len(self.heights) - 1


class Tally(NamedTuple):
    """How many of these draws, which have one law or one urn, give one of these numbers."""

    draws: frozenset[Node]
    faces: frozenset[int]


def function_of(node: Node) -> Callable[..., int]:
    """From the numbers of its arguments to its own."""
    detail = node.detail
    match node.kind:
        case Kind.MAP:
            return detail.__getitem__  # type: ignore[no-any-return]
        case Kind.LOOKUP:
            return lambda *key: detail[key]
        case Kind.FORMULA:
            return FORMULAS[detail]
        case Kind.PICK:
            return lambda selector, *branches: branches[detail[selector]]
        case Kind.MATCHES:
            return lambda *items: items.count(detail)
        case Kind.SORTED:
            return lambda *items: sorted(items, reverse=True)[detail]
    return lambda *counts: detail.place_among(counts)


def evaluated(node: Node, args: Sequence[Sequence[int]]) -> Sequence[int]:
    """Its number for each of several falls of the draws, from those of its arguments."""
    if node.kind is not Kind.FOLD:
        return list(map(function_of(node), *args))
    combine, first = node.detail.function, [0] * len(args[0]) if node.detail.name == "add" else args[0]
    return reduce(lambda so_far, term: list(map(combine, so_far, term)), args, first)


def below(roots: Iterable[Node], is_open: Callable[[Node], bool] = lambda _: True) -> list[Node]:
    """The roots and all that they are made of, each after its arguments. Only open nodes are looked into."""
    found = set(roots)
    pending = list(found)
    while pending:
        if is_open(node := pending.pop()):
            for argument in node.args:
                if argument not in found:
                    found.add(argument)
                    pending.append(argument)
    return sorted(found, key=attrgetter("serial"))


def readers_in(nodes: Iterable[Node]) -> dict[Node, list[Node]]:
    readers: dict[Node, list[Node]] = {node: [] for node in nodes}
    for node in readers:
        for argument in node.args:
            readers[argument].append(node)
    return readers


def mapped(weights: Weights, function: Callable[[Any], Any]) -> Weights:
    result: Counter[Any] = Counter()
    for value, weight in weights.items():
        result[function(value)] += weight
    return dict(result)
