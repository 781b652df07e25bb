"""Finds the best play of a game with decisions as a `Strategy`, exploring no further than that needs."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from trueodds.chain import Chain, Explorer, Outcome
from trueodds.decision import Sides
from trueodds.errors import ModelError, TooLargeError
from trueodds.host import collection_paused
from trueodds.results.aims import Aim, Table, Worth
from trueodds.results.exploration import complete_chain
from trueodds.results.open_play import Beyond, Bracket, bracket
from trueodds.results.opposed_play import opposed_table
from trueodds.results.rows import Summary
from trueodds.results.solo_play import solo_table
from trueodds.results.strategy import Strategy
from trueodds.solve import plan
from trueodds.solve.decisions.frontier import first_states
from trueodds.solve.decisions.search import SEARCH_BUDGET
from trueodds.solve.decisions.second_moment import mean_square_at_most
from trueodds.solve.outcomes import is_infinite, is_number

_OPEN_ENDED = "The game goes on past this table. What lies beyond is proved not to change the value."


@collection_paused()
def best_play(
    explorer: Explorer,
    *,
    goal: str,
    exact: bool | None,
    model: str,
    budget: int = SEARCH_BUDGET,
    sides: Sides | None = None,
    slack: float | None = None,
    without: Callable[[frozenset[str]], Explorer] | None = None,
) -> Strategy:
    """`without` explores the same game for players who are not shown some of what they see.

    With a `slack`, the mean is a step towards a rate.
    """
    aim = Aim(goal, exact, sides, budget, slack or 0.0, slack is not None)
    search = _Search(explorer, aim)
    for stage in (*plan.STATES_BEFORE_BOUNDS, None):
        found, chain = search.within(stage), search.chain
        for names in _growing_sights(chain) if without and not found and (chain.limit or plan.is_deep(chain)) else ():
            assert without is not None
            found = (other := _Search(without(names), aim, names)).quietly_within(stage, chain)
            if found := found or (search.within(stage) if search.learns_from(other) else None):
                break
        if found or chain.limit:
            break
    if found is None:
        raise search.refusal()
    search, chain, table = found
    notes = [*table.notes, *[_OPEN_ENDED] * bool(chain.frontier)]
    notes += [f"Seeing {name} is no help, so the table leaves it out." for name in sorted(search.unseen)]
    engine, opponent = search.explorer.engine, sides.opponent if sides else ()
    summary = Summary(model, goal, *table[:3], chain.yields is not None, chain.states, engine, tuple(notes), opponent)
    summary = summary._replace(open_ended=bool(chain.frontier), ignored=tuple(sorted(search.unseen)))
    return Strategy(summary, table.choices, table.rows, Worth(chain, aim.sign).is_yes_or_no)


class _Search:
    def __init__(self, explorer: Explorer, aim: Aim, unseen: frozenset[str] = frozenset()) -> None:
        self.explorer, self.unseen, self._aim = explorer, unseen, aim
        self._whole: Chain | None = None
        self._mean_square: Fraction | None = None
        #: By the number of states.
        self._brackets: dict[int, tuple[Chain, Bracket]] = {}

    def within(self, states: int | None) -> tuple[_Search, Chain, Table] | None:
        """The table and the chain that it is for, if exploring so many states settles it."""
        self.chain = chain = self.explorer.explore(states)
        if chain.frontier and chain.yields is not None:
            chain = complete_chain(self.explorer, "Best play")
        if not chain.frontier:
            self._whole = chain
            return self, chain, self._solved(chain, self._aim)
        if not (chain.limit or plan.is_deep(chain)):
            return None
        # An error in the states at hand is one in the whole game.
        Worth(chain, self._aim.sign)
        sizes = [min(size, chain.states) for size in plan.STATES_FOR_BOUNDS if chain.limit or size <= chain.states]
        is_early = states == plan.STATES_BEFORE_BOUNDS[0] and not chain.limit
        results, sign = self.explorer.results, self._aim.sign
        best, worst = (Beyond.at_most(results, self._mean_square, way) for way in (sign, -sign))
        for size in sizes if best else sizes[:1]:
            if size not in self._brackets:
                part = first_states(chain, size)
                self._brackets[size] = part, bracket(part, best, worst, self._aim, self._solved_briefly)
            part, found = self._brackets[size]
            if found.table and (found.is_final or not is_early):
                return self, part, found.table
        return None

    def quietly_within(self, states: int | None, seen: Chain) -> tuple[_Search, Chain, Table] | None:
        """What goes wrong for players who see less says nothing of the game that was asked about."""
        with suppress(ModelError, TooLargeError):
            return self.within(plan.STATES_BEFORE_BOUNDS[-1] if states is None or seen.limit else states)
        return None

    def learns_from(self, other: _Search) -> bool:
        """If the game closes for players who see less, that shows how large its results can be."""
        whole = other._whole
        if self._mean_square is not None or self._aim.sides or whole is None:
            return False
        if all(isinstance(end, Outcome) and is_number(end.value) and not is_infinite(end.value) for end in whole.ends):
            self._mean_square = mean_square_at_most(whole)
        if self._mean_square is not None:
            self._brackets.clear()
        return self._mean_square is not None

    def _solved_briefly(self, whole: Chain) -> Table:
        return self._solved(whole, replace(self._aim, budget=plan.BUDGET_FOR_A_BOUND))

    def _solved(self, whole: Chain, aim: Aim) -> Table:
        table = opposed_table(whole, aim, aim.sides) if aim.sides else solo_table(whole, aim, self.explorer.variables)
        if self.unseen and not table.sees_enough:
            raise ModelError("What was left out may matter.")
        return table

    def refusal(self) -> TooLargeError:
        limit, (low, high) = self.chain.limit, self._brackets[max(self._brackets)][1].ends
        assert limit is not None
        known = {
            (True, True): f"The mean under best play lies between {low:.10g} and {high:.10g}.",
            (True, False): f"The mean under best play is at least {low:.10g}. The rest could make it any higher.",
            (False, True): f"The mean under best play is at most {high:.10g}. The rest could make it any lower.",
            (False, False): "The states at hand put no bounds on the mean under best play.",
        }[math.isfinite(low), math.isfinite(high)]
        cap = "If a counter has no bound, give it a cap, past which the game ends or the choice is made for you."
        error = TooLargeError(f"{limit.cause}\n  {known}", span=limit.span, fix=f"{cap}\n  {limit.fix or ''}".strip())
        error.bounds = (low, high) if math.isfinite(low) or math.isfinite(high) else None
        return error


def _growing_sights(chain: Chain) -> Iterator[frozenset[str]]:
    """What the players see that keeps taking new values: all of it, and then each by itself."""
    states = min(chain.states, plan.STATES_BEFORE_BOUNDS[0])
    firsts: dict[str, dict[object, int]] = defaultdict(dict)
    for state in filter(chain.decisions.__contains__, range(states)):
        for name, value in chain.decisions[state].seen:
            firsts[name].setdefault(value, state)
    growing = [name for name, first in firsts.items() if max(first.values()) > states // 2]
    yield from dict.fromkeys(frozenset(names) for names in (growing, *([name] for name in growing)) if names)
