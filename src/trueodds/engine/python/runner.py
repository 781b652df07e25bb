"""Prints a program for running: the function is a generator of one outcome after another."""

from __future__ import annotations

import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, count, islice
from typing import Any, TypeVar

from trueodds.decision import Chooser
from trueodds.engine.python import outcomes
from trueodds.engine.python.printer import Printer
from trueodds.errors import TooLargeError
from trueodds.language.compiler import Compiler
from trueodds.limits import Limits
from trueodds.program.ir import Block, Const, Decide, Draw, Operand, Program, Return, Step, Yield
from trueodds.program.kinds import NONE, STR, WHOLE
from trueodds.program.operations import COMPARISONS
from trueodds.program.signals import Deoptimisation, Refusal
from trueodds.program.values import Marker
from trueodds.program.written import Written

#: Stands for an outcome that fails one of the question's conditions.
REJECTED = Marker.REJECTED

Gathered = TypeVar("Gathered")

# Scaling a 53-bit float to this many integers is off by at most 1e-10 of a chance.
_SCALABLE = 1 << 20


def draw_below(generator: random.Random, count: int) -> int:
    return int(generator.random() * count) if count <= _SCALABLE else generator.randrange(count)


@lru_cache(maxsize=256)
def _running_totals(weights: tuple[int, ...]) -> list[int]:
    return list(accumulate(weights))


def draw_weighted(generator: random.Random, weights: tuple[int, ...]) -> int:
    totals = _running_totals(weights)
    return bisect_right(totals, draw_below(generator, totals[-1]))


def _as_float(chance: Any) -> Any:
    """To compare a float with a Fraction takes twenty times as long, and no sample could tell."""
    if type(chance) is Fraction and 0 < (top := chance.numerator) < (bottom := chance.denominator):
        return top / bottom
    return chance


def too_long(steps: int) -> Refusal:
    return Refusal(
        TooLargeError(
            f"One game went through {steps:,} passes of its loops without coming to an end.",
            fix="It may never end: `odds` gives the chance of that. If it only takes long, raise --max-steps.",
        )
    )


class RunPrinter(Printer):
    out_of_steps = staticmethod(too_long)

    def __init__(self, program: Program, chooser: Chooser | None, limits: Limits) -> None:
        super().__init__(program)
        self._chooser, self._steps = chooser, limits.steps
        self.calls_strategy = any(isinstance(block.exit, Decide) for block in self.blocks)

    def header(self) -> None:
        self.line("def run(generator, index=int):")
        self.line(f"    label, steps, uniform = 0, {self._steps}, generator.random")
        self.unbind(self.live[self.program.entry], "    ")

    def arrive(self, block: Block) -> None:
        if block in self.heads:
            self._span = block.exit.span
            self.line("steps -= 1")
            self.line(f"if steps < 0: raise {self.apply(self.out_of_steps, str(self._steps))}")

    def text(self, operand: Operand) -> str:
        # A sample cannot tell a chance from the float nearest to it, and plain floats are much faster.
        is_written = isinstance(operand, Const) and type(operand.value) is Written
        return f"({float(operand.value)!r})" if is_written and isinstance(operand, Const) else super().text(operand)

    def expression(self, step: Step) -> str:
        return "{} / {}".format(*self.arguments(step)) if step.op == "truediv" else super().expression(step)

    def draw(self, draw: Draw) -> str:
        args = list(self.arguments(draw))
        drawn = self._drawn(draw, args)
        if draw.test and draw.kind == "uniform" and not draw.made:
            if isinstance(limit := draw.args[-1], Const):
                args[-1] = repr(near) if (near := _as_float(limit.value)) is not limit.value else args[-1]
            elif not self.has_kind(limit, WHOLE):
                args[-1] = f"({args[-1]} if type({args[-1]}) is float else {self.apply(_as_float, args[-1])})"
        return f"{drawn} {COMPARISONS[draw.test]} {args[-1]}" if draw.test else drawn

    def _drawn(self, draw: Draw, args: Sequence[str]) -> str:
        if draw.made:
            return args[-1]
        if draw.kind == "index":
            return "index()"
        if draw.kind == "uniform":
            return "uniform()"
        if draw.kind == "below":
            is_small = isinstance(size := draw.args[0], Const) and size.value <= _SCALABLE
            return f"int(uniform() * {args[0]})" if is_small else self.apply(draw_below, "generator", args[0])
        if draw.kind == "weighted":
            return self.apply(draw_weighted, "generator", args[0])
        if draw.kind == "continuous":
            return f"getattr(generator, {args[0]})({', '.join(args[1:])})"
        return f"generator.{'getrandbits' if draw.kind == 'bits' else 'shuffle'}({args[0]})"

    def decide(self, decision: Decide) -> str:
        name, options, *seen = self.arguments(decision)
        question = self.apply(outcomes.decision, name, options, repr(decision.seen), *seen)
        return self.apply(outcomes.ask, self.name(self._chooser), question)

    def finish(self, exit: Return | Yield) -> None:
        value = self.text(exit.args[0])
        if not self.has_kind(exit.args[0], WHOLE | STR | NONE):
            value = self.apply(outcomes.outcome, value)
        self.line(f"yield {value if exit.kept else self.name(REJECTED)}")
        self.line(f"steps = {self._steps}")
        if isinstance(exit, Return):
            self.line("label = 0; continue")


def _counted(games: Iterator[Any], runs: int) -> Counter[Any]:
    # What passed for a bool may have been NumPy's.
    return Counter({outcomes.outcome(key): times for key, times in Counter(islice(games, runs)).items()})


class PythonSampler:
    engine = "python"

    def __init__(self, compiler: Compiler, chooser: Chooser | None, limits: Limits) -> None:
        self._compiler, self._chooser, self._limits = compiler, chooser, limits
        self._build()

    def _build(self) -> None:
        self._printer = RunPrinter(self._compiler.compile(), self._chooser, self._limits)
        self._run = self._printer.build()

    @property
    def endless(self) -> bool:
        return self._printer.program.endless

    def sample(self, seed: int, stream: int, batches: Sequence[int]) -> list[Counter[Any]]:
        """Counts the outcomes of one stream of random numbers, in batches of the given sizes."""
        return self._played(f"{seed}/{stream}", 0, lambda games: [_counted(games, size) for size in batches])

    def scan(self, start: int, stop: int) -> Counter[Any]:
        """Counts the outcomes of the runs with these numbers."""
        return self._played(str(start), start, lambda games: _counted(games, stop - start))

    def marks(self, start: int, stop: int) -> bytes:
        """The outcomes, each True or False, of the runs with these numbers."""
        return self._played(str(start), start, lambda games: bytes(islice(games, stop - start)))

    def _played(self, seed: str, first: int, gather: Callable[[Iterator[Any]], Gathered]) -> Gathered:
        while True:
            try:
                with outcomes.guarded(self._printer):
                    return gather(self._run(random.Random(seed), count(first).__next__))
            except Deoptimisation as failure:
                self._compiler.deoptimise(failure)
                self._build()
