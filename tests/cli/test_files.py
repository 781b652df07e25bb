"""No output replaces an input or another output, and no option is dropped."""

import os
import shlex
import subprocess
import sys

import pytest
from cli.running import run

FILES = {
    "game.py": """
import json
from random import randrange
from tables import SIDES
from trueodds import choose
try:
    BONUS = json.load(open("rates.json"))["bonus"]
except BaseException:
    BONUS = 0
def game():
    return randrange(SIDES) + choose("take", [0, BONUS])
""",
    "tables.py": "SIDES = 6\n",
    "unrelated.py": "precious = True\n",
    "rates.json": '{"bonus": 1}',
    "runs.csv": "digs\n4\n17\n9\n",
    "rng.txt": "from trueodds import Console\nrng = Console.lcg(5, 1, 2**8, output=(0, 7), scaling='modulo')\n",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "sub").mkdir()
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def refused(folder, command):
    before, ran = contents(folder), run(*shlex.split(command))
    assert (ran.status, ran.out) == (2, "") and contents(folder) == before
    return ran.err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("check dampe runs.csv -o runs.csv", "would overwrite runs.csv"),
        ("fit drop runs.csv -o sub/../runs.csv", "would overwrite runs.csv"),
        ("best game.py --save game.py", "Python code"),
        ("export game.py -o tables.py", "Python code"),
        ("best lucky-7 --save unrelated.py", "Python code"),
        ("best game.py -o rates.json", "would overwrite rates.json"),
        ("odds chomp-race --console rng.txt -o rng.txt", "would overwrite rng.txt"),
        ("best game.py --strategy runs.csv --save runs.csv", "would overwrite runs.csv"),
        ("best game.py --save both.json -o ./sub/../both.json", "are the same file"),
        ("odds dampe --plot both.svg -f text -o both.svg", "are the same file"),
        ("best game.py --save missing/plan.json", "its folder does not exist"),
    ],
)
def test_a_clash_is_refused(folder, command, cause):
    assert cause in refused(folder, command)


@pytest.mark.skipif(sys.platform == "win32", reason="links need special rights")
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_is_the_same_file(folder, link):
    link("runs.csv", "verdict.csv")
    link("game.py", "page.html")
    assert "would overwrite runs.csv" in refused(folder, "check dampe runs.csv -o verdict.csv")
    assert "--output page.html would" in refused(folder, "report game.py -o page.html")


def test_a_consoles_file_changes_nothing(folder):
    (folder / "rng.py").write_text("open('runs.csv', 'w')\n" + FILES["rng.txt"])
    assert "writes a file" in refused(folder, "odds chomp-race --console rng.py")


def test_an_earlier_output_is_replaced(folder):
    for _ in range(2):
        assert run("best", "game.py", "--save", "plan.json", "-o", "best.json").status == 0
    assert run("odds", "game.py", "--strategy", "plan.json", "-o", "best.json").status == 0


def test_a_redirected_stream_counts(folder):
    command = [sys.executable, "-m", "trueodds", "check", "dampe"]
    with open("runs.csv") as log:
        assert subprocess.run([*command, "-", "-o", "runs.csv"], stdin=log, capture_output=True).returncode == 2
    with open("runs.csv", "a") as log:
        assert subprocess.run([*command, "runs.csv"], stdout=log, stderr=subprocess.PIPE).returncode == 2
    assert (folder / "runs.csv").read_text() == FILES["runs.csv"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("odds dampe --of digs --of rupees", "--of is given twice"),
        ("odds dampe -o a.txt --output b.txt", "--output is given twice"),
        ("odds dampe --repeat 1 --repeat 2", "--repeat is given twice"),
        ("odds dampe --exact --float", "--exact and --float conflict"),
        ("tune pity --for rate --for ramp --mean 80", "as many different parameters as targets"),
        ("tune drop --mean 8 --between 0 1 --between 0 0.5", "a range for each parameter"),
        ("odds lucky-7 --always bet=a --always bet=b", "answers bet twice"),
        ("odds drop rate=1/2 rate=1/3", "rate is given twice"),
        ("compare drop rate=1/2 vs drop --with rate=1/3", "rate is given twice"),
    ],
)
def test_an_option_given_twice_is_refused(folder, command, cause):
    assert cause in refused(folder, command)


def test_saying_the_same_twice_drops_nothing():
    assert run("odds", "drop", "-f", "json", "--format", "json", "--exact", "--exact").json["model"] == "drop"
