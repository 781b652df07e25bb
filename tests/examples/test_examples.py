"""Runs each command of the examples' index, and sets its answer beside one that was found in another way."""

import re
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb
from pathlib import Path

import pytest
from cli.running import run

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMANDS = dict(re.findall(r"\((\w+)\.py\).*`trueodds (.*)`", (EXAMPLES / "README.md").read_text("utf-8")))


@pytest.fixture
def answer(request, monkeypatch):
    """Of the example that the test is named after."""
    monkeypatch.chdir(EXAMPLES)
    return run(*COMMANDS[request.node.name.removeprefix("test_")].split(), "-f", "json").json


def exact(number):
    return Fraction(number["fraction"])


def test_every_example_is_listed_and_tested():
    names = {path.stem for path in EXAMPLES.glob("*.py")}
    assert names == set(COMMANDS) and all(f"test_{name}" in globals() for name in names)


def test_true_hit(answer):
    def pairs_below(shown):
        return shown * (2 * shown + 1) if shown <= 50 else 10_000 - (100 - shown) * (199 - 2 * shown)

    assert [exact(row["True"]) * 10_000 for row in answer["tables"]["sweep"]] == [*map(pairs_below, range(0, 101, 25))]


def test_piglin_pearls(answer):
    # Two lots make 12 in 15 ways out of 25, and three always do.
    hit = Fraction(20, 423)
    lots = [comb(119, count) * hit**count * (1 - hit) ** (119 - count) for count in range(3)]
    assert exact(answer["at_least"]) == lots[0] + lots[1] + lots[2] * Fraction(10, 25)


def test_pokemon_catch(answer):
    # 25 values of the first byte catch a sleeper outright, and 4 more if the second is at most 85, or 128.
    assert [exact(row["caught"]) for row in answer["tables"]["sweep"]] == [
        (25 + 4 * Fraction(most + 1, 256)) / values for most, values in ((85, 256), (128, 201), (85, 151))
    ]


def test_genshin_wishes(answer):
    one, waiting = [0], 1
    for wish in range(1, 91):
        one.append(waiting * min(Fraction(6 + 60 * max(wish - 73, 0), 1000), 1))
        waiting -= one[-1]
    one += [0] * 90
    assert [exact(row["chance"]) for row in answer["tables"]["table"]] == [
        (one[n] + sum(one[first] * one[n - first] for first in range(n))) / 2 for n in range(1, 181)
    ]


def test_dota_procs(answer):
    # The listed 25% is a proc in 4 attacks, and 12 times C passes 1.
    rows = answer["tables"]["table"]
    assert sum(row["outcome"] * row["chance"]["value"] for row in rows) == pytest.approx(4, rel=1e-8)
    assert rows[-1]["outcome"] == 12


def test_tetris_drought(answer):
    # Each piece comes one time in 7. From a bag, the I is first in one and last in the next at worst.
    rows = {row["measure"]: row for row in answer["tables"]["comparison"]}
    assert [exact(rows["mean"][side]) for side in ("side_1", "side_2")] == [6, 6]
    assert (rows["highest"]["side_1"], rows["highest"]["side_2"]) == ("no limit", 12)


def test_death_saves(answer):
    def dead(one, low, good):
        """By how many successes come first: one or two steps from 2 failures, and a 1 from 1 failure."""
        orders = {2: one * (one + low) + low * one, 3: low * low * (one + low)}
        return sum(chance * comb(bad - 1 + k, k) * good**k for bad, chance in orders.items() for k in range(3))

    assert [exact(row["DEAD"]) for row in answer["tables"]["sweep"]] == [
        dead(Fraction(1, 20), Fraction(8, 20), Fraction(10, 20)),
        dead(Fraction(1, 400), Fraction(80, 400), Fraction(280, 400)),
    ]


def test_risk_battle(answer):
    @cache
    def wins(attackers, defenders):
        if not (attackers and defenders):
            return int(attackers > 0)
        total, rolls = 0, list(product(range(6), repeat=attackers + defenders))
        for dice in rolls:
            pairs = zip(sorted(dice[:attackers])[::-1], sorted(dice[attackers:])[::-1], strict=False)
            won = [attack > defence for attack, defence in pairs]
            total += wins(attackers - won.count(False), defenders - won.count(True))
        return Fraction(total, len(rolls))

    assert exact(answer["tables"]["events"][0]["chance"]) == wins(3, 2)


def test_mulligan(answer):
    def drawn(count, lands, spells):
        return [
            (k, Fraction(comb(lands, k) * comb(spells, count - k), comb(lands + spells, count)))
            for k in range(count + 1)
        ]

    def kept(dealt, lands, spells):
        more = drawn(2, 24 - dealt, 36 - (7 - dealt))
        return sum(chance for k, chance in more if lands + k >= 3 and spells + 2 - k >= 3)

    again = sum(chance * max(kept(k, k - 1, 7 - k), kept(k, k, 6 - k)) for k, chance in drawn(7, 24, 36))
    assert exact(answer["value"]) == sum(chance * max(kept(k, k, 7 - k), again) for k, chance in drawn(7, 24, 36))


def test_pig(answer):
    # Neller and Presser give 0.5306. Value iteration gives the further digits.
    assert answer["optimal"] and answer["value"]["value"] == pytest.approx(0.5305927253, abs=1e-10)
