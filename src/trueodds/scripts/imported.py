"""The check for drawn constants in a module that Python has already run."""

from __future__ import annotations

import ast
import inspect
import os
import sys
from collections.abc import Callable
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from trueodds.errors import ModelError, TrueOddsError
from trueodds.scripts import known, syntax
from trueodds.scripts.refusals import cause_of, names_of
from trueodds.scripts.running import MODULE_PREFIX
from trueodds.scripts.script import Script
from trueodds.scripts.selection import Needs, Unknown, select
from trueodds.scripts.sources import Project
from trueodds.scripts.things import Kind, Scope, Thing


def refuse_drawn_constants(function: Callable[..., Any]) -> None:
    """Refuses a function that reads a module-level value which was drawn while its file loaded."""
    function = inspect.unwrap(function)
    code, namespace = getattr(function, "__code__", None), getattr(function, "__globals__", {})
    module = str(namespace.get("__name__"))
    if code is None or module.startswith((MODULE_PREFIX, "trueodds.")) or not os.path.isfile(code.co_filename):
        return
    line, changed = _running_line(namespace), os.path.getmtime(code.co_filename)
    if unknown := _drawn(code, code.co_filename, changed, line, module == "__main__"):
        raise ModelError(
            cause_of(unknown),
            span=unknown.step.span,
            fix=f"Make {' and '.join(names_of([unknown]))} a parameter of the model and give it a value, "
            "or draw it within the model.",
        )


def _running_line(namespace: dict[str, Any]) -> int | None:
    """Where the module has got to, if it is still running."""
    frame: FrameType | None = sys._getframe()
    while frame and not (frame.f_globals is namespace and frame.f_code.co_name == "<module>"):
        frame = frame.f_back
    return frame.f_lineno if frame else None


@lru_cache(maxsize=16)
def _script(path: str, changed: float, line: int | None, as_main: bool) -> Script | None:
    """The file's steps, unless none of them draws. `changed` tells its versions apart."""
    try:
        script = Script(Project(path), before_line=line, as_main=as_main)
    except TrueOddsError:
        return None
    return script if any(step.effects.draws for step in script.steps) else None


@lru_cache(maxsize=256)
def _drawn(code: CodeType, path: str, changed: float, line: int | None, as_main: bool) -> Unknown | None:
    script = _script(path, changed, line, as_main)
    if script is None:
        return None
    nodes = [node for node in ast.walk(script.project.main.tree) if _is_source_of(node, code)]
    around = Scope(script.project.main, script.scope, set(code.co_freevars))
    things = {Thing(Kind.FUNCTION, len(script.steps), node=node, scope=around) for node in nodes}
    effects = script.effects_of_calling(things)
    # What the model itself changes in earlier calls is state, which is the compiler's concern.
    uses = script.uses(nodes)
    for unknown in select(script, Needs(effects), ()).unknowns:
        is_drawn = unknown.outside is not None and unknown.outside.what == known.DRAW
        is_own = unknown.step.index in uses and not any(
            None in unknown.step.effects.binds.get(one, ()) for one in unknown.variables
        )
        if is_drawn and unknown.variables and not is_own:
            return unknown
    return None


def _is_source_of(node: ast.AST, code: CodeType) -> bool:
    if not isinstance(node, syntax.Function) or getattr(node, "name", "<lambda>") != code.co_name:
        return False
    return code.co_firstlineno in (node.lineno, *(mark.lineno for mark in getattr(node, "decorator_list", ())))
