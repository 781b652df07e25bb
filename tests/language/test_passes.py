"""Each pass keeps some model small. The answers are closed forms."""

import itertools
import random
from dataclasses import dataclass
from fractions import Fraction as F
from random import choice, getrandbits, randint, randrange

import numpy
import pytest

from trueodds import ModelError, explain, odds, simulate


def kills(rate=4):
    for n in itertools.count(1):
        print(f"kill {n}, {n * 2.5:.1f} s;", "so far " + str(n), "kill" if n == 1 else "kills")
        if randrange(rate) == 0:
            return n


def test_a_counter_is_no_state_though_it_is_printed():
    assert explain(kills).states <= 3
    assert odds(kills).var() == 12


def banner(pity=3):
    pulls = wins = dry = 0
    first_win, longest = None, 0
    while wins < 2:
        pulls += 1
        dry += 1
        if dry == pity or randrange(2):
            if first_win is None:
                first_win = pulls
            if dry > longest and wins < 5:
                longest = dry
            wins, dry = wins + 1, 0
    return {"pulls": pulls, "first_win": first_win, "longest": longest}


def test_a_branch_that_decides_only_what_is_not_asked_is_no_state():
    assert explain(banner, {"pity": 40}, of="pulls").states <= 2 * 40 + 3
    # One win takes 1, 2 or 3 pulls, with the chances 1/2, 1/4 and 1/4.
    assert [odds(banner, of=it).mean() for it in ("pulls", "first_win")] == [F(7, 2), F(7, 4)]
    assert odds(banner, of="longest").pmf(3) == 1 - F(3, 4) ** 2


@pytest.mark.parametrize(("bounds", "mean"), [((6,), F(7, 2)), ((2, 4), 3)])
def test_random_integers_has_both_its_ends(bounds, mean):
    assert odds(lambda: numpy.random.random_integers(*bounds)).mean() == mean


def board():
    marks = numpy.random.permutation(["X"] * 7 + ["O"] * 5).reshape(3, 4)
    return bool(numpy.all(marks[0] == "X"))


def test_a_permutation_does_not_tell_equal_items_apart():
    assert odds(board, max_states=5000).pmf(True) == F(7 * 6 * 5 * 4, 12 * 11 * 10 * 9)


def read_a_pass_later():
    armed = ready = hits = 0
    for _ in range(3):
        hits += ready
        if armed:
            ready = 1
        if randrange(2):
            armed = 1
    return hits


def fails_on_one_way():
    spare = randrange(2)
    if spare == 0:
        spare = 1 // randrange(2)
    return 1


def test_a_branch_stays_if_it_matters_later_or_may_fail():
    assert odds(read_a_pass_later).pmf(1) == F(1, 2)
    with pytest.raises(ModelError, match="ZeroDivisionError"):
        odds(fails_on_one_way).mean()


def test_counters_add_up_across_helpers_and_plays():
    def three():
        return sum(kills() for _ in range(3))

    assert odds(three).pmf(4) == odds(kills, repeat=3).pmf(4) == 3 * F(1, 4) ** 3 * F(3, 4)
    assert explain(three).states <= 5


@dataclass
class Run:
    tries: int = 0
    gold: int = 0
    found: bool = False

    def dig(self):
        self.tries += 1
        self.gold += randint(1, 50_000)
        self.found = random.random() < 0.2


def run():
    state = Run()
    while not state.found and randrange(5):
        state.dig()
    return state


def test_attributes_are_variables_and_unasked_ones_go_with_their_draws():
    assert explain(run, of="tries").states <= 4
    assert odds(run, of="tries").mean() == F(4, 5) / (1 - F(16, 25))


def test_a_condition_keeps_the_counter():
    assert odds(run, of="tries").given("found").mean() == 1 / (1 - F(16, 25))


def test_a_tally_stops_where_comparisons_do():
    def full_set():
        got, tries = dict.fromkeys("ab", 0), 0
        while not all(got.values()):
            got[choice("ab")] += 1
            tries += 1
        return tries

    assert odds(full_set).mean() == 3
    assert odds(full_set, of="result <= 3").pmf(True) == F(3, 4)


def test_a_counter_may_also_be_compared_with_constants():
    def soft_pity():
        tries = 1
        while randrange(2 if tries > 2 else 4):
            tries += 1
        return tries

    assert odds(soft_pity).mean() == 1 + F(3, 4) + F(9, 16) * 2
    assert odds(kills).given("result > 10").mean() == 10 + 4
    assert odds(kills).given("result <= 2").pmf(1) == F(4, 7)


def test_a_list_whose_order_is_never_read_is_kept_sorted():
    def pool():
        rolls = [randint(1, 6) for _ in range(8)]
        sixes = sum(1 for roll in rolls if roll == 6)
        rolls.sort()
        return sixes + (rolls[0] == 6)

    assert odds(pool).mean() == F(8, 6) + F(1, 6**8)
    assert explain(pool).states < 3_000


def coupons_in_a_set(count=40):
    seen, boxes = set(), 0
    while len(seen) < count:
        seen.add(randint(1, count))
        boxes += 1
    return boxes


