"""Whole scripts, as people leave them. The figure that comes first is the one that the script estimates."""

import re
import shlex
from collections.abc import Mapping
from fractions import Fraction

import pytest
from cli.running import run

from trueodds import odds, simulate
from trueodds.scripts import load

HIT = "import random\ndef hit(bonus=0):\n    return random.randint(1, 6) + bonus > 4\n"

FIRST_FIGURES = {
    "a total written out in full": (
        "hits = 0\nfor i in range(50):\n    a = random.randint(0, 2)\n    hits = hits + a\nprint(hits / 50)",
        1,
    ),
    "a driver with few passes": ("k = 0\nfor i in range(3):\n    k += hit()\nprint(k / 3)", Fraction(1, 3)),
    "batches of trials": (
        "means = []\nfor b in range(10):\n    k = 0\n    for i in range(100):\n        k += hit()\n"
        "    means.append(k / 100)\nprint(sum(means) / 10)",
        Fraction(1, 3),
    ),
    "a helper that draws, within a larger trial": (
        "both = 0\nfor i in range(900):\n    if hit() and hit():\n        both += 1\nprint(both / 900)",
        Fraction(1, 9),
    ),
    "one game with large numbers": (
        "health = 20000\nturns = 0\nwhile health > 0:\n    turns += 1\n    health -= 10000 * hit()\nprint(turns)",
        6,
    ),
    "passes that are thrown away": (
        "kept = []\nwhile len(kept) < 500:\n    roll = random.randint(1, 6)\n    if roll > 4:\n"
        "        kept.append(roll)\nprint(sum(kept) / len(kept))",
        Fraction(11, 2),
    ),
    "a list that is left over and always refilled": (
        "dice = [0, 0]\nk = 0\nfor i in range(900):\n    for at in range(2):\n        dice[at] = random.randint(1, 6)\n"
        "    k += dice[0] == dice[1]\nprint(k / 900)",
        Fraction(1, 6),
    ),
    "a helper that returns the results": (
        "def many(n):\n    rolls = []\n    for i in range(n):\n        rolls.append(random.randint(1, 4))\n"
        "    return rolls\nfound = many(1000)\nprint(sum(found) / len(found))",
        Fraction(5, 2),
    ),
    "a guard against dividing by zero": (
        "k = 0\nfor i in range(900):\n    if hit():\n        k += 1\nif k == 0:\n"
        "    print('never')\nelse:\n    print(900 / k)",
        Fraction(1, 3),
    ),
    "a ratio of two totals": (
        "hits = misses = 0\nfor i in range(900):\n    for swing in range(2):\n        if hit():\n"
        "            hits += 1\n            break\n        misses += 1\nprint(hits / misses)",
        Fraction(5, 9),
    ),
    "an object with a float in it": (
        "class Bow:\n    def __init__(self):\n        self.aim = 0.25\n        self.hits = 0\n    def shoot(self):\n"
        "        self.hits += random.random() < self.aim\nbow = Bow()\nfor i in range(900):\n    bow.shoot()\n"
        "print(bow.hits / 900)",
        Fraction(1, 4),
    ),
    "a division that is guarded in the same line": (
        "k = n = 0\nwhile n < 3:\n    n += 1\n    k += random.randint(1, 2)\nprint(k / n if n else 0)",
        Fraction(3, 2),
    ),
    "a running average, after a helper's short loop": (
        "def two():\n    x = 0\n    for _ in range(2):\n        x += random.randint(1, 6)\n    return x\n"
        "v = n = 0\nfor _ in range(900):\n    s = two()\n    n += 1\n    v += (s - v) / n\nprint(v)",
        7,
    ),
    "a deck that is put back at the end of each pass": (
        "deck = [0, 0, 1]\nk = 0\nfor _ in range(900):\n    k += deck.pop(random.randrange(3))\n"
        "    deck = [0, 0, 1]\nprint(k / 900)",
        Fraction(1, 3),
    ),
    "players that a game puts in a list of its own": (
        "class P:\n    def __init__(self):\n        self.wins = 0\na, b = P(), P()\ndef game(x, y):\n"
        "    order = [x, y]\n    return order[0] if hit() else order[1]\nfor _ in range(900):\n"
        "    game(a, b).wins += 1\nprint(a.wins / 900)",
        Fraction(1, 3),
    ),
    "a sum of what a method returns, beside its bookkeeping": (
        "class Slot:\n    credit = spins = 0\n    def spin(self):\n        self.credit -= 1\n        self.spins += 1\n"
        "        return 6 * hit()\nslot = Slot()\nprint(sum(slot.spin() for _ in range(900)) / slot.spins)",
        2,
    ),
    "a list that only some passes add to, and that is plotted": (
        "import matplotlib.pyplot as plt\nkept = []\nfor i in range(900):\n    roll = random.randint(1, 6)\n"
        "    if roll > 4:\n        kept.append(roll)\nplt.hist(kept)",
        Fraction(11, 2),
    ),
    "results that np.append collects": (
        "import numpy as np\nends = np.array([])\nfor i in range(900):\n    ends = np.append(ends, hit() + hit())\n"
        "print(ends.mean())",
        Fraction(2, 3),
    ),
    "a test of one of two results": (
        "def play():\n    return random.randint(1, 4), hit()\nwins = []\nfor i in range(900):\n    "
        "prize, _ = play()\n"
        "    is_ahead = prize > 3\n    wins.append(is_ahead)\nprint(sum(wins) / 900)",
        Fraction(1, 4),
    ),
    "games whose sum is scaled": (
        "def game():\n    return sum(hit() for _ in range(3))\nends = []\nfor i in range(10):\n"
        "    ends.append(game())\n"
        "print(sum(ends) / 300)",
        1,
    ),
    "a pass that tends the process": (
        "import gc\nk = 0\nfor i in range(900):\n    gc.disable()\n    k += hit()\nprint(k / 900)",
        Fraction(1, 3),
    ),
    "a game that divides by the number of its own stages": (
        "import math\ndef cost():\n    k = 0\n    for bonus in range(4):\n        k += 1 + hit(bonus - bonus)\n"
        "    return math.ceil(k / 4)\nprint(sum(cost() for _ in range(900)) / 900)",
        2 - Fraction(2, 3) ** 4,
    ),
    "a count of progress": (
        "k = done = 0\nfor i in range(900):\n    k += 2 * hit()\n    if i % 100 == 0:\n        done += 100\n"
        "        print(done)\nprint(k / 900)",
        Fraction(2, 3),
    ),
}


