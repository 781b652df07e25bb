"""Reads the player's decisions off the packed states, all at once, so that the search need not stop at each."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from trueodds.engine.native.machine import Words
from trueodds.engine.native.transitions import TransitionTranslator
from trueodds.engine.native.words import INT
from trueodds.engine.python.outcomes import sight
from trueodds.program.ir import Const, Decide, Operand
from trueodds.solve.native.decisions import Column, PackedDecisions, Site


def decisions_in(translator: TransitionTranslator, columns: Words) -> PackedDecisions:
    """`columns` has a row for each state. One that stands at a decision holds all the operands of `choose`."""
    sites = []
    for place, block in enumerate(translator.places):
        if isinstance(block.exit, Decide) and len(states := np.flatnonzero(columns[:, 0] == place)):
            sites.append(_site(translator, block.exit, states, columns[states]))
    return PackedDecisions(sites)


def _site(translator: TransitionTranslator, decide: Decide, states: Words, columns: Words) -> Site:
    words = dict(translator.words(int(columns[0, 0]), columns.T[1:]))

    def column(operand: Operand, convert: Callable[[Any], Any]) -> Column:
        """Converts every different value once."""
        if isinstance(operand, Const):
            return Column([convert(operand.value)], np.zeros(len(states), np.uint8))
        tags, bits = (np.broadcast_to(part, len(states)) for part in words[operand])
        values: list[Any] = []
        codes = np.empty(len(states), np.int32)
        for tag in np.flatnonzero(np.bincount(tags)).tolist():
            distinct, places = np.unique(bits[tags == tag], return_inverse=True)
            codes[tags == tag] = places + len(values)
            found = distinct.tolist()
            values += found if tag == INT else [convert(translator.interner.decode(tag, each)) for each in found]
        return Column(values, codes)

    name, options, *seen = decide.args
    sights = {key: column(operand, sight) for key, operand in zip(decide.seen, seen, strict=True)}
    return Site(states, column(name, lambda text: text), column(options, lambda it: tuple(map(sight, it))), sights)
