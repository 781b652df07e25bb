"""A script that draws all its trials at once is answered for one row, but only if the rows stay apart."""

from fractions import Fraction

import pytest
from scripts.test_whole import first_mean

from trueodds import ModelError, odds
from trueodds.scripts import load

OPENING = "import numpy as np\nimport matplotlib.pyplot as plt\nrng = np.random.default_rng()\n"


@pytest.mark.parametrize(
    ("text", "field", "mean"),
    [
        (
            "n = 10**6\na = rng.integers(1, 7, n)\nb = rng.integers(1, 7, size=n)\nprint(np.mean(a + b == 7))",
            "a_b_7",
            "1/6",
        ),
        (
            "def f(n):\n    d = rng.integers(1, 3, (n, 3))\n    top = d.max(axis=1)\n    return top.sum() / n\nf(9999)",
            "top",
            "15/8",
        ),
        ("h = np.random.binomial(2, 0.5, int(input()))\nplt.hist(h)\nprint(sum(h > 0) / len(h))", "h_0", "3/4"),
        (
            "pay = np.array([0, 5])\nx = rng.choice(2, 10**6)\nwon = np.where(x, pay[x], -1)\nprint(won.mean())",
            "won",
            "2",
        ),
    ],
)
def test_one_row(write, text, field, mean):
    assert odds(load(write(OPENING + text)).model, of=field).mean() == Fraction(mean)


N = "N = 9000\n"
DICE = f"{N}d = rng.integers(1, 4, (N, 2))\n"
FOLLOWED = {
    "trials along the last axis": (f"{N}won = np.sum(np.random.rand(3, N) < 0.5, axis=0)\nprint(won.mean())", "3/2"),
    "a flat draw that is given a shape": (
        f"{N}d = np.random.choice([1, 2], 3 * N).reshape(N, -1)\nprint((d.sum(axis=1) == 3).mean())",
        "1/8",
    ),
    "arrays that pass through helpers": (
        f"{N}def roll():\n    return rng.integers(1, 3, N)\ndef share(won):\n    return won.sum() / len(won)\n"
        "print(share(roll() > roll()))",
        "1/4",
    ),
    "a total that a loop adds to in place": (
        f"{N}total = np.zeros(N, int)\nfor _ in range(3):\n    total += rng.integers(0, 2, N)\n"
        "print(np.mean(total == 3))",
        "1/8",
    ),
    "a change by way of a view": (f"{DICE}first = d[:, 0]\nfirst += 3\nprint(d.max(axis=1).mean())", "5"),
    "entries that a mask picks": (f"{DICE}d[d == 1] = 3\nd[d == 2] += 4\nprint(d.mean())", "4"),
    "one column from each row": (
        f"{DICE}d.sort(axis=1)\nprint(d[np.arange(N), rng.integers(0, 2, N)].mean())",
        "2",
    ),
    "a draw whose size comes from another": (f"{DICE}print(rng.binomial(d[:, 0], 0.25).mean())", "1/2"),
    "a plain array that a mask fills": (
        f"{DICE}score = np.zeros(N)\nscore[d[:, 0] == 3] = 6\nprint(score.mean())",
        "2",
    ),
    "a plain array under two names": (
        f"{N}a = b = np.zeros(N, int)\na += rng.integers(0, 2, N)\nb += rng.integers(0, 2, N)\nprint(a.mean())",
        "1",
    ),
    "a test of the array itself": (
        f"{DICE}if isinstance(d, np.ndarray) and d.ndim == 2:\n    d = d.sum(axis=1)\nprint(d.mean())",
        "4",
    ),
    "a mask that is changed after its use": (
        f"{DICE}alive = d[:, 0] > 1\nleft = d[alive]\nalive &= d[:, 1] > 1\nprint(len(left) / N)",
        "2/3",
    ),
    "columns that are stacked": (f"{DICE}print(np.stack([d[:, 0], 4 - d[:, 0]]).min(axis=0).mean())", "4/3"),
}


