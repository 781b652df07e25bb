"""A loop over a set or a tally may take its items in any order, if swapping two of its rounds never tells.

That is so where it looks for the best item by a rule that leaves no ties, however the rule is written. Each round is
traced from all the states that the loop can be in, and the moves that two rounds can make are tried both ways round.
"""

import operator
from collections.abc import Callable, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

from trueodds.program.graph import instructions
from trueodds.program.ir import Register
from trueodds.program.loops import Loop
from trueodds.summaries.effort import Declined
from trueodds.summaries.nodes import Node, Sort, below, evaluated
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.loop_facts import LoopFacts
from trueodds.summaries.tracing.machine import Machine
from trueodds.summaries.tracing.open_loops import is_only_added_to
from trueodds.summaries.tracing.paths import Path, Unmergeable, packed
from trueodds.summaries.tracing.shapes import Cursor, Walked

_MOST_STATES, _MOST_TRACINGS, _MOST_EFFORT = 400, 4, 400_000
_OPERATIONS = {"add": operator.add, "iadd": operator.add, "mul": operator.mul, "imul": operator.mul}

#: The number of the leaf in each register.
State = tuple[int, ...]


class Move(NamedTuple):
    """What a round does from each state, for one fall of the draws."""

    states: tuple[State, ...]
    #: For each total, what it takes in.
    gains: tuple[tuple[int, ...], ...]


class Commuting:
    def __init__(
        self, machine: Machine, loop: Loop, facts: LoopFacts, reward: Register, one_round: Callable[[Path], Path | None]
    ) -> None:
        self._machine, self._algebra, self._index, self._one_round = machine, machine.algebra, facts.index, one_round
        carried, steps = [it for it in facts.carried if it is not facts.index], list(instructions(loop.blocks))
        #: The registers that no round reads but to add to them, or to multiply them.
        self._totals = {it: its for it in carried for op, its in _OPERATIONS.items() if is_only_added_to(it, steps, op)}
        self._totals[reward] = operator.add
        self._registers = [it for it in carried if it not in self._totals]

    def holds(self, path: Path, walked: Walked) -> bool:
        totals = [path.registers[each] for each in self._totals]
        if not all(is_whole(total) and self._algebra.node(total).sort is Sort.INT for total in totals):
            return False
        try:
            with self._machine.circuit.effort.at_most(_MOST_EFFORT):
                return self._holds(path, walked)
        except (Declined, Unmergeable):
            import os
            import traceback

            if os.environ.get("V"):
                traceback.print_exc()
            return False

    def _holds(self, path: Path, walked: Walked) -> bool:
        starts = self._nodes(path, self._registers)
        states = list(dict.fromkeys(self._state(starts, row) for row in self._rows(path, starts)))
        for _ in range(_MOST_TRACINGS if states else 0):
            rounds = [self._moves(path, Cursor(walked, place), states) for place in range(len(walked.entries))]
            reached = dict.fromkeys([*states, *(state for moves in rounds for move in moves for state in move.states)])
            if len(reached) == len(states):
                return self._all_swap(rounds, states)
            if len(states := list(reached)) > _MOST_STATES:
                break
        return False

    def _nodes(self, path: Path, registers: Sequence[Register]) -> list[Node]:
        return [self._algebra.node(packed(self._algebra, path.registers[each])) for each in registers]

    def _rows(self, path: Path, nodes: Sequence[Node]) -> list[tuple[int, ...]]:
        """Just those that can happen. Any other might lead to a state in which a round raises."""
        law = self._machine.law([self._machine.conditions.node(path.condition), *nodes])
        return [row[1:] for row in law if row[0]]

    def _state(self, nodes: Sequence[Node], row: Sequence[int]) -> State:
        leaves = self._algebra.leaves
        return tuple(leaves.number(leaves.value(number, node.sort)) for node, number in zip(nodes, row, strict=True))

    def _moves(self, path: Path, cursor: Cursor, states: list[State]) -> set[Move]:
        """At least those that the round can make."""
        algebra, circuit = self._algebra, self._machine.circuit
        which = circuit.draw(circuit.law(dict.fromkeys(range(len(states)), 1)))
        before = path.under(path.condition)
        before.registers |= {each: int(op is operator.mul) for each, op in self._totals.items()}
        for register, column in zip(self._registers, zip(*states, strict=True), strict=True):
            values = {place: algebra.leaves.value(it, Sort.OTHER) for place, it in enumerate(column)}
            before.registers[register] = algebra.pick(which, values)
        assert self._index is not None
        before.registers[self._index] = cursor
        after = self._one_round(before)
        if after is None or (after.condition, after.cases) != (path.condition, path.cases):
            raise Declined("a round may leave the loop")
        if any(path.store.get(ref, content) is not content for ref, content in after.store.items()):
            raise Declined("a round changes an object")
        nodes, gains = self._nodes(after, self._registers), self._nodes(after, list(self._totals))
        if any(gain.sort is not Sort.INT for gain in gains):
            raise Declined("only whole numbers add up alike in any order")
        moves = set()
        for columns in self._columns(path, [*nodes, *gains], which, len(states)):
            rows = zip(*columns[: len(nodes)], strict=True) if nodes else [()]
            moves.add(Move(tuple(self._state(nodes, row) for row in rows), tuple(map(tuple, columns[len(nodes) :]))))
        return moves

    def _columns(self, path: Path, results: list[Node], which: Node, count: int) -> list[list[Sequence[int]]]:
        """The results in each state, for each way that all else which they read can be."""
        cone = dict.fromkeys([] if which.is_constant else [which])
        for node in below(results, lambda it: it.serial > which.serial):
            cone |= {} if cone.keys().isdisjoint(node.args) else {node: None}
        given = list(dict.fromkeys(it for it in (*results, *(it for n in cone for it in n.args)) if it not in cone))
        found = []
        for row in self._rows(path, given):
            self._machine.circuit.effort.spend(count * (len(cone) / 8 + len(results)) + len(cone))
            columns: dict[Node, Sequence[int]] = {it: [number] * count for it, number in zip(given, row, strict=True)}
            for node in cone:
                columns[node] = range(count) if node is which else evaluated(node, [columns[it] for it in node.args])
            found.append([columns[each] for each in results])
        return found

    def _all_swap(self, rounds: list[set[Move]], states: list[State]) -> bool:
        places = {state: place for place, state in enumerate(states)}
        leading = [[([*map(places.__getitem__, move.states)], move.gains) for move in moves] for moves in rounds]
        operations = list(self._totals.values())

        def in_turn(first: Any, second: Any) -> list[list[int]]:
            (between, gains), (ends, later) = first, second
            totals = zip(operations, gains, later, strict=True)
            return [[ends[it] for it in between], *([*map(op, a, map(b.__getitem__, between))] for op, a, b in totals)]

        for ours, theirs in combinations(leading, 2):
            self._machine.circuit.effort.spend(len(ours) * len(theirs) * (2 + len(states) * len(operations) / 8))
            if any(in_turn(one, other) != in_turn(other, one) for one, other in product(ours, theirs)):
                return False
        return True
