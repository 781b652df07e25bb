"""Kernels in machine code, against the same functions under CPython."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

from trueodds.solve import plan
from trueodds.solve.kernels import kernel
from trueodds.solve.kernels.assembly import NotAKernelError

LIMIT = 3
NUMBERS = [-(2**31), -7, -1, 0, 1, 6, 2**31], [-math.inf, -2.5, 0.0, 5e-324, 3.0, math.nan]


@pytest.fixture(autouse=True, params=[False, True], ids=["quick", "optimised"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(plan, "optimises_kernel", lambda _: request.param)


class Pair(NamedTuple):
    table: np.ndarray
    shift: int


def whole(a, b):
    return a + b, a - b, a * b, a // 4, a & b, a | b, a ^ b, ~a, -a, a << 3, a >> 2, abs(a), min(a, b), max(a, b), a / 8


def floating(a, b):
    return a + b, a - b, a * b, a / 3, -a, abs(a), min(a, b), max(a, b), a * 0.1 + b


def compared(a, b):
    return a < b, a <= b, a > b, a >= b, a == b, a != b, not a, 0 <= a < b, (a < b) | (b < 0), int(a < b), (a < b) + 1


def test_numbers():
    integers, floats = NUMBERS
    cases = [(whole, integers), (floating, floats), (compared, [*integers, *floats, True, False])]
    for function, numbers in cases:
        compiled = kernel(function)
        for a, b in product(numbers, repeat=2):
            assert repr(compiled(a, b)) == repr(function(a, b))


def noted(log, value):
    log[0] = 10 * log[0] + value
    return value


def lazily(log, a, b):
    if noted(log, a) and not noted(log, b):
        log[1] = 1
    elif noted(log, b) > 1 or noted(log, a) > 1:
        log[1] = noted(log, 7) if a else noted(log, 8)
    a, b = b, a
    return a - b


def first_above(row, least):
    for item in row:
        if item > least:
            return int(item), True
    return 0, False


def loops(pair, flags, out):
    table, written = pair.table, 0
    for row in reversed(range(1, len(table))):
        item, found = first_above(table[row][1:], pair.shift)
        if not found:
            continue
        for each in reversed(table[row][:LIMIT]):
            out[written] = item + int(each) + int(table[row - 1, 2])
            out[written] /= 2
            written += 1
        while True:
            flags[row] = not flags[row]
            if flags[row]:
                break
    for row in range(written, 0):
        out[row] = 0
    return written, len(out[4:2])


def test_only_the_branch_that_is_taken_runs():
    compiled = kernel(lazily)
    for a, b in product(range(3), repeat=2):
        found, expected = np.zeros((2, 2), np.int64)
        assert (compiled(found, a, b), found.tolist()) == (lazily(expected, a, b), expected.tolist())


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64])
def test_loops_over_arrays(dtype):
    table = np.random.default_rng(1).integers(-100, 100, (9, 4)).astype(dtype)
    results = []
    for function in (loops, kernel(loops)):
        flags, out = np.arange(9) % 4 == 0, np.zeros(30)
        results.append((function(Pair(table, 60), flags, out), flags.tolist(), out.tolist()))
    assert results[0] == results[1] and results[0][0][0] > 0


def changes_type(items):
    total = 0
    total += 0.5
    return total


def rebinds_an_array(items):
    items = items[1:]


def counts_from_the_end(items):
    return items[-1]


def divides_by_three(items):
    return items[0] // 3


def rounds(items):
    items[0] = 0.5


def allocates(items):
    return len([1, 2])


def chains_a_read(items):
    return 0 < len(items) < items[0]


@pytest.mark.parametrize(
    "function",
    [changes_type, rebinds_an_array, counts_from_the_end, divides_by_three, rounds, allocates, chains_a_read],
)
def test_code_outside_the_subset_is_refused(function):
    with pytest.raises(NotAKernelError):
        kernel(function)(np.arange(4))


@pytest.mark.parametrize("row", [np.arange(8)[::2], np.arange(4, dtype=np.uint64), np.arange(4).astype(">i4")])
def test_arrays_that_would_be_misread_are_refused(row):
    with pytest.raises(NotAKernelError):
        kernel(first_above)(row, 1)
