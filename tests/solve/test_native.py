"""The native solvers, against closed forms and against fractions on the same chain."""

import math
import random
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from solve.chains import Walk

from trueodds.chain import Chain, Crash, Outcome
from trueodds.decision import Decision
from trueodds.errors import ModelError, TooLargeError
from trueodds.results.distribution import Distribution
from trueodds.solve import native, plan

WON, LOST = Outcome(True), Outcome(False)


def in_arrays(chain):
    parts = ("row_starts", "targets", "weights", "totals", "rewards", "yields")
    return replace(chain, **{name: np.array(part) for name in parts if (part := getattr(chain, name)) is not None})


class Ready:
    engine = "native"

    def __init__(self, chain):
        self.chain = chain

    def explore(self, states=None):
        return self.chain


def solved(chain, exact=False):
    return Distribution(lambda _: Ready(chain), exact=exact)


def explored(moves, **options):
    return in_arrays(Walk(moves, **options).explore())


def close(found, expected):
    return abs(Fraction(*found.as_integer_ratio()) - Fraction(expected)) <= abs(Fraction(expected)) / 10**9


@pytest.fixture(autouse=True)
def every_array_is_large(monkeypatch):
    monkeypatch.setattr(plan, "ARRAY_EDGES_WORTH_KERNELS", 0)
    monkeypatch.setattr(plan, "MOST_STATES_FOR_PYTHON_TABLES", 0)


@pytest.fixture
def no_lists(monkeypatch):
    monkeypatch.setattr(Chain, "listed", lambda _: pytest.fail("The chain was handed to a solver in Python."))


