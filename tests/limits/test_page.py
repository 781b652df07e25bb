"""docs/limits.md gives the figures that the source has."""

from importlib import import_module
from pathlib import Path

import pytest
from cli.running import run

ROWS = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8").splitlines()

#: By the start of a row: where its figures are defined.
FIGURES = {
    "states, and results": "engine.python.explorer:DEFAULT_STATES engine.native.explorer:DEFAULT_STATES",
    "an integer in a state": "engine.python.explorer:MOST_BITS",
    "an integer made by": "program.sizes:MOST_BITS",
    "a list, tuple or text": "program.sizes:MOST_ITEMS",
    "states on the native": "engine.native.explorer:_MOST_STATES",
    "states for the table": "results.exploration:_LAST_UNFOLDING",
    "states of a model": "solve.plan:MOST_STATES_TO_BIN",
    "rows of a counter": "solve.table:_MOST_ROWS",
    "the search over": "solve.decisions.search:SEARCH_BUDGET",
    "settings in a sweep": "typed.sweeps:LONGEST_SWEEP",
    "a typed value": "typed.numbers:MOST_DIGITS typed.brackets:DEEPEST",
    "an expression": "language.selectors:LONGEST language.selectors:DEEPEST language.prelude.affordable:LARGEST",
    "a log": "logs.reading.grid:MOST_ROWS logs.reading.grid:MOST_DIFFERENT_ROWS logs.reading.grid:MOST_MEGABYTES",
    "seeds or waits": "consoles.scanning:MOST_SEEDS",
    "steps in one": "consoles.leaping:LONGEST_LEAP",
    "steps of a generator": "consoles.console:MOST_WALKED_STEPS",
    "digits of a fraction": "present.numbers:FRACTION_DIGITS",
}


@pytest.mark.parametrize("subject", FIGURES)
def test_a_row_has_its_figures(subject):
    [row] = [row for row in ROWS if row.startswith(f"| {subject}")]
    words = {word.strip(",;") for word in row.split()}
    for place in FIGURES[subject].split():
        module, name = place.split(":")
        if ".native." in module:
            pytest.importorskip("llvmlite")
        figure = getattr(import_module(f"trueodds.{module}"), name)
        assert f"{figure:,}" in words or (figure.bit_count() == 1 and f"2^{figure.bit_length() - 1}" in words)


@pytest.mark.parametrize(
    ("words", "figure", "refusal"),
    [("compare drops tries=1..13", 12, "13 sides"), ("report drops tries=1..101 -o page.html", 100, "up to 100")],
)
def test_a_verb_takes_as_many_settings_as_the_page_says(words, figure, refusal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [row] = [row for row in ROWS if row.startswith("| settings in a sweep")]
    assert f" {figure} " in row and refusal in run(*words.split()).err
