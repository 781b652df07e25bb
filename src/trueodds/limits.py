"""How much work a question may take before it is refused."""

from typing import Any

from trueodds.errors import InputError
from trueodds.quick_classes import dataclass

#: Machine code counts in 64 bits, and no run gets this far.
_AS_GOOD_AS_NONE = 2**62


@dataclass(frozen=True, kw_only=True)
class Limits:
    #: None leaves it to the engine: the native one can afford far more.
    states: int | None = None
    #: Of the whole process, in megabytes.
    memory: int = 4_000
    #: Loop passes between two draws when exploring, and in one game when simulating.
    steps: int = 10_000_000

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None or name != "states":
                object.__setattr__(self, name, _count(name, value))


def whole_number(name: str, value: Any, least: int = 1, most: int | None = None) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    is_whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if not is_whole or value < least or (most is not None and value > most):
        bounds = f"from {least} up" if most is None or not is_whole or value < least else f"up to {most:,}"
        raise InputError(f"{name} must be a whole number {bounds}, not {value!r}.")
    return int(value)


def _count(name: str, value: Any) -> int:
    is_whole = value.is_integer() if isinstance(value, float) else hasattr(value, "__index__")
    if not is_whole or isinstance(value, bool) or value < 1:
        raise InputError(f"The limit on {name} must be a whole number from 1 up, not {value!r}.")
    return min(int(value), _AS_GOOD_AS_NONE)
