"""The language's own models, judged by brute force. Set TRUEODDS_MODELS for more random ones."""

import os
import random
from contextlib import suppress

import pytest
from language.models import MODELS
from language.oracle import CRASH, TooManyPathsError, brute_force
from language.random_models import Writer, load
from native.both import assert_same_games, native_chances

from trueodds import ModelError, fresh, odds
from trueodds.engine.unsupported import UnsupportedError

MUST_COMPILE = {"loops_with_else_and_continue", "tallies_that_stop_counting", "wide_draws"}


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.__name__)
def test_a_model_is_right_or_refused_with_its_line(model):
    try:
        assert native_chances(model) == brute_force(model)
        assert_same_games(model, runs=50, all_native=False)
    except UnsupportedError as objection:
        assert model.__name__ not in MUST_COMPILE
        assert objection.span.file.endswith("models.py")


@pytest.mark.parametrize("number", range(int(os.environ.get("TRUEODDS_MODELS", "6"))))
def test_random_models_agree_with_cpython(number):
    model, reset = load(Writer(random.Random(number)).source())
    with suppress(TooManyPathsError, UnsupportedError):
        expected = brute_force(model, most_paths=2_000, before_each=reset)
        reset()
        if CRASH in expected:
            with pytest.raises(ModelError, match="crashes"):
                odds(fresh(model), engine="native").items()
        else:
            assert native_chances(fresh(model)) == expected
            assert_same_games(fresh(model), runs=50, all_native=False)
