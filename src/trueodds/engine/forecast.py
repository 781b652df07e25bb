"""Foresees that exploring will pass its limit on states, long before it does.

Fast growth alone proves nothing, since a game may end at its next draw. So games are played side by side, and the
birthday paradox is read backwards: among L states, two games are in the same one with a chance of at least 1/L. Far
fewer meetings than that mean more than L states, and that no L of them hold nearly all of the chance.
"""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from itertools import islice
from typing import Any

from trueodds.decision import Chooser
from trueodds.engine.python.outcomes import guarded
from trueodds.engine.python.paths import Paths, current_paths
from trueodds.engine.python.runner import draw_weighted
from trueodds.engine.python.transitions import ENDED, TransitionPrinter
from trueodds.errors import TrueOddsError
from trueodds.program.heap import Heap
from trueodds.program.ir import Program
from trueodds.program.signals import Deoptimisation
from trueodds.program.snapshot import Key, freeze, thaw

#: It is tried once this share of the limit is known, where it costs little beside the exploring so far.
_SHARE, _FEWEST_STATES = 10, 20_000
#: With these pairs of games for each state, and this margin, a model that just fits is stopped with a chance of about
#: 1e-5 at each move. For one of half that size it is 1e-10.
_PAIRS_PER_STATE, _MARGIN = 20, 6
#: Smaller trials come first, so that a model which will fit is soon left alone.
_TRIALS = (4_096, 256, 16, 1)
_MOST_MOVES = 100
_FIRST_REPEATS = 20

#: A label, and the frozen values of its registers.
State = tuple[int, Key]


class Forecast:
    def __init__(self, program: Program, chooser: Chooser | None, deciding: bool, limit: int) -> None:
        self._program, self._chooser, self._deciding, self._limit = program, chooser, deciding, limit
        self._is_tried = False

    def will_pass_limit(self, explored: int, known: int) -> bool:
        if self._is_tried or known < max(self._limit // _SHARE, _FEWEST_STATES) or 4 * (known - explored) < explored:
            return False
        self._is_tried = True
        printer, moves = TransitionPrinter(self._program, self._chooser, self._deciding), _MOST_MOVES
        if printer.keeps_uniforms:
            # Each move would cost a volume.
            return False
        run = printer.build()
        # Exploring will meet whatever stops these games, and deal with it.
        with suppress(TrueOddsError, Deoptimisation, RecursionError), guarded(printer):
            for states in (self._limit // share + 1 for share in _TRIALS):
                spreads = enumerate(
                    islice(_spreads(run, self._program.heap, math.isqrt(2 * _PAIRS_PER_STATE * states) + 1), moves)
                )
                if (move := next((move for move, spread in spreads if spread >= _MARGIN * states), None)) is None:
                    return False
                moves = 3 * move + 5
            return True
        return False


def new_states_on_a_stroll(
    run: Callable[..., Any], heap: Heap, start: State, known: Container[State], most: int
) -> int:
    """How many states one game from here finds, until it ends or more often than not goes back to old ones.

    It takes each branch alike, since it is the size of the model that is wanted.
    """
    generator, found, state, repeats = random.Random(0), set[State](), start, 0
    while len(found) < most and repeats < len(found) + _FIRST_REPEATS:
        # Anything but small values could grow beyond bounds in a game that is far longer than exploring will follow.
        if (following := _moved(run, heap, state, _AnyPath(generator), _is_small)) is None:
            break
        if (state := following) in found or state in known:
            repeats += 1
        else:
            found.add(state)
    return len(found)


def _is_small(value: object) -> bool:
    return value.bit_length() < 64 if isinstance(value, int) else value is None or isinstance(value, float | Enum)


def _spreads(run: Callable[..., Any], heap: Heap, games: int) -> Iterator[float]:
    """After each move, a low estimate of how many states the games are spread over: pairs for each that met."""
    generator, states = random.Random(0), [(0, freeze((), heap))] * games
    while 2 * len(states) > games:
        states = [after for state in states if (after := _moved(run, heap, state, _LikelyPath(generator)))]
        yield math.comb(len(states), 2) / (sum(math.comb(count, 2) for count in Counter(states).values()) + 2)


def _moved(
    run: Callable[..., Any], heap: Heap, state: State, path: Paths, is_kept: Callable[[object], bool] = lambda _: True
) -> State | None:
    """The state after one move. None if the game ends, or comes to a value that is not kept."""
    token = current_paths.set(path)
    try:
        stop, values, _, _ = run(path, state[0], thaw(state[1]))
        return (stop, freeze(values, heap)) if stop != ENDED and all(map(is_kept, values)) else None
    finally:
        current_paths.reset(token)


class _AnyPath(Paths):
    """Takes one branch at each split, each as often as any other."""

    def __init__(self, generator: random.Random) -> None:
        super().__init__(0)
        self._generator = generator

    def _taken(self, size: int) -> int:
        return self._generator.randrange(size)

    def _branch(self, size: int) -> int:
        self.script.append(self._taken(size))
        return super()._branch(size)


class _LikelyPath(_AnyPath):
    """Takes a branch by its chance. A player takes any option."""

    #: Those of the split at hand, if it has any.
    _weights: tuple[int, ...] = ()

    def _taken(self, size: int) -> int:
        return draw_weighted(self._generator, self._weights) if self._weights else super()._taken(size)

    def flip(self, favourable: int, total: int) -> bool:
        return bool(self.weighted((max(total - favourable, 0), max(favourable, 0))))

    def weighted(self, weights: Sequence[int]) -> int:
        self._weights = tuple(filter(None, weights))
        place = super().weighted(weights)
        self._weights = ()
        return place
