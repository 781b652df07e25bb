"""Lowers a question and runs the passes, again whenever a run proves one of their assumptions wrong."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import field, replace

from trueodds.errors import ModelError, TrueOddsError
from trueodds.language.compiled import CompiledModel
from trueodds.language.generic import Generic
from trueodds.language.pipeline import KEEPING_DRAWS, PASSES, Options, finish
from trueodds.model import Question
from trueodds.program.graph import blocks_from
from trueodds.program.ir import Decide, Program, Yield
from trueodds.program.loops import loops_in, nested
from trueodds.program.signals import Assumptions, Deoptimisation
from trueodds.quick_classes import dataclass
from trueodds.summaries.effort import WHOLE

__all__ = ["PASSES", "PLAYING", "SAMPLING", "Compiler", "Options"]

_MOST_DEOPTIMISATIONS = 2_000

SAMPLING = Options(KEEPING_DRAWS, exploring=False)
PLAYING = Options(frozenset({"streaming", "tail calls", "simplify", "propagate"}), exploring=False, narrating=True)


@dataclass
class Compiler:
    question: Question
    options: Options = field(default_factory=Options)
    assumptions: Assumptions = field(default_factory=Assumptions)
    #: How much work summaries may take. They are not tried until exploring has shown that they are needed.
    allowance: float = 0
    compiled: CompiledModel = field(default_factory=CompiledModel)
    _attempts: int = 0
    _is_summarised: bool = False
    _program: Program | None = None

    def __post_init__(self) -> None:
        for name in PASSES - self.options.passes:
            self.assumptions.add("off", name)
        self._own_assumptions = self.assumptions.copy()
        self._has_borrowed = self.compiled.lend(self.assumptions)

    def deoptimise(self, failure: Deoptimisation) -> None:
        self._attempts, self._program = self._attempts + 1, None
        if not self.assumptions.add(failure.topic, failure.fact) or self._attempts > _MOST_DEOPTIMISATIONS:
            raise ModelError(
                f"The model cannot be followed: what it does keeps changing ({failure.topic}).",
                fix="Call fewer different functions from one place, and create what changes inside the model.",
            )

    def compile(self) -> Program:
        """Both engines work from one program, which is built again only after a deoptimisation."""
        while self._program is None:
            try:
                self._program = self._attempt()
                if self._is_summarised and not self._program.summaries:
                    # All have declined since, and loops that keep their shape for them make more states.
                    self.assumptions["off"].pop("reshaping loops", None)
                    self.allowance, self._program, self._is_summarised = 0, None, False
            except Deoptimisation as failure:
                self.deoptimise(failure)
            except TrueOddsError:
                if not self._has_borrowed:
                    raise
                # What another setting taught may lead to code that this one never reaches.
                self.assumptions, self.compiled = self._own_assumptions, self.compiled.emptied()
                self._has_borrowed = False
            except RecursionError:
                raise ModelError(
                    "The model's helpers or expressions nest too deeply to be followed.", fix="Flatten them."
                ) from None
        return self._program

    def generic(self) -> tuple[Compiler, Generic] | None:
        """One whose program is a sweep's generic one. It is right, but may have far more states."""
        try:
            generic = self.compiled.generic(self.question, self.options, self.assumptions)
        except (Deoptimisation, TrueOddsError):
            return None
        if generic is None:
            return None
        options = replace(self.options, passes=self.options.passes - {"summaries"})
        return Compiler(self.question, options, compiled=self.compiled, _program=generic.program), generic

    def summarise(self, allowance: float) -> bool:
        """Goes over to a program with summaries, if any region can be solved with so much work."""
        (assumptions := self.assumptions.copy()).add("off", "reshaping loops")
        if _stops_midway(program := self.compile()):
            if not _has_closed_part(program):
                return False
            assumptions.add("inlined", WHOLE)
        trial = Compiler(self.question, self.options, assumptions, allowance, self.compiled)
        with suppress(TrueOddsError):
            if trial.compile().summaries:
                self.assumptions, self.allowance, self._program = trial.assumptions, allowance, trial.compile()
                self._is_summarised = True
                return True
        return False

    def _attempt(self) -> Program:
        build = self.compiled.prepared(self.question, self.options, self.assumptions, self.allowance)
        build.laws = self.compiled.laws
        finish(build)
        self.compiled.remember(self.question, build)
        return build.program


def _stops_midway(program: Program) -> bool:
    """Such a game cannot be one region."""
    return program.endless or any(isinstance(block.exit, Decide) for block in blocks_from(program.entry))


def _has_closed_part(program: Program) -> bool:
    """Whether anything that makes many draws could be a region. It spares compiling the model to find out."""
    for loop in loops_in(nested(program.entry)):
        stops = any(isinstance(block.exit, Decide | Yield) for block in loop.blocks)
        if loop.has_draws and not stops and not loop.ends_by_chance:
            return True
    return any(getattr(block.exit, "kind", None) == "shuffle" for block in blocks_from(program.entry))
