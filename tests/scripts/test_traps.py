"""Scripts in which a careless slice, or a careless reading of one trial, would give a wrong number."""

from fractions import Fraction

import pytest

from trueodds import TrueOddsError, odds
from trueodds.scripts import load

DIE = "from random import *\nimport sys, time\ndef die():\n    return randint(1, 4)\n"
MANY = "for i in range(10**6):"
HERO = """
class Hero:
    def __init__(self):
        self.bonus, self.hp, self.bag = 0, 0, []
    def hit(self):
        return die() + self.bonus
"""


def cases(**texts):
    return [pytest.param(*case, id=name) for name, case in texts.items()]


@pytest.mark.parametrize(
    ("text", "target", "field", "mean"),
    cases(
        a_slot_set_twice=(f"r = [0] * 10**6\n{MANY}\n r[i] = 0\n if die() == 1:\n  r[i] = 8", ":6", "r", 2),
        a_variable_called_entry=("entry = 5\nr = [entry + die() for _ in range(10**6)]", ":6", "entry_", 7.5),
        a_function_called_one_pass=(f"def one_pass():\n return die()\n{MANY}\n x = one_pass()", ":7", "x", 2.5),
        a_loop_in_the_else_of_a_try=(
            f"k = 1\ntry:\n k = int('3')\nexcept ValueError:\n pass\nelse:\n {MANY}\n  x = k * die()",
            ":11",
            "x",
            7.5,
        ),
        a_cache_filled_before_a_change=(
            "from functools import cache\nk = 2\n@cache\ndef size():\n return k\nprint(size())\nk = 10\n"
            "def f():\n return size() * die()",
            ":f",
            None,
            5,
        ),
        an_unusual_main_guard=(
            "k = 1\nif __name__ in ('__main__', 'x'):\n k = 3\ndef f():\n return k * die()",
            ":f",
            None,
            7.5,
        ),
        a_parameter_of_both_class_and_method=(
            "class G:\n def __init__(s, n=1):\n  s.n = n\n def go(s, n=10):\n  return s.n * die() + n",
            ":G.go",
            None,
            12.5,
        ),
        dice_passed_by_position=(
            f"def roll(*dice):\n return sum(randint(1, n) for n in dice)\nt = 0\n{MANY}\n t += roll(4, 6)",
            "",
            "t",
            6,
        ),
        an_outcome_that_the_loop_scales=(f"t = 0\n{MANY}\n t += 3 * die() - 1", "", "t", 6.5),
        a_game_that_exits=("gold = 0\nif die() == 1:\n sys.exit()\ngold = 8 + die()", ":whole-file", "gold", 63 / 8),
        a_game_that_exits_on_an_earlier_roll=(
            "gold = 0\nx = die()\nif x == 1:\n print('Dead')\n quit()\ngold = 8",
            ":whole-file",
            "gold",
            6,
        ),
        a_game_that_exits_from_its_loop=(
            "gold = 0\nfor _ in 'ab':\n if die() == 1:\n  exit()\n gold += 16",
            ":whole-file",
            "gold",
            21,
        ),
        a_setting_made_through_globals_before_the_loop=(
            f"k = 1\ndef main():\n globals().update(k=3)\n {MANY}\n  x = k * die()\nmain()",
            ":8",
            "x",
            7.5,
        ),
        an_argument_changed_under_another_name=(
            "def f(b):\n return len(b) * die()\ndef main():\n a = [1]\n b = a\n a.append(2)\n f(b)\nmain()",
            ":f",
            None,
            5,
        ),
        one_list_passed_twice=(
            f"def f(a, b):\n a.append(1)\n {MANY}\n  x = len(b) * die()\ndef main():\n a = []\n f(a, a)\nmain()",
            ":7",
            "x",
            2.5,
        ),
        an_argument_that_a_library_supplies=(
            f"import click\n@click.option('--k', default=3)\ndef f(k=1):\n {MANY}\n  x = k * die()\nf()",
            ":8",
            "x",
            2.5,
        ),
        a_setting_made_earlier_in_the_line=(
            "k = 1\ndef s():\n global k\n k = 3\nprint(s(), [k * die() for _ in range(10**6)])",
            ":9",
            "entry",
            7.5,
        ),
        a_default_whose_variable_moves_on=(
            f"K = 1\ndef main(k=K):\n {MANY}\n  x = k * die()\nK = 3\nmain()",
            ":7",
            "x",
            2.5,
        ),
        a_helper_that_the_driver_calls_too=(
            f"K = 1\ndef use(k):\n global K\n K = k\ndef study():\n {MANY}\n  x = K * die()\n use(1)\n"
            "def main():\n use(3)\n study()\nmain()",
            ":10",
            "x",
            7.5,
        ),
        a_setting_made_through_globals_by_the_driver=(
            "k = 1\ndef f():\n return k * die()\ndef main():\n globals()['k'] = 3\n f()\nmain()",
            ":f",
            None,
            7.5,
        ),
        a_move_beside_a_look_at_the_clock=(
            "gold = die()\nif gold > 2:\n gold = 9\n end = time.time()",
            ":whole-file",
            "gold",
            5.25,
        ),
        a_file_that_is_not_always_imported=(
            "import config\nif len(sys.argv) > 5:\n import hard\ndef f():\n return config.K * die()",
            ":f",
            None,
            2.5,
        ),
    ),
)
def test_answered(write, text, target, field, mean):
    write("K = 1", "config.py")
    write("import config\nconfig.K = 3", "hard.py")
    assert odds(load(write(DIE + text) + target).model, of=field).mean() == Fraction(mean)


