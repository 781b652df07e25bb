"""One game, played in the open."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from trueodds.api.models import ModelLike, Params
from trueodds.api.questions import question_for
from trueodds.decision import Chooser
from trueodds.engine.python.player import Draw, Player
from trueodds.language.compiler import PLAYING, Compiler
from trueodds.limits import Limits

__all__ = ["Draw", "play"]


def play(
    model: ModelLike,
    params: Params = None,
    *,
    seed: int,
    chooser: Chooser,
    on_print: Callable[[str], None],
    on_draw: Callable[[Draw], None] | None = None,
) -> Iterator[Any]:
    """Gives the outcome, or each yield of an endless game. `on_print` gets each text without its last newline."""
    compiler = Compiler(question_for(model, params, None), PLAYING)
    return Player(chooser, on_print, on_draw).play(compiler, seed, Limits())
