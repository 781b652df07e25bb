"""What users' scripts may rely on. Add to these lists, but take nothing out: that would break the scripts."""

import re
import shlex
from pathlib import Path

import click
import pytest
from cli.running import run

from trueodds.cli.app import trueodds
from trueodds.cli.verbs import VERBS

HERE = Path(__file__).parent

MODEL = "--answer --fresh --repeated --always --strategy"
AIM = "--goal --opponent --against"
QUESTION = f"--of --given --repeat --best {AIM}"
ENGINE = "--engine --max-states --max-memory --max-steps"
OUTPUT = "--format -f --output -o --fractions --only --all-rows --verbose"
ANSWER = f"{MODEL} {ENGINE} {OUTPUT}"
CONSOLE = "--console --between-draws"
LOG = (
    "--group --each --where --start "
    "--column --count --tries --ignore --sets --running --headings --order --layout --hit --blank --plus --totals "
    "--decimal --separator --encoding --sheet"
)
FLAGS = {
    "games": f"{OUTPUT} --copy",
    "odds": f"{ANSWER} {QUESTION} {CONSOLE} --among --workers --scheduler --exact --float --per --sort --sort-by "
    "--across --show --no-range --no-percentiles --plot --or-simulate",
    "table": f"{ANSWER} {QUESTION} --from --up-to --step --across --show --exact --float --plot",
    "luck": f"{ANSWER} {QUESTION} --exact --float --plot",
    "best": f"{ANSWER} {AIM} --of --per --save --scheduler --exact --float --plot",
    "compare": f"{ANSWER} {QUESTION} --per --with --exact --float --plot",
    "simulate": f"{ANSWER} {QUESTION} {CONSOLE} --runs -n --precision --seed --workers --scheduler --no-true-value "
    "--per --plot --track --across --show",
    "play": f"{MODEL} {CONSOLE} {AIM} --seed --reveal --of --rounds --max-states",
    "check": f"{ANSWER} {LOG} --of --stopped-early --difference --seed",
    "fit": f"{ANSWER} {LOG} --of --for --between",
    "tune": f"{ANSWER} --of --for --between --chance --mean --target --across --show",
    "seeds": f"{ANSWER} {CONSOLE} --among --workers --scheduler --want --observed --of --between-games --seed --within "
    "--per-frame --fps --top --earliest",
    "report": f"{MODEL} {QUESTION} {ENGINE} --output -o --up-to --runs -n --seed --track --no-best --no-source "
    "--no-range --per --exact --float",
    "explain": f"{ANSWER} --of --plot",
    "export": f"{MODEL} {QUESTION} {ENGINE} --format -f --output -o",
}
#: Each paragraph is a command, and the keys of its answer. A dot leads into an object, or into a list of them.
KEYS = [paragraph.split("\n", 1) for paragraph in (HERE / "json_keys.txt").read_text("utf-8").split("\n\n")]


def flags_of(verb):
    options = [it for it in trueodds.get_command(None, verb).params if isinstance(it, click.Option)]
    return [flag for option in options for flag in (*option.opts, *option.secondary_opts)]


def paths(value, prefix=""):
    if isinstance(value, list):
        return {path for item in value for path in paths(item, prefix)}
    if isinstance(value, dict):
        return {path for key, item in value.items() for path in (prefix + key, *paths(item, f"{prefix}{key}."))}
    return set()


def test_each_verb_has_its_flags_once():
    assert {verb: sorted(flags_of(verb)) for verb in VERBS} == {verb: sorted(FLAGS[verb].split()) for verb in FLAGS}


def test_the_manual_names_every_flag():
    manual = " ".join(page.read_text("utf-8") for page in (HERE.parents[1] / "docs").rglob("*.md"))
    assert set(" ".join(FLAGS.values()).split()) - set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", manual)) == set()


@pytest.mark.parametrize(("command", "keys"), KEYS, ids=[command for command, _ in KEYS])
def test_json_keeps_its_keys(command, keys, monkeypatch):
    monkeypatch.chdir(HERE)
    answer = run(*shlex.split(command), "-f", "json").json
    assert answer["schema"] == 1
    assert {"title", "text", "notes", "tables", *keys.split()} - paths(answer) == set()


def test_every_verb_that_writes_json_is_listed():
    assert {command.split()[0] for command, _ in KEYS} == {verb for verb in FLAGS if OUTPUT in FLAGS[verb]}


def test_csv_keeps_its_headings():
    ran = run("simulate", f"{HERE / 'models.py'}:die", "sides=2", "-n", 50, "--seed", 1, "-f", "csv", "--fractions")
    assert ran.out.splitlines()[0].split(",") == [
        "measure",
        *(f"estimate{ending}" for ending in ("", "_low", "_high", "_fraction", "_kind")),
        *(f"true_value{ending}" for ending in ("", "_one_in", "_fraction", "_kind")),
    ]