def first_mean(loaded):
    model = loaded.brief or loaded.model
    outcome = next(iter(simulate(model, runs=1, seed=0).counts))
    return odds(model, of=next(iter(outcome)) if isinstance(outcome, Mapping) else None).mean()


@pytest.mark.parametrize("kind", FIRST_FIGURES)
def test_the_first_figure_is_the_scripts_own(write, kind):
    text, mean = FIRST_FIGURES[kind]
    assert first_mean(load(write(HIT + text))) == mean


ASKING = f"""{HIT}import sys
swings = int(sys.argv[1])
bonus = int(input("Bonus? "))
runs = int(input("Runs? "))
wins = 0
for _ in range(runs):
    if all(hit(bonus) for _ in range(swings)):
        wins += 1
print(wins / runs)
"""


@pytest.mark.parametrize("words", ["--answer 1 -- 2", "swings=2 bonus=1"])
def test_prompts_and_arguments_can_be_given(write, words):
    assert "1/4" in run("odds", write(ASKING), "--fractions", *words.split()).words


def test_the_suggested_values_are_all_that_is_needed(write):
    command = re.search(r"trueodds (odds game.py( \w+=VALUE)+)", run("odds", write(ASKING)).err)[1]
    assert "4/9" in run(*shlex.split(command.replace("VALUE", "2")), "--fractions").words


def test_a_chance_that_is_only_used_on_a_miss_is_asked_for_too(write):
    text = """
    import random
    first = eval(input())
    second = eval(input())
    wins = 0
    for _ in range(900):
        if random.random() < first or random.random() < second:
            wins += 1
    print(wins / 900)
    """
    assert "game.py first=VALUE second=VALUE" in run("odds", write(text)).err


