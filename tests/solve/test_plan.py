"""The choices between methods, at the sizes that the manual gives."""

from importlib import import_module

import numpy as np
import pytest

from trueodds.chain import Chain, Outcome
from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, WIDE


def one_draw(edges, held_as):
    return Chain([0, edges], held_as([-1] * edges), [1] * edges, [edges], [Outcome(0)])


@pytest.mark.parametrize(("least", "held_as"), [(150_000, list), (40_000, np.array)])
def test_machine_code_starts_at_the_same_size_once_it_is_loaded(least, held_as):
    import_module("trueodds.solve.native.graph")
    assert [plan.solves_natively(one_draw(edges, held_as)) for edges in (least - 1, least)] == [False, True]
    fifths = [one_draw(edges, held_as) for edges in (least // 5 - 1, least // 5)]
    assert [plan.solves_natively(chain, best_play=True) for chain in fifths] == [False, True]


@pytest.mark.parametrize(
    ("edges", "exact", "kinds"),
    [
        (150_000, None, ["exact", "double", "wide"]),
        (150_001, None, ["double", "wide"]),
        (150_001, True, ["exact"]),
        (1, False, ["double", "wide"]),
    ],
)
def test_fractions_come_first_if_asked_for_or_quick(edges, exact, kinds):
    assert [arithmetic.kind for arithmetic in plan.arithmetics(edges, exact)] == kinds


def test_a_core_gets_the_method_for_its_size_and_arithmetic():
    fractions = plan.rationals(0, quick=False)
    assert [plan.core_method(states, fractions) for states in (1_500, 1_501)] == ["lifting", None]
    assert [plan.core_method(states, DOUBLE) for states in (4_000, 4_001)] == ["dense", "iteration"]
    assert plan.core_method(10, WIDE) is None
