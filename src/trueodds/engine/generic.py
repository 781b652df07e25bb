"""Tries a sweep's generic program first. A small chain is explored sooner than a program could be made for it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from trueodds.chain import Outcome
from trueodds.decision import Chooser
from trueodds.engine.exploring import ChoosingExplorer
from trueodds.errors import TrueOddsError
from trueodds.language.compiler import Compiler
from trueodds.limits import Limits

#: Within these, the chain is solved in the same arithmetic as a smaller one would be.
_MOST_STATES, _MOST_MOVES = 200, 1_000


def explorer_in_sweep(compiler: Compiler, chooser: Chooser | None, engine: str, limits: Limits) -> ChoosingExplorer:
    if engine != "native" and (found := compiler.generic()):
        trial, generic = found
        small = replace(limits, states=min(limits.states or _MOST_STATES, _MOST_STATES))
        # Whatever goes wrong is left for the setting's own program to meet and report.
        with suppress(TrueOddsError):
            chain = (explorer := ChoosingExplorer(trial, chooser, "python", small)).explore()
            is_whole = not chain.frontier and all(isinstance(end, Outcome) for end in chain.ends)
            if is_whole and len(chain.targets) <= _MOST_MOVES and explorer.program is generic.program:
                return explorer
        generic.give_up()
    return ChoosingExplorer(compiler, chooser, engine, limits)
