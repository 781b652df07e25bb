"""A function or a method as the trial."""

from __future__ import annotations

import ast
import dataclasses
import inspect
from collections.abc import Callable, Collection, Iterator
from functools import partial, reduce
from keyword import iskeyword
from types import FunctionType
from typing import Any

from trueodds.errors import InputError, ModelError, nearest_names
from trueodds.language.source import register
from trueodds.scripts import syntax
from trueodds.scripts.analysis.script import Script
from trueodds.scripts.analysis.selection import Needs
from trueodds.scripts.analysis.things import CALLEE, Kind, Thing, Things, ancestors, class_members, parts_of, reachable
from trueodds.scripts.spec import Spec
from trueodds.scripts.trials.arguments import Arguments, holder
from trueodds.scripts.trials.candidates import loops_within
from trueodds.scripts.trials.trial import Namespace, Trial


def function_trial(script: Script, spec: Spec, given: Collection[str], *, keep_object: bool) -> Trial:
    path = spec.target.split(".")
    holders, callees = _look_up(script, spec)
    functions = [thing.node for thing in callees | parts_of(callees, CALLEE) if isinstance(thing.node, ast.FunctionDef)]
    definition = _definition(callees, path[-1])
    if functions and not any(map(syntax.gives_a_value, functions)):
        raise _no_outcome(script, spec, functions[0])
    kind = next((thing for thing in holders if thing.kind is Kind.CLASS), None)
    if syntax.decorators(definition) & {"staticmethod", "classmethod"}:
        kind = None
    arguments = Arguments(script)
    uses = script.uses([definition] if definition else (thing.node for thing in reachable(callees) if thing.node))
    script.rewind(min(uses, default=len(script.steps)))

    # Each function whose parameters the user may set, with whether its first is the object.
    takers = [(definition, kind is not None or any(thing.kind is Kind.METHOD for thing in callees))]
    openers = class_members([kind] if kind else [], "__init__")
    takers += [(thing.node, True) for thing in openers if isinstance(thing.node, ast.FunctionDef)]
    parameters = _fields(kind) if kind and not openers else []
    supplied, notes = [], []
    for function, skips_first in takers:
        for name in syntax.parameters(function)[skips_first:] if function else ():
            assert function is not None
            parameters.append(name)
            passed = None if name in given else arguments.passed(function, name)
            default = syntax.defaults(function).get(name)
            if passed and default is None:
                arguments.supply(name, passed, syntax.written("pass", passed))
                supplied.append(name)
                notes.append(f"{name} is {ast.unparse(passed)}, as in the script's own call.")
            elif passed and default and ast.dump(passed) != ast.dump(default):
                notes.append(
                    f"{name} has its default, {ast.unparse(default)}; the script passes {ast.unparse(passed)}."
                )

    anything = f"*[{', '.join(map(holder, supplied))}]"
    call = f"{'.'.join(path[:-1])}({anything}).{path[-1]}({anything})" if kind else f"{spec.target}({anything})"
    effects = script.effects([syntax.written(call, definition or ast.Pass(lineno=1))], script.scope)
    if kind and not keep_object:
        notes.append(f"Each trial makes a new {path[-2]}. For the long run of one {path[-2]}, add --repeated.")
    at = kind.node if kind and isinstance(kind.node, ast.ClassDef) else definition
    build = partial(_build, path, spec.path, at or ast.Pass(lineno=1), kind is not None, keep_object)
    takes_any = definition is None or any(function and function.args.kwarg for function, _ in takers)
    return Trial(script, Needs(effects, uses, effects.called), build, (), parameters, takes_any, supplied, notes=notes)


def _look_up(script: Script, spec: Spec) -> tuple[Things, Things]:
    """The things before the last dot, and those that the whole name may be."""
    holders: Things = set()
    found: Things = set()
    if all(part.isidentifier() and not iskeyword(part) for part in spec.target.split(".")):
        expression = ast.parse(spec.target, mode="eval").body
        found = script.values(expression, script.scope)
        holders = script.values(expression.value, script.scope) if isinstance(expression, ast.Attribute) else set()
    if any(thing.kind is Kind.CLASS for thing in found):
        methods = [spec.naming(name) for name in _targets(script) if name.startswith(f"{spec.target}.")]
        raise InputError(
            f"{spec.target} is a class.", fix=f"Name one of its methods: {', '.join(methods) or 'it has none'}."
        )
    if not any(
        isinstance(thing.node, syntax.Function) for thing in reachable(found) if thing.kind is Kind.FUNCTION
    ) or any(thing.kind is Kind.CONTAINER or (thing.kind is Kind.METHOD and thing.name) for thing in found):
        names = list(_targets(script))
        methods = [name for name in names if name.endswith(f".{spec.target}")]
        fix = nearest_names(spec.target, methods or names) if names else f"Give {spec.path} alone, to look for a loop."
        raise InputError(f"{spec.path} has no function {spec.target!r}.", fix=fix)
    return holders, found


