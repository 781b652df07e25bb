"""The figures of played games, against counts that are given by hand."""

from collections import Counter
from enum import Enum
from fractions import Fraction
from random import random, randrange

from trueodds import Sample
from trueodds.analysis.estimates import of_seeds, of_simulation
from trueodds.analysis.study import Study
from trueodds.consoles.built_in import console
from trueodds.host import Host
from trueodds.present.estimates import console_odds_answer
from trueodds.request import Odds
from trueodds.request.questions import request_for

Left, Right = Enum("Left", "DOOR"), Enum("Right", "DOOR")


def three_sides():
    return randrange(3)


def power():
    return random() ** random()


def door():
    return Left.DOOR if randrange(2) else Right.DOOR


def played(model, counts):
    study = Study.of_request(request_for(Odds(), model, None), Host())
    return study, Sample(Counter(counts), sum(counts.values()), 0, "python")


def test_every_seed_gives_fractions_and_lists_what_no_seed_gives():
    found = of_seeds(*played(three_sides, {0: 3, 1: 1}), is_census=True)
    assert [(it.name, it.outcome, it.value, it.difference) for it in found.figures] == [
        ("mean", None, Fraction(1, 4), Fraction(-3, 4)),
        ("chance", 0, Fraction(3, 4), Fraction(5, 12)),
        ("chance", 1, Fraction(1, 4), Fraction(-1, 12)),
        ("chance", 2, 0, Fraction(-1, 3)),
    ]


def test_a_simulation_has_intervals_beside_the_truth():
    mean, *chances = of_simulation(*played(three_sides, {0: 30, 1: 40, 2: 30})).figures
    assert mean.value.low < mean.truth == 1 < mean.value.high
    assert [(it.value, it.truth) for it in chances] == [(share, Fraction(1, 3)) for share in (0.3, 0.4, 0.3)]


def test_a_model_that_cannot_be_solved_keeps_its_estimates():
    found = of_simulation(*played(power, {0.25: 1, 0.75: 1}))
    assert found.refusal is not None
    assert [(it.value, it.truth) for it in found.figures] == [(0.5, None)] * 3


def test_a_console_tells_apart_members_of_one_name():
    study, sample = played(door, {Left.DOOR: 3, Right.DOOR: 1})
    [table] = console_odds_answer([study], [sample], console("java"), None).tables
    assert [row[0] for row in table.rows] == ["Left.DOOR", "Right.DOOR"]
