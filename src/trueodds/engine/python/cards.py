"""A shuffled list is dealt as it is read: its places hold cards that nobody has looked at yet.

Cards live in lists and deques alone. The printed program reveals one as it takes it out, and reveals all that an
argument leads to before an operation that might look.
"""

from __future__ import annotations

from collections import deque
from typing import Any, NoReturn

from trueodds.engine.python.paths import current_paths
from trueodds.program import calls, containers, walking
from trueodds.program.heap import SCALARS, Heap, contents, is_shared, reachable
from trueodds.program.operations import OPERATIONS
from trueodds.program.signals import refusal
from trueodds.program.snapshot import freeze
from trueodds.program.values import Composite, Undrawn

#: Operations that only move their arguments about; and those that do so with all but a key, their second.
BLIND_OPERATIONS = frozenset(
    {
        *("copy", "load", "len", "append", "tuple", "list", "record", "new", "getattr", "setattr", "init_attr", "is"),
        *("not", "iterable", "has_item", "item_at", "choice_size", "look_up", "look_up_above", "special", "field"),
        *("callee_key", "receiver", "is_instance", "is_sequence", "is_indexed", "deck", "cell", "closure", "clone"),
        *("call_shape", "merge_keywords", "learn_callee", "expect_number", "expect_int", "expect_summable"),
        *("expect_unchanged", "expect_known_iterator", "walking_method", "add", "mul", "keep_sorted", "quantity"),
    }
)
KEYED_OPERATIONS = frozenset({"getitem", "setitem", "delitem"})
_HOLDERS: tuple[Any, ...] = (list, deque)
_BLIND_CALLS = {list, deque, len, bool, isinstance, dict.values, dict.items, dict.keys, dict.copy}
_BLIND_CALLS |= {
    getattr(kind, name)
    for kind in _HOLDERS
    for name in ("pop", "append", "extend", "insert", "clear", "copy", "reverse", "popleft", "appendleft", "rotate")
    if hasattr(kind, name)
}


class _Pool(Composite):
    """The values that the unread cards of one shuffle stand for, with how many there are of each."""

    __slots__ = ("counts", "values")

    def __init__(self, values: tuple[Any, ...], counts: tuple[int, ...]) -> None:
        self.values, self.counts = values, counts

    def deal(self) -> Any:
        paths = current_paths.get()
        place = paths.weighted(self.counts)
        paths.is_long = paths.ways > 1
        value, left = self.values[place], self.counts[place] - 1
        self.counts = (*self.counts[:place], *([left] if left else []), *self.counts[place + 1 :])
        if not left:
            self.values = self.values[:place] + self.values[place + 1 :]
        return value


class Card(Undrawn):
    __slots__ = ("pool", "value")

    def __init__(self, pool: _Pool) -> None:
        self.pool: _Pool | None = pool
        self.value: Any = None

    def settled(self) -> Any:
        return self.value if self.pool is None else self

    def parts(self) -> tuple[Any, ...]:
        return (self.pool,)

    def set_parts(self, parts: tuple[Any, ...]) -> Card:
        self.pool, self.value = parts[0], None
        return self

    def _refuse(self, *_: Any) -> NoReturn:
        raise refusal(
            "A shuffled list is read by code that cannot be followed, such as a special method.",
            "Read it in an ordinary function or method.",
        )

    __eq__ = __hash__ = __bool__ = __repr__ = __index__ = __float__ = __iter__ = __getitem__ = __len__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _refuse
    __mod__ = __floordiv__ = __format__ = _refuse

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        self._refuse()


