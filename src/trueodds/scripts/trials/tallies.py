"""Sorts what one pass of a loop leaves for the next into tallies, mere reports, and the game's own state."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator
from numbers import Number
from types import CellType, FunctionType
from typing import Any, Literal, NamedTuple

from trueodds.errors import Span
from trueodds.program.graph import flow_forward, instructions
from trueodds.program.ir import Block, Const, Decide, Draw, Exit, Operand, Refuse, Register, Step
from trueodds.program.liveness import Liveness
from trueodds.scripts import syntax
from trueodds.scripts.slots import CONTENTS, Slot
from trueodds.scripts.trials.dependence import CHANCE, SHOWN, UNKNOWN, Dependence, union
from trueodds.scripts.trials.places import Places
from trueodds.scripts.unknown import Unknown, example_of

#: The variable of a probe that gets whatever ends the loop.
ENDING = "_ends"


class Tally(NamedTuple):
    """A place that a pass only adds to."""

    place: Register
    slot: Slot
    kind: Literal["sum", "entries", "keys"]
    #: The steps that add to it, and the sources of what they add and of whether they do.
    updates: list[Step]
    data: int
    control: int
    #: Whether each update adds exactly 1, and the fewest and the most that one pass makes.
    is_count: bool
    runs: tuple[int, int] = (0, 2)


class Reading:
    """Of a probe: a function that makes one pass, and then assigns `ENDING` and the loop's `index` variables."""

    def __init__(
        self,
        probe: FunctionType,
        body: list[ast.stmt],
        index: Collection[str],
        asked: Collection[str],
        helpers: Collection[Any],
        split: Collection[int] = (),
        is_game: bool = False,
    ) -> None:
        """`asked` are the variables that must keep their values, and `helpers` the functions that it may call."""
        self.probe = probe
        self.places = places = Places(probe, split)
        self.flow = flow = Dependence(places)
        own = [it for it, slot in places.slots.items() if slot.home is probe.__globals__ or type(slot.home) is CellType]
        self.variables = places.locals | {it.name: it for it in own}
        self.refusals = [block.exit for block in places.blocks if isinstance(block.exit, Refuse)]
        self.live = Liveness(places.entry, self._reads).entering[places.entry] & flow.bits.keys()
        slots = {} if is_game else places.slots
        self.carried = {it for it in self.live & slots.keys() if slots[it].name == CONTENTS or slots[it].is_set}
        self._index = self._bits(self.variables[name] for name in index if name in self.variables)
        found = [
            self._tally(it) for it in slots if it in self.carried and not flow.bits[it] & self._index and flow.ends
        ]
        hidden = _names_out_of_sight(helpers, places)
        sums = [tally for tally in found if tally and tally.slot.name not in hidden]
        running = self._bits(tally.place for tally in sums) | self._index
        sums = [tally for tally in sums if not self._is_report(tally, running & ~self._bits([tally.place]))]
        draws = [it for it in instructions(places.blocks) if isinstance(it, Draw | Decide)]
        masks = {name: self._sources(place) for name, place in self.variables.items()}
        roots = [*map(flow.of, draws), *(it.data | it.control for it in sums)]
        roots += [masks[name] for name in asked if name in masks and not masks[name] & SHOWN]
        if not sums and all(it & (self._bits(self.carried) | SHOWN) or not it & CHANCE for it in masks.values()):
            # With nothing else to ask about, what carries over is the outcome.
            roots.append(self._bits(self.carried) & ~self._index)
        self._needed, self._ending = self._closed(union(roots)), masks.get(ENDING, 0)
        self.tallies = [it._replace(runs=flow.runs(it.updates)) for it in sums if not self.is_needed(it.place)]
        self.is_counted = not self._closed(self._ending) & CHANCE
        self._stale = self._bits(it for it in self.carried if not self.is_needed(it)) | SHOWN
        self._stale |= UNKNOWN & ~self._needed if self.tallies else 0
        self._kept = {*draws, *(step for tally in self.tallies for step in tally.updates)}
        self._within = self._by_line(body, Span(probe.__code__.co_filename, probe.__code__.co_firstlineno))

    def _bits(self, places: Any) -> int:
        return union(3 * self.flow.bits.get(place, 0) for place in places)

    def _reads(self, each: Step | Exit, wanted: bool) -> list[Register]:
        is_blind = getattr(each, "op", "") == "length" and not any(self.flow.arguments[each])
        return [] if is_blind else [it for it in each.args if isinstance(it, Register)]

    def _sources(self, place: Register) -> int:
        return self.flow.at_the_end(place) & ~(0 if place in self.carried else self._bits([place]))

    def _closed(self, mask: int) -> int:
        """With all that goes into those places, through any number of passes."""
        while True:
            grown = [it for it in self.flow.only_appended if mask & self.flow.bits[it] << 1]
            read = [it for it in self.carried if mask & self.flow.bits[it] * (1 if it in grown else 3)]
            if mask == (mask := mask | union([*map(self.flow.of_growth, grown), *map(self._sources, read)])):
                return mask

    def is_needed(self, place: Register) -> bool:
        return place in self.carried and bool(self._needed & self._bits([place]))

    def is_chancy(self, place: Register) -> bool:
        return bool(self._sources(place) & CHANCE)

    def may_be_unset(self, name: str) -> bool:
        place = self.variables[name]
        return place not in self.carried and bool(self.flow.at_the_end(place) & self._bits([place]))

    def alone_ends_it(self, tally: Tally) -> bool:
        """Whether the loop goes on until the tally is full, and for no other reason."""
        others = self._ending & ~(self._bits([tally.place]) | CHANCE | SHOWN | UNKNOWN)
        return (
            bool(self._ending & self._bits([tally.place]))
            and not others
            and len(self.flow.writes[self.variables[ENDING]]) == 2
        )

    def running(self) -> list[str]:
        """The variables that are figures of all the passes so far, such as a record."""
        return [
            name
            for name, it in self.variables.items()
            if it in self.carried and self.is_chancy(it) and self._sources(it) & self._stale
        ]

    def outcomes(self, lines: list[ast.stmt], printed: Collection[str] = ()) -> list[str]:
        """The variables whose values one pass tells, less those that hold code or only count the turns of a loop."""
        nodes = list(syntax.walk(lines))
        lazy = [it for it in nodes if isinstance(getattr(it, "value", 0), ast.GeneratorExp | ast.Lambda)]
        code = syntax.bound_names([*lazy, *(it for it in nodes if isinstance(it, syntax.Definition | ast.alias))])
        counters = set(syntax.bound_names(it.target for it in nodes if isinstance(it, ast.For))).difference(printed)
        names = dict.fromkeys(
            [
                *syntax.bound_names(lines)[::-1],
                *(name for name, it in self.variables.items() if it in self.places.slots),
            ]
        )
        names = {name: it for name, it in names.items() if name in self.variables and name not in (*code, *counters)}
        return [name for name in names if name[0] != "_" and not self._sources(self.variables[name]) & self._stale]

    def _tally(self, place: Register) -> Tally | None:
        slot, writes, masks = self.places.slots[place], self.flow.writes[place], self.flow.arguments
        bit, ops = self.flow.bits[place], {step.op for step in writes}
        control = union(self.flow.control[step] for step in writes)
        if ops <= {"append", "extend"}:
            data = union(mask for step in writes for mask in masks[step][:-1])
            return Tally(place, slot, "entries", writes, data, control, ops == {"append"})
        if ops not in ({"put"}, {"copy"}):
            return None
        chains = {step: self._additions(step.args[0], place, step, set()) for step in writes}
        starts = [step for step, chain in chains.items() if chain is None]
        if slot.name == CONTENTS and starts == writes and all(masks[step][1] & self._index for step in writes):
            data = union(masks[step][0] for step in writes)
            return None if data & bit else Tally(place, slot, "entries", writes, data, control, True)
        added = [each for chain in chains.values() for each in chain or ()]
        # Only a key that is not there yet may be given a first amount.
        if not added or not all(self.flow.control[step] & bit << 1 or step.detail == ".setdefault" for step in starts):
            return None
        added += [(step, 0) for step in starts if not _is(step.args[0], 0)]
        keys = [mask for step in writes if step.op == "put" for mask in (masks[step][1], *masks[step][3:])]
        data = union([*keys, *(masks[step][at] for step, at in added)])
        control = (control | union(self.flow.control[step] for step, _ in added)) & ~(bit << 1)
        is_count = all(_is(step.args[at], 1) and step.op != "sub" for step, at in added)
        updates = [step for step, _ in added]
        return Tally(place, slot, "keys" if slot.name == CONTENTS else "sum", updates, data, control, is_count)

    def _is_report(self, tally: Tally, running: int) -> bool:
        """A series of running figures is one, and so are a running mean, a total of times and a text that grows."""
        start = tally.slot.value if tally.kind == "sum" else 0
        added = [step for update in tally.updates for it in update.args for step in self.flow.writes.get(it, ())]  # type: ignore[arg-type]
        is_mean = tally.data & self.flow.bits[tally.place] and any(it.detail == "truediv" for it in added)
        sources = tally.data | tally.control
        is_series = (
            tally.kind == "entries" or isinstance(start, list) or is_mean or not sources & CHANCE
        ) and sources & running
        return bool(is_series or tally.data & SHOWN) or not isinstance(start, Number | list | Unknown)

    def _additions(self, value: Operand, place: Register, write: Step, seen: set[Operand]) -> list[Any] | None:
        """If the value is the place's own plus something: the steps that add, each with where it has what it adds."""
        if value is place or value in seen:
            return []
        if not isinstance(value, Register) or value in self.places.slots or not self.flow.writes[value]:
            return None
        found = []
        for step in self.flow.writes[value]:
            is_item = step.op == "item" and place in step.args and write.op == "put"
            if is_item and self._is_same(step.args[0], write.args[1]):
                continue
            for at in {"copy": (0,), "sub": (0,), "add": (0, 1)}.get(step.op, ()):
                if (more := self._additions(step.args[at], place, write, seen | {value})) is not None:
                    found += [*more, *[(step, 1 - at)] * (step.op != "copy")]
                    break
            else:
                return None
        return found

    def _is_same(self, one: Operand, other: Operand) -> bool:
        if isinstance(one, Const) or isinstance(other, Const) or one is other:
            return one is other or getattr(one, "value", one) == getattr(other, "value", other)
        match self.flow.writes[one], self.flow.writes[other]:
            case [first], [second] if (first.detail, first.span) == (second.detail, second.span):
                return all(map(self._is_same, first.args, second.args))
        return False

    def _by_line(self, body: list[ast.stmt], start: Span) -> defaultdict[int, list[Step | Exit]]:
        """The instructions of each line of the body, with those of the helpers that it calls."""
        nodes = [node for node in syntax.walk(body) if not isinstance(node, syntax.Definition)]
        own = {Span(start.file, node.lineno) for node in nodes if hasattr(node, "lineno")}
        found = defaultdict[int, list[Step | Exit]](list)

        def through(block: Block, line: int) -> Iterator[tuple[Block, int]]:
            for each in block.instructions:
                line = each.span.line if each.span in own else 0 if each.span == start else line
                found[line].append(each)
            return ((to, line) for to in block.successors)

        flow_forward(self.places.entry, 0, through, lambda first, _: first)
        return found

    def _inside(self, statement: ast.stmt) -> list[Step | Exit]:
        return [it for line in range(statement.lineno, (statement.end_lineno or 0) + 1) for it in self._within[line]]

    def sets_up(self, statement: ast.stmt) -> bool:
        """Whether it gives something that the next pass reads a new value, whatever earlier passes did."""
        slots, old = self.places.slots, self._bits(self.carried)
        homes = {id(example_of(slots[it].home)) for it in self.carried}
        new = [it.target for it in self._inside(statement) if it.target in slots and not self.flow.of(it) & old]
        return any(it in self.carried or id(example_of(slots[it].value)) in homes for it in new if it)

    def is_report(self, statement: ast.stmt) -> bool:
        """Whether it depends on earlier passes or only shows things, and nothing that matters comes of it."""
        inside = self._inside(statement)
        stale = {each for each in inside if self.flow.of(each) & self._stale}
        # A way out goes only if the test that leads to it does.
        if syntax.ways_out([statement]) and stale.isdisjoint(self._within[statement.lineno]):
            return False
        lasting = {*self.flow.bits, self.places.heap, *self.places.attributes.values()} - {self.variables.get(ENDING)}
        return bool(stale) and not any(it in self._kept or (it not in stale and it.target in lasting) for it in inside)


def _names_out_of_sight(helpers: Collection[Any], places: Places) -> set[str]:
    """What is named in the functions that only a run would show to be called."""
    seen = {each.span.line for each in instructions(places.blocks)}
    unseen = [it for it in helpers if seen.isdisjoint(range(it.lineno, it.end_lineno + 1))]
    unseen = [it for it in unseen if getattr(it, "name", "") not in ("__str__", "__repr__")]
    return {syntax.last_name(node) for function in unseen for node in ast.walk(function)}


def _is(operand: Operand, number: int) -> bool:
    return isinstance(operand, Const) and type(operand.value) in (int, float) and operand.value == number