def test_a_count_of_all_passes_is_not_taken_over_those_that_give_a_result(write):
    loop = (
        "for _ in range(900):\n    if (x := random.randint(1, 6)) > 2:\n        kept.append(x)\n    else:\n"
        "        lost += 1"
    )
    write(f"{HIT}kept, lost = [], 0\n{loop}\nprint(sum(kept) / len(kept), lost)")
    assert odds(load("game.py").brief).pmf({"kept": 3}) == Fraction(1, 4)
    assert "For lost, over all passes" in load("game.py").notes[0]
    assert odds(load("game.py:5").model, of="lost").mean() == Fraction(1, 3)


def test_a_typed_value_that_the_script_passes_on_changed_gives_another_trial(write):
    write(
        f"{HIT}def sim(n):\n    print(sum(hit(n) for _ in range(900)) / 900)\ndef main():\n"
        "    n = int(input())\n    sim(n)\n    sim(2 * n)\nmain()"
    )
    assert [first_mean(load(f"game.py:@{nth}", {"n": 1})) for nth in (1, 2)] == [Fraction(3, 6), Fraction(4, 6)]


def test_a_menu_is_given_an_answer_that_it_knows(write):
    text = "kit = input()\nif kit == 'sword':\n    bonus = 1\nelif kit == 'axe':\n    bonus = 2\nelse:\n    exit()\n"
    text += "k = 0\nfor _ in range(900):\n    k += hit(bonus)\nprint(k / 900)"
    assert "game.py kit=sword" in run("odds", write(HIT + text)).err


def test_a_value_that_is_typed_reaches_every_trial(write):
    study = "def {}(bonus):\n    k = 0\n    for _ in range(900):\n        k += hit({})\n    print(k / 900)\n"
    text = study.format("one", "bonus") + study.format("two", "2 * bonus")
    write(f"{HIT}{text}def main():\n    bonus = int(input())\n    one(bonus)\n    two(bonus)\nmain()")
    assert [first_mean(load(f"game.py:@{nth}", {"bonus": 1})) for nth in (1, 2)] == [Fraction(3, 6), Fraction(4, 6)]


SIMULATE = (
    f"{HIT}def simulate(bonus):\n    k = 0\n    for _ in range(900):\n        k += hit(bonus)\n    return k / 900\n"
)


@pytest.mark.parametrize(
    "ending",
    [
        "print(simulate(0))\nprint(simulate(1))",
        "for bonus in (0, 1):\n    print(simulate(bonus))",
        "if input('Which? ') == 'a':\n    print(simulate(0))\nelse:\n    print(simulate(1))",
    ],
    ids=["two calls", "a sweep", "a menu"],
)
def test_several_trials_are_shown_together_and_can_be_named(write, ending):
    assert re.search(r"1/3.*1/2", run("odds", write(SIMULATE + ending), "--fractions").words)
    assert first_mean(load("game.py:@2")) == Fraction(1, 2)


@pytest.mark.parametrize(
    "rules",
    [
        "{'low': lambda: hit(0), 'mid': lambda: hit(1), 'high': lambda: hit(2)}",
        "{name: with_bonus(n) for n, name in enumerate(['low', 'mid', 'high'])}",
    ],
)
def test_functions_that_share_a_name_are_told_apart(write, rules):
    text = f"def with_bonus(n):\n    def rule():\n        return hit(n)\n    return rule\nRULES = {rules}\n"
    text += "def study(name):\n    rule = RULES[name]\n    print(sum(2 * rule() for _ in range(900)) / 900)\n"
    done = run("odds", write(HIT + text + "for name in RULES:\n    study(name)"), "--fractions")
    assert re.search(r" 2/3 .* 1 1 .* 4/3 ", done.words)


def test_a_total_that_is_too_large_is_sampled_and_says_so(write):
    text = """
    import random
    wins = gold = 0
    for _ in range(900):
        wins += random.random() < 0.25
        purse = 1
        for chest in range(40):
            purse = (purse * 3 + random.randint(0, 1)) % 1_000_003
        gold += purse
    print(wins / 900, gold / 900)
    """
    assert re.search(r"wins.*1/4.*Sampled, not solved.*gold", run("odds", write(text), "--fractions").words)