def random_rows(seed, ends, rewards=(0,), yields=None):
    """Clusters that mostly lead onward, so that there are several components of each kind."""
    chance = random.Random(seed)
    size, reach = chance.randint(1, 40), chance.choice([0, 1, 3, 40])

    def move(state):
        target = min(max(state + chance.randint(-reach, 5), 0), size - 1)
        target = chance.choice(ends) if ends and (chance.random() < 0.15 or state == size - 1) else target
        return chance.randint(1, 9), target, chance.choice(rewards), chance.choice(yields) if yields else None

    rows = {state: [move(state) for _ in range(chance.randint(1, 4))] for state in range(size)}
    if yields:
        rows |= {state: [(1, state, 0, chance.choice(yields))] for state in chance.sample(range(size), size // 8)}
    return rows.__getitem__


@pytest.mark.parametrize("seed", range(60))
def test_chances_agree_with_fractions(seed):
    chain = Walk(random_rows(seed, [Outcome(1), Outcome(2), Outcome(5)])).explore()
    found, exact = solved(in_arrays(chain)), solved(chain, exact=True)
    assert close(found.never, exact.never)
    assert all(close(found.pmf(outcome), exact.pmf(outcome)) for outcome in (1, 2, 5))


@pytest.mark.parametrize("seed", range(90))
def test_counters_agree_with_fractions(seed):
    rewards = [(0, 1, 1, 3), (-2, 0, 0, -4), (-1, 0, 2), (0, 0, 0, Fraction(1, 2))][seed % 4]
    ends = [Outcome(0, 1), Outcome(3, 1), Outcome(1, -2), Outcome(7), Outcome(None, kept=False)]
    chain = Walk(random_rows(seed, ends, rewards)).explore()
    if not any(end.kept for end in chain.ends):
        chain = replace(chain, ends=[Outcome(0, 1)] * len(chain.ends))
    found, exact = solved(in_arrays(chain)), solved(chain, exact=True)
    if exact.never:
        assert close(found.never, exact.never)
        return
    assert close(found.mean(), exact.mean()) or (exact.mean() == 0 and abs(found.mean()) < 1e-30)
    assert close(found.var(), exact.var()) or (exact.var() == 0 and abs(found.var()) < 1e-30)
    assert found.support() == exact.support()
    for outcome in (-9, -3, 0, 1, 3, 8, 40) if seed % 4 != 2 else ():
        for question in ("pmf", "cdf", "sf"):
            assert close(getattr(found, question)(outcome), getattr(exact, question)(outcome))


@pytest.mark.parametrize("seed", range(60))
def test_long_runs_agree_with_fractions(seed):
    chain = Walk(random_rows(seed, [], yields=[None, None, Outcome(0), Outcome(3)]), endless=True).explore()
    found, exact = solved(in_arrays(chain)), solved(chain, exact=True)
    assert close(found.never, exact.never)
    assert all(close(found.pmf(outcome), exact.pmf(outcome)) for outcome in (0, 3))
    chances = [sorted(regime.chance for regime in each.regimes) for each in (found, exact)]
    assert all(close(*pair) for pair in zip(*chances, strict=True))


def walk(size, up, down):
    def moves(state):
        return [(up, state + 1 if state + 1 < size else WON, 1), (down, state - 1 if state > 1 else LOST, 1)]

    return explored(moves, start=size // 2)


def test_a_slow_cycle_keeps_its_far_tail(no_lists):
    ratio = Fraction(51, 50)
    assert close(solved(walk(20_000, 50, 51)).pmf(True), 1 / (ratio**10_000 + 1))


def test_a_tail_below_the_doubles_goes_on_to_decimals():
    assert close(solved(walk(3_000, 1, 2)).pmf(True), Fraction(1, 2**1_500 + 1))


def test_fractions_do_not_wrap_on_arrays():
    assert solved(walk(200, 1, 2), exact=True).pmf(True) == Fraction(1, 2**100 + 1)


def test_collecting_with_self_loops(no_lists):
    items = 10

    def moves(owned):
        return [(1, Outcome(0, 1) if (then := owned | 1 << item) == 2**items - 1 else then, 1) for item in range(items)]

    found = solved(explored(moves))
    waits = [Fraction(items, missing) for missing in range(1, items + 1)]
    assert close(found.mean(), sum(waits))
    assert close(found.var(), sum(wait * wait - wait for wait in waits))
    assert found.support() == (items, math.inf) and found.pmf(items - 1) == 0
    for draws in (items, 40, 400):
        terms = ((-1) ** k * math.comb(items, k) * Fraction(items - k, items) ** draws for k in range(items + 1))
        complete = sum(terms)
        assert close(found.cdf(draws), complete) and close(found.sf(draws), 1 - complete)


def test_a_row_that_underflows_is_not_taken_for_impossible():
    rows = {state: [(1, state + 1), (10**18, Outcome(0, 1), 1)] for state in range(20)} | {20: [(1, Outcome(0, 1), 3)]}
    found = solved(explored(rows.__getitem__))
    assert close(found.pmf(3), Fraction(1, 10**18 + 1) ** 20) and found.pmf(2) == 0


def test_native_policy_iteration_alone_finds_bold_play():
    """With unfavourable odds, staking all that is needed is best (Dubins and Savage, 1965)."""
    from trueodds.solve.native.policies import improved

    def moves(state):
        purse, stake = state
        if stake:
            return [
                (weight, {0: LOST, 8: WON}.get(then, (then, 0)))
                for weight, then in ((2, purse + stake), (3, purse - stake))
            ]
        stakes = tuple(range(1, min(purse, 8 - purse) + 1))
        return Decision("stake", stakes, (("purse", purse),)), [(purse, stake) for stake in stakes]

    chain = (walked := Walk(moves, start=(4, 0))).explore()
    gains = [0.0] * (chain.states + 1) + [float(end.value) for end in reversed(chain.ends)]
    found = improved(chain, gains, dict.fromkeys(chain.decisions, 0), [True] * chain.states, list(chain.decisions))
    assert [found[walked.ids[purse, 0]] + 1 for purse in (2, 4, 6)] == [2, 4, 2]


@pytest.mark.parametrize(
    "sides", [(3, 3, 3), (60, 60), (16, 16, 16), (2,) * 13], ids=["sparse", "plane", "cube", "mixing"]
)
def test_a_return_takes_as_many_steps_as_there_are_states(sides, no_lists):
    """On a torus (Kac, 1947). The larger ones fill in, and go to fronts or to iteration."""

    def moves(state):
        steps = [(axis, way) for axis, side in enumerate(sides) for way in {1, side - 1}]
        onward = [(*state[:axis], (state[axis] + way) % sides[axis], *state[axis + 1 :]) for axis, way in steps]
        return [(index + 1, target if any(target) else Outcome(0, 1), 1) for index, target in enumerate(onward)]

    from trueodds.solve.native.system import LargeSystem

    chain = explored(moves, start=(0,) * len(sides))
    system = LargeSystem(native.large_graph(chain))
    steps, flow = system.vector(), system.vector()
    steps[: chain.states] = flow[0] = 1
    assert close(system.forward(flow)[: chain.states].sum(), math.prod(sides))
    assert close(system.backward(steps)[0], math.prod(sides))


def test_a_long_elimination_looks_at_the_memory():
    def full():
        raise TooLargeError("No memory is left.")

    chain = explored(lambda corner: [(1, corner ^ 1 << axis or WON) for axis in range(10)])
    with pytest.raises(TooLargeError, match="No memory"):
        solved(replace(chain, check_memory=full)).pmf(True)


def test_a_hub_with_a_long_row(no_lists):
    spokes = 3_000

    def moves(state):
        if state == 0:
            return [(1, spoke, 1) for spoke in range(1, spokes + 1)]
        return [(2, 0), (1, state % spokes + 1), (1, Outcome(0, 1))]

    assert close(solved(explored(moves)).mean(), 3)


def test_many_small_chances_do_not_round_the_same_way():
    """Each is too small to move the first at all. The loss would pass 1e-9 with some tens of millions."""
    small, large = 200_000, 2**54
    targets = np.append(np.full(small + 1, ~0), ~1)
    weights = np.concatenate([[large], np.ones(small, np.int64), [large - small]])
    chain = Chain(np.array([0, small + 2]), targets, weights, np.array([2 * large]), [WON, LOST])
    found = solved(chain)
    assert found.pmf(True) / found.pmf(False) == pytest.approx((large + small) / (large - small), rel=1e-14)


def test_weights_beyond_a_word(no_lists):
    rows = {0: [(1, 1), (2**63, LOST)], 1: [(10**400, 0), (10**390, WON)]}
    chain = Walk(rows.__getitem__).explore()
    first, back = Fraction(1, 2**63 + 1), Fraction(10**10, 10**10 + 1)
    found = solved(replace(chain, targets=np.array(chain.targets)))
    assert close(found.pmf(True), first * (1 - back) / (1 - first * back))


def test_a_way_out_that_underflows():
    chain = Walk({0: [(10**322, 0), (1, WON), (2, LOST)]}.__getitem__).explore()
    assert close(solved(replace(chain, targets=np.array(chain.targets))).pmf(True), Fraction(1, 3))


def test_a_crash_is_reported_with_its_chance(no_lists):
    rows = {0: [(1, 1), (3, WON)], 1: [(1, 0), (1, Crash(ModelError("Boom.")))]}
    with pytest.raises(ModelError, match=r"1 in 7\)"):
        solved(explored(rows.__getitem__)).pmf(True)


def test_unexplored_states_are_unresolved(no_lists):
    chain = explored(lambda state: [(1, state + 1), (1, state + 2), (2, Outcome(state % 2))], limit=12)
    reach = [Fraction(1), Fraction(1, 4)]
    while len(reach) < 12:
        reach.append((reach[-1] + reach[-2]) / 4)
    assert close(solved(chain).unresolved, 1 - sum(reach) / 2)


@pytest.mark.parametrize(
    "lack",
    ["sys.modules['llvmlite'] = None", "import llvmlite.binding as llvm; llvm.check_jit_execution = lambda: open('')"],
    ids=["not installed", "not allowed"],
)
def test_doing_without_machine_code_costs_only_speed(lack, tmp_path):
    code = f"""
import sys
from random import randrange
{lack}
import trueodds
from trueodds.solve import plan
plan.EDGES_WORTH_KERNELS = 0

def dice():
    first = randrange(6)
    return first if trueodds.choose("keep", [True, False], first=first) else randrange(6)

play = trueodds.best(dice, exact=False)
print(play.value, trueodds.odds(dice, strategy=play, exact=False).pmf(5))"""
    (script := tmp_path / "dice.py").write_text(code)
    printed = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout
    assert list(map(float, printed.split())) == pytest.approx([13 / 4, 1 / 4])


@pytest.mark.parametrize("turn", [3, 4_999, 5_000, 5_001])
def test_one_way_back_in_a_chain_that_is_otherwise_in_order(turn, no_lists):
    """The first 5,000 states are looked at apart."""

    def moves(state):
        return (
            [(1, state - 1), (1, state + 1), (2, LOST)] if state == turn else [(1, state + 1 if state < 6_000 else WON)]
        )

    assert close(solved(explored(moves)).pmf(True), Fraction(1, 3))
