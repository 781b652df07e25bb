"""Scalar replacement: makes a variable of each slot of a tuple, constant key of a dict and attribute of an object.

Liveness and counters then see each by itself. Every use of an object must read or write one known field, and if it
changes, only one may exist at a time. A tuple is built again for any other use, unless the model asks `is` of tuples.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from types import MemberDescriptorType, MethodDescriptorType, WrapperDescriptorType
from typing import Any

from trueodds.fields import fields_of
from trueodds.language.passes.aliases import Aliases, alias_groups
from trueodds.program.calls import class_attribute, is_descriptor, is_method, special_method
from trueodds.program.graph import blocks_from, instructions
from trueodds.program.ir import Const, Exit, Operand, Program, Register, Step
from trueodds.program.liveness import Liveness
from trueodds.program.values import UNBOUND, method_for
from trueodds.program.walking import walking_method
from trueodds.program.written import remembered

_STORES = {"setitem": 2, "setattr": 1, "init_attr": 1}
_NO_KEY = object()


def replace_with_scalars(program: Program) -> None:
    entry = program.entry
    blocks = blocks_from(entry)
    steps = [step for step in instructions(blocks) if isinstance(step, Step)]
    assigned = {step.detail for step in steps if step.op in ("setattr", "init_attr")}
    groups = alias_groups(blocks)
    for group in groups:
        _use_class(group, assigned)

    @cache
    def live_after() -> dict[Step, set[Register]]:
        liveness = Liveness(entry)
        return {
            step: live for each in blocks for step, live in zip(each.steps, liveness.within(each)[1:], strict=False)
        }

    replacements: dict[Step | Exit, list[Step]] = {}
    for group in groups:
        # Where two groups meet in one step, the second waits for the next round.
        if any(instruction in replacements for instruction in (*group.makers, *group.uses)):
            continue
        if issubclass(group.kind, tuple) and (program.heap.tells_tuples_apart or not _is_plain_tuple(group.kind)):
            continue
        record = _Record(group)
        if record.can_be_split(live_after):
            replacements.update(record.replacements())
    for block in blocks:
        block.steps = [new for step in block.steps for new in replacements.get(step, [step])]
        block.steps += replacements.get(block.exit, [])


def _use_class(group: Aliases, assigned: set[Any]) -> None:
    """Settles the methods of an object whose class is known. None among the names stands for any name."""
    kind = group.kind
    for use in list(group.uses):
        if not isinstance(use, Step) or not group.is_only_subject(use):
            continue
        value: Any = _NO_KEY
        other = use.args[-1]
        if use.op == "special":
            value = special_method(kind, use.detail)
        elif use.op == "expect_known_iterator" and walking_method(kind) in (None, *use.detail[1]):
            value = None
        elif use.op == "is" and isinstance(other, Const) and not isinstance(other.value, kind):
            value = False
        elif use.op == "look_up" or (use.op == "look_up_above" and isinstance(other, Const)):
            found = class_attribute(kind, use.detail, other.value if isinstance(other, Const) else None)
            is_shadowed = kind.__dictoffset__ and {use.detail, None} & assigned
            if is_method(found) and not is_shadowed and not _has_hook(kind, "__getattribute__"):
                value = method_for(found)
        if value is not _NO_KEY:
            use.op, use.args, use.detail = "copy", (Const(value),), None
            group.uses.remove(use)


def _is_plain_tuple(kind: type) -> bool:
    """Whether its fields' names mean its places, which a subclass can change."""
    base: Any = next((each for each in kind.__mro__ if tuple in each.__bases__), tuple)
    return kind is tuple or (
        "_fields" in vars(base)
        and not _has_hook(kind, "__getattribute__")
        and all(class_attribute(kind, name) is vars(base).get(name) for name in ("_fields", *base._fields))
    )


def _has_hook(kind: type, name: str) -> bool:
    return not isinstance(class_attribute(kind, name), WrapperDescriptorType | MethodDescriptorType | None)


