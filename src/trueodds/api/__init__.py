"""The functions that users call."""

from trueodds.api.checking import check
from trueodds.api.fitting import fit
from trueodds.api.models import fresh, repeated
from trueodds.api.questions import odds, simulate
from trueodds.api.strategies import best
from trueodds.api.tuning import tune

__all__ = ["best", "check", "fit", "fresh", "odds", "repeated", "simulate", "tune"]
