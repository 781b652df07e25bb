"""Takes each trial that a script has, with the values that were given, and checks it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import field, replace
from functools import partial
from typing import Any

from trueodds.errors import InputError, Span, TrueOddsError
from trueodds.model import Model
from trueodds.quick_classes import dataclass
from trueodds.scripts import checks
from trueodds.scripts.running.causes import can_be_cured
from trueodds.scripts.running.script import Script
from trueodds.scripts.running.settings import CONSTRUCTOR, TRIAL, Settings
from trueodds.scripts.trials.naming import named
from trueodds.scripts.trials.picking import pick
from trueodds.scripts.trials.several import labels_of, sweep_text, without_repeats
from trueodds.scripts.trials.trial import Found, Trial, attempt
from trueodds.scripts.unknown import DRAW, Cause, Facts, Unknown, UnknownError, facts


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


def with_params(script: Script, params: Mapping[str, Any], **changes: Any) -> Script:
    return replace(script, plan=replace(script.plan, settings=Settings(script.project.main, params, **changes)))


def every_trial(script: Script) -> dict[str, Loaded]:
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
        return _loaded(with_params(script, settings.params, owners=owners))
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
        found = _found(with_params(script, {**settings.params, name: Unknown(Facts(cause))}, owners=settings.owners))
    except TrueOddsError:
        return True
    if len(found) != 1 or not isinstance(other := found[0].trial, Trial) or other.target != trial.target:
        return True
    return any(facts(it).cause is cause for it in checks.unknowns_of(other))
