"""How long a whole set takes to collect."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from random import choices
from typing import Any

from trueodds import InputError, about
from trueodds.games.checks import amount, whole


@about(
    "Tries until a set is complete",
    parameters={
        "items": "the size of the set (10 if nothing is given), or a list of how many items each rarity has",
        "weights": "a list, by rarity, of the weight of each single item in it; equal if not given",
        "owned": "how many different items you have already, or a list of that by rarity",
        "out_of": "the total weight, if a try can give something outside the set; 1 if the weights are chances",
    },
    lucky={"result": "low"},
    units={"result": "tries"},
)
def collect(
    items: int | Sequence[int] | None = None,
    weights: Sequence[float] | None = None,
    owned: int | Sequence[int] = 0,
    out_of: float | None = None,
) -> int:
    """The tries until every item has turned up. It counts attempts, not failures: the try that ends it counts.

    Each try gives one item, with a chance in proportion to its weight. `items=12` is twelve equal items,
    `weights=[1,2,3]` is three unequal ones, and `items=[20,5] weights=[4,1]` is twenty common and five rare.
    """
    weight, missing, total = wanted(items, weights, owned, out_of)
    nothing_new = len(missing)

    tries = 0
    while any(missing):
        tries += 1
        new = [missing[rarity] * weight[rarity] for rarity in range(nothing_new)]
        rarity = choices(range(nothing_new + 1), [*new, total - sum(new)])[0]
        if rarity != nothing_new:
            missing[rarity] -= 1
    return tries


def wanted(items: Any, weights: Any, owned: Any, out_of: Any) -> tuple[tuple[int, ...], list[int], int]:
    """Each different weight as a whole number, how many items of that weight are missing, and the total weight.

    Items of one weight are counted, not listed: that is what keeps a set of 48 within reach.
    """
    rarities = len(as_list(weights if weights is not None else items))
    if items is None:
        items = 10 if weights is None else [1] * rarities
    elif weights is not None and items == rarities:
        items = [1] * rarities
    sizes = [whole("items", size, 1) for size in by_rarity("items", items, rarities)]
    shares = [amount("weights", share) for share in ([1] * rarities if weights is None else as_list(weights))]
    have = by_rarity("owned", owned or [0] * rarities, rarities)
    if not shares or 0 in shares:
        raise InputError("A set needs at least one item, and every item a weight above 0.")

    in_set = sum(size * share for size, share in zip(sizes, shares, strict=True))
    total = in_set if out_of is None else amount("out_of", out_of)
    if total < in_set:
        raise InputError(f"out_of is {total}, but the weights of all the items add up to {in_set}.")

    scale = lcm(*(Fraction(share).denominator for share in (*shares, total)))
    missing: dict[int, int] = {}
    for size, share, count in zip(sizes, shares, have, strict=True):
        weight = int(share * scale)
        missing[weight] = missing.get(weight, 0) + size - whole("owned", count, 0, size)
    return tuple(missing), list(missing.values()), int(total * scale)


def by_rarity(name: str, value: Any, rarities: int) -> list[Any]:
    values = as_list(value)
    if len(values) != rarities:
        raise InputError(
            f"{name} is {value}, but the set has {rarities} rarities.",
            fix="Give items, weights and owned as lists of one length: items=[20,5] weights=[4,1] owned=[12,0].",
        )
    return values


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
