"""From `file.py:target` to a model, or else to a refusal that says what to type."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from trueodds.errors import InputError, ModelError
from trueodds.scripts.plain_loops import make_loops_plain
from trueodds.scripts.running.instrumenting import Instrumented
from trueodds.scripts.running.plan import Plan
from trueodds.scripts.running.script import Calls, Script
from trueodds.scripts.running.settings import Settings
from trueodds.scripts.sources import Project, read
from trueodds.scripts.spec import parse
from trueodds.scripts.suggesting import asking, checked_command, command_text
from trueodds.scripts.taking import Loaded, every_trial
from trueodds.scripts.trials.trial import OtherTargetsError, carries_over
from trueodds.scripts.unknown import UnknownError

_MEANINGS: dict[Calls, str] = {"repeated": "the long run, which many passes average to", "fresh": "the first pass"}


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
        loaded = every_trial(script)
    except UnknownError as error:
        raise asking(script, error) from None
    except OtherTargetsError as error:
        commands = {checked_command(script, target): what for target, what in error.targets.items()}
        if lines := [f"{command}    # {what}" if what else command for command, what in commands.items() if command]:
            error.fix = "\n    ".join([f"{error.fix}\n  Or name one of these:" if error.fix else "Name it:", *lines])
        raise
    except ModelError as error:
        ways = {
            it: checked_command(replace(script, calls=it), parsed.target) for it in _MEANINGS if carries_over(error)
        }
        if lines := [f"{command}    # {_MEANINGS[it]}" for it, command in ways.items() if command]:
            error.fix = "\n    ".join(["Say which you mean:", *lines])
        raise
    if len(loaded) == 1:
        return loaded.popitem()[1]
    said = {target: ", ".join(f"{key} {it}" for key, it in one.labels.items()) for target, one in loaded.items()}
    lines = [f"{command_text(script, target)}    # {labels}" for target, labels in said.items()]
    several = SeveralTrialsError(f"{parsed.path} has {len(loaded)} trials.", fix="\n    ".join(["Name one:", *lines]))
    several.trials = list(loaded.values())
    raise several
