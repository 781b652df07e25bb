"""From the words on the command line to the models and consoles that they name."""

from __future__ import annotations

import os
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from trueodds.cli.values import parse_span
from trueodds.consoles import built_in
from trueodds.consoles.built_in import NAMES
from trueodds.consoles.console import UNNAMED, Console
from trueodds.errors import InputError, Span, TrueOddsError, nearest_names
from trueodds.games import BUILT_INS
from trueodds.no_effects import no_effects
from trueodds.present.values import listed
from trueodds.request import Odds, Origin, Request
from trueodds.request.models import resolve
from trueodds.results.distribution import Distribution
from trueodds.typed import Typed, matching, read_arguments
from trueodds.typed.sweeps import combinations, nested, parse_assignments

Calls = Literal["fresh", "repeated"] | None

NAME_A_CONSOLE = f"Add --console with one of: {', '.join(NAMES)}."


class ForScript(NamedTuple):
    """What only a user's file takes."""

    #: Its own command line, and the answers to its prompts.
    argv: Sequence[str] = ()
    answers: Sequence[str] = ()
    #: Whether its model leaves out mere workings, and whether all its trials are wanted if it has several.
    brief: bool = False
    every_trial: bool = False


def requests(
    spec: str, words: Sequence[str] = (), calls: Calls = None, script: ForScript | None = None
) -> list[Request[Distribution]]:
    """One for each setting of the sweep in `words`."""
    sweeps = parse_assignments(words)
    swept = [name for name, values in sweeps.items() if len(values) > 1]
    found = [each for it in combinations(sweeps) for each in _requests(spec, nested(it), calls, script or ForScript())]
    return [
        it.named(swept={name: _value_of(name, it.origin.typed) for name in swept} | {**it.origin.swept}) for it in found
    ]


def rivals(swept: Sequence[Request[Any]]) -> list[dict[str, Any]] | None:
    """What each setting of a sweep changes, for the first one's model: each load of a file has enums of its own."""
    function, names = swept[0].model.function, dict.fromkeys(name.partition(".")[0] for name in swept[0].origin.swept)
    return (
        [read_arguments(function, {name: it.origin.typed[name] for name in names}) for it in swept] if names else None
    )


def generator(name: str | None, between_draws: str | None) -> Console | None:
    if name is None:
        if between_draws is not None:
            raise InputError("--between-draws counts a console's steps.", fix=NAME_A_CONSOLE)
        return None
    found = _console_in(name) if name not in NAMES and any(mark in name for mark in "./\\") else name
    steps = None if between_draws is None else parse_span("--between-draws", between_draws)
    return built_in.console(found, between_draws=steps)


def _requests(spec: str, params: dict[str, Any], calls: Calls, script: ForScript) -> list[Request[Distribution]]:
    if _is_file(spec):
        return _of_script(spec, params, calls, script)
    if script.answers:
        raise InputError(f"--answer is for a script's prompts, and {spec} is no script.", fix="Leave it out.")
    model = resolve(spec, params)
    typed = read_arguments(model.function, params)
    return [Request(Odds(), replace(model, params={**model.params, **typed}, calls=calls), origin=Origin(spec, typed))]


def _of_script(spec: str, params: dict[str, Any], calls: Calls, script: ForScript) -> list[Request[Distribution]]:
    from trueodds.scripts.loading import SeveralTrialsError, load

    try:
        trials = [load(spec, params, calls, argv=script.argv, answers=script.answers)]
    except SeveralTrialsError as several:
        if not script.every_trial:
            raise
        trials = several.trials
    return [
        Request(
            Odds(),
            it.brief if script.brief else it.model,
            origin=Origin(spec, it.given, it.labels, it.notes, it.skipped, it.is_played),
        )
        for it in trials
    ]


def _value_of(name: str, typed: Mapping[str, Any]) -> Any:
    """The value that a parameter, or the member of one that a dotted name picks, was read as."""
    first, *keys = name.split(".")
    value = typed[first]
    for key in keys:
        value = value[matching(Typed(key), value)[0]]
    return value


def _is_file(spec: str) -> bool:
    return spec not in BUILT_INS and (any(mark in spec for mark in "./\\:") or os.path.isfile(spec))


def _console_in(spec: str) -> Console:
    from trueodds.scripts.spec import parse

    path, name = parse(spec)
    consoles = {key: value for key, value in run_file(path).items() if isinstance(value, Console)}
    if not consoles:
        raise InputError(
            f"{path} defines no console.",
            fix='Add one, such as: rng = Console.lcg(214013, 2531011, 2**32, output=(16, 30), scaling="modulo")',
        )
    if not name and len(consoles) > 1:
        raise InputError(f"{path} defines several consoles.", fix=f"Write {path}:NAME, with {listed(consoles, 'or')}.")
    name = name or next(iter(consoles))
    if name not in consoles:
        raise InputError(f"{path} has no console {name!r}.", fix=nearest_names(name, consoles))
    found = consoles[name]
    return replace(found, name=name) if found.name == UNNAMED else found


def run_file(path: str) -> dict[str, Any]:
    """As an import would, so that `if __name__ == "__main__":` is left out."""
    namespace = {"__name__": "<console>", "__file__": path}
    try:
        with no_effects():
            exec(compile(Path(path).read_bytes(), path, "exec"), namespace)
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        span = Span(path, line) if line else None
        if isinstance(error, TrueOddsError):
            error.span = error.span or span
            raise
        raise InputError(f"{path} cannot be run: {type(error).__name__}: {error}", span=span) from None
    return namespace
