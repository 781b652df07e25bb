"""A sweep compiles its model once, and each setting is still about the moment at which it was asked."""

import decimal
import pickle
from collections import OrderedDict
from fractions import Fraction
from functools import cache
from math import comb
from random import choice, random, randrange
from types import SimpleNamespace

import numpy as np
import pytest

from trueodds import ModelError, TrueOddsError, choose, fresh, odds, sweep, tune
from trueodds.hosts.shipping import dumps
from trueodds.language import compiled


@pytest.fixture
def lowerings(monkeypatch):
    """The names left open, each time that a model is lowered."""
    seen, lower = [], compiled.lower
    monkeypatch.setattr(compiled, "lower", lambda *args: seen.append(set(args[3])) or lower(*args))
    return seen


def tables(model, name, values):
    return [found for _, found in sweep(lambda params: dict(odds(model, params, exact=True).items()), {name: values})]


def even(*outcomes):
    return {outcome: Fraction(outcomes.count(outcome), len(outcomes)) for outcome in outcomes}


def heads(flips=1, chance=0.5):
    return sum(random() < chance for _ in range(flips))


def test_a_longer_sweep_lowers_no_more_often(lowerings):
    found = tables(heads, "flips", range(1, 12))
    assert found == [{k: Fraction(comb(n, k), 2**n) for k in range(n + 1)} for n in range(1, 12)]
    assert lowerings == [set(), {"flips"}]


def test_tuning_lowers_no_more_often(lowerings):
    found = tune(heads, {"flips": 4}, parameter="chance", mean=1.2, between=(0.01, 0.99))
    assert float(found.value) == pytest.approx(0.3, abs=1e-4)
    assert lowerings.count({"chance"}) in (1, 2)


@pytest.mark.parametrize("condition", ["result > 0", lambda result: result > 0], ids=["text", "function"])
def test_a_condition_holds_at_each_setting(condition, lowerings):
    found = sweep(lambda params: odds(heads, params, exact=True).given(condition).mean(), {"flips": range(1, 6)})
    assert [mean for _, mean in found] == [Fraction(n, 2) / (1 - Fraction(1, 2**n)) for n in range(1, 6)]
    assert lowerings == ([set()] * 5 if callable(condition) else [set(), {"flips"}])


def test_a_float_means_what_was_written():
    found = tables(heads, "chance", [0.5, 0.1, 1 / 3, Fraction(2, 7), 1, 0.7])
    assert [each[1] for each in found] == [Fraction(text) for text in ("1/2", "1/10", "1/3", "2/7", "1", "7/10")]


def test_equal_arguments_of_different_types_stay_apart():
    def shown(value=0):
        return repr(value)

    values = [1, 2, True, 1.0, 0.0, -0.0, "1", None, (1,), [1], Fraction(1)]
    assert tables(shown, "value", values) == [{repr(value): 1} for value in values]


def test_the_passes_see_each_setting_as_a_constant():
    def coupons(kinds=2):
        seen, boxes = set(), 0
        while len(seen) < kinds:
            seen.add(randrange(kinds))
            boxes += 1
        return boxes

    found = sweep(lambda params: odds(coupons, params, exact=True, max_states=100).mean(), {"kinds": [1, 2, 3, 30]})
    assert [mean for _, mean in found] == [sum(Fraction(n, k) for k in range(1, n + 1)) for n in (1, 2, 3, 30)]


def test_what_one_setting_teaches_is_not_learned_again(lowerings):
    def again(sides):
        return 1 if randrange(sides) == 0 else 1 + again(sides)

    def tries(sides=2):
        return again(sides)

    found = sweep(lambda params: odds(tries, params, exact=True).mean(), {"sides": range(2, 9)})
    assert [mean for _, mean in found] == list(range(2, 9))
    assert lowerings == [set(), set(), {"sides"}]


def test_tables_are_left_open_too(lowerings):
    def pick(prizes=(0,)):
        return choice(prizes)

    prizes = [[1, 2], [3], [4, 4, 5], [6, 7]]
    assert tables(pick, "prizes", prizes) == [even(*each) for each in prizes]
    assert lowerings == [set(), {"prizes"}]


def test_an_argument_that_the_model_changes_is_state():
    def two_draws(bag=()):
        return bag.pop(randrange(len(bag))) + bag.pop(randrange(len(bag)))

    assert tables(two_draws, "bag", [[1, 2], [1, 2, 4], [5, 5, 7]]) == [{3: 1}, even(3, 5, 6), even(10, 12, 12)]


