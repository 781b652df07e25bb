"""Tells whether the originals of a copy are still as they were, so that the copy can stand for a later moment too."""

from __future__ import annotations

import builtins
import functools
import gc
import sys
import threading
from collections import OrderedDict, deque
from decimal import Context
from operator import is_
from types import CellType, FunctionType, ModuleType
from typing import Any
from weakref import ProxyTypes

from trueodds.copying.code import Copier
from trueodds.copying.data import native_base
from trueodds.copying.registers import registered_with
from trueodds.fields import attributes
from trueodds.program.caches import answers_of
from trueodds.program.heap import contents
from trueodds.program.library import is_array, type_name

#: What these hold does not show in their parts.
_OPAQUE = (bytearray, BaseException, Context, memoryview, threading.local, *ProxyTypes)
_BETWEEN = object()


class Record:
    """The parts of everything that a copier has met. Parts are compared by identity, so no code of the user's runs."""

    def __init__(self, copier: Copier) -> None:
        self._copier, self._count = copier, len(copier.copies)
        originals = list(copier.originals.values())
        self.is_whole = not any(_is_opaque(thing, copier.copies[id(thing)]) for thing in originals)
        homes = {id(thing.__globals__): thing.__globals__ for thing in originals if type(thing) is FunctionType}
        namespaces = [vars(builtins), *(home for key, home in homes.items() if key in copier.homes)]
        self._parts = [(thing, _parts(thing)) for thing in (*originals, *namespaces)] if self.is_whole else []
        self._arrays = [(thing, _bytes(thing)) for thing, _ in self._parts if is_array(thing)]

    def still_holds(self) -> bool:
        return (
            self.is_whole
            and len(self._copier.copies) == self._count
            and all(len(now := _parts(thing)) == len(then) and all(map(is_, now, then)) for thing, then in self._parts)
            and all(_bytes(array) == then for array, then in self._arrays)
        )


def _bytes(array: Any) -> object:
    return array.shape, array.dtype, array.flags.writeable, array.tobytes()


def _is_opaque(thing: Any, made: Any) -> bool:
    kind = type(thing)
    if made is thing:
        return False
    is_table = is_array(thing) or type_name(kind).startswith(("array.", "pandas.", "numpy."))
    is_table &= not is_array(thing, or_subclass=False)
    has_state = native_base(kind).__name__ == "Random"
    # An abstract class has a register of subclasses.
    return is_table or has_state or issubclass(kind, _OPAQUE) or (issubclass(kind, type) and "_abc_impl" in vars(thing))


def _parts(thing: Any) -> list[Any]:
    kind = type(thing)
    if kind is dict:
        return [*thing, *thing.values()]
    if kind in (list, set, deque):
        return [*thing]
    if kind is tuple:
        return []
    if kind is CellType:
        try:
            return [thing.cell_contents]
        except ValueError:
            return []
    if kind is FunctionType:
        # Its code, defaults, names and annotations. To ask for the last by name could run the user's code.
        return [*_parts(vars(thing)), thing.__code__, *gc.get_referents(thing)]
    if issubclass(kind, type):
        names = map(sys.intern, (thing.__name__, thing.__qualname__))
        # Python adds these two when they are first looked for.
        own = {name: it for name, it in vars(thing).items() if name not in ("__annotations__", "__slotnames__") or it}
        return [thing.__bases__, *registered_with(thing), *names, *_parts(own)]
    if issubclass(kind, ModuleType):
        return _parts(vars(thing))
    if kind is functools._lru_cache_wrapper:
        return [*gc.get_referents(thing), *_parts(answers_of(thing)), *_parts(vars(thing))]
    if kind is functools.partial:
        return _parts(thing.keywords)
    # An OrderedDict keeps its order apart from the dict's.
    order = OrderedDict.keys(thing) if issubclass(kind, OrderedDict) else ()
    return [kind, *contents(thing), _BETWEEN, *order, _BETWEEN, *_parts(attributes(thing))]
