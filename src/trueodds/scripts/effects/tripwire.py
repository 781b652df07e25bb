"""Watches a library's call for draws, and for the few effects that Python announces to no audit hook."""

from __future__ import annotations

import random
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

from trueodds.no_effects import Act, is_library, is_users_doing, stop
from trueodds.scripts import known
from trueodds.scripts.effects.compiled import vet
from trueodds.scripts.effects.files import Files

_EFFECTS = {
    "_thread.start_new_thread": Act.THREAD,
    "_posixsubprocess.fork_exec": Act.PROGRAM,
    **dict.fromkeys(("_dbm.open", "_gdbm.open", "os.mkfifo", "os.mknod"), Act.WRITE),
    # tempfile does announce its files, but only after it has drawn their names.
    **dict.fromkeys(("tempfile._sanitize_params", "tempfile.gettempdir"), Act.WRITE),
    # The savers of pandas that go through compiled libraries.
    **dict.fromkeys(("pandas.io.parquet.to_parquet", "pandas.io.pytables.to_hdf"), Act.WRITE),
    "pyarrow.parquet.core.write_table": Act.WRITE,
}
#: These matter only where the script calls them itself: a library's own tidying up may stay.
_DEFERRING = {"atexit.register", "signal.signal", "weakref.finalize.__init__"}
#: They look at a file without opening it. The last ones are `os.path`'s, on Windows.
_LOOKING = {"os.stat", "os.lstat", "os.access", "os._path_exists", "os._path_isfile", "os._path_isdir"}
#: The functions of os.path and pathlib that do so for their first argument.
_LOOKERS = {"exists", "lexists", "isfile", "isdir", "is_file", "is_dir", "getsize", "getmtime", "stat"}
_NAMES = {*_EFFECTS, *_DEFERRING, *_LOOKING}
#: For passing over all other calls quickly.
_LAST_NAMES = {name.rpartition(".")[2] for name in _NAMES}


class Tripwire:
    def __init__(self, files: Files, trip: Callable[[str], NoReturn]) -> None:
        """`trip` is told of a draw, a prompt or a look at the clock."""
        self._files, self._trip = files, trip

    def call(self, callee: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        vet(callee, [*args, *keywords.values()])
        earlier = sys.getprofile()
        sys.setprofile(self._watch)
        try:
            return callee(*args, **keywords)
        finally:
            sys.setprofile(earlier if callable(earlier) else None)

    def _watch(self, frame: FrameType, event: str, callee: Any) -> None:
        if event == "call" and frame.f_code.co_name in _LAST_NAMES and frame.f_back:
            self._note(f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}", frame.f_back)
        if event != "c_call":
            return
        if callee.__name__ in _LAST_NAMES:
            module = "os" if callee.__module__ in ("posix", "nt") else callee.__module__
            self._note(f"{module}.{callee.__name__}", frame)
        is_generator = isinstance(getattr(callee, "__self__", None), random.Random)
        if (is_generator or not is_library(frame.f_code.co_filename)) and (
            what := known.outside(known.name_of(callee))
        ):
            self._trip(what)

    def _note(self, name: str, caller: FrameType) -> None:
        """`name` is that of the function which is about to run, with its module."""
        if name not in _NAMES or not is_users_doing():
            return
        is_direct = caller.f_code is Tripwire.call.__code__
        is_own = not is_library(caller.f_code.co_filename)
        if name in _DEFERRING:
            if is_own or is_direct:
                stop(Act.LATER)
        elif name not in _LOOKING:
            stop(_EFFECTS[name])
        elif is_own:
            # It is code from a text, and a profile function is not shown the arguments.
            stop("looks at a file")
        elif is_direct:
            self._files.note_read(next(iter(caller.f_locals["args"]), ""))
        elif caller.f_code.co_name in _LOOKERS:
            self._files.note_read(caller.f_locals[caller.f_code.co_varnames[0]])
