"""The best table over what the player sees, by branch and bound. A player who sees more gives the bounds."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from trueodds.errors import ModelError, TooLargeError
from trueodds.solve import plan
from trueodds.solve.arithmetic import Arithmetic, GaveUpError, Value
from trueodds.solve.decisions.beliefs import remembering
from trueodds.solve.decisions.evaluation import Evaluation, GainingCycleError
from trueodds.solve.decisions.policy_iteration import Optimiser
from trueodds.solve.decisions.process import Choices
from trueodds.solve.decisions.regrets import Regrets
from trueodds.solve.graph import edges_of

#: The search stops once the chains that it has solved add up to this many edges.
SEARCH_BUDGET = 400_000

_SETUP_EDGES = 40
_POLISHING_ROUNDS = 8
_SINGLE_CHANGES_TRIED = 4


class UnboundedError(ModelError):
    """The player can gain as much as they like."""


class Candidate(NamedTuple):
    choices: Choices
    play: Evaluation


class Found(NamedTuple):
    table: Candidate
    #: The best play of one who sees the whole state; None if that gains without limit.
    all_seeing: Evaluation | None
    optimal: bool
    #: What no table can pass, unless the search stopped before it had any limit.
    bound: Value | None


class _Branch(NamedTuple):
    fixed: Choices
    #: The value of its parent, or None for no limit.
    bound: Value | None


def best_table(optimiser: Optimiser, arithmetic: Arithmetic, budget: int = SEARCH_BUDGET) -> Found:
    search = _Search(optimiser, arithmetic, budget)
    branches = search.expand(_Branch({}, None))
    all_seeing = search.latest
    if not branches and search.best is not None and all_seeing is not None:
        return Found(search.polished(search.best), all_seeing, True, search.best.play.value)
    many = plan.bounds_by_beliefs(math.prod(len(decision.options) for decision in optimiser.process.situations))
    if branches and many and (beliefs := remembering(optimiser.process)) is not None:
        informed = _Search(Optimiser(beliefs), arithmetic, budget)
        if search.best is not None:
            informed.consider(search.best.choices)
        branches = informed.run([_Branch({}, branches[0].bound)])
        if informed.best is not None:
            search.consider(informed.best.choices)
    else:
        branches = search.run(branches)
    if search.best is None:
        if branches:
            raise TooLargeError(
                "The search for a strategy that always ends the game ran out of time.",
                fix="Show the player more of the state in `choose`, or pass a strategy of your own.",
            )
        raise ModelError(
            "No strategy is sure to keep the game yielding, so there is no long-run mean."
            if optimiser.process.endless
            else "No strategy is sure to end the game, so there is no mean.",
            fix="Give the lock-up an outcome of its own, or look at `never` in the odds of a strategy.",
        )
    table = search.polished(search.best)
    bounds: list[Value] = [branch.bound for branch in branches if search.may_improve(branch)]
    return Found(table, all_seeing, not bounds, None if None in bounds else max([table.play.value, *bounds]))


class _Search:
    def __init__(self, optimiser: Optimiser, arithmetic: Arithmetic, budget: int) -> None:
        self._optimiser, self._process, self._arithmetic = optimiser, optimiser.process, arithmetic
        self._budget = budget
        self.best: Candidate | None = None
        #: The bound found by the latest `expand`.
        self.latest: Evaluation | None = None

    def run(self, branches: list[_Branch]) -> list[_Branch]:
        """Returns the branches still open when the budget is spent."""
        while branches and self._budget > 0:
            if self.may_improve(branch := branches.pop()):
                branches += self.expand(branch)
        return branches

    def may_improve(self, branch: _Branch) -> bool:
        if self.best is None or branch.bound is None:
            return True
        play = self.best.play
        # A bound that looks level with the best may be just above it.
        return bool(branch.bound - play.value > -2 * play.ahead.rounding * play.size)

    def expand(self, branch: _Branch) -> list[_Branch]:
        """Bounds a branch, tries the table nearest to its bound, and splits it if that falls short."""
        process, fixed = self._process, branch.fixed
        self.latest = None
        try:
            self.latest = bound = self._solve(fixed)
        except GainingCycleError as cycle:
            situation = self._peeking_in(cycle, fixed)
            return [_Branch(fixed | {situation: option}, None) for option in self._options(situation)]
        if bound is None or (self.best is not None and not bound.passes(self.best.play)):
            return []
        choices, losses = self._nearest_table(bound, fixed)
        if not process.mixed_scales and all(choices[process.situation_of[s]] == o for s, o in bound.policy.items()):
            self.best = Candidate(choices, bound)
            return []
        self.consider(choices)
        if self.best is not None and not bound.passes(self.best.play):
            return []
        reachable = (process.situation_of.get(state) for state in process.reachable(fixed))
        open_situations = [it for it in reachable if it is not None and it not in fixed and len(self._options(it)) > 1]
        if not open_situations:
            return []
        situation = max(open_situations, key=lambda it: losses.get(it, ()))
        # The likeliest option goes last, to be tried first.
        options = sorted(self._options(situation), key=lambda option: option == choices[situation])
        return [_Branch(fixed | {situation: option}, bound.value) for option in options]

    def consider(self, choices: Choices) -> None:
        play = self._solve(choices)
        if play is not None and (self.best is None or play.passes(self.best.play)):
            self.best = self.polished(Candidate(choices, play))

    def polished(self, candidate: Candidate) -> Candidate:
        """Takes any change that pays given the rest of the table, which also settles the rows that play never meets."""
        process = self._process
        if not process.mixed_scales and all(len(states) == 1 for states in process.members):
            return candidate
        for _ in range(_POLISHING_ROUNDS):
            regrets, changes = Regrets(candidate.play), []
            for situation in range(len(process.situations)):
                each = regrets.at(situation)
                if min(each) < each[candidate.choices[situation]]:
                    changes.append((min(each), situation, each.index(min(each))))
            changes.sort()
            trials = [changes, *([change] for change in changes[:_SINGLE_CHANGES_TRIED] if len(changes) > 1)]
            for trial in filter(None, trials):
                choices = candidate.choices | {situation: option for _, situation, option in trial}
                play = self._solve(choices)
                if play is not None and not candidate.play.passes(play) and sum(play.safe) >= sum(candidate.play.safe):
                    candidate = Candidate(choices, play)
                    break
            else:
                break
        return candidate

    def _solve(self, fixed: Mapping[int, int]) -> Evaluation | None:
        edges = len(self._process.chain.targets) + _SETUP_EDGES
        self._budget -= edges * (1 if len(fixed) == len(self._process.situations) else 3)
        return self._optimiser.best(self._arithmetic, fixed)

    def _options(self, situation: int) -> range:
        return range(len(self._process.situations[situation].options))

    def _nearest_table(self, bound: Evaluation, fixed: Choices) -> tuple[Choices, dict[int, tuple[Value, ...]]]:
        """The option of least regret in each situation, and that regret where the policy peeked."""
        process, regrets = self._process, Regrets(bound)
        choices, losses = dict(fixed), dict[int, tuple[Value, ...]]()
        hopeful = {} if all(bound.safe) else process.way_out({}, [True] * process.chain.states)[1]
        for situation, states in enumerate(process.members):
            if situation in fixed:
                continue
            taken = {bound.policy[state] for state in states if state in bound.policy}
            if len(taken) <= 1:
                choices[situation] = taken.pop() if taken else hopeful.get(states[0], 0)
                continue
            weights = regrets.weights(states)
            each = regrets.of(weights)
            # Among ties the policy's own option is known to get on with the game.
            own = bound.policy.get(max(weights, key=weights.__getitem__))
            choices[situation] = min(self._options(situation), key=lambda option: (each[option], option != own))
            if any(bound.visits[state] for state in states):
                losses[situation] = each[choices[situation]]
        return choices, losses

    def _peeking_in(self, cycle: GainingCycleError, fixed: Choices) -> int:
        """A situation to split on, if the cycle needs more than the player knows. If it does not, that is an error."""
        process, chain = self._process, self._process.chain
        if self._arithmetic.kind == "double":
            raise GaveUpError
        taken: dict[int, set[int]] = {}
        for state in cycle.states:
            if state in cycle.policy and process.situation_of[state] not in fixed:
                taken.setdefault(process.situation_of[state], set()).add(cycle.policy[state])
        situation = max(taken, key=lambda it: len(taken[it]))
        rewards = [chain.rewards[edge] for state in cycle.states for edge in edges_of(chain, state) if chain.rewards]
        if len(taken[situation]) > 1 or (process.mixed_scales and min(rewards) < 0 < max(rewards)):
            return situation
        decision = process.situations[situation]
        raise UnboundedError(
            f"The mean is unbounded: by answering {decision.options[taken[situation].pop()]!r} to "
            f"{decision.name!r}, the player can go round a cycle that {'gains' if process.sign > 0 else 'loses'} "
            "on average as often as they like.",
            fix="Limit the number of rounds, or put a cost or a risk on going on.",
        )
