"""Which parameter `fit` and `tune` vary, and over what range."""

from __future__ import annotations

import inspect
import math
import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from trueodds.errors import InputError, TooLargeError, nearest_names
from trueodds.language.source import without_warnings
from trueodds.logs.stats.search import Axis, Curve
from trueodds.model import Model
from trueodds.request.models import parameters

#: The range to search, if the user gives one.
Between = tuple[float, float] | None


def pick_parameter(model: Model, name: str | None) -> str:
    """Unless named, it is the only parameter, or the only one that is a fraction."""
    values = parameters(model)
    if name is not None:
        if name not in values:
            raise InputError(f"The model has no parameter {name!r}.", fix=nearest_names(name, values))
        return name
    free = list(values)
    unset = [name for name in free if name not in model.params] or free
    found = unset if len(unset) == 1 else [name for name in unset if isinstance(values[name], float | Fraction)]
    if len(found) != 1:
        raise InputError(
            "Which parameter is to be found?" if free else "The model has no parameter to vary.",
            fix=f"Name one with --for: {', '.join(free)}." if free else None,
        )
    return found[0]


def axis_of(model: Model, name: str, between: Between) -> Axis:
    """Without `between`, a value from 0 to 1 is taken for a chance, and any other keeps its sign."""
    value = parameters(model)[name]
    hints = _hints(model, name)
    unset = value is None or value is inspect.Parameter.empty
    if isinstance(value, bool) or not (unset or isinstance(value, int | float | Fraction)):
        raise InputError(f"{name} is not a number.", fix=f"Give `fit` the values to compare, such as {name}=a,b.")
    whole = not hints & {"float", "Fraction"} and ("int" in hints or isinstance(value, int))
    if between is None:
        start = (1 if whole else 0.5) if unset else value if whole else float(value)
        high = 1 if not whole and 0 <= start < 1 and not unset else math.inf
        return Axis(start, 0 if start >= 0 else -math.inf, high, whole)
    low, high = map(float, between)
    if not -math.inf < low < high < math.inf:
        raise InputError(f"There is nothing between {low:g} and {high:g}.", fix="Give two numbers, the lower first.")
    if whole and low.is_integer() and high.is_integer():
        return Axis(value if not unset and low < value < high else int(low + high) // 2, int(low), int(high), whole)
    return Axis(float(value) if not unset and low < value < high else (low + high) / 2, low, high, whole=False)


def _hints(model: Model, name: str) -> set[str]:
    declared = inspect.signature(model.function).parameters.get(name)
    return set(re.findall(r"\w+", str(declared.annotation))) if declared else set()


def with_fractions(curve: Curve, axis: Axis, model: Model, name: str) -> Axis:
    """A default of 5 does not rule out 3.5. A model that counts in whole numbers refuses a half, or rounds it."""
    if axis.whole and "int" not in _hints(model, name) and axis.start + 1 <= axis.high:
        # Python 3.11 warns of a fraction in `randrange`, and this one is not the user's.
        with suppress(TooLargeError), without_warnings():
            half = curve(axis.start + 0.5)
            if math.isfinite(half) and not any(math.isclose(half, curve(axis.start + step)) for step in (0, 1)):
                return replace(axis, whole=False)
    return axis


def past_guessed_ends(curve: Curve, axis: Axis, low: float, high: float) -> Axis:
    """Opens each end that an interval reaches, if the model goes on changing there. A real chance does not."""

    def goes_on(end: float, direction: int) -> bool:
        with suppress(TooLargeError):
            # The further step is for a model that rounds the parameter.
            for step in (1,) if axis.whole else (1e-3, 0.5):
                if math.isinf(beyond := curve(end + direction * step)):
                    break
                if not math.isclose(beyond, curve(end), rel_tol=1e-9):
                    return True
        return False

    if math.isfinite(high) and high == axis.high and goes_on(high, 1):
        axis = replace(axis, high=math.inf)
    if math.isfinite(low) and low == axis.low and goes_on(low, -1):
        axis = replace(axis, low=-math.inf)
    return axis
