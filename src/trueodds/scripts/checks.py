"""What a trial has to pass before it is handed over, and what has to be said with it."""

from __future__ import annotations

import ast
import inspect
import random
from collections.abc import Iterator, Mapping
from contextlib import suppress

from trueodds.errors import InputError, ModelError, TrueOddsError, nearest_names
from trueodds.program.heap import reachable
from trueodds.program.ideal import SHARE_ONE, TWINS, twin_among
from trueodds.scripts import known, syntax
from trueodds.scripts.running.causes import can_be_cured
from trueodds.scripts.running.settings import CONSTRUCTOR, TRIAL, Owner
from trueodds.scripts.slots import is_own
from trueodds.scripts.trials.trial import Trial, rehearse
from trueodds.scripts.unknown import Skip, Unknown, UnknownError, facts


def unknowns_of(trial: Trial) -> list[Unknown]:
    held = reachable([*trial.footprint.reads.values(), *trial.footprint.unknowns.values()])
    return [it for it in held.values() if type(it) is Unknown]


def checked(trial: Trial | TrueOddsError) -> Trial:
    if not isinstance(trial, Trial):
        raise trial
    found, run = trial.footprint, trial.stage.run
    for unknown in found.unknowns.values():
        if can_be_cured(cause := facts(unknown).cause) and cause.cure not in known.SHOWING:
            raise Skip(facts(unknown)).error
    for node in (node for function in found.called for node in ast.walk(function)):
        if any(
            run.project.find(run.project.main, it.lstrip("."), getattr(node, "level", 0))
            for it in syntax.imported(node)
        ):
            raise ModelError(
                "This imports a file of yours from within a function, where it cannot be followed.",
                span=run.project.main.span(node),
                fix="Move the import to the top of the file.",
            )
    if twin_among([run.generator if it is random.random.__self__ else it for it in found.generators.values()]):  # type: ignore[attr-defined]
        raise ModelError(
            TWINS, span=run.values.last_seeding or run.project.main.span(run.project.main.tree), fix=SHARE_ONE
        )
    played = rehearse(trial.brief) if unknowns_of(trial) else []
    if isinstance(played, UnknownError):
        raise played
    for part in reachable(played).values() if isinstance(played, list) else ():
        if type(part) is Unknown:
            raise Skip(facts(part)).error
    return trial


def owners_of(trial: Trial, *, is_picked: bool) -> dict[str, Owner]:
    """Each given name is that of the nearest variable that has it, unless the script asks for it and hands it on."""
    run, settings = trial.stage.run, trial.stage.settings
    calls = [site for it in run.scene.stack[::-1] if it.site for site in (it.site, *it.site.functions)]
    functions = [site.node for site in calls if isinstance(site.node, ast.FunctionDef)]
    taken = {
        name for kind in run.values.constructed for name in _parameters(kind) if len(run.values.constructed[kind]) == 1
    }
    found: dict[str, Owner] = {}
    for name in settings.params:
        asker, line = settings.asked.get(name, (None, 0))
        is_inside = any(it.lineno <= line <= it.end_lineno for it in trial.footprint.called)
        nearest: list[Owner] = [asker] if asker and is_picked and not is_inside else []
        nearest += [TRIAL] * (name in trial.takes)
        nearest += [
            node.lineno
            for node in functions
            if name in syntax.local_names(node)
            and (node not in trial.footprint.called or trial.stage.slot(name).home is not trial.stage.namespace)
        ]
        nearest += [settings.main.path] * settings.is_set_at_top_level(name)
        nearest += ["" for source, module in run.modules.items() if name in vars(module)]
        nearest += [CONSTRUCTOR] * (name in taken)
        found[name] = next(iter(nearest), TRIAL)
    return found


def _parameters(kind: type) -> Mapping[str, object]:
    with suppress(ValueError):
        return inspect.signature(kind).parameters
    return {}


def unused(trial: Trial, name: str, owner: Owner) -> InputError:
    """A value that would change nothing is a mistake."""
    reads = {slot.name: value for slot, value in trial.footprint.reads.items()}
    code = {key for key, it in reads.items() if callable(it) or inspect.ismodule(it) or is_own(type(it))}
    settable = sorted(
        {*inspect.signature(trial.brief.function).parameters, *(key for key in reads.keys() - code if key[0] != "_")}
    )
    if any(name in syntax.local_names(node) for node in trial.footprint.called if isinstance(node, syntax.Function)):
        return InputError(
            f"{name} is set within the trial, where it cannot be changed from outside.",
            fix="Have it start from a constant at the top of the file. "
            f"These can be set: {', '.join(settable) or 'none'}.",
        )
    if owner != TRIAL:
        return InputError(f"The model does not use {name}.", fix=f"It uses: {', '.join(settable) or 'no settings'}.")
    return InputError(f"The model has no parameter or constant {name!r}.", fix=nearest_names(name, settable))


def notes_on_given(trial: Trial, owners: Mapping[str, Owner]) -> Iterator[str]:
    tree, begun = trial.stage.settings.main.tree, trial.stage.run.steps.begun
    for name, owner in owners.items():
        if any(slot.name == name for slot in trial.footprint.sets if slot.home is not None) and name not in trial.takes:
            yield f"The trial sets {name} itself, so the value given is only how it starts."
        holders = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.lineno == owner]
        is_read = False
        for line in holders[0].body if holders else syntax.top_level(tree.body) if owner != TRIAL else ():
            is_read |= name in syntax.read_names(line) and not isinstance(line, syntax.Definition)
            is_assignment = isinstance(line, ast.Assign | ast.AugAssign) and line in begun
            if is_assignment and (is_read or _scales_an_answer(line)) and name in syntax.bound_names([line]):
                yield f"{name} is just as given: line {line.lineno} does not get to change it."


def _scales_an_answer(line: ast.stmt) -> bool:
    sums = (it for it in ast.walk(line) if isinstance(it, ast.BinOp))
    return any(syntax.last_name(part) in ("input", "argv") for it in sums for part in ast.walk(it))
