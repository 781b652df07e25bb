"""The generators that come with trueodds. None was checked on a console."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from trueodds.consoles import readings
from trueodds.consoles.checks import Steps, steps_range
from trueodds.consoles.console import Console, ConsoleLike
from trueodds.consoles.readings import Advance
from trueodds.errors import InputError, nearest_names

_JAVA_MULTIPLIER = 0x5DEECE66D


def _ocarina(lowest_bit: int) -> Console:
    bits = lowest_bit, lowest_bit + 22
    read, _ = readings.output(bits, 2**32)

    def below(advance: Advance, count: int) -> int:
        """The game cuts a single-precision product, which may have been rounded up to the next whole number."""
        product = read(advance) * count
        whole, short = product >> 23, 0x800000 - (product & 0x7FFFFF)
        if 2 * short > whole:
            return whole
        # The floats near the product are this many 2**-23 apart. A tie goes to the whole number, which is even there.
        spacing = 1
        while 2 * spacing <= whole:
            spacing *= 2
        return whole + 1 if 2 * short <= spacing else whole

    made = Console.lcg(1664525, 1013904223, 2**32, output=bits, below=below)
    return replace(made, distinct=range(2 << bits[1]))


def _mario_party_byte(advance: Advance) -> int:
    return (advance() + 1) >> 16 & 0xFF


def _mario_party_word(advance: Advance) -> int:
    return _mario_party_byte(advance) << 8 | _mario_party_byte(advance)


def _mario_party_below(advance: Advance, count: int) -> int:
    return _mario_party_word(advance) * count >> 16


def _mario_party_bits(advance: Advance, bits: int) -> int:
    if bits <= 8:
        return _mario_party_byte(advance) >> (8 - bits)
    return _mario_party_word(advance) >> (16 - bits)


def _mario_party() -> Console:
    uniform = readings.fraction(_mario_party_word, 2**16)
    made = Console.lcg(0x41C64E6D, 0x3039, 2**32, below=_mario_party_below, uniform=uniform, widest=2**16)
    return replace(made, distinct=range(2**24), bits=(_mario_party_bits, 16))


def _pokemon_bits(advance: Advance, bits: int) -> int:
    value = advance() >> 16
    if bits > 16:
        value |= advance() >> 16 << 16
    return value & ((1 << bits) - 1)


def _pokemon() -> Console:
    made = Console.lcg(0x41C64E6D, 0x6073, 2**32, output=(16, 31), scaling="modulo")
    return replace(made, bits=(_pokemon_bits, 32))


def _java_below(advance: Advance, count: int) -> int:
    if count & (count - 1) == 0:
        return (advance() >> 17) * count >> 31
    while True:
        bits = advance() >> 17
        value = bits % count
        # The last run of `count` values is cut short, and would favour the low ones.
        if bits - value + count <= 0x80000000:
            return value


def _java_uniform(advance: Advance) -> float:
    return ((advance() >> 22 << 27) + (advance() >> 21)) / 2**53


def _java_bits(advance: Advance, bits: int) -> int:
    return advance() >> (48 - bits)


def _java() -> Console:
    made = Console.lcg(_JAVA_MULTIPLIER, 11, 2**48, below=_java_below, uniform=_java_uniform, widest=2**31 - 1)
    # Any `long`, which in hex is written without its sign.
    return replace(made, bits=(_java_bits, 32), scramble=_JAVA_MULTIPLIER, long_seeds=range(-(2**63), 2**64))


_MAKERS: dict[str, Callable[[], Console]] = {
    "ocarina-n64": lambda: _ocarina(0),
    "ocarina-gamecube": lambda: _ocarina(9),
    "mario-party-3": _mario_party,
    "pokemon-gen3": _pokemon,
    "java": _java,
}
NAMES = tuple(_MAKERS)


@cache
def _built_in(name: str) -> Console:
    if name not in _MAKERS:
        raise InputError(f"There is no built-in console {name!r}.", fix=nearest_names(name, NAMES))
    return replace(_MAKERS[name](), name=name)


def console(which: ConsoleLike, /, *, between_draws: Steps | None = None) -> Console:
    """That console, in a game that takes so many steps after each draw: a number, or (least, most)."""
    found = _built_in(which) if isinstance(which, str) else which
    if not isinstance(found, Console):
        raise InputError(f"A console is a Console or a name, not {which!r}.", fix=f"Choose from: {', '.join(NAMES)}.")
    if between_draws is None:
        return found
    return replace(found, between_draws=steps_range("The steps between draws", between_draws))
