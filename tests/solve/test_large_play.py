"""Best play in large games, against the general search, which is itself checked against trying every table."""

import os
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from solve.chains import Walk, expected

import trueodds
from trueodds import ModelError, choose
from trueodds.chain import Outcome
from trueodds.decision import Decision
from trueodds.results.best_play import best_play
from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE
from trueodds.solve.decisions.large import LargeProcess
from trueodds.solve.decisions.process import Process
from trueodds.solve.native.graph import Graph
from trueodds.solve.native.margins import gains_of, proven_margins
from trueodds.solve.native.policies import evaluated
from trueodds.solve.plan import rationals

GAMES = int(os.environ.get("TRUEODDS_MODELS", "36"))
FRACTIONS = rationals(0, quick=False)


@pytest.fixture(autouse=True)
def every_chain_is_worth_flint(monkeypatch):
    monkeypatch.setattr(plan, "EDGES_WORTH_FLINT", 0)


def random_game(seed):
    """Weights of 10**17 make ties that doubles cannot break, and few payouts make true ones."""
    chance = random.Random(seed)
    size, weights = chance.randint(4, 30), chance.choice([(1,), (1, 2, 3), (1, 10**17, 10**17 + 1), (1, 2, 10**30)])
    rewards = chance.choice([(0,), (0, 1, 2), (0, 0, -1), (Fraction(1, 3), -1, 2)])
    payouts = chance.choice([(0, 1), (Fraction(-1, 7), 5, 0), (10**20, 10**20 + 1)])
    ends = [Outcome(payout, 1) for payout in payouts]
    back, sights = chance.choice([0, 2, size]), chance.choice([size, size, size - 3])

    def target(state):
        return chance.choice([*range(max(state - back + 1, 0), min(state + 7, size)), *ends[: 1 + state]])

    return {
        state: (Decision("go", (0, 1, 2), (("at", state % sights),)), [target(state) for _ in range(3)])
        if chance.random() < 0.5
        else [(chance.choice(weights), target(state), chance.choice(rewards)) for _ in range(3)]
        for state in range(size)
    }


def large(rows, sign=1):
    chain = Walk(rows.__getitem__).explore()
    return LargeProcess(Process(chain, sign), Graph.of(chain))


def best_mean(rows, goal, exact):
    try:
        play = best_play(walk := Walk(rows.__getitem__), goal=goal, exact=exact, model="")
    except ModelError as error:
        return error.cause.partition(":")[0]
    if exact and len(play.rows) == len(walk.decisions):
        assert all(cost >= 0 for row in play.rows for cost in row.costs.values())
    return play.value


@pytest.mark.parametrize("seed", range(GAMES))
def test_the_shortcut_agrees_with_the_general_search(seed, monkeypatch):
    rows, goal = random_game(seed), ("max", "min")[seed % 2]
    truth = best_mean(rows, goal, True)
    monkeypatch.setattr(plan, "EDGES_WORTH_KERNELS", 0)
    monkeypatch.setattr(plan, "LARGEST_INVERSE", seed % 3 * 12)
    assert best_mean(rows, goal, True) == truth
    assert best_mean(rows, goal, False) == (truth if isinstance(truth, str) else pytest.approx(truth, 1e-9, 1e-25))


@pytest.mark.parametrize("seed", range(GAMES // 3))
def test_the_margins_hold_the_true_values(seed):
    rows = {
        state: [*(row if isinstance(row, list) else [(1, target, 0) for target in row[1]]), (1, Outcome(3, 1), 1)]
        for state, row in random_game(seed).items()
    }
    chain = (walk := Walk(rows.__getitem__)).explore()
    truth = expected(rows, lambda _, move: move[2] + getattr(move[1], "value", 0))
    graph = Graph.of(chain)
    gains = gains_of(chain, graph, 1, [end.value for end in chain.ends])
    play = evaluated(graph, gains.signed, np.full(chain.states, -1), np.ones(chain.states, np.bool_))
    off = np.where(np.arange(len(play.values)) < chain.states, 1 + 1e-7, 1)
    for spoiled in (play, play._replace(values=play.values * off)):
        margins = proven_margins(spoiled, gains, play.system.backward(gains.sizes.copy()))
        for place, state in enumerate(walk.states):
            assert abs(Fraction(spoiled.values[place]) - truth[state]) <= float(margins[place])


@pytest.mark.parametrize("arithmetic", [FRACTIONS, DOUBLE], ids=["fractions", "doubles"])
def test_a_hidden_gain_changes_a_choice_that_seemed_clear(arithmetic):
    rows = {
        0: (Decision("enter", ("no", "yes"), ()), [Outcome(Fraction(3, 4)), 1]),
        1: (Decision("move", ("settle", "retry"), ()), [Outcome(Fraction(1, 2)), 2]),
        2: [(1, Outcome(1)), (10**20, 1)],
    }
    assert large(rows).best(arithmetic)[:2] == ({0: 1, 1: 1}, 1)


def test_a_gain_too_small_for_doubles_is_left_to_the_general_search_if_it_has_no_limit():
    rows = {0: (Decision("move", ("stop", "more"), ()), [Outcome(1, 1), 1]), 1: [(1, 0, 1), (10**20, 0, 0)]}
    assert large(rows).best(FRACTIONS) is None
    assert large(rows, -1).best(FRACTIONS).value == -1


def test_short_fractions_stay_short_on_a_long_way():
    rows = {state: [(1, state + 1), (2, Outcome(Fraction(1, 3)))] for state in range(500)} | {
        500: (Decision("take", (0, 1), ()), [Outcome(0), Outcome(Fraction(1, 3))])
    }
    assert FRACTIONS.export(large(rows).best(replace(FRACTIONS, largest_bits=200)).value) == Fraction(1, 3)


def test_bold_play_is_best_at_unfavourable_odds(monkeypatch):
    """Staking all that is needed (Dubins and Savage, 1965) wins 3/8 of the goal with chance p² + p²q."""

    def gambler():
        purse = 6
        while 0 < purse < 16:
            stake = choose("stake", range(1, min(purse, 16 - purse) + 1), purse=purse)
            purse += stake if random.randrange(5) < 2 else -stake
        return purse > 0

    monkeypatch.setattr(plan, "ARRAY_EDGES_WORTH_KERNELS", 0)
    monkeypatch.setattr("trueodds.results.solo_play.best_table", None)
    play = trueodds.best(gambler, exact=True, engine="native")
    assert (play.value, play.choice("stake", purse=8)) == (Fraction(2, 5) ** 2 * Fraction(8, 5), 8)


@pytest.mark.parametrize("is_large", [False, True])
def test_gains_too_small_to_see_one_by_one_are_not_lost(is_large, monkeypatch):
    def prize():
        total = 0
        for turn in range(500):
            total += random.randrange(choose("sides", [2, 3], turn=turn))
        return total + 10**11

    monkeypatch.setattr(plan, "PLAY_EFFORT", 10**6 if is_large else 1)
    play = trueodds.best(prize, exact=False)
    assert play.value == pytest.approx(10**11 + 500, abs=1)
    assert {row.choice for row in play.rows} == {3}
