"""The steps that become machine instructions. Each case says which tags it takes, and keeps Python's meaning."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from trueodds.engine.native.assembly import Value
from trueodds.engine.native.words import ANY, ATOM, BOOL, FLOAT, INT, NUMBER, UNBOUND_BITS, WHOLE, Word, word_of
from trueodds.program.ties import LARGEST_WHOLE_STEP


class Requiring(Protocol):
    def require(self, condition: Value) -> None:
        """Leaves the step to Python unless the condition holds."""


class Checks(Requiring, Protocol):
    def overflows(self, condition: Value) -> None:
        """Notes that the result is wrong beyond its low 64 bits if the condition holds."""

    def change(self, bits: Value) -> None:
        """Gives the step's first operand new contents. No `require` may follow."""


class Case(NamedTuple):
    takes: tuple[int, ...]
    gives: int
    #: From the checks and the arguments to the result, which may be bare if `gives` is one tag.
    write: Callable[..., Value | Word]
    #: False if what it leaves to Python may have a result with other tags.
    is_sure: bool = True


def as_float(checks: Requiring, word: Word) -> Value:
    """Beyond 2**53 Python compares and divides integers more finely than floats can."""
    real = word.bits.cast("bitcast", "double")
    if word.kind & NUMBER == FLOAT:
        return real
    is_float = word.is_in(FLOAT)
    checks.require(is_float | (word.bits + (1 << 53)).is_under(1 << 54))
    return is_float.choose(real, word.bits.cast("sitofp", "double"))


def real_constant(like: Value, number: float) -> Value:
    return Value(like.code, f"{number:.17e}", "double")


def _summable(checks: Checks, word: Word) -> Value:
    checks.require((word.bits + (LARGEST_WHOLE_STEP - 1)).is_under(2 * LARGEST_WHOLE_STEP - 1))
    return word.bits


def _checked(operation: str, checks: Checks, left: Word, right: Word) -> Value:
    result, overflowed = left.bits.checked(operation, right.bits)
    checks.overflows(overflowed)
    return result


def _real(instruction: str, checks: Checks, left: Word, right: Word) -> Value:
    result = "i1" if instruction.startswith("fcmp") else None
    return as_float(checks, left).apply(instruction, as_float(checks, right), result)


def _whole(instruction: str, _: Checks, left: Word, right: Word) -> Value:
    return left.bits.apply(instruction, right.bits, "i1" if instruction.startswith("icmp") else None)


def _divide(checks: Checks, left: Word, right: Word) -> Value:
    divisor = as_float(checks, right)
    checks.require(divisor.apply("fcmp une", real_constant(divisor, 0), "i1"))
    return as_float(checks, left).apply("fdiv", divisor)


def _floored(wants_remainder: bool, checks: Checks, left: Word, right: Word) -> Value:
    top, bottom = left.bits, right.bits
    if bottom.name.isdigit() and (size := int(bottom.name)).bit_count() == 1:
        return top & (size - 1) if wants_remainder else top.shifted_down(size.bit_length() - 1)
    checks.require(bottom.differs(0) & (bottom.differs(-1) | top.differs(1 << 63)))
    remainder = top.apply("srem", bottom)
    is_off = remainder.differs(0) & ((remainder ^ bottom) < 0)
    return remainder + is_off.choose(bottom, 0) if wants_remainder else top.apply("sdiv", bottom) - is_off.widened()


def _shift_up(checks: Checks, left: Word, right: Word) -> Value:
    checks.require(right.bits.is_under(64))
    result = left.bits << right.bits
    checks.overflows(result.shifted_down(right.bits).differs(left.bits))
    return result


def _shift_down(checks: Checks, left: Word, right: Word) -> Value:
    checks.require(right.bits >= 0)
    return left.bits.shifted_down((right.bits < 63).choose(right.bits, 63))


def _negate(checks: Checks, word: Word) -> Value:
    return _checked("sub", checks, word_of(INT, word.bits.code.lift(0)), word)


def _is_same(wanted: bool, _: Checks, left: Word, right: Word) -> Value:
    same = left.tag.equals(right.tag) & left.bits.equals(right.bits)
    return same if wanted else ~same


def _extreme(test: str, is_real: bool, checks: Checks, *words: Word) -> Word:
    best = words[0]
    for word in words[1:]:
        wins = _real(f"fcmp o{test}", checks, word, best) if is_real else _whole(f"icmp s{test}", checks, word, best)
        best = Word(best.kind | word.kind, wins.choose(word.tag, best.tag), wins.choose(word.bits, best.bits))
    return best


def intrinsic(name: str, *reals: Value) -> Value:
    """Those that round are the C library's, as CPython's are. LLVM would rewrite them, and change the last digit."""
    if name in ("pow", "exp", "log"):
        return reals[0].code.call(name, *reals, result="double", attributes="nobuiltin")
    return reals[0].code.call(f"llvm.{name}.f64", *reals, result="double")


def is_smaller(real: Value, size: float) -> Value:
    return intrinsic("fabs", real).apply("fcmp olt", real_constant(real, size), "i1")


def _rounded(way: str, checks: Checks, word: Word) -> Value:
    real = as_float(checks, word)
    checks.require(is_smaller(real, 2.0**62))
    return intrinsic(way, real).cast("fptosi", "i64")


def _library(name: str, checks: Checks, *words: Word) -> Value:
    """Wherever Python raises or turns to complex numbers, the C library's result is not finite."""
    result = intrinsic(name, *(as_float(checks, word) for word in words))
    checks.require(is_smaller(result, 1e308))
    return result


