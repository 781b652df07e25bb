"""Reads a log if it has one reading. If it has several, each is tried out and put to the user."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from trueodds.errors import InputError, ModelError, TrueOddsError, abridged
from trueodds.logs.log import Log
from trueodds.logs.reading.candidates import PLAIN, POSSIBLE, REMOTE, Candidate, candidates
from trueodds.logs.reading.expectations import Expectations
from trueodds.logs.reading.observing import Observer
from trueodds.logs.reading.options import Answer, LogFormat, OpenQuestionError, merged
from trueodds.logs.reading.selecting import refuse_several_histories, rows_where
from trueodds.logs.reading.settings import settings_in
from trueodds.logs.reading.sources import load, table_of
from trueodds.logs.reading.streaks import as_streaks
from trueodds.logs.reading.table import Column, Table
from trueodds.logs.reading.words import KNOWN_HEADINGS, heading
from trueodds.logs.unclear import HARDLY, Offer, UnclearLogError
from trueodds.logs.verdict import LEVEL

#: Almost any reading with fewer observations fits.
_FEWEST_TO_FIT = 8
_MOST_TRIED = 40


def read_log(
    observed: Any, model: Expectations, options: LogFormat, judge: Callable[[Log], float] = lambda _: 1
) -> Log:
    """`judge` gives a reading's p-value."""
    reader = _Reader(observed, model, options, judge)
    try:
        return reader.read(options)
    except OpenQuestionError as question:
        raise reader.put(question, options) from None


