"""Skipping a line never changes what the model sees."""

import os
import pickle
import random
import runpy
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

import cloudpickle
import pytest

from trueodds import InputError, ModelError, odds
from trueodds.hosts.bystanders import keep_dask_off_random
from trueodds.scripts import load

MODEL = "\ndef model():\n    return repr(T)\n"

BUILDERS = [
    "T = 'a b'.split()\nT.append('c')",
    "T = list('ab') + ['%d' % 1]\nT.reverse()",
    "T = [c for c in 'ab']\nT[0], T[1] = T[1], T[0]",
    "import json\nT = json.loads('[[1]]')\nT[0].append(2)",
    "T = dict.fromkeys('ab', 0)\nT['a'] += 1",
    "T = bytearray(2)\nT[0] = 1",
    "T = sum([[1]], [])\nT.append(2)",
    "first, *T = range(3)\nT.append(2)",
    "import numpy as np\nT = np.ones(2) > 0\nT[0] = False",
    "import numpy as np\nT = abs(np.ones(2)).round()\nT[0] = 5",
    "from collections import Counter\nT = Counter('aab')\nT.update('b')\nT -= Counter('a')",
    "from collections import defaultdict\nT = defaultdict(list)\nT['a'].append(1)",
    "def f(): pass\nf.n = 1\nf.n += 1\nT = f.n",
    "class C:\n    n = 1\n    @classmethod\n    def up(k):\n        k.n += 1\nC.up()\nT = C.n",
    "class C:\n    n = 0\n    def __init__(s):\n        type(s).n += 1\nC()\nT = C.n",
    "T = []\nsteps = {'a': lambda: T.append(1)}\nfor step in steps.values():\n    step()",
    "T = []\nsteps = [('a', lambda: T.append(1))]\nfor _, step in dict(steps).items():\n    step()",
    "def maker():\n    n = 0\n    def up():\n        nonlocal n\n        n += 1\n        return n\n    return up\n"
    "up = maker()\nup()\nT = up()",
    "T = [1]\nalias = T\nalias.append(2)",
    "part = [1]\nT = [part]\npart.append(2)",
    "T = [[], []]\nfor row in T:\n    row.append(0)",
    "T = [[], []]\nfor i, row in enumerate(T):\n    row += [i]",
    "T = {'a': [1]}\nfor key, row in T.items():\n    row.append(2)",
    "T = {}\nT.setdefault('a', []).append(1)\nx = T.get('a')\nx.append(2)",
    "T = []\nadd = T.append\nadd(3)",
    "T = []\ndef put(where, what):\n    where.append(what)\nput(T, 1)",
    "T = []\ndef put(*places):\n    places[0].append(1)\nput(*[T])",
    "T = []\ndef put(**places):\n    places['to'].append(1)\nput(to=T)",
    "T = []\ndef put(where=T):\n    where.append(1)\nput()",
    "T = []\ndef table():\n    return T\ntable().append(1)",
    "T = 1\ndef setup():\n    global T\n    T = 2\nsetup()",
    "T = []\ndef note(f):\n    T.append(f.__name__)\n    return f\n@note\ndef a(): pass",
    "T = []\nclass Item:\n    def __init__(self):\n        T.append(1)\nItem()\nItem()",
    "T = []\nclass A:\n    def __init_subclass__(cls):\n        T.append(cls.__name__)\nclass B(A): pass",
    "class A: pass\nclass B(A): pass\nT = [k.__name__ for k in A.__subclasses__()]",
    "T = []\nclass Bag:\n    def __init__(s, t):\n        s.t = t\n    def put(s): s.t.append(1)\nBag(T).put()",
    "T = []\nclass A:\n    def put(s):\n        T.append(1)\nclass B(A):\n    def put(s): super().put()\nB().put()",
    "T = []\nclass A:\n    @property\n    def x(s):\n        T.append(1)\nA().x",
    "T = []\nclass A:\n    def __setitem__(s, k, v):\n        T.append(v)\na = A()\na[0] = 4",
    "T = []\nclass A:\n    def __enter__(s):\n        T.append(1)\n    def __exit__(*a): pass\nwith A(): pass",
    "from dataclasses import dataclass\n@dataclass\nclass A:\n    x: list\nT = []\na = A(T)\na.x.append(1)",
    "from typing import NamedTuple\nclass A(NamedTuple):\n    x: list\n    y: list\nT = []\nA([], T).y.append(1)\n"
    "A(y=[], x=T).x.append(2)\nA(*[T, []]).x.append(3)\nA([], T)[1].append(4)",
    "from types import SimpleNamespace as N\nT = []\nn = N(x=T)\nn.x.append(1)",
    "from types import SimpleNamespace as N\nT = N()\nsetattr(T, 'a', 1)\nT.b = 2\nT.__dict__['c'] = 3",
    "class T(list): pass\nT = T()\nT.append(1)",
    "T = []\nlist(map(T.append, range(3)))",
    "T = []\n[T.append(i) for i in range(3)]",
    "T = []\nfrom functools import partial\nput = partial(T.append, 1)\nput()",
    "T = []\ndef maker(t):\n    def put():\n        t.append(1)\n    return put\nput = maker(T)\nput()",
    "T = [3, 1, 2]\nimport heapq\nheapq.heapify(T)",
    "T = [1, 2]\nprint(T.pop())",
    "T = [1, 2]\ndel T[0]",
    "it = iter([1, 2, 3])\nnext(it)\nT = list(it)",
    "import itertools\nids = itertools.count()\nprint(next(ids))\nT = next(ids)",
    "def g():\n    yield 1\n    yield 2\nit = g()\nfor x in it:\n    break\nT = list(it)",
    "from collections import defaultdict\nT = defaultdict(int)\nprint(T['a'])",
    "import copy\nT = [[1]]\nc = copy.copy(T)\nc[0].append(2)",
    "T = [[1]]\nc = T[:]\nc[0].append(2)",
    "T = [[1]]\n(first,) = T\nfirst.append(2)",
    "T = [[1]]\nmax(T).append(2)",
    "T = [[1]]\nmatch T:\n    case [row]:\n        row.append(2)",
    "T = 1\nglobals()['T'] = 2",
    "T = 1\nglobals().update(T=2)",
    "T = 1\nexec('T = 2')",
    "a = 1\na += 1\nT = eval('a')",
    "T = 1\nif len('ab') == 2:\n    T = 2",
    "T = 1\nprint(T := 2)",
    "for T in range(3):\n    pass",
    "a = 1\nT = a\na = 2",
    "import numpy as np\nT = np.zeros(3)\nview = T[1:]\nview += 1",
    "import numpy as np\nT = np.zeros(4)\nT.reshape(2, 2)[0, 0] = 1",
    "import numpy as np\nT = np.ones(2)\nnp.add(T, 1, out=T)",
    "import sys\nT = sys.argv[5] if len(sys.argv) > 99 else 7",
    "import math\nmath.mine = 3\nT = math.mine\ndel math.mine",
    "from enum import Enum\nT = []\nclass E(Enum):\n    A = 1\n    def put(s):\n        T.append(1)\nE.A.put()",
    "T = []\nclass A:\n    def put(s):\n        T.append(1)\ngetattr(A(), 'put')()",
    "k = 1\nlazy = (k * x for x in (1, 2))\nk = 2\nT = list(lazy)",
    "k = 1\nlazy = map(lambda x: k * x, (1, 2))\nk = 2\nT = list(enumerate(lazy))",
    "T = []\ndef g():\n    T.append(1)\n    yield\nit = g()\nnext(it)",
    "T = []\nlazy = map(T.append, 'ab')\nouter = zip(lazy)\nlist(outer)",
    "from collections import defaultdict\nk = 1\nd = defaultdict(lambda: k)\nk = 2\nT = d[0]",
    "it = iter('abc')\n'a' in it\nT = list(it)",
    "it = iter('abc')\n''.join(it)\nT = list(it)",
    "it = iter('abc')\ndef g():\n    yield from it\nlist(g())\nT = list(it)",
    "import os\nos.environ['GAME_T'] = '2'\nT = os.getenv('GAME_T', '1')",
    "from os import environ, getenv\nenviron.update(GAME_T='2')\nT = getenv('GAME_T', '1')",
    "import sys\nT = 1\nsetattr(sys.modules[__name__], 'T', 2)",
    "import argparse, sys\nsys.argv = ['', '-t2']\np = argparse.ArgumentParser()\n"
    "p.add_argument('-t')\nT = p.parse_args()",
    "C = type('C', (), {'n': 1})\nC.n = 2\nT = C.n",
    "T = []\ntry:\n    raise ValueError(T)\nexcept ValueError as error:\n    error.args[0].append(1)",
    "T = []\nclass A:\n    def __getattr__(s, name):\n        return T\nA().x.append(1)",
    "T = []\nclass A:\n    def __add__(s, other):\n        return T\n(A() + 1).append(1)",
    "import io\nout = io.StringIO()\nprint(1, file=out)\nT = out.getvalue()",
    "import io, json\nout = io.StringIO()\njson.dump(1, out)\nT = out.getvalue()",
    "import numpy as np\nT = np.ones(2)\nT.cumsum(out=T)",
    "import numpy as np\nT = np.ones(2)\nnp.add(T, 1, T)",
    "from collections import ChainMap\nT = {}\nChainMap(T)['a'] = 1",
    "T = {'a': 1}\nfor key in list(T):\n    T[key] /= 2",
    "class A:\n    n = 1\nclass B(A): pass\nA.n = 2\nT = B().n",
    "def f(a=[]):\n    a.append(1)\n    return len(a)\nf()\nT = f()",
]


