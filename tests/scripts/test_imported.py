"""Drawn constants in a module that the user has imported, or in a notebook."""

import linecache
import runpy
import subprocess
import sys

import pytest

from trueodds import ModelError
from trueodds.scripts.imported import refuse_drawn_constants

MODEL = "\ndef helper():\n    return T\ndef model():\n    return random.random() < helper()\n"
CHECK = "check(model)\n"


def run(write, text):
    runpy.run_path(write(f"import random\n{text}"), {"check": refuse_drawn_constants}, "__main__")


@pytest.mark.parametrize(
    "text",
    [
        f"T = random.random(){MODEL}{CHECK}",
        f"x = [0.1, 0.2]\nrandom.shuffle(x)\nT = x[0]{MODEL}{CHECK}",
        f"T = 1{MODEL}if __name__ == '__main__':\n    T = random.random()\n    {CHECK}",
        f"T = 1{MODEL}for _ in range(2):\n    T = random.random()\n    {CHECK}",
        "T = random.random()\ndef model(limit=T):\n    return random.random() < limit\n" + CHECK,
        "from trueodds import simulate\ndef coin():\n    return random.randrange(2)\n"
        f"T = simulate(coin, runs=9).mean(){MODEL}{CHECK}",
        f"import numpy\nrolls = numpy.vectorize(lambda n: random.randrange(n))\nT = rolls([9])[0]{MODEL}{CHECK}",
        "T = random.random()\ncheck(lambda: random.random() < T)",
        f"T = 1{MODEL}for _ in range(2):\n    {CHECK}    T = random.random()",
        f"T = 1{MODEL}for T in [random.random()]:\n    {CHECK}",
    ],
)
def test_refused(write, text):
    with pytest.raises(ModelError, match="depends on a draw"):
        run(write, text)


@pytest.mark.parametrize(
    "text",
    [
        f"T = 0.5\nother = random.random(){MODEL}{CHECK}",
        f"T = random.random()\nT = 0.5{MODEL}{CHECK}",
        f"T = 0.5{MODEL}{CHECK}T = random.random()",
        f"T = 1{MODEL}for T in (0.1, 0.2):\n    model()\n    {CHECK}    model()",
        f"T = 1{MODEL}for percent in (10, 20):\n    T = percent / 100\n    model()\n    {CHECK}",
        f"T = 0.5{MODEL}def other(lives=3):\n    lives -= 1\n    return model()\n"
        "from trueodds import odds\nfor each in (model, other):\n    odds(each), model(), check(model)",
        f"T = 0.5{MODEL}results = [model() for _ in range(9)]\n{CHECK}",
        "import pytest\nT = [0]\ndef other():\n    T[0] = random.random()\nCASES = [pytest.param(other)]"
        + MODEL
        + CHECK,
        "import trueodds\nT = 0\ndef other():\n    global T\n    T = random.random()\ntrueodds.fresh(other)"
        + MODEL
        + CHECK,
        "rng = random.Random(1)\nrng.random()\ndef model():\n    return rng.random() < 0.5\n" + CHECK,
        "T = random.random()\ndef outer(T):\n    return lambda: random.random() < T\ncheck(outer(0.5))",
        "from trueodds import odds, simulate\nimport enum\nclass T(enum.Enum):\n    A = 1\n    B = 2\n"
        "def model():\n    return random.choice([T.A, T.B])\n"
        "for _ in range(2):\n    odds(model).pmf(T.A).as_integer_ratio()\n    simulate(model, runs=2).pmf(T.B)",
        f"T = sorted({{'a', 'b'}}).index('a'){MODEL}{CHECK}",
        f"import numpy\nT = 0.5\nrolls = numpy.vectorize(lambda n: random.randrange(n))\ndef model():\n"
        f"    return rolls\n{CHECK}",
        "n = 0\ndef model():\n    global n\n    n += random.randrange(2)\n    return n\nmodel()\n" + CHECK,
    ],
)
def test_no_false_alarm(write, text):
    assert run(write, text) is None


def test_a_table_in_a_sets_order_is_refused(write):
    with pytest.raises(ModelError, match="order of a set"):
        run(write, f"T = list({{'a', 'b'}}).index('a'){MODEL}{CHECK}")


def run_cells(*cells):
    """Runs them as IPython does: each one's text goes to linecache, and to the history `_ih`."""
    namespace = {"__name__": "__main__", "_ih": [""], "check": refuse_drawn_constants}
    for number, cell in enumerate(("import random", *cells)):
        name = f"<cell-{number}-{hash(cells)}>"
        linecache.cache[name] = (len(cell), None, cell.splitlines(keepends=True), name)
        namespace["_ih"].append(cell.rstrip())
        if "get_ipython" not in cell and "!" not in cell:
            exec(compile(cell, name, "exec"), namespace)


@pytest.mark.parametrize(
    "cells",
    [
        ("pass\nT = random.random()", MODEL, CHECK),
        (MODEL, "T = 0.5", CHECK, "pass\nT = random.random()", "not python!", CHECK),
        ("T = [0, 1]", "pass\nrandom.shuffle(T)\ncheck(lambda: T[0])"),
        ("get_ipython().run_cell_magic('time', '', 'pass\\nT = random.random()')", MODEL, MODEL, CHECK),
    ],
)
def test_a_value_drawn_in_a_cell_is_refused(cells):
    with pytest.raises(ModelError, match=r"depends on a draw(?s:.*)In \[\d\], line 2\n.*random\."):
        run_cells(*cells)


@pytest.mark.parametrize(
    "cells",
    [
        ("T = random.random()", "T = 0.5", MODEL, CHECK),
        ("T = 0.5", MODEL, "results = [model() for _ in range(9)]", f"{CHECK}T = random.random()"),
        ("T = random.random()", "def model():\n    return T", "def model():\n    return 1", CHECK),
    ],
)
def test_no_false_alarm_in_cells(cells):
    assert run_cells(*cells) is None


def test_a_caller_that_leads_deep_into_a_program_does_not_stop_the_question(tmp_path):
    steps = "\n".join(f"def step{number}():\n    return step{number + 1}()" for number in range(300))
    (tmp_path / "deep.py").write_text(
        f"import random, trueodds\nFACES = [1, 2]\ndef roll():\n    return random.choice(FACES)\n{steps}\n"
        "def step300():\n    return trueodds.odds(roll).mean()\nmean = step0()\n"
    )
    assert runpy.run_path(str(tmp_path / "deep.py"), run_name="__main__")["mean"] == 1.5


def test_a_question_from_python_does_not_import_the_loader(write):
    text = "import random, sys, trueodds\nN = 6\ntrueodds.odds(lambda: random.randrange(N)).mean()\n"
    done = subprocess.run([sys.executable, write(text + "print(*sys.modules)")], capture_output=True, text=True)
    assert "trueodds.scripts.imported" in done.stdout
    assert "trueodds.scripts.loading" not in done.stdout
