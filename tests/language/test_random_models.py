"""Set TRUEODDS_MODELS for a longer run, with new models each time."""

import os

import pytest
from hypothesis import HealthCheck, assume, given, note, settings
from hypothesis import strategies as st
from language.exact import chances
from language.oracle import CRASH, TooManyPathsError, brute_force
from language.random_models import Writer, load

from trueodds import fresh
from trueodds.language.compiler import PASSES

WANTED = os.environ.get("TRUEODDS_MODELS")


@settings(
    max_examples=int(WANTED or 40), derandomize=not WANTED, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.randoms(use_true_random=True), st.sets(st.sampled_from(sorted(PASSES))))
def test_random_models_agree_with_cpython(dice, switched_off):
    source = Writer(dice).source()
    note(source)
    model, reset = load(source)
    try:
        expected = brute_force(model, most_paths=2_000, before_each=reset)
    except TooManyPathsError:
        assume(False)
    reset()
    expected = CRASH if CRASH in expected else expected
    assert chances(fresh(model)) == expected
    in_floats = chances(fresh(model), PASSES - switched_off, exact=False)
    assert in_floats == (expected if expected == CRASH else pytest.approx(expected, rel=1e-9))
