"""Write a game's chance mechanic as an ordinary Python function. Get its true odds, exactly."""

from trueodds.api import best, check, fit, fresh, odds, repeated, simulate, tune
from trueodds.decision import choose, playing
from trueodds.errors import InputError, ModelError, TooLargeError, TrueOddsError
from trueodds.logs.reading.options import LogFormat
from trueodds.logs.verdict import Verdict
from trueodds.metadata import About, Alternatives, Assumption, Caveat, ParSheet, Source, about, about_of

__all__ = [
    "About",
    "Alternatives",
    "Assumption",
    "Caveat",
    "InputError",
    "LogFormat",
    "ModelError",
    "ParSheet",
    "Source",
    "TooLargeError",
    "TrueOddsError",
    "Verdict",
    "about",
    "about_of",
    "best",
    "check",
    "choose",
    "fit",
    "fresh",
    "odds",
    "playing",
    "repeated",
    "simulate",
    "tune",
]
