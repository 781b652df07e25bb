"""Questions that cannot be answered row by row still get an answer, or a refusal that can be understood."""

from pathlib import Path
from random import random

import pytest
from cli.running import run

from trueodds import TooLargeError, odds

MODELS = Path(__file__).with_name("models.py")


def endless_wait():
    count = 0
    while random() < 1 - 1 / (count + 2):
        count += 1
    return count


def test_huge_steps_get_bands():
    assert "1 to 500,000,000,000 ~16.67%" in run("odds", f"{MODELS}:jackpots").words
    words = run("table", f"{MODELS}:jackpots").words
    assert "the rows are bands" in words
    assert "up to 0 50%" in words


def test_a_table_of_billions_of_rows_gets_bands():
    # 1 - exp(-0.2)
    assert "up to 200,000,000 18.13%" in run("table", "drop", "rate=1/1000000000").words


def test_luck_gives_the_tails_of_a_binned_total():
    answer = run("luck", f"{MODELS}:gold", 3_000_000, "-f", "json").json
    assert "exactly" not in answer
    # Nearly exponential, with a mean of 1,505,005.
    assert 0.12 < answer["at_least"]["low"] < answer["at_least"]["high"] < 0.14


def test_bounds_at_a_limit_say_what_they_bound():
    with pytest.raises(TooLargeError, match="The chance of exactly 3 could not be settled"):
        odds(endless_wait, max_states=100).pmf(3)


def test_equal_options_of_different_types_are_refused():
    ran = run("best", f"{MODELS}:look_alikes")
    assert ran.status == 2
    assert "1 and True" in ran.err


def test_a_hidden_branch_is_named_as_one():
    assert "which branch of the model it is in" in run("best", f"{MODELS}:two_doors").words


def test_a_rigged_return_says_how_to_get_its_range():
    assert "board=1..38" in run("odds", "fruit-machine", "refill=0", "limit=2", "max_wins=0").words


def test_a_negligible_tail_at_a_limit_does_not_cost_the_answer():
    # 0 has the chance 1/2, and 0 to 3 together 31/32.
    words = run("odds", f"{MODELS}:fibonacci", "--given", "result < 4", "--max-states", 300).words
    assert "51.61%" in words
    assert "over 3 <" in words
