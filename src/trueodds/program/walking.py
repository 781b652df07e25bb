"""Walking through a collection at run time. An iterator cannot be copied into a state, so a loop keeps a position."""

from __future__ import annotations

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from enum import IntEnum
from functools import cache
from itertools import combinations, combinations_with_replacement, islice, permutations, product
from types import CodeType
from typing import Any, Self

from trueodds.program.calls import iterator_refusal, special_method
from trueodds.program.heap import VIEWS, viewed
from trueodds.program.library import is_array
from trueodds.program.set_order import has_order, in_fixed_order, refuse_sets_read_by, set_order_refusal
from trueodds.program.signals import Deoptimisation, refusal
from trueodds.program.values import UNBOUND, Composite, Method
from trueodds.program.wording import imitation

_INDEXED = frozenset({list, tuple, str, range, bytes})
#: What is switched off once `any`, `all` or a comprehension in a `try` meets a set whose members may fail.
EARLY_EXITS = "early exits from sets"
_PROBED = frozenset({dict, defaultdict, Counter, OrderedDict, deque})


class Walk(Composite):
    """Gives positions to something that can only be iterated over, by going through it afresh for each item."""

    __slots__ = ("_probe", "outline", "source")

    def __init__(self, source: Any) -> None:
        self.source, self.outline = source, _outline(source)
        self._probe: tuple[Iterator[Any], int] | None = None
        self.resume()

    def resume(self) -> None:
        """A real iterator notices a key or an item that was taken out and put back, which the outline does not."""
        watched = _collection_behind(self.source)
        self._probe = (reversed(watched), len(watched)) if type(watched) in _PROBED else None

    def _is_disturbed(self) -> bool:
        probe, self._probe = self._probe, None
        if probe is None:
            return False
        try:
            is_disturbed = sum(1 for _ in probe[0]) != probe[1]
        except RuntimeError:
            is_disturbed = True
        self.resume()
        return is_disturbed

    def parts(self) -> tuple[Any, ...]:
        if self._is_disturbed():
            self.outline = (UNBOUND,) * len(self.outline)
        return self.outline, self.source

    def set_parts(self, parts: tuple[Any, ...]) -> Self:
        (self.outline, self.source), self._probe = parts, None
        return self

    def at(self, position: int) -> Any:
        before, _ = self.parts()
        if before is not None and _settled(before) != _settled(now := _outline(self.source)):
            if len(now) != len(before) and type(self.source) is not _Recipe:
                raise RuntimeError(f"{type(self.source).__name__} changed size during iteration")
            raise refusal("A collection is changed while a loop reads it.", "Loop over a copy: list(...).")
        return next(islice(self.source, position, None), UNBOUND)


def _collection_behind(source: Any) -> Any:
    if type(source) is _Recipe and source.maker is reversed:
        source = source.args[0]
    return viewed(source) if isinstance(source, VIEWS) else source


def _outline(source: Any) -> Any:
    """What has to stay as it is for a position to keep its meaning. A sequence needs nothing."""
    if type(behind := _collection_behind(source)) in _PROBED or isinstance(source, VIEWS):
        source = behind
    if type(source) is _Recipe:
        if source.maker is zip:
            return _outline(source.args[0])
        items: list[Any] = []
        # An error belongs to the pass of the loop that gets that far.
        with suppress(Exception):
            items.extend(source)
        return tuple(items)
    if type(source) is deque:
        return (None,) * len(source)
    return tuple(source) if isinstance(source, Mapping | set | deque) else None


def _settled(items: tuple[Any, ...]) -> list[Any]:
    """A card that was turned up meanwhile is the same card."""
    return [item.settled() if isinstance(item, Composite) else item for item in items]


def walking_method(kind: type) -> Method | None:
    """The user's code that a loop over an object of this class runs."""
    return special_method(kind, "__iter__" if hasattr(kind, "__iter__") else "__getitem__")


