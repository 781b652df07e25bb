"""Finds the user's code that CPython would run directly, so that it is followed, watched or refused."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from fractions import Fraction
from functools import _lru_cache_wrapper, cached_property
from operator import attrgetter
from types import FunctionType
from typing import Any

from trueodds.errors import ModelError, Span
from trueodds.language.lowering.root import Lowered
from trueodds.program.bytecode import names_in, operations_in
from trueodds.program.calls import is_descriptor, special_method
from trueodds.program.heap import Heap, reachable
from trueodds.program.ir import Const, Exit, Step
from trueodds.program.kinds import library_callee
from trueodds.program.library import is_made_by_dataclass, is_user_code
from trueodds.program.signals import Assumptions, Deoptimisation
from trueodds.program.watch import is_self_contained

_FOLLOWED = ("__len__", "__getitem__", "__setitem__", "__iter__", "__getattr__")
#: These are followed when called, or watched one call at a time.
_NEVER_IMPLICIT = {"__init__", "__post_init__", "__call__", "__str__", "__repr__", "__format__", "__annotate_func__"}
#: Before these run, every card that their arguments lead to is turned up.
_GIVEN_OPEN_CARDS = {"__str__", "__repr__", "__format__", "__call__", "__hash__", "__contains__", "__setitem__"}
_GIVEN_OPEN_CARDS |= {f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_PEEKING_NAMES = {"isinstance", "type", "callable", "id", "hasattr", "getattr"}
_PEEKING_OPERATIONS = ("IS_OP", "_NONE", "MATCH_")
_FUNCTION_ATTRIBUTES = {*vars(FunctionType), "__wrapped__", "func", "args", "keywords"}
_READING_ANY_ATTRIBUTE = (getattr, hasattr, attrgetter)


def survey_classes(objects: dict[int, Any], heap: Heap, assumptions: Assumptions) -> None:
    found = []
    heap.rewind_caches(objects.values())
    for kind in objects.values():
        heap.runs_user_code |= isinstance(kind, _lru_cache_wrapper)
        heap.has_fractions |= kind is Fraction or type(kind) is Fraction
        if not isinstance(kind, type) or not is_user_code(kind):
            continue
        if "__class__" in vars(kind):
            raise ModelError(
                f"{kind.__name__} has its own `__class__`, which cannot be followed.", fix="Give it a base class."
            )
        for name, member in vars(kind).items():
            specials = [f"get {name}", f"set {name}", *([name] if name in _FOLLOWED else [])]
            found += [special for special in specials if special_method(kind, special)]
            is_special = name.startswith("__") and name.endswith("__") and name not in ("__init__", "__post_init__")
            function = member.func if isinstance(member, cached_property) else member if is_special else None
            function = getattr(member, "__func__", None) if name == "_missing_" else function
            if isinstance(function, FunctionType) and is_user_code(function) and not is_made_by_dataclass(function):
                heap.runs_user_code = True
                heap.needs_watching |= name not in _NEVER_IMPLICIT and not is_self_contained(function)
                names = names_in(function.__code__)
                heap.asks_for_floats |= {"isinstance", "float"} <= names
                heap.sees_unread_cards |= name not in _GIVEN_OPEN_CARDS and any(
                    map(_peeks, _with_callees(function, objects.values()))
                )
                if name == "__bool__" and "STORE_ATTR" in operations_in(function.__code__):
                    raise _unfollowed(function, "changes the object, and Python does not fix how often it is called")
            heap.needs_watching |= is_user_code(type(member)) and is_descriptor(member)
    if new := sorted(set(found) - assumptions["special"].keys()):
        for special in new[1:]:
            assumptions.add("special", special)
        raise Deoptimisation("special", new[0])


def _unfollowed(function: FunctionType, why: str) -> ModelError:
    span = Span(function.__code__.co_filename, function.__code__.co_firstlineno)
    return ModelError(
        f"{function.__qualname__}() {why}.", span=span, fix="Make it an ordinary method, and call it yourself."
    )


def _peeks(function: FunctionType) -> bool:
    """Whether it looks at a value in a way that an unread card would not notice."""
    operations = operations_in(function.__code__)
    return not names_in(function.__code__).isdisjoint(_PEEKING_NAMES) or any(
        word in name for name in operations for word in _PEEKING_OPERATIONS
    )


def _with_callees(function: FunctionType, objects: Collection[Any]) -> list[FunctionType]:
    """It, and all the user's functions that it may call, going by their names."""
    classes = [vars(kind) for kind in objects if isinstance(kind, type) and is_user_code(kind)]
    found = [function]
    for caller in found:
        names = names_in(caller.__code__)
        members = (home[name] for home in (caller.__globals__, *classes) for name in names & home.keys())
        callees = (getattr(each, "fget", getattr(each, "__func__", each)) for each in members)
        found += {each for each in callees if isinstance(each, FunctionType) and is_user_code(each)}.difference(found)
    return found


def guard_function_attributes(everything: list[Step | Exit]) -> None:
    """A nested function that has become a value lacks the attributes of a real one."""
    steps = [step for step in everything if isinstance(step, Step)]
    if any(step.op == "closure" for step in steps):
        for step in steps:
            if step.op == "getattr" and step.detail in _FUNCTION_ATTRIBUTES:
                step.op = "function_attribute"


def survey_factories(objects: dict[int, Any], everything: list[Step | Exit], heap: Heap) -> None:
    """A defaultdict calls its factory whenever a key is missing."""
    factories = [thing.default_factory for thing in objects.values() if isinstance(thing, defaultdict)]
    made_here = [step for step in everything if isinstance(step, Step) and library_callee(step) is defaultdict]
    factories += [first.value for step in made_here for first in step.args[1:2] if isinstance(first, Const)]
    heap.has_default_dicts = bool(factories or made_here)
    for factory in filter(is_user_code, factories):
        heap.runs_user_code = True
        heap.needs_watching |= not (isinstance(factory, FunctionType) and is_self_contained(factory))


def refuse_stale_attributes(lowered: Lowered, everything: list[Step | Exit], heap: Heap) -> None:
    """A class's attribute that changes is a register, which a look-up through an instance would miss."""
    names = {name for (_, name), variable in lowered.outer.items() if isinstance(variable.home, type | FunctionType)}
    for step in everything if names else ():
        if not isinstance(step, Step):
            continue
        is_indirect = step.op in ("getattr", "look_up") and step.detail in names
        values = reachable(argument.value for argument in step.args if isinstance(argument, Const)).values()
        is_indirect |= any(
            type(value) is attrgetter or value is each for value in values for each in _READING_ANY_ATTRIBUTE
        )
        texts = [each.value for each in step.args if isinstance(each, Const) and type(each.value) is str]
        is_indirect |= any("{" in text and f".{name}" in text for text in texts for name in names)
        if is_indirect or heap.runs_user_code:
            raise ModelError(
                f"{', '.join(sorted(names))} belongs to a class or function, changes, and may be read indirectly.",
                span=step.span,
                fix="Keep it in a module-level variable (with `global`), or on an instance.",
            )
