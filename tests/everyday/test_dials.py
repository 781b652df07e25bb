"""A designer's dials: tuning over a sweep, tuning several at once, and which side comes out ahead."""

import math
from fractions import Fraction
from random import choice, randint, random

import pytest
from cli.running import run

import trueodds as t
from trueodds.language.compiler import Compiler
from trueodds.logs.stats.roots import Survey
from trueodds.logs.stats.search import Axis

HERE = __file__


def hit(crit=0.2, bonus=3.0):
    return 10 * bonus if random() < crit else 10


def chest(rate=0.2, cap=10):
    tries = 1
    while tries < cap and random() >= rate:
        tries += 1
    return tries


def test_two_dials_meet_two_targets():
    found = t.tune(hit, parameter=["crit", "bonus"], targets={"result": 13, "result > 10": 0.05})
    assert found.is_met and found.params == pytest.approx({"crit": 0.05, "bonus": 7}, rel=1e-6)
    assert [(target.measure, target.wanted) for target in found.targets] == [("mean", 13), ("chance", 0.05)]


def test_a_whole_dial_comes_as_near_as_it_can():
    # A chance of 10% on the first try fixes the rate, and the mean is then 10 (1 - 0.9 ** cap).
    found = t.tune(chest, parameter=["rate", "cap"], targets={"result == 1": 0.1, "result": 8})
    assert not found.is_met and found.params == pytest.approx({"rate": 0.1, "cap": 15}, rel=1e-6)
    assert found.targets[1].achieved == pytest.approx(10 * (1 - 0.9**15))


def test_targets_that_rule_one_another_out_are_refused():
    with pytest.raises(t.InputError, match="No setting was found"):
        t.tune(hit, parameter=["crit", "bonus"], targets={"result != 10": 0.2, "result == 10": 0.5})


def test_the_command_takes_targets():
    answer = run(
        "tune", f"{HERE}:hit", "--for", "crit,bonus", "--mean", 13, "--target", "result > 10", "5%", "-f", "json"
    )
    assert answer.json["best"] == pytest.approx({"crit": 0.05, "bonus": 7}, rel=1e-6)


def test_a_sweep_is_tuned_at_each_setting():
    answer = run("tune", f"{HERE}:hit", "bonus=1.1,2,4", "--for", "crit", "--mean", 13, "-f", "json").json
    assert [row["crit"] for row in answer["tables"]["tuned"]] == [None, pytest.approx(0.3), pytest.approx(0.1)]
    assert "With bonus=1.1: No crit" in answer["notes"][0]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--for crit,bonus --mean 13", "as many different parameters"),
        ("--for crit --mean 13 --target result>10 5%", "as many different parameters"),
        ("--for crit,bonsu --mean 13 --target result>10 5%", "Did you mean bonus"),
        ("--for crit,bonus --mean 13 --target result>10 5", "from 0 to 1"),
        ("--for crit,bonus --mean 13 --target result>10 5% --between 0 1", "for each parameter"),
        ("crit=0.1,0.2 --for crit --mean 13", "both swept and tuned"),
    ],
)
def test_a_slip_is_refused(words, said):
    ran = run("tune", f"{HERE}:hit", *words.split())
    assert ran.status == 2 and said in " ".join(ran.err.split())


def die(sides=6):
    return randint(1, sides)


def test_dice_are_compared_exactly_and_none_is_called_the_winner():
    pairs = [(first, second) for first in range(1, 7) for second in range(1, 9)]
    shares = [Fraction(sum(test(*pair) for pair in pairs), 48) for test in (int.__lt__, int.__eq__, int.__gt__)]
    assert t.compare(die, (die, {"sides": 8})).head_to_head == ((*shares, None),)
    assert t.compare(die, (die, {"sides": 8}), goal="min").head_to_head[0].beats == shares[2]
    assert "wins" not in run("compare", f"{HERE}:die", "sides=6,8").words
    assert "higher (wins)" in run("compare", f"{HERE}:die", "sides=6,8", "--goal", "max").words


