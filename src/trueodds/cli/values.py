"""Values as people type them: 1/512, 0.6%, "1 in 5,565", 0xD9ED, [1,2,3], and sweeps such as 4,8,16 or 0..60."""

from __future__ import annotations

import ast
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from trueodds.errors import InputError

LONGEST_SWEEP = 100_000

_WORDS = {"true": True, "false": False, "none": None}
_NUMBER = r"[-+]?(?:\d[\d_]*\.?\d*|\.\d+)(?:e[-+]?\d{1,4})?"
_RATIO = re.compile(rf"({_NUMBER})\s*(?:/|in)\s*({_NUMBER})", re.IGNORECASE)
_PERCENT = re.compile(rf"({_NUMBER})\s*%", re.IGNORECASE)
_GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)"
_GROUPED_ODDS = re.compile(rf"(?<=in)\s*{_GROUPED}(?!\s*in)", re.IGNORECASE)
_AMBIGUOUS = re.compile(rf"(.*(/|\.\.))?[-+]?{_GROUPED}(\.\d+)?%?|.*\d,0\d\d.*")
_RANGE = re.compile(r"([-+.\d][^:]*?)\.\.([^:]+)(?::(.+))?")
_ASSIGNMENT = re.compile(r"([^\W\d]\w*(?:\.[^=.]+)*)=(?!=)(.*)", re.DOTALL)


def parse_value(text: str) -> Any:
    """One value. Text that is nothing else stays text.

    >>> parse_value("0.6%"), parse_value("1 in 5,565"), parse_value("0xFF"), parse_value("[1/2, big]")
    (Fraction(3, 500), Fraction(1, 5565), 255, [Fraction(1, 2), 'big'])
    """
    text = _without_grouped_odds(text.strip())
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if found := _PERCENT.fullmatch(text):
        return _simplest(Fraction(found[1]) / 100)
    if found := _RATIO.fullmatch(text):
        if not Fraction(found[2]):
            raise InputError(f"{text} divides by zero.")
        return _simplest(Fraction(found[1]) / Fraction(found[2]))
    if re.fullmatch(r"[-+]?\d{1,4000}", text):
        return int(text)
    if text.startswith(("[", "(", "{")):
        return _collection(text)
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text
    return value if isinstance(value, int | float | str) else text


def parse_single(text: str) -> Any:
    """One value in a place that takes no sweep, where 3,000 can only be a number."""
    text = text.strip()
    return parse_value(text.replace(",", "") if re.fullmatch(rf"[-+]?{_GROUPED}(\.\d+)?", text) else text)


def parse_number(name: str, text: str) -> Any:
    value = parse_single(text)
    if type(value) not in (int, float, Fraction) or not -math.inf < value < math.inf:
        raise InputError(f"{name} takes a number, and {text.strip()!r} is not one.")
    return value


def parse_count(name: str, text: str) -> int:
    """
    >>> [parse_count("--runs", text) for text in ("5,000,000", "5e6", "5M", "20k")]
    [5000000, 5000000, 5000000, 20000]
    """
    value = parse_number(name, re.sub(r"(?<=\d)[kKmM]$", lambda found: "e3" if found[0] in "kK" else "e6", text))
    if value < 1 or value % 1:
        raise InputError(f"{name} takes a whole number of 1 or more, not {text.strip()}.")
    return int(value)


def parse_sweep(name: str, text: str) -> list[Any]:
    """The values that `name=text` stands for: one, unless it is a sweep."""
    text = _without_grouped_odds(text.strip())
    if not text:
        raise InputError(f"{name}= has no value.", fix=f"Write it with no spaces: {name}=3.")
    if not text.endswith(",") and len(_split(text, ",")) > 1 and _AMBIGUOUS.fullmatch(text):
        raise InputError(
            f"{name}={text} could be one number or a sweep over several.",
            fix=f"For one number write {name}={text.replace(',', '')} and for a sweep end with a comma: {name}={text},",
        )
    values = [value for item in _split(text, ",") for value in _range(name, item) or [parse_value(item)]]
    if not values:
        raise InputError(f"{name}={text} has no value.")
    return values


def is_assignment(word: str) -> bool:
    return _ASSIGNMENT.fullmatch(word) is not None


