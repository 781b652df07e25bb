"""Long tables are worked out and written in columns. The closed forms here are in 50-digit decimals."""

import csv
import random
from decimal import MIN_EMIN, Context, Decimal, localcontext
from math import comb

import numpy as np
import pytest
from studies import study

from trueodds import table
from trueodds.present.formats import lines
from trueodds.present.formats.csv_columns import joined
from trueodds.present.grid import Style
from trueodds.present.lookup_table import table_answer
from trueodds.results.numbers import as_decimal
from trueodds.solve.scaled import Scaled

PRECISE = Context(prec=50, Emin=MIN_EMIN)


def third_hit(one_in=10):
    tries = hits = 0
    while hits < 3:
        tries += 1
        hits += random.randrange(one_in) == 0
    return tries


def third_hit_row(tries, one_in=10):
    hit = Decimal(1) / one_in
    beyond = sum(comb(tries, hits) * hit**hits * (1 - hit) ** (tries - hits) for hits in range(3))
    return comb(tries - 1, 2) * hit**3 * (1 - hit) ** (tries - 3), 1 - beyond, beyond


def quick_or_slow():
    """Even totals fade far sooner than odd ones, none is -9, and a third of the games never end."""
    total, way = -10, random.randrange(3)
    while way == 0:
        pass
    total += 3 * (way == 2)
    while random.randrange(2 if way == 1 else 1000):
        total += 2
    return total


def quick_or_slow_row(total):
    half, slow = Decimal("0.5"), Decimal("0.999")
    quick_steps, slow_steps = (total + 10) // 2, (total + 7) // 2
    beyond = (half ** (quick_steps + 1) + slow ** max(slow_steps + 1, 0)) / 3
    return (slow**slow_steps / 1000 if total % 2 else half ** (quick_steps + 1)) / 3, Decimal(2) / 3 - beyond, beyond


def assert_close(found, right):
    assert all(abs(Decimal(one) / other - 1) < Decimal("1e-10") for one, other in zip(found, right, strict=True))


@pytest.mark.parametrize(
    ("model", "formula", "outcomes"),
    [(third_hit, third_hit_row, [*range(3, 20_001)]), (quick_or_slow, quick_or_slow_row, [-10, *range(-8, 20_001)])],
)
def test_each_row_is_right_in_python_and_in_csv(model, formula, outcomes):
    long = table(model, up_to=20_000)
    assert long.in_columns() is not None
    rows = list(long)
    written = list(
        csv.DictReader("\n".join(lines(table_answer([study(model)], up_to=20_000), "csv", Style())).split("\n"))
    )
    assert [row.outcome for row in rows] == [int(line["outcome"]) for line in written] == outcomes
    with localcontext(PRECISE):
        for place in [*range(20), *range(4085, 4105), *range(0, len(rows), 97), -1]:
            (outcome, *chances), line = rows[place], written[place]
            right = formula(outcome)
            assert_close(map(as_decimal, chances), right)
            keys = "chance", "cumulative", "beyond", "chance_one_in"
            assert_close([line[key] for key in keys], [*right, 1 / right[0]])
            assert Decimal(line["cumulative"]) < 1
            assert line["chance_kind"] == "float"


def test_a_table_may_start_and_end_millions_of_rows_out():
    rows = list(table(third_hit, {"one_in": 700_000}, start=3_000_000, up_to=3_020_000))
    assert len(rows) == 20_001
    with localcontext(PRECISE):
        for outcome, *chances in rows[::4000]:
            assert_close(map(as_decimal, chances), third_hit_row(outcome, 700_000))


def test_numbers_are_written_plainly():
    numbers = [
        0.1,
        1,
        10,
        1200,
        28.25,
        0.000_001_5,
        1e-7,
        2 / 3,
        99_999_999_999_999,
        1e14,
        1.5e300,
        0.999_999_999_999_999,
    ]
    wholes = np.array([0, -1, 10, -305, *range(8)])
    text = joined(['"é,"', wholes, "", Scaled.of(np.array(numbers))], len(numbers))
    rows = list(csv.reader(text.split("\n")))
    assert [row[:3] for row in rows] == [["é,", str(whole), ""] for whole in wholes]
    assert " ".join(row[3] for row in rows) == (
        "0.1 1 10 1200 28.25 0.0000015 1e-7 0.66666666666667 99999999999999 1e14 1.5e300 1"
    )


def test_any_exponent_keeps_its_digits():
    generator = np.random.default_rng(1)
    mantissas = generator.uniform(0.5, 1, 400)
    exponents = np.concatenate([generator.integers(-60, 60, 300), generator.integers(-(10**10), 0, 100)])
    written = joined([Scaled.of(mantissas, exponents)], 400).split("\n")
    with localcontext(PRECISE):
        for text, mantissa, exponent in zip(written, mantissas.tolist(), exponents.tolist(), strict=True):
            error = abs(Decimal(text) / (Decimal(mantissa) * Decimal(2) ** exponent) - 1)
            assert error < Decimal("1e-13" if exponent > -100 else "1e-10")
