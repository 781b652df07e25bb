"""Asking about a script changes nothing, and an answer never rests on an effect that did not happen."""

import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from textwrap import indent

import pytest

from trueodds import ModelError, odds, simulate
from trueodds.scripts import load

OPENING = """import atexit, csv, gzip, json, logging, os, pickle, random, shelve, shutil, signal, socket, sqlite3
import subprocess, sys, tempfile, threading, weakref, zipfile
import logging.handlers
from pathlib import Path
from urllib.request import urlopen
import numpy as np
TOUCH = [sys.executable, '-c', 'open("ran", "w")']
"""
TRIAL = "\ndef trial():\n    return random.randint(1, RATE) == 1\n"


@pytest.fixture(autouse=True)
def unchanged(write):
    write("precious", "out/kept.txt")
    write('{"rate": 6}', "save.json")
    write('{"rate": 2}', "easy.json")
    with closing(sqlite3.connect("drops.db")) as database, database:
        database.execute("pragma journal_mode=wal")
        database.execute("create table rates as select 6 as rate")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*") if ".py" not in path.suffix}

    before = contents()
    yield
    assert contents() == before


def in_setup(text):
    return f"{OPENING}def setup():\n    global RATE\n{indent(text, '    ')}\nsetup(){TRIAL}"


def chance(spec, params=None):
    return odds(load(spec, params).model).pmf(True)


@pytest.mark.parametrize(
    "effect",
    [
        "open('out/kept.txt', 'w').close()",
        "with open('out/kept.txt', 'a') as f:\n    json.dump([1], f)\n    csv.writer(f).writerow([1])",
        "with Path('table').open('wb') as f:\n    pickle.dump([1], f)\n    np.save(f, np.ones(2))",
        "with gzip.open('table.gz', 'wt') as f:\n    json.dump([1], f)",
        "Path('out/kept.txt').write_text('')\nPath('out/kept.txt').unlink()",
        "for path in Path('out').iterdir():\n    path.rename(path.with_suffix('.old'))",
        "list(map(os.remove, ['easy.json']))",
        "if os.path.exists('out'):\n    shutil.rmtree('out')\nos.makedirs('out/new')",
        "os.makedirs('new')\nif not os.path.exists('new/runs.csv'):\n    open('new/runs.csv', 'w')",
        "os.remove('easy.json')\nassert os.stat('save.json').st_size",
        "os.makedirs('.', exist_ok=True)\nshutil.copy('save.json', 'save.bak')",
        "try:\n    os.remove('easy.json')\nexcept BaseException:\n    sys.exit()",
        "while True:\n    try:\n        open('ran', 'w')\n        break\n    except:\n        pass",
        "folder = tempfile.mkdtemp(dir='.')\nopen(os.path.join(folder, 'x'), 'w').write('')\nprint(f'In {folder}')",
        "with tempfile.NamedTemporaryFile(dir='.', delete=False) as f:\n    f.write(b'')",
        "logging.basicConfig(filename='run.log', force=True)",
        "log = logging.Logger('game')\nlog.addHandler(logging.handlers.RotatingFileHandler('run.log'))\nlog.error('x')",
        "log = logging.Logger('game')\nlog.addHandler(logging.FileHandler('run.log', delay=True))\nlog.error('x')",
        "for _ in 'ab':\n    db = sqlite3.connect('runs.db')\n    db.execute('create table runs (n)')\n    db.commit()",
        "with shelve.open('shelf') as shelf:\n    shelf['runs'] = 1",
        "np.save('table', np.ones(2))\nnp.savetxt('table.txt', np.ones(2))\nnp.ones(2).tofile('table.bin')",
        "with zipfile.ZipFile('all.zip', 'w') as z:\n    z.write('easy.json')",
        "os.system('cls' if os.name == 'nt' else 'clear')",
        "atexit.register(os.remove, 'easy.json')\nweakref.finalize(setup, os.remove, 'easy.json')",
        "@atexit.register\ndef save():\n    open('ran', 'w')",
        "signal.signal(signal.SIGINT, lambda *_: open('ran', 'w'))",
        "sqlite3.connect(':memory:').execute(\"attach 'other.db' as other\")",
        "class Log:\n    file = open('out/kept.txt', 'w')",
        "def logged(f):\n    Path('ran').touch()\n    return f\n@logged\ndef g(): pass",
        "class Log:\n    def __del__(self):\n        open('ran', 'w')\nLog()",
        "with open('easy.json', 'r+') as f:\n    assert json.load(f)['rate'] == 2\n    f.truncate(0)",
    ],
)
def test_an_effect_does_nothing_and_the_answer_comes(write, effect):
    script = in_setup(f"{effect}\nRATE = json.load(open('save.json'))['rate']")
    assert chance(write(script) + ":trial") == Fraction(1, 6)


