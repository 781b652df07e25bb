"""Which parameter `fit` and `tune` vary, and over what range."""

from __future__ import annotations

import inspect
import math
import re
from fractions import Fraction

from trueodds.api.models import parameters
from trueodds.errors import InputError, nearest_names
from trueodds.logs.stats.search import Axis
from trueodds.model import Model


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


def axis_of(model: Model, name: str, between: tuple[float, float] | None) -> Axis:
    """Without `between`, a value from 0 to 1 is taken for a chance, and any other keeps its sign."""
    value = parameters(model)[name]
    declared = inspect.signature(model.function).parameters.get(name)
    hints = set(re.findall(r"\w+", str(declared.annotation))) if declared else set()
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