def shuffle(heap: Heap, deck: list[Any]) -> None:
    items = [item.settled() if type(item) is Card else item for item in deck]
    groups: dict[Any, list[Any]] = {}
    for item in _with_whole_pools_opened(items):
        is_alike = type(item) in SCALARS or all(
            not heap.has_identity(part) or id(part) in heap.constants or is_shared(part)
            for part in reachable([item]).values()
        )
        groups.setdefault(freeze([item], heap) if is_alike else id(item), []).append(item)
    kinds = list(groups.values())
    if all(type(kind[0]) is int for kind in kinds) or all(type(kind[0]) is str for kind in kinds):
        kinds.sort()
    pool = _Pool(tuple(kind[0] for kind in kinds), tuple(map(len, kinds)))
    deck[:] = [Card(pool) for _ in items] if len(kinds) > 1 else [kind[0] for kind in kinds for _ in kind]


def shuffle_openly(heap: Heap, deck: list[Any]) -> None:
    left = list(deck)
    deck[:] = [left.pop(current_paths.get().pick(len(left))) for _ in deck]


def _with_whole_pools_opened(items: list[Any]) -> list[Any]:
    """Where all the unread cards of an earlier shuffle are here, their values are known, if not their order."""
    unread: dict[_Pool, list[int]] = {}
    for item in items:
        if type(item) is Card and item.pool is not None:
            unread.setdefault(item.pool, []).append(id(item))
    whole = [pool for pool, cards in unread.items() if len(cards) == len(set(cards)) == sum(pool.counts)]
    opened = [
        value for pool in whole for value, count in zip(pool.values, pool.counts, strict=True) for _ in range(count)
    ]
    return opened + [item for item in items if type(item) is not Card or item.pool not in whole]


def reveal(value: Any) -> Any:
    if type(value) is not Card:
        return value
    if value.pool is not None:
        value.value, value.pool = reveal(value.pool.deal()), None
    return value.value


def reveal_all(heap: Heap, value: Any) -> Any:
    pending, seen = [value], set()
    while pending:
        thing = pending.pop()
        if type(thing) in SCALARS or id(thing) in heap.constants or id(thing) in seen or is_shared(thing):
            continue
        seen.add(id(thing))
        for base in _HOLDERS:
            if isinstance(thing, base):
                for place, item in enumerate(list(base.__iter__(thing))):
                    if type(item) is Card:
                        base.__setitem__(thing, place, reveal(item))
        pending.extend(contents(thing))
    return value


def _reveal_until(heap: Heap, deck: Any, wanted: Any) -> None:
    for place in range(len(deck)):
        deck[place] = item = reveal_all(heap, reveal(deck[place]))
        if item is wanted or item == wanted:
            return


def _holds_cards(deck: Any) -> bool:
    return type(deck) is list and any(type(item) is Card for item in deck)


def contains(heap: Heap, item: Any, container: Any) -> bool:
    reveal_all(heap, item)
    if _holds_cards(container):
        _reveal_until(heap, container, item)
    elif type(container) is not dict:
        reveal_all(heap, container)
    return containers.contains(item, container)


def unpack(heap: Heap, value: Any, shape: tuple[int, int | None]) -> tuple[Any, ...]:
    return tuple(map(reveal, walking.unpack(value, shape)))


def set_item(heap: Heap, container: Any, key: Any, value: Any) -> None:
    heap.about_to_change(container)
    containers.set_item(container, key, value if type(container) in (dict, *_HOLDERS) else reveal_all(heap, value))


def add_in_place(heap: Heap, left: Any, right: Any) -> Any:
    add: Any = OPERATIONS["iadd"].function
    return add(heap, left, right if isinstance(left, _HOLDERS) else reveal_all(heap, right))


def call(heap: Heap, callee: Any, *rest: Any) -> Any:
    function, positional, keywords = calls.arguments_of(callee, rest[:-1], rest[-1])
    if function in (list.remove, list.index) and len(positional) == 2 and _holds_cards(positional[0]):
        _reveal_until(heap, positional[0], reveal_all(heap, positional[1]))
    elif function in (dict.get, dict.pop):
        reveal_all(heap, positional[1:2])
    elif calls.is_library_function(function) and function not in _BLIND_CALLS:
        reveal_all(heap, (positional, keywords))
    return reveal(calls.call(heap, callee, *rest))
