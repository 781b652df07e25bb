"""Whole scripts in the styles that people write. Each chance comes from a formula, not from trueodds."""

import random
import re
import runpy
from fractions import Fraction
from pathlib import Path

import pytest

from trueodds import ModelError, TrueOddsError, odds
from trueodds.scripts import load

WILD = Path(__file__).parent / "wild"


@pytest.fixture
def script(write):
    return lambda name: write((WILD / f"{name}.txt").read_text(encoding="utf-8"), f"{name}.py")


@pytest.mark.parametrize(
    ("name", "params", "event", "chance"),
    [
        ("birthday_sweep", {"people": 3}, "shared == 1", 1 - Fraction(6, 7) * Fraction(5, 7)),
        ("blackjack_objects", {}, "hits == 1", Fraction(2 * 8, 325)),
        ("cereal_boxes", {}, "results == 4", Fraction(24, 256)),
        ("coin_menu", {}, "heads == 1", Fraction(1, 2)),
        ("coin_streaks", {}, "numberOfStreaks == 0", Fraction(2 * 274, 1024)),
        ("data_frame", {}, "dmg == 10", Fraction(12, 20) / 8),
        ("prisoners", {}, "pardoned == 1", 1 - Fraction(1, 3) - Fraction(1, 4)),
        ("process_pool", {}, "result == 2", Fraction(19, 400)),
        ("craps", {}, "result", Fraction(244, 495)),
        ("dice_histogram", {"sides": 6}, "counts == 7", Fraction(1, 6)),
        ("duel_globals", {}, "history == 4", Fraction(3, 16)),
        ("global_tallies", {}, "wins == 1", Fraction(3, 10)),
        ("hunt_prints", {}, "tries == 2", Fraction(4, 25)),
        ("loot_argparse", {}, "result <= 2", 1 - Fraction(19, 20) ** 2),
        ("monty_hall", {"switch": True}, "wins == 1", Fraction(2, 3)),
        ("monty_hall", {"switch": False}, "wins == 1", Fraction(1, 3)),
        ("one_fight", {}, "quick", Fraction(1, 2)),
        ("one_fight", {"MISS_BELOW": 2}, "swings == 2", Fraction(9, 16)),
        ("poker_pair", {}, "entry == 1", Fraction(4 * 6, 56)),
        ("risk_numpy", {}, "losses == 0", Fraction(855, 1296)),
        ("roulette_ruin", {}, "result", Fraction(18**2, 18**2 + 19**2)),
        ("shiny_while", {}, "data == 2", Fraction(7, 64)),
        ("simulator_class", {}, "successes == 1", Fraction(1, 4)),
        ("simulator_class", {"chance": 0.1, "attempts": 2}, "successes == 1", Fraction(1, 100)),
        ("slots_continue", {}, "balance == 49", Fraction(1, 216)),
        ("slots_continue", {}, "prize is None", 1 - Fraction(27 + 8 + 1, 216)),
        ("stats_object", {}, "result", Fraction(15, 36)),
        ("stats_4d6", {}, "freq == 18", Fraction(21, 1296)),
    ],
)
def test_answered(script, name, params, event, chance):
    assert odds(load(script(name), params).model, of=event).pmf(True) == chance


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("birthday_sweep", "birthday_sweep.py:@3    # people 4"),
        ("dice_histogram", "dice_histogram.py sides=VALUE"),
        ("monty_hall", "monty_hall.py:@2    # switch False"),
        ("two_loops", "trueodds odds two_loops.py:@2    # trial line 8"),
        ("two_strategies", "trueodds odds two_strategies.py:@2    # f plus_five"),
    ],
)
def test_refused_with_what_to_type(script, name, advice):
    with pytest.raises(TrueOddsError, match=re.escape(advice)):
        load(script(name))


def test_in_brief_a_pass_gives_only_what_the_script_counts(script):
    brief = load(script("monty_hall"), {"switch": True}).brief
    assert odds(brief).pmf({"wins": 1}) == Fraction(2, 3)


def test_what_carries_over_from_pass_to_pass_is_no_tally(script):
    def chance(calls):
        return odds(load(script("pity_banner"), {}, calls).model, of="fives").pmf(1)

    with pytest.raises(ModelError, match="since"):
        chance(None)
    assert (chance("fresh"), chance("repeated")) == (Fraction(1, 4), Fraction(16, 37))


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("blackjack_objects", "hits"),
        ("cereal_boxes", "results"),
        ("coin_streaks", "numberOfStreaks"),
        ("duel_globals", "history"),
        ("prisoners", "pardoned"),
        ("simulator_class", "successes"),
        ("slots_continue", "balance"),
        ("three_of_a_kind", "yahtzees"),
    ],
)
def test_the_script_itself_agrees(script, capsys, name, field):
    random.seed(1)
    runpy.run_path(script(name), run_name="__main__")
    exact = odds(load(f"{name}.py").model, of=field)
    # Each script runs at least 10,000 trials, so this is four standard errors or more.
    assert float(capsys.readouterr().out) == pytest.approx(float(exact.mean()), abs=exact.std() / 25)
