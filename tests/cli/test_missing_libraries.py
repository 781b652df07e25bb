"""Some libraries have no wheels for Windows on ARM, or for Intel macOS."""

import subprocess
import sys

import pytest

WITHOUT = """
import sys
sys.modules.update(dict.fromkeys(["vl_convert", "llvmlite"]))
from trueodds.cli import main
main()
"""


def without_them(folder, command):
    return subprocess.run([sys.executable, "-c", WITHOUT, *command.split()], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("command", "missing"),
    [
        ("odds dampe --plot a.png", "vl-convert-python"),
        ("report dampe -o a.html", "vl-convert-python"),
        ("odds dampe --engine native", "llvmlite"),
    ],
)
def test_what_needs_one_names_it(tmp_path, command, missing):
    done = without_them(tmp_path, command)
    assert done.returncode == 2
    assert missing in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["simulate chomp-race --runs 1000", "odds dampe --console java --among 1..999"])
def test_the_rest_answers_without_them(tmp_path, command):
    assert without_them(tmp_path, command).returncode == 0
