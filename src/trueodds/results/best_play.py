"""Finds the best play of a game with decisions as a `Strategy`, and says where seeing more would do better."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping
from itertools import islice
from typing import TYPE_CHECKING

from trueodds.chain import Amount, Crash, Explorer, Outcome
from trueodds.errors import ModelError
from trueodds.fields import untagged
from trueodds.host import collection_paused
from trueodds.results import averages
from trueodds.results.exploration import complete_chain
from trueodds.results.notebook import short
from trueodds.results.numbers import Bounded, Number
from trueodds.results.rows import Row, Summary
from trueodds.results.strategy import Strategy
from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, SMALLEST_TRUSTED, Arithmetic, GaveUpError, Value
from trueodds.solve.decisions.evaluation import Evaluation
from trueodds.solve.decisions.policy_iteration import Optimiser
from trueodds.solve.decisions.process import Choices, Process
from trueodds.solve.decisions.regrets import Regrets
from trueodds.solve.decisions.search import SEARCH_BUDGET, Found, best_table
from trueodds.solve.graph import edges_of
from trueodds.solve.moments import MILD_CANCELLATION
from trueodds.solve.native import large_graph
from trueodds.solve.outcomes import is_infinite, is_number, is_rounded
from trueodds.solve.precision import with_enough_precision
from trueodds.solve.solved import Solved

if TYPE_CHECKING:
    from trueodds.solve.decisions.large import LargeProcess

_NEAR_ONE = 1 - 1e-9
#: A difference of doubles under this share of their size has lost too many digits to pass for a float.
_CANCELLED = 1e-6
Variables = Callable[[int], Mapping[str, Hashable]]

_MOST_NAMED = 3
_MOST_SITUATIONS = 300
_MOST_TOTALS = 20_000


@collection_paused()
def best_play(
    explorer: Explorer, *, goal: str, exact: bool | None, model: str, budget: int = SEARCH_BUDGET
) -> Strategy:
    process = _process(explorer, goal)
    optimiser, large, chain = Optimiser(process), _large(process), process.explored
    rounded = chain.wrap is not None or any(is_rounded(getattr(end, "value", None)) for end in chain.ends)
    is_chance = all(isinstance(end, Outcome) and end.value in (0, 1) and not end.scale for end in chain.ends)
    is_yes_or_no = is_chance and all(isinstance(untagged(getattr(end, "value", None)), bool) for end in chain.ends)

    def solve(arithmetic: Arithmetic) -> Strategy:
        def number(value: Value) -> Number:
            signed = process.sign * value or arithmetic.zero
            return averages.as_average(arithmetic.export(signed), arithmetic.export(size), rounded)

        if large and (proven := large.best(arithmetic)):
            found, play, (choices, value, size) = None, None, proven
        else:
            found = best_table(optimiser, arithmetic, budget)
            choices, play = found.table
            value, size = play.value, play.size
        if arithmetic is DOUBLE and abs(value) <= max(size * MILD_CANCELLATION, SMALLEST_TRUSTED):
            raise GaveUpError
        mean = number(value)
        if is_chance and isinstance(mean, float) and mean > _NEAR_ONE:
            mean = 1.0 if _is_sure(process, choices, play) else min(mean, math.nextafter(1, 0))
        bound = mean
        notes = _information_notes(found, explorer.variables, lambda value: short(number(value))) if found else []
        optimal = found is None or found.optimal
        if found and not optimal:
            bound = process.sign * math.inf if found.bound is None else number(found.bound)
            notes.insert(0, f"The search stopped before proving this the best table; none can pass {short(bound)}.")
        if not process.situations:
            notes.append("The model has no decisions.")
        summary = Summary(
            model, goal, mean, optimal, bound, process.endless, chain.states, explorer.engine, tuple(notes)
        )
        arithmetics = [arithmetic, *([] if exact else plan.arithmetics(0, False))]
        table = [(decision, choices[index]) for index, decision in enumerate(process.situations)]
        return Strategy(summary, table, lambda: _rows(optimiser, choices, play, arithmetics, rounded), is_yes_or_no)

    return with_enough_precision(plan.arithmetics(len(chain.targets), exact), solve)


def _is_sure(process: Process, choices: Choices, play: Evaluation | None) -> bool:
    """Whether a chance that looks like 1 is so."""
    if play and process.endless:
        return bool(play.residues.value * process.sign == 1)
    return all(target >= 0 or process.payouts[~target] for target in process.reached(choices))


def _large(process: Process) -> LargeProcess | None:
    if process.endless or process.mixed_scales or not process.payouts:
        return None
    if (graph := large_graph(process.explored, best_play=True)) is None:
        return None
    from trueodds.solve.decisions.large import LargeProcess

    return LargeProcess(process, graph)


def _process(explorer: Explorer, goal: str) -> Process:
    chain = complete_chain(explorer, "Best play")
    if any(isinstance(end, Crash) for end in chain.ends):
        Solved(chain, False).raise_any_crash()
    for end in chain.ends:
        assert isinstance(end, Outcome)
        if not is_number(end.value):
            raise averages.not_a_number(end.value)
        if is_infinite(end.value):
            raise ModelError(f"One outcome is {end.value}, so the mean is unbounded.", fix="Give it a finite value.")
    return Process(chain, 1 if goal == "max" else -1)


def _rows(
    optimiser: Optimiser, choices: Choices, known: Evaluation | None, arithmetics: list[Arithmetic], rounded: bool
) -> list[Row]:
    process = optimiser.process
    reached = {process.situation_of.get(state) for state in process.reachable(choices)}

    def rows(arithmetic: Arithmetic) -> list[Row]:
        play = known if known and arithmetic is known.arithmetic else optimiser.best(arithmetic, choices)
        assert play is not None
        regrets, found = Regrets(play), []
        for situation, decision in enumerate(process.situations):
            weights = regrets.weights(process.members[situation])
            if not (whole := arithmetic.sum(weights.values())):
                raise GaveUpError
            choice, costs = decision.options[choices[situation]], dict[object, Number]()
            sizes = regrets.sizes(weights)
            for option, (risk, rate, once), size in zip(decision.options, regrets.at(situation), sizes, strict=True):
                cost = arithmetic.export(arithmetic.zero if option == choice else once / whole)
                lasting = option != choice and (risk or rate > 0)
                costs[option] = math.inf if lasting else averages.as_average(cost, cost, rounded)
                if arithmetic is DOUBLE and not lasting and cost and 0 < once < _CANCELLED * size:
                    error = size * play.ahead.rounding
                    costs[option] = Bounded(once / whole, max(once - error, 0.0) / whole, (once + error) / whole)
            found.append(Row(decision.name, decision.options, dict(decision.seen), choice, costs, situation in reached))
        return found

    return with_enough_precision(arithmetics, rows)


def _information_notes(found: Found, variables: Variables, shown: Callable[[Value], str]) -> list[str]:
    """The value of information: names the variables that a player would gain by seeing."""
    play, all_seeing = found.table.play, found.all_seeing
    if all_seeing is not None and not all_seeing.passes(play):
        return []
    if play.process.mixed_scales:
        # Here the all-seeing value is only a bound, so nothing is claimed that one changed choice does not prove.
        sights = [f"{names} at {name!r}" for name, names in _telling_variables(play, variables).items()]
        sights += [f"the running total that the model returns at {name!r}" for name in _swayed_by_total(play)]
        return [f"A player who also saw {sight} could do better." for sight in sights]
    telling = _telling_variables(play, variables) or _telling_variables(all_seeing or play, variables)
    if not found.optimal and not telling:
        return []
    worth = "has no limit" if all_seeing is None else f"is {shown(all_seeing.value)}"
    sights = [f"{names} at {name!r}" for name, names in telling.items()] or ["more of the state"]
    return [
        f"A player who also saw {', or '.join(sights)} could do better: with nothing hidden the best mean {worth}. "
        "If the player does know it, pass it to `choose`."
    ]


def _telling_variables(play: Evaluation, variables: Variables) -> dict[str, str]:
    """By decision, the variables whose values would change the choice for the better, the most useful first."""
    process, regrets = play.process, Regrets(play)
    savings: dict[str, dict[str, Value]] = {}
    hidden = [(situation, states) for situation, states in enumerate(process.members) if len(states) > 1]
    examined = 0
    for situation, states in hidden:
        weights = {state: play.visits[state] for state in states if play.visits[state]}
        if len(weights) < 2 or (everything := _saving(regrets, weights, {state: state for state in weights})) <= 0:
            continue
        values = {state: variables(state) for state in weights}
        varying = {
            name: column
            for name in dict.fromkeys(name for each in values.values() for name in each)
            if len(set((column := {state: values[state].get(name) for state in weights}).values())) > 1
        }
        alone = {name: saving for name, column in varying.items() if (saving := _saving(regrets, weights, column)) > 0}
        totals = savings.setdefault(process.situations[situation].name, {})
        for name, saving in (
            alone or {" with ".join(varying) or "which branch of the model it is in": everything}
        ).items():
            totals[name] = totals.get(name, 0) + saving
        if (examined := examined + 1) == _MOST_SITUATIONS:
            break
    return {
        decision: " or ".join(sorted(totals, key=totals.__getitem__, reverse=True)[:_MOST_NAMED])
        for decision, totals in savings.items()
    }


def _saving(regrets: Regrets, weights: dict[int, Value], column: Mapping[int, Hashable]) -> Value:
    """The regret that is avoided by choosing separately for each value in the column."""

    def least(part: dict[int, Value]) -> Value:
        return sum(min(regrets.of(part)))

    parts: dict[Hashable, dict[int, Value]] = {}
    for state, weight in weights.items():
        parts.setdefault(column[state], {})[state] = weight
    together, apart = least(weights), sum(map(least, parts.values()))
    return together - apart if together - apart > regrets.play.ahead.rounding * (abs(together) + abs(apart)) else 0


def _swayed_by_total(play: Evaluation) -> list[str]:
    """The decisions where another option is better at one of the totals that play is likely to bring."""
    process, chain, scale = play.process, play.system.chain, Regrets(play).scale
    swayed = {}
    found: list[tuple[int, Amount]] = [(0, 0)]
    seen = set(found)
    for state, total in islice(found, _MOST_TOTALS):
        if state in play.policy:
            targets = process.options(state)
            for target in filter(play.is_safe, targets):
                taken = targets[play.policy[state]]
                lead = play.ahead.lead(target, taken)
                if lead + scale.lead(target, taken) * play.arithmetic.of(total) > play.ahead.rounding * abs(lead):
                    swayed[chain.decisions[state].name] = True
        for edge in edges_of(chain, state):
            node = chain.targets[edge], total + (chain.rewards[edge] if chain.rewards else 0)
            if node[0] >= 0 and node not in seen:
                seen.add(node)
                found.append(node)
    return list(swayed)