def _range_size(checks: Checks, start: Word, stop: Word, step: Word) -> Value:
    size, overflowed = stop.bits.checked("sub", start.bits)
    checks.require(~overflowed & (size > 0) & (step.bits > 0))
    return (size - 1) // step.bits + 1


def add_up_to(cap: int, checks: Checks, tally: Word, gain: Word) -> Value:
    checks.require(gain.bits >= 0)
    total = _checked("add", checks, tally, gain)
    return (total < cap).choose(total, cap)


def position_in(size: Value | int, checks: Requiring, index: Word) -> Value:
    position = (index.bits < 0).choose(index.bits + size, index.bits)
    checks.require(position.is_under(size))
    return position


def _magnitude(word: Word) -> Value:
    """Unsigned."""
    return (word.bits < 0).choose(~word.bits + 1, word.bits)


def _bits(_: Checks, word: Word) -> Value:
    return word.bits


def _truth(wanted: bool) -> list[Case]:
    tests: dict[int, Callable[[Value], Value]] = {
        WHOLE: lambda bits: bits.differs(0),
        FLOAT: lambda bits: (bits << 1).differs(0),
        ATOM: lambda bits: bits >= UNBOUND_BITS,
    }
    return [
        Case((kind,), BOOL, lambda _, word, test=test: test(word.bits) ^ int(not wanted))
        for kind, test in tests.items()
    ]


def _comparison(test: str) -> list[Case]:
    whole, real = {"eq": ("eq", "oeq"), "ne": ("ne", "une")}.get(test, (f"s{test}", f"o{test}"))
    cases = [
        Case(_WHOLES, BOOL, partial(_whole, f"icmp {whole}")),
        Case(_NUMBERS, BOOL, partial(_real, f"fcmp {real}")),
    ]
    if test in ("eq", "ne"):
        cases.append(Case((NUMBER | ATOM, NUMBER | ATOM), BOOL, partial(_is_same, test == "eq")))
    return cases


def _rounding(way: str) -> list[Case]:
    return [Case((WHOLE,), INT, _bits), Case((FLOAT,), INT, partial(_rounded, way))]


_WHOLES, _NUMBERS = (WHOLE, WHOLE), (NUMBER, NUMBER)

#: By operation or library function. The first case that takes the arguments applies.
CASES: dict[Any, Sequence[Case]] = {
    **{
        name: [Case(_WHOLES, INT, partial(_checked, name)), Case(_NUMBERS, FLOAT, partial(_real, f"f{name}"))]
        for name in ("add", "sub", "mul")
    },
    **{
        name: [Case((BOOL, BOOL), BOOL, partial(_whole, name)), Case(_WHOLES, INT, partial(_whole, name))]
        for name in ("and", "or", "xor")
    },
    **{test: _comparison(test) for test in ("lt", "le", "gt", "ge", "eq", "ne")},
    "truediv": [Case(_NUMBERS, FLOAT, _divide)],
    "floordiv": [Case(_WHOLES, INT, partial(_floored, False))],
    "mod": [Case(_WHOLES, INT, partial(_floored, True))],
    "pow": [Case(takes, FLOAT, partial(_library, "pow")) for takes in ((FLOAT, NUMBER), (NUMBER, FLOAT))],
    "lshift": [Case(_WHOLES, INT, _shift_up)],
    "rshift": [Case(_WHOLES, INT, _shift_down)],
    "neg": [Case((WHOLE,), INT, _negate), Case((FLOAT,), FLOAT, lambda _, word: word.bits ^ (1 << 63))],
    "pos": [Case((WHOLE,), INT, _bits), Case((FLOAT,), FLOAT, _bits)],
    "invert": [Case((INT,), INT, lambda _, word: ~word.bits)],
    "not": _truth(False),
    "truth": _truth(True),
    "is": [Case(takes, BOOL, partial(_is_same, True)) for takes in ((ATOM | BOOL, ANY), (ANY, ATOM | BOOL))],
    "range_size": [Case((INT, INT, INT), INT, _range_size)],
    "expect_number": [Case((NUMBER,), INT, _bits)],
    "expect_int": [Case((INT,), INT, _bits)],
    "expect_summable": [Case((WHOLE,), INT, _summable)],
    bool: _truth(True),
    int: _rounding("trunc"),
    round: _rounding("rint"),
    math.floor: _rounding("floor"),
    math.ceil: _rounding("ceil"),
    float: [Case((NUMBER,), FLOAT, as_float)],
    abs: [
        Case((WHOLE,), INT, lambda checks, word: (word.bits < 0).choose(_negate(checks, word), word.bits)),
        Case((FLOAT,), FLOAT, lambda _, word: word.bits & ((1 << 63) - 1)),
    ],
    ".bit_count": [Case((INT,), INT, lambda _, word: _magnitude(word).ones())],
    ".bit_length": [Case((INT,), INT, lambda _, word: word.bits.code.lift(64) - _magnitude(word).leading_zeros())],
    **{
        function: [Case((NUMBER,), FLOAT, partial(_library, function.__name__))]
        for function in (math.sqrt, math.log, math.exp)
    },
}


def extreme_cases(function: Any, count: int) -> list[Case]:
    """For `min` or `max` of several arguments. The result is one of them, with its own tag."""
    test = "lt" if function is min else "gt"
    return [Case((kind,) * count, kind, partial(_extreme, test, kind == NUMBER)) for kind in (INT, WHOLE, NUMBER)]
