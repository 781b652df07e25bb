"""Writes LLVM's assembly language. Addresses are plain 64-bit integers, and variables are stack slots."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

MASK = (1 << 64) - 1


def signed(number: int) -> int:
    """The low 64 bits, as two's complement."""
    return ((number + (1 << 63)) & MASK) - (1 << 63)


def _operator(instruction: str, result: str | None = None) -> Callable[[Value, Value | int], Value]:
    def apply(left: Value, right: Value | int) -> Value:
        return left.code.operate(instruction, left, left.code.lift(right), result or left.type)

    return apply


class Value:
    """Arithmetic wraps, `>>` fills with zeros, and comparisons are signed."""

    __slots__ = ("code", "name", "type")

    def __init__(self, code: Code, name: str, type: str = "i64") -> None:
        self.code, self.name, self.type = code, name, type

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def __bool__(self) -> bool:
        raise TypeError("this value is known only at run time")

    __add__, __sub__, __mul__ = _operator("add"), _operator("sub"), _operator("mul")
    __and__, __or__, __xor__ = _operator("and"), _operator("or"), _operator("xor")
    __lshift__, __rshift__ = _operator("shl"), _operator("lshr")
    __floordiv__, __mod__ = _operator("udiv"), _operator("urem")
    __lt__, __le__ = _operator("icmp slt", "i1"), _operator("icmp sle", "i1")
    __gt__, __ge__ = _operator("icmp sgt", "i1"), _operator("icmp sge", "i1")
    equals, differs = _operator("icmp eq", "i1"), _operator("icmp ne", "i1")
    is_under = _operator("icmp ult", "i1")
    shifted_down = _operator("ashr")

    @property
    def literal(self) -> int | None:
        """The number, if it is known as the code is written."""
        return int(self.name) if self.type == "i64" and self.name[0] != "%" else None

    def __invert__(self) -> Value:
        return self ^ -1

    def apply(self, instruction: str, other: Value | int, result: str | None = None) -> Value:
        return _operator(instruction, result)(self, other)

    def cast(self, instruction: str, type: str) -> Value:
        return self.code.compute(f"{instruction} {self} to {type}", type)

    def widened(self) -> Value:
        return self.cast("zext", "i64")

    def choose(self, yes: Value | int, no: Value | int) -> Value:
        yes = self.code.lift(yes)
        return self.code.compute(f"select {self}, {yes}, {self.code.lift(no)}, !unpredictable !0", yes.type)

    def ones(self) -> Value:
        return self.code.call("llvm.ctpop.i64", self)

    def leading_zeros(self) -> Value:
        return self.code.call("llvm.ctlz.i64", self, Value(self.code, "false", "i1"))

    def checked(self, operation: str, other: Value | int) -> tuple[Value, Value]:
        """The result of "add", "sub" or "mul", and whether it overflowed."""
        return self.code.checked(operation, self, self.code.lift(other))

    def wide_product(self, other: Value | int) -> tuple[Value, Value]:
        """The high and the low word of the unsigned product."""
        return self.code.wide_product(self, self.code.lift(other))

    def pointer(self, index: Value | int = 0, type: str = "i64") -> Value:
        base = self.cast("inttoptr", "ptr")
        if isinstance(index, int) and not index:
            return base
        return self.code.compute(f"getelementptr {type}, {base}, {self.code.lift(index)}", "ptr")

    def __getitem__(self, index: Value | int) -> Value:
        return self.code.compute(f"load i64, {self.pointer(index)}")

    def __setitem__(self, index: Value | int, value: Value | int) -> None:
        self.code.line(f"store {self.code.lift(value)}, {self.pointer(index)}")

    def half_word(self, index: Value | int) -> Value:
        return self.code.compute(f"load i32, {self.pointer(index, 'i32')}", "i32").cast("sext", "i64")

    def store(self, index: Value | int, value: Value, type: str) -> None:
        """Into an array of integers that may be narrower than a word."""
        self.code.line(
            f"store {value if type == value.type else value.cast('trunc', type)}, {self.pointer(index, type)}"
        )


class Variable:
    def __init__(self, code: Code, slot: str) -> None:
        self._code, self._slot = code, slot

    def get(self) -> Value:
        return self._code.compute(f"load i64, ptr {self._slot}")

    def set(self, value: Value | int) -> None:
        self._code.line(f"store {self._code.lift(value)}, ptr {self._slot}")

    def add(self, amount: Value | int) -> None:
        self.set(self.get() + amount)


class Module:
    def __init__(self) -> None:
        self.functions: dict[str, Code] = {}
        self.declarations: dict[str, str] = {}
        self.tables: dict[tuple[int, ...], str] = {}

    @property
    def lines(self) -> int:
        return sum(map(len, self.functions.values()))

    def __str__(self) -> str:
        declared = [text for name, text in self.declarations.items() if name not in self.functions]
        tables = [
            f"{name} = private constant [{len(numbers)} x i64] [{', '.join(f'i64 {signed(each)}' for each in numbers)}]"
            for numbers, name in self.tables.items()
        ]
        notes = ["!0 = !{}", '!1 = !{!"branch_weights", i32 1, i32 4000}']
        return "\n".join([*tables, *declared, *map(str, self.functions.values()), *notes])


