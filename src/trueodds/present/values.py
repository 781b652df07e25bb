"""Outcomes, options and parameters as text and as JSON."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from enum import Enum
from fractions import Fraction
from functools import partial
from typing import Any

from trueodds.fields import class_of, fields_of, hashable, untagged
from trueodds.present.numbers import amount, decimal, fraction, number_json
from trueodds.quick_classes import dataclass
from trueodds.results.numbers import Bounded

#: Control characters, line breaks and marks that reorder text would all break out of a cell.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MISTAKABLE = re.compile(r"\s*|-?[\d.,]+|None|True|False")
_LONGEST_INTEGER = 10**30
_ROUNDING = 1e-8
_LARGE = {2: "million", 3: "billion", 4: "trillion"}


@dataclass(frozen=True)
class Spelled:
    """A value that could be taken for another. Text is shown in quotes, and all else with its classes' names."""

    value: Any

    def __str__(self) -> str:
        return repr(self.value) if type(self.value) is str else shown(self.value, fully=True)


def told_apart(values: Iterable[Any]) -> Callable[[Any], Any]:
    """Gives each of one column's values as it should be shown. JSON has no classes, and an enum goes by its member."""
    distinct = {value for value in values if type(value) not in (int, bool, float)}
    looks = {value: repr(value_json(value)) for value in distinct}
    times = Counter(looks.values())
    alike = {value for value, look in looks.items() if times[look] > 1 and type(value) is not str}
    return lambda value: Spelled(value) if alike and value in alike else value


def outcome(value: object) -> object:
    """An outcome as a table's cell, where plain text is taken for our own words."""
    return Spelled(value) if type(value) is str and _MISTAKABLE.fullmatch(value) else value


def printable(text: str) -> str:
    """One line, with whatever a terminal would obey spelled out."""
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shown(value: object, *, fully: bool = False) -> str:
    """
    >>> shown(12345), shown(Fraction(1, 512)), shown(Fraction(3, 500)), shown({"bar": 3}), shown((1, "a"))
    ('12,345', '1/512', '0.006', 'bar=3', '(1, a)')
    >>> print(shown((1, "1", "")))
    (1, '1', '')
    """
    if type(value) is int and abs(value) < _LONGEST_INTEGER:
        return f"{value:,}"
    kind, value = class_of(value), untagged(value)
    nested = partial(_nested, fully=fully)
    if isinstance(value, Enum):
        kind = type(value) if fully else kind
        return (f"{kind.__name__}." if kind else "") + str(value.name or value.value)
    if isinstance(value, str):
        return str(outcome(value))
    if isinstance(value, bool | Spelled) or value is None:
        return str(value)
    if isinstance(value, int | Fraction):
        return _rational(Fraction(value))
    if isinstance(value, Bounded):
        return f"about {float(value):.10g}" if _is_one_total(value) else _between(value)
    if isinstance(value, float):
        return float.__repr__(value)
    named = value if isinstance(value, Mapping) else fields_of(value)
    if kind := kind or (class_of(hashable(value)) if named else None):
        if named or isinstance(value, Mapping):
            return f"{kind.__name__}({settings(named, fully=fully)})"
        if isinstance(value, tuple | frozenset):
            return kind.__name__ + shown(value, fully=fully)
    if named:
        return settings(named, fully=fully)
    if isinstance(value, tuple | list):
        return ("({})" if isinstance(value, tuple) else "[{}]").format(", ".join(map(nested, value)))
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(nested, value))) + "}"
    return getattr(value, "__name__", None) or str(value)


def value_words(value: object) -> str:
    """A setting, for a reader who has not seen the code."""
    return ("yes" if value else "no") if isinstance(value, bool) else printable(shown(value))


def settings(named: Mapping[Any, Any], *, fully: bool = False) -> str:
    return ", ".join(f"{shown(name, fully=fully)}={_nested(value, fully)}" for name, value in named.items())


def listed(words: Iterable[str], joint: str = "and") -> str:
    *most, last = words
    return f"{', '.join(most)} {joint} {last}" if most else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def json_key(name: object) -> str:
    return name if type(name) is str else shown(name)


def value_json(value: object) -> Any:
    if isinstance(value, Spelled) and type(value.value) is str:
        return value.value
    if isinstance(value, Enum | Spelled):
        return shown(value)
    value = untagged(value)
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Bounded) and not _is_one_total(value):
        return number_json(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, int | Fraction):
        exact = Fraction(value)
        if fraction(exact) is None or (exact.denominator > 1 and abs(exact) > 1e300):
            return decimal(exact)
        return exact.numerator if exact.denominator == 1 else float(exact)
    if named := value if isinstance(value, Mapping) else fields_of(value):
        return {json_key(name): value_json(item) for name, item in named.items()}
    if isinstance(value, tuple | list):
        return [value_json(item) for item in value]
    if isinstance(value, set | frozenset):
        return [value_json(item) for item in sorted(value, key=shown)]
    return shown(value)


