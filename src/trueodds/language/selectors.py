"""Turns a field's name or an expression over the fields into a function of the outcome."""

from __future__ import annotations

import ast
import builtins
import linecache
import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from trueodds.errors import InputError
from trueodds.language import intrinsics, source

_FUNCTIONS = "abs all any bool divmod float int len list max min pow range round set sorted str sum tuple"
_NAMESPACE = {name: getattr(builtins, name) for name in _FUNCTIONS.split()} | {"math": math}


@lru_cache(maxsize=256)
def selector_function(text: str) -> Callable[[Any], Any]:
    file = f"<expression {text!r}>"
    try:
        body = ast.parse(text.strip(), file, "eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        if not all(word.replace("-", "").isalnum() for word in text.replace("_", " ").split() or [""]):
            raise InputError(
                f"{text!r} is neither a field's name nor an expression: {getattr(error, 'msg', error)}.",
                fix='Write one such as "result >= 100" or "won - stake"; equality is ==.',
            ) from None
        body = _field(text)
    else:
        body = _field(body.id) if isinstance(body, ast.Name) else _Fields(body).visit(body)
    parameters = ast.arguments([], [ast.arg("result")], None, [], [], None, [])
    node = ast.fix_missing_locations(ast.Lambda(parameters, body, lineno=1, col_offset=0))
    namespace = {**_NAMESPACE, "__name__": "<expression>", "_apply": intrinsics.apply}
    try:
        function: Callable[[Any], Any] = eval(compile(ast.Expression(node), file, "eval"), namespace)
    except SyntaxError as error:
        raise InputError(f"{text!r} is not an expression over the outcome: {error.msg}.") from None
    source.register(function, node)
    linecache.cache[file] = (len(text), None, [text], file)
    return function


def _field(name: str) -> ast.expr:
    arguments = [ast.Constant("field"), ast.Name("result", ast.Load())]
    return ast.Call(ast.Name("_apply", ast.Load()), arguments, [ast.keyword("detail", ast.Constant(name))])


class _Fields(ast.NodeTransformer):
    def __init__(self, tree: ast.expr) -> None:
        nodes = list(ast.walk(tree))
        bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        self._own = {"result", *bound, *(node.arg for node in nodes if isinstance(node, ast.arg))}
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        self._library = {*called, *(node.value for node in nodes if isinstance(node, ast.Attribute))}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_field = node.id not in self._own and not (node in self._library and node.id in _NAMESPACE)
        return _field(node.id) if is_field else node
