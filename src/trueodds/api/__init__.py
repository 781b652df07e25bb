"""The functions that users call."""

from trueodds.api.checking import check
from trueodds.api.consoles import every_seed, seeded
from trueodds.api.fitting import fit
from trueodds.api.models import fresh, repeated
from trueodds.api.questions import odds, simulate
from trueodds.api.searching import seeds
from trueodds.api.strategies import best
from trueodds.api.tuning import tune

__all__ = ["best", "check", "every_seed", "fit", "fresh", "odds", "repeated", "seeded", "seeds", "simulate", "tune"]
