"""The explored game, as engines hand it to solvers: a Markov chain or decision process with no syntax left in it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol

from trueodds.decision import Decision
from trueodds.errors import ModelError, TooLargeError
from trueodds.quick_classes import dataclass

if TYPE_CHECKING:
    from trueodds.program.ranges import Results

Amount = int | Fraction


@dataclass(frozen=True)
class Outcome:
    """A way for the game to end, or a value that it yields.

    With a `scale`, the result is `scale * total + value`, where total is the sum of the rewards on the way and `value`
    is an Amount. Without one it is `value`, which is any hashable, and the rewards do not matter.
    """

    value: Any
    scale: Amount = 0
    #: False where one of the question's conditions fails; `value` is then None.
    kept: bool = True


@dataclass(frozen=True)
class Crash:
    """An exception that the model does not catch. The error names its line and the draws that lead there."""

    error: ModelError


@dataclass(frozen=True)
class Wrap:
    """A counter's result is its total's remainder by the modulus, which all but never differs from the total."""

    modulus: int
    #: It differs with a chance of at most `exp(-rarity)`, under any strategy and any condition.
    rarity: float


@dataclass(frozen=True)
class Chain:
    """Sparse rows over dense ids. State 0 is the start, and every state can be reached from it.

    State s owns the edges `row_starts[s]:row_starts[s + 1]`, and takes edge e with chance `weights[e] / totals[s]`.
    A target t below 0 is the end `ends[~t]`. A target of `states` or more has not been explored yet.
    Two edges may share a target. A game that locks up is a state that leads only to itself.
    """

    row_starts: Sequence[int]
    targets: Sequence[int]
    weights: Sequence[int]
    totals: Sequence[int]
    ends: Sequence[Outcome | Crash]
    #: What each edge adds to the counter, if there is one.
    rewards: Sequence[Amount] | None = None
    #: For an endless game, each edge's place in `ends` if it yields, and otherwise -1. Its real ends are all crashes.
    yields: Sequence[int] | None = None
    #: States where the player moves. Edge i stands for option i; it has weight 1, no reward and no yield.
    decisions: Mapping[int, Decision] = field(default_factory=dict)
    #: How many states have been seen but not explored.
    frontier: int = 0
    #: Why the frontier cannot be explored any further, once a limit is reached. It names the variable that grew.
    limit: TooLargeError | None = None
    #: Whether some weights were worked out in floats, so that no answer is a fraction.
    is_rounded: bool = False
    #: Set if the counter can wrap. Solvers see the plain total.
    wrap: Wrap | None = None
    #: Whether a counter's totals, where they are not whole, are floats to the model. Otherwise they are Fractions.
    has_float_totals: bool = True
    #: Where a total of floats may be state only for the sake of its rounding: the same question without that.
    unrounded: Callable[[], Explorer] | None = None
    #: Solvers call this as they grow. It raises TooLargeError once the process is past its limit.
    check_memory: Callable[[], None] = lambda: None

    @property
    def states(self) -> int:
        return len(self.totals)

    def listed(self) -> Chain:
        """The same chain in lists. Arrays are slow to index from Python, and NumPy's arithmetic wraps."""
        lists = {name: part.tolist() for name, part in vars(self).items() if hasattr(part, "tolist")}
        return replace(self, **lists) if lists else self

    def viewed(self) -> Chain:
        """As `listed`, but without a copy, for a solver that reads only some of the rows."""
        arrays = {name: part for name, part in vars(self).items() if hasattr(part, "dtype")}
        return replace(self, **{name: it.tolist() if it.dtype == object else it.data for name, it in arrays.items()})


class Explorer(Protocol):
    """An engine's work on one question."""

    @property
    def engine(self) -> str:
        """The engine that made the latest chain: "python" or "native"."""

    def explore(self, states: int | None = None) -> Chain:
        """Goes on, breadth first, until at least `states` are explored, none is left, or a limit is reached.

        Where states are very dear it may give fewer, and then goes further when it is asked again.
        Ids need not carry over from one call's chain to the next.
        """

    @property
    def results(self) -> Results:
        """What the code shows of the outcomes, even beyond the frontier."""

    def variables(self, state: int) -> Mapping[str, Hashable]:
        """The model's live variables in a state of the latest chain."""


def components(chain: Chain) -> list[list[int]]:
    """The strongly connected components, each before all that it leads to (Tarjan, 1972)."""
    starts, targets, count = chain.row_starts, chain.targets, chain.states
    finished = count + 1
    low = [0] * count
    found: list[list[int]] = []
    open_states: list[int] = []
    for root in range(count):
        if low[root]:
            continue
        open_states.append(root)
        low[root] = 1
        path = [(root, 1, iter(targets[starts[root] : starts[root + 1]]))]
        while path:
            state, depth, successors = path[-1]
            for target in successors:
                if 0 <= target < count:
                    if not low[target]:
                        open_states.append(target)
                        low[target] = len(open_states)
                        path.append((target, low[target], iter(targets[starts[target] : starts[target + 1]])))
                        break
                    if low[target] < low[state]:
                        low[state] = low[target]
            else:
                path.pop()
                if low[state] == depth:
                    found.append(open_states[depth - 1 :])
                    del open_states[depth - 1 :]
                    for member in found[-1]:
                        low[member] = finished
                elif low[state] < low[path[-1][0]]:
                    low[path[-1][0]] = low[state]
    found.reverse()
    return found
