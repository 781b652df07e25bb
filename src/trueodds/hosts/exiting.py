"""Spares a user's script the wait while Python takes our modules apart at its end, which is a sixth of a question.

The system takes the memory back anyway. All that could show is a finaliser that does not run, such as the one that
flushes a file left open. So the exit is Python's own unless there is none.
"""

from __future__ import annotations

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import compress, count
from types import GeneratorType, ModuleType

from trueodds.host import has_frozen_objects

#: Compiled code can act when an object goes, with no `__del__` to show it. These packages only free memory.
_ONLY_FREEING = frozenset({"flint", "llvmlite", "numpy", "psutil", "scipy", *sys.stdlib_module_names})
_CLOSING = frozenset({"_dbm", "_gdbm", "_sqlite3", "_tkinter"})


@cache
def hasten_exit() -> None:
    """It is decided at the last collection, when all threads have ended and all `atexit` handlers have run."""
    atexit.register(gc.callbacks.append, _before_collecting)


def _before_collecting(phase: str, _: object) -> None:
    if phase == "start" and sys.is_finalizing():
        # What a callback leads to is never finalised.
        gc.callbacks.remove(_before_collecting)
        # Other people's classes and modules may raise at any look.
        with suppress(Exception):
            if has_frozen_objects() or _has_unknown_compiled_code():
                return
            if not _has_finaliser_to_run(objects := gc.get_objects()):
                # A cycle that holds them all, and that no collection will look at.
                objects.append(objects)
                gc.freeze()


def _has_unknown_compiled_code() -> bool:
    suffixes = tuple(EXTENSION_SUFFIXES)
    return not _CLOSING.isdisjoint(sys.modules) or any(
        # A lazy module would load at a plain look.
        str(object.__getattribute__(module, "__dict__").get("__file__")).endswith(suffixes)
        for name, module in sys.modules.items()
        if name.partition(".")[0] not in _ONLY_FREEING and issubclass(type(module), ModuleType)
    )


def _has_finaliser_to_run(objects: list[object]) -> bool:
    kinds = list(map(type, objects))
    finalised = {
        kind for kind in set(kinds) if hasattr(kind, "__del__") and not kind.__module__.startswith("llvmlite.")
    }
    flushed = set(map(id, _standard_streams()))
    return any(
        thing.gi_suspended if type(thing) is GeneratorType else id(thing) not in flushed
        for thing in map(objects.__getitem__, compress(count(), map(finalised.__contains__, kinds)))
    )


def _standard_streams() -> Iterator[object]:
    """Python has flushed those that have not been replaced."""
    for stream, first in (sys.stdin, sys.__stdin__), (sys.stdout, sys.__stdout__), (sys.stderr, sys.__stderr__):
        if stream is first and first is not None:
            yield from (first, first.buffer, getattr(first.buffer, "raw", None))