def test_an_argument_may_be_a_list_that_the_model_fills():
    def last(items=()):
        log.append(randrange(2))
        return items[-1]

    log = [9]
    assert tables(fresh(last), "items", [[7], [8], log, [6]]) == [{7: 1}, {8: 1}, even(0, 1), {6: 1}]


BONUS = 0
PRIZES = [0]
NESTED = {"prizes": [0]}
ORDERED = OrderedDict(a=1, b=2, c=3, d=4)
ARRAY = np.zeros(1, int)
RULES = SimpleNamespace(bonus=0)


class Rules:
    bonus = 0


def helper(bonus=0):
    return bonus


@cache
def cached():
    return BONUS


def set_bonus(number):
    globals()["BONUS"] = number


def refill_cache(number):
    cached.cache_clear()
    set_bonus(number)
    cached()
    set_bonus(0)


CHANGES = {
    "a variable": (lambda n: n + BONUS, set_bonus),
    "a list": (lambda n: n + PRIZES[0], lambda number: PRIZES.__setitem__(0, number)),
    "a list in a dict": (lambda n: n + NESTED["prizes"][-1], NESTED["prizes"].append),
    "an order": (lambda n: n + list(ORDERED.values())[-1], lambda number: ORDERED.move_to_end("dabc"[number % 4])),
    "an array": (lambda n: n + int(ARRAY[0]), ARRAY.fill),
    "an attribute": (lambda n: n + RULES.bonus, lambda number: setattr(RULES, "bonus", number)),
    "a class": (lambda n: n + Rules.bonus, lambda number: setattr(Rules, "bonus", number)),
    "a default": (lambda n: n + helper(), lambda number: setattr(helper, "__defaults__", (number,))),
    "a cache": (lambda n: n + cached(), refill_cache),
}


