"""The JSON file that holds a strategy. Its keys are spelled out here, so that no renaming can change the format."""

from __future__ import annotations

import json
import os
from collections.abc import Hashable
from decimal import InvalidOperation
from fractions import Fraction
from pathlib import Path
from typing import Any

from trueodds.decision import Decision
from trueodds.errors import InputError, TooLargeError, abridged
from trueodds.fields import hashable
from trueodds.files import replacing
from trueodds.matching import position
from trueodds.results.portable import decoded, encoded, portable
from trueodds.results.rows import Row, Summary

MOST_MEGABYTES = 250

_FORMAT = "trueodds strategy"
_VERSION = 2
_SAVE_AGAIN = "Save it again with `trueodds best MODEL --save FILE`."
_KINDS = {str: "text", bool: "true or false", int: "a whole number", list: "a list", dict: "an object"}
#: The keys for the fields of a `Summary`, in their order. None stands for a number of any kind.
_HEADING: dict[str, Any] = {"model": str, "goal": str, "value": None, "optimal": bool, "bound": None}
_HEADING |= {"endless": bool, "states": int, "engine": str, "notes": list}
#: What version 2 adds. A strategy that needs none of it is written as version 1, which earlier releases read.
_ADDED = ("opponent", "per", "open ended", "ignored")


def write(path: Path, summary: Summary, rows: list[Row]) -> None:
    _require_names_to_differ(rows)
    lines = ",\n".join(json.dumps(_row_data(row)) for row in rows)
    text = f'{json.dumps(_summary_data(summary))[:-1]}, "rows": [\n{lines}\n]}}\n'
    _require_small(path, len(text))
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def read(path: Path) -> tuple[Summary, list[Row]]:
    data = _json(path)
    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise InputError(
            f"{path} is JSON, but not a saved strategy.", fix="Save one with `trueodds best MODEL --save FILE`."
        )
    version = data.get("version")
    if type(version) is int and version > _VERSION:
        raise InputError(
            f"{path} was saved by a newer trueodds, in version {version} of the format. This one reads {_VERSION}.",
            fix="Upgrade with `pip install --upgrade trueodds`, or save the strategy again with this one.",
        )
    place = "its heading"
    try:
        if _member(data, "version", int) < 1:
            raise ValueError(f"there is no version {version} of the format")
        summary, rows = _summary(data), []
        numbers: dict[object, int] = {}
        for number, row_data in enumerate(_member(data, "rows", list), 1):
            place = f"row {number}"
            rows.append(row := _row(row_data))
            earlier = numbers.setdefault(_situation(row), number)
            if rows[earlier - 1].choice != row.choice:
                raise ValueError(f"row {earlier} makes another choice in the same situation")
    except (ValueError, ArithmeticError, RecursionError) as error:
        cause = "a decimal is not a number" if isinstance(error, InvalidOperation) else abridged(str(error), 200)
        raise InputError(f"The strategy {path} is damaged in {place}: {cause}.", fix=_SAVE_AGAIN) from None
    return summary, rows


def _situation(row: Row) -> Hashable:
    """Equal for rows that a file cannot tell apart."""
    decision = Decision.of(row.name, row.options, row.seen)
    return row.name, portable(decision.options), frozenset(portable(decision.seen))


def _require_names_to_differ(rows: list[Row]) -> None:
    places: dict[Hashable, int] = {}
    for row in rows:
        place = position(row.options, row.choice)
        if places.setdefault(_situation(row), place) != place:
            raise InputError(
                f"The strategy cannot be saved: its choice at {row.name!r} tells apart two classes of one name.",
                fix="Give each class a name of its own.",
            )


def _json(path: Path) -> Any:
    try:
        with path.open("rb") as stream:
            _require_small(path, os.fstat(stream.fileno()).st_size)
            content = stream.read(MOST_MEGABYTES * 10**6 + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the strategy {path}: {getattr(error, 'strerror', error)}.") from None
    _require_small(path, len(content))
    try:
        return json.loads(content, object_pairs_hook=_each_name_once)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged or is not a strategy: it is not JSON ({error}).", fix=_SAVE_AGAIN
        ) from None


def _each_name_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError(f"a name is used twice among {abridged(', '.join(name for name, _ in pairs))}")
    return members


