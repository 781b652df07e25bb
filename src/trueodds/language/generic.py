"""A generic program: one that has been through all the passes once, with holes for the values that a sweep changes.

The passes know only a hole's type and rough size, so the program is right for any such value. It may have far more
states than one that was made for a setting, and so serves only while its chains stay small.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from typing import Any

from trueodds.language.lowering.root import OpenParameter
from trueodds.language.passes.magnitudes import size_class
from trueodds.language.pipeline import Build, finish_generic
from trueodds.program.graph import blocks_from, copy_of, instructions
from trueodds.program.heap import Heap
from trueodds.program.ir import Block, Const, Program, Register, Step
from trueodds.quick_classes import dataclass

#: Making one costs about as much as specialising for this many settings: without summaries, and with them.
_SETTINGS_TO_WAIT, _SETTINGS_BEFORE_SUMMARIES = 2, 10
#: The work that its summaries may take, in units of about a microsecond.
_ALLOWANCE = 500_000

Values = Mapping[Register, Any]


def token(value: Any) -> object:
    """Equal only for values that no model can tell apart."""
    if type(value) is float:
        return value.hex(), float
    return (value, type(value)) if type(value) in (int, bool, str, Fraction) else id(value)


@dataclass(frozen=True)
class Generic:
    #: With one setting's values in its holes.
    program: Program
    #: To be called if it does not serve.
    give_up: Callable[[], None]


class GenericMaker:
    def __init__(self, starting_with: Callable[[Values], Block]) -> None:
        self._starting_with = starting_with
        #: How many settings have been specialised since one last did not fit, and how many have come at all.
        self._settings = self._asked = 0
        #: The last setting that was specialised: what its prologue left, and its heap and assumptions.
        self._values: Values = {}
        self._like: Build | None = None
        self._holes: set[Register] = set()
        self._program: Program | None = None
        #: The allowance that it was made with, and those whose programs did not serve.
        self._allowance, self._failed = 0, set[int]()
        #: The register whose value each hole gets, and the holes that nothing else assigns.
        self._sources: dict[Any, Register] = {}
        self._lasting: list[Step] = []

    def note(self, values: Values, build: Build) -> None:
        self._holes |= {each for each, value in values.items() if token(value) != token(self._values.get(each, value))}
        self._values, self._like, self._program = values, build, None
        self._settings += 1

    def program_like(self, latest: Program) -> Program | None:
        """A counter changes which sums are seen to round, so it must have the same ones as a specialised program."""
        self._asked += 1
        allowance = _ALLOWANCE if self._asked >= _SETTINGS_BEFORE_SUMMARIES and _ALLOWANCE not in self._failed else 0
        if allowance in self._failed or self._settings < _SETTINGS_TO_WAIT:
            return None
        if self._program is None or allowance != self._allowance:
            self._allowance = allowance
            made = self._program = self._made()
            if (made.counters, made.rounds, None) != (latest.counters, latest.rounds, latest.modulus):
                self._give_up()
        return self._program

    def with_values(self, values: Values, heap: Heap) -> Generic | None:
        program = self._program
        assert program is not None
        if self._outline(values) != self._outline(self._values):
            self._settings, self._program = 0, None
            return None
        renamed = {step.target: Const(values[self._sources[step.detail]]) for step in self._lasting}
        entry, amounts = copy_of(program.entry, renamed), deepcopy(program.amounts)
        for block in blocks_from(entry):
            block.steps = [step for step in block.steps if not isinstance(step.target, Const)]
            for step in block.steps:
                if step.op == "start":
                    step.op, step.args, step.detail = "copy", (Const(values[self._sources[step.detail]]),), None
                elif amounts and step.detail is program.amounts:
                    step.detail = amounts
        return Generic(replace(program, entry=entry, heap=heap, amounts=amounts, is_generic=True), self._give_up)

    def _outline(self, values: Values) -> dict[Register, object]:
        return {each: (type(it), size_class(it)) if each in self._holes else token(it) for each, it in values.items()}

    def _give_up(self) -> None:
        self._failed |= {self._allowance} if self._program and self._program.summaries else {self._allowance, 0}
        self._program = None

    def _made(self) -> Program:
        like, entry = self._like, self._starting_with(self._values)
        assert like is not None
        for step, source in zip(entry.steps, self._values, strict=True):
            if source in self._holes:
                step.op, step.detail = "start", OpenParameter(str(len(self._sources)))
                self._sources[step.detail] = source
        program = replace(like.program, entry=entry, heap=like.program.heap.copy())
        finish_generic(replace(like, program=program, allowance=self._allowance))
        everything = list(instructions(blocks_from(program.entry)))
        assignments = Counter(each.target for each in everything)
        starts = [each for each in everything if isinstance(each, Step) and each.op == "start"]
        self._lasting = [step for step in starts if assignments[step.target] == 1]
        return program
