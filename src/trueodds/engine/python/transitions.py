"""Prints a program for exploring: the function runs from one state to the next, down one path of the draws.

It returns (label, values, reward, shown). The label is `ENDED` at a return, and `shown` is None unless it returns or
yields; then it is (value, scale, kept).
"""

from __future__ import annotations

from typing import Any

from trueodds.decision import Chooser
from trueodds.engine.python import cards, outcomes, wide
from trueodds.engine.python.printer import Printer
from trueodds.engine.python.uniform import Uniform, compare_uniform, keep_uniforms_sorted
from trueodds.language.passes.bags import action_of
from trueodds.language.passes.lazy_draws import wide_registers
from trueodds.program.graph import instructions, registers
from trueodds.program.ir import (
    Block,
    Branch,
    Const,
    Decide,
    Draw,
    Exit,
    Operand,
    Program,
    Register,
    Return,
    Step,
    Yield,
)
from trueodds.program.kinds import NUMBER, SCALAR, UNIFORM, UNSET
from trueodds.program.operations import COMPARISONS, WIDE_OPERATIONS
from trueodds.program.signals import refusal

ENDED = -1
#: Loop passes after which a transition ends though no draw came. A loop that is stuck then repeats a state.
LONGEST_STRETCH = 10_000

_WITH_CARDS: dict[str, Any] = {
    "iadd": cards.add_in_place,
    "call": cards.call,
    "in": cards.contains,
    "unpack": cards.unpack,
}
_WITH_CARDS |= {"iadd": cards.add_in_place, "setitem": cards.set_item}


def _refuse_continuous(name: str) -> None:
    raise refusal(
        f"random.{name} has infinitely many results, so it has no exact odds here.",
        "Use `simulate`, or draw from a table of weights with random.choices.",
    )


def _refuse_stored_uniform() -> None:
    raise refusal(
        "This draw may reach a special method that asks whether it is a float, where it cannot be followed.",
        "Cut it to a whole number first, as in int(random() * 100), or use `simulate`.",
    )


class TransitionPrinter(Printer):
    def __init__(self, program: Program, chooser: Chooser | None, deciding: bool) -> None:
        super().__init__(program)
        self._answers, self._deciding = outcomes.FixedAnswers(chooser), deciding
        self._has_cards = any(isinstance(b.exit, Draw) and b.exit.kind == "shuffle" for b in self.blocks)
        self.keeps_uniforms = any(
            isinstance(block.exit, Draw) and block.exit.kind == "uniform" and not block.exit.test
            for block in self.blocks
        )
        self._wide = wide_registers(self.blocks)
        everything = list(instructions(self.blocks))
        self._lists_to_sort = {
            each for it in everything if action_of(it) in (sorted, list.sort) for each in registers(it.args)
        }
        order = {r: None for step in everything for r in registers((*step.args, step.target or Const(None)))}
        #: The registers that make up a state, by label.
        self.layouts = {
            label: [register for register in order if register in self.live[block]] if label else []
            for block, label in self.labels.items()
            if block.cut or block in self.heads or not label
        }

    def _state(self, block: Block) -> str:
        return "".join(f"{self.name(register)}, " for register in self.layouts[self.labels[block]])

    def header(self) -> None:
        self.line("def run(paths, label, values):")
        self.line(f"    reward, shown, stretch = 0, None, {LONGEST_STRETCH}")
        self.line("    if label == 0:")
        self.line("        pass")
        self.unbind(self.live[self.program.entry], "        ")
        for block, label in self.labels.items():
            if self.layouts.get(label):
                self.line(f"    if label == {label}: {self._state(block)}= values")

    def arrive(self, block: Block) -> None:
        if not block.cut and block not in self.heads:
            return
        leave = f"return {self.labels[block]}, ({self._state(block)}), reward, shown"
        if self._deciding and isinstance(block.exit, Decide):
            # A draw that was left open settles before the player's state, or its ways would pass for options.
            self.line(", ".join(self.arguments(block.exit)))
        if block.cut:
            self.line(leave if block.cut == 1 else f"if paths.ways >= {block.cut}: {leave}")
        if block in self.heads:
            self.line("stretch -= 1")
            self.line(f"if stretch < 0 or paths.is_long: {leave}")

    def argument(self, operand: Operand, user: Step | Exit) -> str:
        text = super().argument(operand, user)
        op = user.op if isinstance(user, Step) else "not" if isinstance(user, Branch) else ""
        if operand in self._wide:
            is_defined = op in WIDE_OPERATIONS or op in COMPARISONS
            if not (op in ("copy", "not") or (is_defined and all(self.has_kind(a, NUMBER) for a in user.args))):
                text = self.apply(wide.force, text)
        if self._has_cards and isinstance(operand, Register) and not self.has_kind(operand, SCALAR | UNIFORM | UNSET):
            is_key = (op in cards.KEYED_OPERATIONS and operand is user.args[1]) or (
                op == "dict" and operand in user.args[::2]
            )
            is_blind = op in cards.BLIND_OPERATIONS or op in cards.KEYED_OPERATIONS or op in (*_WITH_CARDS, "dict")
            if is_key or not (is_blind or (isinstance(user, Draw) and user.kind == "shuffle")):
                text = self.apply(cards.reveal_all, "heap", text)
        return text

    def step(self, step: Step) -> None:
        if step.op == "reward":
            self.line(f"reward += {self.text(step.args[0])}")
        elif step.op == "keep_sorted" and self.keeps_uniforms and step.args[0] in self._lists_to_sort:
            self.assign(step.target, self.apply(keep_uniforms_sorted, *self.arguments(step)))
        elif self._has_cards and step.op in ("getitem", "item_at"):
            self.assign(step.target, self.apply(cards.reveal, self.expression(step)))
        elif self._has_cards and step.op in _WITH_CARDS:
            detail = [] if step.detail is None else [self.name(step.detail)]
            self.assign(step.target, self.apply(_WITH_CARDS[step.op], "heap", *self.arguments(step), *detail))
        else:
            super().step(step)

    def draw(self, draw: Draw) -> str:
        args = self.arguments(draw)
        if draw.kind == "uniform" and not draw.test and self.program.heap.asks_for_floats:
            return self.apply(_refuse_stored_uniform)
        if draw.kind == "uniform":
            return self.apply(compare_uniform, "paths", repr(draw.test), args[0]) if draw.test else self.apply(Uniform)
        if draw.kind == "weighted":
            return f"paths.weighted({args[0]})"
        if draw.kind == "shuffle":
            return self.apply(cards.shuffle if draw.lazy else cards.shuffle_openly, "heap", args[0])
        if draw.kind == "continuous":
            return self.apply(_refuse_continuous, args[0])
        count = args[0] if draw.kind == "below" else f"1 << {args[0]}"
        if draw.test:
            return f"paths.compare_below({count}, {draw.test!r}, {args[1]})"
        return self.apply(wide.draw_below, "paths", count) if draw.lazy else f"paths.pick({count})"

    def decide(self, decision: Decide) -> str:
        name, options, *seen = self.arguments(decision)
        question = self.apply(outcomes.decision, name, options, repr(decision.seen), *seen)
        if self._deciding:
            return f"paths.decide({question})"
        return self.apply(self._answers, question)

    def finish(self, exit: Return | Yield) -> None:
        value, scale = (*self.arguments(exit), "0")[:2]
        self.line(f"shown = {self.apply(outcomes.outcome, value)}, {scale}, {exit.kept}")
        if isinstance(exit, Return):
            self.line(f"return {ENDED}, (), reward, shown")
