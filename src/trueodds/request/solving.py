"""Exact answers: explores a question, solves it, and holds the answer against the function's own games."""

from __future__ import annotations

import decimal
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import field, replace
from functools import partial
from types import CodeType
from typing import TYPE_CHECKING, Any

from trueodds.chain import Explorer
from trueodds.copying.moment import Moment
from trueodds.copying.uncopied import Uncopied
from trueodds.crosscheck import sweeps
from trueodds.decision import Chooser, as_chooser
from trueodds.engine.exploring import ChoosingExplorer
from trueodds.engine.generic import explorer_in_sweep
from trueodds.errors import InputError, ModelError, Span, TooLargeError
from trueodds.host import Host
from trueodds.language.compiled import CompiledModel
from trueodds.language.compiler import PASSES, Compiler, Options
from trueodds.language.reuse import copies_of
from trueodds.language.selectors import as_bounds
from trueodds.model import Question, Selector
from trueodds.quick_classes import dataclass
from trueodds.request import Best, EverySeed, Odds, Origin, Request
from trueodds.request.estimating import Estimating
from trueodds.request.questions import question_of
from trueodds.results.distribution import Distribution
from trueodds.solve.solved import Solved

if TYPE_CHECKING:
    from trueodds.results.strategy import Strategy

#: Following a strategy starts with an index of all its rows.
_MOST_ROWS_TO_FOLLOW = 10_000


def distribution(request: Request[Distribution], verb: Odds, host: Host) -> Distribution:
    asked = Asked.now(replace(request, given=()), host)
    found = asked.distribution()
    for condition in request.given:
        found = found.given(condition)
    return found


