"""The search's direct index and its long strides, each at the edge where it must give way."""

import random
import threading
from fractions import Fraction
from math import comb
from random import randint, randrange

import pytest
from language.oracle import brute_force
from native.both import native_chances
from random_models.props import load

from trueodds import odds
from trueodds.engine.exploring import ChoosingExplorer
from trueodds.engine.native import explorer as native
from trueodds.engine.native import rows, store
from trueodds.engine.native.bands import bands_of
from trueodds.engine.native.kernel import Task
from trueodds.engine.trials import _is_one_open_loop
from trueodds.hosts.computer import Computer
from trueodds.language.compiler import PASSES, Compiler, Options
from trueodds.limits import Limits
from trueodds.program.graph import blocks_from
from trueodds.program.ir import Draw
from trueodds.request.questions import question_for


def explorer(model, name="native"):
    compiler = Compiler(question_for(model, None, None), Options(PASSES - {"summaries"}))
    return ChoosingExplorer(compiler, None, name, Limits())


def spreads():
    x = y = 0
    while abs(x) + abs(y) < 40:
        x, y = x + randint(-1, 1), y + randint(-1, 1)
    return x > 0


def leaves_its_steps():
    """Multiples of 8 at first, and then others between them."""
    x = 0
    while x < 3_000:
        x += 8 * randint(1, 3) + (x > 1_000 and randrange(2))
    return x % 8


def leaps():
    x = y = 0
    while x < 60:
        x, y = x + 1, y + randrange(2) * (1 if x < 50 else 10**15 + 1)
    return y % 3


def at_both_ends_of_a_word():
    high, low = 2**63 - 40, -(2**63) + 40
    while high < 2**63 - 1 and low > -(2**63):
        if randrange(2):
            high += 1
        else:
            low -= 1
    return high % 2


def fills_in():
    """Its first states lie far apart."""
    x = 0
    while x != 1:
        x = (randint(1, 2) * 777 + x * 1_234) % 2_503
    return x % 2


def many_columns():
    a = b = c = d = e = f = g = h = i = j = 0
    while a + b + c + d + e + f + g + h + i + j < 7:
        a, b, c, d, e, f, g, h, i, j = randrange(2), a, b, c, d, e, f, g, h, i
    return a + j


@pytest.mark.parametrize(
    ("model", "volume", "indexes"),
    [
        (spreads, None, [True]),
        (leaves_its_steps, None, [True]),
        (at_both_ends_of_a_word, None, [True]),
        (leaps, None, [True, False]),
        (fills_in, 100, [True, False, True]),
        (many_columns, 100, [True, False]),
    ],
)
def test_the_index_does_not_show_in_the_chain(model, volume, indexes, monkeypatch):
    used, run = [], store.Store.run

    def spy(self, function):
        used.extend([] if used[-1:] == [self.shape.is_direct] else [self.shape.is_direct])
        return run(self, function)

    monkeypatch.setattr(store.Store, "run", spy)
    monkeypatch.setattr(store, "_FIRST_ROOM", 64)
    monkeypatch.setattr(store, "_SMALL_VOLUME", volume or store._SMALL_VOLUME)
    ours, theirs = explorer(model), explorer(model, "python")
    chain, expected = ours.explore(), theirs.explore()
    assert used[: len(indexes)] == indexes and (False in used) == (False in indexes)
    for name in ("row_starts", "targets", "weights", "totals", "ends"):
        assert list(getattr(chain, name)) == list(getattr(expected, name))
    assert ours.variables(chain.states - 1) == theirs.variables(chain.states - 1)


def too_fine_late():
    height = 0
    while height < 400:
        if height == 300 and randrange(2):
            height += 1 + (randrange(2**40 + 1) < 5)
        else:
            height += 1 + (randrange(2**40 - 1 if height == 300 else 3) < 1)
    return height


@pytest.mark.parametrize("workers", [1, 2])
def test_a_second_core_does_not_show_in_the_chain(workers, monkeypatch):
    monkeypatch.setattr(store, "_LISTED_WORDS", 50)
    with Computer(workers).working(1_000):
        chain, expected = explorer(fills_in).explore(), explorer(fills_in, "python").explore()
    for name in ("row_starts", "targets", "weights", "totals", "ends"):
        assert list(getattr(chain, name)) == list(getattr(expected, name))


