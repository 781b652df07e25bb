"""The comparison operators of a value that is drawn only as far as they need."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any


class Compared:
    __slots__ = ()

    def _compare(self, other: Any, test: Callable[[Any, Any], Any]) -> Any:
        raise NotImplementedError

    def __lt__(self, other: Any) -> Any:
        return self._compare(other, operator.lt)

    def __le__(self, other: Any) -> Any:
        return self._compare(other, operator.le)

    def __gt__(self, other: Any) -> Any:
        return self._compare(other, operator.gt)

    def __ge__(self, other: Any) -> Any:
        return self._compare(other, operator.ge)
