"""Logs that come with their own structure: JSON, JSON Lines and Python values."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice, repeat
from operator import eq
from typing import Any

from trueodds.errors import InputError, nearest_names
from trueodds.fields import fields_of, hashable
from trueodds.logs.reading import grid
from trueodds.logs.reading.numerals import is_number, whole_number
from trueodds.logs.reading.options import LogFormat, OpenQuestionError
from trueodds.logs.reading.table import Table, columns_of
from trueodds.logs.reading.words import COUNT_HEADINGS, HITS_HEADINGS, TRIES_HEADINGS, heading, plain
from trueodds.results.sample import Sample

#: Between two values there may be comments, and the fences of a block that was pasted from Markdown.
_ASIDE = r"(?:#|//|```|~~~)[^\r\n]*+"
_GAP = re.compile(rf"(?:[\s,]++|{_ASIDE})*+")
JSON_START = re.compile(
    rf"(?:\s++|{_ASIDE})*+" + r'(?:\{\s*+["}]|\[\s*+(?:[\[\]{"]|(?:-?[\d.]++|true|false|null)\s*+[,\]]))'
)
_PIECE = 2**14
_SCALARS = frozenset({str, int, float, bool})
#: Looking for a name that is used twice is slow, and a file that was typed by hand is short.
_TYPED_BY_HAND = 10**6


def json_values(source: str, text: str) -> Iterator[Any]:
    """The one document that the text is, or each of its JSON Lines."""
    if sum(map(text.count, ",[{")) > grid.MOST_JSON_VALUES:
        raise grid.too_large(source, f"{grid.MOST_JSON_VALUES:,} JSON values")
    by_hand = len(text) < _TYPED_BY_HAND
    decode = json.JSONDecoder(object_pairs_hook=_each_name_once if by_hand else None).raw_decode
    place = 0
    # Many lines at once are much quicker than each alone. Where they are not a value each, they do not parse.
    with suppress(ValueError, RecursionError):
        while not by_hand and (end := text.rfind("\n", place, place + _PIECE)) > place:
            yield from json.loads("[" + text[place:end].replace("\n", ",") + "]")
            place = end + 1
    try:
        while (gap := _GAP.match(text, place)) and gap.end() < len(text):
            value, place = decode(text, gap.end())
            yield value
    except RecursionError:
        raise grid.too_deep(source) from None
    except ValueError as error:
        raise InputError(f"{source} is not valid JSON. {error}.", fix="Mend it there, or export it again.") from None


def _each_name_once(members: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(members)) < len(members):
        raise ValueError(f"The name {Counter(name for name, _ in members).most_common(1)[0][0]!r} is used twice")
    return found


def log_within(source: str, document: Any, options: LogFormat) -> tuple[str, Any]:
    """The log inside an export such as {"player": ..., "runs": [...]}, and its name."""
    parts, sheet = dict(_parts(source, document, (), options.hit)), options.sheet
    parts = {path: part for path, part in parts.items() if isinstance(part, list)} or parts
    if sheet is not None and sheet not in parts:
        raise InputError(f"{source} has no list {sheet!r}.", fix=nearest_names(sheet, parts))
    if sheet is None and len(parts) > 1:
        raise OpenQuestionError(f"{source} holds several logs: {', '.join(parts)}.", ({"sheet": it} for it in parts))
    path = sheet or next(iter(parts), "")
    return path.rpartition(".")[2], parts.get(path, [])


def _parts(source: str, value: Any, path: tuple[str, ...], hit: str | None) -> Iterator[tuple[str, Any]]:
    if len(path) > grid.DEEPEST:
        raise grid.too_deep(source)
    members = value if isinstance(value, dict) else {}
    inner = {name: part for name, part in members.items() if isinstance(part, list | dict) and part}
    alike = len(inner) == len(members) > 1 and len({(type(part), len(part)) for part in inner.values()}) == 1
    if alike and all(isinstance(part, dict) for part in inner.values()) and len(inner) > 2:
        yield ".".join(path), [{"key": name} | part for name, part in members.items()]
    elif not inner or (alike and all(type(part) is list and type(part[0]) is not dict for part in inner.values())):
        yield ".".join(path), {name: part for name, part in members.items() if part not in ([], {})} or value
    else:
        for name, part in inner.items():
            yield from _parts(source, part, (*path, name), hit)
            # In {"kills": 500, "drops": {"Pet": 2, "Herb": 90}}, the tries are the kills and not the sum of the drops.
            counts = {plain(it): whole_number(n) or 0 for it, n in part.items()} if hit and type(part) is dict else {}
            beside = [whole_number(it) or 0 for it in members.values()] if plain(hit) in counts else []
            if beside and max(beside) >= max(1, counts[plain(hit)]) and sum(counts.values()) not in beside:
                yield ".".join((*path, "all")), value


def values_table(source: str, values: Any, title: str = "") -> Table:
    """Outcomes, records, a tally, a mapping of columns, or a NumPy or pandas object that holds one of these."""
    if isinstance(values, Sample):
        values = values.counts
    elif hasattr(values, "reset_index") and (any(values.index.names) or (values.ndim == 1 and values.name == "count")):
        # What pandas' groupby() and value_counts() give has the outcomes in its index.
        values = values.reset_index(allow_duplicates=True)
    if hasattr(values, "columns") and hasattr(values, "to_dict"):
        values = values.to_dict("list")
    elif hasattr(values, "tolist"):
        values = values.tolist()
    if isinstance(values, Mapping):
        return _mapping_table(source, values)
    if not isinstance(values, Iterable) or isinstance(values, bytes):
        raise InputError(
            f"{values!r} is not a log.", fix="Give a file's path, a list of outcomes, or a dict of counts."
        )
    found: dict[str, list[Any]] = {}
    rest, rows = iter(values), 0
    while stretch := [*islice(rest, grid.STRETCH)]:
        for name, cells in _columns(source, stretch, "", 0):
            column = found.setdefault(name, [])
            column += chain(repeat("", rows - len(column)), cells)
        grid.require_within_limits(source, rows := rows + len(stretch), len(found))
    if len(found) > 1 and (stray := next(filter(None, found.get("", ())), None)):
        raise InputError(f"{source}: {stray!r} has no fields, as the other rows do.")
    filled = (column + [""] * (rows - len(column)) for column in found.values())
    return Table(source, columns_of([name or title for name in found], filled), range(1, rows + 1), structured=True)


def _mapping_table(source: str, mapping: Mapping[Any, Any]) -> Table:
    cells, names = [cell_of(source, cell) for cell in mapping.values()], set(map(heading, mapping))
    if cells and all(isinstance(cell, tuple | range) for cell in cells):
        if len(set(map(len, cells))) > 1:
            raise InputError(f"The columns of {source} differ in length.")
        return values_table(source, (dict(zip(mapping, row, strict=True)) for row in zip(*cells, strict=True)))
    if not all(map(is_number, cells)) or (names & (TRIES_HEADINGS | COUNT_HEADINGS) and names & HITS_HEADINGS):
        return values_table(source, [dict(mapping)])
    tally = columns_of(["outcome", "count"], [[*map(hashable, mapping)], cells])
    return Table(source, tally, range(1, len(cells) + 1), structured=True)


def _columns(source: str, cells: list[Any], name: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    """A field of a nested record becomes a column such as `drops.name`, with a tuple where the records are listed."""
    kinds = set(map(type, cells))
    if kinds <= _SCALARS and (float not in kinds or all(map(eq, cells, cells))):
        yield name, cells
        return
    if depth > grid.DEEPEST:
        raise grid.too_deep(source)
    records = cells if kinds == {dict} else [*map(_record, cells)]
    for field in dict.fromkeys(chain.from_iterable(records)):
        inner = [*map(dict.get, records, repeat(field), repeat(""))]
        yield from _columns(source, inner, f"{name}.{field}" if name else str(field), depth + 1)
    if name and dict in kinds and all(type(count) is int for record in records for count in record.values()):
        # Such as {"Bones": 1, "Coins": 300}, which lists what dropped.
        yield name, [tuple(item for item, count in record.items() if count) for record in records]
    elif not all(records) and (not any(records) or any(c for c, r in zip(cells, records, strict=True) if not r)):
        yield (
            name,
            ["" if record else cell_of(source, cell, depth) for cell, record in zip(cells, records, strict=True)],
        )


def _record(cell: Any) -> dict[str, Any]:
    if type(cell) is list and cell and all(type(item) is dict for item in cell):
        return {field: [item.get(field, "") for item in cell] for field in dict.fromkeys(chain.from_iterable(cell))}
    return {} if type(cell) in _SCALARS else fields_of(cell)


def cell_of(source: str, value: Any, depth: int = 0) -> Any:
    if depth > grid.DEEPEST:
        raise grid.too_deep(source)
    if value is None:
        return "" if depth else None
    value = value.tolist() if hasattr(value, "tolist") else value
    if type(value) in (list, tuple):
        return tuple(item if type(item) is str else cell_of(source, item, depth + 1) for item in value)
    # No two NaNs are equal, so each would count as a different observation.
    return "nan" if isinstance(value, float) and value != value else hashable(value)
