"""Games with cycles have no brute-force answer, so Storm gives one. Set TRUEODDS_MODELS for a longer run.

Storm solves two files: the game as trueodds exports it, and a chain that CPython found without the compiler.
"""

import math
import os
import random
from fractions import Fraction

import pytest
from export.looping import Game
from export.storm import Storm, worked_out

from trueodds import ModelError, best, export, odds
from trueodds.analysis.markov import MarkovModel
from trueodds.engine.unsupported import UnsupportedError
from trueodds.present.export.listing import drn_lines
from trueodds.present.export.properties import listing_of

WANTED = int(os.environ.get("TRUEODDS_MODELS", 0))
FIRST = random.randrange(10**9) if WANTED else 0
SEEDS = range(FIRST, FIRST + (math.ceil(WANTED / 4) or 3))
each_game = pytest.mark.parametrize("seed", SEEDS)
each_kind = pytest.mark.parametrize("endless", [False, True], ids=["ending", "endless"])


def on_each_engine(seed, check):
    """Compiling is most of the cost, so a short run does it once for each kind of game."""
    check("python")
    try:
        if WANTED or seed == FIRST:
            check("native")
    except UnsupportedError as error:
        # It leaves a game that locks up to the Python engine.
        assert "without drawing" in error.cause


def exported(game, engine):
    lines = export(game.model, of="result", engine=engine).lines("prism" if engine == "python" else "drn")
    return Storm("\n".join(lines) + "\n")


def by_cpython(game, strategy=None):
    listing = listing_of(MarkovModel(game.chain(strategy)))
    return Storm("\n".join([*listing.header(()), *drn_lines(listing)]) + "\n")


def facts(storm, endless):
    """The chance of a stall, the mean, and the chances of some outcomes, wherever the file has properties for them."""
    if not storm.properties:
        return {"never": 1}
    never = (storm["p_stuck"] if "p_stuck" in storm.properties else 0) if endless else 1 - storm["p_done"]
    found = {"never": never} | ({"mean": storm.mean()} if storm.means else {})
    if not any("counter" in meaning for meaning in storm.outcomes):
        return found | {int(meaning): chance for meaning, chance in storm.chances().items()}
    signs = [(name, sign) for name, sign in (("counter_up", 1), ("counter_down", -1)) if name in storm.rewards]
    if len(signs) == 1:
        found |= {value: _chance_with_counter(storm, value, *signs[0]) for value in range(-3, 5)}
    return found


def _chance_with_counter(storm, value, reward, sign):
    chance = 0
    for meaning, label in storm.outcomes.items():
        start, after_one = (worked_out(meaning, lambda _, total=total: total) for total in (0, sign))
        if start == after_one:
            chance += storm[label] * (start == value)
        elif (steps := Fraction(value - start, after_one - start)) >= 0 and steps.denominator == 1:
            chance += storm.ask(f'P=? [ F{{"{reward}"}}<={steps} "{label}" ]')
            chance -= storm.ask(f'P=? [ F{{"{reward}"}}<={steps - 1} "{label}" ]') if steps else 0
    return chance


def ours(found, wanted):
    return {key: found.never if key == "never" else found.mean() if key == "mean" else found.pmf(key) for key in wanted}


@each_kind
@each_game
def test_odds(seed, endless):
    game = Game(seed, endless, deciding=False)
    print(game.source)
    reference = by_cpython(game)
    expected = facts(reference, endless)
    in_floats = ours(odds(game.model, exact=False), expected)

    def check(engine):
        found = odds(game.model, engine=engine, exact=True)
        exact = ours(found, expected)
        assert exact == reference.about(expected)
        assert in_floats == pytest.approx(exact, rel=1e-9, abs=1e-30)
        storm = exported(game, engine)
        from_file = facts(storm, endless)
        assert ours(found, from_file) == storm.about(from_file)
        assert ("mean" in from_file) == ("mean" in expected) == (found.never == 0)

    on_each_engine(seed, check)


@each_kind
@each_game
def test_best_play(seed, endless):
    game = Game(seed, endless, deciding=True)
    print(game.source)
    goal, pick, title = ("max", max, "highest mean") if game.aims_high else ("min", min, "lowest mean")
    tables = [by_cpython(game, table) for table in game.tables()]
    means = [storm.mean() for storm in tables if storm.means]
    about = min(tables, key=lambda storm: storm.is_exact).about
    try:
        in_floats = best(game.model, goal=goal, exact=False).value
    except ModelError as error:
        # A cycle that gains is a table that never ends.
        assert len(means) < len(tables) if "unbounded" in error.cause else not means
        return

    def check(engine):
        strategy = best(game.model, goal=goal, engine=engine, exact=True)
        assert strategy.optimal
        assert strategy.value == about(pick(means))
        assert in_floats == pytest.approx(strategy.value, rel=1e-9)
        followed = by_cpython(game, strategy)
        assert strategy.value == followed.about(followed.mean())
        storm = exported(game, engine)
        if title in storm.means and "may never end" not in storm.text:
            optimum = storm.mean(title)
            is_bound = "only a bound" in storm.text
            assert (pick(optimum, strategy.value) if is_bound else strategy.value) == storm.about(optimum)

    on_each_engine(seed, check)
