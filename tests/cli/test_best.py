from fractions import Fraction
from pathlib import Path

import pytest
from cli.running import run

from trueodds.present.strategy_tables import span

REROLL = f"{Path(__file__).with_name('models.py')}:reroll"


def test_a_decision_without_a_strategy_offers_the_best_one():
    refused = run("odds", REROLL)
    assert refused.status == 2 and "--always roll=" in refused.err and "add --best" in refused.err
    assert "4.25" in run("odds", REROLL, "--best").words


def test_rows_merge_into_ranges_with_their_costs():
    words = run("best", REROLL, "--always", "roll=keep").words
    assert "1 to 3 again 0.5 to 2.5 4 to 6 keep 0.5 to 2.5" in words
    assert "most 4.25 always roll=keep 3.5 -0.75" in words


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({73, 100, 500}, "73, 100 or 500"),
        ({10, 21, 50, 100, 200, 500}, "10 to 500 (6 values)"),
        ({0, 5, 10, 15, 20, 25}, "0 to 25 by 5"),
        ({0.5, 1, 2.5}, "0.5, 1 or 2.5"),
    ],
)
def test_a_row_claims_no_values_between_its_own(values, words):
    assert span(values, values) == words


def test_any_goal():
    assert Fraction(run("best", REROLL, "--of", "result == 6", "-f", "json").json["value"]["fraction"]) == Fraction(
        11, 36
    )
    assert run("best", REROLL, "--goal", "min", "-f", "json").json["value"]["value"] == 2.75


def test_any_question_under_best_play():
    # A six is rolled at once, or after one of the three rolls that are thrown back: 1/6 + 1/2 * 1/6.
    words = run("odds", REROLL, "--best", "--of", "result == 6").words
    assert "the most: the highest mean result" in words and "True 25%" in words


def test_a_saved_strategy_is_followed_by_its_own_model_alone(tmp_path):
    saved = tmp_path / "reroll.json"
    assert run("best", REROLL, "--save", saved).status == 0
    assert run("odds", REROLL, "--strategy", saved, "-f", "json").json["tables"]["summary"][0]["mean"]["value"] == 4.25
    other = run("odds", "sweet-surprise", "--strategy", saved)
    assert other.status == 2 and "another model" in other.err


def test_ranges_across_a_sweep_show_where_the_cap_flips_the_bet():
    # At 16, Little Chomp is worth 12.7991% of 999 = 127.86 and Big Chomp 1.74402 a coin: they cross at 73.3.
    rules = run("best", "sweet-surprise", "multiplier=16", "coins=70..77", "-f", "json").json["rules"]
    assert [(rule["when"]["coins"], rule["choose"]) for rule in rules] == [
        ([70, 71, 72, 73], "little"),
        ([74, 75, 76, 77], "big"),
    ]
