"""Explores in Python at first, and in machine code once the plan finds the model large enough."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from trueodds.chain import Chain, Outcome
from trueodds.decision import Chooser
from trueodds.engine.growth import ForeseenError
from trueodds.engine.python.explorer import OutOfWork, PythonExplorer
from trueodds.engine.trials import SummaryTrials
from trueodds.engine.unsupported import UnsupportedError, require_compiler
from trueodds.engine.wrapping import wrapped
from trueodds.host import current_host
from trueodds.language.compiler import Compiler
from trueodds.limits import Limits
from trueodds.program.amounts import ROUNDING
from trueodds.program.graph import blocks_from, instructions
from trueodds.program.ir import Program
from trueodds.program.ranges import Results, results_of
from trueodds.program.signals import Deoptimisation
from trueodds.program.sizes import out_of_memory
from trueodds.solve import plan

if TYPE_CHECKING:
    from trueodds.engine.native.explorer import NativeExplorer

_FIRST_STATES = 100
_MOST_STATES_BESIDE_A_WRAP = 20_000


class ChoosingExplorer:
    def __init__(self, compiler: Compiler, chooser: Chooser | None, engine: str, limits: Limits) -> None:
        self.compiler, self._chooser, self._asked, self._limits = compiler, chooser, engine, limits
        self._python: PythonExplorer | None = None
        self._native: NativeExplorer | None = None
        #: Why the native engine is out of the question, if it is.
        self._objection = "it was asked for" if engine == "python" else None
        self._summaries = SummaryTrials(compiler)
        self._whole: Chain | None = None
        #: Folding a counter's totals adds a state that no engine knows.
        self._added_state: int | None = None

    @property
    def engine(self) -> str:
        return "native" if self._native else "python"

    @property
    def engine_reason(self) -> str:
        if self._native:
            return "it was asked for" if self._asked == "native" else "the model is large enough to be worth compiling"
        return self._objection or "the model is too small to be worth compiling"

    @property
    def program(self) -> Program:
        return self.compiler.compile()

    @property
    def results(self) -> Results:
        return results_of(self.program)

    @property
    def has_volumes(self) -> bool:
        return self._python is not None and self._python.has_volumes

    def variables(self, state: int) -> Mapping[str, Hashable]:
        return {} if state == self._added_state else (self._native or self._in_python()).variables(state)

    def explore(self, states: int | None = None) -> Chain:
        chain = self._whole or self._checked(states)
        self._whole = None if chain.frontier else chain
        return chain

    def ends_within(self, paths: int) -> bool:
        """Whether so many paths find every state, with or without a small try at summaries."""
        while (chain := self._if_small(None, [paths])) is None or chain.frontier:
            if not self._goes_over(self._summaries.try_first(looks_hopeless=False)):
                return False
        return True

    def _checked(self, states: int | None) -> Chain:
        """Starts afresh without a reduction, if the chain shows that it does not hold."""
        self._added_state = None
        try:
            chain = self._explore(states)
            if self.program.modulus is not None:
                chain = self._with_wrap(chain, states)
        except MemoryError:
            raise out_of_memory() from None
        program = self.program
        fixed = (end.value for end in chain.ends if isinstance(end, Outcome) and not end.scale)
        if program.amounts is not None and (program.amounts.is_mixed or any(map(program.amounts.would_merge, fixed))):
            self._native = self._python = None
            self.compiler.deoptimise(Deoptimisation("off", ROUNDING))
            return self.explore(states)
        return replace(
            chain,
            is_rounded=chain.is_rounded or any(summary.is_rounded for summary in program.summaries),
            has_float_totals=program.amounts is not None and program.amounts.has_floats,
            unrounded=self._unrounded if program.rounds and not self.compiler.options.averaging else None,
        )

    def _with_wrap(self, chain: Chain, states: int | None) -> Chain:
        """Only a whole chain shows how rare a wrap is."""
        chain = self._explore(_MOST_STATES_BESIDE_A_WRAP) if chain.frontier else chain
        program = self.program
        if program.modulus is None:
            return self._explore(states)
        is_whole, is_conditioned = program.amounts and program.amounts.are_integers, bool(self.compiler.question.given)
        if is_whole and (found := wrapped(chain, program.modulus, is_conditioned=is_conditioned)):
            self._added_state = chain.states
            return found
        self._native = self._python = None
        self.compiler.deoptimise(Deoptimisation("off", "wraps"))
        return self._explore(states)

    def _unrounded(self) -> ChoosingExplorer:
        compiler = Compiler(self.compiler.question, replace(self.compiler.options, averaging=True))
        return ChoosingExplorer(compiler, self._chooser, self._asked, self._limits)

    def _explore(self, states: int | None) -> Chain:
        if self._summaries.are_untried:
            if not (small := self._if_small(states, self._until_summaries())):
                self._goes_over(self._summaries.try_first(self._in_python().looks_hopeless))
            elif self._asked != "native":
                return small
        chain = self._by_either_engine(states)
        # Stopping early must not cut the effort that summaries are allowed.
        moves = len(chain.targets) * (10 if isinstance(chain.limit, ForeseenError) else 1)
        if chain.limit is not None and self._goes_over(self._summaries.try_at_limit(moves)):
            return self._by_either_engine(states)
        return chain

    def _goes_over(self, has_summaries: bool) -> bool:
        """A program with summaries has other states."""
        if has_summaries:
            self._native = self._python = None
        return has_summaries

    def _by_either_engine(self, states: int | None) -> Chain:
        is_open = self._objection is None and self._asked == "auto" and not self._native
        if is_open and (small := self._if_small(states, self._until_compiling(states), _FIRST_STATES)):
            return small
        if self._objection is None:
            try:
                if chain := self._natively(states):
                    return chain
            except UnsupportedError as objection:
                self._native = None
                if self._asked == "native":
                    raise
                self._objection = f"the native engine cannot take the model: {objection.explanation}"
        return self._in_python().explore(states)

    def _in_python(self) -> PythonExplorer:
        self._python = self._python or PythonExplorer(self.compiler, self._chooser, self._limits)
        return self._python

    def _if_small(self, states: int | None, stretches: Iterable[float], least_states: int = 0) -> Chain | None:
        """Explores in Python, for as long as the stretches allow more paths in all."""
        for paths in stretches:
            with suppress(OutOfWork):
                return self._in_python().explore(states, most_work=paths, least_states=least_states)
        return None

    def _until_summaries(self) -> Iterator[float]:
        """A small model is done sooner than its regions could be solved."""
        size = sum(1 for _ in instructions(blocks_from(self.program.entry)))
        yield (least := self._summaries.paths_before)
        if not self._in_python().looks_hopeless:
            yield max(least, plan.paths_worth_compiling_again(size))

    def _until_compiling(self, states: int | None) -> Iterator[float]:
        python, paths, earlier = self._in_python(), plan.PATHS_BEFORE_A_GUESS, 0
        while True:
            yield paths
            if python.has_volumes:
                self._objection = "only this engine follows sums of uniform draws"
                return
            explored, frontier = python.progress
            worth = plan.paths_in_python(current_host(), explored, frontier, python.work, is_closing=frontier < earlier)
            # Twice as many, since that is a guess.
            too_many = 2 * explored * worth / python.work
            is_telling = frontier >= earlier and too_many <= plan.states_to_come(states, explored, frontier)
            if python.work >= worth or (is_telling and python.seems_to_have(too_many)):
                return
            paths, earlier = min(8 * python.work, worth), frontier

    def _natively(self, states: int | None) -> Chain | None:
        require_compiler()
        from trueodds.engine.native.explorer import FaultyModel, NativeExplorer

        while True:
            try:
                deciding = self.compiler.options.deciding
                self._native = self._native or NativeExplorer(self.program, self._chooser, deciding, self._limits)
                return self._native.explore(states)
            except Deoptimisation as failure:
                self._native = self._python = None
                self.compiler.deoptimise(failure)
            except FaultyModel:
                self._native, self._objection = None, "the model raises an error, which only this engine can trace"
                return None
