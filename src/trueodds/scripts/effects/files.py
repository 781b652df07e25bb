"""Knows which files would no longer be as they are on disk, had the script's effects happened."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from trueodds.errors import Span
from trueodds.no_effects import Act, Stopped, is_library, stop

#: Commands that only tend the console. Any other program may write any file.
_TENDS_CONSOLE = re.compile(r"(cls|clear|pause|(title|color|mode|chcp) [^>|&;]*)?", re.IGNORECASE)


class Files:
    def __init__(self) -> None:
        self._changed: dict[Path, Span] = {}
        #: New and empty, so that what is within them is as missing as it is on disk.
        self._made: dict[Path, Span] = {}
        self._program: Span | None = None

    def note_read(self, name: Any, *, is_listing: bool = False) -> None:
        if span := self.stale_since(name, is_listing=is_listing):
            stop(f"reads a file that line {span.line} would have changed")

    def stale_since(self, name: Any, *, is_listing: bool = False) -> Span | None:
        """The line that would have changed a file or a folder which is about to be read."""
        for path in _paths(["." if name is None else name]):
            if not is_library(str(path)) and path.suffix not in (".py", ".pyc"):
                for changed, span in (self._made | self._changed).items():
                    is_within = changed in self._changed and path.is_relative_to(changed)
                    if changed == path or is_within or (is_listing and changed.parent == path):
                        return span
                return self._program
        return None

    def doubt_all(self, span: Span) -> None:
        self._program = self._program or span

    def note_stopped(self, stopped: Stopped, arguments: Iterable[Any], span: Span) -> None:
        """A call is stopped at its first effect, so its `arguments` have to tell what more it would have done."""
        paths = _paths(stopped.paths)
        if stopped.act == Act.PROGRAM:
            if not _tends_console(next(iter(arguments), None)):
                self.doubt_all(span)
        elif stopped.act in (Act.FOLDER, Act.SETTING):
            self._made |= {path: span for path in (*paths, *_paths(arguments)) if not path.exists()}
            return
        elif stopped.act == Act.WRITE and paths:
            paths += [path for path in _paths(arguments) if any(one.is_relative_to(path) for one in paths)]
        elif not paths and stopped.act != Act.LATER:
            paths = [path for path in _paths(arguments) if stopped.act != Act.WRITE or not path.is_dir()]
        self._changed = dict.fromkeys(paths, span) | self._changed


def _tends_console(command: Any) -> bool:
    words = command if type(command) is list else [command]
    return all(type(word) is str for word in words) and bool(_TENDS_CONSOLE.fullmatch(" ".join(words)))


def _paths(names: Iterable[Any]) -> list[Path]:
    texts = [os.fsdecode(name) for name in names if issubclass(type(name), str | bytes | Path)]
    return [Path(os.path.realpath(text)) for text in texts if text and "\0" not in text]
