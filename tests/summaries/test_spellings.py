"""The rules for library calls, groups, queues and decks, judged against CPython on both sides of their edges."""

from collections import Counter

import pytest
from language.oracle import CRASH, every_path
from random_models.asking import compiler_for, distribution_of, explorer_for, rows_of, summarising
from random_models.cpython import outcome_of
from summaries import near_misses, spellings

from trueodds.language.compiler import PASSES


def models_in(module):
    return [each for each in vars(module).values() if getattr(each, "__module__", None) == module.__name__]


@pytest.mark.parametrize("as_if_large", [False, True])
@pytest.mark.parametrize("model", models_in(spellings) + models_in(near_misses))
def test_a_summary_has_the_odds_of_cpython(model, as_if_large):
    expected, compiler = Counter(), compiler_for(model, PASSES)
    for path in every_path(model):
        expected[path.outcome if path.outcome is CRASH else outcome_of(path.outcome)] += path.chance
    with summarising(compiler, in_regions=False, as_if_large=as_if_large):
        rows = rows_of(distribution_of(explorer_for(compiler)))
    assert rows == CRASH if CRASH in expected else dict(rows) == expected
    assert model in models_in(near_misses) or any(summary.is_whole for summary in compiler.compile().summaries)
