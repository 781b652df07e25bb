import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from random import randint

import pytest

from trueodds import InputError, ModelError, odds, simulate, sweep


@pytest.fixture
def higher():
    """No worker can import it, as with a function in a script or a notebook."""

    def higher(sides=6, dice=2):
        return max(randint(1, sides) for _ in range(dice))

    return higher


@pytest.fixture(scope="module", params=["threads", "processes"])
def executor(request):
    spawning = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(3) if request.param == "threads" else ProcessPoolExecutor(2, spawning) as pool:
        yield pool


def test_a_sweep_gives_every_combination_in_order(executor, higher):
    values = {"sides": [4, 6], "dice": range(1, 3)}
    expected = [({"sides": sides, "dice": dice}, Fraction(1, sides**dice)) for sides in (4, 6) for dice in (1, 2)]
    for where in (None, executor):
        assert sweep(lambda params: odds(higher, params).pmf(1), values, executor=where) == expected


def test_an_error_names_its_setting_and_its_line(executor, higher):
    with pytest.raises(ModelError, match=r"(?s)^With sides=0: .*randint\(1, sides\)"):
        sweep(lambda params: odds(higher, params).mean(), {"sides": [6, 0, 4]}, executor=executor)


def test_one_seed_gives_one_sample_on_any_executor(executor, higher):
    alone, shared = (
        simulate(higher, runs=50_000, seed=3, engine="python", workers=1, executor=where) for where in (None, executor)
    )
    assert shared.counts == alone.counts and shared.pmf(6) == pytest.approx(11 / 36, abs=0.01)


@pytest.mark.parametrize("values", [{"sides": 6}, {"sides": "46"}, [4, 6]])
def test_values_that_are_not_lists_are_refused(values):
    with pytest.raises(InputError):
        sweep(lambda params: 0, values)
