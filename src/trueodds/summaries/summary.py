"""The law of what a region does, for each of the values that it is entered with."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from trueodds.errors import Span
from trueodds.host import collection_paused
from trueodds.program.graph import blocks_from
from trueodds.program.heap import Heap
from trueodds.program.ir import Block, Draw
from trueodds.program.signals import Deoptimisation
from trueodds.program.snapshot import Key, freeze, thaw
from trueodds.program.ties import are_alike
from trueodds.summaries.effort import WHOLE, Declined, OrderMatters, SpentDraw, TooCostly
from trueodds.summaries.nodes import Endless, Kind, Node, Urn, Weights, below
from trueodds.summaries.regions import Region
from trueodds.summaries.tracing import sorting
from trueodds.summaries.tracing.algebra import Algebra
from trueodds.summaries.tracing.conditions import ALWAYS
from trueodds.summaries.tracing.machine import Findings, Machine, Retrace
from trueodds.summaries.tracing.objects import Maker, is_array_record, nodes_to_make, within
from trueodds.summaries.tracing.paths import Path
from trueodds.summaries.tracing.shapes import Listed, Ref, is_scalar
from trueodds.summaries.tracing.tracer import REWARD, Tracer

#: A fault of ours here need not cost the user an answer. Tests empty this, so that they see one.
_SURPRISES: tuple[type[Exception], ...] = (Exception,)
_MOST_OUTCOMES = 100_000
#: A region that the engines could do by themselves is not traced for more than this many different entries.
_MOST_ENTRIES, _FEW_WAYS = 150, 2**22


class Summary:
    """An outcome is the number of the way out, the reward, and what that way writes."""

    def __init__(self, region: Region, heap: Heap, algebra: Algebra, name: Hashable) -> None:
        self.region, self._heap, self._algebra, self._name = region, heap, algebra, name
        self._solved: dict[Key, tuple[tuple[int, ...], list[Key]]] = {}
        self._findings = Findings()
        assigned = {
            step.detail
            for block in blocks_from(region.entry)
            for step in block.steps
            if step.op in ("setattr", "init_attr", "delattr")
        }
        self._assigned = None if None in assigned else assigned
        self._ways = 1
        #: Those of the rounds of its open loops, by their heads.
        self._rounds: dict[Block, Summary] = {}
        #: Set if the whole game's result is a total without a bound, which its outcome then leaves out.
        self.total: Endless | None = None

    @property
    def is_rounded(self) -> bool:
        return self._algebra.inference.is_rounded

    @property
    def span(self) -> Span:
        """That of its first draw."""
        exits = [block.exit for block in blocks_from(self.region.entry)]
        return next((each for each in exits if isinstance(each, Draw)), exits[0]).span

    @property
    def is_whole(self) -> bool:
        return self._name == WHOLE

    @property
    def methods(self) -> set[str]:
        return self._algebra.inference.methods

    def weights(self, *inputs: Any) -> tuple[int, ...]:
        return self._known(inputs)[0]

    def outcome(self, place: int, *inputs: Any) -> tuple[Any, ...]:
        return tuple(thaw(self._known(inputs)[1][place]))

    def _known(self, inputs: Sequence[Any]) -> tuple[tuple[int, ...], list[Key]]:
        try:
            return self.solve(inputs)
        except Declined:
            raise Deoptimisation("inlined", self._name) from None

    def solve(self, inputs: Sequence[Any]) -> tuple[tuple[int, ...], list[Key]]:
        if (key := freeze(inputs, self._heap)) not in self._solved:
            if len(self._solved) >= _MOST_ENTRIES and self._ways < _FEW_WAYS and not self.region.is_reused:
                raise TooCostly("it is entered in too many ways")
            try:
                with self._algebra.circuit.effort.working(), collection_paused():
                    weights = self._solved_anew(inputs)
            except RecursionError:
                raise Declined("its values nest too deeply") from None
            except _SURPRISES as error:
                raise Declined("the engines can do without it") from error
            self._solved[key] = tuple(weights.values()), list(weights)
            self._ways = max(self._ways, sum(weights.values()))
        return self._solved[key]

    def _solved_anew(self, inputs: Sequence[Any]) -> dict[Key, int]:
        try:
            return self._law(*self._traced(inputs))
        except OrderMatters:
            if self._findings.ties_matter:
                raise
            self._findings.ties_matter = True
        except SpentDraw:
            if not self._findings.deals_anew:
                raise
            self._findings.deals_anew = False
        return self._solved_anew(inputs)

    def _solve_round(self, region: Region, inputs: Sequence[Any]) -> list[tuple[Sequence[Any], int]]:
        if region.origin not in self._rounds:
            region = replace(region, is_reused=self.region.is_reused)
            self._rounds[region.origin] = Summary(region, self._heap, self._algebra, None)
        weights, outcomes = self._rounds[region.origin].solve(inputs)
        self.methods.add("loops")
        return list(zip(map(thaw, outcomes), weights, strict=True))

    def _traced(self, inputs: Sequence[Any]) -> tuple[Machine, dict[Block, list[Path]]]:
        while True:
            machine = Machine(self._algebra, self._heap, self._assigned, self._findings)
            shaper = machine.shaper()
            registers = dict(zip(self.region.reads, map(shaper.value, inputs), strict=True))
            try:
                return machine, Tracer(self.region, machine, self._solve_round).trace(
                    Path(ALWAYS, registers, machine.path.store)
                )
            except Retrace:
                pass

    def _law(self, machine: Machine, ends: dict[Block, list[Path]]) -> dict[Key, int]:
        failing = self._algebra.either(*map(machine.conditions.node, machine.failures))
        # Draws that must be read in order are best read once, for the errors too.
        if not (self._algebra.follows_order and ends) or machine.thrown_away:
            _require_no_error(machine.law([failing]))
            failing = machine.circuit.false
        cases = defaultdict(list)
        for number, (end, way) in enumerate(self.region.ways_out.items()):
            for path in ends.get(end, ()):
                values = [number, *(path.registers[each] for each in (REWARD, *way.writes))]
                cases[frozenset(path.cases.items())].append((path, values))
        match list(cases.values()):
            case [[(_, [number, 0, Node(is_unbounded=True) as result])]] if self.is_whole and self._only_returns():
                self._algebra.require_unspent([result])
                _require_no_error(machine.law([failing]))
                if not _sources(machine.thrown_away).isdisjoint(_sources([result])):
                    raise Declined("a total without a bound is tied to the round that is kept")
                machine.law_of_kept([])
                self.total = self._algebra.inference.total(result)
                return {freeze([number, 0, 0], self._heap): 1}
        laws = [self._law_of_case(machine, paths, failing) for paths in cases.values()]
        whole = math.lcm(*(total for _, total in laws))
        weights: Counter[Key] = Counter()
        for law, total in laws:
            weights.update({key: weight * (whole // total) for key, weight in law.items()})
        if self.is_rounded and (len(laws) != 1 or not self.is_whole):
            raise Declined("only a whole game may be solved in floats")
        assert sum(weights.values()) == whole > 0, "the paths of a region must share out all the chance"
        return weights

    def _only_returns(self) -> bool:
        return all(getattr(way.block.exit, "kept", False) for way in self.region.ways_out.values())

    def _law_of_case(
        self, machine: Machine, paths: list[tuple[Path, list[Any]]], failing: Node
    ) -> tuple[Counter[Key], int]:
        """With the weight of all the ways that the draws can fall, in this case or not."""
        circuit, conditions = machine.circuit, machine.conditions
        taken, shown = circuit.constant(-1), []
        for place, (path, values) in enumerate(paths):
            machine.path = path
            _sort_bags(machine, values)
            if any(
                is_array_record(it) and it.attributes["is_shared"] is not False for it in within(values, path.store)
            ):
                raise Declined("an array leaves while something else may show its items")
            test = conditions.node(path.condition)
            taken = self._algebra.node(self._algebra.choose(test, place, taken))
            nodes = nodes_to_make(values, path.store)
            shown.append({it: circuit.pick(test, {0: circuit.constant(it.low, it.sort), 1: it}) for it in nodes})
        roots = list(dict.fromkeys([taken, *(root for nodes in shown for root in nodes.values())]))
        law = machine.law_of_kept([*roots, failing])
        _require_no_error(law)
        if len(law) > _MOST_OUTCOMES:
            raise TooCostly("it has too many outcomes")
        circuit.effort.spend(len(law) * (5 + len(roots)))
        weights: Counter[Key] = Counter()
        value = self._algebra.leaves.value
        for row, weight in law.items():
            if row[0] >= 0:
                numbers, (path, values), nodes = dict(zip(roots, row[:-1], strict=True)), paths[row[0]], shown[row[0]]

                def scalar(node: Node, numbers: dict[Node, int] = numbers, nodes: dict[Node, Node] = nodes) -> Any:
                    return value(node.low if node.is_constant else numbers[nodes[node]], node.sort)

                weights[freeze(map(Maker(path.store, scalar).value, values), self._heap)] += weight
        return weights, sum(law.values())


def _require_no_error(law: Weights) -> None:
    """The last number of each row says whether a step raises."""
    if any(row[-1] for row in law):
        raise Declined("it can raise an error")


def _sources(nodes: Sequence[Node]) -> set[Hashable]:
    return {it.detail if isinstance(it.detail, Urn) else it for it in below(nodes) if it.kind is Kind.DRAW}


def _sort_bags(machine: Machine, values: list[Any]) -> None:
    """A list whose order will not be read leaves in one order, as it would from the engine."""
    store = machine.path.store
    for ref in [each for each in within(values, store) if type(each) is Ref]:
        if isinstance(listed := store[ref], Listed) and listed.is_bag:
            items = [entry.item for entry in listed.entries]
            if all(map(is_scalar, items)) and are_alike(
                [face for it in items for face in machine.algebra.faces(it).values()]
            ):
                store[ref] = Listed(sorting.in_order(machine, listed.entries, items, is_falling=False))