@pytest.mark.parametrize("text", BUILDERS)
def test_the_model_sees_what_a_plain_run_gives(write, text):
    write(text + MODEL)
    with patch.dict(os.environ), patch("sys.argv", ["game.py"]):
        expected = runpy.run_path("game.py")["model"]()
    assert load("game.py:model").model.function() == expected


DRAWN = [
    "T = random.random()",
    "from random import randint as d\nT = d(1, 6)",
    "from random import *\nT = randint(1, 6)",
    "def d():\n    return random.random()\nT = [d()]",
    "class A:\n    def __init__(s):\n        s.x = random.random()\nT = A().x",
    "T = [1, 2]\nrandom.shuffle(T)",
    "T = [1, 2]\ndef mix(cards):\n    random.shuffle(cards)\nmix(T)",
    "T = [1, 2]\nT.sort(key=lambda _: random.random())",
    "T = 0\nif random.random() < 0.5:\n    T = 1",
    "random.seed(1)\nT = random.random()",
    "T = [1, 2]\ndef pair():\n    if random.random() < 0.5:\n        return pair()\n"
    "    return [0, [T]]\npair()[1][0].pop()",
    "T = random.Random(1).random()",
    "class R(random.Random): pass\nT = R().random()",
    "import functools\nd = functools.partial(random.randint, 1, 6)\nT = d()",
    "T = getattr(random, 'random')()",
    "import numpy as np\nT = np.random.rand()",
    "import numpy as np\nrng = np.random.default_rng(1)\nT = rng.integers(6)",
    "from numpy.random import default_rng\ndef d(g):\n    return g.normal()\nT = d(default_rng())",
    "from scipy import stats\nT = stats.norm(0, 1).rvs()",
    "import numpy as np\nA = np.zeros(2)\nnp.random.default_rng().random(out=A)\nT = A[0]",
    "import secrets\nT = secrets.randbelow(6)",
    "import os\nT = os.urandom(1)",
    "T = input()",
    "while True:\n    try:\n        T = int(input())\n        break\n    except:\n        pass",
    "import time\nT = time.time()",
    "from datetime import date\nT = date.today()",
    "from sibling import T",
    "from dataclasses import *\n@dataclass\nclass A:\n    x: float = field(default_factory=random.random)\nT = A()",
]


