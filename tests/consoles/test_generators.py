import random
from collections import Counter

import pytest
from consoles import by_hand, models

from trueodds import Console, console, every_seed, seeded, simulate
from trueodds.consoles import built_in


def compiled(name, seed, model, **params):
    (outcome,) = simulate(model, params, runs=1, seed=seed, console=name).counts
    return outcome


def plain(name, seed, model, **params):
    with seeded(name, seed):
        return model(**params)


@pytest.fixture(params=[compiled, plain])
def first_game(request):
    return request.param


def test_published_vectors(first_game):
    assert [x * 2**23 for x in first_game("ocarina-n64", 1, models.floats)] == [547180, 558555, 1442174, 7551685]
    assert [x * 2**23 for x in first_game("ocarina-gamecube", 1, models.floats)] == [1983532, 3097666, 4229888, 5912989]
    assert first_game("mario-party-3", 0xD9ED, models.bits, count=8, times=6) == (17, 72, 97, 30, 54, 174)
    assert first_game("mario-party-3", 0xD9ED, models.several, count=10) == (0, 3, 2, 4, 6)
    assert first_game("pokemon-gen3", 0, models.bits, count=16) == (0x0000, 0xE97E, 0x5271, 0x31B0)
    assert first_game("pokemon-gen3", 0, models.bits, count=32, times=2) == (0xE97E0000, 0x31B05271)
    assert first_game("pokemon-gen3", 0, models.several, count=25, times=3) == (0, 0xE97E % 25, 0x5271 % 25)


# From OpenJDK 17: new Random(42), four calls of nextInt(bound), and the sum of the next 2,000.
@pytest.mark.parametrize(
    ("bound", "first", "total"),
    [
        (10, (0, 3, 8, 4), 9085),
        (16, (11, 0, 10, 0), 15361),
        (2**30 + 1, (117392763, 102948884, 662969970, 595021505), 1094258763986),
        (2**31 - 1, (1562431130, 117392763, 1467211248, 102948884), 2191430483375),
    ],
)
def test_java_rejects_as_the_jdk_does(first_game, bound, first, total):
    drawn = first_game("java", 42, models.several, count=bound, times=2004)
    assert (drawn[:4], sum(drawn[4:])) == (first, total)


def test_java_doubles_and_shuffles_as_the_jdk_does(first_game):
    assert first_game("java", 42, models.floats, times=2) == (0.7275636800328681, 0.6832234717598454)
    assert first_game("java", 42, models.bits, count=32, times=5)[4] == 1325939940
    assert first_game("java", 7, models.shuffled) == (0, 1, 9, 3, 7, 4, 8, 5, 2, 6)


@pytest.mark.parametrize("count", [3, 10, 100, 1000, 32767, 5_000_001])
def test_ocarina_rounds_its_product_to_single_precision(count):
    below = built_in.console("ocarina-n64").below
    edges = {-(-whole * 2**23 // count) for whole in range(1, count, max(count // 500, 1))}
    for state in {edge - back for edge in edges for back in range(3)} | {0, 2**23 - 1}:
        assert below(lambda state=state: state, count) == int(by_hand.single(state / 2**23 * count))


def test_the_counts_over_all_of_mario_partys_states():
    pytest.importorskip("llvmlite")
    sample = every_seed(models.die, {"sides": 10}, console="mario-party-3", engine="native")
    published = [1677824, 1677822, 1677572, 1677825, 1677565, 1677826, 1677824, 1677561, 1677826, 1677571]
    assert [sample.counts[value] for value in range(10)] == published


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("mario-party-3", models.every_kind),
        ("java", models.exploding),
        ("pokemon-gen3", models.burning),
    ],
)
def test_the_compiled_model_draws_as_plain_python_does(name, model):
    stepping = console(name, between_draws=2)
    with seeded(stepping, 0xC0FFEE):
        expected = Counter(model() for _ in range(30))
    assert simulate(model, runs=30, seed=0xC0FFEE, console=stepping).counts == expected


@pytest.mark.parametrize(("engine", "between"), [("python", 0), ("python", 1), ("native", 7)])
def test_games_follow_one_another_on_the_generator(engine, between):
    if engine == "native":
        pytest.importorskip("llvmlite")
    generator = by_hand.MarioParty(0xD9ED, between)
    expected = Counter(by_hand.race(generator, 6) for _ in range(300))
    stepping = console("mario-party-3", between_draws=between)
    sample = simulate("chomp-race", {"multiplier": 8}, runs=300, seed=0xD9ED, console=stepping, engine=engine)
    assert (sample.counts, sample.endless) == (expected, False)


