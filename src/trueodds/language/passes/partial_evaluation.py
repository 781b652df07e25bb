"""Partial evaluation: runs the code before the first draw once, and turns what it builds into constants.

An object is taken to stay as it is. If a game then changes it, its line is remembered, and next time each game
starts with a copy.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Mapping
from contextlib import nullcontext
from typing import Any

from trueodds.errors import Span
from trueodds.language.passes.outer_objects import cloning_steps
from trueodds.program.graph import blocks_from, instructions, split
from trueodds.program.heap import SCALARS, Heap, contents, holders, is_shared
from trueodds.program.ir import Block, Branch, Const, Jump, Operand, Program, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.program.library import NUMPY_SCALARS, changes_first_argument, type_name
from trueodds.program.liveness import Liveness
from trueodds.program.loops import loops_in, nested
from trueodds.program.operations import OPERATIONS, evaluate
from trueodds.program.signals import Assumptions, Deoptimisation, Refusal
from trueodds.program.sizes import out_of_memory
from trueodds.program.values import UNBOUND
from trueodds.program.watch import watching

_MOST_BLOCKS = 100_000
_BLIND = ("look_up", "load")


def evaluate_partially(program: Program, assumptions: Assumptions) -> list[Register]:
    """Gives the registers that it set to constants."""
    prologue = Prologue(program.entry, program.heap, drawing_loops(program.entry))
    span = program.entry.exit.span
    rest = split(prologue.block, prologue.position) if prologue.position else prologue.block
    fixed, copied = prologue.sorted_values(Liveness(rest).entering[rest], plainly_changed(rest), assumptions)
    program.entry = Block([Step("copy", (Const(value),), register, span) for register, value in fixed.items()])
    program.entry.steps += cloning_steps(copied, span) if copied else []
    program.entry.exit = Jump(span=span, to=(rest,))
    return list(fixed)


def drawing_loops(entry: Block) -> set[Block]:
    """The heads of those whose shape is to be kept, which starting within one would spoil."""
    loops = loops_in(nested(entry)) if any(block.is_kept for block in blocks_from(entry)) else ()
    return {loop.head for loop in loops if loop.has_draws}


def plainly_changed(entry: Block) -> set[Operand]:
    """Seeing these now spares compiling the model again."""
    found: set[Operand] = set()
    for step in instructions(blocks_from(entry)):
        if isinstance(step, Step):
            if step.op in ("setitem", "delitem", "append", "setattr", "deck"):
                found.add(step.args[0])
            elif changes_first_argument(library_callee(step)):
                found.update(step.args[1:2])
    return found


class Prologue:
    """One run of the code before the first draw. Whatever goes wrong is left for the engine to meet and report."""

    def __init__(
        self, entry: Block, heap: Heap, stops: Container[Block], given: Mapping[Step, Any] | None = None
    ) -> None:
        """The steps that are `given` have those results."""
        self._heap, self._given = heap, given or {}
        self._values: dict[Register, Any] = {}
        # Each object is kept, so that no other gets its id.
        self._origins: dict[int, tuple[Any, Span]] = {}
        with watching(heap) if heap.needs_watching else nullcontext():
            #: The place where it stopped.
            self.block, self.position = self._run(entry, stops)

    def sorted_values(
        self, live: Container[Register], changed: Container[Operand], assumptions: Assumptions
    ) -> tuple[dict[Register, Any], dict[Register, Any]]:
        """Those that the heap now holds as constants, and those of which each game needs a copy."""
        heap, values = self._heap, {register: value for register, value in self._values.items() if register in live}
        objects, lines = self._new_objects(list(values.values()))
        expected = {id(value) for register, value in values.items() if register in changed}
        seen_to_change = [
            key
            for key, thing in objects.items()
            if isinstance(thing, defaultdict)
            or (heap.has_identity(thing) and (key in expected or lines[key] in assumptions["changing line"]))
        ]
        changing = holders(objects, seen_to_change) if seen_to_change else set()
        for key, thing in objects.items():
            if key not in changing and heap.has_identity(thing):
                heap.constants[key] = thing, Deoptimisation("changing line", lines[key])
        copied = {register: value for register, value in values.items() if id(value) in changing}
        return {register: value for register, value in values.items() if register not in copied}, copied

    def _run(self, block: Block, stops: Container[Block]) -> tuple[Block, int]:
        for _ in range(_MOST_BLOCKS):
            if block.handler is not None or block in stops:
                break
            if (position := self._execute(block.steps)) < len(block.steps):
                return block, position
            if isinstance(block.exit, Jump):
                block = block.exit.to[0]
            elif isinstance(block.exit, Branch) and _has_plain_truth(test := self._read(block.exit.args[0])):
                block = block.exit.to[0 if test else 1]
            else:
                return block, position
        return block, 0

    def _read(self, operand: Operand) -> Any:
        return operand.value if isinstance(operand, Const) else self._values.get(operand, UNBOUND)

    def _execute(self, steps: list[Step]) -> int:
        """Gives how many it could."""
        values, heap = self._values, self._heap
        for position, step in enumerate(steps):
            # "deck" is the guard for the shuffle that follows, so it has to run once it is known what is constant.
            if OPERATIONS[op := step.op].function is None or op == "deck":
                return position
            try:
                if op == "copy":
                    result = self._read(step.args[0])
                elif step in self._given:
                    result = self._given[step]
                else:
                    result = evaluate(step, arguments := list(map(self._read, step.args)), heap)
                    # Once this step is gone, a list that it has read would pass for a diary.
                    lists = (id(it) for it in arguments if type(it) is list and op not in _BLIND)
                    heap.consulted.update(key for key in lists if key in heap.constants)
            except MemoryError:
                raise out_of_memory(step.span) from None
            except (Exception, Refusal):
                return position
            if step.target is not None:
                values[step.target] = result
                if type(result) not in SCALARS and id(result) not in self._origins:
                    self._origins[id(result)] = result, step.span
        return len(steps)

    def _new_objects(self, roots: list[Any]) -> tuple[dict[int, Any], dict[int, Span | None]]:
        """What it made and the roots lead to, and the line on which each, or its container, was made."""
        objects: dict[int, Any] = {}
        lines: dict[int, Span | None] = {}
        pending: list[tuple[Any, Span | None]] = [(root, None) for root in roots]
        while pending:
            thing, line = pending.pop()
            key = id(thing)
            if not (type(thing) in SCALARS or key in objects or key in self._heap.constants or is_shared(thing)):
                objects[key], lines[key] = thing, self._origins.get(key, (None, line))[1]
                pending += [(part, lines[key]) for part in contents(thing) if type(part) not in SCALARS]
        return objects, lines


def _has_plain_truth(value: Any) -> bool:
    return type(value) in SCALARS or type(value) in (list, tuple, dict, set) or type_name(type(value)) in NUMPY_SCALARS
