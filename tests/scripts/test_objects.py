"""A method that is picked runs on the object that the script has set up."""

from fractions import Fraction

import pytest

from trueodds import InputError, ModelError, odds
from trueodds.scripts import load

HIT = "    def hit(self):\n        return random.randrange(20) < self.bonus + sum(self.gems)\n"
HERO = f"""import random
class Hero:
    def __init__(self, bonus=1):
        self.bonus, self.gems = 0, []
        self.equip(bonus)
    def equip(self, bonus):
        self.bonus += bonus
{HIT}"""
RECORD = f"import dataclasses, random\n@dataclasses.dataclass\nclass Hero:\n    bonus: int = 1\n    gems = ()\n{HIT}"
USE = "\nprint(h.hit())"


@pytest.mark.parametrize(
    ("text", "params", "twentieths"),
    [
        (f"{HERO}h = Hero()\nh.equip(4){USE}", {}, 5),
        (f"{HERO}h = Hero()\nh.equip(4)", {}, 5),
        (f"{HERO}h = Hero()\nh.bonus = 7{USE}", {}, 7),
        (f"{HERO}h = Hero()\nh.gems.append(2){USE}", {}, 3),
        (f"{HERO}def make():\n    it = Hero()\n    it.equip(8)\n    return it\nh = make(){USE}", {}, 9),
        (f"{HERO}h = Hero()\nh.__dict__.update(bonus=6){USE}", {}, 6),
        (f"{HERO}h = Hero()\nvars(h).update(bonus=6){USE}", {}, 6),
        (f"{HERO}h = Hero(*[3]){USE}", {}, 3),
        (f"{HERO}spare = Hero()\nh = Hero()\nh.equip(2){USE}", {}, 3),
        (f"{HERO}class Knight(Hero):\n    def equip(self, n):\n        self.bonus = 11\nh = Knight(){USE}", {}, 11),
        (f"{RECORD}h = Hero(bonus=4){USE}", {}, 4),
        (f"{RECORD}h = Hero(4){USE}", {"bonus": 6}, 6),
        (f"{HERO}h = Hero(4){USE}", {"bonus": 6}, 6),
        (f"{HERO}print(Hero(4).hit())", {}, 4),
        (f"{HERO}def main():\n    h = Hero()\n    h.equip(4)\n    print(h.hit())\nmain()", {}, 5),
        (f"{RECORD}print(Hero(4).hit())", {}, 4),
        (HERO, {}, 1),
    ],
)
def test_followed(write, text, params, twentieths):
    assert odds(load(write(text), params).model).pmf(True) == Fraction(twentieths, 20)


def test_what_a_constructor_has_drawn_is_no_constant(write):
    with pytest.raises(ModelError, match="bonus depends on a draw"):
        load(write(HERO.replace("self.equip(bonus)", "self.equip(random.randrange(9))") + "h = Hero()") + ":h.hit")


def test_each_of_two_objects_is_a_trial(write):
    with pytest.raises(InputError, match="2 trials"):
        load(write(f"{HERO}a, b = Hero(2), Hero(3)\nprint(a.hit(), b.hit())"))
    chances = [odds(load(f"game.py:{target}").model).pmf(True) for target in ("@1", "@2", "Hero.hit")]
    assert chances == [Fraction(2, 20), Fraction(3, 20), Fraction(1, 20)]


@pytest.mark.parametrize("call", ["hit(**{'n': 5})", "hit(*[5])", "functools.partial(hit, 5)()"])
def test_a_default_does_not_stand_in_for_hidden_arguments(write, call):
    write(f"import functools, random\ndef hit(n=2):\n    return random.randrange(n) == 0\nprint({call})")
    assert odds(load("game.py").model).pmf(True) == Fraction(1, 5)