def _require_small(path: Path, size: int) -> None:
    if size > MOST_MEGABYTES * 10**6:
        raise TooLargeError(
            f"The strategy {path} is larger than {MOST_MEGABYTES} MB, the most that is saved or read.",
            fix="Show the player less, or use the strategy without saving it: --best.",
        )


def _summary_data(summary: Summary) -> dict[str, Any]:
    heading = {key: (kind or encoded)(value) for (key, kind), value in zip(_HEADING.items(), summary, strict=False)}
    added = dict(zip(_ADDED, summary[len(_HEADING) :], strict=True))
    if not any(added.values()):
        return {"format": _FORMAT, "version": 1, **heading}
    return {"format": _FORMAT, "version": _VERSION, **heading, **added}


def _summary(data: dict[str, Any]) -> Summary:
    members: list[Any] = [
        _member(data, key, kind) if kind else _number(_member(data, key), f"the {key}")
        for key, kind in _HEADING.items()
    ]
    if data["version"] > 1:
        per = None if _member(data, "per") is None else _member(data, "per", str)
        members += [_names(data, "opponent"), per, _member(data, "open ended", bool), _names(data, "ignored")]
    summary = Summary(*members)
    if summary.goal not in ("max", "min"):
        raise ValueError(f"the goal {summary.goal!r} is neither max nor min")
    return summary._replace(notes=tuple(map(str, summary.notes)))


def _names(data: dict[str, Any], key: str) -> tuple[str, ...]:
    if not all(type(name) is str for name in _member(data, key, list)):
        raise ValueError(f"{key!r} is not a list of names")
    return tuple(data[key])


def _row_data(row: Row) -> dict[str, Any]:
    """What the first release did not write has keys of its own, which that release ignores."""
    plain, with_classes = _values_data(row, classes=False), _values_data(row, classes=True)
    costs = [encoded(row.costs[option]) for option in row.options]
    data = {"decision": row.name, **plain, "costs": costs, "reached": bool(row.reached)}
    if not row.settled:
        data["settled"] = False
    if with_classes != plain:
        data["with classes"] = with_classes
    if (place := position(row.options, row.choice)) != with_classes["options"].index(with_classes["choice"]):
        data["place"] = place
    return data


def _values_data(row: Row, *, classes: bool) -> dict[str, Any]:
    held = Decision.of(row.name, row.options, row.seen)
    options = [encoded(option, classes=classes) for option in held.options]
    seen = {name: encoded(value, classes=classes) for name, value in held.seen}
    return {"seen": seen, "choice": options[position(row.options, row.choice)], "options": options}


def _row(data: Any) -> Row:
    if not isinstance(data, dict):
        raise ValueError("it is not an object")
    values = _member(data, "with classes", dict) if "with classes" in data else data
    options = tuple(map(_held, _member(values, "options", list)))
    choice = _held(_member(values, "choice"))
    if not (places := [place for place, option in enumerate(options) if option == choice]):
        raise ValueError(f"the choice {values['choice']!r} is not among its options")
    if (place := _member(data, "place", int) if "place" in data else places[0]) not in places:
        raise ValueError(f"the choice is not at place {place} of its options")
    costs = [_number(cost, "a cost") for cost in _member(data, "costs", list)]
    if len(costs) != len(options):
        raise ValueError("it does not have one cost for each option")
    seen = {name: _held(value) for name, value in _member(values, "seen", dict).items()}
    return Row(
        _member(data, "decision", str),
        options,
        seen,
        options[place],
        dict(zip(options, costs, strict=True)),
        _member(data, "reached", bool),
        "settled" not in data or _member(data, "settled", bool),
    )


def _held(data: Any) -> Any:
    return hashable(decoded(data), strictly=True)


def _member(data: dict[str, Any], name: str, kind: type | None = None) -> Any:
    if name not in data:
        raise ValueError(f"{name!r} is missing")
    if kind is not None and type(data[name]) is not kind:
        raise ValueError(f"{name!r} is not {_KINDS[kind]}")
    return data[name]


def _number(data: Any, what: str) -> Fraction | float:
    number = decoded(data)
    if type(number) is int:
        return Fraction(number)
    if not isinstance(number, Fraction | float) or number != number:
        raise ValueError(f"{what} is not a number")
    return number
