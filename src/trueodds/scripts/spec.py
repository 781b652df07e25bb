"""What `file.py`, `file.py:function`, `file.py:Class.method` and `file.py:LINE` name."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from trueodds.errors import InputError, nearest_names

#: The target that takes one run of the whole script as the trial. No function can have this name.
WHOLE = "whole-file"


class Spec(NamedTuple):
    path: str
    #: A dotted name, a line number, or nothing.
    target: str

    def naming(self, target: object) -> str:
        """The same file with another target, as one word of a command."""
        word = f"{self.path}:{target}" if target else self.path
        return word if re.fullmatch(r"[\w./\\:~@-]+", word) else f'"{word}"'


def split(text: str) -> Spec:
    r"""Takes the target off the end. A drive's colon is part of the path.

    >>> split(r"C:\games\race.py:run").target, split("C:race.py").target
    ('run', '')
    """
    path, colon, target = text.rpartition(":")
    is_drive = len(path) == 1 and path.isalpha() and not os.path.isfile(path)
    if not colon or is_drive or os.path.isfile(text) or "/" in target or "\\" in target:
        return Spec(text, "")
    return Spec(path.removesuffix(":"), target.removesuffix("()"))


def parse(text: str) -> Spec:
    path, target = split(text)
    path = os.path.expanduser(path)
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder, not a Python file.", fix=_nearest_files(os.path.join(path, "")))
    if not os.path.exists(path):
        raise InputError(f"There is no file {path}.", fix=_nearest_files(path))
    if path.endswith(".ipynb"):
        raise InputError(
            f"{path} is a notebook, not a Python file.",
            fix="Call trueodds.odds(function) in one of its cells, or export it as a script.",
        )
    return Spec(path, target)


def _nearest_files(path: str) -> str:
    folder = os.path.dirname(path)
    try:
        names = sorted(name for name in os.listdir(folder or ".") if name.endswith(".py"))
    except OSError:
        return f"There is no folder {folder} to read."
    if not names:
        return f"{os.path.abspath(folder)} has no Python files."
    return nearest_names(path, [os.path.join(folder, name) for name in names])
