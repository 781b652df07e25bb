"""A model with its arguments, and a question about it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, Literal

from trueodds.quick_classes import dataclass
from trueodds.wiring import Wiring

#: A field's name, an expression over the fields (`result` is the whole outcome), or a function of the outcome.
Selector = str | Callable[[Any], Any]


@dataclass(frozen=True)
class Model:
    function: Callable[..., Any]
    params: Mapping[str, Any] = field(default_factory=dict)
    #: What happens to module and object state between calls. None refuses a model for which that matters.
    calls: Literal["fresh", "repeated"] | None = None


@dataclass(frozen=True)
class Question:
    """All that goes into a program."""

    model: Model
    of: Selector | None = None
    #: Conditions on the whole outcome.
    given: tuple[Selector, ...] = ()
    #: The outcome is the total of this many independent plays.
    repeat: int = 1
    #: The generator that makes the draws, if not an ideal one.
    console: Wiring | None = None
