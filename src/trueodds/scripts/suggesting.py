"""Finds the commands to offer with a refusal. Each has been seen to load."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import replace

from trueodds.errors import TrueOddsError
from trueodds.scripts.running.script import Script
from trueodds.scripts.slots import is_own
from trueodds.scripts.taking import every_trial, with_params
from trueodds.scripts.trials.several import sweep_text
from trueodds.scripts.trials.trial import carries_over, rehearse
from trueodds.scripts.unknown import ARGUMENTS, DRAW, ORDER, PROMPT, Facts, UnknownError
from trueodds.typed.uses import examples_in

_MOST_ASKED = 8
#: A value of no known kind may be a chance, and one of over 1 would hide what is needed on a miss.
_CHANCE = 0.5


def command_text(script: Script, target: str, asked: Sequence[str] = ()) -> str:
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
        first, *_ = every_trial(brief).values()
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
            if (more := _needed(with_params(script, {**params, name: value}), depth + 1, about)) is not None:
                return [f"{name}={shlex.quote(answer) if answer else sweep_text(cause.values) or 'VALUE'}", *more]
    return None


def checked_command(script: Script, target: str) -> str | None:
    other = with_params(replace(script, spec=script.spec._replace(target=target)), script.plan.settings.params)
    return None if (asked := _needed(other)) is None else command_text(script, target, asked)


def asking(script: Script, error: UnknownError) -> UnknownError:
    cause = error.facts.cause
    lines = [cause.fix] * bool(cause.fix)
    if cause.what != ORDER and not cause.cure and (asked := _giving(script, error.facts)):
        lines.append(f"Give {'them' if asked[1:] else 'it'}: {command_text(script, script.spec.target, asked)}")
    if cause.what == DRAW:
        fresh = None if script.calls else checked_command(replace(script, calls="fresh"), script.spec.target)
        moving = "If it is to be drawn anew in each trial, move that line into the trial."
        lines = [f"For the first pass, with that draw made anew: {fresh}", *lines] if fresh else [*lines, moving]
    elif cause.what == ARGUMENTS:
        lines.append("The script's own command line goes at the end of ours, after --")
    elif cause.what == PROMPT:
        lines.append("To answer its prompts in turn, add --answer TEXT for each.")
    error.fix, error.span = "\n  ".join(lines) or error.fix, cause.span
    return error
