"""Explores a model only as far as the question at hand needs."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property

from trueodds.chain import Chain, Explorer
from trueodds.errors import InputError, TooLargeError
from trueodds.results.rounding import Blur
from trueodds.solve import plan
from trueodds.solve.solution import Solution
from trueodds.solve.solved import Solved
from trueodds.solve.unfolding import unfolded

#: A chance that falls more slowly than this power of the states shows no trend: its fall may be yet to begin.
_LEAST_SLOPE = 0.05
#: A chance is resolved once the unexplored rest is at most this share of it.
TOLERANCE = Decimal("1e-9")

#: A chain is not worth solving if it looks sure to leave this much unexplored.
_FAR_FROM_RESOLVED = 1e-8
_GLANCED_STATES, _FEW_STATES = 100, 400
_FIRST_STATES = 20_000
_STATES_WORTH_CLOSING = 40_000
#: Where the roundings of a total of floats are worth following, they are followed down to this chance.
_FAINTEST_ROUNDING = Decimal("1e-100")
_FIRST_UNFOLDING = 1_000
_LAST_UNFOLDING = 256_000


class Trend:
    """How the unexplored chance has fallen as the states grew. In a fair walk without a far end, it never settles."""

    def __init__(self) -> None:
        #: The logarithms of both.
        self._points: dict[float, float] = {}

    def note(self, states: int, unexplored: Decimal) -> None:
        if unexplored:
            self._points[math.log(states)] = float(unexplored.ln())

    def stays_above(self, chance: float, states: int) -> bool:
        """Whether more than this will be left at that many states, even if the fall goes on steepening."""
        if len(self._points) < 3:
            return False
        (first, most), (middle, more), (last, least) = list(self._points.items())[-3:]
        earlier, later = (most - more) / (middle - first), (more - least) / (last - middle)
        if min(earlier, later) < _LEAST_SLOPE:
            return False
        way = math.log(states) - last
        steepening = max(math.log(later / earlier), 0) * (1 + way / (last - middle))
        return (least - math.log(chance)) * math.exp(-steepening) > later * way


class Exploration:
    def __init__(self, explorer: Callable[[], Explorer], exact: bool | None, conditioned: bool) -> None:
        self._make_explorer, self._exact, self._conditioned = explorer, exact, conditioned
        self._solved: Solved | None = None
        self._unfolded: Solved | None = None
        self._trend = Trend()
        #: Set where the chain is that of a total of floats without its rounding.
        self.blur: Blur | None = None
        #: The limit that exploring has reached, perhaps with a larger chain than the one that is solved.
        self._limit: TooLargeError | None = None

    @cached_property
    def explorer(self) -> Explorer:
        return self._make_explorer()

    @property
    def solved(self) -> Solved:
        """The chain as far as it is explored. Raises if the model can crash, or if no play meets the conditions."""
        solved = self._solved or self._begin()
        solved.raise_any_crash()
        if solved.conditioned and not solved.outcomes.kept and not solved.chain.frontier:
            raise InputError(
                "The condition is never met, so there are no odds given it.",
                fix="Check it against the outcomes that the model has without it.",
            )
        return solved

    @property
    def tabled(self) -> Solved:
        """`solved`, or for a counter that has no table of its own, a stand-in that brackets one."""
        solved = self.solved
        if not solved.outcomes.two_sided:
            return solved
        return self._unfolded or self._unfold(_FIRST_UNFOLDING)

    def deepen(self, *, resolving: bool = False) -> bool:
        """Explores further, if the model and the limits allow.

        If `resolving`, only a chain that leaves next to nothing unexplored is of use, and others need not be solved.
        """
        solved = self.solved
        chain = solved.chain
        if not chain.frontier or chain.limit is not None or (resolving and self._limit is not None):
            return False
        if chain.unrounded and unresolved(solved) <= (
            _FAINTEST_ROUNDING if plan.follows_rounding(chain) else TOLERANCE
        ):
            return False
        if resolving:
            self._trend.note(chain.states, unresolved(solved))
        chain = self._after(chain)
        while resolving and chain.frontier and self._trend.stays_above(_FAR_FROM_RESOLVED, chain.states):
            if chain.limit is not None:
                self._limit = chain.limit
                return False
            chain = self._after(chain)
        if chain.limit is not None and not _has_memory_left(chain):
            self._limit = chain.limit
            return False
        self._take(chain)
        return True

    def _after(self, chain: Chain) -> Chain:
        """The next size to try. Machine code explores about as fast as it solves, and so takes longer strides."""
        if self.explorer.engine != "native" or chain.unrounded:
            return self.explorer.explore(2 * chain.states)
        further = self.explorer.explore(4 * chain.states)
        # A frontier that shrinks may be about to close, which would waste a solve.
        closing = 0 < further.frontier < chain.frontier and further.limit is None
        return self.explorer.explore(2 * further.states) if closing else further

    def widen(self, *, resolving: bool = False) -> bool:
        """Narrows the brackets of `tabled`, if that is possible."""
        solved, tabled = self.solved, self.tabled
        if (
            tabled is not solved
            and tabled.chain.states < _LAST_UNFOLDING
            and unresolved(tabled) > 2 * unresolved(solved)
        ):
            self._unfold(4 * tabled.chain.states)
            return True
        return self.deepen(resolving=resolving)

    def close(self) -> Solved:
        """Explores to the end, or to the limit."""
        chain = self.solved.chain
        if chain.frontier and self._limit is None:
            self._take(self.explorer.explore())
        return self.solved

    def too_large(self, consequence: str, bounds: tuple[float, float] | None = None) -> TooLargeError:
        limit = self._limit or TooLargeError(
            f"The counter rises and falls too far to table within {_LAST_UNFOLDING:,} states.",
            fix="Its mean and spread need no table; for the rest use `simulate`.",
        )
        error = TooLargeError(f"{limit.cause}\n  {consequence}", span=limit.span, fix=limit.fix)
        error.bounds = bounds
        return error

    def _begin(self) -> Solved:
        """A total of floats keeps its rounding wherever that leaves few enough states."""
        glance = self.explorer.explore(_GLANCED_STATES)
        glance = self.explorer.explore(_FEW_STATES) if glance.unrounded else glance
        solved = self._take(glance if glance.unrounded or not glance.frontier else self._first_chain())
        frontier = 0
        while solved.chain.frontier and (unrounded := solved.chain.unrounded) is not None:
            if not self._exact and unresolved(solved) <= TOLERANCE:
                break
            is_closing, frontier = solved.chain.frontier < frontier, solved.chain.frontier
            if (is_closing or plan.follows_rounding(solved.chain)) and self.deepen():
                solved = self.solved
            elif (explorer := unrounded()).explore(1).rewards is None:
                break
            else:
                self.explorer, self._trend = explorer, Trend()
                solved = self._take(self._first_chain())
                self.blur = Blur(solved.chain)
        return solved

    def _first_chain(self) -> Chain:
        """Goes on while the model may be about to close, since only then can its answers be exact."""
        chain = self.explorer.explore(_FIRST_STATES)
        if chain.yields is not None:
            return complete_chain(self.explorer, "The long run of an endless game") if chain.frontier else chain
        latest, shrinking = chain, self._exact is None and chain.states < _STATES_WORTH_CLOSING
        while shrinking and latest.frontier and latest.limit is None:
            frontier = latest.frontier
            latest = self.explorer.explore(2 * latest.states)
            shrinking = latest.frontier < frontier
        # Unless it closed, the smaller chain is quicker to solve and usually enough.
        return chain if latest.frontier else latest

    def _take(self, chain: Chain) -> Solved:
        self._solved, self._unfolded = Solved(chain, self._exact, self._conditioned), None
        self._limit = chain.limit
        return self._solved

    def _unfold(self, states: int) -> Solved:
        self._unfolded = Solved(unfolded(self.solved.outcomes, states), False, self._conditioned)
        return self._unfolded


def _has_memory_left(chain: Chain) -> bool:
    try:
        chain.check_memory()
    except TooLargeError:
        return False
    return True


def unresolved(solved: Solved, *, accurate: bool = False) -> Decimal:
    """Unless `accurate`, a chance too small for doubles may be overstated."""

    def share(solution: Solution) -> Decimal:
        if accurate and solution.absorption.noise:
            solution.absorption.trusted(solution.unresolved * float(TOLERANCE))
        return Decimal(solution.unresolved / solved.whole(solution))

    return solved.ask(share, exact=False) if solved.chain.frontier else Decimal(0)


def complete_chain(explorer: Explorer, subject: str) -> Chain:
    """The whole chain, for a question that a part of it cannot bound."""
    chain = explorer.explore()
    if not chain.frontier:
        return chain
    assert chain.limit is not None
    raise TooLargeError(
        f"{chain.limit.cause}\n  {subject} can be worked out only once every state is known.",
        span=chain.limit.span,
        fix=chain.limit.fix,
    )
