"""The options that turn a model into a question."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from trueodds.cli.options import EngineOptions, Given, Of, Repeat, StrategyOptions
from trueodds.cli.terminal import progress
from trueodds.errors import TrueOddsError
from trueodds.present.query import Query
from trueodds.present.subject import Subject
from trueodds.present.values import settings

Result = TypeVar("Result")


@dataclass(frozen=True)
class QuestionOptions:
    of: Of = None
    given: Given = None
    repeat: Repeat = 1

    def queries(
        self, subjects: Iterable[Subject], player: StrategyOptions, engine: EngineOptions, exact: bool | None = None
    ) -> list[Query]:
        strategy, given = player.strategy(), tuple(self.given or ())
        return [
            Query(subject, self.of, given, self.repeat, strategy, exact, engine.engine, engine.limits)
            for subject in subjects
        ]


def for_each(queries: Sequence[Query], answer: Callable[[Query], Result]) -> list[Result]:
    """Answers each setting of a sweep with a progress bar. An error says at which setting it arose."""
    if len(queries) == 1:
        return [answer(queries[0])]
    results = []
    with progress("Sweeping") as advance:
        for query in queries:
            try:
                # A copy, so that what it solved is freed with it.
                results.append(answer(replace(query)))
            except TrueOddsError as error:
                error.cause = f"With {settings(query.subject.swept)}: {error.cause}"
                raise
            advance(len(results), len(queries))
    return results
