"""The formats in which an answer can be written. Each module's `lines` yields it piece by piece."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from trueodds.errors import InputError
from trueodds.files import replacing
from trueodds.present.answer import Answer
from trueodds.present.grid import Style

FORMATS = ("text", "json", "csv", "markdown", "mediawiki", "discord")
_SUFFIXES = {".txt": "text", ".md": "markdown", ".wiki": "mediawiki"} | {f".{name}": name for name in FORMATS[1:]}


def lines(answer: Answer, format: str, style: Style) -> Iterator[str]:
    written: Iterator[str] = import_module(f"{__name__}.{format}").lines(answer, style)
    return written


def format_of(path: Path) -> str:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"The name {path} does not say which format to write.",
            fix=f"End it in one of {', '.join(_SUFFIXES)}, or give --format.",
        )
    return _SUFFIXES[path.suffix.lower()]


def save(answer: Answer, path: Path, format: str, style: Style) -> None:
    # Without the byte-order mark, Excel reads a CSV file in the local code page.
    encoding = "utf-8-sig" if format == "csv" else "utf-8"
    with replacing(path) as draft, draft.open("w", encoding=encoding, errors="backslashreplace") as file:
        file.writelines(f"{line}\n" for line in lines(answer, format, style))
