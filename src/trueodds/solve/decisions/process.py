"""A decision process, posed as making the expected sum of gains as large as possible."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import compress, count

from trueodds.chain import Amount, Chain, Outcome
from trueodds.decision import Decision
from trueodds.solve.graph import edges_of
from trueodds.solve.outcomes import amount

#: The option taken in each decision state from which the game can be made to end.
Policy = dict[int, int]
#: The option taken in each situation, by its place in `Process.situations`.
Choices = dict[int, int]


def knowledge(decision: Decision) -> Hashable:
    """Equal for decisions that look the same to the player."""
    return decision.name, decision.options, frozenset(decision.seen)


class Process:
    #: States from which play is scored as if it had come to the last of the ends.
    stalled: frozenset[int] = frozenset()

    def __init__(self, chain: Chain, sign: int, situations: Sequence[Decision] | None = None) -> None:
        """`sign` is -1 to make the outcome small. The chain is complete and has no crash."""
        self.explored = chain
        self.sign = sign
        self.endless = chain.yields is not None
        outcomes = [end for end in chain.ends if isinstance(end, Outcome)]
        self.payouts: list[Amount] = [sign * amount(outcome.value) for outcome in outcomes]
        self.scales: list[Amount] = [sign * outcome.scale if chain.rewards else 0 for outcome in outcomes]
        #: Whether the counter is worth more at some ends than at others.
        self.mixed_scales = len(set(self.scales)) > 1
        places = {knowledge(decision): place for place, decision in enumerate(situations or ())}
        #: What the player can be looking at. They are those `situations` that were given, if any.
        self.situations = list(situations or ())
        self.situation_of: dict[int, int] = {}
        for state in sorted(chain.decisions):
            decision = chain.decisions[state]
            self.situation_of[state] = places.setdefault(knowledge(decision), len(places))
            if len(places) > len(self.situations):
                self.situations.append(decision)

    @cached_property
    def chain(self) -> Chain:
        """In lists. As a plain chain, this is a player who picks at random."""
        return self.explored.listed()

    @cached_property
    def members(self) -> list[list[int]]:
        """The states that the player cannot tell apart."""
        members: list[list[int]] = [[] for _ in self.situations]
        for state, situation in self.situation_of.items():
            members[situation].append(state)
        return members

    def options(self, state: int) -> Sequence[int]:
        """The target of each option."""
        return self.chain.targets[self.chain.row_starts[state] : self.chain.row_starts[state + 1]]

    @cached_property
    def gains(self) -> dict[int, Fraction]:
        """What a visit to each state is worth on average, where that is not 0. Scales must not be mixed."""
        chain = self.chain
        if chain.yields is not None:
            return self._averages([self.payouts[end] if end >= 0 else 0 for end in chain.yields])
        return self._averages([self.scales[0] * reward for reward in chain.rewards]) if chain.rewards else {}

    @cached_property
    def shifted_payouts(self) -> list[list[Amount]]:
        """As measured from the highest and from the lowest, where the ends alone make the outcome.

        Two chances near 1 look alike in floats, and what they fall short of 1 does not.
        """
        if self.endless or any(self.scales):
            return []
        origins = {max(self.payouts, default=0), min(self.payouts, default=0)} - {0}
        return [[payout - origin for payout in self.payouts] for origin in sorted(origins)]

    @cached_property
    def clock(self) -> dict[int, Fraction]:
        """The chance of a yield on leaving each state."""
        return self._averages([end >= 0 for end in self.chain.yields or ()]) if self.endless else {}

    @cached_property
    def postorder(self) -> list[int]:
        """Every state after those that it leads to, as far as cycles allow."""
        seen, order = {0}, []
        path = [(0, iter(self.options(0)))]
        while path:
            for target in path[-1][1]:
                if target >= 0 and target not in seen:
                    seen.add(target)
                    path.append((target, iter(self.options(target))))
                    break
            else:
                order.append(path.pop()[0])
        return order

    def following(self, policy: Policy, safe: Sequence[bool]) -> Chain:
        """The chain of a player who keeps to `policy`. States that are not `safe` lead only to themselves."""
        starts, targets = self.chain.row_starts, list(self.chain.targets)
        for state, option in policy.items():
            first, stop = starts[state], starts[state + 1]
            targets[first:stop] = [targets[first + option]] * (stop - first)
        for state in (state for state, is_safe in enumerate(safe) if not is_safe):
            targets[starts[state] : starts[state + 1]] = [state] * (starts[state + 1] - starts[state])
        for state in self.stalled:
            targets[starts[state] : starts[state + 1]] = [-len(self.payouts)] * (starts[state + 1] - starts[state])
        return replace(self.chain, targets=targets)

    def with_stalled(self, stalled: frozenset[int]) -> Process:
        other = copy(self)
        other.stalled = stalled
        return other

    def safe_play(self, fixed: Mapping[int, int]) -> tuple[list[bool], Policy]:
        """The states from which the game can be made to end, or to yield for ever, for certain; and a way to do it."""
        safe = [True] * self.chain.states
        while True:
            reaching, policy = self.way_out(fixed, safe)
            doomed = [state for state, is_safe in enumerate(safe) if is_safe and state not in reaching]
            if not doomed:
                return safe, policy
            for state in doomed:
                safe[state] = False
            while doomed:
                for source, _ in self.arrivals[doomed.pop()]:
                    if safe[source] and not self._can_avoid(source, fixed, safe):
                        safe[source] = False
                        doomed.append(source)

    def way_out(self, fixed: Mapping[int, int], safe: Sequence[bool]) -> tuple[set[int], Policy]:
        """The safe states with a path to an end or a yield, and the options on the shortest such paths."""
        reaching: set[int] = set()
        policy: Policy = {}
        queue = deque([-1])
        while queue:
            for source, option in self.arrivals[queue.popleft()]:
                if safe[source] and source not in reaching:
                    if source in self.situation_of:
                        if fixed.get(self.situation_of[source], option) != option:
                            continue
                        policy[source] = option
                    reaching.add(source)
                    queue.append(source)
        return reaching, policy

    def reachable(self, fixed: Mapping[int, int]) -> list[int]:
        """The states that play can reach with these situations fixed, nearest first."""
        return [target for target in self.reached(fixed) if target >= 0]

    def reached(self, fixed: Mapping[int, int]) -> Iterator[int]:
        """The same, and the ends."""
        found, seen = [0], {0}
        for state in found:
            yield state
            targets = self.options(state) if state >= 0 else ()
            if (option := fixed.get(self.situation_of.get(state, -1))) is not None:
                targets = [targets[option]]
            for target in targets:
                if target not in seen:
                    seen.add(target)
                    found.append(target)

    def _can_avoid(self, state: int, fixed: Mapping[int, int], safe: Sequence[bool]) -> bool:
        """Whether the player can keep to safe states, where one of this state's edges does not."""
        if state not in self.situation_of:
            return False
        targets = self.options(state)
        if (option := fixed.get(self.situation_of[state])) is not None:
            targets = [targets[option]]
        return any(target < 0 or safe[target] for target in targets)

    @cached_property
    def arrivals(self) -> list[list[tuple[int, int]]]:
        """The (source, option) of the edges into each state; and last, of those that end the game or yield."""
        chain = self.chain
        arrivals: list[list[tuple[int, int]]] = [[] for _ in range(chain.states + 1)]
        for state in range(chain.states):
            for option, target in enumerate(self.options(state)):
                arrivals[max(target, -1)].append((state, option))
        arrivals[-1] += [(state, 0) for state in self.clock]
        return arrivals

    def _averages(self, per_edge: Sequence[Amount]) -> dict[int, Fraction]:
        chain = self.chain
        averages = {}
        for state in sorted({bisect_right(chain.row_starts, edge) - 1 for edge in compress(count(), per_edge)}):
            if total := sum(chain.weights[edge] * per_edge[edge] for edge in edges_of(chain, state) if per_edge[edge]):
                averages[state] = Fraction(total, chain.totals[state])
        return averages
