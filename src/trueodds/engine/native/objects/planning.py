"""Which cases a step needs, where containers are objects."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from trueodds.engine.native import arithmetic
from trueodds.engine.native.arithmetic import Case
from trueodds.engine.native.containers import case
from trueodds.engine.native.inference import Inference
from trueodds.engine.native.objects import cases, classes, collection_steps, item_steps, layout
from trueodds.engine.native.objects.asking import copied_in
from trueodds.engine.native.objects.images import Imaging, ObjectInterner
from trueodds.engine.native.objects.layout import VALUE
from trueodds.engine.native.objects.routines import Writer, object_in
from trueodds.engine.native.planning import ANSWERS
from trueodds.engine.native.words import ANY, ATOM, INT, MUTABLE, OWNED, Word
from trueodds.program.calls import CallSite
from trueodds.program.ir import Const, Operand, Register, Step
from trueodds.program.operations import IN_PLACE
from trueodds.program.values import Method
from trueodds.program.walking import Order

_BUILT = {"tuple": tuple, "list": list, "set": set, "dict": dict}
#: The types that the methods of each class take.
_RECEIVERS = {list: layout.LIST, tuple: layout.TUPLES, deque: layout.DEQUES, set: layout.SET, dict: layout.DICTS}


class ObjectInference(Inference):
    _answers = ANSWERS | {"weights": OWNED}
    _classes_with_methods = (int, *_RECEIVERS)
    _interner: ObjectInterner

    def constant(self, value: Any) -> tuple[int, int]:
        tag, bits = super().constant(value)
        return OWNED if tag & MUTABLE else tag, bits

    def kind(self, operand: Operand, kinds: dict[Register, int]) -> int:
        return super().kind(operand, kinds) & VALUE

    def named(self, step: Step) -> tuple[Any, Sequence[Operand]]:
        if step.op != "call" or not step.detail.keywords:
            return super().named(step)
        name, operands = super().named(replace(step, detail=replace(step.detail, keywords=())))
        return (name, *step.detail.keywords), operands

    def _container_cases(
        self, step: Step, name: Any, operands: Sequence[Operand]
    ) -> tuple[list[Case], Sequence[Operand]]:
        detail, first = step.detail, getattr(step.args[0], "value", None) if step.args else None
        if step.op in _BUILT:
            return case(OWNED, partial(collection_steps.build, _BUILT[step.op]), *[ANY] * len(operands)), operands
        if name == "record" and isinstance(first, type) and (own := classes.record_class(first)):
            fields = operands[1:]
            return case(OWNED, partial(collection_steps.build, self._interner.blank(own)), *[ANY] * len(fields)), fields
        if name == "clone" and isinstance(operands[0], Const):
            image = Imaging(self._interner).finish(first)
            return case(VALUE, lambda writer: copied_in(writer, image)), ()
        if name in ("getattr", "look_up", "setattr", "init_attr") and isinstance(detail, str):
            return self._attribute_cases(name, detail), operands
        if name == "iterable":
            return case(
                OWNED,
                partial(collection_steps.iterable, detail in (Order.HARDLY_MATTERS, Order.CANNOT_MATTER)),
                MUTABLE,
            ), operands
        if name == "unpack" and detail[1] is None:
            return case(OWNED, partial(collection_steps.unpacked, detail[0]), MUTABLE), operands
        if name == "weights" and not detail:
            return case(OWNED, collection_steps.weights, MUTABLE, INT), operands
        if name is None and isinstance(step.args[0], Register) and detail == CallSite(detail.site):
            return case(VALUE, item_steps.call_getter, MUTABLE, ANY), step.args
        if name == "in" and isinstance(operands[1], Const):
            return [], operands
        found = cases.CASES.get(step.op if step.op in IN_PLACE else name, ())
        callee = first.function if type(first) is Method else first
        if step.op == "call" and (owner := getattr(callee, "__objclass__", None)):
            # `dict.copy` makes a plain dict of a Counter.
            types = layout.DICT if callee is dict.copy else _RECEIVERS.get(owner)
            found = [_of_a(types, each) for each in found] if types else []
        return [*arithmetic.CASES.get(name, ()), *found], operands

    def _attribute_cases(self, op: str, text: str) -> list[Case]:
        bits = self._interner.encode(text)[1]
        if op in ("getattr", "look_up"):
            return case(VALUE, partial(collection_steps.attribute, bits, text, op == "look_up"), MUTABLE)
        return case(ATOM, partial(collection_steps.set_attribute, bits, text, op == "init_attr"), MUTABLE, ANY)


def _of_a(types: int, method: Case) -> Case:
    """For a method that was named with its class."""

    def write(writer: Writer, receiver: Word, *words: Word) -> Any:
        object_in(writer, receiver, types)
        return method.write(writer, receiver, *words)

    return method._replace(write=write)
