"""Translates a program for exploring: the function follows every path from one state to the next ones.

It goes depth first. Where a draw splits the path it saves the live registers in a fork, and comes back for each way.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from trueodds.chain import Outcome
from trueodds.decision import Chooser, Decision
from trueodds.engine.native import shuffles, splits
from trueodds.engine.native.assembly import Value
from trueodds.engine.native.bands import bands_of
from trueodds.engine.native.kernel import Leaf, Task
from trueodds.engine.native.packing import Packed
from trueodds.engine.native.translator import DONE, Translator
from trueodds.engine.native.uniform_intervals import find_intervals, with_intervals
from trueodds.engine.native.words import BOOL, FIXED, INT, TAGS, Word, word_of
from trueodds.engine.python import outcomes
from trueodds.engine.python.paths import Paths
from trueodds.engine.python.transitions import LONGEST_STRETCH
from trueodds.engine.python.uniform import compare_uniform
from trueodds.engine.unsupported import UnsupportedError
from trueodds.language.passes.lazy_draws import NARROW
from trueodds.program.ir import Block, Const, Decide, Draw, Exit, Operand, Program, Register, Return, Step, Yield

#: Cut points keep a path from splitting more often than this.
MOST_FORKS = 12
#: How far a transition goes past the cut points within one pass of a loop: past none, as they say, or much further.
SHORT_STRIDE, USUAL_STRIDE, LONG_STRIDE = 0, 1, 32
_WIDEST_KEPT = 100
_TOO_WIDE = "a draw has too many results to go through one by one"

Column = TypeVar("Column")
#: From the number of a way, and the two words that describe the draw, to its result and weight.
Pick = Callable[[Value, Value, Value], tuple[Value, Value | int]]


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


class TransitionTranslator(Translator):
    def __init__(self, program: Program, chooser: Chooser | None, deciding: bool) -> None:
        super().__init__(shuffles.with_orders(program), floats=False)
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
        self._path = [code.variable(first) for first in (1, 1, 1, 0, LONGEST_STRETCH, 0, 0)]
        self._numerator, self._denominator, self._ways, self._reward, self._stretch, *self._about = self._path
        self.fork_words = 3 + len(self._path) + 2 * max(map(len, self.live.values()))
        self._way, self._shown = code.variable(), code.variable(-1)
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
        fork = self._fork.get() - 8 * self.fork_words
        self._way.set(fork[1] + 1)
        with code.when(self._way.get().equals(fork[2])):
            self._fork.set(fork)
            code.jump(self._backtrack)
        fork[1] = self._way.get()
        self._shown.set(-1)
        for place, variable in enumerate(self._path, 3):
            variable.set(fork[place])
        code.switch(fork[0], self._resumptions)

    def overflowed(self, condition: Value, stop: int) -> None:
        with self.code.when(condition, rarely=True):
            self.code.give(stop)

    def meaning(self, step: Step) -> Callable[..., Any]:
        ordinarily = shuffles.OPERATIONS.get(step.op) or super().meaning(step)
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

    def _end_path(self, columns: list[Value | int]) -> None:
        code, leaf = self.code, self._leaf.get()
        with code.when(leaf.equals(self.task[Task.LEAVES_END]), rarely=True):
            code.give(self.no_room)
        leaf[Leaf.NUMERATOR], leaf[Leaf.DENOMINATOR] = self._numerator.get(), self._denominator.get()
        leaf[Leaf.REWARD], leaf[Leaf.SHOWN] = self._reward.get(), self._shown.get()
        for place, column in enumerate(columns + [0] * (self.columns - len(columns)), Leaf.COLUMNS):
            leaf[place] = column
        self._leaf.set(leaf + 8 * (Leaf.COLUMNS + 2 * self.columns))
        code.jump(self._backtrack)

    def _split(self, exit: Exit, tag: int, ways: Value, about: Value, total: Value, pick: Pick) -> None:
        code, onward = self.code, self.code.label()
        kept = [
            slot for r in self.slots if r in self.live[exit.to[0]] and r is not exit.target for slot in self.slots[r]
        ]
        self._about[0].set(about)
        self._about[1].set(total)
        self._way.set(0)
        denominator, overflowed = self._denominator.get().checked("mul", total)
        self.overflowed(overflowed, self.too_fine)
        self._denominator.set(denominator)
        code.leave_if(ways.equals(1), onward)
        fork = self._fork.get()
        self.give_up_if(fork.equals(self.task[Task.FORKS] + 8 * MOST_FORKS * self.fork_words), "its draws nest deeply")
        self._ways.set(self._ways.get() * ways)
        for place, value in enumerate([len(self._resumptions), 0, ways, *(each.get() for each in self._path + kept)]):
            fork[place] = value  # type: ignore[assignment]
        self._fork.set(fork + 8 * self.fork_words)
        code.jump(onward)
        self._resumptions.append(code.label())
        code.place(self._resumptions[-1])
        for place, slot in enumerate(kept, 3 + len(self._path) - self.fork_words):
            slot.set(self._fork.get()[place])
        code.place(onward)
        result, weight = pick(self._way.get(), self._about[0].get(), self._about[1].get())
        self._numerator.set(self._numerator.get() * weight)
        self.assign(exit.target, word_of(tag, result))

    def _split_by_table(self, draw: Draw, tag: int, table: Value) -> None:
        with self.code.when(table[splits.TOTAL] < 0, rarely=True):
            # What only stands for a weight cannot be multiplied, so the draw must be the transition's only one.
            self.overflowed(self.task[Task.STRIDE].differs(SHORT_STRIDE), self.too_fine)
            self.task[Task.VERBATIM] = 1
        self._split(draw, tag, table[splits.WAYS], table, table[splits.TOTAL], _from_table)

    def _tabulated(self, function: Callable[..., Any], operands: tuple[Operand, ...]) -> Value:
        return self.ask(self.splits.tabulating(function, self.span), operands, INT).bits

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
        elif test and self.read(draw.args[1]).kind != INT:
            self._split_by_table(draw, BOOL, self._tabulated(partial(_compare_below, draw), draw.args))
        elif test:
            self._flip(draw, self._count(draw), self.read(draw.args[1]).bits)
        elif (bands := bands_of(draw, self.blocks)) and len(bands) < (size := bands[-1].stop):
            table = self.code.lift(self.splits.of_bands(bands))
            if size <= NARROW:
                # The Python engine goes through each result, and a small chain must be the same on both.
                singly = self.splits.of_bands([range(each, each + 1) for each in range(size)])
                table = self.task[Task.STRIDE].equals(LONG_STRIDE).choose(table, singly)
            self._split_by_table(draw, INT, table)
        else:
            self._refuse_wide_state(draw)
            count = self._count(draw)
            self.give_up_if(count > splits.WIDEST, _TOO_WIDE)
            self._split(draw, INT, count, count, count, _evenly)

    def _weighted(self, draw: Draw, weights: Operand) -> None:
        if isinstance(weights, Register):
            with self.code.when((bits := self.read(weights).bits) < 0):
                packed = Packed(bits)
                ways = packed.fold(0, lambda count, weight: count + weight.differs(0).widened())
                self._split(
                    draw, INT, ways, bits, ways.equals(1).choose(1, packed.fold(0, Value.__add__)), _from_packed
                )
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
        self._split(draw, BOOL, is_sure.choose(1, 2), favourable, is_sure.choose(1, count), _flipped)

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
        self._split(decision, INT, count, count, count, _evenly)

    def finish(self, exit: Return | Yield) -> None:
        def end(value: Any, scale: Any = 0) -> int:
            shown = Outcome(outcomes.outcome(value), scale, exit.kept)
            if (place := self._end_ids.setdefault((shown, type(shown.value)), len(self.ends))) == len(self.ends):
                self.ends.append(shown)
            return place

        self._shown.set(self.ask(end, exit.args, INT).bits)
        if isinstance(exit, Return):
            self._end_path([-1])


def _compare_below(draw: Draw, paths: Paths, size: int, limit: Any) -> Any:
    return paths.compare_below(size if draw.kind == "below" else 1 << size, draw.test or "", limit)


def _is_shift_of(step: Step, drawn: Register | None) -> bool:
    return step.op in ("copy", "add") and drawn in step.args and all(a is drawn or type(a) is Const for a in step.args)
