"""Finds the best play of a game with decisions, as a `Strategy`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from trueodds.chain import Crash, Explorer, Outcome
from trueodds.errors import ModelError
from trueodds.host import collection_paused
from trueodds.results import averages
from trueodds.results.exploration import complete_chain
from trueodds.results.notebook import short
from trueodds.results.numbers import Bounded, Number
from trueodds.results.rows import Row, Summary
from trueodds.results.strategy import Strategy
from trueodds.results.value_of_information import information_notes
from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, SMALLEST_TRUSTED, Arithmetic, GaveUpError, Value
from trueodds.solve.decisions.evaluation import Evaluation
from trueodds.solve.decisions.policy_iteration import Optimiser
from trueodds.solve.decisions.process import Choices, Process
from trueodds.solve.decisions.regrets import Regrets
from trueodds.solve.decisions.search import SEARCH_BUDGET, best_table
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


@collection_paused()
def best_play(
    explorer: Explorer, *, goal: str, exact: bool | None, model: str, budget: int = SEARCH_BUDGET
) -> Strategy:
    process = _process(explorer, goal)
    optimiser, large, chain = Optimiser(process), _large(process), process.explored
    rounded = chain.wrap is not None or any(is_rounded(getattr(end, "value", None)) for end in chain.ends)
    is_chance = all(isinstance(end, Outcome) and end.value in (0, 1) and not end.scale for end in chain.ends)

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
            play = play or optimiser.best(arithmetic, choices)
            assert play is not None
            mean = 1.0 if play.residues.value * process.sign == 1 else min(mean, math.nextafter(1, 0))
        bound = mean
        notes = information_notes(found, explorer.variables, lambda value: short(number(value))) if found else []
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
        return Strategy(summary, table, lambda: _rows(optimiser, choices, play, arithmetics, rounded))

    return with_enough_precision(plan.arithmetics(len(chain.targets), exact), solve)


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