@pytest.mark.parametrize("kind", FOLLOWED)
def test_steps_that_keep_the_rows_apart(write, kind):
    text, mean = FOLLOWED[kind]
    loaded = load(write(OPENING + text))
    assert "one row" in loaded.notes[0]
    assert first_mean(loaded) == Fraction(mean)


def test_each_setting_of_a_sweep_has_its_own_arrays(write):
    write(f"{OPENING}{N}for sides in (2, 4):\n    print(np.mean(rng.integers(0, sides, N) == 0))")
    assert [first_mean(load(f"game.py:@{nth}")) for nth in (1, 2)] == [Fraction(1, 2), Fraction(1, 4)]


def test_pairs_that_are_counted_stay_pairs(write):
    text = f"{DICE}from collections import Counter\npairs = Counter(zip(d.min(axis=1), d.max(axis=1)))"
    assert odds(load(write(OPENING + text)).model, of="pairs").pmf((1, 3)) == Fraction(2, 9)


@pytest.mark.parametrize(
    "line",
    [
        "y = np.cumsum(x)",
        "y = x[1:] > x[:-1]",
        "y = x == x.max()",
        "y = x * np.arange(3)",
        "y = x[x > 0]",
        "x[0] = 5\ny = x",
        "x.sort()\ny = x",
        "y = x + rng.integers(2)",
        "y = x[::-1] + x",
        "y = np.roll(x, 1) + x",
        "y = np.where(x)[0]",
        "y = x[x]",
        "y = x[:, None] + x",
        "y = x @ np.ones((3, 3))",
        "z = x[:]\nrng.shuffle(z)\ny = x",
        "y = x * 2\nif x.sum() > 1:\n    y += 1",
        "y = np.zeros(3)\ny[x == 0] = [1, 2, 3]",
    ],
)
def test_rows_that_meet_are_no_trials(write, line):
    loaded = load(write(f"{OPENING}x = rng.integers(0, 2, 3)\n{line}\nprint(np.mean(y))"))
    assert "one run of the script" in loaded.notes[0]


@pytest.mark.parametrize(
    "change",
    [
        "for row in d:\n    row[row.argmin()] = 0",
        "a, b = d.T\na[a == 1] = 6",
        "v = d.ravel()\nv += 1",
        "v = d[..., 0]\nv += 1",
        "if input():\n    pass\nelse:\n    d.T[0] += 1",
    ],
)
def test_a_change_that_is_not_followed_is_not_passed_over(write, change):
    with pytest.raises(ModelError, match=r"cannot be followed one by one|prompt"):
        load(write(f"{OPENING}{DICE}{change}\nprint(d.sum(axis=1).mean())".replace("9000", "30000")))


def test_arrays_that_each_follow_a_seeding_are_not_taken_for_independent(write):
    text = (
        f"{N}def roll():\n    np.random.seed(1)\n    return np.random.randint(1, 7, N)\n"
        "print(np.mean(roll() == roll()))"
    )
    with pytest.raises(ModelError, match="seeds its generator"):
        first_mean(load(write(OPENING + text)))


def test_a_mean_that_is_put_to_a_test_is_part_of_a_game(write):
    text = "def game():\n    return rng.integers(0, 2, 3).mean() > 0.9\nprint(game())"
    assert odds(load(write(OPENING + text)).model).pmf(True) == Fraction(1, 8)


@pytest.mark.parametrize(
    ("value", "has_its_name"),
    [
        ("np.mean(d > 1)", True),
        ("np.sum(d > 1) / N", True),
        ("1 - np.mean(d > 1)", False),
        ("np.mean(d > 1) / N", False),
    ],
)
def test_a_figure_has_a_variables_name_only_if_it_is_that_variable(write, value, has_its_name):
    loaded = load(write(f"{OPENING}{N}d = rng.integers(1, 4, N)\nchance = {value}"))
    assert ("chance is" in loaded.notes[0]) == has_its_name


def test_draws_without_replacement_are_no_trials(write):
    loaded = load(write(f"{OPENING}x = rng.choice(4, 3, replace=False)\nprint(np.mean(x))"))
    assert "one run of the script" in loaded.notes[0]
