"""Write a game's chance mechanic as an ordinary Python function. Get its true odds, exactly."""

from trueodds.api import best, check, every_seed, fit, fresh, odds, repeated, seeded, seeds, simulate, tune
from trueodds.consoles.built_in import console
from trueodds.consoles.console import Console
from trueodds.decision import choose, playing
from trueodds.errors import InputError, ModelError, TooLargeError, TrueOddsError
from trueodds.logs.reading.options import LogFormat
from trueodds.logs.verdict import Verdict
from trueodds.metadata import About, Alternatives, Assumption, Caveat, ParSheet, Source, about, about_of
from trueodds.wiring import burn

__all__ = [
    "About",
    "Alternatives",
    "Assumption",
    "Caveat",
    "Console",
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
    "burn",
    "check",
    "choose",
    "console",
    "every_seed",
    "fit",
    "fresh",
    "odds",
    "playing",
    "repeated",
    "seeded",
    "seeds",
    "simulate",
    "tune",
]
