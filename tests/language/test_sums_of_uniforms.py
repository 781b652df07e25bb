"""Sums and comparisons of uniform draws, against closed forms and against plain sampling."""

import math
import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import product

import pytest
from cli.running import run
from random_models.props import load, with_props
from random_models.templates import fill

from trueodds import ModelError, TooLargeError, best, choose, explain, odds


def below(scales, point):
    """The chance that uniforms from 0 to each scale add up to less than the point, by inclusion and exclusion."""
    corners = (
        (sum(taken), sum(scale * each for scale, each in zip(scales, taken, strict=True)))
        for taken in product((0, 1), repeat=len(scales))
    )
    volume = sum((-1) ** count * max(point - corner, 0) ** len(scales) for count, corner in corners)
    return Fraction(volume) / math.factorial(len(scales)) / math.prod(scales)


def irwin_hall(count, point):
    terms = ((-1) ** k * math.comb(count, k) * max(point - k, 0) ** count for k in range(count + 1))
    return Fraction(sum(terms)) / math.factorial(count)


def draws(count):
    return [random.random() for _ in range(count)]


def broken_stick():
    low, high = sorted(draws(2))
    return max(low, high - low, 1 - high) < 0.5


def stick_in_four():
    a, b, c = sorted(draws(3))
    return all(piece < 0.5 for piece in (a, b - a, c - b, 1 - c))


def test_explain_says_when_volumes_were_used():
    assert "exact volumes" in run("explain", f"{__file__}:broken_stick").out.replace("\n", " ")
    assert "volumes" not in explain(lambda: random.random() < 0.5).reductions


def neighbours():
    last = random.random()
    for _ in range(6):
        this = random.random()
        if last + this > 1:
            return False
        last = this
    return True


def last_is_a_record():
    top = random.random()
    for _ in range(28):
        top = max(top, random.random())
    return random.random() > top


def overlapping():
    a, b, c = draws(3)
    return a + b < 1 and b + c < 1 and a + c < 1


def stays_ahead():
    lead = 0
    for _ in range(8):
        lead += random.uniform(-1, 1)
        if lead < 0:
            return False
    return True


@pytest.mark.parametrize(
    ("model", "chance"),
    [
        (lambda: random.random() < random.random(), Fraction(1, 2)),
        (lambda: max(random.random(), random.random()) > 0.5, Fraction(3, 4)),
        (lambda: abs(random.random() - random.random()) < 0.25, Fraction(7, 16)),
        (lambda: sum(draws(12)) < 5, irwin_hall(12, 5)),
        (lambda: sum(random.random() for _ in range(40)) < 18.5, irwin_hall(40, Fraction(37, 2))),
        (lambda: random.uniform(0, 3) + random.uniform(0, 5) + random.random() < 4, below((3, 5, 1), 4)),
        (lambda: sorted(draws(4))[1] < 0.5, Fraction(11, 16)),
        (lambda: round(random.random() + random.random()) == 1, Fraction(3, 4)),
        (lambda: (random.random() + random.random()) % 1 < 0.3, Fraction(3, 10)),
        (broken_stick, Fraction(1, 4)),
        (stick_in_four, Fraction(1, 2)),
        (overlapping, Fraction(1, 4)),
        # The zigzag number of 7, and Sparre Andersen's theorem.
        (neighbours, Fraction(272, math.factorial(7))),
        (stays_ahead, Fraction(math.comb(16, 8), 4**8)),
        (last_is_a_record, Fraction(1, 30)),
    ],
)
def test_a_chance_is_its_closed_form(model, chance):
    assert odds(model).pmf(True) == chance


def test_the_whole_part_of_a_sum_has_eulerian_odds():
    assert [chance * 24 for _, chance in odds(lambda: int(sum(draws(4)))).items()] == [1, 11, 11, 1]


def hits_to_win(health=110):
    hits = 0
    while health > 0:
        health -= 40 * random.uniform(0.85, 1)
        hits += 1
    return hits


@pytest.mark.parametrize("health", [110, 1000])
def test_hits_to_win(health):
    hits = odds(hits_to_win, params={"health": health})
    assert hits.mean() == 1 + sum(irwin_hall(n, Fraction(health - 34 * n, 6)) for n in range(1, 31))
    assert hits.states < 35


def with_critical_hits():
    health, hits = 200, 0
    while health > 0:
        health -= 40 * random.uniform(0.85, 1) * (2 if random.randrange(8) == 0 else 1)
        hits += 1
    return hits


def test_the_order_of_like_draws_makes_no_states():
    alive = sum(
        math.comb(4, k) * Fraction(7 ** (4 - k), 8**4) * below([12] * k + [6] * (4 - k), 200 - 34 * (4 + k))
        for k in range(5)
    )
    hits = odds(with_critical_hits)
    assert hits.sf(4) == alive
    assert hits.states < 30
    assert hits.given("result > 4").pmf(5) == hits.pmf(5) / alive


def dice_times_uniforms(health=12, misses=False):
    hits = 0
    while health > 0:
        if not misses or random.randrange(3):
            health -= random.randint(1, 4) * random.uniform(0.85, 1)
        hits += 1
    return hits


def survives(hits, health):
    return (
        sum(
            below([Fraction(3 * die, 20) for die in dice], health - Fraction(17, 20) * sum(dice))
            for dice in product(range(1, 5), repeat=hits)
        )
        / 4**hits
    )


