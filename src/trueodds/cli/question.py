"""The options that turn a model into a question."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from trueodds.cli.options import EngineOptions, Given, Of, Repeat, StrategyOptions
from trueodds.present.query import Query
from trueodds.present.subject import Subject


@dataclass(frozen=True)
class QuestionOptions:
    of: Of = None
    given: Given = None
    repeat: Repeat = 1

    def queries(
        self, subjects: Iterable[Subject], player: StrategyOptions, engine: EngineOptions, exact: bool | None = None
    ) -> list[Query]:
        if self.of is None and not self.given:
            subjects = [replace(subject, model=subject.brief or subject.model) for subject in subjects]
        strategy, given = player.strategy(), tuple(self.given or ())
        return [
            Query(subject, self.of, given, self.repeat, strategy, exact, engine.engine, engine.limits)
            for subject in subjects
        ]
