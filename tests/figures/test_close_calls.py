"""`best` tells the smallest lead from a tie, in every arithmetic."""

from fractions import Fraction
from math import comb
from random import random, randrange

import pytest
from cli.running import run

from trueodds import best, choose
from trueodds.solve import plan

KITS = ["leather", "plate", "twin"]


def fails(digits):
    return all(not randrange(10) for _ in range(digits))


def kit_fails(kit, digits):
    """Leather fails once in 10**digits, and the other two a thousand times less often."""
    if kit == "twin":
        return fails(3) and fails(digits)
    return fails(digits if kit == "leather" else digits + 3)


def survives(digits):
    return not kit_fails(choose("armour", KITS), digits)


def dies(digits):
    return kit_fails(choose("armour", KITS), digits)


def survives_and_wins_a_toss(digits):
    return not kit_fails(choose("armour", KITS), digits) and random() < 0.5


def rich_already(digits):
    return 10**9 - kit_fails(choose("armour", KITS), digits)


def keeps_the_gold(digits):
    gold = 1
    while random() < 0.5:
        gold += 1
    kit = choose("armour", KITS)
    while random() < 0.5:
        gold += 1
    return 0 if kit_fails(kit, digits) else gold


def with_a_hidden_weakness(digits):
    weak = randrange(2)
    kit = choose("armour", KITS)
    return weak == (kit == "leather") and not kit_fails(kit, digits)


def day_after_day(digits):
    while True:
        yield not kit_fails(choose("armour", KITS), digits)


def for_life(digits):
    kit = choose("armour", KITS)
    while True:
        yield not kit_fails(kit, digits)


@pytest.mark.parametrize("digits", [18, 70, 400])
@pytest.mark.parametrize(
    ("game", "goal", "stake"),
    [
        (survives, "max", 1),
        (dies, "min", 1),
        (survives_and_wins_a_toss, "max", Fraction(1, 2)),
        (rich_already, "max", 1),
        (keeps_the_gold, "max", 3),
        (with_a_hidden_weakness, "max", Fraction(1, 2)),
        (day_after_day, "max", 1),
        (for_life, "max", None),
    ],
)
def test_a_tiny_lead_is_no_tie_and_a_tie_is_no_lead(game, goal, stake, digits):
    strategy = best(game, {"digits": digits}, goal=goal, exact=False)
    (row,) = strategy.rows
    assert strategy.choice("armour") != "leather"
    assert row.costs["plate"] == row.costs["twin"] == 0 < row.costs["leather"]
    if stake:
        cost = Fraction(*row.costs["leather"].as_integer_ratio())
        assert float(cost * 10**digits / stake) == pytest.approx(0.999, rel=1e-9)


@pytest.mark.parametrize("digits", [18, 400])
def test_the_solver_for_large_games_agrees(digits, monkeypatch):
    pytest.importorskip("llvmlite")
    monkeypatch.setattr(plan, "PLAY_EFFORT", 10**9)
    strategy = best(survives_and_wins_a_toss, {"digits": digits}, exact=False)
    assert strategy.choice("armour") != "leather" and strategy.rows[0].costs["leather"] > 0


def test_only_a_certain_win_has_a_chance_of_1():
    def sure():
        choose("hand", ["left", "right"])
        return sum(random() < 0.1 for _ in range(30)) % 7 < 7

    assert best(survives, {"digits": 18}, exact=False).value < 1 == best(sure, exact=False).value


def test_the_answer_shows_neither_certainty_nor_a_false_tie():
    words = run("best", f"{__file__}:survives", "digits=18", "--float", "--always", "armour=leather").words
    assert "100%" not in words and "leather ties" not in words and "-9.990e-17 points" in words


def duel(won, lost):
    """Each round's guard changes only the chance of a hit, so the better one is right however far ahead one is."""
    hits = 0
    for left in range(12, 0, -1):
        hits += randrange(1000) < choose("guard", [2, 1], hits=hits, left=left)
        if hits == 9:
            return lost
    return won


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(("won", "lost", "goal"), [(1, 0, "max"), (1, -1, "max"), (5, 7, "min")])
def test_tiny_leads_all_through_a_game(won, lost, goal, exact, is_large, monkeypatch):
    if is_large:
        pytest.importorskip("llvmlite")
        monkeypatch.setattr(plan, "PLAY_EFFORT", 10**9)
    rows = best(duel, {"won": won, "lost": lost}, goal=goal, exact=exact).rows
    hit = Fraction(1, 1000)
    for row in rows:
        # The guard matters only if the later rounds bring just one hit too few.
        later, wanted = row.seen["left"] - 1, 8 - row.seen["hits"]
        cost = abs(won - lost) * hit * comb(later, wanted) * hit**wanted * (1 - hit) ** (later - wanted)
        assert row.costs[1] == 0 and row.costs[2] == pytest.approx(cost, rel=1e-9, abs=0)
