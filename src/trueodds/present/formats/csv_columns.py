"""Writes columns of numbers as text, a whole array at a time.

A column's text is a matrix of bytes with a row for each number. A byte of 0 is no character.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from trueodds.solve.scaled import DIGITS, Scaled

#: As in `numbers.decimal`, a smaller number is written with an exponent.
_MOST_ZEROS = 6


def joined(columns: Sequence[str | Scaled | Any], rows: int) -> str:
    """A column is text that every row has, positive numbers, or an array of whole numbers."""
    parts = []
    for column, end in zip(columns, [*"," * (len(columns) - 1), "\n"], strict=True):
        if not isinstance(column, str):
            parts += _decimals(column) if isinstance(column, Scaled) else _whole(column)
        text = np.frombuffer((column + end if isinstance(column, str) else end).encode(), np.uint8)
        parts.append(np.broadcast_to(text, (rows, len(text))))
    return np.hstack(parts).tobytes().translate(None, b"\0").decode()[:-1]


def _mark(character: str, where: Any) -> Any:
    return where.reshape(len(where), -1) * np.uint8(ord(character))


def _digits(numbers: Any, count: int) -> Any:
    digits = np.empty((len(numbers), count), np.uint8)
    for place in reversed(range(count)):
        numbers, digits[:, place] = (tens := numbers // 10), numbers - 10 * tens
    return digits


def _whole(numbers: Any) -> list[Any]:
    digits = _digits(abs(numbers), len(str(abs(numbers).max())))
    shown = np.logical_or.accumulate(digits, axis=1)
    shown[:, -1] = True
    return [_mark("-", numbers < 0), (digits + ord("0")) * shown]


def _decimals(numbers: Scaled) -> list[Any]:
    leading, powers = numbers.scientific()
    has_exponent = (powers < -_MOST_ZEROS) | (powers >= DIGITS)
    # The place of the digit that the point follows.
    units, places = np.where(has_exponent, 0, powers).astype(np.int8)[:, None], np.arange(DIGITS, dtype=np.int8)
    digits = _digits(leading, DIGITS)
    last = DIGITS - 1 - (digits[:, ::-1] > 0).argmax(axis=1).astype(np.int8)[:, None]
    body = np.empty((len(digits), 2 * DIGITS), np.uint8)
    body[:, ::2] = (digits + ord("0")) * (places <= np.maximum(last, units))
    body[:, 1::2] = _mark(".", (places == units) & (units < last))
    before = [_mark("0", units < 0), _mark(".", units < 0), _mark("0", places[1:_MOST_ZEROS] < -units)]
    return [*before, body, _mark("e", has_exponent), *(part * has_exponent[:, None] for part in _whole(powers))]
