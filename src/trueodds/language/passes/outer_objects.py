"""Sorts the objects that come from outside the model into constants, and state of which each game gets a copy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import _lru_cache_wrapper, cached_property
from types import FunctionType
from typing import Any

from trueodds.errors import ModelError
from trueodds.language.lowering.root import Root
from trueodds.program.calls import special_method
from trueodds.program.graph import blocks_from, instructions
from trueodds.program.heap import Heap, contents, has_identity, holders, is_shared, reachable
from trueodds.program.ir import Const, Register, Step
from trueodds.program.library import is_user_code
from trueodds.program.signals import Lessons, Relearn
from trueodds.program.watch import is_self_contained

_FOLLOWED = ("__len__", "__getitem__", "__setitem__")
#: These are followed when called, or watched one call at a time.
_NEVER_IMPLICIT = {"__init__", "__post_init__", "__call__", "__str__", "__repr__", "__format__", "__annotate_func__"}


def build_heap(root: Root, lessons: Lessons) -> Heap:
    everything = list(instructions(blocks_from(root.entry)))
    given = [argument.value for step in everything for argument in step.args if isinstance(argument, Const)]
    objects = reachable(given)
    heap = Heap()
    _survey_classes(objects, heap, lessons)
    changing = holders(objects, _changed(objects, lessons))
    for key in changing:
        if is_shared(holder := objects[key]):
            raise ModelError(
                f"The model changes an object that belongs to {getattr(holder, '__name__', holder)} itself, "
                "and so to all its instances.",
                span=root.span,
                fix="Create it in __init__, or keep it in a module-level variable.",
            )
    for key, thing in objects.items():
        if key not in changing and has_identity(thing):
            heap.constants[key] = thing, Relearn("changing object", key)
    heap.stale_objects = changing
    heap.stale_variables = {(0 if variable.in_cell else home, name) for (home, name), variable in root.outer.items()}

    copied = {id(value): value for value in given if id(value) in changing}
    registers = {key: Register(root.object_names.get(key) or "a module-level object") for key in copied}
    for step in everything:
        step.args = tuple(registers.get(id(a.value), a) if isinstance(a, Const) else a for a in step.args)
    if copied:
        # They are cloned together, so that what they share stays shared.
        bundle = Register()
        root.setup.steps[:0] = [
            Step("clone", (Const(tuple(copied.values())),), bundle, root.span),
            *(Step("getitem", (bundle, Const(place)), registers[key], root.span) for place, key in enumerate(copied)),
        ]
    arguments = reachable(root.question.model.params.values())
    for block in root.checks:
        block.steps += [
            Step("expect_unchanged", (registers[key], Const(value)), None, root.span, registers[key].name)
            for key, value in copied.items()
            if key not in arguments or root.object_names.get(key)
        ]
    return heap


def _changed(objects: dict[int, Any], lessons: Lessons) -> Iterator[int]:
    """Those seen to change, with their neighbours of the same class, which would each cost another attempt."""
    seen = lessons["changing object"]
    for key, thing in objects.items():
        # Merely reading a defaultdict can change it.
        if key in seen or isinstance(thing, defaultdict):
            yield key
        elif seen and not is_shared(thing):
            kinds = {type(part) for part in contents(thing) if id(part) in seen}
            yield from (id(part) for part in contents(thing) if type(part) in kinds)


def _survey_classes(objects: dict[int, Any], heap: Heap, lessons: Lessons) -> None:
    found = []
    for kind in objects.values():
        heap.runs_user_code |= isinstance(kind, _lru_cache_wrapper)
        if not isinstance(kind, type) or not is_user_code(kind):
            continue
        for name, member in vars(kind).items():
            specials = [f"get {name}", f"set {name}", *([name] if name in _FOLLOWED else [])]
            found += [special for special in specials if special_method(kind, special)]
            is_special = name.startswith("__") and name.endswith("__") and name not in ("__init__", "__post_init__")
            function = member.func if isinstance(member, cached_property) else member if is_special else None
            if isinstance(function, FunctionType) and is_user_code(function) and not _is_generated(function):
                heap.runs_user_code = True
                heap.needs_watching |= name not in _NEVER_IMPLICIT and not is_self_contained(function)
            heap.needs_watching |= is_user_code(type(member)) and hasattr(member, "__get__")
    if new := sorted(set(found) - lessons["special"].keys()):
        for special in new[1:]:
            lessons.add("special", special)
        raise Relearn("special", new[0])


def _is_generated(function: FunctionType) -> bool:
    return function.__code__.co_qualname.startswith("__create_fn__")
