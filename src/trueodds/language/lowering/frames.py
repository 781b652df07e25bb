"""Recursion. Calls and returns become jumps, with a register for the stack."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import field

from trueodds.errors import Span
from trueodds.program.graph import blocks_from
from trueodds.program.ir import CALL_STACK, Block, Branch, Const, Exit, Jump, Operand, Raise, Register, Step
from trueodds.program.liveness import Liveness
from trueodds.program.signals import Assumptions
from trueodds.quick_classes import dataclass

_SUMS = "recursive sums"


@dataclass(eq=False)
class Procedure:
    name: str
    entry: Block
    parameters: list[Register] = field(default_factory=list)
    #: The registers that each frame has for itself.
    owned: list[Register] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Call(Exit):
    procedure: Procedure


class Leave(Exit):
    """Returns `args[0]` from a procedure."""


@dataclass(eq=False)
class _Linkage:
    blocks: list[Block]
    liveness: Liveness
    #: Which call to go back to, and what to add to the result on the way.
    caller: Register = field(default_factory=Register)
    pending: Register | None = None
    result: Register = field(default_factory=Register)
    returned: Block = field(default_factory=Block)
    raised: Block = field(default_factory=Block)
    #: For each call, where it goes on with a result and where with an exception.
    ways_back: list[tuple[Block, Block]] = field(default_factory=list)


def flatten(entry: Block, procedures: Iterable[Procedure], assumptions: Assumptions) -> bool:
    """Tells whether any call became a loop."""
    links = {each: _Linkage(blocks_from(each.entry), Liveness(each.entry)) for each in procedures}
    if not links:
        return False
    main = blocks_from(entry)
    stack = Register(CALL_STACK)
    entry.steps.insert(0, Step("copy", (Const(None),), stack, entry.exit.span))
    loops = 0
    for procedure, link in links.items() if "tail calls" not in assumptions["off"] else ():
        loops += _loop_tail_calls(procedure, link, sums=_SUMS not in assumptions["off"])
    catches = any(block.handler for blocks in (main, *(link.blocks for link in links.values())) for block in blocks)
    for owner, blocks in ((None, main), *((procedure, link.blocks) for procedure, link in links.items())):
        for block in blocks:
            if owner is not None and catches and block.handler is None:
                block.handler = links[owner].raised
            if isinstance(call := block.exit, Call):
                saved = _saved(block, owner, links[owner]) if owner else []
                _link_call(block, call, links[call.procedure], saved, stack)
            elif isinstance(call, Leave) and owner is not None:
                _link_return(block, links[owner])
    for procedure, link in links.items():
        span = procedure.entry.exit.span
        link.raised.steps.append(Step("caught", (), link.result, span))
        _switch(link.returned, link.caller, [way[0] for way in link.ways_back], span)
        _switch(link.raised, link.caller, [way[1] for way in link.ways_back], span)
    return loops > 0


def _loop_tail_calls(procedure: Procedure, link: _Linkage, sums: bool) -> int:
    """Makes a loop of `return f()` and `return roll + f()`, so that they need no stack, and counts them.

    Only copies and additions may lie between the call and the return. A guard sees that the terms are integers,
    which may be added in any order.
    """
    loops = 0
    for block in link.blocks:
        call = block.exit
        if not isinstance(call, Call) or call.procedure is not procedure:
            continue
        addends = _addends_until_return(block, set(procedure.owned))
        if addends is None or (addends and not sums):
            continue
        for addend in addends:
            link.pending = link.pending or Register(f"{procedure.name}()")
            block.steps.append(Step("expect_int", (addend,), None, call.span, _SUMS))
            block.steps.append(Step("add", (link.pending, addend), link.pending, call.span))
        _pass_arguments(block, call)
        loops += 1
    return loops


def _addends_until_return(block: Block, owned: set[Register]) -> list[Operand] | None:
    """What is added to a call's result before it is returned, if nothing else happens to it."""
    assert block.exit.target is not None
    sums: dict[Operand, list[Operand]] = {block.exit.target: []}
    copies: dict[Operand, Operand] = {}
    passed, loaded = set(), set[Operand]()
    while block.handler is None and block not in passed:
        passed.add(block)
        block = block.exit.to[0]
        for step in block.steps:
            given = [copies.get(argument, argument) for argument in step.args if argument not in sums]
            carried = [sums[argument] for argument in step.args if argument in sums]
            is_private = all(isinstance(argument, Const) or argument in owned for argument in given)
            if step.target not in owned or not is_private or len(carried) > 1:
                return None
            if carried and step.op in ("copy", "load", "add", "iadd"):
                sums[step.target] = carried[0] + given
            elif step.op in ("copy", "load"):
                copies[step.target] = given[0]
                loaded.update(given if step.op == "load" else ())
                sums.pop(step.target, None)
            else:
                return None
        if isinstance(block.exit, Leave):
            result = sums.get(block.exit.args[0])
            # A sum or a variable that is read and then not returned might have raised.
            is_all = result is not None and len(result) == max(map(len, sums.values())) and loaded <= set(result)
            return result if is_all else None
        if not isinstance(block.exit, Jump):
            break
    return None


def _pass_arguments(block: Block, call: Call) -> None:
    block.steps += [
        Step("copy", (argument,), parameter, call.span)
        for argument, parameter in zip(call.args, call.procedure.parameters, strict=True)
    ]
    block.exit = Jump(span=call.span, to=(call.procedure.entry,))


def _saved(block: Block, owner: Procedure, link: _Linkage) -> list[Register]:
    entering = link.liveness.entering
    live = entering[block.exit.to[0]] - {block.exit.target} | entering.get(block.handler or block.exit.to[0], set())
    kept = [register for register in owner.owned if register in live and register is not block.exit.target]
    return [*kept, link.caller, *([link.pending] if link.pending else [])]


def _link_call(block: Block, call: Call, link: _Linkage, saved: Sequence[Register], stack: Register) -> None:
    def restoring() -> list[Step]:
        places = enumerate([*saved, stack] if saved else [])
        return [Step("getitem", (stack, Const(place)), register, call.span) for place, register in places]

    returned, raised = Block(restoring()), Block(restoring(), handler=block.handler)
    returned.steps.append(Step("copy", (link.result,), call.target, call.span))
    returned.exit = Jump(span=call.span, to=call.to)
    raised.exit = Raise(span=call.span, args=(link.result,))
    if saved:
        block.steps.append(Step("tuple", (*saved, stack), stack, call.span))
    block.steps.append(Step("copy", (Const(len(link.ways_back)),), link.caller, call.span))
    if link.pending:
        block.steps.append(Step("copy", (Const(0),), link.pending, call.span))
    link.ways_back.append((returned, raised))
    _pass_arguments(block, call)


def _link_return(block: Block, link: _Linkage) -> None:
    value, span = block.exit.args[0], block.exit.span
    if link.pending:
        block.steps.append(Step("expect_int", (value,), None, span, _SUMS))
        block.steps.append(Step("add", (link.pending, value), link.result, span))
    else:
        block.steps.append(Step("copy", (value,), link.result, span))
    block.exit = Jump(span=span, to=(link.returned,))


def _switch(block: Block, chosen: Register, cases: Sequence[Block], span: Span) -> None:
    for number, case in enumerate(cases[:-1]):
        test, rest = Register(), Block()
        block.steps.append(Step("eq", (chosen, Const(number)), test, span))
        block.exit = Branch(span=span, args=(test,), to=(case, rest))
        block = rest
    block.exit = Jump(span=span, to=tuple(cases[-1:]))
