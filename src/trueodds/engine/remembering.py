"""Lets both engines work from one compiled program."""

from __future__ import annotations

from trueodds.language.compiler import Compiler
from trueodds.program.ir import Program
from trueodds.program.signals import Relearn


class RememberingCompiler(Compiler):
    """Compiles again only after it has learned something."""

    _program: Program | None = None

    def learn(self, lesson: Relearn) -> None:
        self._program = None
        super().learn(lesson)

    def compile(self) -> Program:
        self._program = self._program or super().compile()
        return self._program
