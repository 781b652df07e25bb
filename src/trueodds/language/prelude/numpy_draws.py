"""The everyday draws of `numpy.random`, with the types that NumPy gives: its booleans add as `or`.

Each class has the methods of NumPy's class of that name. A `form` is the type and the shape that NumPy itself gave.
"""

import math
from typing import Any

import numpy

from trueodds.language.intrinsics import apply, draw, refuse
from trueodds.language.prelude import draws
from trueodds.program.numpy_arguments import (
    are_numbers,
    chances,
    chances_with_rest,
    faces_of,
    form_of,
    judge_shuffle,
    picked,
    population_size,
    row_of,
    scalar_type,
    shape_of,
    shaped,
    spread,
)

_GENERATOR = numpy.random.default_rng()
_LEGACY = numpy.random.RandomState()


def default_rng(seed: Any = None) -> Any:
    draws.seed(None, seed)
    return _GENERATOR


def new_legacy_generator(seed: Any = None) -> Any:
    draws.seed(None, seed)
    return _LEGACY


def seed(seed: Any = None) -> None:
    draws.seed(None, seed)


class RandomState:
    def seed(self, seed: Any = None) -> None:
        draws.seed(None, seed)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        return _integers(form_of("RandomState", "randint", low, high, size, dtype), low, high, 0)

    def random_integers(self, low: Any, high: Any = None, size: Any = None) -> Any:
        first, last = (1, low) if high is None else (low, high)
        return self.randint(first, int(last) + 1, size, "l")

    def random(self, size: Any = None) -> Any:
        return uniforms(form_of("RandomState", "random", size), 0, 1)

    def rand(self, *shape: Any) -> Any:
        return RandomState.random(self, shape or None)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return uniforms(form_of("RandomState", "uniform", low, high, size), low, high)

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        return each(form_of("RandomState", "binomial", n, p, size), one_binomial, (n, p))

    def geometric(self, p: Any, size: Any = None) -> Any:
        form = form_of("RandomState", "geometric", p, size)
        return each(form, one_geometric, (p,))

    def negative_binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        form = form_of("RandomState", "negative_binomial", n, p, size)
        return each(form, one_negative_binomial, (n, p))

    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any, size: Any = None) -> Any:
        form = form_of("RandomState", "hypergeometric", ngood, nbad, nsample, size)
        return each(form, one_hypergeometric, (ngood, nbad, nsample))

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        form = form_of("RandomState", "poisson", lam, size)
        return each(form, one_poisson, (lam,))

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        form = form_of("RandomState", "normal", loc, scale, size)
        return each(form, one_normal, (loc, scale))

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        form = form_of("RandomState", "exponential", scale, size)
        return each(form, one_exponential, (scale,))

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        return _multinomial(form_of("RandomState", "multinomial", n, pvals, size), n, pvals)

    def randn(self, *shape: Any) -> Any:
        return RandomState.normal(self, 0.0, 1.0, shape or None)

    def choice(self, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
        form = form_of("RandomState", "choice", a, size, replace, p)
        return _choice(form, a, size, replace, p, 0, True)

    def permutation(self, x: Any) -> Any:
        return _permutation(form_of("RandomState", "permutation", x), x, 0)

    def shuffle(self, x: Any) -> None:
        judge_shuffle("RandomState", [] if isinstance(x, list) else x)
        _shuffle(x, 0)

    random_sample = random


class Generator:
    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = numpy.int64, endpoint: Any = False
    ) -> Any:
        form = form_of("Generator", "integers", low, high, size, dtype, endpoint)
        return _integers(form, low, high, 1 if endpoint else 0)

    def random(self, size: Any = None, dtype: Any = numpy.float64, out: Any = None) -> Any:
        if out is not None:
            refuse("A NumPy draw fills an array that it is given.", "Leave out `out=`, and assign the result.")
        return uniforms(form_of("Generator", "random", size, dtype), 0, 1)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return uniforms(form_of("Generator", "uniform", low, high, size), low, high)

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        return each(form_of("Generator", "binomial", n, p, size), one_binomial, (n, p))

    def geometric(self, p: Any, size: Any = None) -> Any:
        form = form_of("Generator", "geometric", p, size)
        return each(form, one_geometric, (p,))

    def negative_binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        form = form_of("Generator", "negative_binomial", n, p, size)
        return each(form, one_negative_binomial, (n, p))

    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any, size: Any = None) -> Any:
        form = form_of("Generator", "hypergeometric", ngood, nbad, nsample, size)
        return each(form, one_hypergeometric, (ngood, nbad, nsample))

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        form = form_of("Generator", "poisson", lam, size)
        return each(form, one_poisson, (lam,))

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        form = form_of("Generator", "normal", loc, scale, size)
        return each(form, one_normal, (loc, scale))

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        form = form_of("Generator", "exponential", scale, size)
        return each(form, one_exponential, (scale,))

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        return _multinomial(form_of("Generator", "multinomial", n, pvals, size), n, pvals)

    def choice(
        self, a: Any, size: Any = None, replace: Any = True, p: Any = None, axis: Any = 0, shuffle: Any = True
    ) -> Any:
        form = form_of("Generator", "choice", a, size, replace, p, axis, shuffle)
        return _choice(form, a, size, replace, p, axis, shuffle)

    def permutation(self, x: Any, axis: Any = 0) -> Any:
        return _permutation(form_of("Generator", "permutation", x, axis), x, axis)

    def shuffle(self, x: Any, axis: Any = 0) -> None:
        judge_shuffle("Generator", [] if isinstance(x, list) else x, axis)
        _shuffle(x, axis)


