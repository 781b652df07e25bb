"""Brings a script up to the start of one of its loops, so that one pass can be the trial."""

from __future__ import annotations

import ast
import copy
from collections.abc import Collection

from trueodds.errors import ModelError
from trueodds.scripts import syntax
from trueodds.scripts.analysis.definitions import frame
from trueodds.scripts.analysis.script import Script, top_level
from trueodds.scripts.analysis.selection import Needs
from trueodds.scripts.analysis.things import Scope, Thing
from trueodds.scripts.sources import Project
from trueodds.scripts.trials.arguments import Arguments, as_passed, holder
from trueodds.scripts.trials.passes import one_pass
from trueodds.scripts.trials.places import LoopPlace
from trueodds.scripts.trials.sweeps import sweeps_around
from trueodds.scripts.trials.trial import Trial


def loop_trial(project: Project, place: LoopPlace, given: Collection[str]) -> Trial:
    function = place.function
    if function is None:
        script = Script(project, [])
        _lead_up(script, list(top_level(project.main.tree.body)), place, script.scope)
        made = one_pass(script, place.loop, script.scope, given)
        return Trial(
            script,
            Needs(made.effects),
            made.definitions,
            made.opening,
            notes=[made.note(place.line)],
            parts=[*place.within, place.statement],
            sweeps=sweeps_around(Arguments(script), place),
        )
    script = Script(project)
    thing = _thing_of(script, function)
    uses, arguments = script.uses([function]), Arguments(script)
    script.rewind(min(uses, default=len(script.steps)))
    own, inner_from = script.effects_of_calling({thing}).called, len(script.steps)
    scope = frame(thing)
    scope.lasting = True
    notes = _bind_parameters(arguments, function, scope, given)
    _lead_up(script, function.body, place, scope)
    made = one_pass(script, place.loop, scope, given)
    needs = Needs(made.effects, uses, own, inner_from)
    return Trial(
        script,
        needs,
        made.definitions,
        made.opening,
        inner=scope,
        notes=[made.note(place.line)],
        argument_notes=notes,
        sweeps=sweeps_around(arguments, place),
    )


def _thing_of(script: Script, function: ast.FunctionDef) -> Thing:
    for thing in script.things:
        if thing.node is function and thing.scope and (thing.scope.parent is None or thing.scope.is_class):
            return thing
    raise ModelError(
        f"The loop is in {function.name}(), which is defined within another function.",
        span=script.project.main.span(function),
        fix="Move the body of the loop into a function of its own that returns the outcome, and name that.",
    )


def _bind_parameters(
    arguments: Arguments, function: ast.FunctionDef, scope: Scope, given: Collection[str]
) -> dict[str, str]:
    """Sets each parameter as the script's own call does, and gives what to say of those that turn out to matter."""
    script, notes = arguments.script, {}
    is_called = bool(arguments.sites(function))
    starred = [arg.arg for arg in (function.args.vararg, function.args.kwarg) if arg]
    for name in (*syntax.parameters(function), *starred):
        value = arguments.passed(function, name) if is_called else syntax.defaults(function).get(name)
        if value is None or name in given:
            unknown = syntax.written(f"{name} = None", function)
            what = f"the call of {function.name}(), which does not fix it"
            script.add_unknown(unknown, scope, script.effects([unknown], scope), what)
        else:
            arguments.supply(name, value, function)
            script.add(syntax.written(f"{name} = {holder(name)}", function), scope)
            notes[name] = as_passed(name, value) if is_called else ""
    return notes


def _lead_up(script: Script, body: list[ast.stmt], place: LoopPlace, scope: Scope) -> None:
    """Adds the statements that run before the loop, from `body` and from each block around the loop."""
    blocks = [body]
    for around in (*place.within, place.statement):
        for block in blocks:
            for statement in block[: block.index(around)] if around in block else ():
                script.add(statement, scope)
        if around is not place.statement:
            header = _header(around)
            varying = around if isinstance(around, syntax.Loop) else header
            what = "an outer loop, which changes it" if varying is around else "a block around the loop"
            script.add_unknown(header, scope, script.effects([varying], scope), what)
        blocks = list(syntax.blocks(around))
    header = _header(place.loop)
    script.add_unknown(header, scope, script.effects([header], scope), "the loop itself, and differs from pass to pass")


def _header(statement: ast.stmt) -> ast.stmt:
    header = copy.deepcopy(statement)
    header.end_col_offset = 0
    for block in syntax.blocks(header):
        block.clear()
    return header
