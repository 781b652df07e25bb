"""The draws of `random` and `secrets`. Each takes the generator first, and ignores it: all are ideal."""

import random as _random
from typing import Any

from trueodds.language.intrinsics import apply, draw, refuse

_IDEAL = _random.Random(0)
_LONGEST_LISTED = 100


def new_generator(x: Any = None) -> Any:
    seed(None, x)
    return _IDEAL


def seed(_: Any, a: Any = None, version: int = 2) -> None:
    if a is not None:
        refuse(
            "The model seeds its generator, so that under Python it has one fixed outcome.",
            "Move the seeding out of the model.",
        )


def random(_: Any) -> Any:
    return draw("uniform")


def uniform(_: Any, a: Any, b: Any) -> Any:
    return a + (b - a) * draw("uniform")


def randbelow(stop: Any) -> Any:
    return draw("below", apply("range_size", 0, stop, 1))


def randrange(_: Any, start: Any, stop: Any = None, step: Any = 1) -> Any:
    if stop is None:
        if step != 1:
            raise TypeError("Missing a non-None stop argument")
        return randbelow(start)
    return draw("below", apply("range_size", start, stop, step)) * step + start


def randint(_: Any, a: Any, b: Any) -> Any:
    return draw("below", apply("range_size", a, b + 1, 1)) + a


def getrandbits(_: Any, k: Any) -> Any:
    return draw("bits", apply("bit_count", k))


def choice(_: Any, seq: Any) -> Any:
    return seq[draw("below", apply("choice_size", seq))]


def choices(_: Any, population: Any, weights: Any = None, *, cum_weights: Any = None, k: Any = 1) -> Any:
    if k == 1:
        return [_one_of(population, weights, cum_weights)]
    return [_one_of(population, weights, cum_weights) for _ in range(k)]


def _one_of(population: Any, weights: Any, cum_weights: Any) -> Any:
    if cum_weights is not None:
        if weights is not None:
            raise TypeError("Cannot specify both weights and cumulative weights")
        return population[draw("weighted", apply("weights", cum_weights, len(population), detail=True))]
    if weights is None:
        return choice(None, population)
    return population[draw("weighted", apply("weights", weights, len(population), detail=False))]


def sample(_: Any, population: Any, k: Any, *, counts: Any = None) -> Any:
    if not apply("is_sequence", population) and not isinstance(population, str | bytes):
        raise TypeError("Population must be a sequence.  For dicts or sets, use sorted(d).")
    if counts is None and isinstance(population, range) and len(population) > _LONGEST_LISTED:
        return [population[place] for place in _distinct_places(len(population), k)]
    if counts is None:
        left = list(population)
    else:
        left = [item for item, count in zip(population, counts, strict=True) for _ in range(count)]
    if not 0 <= k <= len(left):
        raise ValueError("Sample larger than population or is negative")
    return [left.pop(draw("below", len(left))) for _ in range(k)]


def _distinct_places(count: Any, wanted: Any) -> Any:
    if not 0 <= wanted <= count:
        raise ValueError("Sample larger than population or is negative")
    taken: list[int] = []
    for _ in range(wanted):
        place = draw("below", count - len(taken))
        for earlier in sorted(taken):
            place += place >= earlier
        taken.append(place)
    return taken


def shuffle(_: Any, x: Any) -> None:
    draw("shuffle", apply("deck", x))


def binomialvariate(_: Any, n: Any = 1, p: Any = 0.5) -> Any:
    if n < 0 or not 0 <= p <= 1:
        raise ValueError("n must be non-negative, and p between 0 and 1")
    hits = 0
    for _ in range(n):
        hits += draw("uniform") < p
    return hits


def gauss(_: Any, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return draw("continuous", "normalvariate", mu, sigma)


def expovariate(_: Any, lambd: Any = 1.0) -> Any:
    return draw("continuous", "expovariate", lambd)


def triangular(_: Any, low: Any = 0.0, high: Any = 1.0, mode: Any = None) -> Any:
    return draw("continuous", "triangular", low, high, mode)


def lognormvariate(_: Any, mu: Any, sigma: Any) -> Any:
    return draw("continuous", "lognormvariate", mu, sigma)


def betavariate(_: Any, alpha: Any, beta: Any) -> Any:
    return draw("continuous", "betavariate", alpha, beta)


def gammavariate(_: Any, alpha: Any, beta: Any) -> Any:
    return draw("continuous", "gammavariate", alpha, beta)


normalvariate = gauss