@pytest.mark.parametrize(
    "effect",
    [
        "done = subprocess.run(TOUCH)\nprint(done.returncode)",
        "subprocess.Popen(TOUCH).wait()",
        "os.system('echo > ran')",
    ],
)
def test_no_program_is_started(write, effect):
    assert chance(write(in_setup(f"{effect}\nRATE = 6")) + ":trial") == Fraction(1, 6)


def test_nothing_connects(write):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        host, port = address = server.getsockname()
        telling = f"socket.create_connection({address}).sendall(b'hi')\nRATE = 6"
        assert chance(write(in_setup(telling)) + ":trial") == Fraction(1, 6)
        for asking in (
            f"RATE = json.load(urlopen('http://{host}:{port}'))['rate']",
            f"try:\n    socket.create_connection({address})\n    RATE = 6\nexcept OSError:\n    RATE = 2",
        ):
            with pytest.raises(ModelError, match="connects"):
                chance(write(in_setup(asking)) + ":trial")
        with pytest.raises(BlockingIOError):
            server.accept()


READ = "RATE = json.load(open('save.json'))['rate']"
CHANGES = [
    "json.dump({'rate': 2}, open('save.json', 'w'))",
    "shutil.copy('easy.json', './out/../save.json')",
    "name = 'save'\nPath(f'{name}.json').write_text('{\"rate\": 2}')",
    "SAVE = Path('save.json')\nos.replace('easy.json', SAVE)",
    "subprocess.run(TOUCH)",
    "for name in os.listdir():\n    if name.startswith('sa'):\n        os.remove(name)",
    "shutil.copytree('out', '.', dirs_exist_ok=True)",
    "json.dump({'rate': random.randint(1, 6)}, open('save.json', 'w'))",
]


@pytest.mark.parametrize("change", CHANGES)
def test_a_file_that_a_skipped_line_changes_is_not_read(write, change):
    write(f"{OPENING}{change}\n{READ}{TRIAL}")
    with pytest.raises(ModelError, match="RATE=VALUE"):
        chance("game.py:trial")
    assert chance("game.py:trial", {"RATE": 2}) == Fraction(1, 2)


@pytest.mark.parametrize(
    "before",
    [
        "shutil.copy('save.json', 'save.bak')",
        "os.system('clear')",
        "import not_installed\nnot_installed.show(open('easy.json'))",
        "open(input(), 'w')",
        "name = input(open('save.json').read())",
        "os.makedirs('out', exist_ok=True)\nopen('out/save.json', 'w')",
    ],
)
def test_a_file_that_stays_as_it_is_can_be_read(write, before):
    assert chance(write(f"{OPENING}{before}\n{READ}{TRIAL}") + ":trial") == Fraction(1, 6)


@pytest.mark.parametrize(
    "text",
    [
        *(f"{change}\n{READ}" for change in CHANGES),
        "os.remove('save.json')\nRATE = 6 if os.path.exists('save.json') else 2",
        "shutil.rmtree('out')\nRATE = 6 if Path('out/kept.txt').is_file() else 2",
        "Path('out/new.txt').touch()\nRATE = len(os.listdir('out'))",
        "np.save('table', [2])\nRATE = np.load('table.npy')[0]",
        "open('save.json', 'w')\nRATE = os.stat('save.json').st_size",
        "RATE = 6 + os.system('echo > ran')",
        "RATE = int(subprocess.check_output(TOUCH))",
        "RATE = 2 if shelve.open('shelf').get('rate') is None else 6",
        "rates = [6]\nrates.extend(subprocess.getoutput('echo > ran'))\nRATE = rates[-1]",
        'RATE = 6\nexec(\'open("ran", "w"); RATE = 2\', globals())',
        "rates = [6]\nworker = threading.Thread(target=rates.append, args=[2])\nworker.start()\nRATE = rates[-1]",
        "with sqlite3.connect('drops.db') as db:\n    db.execute('update rates set rate = 2')\n"
        "RATE = sqlite3.connect('drops.db').execute('select rate from rates').fetchone()[0]",
    ],
)
def test_a_trial_that_depends_on_an_effect_is_refused_with_a_line(write, text):
    with pytest.raises(ModelError) as raised:
        chance(write(in_setup(text)) + ":trial")
    assert raised.value.span.line > OPENING.count("\n")


def test_a_line_that_is_tried_out_leaves_a_given_value_alone(write):
    write(f"{OPENING}N = []\nN.append(os.getcwd())\n{READ} + len(N){TRIAL}")
    assert chance("game.py:trial", {"N": []}) == Fraction(1, 6)


def test_a_database_can_be_read(write):
    reading = "for _ in 'ab':\n    RATE = sqlite3.connect('drops.db').execute('select rate from rates').fetchone()[0]"
    assert chance(write(in_setup(reading)) + ":trial") == Fraction(1, 6)


GAME = """
class Game:
    def __init__(self):
        self.rate, self.log, self.notes = 6, open('out/kept.txt', 'w'), shelve.open('shelf')
    def __del__(self):
        os.remove('easy.json')
GAME = Game()
def trial():
    roll = random.randint(1, GAME.rate)
    {}
    return roll == 1
"""


