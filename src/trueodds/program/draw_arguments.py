"""Checks the arguments of draws as `random` does, so that a draw itself cannot fail."""

from __future__ import annotations

import math
import operator
from typing import Any

from trueodds.program.containers import to_tuple
from trueodds.program.signals import refusal
from trueodds.program.written import ratio_of


def range_size(start: Any, stop: Any, step: Any) -> int:
    try:
        start, stop, step = map(operator.index, (start, stop, step))
    except TypeError:
        raise TypeError(f"a draw from a range takes whole numbers, not {start!r} to {stop!r}") from None
    if step == 0:
        raise ValueError("zero step for randrange()")
    size: int = -((start - stop) // step)
    if size <= 0:
        raise ValueError(f"empty range for a draw: from {start} up to, but not including, {stop}")
    return size


def choice_size(options: Any) -> int:
    if len(options) == 0:
        raise IndexError("Cannot choose from an empty sequence")
    if isinstance(options, set | frozenset):
        raise TypeError("a set cannot be drawn from; use sorted(...)")
    return len(options)


def bit_count(bits: Any) -> int:
    if operator.index(bits) < 0:
        raise ValueError("number of bits must be non-negative")
    return operator.index(bits)


def whole_weights(weights: Any, count: int, cumulative: bool) -> tuple[int, ...]:
    """Integers in the proportions that the weights stand for."""
    weights = to_tuple(weights)
    if len(weights) != count:
        raise ValueError(f"there are {len(weights)} weights for {count} options")
    if all(type(weight) is int for weight in weights):
        whole = list(weights)
    elif not all(math.isfinite(weight) for weight in weights):
        raise ValueError("Total of weights must be finite")
    else:
        ratios = [ratio_of(weight) for weight in weights]
        common = math.lcm(*(bottom for _, bottom in ratios))
        whole = [top * (common // bottom) for top, bottom in ratios]
    if cumulative:
        whole = [after - before for before, after in zip([0, *whole], whole, strict=False)]
    if whole and min(whole) < 0:
        raise refusal(
            f"A weight is negative: {'the cumulative weights fall in' if cumulative else 'the weights are'} "
            f"{list(weights)}. `random` accepts that, and draws with odds that nobody meant.",
            "Hold each weight at zero or more, as in max(0, weight).",
        )
    if not any(whole):
        raise ValueError("Total of weights must be greater than zero")
    return tuple(whole)


def shuffled_list(deck: Any) -> Any:
    if isinstance(deck, tuple | str | range | set | frozenset):
        raise TypeError(f"{type(deck).__name__!r} object cannot be shuffled")
    if not isinstance(deck, list):
        raise refusal(f"Only a list can be shuffled here, not a {type(deck).__name__}.", "Use list(...) first.")
    return deck


def options_list(options: Any) -> tuple[Any, ...]:
    if not (listed := to_tuple(options)):
        raise ValueError("choose() needs at least one option")
    return listed
