"""Plays one game for a person to watch: narration is shown, and each draw can be."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from typing import Any

from trueodds.decision import Chooser
from trueodds.engine.python.outcomes import StrategyFailed, guarded
from trueodds.engine.python.runner import RunPrinter
from trueodds.errors import Span
from trueodds.language.compiler import Compiler
from trueodds.limits import Limits
from trueodds.program import ir
from trueodds.program.signals import Deoptimisation, Refusal, refusal
from trueodds.program.values import UNBOUND
from trueodds.quick_classes import dataclass


@dataclass(frozen=True)
class Draw:
    span: Span
    description: str
    value: Any
    #: The model's variables that are still to be read.
    variables: dict[str, Any]


class _PlayPrinter(RunPrinter):
    def __init__(self, program: ir.Program, player: Player, limits: Limits) -> None:
        super().__init__(program, player.choose, limits)
        self._player = player
        self.calls_strategy = True

    def expression(self, step: ir.Step) -> str:
        return self.apply(self._player.say, *self.arguments(step)) if step.op == "print" else super().expression(step)

    @staticmethod
    def out_of_steps(steps: int) -> Refusal:
        return refusal("The game has locked up: this loop goes round and round.", "`odds` gives the chance of that.")

    def draw(self, draw: ir.Draw) -> str:
        if self._player.is_on_console and not draw.made:
            return super().draw(draw)
        live = sorted((r for r in self.live[draw.to[0]] if r.name and r is not draw.target), key=lambda r: r.name)
        variables = ", ".join(f"{register.name!r}: {self.name(register)}" for register in live)
        first = next((step for step in draw.to[0].steps if draw.target in step.args), None)
        shift = self.text(first.args[1]) if first and first.op == "add" and _is_shift(first, draw) else "0"
        args = f"[{', '.join(self.arguments(draw))}]"
        return self.apply(self._player.drew, super().draw(draw), self.name(draw), args, shift, f"{{{variables}}}")


def _is_shift(step: ir.Step, draw: ir.Draw) -> bool:
    """Whether this is the `+ a` of `randint(a, b)`."""
    amount = step.args[1]
    return (
        draw.kind == "below" and step.span == draw.span and isinstance(amount, ir.Const) and type(amount.value) is int
    )


class Player:
    """If the program has to be rebuilt midway, the game is replayed in silence up to where it was."""

    def __init__(
        self, chooser: Chooser, on_print: Callable[[str], None], on_draw: Callable[[Draw], None] | None
    ) -> None:
        self._chooser, self._on_print, self._on_draw = chooser, on_print, on_draw
        self._history: list[Any] = []
        self._position = 0
        self.is_on_console = False

    def _once(self, action: Callable[[], Any]) -> Any:
        if self._position == len(self._history):
            self._history.append(action())
        self._position += 1
        return self._history[self._position - 1]

    def _tell(self, listener: Callable[[Any], None], news: Any) -> None:
        try:
            self._once(lambda: listener(news))
        except Exception as error:
            raise StrategyFailed(error) from None

    def choose(self, name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
        return self._once(lambda: self._chooser(name, options, seen))

    def say(self, parts: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        separator, end = keywords.get("sep"), keywords.get("end")
        text = (" " if separator is None else separator).join(map(str, parts))
        self._tell(self._on_print, (text + ("\n" if end is None else end)).removesuffix("\n"))

    def drew(self, value: Any, draw: ir.Draw, args: list[Any], shift: int, variables: dict[str, Any]) -> Any:
        if self._on_draw is not None:
            shown = list(args[0]) if draw.kind == "shuffle" else value + shift
            bound = {name: held for name, held in variables.items() if held is not UNBOUND}
            self._tell(self._on_draw, Draw(draw.span, _described(draw.kind, args, shift), shown, bound))
        return value

    def play(self, compiler: Compiler, seed: int, limits: Limits) -> Iterator[Any]:
        self.is_on_console = compiler.question.console is not None
        while True:
            printer = _PlayPrinter(compiler.compile(), self, limits)
            games, self._position = printer.build()(random.Random(f"{seed}/0")), 0
            try:
                while True:
                    with guarded(printer):
                        outcome = next(games)
                    if self._position == len(self._history):
                        yield outcome
                    self._once(lambda: None)
                    if not printer.program.endless:
                        return
            except Deoptimisation as failure:
                compiler.deoptimise(failure)


def _described(kind: ir.DrawKind, args: list[Any], shift: int) -> str:
    if kind == "below":
        return f"{shift} to {shift + args[0] - 1}"
    if kind == "weighted":
        return f"0 to {len(args[0]) - 1}, weighted"
    return {"uniform": "0 up to 1", "shuffle": "shuffle"}.get(kind) or (
        f"{args[0]} bits" if kind == "bits" else args[0]
    )
