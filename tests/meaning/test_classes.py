"""Outcomes, options and seen values keep their class."""

import json
import pickle
from abc import ABCMeta
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from fractions import Fraction
from random import choice, randrange
from typing import NamedTuple

import numpy
import pytest

from trueodds import InputError, Strategy, best, choose, odds, playing, simulate
from trueodds.present.values import shown


@dataclass(frozen=True)
class Slime:
    hp: int

    @property
    def danger(self):
        return 2 * self.hp


@dataclass(frozen=True)
class Dragon:
    hp: int


class Imp(NamedTuple):
    hp: int


class Ogre(NamedTuple):
    hp: int


class Rat:
    def __init__(self, hp):
        self.hp = hp


class Bat(Rat):
    pass


class Wolf(Rat):
    def __eq__(self, other):
        return self.hp == getattr(other, "hp", None)

    def __hash__(self):
        return hash(self.hp)


class Bear(Wolf):
    pass


class Hand(list):
    pass


Size = IntEnum("Size", "SMALL")
Rank = IntEnum("Rank", "SMALL")
Colour = StrEnum("Colour", "RED")
Light = StrEnum("Light", "RED")


class Cave:
    @dataclass(frozen=True)
    class Slime:
        hp: int


PAIRS = {
    "dataclasses": (Slime(5), Dragon(5)),
    "NamedTuples": (Imp(5), Ogre(5)),
    "objects": (Rat(5), Bat(5)),
    "own equality": (Wolf(5), Bear(5)),
    "whole enums": (Size.SMALL, Rank.SMALL),
    "text enums": (Colour.RED, Light.RED),
    "enum and number": (1, Size.SMALL),
    "enum and truth": (True, Size.SMALL),
    "enum and text": ("red", Light.RED),
    "tuple and NamedTuple": ((5,), Imp(5)),
    "dict and dataclass": ({"hp": 5}, Slime(5)),
    "list and its subclass": ([5], Hand([5])),
    "in tuples": ((1, Imp(5)), (1, Ogre(5))),
    "in sets": (frozenset({Imp(5)}), frozenset({Ogre(5)})),
    "in dicts": ({"foe": [Imp(5)]}, {"foe": [Ogre(5)]}),
    "as keys": ({Size.SMALL: 1}, {Rank.SMALL: 1}),
    "in dataclasses": (Slime(Imp(5)), Slime(Ogre(5))),
    "one name": (Slime(5), Cave.Slime(5)),
}


@dataclass(frozen=True)
class Card:
    rank: int
    suit: str = field(compare=False)


class Coin(Wolf):
    def __init__(self, hp, side):
        self.hp, self.side = hp, side


#: A player can tell these apart, though Python calls them equal.
ALIKE = {
    "truth": (1, True),
    "float": (1, 1.0),
    "nested truth": ((0, 1), (0, True)),
    "uncompared field": (Card(1, "hearts"), Card(1, "spades")),
    "ignored attribute": (Coin(1, "heads"), Coin(1, "tails")),
}
UNSAVABLE = ("own equality", "ignored attribute", "one name")


def each(pairs):
    return pytest.mark.parametrize("name", pairs)


def meet(pair):
    return pair[0] if randrange(4) else pair[1]


def guess(pair):
    which = randrange(2)
    return choose("guess", [0, 1], foe=pair[which]) == which


def pick(pair):
    foes = [(pair[0],), (pair[1],)]
    return choose("foe", foes) is foes[1]


@each(PAIRS)
@pytest.mark.parametrize("engine", ["python", "native"])
def test_outcomes_stay_apart(name, engine):
    pair = PAIRS[name]
    found = odds(meet, {"pair": pair}, engine=engine)
    assert [found.pmf(one) for one in pair] == [Fraction(3, 4), Fraction(1, 4)]
    assert sorted(dict(found.items()).values()) == [Fraction(1, 4), Fraction(3, 4)]
    assert all(found.pmf(outcome) == chance for outcome, chance in found.items())
    sample = simulate(meet, {"pair": pair}, runs=400, seed=1, engine=engine)
    assert len(sample.counts) == 2
    assert [sample.pmf(one) for one in pair] == pytest.approx([0.75, 0.25], abs=0.1)


