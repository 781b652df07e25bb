"""A function that plays a game and only prints how it went: its variables at the end are the outcome."""

from __future__ import annotations

import ast
import copy
from types import FunctionType

from trueodds.language.source import register
from trueodds.scripts import syntax
from trueodds.scripts.analysis.script import Script
from trueodds.scripts.trials import flow
from trueodds.scripts.trials.trial import Namespace


def is_procedure(script: Script, function: ast.FunctionDef) -> bool:
    is_plain = not function.decorator_list and any(step.node is function for step in script.steps)
    # A call of itself would play on in variables that are not this call's.
    is_recursive = any(function.name in syntax.read_names(line) for line in function.body)
    return is_plain and not is_recursive and not syntax.gives_a_value(function) and bool(_variables(function))


def _variables(function: ast.FunctionDef) -> list[str]:
    nodes = list(syntax.walk(function.body))
    code = syntax.bound_names(node for node in nodes if isinstance(node, syntax.Definition | ast.alias))
    counters = syntax.bound_names(node.target for node in nodes if isinstance(node, ast.For))
    left_out = {*code, *counters} - (set(counters) & syntax.printed_names(function.body))
    return [name for name in syntax.bound_names(function.body) if name[0] != "_" and name not in left_out]


def _asked(line: ast.stmt, function: ast.FunctionDef) -> str | None:
    """`n`, of `n = int(input(...))`, if that is the function's first mention of a variable of its own."""
    match line:
        case ast.Assign(
            [ast.Name(name)],
            ast.Call(ast.Name("input")) | ast.Call(ast.Name("int" | "float" | "eval"), [ast.Call(ast.Name("input"))]),
        ):
            first = next(node for node in syntax.walk(function.body) if flow.touches(node, name))
            if first is line and name in syntax.local_names(function) - set(syntax.parameters(function)):
                return name
    return None


class Procedure:
    def __init__(self, script: Script, function: ast.FunctionDef) -> None:
        self.function, self.path = function, script.project.main.path
        #: The variables that it first asks for, which become parameters.
        self.asked = [name for line in function.body if (name := _asked(line, function))]
        self.variables = [name for name in _variables(function) if name not in self.asked] or self.asked
        last = [name for name in self.variables if name in syntax.printed_names(function.body[-1:])]
        printed = [name for name in self.variables if name in syntax.printed_names(function.body)]
        added = syntax.bound_names(node for node in syntax.walk(function.body) if isinstance(node, ast.AugAssign))
        #: What the script is after.
        self.headline = last or printed or added or self.variables

    @property
    def note(self) -> str:
        others = [name for name in self.variables if name not in self.headline]
        ending = f" --of may also use {', '.join(others)}." if others else ""
        return f"One trial is one call of {self.function.name}(), and its outcome is its variables at the end.{ending}"

    def define(self, namespace: Namespace) -> list[str]:
        """Adds a copy that returns all the variables and one that returns the headline, and gives their names."""
        original = namespace[self.function.name]
        forms = {"__in_full": list(dict.fromkeys([*self.headline, *self.variables])), "__in_brief": self.headline}
        for name, fields in forms.items():
            node = self._returning(fields)
            module = compile(ast.Module([node], []), self.path, "exec", dont_inherit=True)
            code = next(one for one in module.co_consts if getattr(one, "co_name", None) == node.name)
            function = namespace[name] = FunctionType(code, namespace, node.name, original.__defaults__)
            function.__kwdefaults__ = original.__kwdefaults__
            register(function, node)
        return list(forms)

    def _returning(self, fields: list[str]) -> ast.FunctionDef:
        node = copy.deepcopy(self.function)
        for place, line in enumerate(node.body):
            if isinstance(line, ast.Assign) and (name := _asked(line, node)):
                conversion = {"input": "str", "eval": ""}.get(outer := syntax.last_name(line.value), outer)
                node.body[place] = syntax.written(f"{name} = {conversion}({name})", line)
                node.args.kwonlyargs.append(ast.copy_location(ast.arg(name), line))
                node.args.kw_defaults.append(None)
        closing = "return {" + ", ".join(f"{field!r}: {field}" for field in fields) + "}"
        for block in [block for part in (node, *syntax.walk(node.body)) for block in _own_blocks(part, node)]:
            for line in [line for line in block if isinstance(line, ast.Return)]:
                shown = [ast.copy_location(ast.Expr(line.value), line)] if line.value else []
                block[block.index(line) : block.index(line) + 1] = [*shown, syntax.written(closing, line)]
        node.body.append(syntax.written(closing, node.body[-1]))
        unset = syntax.local_names(node).intersection(fields) - set(syntax.parameters(node))
        node.body[:0] = [syntax.written(f"{name} = None", node) for name in sorted(unset)]
        return node


def _own_blocks(part: ast.AST, function: ast.FunctionDef) -> list[list[ast.stmt]]:
    is_own = part is function or (isinstance(part, ast.stmt) and not isinstance(part, syntax.Definition))
    return list(syntax.blocks(part)) if is_own else []
