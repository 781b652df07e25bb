"""A brief look into a model that is being simulated, for what a sample could miss."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from trueodds.chain import Chain
from trueodds.engine.python.explorer import PythonExplorer
from trueodds.engine.samplers import Job
from trueodds.errors import TrueOddsError
from trueodds.language.compiled import CompiledModel
from trueodds.language.compiler import PASSES, Compiler, Options
from trueodds.program.graph import blocks_from
from trueodds.program.ir import Const, Operand, Program, Return, Step, Yield
from trueodds.program.ranges import results_of

_MOST_STATES = 2_500
_MOST_PATHS = 15_000
_MOST_STEPS = 100_000


class Preview(NamedTuple):
    #: The first states, or all; None if the model cannot be explored.
    chain: Chain | None
    #: The numbers that the code names as its outcome.
    named: list[float]
    never_negative: bool

    @property
    def is_whole(self) -> bool:
        return self.chain is not None and not self.chain.frontier

    @property
    def lists_all_outcomes(self) -> bool:
        """A chain's ends do not show a counter's totals."""
        return self.is_whole and not (self.chain and self.chain.rewards)


def preview(job: Job, compiled: CompiledModel) -> Preview:
    chain, named, never_negative = None, [], False
    try:
        # Only a whole chain could vouch for a counter without its wrap.
        compiler = Compiler(job.question, Options(PASSES - {"wraps"}), compiled=compiled)
        named = _named_outcomes(compiler.compile())
        never_negative = results_of(compiler.compile()).never_negative
        limits = replace(job.limits, states=_MOST_STATES, steps=_MOST_STEPS)
        explorer = PythonExplorer(compiler, job.chooser, limits)
        chain = explorer.explore(1)
        while chain.frontier and chain.limit is None and explorer.work < _MOST_PATHS:
            chain = explorer.explore(min(2 * chain.states, chain.states * _MOST_PATHS // explorer.work + 1))
    except TrueOddsError:
        # What only exploring refuses, such as a continuous outcome, may still be simulated.
        pass
    return Preview(chain, named, never_negative)


def _named_outcomes(program: Program) -> list[float]:
    code = [instruction for block in blocks_from(program.entry) for instruction in block.instructions]
    shown: list[Operand] = [it.args[0] for it in code if isinstance(it, Return | Yield) and it.kept]
    for operand in shown:
        copies = (it.args[0] for it in code if isinstance(it, Step) and it.op == "copy" and it.target is operand)
        shown += [source for source in copies if source not in shown]
    values: list[Any] = [operand.value for operand in shown if isinstance(operand, Const)]
    # Beside a counter, these are only what is added to it.
    return [value for value in values if isinstance(value, int | float) and (value or not program.counters)]
