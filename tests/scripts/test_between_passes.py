"""Loops whose passes share something: a deck that is made anew at the end, a shoe, or a draw made beforehand."""

import re
import shlex
from fractions import Fraction

import pytest
from cli.running import run
from scripts.test_whole import HIT, first_mean

from trueodds import TrueOddsError
from trueodds.scripts import load

TABLE = """
class Table:
    def __init__(self):
        self.__fill()
    def __fill(self):
        self.cards = [0, 0, 1]
        random.shuffle(self.cards)
    def reset(self):
        self.__fill()
table, wins = Table(), 0
for _ in range(900):
    wins += table.cards.pop()
    {}
print(wins / 900)
"""


def test_a_pass_that_ends_by_setting_up_the_next(write):
    loaded = load(write(HIT + TABLE.format("table.reset()")))
    assert first_mean(loaded) == Fraction(1, 3)
    assert "from line 16 on" in loaded.notes[-1]


def test_an_end_that_only_sometimes_sets_up_the_next_is_refused(write):
    with pytest.raises(TrueOddsError, match="depends on a draw"):
        load(write(HIT + TABLE.format("if not table.cards: table.reset()")))


def test_an_end_that_keeps_something_of_its_pass_is_refused(write):
    text = (
        "k = bonus = 0\nfor _ in range(900):\n    won = hit(bonus)\n    k += won\n    bonus = int(won)\nprint(k / 900)"
    )
    with pytest.raises(TrueOddsError, match="carries over"):
        load(write(HIT + text))


def suggested(text, write, flag):
    command = re.search(rf"trueodds (odds game.py {flag})", run("odds", write(HIT + text)).err)[1]
    return run(*shlex.split(command), "--fractions").words


@pytest.mark.parametrize(
    ("text", "chance"),
    [
        ("lucky = random.randint(1, 5)\nk = 0\nfor _ in range(900):\n    k += random.randint(1, 5) == lucky", "1/5"),
        (
            "def shoe():\n    cards = [1] * 3 + [0] * 4\n    random.shuffle(cards)\n    return cards\n"
            "cards, k = shoe(), 0\nfor _ in range(900):\n    if len(cards) < 2:\n        cards = shoe()\n"
            "    k += cards.pop() & cards.pop()",
            "1/7",
        ),
    ],
    ids=["a winning number", "a shoe"],
)
def test_the_first_pass_takes_in_what_is_drawn_before_it(write, text, chance):
    assert chance in suggested(text + "\nprint(k / 900)", write, "--fresh")


@pytest.mark.parametrize(("start", "keeping"), [("[]", "wins.append(won)"), ("[0] * 900", "wins[i] = won")])
def test_the_first_pass_keeps_each_kind_of_total(write, start, keeping):
    loop = f"for i in range(900):\n    won = random.randint(1, 5) == lucky\n    {keeping}"
    loaded = load(write(f"{HIT}lucky = random.randint(1, 5)\nwins = {start}\n{loop}\nprint(wins)"), calls="fresh")
    assert first_mean(loaded) == Fraction(1, 5)


def test_a_pity_counter_gets_a_command_for_the_long_run(write):
    text = "k = dry = 0\nfor _ in range(900):\n    won = dry == 1 or hit()\n    dry = 0 if won else 1\n    k += won\n"
    # A win takes one pass, or else two: 5/3 on average.
    assert "3/5" in suggested(text + "print(k / 900)", write, "--repeated")