def test_burning_steps_the_generator_and_leaves_an_ideal_one_alone(first_game):
    generator = by_hand.Ocarina(5)
    first = generator.below(100)
    generator.step(1000)
    assert first_game("ocarina-n64", 5, models.burning, steps=1000) == (first, generator.below(100))
    assert len(simulate(models.burning, runs=20, seed=1).counts) > 10


def test_steps_that_vary_take_each_value_of_their_range():
    counting = console(Console.stepped(lambda state: (state + 1) % 64, 64, scaling="modulo"), between_draws=(2, 4))
    gaps = every_seed(
        models.several, {"count": 64, "times": 2}, console=counting, of=lambda both: (both[1] - both[0]) % 64
    )
    assert set(gaps.counts) == {3, 4, 5}


@pytest.mark.parametrize(
    ("made", "step"),
    [
        (console("pokemon-gen3"), lambda s: (s * 0x41C64E6D + 0x6073) % 2**32),
        (Console.lcg(0xFFFFFFFD, 1, 2**32, scaling="modulo"), lambda s: (s * 0xFFFFFFFD + 1) % 2**32),
        (Console.lcg(48271, 0, 2**31 - 1, scaling="modulo"), lambda s: s * 48271 % (2**31 - 1)),
        (Console.lcg(3**30, 7, 2**59, scaling="modulo"), lambda s: (s * 3**30 + 7) % 2**59),
        (Console.lcg(3**39, 1, 2**64, scaling="modulo"), lambda s: (s * 3**39 + 1) % 2**64),
        (Console.shift_register(models.xorshift, 32, scaling="modulo"), models.xorshift),
        (Console.stepped(models.middle_square, 1024, scaling="modulo"), models.middle_square),
    ],
)
def test_leaps_land_where_single_steps_do(made, step):
    state, leap = 999, built_in.console(made).leaper()
    for steps in range(66_001):
        if steps in (0, 1, 255, 256, 257, 66_000):
            assert made.seed_after(999, steps) == leap(999, steps) == state
        state = step(state)


def test_a_leap_of_a_whole_period_comes_back():
    assert console("java").seed_after(42, 2**48) == 42 != console("java").seed_after(42, 2**47)
    assert built_in.console(Console.shift_register(models.xorshift, 32, scaling="modulo")).leaper()(5, 2**32 - 1) == 5


def test_a_users_generator_gives_its_published_values(first_game):
    microsoft = Console.lcg(214013, 2531011, 2**32, output=(16, 30), scaling="modulo")
    assert first_game(microsoft, 1, models.several, count=32768) == (41, 18467, 6334, 26500, 19169)


def test_seeded_puts_everything_back():
    before = random.random, models.randrange, random.Random.randrange
    with pytest.raises(ZeroDivisionError), seeded("java", 1) as generator:
        models.die()
        assert (generator.steps, generator.seed) == (1, console("java").seed_after(1, 1))
        raise ZeroDivisionError
    assert (random.random, models.randrange, random.Random.randrange) == before


@pytest.mark.parametrize(
    ("seed", "drawn"),
    [
        (-1, (13, 25, 79, 39, 4)),
        (-42, (65, 46, 52, 56, 36)),
        (-(2**63), (60, 48, 29, 47, 15)),
        (2**63 - 1, (13, 25, 79, 39, 4)),
        (-4172144997902289642, (13, 90, 75, 58, 79)),
        (0xDEADBEEFCAFEBABE, (41, 35, 68, 85, 15)),
    ],
)
def test_java_takes_any_long_as_the_jdk_does(first_game, seed, drawn):
    assert first_game("java", seed, models.several, count=100) == drawn


@pytest.mark.parametrize("engine", ["python", "native"])
def test_javas_seeds_on_both_sides_of_zero(engine):
    """The count is the JDK's."""
    assert every_seed(models.die, console="java", among=range(-500, 501), engine=engine).counts[0] == 165


def test_what_is_imported_inside_the_block_draws_as_usual_after_it():
    imported = {}
    with seeded("java", 42):
        exec("from random import randrange", imported)
    random.seed(1)
    assert imported["randrange"](10**9) == random.Random(1).randrange(10**9)
