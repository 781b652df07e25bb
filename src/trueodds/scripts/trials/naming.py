"""The trials that a target names: a function, a method, the line of a loop or of a `def`, or the whole file."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from types import MethodType
from typing import Any

from trueodds.errors import InputError, ModelError, TrueOddsError
from trueodds.scripts import syntax
from trueodds.scripts.running.plan import Activity, frozen
from trueodds.scripts.running.run import Run
from trueodds.scripts.running.script import Script
from trueodds.scripts.spec import WHOLE
from trueodds.scripts.trials.functions import Call, look_up, node_of
from trueodds.scripts.trials.games import first_pass, game
from trueodds.scripts.trials.passes import Pass
from trueodds.scripts.trials.stage import Stage
from trueodds.scripts.trials.trial import Found, OtherTargetsError, Trial, attempt, carries_over, needs_a_draw, rehearse
from trueodds.scripts.unknown import Cause, Facts, Skip

Visit = tuple[Run, Activity]


def named(script: Script) -> list[Found]:
    target, path = script.spec.target, script.spec.path
    if target == WHOLE:
        if not (survey := script.surveys()[0]).root.draws:
            raise InputError(f"The top level of {path} draws nothing.", fix="Name a function: file.py:function.")
        return [played_once(script, survey, survey.root)]
    if not target.isdecimal():
        return _by_name(script)
    starting = [node for node in ast.walk(script.tree) if getattr(node, "lineno", 0) == int(target)]
    inside = [part for node in starting if not any(syntax.blocks(node)) for part in ast.walk(node)]
    if loop := next(filter(syntax.as_loop, (*starting, *inside)), None):
        return _of_loop(script, loop)
    for function in (node for node in starting if isinstance(node, ast.FunctionDef)):
        if gives_outcome(function):
            return calls_of(script, function, is_picked=False)
        return [played_once(script, *_visits(script, function)[0])]
    raise OtherTargetsError(
        f"No loop starts at line {target} of {path}.", _loops(script, script.tree), "Name a function."
    )


def gives_outcome(function: ast.FunctionDef) -> bool:
    """`main` may end in `return 0`."""
    values = [node.value for node in syntax.walk(function.body) if isinstance(node, ast.Return)]
    is_status = function.name == "main" and all(isinstance(value, ast.Constant | None) for value in values)
    return syntax.gives_a_value(function) and not is_status


def averages(code: ast.AST) -> bool:
    """Whether it has a loop, and divides."""
    divides = any(isinstance(it, ast.Div) or syntax.last_name(it) in ("mean", "fmean") for it in ast.walk(code))
    return divides and any(map(syntax.as_loop, ast.walk(code)))


def _loops(script: Script, code: ast.AST) -> dict[str, str]:
    """The outermost ones, as targets."""
    loops = list(filter(syntax.as_loop, ast.walk(code)))
    outermost = [node for node in loops if not any(node is not it and node in ast.walk(it) for it in loops)]
    return {str(span.line): f"one pass of: {span.text}" for span in map(script.project.main.span, outermost)}


def _entry(script: Script, node: ast.AST | None) -> str:
    """The name of the function or the method that holds the node."""
    holders = [it for it in ast.walk(script.tree) if isinstance(it, syntax.Definition) and node in [*ast.walk(it)]]
    return ".".join(it.name for it in holders[: 2 if holders and isinstance(holders[0], ast.ClassDef) else 1])


def _visits(script: Script, node: ast.AST) -> list[Visit]:
    """The times that a loop or a function draws. If the script does not run it, we do."""
    for entry in dict.fromkeys(["", _entry(script, node)]):
        if found := [(run, it) for run in script.surveys(entry=entry) for it in run.root.within() if it.node is node]:
            return _distinct(found)
    fix = "Name a loop or a function that it runs, or write one trial as a function that returns its outcome."
    raise ModelError(
        "The script draws nothing here, or never comes here.", span=script.project.main.span(node), fix=fix
    )


def _distinct(visits: Iterable[Visit]) -> list[Visit]:
    kept: dict[str, Visit] = {}
    for visit in visits:
        kept.setdefault(repr(visit[1].view), visit)
    return list(kept.values())


def pass_of(script: Script, survey: Run, loop: Activity) -> Pass:
    statement = syntax.as_loop(loop.node, syntax.read_names(script.tree))
    assert statement is not None
    return Pass(Stage(script.up_to(survey, loop.start), loop.site), loop, statement)


def trial_of(script: Script, survey: Run, made: Pass, *, is_picked: bool) -> Trial:
    """With --fresh, a first pass that needs what was drawn before the loop takes in the lines that drew it."""
    trial, holder = made.trial(script.calls, is_picked=is_picked), made.activity.around[-1]
    if script.calls != "fresh" or not needs_a_draw(rehearse(trial.brief)):
        return trial
    for stop in reversed(holder.draws):
        if stop.site.node is not made.activity.node and made.activity.node in stop.site.onwards:
            longer = first_pass(Stage(script.up_to(survey, stop), stop.site), stop.site, made)
            if not needs_a_draw(rehearse(longer.brief)):
                return longer
    return trial


def _of_loop(script: Script, node: ast.AST) -> list[Found]:
    def make(survey: Run, loop: Activity) -> Trial:
        return trial_of(script, survey, pass_of(script, survey, loop), is_picked=False)

    return [attempt(loop, partial(make, run, loop)) for run, loop in _visits(script, node)]


def played_once(script: Script, survey: Run, activity: Activity) -> Found:
    stop, node = next(iter(activity.draws), None), activity.node
    # A call of itself would play on in variables that are not this call's.
    if stop is None or (node and node.name in syntax.read_names(ast.Module(node.body, []))):
        return Found(activity, _no_outcome(script, node, {}))
    return attempt(activity, lambda: game(Stage(script.up_to(survey, stop), stop.site), stop.site))


def _by_name(script: Script) -> list[Found]:
    name = script.spec.target.rpartition(".")[2]
    guesses = [node for node in ast.walk(script.tree) if isinstance(node, ast.FunctionDef) and node.name == name]
    surveys = script.surveys(watched=guesses)
    node = node_of(look_up(surveys[0].scene.namespace, script.spec)[1])
    if node and not syntax.gives_a_value(node):
        raise _no_outcome(script, node, {str(node.lineno): "its variables at the end"})
    known = surveys if not node or guesses == [node] else []
    (found,) = calls_of(script, node, is_picked=False, name=script.spec.target, surveys=known)
    if not node or not isinstance(found.trial, Trial):
        return [found]
    if sum(it.col_offset == 0 for it in guesses) > 1:
        found.trial.notes.append(f"{name} is defined more than once: this is the one at line {node.lineno}.")
    if averages(node) and carries_over(rehearse(found.trial.brief)):
        # One call cannot be taken by itself, but the passes that it averages may be.
        for loop in (it for it in _visits(script, node)[0][1].children if it.uses.averaged):
            return _of_loop(script, loop.node)
    return [found]


def calls_of(script: Script, node: Any, *, is_picked: bool, name: str = "", surveys: Iterable[Run] = ()) -> list[Found]:
    """A function that `is_picked` has a trial for each way in which the script calls it. A `name` is looked up."""
    runs = list(surveys) or script.surveys(watched=[node])
    survey = next((run for run in runs if run.steps.uses), runs[0])
    uses, visits = survey.steps.uses, _distinct((run, use) for run in runs for use in run.steps.uses if use.frame)
    if is_picked and len(uses) == 1:
        script = replace(script, calls=script.calls or "fresh")

    def make(run: Run, own: list[Activity]) -> Trial:
        notes = list(_on_changes(run, own))
        trial = call_at(script, run, node, own, name, is_picked=is_picked)
        return replace(trial, notes=[*trial.notes, *notes])

    if is_picked and visits[1:]:
        return [attempt(use, partial(make, run, [use])) for run, use in visits]
    return [attempt(uses[0] if uses else Activity(None), partial(make, survey, uses))]


def call_at(script: Script, survey: Run, node: Any, uses: list[Activity], name: str = "", *, is_picked: bool) -> Trial:
    """The trial sees the script as it stands at the first of its `uses`, or else at its end."""
    run = script.up_to(survey, uses[0].start) if uses else survey
    if name and name.partition(".")[0] not in run.scene.namespace:
        run, uses = survey, []
    stage, shown = Stage(run), name or _entry(script, node) or node.name
    holder, callee = (
        look_up(stage.namespace, script.spec._replace(target=name)) if name else _callee(stage, node, shown, uses)
    )
    call = Call(stage, holder, callee, [use for use in uses if use.frame], is_picked=is_picked)
    made = [
        it
        for kind, all_made in survey.values.constructed.items()
        if frozen(kind) == frozen(call.kind)
        for it in all_made
    ]
    first = run.values.constructed.get(call.kind or object, [{}])[0]
    agreed = {key: value for key, value in first.items() if all(frozen(it.get(key)) == frozen(value) for it in made)}
    trial = call.trial(shown, script.calls, agreed)
    if call.kind and made and not is_picked:
        own = [
            script.spec.naming(f"{key}.{callee.__name__}") for key, it in stage.namespace.items() if type(it) is holder
        ]
        advice = f" To use that one, name {own[0]}." if own else ""
        trial.notes.append(f"It is not the script's own {holder.__name__}, and has had nothing done to it.{advice}")
    return replace(trial, notes=[*[f"One trial is one call of {shown}()."] * is_picked, *trial.notes])


def _callee(stage: Stage, node: ast.FunctionDef, entry: str, uses: list[Activity]) -> tuple[Any, Any]:
    functions = [function for function, site in stage.run.steps.functions if site.node is node]
    if not functions:
        raise InputError("The script never defines that function.", fix="Name one that it defines.")
    owner, _, name = entry.rpartition(".")
    if name != node.name or not owner:
        bound = stage.namespace.get(node.name)
        return None, bound if callable(bound) and node_of(bound) is node else functions[-1]
    if not uses or syntax.decorators(node) & {"staticmethod", "classmethod"}:
        return stage.namespace[owner], getattr(stage.namespace[owner], name)
    return None, MethodType(functions[-1], stage.run.scene.variables[syntax.parameters(node)[0]])


def _on_changes(survey: Run, uses: list[Activity]) -> Iterator[str]:
    """A value that the script changes between calls is refused, and one that it changes after them is mentioned."""
    given = survey.plan.settings.params
    for use, name in ((later, name) for later in uses[1:] for name in later.view):
        is_changed = use.view[name] != uses[0].view.get(name) and (name[0] != "(" or not use.frame)
        if is_changed and name.strip("()") not in given:
            span, values = (use.caller or use.start.site).span, [it.view[name] for it in uses if it.frame]
            cause = Cause("which call it is: the script changes it as it uses the model", span, values=values)
            raise Skip(Facts(cause, name.strip("()"), values[0])).error
    for name, value in survey.steps.watched_view().items() if uses else ():
        if value != uses[0].view.get(name) and name not in given:
            yield f"The script changes {name} later: the answer is for how it stood before."


def _no_outcome(script: Script, function: ast.FunctionDef, targets: dict[str, str]) -> TrueOddsError:
    variables = ", ".join(name for name in syntax.bound_names(function.body) if name != "_")
    fix = "End it with a return of what you want the odds of." + f" Its variables are: {variables}." * bool(variables)
    cause = f"{function.name}() only ever returns None, so it has no outcome."
    return OtherTargetsError(cause, targets | _loops(script, function), fix, script.project.main.span(function))
