"""Groups of registers that may hold the same object, with all that makes and uses it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import field
from typing import Any

from trueodds.program.graph import instructions, registers
from trueodds.program.ir import Block, Const, Exit, Operand, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.program.values import UNBOUND
from trueodds.quick_classes import dataclass

_MADE_BY: dict[Any, type] = {"tuple": tuple, "list": list, "dict": dict, "set": set}
_MADE_BY |= {dict: dict, dict.fromkeys: dict, list: list, sorted: list, set: set}
_MAKING = {"new", "record", "copy", "call", *_MADE_BY}


@dataclass(eq=False)
class Aliases:
    registers: dict[Register, None] = field(default_factory=dict)
    #: Copies within the group, and those that unbind one of its registers.
    copies: list[Step] = field(default_factory=list)
    makers: list[Step | Exit] = field(default_factory=list)
    uses: list[Step | Exit] = field(default_factory=list)
    #: The class that each maker gives, or None where that is unknown.
    classes: set[Any] = field(default_factory=set)

    @property
    def name(self) -> str:
        return next((register.name for register in self.registers if register.name), "")

    @property
    def kind(self) -> Any:
        """The class of the object, if it is always the same."""
        return next(iter(self.classes)) if len(self.classes) == 1 else None

    def is_only_subject(self, use: Step | Exit, place: int = 0) -> bool:
        """Whether the object is that argument, and no other."""
        return [index for index, argument in enumerate(use.args) if argument in self.registers] == [place]


def _class_made(maker: Step | Exit) -> Any:
    if not isinstance(maker, Step):
        return None
    if maker.op not in _MAKING:
        return None
    first = maker.args[0] if maker.args else None
    if maker.op in ("new", "record") and isinstance(first, Const):
        return first.value
    if maker.op == "copy" and isinstance(first, Const) and isinstance(first.value, tuple):
        return type(first.value)
    return _MADE_BY.get(library_callee(maker) or maker.op)


def _list_arithmetic(everything: list[Step | Exit], classes: dict[Step | Exit, Any]) -> set[Step]:
    """The steps that repeat or join lists that were just made, as in `["ace"] * 4 + ["other"] * 48`."""
    assignments = Counter(step.target for step in everything)
    lists: set[Operand | None] = set()
    found = set()
    for step in everything:
        if isinstance(step, Step) and step.op in ("add", "mul") and step.args[0] in lists:
            other = step.args[1]
            if other in lists if step.op == "add" else isinstance(other, Const) and type(other.value) is int:
                found.add(step)
        if assignments[step.target] == 1 and (step in found or classes.get(step) is list):
            lists.add(step.target)
    return found


def alias_groups(blocks: list[Block], also: Callable[[Step | Exit], Any] = lambda _: None) -> list[Aliases]:
    """`also` gives the class that further steps make."""
    everything = list(instructions(blocks))
    classes = {step: kind for step in everything if (kind := _class_made(step) or also(step))}
    if not classes:
        return []
    groups: dict[Register, Aliases] = {}
    classes |= dict.fromkeys(_list_arithmetic(everything, classes), list)

    def group_of(register: Register) -> Aliases:
        if register not in groups:
            groups[register] = Aliases({register: None})
        return groups[register]

    def is_copy(step: Step | Exit) -> bool:
        return (
            isinstance(step, Step)
            and step.op == "copy"
            and not (isinstance(source := step.args[0], Const) and source.value is not UNBOUND)
        )

    for step in everything:
        if is_copy(step) and step.target and isinstance(source := step.args[0], Register):
            kept, absorbed = group_of(source), group_of(step.target)
            if kept is not absorbed:
                kept.registers |= absorbed.registers
                groups.update(dict.fromkeys(absorbed.registers, kept))
    made = {step.target for step in classes}
    # No other register can be in a group whose class is known.
    wanted: set[Any] = {each for it in made if it for each in (groups[it].registers if it in groups else [it])}
    for step in everything:
        if step.target and step.target in wanted:
            if isinstance(step, Step) and is_copy(step):
                group_of(step.target).copies.append(step)
                continue
            group_of(step.target).makers.append(step)
            group_of(step.target).classes.add(classes.get(step))
        if not wanted.isdisjoint(step.args):
            for group in dict.fromkeys(group_of(each) for each in registers(step.args) if each in wanted):
                group.uses.append(step)
    return [group for group in dict.fromkeys(groups.values()) if group.kind is not None]
