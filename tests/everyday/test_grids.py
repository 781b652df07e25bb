"""A wiki's grid: one swept parameter across, and a look-up table in steps."""

import csv
from fractions import Fraction
from math import comb
from random import choice, random

import pytest
from cli.running import run

import trueodds as t

HERE = __file__
RATE = Fraction(1, 10)


def at_least(copies, pulls):
    return sum(comb(pulls, hits) * RATE**hits * (1 - RATE) ** (pulls - hits) for hits in range(copies, pulls + 1))


def banner(pulls=10, want=1):
    return {"copies": sum(random() < 0.1 for _ in range(pulls))}


def pulls_for(copies=1):
    pulls = 0
    while copies:
        pulls += 1
        copies -= random() < 0.1
    return pulls


def prize(size=1):
    return size * choice([10, 25])


def colour(rare=False):
    return choice(["red", "gold" if rare else "red"])


def fractions(rows, down):
    return {row.pop(down): [Fraction(cell["fraction"]) for cell in row.values()] for row in rows}


def test_a_sweep_has_pulls_down_and_copies_across():
    words = ["odds", f"{HERE}:banner", "pulls=10..30:10", "want=1..3", "--of", "copies >= want", "--across", "want"]
    rows = run(*words, "-f", "json").json["tables"]["grid"]
    assert list(rows[0]) == ["pulls", "want=1", "want=2", "want=3"]
    assert fractions(rows, "pulls") == {n: [at_least(want, n) for want in (1, 2, 3)] for n in (10, 20, 30)}


@pytest.mark.parametrize("format", ["text", "markdown", "mediawiki", "discord", "csv"])
def test_a_table_in_steps_makes_the_same_grid_in_every_format(format):
    words = ["table", f"{HERE}:pulls_for", "copies=1..3", "--step", 10, "--up-to", 30, "--across", "copies"]
    ran = run(*words, "-f", format)
    if format == "csv":
        cells = [float(row["copies=2"]) for row in csv.DictReader(ran.out.splitlines())]
        assert cells == pytest.approx([at_least(2, pulls) for pulls in (10, 20, 30)])
    else:
        assert all(f"{float(100 * at_least(2, pulls)):.2f}%" in ran.out for pulls in (10, 20, 30))
        assert "1 in N" not in ran.out


def test_each_step_has_the_chance_since_the_last():
    rows = list(t.table("drop", {"rate": RATE}, step=10, up_to=25))
    left = [Fraction(9, 10) ** tries for tries in (0, 10, 20, 25)]
    assert rows == [
        (tries, left[at] - left[at + 1], 1 - left[at + 1], left[at + 1]) for at, tries in enumerate((10, 20, 25))
    ]
    assert [row.outcome for row in t.table("drop", {"rate": RATE}, start=15, step=20)] == [20, 40, 60, 80]


def test_tables_with_different_values_get_the_same_rows():
    found = t.grid(prize, across={"size": [1, 2]})
    assert [row["outcome"] for row in found.rows] == [10, 20, 25, 50]
    assert found.cells == [[0.5, 0], [0.5, 0.5], [1, 0.5], [1, 1]]
    assert t.grid(prize, across={"size": [1, 2]}, show="chance").cells == [[0.5, 0], [0, 0.5], [0.5, 0], [0, 0.5]]


def test_an_outcome_that_a_setting_lacks_has_no_chance():
    rows = run("table", f"{HERE}:colour", "rare=no,yes", "--across", "rare", "-f", "json").json["tables"]["grid"]
    assert fractions(rows, "outcome") == {"red": [1, Fraction(1, 2)], "gold": [0, Fraction(1, 2)]}


def test_python_gives_the_grid_of_a_sweep():
    found = t.grid(banner, down={"pulls": [5, 10]}, across={"want": [1, 2]}, of="copies >= want")
    assert found.cells == [[at_least(want, pulls) for want in (1, 2)] for pulls in (5, 10)]
    assert (found.rows[1], found.columns[0]) == ({"pulls": 10}, {"want": 1})
    assert t.grid(banner, down={"pulls": [10, 20]}, across={"want": [1]}, show="copies_median").cells == [[1], [2]]


def test_another_figure_can_be_shown():
    words = ["odds", f"{HERE}:banner", "pulls=10,20", "want=1,2", "--of", "copies * want", "--across", "want"]
    rows = run(*words, "--show", "median", "-f", "json").json["tables"]["grid"]
    assert [list(row.values()) for row in rows] == [[10, 1, 2], [20, 2, 4]]


def test_with_one_sweep_the_figures_go_down():
    assert "mean 4 8" in run("odds", "drop", "rate=1/4,1/8", "--across", "rate").words


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("odds drop rate=1/4,1/8 --across rat", "Did you mean rate"),
        ("odds drop --across rate", "Give it several"),
        ("odds drop rate=1/4,1/8 --show mean", "Add --across"),
        ("odds drop rate=1/4,1/8 --across rate --show meen", "Did you mean mean"),
        ("odds drop rate=1/4,1/8 --across rate --sort", "no one column"),
        ("table drop --step 0", "above 0"),
        ("table drop --step 1e-9", "Take a longer one"),
        ("table chomp-race --of result --step 2", "needs numbers"),
    ],
)
def test_a_slip_is_refused(words, said):
    ran = run(*words.split())
    assert ran.status == 2 and said in " ".join(ran.err.split())
