"""A question is about the moment at which it was asked, and its result can be shared between threads."""

import builtins
import functools
import gc
import importlib
import math
import random
import sys
import threading
import weakref
from abc import ABC, abstractmethod
from argparse import Namespace
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from configparser import ConfigParser
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from fractions import Fraction
from multiprocessing import get_context
from random import choice, randrange
from types import MappingProxyType, SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

from trueodds import Console, ModelError, best, choose, fresh, odds, simulate, sweep

HERE = sys.modules[__name__]
RATE = 1
TABLE = {"rates": [1]}


def drop():
    return randrange(10) < RATE


def rate():
    return RATE


class Base(ABC):
    bonus = 0

    @abstractmethod
    def rate(self): ...

    @property
    def boosted(self):
        return RATE + self.bonus


class Chest(Base):
    __slots__ = ("own",)

    def __init__(self):
        self.own = 0

    def rate(self):
        return self.boosted + self.own

    @classmethod
    def make(cls):
        return cls()


class Tier(Enum):
    LOW = 0
    HIGH = 1

    def rate(self):
        return RATE + self.value


class Status(Flag):
    BURNT = auto()
    WET = auto()


class Loot(NamedTuple):
    tier: Tier = Tier.LOW


@dataclass
class Bag:
    rates: list = field(default_factory=lambda: [RATE])


CHEST = Chest()
FOES = Chest | Bag

