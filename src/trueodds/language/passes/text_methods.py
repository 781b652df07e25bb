"""Finds out whether the user's `__str__`, `__repr__` or `__format__` can change anything, or fail.

Text that nothing reads, such as what is printed, is made only where they can, or where any error may be caught.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from itertools import pairwise
from types import BuiltinFunctionType, FunctionType
from typing import Any

from trueodds.errors import ModelError, Span
from trueodds.language import source
from trueodds.language.passes.attribute_kinds import attribute_kinds
from trueodds.language.passes.freak_errors import Freaks
from trueodds.language.passes.text_errors import MAKING_TEXT, has_unfinished, lacks_text, may_fail
from trueodds.program.heap import Heap
from trueodds.program.ir import Block, Const, Step
from trueodds.program.kinds import SCALAR, UNIFORM, UNSET, KindAnalysis, kind_of, within
from trueodds.program.library import (
    CHANGERS,
    changes_first_argument,
    is_array,
    is_made_by_dataclass,
    is_pure,
    is_user_code,
)

_CALLED_UNSEEN = ("__len__", "__iter__", "__getitem__", "__getattr__", "__bool__", "__contains__", "__eq__", "__lt__")
_READING_METHODS = {*dir(str), "get", "items", "keys", "values", "copy"}
_READING_BUILT_INS = (super, enumerate, zip, map, filter, reversed, iter, vars, print)
_NEW_VALUES = (ast.Constant, ast.JoinedStr, ast.BinOp, ast.List, ast.ListComp)


def survey_text_methods(objects: dict[int, Any], blocks: list[Block], heap: Heap) -> None:
    classes = [kind for kind in objects.values() if isinstance(kind, type) and is_user_code(kind)]
    reading = _Reading(classes)
    heap.has_text_methods = any(reading.members(name) for name in MAKING_TEXT)
    heap.text_has_effects = heap.has_text_methods and not all(
        map(reading.member_only_reads, MAKING_TEXT + _CALLED_UNSEEN)
    )
    showing = _Reading(classes)
    all(map(showing.member_only_reads, MAKING_TEXT))
    has_tests = any(map(reading.members, ("__bool__", "__len__", "__eq__", "__ne__", "__getattribute__")))
    has_tests |= any(map(is_array, objects.values()))
    may_lack = any(step.op == "delattr" for block in blocks for step in block.steps)
    may_lack |= any(map(lacks_text, classes)) or (bool(classes) and _may_be_unfinished(objects, blocks))
    held = attribute_kinds(objects, blocks, heap) if showing.met else {}
    heap.text_may_fail = may_lack or any(may_fail(function, classes, held, has_tests) for function in showing.met)
    # A question's copy of a class has its `__del__` under another name.
    for name in (each for each in ("__del__", "__finaliser__") if not reading.member_only_reads(each)):
        code = reading.members(name)[0].__code__
        raise ModelError(
            "__del__() may change the game, and Python does not fix when it is called.",
            span=Span(code.co_filename, code.co_firstlineno),
            fix="Make it an ordinary method, and call it yourself.",
        )
    heap.needs_watching |= heap.text_has_effects
    if any(step.op == "narrate" for block in blocks for step in block.steps):
        _drop_safe_narration(blocks, heap)


def _may_be_unfinished(objects: dict[int, Any], blocks: list[Block]) -> bool:
    """Whether an object may lack an attribute that its `__init__` sets, since that was skipped or undone."""
    named = any(type(step.detail) is str and step.detail == "__new__" for block in blocks for step in block.steps)
    makers = (thing for thing in objects.values() if type(thing) is BuiltinFunctionType)
    return named or any(maker.__name__ == "__new__" for maker in makers) or has_unfinished(objects.values())


def _drop_safe_narration(blocks: list[Block], heap: Heap) -> None:
    analysis, freaks = KindAnalysis(blocks[0]), Freaks(blocks[0], heap)
    idle, shown = set(), {}
    for block in blocks:
        may_be_seen = heap.text_has_effects or (heap.has_text_methods and block.handler is not None)
        previous = {step: before for before, step in pairwise(block.instructions)}
        for step, kinds in analysis.walk(block):
            if not isinstance(step, Step) or step.op != "narrate":
                continue
            # Logging swallows an error, and `print` does not.
            is_printed = isinstance(how := step.args[1], Const) and how.value
            runs_code = may_be_seen or (heap.text_may_fail and is_printed)
            if isinstance(items := previous.get(step), Step) and items.op == "tuple" and items.target is step.args[0]:
                shown[items] = tuple(
                    item
                    for item, is_huge in zip(items.args, freaks.may_have_no_text(items), strict=True)
                    if (is_huge and is_printed)
                    or (runs_code and not within(kind_of(item, kinds), SCALAR | UNIFORM | UNSET))
                )
                runs_code = bool(shown[items])
            if not runs_code:
                idle.add(step)
    for making, arguments in shown.items():
        making.args = arguments
    for block in blocks:
        block.steps = [step for step in block.steps if step not in idle]


class _Reading:
    """Tells from their syntax that functions only read. What it does not know counts as a change."""

    def __init__(self, classes: list[type]) -> None:
        self._classes = classes
        #: Whether each function that was looked at only reads.
        self.met: dict[Any, bool] = {}

    def members(self, name: str) -> list[Any]:
        """The user's code that an attribute of that name may run."""
        found = (vars(kind).get(name) for kind in self._classes)
        code = (getattr(each, "fget", getattr(each, "__func__", each)) for each in found if hasattr(each, "__get__"))
        return [each for each in code if not _is_generated(each)]

    def member_only_reads(self, name: str) -> bool:
        return all(map(self._only_reads, self.members(name)))

    def _only_reads(self, function: Any) -> bool:
        if not is_user_code(function):
            is_reading = is_pure(function) and not changes_first_argument(function)
            return is_reading or any(function is each for each in _READING_BUILT_INS)
        if isinstance(function, type) or function in self.met:
            return self.met.get(function, False)
        self.met[function] = True
        try:
            nodes = [inner for part in _body(source.definition(function)) for inner in ast.walk(part)]
        except ModelError:
            nodes = []
        self.met[function] = bool(nodes) and all(self._is_read(node, nodes, function) for node in nodes)
        return self.met[function]

    def _is_read(self, node: ast.AST, nodes: list[ast.AST], function: FunctionType) -> bool:
        match node:
            case ast.Global() | ast.Nonlocal() | ast.Import() | ast.ImportFrom() | ast.With():
                return False
            case ast.Attribute(ctx=ast.Load()):
                # A method that is handed to `map`, or is a `key`, is called all the same.
                return self.member_only_reads(node.attr) and (
                    node.attr not in CHANGERS or bool(self.members(node.attr))
                )
            case ast.Attribute() | ast.Subscript():
                return isinstance(node.ctx, ast.Load)
            case ast.AugAssign(target=ast.Name(id=name)):
                # Else the name might be a list's that others hold too.
                values = [each.value for each in nodes if isinstance(each, ast.Assign) and name in _names(each.targets)]
                stores = sum(type(it) is ast.Name and it.id == name and type(it.ctx) is ast.Store for it in nodes)
                updates = sum(isinstance(each, ast.AugAssign) and name in _names([each.target]) for each in nodes)
                is_only_assigned = bool(values) and stores == len(values) + updates
                return is_only_assigned and all(isinstance(value, _NEW_VALUES) for value in values)
            case ast.Call(func=ast.Attribute(attr=name)):
                return name in _READING_METHODS or bool(self.members(name))
            case ast.Call(func=callee):
                return isinstance(callee, ast.Name) and callable(_global(callee.id, function))
            case ast.Name(id=name):
                return not (callable(value := _global(name, function)) or isinstance(value, Iterator)) or (
                    callable(value) and self._only_reads(value)
                )
        return True


def _is_generated(member: Any) -> bool:
    """Whether Python itself made it, for a slot, a field or a dataclass."""
    if isinstance(member, FunctionType):
        return is_made_by_dataclass(getattr(member, "__wrapped__", member)) or not is_user_code(member)
    return type(member).__name__ in ("member_descriptor", "getset_descriptor", "wrapper_descriptor", "_tuplegetter")


def _body(node: source.FunctionNode) -> list[ast.stmt] | list[ast.expr]:
    return [node.body] if isinstance(node, ast.Lambda) else node.body


def _names(targets: list[ast.expr]) -> list[str]:
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _global(name: str, function: FunctionType) -> Any:
    code = function.__code__
    is_local = name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
    return None if is_local else function.__globals__.get(name, getattr(builtins, name, None))