@pytest.mark.parametrize("text", DRAWN)
def test_a_value_from_outside_is_asked_for(write, text):
    write("import random\nT = random.random()", "sibling.py")
    write(f"import random\n{text}{MODEL}")
    with pytest.raises(ModelError, match="T=VALUE"):
        load("game.py:model")
    assert load("game.py:model", {"T": [5]}).model.function() == "[5]"


@pytest.mark.parametrize(
    "hidden",
    ["random').random()", "time').time()", "builtins').input()", "numpy').random.rand()"],
)
def test_a_draw_that_reading_misses_is_caught_as_it_runs(write, hidden):
    write(f'import numpy.random\nnumpy.pi\nT = numpy and eval("__import__(\'{hidden}"){MODEL}')
    with pytest.raises(ModelError, match="T=VALUE"):
        load("game.py:model")


UNRELATED = [
    "deck = T[:]\nrandom.shuffle(deck)",
    "deck = list(T) * 2\nrandom.shuffle(deck)",
    "import copy\ndeck = copy.deepcopy(T)\nrandom.shuffle(deck)",
    "def mixed(cards):\n    cards = cards.copy()\n    random.shuffle(cards)\n    return cards\nprint(mixed(T))",
    "total = 0\nwhile True:\n    x = random.choice(T)\n    x += 1\n    total += x",
    "hand = random.sample(T, 2)\nhand.sort()",
    "def deal(table):\n    if random.random() < 0.5:\n        return deal(table)\n"
    "    return [len(table)]\ndeal(T).pop()",
    "import not_installed\nnot_installed.show()",
    "def other():\n    T = []\n    T.append(input())\nother()",
    "print([random.random() for T in range(10**9)])",
    "open('results.txt', 'w').write(str(T))",
]


