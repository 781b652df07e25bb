"""Compiles kernels with Numba. A cache that is read-only or damaged costs only the time to compile again."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function that Python calls. The cache watches only its own file, so its helpers must live there."""
    uncached = numba.njit(**_OPTIONS)(function)
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except (RuntimeError, OSError):
        compiled = uncached

    @wraps(function)
    def run(*arguments: Any) -> Any:
        nonlocal compiled
        try:
            return compiled(*arguments)
        except MemoryError:
            raise
        except Exception:
            # Kernels raise nothing else, so this came from the cache, before anything ran.
            compiled = uncached
            return compiled(*arguments)

    return cast("Callable[Arguments, Result]", run)


def helper(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function that kernels call."""
    return cast("Callable[Arguments, Result]", numba.njit(**_OPTIONS)(function))
