"""What stands for a NumPy array that has a row for each trial. It takes only the uses that keep the rows apart.

It holds two small samples. The axis in which those differ is that of the trials.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from trueodds.scripts.unknown import Unknown

LENGTHS = (2, 3)
#: Stands for the number of trials, among a step's arguments.
TRIALS = object()


class Rows(NDArrayOperatorsMixin):
    def __init__(self, tape: Any, samples: list[Any], count: Any, mask: Rows | None, seeds: set[int]) -> None:
        """With a `mask`, it has only the rows which that picks. `seeds` numbers the seedings that its draws follow."""
        if type(samples[0]) is not np.ndarray:
            tape.give_up()
        lengths = list(zip(*map(np.shape, samples), strict=True))
        axes = [at for at, pair in enumerate(lengths) if pair[0] != pair[1]]
        if mask is None and [lengths[at] for at in axes] != [LENGTHS]:
            tape.give_up()
        vars(self).update(tape=tape, samples=samples, count=count, mask=mask, axis=next(iter(axes), 0), seeds=seeds)

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **keywords: Any) -> Any:
        if "out" not in keywords and any(type(it) is Unknown for it in args):
            return NotImplemented
        is_by_entry = method == "__call__" and not ufunc.signature
        return self.tape.apply(ufunc, args, keywords) if is_by_entry else self._use()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("shape", "size") and self.mask is None:
            shape = tuple(self.count if at == self.axis else it for at, it in enumerate(self.samples[0].shape))
            return shape if name == "shape" else np.prod(shape, dtype=object)
        if name in ("ndim", "dtype"):
            return getattr(self.samples[0], name)
        if name == "T":
            return self.tape.apply("transpose", (self,))
        return partial(Rows.method, self) if callable(getattr(np.ndarray, name, None)) else self._use()

    def __setattr__(self, name: str, shape: Any) -> None:
        vars(self).update(vars(self.tape.reshaped(self, shape) if name == "shape" else self._use()))

    def __getitem__(self, index: Any) -> Any:
        return self.tape.apply(operator.getitem, (self, self._apart(index)), mask=as_mask(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        mask = as_mask(index)
        if value.mask is not mask if type(value) is Rows else not np.isscalar(value):
            self._use()
        self.tape.apply(operator.setitem, (self, self._apart(index), value), mask=mask)

    def _apart(self, index: Any) -> Any:
        """An index has to take each row once, as `:` and `np.arange(trials)` do, or else be a mask."""
        first, *rest = parts = index if type(index) is tuple else [index]
        if self.mask is not None or as_mask(index) is not None:
            return index if self.mask is None and index.axis == self.axis else self._use()
        if type(first) is np.ndarray and not self.axis and np.array_equal(first, np.arange(self.count)):
            is_one_each = all(type(it) is int or (type(it) is Rows and it.samples[0].ndim == 1) for it in rest)
            return (self.tape.apply(np.arange, (TRIALS,), count=self.count), *rest) if is_one_each else self._use()
        *before, own = [*parts, *[slice(None)] * self.axis][: self.axis + 1]
        is_whole = type(own) is slice and own == slice(None) and all(type(it) in (int, slice) for it in before)
        return index if is_whole and not arrays_in(index) else self._use()

    def _use(self, *args: Any, **keywords: Any) -> NoReturn:
        raise self.tape.give_up()

    def _look(self) -> NoReturn:
        raise self.tape.give_up(is_harmless=True)

    #: The tape takes the script's own calls of a method, so only a library's come here.
    method = __array__ = __iter__ = _use
    __bool__ = __len__ = __index__ = __float__ = _look


def as_mask(index: Any) -> Rows | None:
    return index if type(index) is Rows and index.samples[0].dtype == bool else None


def _leaves(value: Any) -> Iterator[Any]:
    parts = value.values() if type(value) is dict else value if type(value) in (tuple, list) else None
    return iter([value]) if parts is None else (it for part in parts for it in _leaves(part))


def arrays_in(*values: Any) -> list[Rows]:
    return [it for it in _leaves(values) if type(it) is Rows]


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    if type(value) is dict:
        return {key: mapped(change, it) for key, it in value.items()}
    return type(value)(mapped(change, it) for it in value) if type(value) in (tuple, list) else change(value)
