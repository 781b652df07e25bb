"""Takes a model from a user's file, running only the lines that it needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trueodds.scripts.loading import load
    from trueodds.scripts.taking import Loaded

__all__ = ["Loaded", "load"]


def __getattr__(name: str) -> Any:
    """Every question about a user's function imports `imported`, and must not wait for the loader."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("trueodds.scripts.loading"), name)
