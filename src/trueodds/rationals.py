"""The fraction that a float stands for."""

from fractions import Fraction
from functools import lru_cache

_LARGEST_DENOMINATOR = 10**6
_TOLERANCE = Fraction(1, 10**14)


def meant_fraction(value: float) -> Fraction:
    """A simple fraction within rounding of the finite `value`, or else its shortest decimal.

    >>> meant_fraction(1 / 3), meant_fraction(0.1 + 0.2), meant_fraction(1 - 1e-15) < 1
    (Fraction(1, 3), Fraction(3, 10), True)
    """
    # Models call this. A cache in their sight would be copied for each question, and be seen to change.
    return _meant(value)


@lru_cache(maxsize=4096)
def _meant(value: float) -> Fraction:
    binary = Fraction(value)
    if binary.denominator == 1:
        return binary
    simple = binary.limit_denominator(_LARGEST_DENOMINATOR)
    if simple not in (0, 1) and abs(simple - binary) <= abs(binary) * _TOLERANCE:
        return simple
    return Fraction(float.__repr__(value))
