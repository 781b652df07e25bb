"""Functions in machine code that the model's own calls. Each is written into the module when it is first needed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol

from trueodds.engine.native.assembly import Code, Value
from trueodds.engine.native.memo import Oracle
from trueodds.engine.native.objects.layout import VALUE, Object
from trueodds.engine.native.words import Word

#: What a routine gives if it leaves the work to Python. Whatever it has changed must be harmless to do again.
DECLINED = -(1 << 63)

Arguments = ParamSpec("Arguments")


class Writer(Protocol):
    """A function being written: the model's, or a routine."""

    code: Code
    arena: Value
    oracle: Oracle

    def require(self, condition: Value) -> None:
        """Leaves the step to Python unless the condition holds."""

    def blank(self, kind: type) -> int:
        """The address of the blank object of a built-in class."""


class _Routine:
    def __init__(self, code: Code, caller: Writer) -> None:
        self.code, self.arena, self.oracle, self._caller = code, code.arguments[0], caller.oracle, caller

    def require(self, condition: Value) -> None:
        with self.code.when(~condition, rarely=True):
            self.code.give(DECLINED)

    def blank(self, kind: type) -> int:
        return self._caller.blank(kind)


def _parts(argument: Any) -> tuple[Value | int, ...]:
    if isinstance(argument, Word):
        return argument.tag, argument.bits
    return (argument.address,) if isinstance(argument, Object) else (argument,)


def _received(argument: Any, parts: Iterator[Value]) -> Any:
    if isinstance(argument, Word):
        return Word(VALUE, next(parts), next(parts))
    return Object(next(parts)) if isinstance(argument, Object) else next(parts)


def call(write: Callable[..., Value | int], writer: Writer, *arguments: Any, **settings: Any) -> Value:
    """The arguments are words, objects and numbers. There is one function for each choice of the settings."""
    parts, module = [part for argument in arguments for part in _parts(argument)], writer.code.module
    name = ".".join([write.__name__, str(len(parts)), *(f"{key}{int(value)}" for key, value in settings.items())])
    if name not in module.functions:
        code = Code(module, name, 1 + len(parts))
        received = iter(code.arguments[1:])
        code.give(write(_Routine(code, writer), *[_received(each, received) for each in arguments], **settings))
    return writer.code.call(name, writer.arena, *parts)


def routine(write: Callable[Concatenate[Writer, Arguments], Value | int]) -> Callable[..., Value]:
    @wraps(write)
    def checked(writer: Writer, *arguments: Any, **settings: Any) -> Value:
        writer.require((result := call(write, writer, *arguments, **settings)).differs(DECLINED))
        return result

    return checked


def object_in(writer: Writer, word: Word, types: int) -> Object:
    """For a word that is known to be an object."""
    writer.require((thing := Object(word.bits)).is_a(types))
    return thing
