import math
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from random import choices, getrandbits, randint, randrange

import pytest
from native.both import VERY_MANY, assert_same_games, interrupted_after

from trueodds import InputError, ModelError, TooLargeError, simulate
from trueodds.decision import choose
from trueodds.engine.native.sampler import NativeSampler
from trueodds.engine.streams import Replayer
from trueodds.games import BUILT_INS
from trueodds.hosts.computer import Computer
from trueodds.language.compiler import SAMPLING, Compiler
from trueodds.limits import Limits
from trueodds.request.questions import question_for


def two_dice():
    return randint(1, 6) + randint(1, 6)


def spins():
    streak = 0
    while True:
        streak = streak + 1 if randrange(3) else 0
        yield min(streak, 3)


def assert_near(count, runs, chance):
    assert abs(count - runs * chance) < 4.5 * math.sqrt(runs * chance * (1 - chance))


@pytest.mark.parametrize("game", BUILT_INS)
def test_every_built_in_game_runs_natively(game):
    assert_same_games(game, runs=20 if game == "fruit-session" else 200)


def test_each_kind_of_draw_has_its_odds():
    def draws():
        weighted = choices("abc", [0.2, 0, 0.8])[0]
        return weighted == "a", randrange(3 << 61) < 1 << 62, getrandbits(2) == 3, random.random() < 0.1

    runs = 1_000_000
    counts = simulate(draws, runs=runs, seed=1, engine="native").counts
    assert len(counts) == 16
    for outcome, count in counts.items():
        chances = zip((0.2, 2 / 3, 1 / 4, 0.1), outcome, strict=True)
        assert_near(count, runs, math.prod(chance if hit else 1 - chance for chance, hit in chances))


@pytest.mark.parametrize("model", [two_dice, spins])
def test_one_seed_gives_one_sample_whatever_the_workers(model):
    def sample(seed=5, **options):
        return simulate(model, runs=25_000_000, seed=seed, **options)

    alone = sample(workers=1)
    assert alone.engine == "native"
    assert alone.counts.total() == 25_000_000
    with ThreadPoolExecutor(2) as executor:
        assert alone == sample(workers=3) == sample(executor=executor)
    assert alone.counts != sample(seed=6).counts


def test_continuous_draws():
    def waits():
        try:
            wait = random.expovariate(randrange(30))
        except ZeroDivisionError:
            wait = None
        return wait, random.gauss(10, 2.5), random.lognormvariate(0.5, 1)

    assert_same_games(waits, all_native=False)
    runs = 500_000
    assert_near(
        simulate(lambda: random.gauss(1, 2) < 3, runs=runs, seed=1, engine="native").counts[True], runs, 0.841345
    )


def test_more_outcomes_than_the_tally_holds():
    assert len(assert_same_games(lambda: randrange(10**9), runs=20_000)) > 19_990


def test_the_rare_game_that_outgrows_64_bits_is_finished_in_python():
    def doubling():
        prize = 1 << 55
        while randrange(2):
            prize *= 2
        return prize

    runs = 200_000
    counts = simulate(doubling, runs=runs, seed=2, engine="native").counts
    assert min(counts) == 1 << 55
    assert_near(sum(count for prize, count in counts.items() if prize >= 1 << 63), runs, 1 / 256)


def test_a_masked_product_stays_native():
    def java():
        state = getrandbits(48)
        for _ in range(5):
            state = (state * 0x5DEECE66D + 11) & (2**48 - 1)
            state ^= (state * 0x9E3779B97F4A7C15 + (state << 40)) % 2**32
        return state >> 17

    assert_same_games(java, planned_runs=VERY_MANY)


def test_large_integers_are_left_to_python_with_the_line():
    def huge():
        return randint(2, 9) * 2**61 * randint(2, 9) % 7

    assert simulate(huge, runs=400_000, seed=1, workers=1).engine == "python"
    with pytest.raises(InputError, match="outgrows 64 bits") as caught:
        simulate(huge, runs=1_000, engine="native")
    assert caught.value.span.line == huge.__code__.co_firstlineno + 1


