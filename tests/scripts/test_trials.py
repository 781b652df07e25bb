"""Methods and loop passes as trials."""

from fractions import Fraction

import pytest

from trueodds import ModelError, odds, simulate
from trueodds.scripts import load

BANNER = """
from random import random
class Banner:
    def __init__(self, pity=3):
        self.pity, self.since = pity, 0
    def pull(self, rate=0.25):
        self.since += 1
        if self.since == self.pity or random() < rate:
            self.since = 0
        return self.since == 0
"""


def test_a_method_takes_the_constructors_arguments(write):
    write(BANNER)
    assert odds(load("game.py:Banner.pull", {"rate": 0.5}).model).pmf(True) == Fraction(1, 2)
    assert odds(load("game.py:Banner.pull", {"pity": 1}).model).pmf(True) == 1


def test_repeated_keeps_one_object(write):
    write(BANNER)
    assert odds(load("game.py:Banner.pull", {}, "repeated").model).pmf(True) == Fraction(16, 37)


@pytest.mark.parametrize(
    ("driver", "target"),
    [
        ("banner = Banner()\nprint(sum(banner.pull() for _ in range(10**6)) / 10**6)", ""),
        ("banner = Banner()", ":banner.pull"),
        ("def go(b):\n    return b.pull()\nbanner = Banner()\nfor _ in range(10**6):\n    print(go(banner))", ":go"),
        ("def main():\n    b = Banner()\n    for _ in range(10**6):\n        won = b.pull()\nmain()", ":12"),
    ],
)
def test_an_object_that_the_script_reuses_is_not_taken_for_a_fresh_one(write, driver, target):
    write(BANNER + driver)
    with pytest.raises(ModelError, match="--repeated"):
        odds(load(f"game.py{target}").model).pmf(True)


@pytest.mark.parametrize("argument", ["[0, 0, 1]", "shuffled()"])
def test_an_argument_that_the_script_makes_for_each_call_is_made_for_each_trial(write, argument):
    write(f"""
    from random import *
    def shuffled():
        return sample([0, 0, 1], 3)
    def deal(deck):
        return deck.pop(randrange(3))
    print(sum(deal({argument}) for _ in range(10**6)))
    """)
    assert odds(load("game.py:deal").model).mean() == Fraction(1, 3)


def looped(write, before, body, *, inside):
    """A file with the loop at line 10, at the top level or within a function."""
    lines = (
        [*before.split("\n"), *[""] * 8][:7] + ["for i in range(10**6):"] + [f"    {line}" for line in body.split("\n")]
    )
    text = "\n".join(["from random import *", "def main():" * inside, *("    " * inside + line for line in lines)])
    return write(text + "\nmain()" * inside) + ":10"


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize(
    ("before", "body", "event", "chance"),
    [
        ("n = 5", "n = n + randrange(2)", "n == 1", Fraction(1, 2)),
        ("c = [0] * 4", "c[randrange(4)] += 1", "c == 3", Fraction(1, 4)),
        ("c = {}", "for _ in 'ab':\n    k = randrange(2)\n    c[k] = c.get(k, 0) + 1", "c.get(0) == 2", Fraction(1, 4)),
        ("c = dict(a=0, b=0)", "c['a'] += 1\nc['b'] += randrange(3)", "c['b'] == 2", Fraction(1, 3)),
        ("r = []", "for _ in 'ab':\n    r.append(randrange(2))", "sum(r) == 1", Fraction(1, 2)),
        ("r = []", "hand = []\nhand.append(randrange(4))\nr.append(sum(hand))", "r == 0", Fraction(1, 4)),
        ("deck = [0, 0, 1]", "shuffle(deck)\nwon = deck[0] == 1", "won", Fraction(1, 3)),
        ("top = 0", "x = randrange(4)\ntop = max(top, x)", "x == 0", Fraction(1, 4)),
        ("n = 0", "n += randrange(2)\nmean = n / (i + 1)\nprint(i, mean)", "n == 1", Fraction(1, 2)),
        ("x = random()", "x = randrange(3)\nif x:\n    y = 1", "x == 0", Fraction(1, 3)),
        (
            "y = random()",
            "x = randrange(2)\nif x == 0:\n    y = 1\nif x == 1:\n    y = 2\nz = y",
            "z == 2",
            Fraction(1, 2),
        ),
        ("def hit():\n    return randrange(4) < aim", "aim = randint(1, 2)\nwon = hit()", "won", Fraction(3, 8)),
        ("", "progress = []\nprogress.extend([1])\nwon = randrange(2) < len(progress)", "won", Fraction(1, 2)),
    ],
)
def test_one_pass(write, before, body, event, chance, inside):
    assert odds(load(looped(write, before, body, inside=inside)).model, of=event).pmf(True) == chance


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize(
    ("before", "body", "message"),
    [
        ("", "won = randrange(100) < i", "i=VALUE"),
        ("goal = randrange(6)", "won = randrange(6) == goal", "goal=VALUE"),
        ("n = 0", "n += randrange(2)\nwon = n == 1", "--repeated"),
        ("last = 0", "x = randrange(2)\nwon = x == last\nlast = x", "--repeated"),
        ("deck = [0, 1, 1]", "won = deck.pop(randrange(len(deck)))", "--repeated"),
        ("seen = []\nalso = seen", "won = len(also) < randrange(3)\nseen.append(1)", "--repeated"),
        ("n = 0\ndef lucky():\n    return randrange(3) < n", "won = lucky()\nn += 1", "--repeated"),
    ],
)
def test_passes_that_differ_are_refused(write, before, body, message, inside):
    with pytest.raises(ModelError, match=message):
        odds(load(looped(write, before, body, inside=inside)).model, of="won").pmf(True)


@pytest.mark.parametrize("inside", [False, True])
def test_a_crash_points_at_the_users_line(write, inside):
    with pytest.raises(ModelError, match="line 12"):
        odds(load(looped(write, "", "x = randrange(2)\ny = 1 // x", inside=inside)).model, of="y").mean()


@pytest.mark.parametrize("inside", [False, True])
def test_workers_see_the_same_model(write, inside):
    spec = looped(write, "def hit():\n    return randrange(4) < aim", "aim = randint(1, 2)\nwon = hit()", inside=inside)
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        sample = simulate(load(spec).model, runs=4000, seed=1, of="won", executor=executor)
    assert sample.pmf(True) == pytest.approx(3 / 8, abs=0.04)
