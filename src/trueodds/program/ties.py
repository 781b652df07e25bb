"""Where the order of items can be seen although the code does not ask for it.

`min`, `max` and `set` keep the first of two items that tie, `sorted` keeps both as they came, and a sum of floats
rounds differently in each order. A reduction that reorders items leaves one of these checks behind.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Collection, Hashable
from enum import Enum
from itertools import pairwise
from numbers import Number, Rational, Real
from types import FunctionType
from typing import Any, NamedTuple

from trueodds.program.heap import Heap
from trueodds.program.library import is_made_by_dataclass, is_user_code, type_name
from trueodds.program.signals import Deoptimisation
from trueodds.program.values import Undrawn

#: The shape of a value that ties with nothing but itself.
_UNIQUE = ""
#: Multiples of the first that are below the second add up without rounding, in any game that could be played.
_FINEST_STEP, _LARGEST_STEP = 2**-8, 2**24
LARGEST_WHOLE_STEP = 2**32
NUMPY_WHOLES_AND_TEXTS = ("numpy.int64", "numpy.str_")


class Interchange(NamedTuple):
    """What is taken for granted of the items that a comprehension hands to its consumer."""

    comprehension: Hashable
    consumer: Any
    #: The shape of them all, if they may come in another order. With None they are only taken early.
    shape: Hashable | None
    #: What they all compare with, if they are compared before the last is made.
    scale: Hashable | None = None
    #: For `any` and `all`: the class whose values may differ in whether they raise an error.
    troublesome: type = object


def expect_interchangeable(item: Any, guess: Interchange) -> None:
    if guess.consumer is sum:
        if not adds_exactly(item):
            raise Deoptimisation("ordered", guess.comprehension)
        return
    if guess.consumer is any:
        if isinstance(item, guess.troublesome):
            raise Deoptimisation("shape", (guess.comprehension, guess.troublesome))
        return
    if guess.scale and (scale := scale_of(item)) != guess.scale:
        raise (
            Deoptimisation("scale", (guess.comprehension, scale))
            if scale
            else Deoptimisation("off", guess.comprehension)
        )
    shape = _shape(item, is_ranked=guess.consumer not in (set, frozenset))
    if type(item) is str and isinstance(guess.shape, type) and issubclass(guess.shape, str):
        shape = str  # It ties with a member of a StrEnum.
    if shape is None:
        raise Deoptimisation("ordered" if guess.shape else "off", guess.comprehension)
    if guess.shape and shape not in (guess.shape, _UNIQUE):
        raise Deoptimisation("shape", (guess.comprehension, shape))


def scale_of(value: Any) -> Any:
    """Values on one scale compare without an error. None is for any other value."""
    if isinstance(value, Real | Undrawn | str):
        return str if isinstance(value, str) else Real
    kind: Any = tuple if isinstance(value, tuple) else type(value)
    if dataclasses.is_dataclass(value) and getattr(kind.__dataclass_params__, "order", False):
        value = tuple(getattr(value, field.name) for field in dataclasses.fields(value))
    scales = tuple(map(scale_of, value)) if isinstance(value, tuple) else (None,)
    return None if None in scales else (kind, *scales)


def _shape(value: Any, is_ranked: bool) -> Any:
    """Values of one shape never change, and cannot be told apart if they tie. None is for any other value."""
    kind: Any = type(value)
    if kind in (str, bytes) or value is None:
        return _UNIQUE
    if isinstance(value, Undrawn):
        return value.poses_as
    if _defines(kind, "__eq__", *(("__lt__", "__gt__") if is_ranked else ())):
        return None
    if isinstance(value, float):
        return None if math.isnan(value) else "-0.0" if repr(value) == "-0.0" else float
    if isinstance(value, Rational | Enum) or kind.__module__ == "numpy":
        return kind if kind.__hash__ else None
    if dataclasses.is_dataclass(value) and kind.__dataclass_params__.frozen:
        fields = dataclasses.fields(value)
        if not all(field.compare for field in fields):
            return None
        value = tuple(getattr(value, field.name) for field in fields)
    if isinstance(value, tuple):
        shapes = tuple(_shape(part, is_ranked) for part in value)
        return None if None in shapes else (kind, *shapes)
    return _UNIQUE if kind.__eq__ is object.__eq__ and not is_ranked else None


def has_own_equality(kind: type) -> bool:
    return _defines(kind, "__eq__", "__ne__", "__hash__")


def _defines(kind: type, *names: str) -> bool:
    """Whether the user wrote one of these methods."""
    methods = (getattr(kind, name) for name in names)
    return any(
        isinstance(each, FunctionType) and is_user_code(each) and not is_made_by_dataclass(each) for each in methods
    )


def adds_exactly(value: Any) -> bool:
    """Whether it does so with floats too."""
    if isinstance(value, float):
        return abs(value) < _LARGEST_STEP and (value / _FINEST_STEP).is_integer()
    if isinstance(value, Rational):
        return value.denominator == 1 and abs(int(value.numerator)) < LARGEST_WHOLE_STEP
    return isinstance(value, Undrawn) or type_name(type(value)) in ("numpy.bool", "numpy.bool_")


def expect_summable(heap: Heap, value: Any) -> None:
    """Floats that round need `sum` itself, which from Python 3.12 on compensates. So do things that can change."""
    is_exact = adds_exactly(value)
    if isinstance(value, float) or not is_exact:
        # Fractions and huge integers add exactly until they meet a float.
        heap.summands.add(float if isinstance(value, float) else Rational)
    if len(heap.summands) > 1 or not (is_exact or isinstance(value, Rational)):
        raise Deoptimisation("off", "running sums")


def are_alike(items: list[Any]) -> bool:
    """Whether all items compare, and equal ones cannot be told apart."""
    shapes = {tuple(map(type, item)) if type(item) is tuple else (type(item), None) for item in items}
    kinds = (kind for shape in shapes for kind in shape if kind not in (int, str, bool, None))
    return len(shapes) <= 1 and all(type_name(kind) in NUMPY_WHOLES_AND_TEXTS for kind in kinds)


def keep_sorted(items: list[Any]) -> None:
    if are_alike(items):
        items.sort()
    elif any(map(_holds_nan, items)):
        # It would stop a later sort from undoing what was done to the items before it.
        raise Deoptimisation("off", "sorting early")


def _holds_nan(item: Any) -> bool:
    return any(map(_holds_nan, item)) if isinstance(item, tuple) else isinstance(item, float) and math.isnan(item)


def sees_order(function: Any, items: Collection[Any]) -> bool:
    """Whether the result of a function that asks for no order would still depend on that of these items."""
    if function is sum:
        return not all(map(adds_exactly, items)) and not all(isinstance(item, Rational) for item in items)
    if function is math.prod:
        return not all(isinstance(item, Rational) for item in items)
    if function not in (min, max, sorted) or all(isinstance(item, Number | str) and item == item for item in items):
        return False
    if function is sorted:
        return not all(low < high for low, high in pairwise(sorted(items)))
    best = function(items)
    return not all(item is best or (best < item if function is min else best > item) for item in items)