def test_a_strategy_that_changes_its_mind_is_not_remembered():
    def pick():
        return choose("side", ["left", "right"])

    turns = cycle(["left", "right"])
    with pytest.raises(InputError, match="same answer"):
        simulate(pick, runs=1_000, strategy=lambda *_: next(turns), engine="native")


def test_a_rare_crash_is_reported_with_its_line():
    def table():
        return (1, 2, 3)[3 if randrange(100_000) == 0 else -3]

    with pytest.raises(ModelError, match="IndexError") as caught:
        simulate(table, runs=10_000_000, seed=1)
    assert caught.value.span.line == table.__code__.co_firstlineno + 1


def never_ends():
    total = 0
    while total >= 0:
        total += randrange(2)
    return total


def test_the_limit_of_steps():
    with pytest.raises(TooLargeError, match="200,000 passes"):
        simulate(never_ends, runs=10, engine="native", limits=Limits(steps=200_000))


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_a_game_that_never_ends():
    with interrupted_after(1.5):
        simulate(never_ends, runs=10, engine="native", limits=Limits(steps=10**17))


def test_stopping_at_a_precision():
    sample = simulate(two_dice, precision=0.002, seed=3)
    low, high = sample.mean_interval()
    assert high - low <= 0.004
    assert sample.runs == pytest.approx(35 / 6 * (1.96 / 0.002) ** 2, rel=0.15)
    assert sample == simulate(two_dice, precision=0.002, seed=3, workers=1)
    assert simulate(two_dice, precision=0.002, runs=30_000, seed=3).runs == 30_000


def test_precision_of_chances_and_of_an_endless_game():
    sample = simulate(lambda: random.choice("ab"), precision=0.002, seed=1, engine="python", workers=1)
    assert sample.runs == pytest.approx(0.25 * (1.96 / 0.002) ** 2, rel=0.15)
    low, high = simulate(spins, precision=0.002, seed=1).mean_interval()
    assert high - low <= 0.004
    assert (low + high) / 2 == pytest.approx(2 / 3 + 4 / 9 + 8 / 27, abs=0.005)


@pytest.mark.parametrize("options", [{}, {"precision": 0}, {"precision": "1%"}, {"precision": math.nan}])
def test_a_simulation_must_know_when_to_stop(options):
    with pytest.raises(InputError):
        simulate(two_dice, **options)


def run_python(source):
    subprocess.run([sys.executable, "-c", f"import sys, trueodds\n{source}"], check=True)


def test_small_questions_load_no_compiler():
    run_python(
        "trueodds.odds('chomp-race').pmf('big'); trueodds.simulate('chomp-race', runs=1000)\n"
        "assert not [name for name in sys.modules if 'llvmlite' in name or 'engine.native' in name]"
    )


def test_without_llvmlite_only_speed_is_lost():
    run_python(
        "sys.modules['llvmlite'] = None\n"
        "assert trueodds.simulate('chomp-race', runs=100_000, workers=1).engine == 'python'"
    )


def test_past_the_memory_limit_nothing_more_is_remembered_and_the_sample_is_the_same():
    def digits():
        return len(str(randrange(5_000)))

    def played(memory):
        replayer = Replayer(Compiler(question_for(digits, None, None), SAMPLING), None, Limits(memory=memory))
        sampler = NativeSampler(replayer, 1, 1, in_objects=True)
        with Computer().working(Limits.memory):
            return sum(sampler.sample(1, 0, [700]), Counter()), len(sampler.objections)

    (roomy, replayed), (cramped, replayed_when_cramped) = played(10**6), played(1)
    assert roomy == cramped and roomy.total() == 700
    assert replayed == 0 < replayed_when_cramped


def test_optimising_changes_no_digit_of_a_power():
    def power():
        third = randrange(3) / 3
        return (
            int(8**third),
            int(math.sqrt(237 + randrange(2)) ** 2),
            (third + 0.7) ** -1,
            math.exp(math.log(third + 3)),
        )

    assert {outcome[0] for outcome in assert_same_games(power, planned_runs=VERY_MANY)} == {
        int(8 ** (k / 3)) for k in range(3)
    }


def test_a_nan_is_in_the_list_that_holds_it():
    def is_held():
        number = (math.nan, 1.0)[randrange(2)]
        return number in [number]

    assert assert_same_games(is_held, all_native=False) == {True: 200}
