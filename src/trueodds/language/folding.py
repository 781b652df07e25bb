"""Works a step out at compile time, where its arguments are constants and that cannot change its meaning."""

from __future__ import annotations

from enum import Enum
from fractions import Fraction
from types import FunctionType, ModuleType, UnionType
from typing import Any

from trueodds.program import library
from trueodds.program.calls import class_attribute, is_computed
from trueodds.program.heap import SCALARS, VIEWS, Heap, contents, is_shared, reachable
from trueodds.program.ir import Const, Step
from trueodds.program.kinds import library_callee
from trueodds.program.operations import OPERATIONS, evaluate
from trueodds.program.signals import Deoptimisation, Refusal
from trueodds.program.values import Bound, Marker, Method
from trueodds.program.walking import Walk
from trueodds.program.written import remembered

_PLAIN_CONTAINERS = (tuple, frozenset, list, dict, set, slice, Walk, *VIEWS)
#: These run none of the user's code, whatever they are given.
_BLIND = {"is", "copy", "load", "tuple", "record", "special", "callee_key", "receiver", "is_sequence", "is_indexed"}
#: These look only at the outside of their first argument.
_SHALLOW = {"getitem", "len", "iterable", "has_item", "item_at", "choice_size", "not", "unpack", "to_tuple", "options"}
_LARGE = 10_000


def fold(step: Step, heap: Heap | None = None) -> Const | None:
    """Without a heap, objects that could be changed are not read: it is not yet known which are constants."""
    values = []
    for argument in step.args:
        if type(argument) is not Const:
            return None
        values.append(argument.value)
    operation = OPERATIONS[step.op]
    if operation.function is None or step.op in ("start", "expect_unchanged", "narrate"):
        return None
    if (operation.has_effect or operation.allocates) and step.op != "unpack" and not is_reading_call(step):
        return None
    if not _may_read(step, values, heap) or _may_be_slow(step, values):
        return None
    try:
        result = evaluate(step, values, heap or Heap())
    except (Exception, Refusal, Deoptimisation):
        return None
    is_new_tuple = step.op in ("tuple", "record") and heap is not None and heap.tells_tuples_apart
    # Containers tell one NaN from another.
    if (
        is_new_tuple
        or (step.op not in _BLIND and isinstance(result, float) and result != result)
        or (step.op not in _BLIND and not _is_lasting(result, heap))
    ):
        return None
    if heap is not None and step.op not in ("look_up", "copy", "load"):
        heap.consulted.update(map(id, values), reachable(value for value in values if isinstance(value, tuple)))
    return Const(remembered(result) if step.op in ("getitem", "getattr") else result)


def is_reading_call(step: Step) -> bool:
    function = library_callee(step)
    return function is not None and library.is_pure(function) and not library.changes_first_argument(function)


def _may_read(step: Step, values: list[Any], heap: Heap | None) -> bool:
    if step.op in _BLIND:
        return True
    if step.op in ("getattr", "look_up", "look_up_above"):
        return heap is not None and _is_plain_attribute(values[0], step.detail)
    if step.op == "call":
        values = values[1:]
    if step.op in _SHALLOW and heap is not None and type(values[0]) in _PLAIN_CONTAINERS[:5]:
        values = values[1:]
    allowed = _PLAIN_CONTAINERS if heap is not None else (tuple, frozenset, slice)
    # The prelude asks what a draw from an array can give.
    takes_arrays = heap is not None and library.is_about_numpy_draws(library_callee(step))
    return all(
        _is_plain(thing, allowed)
        or library.type_name(type(thing)) in library.NUMPY_SCALARS
        or (takes_arrays and _is_of_numpy_numbers(thing))
        for thing in reachable(values).values()
    )


def _is_of_numpy_numbers(thing: Any) -> bool:
    dtype = getattr(thing, "dtype", thing) if type(thing).__module__.startswith("numpy") else None
    return getattr(dtype, "kind", "O") in "biufU"


def _is_plain(thing: Any, containers: tuple[type, ...]) -> bool:
    return type(thing) in (*containers, Fraction, UnionType, Marker) or (
        isinstance(thing, type) and not library.is_user_code(thing)
    )


def _is_plain_attribute(thing: Any, name: str) -> bool:
    kind = type(thing)
    if isinstance(thing, ModuleType) or any(
        isinstance(class_attribute(kind, hook), FunctionType) for hook in ("__getattr__", "__getattribute__")
    ):
        return False
    if isinstance(thing, type) and is_computed(thing, name):
        return False
    found = class_attribute(kind, name)
    if isinstance(thing, Enum) and name in ("name", "value"):
        return True
    return isinstance(found, FunctionType) or not (
        hasattr(found, "fget") or hasattr(found, "func") or library.is_user_code(type(found))
    )


def _may_be_slow(step: Step, values: list[Any]) -> bool:
    """A step on a path that no game takes should not cost minutes."""
    if step.op not in ("mul", "pow", "lshift", "call", "to_tuple", "unpack"):
        return False
    if any(type(value) is range and abs(value.stop - value.start) > _LARGE for value in values):
        return True
    if step.op == "mul" and not any(isinstance(value, str | tuple | list) for value in values):
        return False
    is_costly = step.op != "call" or getattr(values[0], "__name__", "") in ("pow", "factorial", "comb", "perm")
    return is_costly and any(type(value) is int and value > _LARGE for value in values[step.op in ("pow", "lshift") :])


def _is_lasting(result: Any, heap: Heap | None) -> bool:
    """Whether every run may share this one object."""
    if type(result) in SCALARS or type(result) in (Fraction, slice, UnionType) or isinstance(result, Method | Bound):
        return True
    if is_shared(result) or library.type_name(type(result)) in library.NUMPY_SCALARS:
        return True
    if heap is not None and id(result) in heap.constants:
        return True
    is_wrapper = type(result) is Walk or not (heap or Heap()).has_identity(result)
    return is_wrapper and all(_is_lasting(part, heap) for part in contents(result))