def expect_known_iterator(value: Any, known: tuple[Hashable, tuple[Any, ...]]) -> None:
    """Such code has to be followed, since what it gives may depend on what the loop does."""
    site, methods = known
    if (method := walking_method(type(value))) is not None and method not in methods:
        raise Deoptimisation("iterator", (site, method))


def is_indexed(value: Any) -> bool:
    """Whether `reversed` takes its items by position."""
    if type(value) is range:
        return not value[sys.maxsize :]
    return type(value) in _INDEXED or (
        special_method(type(value), "__getitem__") is not None and not hasattr(value, "__reversed__")
    )


class Order(IntEnum):
    """How much a loop's result depends on the order of its items."""

    MATTERS = 0
    #: Only for which of several exceptions comes first, or through a property.
    HARDLY_MATTERS = 1
    CANNOT_MATTER = 2
    #: An item may fail, and another fail or end the loop first. A set then has to be gone through in full.
    DECIDES_ERRORS = 3


def iterable(value: Any, order: Order = Order.MATTERS) -> Any:
    """What `has_item` and `item_at` walk through."""
    if type(value) in _INDEXED or (is_array(value, or_subclass=False) and value.ndim):
        return value
    if order is Order.DECIDES_ERRORS and has_order(value):
        raise Deoptimisation("off", EARLY_EXITS)
    if isinstance(value, set | frozenset) and order is not Order.MATTERS:
        return in_fixed_order(value)
    _require_fixed_order(value)
    iter(value)
    return Walk(value)


def _require_fixed_order(value: Any) -> None:
    if isinstance(value, set | frozenset) and len(value) > 1:
        raise set_order_refusal()
    if isinstance(value, Iterator):
        raise iterator_refusal(value)
    refuse_sets_read_by(value, "__iter__")


def has_item(walked: Any, position: int) -> bool:
    if type(walked) is range:
        # It may be too long to have a `len`.
        return bool(walked[position:])
    return walked.at(position) is not UNBOUND if type(walked) is Walk else position < len(walked)


def item_at(walked: Any, position: int) -> Any:
    return walked.at(position) if type(walked) is Walk else walked[position]


def to_tuple(value: Any) -> tuple[Any, ...]:
    if type(value) not in _INDEXED:
        _require_fixed_order(value)
    return tuple(value)


@cache
def _failing_assignment(count: int, star: int | None) -> CodeType:
    targets = ", ".join("*_" if place == star else "_" for place in range(count))
    return compile(f"[{targets}] = items", __file__, "exec")


def unpack(value: Any, shape: tuple[int, int | None]) -> tuple[Any, ...]:
    """The values for `count` targets, of which the one at `star`, if any, takes a list of the rest."""
    count, star = shape
    items = to_tuple(value)
    if star is None and len(items) > count and sys.version_info >= (3, 14):
        # Python then counts the items of some collections, and a generator has been made a list.
        raise imitation(ValueError, f"too many values to unpack (expected {count})")
    if len(items) != count if star is None else len(items) < count - 1:
        exec(_failing_assignment(count, star), {"__name__": __name__, "items": items})
    if star is None:
        return items
    end = len(items) - (count - star - 1)
    return (*items[:star], list(items[star:end]), *items[end:])


class _Recipe(Composite):
    """Makes an iterator afresh for each item, so that it sees changes to its input as the real one would."""

    __slots__ = ("args", "keywords", "maker")

    def __init__(self, maker: Callable[..., Iterator[Any]], args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self.maker, self.args, self.keywords = maker, args, keywords

    def __iter__(self) -> Iterator[Any]:
        return self.maker(*self.args, **self.keywords)


def computed(maker: Callable[..., Iterator[Any]], args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    for argument in args:
        _require_fixed_order(argument)
    if maker is reversed and type(args[0]) is range:
        return args[0][::-1]
    copies_its_input = maker in (product, permutations, combinations, combinations_with_replacement)
    if copies_its_input or ("strict" not in keywords and all(type(each) in (tuple, str, range) for each in args)):
        return list(maker(*args, **keywords))
    return _Recipe(maker, args, keywords)
