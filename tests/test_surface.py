"""What users' programs rely on. Add to it freely, but remove and change nothing."""

import inspect
import math
from operator import attrgetter
from pathlib import Path
from random import randint

import pytest

import trueodds
import trueodds.scripts
from trueodds import request

CALLS = [line for line in Path(__file__).with_name("signatures.txt").read_text().splitlines() if line[0] != "#"]
CLASSES = "Bounded Console Distribution Fit InputError ModelError Sample Strategy Tiny TooLargeError Tuning Verdict"


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.partition("(")[0])
def test_a_call_keeps_its_parameters_with_their_places_and_defaults(call):
    name, _, rest = call.partition("(")
    promised = list(inspect.signature(eval(f"lambda {rest[:-1]}: None", {"inf": math.inf})).parameters.values())
    now = inspect.signature(attrgetter(name)(trueodds)).parameters.values()
    now = [each.replace(annotation=each.empty) for each in now if each.name != "self"]
    by_place = [each for each in promised if each.kind < each.KEYWORD_ONLY]
    assert now[: len(by_place)] == by_place
    assert [each for each in promised if each not in now] == []
    assert [each for each in now if each not in promised and each.default is each.empty] == []


def test_every_public_name_is_held_to_this():
    called = {call.partition("(")[0] for call in CALLS}
    assert set(trueodds.__all__) == {name for name in called if "." not in name} | set(CLASSES.split())


def reroll():
    roll = randint(1, 6)
    return randint(1, 6) if trueodds.choose("again", [True, False], roll=roll) else roll


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (lambda: trueodds.odds("drop"), "never unresolved endless regimes numeric finite states engine"),
        (lambda: trueodds.best(reroll), "value optimal bound notes rows model goal endless states engine"),
        (lambda: trueodds.best(reroll), "opponent per ignored"),
        (lambda: trueodds.best(reroll).rows[0], "name options seen choice costs reached settled"),
        (lambda: trueodds.simulate("drop", runs=2), "counts runs kept seed engine endless"),
        (lambda: trueodds.console("java"), "name seeds between_draws"),
        (lambda: trueodds.TooLargeError("Too large."), "cause span fix bounds"),
        (
            lambda: trueodds.check("drop", [3, 9], {"rate": 0.25}),
            "fits sentence p_value anytime_p_value method n unit of notes observed expected cells difference total "
            "needed impossible outliers reading",
        ),
        (lambda: trueodds.fit("drop", [3, 9], parameter="rate"), "params value interval verdict notes rivals left_out"),
        (
            lambda: trueodds.tune("drop", parameter="rate", mean=4),
            "parameter value measure of wanted achieved others runner_up",
        ),
    ],
)
def test_a_result_keeps_its_attributes(make, names):
    result = make()
    assert [name for name in names.split() if not hasattr(result, name)] == []


def test_a_program_can_make_its_own_requests():
    names = "Best EverySeed Explain Host Odds Rate Request Seeds Simulate ask resolve"
    assert set(names.split()) <= set(request.__all__)
    asked = request.Request(request.Best("min"), request.resolve(reroll))
    # A reroll is worth 3.5, so 1, 2 and 3 are kept.
    assert request.ask(asked, request.Host()).value == (1 + 2 + 3 + 3 * 3.5) / 6
