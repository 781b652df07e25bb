"""Finds the lists, tuples and strings that grow in a loop without a bound, with all that makes and uses them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import field
from functools import cached_property
from typing import Any, NamedTuple

from trueodds.program.graph import blocks_from, instructions
from trueodds.program.ir import Const, Exit, Operand, Program, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.program.loops import Loop, loops_in, nested
from trueodds.program.values import UNBOUND
from trueodds.quick_classes import dataclass

_KIND_MADE_BY: dict[Any, type] = {"list": list, list: list, sorted: list, "tuple": tuple}
_KIND_MADE_BY |= {"format": str, "concat": str, str.join: str}


class Growth(NamedTuple):
    subject: Register
    added: Operand
    #: Whether what is added is one item, rather than a sequence of them.
    is_item: bool
    is_in_place: bool
    #: `list.clear` or `list.sort`, which add nothing.
    instead: Any = None


@dataclass(eq=False)
class History:
    kind: type
    registers: set[Register]
    everything: list[Step | Exit]
    makers: list[Step] = field(default_factory=list)
    copies: list[Step] = field(default_factory=list)
    growths: dict[Step, Growth] = field(default_factory=dict)
    reads: list[Step | Exit] = field(default_factory=list)

    @cached_property
    def name(self) -> str:
        named = (each.target.name for each in self.everything if each.target and each.target in self.registers)
        return next(filter(None, named), "")

    @property
    def has_joins(self) -> bool:
        """Whether it grows by a list that is itself held only as what the readers need."""
        return any(growth.added in self.registers for growth in self.growths.values())


def candidates(program: Program) -> Iterator[History]:
    """Each comes first together with the lists that are built to be added to it, and then without them."""
    everything = list(instructions(blocks_from(program.entry)))
    steps = [each for each in everything if isinstance(each, Step)]
    if not any(map(_kind_made, steps)):
        return
    loops = list(loops_in(nested(program.entry)))
    links = [(step.args[0], step.target) for step in steps if _passes_on(step)]
    groups = _groups(links)
    growths = {step: growth for step in steps if (growth := _growth(step, list))}

    def growing_in(some: list[Loop]) -> list[Register]:
        inside = {step for loop in some for block in loop.blocks for step in block.steps}
        return [growth.subject for step, growth in growths.items() if step in inside]

    seeds = growing_in([loop for loop in loops if loop.has_draws and loop.is_open])
    # A list that is built from such a one, as by a comprehension, has no bound either.
    walked = {each for seed in seeds for each in groups.get(seed, {seed})}
    walks = [loop for loop in loops if any(s.op == "has_item" and s.args[0] in walked for s in loop.head.steps)]
    seeds += growing_in([loop for loop in walks if not loop.has_draws])
    appended = (growth.subject for step, growth in growths.items() if step.op != "add")
    built = {each for subject in appended for each in groups.get(subject, {subject})}
    joins = [(each.subject, each.added) for each in growths.values() if not each.is_item and each.added in built]
    wide_groups = _groups([*links, *joins])
    tried: list[set[Register]] = []
    for seed in seeds:
        for members in (wide_groups.get(seed, {seed}), groups.get(seed, {seed})):
            if members not in tried:
                tried.append(members)
                if history := _history(members, everything, program):
                    yield history


def _passes_on(step: Step) -> bool:
    return step.op in ("copy", "iterable", "add", "iadd") and isinstance(step.args[0], Register)


def _groups(links: list[tuple[Any, Any]]) -> dict[Register, set[Register]]:
    groups: dict[Register, set[Register]] = defaultdict(set)
    for one, other in links:
        if other is not None and (groups[one] is not groups[other] or not groups[one]):
            groups[one] |= {one, other, *groups[other]}
            groups.update(dict.fromkeys(groups[one], groups[one]))
    return dict(groups)


def _growth(step: Step, kind: type) -> Growth | None:
    action = library_callee(step) or step.op
    args = step.args[step.op == "call" :]
    if action in (list.clear, list.sort) and kind is list and len(args) == 1 and isinstance(args[0], Register):
        return Growth(args[0], Const(()), is_item=False, is_in_place=True, instead=action)
    if action not in ("add", "iadd", "append", list.append, list.extend) or len(args) != 2:
        return None
    if not isinstance(args[0], Register) or (kind is not list and action not in ("add", "iadd")):
        return None
    return Growth(args[0], args[1], action in ("append", list.append), kind is list and action != "add")


def _kind_made(step: Step) -> type | None:
    first = getattr(step.args[0], "value", None) if step.args else None
    if (step.op == "copy" and type(first) in (str, tuple, list)) or (step.op == "getitem" and type(first) is str):
        return type(first)
    return _KIND_MADE_BY.get(library_callee(step) or step.op)


def _history(members: set[Register], everything: list[Step | Exit], program: Program) -> History | None:
    writers = [each for each in everything if each.target in members]
    kinds = {_kind_made(each) for each in writers if isinstance(each, Step)} - {None}
    if len(kinds) > 1 or not all(isinstance(each, Step) for each in writers):
        return None
    is_repeat = any(getattr(each, "op", "") == "mul" and _is_list(each.args[0], everything) for each in writers)
    if (kind := kinds.pop() if kinds else list if is_repeat else None) is None:
        return None
    history = History(kind, members, everything)
    for each in everything:
        is_used = not members.isdisjoint(each.args)
        if not isinstance(each, Step) or not (is_used or each.target in members):
            history.reads += [each] * is_used
        elif each.op in ("copy", "iterable") and (is_used or _is_unbound(each.args[0])):
            history.copies.append(each)
        elif (growth := _growth(each, kind)) and growth.subject in members:
            gives_none = each.op not in ("add", "iadd")
            if (growth.is_item and growth.added in members) or (gives_none and each.target in members):
                return None
            history.growths[each] = growth
        else:
            history.reads += [each] * is_used
            history.makers += [each] * (each.target in members)
    # A list must be a new one, which nothing else holds, or a constant that is only copied from.
    fresh = [] if program.heap.runs_user_code else ["mul", "add"]
    fresh += [] if any(growth.is_in_place for growth in history.growths.values()) else ["copy"]
    if kind is list and not all(each.op in fresh or _is_new_list(each) for each in history.makers):
        return None
    return history


def _is_new_list(step: Step) -> bool:
    return step.op != "copy" and _kind_made(step) is list


def _is_unbound(operand: Operand) -> bool:
    return isinstance(operand, Const) and operand.value is UNBOUND


def _is_list(operand: Operand, everything: list[Step | Exit]) -> bool:
    return any(each.target is operand and getattr(each, "op", "") == "list" for each in everything)
