"""The kinds of value that a parameter may take, and the reading of what was typed as one of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from itertools import cycle
from typing import Any

from trueodds.errors import InputError, abridged, nearest_names
from trueodds.quick_classes import dataclass
from trueodds.typed.matching import matching, member, spelling
from trueodds.typed.text import Typed

#: What `Kind.fit` gives for a value of another kind. None is a value like any other.
MISFIT: Any = object()
_COLLECTIONS = (list, tuple, set, frozenset)


def read(name: str, value: Any, kind: Kind) -> Any:
    """The value that `name` takes.

    `value` is a `Typed`, or any Python value. A plain `str` stays itself where text is allowed, and is otherwise read
    as if typed. Other values change only as far as that makes them fit, as a list becomes a tuple.
    """
    is_text = type(value) is str
    if is_text and kind.takes_text:
        return value
    typed = Typed(value) if is_text else value
    if (found := kind.fit(name, typed)) is not MISFIT:
        return found
    if not _holds_typed(typed):
        return value
    shown = abridged(typed.text) if isinstance(typed, Typed) else None
    raise InputError(
        f"{name} is {kind.words}, and {f'{shown!r} is not' if shown is not None else 'has no members to set'}.",
        fix=kind.advice(name, shown or ""),
    )


def _holds_typed(value: Any) -> bool:
    return isinstance(value, Typed) or (isinstance(value, dict) and any(isinstance(key, Typed) for key in value))


class Kind:
    #: Follows "x is".
    words = "anything"
    #: Whether any text will do.
    takes_text = False

    def fit(self, name: str, value: Any) -> Any:
        raise NotImplementedError

    def advice(self, name: str, text: str) -> str:
        return ""

    @property
    def choices(self) -> Sequence[Any]:
        """The values that go by a name."""
        return ()


class Text(Kind):
    words = "text"
    takes_text = True

    def fit(self, name: str, value: Any) -> Any:
        return value.unquoted if isinstance(value, Typed) else MISFIT


class Switch(Kind):
    words = "a switch"

    def fit(self, name: str, value: Any) -> Any:
        found = matching(value, (True, False)) if isinstance(value, Typed) else ()
        return found[0] if found else MISFIT

    def advice(self, name: str, text: str) -> str:
        return "Choose from: yes, no, on, off, true, false."


@dataclass(frozen=True)
class Number(Kind):
    #: An int, Fraction or Decimal keeps its type where the number allows. Any other takes the number as typed.
    like: type = float
    only_whole: bool = False
    #: Whether its usual value is over 1, so that it may count in percent itself.
    is_large: bool = False

    @property
    def words(self) -> str:  # type: ignore[override]
        return "a whole number" if self.only_whole else "a number"

    def fit(self, name: str, value: Any) -> Any:
        if not isinstance(value, Typed) or (number := value.number) is None:
            return MISFIT
        exact = Fraction(str(number)) if isinstance(number, float) else Fraction(number)
        if self.is_large and value.text.endswith("%") and 0 < exact <= 1:
            raise InputError(
                f"{name} is usually over 1, so it is not clear what {abridged(value.text)} is.",
                fix=f"Write {float(exact * 100):.15g} if it counts in percent, and otherwise {float(exact):.15g}.",
            )
        if self.like is int and exact.denominator == 1:
            return exact.numerator
        if self.like is Fraction:
            return exact
        if self.like.__name__ == "Decimal":
            return self.like(exact.numerator) / exact.denominator
        return MISFIT if self.only_whole else number

    def advice(self, name: str, text: str) -> str:
        if self.only_whole:
            return "Whole numbers look like 12, 1e6 or 0xD9ED."
        return 'Numbers look like 12, 0.25, 1/512, 0.6%, "1 in 5,565" or 0xD9ED.'


@dataclass(frozen=True)
class Choice(Kind):
    """One of some values, as in a `Literal`."""

    values: tuple[Any, ...]

    @property
    def words(self) -> str:  # type: ignore[override]
        return " or ".join(map(spelling, self.values)) if len(self.values) < 4 else "one of a few values"

    @property
    def choices(self) -> Sequence[Any]:
        return self.values

    def fit(self, name: str, value: Any) -> Any:
        return found[0] if len(found := matching(value, self.values)) == 1 else MISFIT

    def advice(self, name: str, text: str) -> str:
        return "" if self.values == (None,) else _offer(text, self.values)


@dataclass(frozen=True)
class Member(Kind):
    enum: type[Enum]

    @property
    def words(self) -> str:  # type: ignore[override]
        return f"a member of {self.enum.__name__}"

    @property
    def choices(self) -> Sequence[Any]:
        return list(self.enum.__members__.values())

    def fit(self, name: str, value: Any) -> Any:
        return MISFIT if (found := member(self.enum, value)) is None else found

    def advice(self, name: str, text: str) -> str:
        return _offer(text, self.choices)


def _offer(text: str, values: Sequence[Any]) -> str:
    names = list(dict.fromkeys(map(spelling, values)))
    nearest, every = nearest_names(text, names), f"Choose from: {abridged(', '.join(names), 400)}."
    return f"{nearest} {every}" if nearest.endswith("?") else every


@dataclass(frozen=True)
class Items(Kind):
    """A list, tuple or set, whichever brackets were typed."""

    #: Makes it from a list. None keeps it as typed.
    build: Callable[[list[Any]], Any] | None
    #: The kind at each place, if it has just this many items.
    places: tuple[Kind, ...] = ()
    #: The kind of every item, if it has any other number. None allows no other number.
    item: Kind | None = None

    @property
    def words(self) -> str:  # type: ignore[override]
        return "a list" if self.item else f"a list of {len(self.places)}"

    def fit(self, name: str, value: Any) -> Any:
        items = value.collection if isinstance(value, Typed) else value
        items = set() if isinstance(value, Typed) and items == {} else items
        if type(items) not in _COLLECTIONS:
            return MISFIT
        kinds = self.places if len(items) == len(self.places) else (self.item,) if self.item else None
        build = self.build or type(items)
        if kinds is None or (len(items) > 1 and type(items) in (set, frozenset) and build not in (set, frozenset)):
            return MISFIT
        found = [read(f"An item of {_within(name)}", item, kind) for item, kind in zip(items, cycle(kinds))]
        return build([*map(_hashable, found)] if build in (set, frozenset) else found)

    def advice(self, name: str, text: str) -> str:
        return "Write a list in square brackets, as in [1,2,3]."


@dataclass(frozen=True)
class Table(Kind):
    key: Kind
    item: Kind
    #: The keys whose items have a kind of their own.
    items: Mapping[Any, Kind]
    build: Callable[[dict[Any, Any]], Any] = dict
    words = "a dict"

    def fit(self, name: str, value: Any) -> Any:
        pairs = value.collection if isinstance(value, Typed) else value
        if type(pairs) is not dict:
            return MISFIT
        found = {}
        for typed, item in pairs.items():
            key = _hashable(read(f"A key of {_within(name)}", typed, self.key))
            if key in found:
                raise InputError(f"{name}.{abridged(spelling(key))} is given twice.", fix="Give each key once.")
            found[key] = read(f"{name}.{abridged(spelling(key))}", item, self.items.get(key, self.item))
        return self.build(found)

    def advice(self, name: str, text: str) -> str:
        return "Write a dict as {bar:3,apple:1}."


def _within(name: str) -> str:
    return name[:1].lower() + name[1:] if " " in name else name


def _hashable(key: Any) -> Any:
    try:
        hash(key)
    except TypeError:
        raise InputError(
            f"{abridged(str(key))} cannot be a key, or a member of a set.",
            fix="Use a word, a number or a tuple: (1,2).",
        ) from None
    return key


@dataclass(frozen=True)
class Either(Kind):
    """The first kind that fits, except that a name comes before all else, and any text after."""

    kinds: tuple[Kind, ...]
    #: Further kinds that it takes, and that its messages do not offer.
    tolerated: tuple[Kind, ...] = ()

    @property
    def words(self) -> str:  # type: ignore[override]
        return " or ".join(dict.fromkeys(kind.words for kind in self.kinds))

    @property
    def takes_text(self) -> bool:  # type: ignore[override]
        return any(kind.takes_text for kind in self.kinds)

    @property
    def choices(self) -> Sequence[Any]:
        return [choice for kind in (*self.kinds, *self.tolerated) for choice in kind.choices]

    def fit(self, name: str, value: Any) -> Any:
        if isinstance(value, Typed) and value.text[:1].isalpha():
            # Where there is both a member NONE and None, only "None" is the latter.
            named = [each for each in matching(value, self.choices) if each is not None] or matching(
                value, self.choices
            )
            if len(named) == 1:
                return named[0]
        failure = None
        for kind in sorted((*self.kinds, *self.tolerated), key=_turn):
            try:
                if (found := kind.fit(name, value)) is not MISFIT:
                    return found
            except InputError as error:
                failure = failure or error
        if failure:
            raise failure
        return MISFIT

    def advice(self, name: str, text: str) -> str:
        return " ".join(filter(None, dict.fromkeys(kind.advice(name, text) for kind in self.kinds)))


def _turn(kind: Kind) -> int:
    """1 is a number before it is a switch or a member."""
    return 2 if kind.takes_text else 0 if isinstance(kind, Number) else 1


class Anything(Kind):
    """With nothing to go by, a value is what it looks like."""

    takes_text = True

    def fit(self, name: str, value: Any) -> Any:
        inner = value.collection if isinstance(value, Typed) else value
        if isinstance(inner, dict) and _holds_typed(inner):
            return Table(self, self, {}).fit(name, inner)
        if not isinstance(value, Typed):
            return value
        if inner is not None:
            return {} if inner == {} else Items(None, item=self).fit(name, inner)
        if value.is_none:
            return None
        return next(each for each in (value.switch, value.number, value.unquoted) if each is not None)


ANYTHING = Anything()
NONE = Choice((None,))
