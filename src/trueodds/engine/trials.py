"""Says when summaries are tried, and with how much work. Trying must cost little beside exploring without them."""

from __future__ import annotations

from collections import deque

from trueodds.language.compiler import Compiler
from trueodds.program.graph import blocks_from, reach
from trueodds.program.heap import reachable
from trueodds.program.ir import Block, Const, Draw, Operand, Program, Step
from trueodds.program.kinds import library_callee
from trueodds.program.loops import loops_in, nested
from trueodds.program.operations import OPERATIONS

#: In units of about a microsecond: where the engines may do as well, where they cannot, and once they have failed.
_LITTLE, _MUCH, _MOST = 500_000, 5_000_000, 8_000_000
_MANY_DRAWS = 4
#: Exploring so many paths takes about as long as a summary. A path from a state with many items costs more.
_PATHS_BEFORE, _ITEMS_FOR_A_PATH = 3_000, 4


class SummaryTrials:
    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        program = compiler.compile()
        self._is_hopeful = "summaries" in compiler.options.passes and not compiler.allowance and _draws_many(program)
        #: The largest allowance so far, and whether the first try was left out as one that could only fail.
        self._tried, self._has_declined = 0, False

    @property
    def paths_before(self) -> float:
        """How far to explore before the first try. It is further, if tries have failed under other settings."""
        patience: int = 4 ** min(self._compiler.compiled.failed_summaries, 2)
        return patience * _PATHS_BEFORE / max(_items_at_start(self._compiler.compile()) / _ITEMS_FOR_A_PATH, 1)

    def try_first(self, looks_hopeless: bool) -> bool:
        program = self._compiler.compile()
        if not looks_hopeless and _is_one_open_loop(program):
            self._has_declined = True
            return False
        found = self._try(_MUCH if looks_hopeless and not _keeps_only_sizes(program) else _LITTLE)
        compiled = self._compiler.compiled
        compiled.failed_summaries = 0 if found else compiled.failed_summaries + 1
        return found

    def try_at_limit(self, moves: int) -> bool:
        """It may take about as long again as exploring did."""
        return self._try(min(max(20 * moves, _LITTLE), _MOST))

    def _try(self, allowance: int) -> bool:
        is_new, self._tried = allowance > 2 * self._tried, max(allowance, self._tried)
        return self._is_hopeful and is_new and self._compiler.summarise(allowance)

    @property
    def are_untried(self) -> bool:
        return self._is_hopeful and not self._tried and not self._has_declined


def _items_at_start(program: Program) -> int:
    """In the collections that a game will change, such as a deck."""
    copied = (step.args[0] for step in program.entry.steps if step.op == "clone")
    parts = reachable(each.value for each in copied if isinstance(each, Const))
    changing = (part for key, part in parts.items() if key not in program.heap.constants)
    return sum(len(part) for part in changing if type(part) in (list, tuple, set, dict, deque))


def _draws_many(program: Program) -> bool:
    draws = [block.exit for block in blocks_from(program.entry) if isinstance(block.exit, Draw)]
    loops = list(loops_in(nested(program.entry)))
    if any(draw.kind == "shuffle" for draw in draws) or any(
        loop.has_draws and not loop.ends_by_chance for loop in loops
    ):
        return True
    drawing = sum(loop.has_draws for loop in loops)
    return drawing > 1 or (len(draws) >= _MANY_DRAWS and not drawing)


def _is_one_open_loop(program: Program) -> bool:
    """As a race is, whose scores depend on the draws through branches. Tracing sees that only after many rounds."""
    drawing = [loop for loop in loops_in(nested(program.entry)) if loop.has_draws]
    if len(drawing) != 1 or (loop := drawing[0]).is_bounded:
        return False

    def within_a_round(block: Block) -> list[Block]:
        return [to for to in block.exit.to if to in loop.blocks and to is not loop.head]

    steps = [step for block in loop.blocks for step in block.steps]
    if any(_builds(step) for step in steps):
        return False
    steered: set[Operand | None] = {block.exit.target for block in loop.blocks if isinstance(block.exit, Draw)}
    while True:
        more = {step.target for step in steps if steered.intersection(step.args)}
        for block in loop.blocks:
            if len(arms := within_a_round(block)) == 2 and steered.intersection(block.exit.args):
                one, other = (_variables_set(reach([arm], within_a_round)) for arm in arms)
                more |= {step.target for step in steps if step.target and step.target.name in one ^ other}
        if more <= steered:
            return any(steered.intersection(it.exit.args) for it in loop.blocks if not loop.blocks >= set(it.exit.to))
        steered |= more


def _builds(step: Step) -> bool:
    is_arithmetic = library_callee(step) in (abs, max, min)
    return step.op in ("append", "setitem") or (OPERATIONS[step.op].allocates and not is_arithmetic)


def _variables_set(blocks: set[Block]) -> set[str]:
    return {step.target.name for block in blocks for step in block.steps if step.target} - {""}


def _keeps_only_sizes(program: Program) -> bool:
    """Whether names that cannot be told apart go into a set, which makes few states."""
    steps = [step for block in blocks_from(program.entry) for step in block.steps]
    are_alike = any(step.op == "orbit_law" for step in steps)
    return are_alike and any(library_callee(step) in (set.add, set.update) for step in steps)
