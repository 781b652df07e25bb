"""What is said with any answer: what it is about, and whatever changes the meaning of its numbers."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from trueodds.analysis.study import Study
from trueodds.present.answer import Answer, Aside, Assumed, Block, Hint
from trueodds.present.privacy import discreet, is_private, without_folders, without_values
from trueodds.present.values import listed, settings
from trueodds.request import Request, StrategyLike
from trueodds.request.models import parameters

_MOST_DEFAULTS = 8
_LONGEST_SETTING = 40


def answer(studies: Sequence[Study], blocks: Sequence[Block], more_notes: Iterable[str] = (), **members: Any) -> Answer:
    """The blocks, with all that is said about the settings of one sweep. `members` are for JSON."""
    return Answer(title(studies[0].request), blocks, [*notes(*studies), *more_notes], data(studies[0]) | members)


def model_name(request: Request[Any]) -> str:
    """As others may see it."""
    return without_folders(request.origin.name)


def title(request: Request[Any]) -> str:
    """The model's name, with the settings that hold throughout a sweep."""
    name = request.about.title or model_name(request)
    return discreet(f"{name} ({settings(fixed)})") if (fixed := _fixed(request)) else name


def terms(study: Study) -> list[str]:
    """A paragraph with whatever changes the meaning of the numbers, if anything does."""
    request, sentences = study.request, []
    if study.outline.endless:
        sentences.append("The game is endless: chances are its shares in the long run.")
    if request.model.calls == "fresh":
        sentences.append("One call, from the state in which the file starts.")
    if request.repeat > 1:
        sentences.append(f"Totals over {request.repeat:,} independent plays.")
    if request.given:
        sentences.append(f"Counting only the games in which {listed(_conditions(request))}.")
    if request.opponent:
        sentences += _sides(request)
    elif callable(request.strategy):
        sentences.append(f"The player follows {request.strategy_name}.")
    elif request.strategy is not None:
        sentences.append(f"The player always chooses {settings(request.strategy)}.")
    return [" ".join(sentences)] if sentences else []


def _sides(request: Request[Any]) -> list[str]:
    you = f"You follow {request.strategy_name}." if request.own is None else f"You {keep_to(request.own)}."
    return [you, opponent_sentence(request)]


def opponent_sentence(request: Request[Any]) -> str:
    does = "wants the opposite" if request.against is None else keep_to(request.against, "s")
    is_partial = isinstance(request.against, Mapping) and len(request.against) < len(request.opponent)
    rest = " Elsewhere it wants the opposite." * is_partial
    return f"The opponent decides {listed(request.opponent)}, and {does}.{rest}"


def keep_to(strategy: StrategyLike, ending: str = "") -> str:
    if isinstance(strategy, Mapping):
        return f"always choose{ending} {settings(strategy)}"
    return f"follow{ending} {getattr(strategy, '__name__', 'the given strategy')}"


def notes(*studies: Study) -> list[str]:
    return [note for it in studies for note in (*_defaults(it.request), *warnings(it.request, used_fields(it)))]


def warnings(request: Request[Any], fields: Collection[str] | None) -> list[str]:
    """What must be said with a result that is made from these fields; None is the whole outcome."""
    values, assumed = parameters(request.model), []
    for name, assumption in request.about.assumptions_behind(values, request.origin.typed, fields).items():
        setting = settings({name: values[name]})
        setting = name if values[name] is None or len(setting) > _LONGEST_SETTING else setting
        assumed.append(note := Assumed(f"Assumed, not known: {setting}. {assumption.text}"))
        note.setting = setting
    return [*assumed, *request.about.caveats_on(values, fields), *loading_notes(request)]


def loading_notes(request: Request[Any]) -> list[str]:
    """As others may see them."""
    folder = os.path.expanduser(request.origin.name).removesuffix(model_name(request))
    values = parameters(request.model).items()
    return [discreet(without_values(note.replace(folder, ""), values)) for note in request.origin.notes]


def other_fields(study: Study) -> list[str]:
    if study.of is None or len(study.fields) < 2 or study.of != study.fields[0]:
        return []
    return [Hint(f"This is about {study.of}. For another field, add --of {listed(study.fields[1:], 'or')}.")]


def used_fields(study: Study) -> set[str] | None:
    """The fields that the answer is made from; None is the whole outcome."""
    names = set(re.findall(r"\w+", " ".join((study.of or "result", study.per or "", *_conditions(study.request)))))
    return None if "result" in names else names


def naming(request: Request[Any]) -> dict[str, Any]:
    """The members of a JSON answer that say which model it is about."""
    return {"model": model_name(request), "params": _fixed(request)}


def data(study: Study) -> dict[str, Any]:
    request = study.request
    more = {"per": study.per, "opponent": list(request.opponent)}
    asked = {"of": study.of, "given": _conditions(request), "repeat": request.repeat}
    return naming(request) | asked | {key: value for key, value in more.items() if value}


def _conditions(request: Request[Any]) -> list[str]:
    return [it if isinstance(it, str) else f"{getattr(it, '__name__', 'given')}(result)" for it in request.given]


def _fixed(request: Request[Any]) -> dict[str, Any]:
    varied = {name.partition(".")[0] for name in request.origin.swept}
    return {name: value for name, value in request.origin.typed.items() if name not in varied}


def _defaults(request: Request[Any]) -> list[str]:
    """A note of the parameters that the user left alone, since the numbers hold only for those values."""
    passed = request.model.params if request.origin.is_played else ()
    said = {*passed, *request.origin.typed, *request.about.assumptions}
    left = [
        discreet(text)
        for name, value in parameters(request.model).items()
        if name not in said
        and not is_private(name, value)
        and value is not None
        and len(text := settings({name: value})) <= _LONGEST_SETTING
    ]
    note = f"Left at their defaults: {', '.join(left[:_MOST_DEFAULTS])}"
    if len(left) > _MOST_DEFAULTS:
        return [Aside(f"{note} and more (trueodds games {model_name(request)}).")]
    return [f"{note}."] if left else []
