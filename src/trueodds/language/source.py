"""Finds the syntax tree of the code that a function really runs, and makes a function of a text."""

from __future__ import annotations
import __future__

import ast
import itertools
import linecache
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, cast

from trueodds.errors import ModelError, Span
from trueodds.language.private_names import spell_out

FunctionNode = ast.FunctionDef | ast.Lambda

_REGISTERED = "__trueodds_source__"
_PRELUDE = "trueodds.language.prelude."
_texts = itertools.count(1)
_FILTERING = threading.RLock()


@contextmanager
def without_warnings() -> Iterator[None]:
    """The filters belong to the whole process: if two threads overlapped here, all warnings could stay off."""
    with _FILTERING, warnings.catch_warnings(action="ignore"):
        yield


class _Registered:
    """A question copies a function's attributes, but nothing of a class of ours. A tree is slow to copy."""

    def __init__(self, code: CodeType, node: FunctionNode) -> None:
        self.code, self.node = code, node


def register(function: Callable[..., Any], node: FunctionNode) -> None:
    """Gives the tree of a function that was compiled from one, and so has no text of its own."""
    # The code goes with it because functools.wraps copies attributes to other functions.
    setattr(function, _REGISTERED, _Registered(function.__code__, node))


def from_text(text: str, namespace: dict[str, Any]) -> FunctionType:
    """Defines the function of a text that is one `def` in `namespace`, whose variables are then its globals.

    No file is needed: the text is kept, for lowering to read and for error messages to quote.
    """
    text = textwrap.dedent(text)
    file = f"<text {next(_texts)}>"
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    try:
        with without_warnings():
            module = ast.parse(text, file)
            code = compile(module, file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        span = Span(file, getattr(error, "lineno", None) or 1)
        raise ModelError(f"This is not valid Python: {getattr(error, 'msg', error)}.", span=span) from None
    if len(module.body) != 1 or not isinstance(node := module.body[0], ast.FunctionDef):
        raise ModelError("The text must be one function.", span=Span(file, 1), fix="Put everything inside one `def`.")
    exec(code, namespace)
    return cast(FunctionType, namespace[node.name])


def definition(function: FunctionType) -> FunctionNode:
    code = function.__code__
    registered: _Registered | None = getattr(function, _REGISTERED, None)
    if registered and registered.code == code:
        return registered.node
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    is_ours = str(function.__globals__.get("__name__")).startswith(_PRELUDE) and code.co_qualname.isidentifier()
    node = _in_prelude(text, code.co_firstlineno) if is_ours and text else _find(code, text)
    if node is None:
        linecache.checkcache(code.co_filename)
        text = "".join(linecache.getlines(code.co_filename, function.__globals__))
        node = _find(code, text)
    if node is not None:
        return node
    span = Span(code.co_filename, code.co_firstlineno)
    if not text:
        raise ModelError(
            f"The source of {code.co_name}() cannot be found, so it cannot be followed.",
            span=span,
            fix="Define it in a file or a notebook cell.",
        )
    raise ModelError(
        f"The text of {code.co_name}() no longer matches the code that runs: its file was edited since it was loaded.",
        span=span,
        fix="Reload the module or restart Python.",
    )


@lru_cache(maxsize=1024)
def _in_prelude(text: str, line: int) -> FunctionNode:
    """Parsing whole files would slow every question. In ours, two blank lines end a function."""
    own = text.split("\n", line - 1)[-1].partition("\n\n\n")[0]
    return cast(FunctionNode, ast.parse("\n" * (line - 1) + own).body[0])


@lru_cache(maxsize=1024)
def _find(code: CodeType, text: str) -> FunctionNode | None:
    try:
        tree, compiled = _parse(text, code.co_flags & __future__.annotations.compiler_flag)
    except (SyntaxError, ValueError):
        return None
    # pytest rewrites asserts as it imports, so that no text compiles to the same code.
    rewritten = any("@py" in name for inner in _nested(code) for name in inner.co_names + inner.co_varnames)
    twins = compiled.get((code.co_name, code.co_firstlineno), [])
    if not any(rewritten or twin == code or _essence(twin) == _essence(code) for twin in twins):
        return None
    nodes = tree.get((code.co_name, code.co_firstlineno), [])
    if len(nodes) > 1:
        nodes = [node for node in nodes if _holds(node, code)]
    # Of lambdas within one another, the innermost that holds all the code is the one.
    return nodes[-1] if nodes else None


_Key = tuple[str, int]


@lru_cache(maxsize=64)
def _parse(text: str, flags: int) -> tuple[dict[_Key, list[FunctionNode]], dict[_Key, list[CodeType]]]:
    with without_warnings():
        module = ast.parse(text)
        flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        top = compile(module, "<model>", "exec", flags=flags, dont_inherit=True)
    nodes: dict[_Key, list[FunctionNode]] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            nodes.setdefault((node.name, first), []).append(node)
        elif isinstance(node, ast.Lambda):
            nodes.setdefault(("<lambda>", node.lineno), []).append(node)
    for node in [each for each in ast.walk(module) if isinstance(each, ast.ClassDef)][::-1]:
        spell_out(node)
    codes: dict[_Key, list[CodeType]] = {}
    for code in _nested(top):
        codes.setdefault((code.co_name, code.co_firstlineno), []).append(code)
    return nodes, codes


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _essence(code: CodeType) -> object:
    """What the code does, less how methods are loaded: that depends on which imports were compiled with it."""
    import dis

    def argument(value: object) -> object:
        if isinstance(value, CodeType):
            return _essence(value)
        return value if isinstance(value, frozenset) else repr(value)

    instructions = [i for i in dis.get_instructions(code) if i.opname not in ("PUSH_NULL", "EXTENDED_ARG", "NOP")]
    places = {instruction.offset: place for place, instruction in enumerate(instructions)}

    def place_of(offset: int) -> int:
        return next((places[at] for at in range(offset, len(code.co_code), 2) if at in places), -1)

    return code.co_varnames, [
        (
            i.opname.replace("LOAD_METHOD", "LOAD_ATTR"),
            place_of(i.argval) if i.opcode in dis.hasjrel else argument(_argument_of(i, code)),
        )
        for i in instructions
    ]


def _argument_of(instruction: Any, code: CodeType) -> object:
    return code.co_consts[instruction.arg] if instruction.opname == "KW_NAMES" else instruction.argval


def _holds(node: FunctionNode, code: CodeType) -> bool:
    body = node.body if isinstance(node, ast.Lambda) else node
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    return all(
        start <= (line, column) and (last_line, last_column) <= end
        for line, last_line, column, last_column in code.co_positions()
        if line and last_line and column is not None and last_column
    )