@pytest.mark.parametrize("text", UNRELATED)
def test_what_cannot_matter_is_passed_over(write, text):
    write(f"import random\nT = [1, 2]\n{text}{MODEL}")
    assert load("game.py:model").model.function() == "[1, 2]"
    assert not Path("results.txt").exists()


@pytest.mark.parametrize(
    "driver",
    [
        "print(model())\nT = 2\nprint(model())",
        "for T in (2, 3):\n    model()",
        "for i in range(10**6):\n    model()\n    if i == 500:\n        T = 2",
    ],
)
def test_a_constant_that_the_driver_changes_is_asked_for(write, driver):
    write(f"T = 1{MODEL}{driver}")
    with pytest.raises(ModelError, match=r"T=(VALUE|\d,\d)"):
        load("game.py:model")


def test_a_name_reused_after_the_last_use_keeps_its_earlier_value(write):
    write(f"T = 1{MODEL}print(model())\nT = 2")
    loaded = load("game.py:model")
    assert loaded.model.function() == "1"
    assert "changes T later" in loaded.notes[0]


def test_the_models_own_state_starts_as_the_file_sets_it(write):
    write("n = 0\ndef model():\n    global n\n    n += 1\n    return n\nfor _ in range(5):\n    model()")
    assert [load("game.py:model").model.function() for _ in range(2)] == [1, 1]


def test_an_override_reaches_what_is_worked_out_from_it(write):
    write("A, B = 1, 2\nif B:\n    A = 5\n    C = A * 10\nT = (A, B, C)" + MODEL)
    assert [load("game.py:model", given).model.function() for given in ({"A": 7}, {})] == ["(7, 2, 70)", "(5, 2, 50)"]


def test_a_given_list_is_not_changed(write):
    write("T = []\ndef model():\n    T.append(1)\n    return len(T)")
    params = {"T": [0]}
    assert [load("game.py:model", params).model.function() for _ in range(2)] == [2, 2]


