"""Every function of the prelude against the real one, over generated arguments.

For a long run, set TRUEODDS_MODELS to the number of calls to make of each template.
"""

import importlib
import inspect
import os
import pkgutil
import random
import sys

import pytest
from prelude.calls import CALLS, IN_EXPRESSIONS
from prelude.judging import assert_same, filled

from trueodds import ModelError, odds
from trueodds.language import prelude
from trueodds.language.lowering.functions import Functions
from trueodds.language.prelude import draws, iteration, numpy_draws

TIMES = int(os.environ.get("TRUEODDS_MODELS", 3))
#: These are parts of the others.
NO_STAND_INS = {draws.successes, iteration.as_index, iteration.by_position, iteration.over_a_list}
NO_STAND_INS |= {it for name, it in vars(numpy_draws).items() if name.startswith(("one_", "each", "uniforms"))}
FAIR_REFUSALS = {draws.shuffle: "Only a list can be shuffled", draws.binomialvariate: "no whole number of tries"}


def name_of(function):
    return f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}"


def public_functions(holder, module):
    for name, member in vars(holder).items():
        if not name.startswith("_") and getattr(member, "__module__", None) == module:
            yield from public_functions(member, module) if inspect.isclass(member) else [member]


def test_every_function_of_the_prelude_is_tested():
    names = [f"{prelude.__name__}.{module.name}" for module in pkgutil.iter_modules(prelude.__path__)]
    # These have no counterpart in any library.
    names = [name for name in names if not name.endswith((".alike", ".protocols"))]
    found = {function for name in names for function in public_functions(importlib.import_module(name), name)}
    assert sorted(map(name_of, found - {*CALLS, *IN_EXPRESSIONS, *NO_STAND_INS})) == []


@pytest.fixture
def followed(monkeypatch):
    """The functions that the compiler has followed."""
    functions, real = set(), Functions.known_function
    monkeypatch.setattr(Functions, "known_function", lambda self, it: functions.add(it) or real(self, it))
    return functions


@pytest.mark.parametrize("function", [function for function in CALLS if CALLS[function]], ids=name_of)
def test_generated_calls(function, followed, tmp_path):
    for template in CALLS[function]:
        rng = random.Random(template)
        for call in dict.fromkeys(filled(template, rng) for _ in range(TIMES)):
            try:
                assert_same(call, tmp_path)
            except ModelError as refusal:
                assert function in FAIR_REFUSALS and FAIR_REFUSALS[function] in str(refusal), f"{call}: {refusal}"
    assert function in followed


@pytest.mark.parametrize("function", IN_EXPRESSIONS, ids=name_of)
def test_generated_calls_in_expressions(function, tmp_path):
    real, template = IN_EXPRESSIONS[function]
    rng = random.Random(real)
    for arguments in {filled(template, rng) for _ in range(TIMES)}:
        assert_same(f"affordable.{function.__name__}({arguments})", tmp_path, f"{real}({arguments})")


@pytest.mark.parametrize(
    "call",
    [
        "RNG.integers(0, 2, dtype=bool) + RNG.integers(0, 2, dtype=bool)",
        "RNG.integers(0, 2, dtype=int), np.random.randint(2, dtype=bool)",
        "RNG.integers(0, 3, dtype=bool)",
        "RNG.integers([0, 10], [2, 12])",
        "LEGACY.randint([[2], [3]], 5, 2)",
        "cut(RNG.uniform(3, 1))",
        "cut(LEGACY.uniform(3, 1))",
        "cut(RNG.random(dtype=np.float32))",
        "np.random.choice([(1, 2), (3, 4)])",
        "RNG.choice([(1, 2), (3, 4)])",
        "np.random.choice(3, p=[0.33333333] * 3)",
        "RNG.choice(4, 2, replace=False, shuffle=False)",
        "random.sample('abc', 2, counts=[2, -1, 2])",
        "random.sample('ab', 2, counts=[10**15, 3 * 10**15])",
        "random.choices('ab', k=1.0)",
        "random.choices('ab', [1], k=0)",
        "random.choices('ab', (weight for weight in [1, 3]), k=2)",
        "random.randint(np.uint8(200), np.uint8(201)) + 100",
        "random.randrange(np.int8(-100), 150, np.int8(100))",
        "random.randint(1, 2.0)",
        "cut(random.uniform(Decimal(1), Decimal(2)))",
        "take(lambda: map(max, [1], [2, 3], strict=True))",
        "functools.reduce(max, [1], initial=2)",
        "take(lambda: iter(5))",
        "take(lambda: itertools.permutations('ab', None))",
        "take(lambda: itertools.combinations('abc', np.int64(2)))",
        "take(lambda: zip('abc', 'ab', 'cd', 'ef', strict=True))",
        "changed([1, 2, 2, 0], lambda hand: hand.sort(key=hand.count))",
    ],
)
def test_calls_that_are_easy_to_get_wrong(call, tmp_path):
    assert_same(call, tmp_path)


def test_arguments_that_a_stand_in_does_not_know_are_not_called_a_crash():
    with pytest.raises(ModelError, match=r"(?s)choice\(\) cannot be followed with these arguments.*'novel'.*, line"):
        odds(lambda: random.choice("ab", novel=1)).pmf("a")


@pytest.mark.skipif(sys.version_info < (3, 14), reason="functools.Placeholder is new in Python 3.14")
def test_a_placeholder_is_refused(tmp_path):
    with pytest.raises(ModelError, match="Placeholder"):
        assert_same("functools.partial(max, functools.Placeholder, 2)(1)", tmp_path)
