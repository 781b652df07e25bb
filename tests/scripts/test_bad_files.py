from pathlib import Path

import pytest

from trueodds import InputError, ModelError
from trueodds.scripts import load
from trueodds.scripts.spec import split


@pytest.mark.parametrize(
    ("text", "path", "target"),
    [
        (r"C:\games\race.py", r"C:\games\race.py", ""),
        (r"C:\games\race.py:Race.run", r"C:\games\race.py", "Race.run"),
        ("C:/games/race.py:12", "C:/games/race.py", "12"),
        ("C:race.py", "C:race.py", ""),
        ("race.py::run()", "race.py", "run"),
    ],
)
def test_the_target_is_told_from_a_drive(text, path, target):
    assert split(text) == (path, target)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gmae.py:roll", "Did you mean game.py"),
        ("game.py:rol", "Did you mean roll"),
        ("game.py:throw", "Did you mean Die.throw"),
        ("game.py:Die", "game.py:Die.throw"),
        ("game.py:Die.trow", "Did you mean Die.throw"),
        ("game.py:SIDES", "no function 'SIDES'"),
        ("game.py:class", "no function 'class'"),
        ("game.py:2", "No loop starts at line 2"),
        (".", "is a folder"),
    ],
)
def test_a_wrong_name(write, spec, message):
    write("import random\nSIDES = 6\ndef roll():\n    return 1\nclass Die:\n    def throw(self):\n        return 2")
    with pytest.raises(InputError, match=message):
        load(spec)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("x = 1\ndef f(:\n    pass", 2, "not valid Python"),
        ("x = 1\nprint 'hi'", 2, "Python 2"),
        ("def g():\n    return 1 / 0\nT = g()\ndef f():\n    return T", 2, "ZeroDivisionError"),
        ("import absent.part\ndef f():\n    return absent.part.x", 1, "pip install absent"),
        ("import sys\nT = sys.exit()\ndef f():\n    return T", 2, "exits"),
        ("T = open('drops.json')\ndef f():\n    return T", 1, "drops.json"),
        ("def f():\n    tries = 1\n    print(tries)", 1, "only ever returns None(?s:.*)tries"),
    ],
)
def test_a_broken_file(write, text, line, message):
    write(text)
    with pytest.raises(ModelError, match=message) as caught:
        load("game.py:f")
    assert (caught.value.span.file, caught.value.span.line) == ("game.py", line)


@pytest.mark.parametrize(("header", "encoding"), [("", "utf-8"), ("", "utf-8-sig"), ("# coding: cp1252\r\n", "cp1252")])
def test_encodings_are_read_as_python_reads_them(write, header, encoding):
    Path(write("")).write_bytes(f"{header}def f():\r\n    return 'Dampé'\r\n".encode(encoding))
    assert load("game.py").model.function() == "Dampé"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_an_undeclared_encoding(write, encoding):
    Path(write("")).write_bytes("\n\ndef f():\n    return 'Dampé'\n".encode(encoding))
    with pytest.raises(ModelError, match="UTF-8"):
        load("game.py")
