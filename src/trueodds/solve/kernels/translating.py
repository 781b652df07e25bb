"""Translates a kernel's source to assembly, for arguments of given types. The package's docstring gives the subset."""

from __future__ import annotations

import ast
import builtins
import inspect
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from types import FunctionType, ModuleType
from typing import Any

from trueodds.solve.kernels.assembly import (
    BOOL,
    FLOAT,
    INT,
    Assembly,
    NotAKernelError,
    Number,
    Place,
    Variable,
    View,
    constant,
)

_SYMBOLS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}


def inline(code: Assembly, function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Writes a call. A value is a Number, a View, or a tuple of values."""
    function = inspect.unwrap(function)
    module = inspect.getmodule(function)
    assert module is not None
    return _Call(code, function.__globals__).run(_definitions(module)[function.__name__], arguments)


@cache
def _definitions(module: ModuleType) -> dict[str, ast.FunctionDef]:
    statements = ast.parse(inspect.getsource(module)).body
    return {statement.name: statement for statement in statements if isinstance(statement, ast.FunctionDef)}


def _refusal(node: ast.AST) -> NotAKernelError:
    return NotAKernelError(f"a kernel cannot use `{ast.unparse(node)}`")


def _symbol(operator: ast.AST) -> str:
    if type(operator) not in _SYMBOLS:
        raise NotAKernelError(f"a kernel cannot use {type(operator).__name__}")
    return _SYMBOLS[type(operator)]


class _Call:
    def __init__(self, code: Assembly, module_names: dict[str, Any]) -> None:
        self._code, self._module_names = code, module_names
        #: A number lives in a Variable. Any other value is known as it is translated, so its name is bound just once.
        self._names: dict[str, Any] = {}
        self._results: list[Variable] = []
        self._end = code.label()
        #: Where `continue` and `break` go.
        self._loops: list[tuple[str, str]] = []

    def run(self, definition: ast.FunctionDef, arguments: Sequence[Any]) -> Any:
        for parameter, argument in zip(definition.args.args, arguments, strict=True):
            self._bind(parameter.arg, argument)
        self._run(definition.body)
        self._code.begin(self._end)
        results = tuple(map(self._code.get, self._results))
        return results[0] if len(results) == 1 else results

    def _run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        code = self._code
        match node:
            case ast.Assign(targets, value):
                assigned = self._value(value)
                for target in targets:
                    self._assign(target, assigned)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, self._value(value))
            case ast.AugAssign(ast.Subscript() as target, operator, value):
                place = self._item(target)
                code.store(place, code.operate(_symbol(operator), code.load(place), self._number(value)))
            case ast.AugAssign(target, operator, value):
                self._assign(target, code.operate(_symbol(operator), self._number(target), self._number(value)))
            case ast.If(test, body, otherwise):
                self._choose(test, lambda: self._run(body), (lambda: self._run(otherwise)) if otherwise else None)
            case ast.While(test, body, []):
                again, inside, after = code.label(), code.label(), code.label()
                code.begin(again)
                self._branch(test, inside, after)
                code.begin(inside)
                self._repeat(body, again, after)
            case ast.For(target, items, body, []):
                self._for(target, items, body)
            case ast.Continue() | ast.Break():
                self._leave(self._loops[-1][isinstance(node, ast.Break)])
            case ast.Return(value):
                parts = value.elts if isinstance(value, ast.Tuple) else [value] if value else []
                numbers = list(map(self._number, parts))
                self._results = self._results or [code.variable(number.kind) for number in numbers]
                for result, number in zip(self._results, numbers, strict=True):
                    code.set(result, number)
                self._leave(self._end)
            case ast.Expr(ast.Constant(str())):
                pass
            case ast.Expr(value):
                self._value(value)
            case _:
                raise _refusal(node)

    def _leave(self, label: str) -> None:
        self._code.jump(label)
        self._code.begin(self._code.label())

    def _repeat(self, body: Sequence[ast.stmt], again: str, after: str) -> None:
        self._loops.append((again, after))
        self._run(body)
        self._loops.pop()
        self._code.jump(again)
        self._code.begin(after)

    def _for(self, target: ast.expr, items: ast.expr, body: Sequence[ast.stmt]) -> None:
        code, array, is_reversed = self._code, None, False
        match items:
            case ast.Call(ast.Name("reversed"), [inner]):
                items, is_reversed = inner, True
        match items:
            case ast.Call(ast.Name("range"), [stop_node]):
                first, stop = constant(0), self._number(stop_node)
            case ast.Call(ast.Name("range"), [first_node, stop_node]):
                first, stop = self._number(first_node), self._number(stop_node)
            case _:
                array = self._view(items)
                first, stop = constant(0), array.length
        position, again, inside, after = code.variable(INT), code.label(), code.label(), code.label()
        code.set(position, stop if is_reversed else first)
        code.begin(again)
        now = code.get(position)
        code.branch(code.compare(">", now, first) if is_reversed else code.compare("<", now, stop), inside, after)
        code.begin(inside)
        code.set(position, following := code.operate("-" if is_reversed else "+", now, constant(1)))
        index = following if is_reversed else now
        self._assign(target, index if array is None else self._loaded(self._indexed(array, index)))
        self._repeat(body, again, after)

    def _choose(self, test: ast.expr, yes: Callable[[], None], no: Callable[[], None] | None) -> None:
        code = self._code
        if_yes, if_no, after = code.label(), code.label(), code.label()
        self._branch(test, if_yes, if_no if no else after)
        code.begin(if_yes)
        yes()
        if no:
            code.jump(after)
            code.begin(if_no)
            no()
        code.begin(after)

    def _branch(self, test: ast.expr, yes: str, no: str) -> None:
        code = self._code
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                self._branch(operand, no, yes)
            case ast.BoolOp(operator, [*earlier, last]):
                for part in earlier:
                    onward = code.label()
                    self._branch(part, *((onward, no) if isinstance(operator, ast.And) else (yes, onward)))
                    code.begin(onward)
                self._branch(last, yes, no)
            case _:
                code.branch(self._number(test), yes, no)

    def _assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self._bind(name, value)
            case ast.Tuple(parts) if not isinstance(value, Number | View):
                for part, item in zip(parts, value, strict=True):
                    self._assign(part, item)
            case ast.Subscript() if isinstance(value, Number):
                self._code.store(self._item(target), value)
            case _:
                raise _refusal(target)

    def _bind(self, name: str, value: Any) -> None:
        if name == "_":
            return
        if name not in self._names:
            self._names[name] = self._code.variable(value.kind) if isinstance(value, Number) else value
        elif not (isinstance(value, Number) and isinstance(self._names[name], Variable)):
            raise NotAKernelError(f"only a number can be assigned twice, and {name} is none")
        if isinstance(value, Number):
            self._code.set(self._names[name], value)

    def _value(self, node: ast.expr) -> Any:
        code = self._code
        match node:
            case ast.Name(name) if name in self._names:
                value = self._names[name]
                return code.get(value) if isinstance(value, Variable) else value
            case ast.Name(name) if isinstance(self._module_names.get(name), int | float):
                return constant(self._module_names[name])
            case ast.Constant(int() | float() as literal):
                return constant(literal)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as literal)):
                return constant(-literal)
            case ast.Tuple(parts):
                return tuple(map(self._value, parts))
            case ast.Attribute(owner, field):
                return getattr(self._value(owner), field)
            case ast.Subscript():
                return self._loaded(self._subscript(node))
            case ast.BinOp(left, operator, right):
                return code.operate(_symbol(operator), self._number(left), self._number(right))
            case ast.UnaryOp(ast.USub(), operand):
                return code.operate("*", self._number(operand), constant(-1))
            case ast.UnaryOp(ast.Invert(), operand):
                return code.operate("^", self._number(operand), constant(-1))
            case ast.UnaryOp(ast.Not(), operand):
                return code.operate("^", code.truth(self._number(operand)), constant(True))
            # A chain is worked out whole, so what Python might skip must be harmless.
            case ast.Compare(left, operators, rights) if all(isinstance(it, ast.Name) for it in rights[1:]):
                return self._compared(operators, list(map(self._number, [left, *rights])))
            case ast.IfExp(test, yes, no):
                return self._either(test, yes, no)
            case ast.Call(ast.Name(name), arguments, []) if name not in self._names:
                return self._called(node, self._module_names.get(name) or getattr(builtins, name), arguments)
        raise _refusal(node)

    def _number(self, node: ast.expr) -> Number:
        if not isinstance(value := self._value(node), Number):
            raise NotAKernelError(f"`{ast.unparse(node)}` is no number")
        return value

    def _view(self, node: ast.expr) -> View:
        if not isinstance(value := self._value(node), View):
            raise NotAKernelError(f"`{ast.unparse(node)}` is no array")
        return value

    def _compared(self, operators: Sequence[ast.cmpop], numbers: Sequence[Number]) -> Number:
        first, *others = (
            self._code.compare(_symbol(operator), *pair)
            for operator, pair in zip(operators, pairwise(numbers), strict=True)
        )
        for other in others:
            first = self._code.operate("&", first, other)
        return first

    def _either(self, test: ast.expr, yes: ast.expr, no: ast.expr) -> Number:
        result: list[Variable] = []

        def take(node: ast.expr) -> None:
            number = self._number(node)
            result[:] = result or [self._code.variable(number.kind)]
            self._code.set(result[0], number)

        self._choose(test, lambda: take(yes), lambda: take(no))
        return self._code.get(result[0])

    def _called(self, node: ast.expr, function: Any, arguments: Sequence[ast.expr]) -> Any:
        code, values = self._code, list(map(self._value, arguments))
        match function, values:
            case FunctionType(), _:
                return inline(code, function, values)
            case builtins.len, [View() as array]:
                return array.length
            case builtins.min | builtins.max, [Number() as first, Number() as second]:
                return code.select(code.compare("<" if function is min else ">", second, first), second, first)
            case builtins.abs, [Number() as number] if number.kind != BOOL:
                return code.magnitude(number)
            case builtins.int | builtins.float, [Number() as number]:
                return code.widened(number, INT if function is int else FLOAT)
        raise _refusal(node)

    def _subscript(self, node: ast.Subscript) -> Place | View:
        code, array = self._code, self._view(node.value)
        match node.slice:
            case ast.Slice(lower, upper, None) if array.columns is None:
                first = self._index(lower) if lower else constant(0)
                stop = self._index(upper) if upper else array.length
                length = code.operate("-", stop, first)
                length = code.select(code.compare("<", length, constant(0)), constant(0), length)
                return View(code.offset(array.first, first), length, None)
            case ast.Tuple([row, column]) if array.columns is not None:
                start = code.offset(array.first, code.operate("*", self._index(row), array.columns))
                return code.offset(start, self._index(column))
        return self._indexed(array, self._index(node.slice))

    def _index(self, node: ast.expr) -> Number:
        if (number := self._number(node)).text.startswith("-"):
            raise NotAKernelError("an index cannot count from the end")
        return number

    def _indexed(self, array: View, index: Number) -> Place | View:
        if array.columns is None:
            return self._code.offset(array.first, index)
        return View(self._code.offset(array.first, self._code.operate("*", index, array.columns)), array.columns, None)

    def _item(self, node: ast.Subscript) -> Place:
        if not isinstance(place := self._subscript(node), Place):
            raise _refusal(node)
        return place

    def _loaded(self, found: Place | View) -> Number | View:
        return self._code.load(found) if isinstance(found, Place) else found
