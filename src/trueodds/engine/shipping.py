"""Pickles a model for a worker, keeping what cloudpickle drops: file names, and the variables that functions share."""

from __future__ import annotations

import io
import marshal
import sys
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle


class _Recipe:
    """Unpickles as the result of a call, made once however often it is referred to."""

    def __init__(self, *call: Any) -> None:
        self.call = call

    def __reduce__(self) -> tuple[Any, ...]:
        return self.call


def _module(names: dict[str, Any]) -> ModuleType:
    vars(module := ModuleType("")).update(names)
    return module


def _same(thing: Any) -> Any:
    return thing


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._cells: dict[int, CellType] = {}
        self._modules: dict[int, _Recipe] = {}

    def _home(self, names: dict[str, Any]) -> _Recipe:
        identity = {key: names[key] for key in ("__name__", "__file__", "__package__") if key in names}
        return self._modules.setdefault(id(names), _Recipe(_module, (identity,)))

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is CodeType:
            return marshal.loads, (marshal.dumps(thing),)
        if type(thing) is ModuleType and thing.__name__ not in sys.modules:
            names = {name: value for name, value in vars(thing).items() if name != "__builtins__"}
            return _same, (self._home(vars(thing)),), names
        reduced = super().reducer_override(thing)
        if type(thing) is not FunctionType or reduced is NotImplemented:
            return reduced
        make, (code, _, name, defaults, _), *rest = reduced
        cells = tuple(self._cells.setdefault(id(cell), CellType()) for cell in thing.__closure__ or ())
        return make, (code, _Recipe(vars, (self._home(thing.__globals__),)), name, defaults, cells or None), *rest


def dumps(thing: Any) -> bytes:
    _Pickler(file := io.BytesIO()).dump(thing)
    return file.getvalue()
