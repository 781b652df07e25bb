"""Makes the sampler for a simulation. Its engine follows from the model and the number of runs alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

from trueodds.decision import Chooser, Decision
from trueodds.engine.python.runner import PythonSampler
from trueodds.engine.steadiness import may_waver
from trueodds.engine.streams import Replayer
from trueodds.engine.unsupported import UnsupportedError, require_compiler
from trueodds.errors import TooLargeError, TrueOddsError
from trueodds.fields import hashable
from trueodds.language.compiler import SAMPLING, Compiler
from trueodds.limits import Limits
from trueodds.model import Question
from trueodds.quick_classes import dataclass
from trueodds.solve import plan

_WARM_UP_DRAWS = 2_000
_WARM_UP_STEPS = 100_000


class Sampler(Protocol):
    @property
    def engine(self) -> str: ...

    @property
    def endless(self) -> bool: ...

    def sample(self, seed: int, stream: int, batches: Sequence[int], /) -> Iterable[Counter[Any]]:
        """Counts outcomes in batches of the given sizes. Natively, a game that ends takes one stream to itself."""

    def scan(self, start: int, stop: int) -> Counter[Any]:
        """Counts the outcomes of the runs with these numbers."""

    def marks(self, start: int, stop: int) -> bytes:
        """The outcomes, each True or False, of the runs with these numbers."""


@dataclass(frozen=True)
class Job:
    question: Question
    chooser: Chooser | None
    limits: Limits
    engine: str = "python"
    #: How many runs are to come. With 0, the native engine is not tried out first.
    runs: int = 0
    #: Whether machine code first tries to hold containers itself. The sample is the same either way.
    in_objects: bool = True

    def sampler(self) -> Sampler:
        compiler = Compiler(self.question, SAMPLING)
        # A warm-up would leave its games in a strategy's memory.
        wavers = self.engine != "python" and may_waver(self.chooser)
        if self.engine == "native":
            if wavers:
                raise UnsupportedError("the strategy draws or remembers, so it may not always give the same answer")
            return self._native(compiler, self._warm_up(compiler))
        if self.engine == "auto" and plan.may_sample_natively(self.runs) and not wavers:
            compiler.compile()
            try:
                if plan.samples_natively(self.runs * (draws := self._warm_up(compiler))):
                    return self._native(compiler, draws)
            except TrueOddsError:
                # If the fault is the model's, the Python engine reports it in its turn.
                pass
        return PythonSampler(compiler, self.chooser, self.limits)

    def settled_on(self, sampler: Sampler) -> Job:
        """The job for workers, which must not choose for themselves."""
        return replace(self, engine=sampler.engine, runs=0, in_objects=getattr(sampler, "in_objects", True))

    def _native(self, compiler: Compiler, draws_per_run: float) -> Sampler:
        require_compiler()
        from trueodds.engine.native.memo import TOO_MANY_VALUES
        from trueodds.engine.native.sampler import NativeSampler

        def tried(in_objects: bool) -> NativeSampler:
            replayer = Replayer(compiler, self.chooser, self.limits)
            sampler = NativeSampler(replayer, draws_per_run, self.runs, in_objects=in_objects)
            if self.runs:
                sampler.try_out(is_asked_for=self.engine == "native")
            return sampler

        try:
            sampler = tried(self.in_objects)
        except UnsupportedError as objection:
            # Snapshots would meet as many values.
            if not self.in_objects or objection.reason == TOO_MANY_VALUES:
                raise
            with suppress(UnsupportedError):
                return tried(False)
            raise
        if sampler.in_objects and sampler.objections:
            with suppress(UnsupportedError):
                return min(sampler, tried(False), key=lambda each: len(each.objections))
        return sampler

    def _warm_up(self, compiler: Compiler) -> float:
        """Plays a few games, so that the compiler learns what it must. Gives the work per run, in draws."""
        strategy = _Watched(self.chooser) if self.chooser else None
        replayer = Replayer(compiler, strategy, replace(self.limits, steps=min(self.limits.steps, _WARM_UP_STEPS)))
        runs = work = 0
        try:
            while work < _WARM_UP_DRAWS:
                replayer.sample(0, runs, [size := runs + 1])
                runs, work = runs + size, work + replayer.work + size
        except TooLargeError:
            return _WARM_UP_STEPS
        return work / runs


class _Watched:
    """Machine code asks a strategy each question once, so it must not change its mind."""

    def __init__(self, chooser: Chooser) -> None:
        self._chooser = chooser
        self._answers: dict[Any, Any] = {}

    def __call__(self, name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
        question = Decision.of(name, options, seen)
        answer = self._chooser(name, options, seen)
        if self._answers.setdefault(question, held := hashable(answer, strictly=True)) != held:
            raise UnsupportedError(f"the strategy does not always give the same answer to {name!r}")
        return answer
