"""A roll that is only compared with constants, as in a drop table, falls in a few bands. One result stands for each."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from trueodds.program.graph import instructions
from trueodds.program.ir import Block, Branch, Const, Draw, Exit, Operand, Register, Step
from trueodds.program.operations import COMPARISONS, MIRRORED

#: Where each test changes its answer: at the constant, or one past it.
_EDGES = {"lt": (0,), "ge": (0,), "le": (1,), "gt": (1,), "eq": (0, 1), "ne": (0, 1)}


def _constant_beside(user: Step | Exit, register: Register) -> int | None:
    others = [each for each in user.args if each is not register]
    is_whole = len(others) == 1 and isinstance(others[0], Const) and type(others[0].value) is int
    return getattr(others[0], "value", None) if is_whole else None


def bands_of(draw: Draw, blocks: Sequence[Block]) -> list[range] | None:
    """None if the code may tell any two results apart."""
    size = draw.args[0]
    if not isinstance(size, Const) or draw.target is None:
        return None
    count = size.value if draw.kind == "below" else 1 << min(size.value, 64)
    #: What each register that may hold the roll has had added to it.
    offsets: dict[Operand | None, int] = {draw.target: 0}
    edges, pending = {0, count}, [draw.target]
    while pending:
        register = pending.pop()
        for user in (each for each in instructions(blocks) if register in each.args):
            op = user.op if isinstance(user, Step) else None
            constant = 0 if isinstance(user, Branch) or op == "copy" else _constant_beside(user, register)
            if constant is None:
                return None
            if op in COMPARISONS or isinstance(user, Branch):
                test = (op if user.args[0] is register else MIRRORED[op]) if op else "ne"
                edges.update(constant - offsets[register] + past for past in _EDGES[test])
            elif op not in ("copy", "add") or user.target is None:
                return None
            elif user.target not in offsets:
                offsets[user.target] = offsets[register] + constant
                pending.append(user.target)
            elif offsets[user.target] != offsets[register] + constant:
                return None
    inside = sorted(edge for edge in edges if 0 <= edge <= count)
    return [range(low, high) for low, high in pairwise(inside)] if count < 1 << 62 else None
