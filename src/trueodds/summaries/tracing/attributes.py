"""The attributes of the user's objects and the fields of outcomes."""

from __future__ import annotations

from collections import deque
from typing import Any

from trueodds.fields import key_name
from trueodds.program.calls import class_attribute, is_descriptor, is_method
from trueodds.summaries.tracing import keyed
from trueodds.summaries.tracing.algebra import is_whole
from trueodds.summaries.tracing.machine import Machine, NoRule, no_rule
from trueodds.summaries.tracing.objects import is_plain_class
from trueodds.summaries.tracing.shapes import (
    Attached,
    Keyed,
    Listed,
    Record,
    Ref,
    Row,
    is_leaf,
)


def _record_of(machine: Machine, value: Any) -> Record:
    if type(value) is not Ref or not isinstance(content := machine.content(value), Record) or content.kind is deque:
        raise NoRule
    return content


def get(machine: Machine, value: Any, name: str) -> Any:
    if type(value) is Row and type(class_attribute(value.kind, name)).__name__ == "_tuplegetter":
        return getattr(tuple.__new__(value.kind, value.items), name)
    if type(value) is Ref and not isinstance(machine.content(value), Record):
        found = class_attribute(type(machine.example(value)), name)
        return Attached(value, found) if is_method(found) else no_rule()
    record = _record_of(machine, value)
    if name not in record.attributes or not _is_plain_attribute(record.kind, name):
        raise NoRule
    return record.attributes[name]


def _is_plain_attribute(kind: type, name: str) -> bool:
    found = class_attribute(kind, name)
    is_slot = type(found).__name__ == "member_descriptor"
    return is_slot or (not is_descriptor(found) and bool(kind.__dictoffset__))


def put(machine: Machine, value: Any, new: Any, name: str, is_first: bool = False) -> None:
    if is_leaf(value):
        machine.change(value, Listed(()))
    record = _record_of(machine, value)
    if not _is_plain_attribute(record.kind, name) or (
        class_attribute(record.kind, "__setattr__") is not object.__setattr__ and not is_first
    ):
        raise NoRule
    machine.change(value, Record(record.kind, record.attributes | {name: new}))


def new(machine: Machine, kind: Any, *args: Any) -> Any:
    return machine.new(Record(kind, {})) if is_plain_class(kind) and not args else no_rule()


def field(machine: Machine, outcome: Any, name: str) -> Any:
    """The real function finds it, in an outcome with a marker in each place."""
    content = machine.content(outcome) if type(outcome) is Ref else None
    if type(outcome) is Row and name in getattr(outcome.kind, "_fields", ()):
        return get(machine, outcome, name)
    if isinstance(content, Keyed) and content.kind is dict and all(type(key) is str for key in content.entries):
        return keyed.item(machine, outcome, name) if name in content.entries else no_rule()
    is_bare = is_whole(outcome) or (type(outcome) is Row and outcome.kind is tuple) or isinstance(content, Listed)
    return outcome if name == "result" and is_bare else no_rule()


def quantity(machine: Machine, outcome: Any, name: str) -> Any:
    content = machine.content(outcome) if type(outcome) is Ref else None
    if not isinstance(content, Keyed) or content.is_set:
        return field(machine, outcome, name)
    named = [key for key in content.entries if key_name(key) == name]
    return keyed.get(machine, outcome, named[0] if named else name, 0) if len(named) < 2 else no_rule()
