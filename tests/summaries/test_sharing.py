"""The settings of a sweep share the laws that summaries solve, wherever those are the same."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb, factorial, prod
from random import choices, randint, sample

import pytest

from trueodds import odds, sweep
from trueodds.summaries import solved
from trueodds.summaries.inference import laws


@pytest.fixture
def pools_counted(monkeypatch):
    seen, count = [], laws.law_by_faces
    monkeypatch.setattr(laws, "law_by_faces", lambda *args: seen.append(args) or count(*args))
    return seen


def tables(model, name, values):
    return [found for _, found in sweep(lambda params: dict(odds(model, params, exact=True).items()), {name: values})]


def over_multisets(count, weights, reader):
    table = Counter()
    for dice in combinations_with_replacement(weights, count):
        ways = factorial(count) // prod(map(factorial, Counter(dice).values()))
        table[reader(list(dice))] += Fraction(ways * prod(map(weights.get, dice)), sum(weights.values()) ** count)
    return dict(table)


FAIR = dict.fromkeys(range(1, 7), 1)


def best_three_reach(target=10):
    dice = [randint(1, 6) for _ in range(9)]
    return sum(sorted(dice)[-3:]) >= target


def test_a_pool_is_counted_once_for_all_targets(pools_counted):
    targets = range(12, 18)
    expected = [over_multisets(9, FAIR, lambda dice, it=it: sum(dice[-3:]) >= it) for it in targets]
    assert tables(best_three_reach, "target", targets) == expected
    assert len(pools_counted) == 1


def test_laws_are_forgotten_when_they_take_too_much_room(pools_counted, monkeypatch):
    monkeypatch.setattr(solved, "_MOST_KEPT", 0)
    tables(best_three_reach, "target", [12, 13, 14])
    assert len(pools_counted) == 3


def loaded(sixes=1):
    dice = choices(range(1, 7), [1, 1, 1, 1, 1, sixes], k=9)
    return sum(sorted(dice)[-3:])


def scored(top=6):
    points = {1: 1, 2: 2, 3: 3, 4: 4, 5: 5, 6: top}
    return sum(points[die] for die in sorted(randint(1, 6) for _ in range(9))[-3:])


def placed(place=0):
    return sorted(randint(1, 6) for _ in range(9))[place]


def named(prizes=("a", "b")):
    dice = [randint(1, 6) for _ in range(9)]
    return prizes[sorted(dice)[4] > 3]


@pytest.mark.parametrize(
    ("model", "name", "values", "expected"),
    [
        (loaded, "sixes", [1, 2, 3, 1], lambda it: over_multisets(9, FAIR | {6: it}, lambda dice: sum(dice[-3:]))),
        (
            scored,
            "top",
            [6, 7, 0, 6],
            lambda it: over_multisets(9, FAIR, lambda dice: sum(it if die == 6 else die for die in dice[-3:])),
        ),
        (placed, "place", [2, 3, 4], lambda it: over_multisets(9, FAIR, lambda dice: dice[it])),
        (
            named,
            "prizes",
            [("a", "b"), ("b", "a"), ("c", "c"), ("c", None)],
            lambda it: over_multisets(9, FAIR, lambda dice: it[dice[4] > 3]),
        ),
    ],
)
def test_circuits_that_differ_in_one_detail_are_kept_apart(model, name, values, expected):
    assert tables(model, name, values) == list(map(expected, values))


def aces_and_kings(aces=4):
    hand = sample(["ace"] * aces + ["king"] * 4 + list(range(40 - aces)), 12)
    return hand.count("ace"), hand.count("king")


def test_decks_that_differ_in_one_card_are_kept_apart():
    assert tables(aces_and_kings, "aces", [3, 4, 5]) == [
        {
            (a, k): Fraction(comb(aces, a) * comb(4, k) * comb(40 - aces, 12 - a - k), comb(44, 12))
            for a in range(aces + 1)
            for k in range(5)
        }
        for aces in (3, 4, 5)
    ]
