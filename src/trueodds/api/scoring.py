"""A model as the judge of a log: it tells the reader what to expect, and gives each row its chances."""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from trueodds.decision import Always, Chooser, as_chooser
from trueodds.errors import InputError, TooLargeError, nearest_names
from trueodds.host import Host
from trueodds.hosts.computer import Computer
from trueodds.logs.log import Log, Observation, Rows, Setting
from trueodds.logs.reading.expectations import Outcomes
from trueodds.logs.reading.words import FINISHED_HEADINGS, heading
from trueodds.logs.stats.groups import Scored, score
from trueodds.logs.stats.law import Law, is_numeric
from trueodds.logs.stats.sequences import Forward
from trueodds.logs.stats.tabulating import kind_of_names, kind_of_outcomes, kind_of_values, tabulate
from trueodds.model import Model, Selector
from trueodds.quick_classes import dataclass
from trueodds.request import Explore, Odds, Request, ask
from trueodds.request.models import ModelLike, Params, missing_parameters, parameters, resolve
from trueodds.request.outline import Outline
from trueodds.request.questions import request_for
from trueodds.results.distribution import Distribution
from trueodds.typed import ANYTHING, Kind, parameter_kind

#: The model is solved once for each different setting in a log.
MOST_SETTINGS = 5_000
_REMEMBERED = 3


@dataclass(frozen=True)
class Scorer:
    request: Request[Distribution]
    host: Host
    #: That of the first setting to need one, which is taken to hold under all. The scorers of one question share it.
    _outlines: list[Outline] = dataclasses.field(default_factory=list)

    @property
    def model(self) -> Model:
        return self.request.model

    def but(self, **changes: Any) -> Scorer:
        return replace(self, request=replace(self.request, **changes))

    @property
    def _outline(self) -> Outline:
        if not self._outlines:
            if missing_parameters(self.model):
                # The log has yet to give a value, without which there is nothing to share.
                return Outline(self.model)
            self._outlines.append(Outline(self.model))
        return self._outlines[0]

    @cached_property
    def _recent(self) -> deque[tuple[Mapping[str, Any], Scorer]]:
        return deque(maxlen=_REMEMBERED)

    def with_params(self, params: Mapping[str, Any]) -> Scorer:
        """The last few are kept with what they have solved, since reading, ranking and judging ask for the same."""
        if not params:
            return self
        for known, scorer in self._recent:
            if known.keys() == params.keys() and all(known[name] is params[name] for name in params):
                return scorer
        self.host.trying(params)
        self._recent.append((params, scorer := self.but(model=resolve(self.model, params))))
        return scorer

    def under(self, setting: Setting) -> Scorer:
        params = {name: value for name, value in setting if name in self.parameters}
        answers = {name: value for name, value in setting if name not in params}
        scorer = self.with_params(params)
        return scorer.but(strategy=_Logged(answers, as_chooser(self.request.strategy))) if answers else scorer

    @cached_property
    def parameters(self) -> Mapping[str, Any]:
        return parameters(self.model)

    @property
    def selector(self) -> Selector | None:
        return self.request.of if self.request.of is not None else next(iter(self._outline.fields), None)

    @property
    def field(self) -> str | None:
        return str(self.selector) if isinstance(self.selector, str) else None

    @property
    def items(self) -> tuple[str, ...]:
        return self._outline.items.names if self.field and self._outline.items else ()

    @property
    def endless(self) -> bool:
        return self._outline.endless

    @property
    def decisions(self) -> tuple[str, ...]:
        return self._outline.decisions

    @cached_property
    def distribution(self) -> Distribution:
        return ask(replace(self.request, of=self.selector, exact=False), self.host)

    @cached_property
    def outcomes(self) -> Outcomes:
        if not self.endless:
            return kind_of_outcomes(self.distribution)
        values = self._forward.values
        numeric = all(map(is_numeric, values))
        kind = kind_of_values(values) if numeric else kind_of_names(values)
        return replace(kind, carries_state=True)

    @property
    def unit(self) -> str | None:
        return self.request.about.units.get(self.field or "result")

    @cached_property
    def hit_rate(self) -> float:
        if self.endless:
            return 0.5
        mean = float(self.distribution.mean(partial=True))
        return max(1 / mean if self.outcomes.counts_tries else mean, 1e-12)

    def kind(self, name: str) -> Kind:
        return parameter_kind(self.model.function, name) if name in self.parameters else ANYTHING

    def can_be_false(self, field: str) -> bool:
        name = next((name for name in self._outline.fields if heading(name) == field), None)
        return name is not None and field in FINISHED_HEADINGS and bool(self.but(of=name).distribution.pmf(False))

    def score(self, log: Log, *, whole: bool) -> tuple[Scored, tuple[Rows, ...], list[str]]:
        """The log's groups, its impossible rows, and notes. `whole` lists each law beyond what the log reaches."""
        settings, hit = {seen.setting for seen in log.counts}, log.hit
        first = self.under(next(iter(settings)))
        if first.endless:
            return first._score_sequence(log, settings)
        if len(settings) > MOST_SETTINGS:
            raise TooLargeError(
                f"The log has {len(settings):,} different settings, and at most {MOST_SETTINGS:,} are solved.",
                fix="Leave out a column that makes no difference with --ignore.",
            )
        notes: list[str] = []

        def law_of(setting: Setting, seen: Collection[Observation]) -> Law:
            distribution = (first if len(settings) == 1 else self.under(setting)).distribution
            if distribution.never:
                notes[:] = ["Some games never end. A log cannot hold those, so it is judged against the ones that do."]
            law = tabulate(distribution, seen, whole=whole)
            if hit is not None and not law.numeric and law.place(hit) is None and len(settings) == 1:
                raise InputError(f"--hit {hit} is not an outcome.", fix=nearest_names(hit, map(str, law.values)))
            return law

        scored = score(log.counts, law_of, hit)
        return scored, log.locate(scored.impossible) if whole else (), notes

    @cached_property
    def _forward(self) -> Forward:
        if self.request.strategy is None and self.decisions:
            # Exploring would leave the decisions open. The odds refuse that, and say what to add.
            self.distribution.support()
        return Forward(ask(replace(self.request, of=self.selector).to(Explore("A sequence's chance")), self.host))

    def _score_sequence(self, log: Log, settings: set[Setting]) -> tuple[Scored, tuple[Rows, ...], list[str]]:
        if log.reading.layout != "runs":
            raise InputError(
                "This game carries state from one result to the next, so the log must give each result, in order.",
                fix="Give a row for each, or check a model of one whole streak.",
            )
        if len(settings) > 1:
            raise InputError(
                "This game carries state from row to row, so its settings cannot change along the log.",
                fix=f"Check each stretch by itself, or add --ignore {next(iter(settings))[0][0]}.",
            )
        scored, stop = self._forward.score(log.sequence)
        notes = ["The rows are scored as one sequence, oldest first, from the state in which the model starts."]
        if stop is None:
            return scored, (), notes
        return scored, (Rows(f"{log.sequence[stop]} at that point", 1, (log.rows[stop],)),), notes


def scorer_for(model: ModelLike, params: Params, **how: Any) -> Scorer:
    return Scorer(request_for(Odds(), model, params, **how), Computer())


@dataclass(frozen=True)
class _Logged:
    """The decisions that a row records, and the user's strategy for any others."""

    answers: Mapping[str, Any]
    otherwise: Chooser | None

    def __call__(self, name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
        chooser = Always(self.answers) if name in self.answers or self.otherwise is None else self.otherwise
        return chooser(name, options, seen)
