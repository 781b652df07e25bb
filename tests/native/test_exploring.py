import random
import sys
from contextlib import suppress
from fractions import Fraction
from math import comb, prod
from random import choices, randint, randrange

import pytest
from native.both import by_the_clock, interrupted_after, native_chances

from trueodds import InputError, ModelError, best, choose, engine, explain, odds
from trueodds.chain import Crash
from trueodds.engine.python.explorer import OutOfWork, PythonExplorer
from trueodds.hosts.computer import Computer
from trueodds.language.compiler import Compiler
from trueodds.limits import Limits
from trueodds.request.questions import question_for


def race(goal=60):
    big = little = 0
    while big < goal and little < goal:
        if randrange(10) >= 6:
            little += 1
        else:
            big += 1
    return little >= goal


def pig():
    score = turns = 0
    while score < 20:
        turns += 1
        held = 0
        while (die := randint(1, 6)) != 1:
            held += die
            if score + held >= 20 or choose("move", ["roll", "hold"], score=score, held=held) == "hold":
                score += held
                break
    return turns


def wide_state():
    """Its columns change sign, outgrow their bits again and again, and need three words."""
    up, down, mixed = 1, -1, None
    for _ in range(9):
        up, down = up * choices([3, 97], [1, 2])[0], down * randint(90, 91)
        mixed = ("a", 2.5, up)[randrange(3)] if mixed != "a" else True
    return up % 7, down % 5, mixed == "a"


def streaks():
    streak = 0
    while True:
        streak = min(streak + 1, 5) if randrange(3) else 0
        yield streak // 2


def wanders():
    x = y = 0
    while x != 1_000_000_000:
        x, y = x + randint(-1, 1), y + randint(-1, 1)
    return y * y


def explorer(model, name="native", **options):
    return engine.explorer(question_for(model, None, None), engine=name, **options)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (race, {}),
        (pig, {"deciding": True}),
        (pig, {"chooser": by_the_clock}),
        (wide_state, {}),
        ("pity", {}),
        ("collect", {}),
        (streaks, {}),
    ],
)
def test_both_engines_give_one_chain(model, options):
    ours, theirs = explorer(model, **options), explorer(model, "python", **options)
    ours.explore(10)
    chain, expected = ours.explore(2_000), theirs.explore(2_000)
    assert ours.engine == "native"
    for name in ("row_starts", "targets", "weights", "totals", "rewards", "yields", "ends"):
        assert list(getattr(chain, name) or ()) == list(getattr(expected, name) or ())
    assert (chain.decisions, chain.frontier) == (expected.decisions, expected.frontier)
    assert ours.variables(chain.states - 1) == theirs.variables(chain.states - 1)


def test_auto_moves_to_machine_code_for_a_large_model():
    goal = 200
    expected = sum(comb(goal - 1 + lost, lost) * 0.4**goal * 0.6**lost for lost in range(goal))
    distribution = odds(race, {"goal": goal}, exact=False)
    assert distribution.pmf(True) == pytest.approx(expected, rel=1e-9)
    assert distribution.engine == "native"
    assert explain(race, {"goal": 3}).engine == "python"


def test_large_weights_and_rewards_that_come_late():
    def climb():
        height = paid = 0
        while height < 70_000:
            paid += 1 if height < 69_990 else 50_000
            height += random.random() < (0.5 if height < 69_990 else 1e-6)
        return paid

    assert odds(climb, engine="native", exact=False).mean() == pytest.approx(2 * 69_990 + 10 * 50_000e6, rel=1e-9)


def test_best_play_is_the_same():
    assert best(pig, goal="min", engine="native").value == best(pig, goal="min", engine="python").value


def test_fine_chances_get_a_state_for_each_draw():
    def three():
        return (random.random() < 1e-9) + (random.random() < 3e-9) + (random.random() < 7e-9)

    assert native_chances(three)[3] == Fraction(21, 10**27)


def test_an_integer_never_wraps():
    def grows():
        total = 1
        for _ in range(17):
            total = total * 16 + randrange(2)
        return total >> 64

    with pytest.raises(InputError, match="outgrows 64 bits"):
        native_chances(grows)


def test_explain_gives_the_line_and_the_reason():
    def doubles():
        prize = 1 << 50
        while prize < 1 << 66:
            prize = 2 * prize + randrange(2)
        return prize % 3 == 0

    explanation = explain(doubles, limits=Limits(states=70_000))
    assert explanation.engine == "python"
    assert "outgrows 64 bits" in explanation.engine_reason
    assert f"line {doubles.__code__.co_firstlineno + 3}" in explanation.engine_reason


def test_a_crash_is_traced():
    with pytest.raises(ModelError, match="ZeroDivisionError"):
        native_chances(lambda: 6 // randrange(6))


def test_what_is_learned_late_is_learned():
    def tally():
        total = 0
        for turn in range(4):
            total += randint(0, 2) - 3 * (turn == 3)
        return total >= 3

    assert native_chances(tally)[True] == Fraction(1 + 4 + 10, 81)


@pytest.mark.parametrize(
    ("limits", "message"), [(Limits(states=5_000), "5,000 states"), (Limits(memory=1), "1 MB of memory")]
)
def test_limits(limits, message):
    with Computer().working(Limits.memory):
        chain = explorer(wanders, limits=limits).explore()
    assert message in chain.limit.cause
    assert "x" in chain.limit.cause.split("grew most")[1]
    assert chain.frontier
    assert chain.states <= (limits.states or 5_000_000)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_the_search_and_spoils_nothing():
    search = explorer(wanders, limits=Limits(states=10**9))
    first = list(search.explore(50).targets)
    with interrupted_after(0.1):
        search.explore()
    assert list(search.explore(50).targets) == first


def test_weights_beyond_a_word_stay_exact():
    def fading():
        hits = 0
        for turn in range(6):
            hits += choices([0, 1, 1], [3**turn, 7**30, 2])[0] + randrange(2)
        return hits == 0

    expected = prod(Fraction(3**turn, 3**turn + 7**30 + 2) / 2 for turn in range(6))
    assert native_chances(fading)[True] == expected
    assert native_chances(fading, exact=False)[True] == pytest.approx(expected, rel=1e-12)


def test_a_crash_keeps_its_story_wherever_the_work_runs_out():
    def slips():
        height = 0
        while height < 5:
            height += randint(1, 2)
        return 6 // (height - 6)

    compiler = Compiler(question_for(slips, None, None))
    for work in range(1, 25):
        search = PythonExplorer(compiler, None, Limits())
        with suppress(OutOfWork):
            search.explore(most_work=work)
        (crash,) = (end for end in search.explore().ends if isinstance(end, Crash))
        assert "ZeroDivisionError" in crash.error.cause


def test_a_constant_draw_that_no_game_reaches_is_no_obstacle():
    def model():
        roll = randrange(3)
        if roll * roll == 2:
            return random.getrandbits(10**9) < 5
        return random.getrandbits(3) < 2 + (randrange(5) < 0) + (randrange(5) <= 4)

    assert native_chances(model)[True] == Fraction(3, 8)
