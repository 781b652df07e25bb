"""Using, showing, saving and loading a strategy."""

import enum
import json
import pickle
from dataclasses import dataclass
from fractions import Fraction

import pytest
from solve.chains import Walk

from trueodds import InputError
from trueodds.chain import Outcome
from trueodds.decision import Decision
from trueodds.results.best_play import best_play
from trueodds.results.strategy import Strategy


class Suit(enum.IntEnum):
    HEARTS = 1
    SPADES = 2


@dataclass
class Hand:
    cards: list
    soft: bool


def strategy_for(situations):
    """Each (options, seen, payouts) is equally likely."""
    rows = {0: [(1, index) for index in range(1, len(situations) + 1)]}
    for index, (options, seen, payouts) in enumerate(situations, 1):
        rows[index] = Decision.of("move", options, seen), [Outcome(payout) for payout in payouts]
    return best_play(Walk(rows.__getitem__), goal="max", exact=None, model="dice")


@pytest.fixture
def reroll():
    return strategy_for([(["keep", "<b>again</b>"], {"die": die}, [die, Fraction(7, 2)]) for die in range(1, 7)])


def test_neighbours_that_agree_merge(reroll):
    html = reroll._repr_html_()
    assert "<td>die 1 to 3</td><td>&lt;b&gt;again&lt;/b&gt;</td><td>keep 0.5 to 2.5</td>" in html
    assert "<td>die 4 to 6</td><td>keep</td>" in html


def test_tables_for_notebooks_and_pandas(reroll):
    html = reroll._repr_html_()
    assert "die 4 to 6" in html and "&lt;b&gt;again" in html and "<b>" not in html
    assert reroll.records()[5] == {
        "decision": "move",
        "die": 6,
        "choice": "keep",
        "reached": True,
        "cost of keep": 0,
        "cost of <b>again</b>": 2.5,
    }


def test_values_survive_saving_and_pickling(tmp_path):
    sights = [
        None,
        True,
        2.5,
        "é",
        (1, ("x", None)),
        Suit.SPADES,
        Hand([1, 2], True),
        {3},
        Fraction(1, 3),
        b"\0",
        7**6000,
    ]
    options = [None, (Suit.HEARTS, False), Suit.SPADES]
    situations = [(options, {"it": it}, [n % 3 == k for k in range(3)]) for n, it in enumerate(sights)]
    original = strategy_for(situations)
    original.save(tmp_path / "play.json")
    for copy in (Strategy.load(tmp_path / "play.json"), pickle.loads(pickle.dumps(original))):
        assert (copy.value, copy.optimal, copy.model) == (1, True, "dice")
        assert [list(row.costs.values()) for row in copy.rows] == [list(row.costs.values()) for row in original.rows]
        for n, it in enumerate(sights):
            assert copy("move", tuple(options), {"it": it}) is options[n % 3]
            assert copy.choice("move", it=it) == options[n % 3]


def test_a_failed_save_keeps_the_older_file(tmp_path):
    (tmp_path / "play.json").write_text("older")
    with pytest.raises(InputError, match="complex"):
        strategy_for([([1j], {}, [1])]).save(tmp_path / "play.json")
    assert (tmp_path / "play.json").read_text() == "older"
    with pytest.raises(InputError, match="Cannot write"):
        strategy_for([([1], {}, [1])]).save(tmp_path / "missing" / "play.json")


@pytest.mark.parametrize(
    ("name", "options", "seen", "cause"),
    [
        ("mvoe", (), {}, "no decision named 'mvoe'.\n  Did you mean move"),
        ("move", (), {"card": 1}, "on seeing die, but was shown card"),
        ("move", ("hit",), {"die": 1}, "not 'hit'"),
        ("move", ("keep",), {"die": 7}, "no row for 'move' with die=7"),
    ],
)
def test_a_strategy_for_another_model_names_the_difference(reroll, name, options, seen, cause):
    with pytest.raises(InputError, match=f"(?s)strategy for dice.*{cause}.*another model"):
        reroll(name, options, seen)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.update(version=3), "version 3"),
        (lambda data: data.pop("format"), "not a saved strategy"),
        (lambda data: data.pop("value"), "heading: 'value' is missing"),
        (lambda data: data.update(value={"fraction": [1, 0]}), "heading"),
        (lambda data: data["rows"][2].update(choice="fold"), "row 3: the choice 'fold'"),
        (lambda data: data["rows"][0].update(costs=[1]), "row 1: .* one cost for each"),
        (lambda data: data["rows"][0].update(seen={"die": {"call": "print"}}), "row 1: .* is not a value"),
    ],
)
def test_a_damaged_file_names_the_damage(reroll, tmp_path, damage, cause):
    reroll.save(path := tmp_path / "play.json")
    damage(data := json.loads(path.read_text()))
    path.write_text(json.dumps(data))
    with pytest.raises(InputError, match=cause):
        Strategy.load(path)


def test_a_cut_or_missing_file(reroll, tmp_path):
    reroll.save(path := tmp_path / "play.json")
    path.write_text(path.read_text()[:-20])
    with pytest.raises(InputError, match="not JSON"):
        Strategy.load(path)
    with pytest.raises(InputError, match="Cannot read"):
        Strategy.load(tmp_path / "none.json")
