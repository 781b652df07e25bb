"""Writes one function of LLVM assembly, as text: numbers, arrays, and the operations on them."""

from __future__ import annotations

import struct
from itertools import count
from typing import NamedTuple

BOOL, INT, FLOAT = "i1", "i64", "double"
#: What an array holds, by NumPy's kind and size. Unsigned integers of 64 bits would not fit in a kernel's own.
ITEMS = {"b1": "i8", "f8": FLOAT, "i8": INT} | {f"{sign}{size}": f"i{8 * size}" for sign in "iu" for size in (1, 2, 4)}

_WHOLE = {"+": "add nsw", "-": "sub nsw", "*": "mul nsw", "&": "and", "|": "or", "^": "xor", "<<": "shl", ">>": "ashr"}
_FLOATING = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
_TESTS = {"<": "slt olt", "<=": "sle ole", ">": "sgt ogt", ">=": "sge oge", "==": "eq oeq", "!=": "ne une"}
_WIDENING = {(BOOL, INT): "zext", (BOOL, FLOAT): "uitofp", (INT, FLOAT): "sitofp"}
_OPENING = """declare double @llvm.fabs.f64(double)
declare i64 @llvm.abs.i64(i64, i1)
define void @kernel(ptr %words) nounwind {"""


class NotAKernelError(TypeError):
    """The code is outside the subset."""


class Number(NamedTuple):
    kind: str
    text: str

    def __str__(self) -> str:
        return f"{self.kind} {self.text}"


class Place(NamedTuple):
    """Where an item of an array is."""

    item: str
    address: str


class View(NamedTuple):
    """An array. `columns` is None if it has one dimension."""

    first: Place
    length: Number
    columns: Number | None


class Variable(NamedTuple):
    kind: str
    address: str


def constant(value: float) -> Number:
    if isinstance(value, bool):
        return Number(BOOL, str(value).lower())
    if isinstance(value, float):
        return Number(FLOAT, "0x" + struct.pack(">d", value).hex())
    if not -(2**63) <= value < 2**63:
        raise NotAKernelError(f"{value} does not fit in 64 bits")
    return Number(INT, str(value))


class Assembly:
    """The function takes the address of some words, which hold its arguments and then its results."""

    def __init__(self) -> None:
        self._variables: list[str] = []
        self._lines: list[str] = []
        self._names = count()

    def __str__(self) -> str:
        return "\n".join([_OPENING, *self._variables, *self._lines, "ret void\n}"])

    def _value(self, instruction: str) -> str:
        name = f"%v{next(self._names)}"
        self._lines.append(f"{name} = {instruction}")
        return name

    def label(self) -> str:
        return f"b{next(self._names)}"

    def begin(self, label: str) -> None:
        """The code before it runs on into it, unless that ends in a jump."""
        if not self._lines or not self._lines[-1].startswith("br "):
            self.jump(label)
        self._lines.append(f"{label}:")

    def jump(self, label: str) -> None:
        self._lines.append(f"br label %{label}")

    def branch(self, test: Number, yes: str, no: str) -> None:
        self._lines.append(f"br {self.truth(test)}, label %{yes}, label %{no}")

    def variable(self, kind: str) -> Variable:
        name = f"%s{next(self._names)}"
        self._variables.append(f"{name} = alloca {kind}")
        return Variable(kind, name)

    def get(self, variable: Variable) -> Number:
        return Number(variable.kind, self._value(f"load {variable.kind}, ptr {variable.address}"))

    def set(self, variable: Variable, number: Number) -> None:
        if number.kind != variable.kind:
            raise NotAKernelError(f"a value is {variable.kind} in one place and {number.kind} in another")
        self._lines.append(f"store {number}, ptr {variable.address}")

    def word(self, index: int, kind: str) -> Place:
        return self.offset(Place("f8" if kind == FLOAT else "i8", "%words"), constant(index))

    def pointed_to(self, word: Place, item: str) -> Place:
        return Place(item, self._value(f"load ptr, ptr {word.address}"))

    def offset(self, place: Place, index: Number) -> Place:
        index = self.widened(index, INT)
        address = self._value(f"getelementptr inbounds {ITEMS[place.item]}, ptr {place.address}, {index}")
        return Place(place.item, address)

    def load(self, place: Place) -> Number:
        held = ITEMS[place.item]
        number = Number(held, self._value(f"load {held}, ptr {place.address}"))
        if place.item == "b1":
            return Number(BOOL, self._value(f"icmp ne {number}, 0"))
        if held in (INT, FLOAT):
            return number
        return Number(INT, self._value(f"{'zext' if place.item[0] == 'u' else 'sext'} {number} to {INT}"))

    def store(self, place: Place, number: Number) -> None:
        held = ITEMS[place.item]
        number = self.widened(number, BOOL if place.item == "b1" else FLOAT if held == FLOAT else INT)
        if number.kind != held:
            number = Number(held, self._value(f"{'zext' if number.kind == BOOL else 'trunc'} {number} to {held}"))
        self._lines.append(f"store {number}, ptr {place.address}")

    def widened(self, number: Number, kind: str) -> Number:
        if number.kind == kind:
            return number
        if (number.kind, kind) not in _WIDENING:
            raise NotAKernelError(f"{number.kind} is used as {kind}")
        return Number(kind, self._value(f"{_WIDENING[number.kind, kind]} {number} to {kind}"))

    def truth(self, number: Number) -> Number:
        return number if number.kind == BOOL else self.compare("!=", number, constant(0))

    def operate(self, symbol: str, left: Number, right: Number) -> Number:
        if symbol == "//" and right.text.isdigit() and int(right.text).bit_count() == 1:
            symbol, right = ">>", constant(int(right.text).bit_length() - 1)
        if symbol == "/" or FLOAT in (left.kind, right.kind):
            kind, operation = FLOAT, _FLOATING.get(symbol)
        else:
            kind, operation = BOOL if left.kind == right.kind == BOOL and symbol in "&|^" else INT, _WHOLE.get(symbol)
        if operation is None:
            raise NotAKernelError(f"{symbol} does not apply here")
        return Number(kind, self._value(f"{operation} {self.widened(left, kind)}, {self.widened(right, kind).text}"))

    def compare(self, symbol: str, left: Number, right: Number) -> Number:
        whole, floating = _TESTS[symbol].split()
        kind, test = (FLOAT, f"fcmp {floating}") if FLOAT in (left.kind, right.kind) else (INT, f"icmp {whole}")
        return Number(BOOL, self._value(f"{test} {self.widened(left, kind)}, {self.widened(right, kind).text}"))

    def magnitude(self, number: Number) -> Number:
        call = f"llvm.fabs.f64({number})" if number.kind == FLOAT else f"llvm.abs.i64({number}, i1 false)"
        return Number(number.kind, self._value(f"call {number.kind} @{call}"))

    def select(self, test: Number, yes: Number, no: Number) -> Number:
        if yes.kind != no.kind:
            raise NotAKernelError(f"a value is either {yes.kind} or {no.kind}")
        return Number(yes.kind, self._value(f"select {test}, {yes}, {no}"))
