"""A model that is too large still gives a number, which is labelled as sampled."""

import os
import pickle
import signal
import subprocess
import sys
from random import randint, random

import pytest
from cli.running import run

from trueodds import TooLargeError, best, choose, odds
from trueodds.engine.forecast import Forecast
from trueodds.language.compiler import Compiler
from trueodds.request.questions import question_for

SCRAMBLE = """
from random import randint

def scramble(turns=40):
    seen = 1
    for turn in range(turns):
        seen = (seen * 7 + randint(1, 6)) % 1000000007
    return randint(1, 4) == 1 if seen >= 0 else False
"""


@pytest.fixture
def scramble(tmp_path):
    (path := tmp_path / "scramble.py").write_text(SCRAMBLE)
    return path


def walk():
    """By symmetry it ends on the right with a chance of a half, and so has a mean of 0."""
    x = 0
    while abs(x) < 30:
        x += randint(-1, 1)
    return x


def refusal(model, **how):
    with pytest.raises(TooLargeError) as caught:
        odds(model, max_states=20, **how).mean()
    return caught.value


def test_the_error_carries_a_sample_of_the_same_question():
    error = refusal(walk, of="result > 0")
    low, high = error.estimate.pmf_interval(True, 0.9999)
    assert low < 0.5 < high and set(error.estimate.counts) == {True, False}
    assert f"Sampled from {error.estimate.runs:,} games, result > 0" in str(error)
    assert "grew most: x" in error.cause and error.span.file == __file__
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_the_estimate_keeps_the_conditions():
    with pytest.raises(TooLargeError) as caught:
        odds(walk, max_states=20).given("result < 0").mean()
    assert set(caught.value.estimate.counts) == {-30}


def test_games_that_end_do_not_stand_for_those_that_do_not():
    def sometimes_endless():
        x = 0
        if random() < 0.5:
            while x % 1_000_003 or x < 10**12:
                x += randint(1, 2)
        return x

    error = refusal(sometimes_endless)
    assert error.estimate is None and "Sampled" not in str(error)


def shopping():
    while choose("door", ["wait", "enter"]) == "wait":
        pass
    pay = {"thief": 0, "knight": 1000, "monk": -1000}[choose("class", ["thief", "knight", "monk"])]
    return walk() + pay + 200 * choose("bet", range(randint(2, 3)))


@pytest.mark.parametrize(
    ("goal", "mean", "rule"),
    [("max", 1300, "class=knight, the last option of bet"), ("min", -1000, "class=monk, the first option of bet")],
)
def test_best_play_is_bounded_by_a_simple_rule_that_ends_the_game(goal, mean, rule):
    with pytest.raises(TooLargeError) as caught:
        best(shopping, goal=goal, max_states=20)
    low, high = caught.value.estimate.mean_interval(0.9999)
    assert low < mean < high and "grew most" in caught.value.cause
    assert f"a simple rule (always door=enter, {rule})" in str(caught.value)


@pytest.mark.parametrize(
    "words", ["luck true", "table", "compare turns=40,50", "export", "odds turns=40,50", "check 3/10", "best"]
)
def test_every_verb_that_refuses_gives_a_number(scramble, words):
    verb, *rest = words.split()
    ran = run(verb, scramble, *rest, "--max-states", 100)
    assert ran.status == 2 and "grew most: seen" in ran.err and "Sampled from" in ran.err


def test_the_command_keeps_its_status_and_names_what_grew(scramble):
    ran = run("odds", scramble, "--max-states", 100)
    assert (ran.status, ran.out) == (2, "")
    assert all(words in ran.err for words in ("grew most: seen", "line 7", "Sampled from", "--or-simulate"))


def test_or_simulate_makes_the_estimate_the_answer(scramble):
    answer = run("odds", scramble, "--max-states", 100, "--or-simulate", "-f", "json").json
    [row] = answer["tables"]["estimates"]
    assert row["estimate"]["kind"] == "sampled" and "not the exact odds" in answer["notes"][0]
    assert row["estimate"]["value"] == pytest.approx(1 / 4, abs=5 * (3 / 16 / answer["runs"]) ** 0.5)


def test_or_simulate_leaves_a_small_model_exact(scramble):
    assert run("odds", scramble, "turns=2", "--or-simulate").out == run("odds", scramble, "turns=2").out


def digits(count):
    number = 0
    for _ in range(count):
        number = 6 * number + randint(0, 5)
    return number % 7 + randint(0, 1)


def long_tail():
    """Its states have no end, but a few of them hold nearly all of the chance."""
    number = 0
    while random() < 0.2:
        number = 6 * number + randint(1, 6)
    return number % 7


@pytest.mark.parametrize(
    ("model", "params", "verdict"),
    [(digits, {"count": 12}, True), (digits, {"count": 6}, False), (long_tail, None, False)],
)
def test_only_a_model_that_cannot_fit_is_stopped_early(model, params, verdict):
    # Six digits grow as fast as twelve, and stop at 56,000 states.
    program = Compiler(question_for(model, params, None)).compile()
    assert Forecast(program, None, False, 60_000).will_pass_limit(5_000, 30_000) is verdict


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("odds", b"Sampled from"),
        ("odds steps=1500,1600", b"For the first setting: Sampled from"),
        ("tune --chance 40%", b"setting 1, steps=1500"),
    ],
)
def test_a_terminal_shows_a_running_estimate(tmp_path, words, wanted):
    (model := tmp_path / "wander.py").write_text(
        "from random import randint\ndef wander(steps=1500):\n    x = y = 0\n    for _ in range(steps):\n"
        "        x, y = x + randint(-1, 1), y + randint(-1, 1)\n    return x * y > 0\n"
    )
    screen, its_end = os.openpty()
    verb, *rest = words.split()
    words = [sys.executable, "-m", "trueodds", verb, model, *rest, "--engine=python", "--max-states=1e9"]
    with subprocess.Popen(words, stderr=its_end, stdout=subprocess.PIPE, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(its_end)
        shown = b""
        while b"interval" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[0] == b""
    os.close(screen)
    assert process.returncode == 130 and b"Working for" in shown and wanted in shown
