"""Takes a model from a user's file, running only the lines that it needs."""

from trueodds.scripts.imported import refuse_drawn_constants
from trueodds.scripts.loading import Loaded, load

__all__ = ["Loaded", "load", "refuse_drawn_constants"]
