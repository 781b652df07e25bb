"""Holds trueodds to what CPython makes of a random model, or for a large one, to itself without the reduction."""

import math
import traceback
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from numbers import Real
from typing import NamedTuple

from language.oracle import CRASH, UNFINISHED, CannotTellError, chances_under, mean_of_every_table
from native.both import assert_same_games, by_the_clock
from random_models.asking import (
    asked_of,
    compiler_for,
    distribution_of,
    explorer_for,
    noting_lazy_values,
    rows_of,
    summarising,
)
from random_models.cpython import PathsByVolume, outcome_of
from random_models.later_calls import judge_later_calls
from random_models.props import load, with_props
from random_models.templates import families

from trueodds import TooLargeError, TrueOddsError, fresh
from trueodds.engine.unsupported import UnsupportedError
from trueodds.language.compiler import PASSES
from trueodds.program.signals import Deoptimisation, Refusal
from trueodds.results.best_play import best_play
from trueodds.summaries.effort import Declined

RIGHT, WRONG, REFUSED, TOO_LARGE = "right", "wrong", "refused", "too large"


class Verdict(NamedTuple):
    word: str
    reason: str = ""
    #: The names of the checks that were passed, and of the reductions that fired.
    checks: tuple = ()
    fired: frozenset = frozenset()


def judge(case):
    fired = set()
    try:
        model = load(with_props(case.body))
        compiler = compiler_for(model, case.passes - {"summaries"}, fresh, deciding=bool(case.goal))
        with noting_lazy_values(fired, may_join=isinstance(case.paths, PathsByVolume)):
            check = _check(case, model, explorer_for(compiler))
        fired |= compiler.compile().fired
        checks = f"{check}, Python", *_extras(case, model, compiler, check)
        if "summaries" in case.extras & case.passes:
            checks += tuple(_with_summaries(case, model, fired))
        return Verdict(RIGHT, "", checks, frozenset(fired))
    except (TooLargeError, CannotTellError) as error:
        return Verdict(TOO_LARGE, str(error))
    except TrueOddsError as error:
        return Verdict(WRONG if "crashes" in str(error) else REFUSED, str(error))
    except AssertionError as error:
        return Verdict(WRONG, str(error) or traceback.format_exc(limit=-2))
    except (Exception, Deoptimisation, Refusal, Declined):
        return Verdict(WRONG, traceback.format_exc(limit=-3))


def _with_summaries(case, model, fired):
    compiler = compiler_for(model, case.passes, fresh, deciding=bool(case.goal))
    ways = {"in_regions": "in regions" in case.extras, "as_if_large": "as if large" in case.extras}
    with summarising(compiler, **ways) as is_summarised:
        if not is_summarised:
            return
        _check(case, model, explorer_for(compiler))
        yield "with summaries, Python"
        if "native" in case.extras:
            with suppress(UnsupportedError):
                _check(case, model, explorer_for(compiler, "native"))
                yield "with summaries, native"
    for summary in compiler.compile().summaries:
        fired |= {"summaries", *summary.methods}


def _extras(case, model, compiler, check):
    if "floats" in case.extras and check in ("odds", "best play"):
        yield f"{_check(case, model, explorer_for(compiler), exact=False)} in floats, Python"
    if "native" in case.extras:
        try:
            _check(case, model, explorer := explorer_for(compiler, "native"))
            if check in ("odds", "best play"):
                _check(case, model, explorer, exact=False)
            yield f"{check}, native" if explorer.engine == "native" else "declined, native"
        except UnsupportedError:
            yield "declined, native"
    if check not in ("odds", "best play"):
        return
    if "simulation" in case.extras and not asked_of(model):
        with suppress(UnsupportedError):
            seen = assert_same_games(fresh(model), runs=50, all_native=False)
            possible = [outcome_of(path.outcome, keeping_class=False) for path in case.paths]
            assert all(outcome_of(each, keeping_class=False) in possible for each in seen), f"It simulates {seen}"
            yield "simulation, native"
    if "later calls" in case.extras:
        yield from judge_later_calls(case, model)


