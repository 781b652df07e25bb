"""What users' commands, logs, saved strategies and copies rely on. Add to it freely, but remove and change nothing."""

import ast
import inspect
import random
import runpy
import zlib
from contextlib import redirect_stdout
from io import StringIO
from itertools import islice

import pytest

import trueodds
from trueodds import odds, playing
from trueodds.games import BUILT_INS, checks
from trueodds.games.copies import source_of
from trueodds.games.fruit.board import boards_that_fit
from trueodds.scripts import load
from trueodds.scripts.syntax import bound_names

SPIN = (
    "bets=None, rigged=True, board=None, double_triple=True, bonus=True, mash=40, whole_presses=True, limit=30, "
    "group_bases=(20, 10), limit_reel=True, limit_double=True, cherry_only_triple=False, cherries_pass=False, "
    "top_multiplier_barred=False, multiplier_held=False"
)
CHEATS = "cheats=0, cheat_symbols=None"
HI_LO = "threshold=42, max_wins=6, cards=False, card_memory=4"
PARAMETERS = {
    "chomp-race": "multiplier=32, threshold=None, cake=6, big=0, little=0",
    "sweet-surprise": "coins=21, multiplier=None, threshold=None, big_multiplier=2",
    **dict.fromkeys(("game-guy-roulette", "lucky-7", "magic-boxes", "game-guy"), "coins=21"),
    "dampe": "method='reset', wallet=None, wallet_cap=99, dig_seconds=None",
    "dampe-run": "before=600, dig_seconds=10, after=900, spread=60, clean=0.2, record=1620, cap=None",
    "fruit-spin": f"{SPIN}, {CHEATS}",
    "fruit-hi-lo": f"winnings=10, credits=100, hold=150, rigged=True, {HI_LO}, "
    "queued_wins=0, queued_loss=False, frozen_card=None",
    "fruit-machine": f"{SPIN}, refill=0.6, {HI_LO}",
    "fruit-session": "credits=100, spins=100, target=None, rebet=False, hold=None, controls=False, "
    f"{SPIN}, refill=0.6, {CHEATS}, {HI_LO}",
    "drop": "rate=0.01",
    "drops": "rate=0.01, tries=100",
    "pity": "rate=0.006, ramp=0.06, ramp_from=74, hard_cap=90, featured=0.5, guarantee=True, copies=1, pity=0, "
    "guaranteed=False",
    "collect": "items=None, weights=None, owned=0, out_of=None",
}
#: In order, since commands take the first unless told. The other games have a plain outcome.
FIELDS = {
    "dampe": "digs rupees seconds found",
    "dampe-run": "seconds attempts",
    "fruit-spin": "won stake symbol space base double_triple bonus",
    "fruit-machine": "won stake symbol space base double_triple bonus hi_lo",
    "fruit-session": "credits spins ruined reached_target",
}
#: Each decision's name, options, and what it sees.
GAME_GUY = {
    "sweet-surprise": {("bet", ("big", "little"), ("multiplier",))},
    "game-guy-roulette": {("sector", (2, 4, 8, 16, 32, 64), ())},
    "lucky-7": {("second_die", ("stay", "roll"), ("guy", "player"))},
    "magic-boxes": {("box", ("left", "right"), ()), ("another_round", ("stop", "go"), ("multiplier",))},
}
DECISIONS = {
    **GAME_GUY,
    "dampe-run": {("move", ("dig", "reset"), ("digs",))},
    "game-guy": set().union(*GAME_GUY.values()),
    **{
        f"fruit-{game}": {("guess", ("big", "small", "collect"), ("winnings",))}
        for game in ("hi-lo", "machine", "session")
    },
}


def played(model):
    """The outcomes of some seeded games, and the decisions met in them."""
    met, runs = set(), 3 if model.__name__ == "fruit_session" else 100

    def first_option(name, options, seen):
        met.add((name, options, tuple(seen)))
        return options[0]

    random.seed(1)
    with playing(first_option), redirect_stdout(StringIO()):
        games = model() if inspect.isgeneratorfunction(model) else (model() for _ in range(runs))
        return list(islice(games, runs)), met


def test_every_game_is_pinned():
    assert set(BUILT_INS) == set(PARAMETERS)


@pytest.mark.parametrize("game", PARAMETERS)
def test_parameters_fields_and_decisions(game):
    words = ast.parse(f"game({PARAMETERS[game]})", mode="eval").body.keywords
    declared = {name: one.default for name, one in inspect.signature(BUILT_INS[game]).parameters.items()}
    assert declared == {word.arg: ast.literal_eval(word.value) for word in words}
    outcomes, met = played(BUILT_INS[game])
    assert " ".join(getattr(outcomes[0], "_fields", ())) == FIELDS.get(game, "")
    assert met == DECISIONS.get(game, set())


def test_outcomes_that_are_words():
    assert set(played(BUILT_INS["chomp-race"])[0]) == {"big", "little"}
    symbols = {"bar", "seven", "star", "melon", "bell", "lime", "orange", "apple", "cherry", "coin", "once more"}
    assert {symbol for symbol, _ in boards_that_fit()[0]} == symbols


def test_each_boards_number_stays():
    assert zlib.crc32(repr(boards_that_fit()).encode()) == 0xB6590490


def test_the_checks_that_copies_import():
    assert {name: " ".join(inspect.signature(getattr(checks, name)).parameters) for name in checks.__all__} == {
        **dict.fromkeys(("amount", "chance", "switch"), "name value"),
        "one_of": "name value options",
        "whole": "name value low high",
    }


@pytest.mark.parametrize("game", BUILT_INS)
def test_a_copy_plays_the_same_and_imports_only_what_is_public(game, tmp_path):
    (path := tmp_path / "mine.py").write_text(text := source_of(game), encoding="utf-8")
    assert played(runpy.run_path(str(path))[game.replace("-", "_")]) == played(BUILT_INS[game])
    public = {"trueodds": trueodds.__all__, "trueodds.games.checks": checks.__all__}
    body = ast.parse(text).body
    for line in body:
        if isinstance(line, ast.ImportFrom) and line.module.startswith("trueodds"):
            assert {alias.name for alias in line.names} <= set(public[line.module])
    defined = [name for line in body if not isinstance(line, ast.ImportFrom) for name in bound_names([line])]
    assert len(defined) == len(set(defined))


def test_an_edit_to_a_copy_reaches_the_shared_rules(tmp_path):
    (path := tmp_path / "mine.py").write_text(source_of("magic-boxes").replace("= 999", "= 50"), encoding="utf-8")
    assert odds(load(path).model, strategy={"box": "left", "another_round": "go"}).mean() == 50 / 8