@pytest.mark.parametrize(("first", "second"), [(1 / 4, 1 / 10), (1 / 200, 1 / 50)])
def test_two_waits_without_end_are_compared_between_close_bounds(first, second):
    [found] = t.compare(("drop", {"rate": first}), ("drop", {"rate": second})).head_to_head
    either = 1 - (1 - first) * (1 - second)
    for chance, truth in zip(found[:3], (first * (1 - second), first * second, second * (1 - first)), strict=True):
        assert chance.low <= truth / either <= chance.high < chance.low + 1e-7
    assert found.beats is found.lower


def test_a_short_table_against_an_endless_one_is_exact():
    [found] = t.compare(("drop", {"rate": 0.5}), (die, {"sides": 2})).head_to_head
    assert found[:3] == (Fraction(1, 4), Fraction(3, 8), Fraction(3, 8))


def gamble(stuck=0.0):
    while random() < stuck:
        while True:
            pass
    return randint(1, 2)


def test_a_game_that_never_ends_is_in_no_column():
    [found] = t.compare(gamble, (gamble, {"stuck": 0.5})).head_to_head
    assert found[:3] == (Fraction(1, 8), Fraction(1, 4), Fraction(1, 8))


def spending(stop=0.1):
    cost = 10**9
    while random() >= stop:
        cost += choice([10**9 + 7, 10**9 - 11, 10**9 + 1_009])
    return cost


def test_costs_with_huge_steps_are_compared_by_bands(monkeypatch):
    monkeypatch.setattr("trueodds.solve.plan.PATIENCE", 1e3)
    monkeypatch.setattr("trueodds.solve.plan.PATIENCE_FOR_LISTS", 1e3)
    monkeypatch.setattr("trueodds.solve.plan.FEW_MOVES_A_STATE", 0)
    monkeypatch.setattr("trueodds.solve.plan.FINEST_LEVELS", 2**16)
    [found] = t.compare((spending, {"stop": 0.02}), (spending, {"stop": 0.01})).head_to_head
    # More rounds always cost more. Only an equal number of them is in doubt.
    either = 1 - 0.98 * 0.99
    more, same = 0.02 * 0.99 / either, 0.02 * 0.01 / either
    assert found.higher.low <= more + same / 2 <= found.higher.high < found.higher.low + 0.03


def forge(chance=0.2):
    level = gold = 0
    while level < 3:
        gold += (12_345_678, 29_876_543, 61_234_567)[level]
        level = level + 1 if random() < (0.5, 0.3, chance)[level] else max(level - 1, 0)
    return gold


def test_two_huge_costs_fit_one_screen():
    lines = run("compare", f"{HERE}:forge", "chance=0.2,0.25").out.splitlines()
    assert len(lines) <= 24 and sum(line.startswith("99% at most") for line in lines) == 1


def test_a_search_does_not_go_past_a_value_that_was_too_large():
    refused = []

    def thrifty(value):
        if value > 1_000:
            refused.append(value)
            raise t.TooLargeError("Too many states.")
        return value

    (root,) = Survey(float, thrifty, 1_500).roots(Axis(100, 0, math.inf, whole=True))
    assert root.value == 1_500 and refused == sorted(set(refused), reverse=True) and refused


def test_a_summary_that_fails_is_not_tried_at_every_setting(monkeypatch):
    tried = []
    monkeypatch.setattr(Compiler, "summarise", lambda _, allowance: tried.append(allowance))
    found = t.tune("drops", {"rate": 1 / 512}, parameter="tries", of="result >= 1", chance=0.9)
    assert found.value == round(math.log(0.1) / math.log(511 / 512)) and len(tried) <= 4


def loss(chance=0.2):
    return -forge(chance)


def test_losses_are_compared_as_costs_are(monkeypatch):
    monkeypatch.setattr("trueodds.analysis.head_to_head._BANDS", 40)
    # Two sides that are alike are higher and lower equally often, and seldom the same.
    (found,) = t.compare(loss, loss).head_to_head
    assert 0.4 < found.higher.low < 0.5 < found.higher.high + 0.01 and 0.4 < found.lower.low < 0.5
