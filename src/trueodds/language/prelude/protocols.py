"""What Python checks of the values that its statements and special methods hand on."""

from typing import Any

from trueodds.language.prelude.iteration import as_index


def as_length(size: Any) -> int:
    if (length := as_index(size)) < 0:
        raise ValueError("__len__() should return >= 0")
    return length


def as_mapping(value: Any) -> Any:
    """For `**value`."""
    if not isinstance(value, dict) and not hasattr(value, "keys"):
        raise TypeError("the value after ** must be a mapping")
    return value


def require_cause(cause: Any) -> None:
    if cause is not None and not issubclass(cause if isinstance(cause, type) else type(cause), BaseException):
        raise TypeError("exception causes must derive from BaseException")
