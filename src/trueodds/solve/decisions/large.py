"""Best play in a large game that ends, where the player sees all that matters.

Doubles find the policy. Their error bounds then rule out nearly every other option, and fractions are needed only for
the states that the start, or an option still in doubt, leads to.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, SMALLEST_TRUSTED, Arithmetic, CloseCallError, GaveUpError, Value
from trueodds.solve.decisions.evaluation import LARGEST_SIZE, Evaluation, gain_vector, rounding_of
from trueodds.solve.decisions.process import Choices, Process
from trueodds.solve.kernels import Array
from trueodds.solve.native.graph import Graph
from trueodds.solve.native.margins import Gains, gains_of, proven_margins
from trueodds.solve.native.policies import Play, evaluated, iterated, ways_out
from trueodds.solve.residues import RESIDUES


class Proven(NamedTuple):
    """A table that not even a player who sees the whole state can beat."""

    choices: Choices
    value: Value
    size: Value


class _UnsuitedError(Exception):
    """The game has lock-ups or gaining cycles, peeking pays in it, or its values are beyond doubles."""


class LargeProcess:
    def __init__(self, process: Process, graph: Graph) -> None:
        """The game is not endless, and its scales are not mixed."""
        self._process, self._graph = process, graph
        self._deciding = np.fromiter(process.situation_of, np.int64)
        self._situations = np.fromiter(process.situation_of.values(), np.int64)
        self._safe = np.ones(graph.states, np.bool_)
        self._suited = True

    def best(self, arithmetic: Arithmetic) -> Proven | None:
        """None where the general search is needed."""
        if self._suited and (arithmetic.flint or arithmetic is DOUBLE):
            try:
                with np.errstate(all="ignore"):
                    return self._proven(arithmetic)
            except (_UnsuitedError, OverflowError):
                self._suited = False
        return None

    def _proven(self, arithmetic: Arithmetic) -> Proven:
        play, value = self._first_play, None
        compared = np.zeros(len(self._graph.targets), np.bool_)
        while True:
            choices, sizes = self._choices(play.taken), self._sizes(play, self._gains)
            doubtful = self._doubtful(play, self._gains, sizes, arithmetic) & ~compared
            for gains in self._shifted_gains:
                if doubtful.any():
                    shifted = play._replace(values=play.system.backward(gains.signed.copy()))
                    doubtful &= self._doubtful(shifted, gains, self._sizes(shifted, gains), arithmetic)
            if not doubtful.any() and (value is not None or not arithmetic.exact):
                break
            compared |= doubtful
            compared[play.taken[self._graph.sources[doubtful]]] = True
            try:
                taken, value = self._confirmed(play.taken, compared, arithmetic)
            except GaveUpError:
                if arithmetic.exact:
                    raise
                self._require_true_ties(play, doubtful)
                break
            if np.array_equal(taken, play.taken):
                break
            # Other choices mean other values, which can put other options in doubt.
            play = self._evaluated(taken)
        if arithmetic.exact:
            return Proven(choices, value, value)
        return Proven(choices, float(play.values[0]), float(sizes[0]))

    @cached_property
    def _gains(self) -> Gains:
        process = self._process
        return gains_of(process.explored, self._graph, process.scales[0], process.payouts)

    @cached_property
    def _shifted_gains(self) -> list[Gains]:
        process = self._process
        return [gains_of(process.explored, self._graph, 0, payouts) for payouts in process.shifted_payouts]

    @cached_property
    def _first_play(self) -> Play:
        graph = self._graph
        ways = ways_out(graph)
        if ways.min() < 0:
            raise _UnsuitedError
        taken = np.full(graph.states, -1)
        taken[self._deciding] = ways[self._deciding]
        try:
            for gains in (*self._shifted_gains, self._gains):
                play = iterated(graph, gains.signed, taken, self._safe, taken >= 0)
                taken = play.taken
        except GaveUpError:
            raise _UnsuitedError from None
        return play

    def _evaluated(self, taken: Array) -> Play:
        try:
            return evaluated(self._graph, self._gains.signed, taken, self._safe)
        except GaveUpError:
            raise _UnsuitedError from None

    def _choices(self, taken: Array) -> Choices:
        options = taken[self._deciding] - self._graph.starts[self._deciding]
        choices = np.zeros(len(self._process.situations), np.int64)
        choices[self._situations] = options
        if not np.array_equal(choices[self._situations], options):
            raise _UnsuitedError
        return dict(enumerate(choices.tolist()))

    def _sizes(self, play: Play, gains: Gains) -> Array:
        sizes = play.system.backward(gains.sizes.copy())
        if not sizes.sum() < LARGEST_SIZE:
            raise _UnsuitedError
        return sizes

    def _doubtful(self, play: Play, gains: Gains, sizes: Array, arithmetic: Arithmetic) -> Array:
        """Whether each edge is an option that may be better than the one taken."""
        graph = self._graph
        offered, taken = graph.targets, play.system.graph.targets
        # Doubling covers the rounding of this comparison.
        margins = 2 * proven_margins(play, gains, sizes) if arithmetic.exact else rounding_of(DOUBLE) * sizes
        lead, margin = play.values[offered] - play.values[taken], margins[offered] + margins[taken]
        doubtful: Array = (offered != taken) & ~(lead < -margin - SMALLEST_TRUSTED)
        return doubtful

    def _require_true_ties(self, play: Play, doubtful: Array) -> None:
        process, graph = self._process, self._graph
        options = play.taken[self._deciding] - graph.starts[self._deciding]
        policy = dict(zip(self._deciding.tolist(), options.tolist(), strict=True))
        residues = Evaluation(process, RESIDUES, partial(gain_vector, process), policy, self._safe.tolist())
        offered, taken = graph.targets[doubtful].tolist(), play.system.graph.targets[doubtful].tolist()
        if any(map(residues.ahead.lead, offered, taken)):
            raise CloseCallError

    def _confirmed(self, taken: Array, compared: Array, arithmetic: Arithmetic) -> tuple[Array, Value | None]:
        """The policy with the truly best of the `compared` options, and if the arithmetic is exact its value."""
        fractions = arithmetic if arithmetic.exact else plan.rationals(len(compared), quick=True)
        if not fractions.flint:
            raise GaveUpError
        from trueodds.solve.decisions.exact_values import ExactValues

        process, graph = self._process, self._graph
        options: dict[int, list[int]] = {}
        for edge, state in zip(np.flatnonzero(compared).tolist(), graph.sources[compared].tolist(), strict=True):
            options.setdefault(state, []).append(edge)
        shortcuts = self._past_settled_decisions(taken, list(options))
        edges = taken[graph.sources]
        targets = shortcuts[np.where((edges < 0) | compared, graph.targets, graph.targets[edges])]
        start = [int(shortcuts[0])] if arithmetic.exact else []
        chosen = dict(zip(options, taken[list(options)].tolist(), strict=True))
        values = ExactValues(
            replace(process.explored, targets=targets.data).viewed(), process, fractions, options, chosen
        )
        try:
            for component in reversed(graph.redirected(targets).components_from([*start, *options])):
                values.solve(component)
        except ZeroDivisionError:
            # Only a cycle that gains can have drawn the policy into never ending.
            raise _UnsuitedError from None
        taken = taken.copy()
        taken[list(chosen)] = list(chosen.values())
        return taken, values.of(start[0]) if start else None

    def _past_settled_decisions(self, taken: Array, unsettled: list[int]) -> Array:
        """A system vector of where play next meets chance, an end or an unsettled decision."""
        graph = self._graph
        onward = np.concatenate([np.arange(graph.states + 1), np.arange(-graph.ends, 0)]).astype(np.int32)
        onward[self._deciding] = graph.targets[taken[self._deciding]]
        onward[unsettled] = unsettled
        while not np.array_equal(further := onward[onward], onward):
            onward = further
        return onward
