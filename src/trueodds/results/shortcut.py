"""A distribution that may be worked out from another, simpler question about the same model."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

from trueodds.chain import Chain
from trueodds.model import Selector
from trueodds.program.ranges import Range, Results
from trueodds.quick_classes import dataclass
from trueodds.results.distribution import Distribution
from trueodds.results.lazy import Source

_ANY_RESULTS = Results(*[Range(-math.inf, math.inf)] * 3)


class Shortcut(Distribution, ABC):
    """It decides when it is first asked something. Unless it takes the shortcut, it is a plain distribution."""

    def __init__(
        self,
        source: Source,
        simpler: Callable[[], Distribution],
        detail: Any,
        exact: bool | None,
        *conditions: Selector,
    ) -> None:
        super().__init__(source.explorer, exact=exact, conditions=conditions, source=source)
        self._question, self._simpler, self._detail, self._is_decided = source, simpler, detail, False

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._question, self._simpler, self._detail, self._exact, *self._conditions)

    def given(self, condition: Selector) -> Self:
        conditions = (*self._conditions, self._question.kept(condition))
        return type(self)(self._question, self._simpler, self._detail, self._exact, *conditions)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with super()._turn():
            if not self._is_decided:
                self._decide()
                self._is_decided = True
            yield

    def _plain_class(self) -> Any:
        return Distribution

    @abstractmethod
    def _decide(self) -> None: ...

    def _go_by(self, chain: Callable[[], Chain], engine: str) -> None:
        """The simpler question has been held against the model's own games, so this chain need not be."""
        self._start(lambda _: _Known(chain(), engine), None)


@dataclass(frozen=True)
class _Known:
    chain: Chain
    engine: str
    never_negative: bool = False
    results: Results = _ANY_RESULTS

    def explore(self, states: int | None = None) -> Chain:
        return self.chain

    def variables(self, state: int) -> Mapping[str, Hashable]:
        return {}
