"""A loop over a set or a tally may take its items in any order, if swapping two of its rounds never tells.

That is so where it looks for the best item by a rule that leaves no ties, however the rule is written. Each round is
traced from all the states that the loop can be in, and the moves that two rounds can make are tried both ways round.
Moves that do not swap are harmless if no two of them can happen together: seven cards have at most one suit of five.
"""

import operator
from collections.abc import Callable, Collection, Sequence
from itertools import combinations, product
from typing import NamedTuple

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
from trueodds.summaries.tracing.retries import Waiting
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


class Round(NamedTuple):
    #: What it reads beside the state, and its move for each way that those can be.
    given: list[Node]
    moves: dict[tuple[int, ...], Move]


#: Takes a path through one round, and tells where it then waits. None is for a round that may raise.
Attempt = Callable[[Path], Waiting | None]


class Commuting:
    def __init__(self, machine: Machine, loop: Loop, facts: LoopFacts, reward: Register, attempt: Attempt) -> None:
        self._machine, self._algebra, self._index, self._attempt = machine, machine.algebra, facts.index, attempt
        self._head, self._live = loop.head, facts.live
        self._can_break = any(to not in loop.blocks for it in loop.blocks - {loop.head} for to in it.exit.to)
        carried, steps = [it for it in facts.carried if it is not facts.index], list(instructions(loop.blocks))
        #: The registers that no round reads but to add to them, or to multiply them.
        self._totals = {it: its for it in carried for op, its in _OPERATIONS.items() if is_only_added_to(it, steps, op)}
        self._totals[reward] = operator.add
        self._registers = [it for it in carried if it not in self._totals]

    def holds(self, path: Path, walked: Walked) -> bool:
        try:
            with self._machine.circuit.effort.at_most(_MOST_EFFORT):
                return (self._can_break and self._is_a_search(path, walked)) or self._rounds_swap(path, walked)
        except (Declined, Unmergeable):
            return False

    def _is_a_search(self, path: Path, walked: Walked) -> bool:
        """Whether a round either changes nothing or leaves the loop, and it cannot matter which one leaves."""
        conditions, leaving, ways_out, is_alike = self._machine.conditions, [], set(), True
        for place in range(len(walked.entries)):
            staying, left = self._round(path.under(path.condition), Cursor(walked, place))
            if any(staying.registers[it] is not path.registers[it] for it in (*self._registers, *self._totals)):
                return False
            leaving.append(conditions.node(conditions.unless(path.condition, staying.condition)))
            for block, paths in left.items():
                ways_out.add(block)
                is_alike &= all(self._leaves_as_it_came(path, each, self._live[block]) for each in paths)
        return (is_alike and len(ways_out) <= 1) or self._are_exclusive(path, leaving)

    def _leaves_as_it_came(self, before: Path, after: Path, live: Collection[Register]) -> bool:
        registers = [*live, *self._totals]
        are_same = all(it in before.registers and after.registers.get(it) is before.registers[it] for it in registers)
        return are_same and self._index not in live and _has_same_objects(before, after)

    def _are_exclusive(self, path: Path, tests: Sequence[Node]) -> bool:
        return (1,) not in self._rows(path, [self._algebra.less(1, self._algebra.add(*tests))])

    def _round(self, before: Path, cursor: Cursor) -> tuple[Path, Waiting]:
        """The path that goes round again, and those that leave."""
        assert self._index is not None
        (start := before.under(before.condition)).registers[self._index] = cursor
        match (left := self._attempt(start) or {}).pop(self._head, []):
            case [after] if after.cases == before.cases and _has_same_objects(before, after):
                return after, left
        raise Declined("a round changes an object, or may raise")

    def _rounds_swap(self, path: Path, walked: Walked) -> bool:
        totals = [path.registers[each] for each in self._totals]
        if not all(is_whole(total) and self._algebra.node(total).sort is Sort.INT for total in totals):
            return False
        starts = self._nodes(path, self._registers)
        states = list(dict.fromkeys(self._state(starts, row) for row in self._rows(path, starts)))
        for _ in range(_MOST_TRACINGS if states else 0):
            rounds = [self._moves(path, Cursor(walked, place), states) for place in range(len(walked.entries))]
            reached = dict.fromkeys(
                [*states, *(state for it in rounds for move in it.moves.values() for state in move.states)]
            )
            if len(reached) == len(states):
                return self._are_exclusive(path, self._clashing(rounds, states))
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

    def _moves(self, path: Path, cursor: Cursor, states: list[State]) -> Round:
        algebra, circuit = self._algebra, self._machine.circuit
        which = circuit.draw(circuit.law(dict.fromkeys(range(len(states)), 1)))
        before = path.under(path.condition)
        before.registers |= {each: int(op is operator.mul) for each, op in self._totals.items()}
        for register, column in zip(self._registers, zip(*states, strict=True), strict=True):
            values = {place: algebra.leaves.value(it, Sort.OTHER) for place, it in enumerate(column)}
            before.registers[register] = algebra.pick(which, values)
        after, left = self._round(before, cursor)
        if left or after.condition != path.condition:
            raise Declined("a round may leave the loop")
        nodes, gains = self._nodes(after, self._registers), self._nodes(after, list(self._totals))
        if any(gain.sort is not Sort.INT for gain in gains):
            raise Declined("only whole numbers add up alike in any order")
        cone = dict.fromkeys([] if which.is_constant else [which])
        for node in below(results := [*nodes, *gains], lambda it: it.serial > which.serial):
            cone |= {} if cone.keys().isdisjoint(node.args) else {node: None}
        given = list(dict.fromkeys(it for it in (*results, *(it for n in cone for it in n.args)) if it not in cone))
        moves, count = {}, len(states)
        for row in self._rows(path, given):
            circuit.effort.spend(count * (len(cone) / 8 + len(results)) + len(cone))
            columns: dict[Node, Sequence[int]] = {it: [number] * count for it, number in zip(given, row, strict=True)}
            for node in cone:
                columns[node] = range(count) if node is which else evaluated(node, [columns[it] for it in node.args])
            ends = tuple(self._state(nodes, [columns[it][place] for it in nodes]) for place in range(count))
            moves[row] = Move(ends, tuple(tuple(columns[gain]) for gain in gains))
        return Round(given, moves)

    def _clashing(self, rounds: list[Round], states: list[State]) -> list[Node]:
        """For each round, whether it makes a move that does not swap with one of another round."""
        circuit, places = self._machine.circuit, {state: place for place, state in enumerate(states)}
        leading = [{move: [*map(places.__getitem__, move.states)] for move in it.moves.values()} for it in rounds]
        operations, clashing = list(self._totals.values()), [set[Move]() for _ in rounds]

        def in_turn(first: Move, between: list[int], second: Move, ends: list[int]) -> list[list[int]]:
            totals = zip(operations, first.gains, second.gains, strict=True)
            return [[ends[it] for it in between], *([*map(op, a, map(b.__getitem__, between))] for op, a, b in totals)]

        for (ours, our_clashes), (theirs, their_clashes) in combinations(zip(leading, clashing, strict=True), 2):
            circuit.effort.spend(len(ours) * len(theirs) * (2 + len(states) * len(operations) / 8))
            for one, other in product(ours.items(), theirs.items()):
                if in_turn(*one, *other) != in_turn(*other, *one):
                    our_clashes.add(one[0])
                    their_clashes.add(other[0])
        return [
            circuit.lookup(
                circuit.table({row: int(move in its) for row, move in it.moves.items()}), it.given, Sort.BOOL
            )
            for it, its in zip(rounds, clashing, strict=True)
            if its
        ]


def _has_same_objects(before: Path, after: Path) -> bool:
    return all(before.store.get(ref, content) is content for ref, content in after.store.items())
