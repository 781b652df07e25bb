"""A control-flow graph over registers."""

from __future__ import annotations

from dataclasses import field
from typing import TYPE_CHECKING, Any, Literal

from trueodds.errors import Span, TrueOddsError
from trueodds.quick_classes import dataclass

if TYPE_CHECKING:
    from trueodds.program.amounts import Amounts
    from trueodds.program.heap import Heap


@dataclass(eq=False, slots=True)
class Register:
    #: The variable that it stands for; empty for a temporary.
    name: str = ""


@dataclass(eq=False, frozen=True, slots=True)
class Const:
    value: Any


Operand = Register | Const

#: The name of the register in which recursion keeps its frames.
CALL_STACK = "the call stack"


@dataclass(eq=False, slots=True)
class Step:
    """`target = op(*args)`. The operations are listed in `operations.py`; `detail` is a fixed last argument."""

    op: str
    args: tuple[Operand, ...]
    target: Register | None
    span: Span
    detail: Any = None


@dataclass(eq=False, kw_only=True)
class Exit:
    """How a block ends. `target` is assigned on the way to the next block."""

    span: Span
    args: tuple[Operand, ...] = ()
    to: tuple[Block, ...] = ()
    target: Register | None = None


class Jump(Exit):
    """Goes to `to[0]`."""


class Branch(Exit):
    """Goes to `to[0]` if `args[0]` is true, and otherwise to `to[1]`."""


DrawKind = Literal["below", "bits", "uniform", "weighted", "shuffle", "continuous", "index"]


@dataclass(eq=False, kw_only=True)
class Draw(Exit):
    """A draw, whose arguments have been checked already.

    below(n) and bits(k) give an integer; uniform() a float in [0, 1); weighted(weights) a position in a tuple of
    integers; shuffle(list) nothing; continuous(method name, *args) what that method of `random.Random` gives.
    index() gives the number of the run, from which a console's program takes its seed.
    With a `test`, such as "lt", the result is instead whether `drawn <test> args[-1]`.
    """

    kind: DrawKind
    test: str | None = None
    #: Whether a console's generator has made it already, as `args[-1]`, and it is here only for `play` to show.
    made: bool = False
    #: Whether exploring leaves its result open until the model looks at it.
    lazy: bool = False


@dataclass(eq=False, kw_only=True)
class Decide(Exit):
    """args: the name, a list of options, and the values called `seen`. The result is a position in the options."""

    seen: tuple[str, ...]


@dataclass(eq=False, kw_only=True)
class Yield(Exit):
    """Shows `args[0]`, and goes on."""

    #: False where one of the question's conditions fails.
    kept: bool = True


@dataclass(eq=False, kw_only=True)
class Return(Exit):
    """args: value and scale, as `chain.Outcome` has them."""

    kept: bool = True


class Raise(Exit):
    """Raises the exception `args[0]`."""


@dataclass(eq=False, kw_only=True)
class Refuse(Exit):
    """Code that cannot be followed. It is an error only if a game gets there."""

    error: TrueOddsError


@dataclass(eq=False)
class Block:
    steps: list[Step] = field(default_factory=list)
    exit: Exit = field(init=False)
    #: Where an exception in this block leads; there, the operation "caught" gives it.
    handler: Block | None = None
    #: Makes it a cut point: a transition whose draws have split this many ways ends here. With 1 it always does.
    cut: int | None = None
    #: Set on the head of a loop whose shape is to stay as it was written, so that it can be a region.
    is_kept: bool = False

    @property
    def instructions(self) -> list[Step | Exit]:
        return [*self.steps, self.exit]

    @property
    def successors(self) -> tuple[Block, ...]:
        return self.exit.to if self.handler is None else (*self.exit.to, self.handler)


@dataclass(eq=False)
class Program:
    entry: Block
    heap: Heap
    endless: bool
    #: Names of the variables that became rewards, and of those that partial evaluation left constant.
    counters: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()
    amounts: Amounts | None = None
    #: Where the counter wraps, if the model has it do so.
    modulus: int | None = None
    #: Whether a total may be state only because its floats round, which its mean would not see.
    rounds: bool = False
    #: The regions that were solved by themselves.
    summaries: tuple[Any, ...] = ()
    #: Whether the other settings of a sweep get the same code, with other constants.
    is_generic: bool = False
    #: The passes that changed it.
    fired: frozenset[str] = frozenset()
