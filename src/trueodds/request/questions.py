"""Checks what is asked, and puts it as the compiler and the engines take it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from trueodds.errors import InputError
from trueodds.limits import Limits, whole_number
from trueodds.model import Question, Selector
from trueodds.request import Origin, Request, Result, Verb
from trueodds.request.models import ModelLike, Params, ready, resolve


def question_for(
    model: ModelLike, params: Params, of: Selector | None, given: Sequence[Selector] = (), repeat: int = 1
) -> Question:
    for selector in (*([] if of is None else [of]), *given):
        if not isinstance(selector, str) and not callable(selector):
            raise InputError(f"Give a field's name, an expression or a function of the outcome, not {selector!r}.")
    model = ready(model, params)
    if of is not None or given:
        from trueodds.request.conditions import refuse_impossible
        from trueodds.request.names import bound

        of, given = bound(model, of), [bound(model, condition) for condition in given]
        refuse_impossible([model], (of, *given))
    return Question(model, of, tuple(given), whole_number("repeat", repeat))


def question_of(request: Request[Any]) -> Question:
    return question_for(request.model, None, request.of, request.given, request.repeat)


def request_for(verb: Verb[Result], model: ModelLike, params: Params, /, **how: Any) -> Request[Result]:
    """From the arguments of a public function."""
    limits, given = how.pop("limits", None) or Limits(), how.pop("given", None)
    if (states := how.pop("max_states", None)) is not None:
        limits = replace(limits, states=whole_number("max_states", states))
    conditions = (given,) if isinstance(given, str) or callable(given) else tuple(given or ())
    found = resolve(model, params)
    name = model if isinstance(model, str) else getattr(found.function, "__name__", "model")
    return Request(verb, found, given=conditions, limits=limits, origin=Origin(name, found.params), **how)
