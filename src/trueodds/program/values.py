"""Values that exist only inside a running program."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from threading import Lock
from types import FunctionType
from typing import Any, NoReturn, Self, TypeVar
from weakref import WeakValueDictionary

from trueodds.program.signals import Deoptimisation, refusal
from trueodds.quick_classes import dataclass

Wrapper = TypeVar("Wrapper")


class Marker(Enum):
    UNBOUND = "unbound"
    MISSING = "missing"
    REJECTED = "rejected"


#: What a variable holds before it is assigned.
UNBOUND = Marker.UNBOUND


class Immutable:
    """A run-time value that never changes and compares by its content, so that a state holds it as it is."""


class Composite:
    """A run-time value that a state holds as its parts."""

    __slots__: tuple[str, ...] = ()

    def settled(self) -> Any:
        """The plain value that this has come to stand for, or else itself."""
        return self

    def parts(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.__slots__)

    def set_parts(self, parts: tuple[Any, ...]) -> Self:
        for name, part in zip(self.__slots__, parts, strict=True):
            setattr(self, name, part)
        return self

    def resume(self) -> None:
        """Called once all of a state has been put together again."""


class Undrawn(Composite):
    """A draw whose value is left open until the model looks at it."""

    __slots__ = ()

    #: The type that the model takes it for.
    poses_as: type = object

    def __deepcopy__(self, _: object) -> Self:
        """A copy of a number is the same draw."""
        return self


class Cell(Composite):
    """A variable that closures share."""

    __slots__ = ("cell_contents",)

    def __init__(self, value: Any) -> None:
        self.cell_contents = value


class ClosureCode:
    """What the compiler needs in order to follow a nested function that has become a value."""

    name: str
    node: object
    #: Whether it became a value where it was defined. Otherwise it becomes a new one wherever it is handed on.
    has_identity: bool

    @property
    def poses_as(self) -> type:
        """The class that the model takes its closures to have."""
        return FunctionType


class Closure(Composite):
    __slots__ = ("cells", "code", "defaults")

    def __init__(self, cells: tuple[Cell, ...], defaults: tuple[Any, ...], code: ClosureCode) -> None:
        self.cells = cells
        self.defaults = defaults
        self.code = code

    def __eq__(self, other: object) -> bool:
        if type(other) is Closure and other.code.node is self.code.node and not self.code.has_identity:
            raise Deoptimisation("compared function", self.code.node)
        return self is other

    def __hash__(self) -> int:
        return id(self.code.node)

    def __repr__(self) -> str:
        return f"<function {self.code.name}>"

    @property
    def poses_as(self) -> type:
        return self.code.poses_as

    def __deepcopy__(self, _: object) -> Self:
        """Python never copies a function."""
        return self

    def __copy__(self) -> Self:
        return self

    def __call__(self, *args: Any, **keywords: Any) -> NoReturn:
        raise refusal(
            f"The nested function {self.code.name} is called by library code, where it cannot be followed.",
            "Call it from a loop or a comprehension of your own.",
        )


@dataclass(frozen=True, eq=False)
class Method:
    """A function found on the class of the object before the dot, which becomes its first argument."""

    function: Any


@dataclass(frozen=True, eq=False)
class Bound:
    """Stands for all bound methods and callable objects that run one function."""

    function: Any


def _one_for_each_function(kind: Callable[[Any], Wrapper]) -> Callable[[Any], Wrapper]:
    """So that identity compares them. Each question has its own copies of functions, which must not be kept alive."""
    made: WeakValueDictionary[Any, Wrapper] = WeakValueDictionary()
    lock = Lock()

    def wrapper_for(function: Any) -> Wrapper:
        with lock:
            return made.get(function) or made.setdefault(function, kind(function))

    return wrapper_for


method_for = _one_for_each_function(Method)
bound_for = _one_for_each_function(Bound)