@each(PAIRS | ALIKE)
@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_player_sees_the_difference(name, engine):
    params = {"pair": (PAIRS | ALIKE)[name]}
    play = best(guess, params, engine=engine)
    assert play.value == odds(guess, params, strategy=play, engine=engine).mean() == 1
    assert [play.choice("guess", foe=one) for one in params["pair"]] == [0, 1]
    assert len({row.seen["foe"] for row in play.rows}) == 2


@each(PAIRS | ALIKE)
@pytest.mark.parametrize("model", [guess, pick])
def test_a_strategy_plays_everywhere(name, model, tmp_path):
    params = {"pair": (PAIRS | ALIKE)[name]}
    plays = [play := best(model, params)]
    if name not in UNSAVABLE:
        play.save(tmp_path / "play.json")
        plays.append(loaded := Strategy.load(tmp_path / "play.json"))
        plays.append(pickle.loads(pickle.dumps(loaded)))
        loaded.save(tmp_path / "again.json")
        assert (tmp_path / "again.json").read_text() == (tmp_path / "play.json").read_text()
    for strategy in plays:
        assert odds(model, params, strategy=strategy).mean() == 1
        assert simulate(model, params, strategy=strategy, runs=20, seed=1).mean() == 1
        with playing(strategy):
            assert all(model(**params) for _ in range(20))


def test_classes_of_one_name_are_not_saved_as_one(tmp_path):
    with pytest.raises(InputError, match="two classes of one name"):
        best(guess, {"pair": PAIRS["one name"]}).save(tmp_path / "play.json")
    assert not list(tmp_path.iterdir())


def test_look_ups_may_leave_the_class_out():
    assert odds(meet, {"pair": (Slime(5), Dragon(6))}).pmf({"hp": 5}) == Fraction(3, 4)
    assert odds(meet, {"pair": (Slime(5), Dragon(5))}).pmf({"hp": 5}) == 1
    assert odds(meet, {"pair": (Imp(5), Ogre(6))}).pmf((5,)) == Fraction(3, 4)
    assert odds(meet, {"pair": ((5,), (6,))}).pmf(Imp(5)) == Fraction(3, 4)
    assert odds(meet, {"pair": (Size.SMALL, 2)}).pmf(1) == Fraction(3, 4)
    assert odds(meet, {"pair": (Imp(5), Imp(6))}).pmf(Ogre(5)) == 0
    assert odds(meet, {"pair": (Slime(5), Slime(6))}).pmf(Dragon(5)) == 0


def test_outcomes_read_as_they_were_returned():
    [(slime, _)] = odds(lambda: Slime(5)).items()
    assert (dict(slime), slime["hp"], slime.hp, slime.danger) == ({"hp": 5}, 5, 5, 10)
    assert slime == Slime(5) == slime == {"hp": 5}
    assert slime != Dragon(5)
    assert isinstance(slime, Slime)
    assert [type(outcome) for outcome, _ in odds(meet, {"pair": (Imp(5), Ogre(6))}).items()] == [Imp, Ogre]
    assert simulate(lambda: Imp(5), runs=3).counts[5,] == 3
    assert odds(lambda: Size.SMALL).ppf(0.5) is Size.SMALL


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("dataclasses", ["Dragon(hp=5)", "Slime(hp=5)"]),
        ("NamedTuples", ["Imp(hp=5)", "Ogre(hp=5)"]),
        ("objects", ["Bat(hp=5)", "Rat(hp=5)"]),
        ("in tuples", ["(1, Imp(hp=5))", "(1, Ogre(hp=5))"]),
    ],
)
def test_outcomes_print_with_their_class(name, texts):
    outcomes = [outcome for outcome, _ in odds(meet, {"pair": PAIRS[name]}).items()]
    assert sorted(map(repr, outcomes)) == sorted(map(shown, outcomes)) == texts


