"""The player's decisions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from trueodds.errors import InputError, ModelError, nearest_names
from trueodds.fields import hashable
from trueodds.matching import Among, is_plain_number, natural
from trueodds.typed import Typed, matching, spelling

Option = TypeVar("Option")

#: A strategy in its general form: (name, options, seen) to one of the options.
Chooser = Callable[[str, tuple[Any, ...], dict[str, Any]], Any]

_chooser: ContextVar[Chooser | None] = ContextVar("chooser", default=None)


class Decision(NamedTuple):
    """All that the player knows when choosing. Options and seen values are strictly `hashable`."""

    name: str
    options: tuple[Any, ...]
    seen: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, name: str, options: Iterable[Any], seen: Mapping[str, Any]) -> Decision:
        sights = tuple((key, hashable(value, strictly=True)) for key, value in seen.items())
        return cls(name, hashable(tuple(options), strictly=True), sights)

    def distinct(self) -> Decision:
        """A strategy that answers 1 could mean True or 1.0."""
        if all(type(option) in (int, str) for option in self.options):
            return self
        firsts: dict[Any, Any] = {}
        for option in filter(is_plain_number, self.options):
            if (first := firsts.setdefault(natural(option), option)) != option:
                raise ModelError(
                    f"The options {first!r} and {option!r} of {self.name!r} are equal in Python, "
                    "so a strategy could not tell them apart.",
                    fix="Offer options that differ, such as names in text.",
                )
        return self

    def ask(self, chooser: Chooser | None) -> int:
        """The position of the option that the strategy takes."""
        if chooser is None:
            raise ModelError(
                f"The model asks the player to decide {self.name!r}, and no strategy was given.",
                fix=f"Fix the choice: --always {self.name}={self.options[0]}. For the odds under best play, add "
                f"--best. In Python, give strategy={{{self.name!r}: {self.options[0]!r}}} or strategy=best(...).",
            )
        offered = tuple(map(natural, self.options))
        taken = chooser(self.name, offered, {name: natural(value) for name, value in self.seen})
        # Options that look alike may still do different things, so the very object counts first.
        for place, option in enumerate(offered):
            if option is taken:
                return place
        meant = Among(self.options).meant_by(hashable(taken, strictly=True))
        if len(meant) != 1:
            problem = "could be any of several options" if meant else "is not among its options"
            raise InputError(
                f"The strategy answers {taken!r} to {self.name!r}, which {problem} there.",
                fix=nearest_names(str(taken), map(spelling, meant or self.options)),
            )
        return self.options.index(meant[0])


def choose(name: str, options: Iterable[Option], /, **seen: Any) -> Option:
    """The player's pick from `options`, made knowing only `seen` and the options themselves."""
    offered = list(options)
    return offered[Decision.of(name, offered, seen).distinct().ask(_chooser.get())]


class Always:
    """The strategy that gives one fixed answer to each decision's name. An answer may be text that names an option."""

    def __init__(self, answers: Mapping[str, Any]) -> None:
        self.answers = dict(answers)
        self._taken: dict[tuple[str, tuple[Any, ...]], Any] = {}

    def __call__(self, name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
        if name not in self.answers:
            raise InputError(
                f"The strategy has no answer to {name!r}; it answers: {', '.join(self.answers) or 'nothing'}.",
                fix=f"Give {name} one of: {', '.join(map(spelling, options))}.",
            )
        key = name, hashable(options, strictly=True)
        if key not in self._taken:
            answer = self.answers[name]
            found = [answer] if hashable(answer) in options else matching(answer, options)
            self._taken[key] = found[0] if len(found) == 1 else str(answer) if isinstance(answer, Typed) else answer
        return self._taken[key]


class Sides:
    """A strategy for each side, where one is given. A side's fixed answers may leave some of its decisions open."""

    def __init__(
        self, opponent: Iterable[str], own: Chooser | None, against: Chooser | None, copy: Chooser | None = None
    ) -> None:
        """A `copy` of the two answers in their place."""
        self.opponent, self.own, self.against, self._copy = tuple(opponent), own, against, copy

    def rule_for(self, name: str) -> Chooser | None:
        rule = self.against if name in self.opponent else self.own
        is_open = rule is None or (isinstance(rule, Always) and name not in rule.answers)
        return None if is_open else self._copy or rule

    def __call__(self, name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
        return ((self.against if name in self.opponent else self.own) or Always({}))(name, options, seen)


def as_chooser(strategy: Chooser | Mapping[str, Any] | None) -> Chooser | None:
    if isinstance(strategy, Mapping):
        return Always(strategy)
    if strategy is not None and not callable(strategy):
        raise InputError(f"A strategy is a Strategy, a dict or a function, not {strategy!r}.")
    return strategy


@contextmanager
def playing(strategy: Chooser | Mapping[str, Any]) -> Iterator[None]:
    """Lets a model with decisions run as plain Python: `with playing({"bet": "big"}): model()`."""
    token = _chooser.set(as_chooser(strategy))
    try:
        yield
    finally:
        _chooser.reset(token)
