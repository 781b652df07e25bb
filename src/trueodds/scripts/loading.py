"""From `file.py:target` to a model. Where that fails, it finds a command that loads."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from trueodds.errors import InputError, ModelError, Span, TrueOddsError
from trueodds.model import Model
from trueodds.scripts import checks
from trueodds.scripts.plain_loops import make_loops_plain
from trueodds.scripts.running.causes import can_be_cured
from trueodds.scripts.running.instrumenting import Instrumented
from trueodds.scripts.running.plan import Plan
from trueodds.scripts.running.script import Calls, Script
from trueodds.scripts.running.settings import CONSTRUCTOR, TRIAL, Settings
from trueodds.scripts.slots import is_own
from trueodds.scripts.sources import Project, read
from trueodds.scripts.spec import parse
from trueodds.scripts.trials.naming import named
from trueodds.scripts.trials.picking import pick
from trueodds.scripts.trials.several import labels_of, sweep_text, without_repeats
from trueodds.scripts.trials.trial import Found, OtherTargetsError, Trial, attempt, carries_over, rehearse
from trueodds.scripts.unknown import ARGUMENTS, DRAW, ORDER, PROMPT, Cause, Facts, Unknown, UnknownError, facts
from trueodds.typed.uses import examples_in

_MOST_ASKED = 8
_MEANINGS: dict[Calls, str] = {"repeated": "the long run, which many passes average to", "fresh": "the first pass"}
#: A value of no known kind may be a chance, and one of over 1 would hide what is needed on a miss.
_CHANCE = 0.5


@dataclass(frozen=True)
class Loaded:
    model: Model
    #: What was taken as the trial, and whatever else must be said with an answer.
    notes: list[str]
    #: The statements that were not run.
    skipped: list[Span]
    #: The model to ask when no variable is named. That of a loop leaves out the variables that are mere workings.
    brief: Model
    #: Each of the values that were given, as it was read.
    given: dict[str, Any]
    #: Where a script has several trials: what tells this one from the others.
    labels: dict[str, Any] = field(default_factory=dict)
    #: Whether the script plays it by itself.
    is_played: bool = False


class SeveralTrialsError(InputError):
    trials: list[Loaded]


def load(
    spec: str | os.PathLike[str],
    params: Mapping[str, Any] | None = None,
    calls: Calls = None,
    *,
    argv: Sequence[str] = (),
    answers: Sequence[str] = (),
) -> Loaded:
    """Loads `file.py`, `file.py:function`, `file.py:Class.method` or `file.py:LINE`.

    `params` are the trial's parameters, and values for the script's variables. `argv` is the script's own command
    line, and `answers` are for its prompts, in order. Each load starts from nothing.
    """
    if calls not in (None, "fresh", "repeated"):
        raise InputError(f"calls cannot be {calls!r}.", fix='It is "fresh", "repeated" or None.')
    parsed = parse(os.fspath(spec))
    project = Project(read(parsed.path))
    make_loops_plain(project.main.tree)
    plan = Plan(Settings(project.main, dict(params or {})), tuple(argv), tuple(answers))
    script = Script(parsed, project, Instrumented(project.main), plan, calls)
    try:
        loaded = _every(script)
    except UnknownError as error:
        raise _asking(script, error) from None
    except OtherTargetsError as error:
        commands = {_command(script, target): what for target, what in error.targets.items()}
        if lines := [f"{command}    # {what}" if what else command for command, what in commands.items() if command]:
            error.fix = "\n    ".join([f"{error.fix}\n  Or name one of these:" if error.fix else "Name it:", *lines])
        raise
    except ModelError as error:
        ways = {it: _command(replace(script, calls=it), parsed.target) for it in _MEANINGS if carries_over(error)}
        if lines := [f"{command}    # {_MEANINGS[it]}" for it, command in ways.items() if command]:
            error.fix = "\n    ".join(["Say which you mean:", *lines])
        raise
    if len(loaded) == 1:
        return loaded.popitem()[1]
    said = {target: ", ".join(f"{key} {it}" for key, it in one.labels.items()) for target, one in loaded.items()}
    lines = [f"{_typed(script, target)}    # {labels}" for target, labels in said.items()]
    several = SeveralTrialsError(f"{parsed.path} has {len(loaded)} trials.", fix="\n    ".join(["Name one:", *lines]))
    several.trials = list(loaded.values())
    raise several


def _with(script: Script, params: Mapping[str, Any], **changes: Any) -> Script:
    return replace(script, plan=replace(script.plan, settings=Settings(script.project.main, params, **changes)))


def _every(script: Script) -> dict[str, Loaded]:
    """Each trial, by the target that names it. It runs the script again for as long as that can tell more."""
    while True:
        try:
            return _loaded(script)
        except UnknownError as error:
            if not can_be_cured(cause := error.facts.cause) or cause.cure in script.plan.allowed:
                raise
            script = replace(script, plan=replace(script.plan, allowed=script.plan.allowed | {cause.cure}))


def _found(script: Script) -> list[Found]:
    target = script.spec.target.partition("@")[0]
    return without_repeats(named(replace(script, spec=script.spec._replace(target=target))) if target else pick(script))


def _loaded(script: Script) -> dict[str, Loaded]:
    settings, (target, _, nth) = script.plan.settings, script.spec.target.partition("@")
    found = _found(script)
    chosen = [it for number, it in enumerate(found, 1) if nth in ("", str(number))]
    trials = [it.trial for it in chosen or found if isinstance(it.trial, Trial)]
    owners = checks.owners_of(trials[0], is_picked=not target) if trials else {}
    inside = {node.lineno for node in trials[0].footprint.called} if trials else set()
    if not settings.owners and any(
        owner == CONSTRUCTOR
        or (owner != TRIAL and name in trials[0].takes)
        or settings.met.get(name, set()) - {owner, *inside}
        for name, owner in owners.items()
    ):
        return _loaded(_with(script, settings.params, owners=owners))
    if not chosen:
        raise InputError(f"There is no trial number {nth}.", fix=f"Give a number from 1 to {len(found)} after the @.")
    found = [attempt(it.activity, partial(checks.checked, it.trial)) for it in chosen]
    errors = [it.trial for it in found if not isinstance(it.trial, Trial)]
    for error in errors:
        # A value that one trial asks for, the others may well need too.
        if len(errors) == len(found) or (isinstance(error, UnknownError) and error.facts.cause.what != DRAW):
            raise error
    for name, owner in owners.items():
        if not any(_uses(script, trial, name) for trial in trials):
            raise checks.unused(trials[0], name, owner)
    loaded = {}
    for number, (each, labels) in enumerate(zip(found, labels_of(found), strict=True), 1):
        if isinstance(trial := each.trial, Trial):
            notes = [*trial.notes, *checks.notes_on_given(trial, owners), *_on_the_rest(found, errors)]
            given = {name: settings.given.get(name, value) for name, value in settings.params.items()}
            is_played = each.activity.site is not None or each.activity.drew
            one = Loaded(trial.model, notes, trial.stage.run.skipped, trial.brief, given, labels, is_played)
            loaded[f"{script.spec.target}@{number}"] = one
    return loaded


def _on_the_rest(found: list[Found], errors: list[TrueOddsError]) -> Iterator[str]:
    for error in errors[:1]:
        yield f"Another trial of the script cannot be taken{f' ({error.span})' if error.span else ''}: {error.cause}"
    for loop in (it for it in found[0].activity.around if it.is_cut_short):
        name = getattr(getattr(loop.node, "target", None), "id", "")
        values = sweep_text(loop.items) if name and isinstance(loop.items, range | list | tuple) else None
        advice = f" For all of them, add {name}={values}" if values else ""
        yield f"These are the first settings of the loop at line {loop.node.lineno}.{advice}"


def _uses(script: Script, trial: Trial, name: str) -> bool:
    """A value may count only by way of others. It does if the trial would be left with an unknown in its place."""
    settings = script.plan.settings
    is_read = any(slot.name == name for slot in trial.footprint.reads)
    if is_read or name in trial.takes or type(settings.params[name]) is Unknown:
        return True
    if name not in settings.met:
        return False
    cause = Cause(name, Span(script.spec.path, 1))
    try:
        found = _found(_with(script, {**settings.params, name: Unknown(Facts(cause))}, owners=settings.owners))
    except TrueOddsError:
        return True
    if len(found) != 1 or not isinstance(other := found[0].trial, Trial) or other.target != trial.target:
        return True
    return any(facts(it).cause is cause for it in checks.unknowns_of(other))


def _typed(script: Script, target: str, asked: Sequence[str] = ()) -> str:
    plan = script.plan
    words = [
        script.spec.naming(target),
        *(f"{name}={shlex.quote(str(value))}" for name, value in plan.settings.params.items()),
        *asked,
    ]
    words += [f"--{script.calls}"] * bool(script.calls) + [f"--answer {shlex.quote(it)}" for it in plan.answers]
    return " ".join(["trueodds odds", *words, *(["--", *map(shlex.quote, plan.argv)] if plan.argv else [])])


def _needed(script: Script, depth: int = 0, before: Facts | None = None) -> list[str] | None:
    """The NAME=VALUE words with which the script loads, as tried with a value of the right kind. None if none do."""
    brief = script if "@" in script.spec.target else replace(script, plan=replace(script.plan, most_settings=2))
    try:
        first, *_ = _every(brief).values()
    except UnknownError as error:
        is_same = before and (before.name, before.cause.span) == (error.facts.name, error.facts.cause.span)
        # Nobody wants to type a deck, on top of what else is asked.
        is_hopeless = is_same or depth == _MOST_ASKED or (error.facts.cause.what == DRAW and (before or script.calls))
        return None if is_hopeless else _giving(script, error.facts, depth)
    except TrueOddsError as error:
        more = _needed(replace(script, calls="repeated"), depth) if carries_over(error) and not script.calls else None
        return None if more is None else [*more, "--repeated"]
    is_guess = any(it is _CHANCE for it in script.plan.settings.params.values())
    return None if is_guess and isinstance(rehearse(replace(first.model, calls="fresh")), TrueOddsError) else []


def _giving(script: Script, about: Facts, depth: int = 0) -> list[str] | None:
    params, cause = script.plan.settings.params, about.cause
    # With the variable that first takes what is typed, the script's own scaling still applies.
    names = [*cause.names, about.name] if cause.what in (PROMPT, ARGUMENTS) else [about.name, *cause.names]
    # A later value is larger, as a goal is than a stake.
    number = 2 + 3 * depth
    is_usable = about.like is not None and type(about.like) not in (int, str) and not is_own(type(about.like))
    may_be_chance = cause.what == PROMPT and type(about.like) is not int
    values = [*([about.like] if is_usable else [_CHANCE] * may_be_chance), number]
    for name in list(dict.fromkeys(name for name in names if name.isidentifier() and name not in params))[:4]:
        # A menu goes on only with one of the answers that it knows.
        options = examples_in(script.tree, name, {}) if cause.what == PROMPT else []
        answer = options[0] if len(options) > 1 and all(type(it) is str for it in options) else None
        for value in [answer] if answer else [*values, *(it for it in options[:1] if type(it) is int)]:
            if (more := _needed(_with(script, {**params, name: value}), depth + 1, about)) is not None:
                return [f"{name}={shlex.quote(answer) if answer else sweep_text(cause.values) or 'VALUE'}", *more]
    return None


def _command(script: Script, target: str) -> str | None:
    other = _with(replace(script, spec=script.spec._replace(target=target)), script.plan.settings.params)
    return None if (asked := _needed(other)) is None else _typed(script, target, asked)


def _asking(script: Script, error: UnknownError) -> UnknownError:
    cause = error.facts.cause
    lines = [cause.fix] * bool(cause.fix)
    if cause.what != ORDER and not cause.cure and (asked := _giving(script, error.facts)):
        lines.append(f"Give {'them' if asked[1:] else 'it'}: {_typed(script, script.spec.target, asked)}")
    if cause.what == DRAW:
        fresh = None if script.calls else _command(replace(script, calls="fresh"), script.spec.target)
        moving = "If it is to be drawn anew in each trial, move that line into the trial."
        lines.insert(0, f"For the first pass, with that draw made anew: {fresh}") if fresh else lines.append(moving)
    elif cause.what == ARGUMENTS:
        lines.append("The script's own command line goes at the end of ours, after --")
    elif cause.what == PROMPT:
        lines.append("To answer its prompts in turn, add --answer TEXT for each.")
    error.fix, error.span = "\n  ".join(lines) or error.fix, cause.span
    return error
