"""Writes code without branches, so that LLVM can run a loop of it on vectors (Allen and others' if-conversion, 1983).

Every line is run, and a mask says whether the path has really come there. Only assignments heed the mask.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from trueodds.engine.native.assembly import Code, Module, Value, Variable

_LOW_HALF = (1 << 32) - 1
_DIVISIONS = ("udiv", "urem", "sdiv", "srem")


class NeedsBranchesError(Exception):
    """The code has an inner loop, reads memory or calls a function."""


class _Masked(Variable):
    def __init__(self, code: PredicatedCode) -> None:
        self._masking = code
        self.value: Value | None = None

    def get(self) -> Value:
        return self._masking.lift(0) if self.value is None else self.value

    def set(self, value: Value | int) -> None:
        code = self._masking
        self.value = code.lift(value) if self.value is None else code.mask.choose(value, self.value)


class PredicatedCode(Code):
    """It is ordinary code outside `predicated`."""

    def __init__(self, module: Module, name: str, arity: int) -> None:
        super().__init__(module, name, arity)
        self._never = self.mask = Value(self, "false", "i1")
        self._is_predicated = False
        self._arriving: dict[str, Value] = {}
        self._placed: set[str] = set()

    @contextmanager
    def predicated(self, go_back: Callable[[str], None], give_up: Callable[[], None]) -> Iterator[None]:
        """These stand in for a jump to a label that is placed already, and for a return."""
        self._is_predicated, self._go_back, self._give_up = True, go_back, give_up
        yield
        self._is_predicated = False

    def masked(self, first: Value | None = None) -> Variable:
        (variable := _Masked(self)).value = first
        return variable

    def variable(self, first: Value | int | None = None) -> Variable:
        return (
            self.masked(self.lift(first or 0) if isinstance(first, int | None) else first)
            if self._is_predicated
            else super().variable(first)
        )

    def line(self, text: str) -> None:
        if self._is_predicated and ("inttoptr" in text or (" call " in text and "@llvm." not in text)):
            raise NeedsBranchesError
        super().line(text)

    def operate(self, instruction: str, left: Value, right: Value, result: str) -> Value:
        if self._is_predicated and instruction in _DIVISIONS and not (right.name.isdigit() and int(right.name)):
            right = self.mask.choose(right, 1)
        return super().operate(instruction, left, right, result)

    def look_up(self, numbers: Sequence[int], index: Value) -> Value:
        return super().look_up(numbers, self.mask.choose(index, 0))

    def checked(self, operation: str, left: Value, right: Value) -> tuple[Value, Value]:
        """A product of large numbers is taken to overflow."""
        result = left.apply(operation, right)
        if operation == "mul":
            return result, ~((left + (1 << 31)) | (right + (1 << 31))).is_under(1 << 32)
        return result, ((left ^ result) & (right ^ (result if operation == "add" else left))) < 0

    def wide_product(self, left: Value, right: Value) -> tuple[Value, Value]:
        """Vectors multiply only halves of words."""
        if not self._is_predicated:
            return super().wide_product(left, right)
        lows = (left & _LOW_HALF) * (right & _LOW_HALF)
        first = (left >> 32) * (right & _LOW_HALF) + (lows >> 32)
        second = (left & _LOW_HALF) * (right >> 32) + (first & _LOW_HALF)
        return (left >> 32) * (right >> 32) + (first >> 32) + (second >> 32), (second << 32) | (lows & _LOW_HALF)

    def enter(self, label: str, mask: Value) -> None:
        self._arriving[label] = self._arriving[label] | mask if label in self._arriving else mask

    def place(self, label: str) -> None:
        if not self._is_predicated:
            return super().place(label)
        self.jump(label)
        self.mask = self._arriving.pop(label, self._never)
        self._placed.add(label)

    def jump(self, label: str) -> None:
        if not self._is_predicated:
            return super().jump(label)
        if label in self._placed:
            self._go_back(label)
        elif self.mask is not self._never:
            self.enter(label, self.mask)
        self.mask = self._never

    def branch(self, condition: Value, yes: str, no: str, *, rarely: bool = False) -> None:
        if not self._is_predicated:
            return super().branch(condition, yes, no, rarely=rarely)
        # Off the path a condition may be undefined, which `and` would pass on.
        for label, mask in [
            (yes, self.mask.choose(condition, self._never)),
            (no, self.mask.choose(~condition, self._never)),
        ]:
            self.mask = mask
            self.jump(label)

    def give(self, value: Value | int) -> None:
        if not self._is_predicated:
            return super().give(value)
        self._give_up()
        self.mask = self._never
