"""Plays the user's own function, and counts what the question asks of its outcome."""

from __future__ import annotations

import random
import sys
from collections.abc import Callable
from contextlib import closing, nullcontext
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import islice
from types import GeneratorType
from typing import TYPE_CHECKING, Any

from trueodds.copying.moment import Moment
from trueodds.crosscheck.clock import Clock
from trueodds.crosscheck.counts import Counts
from trueodds.crosscheck.plain import Dice, PlainCopier, UnplayableError, silent
from trueodds.decision import Chooser, Decision, playing
from trueodds.engine.python.runner import REJECTED
from trueodds.errors import InputError, TrueOddsError
from trueodds.fields import hashable
from trueodds.language.selectors import selector_function
from trueodds.model import Question, Selector
from trueodds.no_effects import no_effects
from trueodds.program.signals import Refusal
from trueodds.quick_classes import dataclass

if TYPE_CHECKING:
    from trueodds.consoles.console import ConsoleLike

_MOST_OBJECTS = 20_000
#: These say that the games cannot be played here, and nothing of the answer.
NOT_THE_ANSWERS_FAULT = (UnplayableError, RecursionError, MemoryError, Warning, TrueOddsError, Refusal)


@dataclass(frozen=True, slots=True)
class Crashed:
    """The outcome of a game that raised an exception."""

    error: str

    def __repr__(self) -> str:
        return f"a crash with {self.error}"


class _Unforeseen(BaseException):
    """Ends a game at a decision for which the strategy has no row. That decision is then its outcome."""


def following(strategy: Chooser) -> Chooser:
    def choose(name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
        try:
            return strategy(name, options, seen)
        except InputError:
            raise _Unforeseen(Decision.of(name, options, seen)) from None

    return choose


def _picked(choice: Callable[[Any], Any], name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
    return choice(options)


#: Its copy draws from the games' own generator.
AT_RANDOM: Chooser = partial(_picked, random.choice)


def some_length(source: random.Random) -> int:
    """An endless game's yields are correlated, so each run of it counts only its last one, after this many."""
    return int(256 ** source.random())


class Games:
    def __init__(
        self,
        moment: Moment,
        question: Question,
        chooser: Chooser | None,
        *,
        endless: bool,
        keeps_state: bool,
        console: ConsoleLike | None = None,
    ) -> None:
        of = None if question.of is None else _function(question.of)
        self._question = replace(question, of=of, given=tuple(map(_function, question.given)))
        self._moment, self._chooser, self._endless, self._keeps_state = moment, chooser, endless, keeps_state
        self._generator = None
        if console is not None:
            from trueodds.consoles import built_in

            self._generator = built_in.console(console)
        #: How many games each round finished. A round has its own seed, so that it can be played again.
        self.rounds: list[int] = []
        self.counts = Counts()
        #: All that came up, in order. An endless game's earlier yields are here too.
        self.met: dict[Any, None] = {}

    def play(self, seconds: float, most: int) -> None:
        if len(self._moment.copies) > _MOST_OBJECTS:
            raise UnplayableError("A copy would take longer than the games.")
        self._dice = Dice(len(self.rounds), self._generator)
        self._copy: Any = None if self._keeps_state else PlainCopier(self._moment, self._dice)(self._question)
        self.rounds.append(0)
        copy_context().run(self._play, Clock(seconds), most)

    def _play(self, clock: Clock, most: int) -> None:
        chooser = PlainCopier(self._moment, self._dice)(self._chooser)
        quietly = import_module("numpy").errstate(all="ignore") if "numpy" in sys.modules else nullcontext()
        with no_effects(), quietly, playing(chooser), clock.stopping(silent):
            for _ in range(most):
                outcome = self._game(clock)
                if clock.has_stopped_a_game:
                    break
                self.counts.add(outcome)
                self.met[outcome] = None
                self.rounds[-1] += 1
                if clock.is_up():
                    break
        if clock.has_stopped_a_game:
            self.counts.add_unknown()

    def _game(self, clock: Clock) -> Any:
        self._dice.start_game()
        question = self._fresh_copy()
        try:
            if self._endless:
                with closing(self._yields(question)) as yields:
                    shown = [hashable(_asked(question, it)) for it in islice(yields, some_length(self._dice.source))]
                self.met.update({} if clock.has_stopped_a_game else dict.fromkeys(shown))
                return shown[-1]
            if question.repeat == 1:
                return hashable(_asked(question, _called(question)))
            total = 0
            for play in range(question.repeat):
                question = self._fresh_copy() if play else question
                total = total + _asked(question, _called(question))
            return hashable(total)
        except _Unforeseen as stop:
            self._copy = None
            return stop.args[0]
        except NOT_THE_ANSWERS_FAULT:
            raise
        except Exception as error:
            self._copy = None
            return Crashed(type(error).__name__)

    def _fresh_copy(self) -> Any:
        if self._copy is None or self._keeps_state:
            self._copy = PlainCopier(self._moment, self._dice)(self._question)
        return self._copy

    def _yields(self, question: Question) -> Any:
        while not isinstance(result := _called(question), GeneratorType):
            yield result
        yield from result
        raise UnplayableError("The generator comes to an end.")


def _function(selector: Selector) -> Callable[[Any], Any]:
    return selector_function(selector) if isinstance(selector, str) else selector


def _called(question: Question) -> Any:
    return question.model.function(**question.model.params)


def _asked(question: Any, outcome: Any) -> Any:
    for condition in question.given:
        if not condition(outcome):
            return REJECTED
    return outcome if question.of is None else question.of(outcome)
