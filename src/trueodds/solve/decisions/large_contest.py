"""A large game for two in which each side sees all that matters, in doubles with proved bounds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain as joined

import numpy as np

from trueodds.chain import Chain, Outcome
from trueodds.solve import plan
from trueodds.solve.decisions.contest import OPPONENT, YOU
from trueodds.solve.decisions.process import Choices, Policy
from trueodds.solve.kernels import Array
from trueodds.solve.native.decisions import Situations
from trueodds.solve.native.enclosure import Enclosure, enclosed
from trueodds.solve.native.graph import Graph, spans
from trueodds.solve.native.margins import gains_of
from trueodds.solve.outcomes import amount


class LargeContest:
    def __init__(self, chain: Chain, sign: int, opponent: tuple[str, ...]) -> None:
        """The game is not endless, and its scales are not mixed."""
        self.situations = found = Situations.among(chain.decisions)
        self._graph = graph = Graph.of(chain)
        #: By situation.
        self.sides = np.array([OPPONENT if it in opponent else YOU for it in found.names.values], np.int64)[
            found.names.codes
        ]
        ends = [end for end in chain.ends if isinstance(end, Outcome)]
        self._gains = gains_of(chain, graph, sign * ends[0].scale, [sign * amount(end.value) for end in ends])
        self._fixed = np.full(graph.states, -1)

    def fix(self, fixed: Choices) -> None:
        found, options = self.situations, np.full(len(self.sides), -1)
        options[list(fixed)] = list(fixed.values())
        held = options[found.of_states]
        self._fixed[found.states] = np.where(held < 0, -1, self._graph.starts[found.states] + held)

    @cached_property
    def bounds(self) -> Enclosure | None:
        sides = np.zeros(self._graph.states, np.int32)
        sides[self.situations.states] = self.sides[self.situations.of_states]
        work = plan.work_for_enclosing(len(self._graph.targets))
        return enclosed(self._graph, self._gains, sides, self._fixed, work)

    @property
    def size(self) -> float:
        """That of the most that one move or end is worth."""
        return float(self._gains.sizes.max())

    @cached_property
    def choices(self) -> Array | None:
        """By situation. None unless the bounds are those of tables, under a rule for endless play that we use."""
        if self.bounds is None or len(self.finishers) == 0:
            return None
        found, options = self.situations, self.bounds.taken - self._graph.starts[:-1]
        choices: Array = options[found.firsts]
        return choices if np.array_equal(choices[found.of_states], options[found.states]) else None

    @property
    def policy(self) -> Policy | None:
        states = self.situations.states
        options = self.bounds and (self.bounds.taken[states] - self._graph.starts[states]).tolist()
        return dict(zip(states.tolist(), options, strict=True)) if options else None

    @cached_property
    def cyclic(self) -> Array:
        """The states that play can come back to."""
        graph = self._graph
        looping = graph.sources[graph.targets == graph.sources]
        return np.concatenate([graph.order[spans(*graph.blocks.T)], looping])

    @property
    def finishers(self) -> list[int]:
        """The sides that no cycle pays, and whose tables are therefore sure to end the game."""
        gains = self._gains.signed[self.cyclic]
        return [side for side in (YOU, OPPONENT) if not (side * gains > 0).any()]

    def reached(self) -> list[bool]:
        """By situation."""
        assert self.bounds is not None
        graph, edges = self._graph, self.bounds.taken[self._graph.sources]
        following = graph.redirected(np.where(edges < 0, graph.targets, graph.targets[edges]))
        marks = np.zeros(graph.states, np.bool_)
        marks[list(joined.from_iterable(following.components_from([0])))] = True
        reached: list[bool] = marks[self.situations.firsts].tolist()
        return reached

    def costs(self) -> Iterator[tuple[float, float]]:
        """Each option's cost in each situation's first state, in order, and how far off that may be."""
        assert self.bounds is not None
        (lower, upper, taken), graph, firsts = self.bounds, self._graph, self.situations.firsts
        edges = spans(graph.starts[firsts], graph.starts[firsts + 1])
        offered, own = graph.targets[edges], graph.targets[taken[graph.sources[edges]]]
        middle, error = (lower + upper) / 2, (upper - lower) / 2 + np.spacing(abs(upper))
        costs = np.repeat(self.sides, np.diff(graph.starts)[firsts]) * (middle[own] - middle[offered]) + 0.0
        return zip(costs.tolist(), np.where(own == offered, 0.0, error[own] + error[offered]).tolist(), strict=True)
