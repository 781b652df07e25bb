import os
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from cli.running import run

from trueodds.cli.verbs import VERBS

MODELS = Path(__file__).with_name("models.py")
COMMAND = [sys.executable, "-m", "trueodds"]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("odds dampee", "dampe"),
        ("odds dampe metod=reset", "method"),
        ("odds dampe --of dig", "digs"),
        ("odds drop rate=150%", "rate"),
        ("odds drop rate=often", "rate is a number"),
        ("odds fruit-spin rigged=maybe", "rigged is a switch"),
        (f"odds '{MODELS}:throw' ball=GRAT", "GREAT?"),
        ("od dampe", "odds?"),
        ("odds dampe --repeat 0", "whole number"),
        ("odds dampe --no-such-flag", "No such option"),
        ("odds drops tries=3,000", "tries=3000"),
        ("odds sweet-surprise", "--always bet="),
        ("odds sweet-surprise --always bet=bigg", "big?"),
        ("odds chomp-race multiplier=4,5", "With multiplier=5"),
        ("odds dampe --format htm", "no format"),
        ("odds dampe -o odds.xyz", "--format"),
        ("odds dampe -o no/such/folder.csv", "folder does not exist"),
        ("odds dampe --fresh --repeated", "one of them"),
        ("odds chomp-race cake=400 --max-states 50", "simulate"),
        (f"odds '{MODELS}:crashes'", "10 // random.randrange(100)"),
        ("table chomp-race --up-to 3", "need numbers"),
        ("luck dampe", "needs your result"),
        ("luck dampe many", "is a number"),
        ("luck chomp-race litle", "little?"),
        ("simulate dampe --runs 0.5", "whole number"),
        ("compare dampe", "two sides"),
        ("explain dampe method=reset,intended", "not a sweep"),
    ],
)
def test_a_mistake_gets_its_cause(command, said):
    ran = run(*shlex.split(command))
    assert (ran.status, ran.out) == (2, "") and said in ran.err


def test_a_switch_can_be_turned_off_in_words():
    assert run("odds", "fruit-hi-lo", "rigged=no", "--always", "guess=big", "-f", "json").json["params"] == {
        "rigged": False
    }


@pytest.mark.parametrize(
    ("words", "fraction"),
    [
        ("throw ball=GREAT", "1/5"),
        ("throw ball=Ball.GREAT", "1/5"),
        ("throw ball=2", "1/5"),
        ("throws balls=[great,poke]", "7/25"),
        ("bagful bag.GREAT=2", "9/25"),
    ],
)
def test_a_parameter_takes_an_enums_member_by_name(words, fraction):
    function, *params = words.split()
    answer = run("odds", f"{MODELS}:{function}", *params, "-f", "json").json
    assert answer["tables"]["outcomes"][0]["chance"]["fraction"] == fraction


def test_rival_members_of_an_enum_are_told_apart():
    assert "The likeliest is ball=GREAT" in run("fit", f"{MODELS}:throw", "20/100", "ball=POKE,GREAT").words


def test_completion(monkeypatch):
    assert "_TRUEODDS_COMPLETE=bash_complete" in run("--completion", "bash").out
    for name, value in {
        "_TRUEODDS_COMPLETE": "bash_complete",
        "COMP_WORDS": "trueodds odds da",
        "COMP_CWORD": "2",
    }.items():
        monkeypatch.setenv(name, value)
    assert run().out == "plain,dampe\nplain,dampe-run\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_a_killed_table_leaves_only_the_earlier_file(tmp_path):
    (path := tmp_path / "digs.csv").write_text("earlier")
    with subprocess.Popen([*COMMAND, "table", "dampe", "--up-to", "1e9", "-o", path]) as process:
        while len(list(tmp_path.iterdir())) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"digs.csv": "earlier"}


@pytest.mark.parametrize("verb", VERBS)
def test_help_has_an_example(verb):
    assert re.search(rf"Examples:\s+trueodds {verb}\b", run(verb, "--help").out)


def test_version():
    assert re.fullmatch(r"trueodds \d+\.\d+\.\d+\n", run("--version").out)


def test_a_narrow_code_page_gets_plain_bars():
    done = subprocess.run(
        [*COMMAND, "table", "dampe"], env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True
    )
    assert done.returncode == 0 and b"####" in done.stdout and b"\x1b" not in done.stdout


def test_a_closed_pipe_ends_quietly():
    words = [*COMMAND, "table", "dampe", "--up-to", "1e9", "-f", "csv"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"outcome,")
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read() and process.wait() == 0


def test_a_small_question_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "luck", "dampe", "61"], capture_output=True, text=True
    )
    assert "1 in 556" in done.stdout and not re.search(
        r"\| +(numpy|scipy|flint|llvmlite|altair|jinja2|vl_convert|pydantic)$", done.stderr, re.MULTILINE
    )
