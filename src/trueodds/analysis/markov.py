"""A chain in the shape that model checkers take: labels and rewards sit on states, and every end is a state."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from trueodds.analysis.study import Study
from trueodds.chain import Amount, Chain, Crash, Outcome, components
from trueodds.errors import InputError
from trueodds.request import Explore
from trueodds.solve.graph import edges_of, is_closed, leading_to
from trueodds.solve.solved import Solved


class Passage(NamedTuple):
    """A state put in the middle of an edge, to bear what the edge yields or adds to the counter."""

    #: A place in `ends`, or -1.
    yielded: int
    added: Amount
    target: int


class Choice(NamedTuple):
    #: The option's place in its decision; None where chance moves.
    option: int | None
    #: (target, numerator, denominator), by ascending target.
    moves: Sequence[tuple[int, int, int]]


class MarkovModel:
    """The chain's states keep their numbers. Then come the passages and, if the game can end, its ends and `done`."""

    def __init__(self, chain: Chain) -> None:
        """The chain is complete, and has no crash."""
        self.chain = chain = chain.listed()
        self.endless = chain.yields is not None
        #: What a visit to a state adds to the counter, where that is not 0.
        self.added: dict[int, Amount] = {}
        marked = {passage for state in range(chain.states) for passage in self._passages_from(state)}
        # Sorted, so that each outcome's passages are one range of numbers.
        self._passages = sorted(marked)
        self._numbers = {passage: number for number, passage in enumerate(self._passages, chain.states)}
        self.added |= {number: passage.added for passage, number in self._numbers.items() if passage.added}
        self._first_end = chain.states + len(marked)
        reached = sorted({~target for target in chain.targets if target < 0})
        self._ends = {end: number for number, end in enumerate(reached, self._first_end)}
        self.done = self._first_end + len(reached) if reached else None
        self.size = self._first_end if self.done is None else self.done + 1

    def _passages_from(self, state: int) -> list[Passage]:
        """A state whose edges all add the same, and yield nothing, needs none: it bears the amount itself."""
        if self.chain.rewards is None and not self.endless:
            return []
        edges = list(map(self._passage, edges_of(self.chain, state)))
        if any(edge.yielded >= 0 or edge.added != edges[0].added for edge in edges):
            return [edge for edge in edges if edge.yielded >= 0 or edge.added]
        if edges[0].added:
            self.added[state] = edges[0].added
        return []

    def _passage(self, edge: int) -> Passage:
        yields, rewards = self.chain.yields, self.chain.rewards
        return Passage(yields[edge] if yields else -1, rewards[edge] if rewards else 0, self.chain.targets[edge])

    def _number(self, target: int) -> int:
        return target if target >= 0 else self._ends[~target]

    @cached_property
    def outcomes(self) -> list[tuple[Outcome, list[int]]]:
        """Each outcome that can happen, with the states at which the game ends in it or yields it."""
        places = {end: [number] for end, number in self._ends.items()}
        for passage, number in self._numbers.items():
            if passage.yielded >= 0:
                places.setdefault(passage.yielded, []).append(number)
        return [(it, states) for end, states in places.items() if isinstance(it := self.chain.ends[end], Outcome)]

    @property
    def choice_count(self) -> int:
        return self.size + sum(len(edges_of(self.chain, state)) - 1 for state in self.chain.decisions)

    def choices(self) -> Iterator[list[Choice]]:
        """Those of each state in turn."""
        chain = self.chain
        for state in range(chain.states):
            if state in chain.decisions:
                options = enumerate(edges_of(chain, state))
                yield [Choice(option, [(self._number(chain.targets[edge]), 1, 1)]) for option, edge in options]
            else:
                yield [Choice(None, self._moves(state))]
        for passage in self._passages:
            yield [Choice(None, [(self._number(passage.target), 1, 1)])]
        if self.done is not None:
            yield from ([Choice(None, [(self.done, 1, 1)])] for _ in range(self._first_end, self.size))

    def _moves(self, state: int) -> list[tuple[int, int, int]]:
        chain, weights = self.chain, dict[int, int]()
        through_passages = self._numbers and state not in self.added
        for edge in edges_of(chain, state):
            target = self._number(chain.targets[edge])
            if through_passages:
                target = self._numbers.get(self._passage(edge), target)
            weights[target] = weights.get(target, 0) + chain.weights[edge]
        total = chain.totals[state]
        return [
            (target, weight // (common := math.gcd(weight, total)), total // common)
            for target, weight in sorted(weights.items())
        ]

    @cached_property
    def _order(self) -> list[list[int]]:
        return components(self.chain)

    @cached_property
    def _progressing(self) -> list[tuple[int, int]]:
        """The (state, edge) of each edge that ends the game or yields."""
        chain, yields = self.chain, self.chain.yields
        return [
            (state, edge)
            for state in range(chain.states)
            for edge in edges_of(chain, state)
            if chain.targets[edge] < 0 or (yields and yields[edge] >= 0)
        ]

    @cached_property
    def stuck(self) -> list[int]:
        """The states from which the game can neither end nor yield."""
        alive = leading_to(self.chain, self._order, {state for state, _ in self._progressing})
        return [state for state in range(self.chain.states) if state not in alive]

    @cached_property
    def regimes(self) -> int:
        """In how many separate sets of states play can stay for ever."""
        return sum(is_closed(self.chain, component) for component in self._order)

    @cached_property
    def can_stall(self) -> bool:
        """Whether some way of playing may neither end the game nor keep it yielding."""
        chain = self.chain
        if not chain.decisions:
            return bool(self.stuck)
        # A state makes progress if one of its draws does, or all of its options do.
        needed = [len(edges_of(chain, state)) if state in chain.decisions else 1 for state in range(chain.states)]
        sources: list[list[int]] = [[] for _ in needed]
        for state in range(chain.states):
            for edge in edges_of(chain, state):
                if chain.targets[edge] >= 0:
                    sources[chain.targets[edge]].append(state)
        news = [state for state, _ in self._progressing]
        for state in news:
            needed[state] -= 1
            if needed[state] == 0:
                news += sources[state]
        return max(needed) > 0


def markov_model(study: Study) -> MarkovModel:
    chain, is_conditioned = study.ask(Explore("A file for a model checker")), bool(study.request.given)
    if any(isinstance(end, Crash) for end in chain.ends):
        Solved(chain, False).raise_any_crash()
    if is_conditioned and chain.decisions:
        raise InputError(
            "No property gives a best play under a condition.",
            fix="Fix the decisions with --always, --strategy or --best, or leave out --given.",
        )
    if is_conditioned and not any(isinstance(end, Outcome) and end.kept for end in chain.ends):
        raise InputError("The condition is never met.", fix="Check it against the outcomes that the model has.")
    return MarkovModel(chain)
