"""Lets the questions of a sweep share one copy of their model, and with it one `CompiledModel`."""

from __future__ import annotations

import decimal
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from operator import is_
from typing import Any

from trueodds.copying.moment import Moment
from trueodds.copying.record import Record
from trueodds.decision import Always, Chooser
from trueodds.language.compiled import CompiledModel, is_data
from trueodds.language.selectors import Expression
from trueodds.model import Question
from trueodds.program.heap import Fingerprint, Heap
from trueodds.quick_classes import dataclass
from trueodds.typed.text import Typed

_MOST_MODELS = 8
_TEXTS = (str, Expression)


@dataclass(frozen=True)
class Copies:
    """A question, its strategy and its console, as they were when it was asked."""

    moment: Moment
    question: Question
    chooser: Chooser | None
    console: Any
    compiled: CompiledModel


@dataclass(frozen=True)
class _Earlier:
    #: What the question was made of, apart from its arguments that are data: values, and objects.
    gist: tuple[list[Any], list[Any]]
    copies: Copies
    #: These tell whether the originals, and the copies, are still as they were.
    record: Record
    fingerprint: Fingerprint


_earlier: ContextVar[list[_Earlier] | None] = ContextVar("earlier questions", default=None)


@contextmanager
def compiled_once() -> Iterator[None]:
    outer = _earlier.get()
    token = _earlier.set([] if outer is None else outer)
    try:
        yield
    finally:
        _earlier.reset(token)


def copies_of(question: Question, chooser: Chooser | None = None, console: Any = None) -> Copies:
    """Within `compiled_once`, an earlier question's copies serve if nothing that they were made from has changed."""
    if (earlier := _earlier.get()) is None or _brings_code(chooser):
        return _new_copies(question, chooser, console)
    params = question.model.params
    with_code = {name: value for name, value in params.items() if not is_data(value)}
    # A selector that is text holds nothing of the user's, so the same copies serve for any.
    is_text = isinstance(question.of, str)
    shared = _shared(earlier, replace(_with_params(question, with_code), of=None if is_text else question.of), console)
    moment = shared.moment.branch()
    copied = _with_params(shared.question, {name: moment(value) for name, value in params.items()})
    copied = replace(copied, of=question.of) if is_text else copied
    return replace(shared, moment=moment, question=copied, chooser=moment.chooser(chooser))


def _brings_code(chooser: Chooser | None) -> bool:
    """A strategy that the user wrote runs under CPython, and may change what it holds."""
    if isinstance(chooser, Always):
        return not all(type(answer) is Typed or is_data(answer) for answer in chooser.answers.values())
    return chooser is not None and not type(chooser).__module__.startswith("trueodds.results")


def _shared(earlier: list[_Earlier], question: Question, console: Any) -> Copies:
    values, objects = gist = _gist(question, console)
    alike = next((each for each in earlier if each.gist[0] == values and all(map(is_, each.gist[1], objects))), None)
    others = [each for each in earlier if each is not alike]
    if alike is None or not (alike.record.still_holds() and alike.copies.compiled.may_serve_another(alike.fingerprint)):
        copies = _new_copies(question, None, console)
        (heap := Heap()).pin(copies.moment.copies.values(), "what other settings read")
        alike = _Earlier(gist, copies, Record(copies.moment), Fingerprint(heap))
    earlier[:] = [alike, *others][:_MOST_MODELS]
    return alike.copies


def _new_copies(question: Question, chooser: Chooser | None, console: Any) -> Copies:
    moment = Moment()
    return Copies(moment, moment(question), moment.chooser(chooser), moment(console), CompiledModel())


def _with_params(question: Question, params: dict[str, Any]) -> Question:
    return replace(question, model=replace(question.model, params=params))


def _gist(question: Question, console: Any) -> tuple[list[Any], list[Any]]:
    model = question.model
    parts = [model.function, console, question.console, question.of, *question.given, *model.params.values()]
    texts = [part if type(part) in _TEXTS else None for part in parts]
    # Constants are folded under the user's decimal context.
    context = decimal.getcontext()
    rounding = context.prec, context.rounding, context.Emin, context.Emax, context.clamp, dict(context.traps)
    values = [model.calls, question.repeat, list(model.params), texts, rounding]
    return values, [part for part in parts if type(part) not in _TEXTS]
