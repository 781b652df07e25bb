"""Each answer is checked against the function's own games. A wrong pass is planted to see that it is caught."""

import logging
import random
import secrets
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import count
from random import randrange

import numpy as np
import pytest
from cli.running import run

from trueodds import Console, ModelError, best, burn, choose, fresh, odds, repeated, sweep
from trueodds.crosscheck.games import Games
from trueodds.language.compiler import Compiler
from trueodds.program.graph import blocks_from, instructions
from trueodds.program.ir import Const

MARK = 41


@pytest.fixture(autouse=True)
def rounds(monkeypatch):
    """Turns the check on, and lists each round's games."""
    monkeypatch.setenv("TRUEODDS_CROSS_CHECK", "1")
    played, play = [], Games.play
    monkeypatch.setattr(Games, "play", lambda games, *args: played.append(games) or play(games, *args))
    return played


@pytest.fixture
def plant(monkeypatch):
    """Makes the compiler put 90 wherever a model says 41: as a pass would, or even with the passes off."""

    def planted(*, always=False):
        attempt = Compiler._attempt

        def wrongly(compiler):
            program = attempt(compiler)
            for step in instructions(blocks_from(program.entry)) if always or compiler.options.passes else ():
                marked = [isinstance(it, Const) and type(it.value) is int and it.value == MARK for it in step.args]
                step.args = tuple(Const(90) if is_it else it for it, is_it in zip(step.args, marked, strict=True))
            return program

        monkeypatch.setattr(Compiler, "_attempt", wrongly)

    return planted


def hit():
    return randrange(100) < MARK


def rare_prize():
    return MARK if randrange(40) == 0 else 0


def hits_in_three():
    return sum(hit() for _ in range(3))


def large_steps():
    gold = 0
    for _ in range(3):
        gold += 1_000_003 if hit() else 7
    return gold


def spins():
    while True:
        yield hit()


def gamble():
    return randrange(100) >= MARK if choose("move", ["safe", "bold"]) == "bold" else randrange(2)


PITY = 0


def pull():
    global PITY
    PITY += 1
    if PITY == 2 or hit():
        PITY = 0
        return True
    return False


