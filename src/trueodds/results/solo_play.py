"""The best table for a player who makes every decision of a game whose states are all known."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueodds.chain import Chain
from trueodds.results.aims import Aim, Table, Worth
from trueodds.results.costs import costed_rows
from trueodds.results.information import Variables, information_notes
from trueodds.results.notebook import short
from trueodds.results.rows import Row
from trueodds.solve import plan
from trueodds.solve.arithmetic import Arithmetic, Value
from trueodds.solve.decisions.evaluation import Evaluation
from trueodds.solve.decisions.policy_iteration import Optimiser
from trueodds.solve.decisions.process import Choices, Process
from trueodds.solve.decisions.search import best_table
from trueodds.solve.native import large_graph
from trueodds.solve.precision import with_enough_precision

if TYPE_CHECKING:
    from trueodds.solve.decisions.large import LargeProcess


def solo_table(chain: Chain, aim: Aim, variables: Variables) -> Table:
    worth, process = Worth(chain, aim.sign), Process(chain, aim.sign)
    optimiser, large = Optimiser(process), _large(process)

    def solve(arithmetic: Arithmetic) -> Table:
        if large and (proven := large.best(arithmetic)):
            found, play, (choices, value, size) = None, None, proven
        else:
            found = best_table(optimiser, arithmetic, aim.budget)
            choices, play = found.table
            value, size = play.value, play.size

        def shown(value: Value) -> str:
            return short(worth.number(arithmetic, value, size))

        def evaluated(finer: Arithmetic) -> Evaluation | None:
            return play if play and finer is arithmetic else optimiser.best(finer, choices)

        def rows() -> list[Row]:
            return costed_rows(process, choices, evaluated, aim.after(arithmetic), worth.rounded)

        mean = bound = worth.mean(arithmetic, value, size, lambda: _is_sure(process, choices, play))
        notes = information_notes(found, variables, shown) if found else []
        if found and not found.optimal:
            bound = worth.limit(arithmetic, found.bound, size, 1)
            notes.insert(
                0, f"The search stopped before proving that no table does better; none can pass {short(bound)}."
            )
        if not process.situations:
            notes.append("The model has no decisions.")
        table = [(decision, choices[index]) for index, decision in enumerate(process.situations)]
        sees_enough = not found or (found.all_seeing is not None and not found.all_seeing.passes(found.table.play))
        return Table(mean, found is None or found.optimal, bound, notes, table, rows, sees_enough)

    return with_enough_precision(plan.arithmetics(len(chain.targets), aim.exact), solve)


def _is_sure(process: Process, choices: Choices, play: Evaluation | None) -> bool:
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
