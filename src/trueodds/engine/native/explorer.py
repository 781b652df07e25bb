"""Explores a program into a chain with machine code."""

from __future__ import annotations

import random
import time
from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from trueodds.chain import Chain
from trueodds.decision import Chooser, Decision
from trueodds.engine.forecast import Forecast
from trueodds.engine.growth import too_large
from trueodds.engine.native import kernel
from trueodds.engine.native.decisions import decisions_in
from trueodds.engine.native.kernel import Shape, Task
from trueodds.engine.native.machine import Machine
from trueodds.engine.native.memo import Memory
from trueodds.engine.native.rows import Slot, TooFineError
from trueodds.engine.native.second_core import SecondCore
from trueodds.engine.native.store import Store
from trueodds.engine.native.transitions import LONG_STRIDE, MOST_FORKS, SHORT_STRIDE, USUAL_STRIDE, TransitionTranslator
from trueodds.engine.native.translator import UNANSWERED, copying_constants
from trueodds.engine.native.uniform_intervals import Recut, UniformInterval
from trueodds.engine.python.outcomes import StrategyFailed, outcome
from trueodds.engine.unsupported import UnsupportedError
from trueodds.errors import TooLargeError
from trueodds.host import current_host
from trueodds.limits import Limits
from trueodds.program.heap import Fingerprint
from trueodds.program.ir import Program
from trueodds.program.signals import Refusal
from trueodds.program.values import UNBOUND
from trueodds.solve.kernels.jit import HASTY, LIGHT

DEFAULT_STATES = 10_000_000

#: States are numbered in 31 bits.
_MOST_STATES = 1 << 30
_MOST_LEAF_BYTES = 1 << 28
_MOST_FRESH_STARTS = 100
_STATES_BLAMED = 5_000
#: For the search, and for writing rows, which keeps up with it even in plain code.
_PATHS_WORTH_OPTIMISING = 500_000, 5_000_000
#: This is more than the Python engine ever explores in place of this one, so a chain does not depend on the host.
_STATES_BEFORE_LONG_STRIDES, _STATES_OF_A_TRIAL = 130_000, 10_000
#: What it costs to number, keep and solve for one.
_PATHS_FOR_A_STATE = 6
#: The search comes back about this often, to hear Ctrl-C and to look at the memory.
_SLICE_SECONDS = 0.04


class FaultyModel(Exception):  # noqa: N818
    """The model crashes or is refused somewhere. Only the Python engine can say how."""


def _check_memory(megabytes: int) -> None:
    if current_host().memory_in_use() > megabytes:
        raise TooLargeError(
            f"The model is too large: solving it passed the limit of {megabytes:,} MB of memory.",
            fix="Keep less in the game's variables, raise --max-memory, or use `simulate`.",
        )


