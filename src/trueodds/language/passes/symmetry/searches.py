"""Loops whose result is the same in any order: they search a collection, add up over it, or tick its items off."""

from __future__ import annotations

from dataclasses import field

from trueodds.language.passes.bags import action_of
from trueodds.language.passes.symmetry.known import Known
from trueodds.program.graph import predecessors, reach, registers
from trueodds.program.ir import Block, Branch, Const, Jump, Operand, Register, Step
from trueodds.program.liveness import Liveness
from trueodds.quick_classes import dataclass

_NEVER_FAILING = ("eq", "ne", "not", "has_item")
_RANKING = ("lt", "le", "gt", "ge")
_ON_WHOLE_NUMBERS = (*_RANKING, "add", "add_up_to", "sub", "mul", min, max)
_GUARDS = ("expect_number", "expect_int", "expect_summable", "expect_interchangeable", "expect_plain")


@dataclass
class Search:
    #: The block that leads into it.
    start: Block
    index: Register
    #: What has to hold there, so that no item raises an error that an early exit could skip, and no sum rounds.
    needs: list[tuple[str, tuple[Operand, ...]]] = field(default_factory=list)
    #: New collections that get some of its items, and so keep their order.
    filled: list[Operand] = field(default_factory=list)


def searches_in(blocks: list[Block], known: Known, liveness: Liveness) -> dict[Step, Search]:
    """By the step that takes each item."""
    before, found = predecessors(blocks), {}
    for block in blocks:
        if block.steps and block.steps[0].op == "item_at" and (search := _search(block, before, known, liveness)):
            found[block.steps[0]] = search
    return found


def _search(head: Block, before: dict[Block, list[Block]], known: Known, liveness: Liveness) -> Search | None:
    taking = head.steps[0]
    walked, index = taking.args
    if not isinstance(index, Register) or len(known.makers[index]) != 2 or len(head.steps) < 2:
        return None
    advancing = head.steps[1]
    first = next(each for each in known.makers[index] if each is not advancing)
    if advancing.target is not index or advancing.args[0] is not index or not _is(advancing, "add", 1):
        return None
    if not isinstance(first, Step) or not _is(first, "copy", 0):
        return None
    start = next(block for block in before if first in block.steps)
    body = reach([head], lambda block: [to for to in block.exit.to if to is not start])
    body &= reach([head], lambda block: [source for source in before[block] if source is not start])
    tests = [block for block in body if _tests_for_more(block, walked, index)]
    if len(tests) != 1 or any(block.handler or not isinstance(block.exit, Jump | Branch) for block in body):
        return None
    [test] = tests
    ways_in = {(source, block) for block in body for source in before[block] if source not in body}
    is_entered_plainly = ways_in == {(start, head)} or (ways_in == {(start, test)} and len(test.steps) == 1)
    if not is_entered_plainly or not isinstance(start.exit, Jump) or test.exit.to[0] is not head:
        return None
    if set(before[head]) - {start, test} or set(known.users[index]) != {taking, advancing, test.steps[-1]}:
        return None
    steps = [step for block in before if block in body for step in block.steps if step not in (taking, advancing)]
    written = {step.target for step in (taking, *steps) if step.target}
    early = {to for block in body - {test} for to in block.exit.to if to not in body}
    totals = written & (liveness.entering[head] | liveness.entering[test.exit.to[1]])
    if len(early) > 1 or any(written & liveness.entering[to] for to in early) or walked in written:
        return None
    tested = {each for block in body for each in registers(block.exit.args)}
    flags = {total for total in totals if _is_flag(total, steps)}
    if not all(_is_total(total, steps) for total in totals - flags) or totals & {taking.target, *tested}:
        return None
    search = Search(start, index, [("whole", (total,)) for total in totals - flags])
    fills = [step for step in steps if not early and _fills(step, taking, start, steps)]
    search.filled = [step.args[-2] for step in fills]
    steps = [step for step in steps if step not in fills]
    if ticks := [step for step in steps if _ticks_off(step, taking, written)]:
        steps = [step for step in steps if step not in ticks]
        if early or not tested <= written or not all(_sees_only_its_own_tick(step, written) for step in steps):
            return None
        search.needs += [("alike", (walked,)), *(("another set", (step.args[1], walked)) for step in ticks)]
    return search if _is_harmless(steps, taking, written, search) else None


def _is(step: Step, op: str, number: int) -> bool:
    last = step.args[-1] if step.op == op else None
    return isinstance(last, Const) and type(last.value) is int and last.value == number