@dataclass(frozen=True)
class Asked:
    """A request at the moment when it was made. All that the user could change is the `moment`'s copy."""

    moment: Moment
    request: Request[Any]
    question: Question
    chooser: Chooser | None
    host: Host
    compiled: CompiledModel
    uncopied: Uncopied
    #: How the answer that the reductions gave differed from the function's own games, if it did.
    doubt: str | None = None
    #: For best play: whether a total may leave the state, and what the players are not shown.
    has_counters: bool = True
    unseen: frozenset[str] = frozenset()
    is_checked: bool = field(default_factory=lambda: os.environ.get("TRUEODDS_CROSS_CHECK") != "0")
    sweep: sweeps.Sweep | None = field(default_factory=sweeps.current.get)
    decimal_context: decimal.Context = field(default_factory=lambda: decimal.getcontext().copy())

    @classmethod
    def now(cls, request: Request[Any], host: Host) -> Asked:
        made = copies_of(question_of(request), as_chooser(request.strategy), request.console)
        question, chooser = made.question, made.chooser
        copied = replace(request, model=question.model, of=question.of, strategy=chooser, origin=Origin())
        copied = replace(copied, console=made.console)
        return cls(made.moment, copied, question, chooser, host, made.compiled, Uncopied(made.moment))

    def distribution(self) -> Distribution:
        question, exact = self.question, self.request.exact
        if self.request.console is None and question.repeat > 1:
            from trueodds.results.total import Total

            return Total(self, self._but(repeat=1).distribution, question.repeat, exact)
        if self.request.console is None and (bounds := as_bounds(question.of)):
            from trueodds.results.threshold import Threshold

            return Threshold(self, self._but(of=bounds.total).distribution, bounds[1:], exact)
        return Distribution(self.explorer, exact=exact, source=self)

    def _but(self, **changes: Any) -> Asked:
        return replace(self, request=replace(self.request, **changes), question=replace(self.question, **changes))

    def kept(self, condition: Selector) -> Selector:
        from trueodds.request.conditions import refuse_impossible
        from trueodds.request.names import bound

        refuse_impossible([self.question.model], [condition := bound(self.question.model, condition)])
        copied: Selector = self.moment.added(condition)
        return copied

    def working(self, conditions: tuple[Selector, ...]) -> Callable[[], AbstractContextManager[None]]:
        limits = self.request.limits
        if self.request.console is not None:
            return partial(self._as_when_asked, partial(self.host.working, limits.memory))
        estimating = Estimating(replace(self.question, given=conditions), self.chooser, limits, self.host)
        return partial(self._as_when_asked, estimating.working)

    @contextmanager
    def _as_when_asked(self, working: Callable[[], AbstractContextManager[None]]) -> Iterator[None]:
        self.uncopied.require_unchanged()
        with decimal.localcontext(self.decimal_context), working():
            yield

    def explorer(self, conditions: tuple[Selector, ...] = ()) -> Explorer:
        request = self.request
        if request.console is not None:
            from trueodds.consoles import built_in
            from trueodds.consoles.scanning import Census
            from trueodds.request.simulating import every_seed

            if built_in.console(request.console).varies:
                raise InputError(
                    "The steps between draws vary, so the odds over every seed can only be estimated.",
                    fix="Give one number of steps, or use every_seed() or simulate().",
                )
            return Census(every_seed(replace(request, given=conditions), EverySeed(), self.host))
        passes = frozenset() if self.doubt else PASSES if self.has_counters else PASSES - {"counters"}
        options = Options(passes, deciding=isinstance(request.verb, Best), unseen=self.unseen)
        compiled = self.compiled.emptied() if passes != PASSES or self.unseen else self.compiled
        compiler = Compiler(replace(self.question, given=conditions), options, compiled=compiled)
        return explorer_in_sweep(compiler, None if options.deciding else self.chooser, request.engine, request.limits)

    def second_try(
        self, conditions: tuple[Selector, ...], explorer: Explorer, answer: Solved | Strategy
    ) -> Asked | None:
        """The same question without the reductions, if the function's own games disagree with the answer."""
        sweep, question = self.sweep or sweeps.Sweep(), replace(self.question, given=conditions)
        parts = question.model.function, question.of, *question.given
        gist = (
            isinstance(self.request.verb, Best),
            *(getattr(it, "__code__", it if isinstance(it, str) else None) for it in parts),
        )
        # Python takes the same code in two files to be equal, though the helpers that it calls may differ.
        gist += tuple(code.co_filename for code in gist if isinstance(code, CodeType))
        if not self.is_checked or sweep.spares(gist):
            return None
        if (doubt := self._disagreement(question, explorer, answer)) is None:
            sweep.passed.add(gist)
            return None
        sweep.in_doubt = True
        if self.doubt or self.request.console is not None:
            raise replace(self, doubt=doubt)._refusal()
        return replace(self, doubt=doubt)

    @contextmanager
    def trying(self) -> Iterator[None]:
        """What stops a second try is our fault, unless it is the very crash that the games showed."""
        try:
            yield
        except (ModelError, TooLargeError) as error:
            if self.doubt is None or error.cause.startswith("The model crashes"):
                raise
            raise self._refusal(error.cause) from None

    def _refusal(self, obstacle: str = "") -> ModelError:
        code = getattr(self.question.model.function, "__code__", None)
        return ModelError(
            f"There is no answer, and this is a bug in trueodds. Played under Python, the model gives {self.doubt}."
            + (f"\n  Solving it again without the reductions failed: {obstacle}" if obstacle else ""),
            span=Span(code.co_filename, code.co_firstlineno) if code else None,
            fix="Please report it, with the model. Until it is mended, play the function in a loop of your own.",
        )

    def _disagreement(self, question: Question, explorer: Explorer, answer: Solved | Strategy) -> str | None:
        from trueodds.crosscheck.comparing import SECONDS, disagreement
        from trueodds.crosscheck.games import AT_RANDOM, Games, following

        heap = explorer.program.heap if isinstance(explorer, ChoosingExplorer) else None
        chain = answer.chain if isinstance(answer, Solved) else explorer.explore(answer.states)
        games = partial(
            Games,
            self.moment,
            question,
            endless=chain.yields is not None,
            keeps_state=heap is None or bool(heap.stale_objects or heap.stale_variables),
        )
        if isinstance(answer, Solved):
            return disagreement(partial(games, self.chooser, console=self.request.console), chain, answer)
        # Best play never tries the options that it takes to be worse, so a player who chooses at random plays too.
        doubt = disagreement(partial(games, AT_RANDOM), chain, None, None, SECONDS / 2)
        if doubt or len(chain.decisions) > _MOST_ROWS_TO_FOLLOW:
            return doubt
        return disagreement(partial(games, following(answer)), chain, None, answer, SECONDS / 2)
