"""For exploring, a shuffle of a short list is a draw of one of its orders."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from trueodds.engine.unsupported import UnsupportedError
from trueodds.program.graph import blocks_from
from trueodds.program.ir import Block, Draw, Jump, Program, Register, Step

#: The Python engine deals a list card by card, which for a longer one may take far fewer states.
LONGEST_SHUFFLED = 4


def _orders(deck: Any) -> int:
    if len(deck) > LONGEST_SHUFFLED:
        raise UnsupportedError(f"it shuffles a list of more than {LONGEST_SHUFFLED} items")
    return math.factorial(len(deck))


def _reorder(deck: Any, order: int) -> None:
    for place in range(len(deck) - 1, 0, -1):
        order, other = divmod(order, place + 1)
        deck[place], deck[other] = deck[other], deck[place]


#: The meaning of the operations that only these programs have.
OPERATIONS: dict[str, Any] = {"orders": _orders, "reorder": _reorder}


def with_orders(program: Program) -> Program:
    """A copy without shuffles."""
    blocks = blocks_from(program.entry)
    checks: dict[object, Step] = {it.target: it for block in blocks for it in block.steps if it.op == "deck"}
    if not any(getattr(block.exit, "kind", None) == "shuffle" for block in blocks):
        return program
    copies = {block: Block(list(block.steps), cut=block.cut) for block in blocks}
    for block, copy in copies.items():
        copy.handler = block.handler and copies[block.handler]
        copy.exit = draw = replace(block.exit, to=tuple(copies[to] for to in block.exit.to))
        if isinstance(draw, Draw) and draw.kind == "shuffle":
            # The check comes just before the draw, and gives a second name for the list, which then goes unused.
            deck = checks.get(draw.args[0], draw).args[0]
            count, order, span = Register(), Register(), draw.span
            after = Block([Step("reorder", (deck, order), None, span)], handler=copy.handler)
            after.exit = Jump(span=span, to=draw.to)
            copy.steps.append(Step("orders", (deck,), count, span))
            copy.exit = Draw(span=span, kind="below", args=(count,), target=order, to=(after,))
    return replace(program, entry=copies[program.entry])
