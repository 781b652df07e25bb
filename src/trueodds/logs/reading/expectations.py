"""What the reader needs to know of the model."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, Protocol

from trueodds.logs.log import Setting
from trueodds.quick_classes import dataclass
from trueodds.typed import Kind


@dataclass(frozen=True)
class Outcomes:
    """The kind of outcome that a model has."""

    #: The outcomes in their `plain` spelling, unless all are numbers.
    labels: frozenset[str] = frozenset()
    yes_or_no: bool = False
    whole: bool = False
    #: Whole numbers from 1 up, as the tries to a first hit are.
    counts_tries: bool = False
    #: It counts tries, and each has the same chance.
    memoryless: bool = False
    can_be_zero: bool = False
    #: The lowest outcome, if they are numbers.
    lowest: float = 0
    #: Each outcome depends on those before it.
    carries_state: bool = False

    @property
    def of_hits(self) -> bool:
        """Whether the model speaks of tries that hit or miss."""
        return self.counts_tries or self.yes_or_no


class Expectations(Protocol):
    """The model, as far as reading its log depends on it."""

    @property
    def field(self) -> str | None: ...

    @property
    def items(self) -> Collection[str]:
        """The keys that the model's dict may lack."""

    @property
    def parameters(self) -> Mapping[str, Any]: ...

    @property
    def decisions(self) -> Collection[str]: ...

    @property
    def outcomes(self) -> Outcomes: ...

    @property
    def unit(self) -> str | None:
        """The game's word for what its outcome counts, such as "pulls"."""

    @property
    def hit_rate(self) -> float:
        """About what share of the tries hit."""

    def kind(self, name: str) -> Kind:
        """What a parameter or a decision takes."""

    def under(self, setting: Setting) -> Expectations: ...

    def can_be_false(self, field: str) -> bool:
        """Is this a field of the outcome that the model itself sometimes leaves false?"""
