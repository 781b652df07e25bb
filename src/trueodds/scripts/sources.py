"""Reads a script, and the files of the user's that it imports."""

from __future__ import annotations

import ast
import linecache
import os
import sys
from collections.abc import Mapping
from importlib.util import decode_source

from trueodds.errors import InputError, ModelError, Span
from trueodds.language.source import without_warnings
from trueodds.quick_classes import dataclass

#: Python has these loaded, or we rely on their being the real ones, whatever lies beside the script.
_NEVER_SIBLINGS = {*sys.builtin_module_names, "abc", "io", "numpy", "os", "random", "site", "trueodds"}


@dataclass(eq=False)
class Source:
    #: A folder, for a package with no __init__.py.
    path: str
    tree: ast.Module
    text: str = ""

    def span(self, node: ast.AST) -> Span:
        return Span(self.path, getattr(node, "lineno", 1))


def read(path: str) -> Source:
    linecache.checkcache(path)
    try:
        with open(path, "rb") as file:
            data = file.read()
        text = decode_source(data)
        with without_warnings():
            tree = ast.parse(text, path)
            # Some mistakes, such as a `return` outside a function, show only now.
            compile(tree, path, "exec", dont_inherit=True)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except (SyntaxError, ValueError) as error:
        raise _unreadable(path, data, error) from None
    return Source(path, tree, text)


def _unreadable(path: str, data: bytes, error: Exception) -> ModelError:
    if isinstance(error, SyntaxError) and error.lineno and b"\0" not in data:
        old = "Missing parentheses" in error.msg
        return ModelError(
            f"This is not valid Python: {error.msg.rstrip('.?')}.",
            span=Span(path, error.lineno),
            fix="It looks like Python 2: convert it to Python 3."
            if old
            else "Correct that line, or the one before it.",
        )
    line = data.count(b"\n", 0, error.start) + 1 if isinstance(error, UnicodeDecodeError) else 1
    return ModelError(
        f"{path} is not text that Python can read (line {line}): {getattr(error, 'msg', error)}.",
        fix="Save it as UTF-8, or name its encoding in its first line: # coding: cp1252",
    )


class Project:
    """A script and its siblings. Each file is read once."""

    def __init__(self, main: Source, imported: Mapping[str, str] | None = None) -> None:
        """`imported` has the files of modules that count as siblings, wherever they are."""
        self.main = main
        self._imported = imported or {}
        #: The modules that were looked for and are not among these files.
        self.missed: set[str] = set()
        self._sources = {os.path.abspath(main.path): main}
        self._roots = [folder := os.path.dirname(main.path)]
        while os.path.isfile(os.path.join(folder, "__init__.py")) and len(self._roots) < 10:
            self._roots.append(folder := os.path.normpath(os.path.join(folder, os.pardir)))

    @property
    def sources(self) -> list[Source]:
        return list(self._sources.values())

    def find(self, importer: Source, name: str, level: int = 0) -> list[Source]:
        """The packages on the way to a module, and then the module; nothing if it is not one of the user's."""
        parts = name.split(".") if name else []
        if level:
            folder = os.path.normpath(os.path.join(os.path.dirname(importer.path), *[os.pardir] * (level - 1)))
            return self._descend(folder, parts) if parts else [self._package(folder)]
        if name == "__main__":
            return [self.main]
        if parts[0] in _NEVER_SIBLINGS:
            return []
        for root in self._roots:
            found = self._descend(root, parts)
            # A bare folder gives way to an installed module, as in Python.
            is_hidden = found and os.path.isdir(found[0].path) and _is_installed(parts[0])
            if found and not is_hidden and not (found[0] is importer and _is_installed(parts[0])):
                return found
        names = [".".join(parts[: count + 1]) for count in range(len(parts))]
        self.missed |= (missed := set(names) - self._imported.keys())
        return [] if missed else [self.source(self._imported[one]) for one in names]

    def submodule(self, package: Source, name: str) -> Source | None:
        folder = package.path.removesuffix("__init__.py")
        return next(iter(self._descend(folder, [name])), None) if os.path.isdir(folder or ".") else None

    def _descend(self, place: str, parts: list[str]) -> list[Source]:
        found = []
        for part in parts:
            place = os.path.normpath(os.path.join(place, part))
            if os.path.isfile(f"{place}.py") and not os.path.isfile(os.path.join(place, "__init__.py")):
                found.append(self.source(f"{place}.py"))
            elif os.path.isdir(place):
                found.append(self._package(place))
            else:
                return []
        return found

    def _package(self, folder: str) -> Source:
        opening = os.path.join(folder, "__init__.py")
        return self.source(opening if os.path.isfile(opening) else folder)

    def source(self, path: str) -> Source:
        key = os.path.abspath(path)
        if key not in self._sources:
            self._sources[key] = Source(path, ast.Module([], [])) if os.path.isdir(path) else read(path)
        return self._sources[key]


def _is_installed(name: str) -> bool:
    from importlib.machinery import PathFinder

    found = PathFinder.find_spec(name, [place for place in sys.path[1:] if place])
    return found is not None and found.origin is not None
