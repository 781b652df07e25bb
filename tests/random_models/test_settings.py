"""Makes a parameter of a number in a random model, and holds each setting of a sweep to what CPython gives."""

import os
import random
import re
from contextlib import suppress
from itertools import count, islice

from language.oracle import CannotTellError
from random_models.asking import asked_of, explorer_for
from random_models.cases import case_for, family_for, paths_of
from random_models.judge import _check
from random_models.props import load, with_props

from trueodds import TrueOddsError, fresh
from trueodds.language.compiler import Compiler, Options
from trueodds.language.reuse import compiled_once, copies_of
from trueodds.request.questions import question_for

MODELS = int(os.environ.get("TRUEODDS_MODELS", 40))


def settings_of(number):
    """The source with a parameter, and for each of its values the case that has it written out."""
    case = case_for(number)._replace(goal=None)
    before, _, body = case.body.partition("def model():")
    body, after = re.fullmatch(r"(.*?)(\n\S.*|)", body, re.DOTALL).groups()
    numbers = [each for each in re.finditer(r"(?<![\w.'\"{:])\d+(?![\w.'\"}])", body) if "case " not in body]
    if not numbers or re.search(r"\bmodel\(", before + body + after):
        return None, {}
    found = random.Random(number).choice(numbers)

    def written(parameter, value):
        return f"{before}def model({parameter}):{body[: found.start()]}{value}{body[found.end() :]}{after}"

    cases = {}
    for value in (int(found[0]) + 1, abs(int(found[0]) - 1), int(found[0]), int(found[0]) + 2):
        with suppress(CannotTellError, SyntaxError):
            if paths := paths_of(text := written("", value)):
                cases[value] = case._replace(body=text, paths=paths)
    return written("setting", "setting"), cases


def test_each_setting_is_answered_as_if_alone(monkeypatch):
    monkeypatch.setattr("trueodds.language.generic._SETTINGS_TO_WAIT", 1)
    monkeypatch.setattr("trueodds.language.generic._SETTINGS_BEFORE_SUMMARIES", 2)
    specialised = generic = 0
    for number in range(MODELS):
        source, cases = settings_of(number)
        model = cases and load(with_props(source))
        with compiled_once():
            for place, (value, case) in enumerate(cases.items()):
                copies = copies_of(question_for(fresh(model), {"setting": value}, asked_of(model)))
                compiler = Compiler(copies.question, Options(), compiled=copies.compiled)
                with suppress(TrueOddsError, CannotTellError):
                    if found := compiler.generic():
                        _check(case, model, explorer_for(found[0]))
                        generic += found[0].compile() is found[1].program
                    _check(case, model, explorer_for(compiler))
                    specialised += place > 0
    print(f"{specialised} settings were specialised, and {generic} generic.")
    assert specialised > MODELS and generic > MODELS / 5


WAITING = """
def swept(setting):
    waiting = setting * randrange(1, 3)
    result = model()
    return result if waiting else None
"""


def test_a_loop_that_something_waits_for_is_summarised_rightly(monkeypatch):
    monkeypatch.setattr("trueodds.language.generic._SETTINGS_TO_WAIT", 1)
    monkeypatch.setattr("trueodds.language.generic._SETTINGS_BEFORE_SUMMARIES", 0)
    monkeypatch.setattr("trueodds.summaries.summary._SURPRISES", ())
    summarised = 0
    numbers = (number for number in count() if family_for(number) in ("open_loops", "totals", "parts", "saturation"))
    for number in islice(numbers, MODELS):
        if not (case := case_for(number)._replace(goal=None)).paths:
            continue
        model = load(with_props(case.body + WAITING))
        swept, of = fresh(model.__globals__["swept"]), asked_of(model)
        with compiled_once(), suppress(TrueOddsError, CannotTellError):
            for setting in (1, 2, 3, 4):
                copies = copies_of(question_for(swept, {"setting": setting}, of))
                compiler = Compiler(copies.question, Options(), compiled=copies.compiled)
                if not (found := compiler.generic()):
                    compiler.compile()
                elif found[1].program.summaries and setting == 4:
                    _check(case, model, explorer_for(found[0]))
                    summarised += found[0].compile() is found[1].program
    print(f"{summarised} of {MODELS} models were summarised.")
    assert summarised > MODELS / 10
