"""One game, played in the open."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from trueodds.consoles.console import Console
from trueodds.consoles.draws import from_seed
from trueodds.decision import Chooser
from trueodds.engine.python.player import Draw, Player
from trueodds.language.compiled import CompiledModel
from trueodds.language.compiler import PLAYING, Compiler
from trueodds.limits import Limits
from trueodds.model import Model
from trueodds.request.questions import question_for

__all__ = ["Draw", "play"]


def play(
    model: Model,
    *,
    seed: int,
    chooser: Chooser,
    on_print: Callable[[str], None],
    on_draw: Callable[[Draw], None] | None = None,
    console: Console | None = None,
    compiled: CompiledModel | None = None,
) -> Iterator[Any]:
    """Gives the outcome, or each yield of an endless game. `on_print` gets each text without its last newline."""
    wiring = None if console is None else from_seed(console, seed)
    question = replace(question_for(model, None, None), console=wiring)
    compiler = Compiler(question, PLAYING, compiled=compiled or CompiledModel())
    return Player(chooser, on_print, on_draw).play(compiler, seed, Limits())
