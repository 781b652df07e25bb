"""The functions that users call."""

from trueodds.api.models import fresh, repeated
from trueodds.api.questions import odds, simulate
from trueodds.api.strategies import best

__all__ = ["best", "fresh", "odds", "repeated", "simulate"]
