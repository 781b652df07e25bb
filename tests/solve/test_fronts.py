"""Cycles whose rows fill in, against closed forms and against fractions."""

import random
from fractions import Fraction
from importlib import import_module
from pkgutil import iter_modules

import numpy as np
import pytest
from cli.running import run
from solve.chains import Walk
from solve.test_native import close, explored, in_arrays, random_rows, solved

from trueodds.chain import Outcome
from trueodds.solve import native, plan
from trueodds.solve.kernels import calling
from trueodds.solve.native import elimination, fronts, ordering, policies, walk
from trueodds.solve.native.system import LargeSystem
from trueodds.solve.walk import LongWalkError

COUNT = Outcome(0, 1)


@pytest.fixture(autouse=True)
def every_array_is_large(monkeypatch):
    monkeypatch.setattr(plan, "ARRAY_EDGES_WORTH_KERNELS", 0)
    monkeypatch.setattr(plan, "MOST_STATES_FOR_PYTHON_TABLES", 0)


def board(width, height, start, ending, weights=(1, 1, 1, 1)):
    def moves(state):
        x, y = state
        onward = (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)
        return [
            (weight, (a, b) if 0 < a <= width and 0 < b <= height else ending(a), 1)
            for weight, (a, b) in zip(weights, onward, strict=True)
        ]

    return explored(moves, start=start)


def by_sines(gains, start):
    """The expected sum of gains until a fair walk leaves the board. Its eigenvectors are products of sines."""
    angles = [np.pi * np.arange(1, side + 1) / (side + 1) for side in gains.shape]
    across, up = (np.sin(np.outer(np.arange(1, len(it) + 1), it)) * np.sqrt(2 / (len(it) + 1)) for it in angles)
    gaps = np.add.outer(*(np.sin(it / 2) ** 2 for it in angles))
    return across[start[0] - 1] @ (across.T @ gains @ up / gaps) @ up[start[1] - 1]


def test_a_walk_on_a_board():
    width, height, start = 130, 100, (40, 70)
    assert close(solved(board(width, height, start, lambda _: COUNT)).mean(), by_sines(np.ones((width, height)), start))
    west = np.zeros((width, height))
    west[0] = 1 / 4
    assert close(solved(board(width, height, start, lambda x: Outcome(x == 0))).pmf(True), by_sines(west, start))


def test_optimising_changes_no_digit(monkeypatch):
    chain, found = board(50, 50, (20, 20), lambda _: COUNT, weights=(3, 4, 5, 7)), set()
    plain = fronts._go_on.__wrapped__
    for is_optimised in (False, True):
        monkeypatch.setattr(plan, "optimises_kernel", lambda _, answer=is_optimised: answer)
        monkeypatch.setattr(fronts, "_go_on", calling.vectorised_kernel(plain))
        found.add(solved(chain).mean())
    assert len(found) == 1


def test_a_far_tail_keeps_its_digits():
    """Round a cylinder, the way along it is a gambler's ruin."""

    def moves(state):
        x, y = state
        along = [(weight, (a, y) if 0 < a < 120 else Outcome(a > 0)) for weight, a in ((1, x + 1), (100, x - 1))]
        return [*along, (30, (x, (y + 1) % 50)), (7, (x, (y - 1) % 50))]

    found = solved(explored(moves, start=(10, 0))).pmf(True)
    assert type(found) is float and close(found, Fraction(100**10 - 1, 100**120 - 1))


def test_a_table_that_is_out_of_reach_is_refused_and_the_mean_is_not(monkeypatch):
    monkeypatch.setattr(plan, "TRIAL_OF_NATIVE_TABLE", 1e3)
    monkeypatch.setattr(walk, "_MICROSECONDS_AN_EDGE", 50)
    monkeypatch.setattr(walk, "_WORK_A_CALL", 200)
    found = solved(board(60, 60, (30, 30), lambda _: COUNT))
    with pytest.raises(LongWalkError):
        found.ppf(0.99)
    assert close(found.mean(), by_sines(np.ones((60, 60)), (30, 30))) and close(found.cdf(30), Fraction(2, 4**30))


def test_the_command_gives_the_mean_without_a_table_that_is_out_of_reach(tmp_path):
    """A fair walk from the middle of a line takes the square of the distance to either end."""
    (script := tmp_path / "line.py").write_text("""
from random import choice
def line():
    place = steps = 0
    while abs(place) < 3000:
        place += choice([-1, 1])
        steps += 1
    return steps""")
    shown = run("odds", f"{script}:line", "--float").words
    assert "9,000,000" in shown and "too long for a table" in shown and "median" not in shown


