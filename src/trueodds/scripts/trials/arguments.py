"""The arguments that a script passes to one of its functions, where it always passes the same."""

from __future__ import annotations

import ast
import copy
from functools import cached_property

from trueodds.scripts import syntax
from trueodds.scripts.analysis.script import Script

_PREFIX = "__argument_"


def holder(parameter: str) -> str:
    """The module-level variable that an argument is worked out in."""
    return _PREFIX + parameter


def held(variable: str) -> str:
    return variable.removeprefix(_PREFIX)


def as_passed(name: str, expression: ast.expr) -> str:
    text = ast.unparse(expression)
    return f"{name} is {'' if text == name else text + ', '}as in the script's own call."


class Arguments:
    def __init__(self, script: Script) -> None:
        self.script = script
        self._callees = [step.effects.callees for step in script.steps]

    @cached_property
    def _parents(self) -> dict[ast.AST, ast.AST]:
        tree = self.script.project.main.tree
        return {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}

    def _around(self, node: ast.AST) -> list[ast.AST]:
        parent = self._parents.get(node)
        return [parent, *self._around(parent)] if parent else []

    def sites(self, function: ast.FunctionDef) -> list[ast.AST]:
        found = {site for callees in self._callees for site, called in callees.items() if function in called}
        return sorted((site for site in found if function not in self._around(site)), key=_position)

    def passed(self, function: ast.FunctionDef, name: str, depth: int = 0) -> ast.expr | None:
        """The one expression, over module-level names, that the parameter is given; None if there is none."""
        found = self.all_passed(function, name, depth)
        agreed = {ast.dump(expression) if expression else None for expression in found}
        return found[0] if len(agreed) == 1 else None

    def all_passed(self, function: ast.FunctionDef, name: str, depth: int = 0) -> list[ast.expr | None]:
        return [self._passed_at(site, function, name, depth) for site in self.sites(function)]

    def is_as_written(self, expression: ast.expr) -> bool:
        """Whether `passed` gave an argument as it stands in the call, so that each call works it out anew."""
        return expression in self._parents

    def supply(self, name: str, expression: ast.expr, at: ast.stmt) -> None:
        self.script.add(syntax.written(f"{holder(name)} = VALUE", at, VALUE=expression), self.script.scope)

    def _passed_at(self, site: ast.AST, function: ast.FunctionDef, name: str, depth: int) -> ast.expr | None:
        owner = self._parents.get(function)
        is_method = isinstance(owner, ast.ClassDef) and "staticmethod" not in syntax.decorators(function)
        called = owner.name if isinstance(owner, ast.ClassDef) and function.name == "__init__" else function.name
        if not (isinstance(site, ast.Call) and syntax.last_name(site) == called and site in self._parents) or depth > 5:
            return None
        if any(isinstance(arg, ast.Starred) for arg in site.args) or not all(word.arg for word in site.keywords):
            return None
        receiver = site.func.value if isinstance(site.func, ast.Attribute) else site.func
        positional = [arg.arg for arg in (*function.args.posonlyargs, *function.args.args)]
        given: dict[str | None, ast.expr] = dict(zip(positional, [receiver] * is_method + site.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in site.keywords}
        return self._lifted(given[name], site, depth) if name in given else syntax.defaults(function).get(name)

    def _lifted(self, expression: ast.expr, site: ast.AST, depth: int) -> ast.expr | None:
        """The expression, with each local variable replaced by what it was set to."""
        meanings = {}
        for name in syntax.read_names(expression):
            for outer in self._around(site):
                if isinstance(outer, syntax.Comprehension):
                    if name in syntax.bound_names(clause.target for clause in outer.generators):
                        return None
                elif isinstance(outer, syntax.Function) and name in syntax.local_names(outer):
                    meaning = self.local(name, outer, site, depth + 1) if isinstance(outer, ast.FunctionDef) else None
                    if meaning is None:
                        return None
                    meanings[name] = copy.deepcopy(meaning)
                    break
        if meanings and any(isinstance(node, syntax.Comprehension | ast.Lambda) for node in ast.walk(expression)):
            return None
        return syntax.filled(copy.deepcopy(expression), meanings) if meanings else expression

    def local(self, name: str, function: ast.FunctionDef, site: ast.AST, depth: int = 0) -> ast.expr | None:
        """The one expression, over module-level names, that a local variable stands for at `site`."""
        mentions = [node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name]
        stores = [node for node in mentions if not isinstance(node.ctx, ast.Load)]
        meaning = None
        if name in syntax.parameters(function):
            meaning = None if stores else self.passed(function, name, depth)
        elif len(stores) == 1 and depth <= 5:
            match statement := self._parents[stores[0]]:
                case ast.Assign([_], value) | ast.AnnAssign(value=ast.expr() as value) if statement in function.body:
                    meaning = self._lifted(value, statement, depth)
        is_touched_before = any(_position(node) < _position(site) for node in mentions if node not in stores)
        if meaning is not None and is_touched_before and self.script.values(meaning, self.script.scope):
            return None
        return meaning


def _position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)