def test_a_die_times_a_uniform_makes_one_state_a_turn():
    hits = odds(dice_times_uniforms)
    assert [hits.sf(3), hits.sf(4)] == [survives(3, 12), survives(4, 12)]
    assert hits.support() == (4, 15) and hits.states <= 16


def test_a_miss_leaves_the_density_as_it_was():
    hits = odds(dice_times_uniforms, params={"health": 4, "misses": True})
    assert hits.mean() == Fraction(3, 2) * (1 + sum(survives(n, 4) for n in range(1, 5)))


def duel():
    mine = yours = 6
    for _ in range(3):
        mine -= random.randint(1, 4) * random.uniform(0.85, 1)
        yours -= random.randint(1, 4) * random.uniform(0.85, 1)
        if mine < 0 or yours < 0:
            return False
    return True


def test_two_sums_are_mixed_each_by_itself():
    assert odds(duel).pmf(True) == survives(3, 6) ** 2


def one_die_for_both():
    mine = yours = 0
    for _ in range(2):
        die = random.randint(1, 2)
        mine, yours = mine + die * random.random(), yours + die * random.random()
    return random.randrange(2) and mine < 1 and yours < 1


def test_sums_that_share_a_die_are_not_taken_to_be_independent():
    assert odds(one_die_for_both).mean() == sum(below(dice, 1) ** 2 for dice in product((1, 2), repeat=2)) / 8


def by_luck():
    luck, tries = random.random() + random.random(), 1
    while random.random() > (0.5 if luck > 1 else 0.25):
        tries += 1
    return tries


def test_a_sum_that_is_only_compared_keeps_its_few_states():
    assert odds(by_luck).mean() == Fraction(2 + 4, 2)


def sorted_in_place(count):
    cuts = []
    for _ in range(count):
        cuts.append(random.random())
    cuts.sort()
    return cuts[3] - cuts[2] > 0.1


@pytest.mark.parametrize(
    "model", [sorted_in_place, lambda count: (cuts := sorted(random.random() for _ in range(count)))[1] - cuts[0] > 0.1]
)
def test_draws_that_will_be_sorted_are_kept_in_order(model):
    # Every gap between n uniform cuts is as the first.
    assert odds(model, params={"count": 8}).pmf(True) == Fraction(9, 10) ** 8


def until_past_one():
    total, count = 0, 0
    while total <= 1:
        total += random.random()
        count += 1
    return count


def test_a_sum_without_end_is_bracketed():
    count = odds(until_past_one)
    assert count.pmf(5) == pytest.approx(4 / 120, rel=1e-9)
    assert count.mean(partial=True) == pytest.approx(math.e, rel=1e-9)
    with pytest.raises(TooLargeError, match="200 uniform draws"):
        count.mean()


def test_too_many_tied_draws_are_refused():
    with pytest.raises(TooLargeError, match="tied together"):
        odds(lambda: sorted(drawn := draws(9))[4] == drawn[0], max_states=5_000).pmf(True)


def twist_or_stick():
    total = random.random()
    if choose("again", [False, True], low=total < 0.5):
        total += random.random()
    return random.random() < total < 1


def test_best_play_over_a_hidden_sum():
    # The integral of (1 - t * t) / 2 up to a half, and of t from there on.
    assert best(twist_or_stick).value == Fraction(11, 48) + Fraction(3, 8)


MODEL = """def model():
    a, b, score = $DRAW, $DRAW, 0
    for turn in range(2):
        $STEP
        score = 2 * score + ($TEST)
    return score, $LAST"""
RULES = {
    "DRAW": "random.random()  random.uniform(-1, 1)  random.uniform(0.5, 2)  randint(1, 2) * random.random()",
    "STEP": (
        *("a += $DRAW", "b -= $DRAW", "a, b = b, $DRAW", "a = max(a, $DRAW)", "a, b = a + b, a - b", "b = abs(a - b)"),
        *("if $TEST:\n    a = $DRAW", "if $COIN:\n    b += a / 2", "a, b = sorted([b, $DRAW])", "a = (a + b) % 1"),
    ),
    "SUM": "a  b  a + b  a - b  2 * a - b  a + $DRAW  min(a, b)  -b",
    "TEST": "$SUM < $CHANCE  $SUM > 1  $SUM >= $DRAW  a < b + 0.1",
    "LAST": "$TEST  int($SUM + 0.01)  round($SUM)  0",
}


def check_against_sampling(number, games=3_000):
    source = fill(MODEL, RULES, random.Random(number))
    model = load(with_props(source))
    chances = dict(odds(model).items())
    random.seed(number)
    seen = Counter(model() for _ in range(games))
    assert sum(chances.values()) == 1, source
    assert seen.keys() <= chances.keys(), source
    for outcome, chance in chances.items():
        assert abs(seen[outcome] - games * chance) < 5 * math.sqrt(games * chance * (1 - chance)) + 3, source


@pytest.mark.parametrize("number", range(20))
def test_a_random_model_agrees_with_sampling(number):
    check_against_sampling(number)


@pytest.mark.parametrize("kind", [Fraction, Decimal])
def test_a_class_that_takes_only_real_floats_is_refused_and_is_no_crash(kind):
    def model():
        try:
            return kind(random.random()) < 0.5
        except TypeError:
            return "crash"

    with pytest.raises(ModelError, match="needs its value"):
        odds(model).support()
