"""Write a game's chance mechanic as an ordinary Python function. Get its true odds, exactly."""

from trueodds.api import best, fresh, odds, repeated, simulate
from trueodds.decision import choose, playing
from trueodds.errors import InputError, ModelError, TooLargeError, TrueOddsError
from trueodds.metadata import About, Alternatives, Assumption, Caveat, ParSheet, Source, about, about_of

__all__ = [
    "About",
    "Alternatives",
    "Assumption",
    "Caveat",
    "InputError",
    "ModelError",
    "ParSheet",
    "Source",
    "TooLargeError",
    "TrueOddsError",
    "about",
    "about_of",
    "best",
    "choose",
    "fresh",
    "odds",
    "playing",
    "repeated",
    "simulate",
]