#: Each is one in ten when it is asked about.
MODELS = {
    "global": drop,
    "helper": lambda: randrange(10) < rate(),
    "table": lambda: randrange(10) < TABLE["rates"][0],
    "method": lambda: randrange(10) < (Chest.make().rate() + CHEST.rate()) // 2,
    "enum": lambda: randrange(10) < Loot().tier.rate() and Loot().tier is Tier.LOW,
    "factory": lambda: randrange(10) < Bag().rates[0],
    "module": lambda: randrange(10) < HERE.RATE,
    "union": lambda: randrange(10) < RATE and isinstance(choice([CHEST, Bag()]), FOES),
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("engine", ["python", "native"])
def test_later_changes_to_code_and_variables(name, engine, monkeypatch):
    asked = odds(MODELS[name], engine=engine)
    monkeypatch.setattr(HERE, "RATE", 5)
    monkeypatch.setattr(HERE, "rate", lambda: 6)
    monkeypatch.setitem(TABLE, "rates", [7])
    monkeypatch.setattr(Base, "bonus", 2)
    monkeypatch.setattr(CHEST, "own", 1)
    monkeypatch.setattr(Tier, "rate", lambda self: 8)
    assert asked.pmf(True) == asked.given(lambda _: True).pmf(True) == Fraction(1, 10)
    assert odds(MODELS[name]).pmf(True) >= Fraction(1, 2)


@pytest.mark.parametrize(
    "make",
    [
        lambda: [1],
        lambda: {0: 1},
        lambda: deque([1]),
        lambda: Counter([0]),
        lambda: OrderedDict({0: 1}),
        lambda: defaultdict(int, {0: 1}),
        lambda: bytearray([1]),
        lambda: np.array([1]),
    ],
)
def test_later_changes_to_arguments(make):
    rates = make()
    params = {"rates": rates}
    asked = [
        odds(lambda rates: randrange(10) < rates[0], params),
        odds(functools.partial(lambda rates: randrange(10) < rates[0], rates)),
        odds(lambda rates=rates: randrange(10) < rates[0]),
        odds(lambda: randrange(10) < rates[0]),
        odds(lambda: randrange(10), of=lambda roll: roll < rates[0]),
    ]
    rates[0] = 5
    params.clear()
    assert [each.pmf(True) for each in asked] == [Fraction(1, 10)] * 5


def test_later_changes_behind_views_and_namespaces():
    rates, args, config = {"rate": 1}, Namespace(rate=1), SimpleNamespace(rate=1)
    proxy, values, look_up = MappingProxyType(rates), rates.values(), rates.get
    asked = odds(lambda: proxy["rate"] + sum(values) + look_up("rate") + args.rate + config.rate)
    rates["rate"] = args.rate = config.rate = 2
    assert asked.pmf(5) == 1


def parsed(rate):
    (config := ConfigParser()).read_dict({"drop": {"rate": rate}})
    return config


@pytest.mark.parametrize(
    ("hold", "read"),
    [
        (lambda chest: weakref.WeakValueDictionary(a=chest), lambda held: held["a"].own),
        (lambda chest: weakref.WeakKeyDictionary({chest: 0}), lambda held: len(held)),
        (weakref.proxy, lambda held: held.own),
    ],
)
def test_later_changes_behind_weak_references(hold, read):
    (chest := Chest()).own = 1
    held = hold(chest)
    asked = odds(lambda: randrange(10) < read(held))
    chest.own = 5
    del chest
    assert asked.pmf(True) == Fraction(1, 10)


def test_later_changes_to_a_librarys_objects(monkeypatch):
    class Rates(np.ndarray):
        pass

    monkeypatch.setattr(math, "rates", rates := [1], raising=False)
    monkeypatch.setattr(builtins, "SHARED_RATE", 1, raising=False)
    config, local, ram, table = parsed(1), threading.local(), memoryview(bytearray([1])), np.array([1]).view(Rates)
    local.rate = 1
    models = [
        lambda: randrange(10) < math.rates[0],
        lambda: randrange(10) < math.floor(math.pi) - 2,
        lambda: randrange(10) < SHARED_RATE,  # noqa: F821
        lambda: randrange(10) < int(config["drop"]["rate"]),
        lambda: randrange(10) < local.rate,
        lambda: ram[0] > randrange(10),
        lambda: randrange(10) < table[0],
    ]
    asked = list(map(odds, models))
    monkeypatch.setattr(math, "pi", 7)
    monkeypatch.setattr(builtins, "SHARED_RATE", 5)
    config["drop"]["rate"] = "5"
    rates[0] = local.rate = ram[0] = table[0] = 5
    assert [each.pmf(True) for each in asked] == [Fraction(1, 10)] * len(models)
    assert [odds(model).pmf(True) for model in models] == [Fraction(1, 2)] * len(models)


def test_a_cache_may_not_read_what_changes_in_another_module():
    @functools.cache
    def cached_rate():
        return HERE.RATE

    def boost():
        HERE.RATE = randrange(2)
        return cached_rate()

    with pytest.raises(ModelError, match="reads RATE, which changes"):
        odds(fresh(boost)).mean()


def test_containers_keep_their_ways():
    counts, order, last = defaultdict(lambda: 7), OrderedDict(a=1, b=2), deque([1, 2], maxlen=2)
    order.move_to_end("a")

    def model():
        last.append(3)
        order.move_to_end("b", last=False)
        return counts["new"], list(order), list(last)

    assert odds(fresh(model)).pmf((7, ["b", "a"], [2, 3])) == 1


def test_an_object_of_an_abstract_base():
    class Rates(Sequence):
        rate = 1

        def __len__(self):
            return 1

        def __getitem__(self, place):
            return [self.rate][place]

    rates = Rates()
    asked = odds(lambda: randrange(10) < rates[0])
    Rates.rate = 5
    assert asked.pmf(True) == Fraction(1, 10)


def test_closures_in_a_loop():
    asked = []
    for chance in (1, 5):
        asked.append(odds(lambda: randrange(10) < chance))  # noqa: B023
    assert [each.pmf(True) for each in asked] == [Fraction(1, 10), Fraction(1, 2)]


def test_a_module_imported_inside_the_model(tmp_path, monkeypatch):
    (tmp_path / "moment_settings.py").write_text("class Foe: pass\nRATE = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    settings = importlib.import_module("moment_settings")
    foe = settings.Foe()

    def model():
        import moment_settings
        from moment_settings import RATE, Foe

        return isinstance(foe, Foe) and randrange(10) < RATE + moment_settings.RATE

    asked = odds(model)
    settings.RATE = 4
    assert asked.pmf(True) == Fraction(1, 5)


@pytest.mark.parametrize("size", [None, 8])
def test_a_cache_answers_as_it_would_then(size):
    bonus = 1

    @functools.lru_cache(size)
    def chance(level):
        return level + bonus

    chance(0), chance(7)
    bonus = 2
    asked = odds(lambda: chance(choice([0, 1])))
    bonus = 3
    assert dict(asked.items()) == {1: Fraction(1, 2), 3: Fraction(1, 2)}
    assert chance.cache_info().currsize == 2


def test_a_condition_is_about_its_own_moment(monkeypatch):
    roll, wanted, asked = odds(lambda: randrange(10) + 0 * RATE), [], []
    for least in (5, 8):
        monkeypatch.setattr(HERE, "RATE", least)
        wanted[:] = [least, 9]
        asked += [roll.given(lambda face: face >= RATE), roll.given(lambda face: face in wanted)]
    assert [each.mean() for each in asked] == [7, 7, Fraction(17, 2), Fraction(17, 2)]


def test_a_condition_sees_what_the_model_assigned():
    def spin():
        global RATE
        RATE = randrange(4)
        return RATE

    assert odds(fresh(spin)).given(lambda _: RATE > 1).mean() == Fraction(5, 2)


def test_outcomes_are_of_the_users_own_classes():
    found = odds(lambda: choice([Tier.LOW, Loot(Tier.HIGH), Status.BURNT | Status.WET, Chest, rate]))
    outcomes = [outcome for outcome, _ in found.items()]
    assert all(any(it is own for it in outcomes) for own in (Tier.LOW, Status.BURNT | Status.WET, Chest, rate))
    assert found.pmf(Loot(Tier.HIGH)) == Fraction(1, 5)
    assert found.given(lambda it: it is Tier.LOW or isinstance(it, Loot)).pmf(Tier.LOW) == Fraction(1, 2)


def keep_or_not():
    roll = randrange(10)
    return roll if choose("move", [Tier.LOW, Tier.HIGH], roll=roll) is Tier.HIGH else 0


def test_later_changes_to_a_strategy(monkeypatch):
    always = {"move": Tier.HIGH}
    by_dict = odds(keep_or_not, strategy=always)
    by_rule = odds(keep_or_not, strategy=lambda _, options, seen: options[seen["roll"] >= Tier.HIGH.rate()])
    always["move"] = Tier.LOW
    monkeypatch.setattr(HERE, "RATE", 8)
    assert (by_dict.mean(), by_rule.mean()) == (Fraction(45, 10), Fraction(44, 10))


def test_later_changes_under_a_console(monkeypatch):
    asked = odds(drop, console=Console.lcg(1, 1, 10, scaling="modulo"))
    monkeypatch.setattr(HERE, "RATE", 5)
    assert asked.pmf(True) == Fraction(1, 10)


def test_asking_runs_none_of_the_users_hooks():
    made = []

    class Registered:
        def __init_subclass__(cls):
            made.append(cls)

        def __del__(self):
            made.append("gone")

    class Foe(Registered):
        hp = 3

    foe = Foe()
    odds(lambda: foe.hp)
    gc.collect()
    assert made == [Foe] == Registered.__subclasses__()


def test_a_long_chain_of_objects_is_copied():
    links = None
    for _ in range(5_000):
        links = SimpleNamespace(rest=links, rate=1)
    assert odds(lambda: randrange(10) < links.rest.rate).pmf(True) == Fraction(1, 10)


def test_a_sweep_may_hand_back_distributions():
    with ThreadPoolExecutor(2) as pool:
        found = sweep(lambda params: odds(lambda n: Tier(randrange(n) == 0), params), {"n": [2, 4]}, executor=pool)
    assert [each.pmf(Tier.HIGH) for _, each in found] == [Fraction(1, 2), Fraction(1, 4)]


def test_workers_leave_the_users_classes_alone():
    bonus = 1

    @dataclass(frozen=True)
    class Foe:
        hp: int

        def rate(self):
            return self.hp + bonus

    method = Foe.rate
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert simulate(lambda: Foe(1), runs=10, executor=pool).pmf(Foe(1)) == 1
    assert Foe.rate is method


@pytest.fixture
def pool():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(6) as threads:
        yield threads
    sys.setswitchinterval(interval)


def tries(sides):
    count = 1
    while randrange(sides):
        count += 1
    return count


def test_threads_share_a_distribution(pool):
    found, true = odds(tries, {"sides": 2}), [Fraction(1, 2**count) for count in range(1, 61)]
    rows = pool.map(lambda _: [chance for (_, chance), _ in zip(found.items(), true, strict=False)], range(6))
    assert list(pool.map(found.pmf, range(1, 61))) == true
    assert list(rows) == [true] * 6


def test_threads_share_a_strategy(pool):
    play = best(keep_or_not)
    tables = list(pool.map(lambda _: play.rows, range(12)))
    assert all(table is tables[0] for table in tables)
    assert set(pool.map(lambda roll: play.choice("move", roll=roll), range(1, 10))) == {Tier.HIGH}


@pytest.mark.parametrize("checked", ["0", "1"])
def test_threads_ask_their_own_questions(pool, monkeypatch, checked):
    monkeypatch.setenv("TRUEODDS_CROSS_CHECK", checked)
    state = random.getstate()
    means = pool.map(lambda sides: odds(tries, {"sides": sides}, of="result + 1").mean(), range(2, 14))
    chests = pool.map(lambda _: odds(MODELS["method"]).pmf(True), range(6))
    plays = pool.map(lambda _: best(keep_or_not).value, range(6))
    assert (list(means), set(chests), set(plays)) == (list(range(3, 15)), {Fraction(1, 10)}, {Fraction(9, 2)})
    assert random.getstate() == state