def coupons_in_an_album(count=40):
    album, boxes = [0] * count, 0
    while 0 in album:
        album[randrange(count)] += 1
        boxes += 1
    return boxes


def coupons_ticked_off(count=40):
    owned, boxes = [False] * count, 0
    while not all(owned):
        owned[randint(1, len(owned)) - 1] = True
        boxes += 1
    return boxes


def coupons_in_a_dict(count=40):
    seen, boxes = {}, 0
    while len(seen) < count:
        coupon = randrange(count)
        seen[coupon] = seen.get(coupon, 0) + 1
        boxes += 1
    return boxes


@pytest.mark.parametrize("model", [coupons_in_a_dict, coupons_in_a_set, coupons_in_an_album, coupons_ticked_off])
def test_equally_likely_items_are_counted_and_not_listed(model):
    assert odds(model, max_states=200).mean() == sum(F(40, left) for left in range(1, 41))


def test_tables_built_before_the_first_draw_are_constants():
    def collect():
        weights = [n * n for n in range(1, 4)]
        while random.choices(range(3), weights)[0]:
            pass
        return True

    assert explain(collect).constants == ("weights",)


def test_a_stored_wide_draw_splits_only_as_it_is_read():
    def encounter():
        word = getrandbits(32)
        if (word >> 16) % 100 < 10:
            return "rare"
        return "shiny" if word & 0xFFFF < 8 else "plain"

    rare = F(656 * 10, 65536)
    assert odds(encounter).pmf("shiny") == (1 - rare) * F(8, 65536)


def test_a_wide_draw_made_into_a_float():
    assert odds(lambda: getrandbits(32) / 2**32 < 0.1).pmf(True) == F(429496730, 2**32)
    assert odds(lambda: 0.25 >= randrange(65536) / 65536.0).pmf(True) == F(16385, 65536)


def test_written_chances_stay_exact_through_arithmetic():
    def chance(n):
        return lambda: random.random() < 1 - (1 - 2**-70) ** n

    assert odds(chance(2)).pmf(True) == 1 - (1 - F(1, 2**70)) ** 2


GENERATOR = numpy.random.default_rng()


def numpy_booleans_add_as_or():
    return (GENERATOR.integers(2) > 0) + (GENERATOR.integers(1, 2, endpoint=True) > 1)


def numpy_uniforms_compare_to_numpy_booleans():
    first, second = numpy.random.rand(2)
    return (first < 0.5) + (second < 0.5)


def numpy_counter():
    total = 0
    while numpy.random.uniform(0, 10) >= 5:
        total += GENERATOR.integers(1, 4)
    return total


def numpy_shuffle():
    cards = numpy.arange(3)
    GENERATOR.shuffle(cards)
    return cards[0] == numpy.random.permutation(3)[1]


@pytest.mark.parametrize(
    ("model", "mean"),
    [
        (lambda: numpy.random.randint(1, 7, size=2).max() > numpy.random.randint(1, 7), F(125, 216)),
        (lambda: numpy.random.choice(["a", "b"], p=[0.25, 0.75]) == "a", F(1, 4)),
        (lambda: GENERATOR.choice(4, 2, replace=False).min(), F(2, 3)),
        (lambda: (numpy.random.rand(3) < 0.1).sum(), F(3, 10)),
        (lambda: numpy.random.binomial(5, 0.3), F(3, 2)),
        (numpy_booleans_add_as_or, F(3, 4)),
        (numpy_uniforms_compare_to_numpy_booleans, F(3, 4)),
        (lambda: (numpy.random.uniform(2, 4, size=2) < 2.5).sum(), F(1, 2)),
        (numpy_counter, 2),
        (numpy_shuffle, F(1, 3)),
    ],
)
def test_numpy_draws(model, mean):
    assert odds(model).mean() == mean
    low, high = simulate(model, runs=2_000, seed=1).mean_interval(0.9999)
    assert low < mean < high


def test_a_generator_read_in_two_places_keeps_its_counter():
    def rolls():
        while True:
            yield randrange(7)

    def gap():
        pieces = rolls()
        while next(pieces):
            pass
        misses = 0
        while next(pieces):
            misses += 1
        return misses

    assert explain(gap).states <= 4
    assert odds(gap).mean() == 6


def test_a_loop_over_a_shuffled_list_forgets_the_cards_that_it_has_passed():
    def first_ace():
        deck = ["ace"] * 4 + list("KQJ") * 4
        random.shuffle(deck)
        for place, card in enumerate(deck, 1):
            if card == "ace":
                return place

    assert explain(first_ace).states <= 5**3 + 2
    assert odds(first_ace).mean() == F(17, 5)


def test_a_counter_may_be_assigned_together_with_the_state():
    def three_heads_running():
        run = flips = 0
        while run < 3:
            if random.random() < 0.5:
                run, flips = run + 1, flips + 1
            else:
                run, flips = 0, flips + 1
        return flips

    found = odds(three_heads_running)
    assert found.mean() == 2**4 - 2
    assert found.states < 10
