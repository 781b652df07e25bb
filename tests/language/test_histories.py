"""Lists and strings that grow without a bound, against closed forms."""

import math
from fractions import Fraction
from random import choice, choices, randint, randrange, uniform

import pytest

from trueodds import ModelError, best, choose, odds


def wait_for(pattern="HTH", letters="HT"):
    text = ""
    while pattern not in text:
        text += choice(letters)
    return len(text)


def wait_for_joined():
    flips = []
    while not "".join(flips).endswith("HTH"):
        flips.append(choice("HT"))
    return len(flips)


def wait_for_list():
    flips = []
    while flips[-3:] != [1, 0, 1]:
        flips.append(randrange(2))
    return len(flips)


def eight_sixes():
    rolls = []
    while rolls[-8:] != [6] * 8:
        rolls = rolls + [randint(1, 6)]
    return len(rolls)


def total_at_two_sixes():
    rolls = []
    while len(rolls) < 2 or rolls[-1] != 6 or rolls[-2] != 6:
        rolls.append(randint(1, 6))
    return sum(rolls)


def penney():
    text = ""
    while not text.endswith(("HHT", "THH")):
        text += choice("HT")
    return text[-3:] == "THH"


def rares_on_the_way():
    pulls = []
    while pulls.count("SSR") < 3:
        pulls += choices(["SSR", "SR", "R"], [1, 9, 90])
    return len([pull for pull in pulls if pull == "SR"])


def every_face():
    rolls = ()
    while len(set(rolls)) < 6:
        rolls += (randint(1, 6),)
    return len(rolls)


def roll_into(rolls):
    rolls.append(randint(1, 6))


def best_before_a_one():
    rolls = log = []
    while 1 not in rolls:
        roll_into(log)
    return max(rolls)


def changes_of_side():
    flips = [0]
    while randrange(4):
        flips.append(randrange(2))
    changes, last = 0, 0
    for flip in flips:
        changes += flip != last
        last = flip
    return changes


def hits_kept_in_a_list():
    hits = []
    while sum(hits) < 110:
        hits.append(uniform(34, 40))
    return len(hits)


@pytest.mark.parametrize(
    ("model", "mean"),
    [
        # A wait is the sum of n ** k over the lengths k at which the pattern overlaps itself.
        (wait_for, 10),
        (wait_for_joined, 10),
        (wait_for_list, 10),
        (eight_sixes, sum(6**k for k in range(1, 9))),
        (total_at_two_sixes, 42 * Fraction(7, 2)),
        (penney, Fraction(3, 4)),
        (rares_on_the_way, 27),
        (every_face, Fraction(147, 10)),
        (best_before_a_one, 1 + sum(Fraction(k, k + 1) for k in range(1, 6))),
        (changes_of_side, Fraction(3, 2)),
        (hits_kept_in_a_list, Fraction(547, 162)),
    ],
)
def test_a_mean_is_its_closed_form(model, mean):
    answer = odds(model)
    assert answer.mean() == mean
    assert answer.states < 200


def test_parameters_and_conditions():
    monkey = odds(wait_for, params={"pattern": "ABRACADABRA", "letters": "ABCDEFGHIJKLMNOPQRSTUVWXYZ"})
    assert monkey.mean() == 26**11 + 26**4 + 26
    assert odds(wait_for).given("result <= 4").pmf(3) == Fraction(1, 2)


def ten_again():
    rolls = fresh = [randint(1, 10) for _ in range(10)]
    while 10 in fresh:
        fresh = [randint(1, 10) for _ in range(fresh.count(10))]
        rolls = rolls + fresh
    return sum(1 for die in rolls if die >= 8) >= 5


def test_dice_that_add_dice():
    one = [Fraction(7, 10), *(Fraction(27, 10 ** (k + 1)) for k in range(1, 5))]
    pool = [1, 0, 0, 0, 0]
    for _ in range(10):
        pool = [sum(pool[k] * one[total - k] for k in range(total + 1)) for total in range(5)]
    assert odds(ten_again).pmf(False) == sum(pool)


def pig_turn():
    rolls = []
    while sum(rolls) < 40 and choose("roll", [True, False], total=sum(rolls)):
        rolls.append(randint(1, 6))
        if rolls[-1] == 1:
            return 0
    return sum(rolls)


def test_best_play_holds_at_twenty():
    worth = {total: Fraction(total) for total in range(20, 26)}
    for total in range(19, -1, -1):
        worth[total] = sum(worth[total + face] for face in range(2, 7)) / 6
    assert best(pig_turn).value == worth[0]


def sometimes_shared():
    mine = []
    theirs = mine if randrange(2) else []
    while len(mine) < 2:
        mine.append(randrange(2))
    return len(theirs)


def changed_after_it_was_added():
    boxes, box = [], [0]
    while len(boxes) < 2:
        boxes.append(box)
        box[0] += randrange(2)
    return sum(each[0] for each in boxes)


def floats_that_round():
    steps = []
    while len(steps) < 10:
        steps.append(choice((0.1, 0.1)))
    return sum(steps) == sum([0.1] * 10)


def fails_only_if_read():
    rolls = []
    while len(rolls) < 2:
        rolls.append(randrange(2))
    return 0 if 0 in rolls else sum(6 // roll for roll in rolls)


@pytest.mark.parametrize(
    ("model", "mean"),
    [(sometimes_shared, 1), (changed_after_it_was_added, 2), (floats_that_round, 1), (fails_only_if_read, 3)],
)
def test_the_list_is_kept_where_more_could_be_seen(model, mean):
    assert math.isclose(odds(model).mean(), mean)


def best_of_none():
    rolls = []
    while randrange(2):
        rolls.append(randrange(3))
    return max(rolls)


def test_a_reader_that_fails_still_does():
    with pytest.raises(ModelError, match="ValueError"):
        odds(best_of_none).mean()


def test_a_variable_that_only_a_reader_sets_may_be_unset():
    def model():
        rolls = []
        while randrange(3) == 0:
            rolls.append(randrange(1, 4))
            if len(rolls) == 2:
                break
        for roll in rolls:
            if roll == 3:
                last = roll
        try:
            return last
        except UnboundLocalError:
            return -1

    # One roll comes 2 times in 9, and two rolls once.
    assert odds(model).pmf(-1) == 1 - Fraction(2, 9) * Fraction(1, 3) - Fraction(1, 9) * Fraction(5, 9)


def since_the_last_one():
    rolls = []
    while len(rolls) < 12:
        rolls.append(roll := randint(1, 20))
        rolls.sort()
        if roll == 1:
            rolls.clear()
    return roll


def lowest_of_the_last_run():
    rolls = []
    while len(rolls) < 2:
        rolls.append(roll := randint(1, 3))
        rolls.sort()
        if roll == 3:
            rolls.clear()
    return rolls[-1]


def sorts_what_has_no_order():
    rolls = []
    while len(rolls) < 2:
        rolls.append(choice([1, "miss"]))
        rolls.sort()
    return len(rolls)


def test_a_counted_list_may_be_sorted_and_cleared():
    assert odds(since_the_last_one).mean() == 11


def test_sorting_still_counts_where_it_shows():
    assert odds(lowest_of_the_last_run).pmf(2) == Fraction(3, 4)
    with pytest.raises(ModelError, match="not supported between"):
        odds(sorts_what_has_no_order).mean()
