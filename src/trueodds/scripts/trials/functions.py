"""One call of a function or a method as the trial."""

from __future__ import annotations

import ast
import dataclasses
import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from keyword import iskeyword
from types import FunctionType, MethodType
from typing import Any

from trueodds.errors import InputError, ModelError, nearest_names
from trueodds.language.source import definition
from trueodds.model import Model
from trueodds.program.heap import reachable
from trueodds.scripts import syntax
from trueodds.scripts.footprints import footprint_of_calling
from trueodds.scripts.running.plan import Activity, frozen
from trueodds.scripts.slots import is_own
from trueodds.scripts.spec import Spec
from trueodds.scripts.trials.stage import Stage
from trueodds.scripts.trials.trial import Trial
from trueodds.scripts.unknown import DRAW, Skip, Unknown, example_of, facts
from trueodds.typed import ANYTHING, kind_of, parameter_kind
from trueodds.typed.guides import EMPTY, read_argument


def look_up(namespace: Mapping[str, Any], spec: Spec) -> tuple[Any, Any]:
    """What is before the last dot, and the function."""
    first, *rest = spec.target.split(".")
    holder, found = None, namespace.get(first)
    for name in rest:
        holder, found = found, None if iskeyword(name) else getattr(found, name, None)
    if type(found) is Unknown:
        raise Skip(dataclasses.replace(facts(found), name=first)).error
    names = list(targets(namespace))
    if isinstance(found, type):
        methods = [spec.naming(name) for name in names if name.startswith(f"{spec.target}.")]
        raise InputError(
            f"{spec.target} is a class.", fix=f"Name one of its methods: {', '.join(methods) or 'it has none'}."
        )
    if not callable(found) or (not footprint_of_calling(found, {}).called and not isinstance(found, FunctionType)):
        methods = [name for name in names if name.endswith(f".{spec.target}")]
        fix = nearest_names(spec.target, methods or names) if names else f"Give {spec.path} alone, to look for a loop."
        raise InputError(f"{spec.path} has no function {spec.target!r}.", fix=fix)
    return holder, found


def targets(namespace: Mapping[str, Any]) -> dict[str, ast.FunctionDef]:
    classes = {name: it for name, it in namespace.items() if isinstance(it, type) and is_own(it)}
    methods = {f"{name}.{key}": getattr(it, key) for name, it in classes.items() for key in vars(it) if key[0] != "_"}
    found = {name: it for name, it in {**namespace, **methods}.items() if callable(it) and type(it) is not Unknown}
    return {name: node for name, it in found.items() if (node := node_of(it))}


def node_of(function: Any) -> ast.FunctionDef | None:
    """The `def` beneath any decorators."""
    function = inspect.unwrap(getattr(function, "__func__", function))
    with suppress(ModelError):
        if (
            type(function) is FunctionType
            and is_own(function)
            and type(node := definition(function)) is ast.FunctionDef
        ):
            return node
    return None


