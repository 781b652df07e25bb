"""What a question does to the user's process: what it loads, how it leaves the collector, and how the script ends."""

import subprocess
import sys

import pytest

QUESTION = """
import atexit, gc, os, random, sys, trueodds
def ask(**how):
    assert trueodds.odds(lambda: random.randrange(6), **how).mean() == 2.5
"""
#: The end of the last collection shows what was decided.
WATCHING_THE_EXIT = """
def tell(phase, details):
    if phase == "stop" and sys.is_finalizing():
        gc.callbacks.remove(tell)
        os.write(2, b"skipped" if gc.get_freeze_count() > 2000 else b"collected")
gc.callbacks.append(tell)
"""
NOT_FOR_A_SMALL_QUESTION = """
numpy scipy flint llvmlite psutil click rich jinja2 json html shutil logging subprocess concurrent importlib.metadata
trueodds.analysis trueodds.present trueodds.logs trueodds.consoles trueodds.engine.native trueodds.solve.kernels
trueodds.solve.decisions trueodds.results.strategy trueodds.request.conditions trueodds.summaries.tracing
trueodds.summaries.inference trueodds.language.passes.symmetry.uses trueodds.scripts.loading
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.delenv("TRUEODDS_CROSS_CHECK", raising=False)

    def run(*parts):
        (tmp_path / "script.py").write_text("\n".join([QUESTION, *parts]))
        done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    return run


def test_a_small_question_loads_only_what_it_needs(run):
    # On a slow computer, the watch on the memory would come to load psutil.
    patient = "import trueodds.hosts.memory as memory; memory._FIRST_LOOK_SECONDS = 1e9"
    loaded = run(patient, "ask(); print(*sys.modules)").stdout.split()
    assert "trueodds.crosscheck.games" in loaded
    assert not set(NOT_FOR_A_SMALL_QUESTION.split()).intersection(loaded)


@pytest.mark.parametrize(
    "setting", ["", "gc.disable()", "gc.set_threshold(0)", "gc.set_threshold(5, 6)", "gc.freeze()"]
)
def test_the_collector_is_left_as_the_user_set_it(run, setting):
    look = "print(gc.isenabled(), gc.get_threshold(), gc.get_freeze_count() > 2000, gc.callbacks)"
    before, after = run(setting, look, "ask()", look).stdout.splitlines()
    assert before == after


def test_garbage_from_before_a_question_is_still_collected(run):
    cycle = "import weakref\nclass Loop: pass\nloop = Loop(); loop.me = loop; seen = weakref.ref(loop)"
    assert run(cycle, "ask(); del loop; gc.collect(); print(seen())").stdout == "None\n"


@pytest.mark.parametrize("engine", ["python", "native"])
def test_the_exit_is_hastened_where_nothing_could_tell(run, engine):
    done = run(WATCHING_THE_EXIT, "atexit.register(print, 'bye')", f"ask(engine={engine!r})", "print('hi', end=' ')")
    assert (done.stdout, done.stderr) == ("hi bye\n", "skipped")


@pytest.mark.parametrize(
    "code",
    [
        "file = open('out', 'w'); file.write('kept')",
        "class Log: pass\nlog = Log(); log.me = log; log.file = open('out', 'w'); log.file.write('kept')",
        "sys.stdout = open('out', 'w'); print(end='kept')",
        "class Log:\n def __del__(self, open=open):\n  open('out', 'wb').write(b'kept')\nlog = Log()",
        "def last(open=open):\n try: yield\n finally: open('out', 'wb', 0).write(b'kept')\nnext(held := last())",
        "def late():\n global file; file = open('out', 'w'); file.write('kept')\natexit.register(late)",
        "import sqlite3; open('out', 'w').write('kept')",
        "import python_calamine; open('out', 'w').write('kept')",
    ],
    ids=["open file", "in a cycle", "as stdout", "__del__", "generator", "opened late", "database", "compiled code"],
)
def test_the_exit_is_pythons_own_where_anything_is_left_to_finalise(run, tmp_path, code):
    assert run(WATCHING_THE_EXIT, code, "ask()").stderr == "collected"
    assert (tmp_path / "out").read_text() == "kept"


@pytest.mark.parametrize(("opening", "left"), [("pass", None), ("os.environ['NUMPY_MADVISE_HUGEPAGE'] = '1'", "1")])
def test_huge_pages_are_used_only_if_the_user_asks_and_the_environment_is_left_alone(run, monkeypatch, opening, left):
    monkeypatch.delenv("NUMPY_MADVISE_HUGEPAGE", raising=False)
    is_set = "sys.modules['numpy._core._multiarray_umath']._get_madvise_hugepage()"
    run(
        opening,
        "ask(engine='native')",
        f"assert (os.environ.get('NUMPY_MADVISE_HUGEPAGE'), {is_set}) == {left, bool(left)}",
    )
