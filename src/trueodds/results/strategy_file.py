"""The JSON file that holds a strategy."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from trueodds.decision import Decision
from trueodds.errors import InputError
from trueodds.results.portable import decoded, encoded
from trueodds.results.rows import Row, Summary
from trueodds.solve.outcomes import is_number

_FORMAT = "trueodds strategy"
_VERSION = 1
_SAVE_AGAIN = "Save it again with `trueodds best MODEL --save FILE`."


def write(path: Path, summary: Summary, rows: list[Row]) -> None:
    head = {"format": _FORMAT, "version": _VERSION} | {
        name: encoded(value) for name, value in summary._asdict().items()
    }
    lines = ",\n".join(json.dumps(_row_data(row)) for row in rows)
    text = f'{json.dumps(head)[:-1]}, "rows": [\n{lines}\n]}}\n'
    # Written beside its place and then moved, so that a failure leaves an older file whole.
    draft = path.parent / f".{path.name}.{os.getpid()}.draft"
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        if draft.is_file():
            draft.unlink()
        raise InputError(f"Cannot write the strategy to {path}: {error.strerror}.") from None


def read(path: Path) -> tuple[Summary, list[Row]]:
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the strategy {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged or is not a strategy: it is not JSON ({error}).", fix=_SAVE_AGAIN
        ) from None
    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise InputError(
            f"{path} is JSON, but not a saved strategy.", fix="Save one with `trueodds best MODEL --save FILE`."
        )
    if data.get("version") != _VERSION:
        raise InputError(
            f"{path} is in version {data.get('version')!r} of the format, and this trueodds reads version {_VERSION}.",
            fix=_SAVE_AGAIN,
        )
    place = "its heading"
    try:
        summary, rows = _summary(data), []
        for number, row in enumerate(data["rows"], 1):
            place = f"row {number}"
            rows.append(_row(row))
    except (KeyError, ValueError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"The strategy {path} is damaged in {place}: {cause}.", fix=_SAVE_AGAIN) from None
    return summary, rows


def _row_data(row: Row) -> dict[str, Any]:
    return {
        "decision": row.name,
        "seen": {name: encoded(value) for name, value in row.seen.items()},
        "choice": encoded(row.choice),
        "options": encoded(row.options),
        "costs": [encoded(row.costs[option]) for option in row.options],
        "reached": row.reached,
    }


def _summary(data: dict[str, Any]) -> Summary:
    summary = Summary(*(decoded(data[name]) for name in Summary._fields))
    if summary.goal not in ("max", "min"):
        raise ValueError(f"the goal {summary.goal!r} is neither max nor min")
    if not is_number(summary.value) or not is_number(summary.bound):
        raise ValueError("the value or the bound is not a number")
    return summary._replace(notes=tuple(map(str, summary.notes)))


def _row(data: dict[str, Any]) -> Row:
    options, choice = tuple(decoded(data["options"])), decoded(data["choice"])
    if choice not in options:
        raise ValueError(f"the choice {choice!r} is not among its options")
    if len(costs := decoded(data["costs"])) != len(options) or not all(map(is_number, costs)):
        raise ValueError("it does not have one cost for each option")
    seen = tuple((name, decoded(value)) for name, value in data["seen"].items())
    return Row(
        Decision(str(data["decision"]), options, seen),
        choice,
        dict(zip(options, costs, strict=True)),
        bool(data["reached"]),
    )