def test_an_answer_to_a_prompt_is_text(write):
    write("T = input('1 or 2?').strip()" + MODEL)
    assert load("game.py:model", {"T": 1}).model.function() == "'1'"


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"RAET": 1}, "Did you mean RATE"),
        ({"RUNS": 1}, "does not use RUNS"),
        ({"RATE": "x"}, "is a number"),
        ({"hp": 1}, "within the trial"),
        ({"model": {"hp": 1}}, "cannot be set"),
    ],
)
def test_a_value_that_would_change_nothing_is_refused(write, params, message):
    write("RATE = 5\nRUNS = 9\ndef model():\n    hp = 3\n    return RATE + hp")
    with pytest.raises(InputError, match=message):
        load("game.py:model", params)


@pytest.mark.parametrize(
    ("imports", "call"),
    [
        ("from rules.odds import rate", "rate()"),
        ("from rules.odds import *", "rate()"),
        ("import rules.odds", "rules.odds.rate()"),
        ("import rules.odds as o", "o.rate()"),
        ("from rules import odds", "odds.rate()"),
    ],
)
def test_siblings_are_sliced_and_overridden_too(write, imports, call):
    write("RATE = 5\nname = input()", "in/rules/config.py")
    write(
        "from .config import RATE\nimport missing\ndef rate():\n    return RATE\nwhile True: pass", "in/rules/odds.py"
    )
    write(f"{imports}\ndef model():\n    return {call}", "in/game.py")
    assert [load("in/game.py:model", given).model.function() for given in ({}, {"RATE": 6}, {})] == [5, 6, 5]
    assert "rules" not in sys.modules


def test_a_change_to_a_siblings_constant_counts(write):
    write("RATE = 5\ndef rate():\n    return RATE", "config.py")
    write("import config\nconfig.RATE = 8\ndef model():\n    return config.rate()")
    assert load("game.py:model").model.function() == 8


def test_loading_leaves_the_process_alone(write, capsys):
    write("import random, sys\nrandom.seed(1)\nsys.path.append('x')\nT = print('hello')" + MODEL)
    write("import os\nos.environ['GAME_T'] = '2'\n" + Path("game.py").read_text(encoding="utf-8"))
    keep_dask_off_random()
    before = random.getstate(), list(sys.path), sys.stdin, sys.argv
    load("game.py:model")
    assert (random.getstate(), sys.path, sys.stdin, sys.argv) == before
    assert capsys.readouterr() == ("", "")
    assert "GAME_T" not in os.environ


def test_a_model_is_pickled_by_value(write):
    write("K = 4", "config.py")
    write(
        dedent("""
        import config
        from dataclasses import dataclass
        @dataclass
        class Die:
            sides: int = 6
            def top(self):
                return self.sides * config.K
        input()
        """)
    )
    data = cloudpickle.dumps(load("game.py:Die.top").model.function, pickle.HIGHEST_PROTOCOL)
    worker = "import pickle, sys; from trueodds.language.source import definition as d\n"
    worker += "f = pickle.load(sys.stdin.buffer); print(f(sides=2), d(f).name)"
    assert subprocess.run([sys.executable, "-c", worker], input=data, capture_output=True).stdout.split() == [
        b"8",
        b"top",
    ]


def test_an_attribute_that_is_changed_in_a_loop_does_not_keep_a_file_from_loading(tmp_path):
    (path := tmp_path / "weakest.py").write_text(
        dedent("""
        import random
        class Hero:
            def __init__(self):
                self.hp = 0
        def model():
            party = [Hero(), Hero()]
            for _ in range(3):
                weakest = min(party, key=lambda hero: hero.hp)
                weakest.hp += random.randint(1, 2)
            return party[0].hp
        """)
    )
    # The first hero is healed again unless a 2 was followed by a 1.
    assert odds(load(str(path)).model).mean() == 1.5 + 0.75 * 1.5


def test_a_generator_that_the_script_leaves_open_closes_quietly(write):
    write("def g():\n    yield 1\n    yield 2\nit = g()\nT = next(it)" + MODEL)
    namespace = load("game.py:model").model.function.__globals__
    namespace["it"].close()
    assert list(namespace["it"]) == []
