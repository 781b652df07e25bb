"""Logs that come with their own structure: JSON, JSON Lines and Python values."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from trueodds.errors import InputError
from trueodds.fields import fields_of, hashable
from trueodds.logs.reading.grid import SAMPLE_ROWS, Grid
from trueodds.logs.reading.numerals import is_number
from trueodds.logs.reading.words import COUNT_HEADINGS, HITS_HEADINGS, TRIES_HEADINGS, heading
from trueodds.results.sample import Sample

_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|(?:-?[\d.]+|true|false|null)\s*[,\]]))')
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_NEXT_LINE_IS_A_LIST = re.compile(r"\s*\[.*\][ \t\r]*\n\s*\[")
_SCALARS = frozenset({str, int, float, bool})


def looks_like_json(source: str, text: str) -> bool:
    return bool(_JSON_START.match(text)) or source.lower().endswith((".json", ".jsonl", ".ndjson"))


def json_grid(source: str, text: str) -> Grid:
    in_list = text.lstrip().startswith("[") and not _NEXT_LINE_IS_A_LIST.match(text)
    values = _json_values(source, text, in_list)
    first = list(islice(values, 2))
    if len(first) == 1 and not in_list and isinstance(first[0], dict):
        return values_grid(source, _unwrapped(source, first[0]))
    if first and isinstance(first[0], list):
        return Grid(source, enumerate(([*map(_cell, _listed(row))] for row in chain(first, values)), start=1))
    return values_grid(source, ("" if value is None else value for value in chain(first, values)))


def _listed(row: Any) -> list[Any]:
    return row if isinstance(row, list) else [row]


def _json_values(source: str, text: str, in_list: bool) -> Iterator[Any]:
    """The items of a list, or values that follow each other, one at a time: a million at once would fill memory."""
    decode = json.JSONDecoder().raw_decode
    place = text.index("[") + 1 if in_list else 0
    try:
        while (gap := _BETWEEN_VALUES.match(text, place)) and (place := gap.end()) < len(text):
            if in_list and text[place] == "]":
                if text[place + 1 :].strip():
                    raise json.JSONDecodeError("More follows the end of the list", text, place)
                return
            value, place = decode(text, place)
            yield value
        if in_list:
            raise json.JSONDecodeError("The list is never closed", text, place)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid JSON. {error}.", fix="Mend it there, or export it again.") from None


def _unwrapped(source: str, document: dict[str, Any]) -> Any:
    """The log inside an export such as {"player": ..., "runs": [...]}."""
    parts = {name: part for name, part in document.items() if isinstance(part, list | dict) and part}
    lists = {name: part for name, part in parts.items() if isinstance(part, list)}
    if not parts or (len(lists) == len(document) > 1 and len(set(map(len, lists.values()))) == 1):
        return document
    if len(lists or parts) > 1:
        raise InputError(
            f"{source} holds several logs: {', '.join(lists or parts)}.", fix="Save the one to be judged by itself."
        )
    (part,) = (lists or parts).values()
    return _unwrapped(source, part) if isinstance(part, dict) else part


def values_grid(source: str, values: Any) -> Grid:
    """Outcomes, records, a tally, a mapping of columns, or a NumPy or pandas object that holds one of these."""
    if isinstance(values, Sample):
        values = values.counts
    elif hasattr(values, "columns") and hasattr(values, "to_dict"):
        values = values.to_dict("records")
    elif hasattr(values, "tolist"):
        values = values.tolist()
    if isinstance(values, Mapping):
        return _mapping_grid(source, values)
    if not isinstance(values, Iterable) or isinstance(values, bytes):
        raise InputError(
            f"{values!r} is not a log.", fix="Give a file's path, a list of outcomes, or a dict of counts."
        )
    rest = iter(values)
    sample = list(islice(rest, SAMPLE_ROWS))
    names = list(dict.fromkeys(name for value in sample for name in fields_of(value)))
    if not names:
        return Grid(source, enumerate(((_outcome(value),) for value in chain(sample, rest)), start=1), headings=())
    return Grid(source, enumerate(_record_cells(source, chain(sample, rest), names), start=1), names)


def _record_cells(source: str, records: Iterable[Any], names: list[str]) -> Iterator[list[Any]]:
    for row, record in enumerate(records, start=1):
        fields = record if type(record) is dict else fields_of(record)
        if not fields and record not in ("", {}):
            raise InputError(f"{source}, row {row}: {record!r} has no fields, as the other rows do.")
        yield [cell if type(cell) in _SCALARS else _cell(cell) for cell in map(fields.get, names)]


def _mapping_grid(source: str, mapping: Mapping[Any, Any]) -> Grid:
    if mapping and all(isinstance(column, list | tuple) for column in mapping.values()):
        if len(set(map(len, mapping.values()))) > 1:
            raise InputError(f"The columns of {source} differ in length.")
        rows = ([*map(_cell, row)] for row in zip(*mapping.values(), strict=True))
        return Grid(source, enumerate(rows, start=1), [*map(str, mapping)])
    counts = [*map(_cell, mapping.values())]
    names = set(map(heading, mapping))
    if not all(map(is_number, counts)) or (names & (TRIES_HEADINGS | COUNT_HEADINGS) and names & HITS_HEADINGS):
        return Grid(source, iter([(1, counts)]), [*map(str, mapping)])
    return Grid(source, enumerate(zip(map(_outcome, mapping), counts, strict=True), start=1), ("outcome", "count"))


def _outcome(value: Any) -> Any:
    return hashable(value.item() if hasattr(value, "item") else value)


def _cell(value: Any) -> Any:
    return "" if value is None else _outcome(value)
