"""Options and seen values as JSON, and back. Reading never imports or runs anything."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any

from trueodds.errors import InputError
from trueodds.fields import Fields
from trueodds.results.numbers import Tiny

_LONGEST_PLAIN_BITS = 200


@dataclass(frozen=True, eq=False)
class Member:
    """Stands for a member of an Enum, and equals it, without needing its class."""

    enum: str
    name: str

    def __eq__(self, other: object) -> bool:
        other = portable(other)
        return isinstance(other, Member) and (self.enum, self.name) == (other.enum, other.name)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"{self.enum}.{self.name}"


def portable(value: Any) -> Any:
    """A hashable value as it would be after saving and loading."""
    if isinstance(value, Enum):
        return Member(type(value).__name__, value.name or repr(value.value))
    if isinstance(value, tuple | frozenset):
        return (tuple if isinstance(value, tuple) else frozenset)(map(portable, value))
    if isinstance(value, Fields):
        return Fields({portable(name): portable(item) for name, item in value.items()})
    return value


def encoded(value: Any) -> Any:
    match portable(value):
        case None | bool() | str():
            return value
        case Member(enum, name):
            return {"enum": [enum, name]}
        case int(whole):
            # Python refuses to convert very long integers to and from decimal.
            return whole if whole.bit_length() <= _LONGEST_PLAIN_BITS else {"hex": hex(whole)}
        case Tiny() as tiny:
            return {"tiny": str(tiny.decimal)}
        case float(number):
            return number if abs(number) < float("inf") else {"float": repr(number)}
        case Fraction() as fraction:
            return {"fraction": [encoded(fraction.numerator), encoded(fraction.denominator)]}
        case Decimal() as decimal:
            return {"decimal": str(decimal)}
        case bytes(data):
            return {"bytes": data.hex()}
        case tuple(items):
            return [encoded(item) for item in items]
        case frozenset(members):
            return {"set": sorted(map(encoded, members), key=repr)}
        case Fields() as fields:
            return {"fields": [[encoded(name), encoded(item)] for name, item in fields.items()]}
    raise InputError(
        f"The strategy cannot be saved: it involves {value!r}, a {type(value).__name__}.",
        fix="Use numbers, text, enums, tuples or dataclasses as options and as what the player sees.",
    )


def decoded(data: Any) -> Any:
    """Raises ValueError, TypeError or ArithmeticError for anything that `encoded` cannot have written."""
    match data:
        case None | bool() | str() | int() | float():
            return data
        case list():
            return tuple(map(decoded, data))
        case {"enum": [str(enum), str(name)]}:
            return Member(enum, name)
        case {"hex": str(digits)}:
            return int(digits, 16)
        case {"tiny": str(digits)}:
            return Tiny(Decimal(digits))
        case {"float": str(digits)}:
            return float(digits)
        case {"fraction": [numerator, denominator]}:
            return Fraction(decoded(numerator), decoded(denominator))
        case {"decimal": str(digits)}:
            return Decimal(digits)
        case {"bytes": str(digits)}:
            return bytes.fromhex(digits)
        case {"set": list(members)}:
            return frozenset(map(decoded, members))
        case {"fields": list(pairs)}:
            return Fields(dict(decoded(pairs)))
    raise ValueError(f"{str(data)[:60]} is not a value")