def _check(case, model, explorer, exact=True):
    if case.goal:
        return _check_best_play(case, explorer, exact)
    if case.paths is None:
        off = families()[case.family].aims or case.passes
        passes = case.passes - {*off, "summaries"} if PASSES.intersection(off) <= case.passes else ()
        expected = rows_of(distribution_of(explorer_for(compiler_for(model, passes, fresh))))
        _assert_same_rows(rows_of(distribution_of(explorer)), expected, "Without the reduction it")
        return "on against off"
    chances = chances_under(case.paths, by_the_clock)
    if CRASH in chances:
        assert rows_of(distribution_of(explorer, exact=None)) == CRASH, "CPython crashes, and trueodds answers."
        return "crash"
    if UNFINISHED in chances:
        return _check_bounds(chances, distribution_of(explorer, exact=None))
    distribution = distribution_of(explorer, exact)
    expected = [(outcome_of(outcome, keeping_class=False), chance) for outcome, chance in chances.items()]
    _assert_same_rows(rows := rows_of(distribution), expected, "CPython", exact)
    # True and 1 are one outcome, as 1 and 1.0 are, but a table of truths must not show numbers, nor the reverse.
    kinds = {type(path.outcome) for path in case.paths}
    if kinds == {bool} or bool not in kinds:
        assert all((type(row[0]) is bool) == (bool in kinds) for row in rows), f"CPython gives {kinds}, and not {rows}"
    if all(isinstance(outcome, Real) and abs(outcome) < 1e300 for outcome in chances):
        mean, found = sum(Fraction(outcome) * chance for outcome, chance in chances.items()), distribution.mean()
        # Floats that cancel leave a mean that is mere rounding.
        is_close = float in kinds and abs(found - mean) <= 1e-9 * max(1e-6, *map(abs, chances))
        assert is_close or _agree(found, mean, exact), f"The mean is {mean}, and not {found}"
    return "odds"


def _agree(found, expected, exact):
    return found == expected if exact else math.isclose(found, expected, rel_tol=1e-9)


def _assert_same_rows(found, expected, source, exact=True):
    """Outcomes that differ only in their class stand in separate rows that are equal."""
    is_same = found == expected
    if not is_same and CRASH not in (found, expected):
        is_same = Counter(row[0] for row in found) == Counter(row[0] for row in expected)
        for one, other in zip(*map(_by_outcome, (found, expected), (expected, expected)), strict=False):
            is_same &= _agree(one, other, exact)
    assert is_same, f"{source} gives {_shown(expected)}\nand trueodds {_shown(found)}"


def _by_outcome(rows, order):
    places = {outcome: place for place, (outcome, _) in enumerate(order)}
    return [chance for _, chance in sorted((places.get(outcome, -1), chance) for outcome, chance in rows)]


def _shown(rows):
    return rows if rows == CRASH else ", ".join(sorted(f"{outcome!r}: {chance}" for outcome, chance in rows)[:12])


def _check_bounds(chances, distribution):
    """An outcome has at least the chance of the paths that gave it, and at most that and the unfinished ones'."""
    slack = chances.pop(UNFINISHED)
    for outcome in sorted((each for each in chances if _is_flat(each)), key=chances.get)[-4:]:
        try:
            found, least = distribution.pmf(outcome), chances[outcome]
        except TrueOddsError as error:
            # The crash may lie on a path that was left unfinished.
            raise CannotTellError if "crashes" in str(error) else error from None
        assert least - 1e-9 <= found <= least + slack + 1e-9, f"{outcome!r} has {least} to {slack} more, not {found}"
    return "bounds"


def _is_flat(outcome):
    return outcome == outcome_of(outcome, keeping_class=False)


def _check_best_play(case, explorer, exact):
    expected = {"max": max, "min": min}[case.goal](mean_of_every_table(case.paths))
    strategy = best_play(explorer, goal=case.goal, exact=exact, model="model")
    chances = chances_under(case.paths, strategy)
    earned = sum(outcome * chance for outcome, chance in chances.items())
    assert strategy.optimal and sum(chances.values()) == 1
    for found in (strategy.value, earned):
        assert _agree(found, expected, exact), (
            f"The {case.goal} is {expected}; it says {strategy.value}, earns {earned}"
        )
    return "best play"
