"""Calls to functions whose body is known: inlined, or made a procedure if they are recursive."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import replace
from inspect import Parameter, Signature
from types import FunctionType

from trueodds.fields import COPIER
from trueodds.language import source
from trueodds.language.lowering.builder import NONE, Builder
from trueodds.language.lowering.frames import Call, Leave, Procedure
from trueodds.language.lowering.generators import Generators
from trueodds.language.lowering.lowerer import Lowerer
from trueodds.language.lowering.names import Names
from trueodds.language.lowering.scope import (
    Context,
    Function,
    NestedCode,
    Scope,
    Value,
    Variable,
    is_generator_function,
    is_prelude,
    local_names,
)
from trueodds.program.ir import Block, Const, Operand, Register
from trueodds.program.signals import Deoptimisation

Ends = list[tuple[Block, Value]]


def defaults_in(node: source.FunctionNode) -> dict[str, ast.expr]:
    positional = [*node.args.posonlyargs, *node.args.args]
    pairs = [
        *zip(positional[len(positional) - len(node.args.defaults) :], node.args.defaults, strict=True),
        *zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True),
    ]
    return {parameter.arg: default for parameter, default in pairs if default is not None}


def _signature(function: Function) -> Signature:
    given = function.node.args
    groups = (
        (given.posonlyargs, Parameter.POSITIONAL_ONLY),
        (given.args, Parameter.POSITIONAL_OR_KEYWORD),
        ([given.vararg], Parameter.VAR_POSITIONAL),
        (given.kwonlyargs, Parameter.KEYWORD_ONLY),
        ([given.kwarg], Parameter.VAR_KEYWORD),
    )
    return Signature(
        [
            Parameter(parameter.arg, kind, default=function.defaults.get(parameter.arg, Parameter.empty))
            for parameters, kind in groups
            for parameter in parameters
            if parameter is not None
        ]
    )


class Functions:
    def __init__(self, code: Builder, front: Lowerer, names: Names, generators: Generators) -> None:
        self._code = code
        self._front = front
        self._names = names
        self._generators = generators
        self.procedures: dict[object, Procedure] = {}
        self._copies: dict[int, FunctionType] = {}

    def known_function(self, function: FunctionType) -> Function:
        if COPIER in vars(function):
            self._copies = vars(function)[COPIER].copies
        else:
            # A method of a class that could not be copied would read the original variables.
            function = self._copies.get(id(function), function)
        code, positional = function.__code__, function.__defaults__ or ()
        names = code.co_varnames[code.co_argcount - len(positional) : code.co_argcount]
        defaults = {**dict(zip(names, positional, strict=True)), **(function.__kwdefaults__ or {})}
        constants: dict[str, Value] = {name: self._names.constant(value, name) for name, value in defaults.items()}
        return Function(source.definition(function), function, constants)

    def nested_function(self, node: source.FunctionNode) -> Value:
        defaults = {name: self._front.expression(default) for name, default in defaults_in(node).items()}
        made_at = self._code.place() if defaults else None
        function = Function(
            node, self._code.context.scope.home, defaults, parent=self._code.context.scope, made_at=made_at
        )
        return self._code.make_closure(function) if node in self._code.assumptions["compared function"] else function

    def function_in_closure(self, code: NestedCode, closure: Operand) -> Function:
        held = self._code.emit("getattr", closure, detail="defaults")
        defaults: dict[str, Value] = {
            name: self._code.emit("getitem", held, Const(i)) for i, name in enumerate(code.defaulted)
        }
        return Function(code.node, code.home, defaults, closure=(code, closure))

    def enter(self, function: Function, args: Sequence[Value], keywords: dict[str, Value]) -> Ends:
        """Lowers a call, and gives the open block and the value of each way that it returns."""
        try:
            bound = _signature(function).bind(*args, **keywords)
        except TypeError as mismatch:
            self._code.throw(TypeError, f"{function.name}(): {mismatch}")
            return []
        bound.apply_defaults()
        self._code.effects += not is_prelude(function.home)
        values = {name: self._code.packed(value) for name, value in bound.arguments.items()}
        is_repeated = function.key in self._code.context.calling and not is_prelude(function.home)
        if is_generator_function(function.node):
            if is_repeated:
                self._code.refuse(f"The generator {function.name}() calls itself.", "Write it with a loop.")
                return []
            value: Value = self._generators.make_generator(
                lambda: self._bind(function, values), lambda: self._lower_function_body(function)
            )
        elif function.key in self._code.assumptions["recursive"]:
            value = self._call_procedure(function, values)
        elif is_repeated:
            raise Deoptimisation("recursive", function.key)
        else:
            return self._inline(function, values)
        return [(self._code.block, value)]

    def _bind(self, function: Function, values: dict[str, Value]) -> Context:
        parent = function.parent
        if function.closure is not None:
            code, closure = function.closure
            parent, cells = Scope(code.node, code.home, None), self._code.emit("getattr", closure, detail="cells")
            for position, name in enumerate(code.captured):
                parent.variables[name] = Variable(name, self._code.register(name), code.node, boxed=True)
                self._code.assign(parent.variables[name].register, self._code.emit("getitem", cells, Const(position)))
        names, declared_global = local_names(function.node)
        scope = self._names.open_scope(function.node, function.home, parent, names)
        scope.declared_global = declared_global
        for name, value in values.items():
            self._names.write(name, value, scope)
            scope.variables[name].is_fixed = names[name] == 1 and not scope.variables[name].boxed
        calling = (*self._code.context.calling, function.key)
        return replace(self._code.context, scope=scope, enclosing=(), returns=[], generator=None, calling=calling)

    def _inline(self, function: Function, values: dict[str, Value]) -> Ends:
        with self._code.within(self._bind(function, values)):
            self._lower_function_body(function)
            return self._code.context.returns

    def _lower_function_body(self, function: Function) -> None:
        value: Value = NONE
        if isinstance(function.node, ast.Lambda):
            value = self._front.expression(function.node.body)
        else:
            self._front.statements(function.node.body)
        self.leave_with(value)

    def leave_with(self, value: Value) -> None:
        if self._code.is_reached:
            self._code.context.returns.append((self._code.block, value))
        self._code.block = self._code.new_block()

    def _call_procedure(self, function: Function, values: dict[str, Value]) -> Value:
        if function.parent is not None and function.parent.in_procedure:
            # Its enclosing variables exist once for each frame, so they cannot be plain registers.
            closure = self._code.make_closure(function)
            function = replace(function, parent=None, closure=(self._code.block.steps[-1].detail, closure))
        args = [*map(self._code.operand, values.values()), *(function.closure or ())[1:]]
        key = function.key, function.parent
        if key not in self.procedures:
            self._lower_procedure(key, function, list(values))
        result, after = self._code.register(), self._code.new_block()
        self._code.close(
            Call(span=self._code.span, args=tuple(args), target=result, to=(after,), procedure=self.procedures[key])
        )
        self._code.block = after
        return result

    def _lower_procedure(self, key: object, function: Function, names: list[str]) -> None:
        procedure = self.procedures[key] = Procedure(function.name, Block())
        caller, self._code.block = self._code.block, self._code.new_block()
        with self._code.within(Context(self._code.context.scope, owners=(procedure.owned,), procedure=procedure)):
            self._code.block = procedure.entry
            self._code.reached.add(procedure.entry)
            parameters: list[Register] = [self._code.register() for _ in names]
            procedure.parameters = list(parameters)
            if function.closure is not None:
                procedure.parameters.append(self._code.register())
                function = replace(function, closure=(function.closure[0], procedure.parameters[-1]))
            for block, value in self._inline(function, dict(zip(names, parameters, strict=True))):
                self._code.block = block
                returned = self._code.operand(value)
                self._code.close(Leave(span=self._code.span, args=(returned,)))
        self._code.block = caller
