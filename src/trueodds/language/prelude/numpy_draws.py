"""The everyday draws of `numpy.random`, with the types that NumPy gives: its booleans add as `or`."""

from typing import Any

import numpy

from trueodds.language.intrinsics import apply, draw, refuse
from trueodds.language.prelude import draws

_SEVERAL = (list, tuple, range, numpy.ndarray)
_GENERATOR = numpy.random.default_rng(0)
_LEGACY = numpy.random.RandomState(0)


def default_rng(seed: Any = None) -> Any:
    draws.seed(None, seed)
    return _GENERATOR


def new_legacy_generator(seed: Any = None) -> Any:
    draws.seed(None, seed)
    return _LEGACY


def seed(_: Any, seed: Any = None) -> None:
    draws.seed(None, seed)


def seed_module(seed: Any = None) -> None:
    draws.seed(None, seed)


def _sized(one: Any, size: Any, kind: Any = None) -> Any:
    if size is None:
        return one()
    return numpy.array([one() for _ in range(int(numpy.prod(size)))], kind).reshape(size).copy()


def _require_single(first: Any, second: Any) -> None:
    if isinstance(first, _SEVERAL) or isinstance(second, _SEVERAL):
        refuse("A NumPy draw is given several bounds or chances at once.", "Make one draw for each, in a loop.")


def _between(low: Any, high: Any, extra: Any) -> Any:
    _require_single(low, high)
    return draws.randbelow(low + extra) if high is None else draws.randrange(None, low, high + extra)


def randint(_: Any, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
    return _sized(
        lambda: _between(low, high, 0) if dtype is int else numpy.dtype(dtype).type(_between(low, high, 0)), size, dtype
    )


def integers(
    _: Any, low: Any, high: Any = None, size: Any = None, dtype: Any = numpy.int64, endpoint: Any = False
) -> Any:
    return _sized(lambda: numpy.dtype(dtype).type(_between(low, high, 1 if endpoint else 0)), size, dtype)


def random(_: Any, size: Any = None) -> Any:
    return draw("uniform") if size is None else _sized(lambda: draw("uniform") * numpy.float64(1), size)


def rand(_: Any, *shape: Any) -> Any:
    return random(None, shape) if shape else draw("uniform")


def uniform(_: Any, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    _require_single(low, high)
    return draws.uniform(None, float(low), float(high)) if size is None else low + (high - low) * random(None, size)


def binomial(_: Any, n: Any, p: Any, size: Any = None) -> Any:
    _require_single(n, p)
    return _sized(lambda: draws.binomialvariate(None, n, p), size, int)


def choice(_: Any, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
    is_count = isinstance(a, int | numpy.integer)
    count = a if is_count else len(a)
    if p is not None and abs(sum(p) - 1) > 1e-8:
        raise ValueError("probabilities do not sum to 1")
    weights = None if p is None else apply("weights", p, count, detail=False)
    if size is None or replace:
        places = _sized(lambda: draws.randbelow(count) if weights is None else draw("weighted", weights), size, int)
    else:
        places = numpy.array(_distinct(weights or (1,) * count, int(numpy.prod(size))), int).reshape(size).copy()
    return places if is_count else numpy.asarray(a)[places]


def _distinct(weights: Any, wanted: Any) -> Any:
    left = list(weights)
    if wanted > len(left) - left.count(0):
        raise ValueError("Cannot take a larger sample than population when replace is False")
    taken = []
    for _ in range(wanted):
        taken.append(draw("weighted", tuple(left)))
        left[taken[-1]] = 0
    return taken


def permutation(_: Any, x: Any) -> Any:
    items = numpy.arange(x) if isinstance(x, int | numpy.integer) else numpy.asarray(x)
    return items[numpy.array(_distinct((1,) * len(items), len(items)), int)]


def shuffle(_: Any, x: Any) -> None:
    if not isinstance(x, numpy.ndarray):
        draws.shuffle(None, x)
    elif len(x) > 8:
        refuse("A long array is shuffled, which has too many orders.", "Shuffle a list: it is dealt as it is read.")
    else:
        x[:] = permutation(None, x)


random_sample = random