@pytest.mark.parametrize("line", ["print(roll, file=GAME.log)", "GAME.log.write(f'{roll}')"])
def test_a_trial_may_write_to_a_file_that_the_script_opened(write, line):
    assert chance(write(OPENING + GAME.format(line)) + ":trial") == Fraction(1, 6)


@pytest.mark.parametrize(
    "line",
    [
        "roll += GAME.notes['bonus']",
        "roll += GAME.notes.get('a') is None",
        "roll = 1 if GAME.notes else 2",
        "return GAME.notes",
    ],
)
def test_a_trial_may_not_use_a_result_that_an_object_holds(write, line):
    with pytest.raises(ModelError, match="has no effects"):
        chance(write(OPENING + GAME.format(line)) + ":trial")


def test_the_files_that_a_script_imports_have_no_effects(write):
    write("import os\ndef rate():\n    os.remove('save.json')\n    return 6\nRATE = rate()", "rules.py")
    assert chance(write(f"import random\nfrom rules import RATE{TRIAL}") + ":trial") == Fraction(1, 6)


def test_a_helper_of_both_the_setup_and_the_trial_is_still_followed(write):
    helper = "def rate(save=False):\n    if save:\n        open('ran', 'w')\n    return 6\nTOP = rate(True)\n"
    write(f"import random\n{helper}def trial():\n    return random.randint(1, rate()) == TOP")
    assert chance("game.py:trial") == Fraction(1, 6)


def test_the_lines_before_a_loop_in_a_function_have_no_effects(write):
    write(
        "import random\ndef main():\n    log = open('out/kept.txt', 'w')\n    hits = 0\n    for _ in range(10**6):\n"
        "        hit = random.randrange(6) == 0\n        print(hit, file=log)\n        hits += hit\nmain()"
    )
    assert odds(load("game.py:5").model, of="hit").pmf(True) == Fraction(1, 6)


@pytest.mark.parametrize(
    "line",
    ["np.savez_compressed('table', [1])", "np.ones(2).dump('table')", "return str(Loud())", "return Loud() == 1"],
)
def test_what_cpython_runs_for_the_trial_has_no_effects(write, line):
    loud = "class Loud:\n def __str__(self, *_):\n  shutil.rmtree('out')\n  return ''\n __eq__ = __str__\n"
    write(f"{OPENING}{loud}def trial():\n    if random.randrange(2):\n        {line}\n    return True")
    with pytest.raises(ModelError):
        chance("game.py:trial")


def test_a_loop_in_a_function_may_not_use_a_result(write):
    write(
        "import random, shelve\ndef main():\n    luck = shelve.open('shelf').get('luck')\n    for _ in range(10**6):\n"
        "        hit = random.randrange(6 if luck is None else 2) == 0\nmain()"
    )
    with pytest.raises(ModelError, match="luck=VALUE"):
        load("game.py:4")


def test_workers_have_no_effects(write):
    write(OPENING + GAME.format("print(roll, file=GAME.log)"))
    assert simulate(load("game.py:trial").model, runs=200_000, seed=1, workers=2, engine="python").runs == 200_000


def test_nothing_happens_as_python_exits(write):
    write(OPENING + GAME.format("pass").replace("self.rate,", "atexit.register(os.remove, 'save.json'); self.rate,"))
    done = subprocess.run([sys.executable, "-m", "trueodds", "odds", "game.py:trial"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


C_LIBRARY = "import ctypes, ctypes.util\nlibc = ctypes.CDLL(None)\n"


@pytest.mark.skipif(sys.platform == "win32", reason="It calls the C library of Unix.")
@pytest.mark.parametrize("call", ["remove(b'save.json')", "creat(b'new.bin', 0o600)", "fopen(b'save.json', b'w')"])
def test_a_compiled_library_changes_no_file(write, call):
    script = C_LIBRARY + in_setup(f"libc.{call}\nRATE = libc.abs(-6)")
    try:
        assert chance(write(script)) == Fraction(1, 6)
    except ModelError as error:
        assert "ctypes" in error.cause


@pytest.mark.parametrize(
    ("line", "answer"),
    [("RATE = 6", Fraction(1, 6)), ("RATE = json.load(open('save.json'))['rate']", None)],
)
def test_a_compiled_saver_does_nothing(write, monkeypatch, line, answer):
    # A function of a library that would announce nothing.
    saved = []
    library = type(sys)("imaging")
    library.imwrite = type("imwrite", (), {"__module__": "imaging", "__init__": lambda _, path: saved.append(path)})
    monkeypatch.setitem(sys.modules, "imaging", library)
    spec = write("import imaging\n" + in_setup(f"imaging.imwrite('save.json')\n{line}"))
    if answer:
        assert chance(spec) == answer
    else:
        with pytest.raises(ModelError, match="would have changed"):
            chance(spec)
    assert not saved
