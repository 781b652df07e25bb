"""The check for drawn constants in a module that Python has already run."""

from __future__ import annotations

import ast
import inspect
import os
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from trueodds.errors import ModelError, TrueOddsError
from trueodds.scripts import syntax
from trueodds.scripts.analysis import known
from trueodds.scripts.analysis.script import Script, top_level
from trueodds.scripts.analysis.selection import Needs, Unknown, select
from trueodds.scripts.analysis.things import Effects, Kind, Scope, Thing, Variable, reachable
from trueodds.scripts.running import MODULE_PREFIX
from trueodds.scripts.sources import Project


def refuse_drawn_constants(function: Callable[..., Any], given: Iterable[str] = ()) -> None:
    """Refuses a function that reads a module-level value which was drawn, or taken in a set's order.

    `given` are the parameters whose defaults do not matter.
    """
    function = inspect.unwrap(function)
    code, namespace = getattr(function, "__code__", None), getattr(function, "__globals__", {})
    module = str(namespace.get("__name__"))
    if code is None or module.startswith((MODULE_PREFIX, "trueodds.")) or not os.path.isfile(code.co_filename):
        return
    line, changed = _running_line(namespace), os.path.getmtime(code.co_filename)
    script = _script(code.co_filename, changed, line, module == "__main__")
    if script and (unknown := _drawn(code, frozenset(given), script)):
        names = " and ".join(variable.name for variable in unknown.variables)
        cause = "a draw made as the file loaded"
        fix = f"Make {names} a parameter of the model and give it a value, or draw it within the model."
        if unknown.outside and unknown.outside.what == known.ORDER:
            cause, fix = known.ORDER, known.SORT_IT
        elif unknown.outside and unknown.outside.what == known.HASH:
            cause = known.HASH
        raise ModelError(
            f"{code.co_name}() uses {names}, which depends on {cause}, and so is no constant.",
            span=unknown.step.span,
            fix=fix,
        )


def _varies(effects: Effects) -> bool:
    return bool(effects.draws) or (effects.outside is not None and effects.outside.what in (known.ORDER, known.HASH))


def _running_line(namespace: dict[str, Any]) -> int | None:
    """Where the module has got to, if it is still running."""
    frame: FrameType | None = sys._getframe()
    while frame and not (frame.f_globals is namespace and frame.f_code.co_name == "<module>"):
        frame = frame.f_back
    return frame.f_lineno if frame else None


@lru_cache(maxsize=16)
def _script(path: str, changed: float, line: int | None, as_main: bool) -> Script | None:
    """The file's steps up to the one that is running, unless none of them varies. `changed` tells versions apart."""
    try:
        project = Project(path)
        begun = [one for one in top_level(project.main.tree.body, as_main=as_main) if not line or one.lineno <= line]
        script = Script(project, begun)
    except TrueOddsError:
        return None
    return script if any(_varies(step.effects) for step in script.steps) else None


@lru_cache(maxsize=256)
def _drawn(code: CodeType, given: frozenset[str], script: Script) -> Unknown | None:
    nodes = [node for node in ast.walk(script.project.main.tree) if _is_source_of(node, code)]
    around = Scope(script.project.main, script.scope, set(code.co_freevars))
    things = {Thing(Kind.FUNCTION, len(script.steps), node=node, scope=around) for node in nodes}
    effects = script.effects_of_calling(things)
    for step in script.steps:
        if isinstance(step.node, ast.FunctionDef) and step.node in nodes:
            for name, default in syntax.defaults(step.node).items():
                if name not in given:
                    found = script.effects([ast.Expr(default)], script.scope)
                    if _varies(found):
                        return Unknown([Variable(around, name)], step, found.outside)
                    effects.reads.update(found.reads)
                    effects.consults.update(found.consults)
    for unknown in select(script, Needs(effects), ()).unknowns:
        done = unknown.step.effects
        held = reachable(thing for variable in unknown.variables for thing in variable.scope.values[variable.name])
        doers = [*map(done.binds.get, unknown.variables), *map(done.changes.get, held)]
        # What the model itself changed in earlier calls is state, which is the compiler's concern.
        if _varies(done) and any(who and who - effects.called for who in doers):
            return unknown
    return None


def _is_source_of(node: ast.AST, code: CodeType) -> bool:
    if not isinstance(node, syntax.Function) or getattr(node, "name", "<lambda>") != code.co_name:
        return False
    return code.co_firstlineno in (node.lineno, *(mark.lineno for mark in getattr(node, "decorator_list", ())))