def test_a_float_that_does_change_carries_over(write):
    text = """
    import random
    class Bow:
        aim = 0.25
    bow = Bow()
    bow.aim = 0.5
    def shoot():
        bow.aim /= 2
        return random.random() < bow.aim
    """
    assert "carries over" in run("odds", f"{write(text)}:shoot").err


@pytest.mark.parametrize(
    ("text", "crash"),
    [
        ("k = 0\nfor _ in xrange(900):\n    k += hit()\nprint(k / 900)", "xrange"),
        ("k = 0\nfor _ in range(900):\n    k += hit() + bonus\nprint(k / 900)", "bonus"),
    ],
)
def test_a_script_that_crashes_is_not_answered_for_a_helper(write, text, crash):
    assert f"NameError: name '{crash}'" in run("odds", write(HIT + text)).err


def test_a_deck_that_is_not_always_put_back_carries_over(write):
    text = "deck = [0, 0, 1]\nk = 0\nfor _ in range(900):\n    k += deck.pop(random.randrange(len(deck)))\n"
    text += "    if random.random() < 0.999 or not deck:\n        deck = [0, 0, 1]\nprint(k / 900)"
    assert "carries over" in run("odds", write(HIT + text)).err


@pytest.mark.parametrize(
    "bonus",
    [
        "[a, b][0].wins",
        "Box(a.wins).held",
        "Box(a).held.wins",
        "Box([a]).held[0].wins",
        "Box(a).get().wins",
        "max([a, b], key=lambda p: p.wins).wins",
        "sum(p.wins for p in (a, b))",
        "{'x': a}['x'].wins",
        "[a].pop().wins",
        "list([a]).copy()[0].wins",
        "sorted([a], key=str)[0].wins",
        "([a] + [b])[0].wins",
        "[b, a][1:][0].wins",
        "sum([log][0])",
        "log == []",
        "[log] == [[]]",
        "len(Box(log).held)",
        "len(str(Box(log).held)) - 2",
    ],
)
def test_a_total_that_the_game_reads_out_of_sight_is_no_tally(write, bonus):
    text = f"""
class P:
    def __init__(self):
        self.wins = 0
class Box:
    def __init__(self, held):
        self.held = held
    def get(self):
        return self.held
a, b, log = P(), P(), []
for _ in range(900):
    if hit({bonus}):
        a.wins += 1
        log.append(1)
print(a.wins / 900)
"""
    assert "carries over" in run("odds", write(HIT + text)).err


def test_the_objects_that_a_loop_collects_are_its_outcome(write):
    text = "class Game:\n    def __init__(self):\n        self.won = hit()\ngames = []\nfor _ in range(900):\n"
    text += "    game = Game()\n    games.append(game)\nprint(sum(it.won for it in games) / 900)"
    assert re.search(r"games.won.* True .* 1/3 .* False", run("odds", write(HIT + text), "--fractions").words)


def test_a_list_that_a_helper_only_plots_is_no_state(write):
    text = """
import matplotlib.pyplot as plt
def walk():
    path, at = [], 0
    for _ in range(60):
        at += hit()
        path.append(at)
    plt.plot(range(len(path)), path)
    return at
"""
    assert odds(load(write(HIT + text) + ":walk").model, max_states=5000).mean() == 20


def test_the_rows_of_a_table_lose_their_numbers(write):
    text = "rows = []\nfor i in range(900):\n    rows.append({'game': i + 1, 'won': hit()})\nprint(rows)"
    assert odds(load(write(HIT + text)).brief, of="rows['won']").pmf(True) == Fraction(1, 3)


@pytest.mark.parametrize(("returned", "shown"), [("path", r"result\[-1\].* 20 "), ("path, at > 99", r"result\[1\]")])
def test_a_long_path_does_not_hold_the_answer_up(write, returned, shown):
    text = "def walk():\n    path, at = [], 0\n    for _ in range(60):\n        at += hit()\n        path.append(at)\n"
    text += f"    return {returned}\nwalks = [walk() for _ in range(900)]"
    done = run("odds", write(HIT + text), "--max-states", "5000")
    assert done.status == 0
    assert re.search(shown, done.words)