@pytest.mark.parametrize(
    ("text", "target", "field", "message"),
    cases(
        an_argument_changed_after_the_call=(
            f"def f(bag):\n return choice(bag)\ndef main():\n bag = [1]\n {MANY}\n  f(bag)\n  bag.append(0)\nmain()",
            ":f",
            None,
            "bag",
        ),
        an_inner_loop_with_the_same_counter=(
            f"r = [0, 0]\n{MANY}\n for i in range(2):\n  r[i] = die()",
            ":6",
            "r",
            "no variable",
        ),
        an_object_that_both_driver_and_trial_change=(
            f"{HERO}hero = Hero()\ndef f():\n hero.hp = die()\n return hero.hp + hero.bonus\n"
            "def main():\n hero.bonus = 3\n print(f())\nmain()",
            ":f",
            None,
            "hero carries over",
        ),
        a_table_put_back_to_less_than_it_was=(
            "T = [1]\nT.append(2)\ndef f():\n return choice(T)\nf()\nT = [1]\nf()",
            ":f",
            None,
            "T=VALUE",
        ),
        a_list_in_an_object_with_a_second_name=(
            f"{HERO}hero = Hero()\nheld = hero.bag\n{MANY}\n x = die() + len(held)\n hero.bag.append(1)",
            ":13",
            "x",
            "--repeated",
        ),
        an_attribute_read_by_its_name=(
            f"{HERO}hero = Hero()\n{MANY}\n x = die() > getattr(hero, 'hp')\n hero.hp += 1",
            ":12",
            "x",
            "--repeated",
        ),
        an_append_of_the_users_own=(
            "pity = 0\nclass Log:\n def append(s, x):\n  global pity\n  pity = max(pity, x)\n"
            f"log = Log()\n{MANY}\n x = die() > pity\n log.append(die())",
            ":11",
            "x",
            "--repeated",
        ),
        a_streak_that_a_helper_resets=(
            f"n = 0\ndef f():\n global n\n if die() > 1:\n  n += 1\n else:\n  n = 0\n{MANY}\n f()",
            ":12",
            "n",
            "--repeated",
        ),
        flags_that_a_helper_gathers=(
            f"n = 0\ndef f():\n global n\n n |= die()\n{MANY}\n f()",
            ":9",
            "n",
            "--repeated",
        ),
        a_game_that_a_helper_ends=(
            "def lose():\n sys.exit()\ngold = 0\nx = die()\nif x == 1:\n lose()\ngold = 8",
            ":whole-file",
            "gold",
            "exit",
        ),
        a_file_written_and_read_back=(
            "open('k.txt', 'w').write('3')\nk = int(open('k.txt').read())\ndef f():\n return k * die()",
            ":f",
            None,
            "k=VALUE",
        ),
    ),
)
def test_refused(write, text, target, field, message):
    write("1", "k.txt")
    with pytest.raises(TrueOddsError, match=message):
        print(odds(load(write(DIE + text) + target).model, of=field).mean())


