"""Write a game's chance mechanic as an ordinary Python function. Get its true odds, exactly."""

from trueodds.decision import choose, playing
from trueodds.errors import InputError, ModelError, TooLargeError, TrueOddsError

__all__ = ["InputError", "ModelError", "TooLargeError", "TrueOddsError", "choose", "playing"]
