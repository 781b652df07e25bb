"""Local, enclosing and module-level variables."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Mapping
from types import CellType, FunctionType
from typing import Any

from trueodds.language.lowering.builder import Builder
from trueodds.language.lowering.scope import Function, Generator, Scope, Value, Variable, is_prelude
from trueodds.program.heap import is_instance_of_user_class
from trueodds.program.ir import Const, Register, Step
from trueodds.program.signals import Deoptimisation, Refusal, refusal
from trueodds.program.values import UNBOUND
from trueodds.program.written import remembered
from trueodds.quick_classes import dataclass

#: What holds an outer variable: a module's namespace, a closure's cell, or the class or function before the dot.
Home = dict[str, Any] | CellType | type | FunctionType
#: The id of its home, and its name.
OuterKey = tuple[int, str]


@dataclass(frozen=True)
class OuterVariable:
    """A variable from outside the model that the model assigns."""

    register: Register
    initial: Const
    home: Home


def _outdated(name: str) -> Refusal:
    return refusal(
        f"{name} is a nested function or generator that is unassigned, or kept while a newer one was made.",
        "Keep a list of the generator's values, or put the function in a list.",
    )


class Names:
    def __init__(self, code: Builder) -> None:
        self._code = code
        self.outer: dict[OuterKey, OuterVariable] = {}
        #: What the user calls each object that comes from outside, by id.
        self.object_names: dict[int, str] = {}
        self.classes_met: dict[type, None] = {}

    def open_scope(self, node: ast.AST, home: FunctionType, parent: Scope | None, names: Mapping[str, int]) -> Scope:
        scope = Scope(
            node, home, parent, in_procedure=self._code.context.procedure is not None, opened_at=self._code.place()
        )
        for name, assignments in names.items():
            boxed = (node, name) in self._code.assumptions["boxed"]
            register = self._code.register("" if is_prelude(home) else name)
            scope.variables[name] = Variable(name, register, node, boxed, assignments == 1 and not boxed)
            self._code.assign(register, self._code.emit("cell", Const(UNBOUND)) if boxed else Const(UNBOUND))
        return scope

    def read(self, name: str) -> Value:
        variable = self._code.context.scope.find(name)
        if variable is None:
            return self.read_outer(self._home_of(name), name)
        variable.may_be_known = False
        self._code.effects += isinstance(variable.known, Generator) and not is_prelude(self._code.context.scope.home)
        if variable.is_fixed and not variable.is_inlined:
            return variable.known or variable.register
        held = (
            self._code.emit("getattr", variable.register, detail="cell_contents")
            if variable.boxed
            else variable.register
        )
        error = UnboundLocalError if self._code.context.scope.is_local(name) else NameError
        problem: tuple[Any, str] = error, f"{name} is used before it is assigned"
        loaded = self._code.emit("load", held, detail=(_outdated, name) if variable.is_inlined else problem)
        return variable.known or loaded

    def write(self, name: str, value: Value, scope: Scope | None = None) -> None:
        variable = (scope or self._code.context.scope).find(name)
        if variable is None:
            self.write_outer(self._home_of(name), name, value)
        elif variable.boxed:
            self._code.emit("init_attr", variable.register, value, detail="cell_contents")
        elif variable.may_be_known and not isinstance(value, Register):
            variable.known = value
            # Even so the register records whether the assignment has run.
            self._code.assign(variable.register, value if isinstance(value, Const) else Const(True))
            if not isinstance(value, Const):
                self._unbind_when_made_again(variable, value)
        else:
            self._code.assign(variable.register, self._code.operand(value))

    def _unbind_when_made_again(self, variable: Variable, value: Function | Generator) -> None:
        """An inlined function or generator has one set of registers, so an older one does not survive a newer."""
        if isinstance(value, Generator):
            places = value.context.scope.openings()
        else:
            places = [*([value.made_at] if value.made_at else []), *(value.parent.openings() if value.parent else [])]
        for block, step in places:
            block.steps.insert(
                block.steps.index(step), Step("copy", (Const(UNBOUND),), variable.register, self._code.span)
            )

    def _home_of(self, name: str) -> Home:
        scope = self._code.context.scope
        function = scope.home
        if name in function.__code__.co_freevars and name not in scope.declared_global and function.__closure__:
            return function.__closure__[function.__code__.co_freevars.index(name)]
        return function.__globals__

    def read_outer(self, home: Home, name: str) -> Value:
        missing = f"name {name!r} is not defined"
        if (id(home), name) in self._code.assumptions["changing variable"]:
            return self._code.emit("load", self._outer_register(home, name), detail=(NameError, missing))
        value = _current_value(home, name)
        if value is UNBOUND:
            value = getattr(builtins, name, UNBOUND)
        return self._code.throw(NameError, missing) if value is UNBOUND else self.constant(value, name)

    def write_outer(self, home: Home, name: str, value: Value) -> None:
        if not self._code.is_reached:
            return
        if (id(home), name) not in self._code.assumptions["changing variable"]:
            raise Deoptimisation("changing variable", (id(home), name))
        self._code.assign(self._outer_register(home, name), self._code.operand(value))

    def _outer_register(self, home: Home, name: str) -> Register:
        key = id(home), name
        if key not in self.outer:
            initial = self.constant(_current_value(home, name), name)
            self.outer[key] = OuterVariable(Register(name), initial, home)
        return self.outer[key].register

    def constant(self, value: Any, name: str) -> Const:
        if is_instance_of_user_class(value):
            self.classes_met[type(value)] = None
        self.object_names.setdefault(id(value), name)
        return Const(remembered(value))


def _current_value(home: Home, name: str) -> Any:
    if isinstance(home, dict):
        return home.get(name, UNBOUND)
    if not isinstance(home, CellType):
        return vars(home).get(name, UNBOUND)
    try:
        return home.cell_contents
    except ValueError:
        return UNBOUND