def _tests_for_more(block: Block, walked: Operand, index: Register) -> bool:
    last = block.steps[-1] if block.steps else None
    if not (last and last.op == "has_item" and last.args[1] is index and block.exit.args == (last.target,)):
        return False
    return getattr(last.args[0], "value", last.args[0]) is getattr(walked, "value", walked)


def _fills(step: Step, taking: Step, start: Block, steps: list[Step]) -> bool:
    """Whether it adds the item to a collection that was just made, as a comprehension that only filters does."""
    if action_of(step) not in ("append", list.append) or step.args[-1] is not taking.target:
        return False
    made = step.args[-2]
    touching = [each for each in (*start.steps, taking, *steps) if each.target is made or made in each.args]
    return touching[1:] == [step] and touching[0] in start.steps and touching[0].op == "list" and not touching[0].args


def _ticks_off(step: Step, taking: Step, written: set[Register]) -> bool:
    """Whether it puts the item into a set or takes it out, which is nothing to any other item."""
    return (
        action_of(step) in (set.add, set.discard) and step.args[2:] == (taking.target,) and step.args[1] not in written
    )


def _sees_only_its_own_tick(step: Step, written: set[Register]) -> bool:
    """Any value from outside the loop may be that set, or hold it."""
    is_blind = action_of(step) in ("in", "has_item", *_ON_WHOLE_NUMBERS, *_GUARDS)
    return is_blind or (action_of(step) in (*_NEVER_FAILING, "copy") and written.issuperset(registers(step.args)))


def _is_total(total: Register, steps: list[Step]) -> bool:
    touching = [step for step in steps if (step.target is total or total in step.args) and step.op not in _GUARDS]
    ways = {(step.op, step.detail) for step in touching if step.op in ("add", "add_up_to")}
    return len(ways) == 1 and all(
        (step.op, step.detail) in list(ways) and step.target is step.args[0] is total and step.args[1] is not total
        for step in touching
    )


def _is_flag(flag: Register, steps: list[Step]) -> bool:
    """Whether the loop never reads it, and only sets it to one value, as in `done = False`."""
    given = [step.args[0] if step.op == "copy" else None for step in steps if step.target is flag]
    if any(flag in step.args for step in steps) or not all(isinstance(each, Const) for each in given):
        return False
    return len({id(each.value) for each in given if isinstance(each, Const)}) == 1


def _is_harmless(steps: list[Step], taking: Step, written: set[Register], search: Search) -> bool:
    walked, item = taking.args[0], taking.target
    if any(step.target is item for step in steps):
        return False

    unpackings = [step for step in steps if step.op == "unpack" and step.args == (item,) and step.detail == (2, None)]
    pairs = {step.target for step in unpackings}
    pairs -= {step.target for step in steps if step not in unpackings}

    def is_number(sort: str, operand: Operand, asked: tuple[Operand, ...] = ()) -> bool:
        if operand is item or operand not in written:
            search.needs.append((f"{sort} items", (walked,)) if operand is item else (sort, (operand,)))
            return True
        for maker in (step for step in steps if step.target is operand and operand not in asked):
            if maker.op == "getitem" and maker.args[0] in pairs:
                search.needs.append((f"{sort} seconds", (walked,)))
                if not _is(maker, "getitem", 1):
                    return False
            elif action_of(maker) in ("getitem", dict.get):
                keyed, _, *default = maker.args[maker.op == "call" :]
                search.needs.append((f"{sort} values", (keyed,)))
                if maker.op == "call" and not (default and is_number(sort, default[0], (*asked, operand))):
                    return False
            elif maker.op in (*_GUARDS, "unpack") or (
                maker.op == "copy" and not is_number(sort, maker.args[0], (*asked, operand))
            ):
                return False
        return True

    for step in steps:
        action, args = action_of(step), step.args[step.op == "call" :]
        if action in _ON_WHOLE_NUMBERS and len(args) > 1:
            if not all(is_number("real" if action in _RANKING else "whole", each) for each in args):
                return False
        elif step in unpackings or (
            pairs.intersection(args[:1]) and (_is(step, "getitem", 0) or _is(step, "getitem", 1))
        ):
            search.needs.append(("pairs", (walked,)))
        elif action in ("len", all, any) and args == (item,):
            search.needs.append(("collections", (walked,)))
        elif action == "in" and args[0] is item and args[1] not in written:
            search.needs.append(("searchable", (args[1], walked)))
        elif action in ("getitem", dict.get) and args[1:2] == (item,) and written.isdisjoint(registers(args[:1])):
            search.needs.append(("covers" if action == "getitem" else "searchable", (args[0], walked)))
        elif action not in (*_NEVER_FAILING, *_GUARDS, "copy") or (
            action == "has_item" and args[1] is not search.index
        ):
            return False
    return True
