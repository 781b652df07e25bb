"""Text with separators: CSV, TSV, tables lined up with spaces, and bare lists."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import chain, islice

from trueodds.errors import InputError, abridged
from trueodds.logs.reading.grid import MOST_MEGABYTES_IN_A_ROW, STRETCH, Stretch, stretches, too_large
from trueodds.logs.reading.numerals import counts_up, is_value
from trueodds.logs.reading.options import LogFormat, OpenQuestionError
from trueodds.logs.reading.words import COMMENT, SUMMARY_LABEL, plain, yes_or_no

#: A character that no log holds, so that each line is one cell.
_NONE = "\x1f"
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "none": _NONE}
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?\s', re.IGNORECASE)
_LINE_END = re.compile(r"[\r\n]")
#: The separator is told from the start of each line.
_GLANCE = 4_000


def delimited_rows(source: str, text: str, options: LogFormat, labels: Collection[str]) -> Iterator[Stretch]:
    longest = MOST_MEGABYTES_IN_A_ROW * 10**6
    if any(not _LINE_END.search(text, at, at + longest) for at in range(0, len(text) - longest, 10**5)):
        raise too_large(source, f"{MOST_MEGABYTES_IN_A_ROW} MB in one row", "Give each observation a row of its own.")
    rest = io.TextIOWrapper(io.BytesIO(text.replace("\r\r\n", "\n").encode(errors="replace")), "utf-8", newline="")
    start = [*islice(rest, STRETCH)]
    lines = [line[:_GLANCE].strip("\r\n ") for line in start if line.strip() and not COMMENT.match(line)]
    declared, given = _DECLARED.match(text), _NAMED.get(options.separator or "", options.separator)
    mark = given or (declared[1] if declared else _separator(source, lines, labels))
    if not (given or labels or options.hit or options.column) and _hides_numbers(lines[len(lines) // 2 :], mark):
        answers = [{"separator": "space"}, {"separator": {"\t": "tab", _NONE: "none"}.get(mark, mark)}]
        raise OpenQuestionError(f"{source}: is {abridged(lines[-1])!r} a row of words and numbers?", answers)
    if len(mark) != 1 or mark in '"\r\n':
        raise InputError(f"--separator cannot be {mark!r}.", fix="Give one character, tab, space or none.")
    rows = _rows(source, chain(start, rest), mark)
    return map(_a_row_for_each_cell, rows) if _is_bare_list(_split(lines, mark)) else rows


def _a_row_for_each_cell(stretch: Stretch) -> Stretch:
    rows = [(row, cells) for row, cells in zip(*stretch, strict=True) if cells and not COMMENT.match(cells[0])]
    return [row for row, cells in rows for _ in cells], [[cell] for _, cells in rows for cell in cells]


def _rows(source: str, lines: Iterator[str], separator: str) -> Iterator[Stretch]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from stretches(reader)
    except csv.Error as error:
        fix = "Look there, or above it, for a quotation mark that is never closed."
        fix += " If the log is JSON, remove any text that stands before it."
        raise InputError(f"{source}, line {reader.line_num}: {error}.", fix=fix) from None


def _split(lines: list[str], separator: str) -> list[list[str]]:
    return [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in lines]


def _separator(source: str, lines: list[str], labels: Collection[str]) -> str:
    if 2 * sum(plain(line) in labels for line in lines) >= len(lines):
        return _NONE
    # A first line such as "Total kills,Total drops" is no summary.
    titled = [line for line in lines[:1] if not re.search(r"\d", line)]
    words = [line for line in lines if line in titled or not (is_value(line) or SUMMARY_LABEL.match(line))]
    if not words and (doubtful := next((line for line in lines if re.search(r"\d[, ]\d", line)), None)):
        answers = [{"separator": "none"}, {"separator": "," if "," in doubtful else "space"}]
        raise OpenQuestionError(f"{source}: is {doubtful!r} one number, or several?", answers)
    # One column of numbers such as 4,0 or 1,234 stands under a heading that has no comma.
    headed = lines[0] in words and not re.search(r"[\t;|,]", words[-1]) and len(set(words)) < len(lines) / 2 + 1
    scores = {_NONE: (headed and is_value(lines[-1 - (len(lines) > 2)]), True, True)}
    for mark in "\t;|, ":
        rows = _split(lines, mark)
        # The later lines are the ones that titles cannot reach.
        later = rows[len(rows) // 2 :]
        split, numbers = [len(cells) > 1 for cells in later], [any(map(is_value, cells)) for cells in later]
        if mark == " " and not all(map(is_value, rows[0])) and not (all(numbers) and len({it[0] for it in rows}) > 1):
            continue
        if 2 * sum(split) >= len(split) or (len(rows[0]) > 1 and any(split)):
            scores[mark] = (True, any(numbers) and mark != " ", len(set(map(len, rows))) == 1)
    return max(scores, key=scores.__getitem__)


def _hides_numbers(lines: list[str], mark: str) -> bool:
    """Are they such as `Run 1: 17`, with nothing to read in any cell, and a number between spaces in each?"""
    if any(is_value(cell) or yes_or_no(cell) is not None for cell in chain(*_split(lines, mark))):
        return False
    return bool(lines) and all(any(map(is_value, line.split())) for line in lines)


def _is_bare_list(rows: list[list[str]]) -> bool:
    """One line of values, or lines of numbers too uneven or too wide to be columns."""
    widths, cells = set(map(len, rows)), [cell for row in rows for cell in row if cell.strip()]
    if len(rows) == 1:
        return all(map(is_value, cells[:2])) or len(set(cells)) < len(cells)
    return (len(widths) > 1 or max(widths, default=0) > 6) and all(map(is_value, cells)) and not counts_up(rows[0])
