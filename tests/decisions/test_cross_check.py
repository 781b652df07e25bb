"""The new questions are held against the model's own games, like any other."""

from functools import partial

import pytest
from decisions import models

from trueodds import ModelError, best, rate
from trueodds.request.solving import Asked

QUESTIONS = {
    "opponent": partial(best, models.stand_off, opponent="theirs"),
    "fixed opponent": partial(best, models.duel, against={"theirs": "help"}),
    "rate": partial(rate, models.chest, of="gold", per="seconds"),
    "best rate": partial(best, models.farm, {"boss": 5}, of="gold", per="seconds", goal="min"),
    "between bounds": partial(best, models.patience, exact=False),
    "ignored counter": partial(best, models.ladder, goal="min"),
}


@pytest.fixture(autouse=True)
def checking(monkeypatch):
    monkeypatch.setenv("TRUEODDS_CROSS_CHECK", "1")


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_right_answer_passes_at_once(name, monkeypatch):
    verdicts, check = [], Asked._disagreement
    monkeypatch.setattr(Asked, "_disagreement", lambda *given: verdicts.append(check(*given)))
    QUESTIONS[name]()
    assert set(verdicts) == {None}


@pytest.mark.parametrize("name", QUESTIONS)
def test_games_that_end_otherwise_are_noticed(name, monkeypatch):
    monkeypatch.setattr("trueodds.crosscheck.games._asked", lambda question, outcome: "no such outcome")
    with pytest.raises(ModelError, match="bug in trueodds"):
        QUESTIONS[name](max_states=600)