class _Reader:
    def __init__(self, observed: Any, model: Expectations, options: LogFormat, judge: Callable[[Log], float]) -> None:
        self.model, self.judge = model, judge
        self.source, content = load(observed, options.encoding)
        field, labels, self.items = None, frozenset[str](), list[str]()
        # A model that needs a value from the log cannot answer yet. If it has another fault, that comes up again later.
        with suppress(InputError, ModelError):
            field = model.field
            labels, self.items = model.outcomes.labels, list(model.items)
        self.field, self.labels = field, labels
        given = (field, options.column, options.count, options.tries, options.group, *model.parameters)
        names = KNOWN_HEADINGS | {heading(name) for name in given if name}
        self.table = cache(lambda **said: table_of(self.source, content, names, labels, replace(options, **said)))
        self.tried: dict[LogFormat, Log | TrueOddsError] = {}

    def read(self, options: LogFormat) -> Log:
        table = self.table(sheet=options.sheet, separator=options.separator, headings=options.headings)
        table = table.with_a_row_for_each(options.each) if options.each else table
        if table.structured and options.blank is None and self.field in self.items:
            table = _with_none_for_missing(table, str(self.field), self.items)
        for condition in options.where:
            table = rows_where(table, condition)
        refuse_several_histories(table, table.histories, options)
        # A column that is named like the field, or like one of a tally's outcomes, is no setting.
        taken = {not options.column and self.field, *(self.labels if len(table.headed(self.labels)) > 1 else ())}
        parameters = [name for name in self.model.parameters if name not in taken]
        settings, model = settings_in(table, self.model, parameters, options)
        tries = None if options.tries and table.find(options.tries).name in settings.values() else options.tries
        implied: Any = "batches" if tries else "tally" if options.count else options.group and "tries"
        said = replace(options, tries=tries, layout=options.layout or implied)
        found = candidates(table, model, settings.values(), said)
        answers = [_still_to_say(it.answer, said, lone=len(table.columns) == 1) for it in found]
        chosen = self._only_reading(found, answers, options)
        answer = answers.pop(chosen)
        try:
            log = Observer(table, model, settings, replace(said, **found[chosen].answer)).log()
        except OpenQuestionError as question:
            question.answers += answers
            raise
        log = as_streaks(log, memoryless=model.outcomes.memoryless) if log.reading.layout == "tries" else log
        if not answer:
            return log
        doubted = [column for name, column in settings.items() if name not in options.sets]
        # In a list of a player's hits, `pity` is how long each took, and the yes or no is about something else.
        rivals: list[Answer] = [
            {"column": it} for it in doubted if log.reading.layout == "tries" and options.hit is None
        ]
        answers += [{"ignore": [it]} for it in doubted]
        text = f"{self.source} does not say how it is to be read."
        if (p_value := self.judge(log)) < HARDLY and found[chosen].standing is PLAIN:
            text = f"The model could hardly have produced column {answer['column']!r} of {self.source}."
            raise OpenQuestionError(text, [answer, *rivals, *answers], sure=1)
        if p_value <= LEVEL:
            rivals += answers
            text = f"Read as {log.counted}, {self.source} does not fit the model. Read another way, it does."
        if fitting := [it.options for it in self._offers(options, rivals) if _fits(it)]:
            raise OpenQuestionError(text, [*fitting, answer])
        return log

    def _only_reading(self, found: list[Candidate], answers: list[dict[str, Any]], options: LogFormat) -> int:
        """Of several columns, one is taken only if it fits and the model could hardly have produced the others."""
        leading = [place for place, it in enumerate(found) if it.standing is not REMOTE]
        if len(leading) > 1 and found[0].standing is PLAIN:
            tried = {at: [*self._offers(options, [it])] for at, it in enumerate(answers) if "hit" not in it}
            left = [at for at in leading if not tried.get(at) or any(it.p_value >= HARDLY for it in tried[at])]
            fitting = [at for at, offers in tried.items() if any(map(_fits, offers))]
            if len(left) == 1 and left == fitting and found[left[0]].standing is PLAIN:
                return left[0]
        if len(leading) != 1 or found[0].standing is POSSIBLE:
            raise OpenQuestionError(f"{self.source} does not say how it is to be read.", answers, sure=len(leading))
        return 0

    def _offers(self, options: LogFormat, answers: Iterable[Answer]) -> Iterator[Offer]:
        """Each answer is followed through any further questions, and offered only if it ends in a verdict."""
        for answer in answers:
            answered = options.adding(answer)
            if answered != options and answered not in self.tried and len(self.tried) < _MOST_TRIED:
                try:
                    self.judge(log := self.read(answered))
                    self.tried[answered] = log
                except TrueOddsError as error:
                    self.tried[answered] = error
            result = self.tried.get(answered) if answered != options else None
            if isinstance(result, Log):
                yield Offer(answer, result.counted, result.size, self.judge(result))
            elif isinstance(result, OpenQuestionError):
                for offer in self._offers(answered, result.answers[: result.sure or None]):
                    yield offer._replace(options=merged(answer, offer.options))

    def put(self, question: OpenQuestionError, options: LogFormat) -> TrueOddsError:
        """The question with the readings that answer it, or else what is wrong with the first of them."""
        offers = [*self._offers(options, question.answers[: question.sure])]
        others = [*self._offers(options, question.answers[question.sure :])]
        if offers := [*offers, *filter(_fits, others)] or others:
            return UnclearLogError(abridged(question.cause, 600), offers)
        faults = (it for it in self.tried.values() if not isinstance(it, Log | OpenQuestionError))
        return next(faults, InputError(question.cause))


def _with_none_for_missing(table: Table, item: str, items: list[str]) -> Table:
    """A record that lacks an item has none of it. One that no record has is added only if all else is an item."""
    own, known = table.headed({heading(item)}), set(map(heading, items))
    columns = [replace(it, cells=[cell or 0 for cell in it.cells]) if it in own else it for it in table.columns]
    if not own and all(column.heading in known for column in columns):
        columns.append(Column(item, item, [0] * len(table.rows)))
    return replace(table, columns=columns)


def _still_to_say(answer: Answer, said: LogFormat, *, lone: bool) -> dict[str, Any]:
    unsaid = {name: value for name, value in answer.items() if value is not None and getattr(said, name) is None}
    return {name: value for name, value in unsaid.items() if not (lone and name == "column")}


def _fits(offer: Offer) -> bool:
    return offer.p_value > LEVEL and offer.size >= _FEWEST_TO_FIT
