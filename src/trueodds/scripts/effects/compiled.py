"""Keeps compiled libraries off the user's files. They tell no audit hook, so a call is judged by what it is given."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import PurePath
from typing import Any

from trueodds.no_effects import SCRIPT_MODULE, Act, current_guard, stop

#: These open their files through Python, but for the savers in `tripwire`.
_ANNOUNCING = {*sys.stdlib_module_names, "numpy", "pandas", "scipy", "trueodds"} - {
    *("ctypes", "_ctypes", "readline", "tkinter", "_tkinter")
}
_READER = re.compile(r"read|load|open|parse|scan|^from|from_?(file|path)|^is_|exists", re.IGNORECASE)
_WRITER = re.compile(r"write|save|dump|export|sink|^to_", re.IGNORECASE)
_MODE = re.compile(r"[rwax][bt+-]{0,2}")
_FILE_NAME = re.compile(r"[\w ~:/\\.-]*[\w-]\.[A-Za-z]\w{1,7}")


def vet(callee: Any, given: Iterable[Any]) -> None:
    """Stops a call that could change a file unannounced."""
    package = _package_of(callee)
    if package in _ANNOUNCING or package.startswith(SCRIPT_MODULE):
        return
    texts = [os.fsdecode(value) for value in given if issubclass(type(value), str | bytes | PurePath)]
    if not (paths := tuple(text for text in texts if _FILE_NAME.fullmatch(text[-300:]) or os.path.isfile(text))):
        return
    name, modes = str(getattr(callee, "__name__", "")), {text for text in texts if _MODE.fullmatch(text)}
    if _WRITER.search(name):
        stop(Act.WRITE, paths)
    elif _is_compiled(package) and (modes - {"r", "rb", "rt"} or not (modes or _READER.search(name))):
        stop(f"hands {os.path.basename(paths[0])} to {package}, which could change it", paths)
    elif (guard := current_guard()) and guard.on_read:
        for path in paths:
            guard.on_read("open", path)


def _package_of(callee: Any) -> str:
    if type(callee).__module__ not in ("builtins", "abc", "enum") and not isinstance(callee, type):
        # Cython's functions have a type of their own, and still know their module.
        return str(getattr(callee, "__module__", None) or type(callee).__module__).partition(".")[0]
    owner = getattr(callee, "__self__", None)
    module = getattr(callee, "__module__", None)
    if module is None and owner is None and type(callee) is type(len):
        return "a compiled library"
    return str(module or (owner if isinstance(owner, type) else type(owner)).__module__).partition(".")[0]


def _is_compiled(package: str) -> bool:
    """Any other library opens its files through Python."""
    if package not in sys.modules or package in sys.stdlib_module_names:
        return True
    files = (getattr(module, "__file__", "") for name, module in list(sys.modules.items()) if name.startswith(package))
    return package == "cv2" or any(str(file).endswith(tuple(EXTENSION_SUFFIXES)) for file in files)