def parse_assignments(words: Sequence[str]) -> dict[str, list[Any]]:
    """Each name in `name=value` words, with its values."""
    sweeps: dict[str, list[Any]] = {}
    for word in words:
        found = _ASSIGNMENT.fullmatch(word)
        if not found:
            raise InputError(f"{word.strip()!r} is not a parameter.", fix="Write it as name=value, with no spaces.")
        name = found[1]
        if "," in name:
            name, values = _member_sweep(name, found[2])
        else:
            values = parse_sweep(name, found[2])
        if clash := [old for old in sweeps if f"{name}.".startswith(f"{old}.") or old.startswith(f"{name}.")]:
            raise InputError(f"{min(name, clash[0])} is given twice.", fix="To try several values, write name=1,2,3.")
        sweeps[name] = values
    _require_short(math.prod(map(len, sweeps.values())))
    return sweeps


def combinations(sweeps: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """Every setting of a sweep. The last name varies fastest."""
    return (dict(zip(sweeps, values, strict=True)) for values in itertools.product(*sweeps.values()))


def nested(setting: dict[str, Any]) -> dict[str, Any]:
    """Gathers dotted names into dicts.

    >>> nested({"bets.bar": 3, "bets.apple": 1})
    {'bets': {'bar': 3, 'apple': 1}}
    """
    params: dict[Any, Any] = {}
    for name, value in setting.items():
        first, *members = name.split(".")
        *path, last = [first, *map(parse_value, members)]
        place = params
        for key in path:
            place = place.setdefault(key, {})
        place[last] = value
    return params


def _member_sweep(names: str, text: str) -> tuple[str, list[Any]]:
    """bets.bar,apple=1 is a sweep over {bar: 1} and {apple: 1}."""
    name, _, members = names.rpartition(".")
    return name, [{parse_value(member): value} for member in _split(members, ",") for value in parse_sweep(name, text)]


def _range(name: str, text: str) -> list[Any]:
    found = _RANGE.fullmatch(text)
    if not found or text.startswith(("./", "../")):
        return []
    typed = [parse_value(part) for part in (found[1], found[2], found[3] or "1")]
    if not all(type(part) in (int, Fraction) or (type(part) is float and math.isfinite(part)) for part in typed):
        raise InputError(
            f"{name}={text} is not a range of numbers.", fix=f"Write {name}=0..60, or in steps: {name}=0..60:5."
        )
    first, last, step = (Fraction(str(part)) for part in typed)
    if not found[3] and (first.denominator > 1 or last.denominator > 1 or "%" in text):
        raise InputError(
            f"{name}={text} needs a step.", fix=f"Add one after a colon, as in {name}=0.1..0.5:0.1 or {name}=1%..5%:1%."
        )
    if step <= 0 or last < first:
        raise InputError(f"{name}={text} is empty.", fix="A range goes upwards, in steps above 0.")
    count = (last - first) // step + 1
    _require_short(count)
    convert = float if any(isinstance(part, float) for part in typed) else _simplest
    return [convert(first + index * step) for index in range(count)]


def _collection(text: str) -> Any:
    if text[0] + text[-1] not in ("[]", "()", "{}"):
        raise InputError(
            f"The brackets in {text} do not match.", fix="Put quotes around a value that has spaces in it."
        )
    items = _split(text[1:-1], ",")
    if text[0] != "{":
        return (list if text[0] == "[" else tuple)(map(parse_value, items))
    pairs = [_split(item, ":=") for item in items]
    try:
        if pairs and all(len(pair) == 1 for pair in pairs):
            return set(map(parse_value, items))
        return {parse_value(key): parse_value(value) for key, value in pairs}
    except (TypeError, ValueError):
        raise InputError(f"{text} is neither a dict nor a set.", fix="Write a dict as {bar:3,apple:1}.") from None


def _split(text: str, separators: str) -> list[str]:
    """Splits outside brackets and quotes."""
    items, depth = [""], 0
    for token in re.findall(r"""(?<!\w)"[^"]*"|(?<!\w)'[^']*'|.""", text, re.DOTALL):
        depth += (token in "[({") - (token in "])}")
        if depth == 0 and token in separators:
            items.append("")
        else:
            items[-1] += token
    return [item.strip() for item in items if item.strip()]


def _without_grouped_odds(text: str) -> str:
    return _GROUPED_ODDS.sub(lambda found: found[0].replace(",", ""), text)


def _simplest(value: Fraction) -> int | Fraction:
    return value.numerator if value.denominator == 1 else value


def _require_short(count: int) -> None:
    if count > LONGEST_SWEEP:
        raise InputError(
            f"The sweep has over {LONGEST_SWEEP:,} settings.", fix="Take larger steps, as in 0..1000000:1000."
        )