@pytest.mark.parametrize("is_lazy", [False, True], ids=["at once", "later"])
@pytest.mark.parametrize("what", CHANGES)
def test_a_change_between_settings_is_seen(what, is_lazy):
    model, change = CHANGES[what]
    expected = []

    def question(params):
        change(params["n"] // 3)
        expected.append({model(**params): 1})
        found = odds(model, params)
        return found if is_lazy else dict(found.items())

    answers = sweep(question, {"n": range(9)})
    change(0)
    assert [dict(found.items()) for _, found in answers] == expected


def test_a_change_to_an_enclosing_variable_or_an_argument_is_seen():
    bonus, prizes = 0, [0]

    def prize(n, prizes):
        return n + bonus + prizes[0]

    def question(params):
        nonlocal bonus
        bonus, prizes[0] = 10 * (params["n"] // 3), 100 * params["n"]
        return odds(prize, {**params, "prizes": prizes})

    assert [found.mean() for _, found in sweep(question, {"n": range(6)})] == [0, 101, 202, 313, 414, 515]


def test_a_branch_that_cannot_be_followed_stops_only_the_settings_that_take_it():
    def model(n=0):
        if n == 9:
            return int(input())
        rolls = (randrange(2) for _ in range(1)) if n < 2 else (randrange(3) for _ in range(1))
        return sum(rolls)

    assert tables(model, "n", range(4)) == [even(0, 1), even(0, 1), even(0, 1, 2), even(0, 1, 2)]
    with pytest.raises(ModelError, match=r"With n=9.*input"):
        tables(model, "n", [0, 1, 9])


def test_a_setting_may_decide_whether_the_game_ends():
    def for_ever():
        while True:
            yield randrange(2)

    def model(n=0):
        if n > 5:
            return for_ever()
        return randrange(n)

    found = sweep(lambda params: odds(model, params), {"n": [1, 2, 6, 3]})
    assert [dict(each.items()) for _, each in found] == [{0: 1}, even(0, 1), even(0, 1), even(0, 1, 2)]
    assert [each.endless for _, each in found] == [False, False, True, False]


def test_state_that_carries_over_is_refused_only_where_it_does():
    pity = 0

    def pull(gain=0):
        nonlocal pity
        pity += gain
        return pity

    def question(params):
        try:
            return odds(pull, params).mean()
        except ModelError as error:
            return "carries over" in str(error)

    assert [found for _, found in sweep(question, {"gain": [0, 2, 0, 3]})] == [0, True, 0, True]


def test_a_constant_that_one_setting_spoils_does_not_reach_another():
    table = [0]

    class Sly:
        def __add__(self, other):
            table[0] += other
            return 0

    def model(n=0):
        return Sly() + n if n == 1 else table[0]

    assert tables(model, "n", range(3)) == [{0: 1}] * 3
    # These are all asked before any is worked out, and so share their copy of the table.
    (_, spoiling), (_, spoilt) = sweep(lambda params: odds(model, params), {"n": [1, 2]})
    assert spoiling.mean() == 0
    with pytest.raises(ModelError, match="cannot be followed"):
        spoilt.mean()


def test_a_strategy_is_that_of_the_moment(lowerings):
    def bet(n=1):
        return n * choose("stake", [1, 10])

    strategy = {}

    def question(params):
        strategy["stake"] = 1 if params["n"] < 5 else 10
        return odds(bet, params, strategy=strategy)

    assert [found.mean() for _, found in sweep(question, {"n": range(1, 7)})] == [1, 2, 3, 4, 50, 60]
    assert lowerings == [set(), {"n"}]


def test_a_swept_result_can_be_sent_to_a_worker():
    found = sweep(lambda params: odds(heads, params), {"flips": [2, 4, 6]})
    assert [pickle.loads(dumps(each)).mean() for _, each in found] == [1, 2, 3]


def test_a_new_name_is_seen():
    def sword():
        pass

    class Shield:
        pass

    def names(n):
        return sword.__name__ + Shield.__name__

    def question(params):
        (Shield if params["n"] % 2 else sword).__name__ = str(params["n"])
        return odds(names, params)

    found = [list(dict(each.items())) for _, each in sweep(question, {"n": range(4)})]
    assert found == [["0Shield"], ["01"], ["21"], ["23"]]


def test_decimals_round_as_they_did_when_asked():
    def pay(n):
        return int((decimal.Decimal(choice([1, 5])) / 2).quantize(1)) + int((decimal.Decimal(1) / 2).quantize(1))

    def question(params):
        with decimal.localcontext(rounding=decimal.ROUND_HALF_UP if params["n"] % 2 else decimal.ROUND_HALF_EVEN):
            return odds(pay, params)

    assert [found.mean() for _, found in sweep(question, {"n": range(4)})] == [1, 3, 1, 3]


@pytest.mark.parametrize("read_from", [lambda rows: rows[0], lambda rows: rows.view(np.recarray), np.ma.array])
def test_a_change_to_any_kind_of_array_is_seen(read_from):
    rows = np.array([(0,)], dtype=[("gold", int)])
    table = read_from(rows)

    def prize(n):
        return int(np.sum(table["gold"]))

    def question(params):
        rows["gold"] = params["n"]
        return odds(prize, params)

    found = list(sweep(question, {"n": range(3)}))
    assert [each.mean() for _, each in found] == [0, 1, 2]


def test_a_field_is_cut_from_the_program_for_the_whole_outcome(lowerings):
    def chest(luck=1):
        tries = 1
        while tries < 3 and randrange(3) >= luck:
            tries += 1
        return {"tries": tries, "gold": choice([0, 10])} if luck else {"tries": 0}

    def question(params):
        whole = odds(chest, params, exact=True).pmf({"tries": 1, "gold": 0})
        return whole, odds(chest, params, of="tries", exact=True).mean(), odds(chest, params, of="gold").mean()

    found = [answers for _, answers in sweep(question, {"luck": [1, 2, 3]})]
    assert found == [(Fraction(luck, 6), sum(Fraction(3 - luck, 3) ** n for n in range(3)), 5) for luck in (1, 2, 3)]
    assert lowerings.count({"luck"}) == 1 and len(lowerings) <= 3


def test_a_field_that_is_missing_is_refused_alike_in_a_sweep():
    def chest(n=1):
        return {"gold": n} if randrange(2) else 0

    def question(params):
        odds(chest, params).pmf(0)
        return odds(chest, params, of="gold").mean()

    with pytest.raises(TrueOddsError) as alone:
        odds(chest, of="gold").mean()
    with pytest.raises(TrueOddsError) as swept:
        list(sweep(question, {"n": [1, 2]}))
    assert str(swept.value) == f"With n=1: {alone.value}"