class Code:
    """One function, from 64-bit integers to a 64-bit integer."""

    def __init__(self, module: Module, name: str, arity: int, *, exported: bool = False) -> None:
        self.module = module
        module.functions[name] = self
        self.arguments = [Value(self, f"%a{place}") for place in range(arity)]
        self._head = f"define {'' if exported else 'internal '}i64 @{name}({', '.join(map(str, self.arguments))})"
        self._slots: list[str] = []
        self._lines: list[str] = []
        self._count = 0
        self._is_open = True

    def __str__(self) -> str:
        ending = ["unreachable"] if self._is_open else []
        return "\n".join([f"{self._head} nounwind {{", *self._slots, *self._lines, *ending, "}"])

    def __len__(self) -> int:
        return len(self._lines)

    def label(self) -> str:
        self._count += 1
        return f"n{self._count}"

    def line(self, text: str) -> None:
        if not self._is_open:
            self.place(self.label())
        self._lines.append(text)

    def lift(self, value: Value | int) -> Value:
        return value if isinstance(value, Value) else Value(self, str(signed(value)))

    def compute(self, text: str, type: str = "i64") -> Value:
        name = f"%{self.label()}"
        self.line(f"{name} = {text}")
        return Value(self, name, type)

    def operate(self, instruction: str, left: Value, right: Value, result: str) -> Value:
        return self.compute(f"{instruction} {left}, {right.name}", result)

    def checked(self, operation: str, left: Value, right: Value) -> tuple[Value, Value]:
        pair = self.call(f"llvm.s{operation}.with.overflow.i64", left, right, result="{i64, i1}")
        return self.compute(f"extractvalue {pair}, 0"), self.compute(f"extractvalue {pair}, 1", "i1")

    def wide_product(self, left: Value, right: Value) -> tuple[Value, Value]:
        product = left.cast("zext", "i128") * right.cast("zext", "i128")
        return (product >> 64).cast("trunc", "i64"), product.cast("trunc", "i64")

    def variable(self, first: Value | int | None = None) -> Variable:
        slot = f"%{self.label()}"
        self._slots += [f"{slot} = alloca i64", f"store i64 0, ptr {slot}"]
        variable = Variable(self, slot)
        if first is not None:
            variable.set(first)
        return variable

    def call(self, name: str, *arguments: Value | int, result: str = "i64", attributes: str = "") -> Value:
        given = [self.lift(argument) for argument in arguments]
        self.module.declarations[name] = f"declare {result} @{name}({', '.join(each.type for each in given)})"
        text = f"call {result} @{name}({', '.join(map(str, given))}) {attributes}"
        if result == "void":
            self.line(text)
            return self.lift(0)
        return self.compute(text, result)

    def call_back(self, address: Value) -> None:
        self.line(f"call void {address.cast('inttoptr', 'ptr').name}() cold")

    def look_up(self, numbers: Sequence[int], index: Value) -> Value:
        """An entry of a constant table. The index must be in range."""
        name = self.module.tables.setdefault(tuple(numbers), f"@table{len(self.module.tables)}")
        return self.compute(f"load i64, {self.compute(f'getelementptr i64, ptr {name}, {index}', 'ptr')}")

    def place(self, label: str) -> None:
        """Starts a block, into which the code so far runs on."""
        self.jump(label)
        self._lines.append(f"{label}:")
        self._is_open = True

    def _end(self, text: str) -> None:
        self.line(text)
        self._is_open = False

    def jump(self, label: str) -> None:
        if self._is_open:
            self._end(f"br label %{label}")

    def branch(self, condition: Value, yes: str, no: str, *, rarely: bool = False) -> None:
        self._end(f"br {condition}, label %{yes}, label %{no}{', !prof !1' if rarely else ''}")

    def leave_if(self, condition: Value, label: str, *, rarely: bool = False) -> None:
        self.branch(condition, label, onward := self.label(), rarely=rarely)
        self.place(onward)

    def switch(self, value: Value, labels: Sequence[str]) -> None:
        cases = " ".join(f"i64 {place}, label %{label}" for place, label in enumerate(labels))
        self._end(f"switch {value}, label %{labels[0]} [{cases}]")

    def give(self, value: Value | int) -> None:
        self._end(f"ret {self.lift(value)}")

    @contextmanager
    def when(self, condition: Value, *, rarely: bool = False) -> Iterator[None]:
        inside, after = self.label(), self.label()
        self.branch(condition, inside, after, rarely=rarely)
        self.place(inside)
        yield
        self.place(after)

    @contextmanager
    def loop(self) -> Iterator[str]:
        """Repeats until the code jumps to the label that this gives."""
        top, after = self.label(), self.label()
        self.place(top)
        yield after
        self.jump(top)
        self.place(after)

    @contextmanager
    def each(self, first: Value | int, end: Value | int) -> Iterator[Value]:
        counter = self.variable(first)
        with self.loop() as done:
            index = counter.get()
            self.leave_if(index >= end, done)
            yield index
            counter.set(index + 1)
