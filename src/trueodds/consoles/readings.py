"""The usual ways in which a game turns its generator's state into a draw, in the model language."""

from __future__ import annotations

from collections.abc import Callable

from trueodds.errors import InputError, nearest_names

#: Steps the generator, and returns its new state.
Advance = Callable[[], int]
Output = Callable[[Advance], int]
Below = Callable[[Advance, int], int]
Uniform = Callable[[Advance], float]


def output(bits: tuple[int, int] | None, states: int) -> tuple[Output, int]:
    """A function that steps and reads those bits of the state, and the number of values that it has."""
    if bits is None:
        return _whole_state, states
    top = (states - 1).bit_length() - 1
    is_pair = isinstance(bits, tuple | list) and len(bits) == 2 and all(type(bit) is int for bit in bits)
    if not is_pair or not 0 <= bits[0] <= bits[1] <= top:
        raise InputError(
            f"The output cannot be {bits!r}: the state has the bits 0 to {top}.",
            fix=f"Give the lowest and the highest bit that the game reads, as in output=({(top + 1) // 2}, {top}).",
        )
    shift, mask = bits[0], (2 << (bits[1] - bits[0])) - 1

    def read(advance: Advance) -> int:
        return advance() >> shift & mask

    # Under a modulus such as 65537, the highest bits do not take all their values.
    return read, min(mask, (states - 1) >> shift) + 1


def _whole_state(advance: Advance) -> int:
    return advance()


def scaled(read: Output, values: int, scaling: str | None) -> Below:
    def modulo(advance: Advance, count: int) -> int:
        return read(advance) % count

    def multiply(advance: Advance, count: int) -> int:
        return read(advance) * count // values

    rules = {"modulo": modulo, "multiply": multiply}
    if scaling not in rules:
        raise InputError(f"There is no scaling {scaling!r}.", fix=nearest_names(str(scaling), rules))
    return rules[scaling]


def fraction(read: Output, values: int) -> Uniform:
    # A double has 53 bits: with more, the highest outputs would round up to 1.
    spare = max((values - 1).bit_length() - 53, 0)
    kept = ((values - 1) >> spare) + 1

    def uniform(advance: Advance) -> float:
        return (read(advance) >> spare) / kept

    return uniform