class _Record:
    def __init__(self, group: Aliases) -> None:
        self._group, self._kind = group, group.kind
        self._is_immutable = issubclass(self._kind, tuple)
        self._is_object = not issubclass(self._kind, tuple | list | dict | set)
        self._contents = {maker: self._made_with(maker) for maker in group.makers if isinstance(maker, Step)}
        self._keys: list[Any] = list(next(iter(self._contents.values())) or ())
        if self._is_object:
            names = (use.detail for use in group.uses if isinstance(use, Step) and use.op in (*_STORES, "getattr"))
            self._keys = list(dict.fromkeys(names))
        self._key_of = {use: self._key_used(use) for use in group.uses}
        self._is_changed = any(isinstance(use, Step) and use.op in _STORES for use in group.uses)
        self._fields: dict[tuple[Register | None, Any], Register] = {}

    def _made_with(self, maker: Step) -> dict[Any, Operand] | None:
        first = maker.args[0] if maker.args else None
        if maker.op == "copy" and isinstance(first, Const):
            if getattr(first.value, "__dict__", None):
                # Its attributes are in none of its places.
                return None
            return {place: Const(remembered(item)) for place, item in enumerate(tuple.__iter__(first.value))}
        if maker.op in ("tuple", "list", "record"):
            return dict(enumerate(maker.args[maker.op == "record" :]))
        if maker.op == "dict":
            keys = [key.value for key in maker.args[::2] if isinstance(key, Const) and type(key.value) in (str, int)]
            return dict(zip(keys, maker.args[1::2], strict=True)) if 2 * len(keys) == len(maker.args) else None
        hooks = ("__getattr__", "__getattribute__", "__del__")
        is_plain = self._is_object and not issubclass(self._kind, BaseException)
        return {} if is_plain and not any(_has_hook(self._kind, hook) for hook in hooks) else None

    def _key_used(self, use: Step | Exit) -> Any:
        """The one field that this use reads or writes."""
        if not isinstance(use, Step) or not self._group.is_only_subject(use):
            return _NO_KEY
        kind, key = self._kind, use.detail
        if self._is_object:
            if use.op == "field" and key in getattr(kind, "__dataclass_fields__", ()) and key in self._keys:
                return key
            if use.op not in ("getattr", "setattr", "init_attr") or key is None or key.startswith("__"):
                return _NO_KEY
            found = class_attribute(kind, key)
            is_data = isinstance(found, MemberDescriptorType) or (kind.__dictoffset__ and not is_descriptor(found))
            return key if is_data and not (use.op == "setattr" and _has_hook(kind, "__setattr__")) else _NO_KEY
        if use.op in ("getattr", "field") and key in getattr(kind, "_fields", ()):
            return kind._fields.index(key)
        if use.op in ("field", "quantity") and kind is dict:
            return key if key in fields_of(dict.fromkeys(self._keys)) else _NO_KEY
        is_item = use.op == "getitem" or (use.op == "setitem" and not self._is_immutable)
        if not is_item or _has_hook(kind, "__getitem__") or not isinstance(index := use.args[1], Const):
            return _NO_KEY
        if type(key := index.value) is int and key < 0 and kind is not dict:
            key += len(self._keys)
        return key if type(key) in (int, str) and key in self._keys else _NO_KEY

    def _is_unpacked(self, use: Step | Exit) -> bool:
        is_sequence = issubclass(self._kind, tuple | list) and not _has_hook(self._kind, "__iter__")
        return is_sequence and isinstance(use, Step) and use.op == "unpack" and use.detail == (len(self._keys), None)

    def can_be_split(self, live_after: Callable[[], dict[Step, set[Register]]]) -> bool:
        shapes = list(self._contents.values())
        if self._contents.keys() & self._key_of.keys():
            return False
        if any(shape is None or (not self._is_object and list(shape) != self._keys) for shape in shapes):
            return False
        if any(maker.op == "new" for maker in self._contents) != self._is_object:
            return False
        is_followed = [key is not _NO_KEY or self._is_unpacked(use) for use, key in self._key_of.items()]
        # A tuple can be built again for any other use, since nothing depends on which tuple it is.
        if not (any(is_followed) if self._is_immutable else all(is_followed)):
            return False
        # The fields of an object that changes are shared by all its names, so only one may exist at a time.
        return not self._is_changed or all(
            live_after()[maker] & self._group.registers.keys() <= {maker.target} for maker in self._contents
        )

    def _field(self, holder: Operand | None, key: Any) -> Register:
        assert isinstance(holder, Register)
        place = None if self._is_changed else holder, key
        if place not in self._fields:
            name = holder.name if not self._is_changed and holder.name else self._group.name
            label = getattr(self._kind, "_fields", {key: key})[key]
            suffix = f".{label}" if self._is_object or label != key else f"[{key!r}]"
            self._fields[place] = Register(name and name + suffix)
        return self._fields[place]

    def replacements(self) -> Iterator[tuple[Step | Exit, list[Step]]]:
        for maker, contents in self._contents.items():
            values = contents or {key: Const(self._class_default(key)) for key in self._keys}
            yield (
                maker,
                [Step("copy", (values[key],), self._field(maker.target, key), maker.span) for key in self._keys],
            )
        for copy in self._group.copies:
            source = copy.args[0]
            yield (
                copy,
                [
                    Step(
                        "copy",
                        (source if isinstance(source, Const) else self._field(source, key),),
                        self._field(copy.target, key),
                        copy.span,
                    )
                    for key in self._keys
                    if not self._is_changed
                ],
            )
        for use, key in self._key_of.items():
            yield use, list(self._rewritten(use, key))

    def _class_default(self, name: str) -> Any:
        found = class_attribute(self._kind, name, default=UNBOUND)
        return UNBOUND if isinstance(found, MemberDescriptorType) else remembered(found)

    def _rewritten(self, use: Step | Exit, key: Any) -> Iterator[Step]:
        if isinstance(use, Step) and key is not _NO_KEY:
            field = self._field(use.args[0], key)
            if use.op in _STORES:
                yield Step("copy", (use.args[_STORES[use.op]],), field, use.span)
            else:
                missing = AttributeError, f"{self._kind.__name__!r} object has no attribute {key!r}"
                yield Step("load", (field,), use.target, use.span, missing)
        elif self._is_unpacked(use):
            yield Step("tuple", tuple(self._field(use.args[0], key) for key in self._keys), use.target, use.span)
        else:
            rebuilt: dict[Operand, Register] = {
                argument: Register() for argument in use.args if argument in self._group.registers
            }
            for holder, whole in rebuilt.items():
                fields = tuple(self._field(holder, key) for key in self._keys)
                is_plain = self._kind is tuple
                yield Step(
                    "tuple" if is_plain else "record",
                    fields if is_plain else (Const(self._kind), *fields),
                    whole,
                    use.span,
                )
            use.args = tuple(rebuilt.get(argument, argument) for argument in use.args)
            if isinstance(use, Step):
                yield use
