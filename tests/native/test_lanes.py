"""Games that are played side by side must be the very games that are played one by one."""

import random
from collections import Counter
from random import choice, choices, getrandbits, randint, randrange

import pytest
from native.both import VERY_MANY

from trueodds import ModelError, TooLargeError
from trueodds.engine.native.sampler import NativeSampler
from trueodds.engine.streams import Replayer
from trueodds.language.compiler import SAMPLING, Compiler
from trueodds.limits import Limits
from trueodds.request.questions import question_for


def sampler_for(model, **limits):
    replayer = Replayer(Compiler(question_for(model, None, None), SAMPLING), None, Limits(**limits))
    return NativeSampler(replayer, 1, VERY_MANY, in_objects=True), replayer


def race():
    big = little = 0
    while big < 6 and little < 6:
        if randrange(10) >= 8:
            little += 2 if randrange(10) >= 6 else 1
        else:
            big += 2 if randrange(10) >= 6 else 1
    return little


def uneven_draws():
    """Its paths meet after different numbers of draws, in two loops, and its total changes type."""
    total = 0
    for _ in range(3):
        if randrange(3):
            total += getrandbits(3)
        while choices([0, 1, 2], [3, 0, 1])[0]:
            total += 0.5 if random.random() < 0.3 else randint(1, 2**20 + int(total))
    return total


def guarded():
    """Off the path, its index is out of range and its divisor is zero."""
    roll = randint(-3, 3)
    return (10, 20)[roll] if 0 <= roll < 2 else 7 // roll + 7 % roll if roll else choice("ab")


def outgrows():
    prize = 1 << 28
    while randrange(3):
        prize *= 16
    return prize


@pytest.mark.parametrize("model", [race, uneven_draws, guarded, outgrows, "chomp-race"])
def test_lanes_play_the_same_games(model):
    sampler, replayer = sampler_for(model)
    assert sampler._compiled.translator.has_lanes
    sizes = [1, 63, 4_097]
    expected = replayer.sample(3, 11, sizes)
    assert sum(sampler.sample(3, 11, sizes), Counter()) == sum(expected, Counter())
    assert sampler._compiled._idle[0]._lanes.any()


def test_a_game_too_long_for_a_lane_is_played_by_itself():
    def lasts():
        steps, left = 0, 20_000 if randrange(300) == 0 else 2
        while left:
            steps, left = steps + randrange(2), left - 1
        return steps

    sampler, replayer = sampler_for(lasts)
    assert sampler._compiled.translator.has_lanes
    assert (counts := list(sampler.sample(3, 0, [1_000]))) == replayer.sample(3, 0, [1_000])
    assert max(counts[0]) > 9_000
    with pytest.raises(TooLargeError, match="passes"):
        list(sampler_for(race, steps=4)[0].sample(3, 0, [1_000]))


def test_a_crash_in_a_lane_is_reported():
    with pytest.raises(ModelError, match="ZeroDivisionError"):
        list(sampler_for(lambda: 6 // randrange(500))[0].sample(3, 0, [5_000]))


def test_a_game_with_a_list_gets_no_lanes():
    assert not sampler_for(lambda: sorted([randrange(6), randrange(6)])[0])[0]._compiled.translator.has_lanes
