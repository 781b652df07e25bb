"""Tables that a script builds from sets, and from the answers of trueodds."""

from fractions import Fraction

import pytest

from trueodds import ModelError, odds
from trueodds.scripts import load

GAME = """
from random import *
import itertools
S = {{"axe", "bow"}}
{table}
def drop():
    return choices(T, [1, 3])[0]
"""


@pytest.mark.parametrize(
    "table",
    [
        "T = list(S)",
        "T = [*S]",
        "T = [name for name in S]",
        "T = []\nfor name in S:\n    T.append(name)",
        "T = []\nT += S",
        "T = []\nT.extend(S)",
        "a, b = S\nT = [a, b]",
        "T = [S.pop(), 'net']",
        "T = tuple(S - {'net'})",
        "T = list(S.union(['axe']))",
        "T = list(S.copy())",
        "T = list(set('axe bow axe'.split()))",
        "T = list({name.upper() for name in ['axe', 'bow']})",
        "T = list(dict.fromkeys(S))",
        "T = list({'axe': 1, 'bow': 2, 'net': 3}.keys() - ['net'])",
        "T = ' '.join(S).split()",
        "T = sorted(S, key=len)",
        "T = list(itertools.chain(S))",
        "def table(names):\n    return list(names)\nT = table(S)",
    ],
)
def test_an_order_that_differs_from_run_to_run_is_refused(write, table):
    with pytest.raises(ModelError, match=r"order of a set(?s:.*)sorted"):
        load(write(GAME.format(table=table)))


@pytest.mark.parametrize(
    ("table", "last"),
    [
        ("T = sorted(S)", "bow"),
        ("T = sorted(list(S))", "bow"),
        ("T = sorted(name.upper() for name in S)", "BOW"),
        ("T = sorted({name[0] for name in S})", "b"),
        ("T = [name for name in ['bow', 'net', 'axe'] if name in S]", "axe"),
        ("T = [0, len(S)]", 2),
        ("T = list(set(range(3)) - {0})", 2),
        ("T = ['net', 'rod']\nshown = list(S)", "rod"),
    ],
)
def test_a_fixed_order_is_taken(write, table, last):
    assert odds(load(write(GAME.format(table=table))).model).pmf(last) == Fraction(3, 4)


def test_a_hash_is_no_constant(write):
    with pytest.raises(ModelError, match="T depends on a hash"):
        load(write(GAME.format(table="T = [hash('axe') % 5, 7]")))


def test_a_constant_may_be_the_answer_for_another_model(write):
    write("""
    from random import *
    from trueodds import odds
    SIDES = 4
    def ace():
        return randrange(SIDES) == 0
    SIDES = 5
    CHANCE = odds(ace).pmf(True)
    def twice():
        return random() < CHANCE and random() < CHANCE
    """)
    assert odds(load("game.py:twice").model).pmf(True) == Fraction(1, 25)