class NativeExplorer:
    """`explore` may raise UnsupportedError, FaultyModel or Deoptimisation."""

    engine = "native"

    def __init__(self, program: Program, chooser: Chooser | None, deciding: bool, limits: Limits) -> None:
        self.program, self._deciding, self._limits = program, deciding, limits
        self._most_states = min(limits.states or DEFAULT_STATES, _MOST_STATES)
        self._forecast = Forecast(program, chooser, deciding, self._most_states)
        with copying_constants():
            self._translator = TransitionTranslator(program, chooser, deciding)
        self._machine, self._memory = Machine(self._translator.module, HASTY), Memory(self._translator.oracle)
        self._level = self._writing_level = HASTY
        #: How many of the two have been handed to the optimiser.
        self._optimised = 0
        self._has_strategy, self._stride, self._starts = chooser is not None, USUAL_STRIDE, 0
        self._has_tried_long_strides = False
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._starts += 1
        self._limit: TooLargeError | None = None
        program, translator = self.program, self._translator
        shape = Shape(translator.columns, bool(program.counters), program.endless)
        self._store = store = Store(shape, len(translator.places), MOST_FORKS * translator.fork_words)
        store.task[Task.FRAME] = self._memory.address
        store.task[Task.STRIDE], store.task[Task.MOST_STATES] = self._stride, self._most_states

    def explore(self, states: int | None = None) -> Chain:
        fingerprint, generator = Fingerprint(self.program.heap), random.getstate()
        try:
            wanted = min(states or _MOST_STATES, _MOST_STATES)
            if wanted > _STATES_BEFORE_LONG_STRIDES and not self._has_tried_long_strides:
                self._try_long_strides()
            self._search(wanted)
            decisions = self._decisions()
            fingerprint.verify()
        except (Refusal, StrategyFailed):
            raise FaultyModel from None
        except BaseException:
            # The arrays may have been caught in the middle of growing.
            self._start_afresh()
            raise
        if random.getstate() != generator and not self._has_strategy:
            raise FaultyModel
        return self._chain(decisions)

    def _try_long_strides(self) -> None:
        """States in the middle of a loop's pass pay only where paths merge in them. Trying without shows if they do."""
        self._search(_STATES_BEFORE_LONG_STRIDES)
        usual, self._has_tried_long_strides = self._store, True
        if usual[Task.EXPLORED] == usual[Task.KNOWN] or self._limit or self._stride != USUAL_STRIDE:
            return
        if 4 * self._passes() > 3 * usual[Task.EXPLORED]:
            return
        cost, starts, self._stride = self._cost_of_a_pass(), self._starts, LONG_STRIDE
        self._start_afresh()
        with suppress(UnsupportedError):
            self._search(_STATES_OF_A_TRIAL)
            if self._stride == LONG_STRIDE and not self._limit and self._cost_of_a_pass() < cost:
                return
        self._store, self._stride, self._limit = usual, USUAL_STRIDE, None
        if self._starts > starts + 1:
            self._start_afresh()

    def _passes(self) -> int:
        """How many of the explored states stand at a cut point that no stride goes past."""
        is_firm = np.array([(block.cut or 0) <= 2 for block in self._translator.places])
        return int(is_firm[self._store.places(self._store[Task.EXPLORED])].sum())

    def _cost_of_a_pass(self) -> float:
        store = self._store
        return (store[Task.PATHS] + store.rows.edges + _PATHS_FOR_A_STATE * store[Task.EXPLORED]) / self._passes()

    def _search(self, wanted: int) -> None:
        while True:
            try:
                with SecondCore() as writing, SecondCore() as compiling:
                    self._list_paths(wanted, writing, compiling)
                return self._store.take_paths(self._writing_level)()
            except TooFineError:
                self._shorten_strides()

    def _list_paths(self, wanted: int, writing: SecondCore, compiling: SecondCore) -> None:
        size = 64
        next_check = time.monotonic() + _SLICE_SECONDS
        while self._limit is None and (store := self._store)[Task.EXPLORED] < min(store[Task.KNOWN], wanted):
            if self._optimised < bisect_left(_PATHS_WORTH_OPTIMISING, store[Task.PATHS]):
                compiling.wait()
                compiling.start(partial((self._optimise_search, self._optimise_writing)[self._optimised], store))
                self._optimised += 1
            # The variable keeps the code alive while it runs.
            store.shape, machine = store.shape._replace(level=self._level), self._machine
            store.task[Task.EXPAND] = machine.address("run")
            store.task[Task.WANTED], started = min(wanted, store[Task.EXPLORED] + size), time.monotonic()
            if (stop := store.run("search")) == kernel.LIST_IS_FULL:
                writing.wait()
                writing.start(store.take_paths(self._writing_level))
            elif stop:
                self._attend_to(stop)
            now = time.monotonic()
            if not stop:
                size = min(2 * size, 1 << 20) if now - started < _SLICE_SECONDS else size // 2 + 1
            if store[Task.KNOWN] > self._most_states:
                self._stop(f"{self._most_states:,} states", "--max-states")
            elif now > next_check and store[Task.EXPLORED]:
                next_check = now + _SLICE_SECONDS
                current_host().explored(store[Task.KNOWN])
                if current_host().memory_in_use() > self._limits.memory:
                    self._stop(f"{self._limits.memory:,} MB of memory", "--max-memory")
                elif self._forecast.will_pass_limit(store[Task.EXPLORED], store[Task.KNOWN]):
                    self._stop(f"{self._most_states:,} states", "--max-states", foreseen=True)

    def _optimise_search(self, store: Store) -> None:
        """The search goes on meanwhile, and takes up each piece of code when it is ready."""
        self._machine = Machine(self._translator.module, LIGHT)
        kernel.kernel(store.shape._replace(level=LIGHT))
        self._level = LIGHT

    def _optimise_writing(self, store: Store) -> None:
        store.rows.writer(LIGHT)
        self._writing_level = LIGHT

    def _attend_to(self, stop: int) -> None:
        store, translator = self._store, self._translator
        if stop == kernel.NEEDS_ROOM:
            store.make_room()
        elif stop == kernel.NEEDS_BITS:
            store.widen_keys()
        elif stop == kernel.OUTSIDE_BOX:
            store.index_anew()
        elif stop == translator.no_room:
            if store.arrays[Task.LEAVES].nbytes > _MOST_LEAF_BYTES:
                raise UnsupportedError("one state leads on in millions of ways")
            store.hold_leaves(4 * store.leaf_room)
        elif stop == translator.too_fine:
            raise TooFineError
        elif stop == UNANSWERED:
            self._attend_to_failure(self._memory.take_failure())
        else:
            raise translator.stops[stop] or FaultyModel()

    def _shorten_strides(self) -> None:
        """With one draw to a transition, there are more states and smaller weights."""
        if self._stride == SHORT_STRIDE:
            raise UnsupportedError("a chance is a fraction of more than 63 bits")
        self._stride = USUAL_STRIDE if self._stride == LONG_STRIDE else SHORT_STRIDE
        self._start_afresh()

    def _attend_to_failure(self, failure: BaseException) -> None:
        if isinstance(failure, Recut):
            if self._starts > _MOST_FRESH_STARTS:
                raise UnsupportedError("a draw of random() is compared with too many different numbers")
            self._translator.splits.recut(failure)
            self._start_afresh()
        elif isinstance(failure, Exception) and not isinstance(failure, UnsupportedError):
            raise FaultyModel
        else:
            raise failure

    def _decisions(self) -> Mapping[int, Decision]:
        if not self._deciding:
            return {}
        try:
            return decisions_in(self._translator, self._store.columns(0, self._store[Task.EXPLORED]))
        except Exception:
            raise FaultyModel from None

    def _chain(self, decisions: Mapping[int, Decision]) -> Chain:
        store, rows = self._store, self._store.rows
        frontier = store[Task.KNOWN] - store[Task.EXPLORED]
        if not frontier:
            store.drop_index()
        return Chain(
            rows.view(Slot.ROW_STARTS),
            rows.view(Slot.TARGETS),
            self._in_full(rows.view(Slot.WEIGHTS)),
            self._in_full(rows.view(Slot.TOTALS)),
            list(self._translator.ends),
            rows.view(Slot.REWARDS),
            rows.view(Slot.YIELDS),
            decisions,
            frontier,
            self._limit if frontier else None,
            check_memory=partial(_check_memory, self._limits.memory),
        )

    def _in_full(self, weights: Sequence[int]) -> Sequence[int]:
        large = self._translator.splits.large
        return [large[~weight] if weight < 0 else weight for weight in weights] if large else weights

    def _stop(self, limit: str, option: str, foreseen: bool = False) -> None:
        known = self._store[Task.KNOWN]
        recent = self._store.columns(max(known - _STATES_BLAMED, 0), known).tolist()
        named = (
            ((register.name, word) for register, word in self._translator.words(place, columns))
            for place, *columns in recent
        )
        self._limit = too_large(limit, option, named, self._translator.places[recent[-1][0]].exit.span, foreseen)

    def variables(self, state: int) -> dict[str, Hashable]:
        found: dict[str, Hashable] = {}
        place, *columns = self._store.columns(state, state + 1)[0].tolist()
        for register, word in self._translator.words(place, columns):
            if register.name and (value := self._translator.interner.decode(*word)) is not UNBOUND:
                try:
                    found[register.name] = (
                        "({} to {})".format(*value.ends()) if type(value) is UniformInterval else outcome(value)
                    )
                except (Refusal, TypeError):
                    found[register.name] = f"({type(value).__name__} {word[1]})"
        return found