class Call:
    """`uses` are the script's own calls. A trial that `is_picked` stands for them, and takes their arguments."""

    def __init__(self, stage: Stage, holder: Any, callee: Any, uses: Sequence[Activity], *, is_picked: bool) -> None:
        self.stage, self.holder, self.callee, self.uses, self.is_picked = stage, holder, callee, uses, is_picked
        self.node = node_of(callee)
        is_plain = (
            isinstance(holder, type) and type(inspect.getattr_static(holder, callee.__name__, None)) is FunctionType
        )
        #: The class to make a new object of.
        self.kind = holder if is_plain else None
        self.own = {it.name: it for it in _parameters(callee)[is_plain:]}
        opening = _parameters(self.kind) if self.kind else []
        self.opening = {f"{holder.__name__}_{it.name}" if it.name in self.own else it.name: it for it in opening}
        self.notes = [
            f"{key} sets the {it.name} of {holder.__name__}()." for key, it in self.opening.items() if key != it.name
        ]
        #: The arguments that each trial works out anew, as the script does.
        self.fixed: dict[str, ast.expr] = {}

    def trial(self, target: str, calls: Any, made_with: Mapping[str, Any]) -> Trial:
        """`made_with` has the arguments that the script always gives the constructor."""
        settings, known = self.stage.settings, self.own | self.opening
        arguments = {
            key: made_with[it.name]
            for key, it in self.opening.items()
            if it.name in made_with and (self.is_picked or it.default is it.empty)
        }
        arguments |= dict(self._passed())
        takes_any = any(it.kind is it.VAR_KEYWORD for it in _signature(self.callee))
        takes = [
            name
            for name in filter(settings.is_free, settings.params)
            if name in known or (takes_any and name not in self.stage.namespace)
        ]
        self.fixed = {name: it for name, it in self.fixed.items() if name not in takes}
        is_direct = isinstance(self.callee, FunctionType) and not self.kind and not self.fixed
        function = self.callee if is_direct else self._wrapper(calls == "repeated")
        for name in takes:
            if (kind := parameter_kind(function, name)) is ANYTHING:
                like = example_of(self.stage.run.scene.variables.get(name, made_with.get(name)))
                kind = kind_of(EMPTY, EMPTY if like is None else like, self.stage.namespace)
            value = settings.params[name]
            arguments[name] = settings.given[name] = (
                value if type(value) is Unknown else read_argument(function, name, value, kind)
            )
        if self.kind and calls != "repeated":
            kind = self.kind.__name__
            self.notes.append(f"Each trial makes a new {kind}. For the long run of one {kind}, add --repeated.")
        model = Model(function, arguments, calls)
        return Trial(self.stage, model, model, target, self.notes, takes)

    def _passed(self) -> Iterator[tuple[str, Any]]:
        first = self.stage.run.scene.variables if self.uses else {}
        changed = footprint_of_calling(self.callee, {name: first[name] for name in self.own if name in first})
        read = syntax.read_names(ast.Module(self.node.body, [])) if self.node else self.own
        for name, parameter in self.own.items():
            values = list({repr(use.view.get(f"({name})")): use.arguments.get(name) for use in self.uses}.values())
            value, written, has_default = first.get(name), self._written(name), parameter.default is not parameter.empty
            text, is_unknown = syntax.quoted(written) if written else "", type(value) is Unknown
            if name not in read and not has_default:
                yield name, None
            elif (
                self.stage.settings.is_free(name)
                or name not in first
                or name not in read
                or (has_default and not values[1:] and not is_unknown and frozen(value) == frozen(parameter.default))
            ):
                continue
            elif has_default and not self.is_picked:
                passed = syntax.listed([_shown(it, text) for it in values[:4]])
                default = _shown(parameter.default, "as written")
                self.notes.append(f"{name} has its default, {default}; the script passes {passed}.")
            elif written and self._differs_by_call(value, changed) and not (is_unknown and type(written) is ast.Name):
                self.fixed[name] = written
            elif not values[1:] and (not is_unknown or self.is_picked):
                self.notes += [f"{name} is {_shown(value, text)}, as in the script's own call."] * (not is_unknown)
                yield name, value
        extras = {it.kind: it.name for it in _signature(self.callee) if it.kind in (it.VAR_POSITIONAL, it.VAR_KEYWORD)}
        if self.is_picked and type(self.callee) is FunctionType and not self.kind and not self.fixed:
            yield from first.get(extras.pop(inspect.Parameter.VAR_KEYWORD, ""), {}).items()
        if any(first.get(name) for name in extras.values()) and (site := self.uses[0].caller):
            self.notes.append(
                f"The script calls {syntax.quoted(site.node)}, but its * and ** arguments are not taken from there."
            )

    def _differs_by_call(self, value: Any, found: Any) -> bool:
        """Whether such an argument is shared between calls decides the odds."""
        parts = reachable([value])
        is_drawn = any(type(it) is Unknown and facts(it).cause.what == DRAW for it in parts.values())
        return is_drawn or not parts.keys().isdisjoint({*found.changes, *(id(slot.home) for slot in found.sets)})

    def _written(self, name: str) -> ast.expr | None:
        call = self.uses[0].caller.node if self.uses and self.uses[0].caller else None
        if call is None or any(isinstance(it, ast.Starred) for it in call.args):
            return None
        return (dict(zip(self.own, call.args, strict=False)) | {it.arg: it.value for it in call.keywords}).get(name)

    def _wrapper(self, keeps_object: bool) -> FunctionType:
        stage, at = self.stage, self.node or ast.Pass(lineno=1, end_lineno=1)
        if self.fixed and (caller := self.uses[0].caller):
            stage.take_variables_of(caller, syntax.read_names(ast.Tuple(list(self.fixed.values()))))

        def passing(parameters: Mapping[str, inspect.Parameter]) -> str:
            return ", ".join(
                ("" if it.kind is it.POSITIONAL_ONLY else f"{it.name}=") + (f"_{key}_" if key in self.fixed else key)
                for key, it in parameters.items()
            )

        lines, name = [], self.callee.__name__ if hasattr(self.callee, "__name__") else "trial"
        if self.kind:
            made = f"{stage.name_of(self.kind)}({passing(self.opening)})"
            if keeps_object:
                stage.slot(kept := f"{self.kind.__name__}_object").put(None)
                lines, made = [f"if {kept} is None: {kept} = {made}"], kept
            callee = f"{made}.{name}"
        elif isinstance(self.callee, MethodType):
            callee = f"{stage.name_of(self.callee.__self__)}.{name}"
        else:
            callee = stage.constant(self.callee, name)
        lines.append(
            f"{'yield from' if inspect.isgeneratorfunction(self.callee) else 'return'} {callee}({passing(self.own)})"
        )
        free = {key: it for key, it in (self.opening | self.own).items() if key not in self.fixed}
        body = [syntax.written(line, at, **{f"_{key}_": value for key, value in self.fixed.items()}) for line in lines]
        function = stage.define(
            name if name.isidentifier() else "trial", f"*, {', '.join(free)}" if free else "", body, at
        )
        function.__kwdefaults__ = {key: it.default for key, it in free.items() if it.default is not it.empty}
        function.__annotations__ = {key: it.annotation for key, it in free.items() if it.annotation is not it.empty}
        function.__doc__ = self.callee.__doc__
        return function


def _shown(value: Any, written: str) -> str:
    is_plain = type(value) in (int, float, bool, str, type(None))
    return syntax.quoted(ast.Constant(value)) if is_plain else written or "what it works out"


def _signature(callee: Any) -> list[inspect.Parameter]:
    with suppress(ValueError):
        return list(inspect.signature(callee).parameters.values())
    return []


def _parameters(callee: Any) -> list[inspect.Parameter]:
    made_anew = dataclasses.fields(callee) if dataclasses.is_dataclass(callee) else ()
    hidden = {it.name for it in made_anew if it.default_factory is not dataclasses.MISSING}
    return [
        it for it in _signature(callee) if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD) and it.name not in hidden
    ]
