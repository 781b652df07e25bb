"""Which of the libraries' abstract classes a class was registered with. The class itself does not show it."""

from __future__ import annotations

import abc
from functools import lru_cache
from typing import cast
from weakref import ref

from trueodds.program.library import is_user_code


def registered_with(kind: type) -> tuple[abc.ABCMeta, ...]:
    return tuple(abstract for abstract, held in _registers(abc.get_cache_token()).get(id(kind), ()) if held() is kind)


@lru_cache(maxsize=1)
def _registers(_token: object) -> dict[int, list[tuple[abc.ABCMeta, ref[type]]]]:
    """By the id of each registered class. The token changes with every registration."""
    found: dict[int, list[tuple[abc.ABCMeta, ref[type]]]] = {}
    classes: list[type] = [object]
    for kind in classes:
        # Each class is reached by its main base alone.
        below: list[type] = type.__subclasses__(kind)
        classes += [each for each in below if each.__base__ is kind]
        register = abc._get_dump(kind)[0] if isinstance(kind, abc.ABCMeta) else ()  # type: ignore[attr-defined]
        for held in register if register and not is_user_code(kind) else ():
            found.setdefault(id(held()), []).append((cast(abc.ABCMeta, kind), held))
    return found
