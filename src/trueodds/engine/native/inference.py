"""Which tags each register can have at each place."""

from __future__ import annotations

from collections.abc import Iterator

from trueodds.engine.native.interning import Interner
from trueodds.engine.native.planning import Kinds, Planner
from trueodds.engine.native.words import (
    ATOM,
    BOOL,
    BORROWED,
    FIXED,
    FLOAT,
    INT,
    MUTABLE,
)
from trueodds.program.graph import flow_forward
from trueodds.program.ir import Block, Draw, Exit, Operand, Register, Step
from trueodds.program.liveness import Liveness
from trueodds.program.operations import IN_PLACE

_CHANGING = {
    "setitem",
    "delitem",
    "append",
    "keep_sorted",
    "rename",
    "reorder",
    "take_all",
    "put",
    "setattr",
    "init_attr",
    "delattr",
    "getitem",
    *IN_PLACE,
}


def changed_operand(step: Step | Exit) -> Operand | None:
    """The operand that a step may change. Reading changes a defaultdict."""
    if not isinstance(step, Step):
        return None
    if step.op == "call":
        return step.args[1] if len(step.args) > 1 else None
    return step.args[0] if step.op in _CHANGING else None


class Inference(Planner):
    def __init__(self, entry: Block, interner: Interner) -> None:
        super().__init__(entry, interner)
        self._real = FLOAT if interner.floats else FIXED
        self.liveness = Liveness(entry)
        live = self.liveness.entering
        self.entering = flow_forward(entry, dict.fromkeys(live[entry], ATOM), self._through, _join)

    def walk(self, block: Block) -> Iterator[tuple[Step | Exit, Kinds]]:
        """Each instruction, with the kinds before it."""
        return self._walk(block, dict(self.entering[block]))

    def _walk(self, block: Block, kinds: Kinds) -> Iterator[tuple[Step | Exit, Kinds]]:
        for instruction in block.instructions:
            yield instruction, kinds
            result = self._result(instruction, kinds)
            changed = changed_operand(instruction)
            if isinstance(changed, Register) and kinds.get(changed, 0) & MUTABLE:
                kinds[changed] |= MUTABLE
            if instruction.target is not None:
                kinds[instruction.target] = result

    def _through(self, block: Block, entering: Kinds) -> Iterator[tuple[Block, Kinds]]:
        live, kinds = self.liveness.entering, dict(entering)
        for _ in self._walk(block, kinds):
            if block.handler is not None:
                yield block.handler, {register: kinds.get(register, ATOM) for register in live[block.handler]}
        for successor in block.exit.to:
            yield successor, {register: kinds.get(register, ATOM) for register in live[successor]}

    def _result(self, instruction: Step | Exit, kinds: Kinds) -> int:
        if isinstance(instruction, Draw):
            return BOOL if instruction.test else self._real if instruction.kind in ("uniform", "continuous") else INT
        if not isinstance(instruction, Step):
            return INT
        if instruction.op in ("copy", "load"):
            kind = self.kind(instruction.args[0], kinds)
            return kind | (BORROWED if kind & MUTABLE else 0)
        return self.plan(instruction, kinds).gives


def _join(left: Kinds, right: Kinds) -> Kinds:
    return {register: kind | right[register] for register, kind in left.items()}
