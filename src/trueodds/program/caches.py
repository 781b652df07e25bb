"""Lets all games share a `functools.cache`, which is right only if no answer depends on what was asked before.

A cache takes equal arguments, such as 2 and 2.0, for the same, and tells nobody when it has an answer ready. So its
keys are swapped for ones that match only the very same arguments. Others are worked out anew, and the answers compared.
"""

from __future__ import annotations

import gc
from functools import partial
from itertools import takewhile
from operator import is_not
from typing import Any

from trueodds.fields import attributes
from trueodds.program.library import is_user_code
from trueodds.program.signals import refusal


def answers_of(cache: Any) -> dict[Any, Any]:
    """The dict behind it."""
    return next(part for part in reversed(gc.get_referents(cache)) if type(part) is dict and part is not vars(cache))


def keys_and_answers(cache: Any) -> list[tuple[Any, Any]]:
    answers = answers_of(cache)
    pairs = list(answers.items())
    if cache.cache_parameters()["maxsize"]:
        # A cache with a limit holds links, and shows the garbage collector each one's key and answer in turn.
        parts = gc.get_referents(cache)
        pairs = list(zip(parts[1::3], parts[2::3][: len(answers)], strict=False))
    return [(key.key if type(key) is _StrictKey else key, answer) for key, answer in pairs]


class SharedCache:
    """The answers that it holds now were there before any game, and stay as they are."""

    def __init__(self, cache: Any) -> None:
        self._cache, self._answers = cache, answers_of(cache)
        self.code = getattr(cache.__wrapped__, "__code__", None)
        self._latest = next(reversed(self._answers), None)
        self._clashes: list[Any] = []

    def check_new_answers(self) -> None:
        answers = self._answers
        if next(reversed(answers), None) is self._latest:
            return
        for key in list(takewhile(partial(is_not, self._latest), reversed(answers)))[::-1]:
            # A lone integer or text is its own key, and equals no other.
            if type(key) is tuple and key in answers:
                answer = answers.pop(key)
                answers[_StrictKey(key, self._clashes)] = answer
        self._latest = next(reversed(answers), None)
        while self._clashes:
            clash = self._clashes.pop()
            rivals = [answer for key, answer in keys_and_answers(self._cache) if key == clash]
            if not all(_have_one_form(rivals[0], other) for other in rivals[1:]):
                raise refusal(
                    f"The cache of {self._cache.__name__}() takes equal arguments, such as 2 and 2.0, for the same, "
                    "so its answer depends on which came first.",
                    "Take the cache off, or always pass the same type.",
                )


class _StrictKey:
    __slots__ = ("_clashes", "_hash", "key")

    def __init__(self, key: tuple[Any, ...], clashes: list[Any]) -> None:
        self.key, self._hash, self._clashes = key, hash(key), clashes

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if type(other) is _StrictKey or self.key != other:
            return False
        # Each call here goes through the profile hook, so the usual keys make none.
        is_plain = isinstance(other, tuple) and {*map(type, self.key), *map(type, other)} <= {int, str}
        if is_plain or _have_one_form(self.key, other):
            return True
        self._clashes.append(self.key)
        return False


def _have_one_form(one: Any, other: Any, depth: int = 10) -> bool:
    kind = one.__class__
    if one is other or kind is not other.__class__ or not depth:
        return one is other
    if kind is dict:
        return _have_one_form([*one.items()], [*other.items()], depth)
    if issubclass(kind, tuple | list):
        return len(one) == len(other) and all(
            mine is theirs or _have_one_form(mine, theirs, depth - 1) for mine, theirs in zip(one, other, strict=True)
        )
    if is_user_code(kind) and not _have_one_form([*attributes(one).items()], [*attributes(other).items()], depth - 1):
        return False
    is_plain_object = is_user_code(kind) and all(map(is_user_code, kind.__mro__[:-1]))
    return is_plain_object or (one == other if kind in (int, str) else repr(one) == repr(other))
