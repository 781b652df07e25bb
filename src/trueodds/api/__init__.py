"""The functions that users call."""

from trueodds.api.models import fresh, repeated
from trueodds.api.questions import odds, simulate

__all__ = ["fresh", "odds", "repeated", "simulate"]
