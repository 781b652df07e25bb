"""Lets NumPy judge the arguments of its draws, and say what type and shape each gives."""

from __future__ import annotations

import copy
import itertools
import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import numpy

from trueodds.program.draw_arguments import whole_weights
from trueodds.program.signals import refusal
from trueodds.program.written import ratio_of

_JUDGES = {"RandomState": numpy.random.RandomState(0), "Generator": numpy.random.default_rng(0)}
_PLACE_OF_SIZE = {"random": 0, "hypergeometric": 3}
_PLACE_OF_SIZE |= dict.fromkeys(("choice", "geometric", "poisson", "exponential"), 1)
_PLACE_OF_SIZE |= dict.fromkeys(("randint", "integers", "uniform", "normal"), 2)
_PLACE_OF_SIZE |= dict.fromkeys(("binomial", "negative_binomial", "multinomial"), 2)
_MOST_DRAWS, _MOST_FACES = 10_000_000, 5_000

#: The type of a result, and None; or for an array, its dtype and its shape.
Form = tuple[Any, tuple[int, ...] | None]


def form_of(owner: str, method: str, *args: Any) -> Form:
    """Makes the real draw, which raises if NumPy rejects its arguments. Without keywords, the compiler can fold it."""
    _require_few(args[_PLACE_OF_SIZE[method]] if method in _PLACE_OF_SIZE else None)
    return _form(getattr(_JUDGES[owner], method)(*args))


def scipy_form(name: str, args: tuple[Any, ...], size: Any) -> Form:
    _require_few(size)
    return _form(getattr(sys.modules["scipy.stats"], name).rvs(*args, size=size, random_state=_JUDGES["RandomState"]))


def _require_few(size: Any) -> None:
    if isinstance(size, int | tuple | list) and numpy.prod(size, dtype=float) > _MOST_DRAWS:
        raise refusal(f"NumPy is asked for over {_MOST_DRAWS:,} draws at once.", "Draw what one game needs.")


def _form(example: Any) -> Form:
    return (example.dtype, example.shape) if isinstance(example, numpy.ndarray) else (type(example), None)


def judge_shuffle(owner: str, items: Any, *axis: Any) -> None:
    _JUDGES[owner].shuffle(copy.copy(items), *axis)  # type: ignore[attr-defined]


def are_numbers(given: tuple[Any, ...]) -> bool:
    return all(isinstance(each, Real) for each in given)


def spread(shape: tuple[int, ...], given: tuple[Any, ...]) -> tuple[tuple[Any, ...], ...]:
    """The arguments of each draw of an array. As objects, floats keep the chance that was written."""
    if not math.prod(shape):
        return ()
    rows = numpy.broadcast(*(numpy.asarray(each, object) for each in given), numpy.empty(shape, bool))
    return tuple(row[:-1] for row in itertools.islice(rows, math.prod(shape)))


def calls_of(given: tuple[Any, ...]) -> tuple[tuple[int, ...], tuple[Any, ...], tuple[tuple[Any, ...], ...]]:
    """For `vectorize`: the result's shape, the arguments of the call that finds its type, and those of each item."""
    if not math.prod(shape := numpy.broadcast_shapes(*map(numpy.shape, given))) or not given:
        raise refusal("A function made by numpy.vectorize is given nothing to go through.", "Write a comprehension.")
    return shape, tuple(numpy.asarray(each).flat[0] for each in given), spread(shape, given)


def result_type(example: Any) -> Any:
    if not isinstance(example, Real | numpy.bool_):
        raise refusal("A function made by numpy.vectorize gives something other than a number.", "Write a loop.")
    return numpy.asarray(example).dtype


def scalar_type(dtype: Any) -> Any:
    return dtype.type


def row_of(values: list[Any], dtype: Any) -> Any:
    """For values that have its type already, so that it gives back just what it was given."""
    return numpy.array(values, dtype)


def shaped(values: list[Any], dtype: Any, shape: tuple[int, ...]) -> Any:
    """An array that is no view, so that it can be part of a state."""
    return numpy.array(values, dtype).reshape(shape).copy()


def population_size(population: Any, axis: int) -> int:
    shape = numpy.shape(population)
    return int(shape[axis] if shape else population)


def faces_of(population: Any, form: Form) -> Sequence[Any] | None:
    """What a draw gives for each place. None unless these are plain numbers or texts, and few enough to list."""
    items = numpy.asarray(population)
    if items.ndim > 1 or items.dtype.kind not in "biufU" or population_size(items, 0) > _MOST_FACES:
        return None
    if items.ndim:
        return tuple(items)
    return range(population) if form[0] is int else tuple(numpy.arange(population, dtype=form[0]))


def shape_of(size: Any) -> tuple[int, ...]:
    return () if size is None else tuple(numpy.atleast_1d(size).astype(int).tolist())


def chances(given: Any) -> tuple[int, ...]:
    """NumPy takes chances that add up to nearly 1, and divides them by their sum."""
    exact = [each if isinstance(each, float | Rational) else float(each) for each in numpy.asarray(given, object)]
    return whole_weights(exact, len(exact), False)


def chances_with_rest(given: Any) -> tuple[int, ...]:
    """`multinomial` gives the last face whatever the others leave."""
    others = [Fraction(*ratio_of(each if isinstance(each, float) else float(each))) for each in given[:-1]]
    return whole_weights([*others, max(1 - sum(others), 0)], len(given), False)


def picked(population: Any, places: list[int], shape: tuple[int, ...], axis: int, form: Form) -> Any:
    """What `choice` or `permutation` gives when it draws these places."""
    items, indices = numpy.asarray(population), shaped(places, int, shape)
    if items.ndim == 0:
        return form[0](places[0]) if form[1] is None else indices
    taken = items.take(indices, axis)
    if form[1] is None or isinstance(taken, numpy.ndarray):
        return taken
    return shaped([taken], form[0], ())