def test_whole_enums_are_still_numbers():
    params = {"pair": PAIRS["whole enums"]}
    found, sample = odds(meet, params), simulate(meet, params, runs=50, seed=1)
    assert (found.mean(), found.cdf(1), found.sf(Size.SMALL), sample.mean(), sample.std()) == (1, 1, 0, 1, 0)


def test_an_enum_is_no_total_of_a_counter():
    def tries():
        if randrange(2):
            return Size.SMALL
        count = 1
        while randrange(2):
            count += 1
        return count

    found = odds(tries)
    assert (found.pmf(Size.SMALL), found.pmf(1), found.mean()) == (Fraction(1, 2), Fraction(1, 4), Fraction(3, 2))


def test_a_class_decides_which_of_its_own_outcomes_are_equal():
    assert odds(meet, {"pair": ALIKE["ignored attribute"]}).pmf(Coin(1, "heads")) == 1
    assert odds(meet, {"pair": ALIKE["uncompared field"]}).pmf(Card(1, "hearts")) == Fraction(3, 4)


@pytest.mark.parametrize(
    ("name", "tell"),
    [
        ("dataclasses", lambda foe: isinstance(foe, Dragon)),
        ("NamedTuples", lambda foe: type(foe) is Ogre),
        ("whole enums", lambda foe: foe is Rank.SMALL),
        ("truth", lambda foe: foe is True),
        ("ignored attribute", lambda foe: foe.side == "tails"),
    ],
)
def test_a_function_as_strategy_is_shown_the_class(name, tell):
    def strategy(name, options, seen):
        return int(tell(seen["foe"]))

    assert odds(guess, {"pair": (PAIRS | ALIKE)[name]}, strategy=strategy).mean() == 1


def test_options_that_look_alike_go_by_their_place(tmp_path):
    def attack():
        foes = [Rat(5), Rat(5)]
        choose("target", foes).hp -= 5
        return foes[1].hp == 0

    best(attack).save(tmp_path / "play.json")
    for play in (best(attack), Strategy.load(tmp_path / "play.json")):
        assert odds(attack, strategy=play).pmf(True) == 1


def test_a_file_without_classes_still_plays(tmp_path):
    def fight():
        foe = choice([Slime(1), Slime(9)])
        return choose("weapon", [Imp(1), Imp(9)], foe=foe, gold=choice([0, 0.0])).hp == foe.hp

    rows = [
        {"decision": "weapon", "seen": {"foe": {"fields": [["hp", hp]]}, "gold": 0}, "choice": [hp]}
        | {"options": [[1], [9]], "costs": [int(hp != 1), int(hp != 9)], "reached": True}
        for hp in (1, 9)
    ]
    heading = {"format": "trueodds strategy", "version": 1, "model": "fight()", "goal": "max", "value": 1, "bound": 1}
    heading |= {"optimal": True, "endless": False, "states": 3, "engine": "python", "notes": []}
    (tmp_path / "old.json").write_text(json.dumps(heading | {"rows": rows}))
    old = Strategy.load(tmp_path / "old.json")
    assert odds(fight, strategy=old).pmf(True) == 1
    assert old.choice("weapon", foe=Slime(9), gold=0) == Imp(9)


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_list_that_gains_an_array_becomes_one(engine):
    def model():
        dice = [randrange(2)]
        dice += numpy.array([3])
        return len(dice), int(dice[0])

    assert dict(odds(model, engine=engine).items()) == {(1, 3): Fraction(1, 2), (1, 4): Fraction(1, 2)}


class MishapError(Exception, metaclass=ABCMeta):
    pass


MishapError.register(ZeroDivisionError)


@pytest.mark.parametrize("engine", ["python", "native"])
def test_an_except_goes_by_descent_alone(engine):
    def model():
        try:
            return 1 // randrange(2)
        except (KeyError, MishapError):
            return 2
        except ArithmeticError:
            return 3

    assert dict(odds(model, engine=engine).items()) == {1: Fraction(1, 2), 3: Fraction(1, 2)}
