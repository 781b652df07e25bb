"""What the compiler needs to know of a console's generator, and what a model can say to one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

from trueodds.quick_classes import dataclass


@dataclass(frozen=True)
class Wiring:
    """Functions in the model language, which the compiler calls in place of the draws."""

    #: Sets the generator's state from the number of the run.
    begin: Callable[[int], None]
    #: By the kind of draw, and "burn".
    draws: Mapping[str, Callable[..., Any]]
    #: Whether each game takes the generator as the one before left it. The program is then endless.
    chained: bool = False


#: Set while a model runs as plain Python on a console's generator.
burner: ContextVar[Callable[[int], None] | None] = ContextVar("burner", default=None)


def burn(steps: int = 1) -> None:
    """Steps a console's generator without using it, as a game does for a cosmetic. An ideal one is not affected."""
    if (step := burner.get()) is not None:
        step(steps)
