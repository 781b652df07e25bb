"""Bookkeeping that nothing reads makes no states, unless it could overflow. `unseen.txt` has the models that do."""

from dataclasses import dataclass
from random import choice, randint, randrange

import pytest

from trueodds import ModelError, odds, sweep

MINUTES, HITS = [2, 0.75], [{"hp": 3}, {"hp": 9}]


@dataclass
class Foe:
    name: str
    hp: int

    def __str__(self):
        return f"{self.name} is " + ["down", "up"][self.hp > 0]


FOES = [Foe("imp", 3), Foe("ogre", 9)]


def averages():
    kills = gold = 0
    while randrange(4):
        kills += 1
        gold += randint(1, 6) * 25
        print(f"{gold / 60:.1f} a minute, {'#' * kills}", "%d" % (gold * 0.3), round(gold / 7, 2))  # noqa: UP031
    return kills


def compound_interest():
    kills, luck = 0, 1
    while randrange(4):
        kills += 1
        luck = luck * 1.1 + 1
        print(f"{luck:.2f}")
    return kills


def from_tables():
    kills = minutes = damage = 0
    while randrange(4):
        kills += 1
        minutes += MINUTES[randrange(2)]
        damage += choice(HITS)["hp"]
        print(f"{damage * 1.5} in {minutes / 60:.1f} hours")
    return kills


def doubled_once():
    kills = damage = 0
    while randrange(4):
        kills += 1
        hit = randint(1, 6)
        if hit == 6:
            hit *= 2
        damage += hit * 0.5
    return kills


def a_stake_that_is_only_printed():
    kills, stake = 0, 1
    while randrange(4):
        kills += 1
        stake *= 2
        print(stake, f"at {stake}")
    return kills


@dataclass
class Hand:
    cards: list
    hp: int = 3
    gold: int = 0

    def __str__(self):
        shown = "cards: "
        shown += ", ".join(map(str, self.cards)) if len(self.cards) < 5 else "many"
        for card in self.cards:
            shown += f"{card}".upper()
        return f"{shown} {self.gold}" + (" up" if self.hp > 0 else " down")


def a_text_that_cannot_fail():
    hand = Hand([1, 2])
    while randrange(4):
        hand.gold += 1
        hand.hp = 3 - hand.hp
        print(hand)
    return hand.gold


def beside_a_text_that_may_fail():
    kills = 0
    while randrange(4):
        kills += 1
        print(kills, f"kill {kills}:", choice(FOES))
    return kills


MODELS = [averages, compound_interest, from_tables, doubled_once, a_stake_that_is_only_printed]
MODELS += [a_text_that_cannot_fail, beside_a_text_that_may_fail]


@pytest.mark.parametrize("model", MODELS)
def test_it_makes_no_states(model):
    # Only a model with finitely many states has a mean.
    assert odds(model, max_states=100).mean() == 3


def test_a_later_setting_may_overflow():
    def model(scale):
        _ = scale * randint(1, 2) + 0.5
        return 1

    with pytest.raises(ModelError, match="OverflowError"):
        list(sweep(lambda params: odds(model, params).mean(), {"scale": [2, 3, 4, 10**400]}))


class Unfinished:
    def __init__(self, is_early):
        if is_early:
            return
        self.hp = 1

    def __str__(self):
        return f"{self.hp}"


class ShownEarly:
    def __init__(self, is_early):
        if is_early:
            print(self)
        self.hp = 1

    def __str__(self):
        return f"{self.hp}"


@pytest.mark.parametrize("kind", [Unfinished, ShownEarly])
def test_text_that_needs_an_attribute_before_it_is_set(kind):
    def model():
        print(kind(randrange(2)))
        return 1

    with pytest.raises(ModelError, match="crashes"):
        odds(model).mean()


class Shown:
    def __init__(self, hp=1):
        self.hp = hp

    def __str__(self):
        return f"{self.hp}"


EMPTIED = Shown()
del EMPTIED.hp


@pytest.mark.parametrize(
    "model",
    [
        lambda: print(Shown() if randrange(2) else Shown.__new__(Shown)),
        lambda: print(Shown() if randrange(2) else EMPTIED),
        lambda: print(Shown(10 ** (5_000 * randrange(2)))),
        lambda: print(1, 2, sep=[" ", 3][randrange(2)]),
        lambda: print(*[1, 2], end=[" ", 3][randrange(2)]),
        lambda: print(1, 2, **{"sep": [" ", 3][randrange(2)]}),
    ],
)
def test_printing_that_fails_half_the_time(model):
    with pytest.raises(ModelError, match="crashes"):
        odds(model).pmf(None)
