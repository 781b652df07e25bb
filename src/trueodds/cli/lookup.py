"""From the words on the command line to the models that they name."""

from __future__ import annotations

import inspect
import os
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal

from trueodds.api.models import resolve
from trueodds.cli.values import combinations, nested, parse_assignments
from trueodds.errors import InputError
from trueodds.games import BUILT_INS
from trueodds.model import Model
from trueodds.present.subject import Subject

Calls = Literal["fresh", "repeated"] | None

_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}


def subjects(spec: str, words: Sequence[str], calls: Calls = None) -> list[Subject]:
    """One subject for each setting of the sweep in `words`."""
    sweeps = parse_assignments(words)
    swept = [name for name, values in sweeps.items() if len(values) > 1]
    return [
        replace(subject(spec, nested(setting), calls), swept={name: setting[name] for name in swept})
        for setting in combinations(sweeps)
    ]


def subject(spec: str, params: dict[str, Any], calls: Calls = None) -> Subject:
    if is_file(spec):
        from trueodds.scripts import load

        loaded = load(spec, params, calls)
        found = Subject(
            spec, loaded.model, params, loader_notes=loaded.notes, skipped=loaded.skipped, brief=loaded.brief
        )
    else:
        found = Subject(spec, replace(resolve(spec, params), calls=calls), params)
    model = _conformed(found.model, params)
    given = {name: model.params.get(name, value) for name, value in params.items()}
    brief = found.brief and replace(found.brief, params=model.params)
    return replace(found, model=model, brief=brief, given=given)


def is_file(spec: str) -> bool:
    return spec not in BUILT_INS and (any(mark in spec for mark in "./\\:") or os.path.isfile(spec))


def _conformed(model: Model, typed: dict[str, Any]) -> Model:
    """Checks words against the defaults that they replace: as text, rigged=no would count as true."""
    params = dict(model.params)
    for name, parameter in inspect.signature(model.function).parameters.items():
        value = typed.get(name)
        if not isinstance(value, str) or name not in params:
            continue
        if isinstance(parameter.default, bool):
            if value.lower() not in _SWITCHES:
                raise InputError(
                    f"{name} is a switch, and {value!r} is neither on nor off.",
                    fix=f"Write {name}=true or {name}=false.",
                )
            params[name] = _SWITCHES[value.lower()]
        elif type(parameter.default) in (int, float, Fraction) and "str" not in str(parameter.annotation):
            raise InputError(
                f"{name} is a number, and {value!r} is not.",
                fix='Numbers look like 12, 0.25, 1/512, 0.6%, "1 in 5,565" or 0xD9ED.',
            )
    return replace(model, params=params)
