"""Puts one setting's values into a program that has parameters left open.

The prologue is run first, straight from the kept program, so that only the code after it is copied and shrunk. That
cannot be done if it builds an object that changes, or if there are module-level variables: the passes must see those.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from trueodds.language.generic import Generic, GenericMaker
from trueodds.language.lowering.root import OpenParameter
from trueodds.language.passes.partial_evaluation import Prologue, drawing_loops, plainly_changed
from trueodds.language.pipeline import Build, shrink_evaluated, shrink_prepared
from trueodds.program.graph import blocks_from, copy_of, split
from trueodds.program.heap import Heap, reachable
from trueodds.program.ir import Block, Const, Jump, Program, Register, Step
from trueodds.program.liveness import Liveness
from trueodds.program.signals import Assumptions, Deoptimisation
from trueodds.program.written import remembered
from trueodds.quick_classes import dataclass


@dataclass(frozen=True)
class Setting:
    #: The values of the open parameters.
    values: Mapping[str, Any]
    assumptions: Assumptions
    allowance: float

    def copied(self, build: Build) -> Build:
        return self.built(build, copy_of(build.entry), build.program.heap.copy())

    def built(self, like: Build, entry: Block, heap: Heap) -> Build:
        program = replace(like.program, entry=entry, heap=heap)
        return replace(like, program=program, assumptions=self.assumptions, allowance=self.allowance)

    def heap_from(self, kept: Heap) -> Heap | None:
        """One that holds the values as constants. None if they are not all such."""
        objects = reachable(self.values.values())
        if not objects.keys().isdisjoint([*kept.stale_objects, *kept.diaries, *self.assumptions["changing object"]]):
            return None
        heap = kept.copy()
        for key, thing in objects.items():
            if heap.has_identity(thing):
                heap.constants[key] = thing, Deoptimisation("changing object", key)
        return heap

    def fill_in(self, entry: Block) -> None:
        for step in _starts(entry):
            if isinstance(step.detail, OpenParameter):
                step.op, step.args, step.detail = "copy", (Const(remembered(self.values[step.detail.name])),), None


class _Continuation:
    """The code that follows a prologue."""

    def __init__(self, entry: Block, stop: Block, position: int) -> None:
        #: Its own register for each of the kept program's.
        self._own: dict[Any, Any] = {}
        copy_of(entry, self._own)
        self._entry = split(self._own[stop], position) if position else self._own[stop]
        self._span = entry.exit.span
        live, changed = Liveness(self._entry).entering[self._entry], plainly_changed(self._entry)
        self.live = {register for register, own in self._own.items() if own in live}
        self.changed = {register for register, own in self._own.items() if own in changed}
        #: Where a game is played again and again, the parameters are read again too.
        self.maker = None if _starts(self._entry) else GenericMaker(self.starting_with)

    def starting_with(self, values: Mapping[Register, Any]) -> Block:
        """A copy, whose first block has one step for each value."""
        first = Block([Step("copy", (Const(value),), self._own[each], self._span) for each, value in values.items()])
        first.exit = Jump(span=self._span, to=(self._entry,))
        return copy_of(first)


class Specialiser:
    def __init__(self, kept: Build) -> None:
        self._kept, self._stops = kept, drawing_loops(kept.entry)
        self._starts = _starts(kept.entry)
        are_all_parameters = all(isinstance(step.detail, OpenParameter) for step in self._starts)
        self._evaluates_first = are_all_parameters and kept.is_on("partial evaluation")
        self._continuations: dict[tuple[Block, int], _Continuation] = {}
        self._maker: GenericMaker | None = None

    def specialised(self, setting: Setting) -> Build | None:
        """Ready for the passes that follow `pipeline.prepare`. None if the values are not all constants."""
        if (heap := setting.heap_from(self._kept.program.heap)) is None:
            return None
        if not self._evaluates_first:
            build = setting.built(self._kept, copy_of(self._kept.entry), heap)
            setting.fill_in(build.entry)
            shrink_prepared(build)
            return build
        continuation, values = self._evaluated(setting, heap)
        if values is None:
            self._evaluates_first, self._maker = False, None
            return self.specialised(setting)
        if maker := continuation.maker:
            maker.note(values, setting.built(self._kept, self._kept.entry, heap))
        self._maker = maker
        build = setting.built(self._kept, continuation.starting_with(values), heap)
        setting.fill_in(build.entry)
        shrink_evaluated(build)
        return build

    def generic(self, setting: Setting, latest: Program | None) -> Generic | None:
        """`latest` is the last program that was finished for one setting alone."""
        if not (maker := self._maker) or not (program := latest and maker.program_like(latest)):
            return None
        if (heap := setting.heap_from(program.heap)) is None:
            return None
        continuation, values = self._evaluated(setting, heap)
        return maker.with_values(values, heap) if continuation.maker is maker and values is not None else None

    def _evaluated(self, setting: Setting, heap: Heap) -> tuple[_Continuation, dict[Register, Any] | None]:
        """The values that the prologue leaves are None if a game would change one."""
        given = {step: remembered(setting.values[step.detail.name]) for step in self._starts}
        prologue = Prologue(self._kept.entry, heap, self._stops, given)
        if (place := (prologue.block, prologue.position)) not in self._continuations:
            self._continuations[place] = _Continuation(self._kept.entry, *place)
        continuation = self._continuations[place]
        fixed, copied = prologue.sorted_values(continuation.live, continuation.changed, setting.assumptions)
        return continuation, None if copied else fixed


def _starts(entry: Block) -> list[Step]:
    return [step for block in blocks_from(entry) for step in block.steps if step.op == "start"]