def each(form: Any, one: Any, given: Any) -> Any:
    """`one` makes a single draw, from a tuple of its arguments."""
    kind, shape = form
    if shape is None:
        return one(given) if kind is int or kind is float else kind(one(given))
    typed = scalar_type(kind)
    if are_numbers(given) and math.prod(shape) == 1:
        return _array([typed(one(given))], form)
    if are_numbers(given):
        return _array([typed(one(given)) for _ in range(math.prod(shape))], form)
    return _array([typed(one(its)) for its in spread(shape, given)], form)


def _array(values: Any, form: Any) -> Any:
    kind, shape = form
    return row_of(values, kind) if len(shape) == 1 else shaped(values, kind, shape)


def _integers(form: Any, low: Any, high: Any, extra: int) -> Any:
    ends = (0, low) if high is None else (low, high)
    return each(form, lambda its: draws.randrange(None, int(its[0]), int(its[1]) + extra), ends)


def one_binomial(given: Any) -> Any:
    return draws.successes(int(given[0]), given[1])


def one_geometric(given: Any) -> Any:
    tries = 1
    while draw("uniform") >= given[0]:
        tries += 1
    return tries


def one_negative_binomial(given: Any) -> Any:
    wanted, chance = given
    if wanted % 1:
        refuse("negative_binomial() is given no whole number of successes.", "Round it with int(...).")
    misses = 0
    for _ in range(int(wanted)):
        while draw("uniform") >= chance:
            misses += 1
    return misses


def one_hypergeometric(given: Any) -> Any:
    good, left, hits = int(given[0]), int(given[0]) + int(given[1]), 0
    for taken in range(int(given[2])):
        if draw("below", left - taken) < good - hits:
            hits += 1
    return hits


def one_poisson(given: Any) -> Any:
    """Its chances are no fractions, so it is made of draws that only a simulation takes."""
    arrivals, time = 0, draws.expovariate(None, 1.0)
    while time < given[0]:
        arrivals += 1
        time += draws.expovariate(None, 1.0)
    return arrivals


def one_normal(given: Any) -> Any:
    return draws.gauss(None, float(given[0]), float(given[1]))


def one_exponential(given: Any) -> Any:
    return draws.expovariate(None, 1.0) * float(given[0])


def _multinomial(form: Any, n: Any, pvals: Any) -> Any:
    kind, shape = form
    if not are_numbers((n,)) or numpy.ndim(pvals) != 1:
        refuse("multinomial() is given several numbers of tries, or rows of chances.", "Call it once for each.")
    weights, counts = chances_with_rest(pvals), []
    for _ in range(math.prod(shape[:-1])):
        faces = [draw("weighted", weights) for _ in range(int(n))]
        counts += [faces.count(face) for face in range(len(weights))]
    return shaped(counts, kind, shape)


def uniforms(form: Any, low: Any, high: Any) -> Any:
    """While exploring, an array holds draws that are still open, so it cannot be given its dtype."""
    kind, shape = form
    if shape is None:
        return draws.uniform(None, float(low), float(high))
    # The list has its full length from the start, by which the engine sees how much each path will cost.
    count, one = math.prod(shape), scalar_type(kind)(1)
    drawn, is_plain = [0.0] * count, are_numbers((low, high)) and low == 0 and high == 1
    ends = () if is_plain else spread(shape, (low, high))
    for at in range(count):
        drawn[at] = (draw("uniform") if is_plain else draws.uniform(None, float(ends[at][0]), float(ends[at][1]))) * one
    return shaped(drawn, None if count else kind, shape)


def _choice(form: Any, a: Any, size: Any, replace: Any, p: Any, axis: Any, shuffle: Any) -> Any:
    count, shape, faces = population_size(a, axis), shape_of(size), faces_of(a, form)
    wanted, items = math.prod(shape), range(count) if faces is None else faces
    if faces is not None and form[1] is None:
        return draws.choice(None, faces) if p is None else faces[draw("weighted", chances(p))]
    if p is not None and replace:
        weights = chances(p)
        taken = [items[draw("weighted", weights)] for _ in range(wanted)]
    elif p is not None:
        taken = [items[place] for place in _distinct(chances(p), wanted)]
    elif replace:
        taken = [draws.choice(None, items) for _ in range(wanted)]
    elif shuffle or (count > 10_000 and wanted > count // 20):
        taken = draws.sample(None, items, wanted)
    else:
        taken = [items[place] for place in _unshuffled(count, wanted)]
    return picked(a, taken, shape, axis, form) if faces is None else _array(taken, form)


def _distinct(weights: Any, wanted: int) -> Any:
    left, taken = list(weights), []
    for _ in range(wanted):
        taken.append(draw("weighted", apply("weights", left, len(left), detail=False)))
        left[taken[-1]] = 0
    return taken


def _unshuffled(count: int, wanted: int) -> Any:
    """Floyd's algorithm, which NumPy uses unless many are wanted of very many. Not every order is as likely."""
    taken: list[int] = []
    for last in range(count - wanted, count):
        place = draw("below", last + 1)
        taken.append(last if place in taken else place)
    return taken


def _permutation(form: Any, x: Any, axis: Any) -> Any:
    count, faces = max(population_size(x, axis), 0), faces_of(x, form)
    if faces is None:
        return picked(x, draws.sample(None, range(count), count), (count,), axis, form)
    return row_of(draws.sample(None, faces, count), form[0])


def _shuffle(x: Any, axis: Any) -> None:
    if isinstance(x, numpy.ndarray):
        x[:] = _permutation((x.dtype, x.shape), x, axis)
    else:
        draws.shuffle(None, x)
