"""Sorts the objects that come from outside the model into constants, and state of which each game gets a copy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import _lru_cache_wrapper, cached_property
from types import CellType, FunctionType
from typing import Any

from trueodds.errors import ModelError, Span
from trueodds.language.lowering.root import Root
from trueodds.program.calls import special_method
from trueodds.program.graph import blocks_from, instructions
from trueodds.program.heap import Heap, attributes, contents, has_identity, holders, is_shared, reachable
from trueodds.program.ir import Const, Exit, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.program.library import is_user_code
from trueodds.program.signals import Lessons, Relearn
from trueodds.program.watch import is_self_contained
from trueodds.program.written import remembered

_MOST_PARTS = 64
_FOLLOWED = ("__len__", "__getitem__", "__setitem__")
#: These are followed when called, or watched one call at a time.
_NEVER_IMPLICIT = {"__init__", "__post_init__", "__call__", "__str__", "__repr__", "__format__", "__annotate_func__"}


def build_heap(root: Root, lessons: Lessons) -> Heap:
    everything = list(instructions(blocks_from(root.entry)))
    given = [argument.value for step in everything for argument in step.args if isinstance(argument, Const)]
    objects = reachable(given)
    heap = Heap()
    _survey_classes(objects, heap, lessons)
    _survey_factories(objects, everything, heap)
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
    heap.stale_variables = {
        (0 if isinstance(variable.home, CellType) else home, name) for (home, name), variable in root.outer.items()
    }
    _refuse_stale_attributes(root, everything, heap)
    held = {id(part) for key in changing for part in contents(objects[key])}
    copied = {id(value): value for value in given if id(value) in changing}
    registers = {key: Register(root.object_names.get(key) or "a module-level object") for key in copied}
    for step in everything:
        step.args = tuple(registers.get(id(a.value), a) if isinstance(a, Const) else a for a in step.args)
    rebuilt = {
        key: steps
        for key, value in copied.items()
        if key not in held
        and changing.isdisjoint(map(id, contents(value)))
        and (steps := _built_anew(value, registers[key], root.span))
    }
    root.setup.steps[:0] = [step for steps in rebuilt.values() for step in steps]
    if cloned := {registers[key]: value for key, value in copied.items() if key not in rebuilt}:
        root.setup.steps[:0] = cloning_steps(cloned, root.span)
    arguments = reachable(root.question.model.params.values())
    for key, value in copied.items():
        is_read = key not in rebuilt or (key, "") in lessons["carried"]
        for block in root.checks if is_read and (key not in arguments or root.object_names.get(key)) else ():
            compared = registers[key], Const(value)
            block.steps.append(Step("expect_unchanged", compared, None, root.span, registers[key].name))
    return heap


def cloning_steps(originals: dict[Register, Any], span: Span) -> list[Step]:
    """Sets each register to a copy. They are cloned together, so that what they share stays shared."""
    bundle = Register()
    return [
        Step("clone", (Const(tuple(originals.values())),), bundle, span),
        *(Step("getitem", (bundle, Const(place)), register, span) for place, register in enumerate(originals)),
    ]


def _built_anew(thing: Any, target: Register, span: Span) -> list[Step]:
    """Copies a small, flat object with plain steps, which lets the passes treat its parts as variables."""
    kind = type(thing)
    is_object = is_user_code(kind) and all(is_user_code(base) or base is object for base in kind.__mro__)
    parts: Any = thing if kind is dict else dict(enumerate(thing)) if kind is list else is_object and attributes(thing)
    if (
        not parts
        or len(parts) > _MOST_PARTS
        or "__new__" in {name for base in kind.__mro__[:-1] for name in vars(base) if is_object}
    ):
        return []
    values = {name: Register() for name in parts}
    steps = [Step("start", (Const(remembered(parts[name])),), values[name], span, (id(thing), "")) for name in parts]
    if is_object:
        stores = [Step("init_attr", (target, value), None, span, name) for name, value in values.items()]
        return [*steps, Step("new", (Const(kind),), target, span), *stores]
    pairs = [part for name, value in values.items() for part in (Const(name), value)]
    return [*steps, Step(kind.__name__, tuple(pairs if kind is dict else values.values()), target, span)]


def _refuse_stale_attributes(root: Root, everything: list[Step | Exit], heap: Heap) -> None:
    """A class's attribute that changes is a register, which a look-up through an instance would miss."""
    names = {name for (_, name), variable in root.outer.items() if isinstance(variable.home, type | FunctionType)}
    for step in everything if names else ():
        if not isinstance(step, Step):
            continue
        is_indirect = step.op in ("getattr", "look_up") and step.detail in names
        if is_indirect or heap.runs_user_code or library_callee(step) is getattr:
            raise ModelError(
                f"{', '.join(sorted(names))} belongs to a class or function, changes, and may be read indirectly.",
                span=step.span,
                fix="Keep it in a module-level variable (with `global`), or on an instance.",
            )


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


def _survey_factories(objects: dict[int, Any], everything: list[Step | Exit], heap: Heap) -> None:
    """A defaultdict calls its factory whenever a key is missing."""
    factories = [thing.default_factory for thing in objects.values() if isinstance(thing, defaultdict)]
    made_here = [step for step in everything if isinstance(step, Step) and library_callee(step) is defaultdict]
    factories += [first.value for step in made_here for first in step.args[1:2] if isinstance(first, Const)]
    for factory in filter(is_user_code, factories):
        heap.runs_user_code = True
        heap.needs_watching |= isinstance(factory, type) or not is_self_contained(factory)


def _is_generated(function: FunctionType) -> bool:
    return function.__code__.co_qualname.startswith("__create_fn__")
