"""Containers that need no place in the state: tables that are only read, and diaries that are only written.

Every use of the container must be a known read, or else every use a known write.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

from trueodds.language.passes.aliases import Aliases, alias_groups
from trueodds.language.passes.bags import place_of_subject
from trueodds.language.passes.single_items import unwrap_single_items
from trueodds.program.graph import blocks_from, instructions
from trueodds.program.heap import contents, reachable
from trueodds.program.ir import Const, Exit, Program, Step
from trueodds.program.kinds import library_callee
from trueodds.program.library import is_about_numpy_draws, numpy_name
from trueodds.program.operations import evaluate

_READERS = {"getitem", "len", "choice_size", "has_item", "item_at", "weights", "options", "to_tuple", "unpack"}
_READING_CALLS = (dict.get, list.index, list.count, sum, min, max, sorted, list, tuple)
_ARRAY, _LONGEST_ARRAY = "array", 5_000


def settle_containers(program: Program) -> None:
    if program.heap.has_numpy:
        unwrap_single_items(program)
    blocks = blocks_from(program.entry)
    unneeded: set[Step | Exit] = set(_module_diaries(program))
    for group in alias_groups(blocks, _class_of_array_made):
        if group.kind is list and all(
            _only_writes(use) and group.is_only_subject(use, place_of_subject(use)) for use in group.uses
        ):
            unneeded.update(group.uses)
        elif len(group.makers) == 1 and isinstance(maker := group.makers[0], Step) and _is_table(group, maker):
            _make_constant(maker, program)
    for block in blocks:
        block.steps = [
            Step("copy", (Const(None),), step.target, step.span) if step in unneeded else step
            for step in block.steps
            if step.target or step not in unneeded
        ]


def _only_writes(use: Step | Exit) -> bool:
    if not isinstance(use, Step):
        return False
    return use.op == "append" or (library_callee(use), len(use.args)) in ((list.append, 3), (list.clear, 2))


def _class_of_array_made(step: Step | Exit) -> Any:
    """For a short `arange` of constant integers."""
    if not isinstance(step, Step) or numpy_name(library_callee(step)) != "arange":
        return None
    bounds = [getattr(each, "value", None) for each in step.args[1:]]
    is_short = all(type(each) is int and abs(each) <= _LONGEST_ARRAY for each in bounds) and 0 < len(bounds) < 3
    return _ARRAY if is_short else None


def _is_table(group: Aliases, maker: Step) -> bool:
    if group.kind is _ARRAY:
        return all(map(_describes_a_draw, group.uses))
    if maker.op not in ("list", "dict", "set") or not all(isinstance(item, Const) for item in maker.args):
        return False
    return all(_describes_a_draw(use) or _only_reads(group, use) for use in group.uses)


def _describes_a_draw(use: Step | Exit) -> bool:
    return isinstance(use, Step) and is_about_numpy_draws(library_callee(use))


def _only_reads(group: Aliases, use: Step | Exit) -> bool:
    return (
        isinstance(use, Step)
        and (use.op in _READERS or use.op == "in" or library_callee(use) in _READING_CALLS)
        and group.is_only_subject(use, place_of_subject(use))
        and not (library_callee(use) in (min, max) and len(use.args) > 2)
    )


def _make_constant(maker: Step, program: Program) -> None:
    try:
        table = evaluate(maker, [item.value for item in maker.args if isinstance(item, Const)], program.heap)
    except TypeError:
        return
    program.heap.pin([table], "a table")
    maker.op, maker.args, maker.detail = "copy", (Const(table),), None


def _module_diaries(program: Program) -> list[Step | Exit]:
    """The appends to module-level lists that nothing reads."""
    writes: dict[int, list[Step | Exit]] = {}
    mentions: Counter[int] = Counter()
    outer: list[Any] = []
    for use in instructions(blocks_from(program.entry)):
        values = [argument.value for argument in use.args if isinstance(argument, Const)]
        mentions.update(map(id, values))
        outer += values
        if (
            _only_writes(use)
            and isinstance(diary := use.args[place_of_subject(use)], Const)
            and type(diary.value) is list
        ):
            writes.setdefault(id(diary.value), []).append(use)
    if not writes or program.heap.runs_user_code:
        return []
    outer += [thing for thing, _ in program.heap.constants.values()]
    held = {id(part) for part in reachable(part for thing in outer for part in contents(thing)).values()}
    read = held | program.heap.consulted
    unread = [key for key, uses in writes.items() if mentions[key] == len(uses) and key not in read]
    program.heap.diaries.update(unread)
    return [use for key in unread for use in writes[key]]
