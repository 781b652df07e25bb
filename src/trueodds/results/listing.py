"""Outcomes as a user sees them: lists them in order, and matches one that is asked about with the solver's."""

from __future__ import annotations

import heapq
import math
import sys
from bisect import bisect_left
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import groupby
from operator import methodcaller
from typing import Any

from trueodds.errors import InputError
from trueodds.fields import hashable, untagged
from trueodds.results.averages import PICK_A_FIELD
from trueodds.results.chances import extremes
from trueodds.results.numbers import as_decimal
from trueodds.solve.arithmetic import Value
from trueodds.solve.lattice import Scale
from trueodds.solve.outcomes import UNORDERED, Outcomes, amount, is_infinite, is_number, kind_of
from trueodds.solve.quantiles import quantile
from trueodds.solve.solution import Solution
from trueodds.solve.solved import Bracket, Solved

_LEFT_OUT_BELOW = Fraction(1, 10**12)


def shown(value: Any, outcomes: Outcomes) -> Any:
    """Beside a counter all numbers are fractions inside. Outside they are what the model returns."""
    if not (outcomes.counted and isinstance(value, Fraction)):
        return value
    if value.denominator == 1:
        return value.numerator
    if value in outcomes.fixed:
        return outcomes.kept[outcomes.fixed[value][0]].value
    return float(value) if outcomes.chain.has_float_totals else value


def first_worth_listing(solved: Solved) -> Any:
    """Where to start when there is no lowest outcome."""
    share = _LEFT_OUT_BELOW
    # All the numbers together may be rarer than that.
    while solved.outcomes.span and (first := quantile(solved, share)) == math.inf:
        share *= share
    return first if solved.outcomes.span else math.inf


def only_lattice(solved: Solved) -> Scale | None:
    """If the rows are just those of one table, in its order."""
    outcomes = solved.outcomes
    is_plain = not (outcomes.fixed or solved.conditioned or solved.chain.frontier) and len(outcomes.lattices) == 1
    return outcomes.lattices[0] if is_plain and outcomes.lattices[0].stride > 0 else None


def ascending_rows(solved: Solved, start: Any) -> Iterator[tuple[Any, Bracket]]:
    """Each outcome with its chance, from `start` on."""
    if start != math.inf and (lattice := only_lattice(solved)):
        # A table can hand over many rows at a time.
        level = math.ceil(lattice.level(Fraction(max(start, lattice.lowest))))
        while rows := solved.ask(partial(Solution.rows_from, level=level), solved.exact):
            yield from ((lattice.outcome(found), Bracket(chance, 0)) for found, chance in rows)
            level = rows[-1][0] + 1
    else:
        for value in _ascending_outcomes(solved, start):
            yield value, solved.chance(partial(Solution.equal, outcome=value))


def _ascending_outcomes(solved: Solved, start: Any) -> Iterator[Any]:
    outcomes = solved.outcomes
    numbers, others = outcomes.ascending[: outcomes.numbers], outcomes.ascending[outcomes.numbers :]
    ordered = heapq.merge(numbers[bisect_left(numbers, start) :], _counted(solved, start))
    yield from (value for value, _ in groupby(ordered))
    yield from others


def _counted(solved: Solved, start: Any) -> Iterator[Fraction]:
    lattices = solved.outcomes.lattices
    if not lattices or is_infinite(start := max(start, min(lattice.lowest for lattice in lattices))):
        return
    value: Fraction | None = start - min(abs(lattice.stride) for lattice in lattices)
    while (value := solved.ask(methodcaller("counted_after", value), solved.exact)) is not None:
        if value >= start:
            yield value


def exactly(solution: Solution, value: Any) -> Value:
    outcomes = solution.outcomes
    value = _as_listed(outcomes, value)
    if outcomes.counted and is_number(value) and value not in outcomes.fixed:
        found = [outcomes.canonical(untagged(value))]
    else:
        found = outcomes.among.meant_by(outcomes.canonical(value))
    return solution.arithmetic.sum(map(solution.equal, found))


def as_outcome(outcome: Any) -> Any:
    value = hashable(outcome)
    try:
        hash(value)
    except TypeError:
        raise InputError(f"{outcome!r} cannot be an outcome.", fix="Ask about one outcome at a time.") from None
    return value


def brief(outcome: Any) -> str:
    long = isinstance(outcome, int | Fraction) and max(abs(outcome.numerator), outcome.denominator) > 10**18
    return f"{as_decimal(Fraction(outcome)):.12g}" if long else str(outcome)


def comparable(outcome: Any, solved: Solved) -> Any:
    """Refuses an outcome that has no place in the order of the model's."""
    value, outcomes = as_outcome(outcome), solved.outcomes
    has_place = outcomes.span if is_number(value) else kind_of(value) in outcomes.kinds - {UNORDERED}
    if outcomes.kept and not has_place and not solved.chain.frontier:
        example = shown(extremes(outcomes)[0], outcomes)
        raise InputError(f"{outcome!r} cannot be compared with outcomes such as {example!r}.", fix=PICK_A_FIELD)
    return value


def meant(outcomes: Outcomes, value: Any) -> Any:
    """The value in the form in which the solver compares it."""
    return outcomes.canonical(untagged(_as_listed(outcomes, value)))


def _as_listed(outcomes: Outcomes, value: Any) -> Any:
    """1/10 asks about 0.1, where that is the outcome."""
    is_other = isinstance(value, Fraction) and value not in outcomes.fixed and abs(value) < sys.float_info.max
    return float(value) if is_other and float(value) in outcomes.fixed and amount(float(value)) == value else value