CHANCE = Fraction(MARK, 100)
QUESTIONS = {
    "chance": (lambda: odds(hit).pmf(True), CHANCE),
    "table": (lambda: dict(odds(hit).items())[True], CHANCE),
    "impossible outcome": (lambda: odds(rare_prize).pmf(MARK), Fraction(1, 40)),
    "counter": (lambda: odds(hits_in_three).mean(), 3 * CHANCE),
    "counter with no table": (lambda: odds(large_steps).mean(), 21 + 3 * CHANCE * 999_996),
    "field": (lambda: odds(lambda: {"won": hit(), "other": randrange(3)}, of="won").pmf(True), CHANCE),
    "condition": (lambda: odds(lambda: (hit(), randrange(2))).given("result[1]").pmf((True, 1)), CHANCE),
    "total": (lambda: odds(hit, repeat=3).mean(), 3 * CHANCE),
    "fresh": (lambda: odds(fresh(pull)).pmf(True), CHANCE),
    "repeated": (lambda: odds(repeated(pull)).pmf(True), 1 / (2 - CHANCE)),
    "endless": (lambda: odds(spins).pmf(True), CHANCE),
    "strategy": (lambda: odds(gamble, strategy={"move": "bold"}).mean(), 1 - CHANCE),
    "an option that seems worse": (lambda: best(gamble).value, 1 - CHANCE),
    "an option that seems better": (lambda: best(gamble, goal="min").value, Fraction(1, 2)),
    "numpy": (lambda: odds(lambda: np.random.randint(100) < MARK).pmf(True), CHANCE),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_wrong_pass_is_caught_and_left_out(name, plant, monkeypatch):
    ask, true = QUESTIONS[name]
    assert ask() == true
    plant()
    assert ask() == true
    monkeypatch.setenv("TRUEODDS_CROSS_CHECK", "0")
    assert ask() != true


@pytest.mark.parametrize("name", ["chance", "impossible outcome", "an option that seems worse"])
def test_a_fault_that_stays_is_refused_as_ours(name, plant):
    plant(always=True)
    with pytest.raises(ModelError, match="bug in trueodds") as refusal:
        QUESTIONS[name][0]()
    assert refusal.value.span.file == __file__


def test_a_refused_distribution_never_answers(plant):
    plant(always=True)
    found = odds(hit)
    for ask in (found.mean, found.support, found.records, found.mean):
        with pytest.raises(ModelError, match="bug in trueodds"):
            ask()


def test_a_second_try_that_is_too_large_is_refused_as_ours(plant):
    def digs():
        return next(dig for dig in count(1) if hit())

    plant()
    with pytest.raises(ModelError, match=r"(?s)bug in trueodds.*without the reductions failed"):
        odds(digs, max_states=200).mean()


def test_a_hidden_crash_comes_out(plant):
    plant()
    with pytest.raises(ModelError, match="crashes with ZeroDivisionError"):
        odds(lambda: 1 // (randrange(40, 43) - MARK)).mean()


def test_under_a_console(plant):
    def model():
        burn(2)
        return hit()

    console = Console.lcg(21, 1, 100, scaling="modulo")
    assert odds(model, console=console).pmf(True) == CHANCE
    plant()
    with pytest.raises(ModelError, match="bug in trueodds"):
        odds(model, console=console).pmf(True)


def chance_of_hit(params):
    return odds(lambda more: randrange(100 + more) < MARK, params).pmf(True)


def test_a_sweep_is_checked_once(rounds):
    sweep(chance_of_hit, {"more": range(4)})
    assert len(set(rounds)) == 1
    with ThreadPoolExecutor(2) as pool:
        sweep(chance_of_hit, {"more": range(4)}, executor=pool)
    assert len(set(rounds)) == 2


def test_a_doubt_in_a_sweep_has_every_setting_checked(plant):
    plant()
    with ThreadPoolExecutor(2) as pool:
        for executor in (None, pool):
            found = sweep(chance_of_hit, {"more": range(3)}, executor=executor)
            assert [chance for _, chance in found] == [Fraction(MARK, 100 + more) for more in range(3)]


def swept(more=0):
    return randrange(100 + more) < MARK


@pytest.mark.parametrize("verb", ["odds", "table", "best"])
def test_the_verbs_are_checked(verb, plant):
    plant()
    assert "41%" in run(verb, f"{__file__}:swept").out


def test_a_sweep_on_the_command_line_is_checked_once(rounds):
    assert run("odds", f"{__file__}:swept", "more=0..5").status == 0
    assert len(set(rounds)) == 1


def test_each_side_of_a_comparison_is_checked(plant, tmp_path):
    for name, mark in (("a", 40), ("b", MARK)):
        text = f"from random import *\ndef mark():\n    return {mark}\ndef hit():\n    return randrange(100) < mark()"
        (tmp_path / f"{name}.py").write_text(text)
    plant()
    shown = run("compare", tmp_path / "a.py", "vs", tmp_path / "b.py").words
    assert "41%" in shown and "90%" not in shown


def stuck():
    while True: pass  # noqa: E701  # fmt: skip


def stuck_and_deaf():
    while True:
        try:  # noqa: SIM105
            stuck()
        except:  # noqa: E722
            pass


@pytest.mark.parametrize("loop", [stuck, stuck_and_deaf])
def test_a_game_that_never_ends_is_given_up(loop):
    tracer = sys.gettrace()
    assert odds(lambda: loop() if randrange(2) else 1).never == Fraction(1, 2)
    assert sys.gettrace() is tracer


def test_a_game_too_long_to_play_is_given_up(rounds):
    assert odds(lambda: next(dig for dig in count(1) if randrange(10**12) == 0)).mean() == 10**12
    assert [games.rounds for games in rounds] == [[0]]


# No other test gives this seed to the global generator, which would make twins of the two.
GENERATOR, NUMPYS, DIARY, LOG = random.Random(7919), np.random.default_rng(1), [], logging.getLogger(__name__)


def test_nothing_of_the_users_is_touched(rounds, capsys, caplog):
    def model():
        import random as again

        DIARY.append("played")
        print("played")
        LOG.warning("played")
        logging.warning("played")
        time.sleep(100)
        pythons = GENERATOR.randrange(2) + again.randrange(2) + random.Random().randrange(2) + secrets.randbelow(2)
        return pythons + NUMPYS.integers(2) + np.random.randint(2) + choose("bonus", [0])

    def strategy(name, options, seen):
        return options[0]

    def states():
        return random.getstate(), GENERATOR.getstate(), NUMPYS.bit_generator.state, np.random.get_state()[1].tobytes()

    before = states()
    assert odds(model, strategy=strategy).mean() == 3
    assert (states(), DIARY, capsys.readouterr(), caplog.records) == (before, [], ("", ""), [])
    [games] = set(rounds)
    assert len(games.met) > 2


def seconds():
    total = 0.0
    while randrange(8):
        total += 0.25
    return total


def walk():
    place = 0
    while randrange(8):
        place += random.choice((-1, 1))
    return place


def wander():
    place = 0
    while randrange(4):
        place = 2 * place + randrange(2)
    return place % 3 == 0 and place > 100


def deep():
    def dig(left):
        return left and dig(left - 1) + 1

    return dig(2_000) + randrange(2)


def spells():
    def fire():
        return randrange(6)

    def ice():
        return 2

    return choose("spell", [fire, ice])()


def idle_choice():
    choose("nothing", ["a", "b"], roll=randrange(3))
    return randrange(2)


def eat(food):
    return food.pop(randrange(len(food)))


@pytest.mark.parametrize(
    "ask",
    [
        lambda: odds(seconds).mean(),
        lambda: odds(walk).mean(),
        lambda: odds(wander, max_states=300).mean(partial=True),
        lambda: odds(deep).mean(),
        lambda: odds(eat, {"food": [1, 2, 3]}).mean(),
        lambda: odds(fresh(pull), repeat=3).mean(),
        lambda: odds(spins).given("result").mean(),
        lambda: odds(lambda: random.getrandbits(12)).mean(),
        lambda: odds(lambda: isinstance(it := np.random.RandomState(), np.random.RandomState) + it.randint(2)).mean(),
        lambda: best(spells).value,
        lambda: best(idle_choice).value,
        lambda: odds("dampe", of="digs").pmf(1),
    ],
)
def test_no_false_alarm(ask, rounds, monkeypatch):
    attempt = Compiler._attempt
    monkeypatch.setattr(Compiler, "_attempt", lambda self: attempt(self) if self.options.passes else pytest.fail())
    checked = ask()
    assert rounds
    monkeypatch.setenv("TRUEODDS_CROSS_CHECK", "0")
    assert checked == ask()
