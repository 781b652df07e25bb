"""Opens a log: a file of any supported kind, standard input, two numbers, or Python values."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from trueodds.errors import InputError, nearest_names
from trueodds.logs.reading.delimited import delimited_grid
from trueodds.logs.reading.grid import MOST_ROWS, Grid, Row, too_large
from trueodds.logs.reading.numerals import ratio
from trueodds.logs.reading.options import LogFormat
from trueodds.logs.reading.records import json_grid, looks_like_json, values_grid

MOST_MEGABYTES = 100
#: Workbooks are compressed, and are unpacked whole.
MOST_WORKBOOK_MEGABYTES = 25

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251", "cp932", "gb18030"]


def open_grid(observed: Any, options: LogFormat, labels: Collection[str]) -> Grid:
    if isinstance(observed, io.IOBase):
        return _stream_grid(str(getattr(observed, "name", "the log")), observed, options, labels)
    if not isinstance(observed, str | os.PathLike):
        return replace(values_grid("the log", observed), structured=True)
    name = os.fspath(observed)
    if name == "-":
        return _stream_grid("standard input", sys.stdin.buffer, options, labels)
    if not os.path.exists(name) and (numbers := ratio(name)):
        # Both are counts, so a mark before three digits groups thousands.
        counts = [re.sub(r"[.,](?=\d{3}\b)", "", part) for part in numbers]
        return Grid(name, iter([(1, counts)]), ("hits", "tries"))
    try:
        if Path(name).stat().st_size > MOST_MEGABYTES * 10**6:
            raise too_large(name, f"{MOST_MEGABYTES} MB")
        with open(name, "rb") as stream:
            return _stream_grid(name, stream, options, labels)
    except OSError as error:
        raise InputError(
            f"The log {name} cannot be read: {error.strerror}.",
            fix="Give a file, - for standard input, or hits and tries such as 211/305.",
        ) from None


def _stream_grid(source: str, stream: Any, options: LogFormat, labels: Collection[str]) -> Grid:
    data = stream.read(MOST_MEGABYTES * 10**6 + 1)
    if isinstance(data, str):
        data, options = data.encode(errors="replace"), replace(options, encoding="utf-8")
    if len(data) > MOST_MEGABYTES * 10**6:
        raise too_large(source, f"{MOST_MEGABYTES} MB")
    if data.startswith(_WORKBOOK_SIGNATURES):
        return Grid(source, _sheet_rows(source, data, options.sheet))
    if max(data.count(b"\n"), data.count(b"\r")) > MOST_ROWS:
        raise too_large(source, f"{MOST_ROWS:,} rows")
    text = _decode(source, data, options.encoding).lstrip("\ufeff")
    if looks_like_json(source, text):
        return json_grid(source, text)
    return delimited_grid(source, text, options.separator, labels)


def _decode(source: str, data: bytes, encoding: str | None) -> str:
    if encoding is not None:
        try:
            return data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{source} cannot be read as {encoding}: {error}.") from None
    if b"\0" not in data:
        with suppress(UnicodeError):
            return data.decode()
    from charset_normalizer import from_bytes

    # Rows of numbers and ticks look like noise to the library, hence the threshold.
    readings = [match for match in from_bytes(data, cp_isolation=_ENCODINGS, threshold=100) if "\0" not in str(match)]
    text = next(iter(readings), None)
    if text is None:
        raise InputError(
            f"{source} is neither text nor a spreadsheet.",
            fix="Save it as CSV, xlsx, ods or JSON, or name its encoding with --encoding.",
        )
    return str(text)


def _sheet_rows(source: str, data: bytes, wanted: str | None) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    if len(data) > MOST_WORKBOOK_MEGABYTES * 10**6:
        raise too_large(source, f"{MOST_WORKBOOK_MEGABYTES} MB as a workbook")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [name for name in book.sheet_names if wanted is None or name.casefold() == wanted.casefold()]
        sheets = {name: sheet for name in names if (sheet := book.get_sheet_by_name(name)).height}
    except CalamineError as error:
        raise InputError(f"{source} cannot be read as a spreadsheet: {error}.", fix="Save it as CSV.") from None
    if wanted is not None and not names:
        raise InputError(f"{source} has no sheet {wanted!r}.", fix=nearest_names(wanted, book.sheet_names))
    if len(sheets) > 1:
        raise InputError(f"{source} has several sheets: {', '.join(sheets)}.", fix="Name the log's with --sheet.")
    for sheet in sheets.values():
        yield from enumerate(sheet.iter_rows(), start=1)
