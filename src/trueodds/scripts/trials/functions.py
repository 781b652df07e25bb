"""A function or a method as the trial."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from keyword import iskeyword
from typing import Any

from trueodds.errors import InputError, ModelError, nearest_names
from trueodds.scripts import syntax
from trueodds.scripts.analysis.script import Script
from trueodds.scripts.analysis.selection import Needs
from trueodds.scripts.analysis.things import CALLEE, Kind, Thing, Things, ancestors, class_members, parts_of, reachable
from trueodds.scripts.spec import Spec
from trueodds.scripts.trials.arguments import Arguments, as_passed, holder
from trueodds.scripts.trials.candidates import loops_within
from trueodds.scripts.trials.procedures import Procedure, is_procedure
from trueodds.scripts.trials.trial import Namespace, Trial
from trueodds.scripts.trials.wrappers import Wrapper


def function_trial(
    script: Script, spec: Spec, given: Collection[str], *, keep_object: bool, by_variables: bool = False
) -> Trial:
    """`by_variables` takes the variables of a function that returns nothing as its outcome."""
    path = spec.target.split(".")
    holders, callees = _look_up(script, spec)
    functions = [thing.node for thing in callees | parts_of(callees, CALLEE) if isinstance(thing.node, ast.FunctionDef)]
    procedure = None
    if functions and not any(map(syntax.gives_a_value, functions)):
        if not (by_variables and is_procedure(script, functions[0])):
            raise _no_outcome(script, spec, functions[0])
        procedure = Procedure(script, functions[0])
    definition = _definition(callees, path[-1])
    needs_no_object = syntax.decorators(definition) & {"staticmethod", "classmethod"}
    kind = None if needs_no_object else next((thing for thing in holders if thing.kind is Kind.CLASS), None)
    arguments = Arguments(script)
    uses = script.uses([definition] if definition else (thing.node for thing in reachable(callees) if thing.node))
    script.rewind(min(uses, default=len(script.steps)))

    is_bound = kind is not None or any(thing.kind is Kind.METHOD for thing in callees)
    takers = dict.fromkeys(syntax.parameters(definition)[is_bound:], definition) if definition else {}
    openers = [thing.node for thing in class_members([kind] if kind else [], "__init__")]
    for opener in openers:
        if isinstance(opener, ast.FunctionDef):
            takers |= dict.fromkeys(syntax.parameters(opener)[1:], opener)
    passed, notes = _passed(arguments, {name: taker for name, taker in takers.items() if name not in given})
    parameters = [*takers, *(_fields(kind) if kind and not openers else ())]
    parameters += procedure.asked if procedure else []
    defined = [
        step for step in script.binders(script.scope.variable(path[0])) if isinstance(step.node, syntax.Definition)
    ]
    if defined[1:]:
        notes.append(f"{path[0]} is defined more than once: this is the one at line {defined[-1].span.line}.")
    if kind and not keep_object:
        notes.append(f"Each trial makes a new {path[-2]}. For the long run of one {path[-2]}, add --repeated.")

    at = definition or ast.Pass(lineno=1)
    call = Wrapper(path, at, constructs=kind is not None, keeps_object=keep_object)
    effects = script.effects([call.stand_in(passed)], script.scope)
    for name, expression in passed.items():
        step = script.binders(variable := script.scope.variable(holder(name)))[-1]
        if step.effects.draws or not reachable(effects.reads[variable]).isdisjoint(effects.changes):
            # Whether such an argument is shared between calls decides the odds, so it is passed as the script does.
            is_as_written = arguments.is_as_written(expression) and syntax.read_names(expression).isdisjoint(parameters)
            call.fixed[name] = expression if is_as_written else syntax.named(variable.name, at)
    effects = script.effects([call.stand_in(passed)], script.scope)

    def made(namespace: Namespace) -> list[Callable[..., Any]]:
        paths = [[name] for name in procedure.define(namespace)] if procedure else [path]
        return [replace(call, path=one).function(spec.path, namespace) for one in paths]

    return Trial(
        script,
        Needs(effects, uses, effects.called),
        made,
        parameters=parameters,
        takes_any_name=definition is None or definition.args.kwarg is not None,
        supplied=[name for name in passed if name not in call.fixed],
        notes=[procedure.note, *notes] if procedure else notes,
    )


def _passed(arguments: Arguments, takers: Mapping[str, ast.FunctionDef]) -> tuple[dict[str, ast.expr], list[str]]:
    """The script's own arguments for the parameters that have no default, and what to say about its calls."""
    found: dict[str, ast.expr] = {}
    notes = []
    for name, function in takers.items():
        passed, default = arguments.passed(function, name), syntax.defaults(function).get(name)
        if default is None and not any(name in syntax.read_names(line) for line in function.body):
            found[name] = ast.copy_location(ast.Constant(None), function)
            arguments.supply(name, found[name], function)
        elif passed and default is None:
            arguments.supply(name, passed, function)
            found[name] = passed
            notes.append(as_passed(name, passed))
        elif passed and default and ast.dump(passed) != ast.dump(default):
            notes.append(f"{name} has its default, {ast.unparse(default)}; the script passes {ast.unparse(passed)}.")
    return found, notes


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
    if is_procedure(script, function):
        fix += f"\n  Or take its variables as the outcome: trueodds odds {spec.naming(function.lineno)}"
    for line in loops_within(script, [function]):
        fix += f"\n  Or take one pass of its loop as the trial: trueodds odds {spec.naming(line)}"
    return ModelError(
        f"{spec.target}() only ever returns None, so it has no outcome.",
        span=script.project.main.span(function),
        fix=fix,
    )
