"""Finds the kinds of value that an attribute of each name can hold, on any of the user's objects."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from functools import _lru_cache_wrapper
from types import FunctionType
from typing import Any

from trueodds.fields import attributes
from trueodds.program.bytecode import operations_in
from trueodds.program.heap import Heap, is_instance_of_user_class
from trueodds.program.ir import Block, Const, Exit, Step
from trueodds.program.kinds import ANY, STR, KindAnalysis, Kinds, kind_of, kind_of_value
from trueodds.program.library import is_user_code

#: With these, attributes are set where no step shows it.
_SETTING_UNSEEN = (setattr, vars, dataclasses.replace, object.__setattr__, defaultdict)
_NAMES_SETTING_UNSEEN = ("_replace", "_make", "__dict__", "__setattr__")
_FIELDS = ("member_descriptor", "_tuplegetter")


class _WithAttributes(KindAnalysis):
    def __init__(self, entry: Block, held: dict[str, int]) -> None:
        self._held = held
        super().__init__(entry)

    def _result(self, instruction: Step | Exit, kinds: Kinds) -> int:
        if isinstance(instruction, Step) and instruction.op == "getattr" and instruction.detail in self._held:
            return self._held[instruction.detail]
        return super()._result(instruction, kinds)


def attribute_kinds(objects: dict[int, Any], blocks: list[Block], heap: Heap) -> dict[str, int]:
    """A name that is left out may hold anything."""
    steps = [step for block in blocks for step in block.steps]
    if heap.needs_watching or any(map(_sets_unseen, objects.values())):
        return {}
    if any(type(step.detail) is str and step.detail in _NAMES_SETTING_UNSEEN for step in steps):
        return {}
    held = {step.detail: 0 for step in steps if step.op in ("setattr", "init_attr") and step.detail != "cell_contents"}
    found = [pair for thing in objects.values() for pair in _first_kinds(thing)]
    while True:
        for name, kind in found:
            held[name] = held.get(name, 0) | kind
        analysis = _WithAttributes(blocks[0], held)
        stored = (pair for block in blocks for step, kinds in analysis.walk(block) for pair in _stored(step, kinds))
        if not (
            found := [(name, kind) for name, kind in stored if name != "cell_contents" and kind & ~held.get(name, 0)]
        ):
            return held


def _sets_unseen(thing: Any) -> bool:
    if isinstance(thing, type) and is_user_code(thing):
        specials = (it for name, it in vars(thing).items() if name.startswith("__") and not name.endswith("init__"))
        return any(isinstance(it, FunctionType) and "STORE_ATTR" in operations_in(it.__code__) for it in specials)
    return isinstance(thing, _lru_cache_wrapper | defaultdict) or any(thing is each for each in _SETTING_UNSEEN)


def _first_kinds(thing: Any) -> Iterator[tuple[str, int]]:
    if isinstance(thing, type) and is_user_code(thing):
        for name, member in vars(thing).items():
            if type(member).__name__ not in _FIELDS:
                yield name, ANY if hasattr(member, "__get__") else kind_of_value(member)
    elif is_instance_of_user_class(thing):
        values = dict(zip(getattr(type(thing), "_fields", ()), thing, strict=False)) if isinstance(thing, tuple) else {}
        yield from ((name, kind_of_value(value)) for name, value in (values | attributes(thing)).items())
        if isinstance(thing, Enum):
            yield from [("name", STR), ("value", kind_of_value(thing._value_))]


def _stored(step: Step | Exit, kinds: Kinds) -> Iterator[tuple[str, int]]:
    if isinstance(step, Step) and step.op in ("setattr", "init_attr"):
        yield step.detail, kind_of(step.args[1], kinds) & ANY
    elif isinstance(step, Step) and step.op == "record" and isinstance(kind := step.args[0], Const):
        yield from zip(kind.value._fields, (kind_of(each, kinds) & ANY for each in step.args[1:]), strict=True)
