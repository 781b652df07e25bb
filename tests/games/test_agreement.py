"""Each built-in's exact odds against its function run under plain CPython."""

import random
from collections import Counter
from itertools import islice
from unittest.mock import patch

import pytest
from games.every_path import every_path

from trueodds import odds, playing
from trueodds.games import BUILT_INS

GAME_GUY = {"bet": "little", "sector": 16, "second_die": "roll", "box": "left", "another_round": "go"}
GUESSES = {"top_multiplier_barred": True, "multiplier_held": True, "cherries_pass": True}


def double_small_wins(name, options, seen):
    return "big" if seen["winnings"] < 5 else "collect"


PATH_BY_PATH = [
    ("chomp-race", {"multiplier": 16, "big": 2, "little": 3}, None),
    ("game-guy-roulette", {"coins": 100}, GAME_GUY),
    ("lucky-7", {}, GAME_GUY),
    ("magic-boxes", {"coins": 200}, GAME_GUY),
    ("dampe", {"method": "intended", "wallet": 20, "wallet_cap": 20, "dig_seconds": 12.5}, None),
    ("fruit-spin", {}, None),
    ("fruit-spin", {"rigged": False, "bets": {"bar": 3, "lime": 20}}, None),
    ("fruit-spin", {"limit": 25, **GUESSES}, None),
    ("fruit-spin", {"cheats": 0b1000100}, None),
    ("fruit-hi-lo", {"max_wins": 4}, {"guess": "big"}),
    ("fruit-hi-lo", {"max_wins": 2, "cards": True}, {"guess": "small"}),
    ("fruit-hi-lo", {"max_wins": 3, "rigged": False}, {"guess": "small"}),
    ("fruit-session", {"spins": 2, "credits": 3, "bets": {"cherry": 2}, "double_triple": False}, double_small_wins),
    ("drops", {"rate": 0.3, "tries": 6}, None),
    ("pity", {"rate": 0.1, "ramp": 0.25, "ramp_from": 2, "hard_cap": 4, "copies": 2, "pity": 1}, None),
]

SAMPLED = [
    ("sweet-surprise", {}, GAME_GUY, None),
    ("game-guy", {}, GAME_GUY, None),
    ("dampe", {}, None, "digs"),
    ("dampe", {"method": "intended"}, None, "rupees"),
    ("dampe-run", {"cap": 4, "clean": 0.9}, {"move": "dig"}, "attempts"),
    ("drop", {"rate": 0.2}, None, None),
    ("collect", {"items": [3, 2], "weights": [2, 1], "owned": [1, 0], "out_of": 10}, None, None),
    ("fruit-machine", {"rigged": False}, {"guess": "big"}, "won"),
    ("fruit-machine", {"refill": 1, "bets": {"apple": 1}, "max_wins": 1}, {"guess": "big"}, "won"),
]


def test_every_built_in_is_covered():
    assert {case[0] for case in PATH_BY_PATH + SAMPLED} == set(BUILT_INS)


@pytest.mark.parametrize(("game", "params", "strategy"), PATH_BY_PATH)
def test_path_by_path(game, params, strategy):
    assert dict(odds(game, params, strategy=strategy, exact=True).items()) == every_path(game, params, strategy)


@pytest.mark.parametrize(("game", "params", "strategy", "field"), SAMPLED)
def test_by_sampling(game, params, strategy, field):
    """For games with too many paths. The largest gap between the two cumulative curves is Kolmogorov's statistic."""
    runs, model = 3000, BUILT_INS[game]
    random.seed(1)
    with playing(strategy or {}), patch("builtins.print", lambda *_: None):
        outcomes = model(**params) if game == "fruit-machine" else (model(**params) for _ in range(runs))
        counts = Counter(getattr(outcome, field) if field else outcome for outcome in islice(outcomes, runs))

    exact, so_far = odds(game, params, of=field, strategy=strategy, exact=False), 0
    for value in sorted(counts):
        so_far += counts[value]
        assert exact.pmf(value) > 0
        assert so_far / runs == pytest.approx(exact.cdf(value), abs=1.95 / runs**0.5)
