"""What a script gets in place of a file or a database that it opens for writing."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from trueodds.no_effects import Act, Stopped
from trueodds.scripts.unknown import Sink, Unknown


def opens_to_read(stopped: Stopped) -> bool:
    """Whether the call opens what it may both read and write."""
    return stopped.act == Act.DATABASE or (stopped.act == Act.WRITE and stopped.arguments[1:2] in [("r+",), ("r",)])


def stand_in(
    callee: Callable[..., Any],
    args: tuple[Any, ...],
    keywords: dict[str, Any],
    stopped: Stopped,
    unknown: Unknown,
    note_change: Callable[[], None],
) -> Any:
    if stopped.act == Act.DATABASE and callee is sys.modules["_sqlite3"].connect and not keywords.get("uri"):
        return _database(note_change, *args, **keywords)
    note_change()
    if stopped.act != Act.WRITE:
        return unknown
    if callee is open:
        return _file(unknown, *args, **keywords)
    if getattr(callee, "__func__", None) is Path.open:
        return _file(unknown, stopped.paths[0], *args, **keywords)
    return unknown


def _file(
    unknown: Unknown, file: Any, mode: str = "r", buffering: int = -1, encoding: Any = None, *_: Any, **keywords: Any
) -> Any:
    if "+" not in mode:
        return Sink(file, unknown)
    if "a" in mode or isinstance(file, int):
        return unknown
    copy = io.BytesIO(Path(os.fsdecode(file)).read_bytes() if "r" in mode else b"")
    return copy if "b" in mode else io.TextIOWrapper(copy, encoding, keywords.get("errors"), keywords.get("newline"))


def _database(note_change: Callable[[], None], database: Any, *args: Any, **keywords: Any) -> Any:
    """A copy in memory, so that a table of drop rates can be read."""
    import sqlite3

    copy = sqlite3.connect(":memory:", *args, **keywords)
    if (path := Path(os.fsdecode(database))).is_file():
        # SQLite leaves a journal beside a file that it only reads, unless told that nobody is writing to it.
        access = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{access}", uri=True)) as original:
            original.backup(copy)

    def authorize(action: int, *_: Any) -> int:
        if action in (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE) and database != ":memory:":
            note_change()
        return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK

    copy.set_authorizer(authorize)
    return copy
