"""Values that are the same whenever they are made, such as `set(NAMES)` or `[5] * 20`, and what each draw can give."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import field
from enum import EnumType
from typing import Any

from trueodds.language.passes.bags import action_of
from trueodds.program.graph import instructions, predecessors, registers
from trueodds.program.heap import SCALARS, Heap
from trueodds.program.ir import Block, Const, Draw, Exit, Operand, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.program.library import full_name
from trueodds.program.operations import COMPARISONS, evaluate
from trueodds.program.orbits import appearance, kind_of_name
from trueodds.program.signals import Assumptions, Deoptimisation, Refusal
from trueodds.quick_classes import dataclass

#: No more names than this are listed.
MOST_NAMES = 5_000

#: These neither change their arguments nor keep them.
_READING = (
    *("mul", "add", "sub", "or", "and", "getitem", "len", "choice_size", "range_size", "weights", "to_tuple"),
    *("in", "has_item", "item_at", *COMPARISONS),
    *(list, set, frozenset, sorted, tuple, range, dict, Counter, defaultdict, dict.keys, dict.values),
)
_KEEPING = ("copy", "list", "set", "tuple", "dict", "any_order", dict.fromkeys)
_UNCHANGING = SCALARS | {tuple, frozenset, type, EnumType}


@dataclass(eq=False)
class Source:
    """A draw, with the steps that turn its result into a name."""

    block: Block
    draw: Draw
    #: The registers that get the name, and those that hold it in another form on the way.
    ends: list[Register]
    between: list[Register] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    #: The name at each place, or None while the size of the draw is still to be learned.
    names: Sequence[Any] | None = None
    weights: Sequence[int] | None = None
    #: The step that takes the name from a list that varies, if that comes straight after the draw.
    taking: Step | None = None
    #: Set if the size is a guess: the draw's key among the assumptions, and the size.
    reach: tuple[Hashable, int | None] | None = None
    has_one_size: bool = True


class Known:
    def __init__(self, blocks: list[Block], heap: Heap) -> None:
        self.heap, self._before = heap, predecessors(blocks)
        self.users: dict[Register, list[Step | Exit]] = defaultdict(list)
        self.makers: dict[Register | None, list[Step | Exit]] = defaultdict(list)
        for each in instructions(blocks):
            self.makers[each.target].append(each)
            for register in dict.fromkeys(registers(each.args)):
                self.users[register].append(each)
        #: What a step always gives, and the registers in which that then stays as it is.
        self.made: dict[Step | Exit, Any] = {}
        self._fixed: dict[Operand, Const] = {}
        #: The steps that start each game with copies of what partial evaluation built, and those values.
        self.first: dict[Step | Exit, Any] = {}
        for step in () if self._before[blocks[0]] else blocks[0].steps:
            self._note_first(step)
        settled = -1
        while settled != len(self._fixed):
            settled = len(self._fixed)
            for step in (step for block in blocks for step in block.steps if step not in self.made):
                self._work_out(step)

    def _note_first(self, step: Step) -> None:
        if step.op != "clone" or not step.target or not isinstance(bundle := step.args[0], Const):
            return
        users = self.users[step.target]
        places = [use.args[1].value for use in users if action_of(use) == "getitem" and isinstance(use.args[1], Const)]
        is_bundle = type(bundle.value) is tuple and len(places) == len(users) and len(self.makers[step.target]) == 1
        if is_bundle and set(places) == set(range(len(bundle.value))):
            self.first |= {step: None, **{use: bundle.value[at] for use, at in zip(users, places, strict=True)}}

    def operand(self, operand: Operand) -> Operand:
        return self._fixed.get(operand, operand)

    def _work_out(self, step: Step) -> None:
        args = [self.operand(each) for each in step.args]
        values = [each.value for each in args if isinstance(each, Const)]
        if not step.target or len(values) < len(args) or action_of(step) not in (*_READING, *_KEEPING):
            return
        if self.heap.runs_user_code and step.op != "copy":
            return
        try:
            value = self.made[step] = evaluate(step, values, self.heap)
        except (Exception, Refusal, Deoptimisation):
            return
        is_only_read = type(value) is not defaultdict and all(
            action_of(use) in _READING for use in self.users[step.target]
        )
        makers = self.makers[step.target]
        if (type(value) in _UNCHANGING or is_only_read) and all(self._also_gives(each, step) for each in makers):
            self._fixed[step.target] = Const(value)

    def _also_gives(self, maker: Step | Exit, step: Step) -> bool:
        """The opening leaves a copy of what it made, where a loop makes the same again."""
        if maker is step or maker not in self.made:
            return maker is step
        first, second = self.made[maker], self.made[step]
        if type(first) is type(second) is list:
            first, second = tuple(first), tuple(second)
        return bool(appearance(first, self.heap) == appearance(second, self.heap))

    def source(self, block: Block, assumptions: Assumptions) -> Source | None:
        draw = block.exit
        if not (isinstance(draw, Draw) and draw.kind in ("below", "weighted") and draw.target):
            return None
        if draw.test or draw.made:
            return None
        source, given = Source(block, draw, [draw.target]), self.operand(draw.args[0])
        if draw.kind == "weighted":
            if not isinstance(given, Const):
                return None
            source.names, source.weights = range(len(given.value)), given.value
        elif isinstance(given, Const):
            source.names = range(given.value) if given.value < 2**62 else None
            source.has_one_size = source.names is not None
        else:
            sizes = [size for key, size in assumptions["reach"] if key == draw.span]
            source.names = range(sizes[0]) if sizes and sizes[0] < 2**62 else None
            source.reach = draw.span, sizes[0] if sizes else None
            source.has_one_size = len(sizes) == (source.names is not None)
        source.taking = self._taking(source)
        while not source.taking and self._follow(source):
            pass
        return source

    def _taking(self, source: Source) -> Step | None:
        drawn, after = source.ends[0], source.draw.to[0]
        if source.weights or self._before[after] != [source.block] or self.users[drawn] != after.steps[:1]:
            return None
        step = after.steps[0] if after.steps else None
        if not step or action_of(step) not in ("getitem", list.pop) or step.args[-1] is not drawn:
            return None
        table = self.operand(step.args[-2])
        return step if isinstance(table, Register) and table is not drawn and len(self.makers[drawn]) == 1 else None

    def _follow(self, source: Source) -> bool:
        """Goes one step on, if that is the only thing ever done with the result so far."""
        if any(len(self.makers[end]) != 1 for end in source.ends):
            return False
        uses = [use for end in source.ends for use in self.users[end]]
        steps = [use for use in uses if isinstance(use, Step) and use.target and len(use.args) == 2]
        if not steps or len(steps) < len(uses):
            return False
        results = [self._through(step, source) for step in steps]
        if results[0] is False or any(result is False or result != results[0] for result in results):
            return False
        if len(steps) > 1 and type(results[0]) is not range:
            return False
        source.between += source.ends
        source.steps += steps
        source.ends, source.names = [step.target for step in steps if step.target], results[0]
        return True

    def _through(self, step: Step, source: Source) -> Any:
        """The names after the step, or False if it is not one that renames."""
        names, (left, right) = source.names, map(self.operand, step.args)
        if step.op == "getitem" and isinstance(left, Const) and type(left.value) in (list, tuple, range, str):
            table: Any = left.value
            if names is None or (type(table) is range and names == range(len(table))):
                return names and table
            if len(names) > MOST_NAMES or not all(type(at) is int and 0 <= at < len(table) for at in names):
                return False
            return all(kind_of_name(table[at], self.heap) for at in names) and [table[at] for at in names]
        if step.op == "call" and full_name(box := library_callee(step)) == "numpy.int64" and type(names) is range:
            is_small = not names[MOST_NAMES:] and max(abs(names.start), abs(names.stop)) < 2**62
            return is_small and list(map(box, names))
        if not isinstance(right, Const) or type(by := right.value) is not int or step.op not in ("add", "sub", "mul"):
            return False
        if type(names) is not range:
            return names and False
        if step.op == "mul":
            return by > 0 and range(names.start * by, names.stop * by, names.step * by)
        by = by if step.op == "add" else -by
        return range(names.start + by, names.stop + by, names.step)
