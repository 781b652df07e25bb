"""What a seed is tested for, in the model language."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from trueodds.language.intrinsics import keep, recall
from trueodds.wiring import burn

Select = Callable[[Any], Any]


def holds(condition: Select) -> Select:
    return lambda outcome: bool(condition(outcome))


def whole_outcome(outcome: Any) -> Any:
    return outcome


def games_fit(
    play: Callable[[], Any], select: Select, observed: tuple[Any, ...], least: int, most: int
) -> Callable[[], bool]:
    """A model: can games played in a row give these results, with `least` to `most` steps between two of them?

    The gaps are the digits of one number, which is counted up past every choice that has failed. That needs no
    stack, and so runs as machine code.
    """
    choices = most - least + 1
    all_gaps = choices ** (len(observed) - 1)

    def fits() -> bool:
        origin, gaps = recall("state"), 0
        while gaps < all_gaps:
            keep("state", origin)
            game, digit = 0, all_gaps
            while select(play()) == observed[game]:
                game += 1
                if game == len(observed):
                    return True
                digit //= choices
                burn(least + gaps // digit % choices)
            gaps = (gaps // digit + 1) * digit
        return False

    return fits


def rounds_fit(play: Callable[[], Any], select: Select, observed: tuple[Any, ...], gap: int) -> Callable[[], bool]:
    """The same for the first yields of an endless game."""

    def fits() -> bool:
        for place, outcome in enumerate(play()):
            if select(outcome) != observed[place]:
                return False
            if place + 1 == len(observed):
                return True
            burn(gap)
        return False

    return fits