def test_the_search_goes_on_alone_where_no_thread_can_start(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(store, "_LISTED_WORDS", 50)
    with Computer(2).working(1_000):
        monkeypatch.setattr(threading.Thread, "start", refuse)
        chain, expected = explorer(fills_in).explore(), explorer(fills_in, "python").explore()
    assert (list(chain.targets), list(chain.weights)) == (expected.targets, expected.weights)


def test_a_row_that_the_second_core_cannot_hold_starts_the_search_afresh(monkeypatch):
    monkeypatch.setattr(store, "_LISTED_WORDS", 50)
    assert odds(too_fine_late, engine="native").pmf(400) == odds(too_fine_late, engine="python").pmf(400)


@pytest.mark.parametrize("reward", [2**14 - 1, 2**14, -(2**14), -(2**14) - 1, 2**15, 2**16 + 1])
@pytest.mark.parametrize("total", [2**14 - 1, 2**15 + 1])
def test_amounts_at_the_edge_of_16_bits(reward, total):
    def climb():
        height = paid = 0
        while height < 3:
            paid += reward if height == 2 else 1
            height += randrange(total if height == 1 else 2) < 1
        return paid

    assert odds(climb, engine="native").mean() == 2 + total + 2 * reward


def three_runners():
    a = b = c = 0
    while max(a, b, c) < 12:
        who = randrange(10)
        step = 1 + (randrange(4) == 0)
        a, b, c = a + step * (who < 3), b + step * (3 <= who < 6), c + step * (6 <= who < 9)
    return c >= 12


def dice_that_merge():
    x = y = 0
    while x < 60 or y:
        x = min(x + 1, 60)
        y = (y + min(randrange(30), 1) + min(randrange(30), 1) + min(randrange(30), 1)) % 50
    return y


def fine_chances():
    x = y = 0
    while x < 40:
        x += 1
        y += (randrange(10) % 2) * (random.random() < 1e-9) * (random.random() < 1e-9) * (random.random() < 0.5)
    return y


@pytest.fixture
def early_trial(monkeypatch):
    monkeypatch.setattr(native, "_STATES_BEFORE_LONG_STRIDES", 500)
    monkeypatch.setattr(native, "_STATES_OF_A_TRIAL", 100)


def test_long_strides_drop_the_states_in_which_nothing_merges(early_trial):
    assert explorer(three_runners).explore().states == 12**3 + 1
    assert odds(three_runners, engine="native", exact=True).pmf(True) == Fraction(1, 3)


@pytest.mark.parametrize("model", [dice_that_merge, fine_chances])
def test_long_strides_are_given_up_where_they_do_not_serve(model, early_trial):
    ours = explorer(model)
    chain, expected = ours.explore(3_000), explorer(model, "python").explore(3_000)
    assert ours._native._has_tried_long_strides and ours._native._store[Task.STRIDE] <= 1
    assert chain.frontier == expected.frontier or ours._native._store[Task.STRIDE] == 0


def test_a_race_is_not_traced_at_length_but_a_counted_loop_is():
    def race():
        big = little = 0
        while big < 500 and little < 500:
            if randrange(3):
                big += 1
            else:
                little += 1
        return big

    def counted():
        turn = heads = 0
        while turn < 500:
            if randrange(2):
                turn, heads = turn + 1, heads + 1
            else:
                turn += 1
        return heads == 250

    assert _is_one_open_loop(Compiler(question_for(race, None, None)).compile())
    assert not _is_one_open_loop(Compiler(question_for(counted, None, None)).compile())
    assert odds(counted).pmf(True) == Fraction(comb(500, 250), 2**500)


@pytest.mark.parametrize(
    ("use", "is_banded"),
    [
        ("roll == 17", True),
        ("20 >= roll", True),
        ("5 < roll + 3", True),
        ("1 if roll + -9 else 0", True),
        ("roll < 99 or roll > -4", True),
        ("roll % 2", False),
        ("roll < 7.5", False),
        ("roll < randint(8, 9)", False),
        ("(roll + 1 if randrange(2) else roll + 2) > 9", False),
        ("roll", False),
    ],
)
def test_a_roll_is_banded_only_if_nothing_else_reads_it(use, is_banded):
    model = load(
        "from random import randint, randrange\nG = 0\ndef model():\n    roll = randint(1, 30)\n"
        f"    return roll <= 3, roll > 25, {use}\n"
    )
    blocks = blocks_from(Compiler(question_for(model, None, None)).compile().entry)
    draw = next(block.exit for block in blocks if isinstance(block.exit, Draw))
    assert (bands_of(draw, blocks) is not None) == is_banded
    assert native_chances(model) == brute_force(model)


def test_a_drop_table_of_millions_runs_natively():
    def drop():
        roll = randrange(5_000_000)
        return "pet" if roll == 0 else "rare" if roll < 1_000 else "common"

    assert native_chances(drop)["rare"] == Fraction(999, 5_000_000)


def test_more_edges_than_narrow_row_starts_hold(monkeypatch):
    monkeypatch.setattr(rows, "_MOST_NARROW_EDGES", 10_000)
    chain, expected = explorer(spreads).explore(), explorer(spreads, "python").explore()
    assert chain.row_starts.itemsize == 8
    assert (list(chain.row_starts), list(chain.weights)) == (list(expected.row_starts), list(expected.weights))


@pytest.mark.parametrize("workers", [1, 2])
def test_optimising_on_the_way_does_not_show_in_the_chain(workers, monkeypatch):
    monkeypatch.setattr(native, "_PATHS_WORTH_OPTIMISING", (100, 1_000))
    monkeypatch.setattr(store, "_LISTED_WORDS", 500)
    with Computer(workers).working(1_000):
        chain, expected = (ours := explorer(spreads)).explore(), explorer(spreads, "python").explore()
    assert ours._native._level == ours._native._writing_level == native.LIGHT
    assert (list(chain.targets), list(chain.weights)) == (expected.targets, expected.weights)


def test_a_hash_table_outlives_a_change_of_layout(monkeypatch):
    def swells():
        turn, up, down = 0, 1, 1
        while turn < 12:
            turn, up, down = (
                turn + 1,
                up * (5 + randrange(2)),
                (down * 29 if turn > 3 else down) + randrange(2) * (turn < 4),
            )
        return (up + down) % 3

    monkeypatch.setattr(store, "_SMALL_VOLUME", 10)
    chain, expected = explorer(swells).explore(), explorer(swells, "python").explore()
    assert (list(chain.targets), list(chain.weights)) == (expected.targets, expected.weights)
