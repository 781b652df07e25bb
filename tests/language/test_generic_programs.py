"""A long sweep goes over to one generic program, which changes no answer."""

from fractions import Fraction
from math import comb
from random import choice, random, randrange

import pytest

from trueodds import ModelError, best, choose, odds, sweep
from trueodds.engine import generic as engine
from trueodds.language import generic


@pytest.fixture
def served(monkeypatch):
    """The generic programs whose chains were kept."""
    programs, make = [], engine.explorer_in_sweep

    def noted(compiler, *rest):
        explorer = make(compiler, *rest)
        programs.extend([] if explorer.compiler is compiler else [explorer.program])
        return explorer

    monkeypatch.setattr(generic, "_SETTINGS_BEFORE_SUMMARIES", 0)
    monkeypatch.setattr("trueodds.request.solving.explorer_in_sweep", noted)
    return programs


def answers(ask, model, name, values, **how):
    return [found for _, found in sweep(lambda params: ask(odds(model, params, exact=True, **how)), {name: values})]


def tables(model, name, values):
    return answers(lambda found: dict(found.items()), model, name, values)


def test_each_setting_gets_its_own_chance(served):
    def heads(chance=0.5):
        return sum(random() < chance for _ in range(3))

    chances = [Fraction(n, 10) for n in range(1, 10)]
    expected = [{k: comb(3, k) * p**k * (1 - p) ** (3 - k) for k in range(4)} for p in chances]
    assert tables(heads, "chance", list(map(float, chances))) == expected
    assert len(served) == 6


def test_a_loop_is_solved_once_for_all_that_waits_for_it(served):
    def best_of_five(skill):
        wins = losses = 0
        while wins < 3 and losses < 3:
            if randrange(4) < skill:
                wins += 1
            else:
                losses += 1
        return wins == 3

    def bet(purse=0):
        skill, prize = choose("side", [(1, 5 * purse), (3, 20)])
        return prize if best_of_five(skill) else 0

    weak = sum(comb(5, k) * Fraction(3 ** (5 - k), 4**5) for k in (3, 4, 5))
    found = sweep(lambda params: best(bet, params).value, {"purse": range(28, 42)})
    assert [value for _, value in found] == [max(5 * purse * weak, 20 * (1 - weak)) for purse in range(28, 42)]
    assert len(served) == 11 and all(program.summaries for program in served)


def test_a_loop_that_may_never_end_keeps_its_chance_of_that(served):
    def stuck(prize=0):
        won, place = prize * randrange(2), 0
        while place != 1:
            place = place or randrange(3)
        return won

    assert answers(lambda found: found.never, stuck, "prize", range(1, 9)) == [Fraction(1, 2)] * 8
    assert served


def test_a_loop_that_changes_what_waits_is_followed(served):
    def shared(bonus=0):
        first = [randrange(2)]
        both = first, [bonus]
        while first[0] < 3:
            first[0] += 1 + randrange(2)
        return both[0][0] + both[1][0]

    # From 0 the total lands on 3 with chance 5/8, and from 1 with 3/4.
    assert tables(shared, "bonus", range(8)) == [{3 + n: Fraction(11, 16), 4 + n: Fraction(5, 16)} for n in range(8)]


def test_a_counter_stays_one(served):
    def cost(price=1):
        spent = price
        while randrange(3):
            spent += price
        return spent

    assert answers(lambda found: found.mean(), cost, "price", range(1, 9)) == [3 * n for n in range(1, 9)]
    assert served and all(program.counters for program in served)


def test_a_setting_that_needs_its_constant_gets_its_own_program(served):
    def coupons(kinds=2):
        seen, boxes = frozenset(), 0
        while len(seen) < kinds:
            seen |= {randrange(kinds)}
            boxes += 1
        return boxes

    sizes = [1, 2, 3, 4, 5, 9, 3]
    found = answers(lambda found: found.mean(), coupons, "kinds", sizes)
    assert found == [sum(Fraction(n, k) for k in range(1, n + 1)) for n in sizes]
    assert len(served) == 2


def test_a_value_of_another_type_does_not_fit_a_hole(served):
    def shown(n=0):
        value = n if n < 6 else float(n) if n < 8 else str(n) if n < 10 else n == 10
        return repr(value * randrange(1, 3))

    def expected(value):
        return {repr(value * times): Fraction(1, 2) if value * 2 != value * 1 else 1 for times in (1, 2)}

    assert tables(shown, "n", range(12)) == list(map(expected, [*range(6), 6.0, 7.0, "8", "9", True, False]))
    assert served


def test_a_value_that_has_stayed_the_same_may_yet_change(served):
    def prize(n=0):
        bonus = 100 * (n // 6)
        return choice([bonus, n + 1000])

    half = Fraction(1, 2)
    assert tables(prize, "n", range(14)) == [{100 * (n // 6): half, n + 1000: half} for n in range(14)]
    assert served


def test_a_hole_that_the_game_assigns_starts_afresh(served):
    def countdown(left=0):
        for _ in range(2):
            left -= randrange(2)
        return left

    quarter = Fraction(1, 4)
    assert tables(countdown, "left", range(8)) == [{n - 2: quarter, n - 1: 2 * quarter, n: quarter} for n in range(8)]
    assert served


def test_a_table_that_only_a_late_setting_changes_is_state(served):
    def spoil(n=0):
        table, times = [n], n // 6
        alias = (table,)
        for _ in range(times * randrange(2)):
            alias[0].append(1)
        return sum(table)

    half = Fraction(1, 2)
    assert tables(spoil, "n", range(9)) == [{n: 1} if n < 6 else {n: half, n + 1: half} for n in range(9)]


def test_a_crash_at_a_late_setting_is_reported_as_it_would_be_alone(served):
    def share(n=0):
        return 60 // (n - randrange(2))

    with pytest.raises(ModelError) as alone:
        odds(share, {"n": 1}).mean()
    with pytest.raises(ModelError) as swept:
        tables(share, "n", range(7, 0, -1))
    assert served and str(swept.value) == f"With n=1: {alone.value}"


def prints_a_power(size):
    roll = randrange(2)
    print(10**size + roll)
    return roll


def prints_a_sum(size):
    roll = randrange(2)
    print((size + roll) ** 20)
    return roll


def measures_a_range(size):
    roll = randrange(2)
    len(range(size + roll))
    return roll


@pytest.mark.parametrize(
    ("model", "last"),
    [(prints_a_power, 5_000), (prints_a_sum, 10**300), (measures_a_range, 2**70)],
    ids=["power", "sum", "range"],
)
def test_a_late_setting_that_is_too_large_still_crashes(model, last):
    with pytest.raises(ModelError, match="crashes"):
        tables(model, "size", [1, 2, 3, 4, 5, last])


def test_a_total_that_starts_as_a_truth_stays_one_until_it_gains(served):
    def model(gain):
        waiting, total, is_first = randrange(2), False, True
        while randrange(2):
            if is_first:
                total += gain
                is_first = False
        return repr((waiting, total))

    assert answers(lambda found: found.pmf("(0, False)"), model, "gain", range(1, 8)) == [Fraction(1, 4)] * 7
    assert served
