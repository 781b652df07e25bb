"""Runs a region's blocks in order, merging the paths that meet, and each loop until no path is left in it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from trueodds.program.graph import blocks_from, predecessors, reach
from trueodds.program.ir import Block, Branch, Draw, Jump, Register, Step
from trueodds.program.loops import Loop, loops_in, nested
from trueodds.summaries.effort import Declined, TooCostly
from trueodds.summaries.nodes import Node
from trueodds.summaries.regions import Region
from trueodds.summaries.tracing import calls, decks, draws, sorting, steps
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.cases import split
from trueodds.summaries.tracing.commuting import Commuting
from trueodds.summaries.tracing.conditions import ALWAYS, NEVER, Condition
from trueodds.summaries.tracing.items import walked_through
from trueodds.summaries.tracing.loop_facts import LoopFacts
from trueodds.summaries.tracing.machine import Failed, Machine, NoRule, Retrace, Split
from trueodds.summaries.tracing.open_loops import OpenLoop, Solve
from trueodds.summaries.tracing.paths import Merger, Path, Unmergeable
from trueodds.summaries.tracing.repeats import Repeats
from trueodds.summaries.tracing.retries import NoRetry, Retries, Waiting
from trueodds.summaries.tracing.shapes import Cursor, Walked, is_leaf, is_scalar, is_sure

#: Holds what the region has added to the counter.
REWARD = Register("the reward")

_COST_OF_A_STEP, _COST_OF_A_MERGE = 6, 20
_MOST_PATHS, _MOST_POOL_SIZES = 200, 60
#: A `while` that draws nothing, and whose end depends on earlier draws, may go round this often.
_MOST_UNSURE_ROUNDS = 100
#: One that draws most often has no end, so less is staked on it.
_MOST_DRAWING_ROUNDS, _MOST_FOR_UNROLLING = 24, 100_000
_ROUNDS_TO_ASK_AT, _WORTH_ASKING = (12, 16, 23), 20_000
_MANY_ROUNDS = 5
_ADDITION = Step("add", (), None, None)  # type: ignore[arg-type]


class Tracer:
    def __init__(self, region: Region, machine: Machine, solve: Solve) -> None:
        self._region, self._machine, self._solve_round = region, machine, solve
        self._conditions, self._effort = machine.conditions, machine.circuit.effort
        self._order = nested(region.entry)
        self._facts = {loop.head: LoopFacts(loop, region.live) for loop in loops_in(self._order)}
        machine.findings.open_loops.update(loop.head for loop in loops_in(self._order) if loop.ends_by_chance)
        before = predecessors(blocks := blocks_from(region.entry))
        # A call that no game has come to yet is no error: meeting it has the program built again.
        learning = {block for block in blocks if any(step.op == "learn_callee" for step in block.steps)}
        #: The blocks from which only an error follows.
        self._doomed = set(blocks) - reach(learning.union(region.ways_out).intersection(blocks), before.__getitem__)
        self._waiting: dict[Block, list[Path]] = defaultdict(list)
        self._running = machine.loops
        self._taking_blanks = steps.taking_blanks(blocks)
        self._compared_once = draws.compared_once(region.live)
        #: The loop in which each node was split on.
        self._split_in: dict[Node, Loop | None] = {}
        self._rounds_to_go: dict[Loop, int] = {}

    def trace(self, start: Path) -> dict[Block, list[Path]]:
        """The paths that leave by each way out."""
        start.registers[REWARD] = 0
        self._waiting[self._region.entry].append(start)
        self._run(self._order)
        return {end: self._merged(end, paths) for end, paths in self._waiting.items()}

    def _run(self, order: Sequence[Block | Loop]) -> None:
        findings = self._machine.findings
        for part in order:
            if isinstance(part, Loop) and part.head in findings.open_loops - findings.unrolled:
                self._solve(part)
            elif isinstance(part, Loop):
                self._go_round(part)
            elif part in self._waiting and part not in self._region.ways_out:
                for path in self._merged(part, self._waiting.pop(part)):
                    self._execute(part, 0, path)

    def _solve(self, loop: Loop) -> None:
        paths = self._merged(loop.head, self._waiting.pop(loop.head, []))
        if not loop.blocks.isdisjoint(self._waiting):
            raise Declined("a loop is entered in the middle")
        others = (each for each in loops_in(self._order) if each.has_draws and not each.blocks <= loop.blocks)
        if not paths:
            return
        machine, chain = self._machine, OpenLoop(loop, self._region.live, self._solve_round)
        is_plain = all(map(chain.takes, paths))
        if is_plain and (self._region.is_reused or any(others)):
            for path in paths:
                machine.path = path
                for block, part in chain.run(machine, path):
                    self._waiting[block].append(part)
            return
        self._split_in[case := machine.circuit.unknown(range(2))] = self._running[-1] if self._running else None
        try:
            left = Retries(machine, loop, self._region.live, REWARD).solved(paths, self._aside, case)
        except (NoRetry, NoRule):
            if is_plain:
                raise Declined("one loop by itself is what the engines are for") from None
            machine.findings.unrolled.add(loop.head)
            raise Retrace from None
        machine.algebra.inference.methods.add("loops")
        for block, ends in left.items():
            self._waiting[block] += ends

    def _aside(self, order: Sequence[Block | Loop], given: Waiting) -> Waiting:
        waiting, self._waiting = self._waiting, defaultdict(list, given)
        try:
            self._run(order)
            return {block: self._merged(block, paths) for block, paths in self._waiting.items()}
        finally:
            self._waiting = waiting

    def _go_round(self, loop: Loop) -> None:
        facts, waiting = self._facts[loop.head], self._waiting
        self._running.append(loop)
        entered = [path.condition for block, paths in waiting.items() if block in loop.blocks for path in paths]
        for path in waiting.get(loop.head, ()):
            self._choose_an_order(loop, path)
        rounds = unsure_rounds = self._rounds_to_go[loop] = 0
        spent_before = self._effort.spent
        while not loop.blocks.isdisjoint(waiting):
            for path in waiting.get(loop.head, ()):
                path.cases = {base: it for base, it in path.cases.items() if self._split_in[base] is not loop}
            # Those that have left are merged at once, so that each round adds to what the earlier ones made.
            for block, paths in waiting.items():
                if len(paths) > 1:
                    waiting[block] = self._merged(block, paths)
            if (
                rounds in _ROUNDS_TO_ASK_AT
                and self._effort.spent - spent_before > _WORTH_ASKING
                and not facts.is_bounded
            ):
                self._drop_impossible(loop.head)
            unsure = {path: self._since_entering(path, entered) for path in waiting.get(loop.head, ())}
            unsure = {path: still for path, still in unsure.items() if still != ALWAYS}
            if unsure and not facts.is_bounded:
                self._require_hope(loop, unsure_rounds := unsure_rounds + 1, self._effort.spent - spent_before)
            for path, still in unsure.items():
                self._mask(path, self._conditions.node(still), facts.carried)
            if (rounds := rounds + 1) in (1, 3) and len(waiting.get(loop.head, ())) == 1:
                Repeats(self._machine, facts, REWARD).skip_ahead(
                    waiting[loop.head][0], lambda it: self._trial(loop, it)
                )
            # A first round often differs from the rest.
            heading = waiting.get(loop.head) if rounds > 1 else None
            self._rounds_to_go[loop] = facts.rounds_left(heading[0]) if heading else 0
            before = self._effort.spent
            self._run(loop.body)
            if rounds == 4 and waiting.get(loop.head):
                self._expect_the_rest(self._effort.spent - before, rounds, facts.rounds_left(waiting[loop.head][0]))
        self._running.pop()

    def _expect_the_rest(self, each: float, rounds: int, left: int) -> None:
        """Where a loop round this one still has far to go, all this is to come at least once more."""
        is_repeated = any(self._rounds_to_go.get(outer, 0) >= _MANY_ROUNDS for outer in self._running[:-1])
        self._effort.expect(each * (left + (rounds + left) * is_repeated))

    def _choose_an_order(self, loop: Loop, path: Path) -> None:
        """For a loop over items whose order is not known, if any order gives the same."""
        machine, facts = self._machine, self._facts[loop.head]
        if facts.items is None or facts.index is None or facts.draws or loop.head in machine.findings.reading_order:
            return
        walked, index = path.read(facts.items), path.read(facts.index)
        if type(walked) is not Walked or walked.unordered is None or type(index) is not int or index:
            return
        machine.path = path
        entries = sorting.one_by_one(machine, walked.unordered).entries
        walked = replace(walked, entries=entries, unordered=None, is_unreadable=False)
        if Commuting(machine, loop, facts, REWARD, lambda it: self._attempt(loop, it)).holds(path, walked):
            path.registers[facts.index] = Cursor(walked, 0)
        else:
            machine.findings.reading_order.add(loop.head)

    def _drop_impossible(self, head: Block) -> None:
        """A dealer stands long before the deck runs out, although no bound on a node shows it."""
        paths = self._waiting.pop(head, [])
        if paths := [it for it in paths if (1,) in self._machine.law([self._conditions.node(it.condition)])]:
            self._waiting[head] = paths

    def _require_hope(self, loop: Loop, rounds: int, effort: float) -> None:
        """For a `while` whose end depends on draws."""
        findings, draws = self._machine.findings, self._facts[loop.head].draws
        if draws and loop.head not in findings.unrolled:
            findings.open_loops.add(loop.head)
            raise Retrace
        if rounds > _MOST_UNSURE_ROUNDS or (draws and (rounds > _MOST_DRAWING_ROUNDS or effort > _MOST_FOR_UNROLLING)):
            raise Declined("a loop may go on for ever")

    def _since_entering(self, path: Path, entered: list[Condition]) -> Condition:
        """What the loop's own branches have added to the path's condition."""
        conditions = self._conditions
        before = next((each for each in entered if conditions.unless(path.condition, each) == NEVER), None)
        return conditions.within(path.condition, before or reduce(conditions.either, entered))

    def _trial(self, loop: Loop, path: Path) -> Path | None:
        """The path after one round, if that is all that comes of it."""
        after = self._attempt(loop, path) or {}
        return after[loop.head][0] if list(after) == [loop.head] and len(after[loop.head]) == 1 else None

    def _attempt(self, loop: Loop, path: Path) -> Waiting | None:
        """Where the path waits after one round, unless that may raise. Nothing else is changed."""
        machine, running = self._machine, list(self._running)
        waiting, failures = self._waiting, dict(machine.failures)
        spent, dealt = set(machine.algebra.spent), {urn: (it[0][:], it[1]) for urn, it in machine.decks.items()}
        self._waiting = defaultdict(list, {loop.head: [path]})
        try:
            self._run(loop.body)
            after = {block: self._merged(block, paths) for block, paths in self._waiting.items() if paths}
            failing = [self._conditions.node(each) for each in machine.failures if each not in failures]
            return None if failing and (1,) in machine.law([machine.algebra.either(*failing)]) else after
        except Declined:
            return None
        finally:
            self._waiting, self._running[:], machine.failures = waiting, running, failures
            machine.decks |= dealt
            machine.algebra.spent -= {card for cards, _ in dealt.values() for card in cards} - spent

    def _mask(self, path: Path, is_taken: Node, carried: Sequence[Register]) -> None:
        """Where the loop has been left, its variables are given one value, so that those cases merge."""
        circuit = self._machine.circuit
        for register in carried:
            if type(value := path.registers[register]) is Node:
                path.registers[register] = circuit.pick(
                    is_taken, {0: circuit.constant(value.low, value.sort), 1: value}
                )

    def _merged(self, block: Block, paths: list[Path]) -> list[Path]:
        """Those that parted last are merged first."""
        if len(paths) < 2:
            return paths
        if len(paths) > _MOST_PATHS:
            raise TooCostly("too many paths cannot be merged")
        apart: list[Path] = []
        pending = list(paths)
        while pending:
            pending.sort(key=lambda path: self._conditions.latest(path.condition))
            latest = pending.pop()
            for other in reversed(pending):
                if other.cases == latest.cases and (both := self._merge(block, other, latest)):
                    pending[pending.index(other)] = both
                    break
            else:
                apart.append(latest)
        return apart

    def _merge(self, block: Block, one: Path, other: Path) -> Path | None:
        self._effort.spend(_COST_OF_A_MERGE + len(one.registers))
        conditions = self._conditions
        either = conditions.either(one.condition, other.condition)
        test = conditions.node(conditions.within(one.condition, either))

        def shows(side: int, node: Node, result: int) -> bool:
            return conditions.shows((one, other)[side].condition, node, result)

        merger = Merger(self._machine.algebra, test, (one.store, other.store), shows)
        try:
            registers = merger.registers(one, other, self._region.live[block] | {REWARD})
        except Unmergeable:
            return None
        return Path(either, registers, merger.store, one.cases)

    def _execute(self, block: Block, position: int, path: Path) -> None:
        machine = self._machine
        machine.path = path
        self._effort.spend(_COST_OF_A_STEP * (len(block.steps) + 1 - position))
        try:
            if block in self._doomed:
                raise Failed
            if position == 0 and block in self._facts and not self._start_round(block, path):
                return
            for step in block.steps[position:]:
                args = list(map(path.read, step.args))
                machine.blank = args[-1] if step in self._taking_blanks else None
                if step.op == "reward":
                    path.registers[REWARD] = steps.perform(machine, _ADDITION, [path.registers[REWARD], *args])
                else:
                    result = steps.perform(machine, step, args)
                    if step.target is not None:
                        path.registers[step.target] = result
                position += 1
            self._leave(block, path)
        except Failed:
            machine.failures[path.condition] = None
        except Split as needed:
            self._split_in[needed.node.base] = self._running[-1] if self._running else None
            for part in split(machine, path, needed.node):
                self._execute(block, position, part)
        except (NoRule, Unmergeable):
            raise Declined("values of different shapes meet") from None

    def _start_round(self, head: Block, path: Path) -> bool:
        """A `for` passes over the entries that are absent. Tells whether the path is left with any that are there."""
        conditions, facts = self._conditions, self._facts[head]
        if facts.items is None or facts.index is None:
            return True
        items, index = self._machine.chosen(path.read(facts.items)), path.read(facts.index)
        if type(index) is int and index == 0 and not is_scalar(items):
            walked = walked_through(self._machine, items)
            if not all(map(is_sure, walked.entries)):
                index = path.registers[facts.index] = Cursor(walked, 0)
        elif type(items) is Node and facts.draws and self._splits_by_size(items, path):
            # Each number of dice makes a pool of its own, and those stay apart after the loop.
            for part in split(self._machine, path, items):
                self._split_in[items.base] = self._running[-2] if self._running[1:] else None
                self._execute(head, 0, part)
            return False
        if type(index) is not Cursor or index.place == len(index.walked.entries):
            return True
        is_there = conditions.of(index.walked.entries[index.place].times)
        if absent := conditions.unless(path.condition, is_there):
            self._waiting[head].append(passing := path.under(absent))
            passing.registers[facts.index] = replace(index, place=index.place + 1)
        path.condition = conditions.both(path.condition, is_there)
        return path.condition != NEVER

    def _splits_by_size(self, items: Node, path: Path) -> bool:
        findings = self._machine.findings
        if not findings.splits_by_size or findings.ties_matter or items.size > _MOST_POOL_SIZES or len(path.cases) > 1:
            return False
        if items.size * math.prod(base.size for base in path.cases if base is not items.base) > _MOST_PATHS:
            # Each stage's dice are as many as passed the one before, and all that is carried on is a count.
            findings.splits_by_size = False
            raise Retrace
        return True

    def _leave(self, block: Block, path: Path) -> None:
        machine, exit, conditions = self._machine, block.exit, self._conditions
        args = [machine.chosen(path.read(each)) for each in exit.args]
        if isinstance(exit, Branch):
            test = conditions.of(self._truth(args[0]))
            yes, no = conditions.both(path.condition, test), conditions.unless(path.condition, test)
            if yes and no:
                self._waiting[exit.to[1]].append(path.under(no))
                path.condition = yes
            self._waiting[exit.to[0 if yes else 1]].append(path)
            return
        if isinstance(exit, Draw):
            result: Any = None
            if exit.kind == "shuffle":
                decks.shuffle(machine, args[0])
            elif exit.kind == "uniform" and not exit.test:
                result = draws.uniform(machine, exit, exit in self._compared_once)
            else:
                result = draws.drawn(machine, exit, args)
            if exit.target is not None:
                path.registers[exit.target] = result
        elif not isinstance(exit, Jump):
            raise Failed
        self._waiting[exit.to[0]].append(path)

    def _truth(self, value: Any) -> Node:
        machine = self._machine
        if type(value) is bool:
            return machine.circuit.true if value else machine.circuit.false
        try:
            if not is_leaf(value) and (is_whole(value) or not is_scalar(value)):
                return calls.truth(machine, value)
        except NoRule:
            pass
        return machine.algebra.node(machine.run(bool, bool, [value]))
