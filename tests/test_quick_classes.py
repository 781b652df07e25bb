"""Each class is made twice, and ours must behave as the standard library's does."""

import copy
import dataclasses
import inspect
import math
import pickle
from dataclasses import field
from itertools import product

import pytest

from trueodds import Limits, quick_classes
from trueodds.program.ir import Const

SWITCHES = ("frozen", "eq", "kw_only", "slots")


def family(dataclass, **options):
    @dataclass(**options)
    class Loot:
        name: str
        weight: float = 1
        tags: tuple = field(default_factory=tuple)
        note: str = field(default="", repr=False, compare=False, kw_only=True)
        is_seen: bool = field(default=False, init=False)
        finders: list = field(default_factory=list, init=False, compare=False)

        def __post_init__(self):
            self.finders.append(self)

    @dataclass(**options)
    class Weapon(Loot):
        damage: int = 3

    class Named(Loot):
        pass

    return Loot, Weapon, Named


def attempt(act, *arguments, **named):
    try:
        return act(*arguments, **named)
    except (TypeError, AttributeError) as error:
        return type(error), str(error)


def behaviour(kinds, slots):
    things = [kind(name="gem", **more) for kind in kinds for more in ({}, {"note": "x"}, {"weight": math.nan})]
    yield [(str(inspect.signature(kind)).replace("<class 'list'>", ""), kind.__match_args__) for kind in kinds]
    yield [repr(attempt(kind, *given)) for kind in kinds for given in ([], ["gem"], ["gem", 2, (1,)], range(6))]
    yield [one == other for one in things for other in (*things, None)]
    yield [attempt(lambda it: hash(it) == hash((it.name, it.weight, it.tags, False)), it) for it in things]
    yield [repr(change(it)) for it in things for change in (copy.copy, lambda it: dataclasses.replace(it, weight=2))]
    # With slots, the standard class fails by accident on a name that is no field.
    for name in ["weight"] if slots else ["weight", "other"]:
        yield [(attempt(setattr, it, name, 5), getattr(it, name, None), attempt(delattr, it, name)) for it in things]


@pytest.mark.parametrize("settings", [*product([False, True], repeat=len(SWITCHES))], ids=str)
def test_it_is_the_standard_dataclass(settings):
    options = dict(zip(SWITCHES, settings, strict=True))
    ours, standard = (family(module.dataclass, **options) for module in (quick_classes, dataclasses))
    assert list(behaviour(ours, options["slots"])) == list(behaviour(standard, options["slots"]))


def test_a_class_keeps_the_methods_that_it_has():
    @quick_classes.dataclass(frozen=True)
    class Card:
        rank: int

        def __eq__(self, other):
            return self.rank % 13 == other.rank % 13

        def __repr__(self):
            return "a card"

    assert (Card(1) == Card(14), repr(Card(1)), hash(Card(1))) == (True, "a card", hash((1,)))


def test_they_can_be_pickled():
    assert pickle.loads(pickle.dumps(Const(7))).value == 7
    assert pickle.loads(pickle.dumps(Limits(states=9))) == Limits(states=9)


def test_a_user_can_extend_one_with_the_standard_decorator():
    @dataclasses.dataclass(frozen=True)
    class Stricter(Limits):
        turns: int = 1

    assert Stricter(5, states=9).states == 9
