"""Models in which the game is touched out of plain sight: by an iterator, a special method, a callback or a hash.

`unseen.txt` has each under its name, followed by "refused" if it cannot be followed.
"""

import re
from fractions import Fraction
from pathlib import Path
from random import choice, random, randrange, uniform

import pytest
from language.oracle import CRASH, chances_under, every_path

from trueodds import TrueOddsError, fresh, odds

IMPORTS = """
import bisect, collections, dataclasses, enum, functools, math, operator, re
from collections import Counter, OrderedDict, deque
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import compress, zip_longest
from random import choice, randint, random, randrange, shuffle
from typing import NamedTuple
import numpy as np
"""
BLOCKS = re.split(r"^# ", (Path(__file__).parent / "unseen.txt").read_text(), flags=re.MULTILINE)[1:]
MODELS = dict(block.split("\n", 1) for block in BLOCKS)


def loaded(source, folder):
    path = folder / "model.py"
    path.write_text(IMPORTS + source)
    namespace = {"__name__": "model", "__file__": str(path)}
    exec(compile(path.read_text(), path, "exec"), namespace)
    return namespace


def under_cpython(source, folder):
    """Each game starts from a module that has just been run."""
    namespace = loaded(source + "\ndef afresh():\n    exec(SOURCE, globals())\n    return model()", folder)
    namespace["SOURCE"] = compile(source, "<model>", "exec")
    return chances_under(every_path(namespace["afresh"]))


@pytest.mark.parametrize("name", [name for name in MODELS if not name.endswith(" refused")])
def test_it_is_followed(name, tmp_path):
    expected = under_cpython(MODELS[name], tmp_path)
    answer = odds(fresh(loaded(MODELS[name], tmp_path)["model"]))
    if CRASH in expected:
        with pytest.raises(TrueOddsError, match="crashes"):
            list(answer.items())
    else:
        assert dict(answer.items()) == expected


@pytest.mark.parametrize("name", [name for name in MODELS if name.endswith(" refused")])
def test_it_is_refused_with_its_line(name, tmp_path):
    with pytest.raises(TrueOddsError) as refusal:
        list(odds(fresh(loaded(MODELS[name], tmp_path)["model"])).items())
    assert refusal.value.span.file.endswith("model.py") and "crashes" not in str(refusal.value)


def test_a_draw_just_below_zero_rounds_to_minus_zero():
    assert odds(lambda: str(round(uniform(-1, 1), 0))).pmf("-0.0") == 1 / 4


def test_a_scaled_draw_is_compared_with_an_integer_that_no_float_holds():
    def model():
        limit = choice([1, 10**400])
        return random() * 3 < limit

    assert odds(model).pmf(True) == (Fraction(1, 3) + 1) / 2


class Disguised:
    __class__ = Fraction


def test_a_class_that_poses_as_another_is_refused():
    with pytest.raises(TrueOddsError, match="its own `__class__`"):
        odds(lambda: isinstance(Disguised(), Fraction) and randrange(2)).mean()
