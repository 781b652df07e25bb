"""Values that have parts, any of which may depend on draws. None is ever changed: a path holds a newer one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import field
from fractions import Fraction
from typing import Any

from trueodds.quick_classes import dataclass
from trueodds.summaries.nodes import Node


class Ref:
    """An object that can change. Each path says what it holds."""

    __slots__ = ()


@dataclass(frozen=True, eq=False, slots=True)
class Row:
    """A tuple."""

    items: tuple[Any, ...]
    kind: type = tuple


@dataclass(frozen=True, eq=False, slots=True)
class Text:
    """A string, as the pieces that it was joined from."""

    pieces: tuple[Any, ...]


@dataclass(frozen=True, eq=False, slots=True)
class View:
    """The `keys`, `values` or `items` of a dict."""

    owner: Any
    part: str


@dataclass(frozen=True, eq=False, slots=True)
class Attached:
    """A library's method with its object, as in `key=dice.count`."""

    owner: Ref
    function: Any


@dataclass(frozen=True, eq=False, slots=True)
class OneOf:
    """The object that the selector's number names, as in `hands[suit]`. Only a register holds this."""

    selector: Node
    objects: dict[int, Ref]


@dataclass(frozen=True, eq=False, slots=True)
class Scaled:
    """`scale * random() + shift`. The cell says between which of the cuts that draw lies."""

    cell: Node
    cuts: tuple[Fraction, ...]
    site: Hashable
    scale: Fraction = Fraction(1)
    shift: Fraction = Fraction(0)
    #: Whether it is only compared, once. It then has no cuts, and is drawn at that comparison.
    is_single: bool = False
    #: What comparisons give. Whatever has met a NumPy number gives NumPy's booleans.
    truth: type = bool


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    #: How often the item is there. Only where the order is unknown can that be more than once.
    times: Node
    item: Any


@dataclass(eq=False, slots=True)
class Listed:
    """What a list holds."""

    entries: tuple[Entry, ...]
    is_ordered: bool = True
    #: Whether the program has said that its order will not be read.
    is_bag: bool = False
    #: Whether it is what draws at random have left of a deck. Its last entry is then as good as any.
    is_remainder: bool = False
    #: The draw that was answered with that entry, if it has not been taken out since.
    last_read_by: Node | None = None
    #: The list that it was before its order was forgotten, and the same as counts.
    counted: tuple[Listed, Listed] | None = None
    #: How many items it has, if that is known although it is not known which.
    length: int | None = None
    #: For the keys or values of a dict whose order is followed, the place of each entry.
    places: tuple[Node, ...] | None = None
    is_filled: bool = False
    known_solid: bool = field(default=False, init=False)

    @property
    def is_solid(self) -> bool:
        """Whether each entry is surely there, once."""
        self.known_solid = self.known_solid or all(map(is_sure, self.entries))
        return self.known_solid


@dataclass(frozen=True, eq=False, slots=True)
class Keyed:
    """What a set or a dict holds. Wherever a key is not there, its item is 0, or an empty list or set of its own."""

    kind: type
    entries: dict[Any, Entry] = field(default_factory=dict)
    is_ordered: bool = True
    #: That of a defaultdict.
    factory: Callable[[], Any] | None = None
    #: If the entries are not in order, and the order is followed all the same: see `arrivals`.
    places: dict[Any, Node] | None = None
    #: Whether some key is surely there, although it is not known which.
    is_filled: bool = False

    @property
    def is_set(self) -> bool:
        return self.kind in (set, frozenset)


@dataclass(frozen=True, eq=False, slots=True)
class Record:
    """What an object of the user's holds."""

    kind: type
    attributes: dict[str, Any]


@dataclass(frozen=True, eq=False, slots=True)
class Walked:
    """The items that a loop goes through, as they stood when it began. They must stay so."""

    entries: tuple[Entry, ...]
    source: Ref | None
    content: Listed | Keyed | None
    #: Whether the loop reads only keys, so that values may change.
    reads_keys: bool = False
    #: The walks that it takes its items from side by side, as `zip` does.
    columns: tuple[Walked, ...] = ()
    #: What the entries were dealt from, if their order is not known.
    unordered: Listed | None = None
    #: Whether they have not been dealt, so that only a loop which can take them in any order may read them.
    is_unreadable: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Cursor:
    """A loop's position, counting the entries that may be absent too."""

    walked: Walked
    place: int


Content = Listed | Keyed | Record
_SHAPES = frozenset({Ref, Row, Text, View, Attached, OneOf, Scaled, Walked, Cursor})


def is_scalar(value: Any) -> bool:
    return type(value) not in _SHAPES


def is_leaf(value: Any) -> bool:
    return type(value) not in _SHAPES and type(value) is not Node


def as_row(value: Any) -> Any:
    """A real tuple by its places, whatever its class makes of a loop, and any other value as it is."""
    return Row(tuple(tuple.__iter__(value)), type(value)) if isinstance(value, tuple) else value


def is_sure(entry: Entry) -> bool:
    return entry.times.low == entry.times.high == 1


def parts_of(shape: Any) -> Iterator[Any]:
    match shape:
        case Row():
            yield from shape.items
        case Text():
            yield from shape.pieces
        case View() | Attached():
            yield shape.owner
        case OneOf():
            yield from shape.objects.values()
        case Listed() | Keyed():
            for entry in shape.entries.values() if isinstance(shape, Keyed) else shape.entries:
                yield entry.times
                yield entry.item
        case Record():
            yield from shape.attributes.values()
        case Walked():
            yield shape.source
            yield from shape.columns
            yield from (entry.item for entry in shape.entries)
        case Cursor():
            yield shape.walked
