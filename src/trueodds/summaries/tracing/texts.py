"""Operations on a string of draws. A search is an automaton that reads it piece by piece."""

from __future__ import annotations

from typing import Any

from trueodds.summaries.tracing import bags, lists
from trueodds.summaries.tracing.machine import Machine, NoRule
from trueodds.summaries.tracing.paths import pieces_of
from trueodds.summaries.tracing.shapes import Entry, Listed, Text, is_leaf, is_sure


def pieces(machine: Machine, value: Any) -> tuple[Any, ...]:
    if (found := pieces_of(machine.algebra, value)) is None:
        raise NoRule
    return found


def all_pieces(machine: Machine, *values: Any) -> list[Any] | None:
    found = [pieces_of(machine.algebra, value) for value in values]
    return None if None in found else [piece for each in found for piece in each or ()]


def text(parts: Any) -> Any:
    parts = tuple(parts)
    return "".join(parts) if all(map(is_leaf, parts)) else parts[0] if len(parts) == 1 else Text(parts)


def of_entries(machine: Machine, listed: Listed, separator: Any = "") -> Any:
    if type(separator) is not str or (separator and not all(map(is_sure, listed.entries))):
        raise NoRule
    parts: list[Any] = []
    for place, entry in enumerate(listed.entries):
        parts += [separator] * bool(place and separator)
        own = pieces(machine, entry.item)
        parts += own if is_sure(entry) else [machine.choose(entry.times, piece, "") for piece in own]
    return text(parts)


def join(machine: Machine, separator: Any, items: Any) -> Any:
    return of_entries(machine, lists.read(machine, items), separator)


def _longest_start(seen: str, pattern: str) -> str:
    """The longest end of what was seen with which a match could begin."""
    return next(
        seen[cut:] for cut in range(len(seen) + 1) if len(seen) - cut < len(pattern) and pattern.startswith(seen[cut:])
    )


def _after(start: str, piece: str, pattern: str) -> str:
    return _longest_start((start + piece).split(pattern)[-1], pattern)


def _matches(start: str, piece: str, pattern: str) -> int:
    return (start + piece).count(pattern)


def _ends_of_matches(machine: Machine, value: Any, pattern: Any) -> list[Any]:
    """How many matches that do not overlap end in each piece."""
    if type(pattern := machine.known(pattern)) is not str or not pattern:
        raise NoRule
    start, found = "", []
    for piece in pieces(machine, value):
        found.append(machine.algebra.total(_matches, start, piece, pattern))
        start = machine.algebra.total(_after, start, piece, pattern)
    return found


def count(machine: Machine, value: Any, pattern: Any) -> Any:
    return machine.algebra.add(*_ends_of_matches(machine, value, pattern))


def contains(machine: Machine, value: Any, pattern: Any) -> Any:
    return machine.algebra.either(*map(machine.algebra.truth, _ends_of_matches(machine, value, pattern)))


def _letters_before_an_end(start: str, piece: str, pattern: str) -> int:
    """How many of the piece's letters come up to the end of the first match, or else all of them."""
    place = (start + piece).find(pattern)
    return len(piece) if place < 0 else place + len(pattern) - len(start)


def find(machine: Machine, value: Any, pattern: Any, is_required: bool = False) -> Any:
    algebra, ends = machine.algebra, _ends_of_matches(machine, value, pattern)
    pattern, start = machine.known(pattern), ""
    place, is_found = algebra.node(-len(pattern)), machine.circuit.false
    for piece, matches in zip(pieces(machine, value), ends, strict=True):
        letters = algebra.total(_letters_before_an_end, start, piece, pattern)
        place = algebra.add(place, algebra.choose(is_found, 0, letters))
        is_found, start = algebra.either(is_found, algebra.truth(matches)), algebra.total(_after, start, piece, pattern)
    if is_required:
        machine.fail_if(machine.circuit.negation(is_found))
    return algebra.choose(is_found, place, -1)


def _run_after(run: str, letter: str, separator: str) -> str:
    return "" if letter == separator else run + letter


def split(machine: Machine, value: Any, separator: Any) -> Any:
    algebra, letters = machine.algebra, machine.listed(value).entries
    if type(separator) is not str or len(separator) != 1 or not all(map(is_sure, letters)):
        raise NoRule
    run, entries = "", []
    for letter in letters:
        entries.append(Entry(bags.matches(machine, letter.item, separator), run))
        run = algebra.total(_run_after, run, letter.item, separator)
    return machine.new(Listed((*(entry for entry in entries if entry.times.high), Entry(algebra.circuit.true, run))))


def has_end(machine: Machine, value: Any, end: Any, is_start: bool) -> Any:
    if type(end) is not str or not end:
        raise NoRule
    bounds = slice(len(end)) if is_start else slice(-len(end), None)
    return lists.are_equal(machine, of_entries(machine, lists.part(machine, value, bounds)), end)
