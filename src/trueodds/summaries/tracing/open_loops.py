"""A loop that goes on until something is drawn is solved as a small chain, and becomes one draw.

Its states are the values that its rounds hand on, less a total that it only adds to.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from trueodds.program.graph import instructions
from trueodds.program.ir import Block, Register, Step
from trueodds.program.loops import Loop
from trueodds.summaries.effort import Declined
from trueodds.summaries.inference import totals
from trueodds.summaries.nodes import END, Node, Sort
from trueodds.summaries.regions import Region, region_of
from trueodds.summaries.tracing import draws
from trueodds.summaries.tracing.conditions import NEVER
from trueodds.summaries.tracing.machine import Machine
from trueodds.summaries.tracing.paths import Path
from trueodds.summaries.tracing.shapes import is_scalar

#: Gives a region's outcomes for these inputs, each with its weight. An outcome is as `Summary` has it.
Solve = Callable[[Region, Sequence[Any]], list[tuple[Sequence[Any], int]]]

_MOST_STATES = 150


class OpenLoop:
    def __init__(self, loop: Loop, live: Mapping[Block, set[Register]], solve: Solve) -> None:
        self._head, self._solve = loop.head, solve
        self._round = region_of(loop.head, sorted(loop.blocks, key=list(live).index), live, ())
        self._ways = list(self._round.ways_out.values())
        everything = list(instructions(loop.blocks))
        added_to = [each for each in self._round.reads if is_only_added_to(each, everything)]
        self._total = added_to[0] if len(added_to) == 1 else None
        self._state = [each for each in self._round.reads if each is not self._total]

    def takes(self, path: Path) -> bool:
        """Whether its rounds hand on nothing but scalars."""
        is_plain = all(is_scalar(path.registers[each]) for each in self._state) and not self._round.has_rewards
        # A total that starts as False stays so until it first gains, which a sum would not show.
        total = 0 if self._total is None else path.registers[self._total]
        return is_plain and (type(total) is int or (type(total) is Node and total.sort is Sort.INT))

    def run(self, machine: Machine, path: Path) -> list[tuple[Block, Path]]:
        """Where the path goes on."""
        algebra, effort = machine.algebra, machine.circuit.effort
        given = [path.registers[each] for each in self._state]
        nodes = list(map(algebra.node, given))
        starts = {
            row: tuple(
                algebra.leaves.number(algebra.leaves.value(it, node.sort)) for it, node in zip(row, nodes, strict=True)
            )
            for row in algebra.rows(nodes)
        }
        chains = {
            row: totals.explored(start, lambda it: self._row(machine, it), effort, _MOST_STATES)
            for row, start in starts.items()
        }
        if self._total is None:
            laws = {row: self._endings(chain, machine) for row, chain in chains.items()}
            return self._leave(machine, path, draws.by_one_of_several_laws(machine, nodes, laws, Sort.OTHER))
        lasts = [
            {key: chance for (key, to), chance in row.items() if to == END}
            for chain in chains.values()
            for row in chain.values()
        ]
        last_gain, ending = self._last_round(machine, [each for each in lasts if each], chains)
        gains = [self._gain(machine, chain) for chain in chains.values()]
        case = machine.circuit.lookup(
            machine.circuit.table({row: at for at, row in enumerate(chains)}), nodes, Sort.INT
        )
        total = algebra.add(path.registers[self._total], algebra.pick(case, dict(enumerate(gains))), last_gain)
        left = self._leave(machine, path, ending)
        for _, part in left:
            part.registers[self._total] = algebra.scalar(total)
        return left

    @staticmethod
    def _last_round(machine: Machine, lasts: list[totals.Row], chains: dict[Any, Any]) -> tuple[Any, Node]:
        """What it gains and how it ends. If it can end in several ways, its gain is taken out of the chains."""
        circuit = machine.circuit
        if len(endings := {ending for last in lasts for _, ending in last}) == 1:
            return 0, circuit.constant(endings.pop(), Sort.OTHER)
        laws = {frozenset((key, chance / sum(last.values())) for key, chance in last.items()) for last in lasts}
        if len(laws) != 1:
            raise Declined("a loop has a total without a bound, and other results that depend on it")
        for row in (row for chain in chains.values() for row in chain.values()):
            if moves := [move for move in row if move[1] == END]:
                row[(0, None), END] = sum(map(row.pop, moves))
        weights = totals.as_weights(dict(sorted(laws.pop())))
        draw = circuit.draw(circuit.law(dict(enumerate(weights.values()))))
        gains, ends = (circuit.table(dict(enumerate(column))) for column in zip(*weights, strict=True))
        return circuit.map(gains, draw, Sort.INT), circuit.map(ends, draw, Sort.OTHER)

    def _row(self, machine: Machine, state: tuple[int, ...]) -> totals.Row:
        """Its keys are ((gain, ending), state). An ending is the number of a tuple: the way out, and what it writes."""
        leaves = machine.algebra.leaves
        known: dict[Any, Any] = {
            each: leaves.value(it, Sort.OTHER) for each, it in zip(self._state, state, strict=True)
        }
        outcomes = self._solve(self._round, [known.get(each, 0) for each in self._round.reads])
        whole = sum(weight for _, weight in outcomes)
        row: totals.Row = defaultdict(Fraction)
        for (number, _, *written), weight in outcomes:
            way = self._ways[number]
            values = known | {self._total: 0} | dict(zip(way.writes, written, strict=True))
            gain, values[self._total] = values[self._total], 0
            if not all(map(leaves.holds, written)) or type(gain) is not int:
                raise Declined("a loop that may go on for ever makes objects, or adds up floats")
            move: tuple[Any, Any]
            if way.block is self._head:
                move = (gain, None), tuple(leaves.number(values[each]) for each in self._state)
            else:
                move = (gain, leaves.number((number, *(values[each] for each in way.writes)))), END
            row[move] += Fraction(weight, whole)
        return row

    @staticmethod
    def _endings(chain: dict[Any, totals.Row], machine: Machine) -> list[tuple[int, int]]:
        rows: dict[Any, totals.Row] = {}
        for state, row in chain.items():
            rows[state] = {ending if to == END else to: chance for ((_, ending), to), chance in row.items()}
        return list(totals.as_weights(next(iter(totals.absorbed(rows, machine.circuit.effort).values()))).items())

    @staticmethod
    def _gain(machine: Machine, chain: dict[Any, totals.Row]) -> Node:
        circuit = machine.circuit
        rows = {state: {(gain, to): it for ((gain, _), to), it in row.items()} for state, row in chain.items()}
        total = circuit.endless(totals.endless(rows, 0, circuit.effort))
        if totals.is_bounded(total):
            return circuit.draw(
                circuit.law(totals.as_weights(totals.chances_up_to(total, float("inf"), circuit.effort)))
            )
        return circuit.draw(total)

    def _leave(self, machine: Machine, path: Path, ending: Any) -> list[tuple[Block, Path]]:
        algebra, conditions, left = machine.algebra, machine.conditions, []
        endings, rest = algebra.faces(ending), path.condition
        numbers = sorted({each[0] for each in endings.values()})
        for number in numbers:
            own = {code: each[1:] for code, each in endings.items() if each[0] == number}
            is_taken = algebra.node(algebra.pick(algebra.node(ending), {code: code in own for code in endings}))
            test = rest if number == numbers[-1] else conditions.both(rest, conditions.of(is_taken))
            part, rest = path.under(test), conditions.unless(rest, test)
            for place, register in enumerate(self._ways[number].writes):
                part.registers[register] = algebra.pick(
                    algebra.node(ending), {code: it[place] for code, it in own.items()}
                )
            left += [(self._ways[number].block, part)] if test != NEVER else []
        return left


def is_only_added_to(register: Register, everything: Sequence[Any], op: str = "add") -> bool:
    uses = [each for each in everything if register in each.args or each.target is register]
    return bool(uses) and all(
        isinstance(use, Step) and use.op == op and use.target is register and use.args.count(register) == 1
        for use in uses
    )
