"""Translates a program for exploring: the function follows every path from one state to the next ones.

It goes depth first. Where a draw splits the path it saves the live registers in a fork, and comes back for each way.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple, TypeVar

from trueodds.chain import Outcome
from trueodds.decision import Chooser, Decision
from trueodds.engine.native import splits
from trueodds.engine.native.assembly import Value, Variable
from trueodds.engine.native.bands import bands_of
from trueodds.engine.native.dict_steps import DictTranslator
from trueodds.engine.native.kernel import Leaf, Task
from trueodds.engine.native.naming import with_one_name
from trueodds.engine.native.packing import Packed
from trueodds.engine.native.piles import pile_operations
from trueodds.engine.native.shuffles import with_piles
from trueodds.engine.native.translator import DONE
from trueodds.engine.native.uniform_intervals import find_intervals, with_intervals
from trueodds.engine.native.words import BOOL, FIXED, INT, TAGS, Word, fits, word_of
from trueodds.engine.python import outcomes
from trueodds.engine.python.paths import Paths
from trueodds.engine.python.transitions import LONGEST_STRETCH
from trueodds.engine.python.uniform import compare_uniform
from trueodds.engine.unsupported import UnsupportedError
from trueodds.language.passes.lazy_draws import NARROW
from trueodds.program.ir import Block, Const, Decide, Draw, Exit, Operand, Program, Register, Return, Step, Yield
from trueodds.program.written import Written

#: Cut points keep a path from splitting more often than this.
MOST_FORKS = 12
#: How far a transition goes past the cut points within one pass of a loop: past none, as they say, or much further.
SHORT_STRIDE, USUAL_STRIDE, LONG_STRIDE = 0, 1, 32
_WIDEST_KEPT = 100
_TOO_WIDE = "a draw has too many results to go through one by one"

Column = TypeVar("Column")
#: From the number of a way, and a split's `about` and `total`, to its result and weight.
Pick = Callable[[Value, Value, Value], tuple[Value, Value | int]]
#: The start of a fork: where the code goes on, and the way that it took last.
_Fork = IntEnum("_Fork", "RESUMPTION WAY", start=0)


class _Split(NamedTuple):
    ways: Value
    #: Whatever else the pick needs.
    about: Value
    total: Value


def _evenly(way: Value, _: Value, __: Value) -> tuple[Value, int]:
    return way, 1


def _from_table(way: Value, table: Value, _: Value) -> tuple[Value, Value]:
    return table[way * 2 + splits.FIRST_WAY], table[way * 2 + (splits.FIRST_WAY + 1)]


def _from_packed(way: Value, bits: Value, total: Value) -> tuple[Value, Value]:
    weights, passed, place = Packed(bits), way.code.variable(0), way.code.variable(0)
    with weights.each() as (_, weight):
        passed.add(weight.differs(0).widened())
        place.add((passed.get() <= way).widened())
    return place.get(), total.equals(1).choose(1, weights[place.get()])


def _flipped(way: Value, favourable: Value, total: Value) -> tuple[Value, Value]:
    is_true = way.differs(0) | favourable.equals(total)
    return is_true.widened(), is_true.choose(favourable, total - favourable)


class TransitionTranslator(DictTranslator):
    def __init__(self, program: Program, chooser: Chooser | None, deciding: bool) -> None:
        super().__init__(with_piles(with_one_name(program)), floats=False)
        self._on_piles = pile_operations(self.interner)
        self._answers = outcomes.FixedAnswers(chooser)
        code, task, self._deciding = self.code, self.task, deciding
        self.splits = splits.Splits(self.interner)
        self.ends: list[Outcome] = []
        self._end_ids: dict[Any, int] = {}
        self._intervals = find_intervals(self.blocks)
        #: A state's first column is its place in this list, where 0 is the start.
        self.places = [self.program.entry, *(block for block in self.blocks if block.cut)]
        self._layouts = [[], *(self._layout(block) for block in self.places[1:])]
        self.columns = 1 + max(sum(1 + (kind not in TAGS) for _, kind in layout) for layout in self._layouts)
        #: The stops that ask for more room for leaves, and that mean a weight beyond 63 bits.
        self.no_room, self.too_fine = self.stop_for(None), self.stop_for("a chance is a fraction of more than 63 bits")
        self._numerator, self._denominator, self._ways, self._reward = (code.variable(first) for first in (1, 1, 1, 0))
        #: What a fork saves besides the registers.
        self._path = [self._numerator, self._denominator, self._ways, *[self._reward] * bool(program.counters)]
        self._stretch = code.variable(LONGEST_STRETCH)
        self.fork_words = len(_Fork) + len(_Split._fields) + len(self._path) + 2 * max(map(len, self.live.values()))
        self._shown = code.variable(-1)
        self._fork, self._leaf = code.variable(task[Task.FORKS]), code.variable(task[Task.LEAF])
        self._backtrack, self._resumptions = code.label(), [code.label()]
        self._write_start()
        self.write_blocks()
        self._write_backtracking()

    def _layout(self, block: Block) -> list[tuple[Register, int]]:
        return [(register, kind) for register in self.slots if (kind := self.inference.entering[block].get(register))]

    def words(self, place: int, columns: Iterable[Column]) -> Iterator[tuple[Register, tuple[Column | int, Column]]]:
        """The tag and bits of each register, from a state's columns after the first. A fixed tag has no column."""
        remaining = iter(columns)
        for register, kind in self._layouts[place]:
            yield register, (kind if kind in TAGS else next(remaining), next(remaining))

    def _write_start(self) -> None:
        code, state = self.code, self.task[Task.STATE]
        code.switch(state[0], starts := [code.label() for _ in self.places])
        code.place(starts[0])
        self.start()
        for place, block in enumerate(self.places[1:], 1):
            code.place(starts[place])
            for register, (tag, bits) in self.words(place, (state[column] for column in range(1, self.columns))):
                self.assign(register, Word(self.inference.entering[block][register], code.lift(tag), bits))
            code.jump(self.labels[block])

    def _write_backtracking(self) -> None:
        code = self.code
        code.place(self._backtrack)
        with code.when(self._fork.get().equals(self.task[Task.FORKS])):
            code.place(self._resumptions[0])
            self.task[Task.LEAF] = self._leaf.get()
            code.give(DONE)
        self._shown.set(-1)
        self._stretch.set(LONGEST_STRETCH)
        code.switch(self._fork.get()[_Fork.RESUMPTION - self.fork_words], self._resumptions)

    def overflowed(self, condition: Value, stop: int) -> None:
        with self.code.when(condition, rarely=True):
            self.code.give(stop)

    def meaning(self, step: Step) -> Callable[..., Any]:
        ordinarily = self._on_piles.get(step.op) or super().meaning(step)
        return with_intervals(step, ordinarily) if self._intervals.intersection(step.args) else ordinarily

    def step(self, step: Step, live: set[Register]) -> None:
        if step.op != "reward":
            return super().step(step, live)
        total, overflowed = self._reward.get().checked("add", self.read_whole(step.args[0], "it counts in fractions"))
        self.give_up_if(overflowed, "an integer outgrows 64 bits")
        self._reward.set(total)

    def arrive(self, block: Block) -> None:
        code = self.code
        if block.cut:
            enough = block.cut if block.cut <= 2 else self.task[Task.STRIDE] * (block.cut - 2) + 2
            with code.when(self._ways.get() >= enough):
                place = self.places.index(block, 1)
                columns: list[Value | int] = [place]
                for register, kind in self._layouts[place]:
                    columns += [slot.get() for slot in self.slots[register][kind in TAGS :]]
                self._end_path(columns)
        if block in self.heads:
            self._stretch.add(-1)
            self.give_up_if(self._stretch.get() < 0, "a loop goes round very often without drawing")

    def _end_path(self, columns: list[Value | int], *, is_over: bool = False) -> None:
        code, leaf = self.code, self._leaf.get()
        with code.when(leaf.equals(self.task[Task.LEAVES_END]), rarely=True):
            code.give(self.no_room)
        leaf[Leaf.NUMERATOR], leaf[Leaf.DENOMINATOR] = self._numerator.get(), self._denominator.get()
        if self.program.counters:
            leaf[Leaf.REWARD] = self._reward.get()
        if self.program.endless or is_over:
            leaf[Leaf.SHOWN] = self._shown.get()
        for place, column in enumerate(columns + [0] * (0 if is_over else self.columns - len(columns)), Leaf.COLUMNS):
            leaf[place] = column
        self._leaf.set(leaf + 8 * (Leaf.COLUMNS + 2 * self.columns))
        code.jump(self._backtrack)

    def _split(self, exit: Exit, tag: int, split: _Split, pick: Pick) -> None:
        code = self.code
        denominator, overflowed = self._denominator.get().checked("mul", split.total)
        self.overflowed(overflowed, self.too_fine)
        self._denominator.set(denominator)
        # What is known as the code is written needs no saving.
        unknown = {name: code.variable(part) for name, part in split._asdict().items() if part.literal is None}
        way, onward = code.variable(0), code.label()
        if split.ways.literal is None:
            code.leave_if(split.ways.equals(1), onward)
        if split.ways.literal != 1:
            self._ways.set(self._ways.get() * split.ways)
            fork = self._fork_off(exit, list(unknown.values()), onward)
            if split.ways.literal == 2:
                way.set(1)
                self._fork.set(fork)
            else:
                fork[_Fork.WAY] = following = fork[_Fork.WAY] + 1
                way.set(following)
                is_last = (following + 1).equals(unknown["ways"].get() if "ways" in unknown else split.ways)
                self._fork.set(is_last.choose(fork, self._fork.get()))
        code.place(onward)
        split = split._replace(**{name: part.get() for name, part in unknown.items()})
        result, weight = pick(way.get(), split.about, split.total)
        self._numerator.set(self._numerator.get() * weight)
        self.assign(exit.target, word_of(tag, result))

    def _fork_off(self, exit: Exit, extras: list[Variable], onward: str) -> Value:
        """Saves the path and goes onward. What follows is run on coming back, with the path restored from this fork."""
        code, fork, saved = self.code, self._fork.get(), [*self._path, *extras]
        tags: dict[Variable, int] = {}
        for register, kind in self._layout(exit.to[0]):
            if register is not exit.target:
                saved += self.slots[register][kind in TAGS :]
                tags |= {self.slots[register][0]: kind} if kind in TAGS else {}
        self.give_up_if(fork.equals(self.task[Task.FORKS] + 8 * MOST_FORKS * self.fork_words), "its draws nest deeply")
        fork[_Fork.RESUMPTION], fork[_Fork.WAY] = len(self._resumptions), 0
        for place, variable in enumerate(saved, len(_Fork)):
            fork[place] = variable.get()
        self._fork.set(fork + 8 * self.fork_words)
        code.jump(onward)
        self._resumptions.append(code.label())
        code.place(self._resumptions[-1])
        fork = self._fork.get() - 8 * self.fork_words
        for place, variable in enumerate(saved, len(_Fork)):
            variable.set(fork[place])
        for variable, kind in tags.items():
            variable.set(kind)
        return fork

    def _split_by_table(self, draw: Draw, tag: int, table: Value) -> None:
        known = self.splits.at(table.literal) if table.literal else None
        ways, total = (self.code.lift(known[part]) if known else table[part] for part in (splits.WAYS, splits.TOTAL))
        if not known or known[splits.TOTAL] < 0:
            with self.code.when(total < 0, rarely=True):
                # What only stands for a weight cannot be multiplied, so the draw must be the transition's only one.
                self.overflowed(self.task[Task.STRIDE].differs(SHORT_STRIDE), self.too_fine)
                self.task[Task.VERBATIM] = 1
        self._split(draw, tag, _Split(ways, table, total), _from_table)

    def _split_evenly(self, exit: Exit, count: Value) -> None:
        self._split(exit, INT, _Split(count, self.code.lift(0), count), _evenly)

    def _tabulated(self, function: Callable[..., Any], operands: tuple[Operand, ...]) -> Value:
        tabulate = self.splits.tabulating(function, self.span)
        if all(map(_is_plain, operands)):
            return self.code.lift(tabulate(*(each.value for each in operands if isinstance(each, Const))))
        return self.ask(tabulate, operands, INT).bits

    def draw(self, draw: Draw) -> None:
        test = draw.test or ""
        if draw.kind == "weighted":
            self._weighted(draw, self.inference.settled(draw.args[0]))
        elif draw.kind == "uniform" and test:
            table = self._tabulated(lambda paths, limit: compare_uniform(paths, test, limit), draw.args)
            self._split_by_table(draw, BOOL, table)
        elif draw.kind == "uniform":
            self._split_by_table(draw, FIXED, self.code.lift(self.splits.new_uniform(draw.span))[0])
        elif draw.kind not in ("below", "bits"):
            raise UnsupportedError("a draw is not finite", draw.span)
        elif draw.kind == "bits" and isinstance(size := draw.args[0], Const) and size.value not in range(63):
            self.code.give(self.stop_for(_TOO_WIDE))
        elif test and (self.read(draw.args[1]).kind != INT or all(map(_is_plain, draw.args))):
            self._split_by_table(draw, BOOL, self._tabulated(partial(_compare_below, draw), draw.args))
        elif test:
            self._flip(draw, self._count(draw), self.read(draw.args[1]).bits)
        elif (bands := bands_of(draw, self.blocks)) and len(bands) < (count := bands[-1].stop):
            table = self.code.lift(self.splits.of_bands(bands))
            if count <= NARROW:
                # The Python engine goes through each result, and a small chain must be the same on both.
                singly = self.splits.of_bands([range(each, each + 1) for each in range(count)])
                table = self.task[Task.STRIDE].equals(LONG_STRIDE).choose(table, singly)
            self._split_by_table(draw, INT, table)
        else:
            self._refuse_wide_state(draw)
            results = self._count(draw)
            self.give_up_if(results > splits.WIDEST, _TOO_WIDE)
            self._split_evenly(draw, results)

    def _weighted(self, draw: Draw, weights: Operand) -> None:
        if isinstance(weights, Register):
            with self.code.when((bits := self.read(weights).bits) < 0):
                packed = Packed(bits)
                ways = packed.fold(0, lambda count, weight: count + weight.differs(0).widened())
                total = ways.equals(1).choose(1, packed.fold(0, Value.__add__))
                self._split(draw, INT, _Split(ways, bits, total), _from_packed)
                self.go_to(draw.to[0])
        self._split_by_table(draw, INT, self._tabulated(Paths.weighted, (weights,)))

    def _count(self, draw: Draw) -> Value:
        size = self.read_whole(draw.args[0], _TOO_WIDE)
        if draw.kind == "below":
            return size
        self.give_up_if(size > 62, _TOO_WIDE)
        return self.code.lift(1) << size

    def _flip(self, draw: Draw, count: Value, limit: Value) -> None:
        inside = limit.is_under(count).widened()
        lower = (limit < 0).choose(0, (limit < count).choose(limit, count))
        passing = inside if draw.test in ("eq", "ne") else lower if draw.test in ("lt", "ge") else lower + inside
        favourable = passing if draw.test in ("eq", "lt", "le") else count - passing
        is_sure = favourable.equals(0) | favourable.equals(count)
        favourable = is_sure.choose(favourable.differs(0).widened(), favourable)
        self._split(draw, BOOL, _Split(is_sure.choose(1, 2), favourable, is_sure.choose(1, count)), _flipped)

    def _refuse_wide_state(self, draw: Draw) -> None:
        """The Python engine keeps such a draw open, in far fewer states."""
        size = draw.args[0]
        if isinstance(size, Const) and (size.value if draw.kind == "below" else 2**size.value) > _WIDEST_KEPT:
            shifted = {step.target for step in draw.to[0].steps if _is_shift_of(step, draw.target)}
            if any(self.live[block] & {draw.target, *shifted} for block in self.places[1:]):
                raise UnsupportedError("a wide draw is kept across another", draw.span)

    def choose(self, question: Decision) -> int:
        return self._answers(question)

    def decide(self, decision: Decide) -> None:
        if not self._deciding:
            return super().decide(decision)

        def options_offered(name: Any, options: Any) -> int:
            return len(outcomes.decision(name, options, ()).options)

        # What the player sees is read off the state afterwards.
        count = self.ask(options_offered, decision.args[:2], INT).bits
        self.task[Task.VERBATIM] = 1
        self.give_up_if(count > splits.WIDEST, "a decision has very many options")
        self._split_evenly(decision, count)

    def finish(self, exit: Return | Yield) -> None:
        def end(value: Any, scale: Any = 0) -> int:
            shown = Outcome(outcomes.outcome(value), scale, exit.kept)
            if (place := self._end_ids.setdefault((shown, type(shown.value)), len(self.ends))) == len(self.ends):
                self.ends.append(shown)
            return place

        self._shown.set(self.ask(end, exit.args, INT).bits)
        if isinstance(exit, Return):
            self._end_path([-1], is_over=True)


def _is_plain(operand: Operand) -> bool:
    """Whether it is a constant that a draw takes without fail, even where the code never gets to that draw."""
    if not isinstance(operand, Const):
        return False
    if type(value := operand.value) is tuple:
        return all(type(weight) is int and weight >= 0 for weight in value) and any(value)
    return (type(value) is int and fits(value)) or (type(value) in (float, Written) and math.isfinite(value))


def _compare_below(draw: Draw, paths: Paths, size: int, limit: Any) -> Any:
    return paths.compare_below(size if draw.kind == "below" else 1 << size, draw.test or "", limit)


def _is_shift_of(step: Step, drawn: Register | None) -> bool:
    return step.op in ("copy", "add") and drawn in step.args and all(a is drawn or type(a) is Const for a in step.args)