def is_a_range(value: object) -> bool:
    return isinstance(value, Bounded) and not _is_one_total(value)


def _is_one_total(value: Bounded) -> bool:
    """Whether only the rounding of floats keeps its bounds apart."""
    return value.high - value.low < (abs(value) or 1) * _ROUNDING


def _between(value: Bounded) -> str:
    """Large bounds are rounded outward, to the digits in which they differ.

    >>> _between(Bounded(0, 23_152_929_400, 23_211_707_000)), _between(Bounded(0, 1_200.0, 1_250.5))
    ('23.15 to 23.22 billion', '1,200 to 1250.5')
    """
    size = max(abs(value.low), abs(value.high))
    if not 1e6 <= size < 1e15 or value.high - value.low < size / 10**5:
        return " to ".join(map(_bound, _without_noise(value)))
    group = (len(str(int(size))) - 1) // 3
    step = 10 ** (len(str(int((value.high - value.low) / 4))) - 1)
    ends = math.floor(value.low) // step * step, -(-math.ceil(value.high) // step) * step
    low, high = (f"{end / 1000**group:.{max(3 * group + 1 - len(str(step)), 0)}f}" for end in ends)
    return f"{low} to {high} {_LARGE[group]}"


def _without_noise(value: Bounded) -> Iterator[float]:
    """Long ends are rounded outward, to about a hundredth of the width.

    >>> list(_without_noise(Bounded(163, 162.54081399999998, 163.29447800000003)))
    [162.54, 163.295]
    """
    for end, rounding in ((value.low, ROUND_FLOOR), (value.high, ROUND_CEILING)):
        if math.isfinite(width := value.high - value.low) and end % 1:
            place = Decimal(1).scaleb(Decimal(width).adjusted() - 2)
            end = float(Decimal(repr(end)).quantize(place, rounding))
        yield end


def give_or_take(value: Bounded) -> str | None:
    """For a large number with close bounds. The margin allows for its rounding.

    >>> give_or_take(Bounded(-1_567_195_136, -1_578_106_880, -1_556_283_392)), give_or_take(Bounded(5, 4, 6))
    ('-1.567 billion ±0.8%', None)
    """
    if not (1e6 <= (size := abs(float(value))) < 1e15 and 0 < value.high - value.low < size / 5):
        return None
    group = (len(str(int(size))) - 1) // 3
    middle = float((text := amount(value / 1000**group, 4)).replace(",", "")) * 1000**group
    share = max(middle - value.low, value.high - middle) / abs(middle)
    return f"{text} {_LARGE[group]} ±{math.ceil(1000 * share) / 10:g}%"


def with_interval(value: Bounded) -> str:
    """
    >>> with_interval(Bounded(305, 302, 307)), with_interval(Bounded(22_945_479_200, 22.75e9, 23.14e9))
    ('305 (302 to 307)', '22.95 billion ±0.9%')
    """
    if brief := give_or_take(value):
        return brief
    middle, low, high = (amount(it) if it % 1 else _bound(it) for it in (float(value), value.low, value.high))
    if not math.isfinite(value.high - value.low):
        ends = [f"{low} or more"] * math.isfinite(value.low) + [f"{high} or less"] * math.isfinite(value.high)
        return f"{middle} ({ends[0] if ends else 'no limit'})"
    return f"{middle} ({low} to {high})"


def _bound(value: float) -> str:
    return shown(int(value) if float(value).is_integer() else value)


def _nested(value: object, fully: bool) -> str:
    """Inside a list a comma separates items, and so cannot group digits."""
    text = shown(value, fully=fully)
    if isinstance(value, int | Fraction):
        return text.replace(",", "")
    return "{" + text + "}" if isinstance(value, Mapping) and value and not class_of(value) else text


def _rational(value: Fraction) -> str:
    if max(abs(value.numerator), value.denominator) >= _LONGEST_INTEGER:
        return amount(value, 12)
    if value.denominator == 1:
        return f"{value.numerator:,}"
    ends_soon = 10**6 % value.denominator == 0
    return amount(value, 30) if ends_soon and (value.numerator != 1 or value.denominator <= 10) else str(value)


def members(record: object, names: str) -> dict[str, Any]:
    """Those of its attributes, for JSON. They are spelled out, so that no renaming can change a key unnoticed."""
    return {name: getattr(record, name) for name in names.split()}
