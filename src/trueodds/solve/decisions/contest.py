"""Best play of two sides who want opposite things and see the whole state (Hoffman and Karp, 1966).

Play that goes on for ever is the worst result for one side, the *finisher*. It starts from a policy that ends the game
whatever the other does. The other then finds its best reply, the finisher changes its choices only for strictly better
ones, and so on. So the finisher never settles on waiting for ever, and neither side can gain once this stops.

An endless game must yield whatever is chosen. Its options are compared by their long-run means, and then by what
they gain beyond those.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from operator import mul

from trueodds.chain import components
from trueodds.errors import ModelError
from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, Arithmetic, GaveUpError
from trueodds.solve.decisions.evaluation import Evaluation, GainingCycleError, gain_vector
from trueodds.solve.decisions.process import Policy, Process
from trueodds.solve.system import edge_chances

#: A side's number is also the sign of what it wants.
YOU, OPPONENT = 1, -1

_MOST_ROUNDS = 5_000


class EndlessPlayError(Exception):
    """The finisher cannot make sure that the game ends, or would do better the longer it put that off."""


class Contest:
    def __init__(self, process: Process, sides: Sequence[int], is_chance: bool, hint: Policy | None = None) -> None:
        """`sides` go by situation. The scales are not mixed. For a chance, the last end is False.

        `hint` is a policy to start from.
        """
        self.process, self.sides, self.is_chance, self._hint = process, sides, is_chance, hint
        self._side_of = {state: sides[situation] for state, situation in process.situation_of.items()}
        #: Settled by the first solve.
        self.finisher: int | None = process.sign if is_chance else None

    def solve(self, arithmetic: Arithmetic, fixed: Mapping[int, int]) -> Evaluation:
        """With these situations fixed. After the first solve it may raise EndlessPlayError."""
        situation_of = self.process.situation_of
        held = {state: fixed[situation] for state, situation in situation_of.items() if situation in fixed}
        if self.finisher is not None:
            return self._solved(arithmetic, held, self.finisher)
        # Whoever loses by every further round is the one who wants it over.
        gains = [self.process.gains.get(state, 0) for cycle in self._cycles for state in cycle]
        first = OPPONENT if any(gains) and min(gains) >= 0 else YOU
        for finisher in (first, -first):
            with suppress(EndlessPlayError):
                play, self.finisher = self._solved(arithmetic, held, finisher), finisher
                return play
        raise ModelError(
            "Neither side can both play well and make sure that the game ends, and play that goes on for ever has no "
            "result to average.",
            fix='Limit the number of turns, or ask for a chance, as in --of "result > 0": endless play is then a no.',
        )

    @cached_property
    def has_cycles(self) -> bool:
        return bool(self._cycles)

    @cached_property
    def always_ends(self) -> bool:
        """Whatever the two sides do."""
        everywhere = [True] * self.process.chain.states
        return not self._cycles or all(self._forced(0, {}, everywhere, lambda end: True)[0])

    @cached_property
    def _components(self) -> list[list[int]]:
        return components(self.process.chain)

    @cached_property
    def _cycles(self) -> list[list[int]]:
        return [each for each in self._components if len(each) > 1 or each[0] in self.process.options(each[0])]

    def _solved(self, arithmetic: Arithmetic, held: Policy, finisher: int) -> Evaluation:
        process, safe, policy = (self._opening_for_a_chance if self.is_chance else self._opening)(held, finisher)
        free = [state for state in policy if state not in held and safe[state] and state not in process.stalled]
        if arithmetic is not DOUBLE and plan.starts_contest_in_doubles(process.chain):
            with suppress(GaveUpError, OverflowError, ImportError, EndlessPlayError):
                policy = self._iterated(process, DOUBLE, policy, safe, free, finisher).policy
        play = self._iterated(process, arithmetic, policy, safe, free, finisher)
        play.require_true_ties(free)
        if process.gains and not self.always_ends:
            # A cycle that gains for the finisher is one that the other side's replies would never have shown.
            own = {state: option for state, option in play.policy.items() if self._side_of[state] == finisher}
            if self._forced(finisher, own | held, safe, lambda end: True)[0] != safe:
                raise EndlessPlayError
        return play

    def _iterated(
        self, process: Process, arithmetic: Arithmetic, policy: Policy, safe: list[bool], free: list[int], finisher: int
    ) -> Evaluation:
        gains = cache(partial(gain_vector, process))
        turns = [(side, [state for state in free if self._side_of[state] == side]) for side in (-finisher, finisher)]
        for _ in range(_MOST_ROUNDS):
            try:
                play = Evaluation(process, arithmetic, gains, policy, safe)
            except GainingCycleError:
                raise EndlessPlayError from None
            if not (changes := _improvements(play, *turns[0]) or _improvements(play, *turns[1])):
                return play
            policy = policy | changes
        raise GaveUpError

    def _opening_for_a_chance(self, held: Policy, finisher: int) -> tuple[Process, list[bool], Policy]:
        """Where the other side can keep play from True for good, it is as if the game had ended in False."""
        process, everywhere = self.process, [True] * self.process.chain.states

        def is_true(end: int) -> bool:
            return bool(process.payouts[~end])

        forced, own = self._forced(finisher, held, everywhere, is_true)
        policy = self._guess | own
        for state, side in self._side_of.items():
            if side != finisher and not forced[state] and state not in held:
                stalls = [not (is_true(to) if to < 0 else forced[to]) for to in process.options(state)]
                policy[state] = policy[state] if stalls[policy[state]] else stalls.index(True)
        stalled = frozenset(state for state, is_forced in enumerate(forced) if not is_forced)
        return process.with_stalled(stalled), everywhere, policy | held

    def _opening(self, held: Policy, finisher: int) -> tuple[Process, list[bool], Policy]:
        """The finisher keeps to the states from which it can make sure of the end."""
        process, safe, stalling = self.process, [True] * self.process.chain.states, dict[int, int]()
        while True:
            forced, own = self._forced(finisher, held, safe, lambda end: True)
            if not (doomed := [state for state, is_safe in enumerate(safe) if is_safe and not forced[state]]):
                break
            for state in doomed:
                safe[state] = False
                if self._side_of.get(state) == -finisher and state not in held:
                    stalling[state] = [to >= 0 and not forced[to] for to in process.options(state)].index(True)
            while doomed:
                for source, option in process.arrivals[doomed.pop()]:
                    if not safe[source] or held.get(source, option) != option:
                        continue
                    may_avoid = self._side_of.get(source) == finisher and source not in held
                    if not (may_avoid and any(to < 0 or safe[to] for to in process.options(source))):
                        safe[source] = False
                        doomed.append(source)
                        if source in self._side_of:
                            stalling[source] = option
        if not safe[0]:
            raise EndlessPlayError
        return process, safe, self._guess | own | stalling | held

    def _forced(
        self, finisher: int, held: Policy, allowed: Sequence[bool], is_wanted: Callable[[int], bool]
    ) -> tuple[list[bool], Policy]:
        """The allowed states from which the other side cannot rule out a wanted end, and the finisher's options."""
        process, guess = self.process, self._guess
        forced, policy = [False] * process.chain.states, dict[int, int]()
        ways_round = {state: len(process.options(state)) for state, side in self._side_of.items() if side != finisher}
        edges = deque(edge for edge in process.arrivals[-1] if is_wanted(process.options(edge[0])[edge[1]]))
        # An option that looks worse is taken only when nothing else makes progress.
        worse = deque[tuple[int, int]]()
        while edges or worse:
            may_wait = bool(edges)
            source, option = (edges or worse).popleft()
            if forced[source] or not allowed[source] or held.get(source, option) != option:
                continue
            if source in self._side_of and source not in held:
                if source in ways_round:
                    ways_round[source] -= 1
                    if ways_round[source]:
                        continue
                elif may_wait and guess[source] != option:
                    worse.append((source, option))
                    continue
                else:
                    policy[source] = option
            forced[source] = True
            edges.extend(process.arrivals[source])
        return forced, policy

    @cached_property
    def _guess(self) -> Policy:
        """A few cheap passes save most rounds of elimination. Nothing rests on what they find."""
        if self._hint is not None:
            return self._hint
        process, policy = self.process, dict.fromkeys(self._side_of, 0)
        with suppress(OverflowError):
            gains = gain_vector(process, DOUBLE)
            values, chances, starts = gains.copy(), edge_chances(process.chain, DOUBLE), process.chain.row_starts
            rank = {state: place for place, state in enumerate(process.postorder)}
            for component in reversed(self._components):
                rows = [(state, process.options(state)) for state in sorted(component, key=lambda it: rank.get(it, 0))]
                for state, targets in rows * plan.guessing_passes(len(component)):
                    onward = [values[target] for target in targets]
                    if state in policy:
                        values[state] = best = (max if self._side_of[state] == YOU else min)(onward)
                        policy[state] = onward.index(best)
                    else:
                        values[state] = sum(map(mul, chances[starts[state] : starts[state + 1]], onward), gains[state])
        return policy


def _improvements(play: Evaluation, side: int, states: Sequence[int]) -> Policy:
    changes = {}
    for state in states:
        targets = play.process.options(state)
        best = targets[play.policy[state]]
        for option, target in enumerate(targets):
            if target != best and play.is_safe(target):
                in_the_long_run = play.rates.lead(target, best) if play.rates else 0
                if side * (in_the_long_run or play.clearest(target, best).lead(target, best)) > 0:
                    changes[state], best = option, target
    return changes