def _targets(script: Script) -> Iterator[str]:
    for name, things in script.scope.values.items():
        if any(thing.kind is Kind.FUNCTION for thing in things):
            yield name
        for kind in (thing for thing in things if thing.kind is Kind.CLASS):
            for method, members in kind.parts.items():
                if method[0].isalpha() and any(member.kind is Kind.FUNCTION for member in members):
                    yield f"{name}.{method}"


def _definition(callees: Things, name: str) -> ast.FunctionDef | None:
    """The `def` that the name stands for, beneath any decorators."""
    direct = [thing.node for thing in callees | parts_of(callees, CALLEE) if thing.kind is Kind.FUNCTION]
    nodes = [*direct, *(thing.node for thing in reachable(callees))]
    named = [node for node in nodes if isinstance(node, ast.FunctionDef) and node.name == name]
    if not named and len(direct) == 1 and isinstance(direct[0], ast.FunctionDef):
        return direct[0]
    return max(named, key=lambda node: node.lineno, default=None)


def _fields(kind: Thing) -> list[str]:
    """The parameters of a dataclass or a NamedTuple."""
    classes = [thing.node for thing in (kind, *ancestors(kind)) if isinstance(thing.node, ast.ClassDef)]
    return [ast.unparse(line.target) for node in classes for line in node.body if isinstance(line, ast.AnnAssign)]


def _no_outcome(script: Script, spec: Spec, function: ast.FunctionDef) -> ModelError:
    stored = [node for node in syntax.walk(function.body) if isinstance(getattr(node, "ctx", None), ast.Store)]
    names = [ast.unparse(node) for node in stored if isinstance(node, ast.Name | ast.Attribute)]
    variables = [name for name in dict.fromkeys(names) if name != "_"]
    fix = "End it with a return of what you want the odds of"
    fix += f". Its variables are: {', '.join(variables)}." if variables else "."
    for line in loops_within(script, function):
        fix += f"\n  Or take one pass of its loop as the trial: trueodds odds {spec.naming(line)}"
    return ModelError(
        f"{spec.target}() only ever returns None, so it has no outcome.",
        span=script.project.main.span(function),
        fix=fix,
    )


def _build(
    path: list[str], file: str, at: ast.stmt, constructs: bool, keep_object: bool, namespace: Namespace
) -> Callable[..., Any]:
    *owners, name = path
    owner = reduce(getattr, owners[1:], namespace[owners[0]]) if owners else None
    callee = getattr(owner, name) if owners else namespace[name]
    if isinstance(callee, FunctionType) and not constructs:
        return callee
    own = _named_parameters(callee)[constructs:]
    opening = _named_parameters(owner) if constructs else []
    target = f"{'.'.join(owners)}({_passing(opening)})" if constructs else ".".join(owners)
    call = f"{target}.{name}({_passing(own)})" if owners else f"{name}({_passing(own)})"
    if inspect.isgeneratorfunction(callee):
        body = [f"yield from {call}"]
    elif constructs and keep_object:
        namespace["__object"] = None
        keep = f"if __object is None: __object = {target}"
        body = ["global __object", keep, f"return __object.{name}({_passing(own)})"]
    else:
        body = [f"return {call}"]
    merged = {parameter.name: parameter for parameter in (*opening, *own)}
    signature = f"*, {', '.join(merged)}" if merged else ""
    node = syntax.written_function(name, signature, [syntax.written(line, at) for line in body], at)
    made: Namespace = {}
    exec(compile(ast.Module([node], []), file, "exec", dont_inherit=True), namespace, made)
    function: FunctionType = made[name]
    function.__kwdefaults__ = {key: one.default for key, one in merged.items() if one.default is not one.empty}
    function.__doc__ = callee.__doc__
    register(function, node)
    return function


def _named_parameters(callee: Any) -> list[inspect.Parameter]:
    made_anew = dataclasses.fields(callee) if dataclasses.is_dataclass(callee) else ()
    hidden = {field.name for field in made_anew if field.default_factory is not dataclasses.MISSING}
    try:
        found = inspect.signature(callee).parameters.values()
    except ValueError:
        return []
    return [one for one in found if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD) and one.name not in hidden]


def _passing(parameters: list[inspect.Parameter]) -> str:
    return ", ".join(one.name if one.kind is one.POSITIONAL_ONLY else f"{one.name}={one.name}" for one in parameters)
