"""The files that hold a model, coloured for reading."""

from __future__ import annotations

import inspect
import linecache
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Number, String, is_token_subtype

from trueodds import games
from trueodds.present.values import printable

_CLASSES = {Comment: "comment", Keyword: "keyword", Number: "number", String: "string"}


class SourceFile(NamedTuple):
    #: Without its folder, which is no business of a page's readers.
    name: str
    #: Pieces of text, each with its class or none.
    tokens: list[tuple[str, str]]


def source_files(model: Callable[..., Any]) -> list[SourceFile]:
    """The model's own file, and then those beside it from which it imports functions."""
    functions = [function for function in [inspect.unwrap(model)] if inspect.isfunction(function)]
    files: list[Path] = []
    for function in functions:
        path = Path(function.__code__.co_filename)
        if path in files or (files and not _belongs_with(path, files[0])):
            continue
        files.append(path)
        values = list(function.__globals__.values())
        values += [member for value in values if inspect.ismodule(value) for member in vars(value).values()]
        functions += filter(inspect.isfunction, values)
    texts = {path: "".join(linecache.getlines(str(path))) for path in files}
    return [SourceFile(printable(path.name), _tokens(text)) for path, text in texts.items() if text]


def _belongs_with(path: Path, first: Path) -> bool:
    built_ins = Path(games.__file__).parent
    if first.is_relative_to(built_ins):
        return path.is_relative_to(built_ins)
    return path.resolve().parent == first.resolve().parent


def _tokens(text: str) -> list[tuple[str, str]]:
    safe = "\n".join(printable(line.expandtabs()) for line in text.split("\n"))
    return [
        (piece, next((name for kind, name in _CLASSES.items() if is_token_subtype(token, kind)), ""))
        for token, piece in PythonLexer().get_tokens(safe)
    ]
