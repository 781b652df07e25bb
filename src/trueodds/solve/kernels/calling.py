"""Calls a kernel: compiles it for the types of its arguments, and hands them over as words."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import wraps
from itertools import count
from time import perf_counter
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from trueodds.solve import plan
from trueodds.solve.kernels.assembly import BOOL, FLOAT, INT, ITEMS, Assembly, NotAKernelError, Number, View
from trueodds.solve.kernels.jit import HASTY, LIGHT, THOROUGH, machine_code
from trueodds.solve.kernels.translating import inline

Array = NDArray[Any]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_FORMATS = {BOOL: "?7x", INT: "q", FLOAT: "d"}


def kernel(function: Callable[Arguments, Result], *, vectorised: bool = False) -> Callable[Arguments, Result]:
    """The function runs without the GIL. It raises OSError where the system lets no machine code be made."""
    versions: dict[Hashable, _Compiled] = {}
    best = THOROUGH if vectorised else LIGHT

    @wraps(function)
    def run(*arguments: Any) -> Any:
        words: list[float] = []
        compiled = versions.get(types := _types(arguments, words))
        if compiled is None or compiled.level == HASTY:
            pays = plan.optimises_kernel(_longest(arguments[0])) or (compiled and compiled.seconds_until_optimising < 0)
            if pays or compiled is None:
                compiled = versions[types] = _Compiled(function, arguments, best if pays else HASTY)
        return compiled(words)

    return cast("Callable[Arguments, Result]", run)


def vectorised_kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For long runs of arithmetic, which make up for a far slower compile."""
    return kernel(function, vectorised=True)


def _longest(value: Any) -> int:
    return max(map(_longest, value)) if isinstance(value, tuple) else getattr(value, "size", 0)


def _types(value: Any, words: list[float]) -> Hashable:
    """What machine code depends on. All else goes into `words`."""
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise NotAKernelError("an array has gaps")
        words += value.ctypes.data, *value.shape
        return value.dtype, value.ndim
    if isinstance(value, tuple):
        return type(value), *[_types(part, words) for part in value]
    words.append(value)
    return _kind(value)


def _kind(number: Any) -> str:
    return BOOL if isinstance(number, bool | np.bool_) else FLOAT if isinstance(number, float) else INT


class _Compiled:
    def __init__(self, function: Callable[..., Any], arguments: Sequence[Any], level: int) -> None:
        began, self._code, self._formats = perf_counter(), Assembly(), ["="]
        returned = inline(self._code, function, self._received(arguments, count()))
        results = [returned] if isinstance(returned, Number) else returned
        for index, number in enumerate(results):
            self._code.store(self._code.word(index, number.kind), number)
        self._given = struct.Struct("".join(self._formats) + "8x" * len(results))
        self._returned = struct.Struct("=" + "".join(_FORMATS[number.kind] for number in results))
        is_vectorised = level == THOROUGH
        self._engine = machine_code(str(self._code), level, for_this_processor=is_vectorised, vectorising=is_vectorised)
        self._run = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._engine.get_function_address("kernel"))
        self.level = level
        #: Plain code is compiled again once doing so at first would have paid.
        self.seconds_until_optimising = 5 * (perf_counter() - began)

    def __call__(self, words: Sequence[float]) -> Any:
        buffer = (ctypes.c_int64 * (self._given.size // 8))()
        self._given.pack_into(buffer, 0, *words)
        began = perf_counter()
        self._run(buffer)
        self.seconds_until_optimising -= perf_counter() - began
        results = self._returned.unpack_from(buffer)
        return results[0] if len(results) == 1 else results or None

    def _received(self, value: Any, words: Iterator[int]) -> Any:
        """An argument as the kernel sees it, read from the words that `_types` gives."""
        code = self._code
        if isinstance(value, tuple):
            return getattr(value, "_make", tuple)(self._received(part, words) for part in value)
        if not isinstance(value, np.ndarray):
            self._formats.append(_FORMATS[kind := _kind(value)])
            number = code.load(code.word(next(words), kind))
            return code.truth(number) if kind == BOOL else number
        item = f"{value.dtype.kind}{value.itemsize}"
        if item not in ITEMS or not value.dtype.isnative or value.ndim not in (1, 2):
            raise NotAKernelError(f"an array of {value.dtype} has {value.ndim} dimensions")
        self._formats.append("Q")
        first = code.pointed_to(code.word(next(words), INT), item)
        length, *columns = self._received(value.shape, words)
        return View(first, length, columns[0] if columns else None)