@pytest.mark.parametrize(
    ("text", "target", "params", "note"),
    cases(
        a_default_that_the_script_never_uses=("def f(k=1):\n return k * die()\nf(2)\nf(3)", ":f", {}, "passes 2 and 3"),
        keywords_that_the_script_passes=(
            "def f(**how):\n return how.get('k', 1) * die()\nf(k=2)",
            ":f",
            {},
            "f(k=2)",
        ),
        an_object_that_the_script_equips=(
            f"{HERO}h = Hero()\nh.bonus = 3\nprint(h.hit())",
            ":Hero.hit",
            {},
            "game.py:h.hit",
        ),
        fields_that_the_script_passes=(
            "import dataclasses\n@dataclasses.dataclass\nclass G:\n k: int = 1\n def go(s):\n  return s.k * die()\n"
            "print(G(k=3).go())",
            ":G.go",
            {},
            "not the script's own G",
        ),
        a_given_value_that_the_script_would_scale=(
            "p = float(input('Percent? '))\np /= 100\ndef f():\n return random() < p",
            ":f",
            {"p": 5},
            "line 6",
        ),
        a_given_value_that_the_prompts_line_would_scale=(
            "p = float(input('Percent? ')) / 100\ndef f():\n return random() < p",
            ":f",
            {"p": 5},
            "line 5",
        ),
        a_given_name_with_two_meanings=(
            "n = 1\na = n\nn = 2\ndef f():\n return a + n * die()",
            ":f",
            {"n": 3},
            "line 7",
        ),
        a_given_value_that_the_trial_overwrites=(
            "hp = 0\ndef f():\n global hp\n hp = 10\n return hp - die()",
            ":f",
            {"hp": 20},
            "sets hp itself",
        ),
    ),
)
def test_the_answer_says_where_it_parts_from_the_script(write, text, target, params, note):
    assert note in " ".join(load(write(DIE + text) + target, params).notes)


def test_a_given_value_cannot_be_overwritten_unseen(write):
    write(DIE + "k = 1\nglobals().update(k=2)\ndef f():\n return k * die()")
    assert odds(load("game.py:f", {"k": 5}).model).mean() == Fraction(25, 2)


def test_a_study_that_differs_from_call_to_call_is_two_trials(write):
    write(f"{DIE}K = 1\ndef study():\n global K\n {MANY}\n  x = K * die()\n K += 1\nstudy()\nstudy()")
    with pytest.raises(TrueOddsError, match="2 trials"):
        load("game.py:8")
    assert [odds(load(f"game.py:8@{nth}").model, of="x").mean() for nth in (1, 2)] == [2.5, 5]


@pytest.mark.parametrize(
    ("text", "target", "calls"),
    [
        ("class G:\n n = 0\n def go(s):\n  s.n += die()\n  return s.n", ":G.go", "repeated"),
        ("def go(bag):\n bag.append(die())\n return sum(bag)\ndef main():\n b = []\n go(b)\nmain()", ":go", None),
    ],
)
def test_errors_show_no_name_of_our_own_making(write, text, target, calls):
    with pytest.raises(TrueOddsError) as raised:
        odds(load(write(DIE + text) + target, {}, calls).model, max_states=50, engine="python").mean()
    assert "__" not in str(raised.value)