class Strict(np.ndarray):
    """Refuses the indices that machine code would not notice."""

    def _check(self, key):
        for index, length in zip(key if isinstance(key, tuple) else (key,), self.shape, strict=False):
            if not isinstance(index, slice):
                assert 0 <= index < length
            else:
                assert 0 <= (index.start or 0) <= length and 0 <= (index.stop or 0) <= length

    def __getitem__(self, key):
        self._check(key)
        item = super().__getitem__(key)
        return item.item() if isinstance(item, np.generic) else item

    def __setitem__(self, key, value):
        self._check(key)
        super().__setitem__(key, value)

    def __iter__(self):
        return (self[index] for index in range(len(self)))


def strictly(value):
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(strictly, value))
    return value.view(Strict) if isinstance(value, np.ndarray) else value


@pytest.fixture
def under_cpython(monkeypatch):
    """Every kernel runs as the Python function that it is."""
    compiled = calling.kernel(strictly).__code__
    for module in [import_module(f"{native.__name__}.{it.name}") for it in iter_modules(native.__path__)]:
        for name, value in list(vars(module).items()):
            if getattr(value, "__code__", None) is compiled:
                monkeypatch.setattr(module, name, lambda *given, plain=value.__wrapped__: plain(*strictly(given)))


def tangle(seed):
    """Rings with one-way chords, twins, and at times a hub."""
    chance = random.Random(seed)
    size, chords, has_hub = chance.randint(2, 60), chance.choice([0, 1, 3]), seed % 3 == 0
    rows = {}
    for state in range(size):
        targets = [(state + 1) % size, *chance.choices(range(size), k=chance.randint(0, chords))]
        targets += (
            [state ^ 1] * (state ^ 1 < size) + [0] * has_hub + [COUNT] * (state == 1) + [Outcome(2, 1)] * (state == 9)
        )
        rows[state] = [(chance.randint(1, 9), target, chance.randint(0, 2)) for target in targets]
    return Walk(rows.__getitem__).explore()


@pytest.mark.parametrize("seed", range(48))
def test_fronts_agree_with_fractions(seed, monkeypatch, request):
    monkeypatch.setattr(plan, "CROWDED_FOR_FRONTS", [0, 0, 4, 12][seed // 2 % 4])
    monkeypatch.setattr(plan, "WORTH_FRONTS", 0)
    if seed % 2:
        request.getfixturevalue("under_cpython")
        monkeypatch.setattr(fronts, "_PANEL", [1, 6, 32][seed // 8 % 3])
        monkeypatch.setattr(fronts, "_WORK_PER_CALL", 1)
    monkeypatch.setattr(ordering, "_HUB", 2)
    lossy = Walk(random_rows(seed, [COUNT, Outcome(None, kept=False)], (0, 1, 2))).explore()
    for chain in (tangle(seed), *[lossy] * any(end.kept for end in lossy.ends)):
        found, exact = solved(in_arrays(chain)), solved(chain, exact=True)
        assert close(found.mean(), exact.mean()) and close(found.sf(6), exact.sf(6))


def test_best_play_keeps_within_its_arrays(under_cpython):
    from solve.test_native import test_native_policy_iteration_alone_finds_bold_play as bold_play

    bold_play()
    chain = explored({0: [(1, 1), (1, 0)], 1: [(1, 0), (1, COUNT)]}.__getitem__)
    assert policies.ways_out(policies.Graph.of(chain)).tolist() == [0, 3]


@pytest.mark.parametrize("method", ["iteration", "slow fronts", "sparse", "patient iteration"])
def test_where_fronts_are_not_quick(method, monkeypatch):
    """A return on a torus takes as many steps as there are states (Kac, 1947)."""
    from trueodds.solve import iteration

    monkeypatch.setattr(plan, "work_for_quick_fronts", lambda _: 0)
    if method != "iteration":
        monkeypatch.setattr(iteration, "_TRIAL_STEPS", 1)
    if method in ("sparse", "patient iteration"):
        monkeypatch.setattr(plan, "MOST_WORK_FOR_FRONTS", 0)
    if method == "patient iteration":
        monkeypatch.setattr(elimination, "_MOST_FILL", 20_000)
    chain = explored(lambda corner: [(axis + 1, corner ^ 1 << axis or COUNT, 1) for axis in range(10)])
    system = LargeSystem(native.large_graph(chain))
    steps = system.vector()
    steps[: chain.states] = 1
    assert close(system.backward(steps)[0], 2**10)
    assert bool(system._elimination.remainders) == method.endswith("iteration")
