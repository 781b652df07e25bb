"""What must be known of a model before a question can be put: its fields, its decisions, and whether it ends."""

from __future__ import annotations

import inspect
from functools import cached_property
from itertools import count
from typing import get_args

from trueodds.chain import Outcome
from trueodds.decision import Chooser
from trueodds.engine.exploring import ChoosingExplorer
from trueodds.engine.python.runner import PythonSampler
from trueodds.errors import TrueOddsError
from trueodds.fields import fields_of
from trueodds.language.compiler import SAMPLING, Compiler, Options
from trueodds.language.reuse import copies_of
from trueodds.limits import Limits
from trueodds.model import Model, Question
from trueodds.program.graph import blocks_from
from trueodds.program.ir import Const, Decide, Program
from trueodds.program.sizes import OutOfMemoryError
from trueodds.request.models import ready

_DECIDING = Options(deciding=True)


class Outline:
    """Each fact may cost a compilation, so it is found once, and one that shows two facts keeps both."""

    def __init__(self, model: Model, limits: Limits | None = None) -> None:
        self._model, self._limits = model, limits

    @cached_property
    def endless(self) -> bool:
        if self._model.calls == "repeated" or inspect.isgeneratorfunction(self._model.function):
            return True
        return not self._declared_fields and self._compiler(SAMPLING).compile().endless

    @cached_property
    def decisions(self) -> tuple[str, ...]:
        return decisions_in(self._compiler(_DECIDING).compile())

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """Found by playing a game or, if that takes too long, by exploring a little."""
        if self._declared_fields:
            return self._declared_fields
        sampler = PythonSampler(self._compiler(SAMPLING), in_turn(1), Limits(steps=100_000))
        self.endless = sampler.endless
        for stream in range(3):
            try:
                return tuple(fields_of(next(iter(sampler.sample(0, stream, [1])[0]))))
            except OutOfMemoryError:
                raise
            except TrueOddsError:
                # The question itself will meet the error again, and say more about it.
                continue
        ends = ChoosingExplorer(self._compiler(_DECIDING), None, "python", self._limits or Limits()).explore(2_000).ends
        return next((tuple(fields_of(end.value)) for end in ends if isinstance(end, Outcome)), ())

    def _compiler(self, options: Options) -> Compiler:
        copies = copies_of(Question(ready(self._model)))
        return Compiler(copies.question, options, compiled=copies.compiled)

    @property
    def _declared_fields(self) -> tuple[str, ...]:
        """Those of the NamedTuple that the function is annotated to return, or to yield."""
        function = self._model.function
        declared = getattr(function, "__annotations__", {}).get("return")
        if isinstance(declared, str):
            declared = getattr(function, "__globals__", {}).get(declared)
        if inspect.isgeneratorfunction(function):
            declared = next(iter(get_args(declared)), None)
        return () if hasattr(function, "__wrapped__") else getattr(declared, "_fields", ())


def in_turn(first: int = 0) -> Chooser:
    """A player who takes each option in turn, and so meets much of a game."""
    turns = count(first)
    return lambda name, options, seen: options[next(turns) % len(options)]


def decisions_in(program: Program) -> tuple[str, ...]:
    names = [block.exit.args[0] for block in blocks_from(program.entry) if isinstance(block.exit, Decide)]
    return tuple(dict.fromkeys(str(name.value) for name in names if isinstance(name, Const)))
