"""One chain, with its solution in each arithmetic that has been needed so far."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, TypeVar

from trueodds.chain import Amount, Chain, Crash
from trueodds.errors import ModelError, TooLargeError
from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, WIDE_CONTEXT, Arithmetic, GaveUpError, Value
from trueodds.solve.outcomes import Outcomes
from trueodds.solve.precision import with_enough_precision
from trueodds.solve.solution import Solution

Answer = TypeVar("Answer")

_CLEAR_OF_NOISE = 1e-12


class Bracket(NamedTuple):
    """A chance is at least `low`, and at most `slack` more. A Fraction is exact and a Decimal floating."""

    low: Fraction | Decimal
    slack: Amount | Decimal


class Solved:
    """Under a condition, chances are of the plays that end and meet it, or for an endless game of such yields."""

    def __init__(self, chain: Chain, exact: bool | None, conditioned: bool = False) -> None:
        self.chain = chain
        if exact and chain.is_rounded:
            raise TooLargeError("These odds have too many digits for fractions.", fix="Leave out exact=True (--exact).")
        self.exact = False if chain.frontier or chain.is_rounded else exact
        self.outcomes = Outcomes(chain)
        self.conditioned = conditioned or self.outcomes.drops_some
        self._arithmetics: dict[bool | None, list[Arithmetic]] = {}
        self._solutions: dict[str, Solution] = {}

    def ask(self, question: Callable[[Solution], Answer], exact: bool | None) -> Answer:
        if exact not in self._arithmetics:
            self._arithmetics[exact] = plan.arithmetics(len(self.chain.targets), exact)
        return with_enough_precision(self._arithmetics[exact], lambda arithmetic: question(self._solution(arithmetic)))

    def chance(self, mass: Callable[[Solution], Value]) -> Bracket:
        def bracket(solution: Solution) -> Bracket:
            low, whole = mass(solution), self.whole(solution)
            if solution.unresolved and low and solution.absorption.noise:
                solution.absorption.trusted(low * _CLEAR_OF_NOISE)
            export = solution.arithmetic.export
            return Bracket(export(low / whole if self.conditioned else low), export(solution.unresolved / whole))

        return self.ask(bracket, self.exact)

    def is_nothing_yet(self, mass: Callable[[Solution], Value]) -> bool:
        """Whether a chance is 0 so far, or in a large chain less than what is unexplored, which spares decimals."""
        if self.outcomes.large is not None and not self.outcomes.counted:
            solution = self._solution(DOUBLE)
            try:
                return not (low := mass(solution)) or low < solution.unresolved - solution.absorption.noise
            except GaveUpError:
                with suppress(GaveUpError):
                    if solution.unresolved > 2 * solution.absorption.noise:
                        return True
        return not self.ask(mass, exact=False)

    def whole(self, solution: Solution) -> Value:
        """What chances are a share of. Unexplored play may yet meet a condition."""
        return solution.kept + solution.unresolved if self.conditioned else solution.arithmetic.one

    def raise_any_crash(self) -> None:
        if not self.outcomes.crashes:
            return
        chain = self.chain
        # Yields are dropped, since all that matters is whether play gets there at some time.
        solved = Solved(replace(chain, yields=None), False) if chain.yields is not None else self
        first = chain.ends[self.outcomes.crashes[0]]
        assert isinstance(first, Crash)
        error = first.error
        alike = [end for end in self.outcomes.crashes if _same_place(chain.ends[end], error)]
        chance = solved.ask(lambda solution: Decimal(solution.absorption.of(alike)), exact=False)
        raise ModelError(f"{error.cause}\n  {_how_often(chance, chain)}", span=error.span, fix=error.fix)

    def _solution(self, arithmetic: Arithmetic) -> Solution:
        if arithmetic.kind not in self._solutions:
            self._solutions[arithmetic.kind] = Solution(self.outcomes, arithmetic)
        return self._solutions[arithmetic.kind]


def _same_place(end: object, error: ModelError) -> bool:
    return isinstance(end, Crash) and end.error.span == error.span


def _how_often(chance: Decimal, chain: Chain) -> str:
    one_in = WIDE_CONTEXT.divide(1, chance)
    odds = f"{float(one_in):,.0f}" if 1000 <= one_in < 10**12 else _short(one_in)
    at_least = "at least " if chain.frontier else ""
    when = " sooner or later" if chain.yields is not None else ""
    who = "If the player chooses at random, the" if chain.decisions else "The"
    return f"{who} model crashes here{when} with probability {at_least}{_short(chance)} (1 in {odds})."


def _short(number: Decimal) -> str:
    return f"{float(number):.6g}" if -300 < number.adjusted() < 300 else f"{number:.5e}"
