"""From a decision process to a Strategy."""

from __future__ import annotations

import math

from trueodds.chain import Crash, Explorer, Outcome
from trueodds.errors import ModelError
from trueodds.results import averages
from trueodds.results.exploration import complete_chain
from trueodds.results.foresight import foresight_notes
from trueodds.results.notebook import short
from trueodds.results.numbers import Number
from trueodds.results.rows import Row, Summary
from trueodds.results.strategy import Strategy
from trueodds.solve.arithmetic import SMALLEST_TRUSTED, Arithmetic, GaveUpError, Value
from trueodds.solve.decisions.policy_iteration import Optimiser
from trueodds.solve.decisions.process import Process
from trueodds.solve.decisions.regrets import Regrets
from trueodds.solve.decisions.search import SEARCH_BUDGET, Candidate, best_table
from trueodds.solve.ladder import arithmetics, climb, collection_paused
from trueodds.solve.moments import MILD_CANCELLATION
from trueodds.solve.outcomes import is_infinite, is_number, is_rounded
from trueodds.solve.solved import Solved


@collection_paused()
def best_play(
    explorer: Explorer, *, goal: str, exact: bool | None, model: str, budget: int = SEARCH_BUDGET
) -> Strategy:
    process = _process(explorer, goal)
    optimiser, chain = Optimiser(process), process.chain
    rounded = any(is_rounded(getattr(end, "value", None)) for end in chain.ends)

    def solve(arithmetic: Arithmetic) -> Strategy:
        def number(value: Value, size: Value) -> Number:
            return averages.as_average(arithmetic.export(process.sign * value), arithmetic.export(size), rounded)

        found = best_table(optimiser, arithmetic, budget)
        play = found.table.play
        if arithmetic.kind == "double" and abs(play.value) <= max(play.size * MILD_CANCELLATION, SMALLEST_TRUSTED):
            raise GaveUpError
        value = number(play.value, play.size)
        bound = process.sign * math.inf if found.bound is None else number(found.bound, play.size)
        notes = foresight_notes(found, explorer.variables, lambda value: short(number(value, play.size)))
        if not found.optimal:
            notes.insert(0, f"The search stopped before proving this the best table; none can pass {short(bound)}.")
        if not process.situations:
            notes.append("The model has no decisions.")
        summary = Summary(
            model, goal, value, found.optimal, bound, process.endless, chain.states, explorer.engine, tuple(notes)
        )
        choices = [(decision, found.table.choices[index]) for index, decision in enumerate(process.situations)]
        return Strategy(summary, choices, lambda: _rows(optimiser, found.table, exact, rounded))

    return climb(arithmetics(len(chain.targets), exact), solve)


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
    return Process(chain.listed(), 1 if goal == "max" else -1)


def _rows(optimiser: Optimiser, table: Candidate, exact: bool | None, rounded: bool) -> list[Row]:
    process = optimiser.process
    reached = {process.situation_of.get(state) for state in process.reachable(table.choices)}

    def rows(arithmetic: Arithmetic) -> list[Row]:
        play = table.play if arithmetic is table.play.arithmetic else optimiser.best(arithmetic, table.choices)
        assert play is not None
        regrets, found = Regrets(play), []
        for situation, decision in enumerate(process.situations):
            weights = regrets.weights(process.members[situation])
            if not (whole := arithmetic.sum(weights.values())):
                raise GaveUpError
            choice, costs = decision.options[table.choices[situation]], dict[object, Number]()
            for option, (risk, rate, once) in zip(decision.options, regrets.of(weights), strict=True):
                cost = arithmetic.export(arithmetic.zero if option == choice else once / whole)
                lasting = option != choice and (risk or rate > 0)
                costs[option] = math.inf if lasting else averages.as_average(cost, cost, rounded)
            found.append(Row(decision, choice, costs, situation in reached))
        return found

    return climb([table.play.arithmetic, *([] if exact else arithmetics(0, False))], rows)
