"""Explores a program into a chain, breadth first."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any

from trueodds.chain import Amount, Chain, Crash, Outcome
from trueodds.decision import Chooser, Decision
from trueodds.engine.forecast import Forecast, State, new_states_on_a_stroll
from trueodds.engine.growth import too_large
from trueodds.engine.python.mixtures import mixed
from trueodds.engine.python.outcomes import StrategyFailed, crash_error, guarded, outcome
from trueodds.engine.python.paths import EFFORT_OF_A_STATE, Paths, current_paths
from trueodds.engine.python.printer import Crashed
from trueodds.engine.python.tracing import TracedPaths, describe_draws
from trueodds.engine.python.transitions import ENDED, LONGEST_STRETCH, TransitionPrinter
from trueodds.engine.python.uniform import freeze_sums
from trueodds.errors import ModelError, TooLargeError, TrueOddsError
from trueodds.host import current_host
from trueodds.language.compiler import Compiler
from trueodds.limits import Limits
from trueodds.program.heap import reachable
from trueodds.program.signals import Deoptimisation, Refusal
from trueodds.program.snapshot import Key, freeze, thaw
from trueodds.program.values import UNBOUND, Closure

DEFAULT_STATES = 500_000
#: No variable of a state may be an integer of more bits.
MOST_BITS = 4_096
#: No state may hold a sum of more uniform draws.
MOST_DRAWS = 200

_MEMORY_CHECK_SECONDS = 0.25
_TRACED_STATES = 12
_LONGEST_STROLL = 1_000
_COST_OF_OBJECTS = 3
_FIRST_EFFORT = 700_000

#: A target, a reward and a yield.
_Edge = tuple[int, Amount, int]


class OutOfWork(BaseException):
    """Exploring can go on from the state that it was in the middle of."""


class PythonExplorer:
    engine = "python"

    def __init__(self, compiler: Compiler, chooser: Chooser | None, limits: Limits) -> None:
        self.compiler = compiler
        self._chooser, self._limits = chooser, limits
        self._search = _Search(compiler, chooser, limits)

    def explore(self, states: int | None = None, most_work: float = math.inf, least_states: int = 0) -> Chain:
        """Raises OutOfWork past `most_work`, but not within the first `least_states`."""
        while True:
            try:
                self._search.most_work, self._search.least_states = most_work, least_states
                return self._search.explore(states)
            except OutOfWork:
                raise
            except Deoptimisation as failure:
                self._start_without(failure)
            except BaseException:
                # A search that was cut off midway cannot go on.
                self._search.reset()
                raise

    @property
    def work(self) -> int:
        """The paths run so far. One from a state that holds objects counts as several."""
        return self._search.work

    @property
    def progress(self) -> tuple[int, int]:
        """How many states are explored, and how many more are known."""
        return self._search.progress

    @property
    def looks_hopeless(self) -> bool:
        return self._search.looks_hopeless

    def seems_to_have(self, states: float) -> bool:
        """A guess, which may only ever choose between ways to the same answer."""
        try:
            return self._search.seems_to_have(states)
        except Deoptimisation as failure:
            self._start_without(failure)
            return False

    def _start_without(self, failure: Deoptimisation) -> None:
        self.compiler.deoptimise(failure)
        self._search = _Search(self.compiler, self._chooser, self._limits)

    @property
    def has_volumes(self) -> bool:
        """Whether uniform draws have met in a sum or a comparison."""
        return self._search.has_volumes

    def variables(self, state: int) -> dict[str, Hashable]:
        return self._search.variables(state)


class _Search:
    def __init__(self, compiler: Compiler, chooser: Chooser | None, limits: Limits) -> None:
        self.printer = TransitionPrinter(compiler.compile(), chooser, compiler.options.deciding)
        self._run = self.printer.build()
        self._heap = self.printer.program.heap
        self._freeze = freeze_sums if self.printer.keeps_uniforms else freeze
        self._limits = limits
        self._most_states = limits.states or DEFAULT_STATES
        self._forecast = Forecast(self.printer.program, chooser, compiler.options.deciding, self._most_states)
        self.most_work, self.least_states, self.has_volumes = math.inf, 0, False
        self.reset()

    @property
    def progress(self) -> tuple[int, int]:
        return len(self._totals), len(self._states) - len(self._totals)

    @property
    def _has_seen_an_end(self) -> bool:
        return any(target < 0 or shown >= 0 for target, _, shown in self._edges)

    def seems_to_have(self, states: float) -> bool:
        """While no game has ended, the frontier is taken to stay as wide for as long as one game finds new states."""
        frontier = len(self._states) - len(self._totals)
        depth = math.ceil((states - len(self._states)) / max(frontier, 1))
        if depth <= 0:
            return True
        if depth > _LONGEST_STROLL or self._has_seen_an_end or self.printer.keeps_uniforms:
            return False
        # Exploring will meet whatever stops this game. But a tripwire must be heard now, or it never would be.
        with guarded(self.printer), suppress(Crashed, Refusal, StrategyFailed, TrueOddsError, RecursionError):
            return new_states_on_a_stroll(self._run, self._heap, self._states[-1], self._ids, depth) == depth
        return False

    @property
    def looks_hopeless(self) -> bool:
        """Whether no game has ended yet, and the states hold collections or have a great many ways out."""
        if self._has_seen_an_end:
            return False
        latest = [part for _, key in self._states[-20:] for part in key]
        is_collecting = any(
            type(part) is str or (type(part) is tuple and type(part[1]) in (tuple, frozenset)) for part in latest
        )
        return is_collecting or self.work > 100 * len(self._totals)

    def reset(self) -> None:
        self._states: list[State] = [(0, ())]
        self._ids: dict[State, int] = {self._states[0]: 0}
        self._parents = [0]
        #: How many states the rows so far lead to. Any later ones were found by the row at hand.
        self._settled = 1
        self.work = 0
        #: The effort that has gone into volumes, how much may before a pause, and the most states yet asked for.
        self.effort, self._pause, self._most_wanted = 0, _FIRST_EFFORT, 0
        self._ends: list[Outcome | Crash] = []
        self._end_ids: dict[Any, int] = {}
        self._row_starts = [0]
        self._totals: list[int] = []
        self._edges: list[_Edge] = []
        self._weights: list[int] = []
        self._decisions: dict[int, Decision] = {}
        #: For a state reached without a draw, how many loop passes have gone by since the last one.
        self._spun: dict[int, int] = {}
        self._limit: TooLargeError | None = None

    def explore(self, wanted: int | None) -> Chain:
        most_effort = self._effort_allowed(wanted)
        paths = Paths(self._most_states)
        token = current_paths.set(paths)
        next_check = time.monotonic() + _MEMORY_CHECK_SECONDS
        try:
            with guarded(self.printer):
                while self._limit is None and len(self._totals) < min(len(self._states), wanted or math.inf):
                    if self.effort > most_effort:
                        break
                    if time.monotonic() > next_check:
                        next_check = time.monotonic() + _MEMORY_CHECK_SECONDS
                        current_host().explored(len(self._states))
                        if current_host().memory_in_use() > self._limits.memory:
                            self._stop(f"{self._limits.memory:,} MB of memory", "--max-memory")
                        elif self._forecast.will_pass_limit(len(self._totals), len(self._states)):
                            self._stop(f"{self._most_states:,} states", "--max-states", foreseen=True)
                    self._expand(len(self._totals), paths)
                    if paths.effort:
                        self._charge_for_volumes(paths)
                    if len(self._states) > self._most_states:
                        self._stop(f"{self._most_states:,} states", "--max-states")
        finally:
            current_paths.reset(token)
        return self._chain()

    def _effort_allowed(self, wanted: int | None) -> float:
        """States with volumes are dear, so fewer are given than were wanted, and more on being asked again."""
        if wanted is None:
            return math.inf
        if self.effort > self._pause and wanted <= self._most_wanted:
            self._pause = 2 * self.effort
        self._most_wanted = max(self._most_wanted, wanted)
        return self._pause

    def _charge_for_volumes(self, paths: Paths) -> None:
        self.effort, paths.effort = self.effort + paths.effort, 0
        if not self.has_volumes:
            # Densities are mixed from now on, and that must begin with the first draw.
            self.has_volumes = True
            self.reset()
        elif paths.most_draws > MOST_DRAWS:
            self._stop(f"{MOST_DRAWS} uniform draws in one sum", None)
        elif self.effort > EFFORT_OF_A_STATE * self._most_states:
            self._stop(f"the work of {self._most_states:,} states on sums of uniform draws", "--max-states")

    def _chain(self) -> Chain:
        targets, rewards, yields = map(list, zip(*self._edges, strict=True))
        frontier = len(self._states) - len(self._totals)
        return Chain(
            list(self._row_starts),
            targets,
            list(self._weights),
            list(self._totals),
            list(self._ends),
            rewards if self.printer.program.counters else None,
            yields if self.printer.program.endless else None,
            dict(self._decisions),
            frontier,
            self._limit if frontier else None,
        )

    def _leaves(self, state: int, paths: Paths) -> Iterator[_Edge]:
        """The target, reward and yield of each path out of a state, while `paths` holds its chance."""
        label, key = self._states[state]
        is_plain = tuple not in map(type, key)
        for _ in range(4 * self._most_states):
            self.work += 1 if is_plain else _COST_OF_OBJECTS
            # Earlier states are run again only to trace a crash, which must not be cut off.
            if self.work > self.most_work and state == len(self._totals) >= self.least_states:
                raise OutOfWork
            try:
                stop, values, reward, shown = self._run(paths, label, key if is_plain else thaw(key))
            except Crashed as crash:
                yield ~self._crash(crash, state, paths), 0, -1
            else:
                end = -1 if shown is None else self._end(shown)
                yield (~end, reward, -1) if stop == ENDED else (self._state(stop, values, state), reward, end)
            if not paths.advance():
                return
        self._stop(f"{self._most_states:,} states", "--max-states")
        assert self._limit is not None
        raise self._limit

    def _expand(self, state: int, paths: Paths) -> None:
        paths.decision = None
        leaves = [(edge, paths.numerator, paths.denominator) for edge in self._leaves(state, paths)]
        if paths.decision is not None:
            self._decisions[state] = paths.decision
            self._edges += [edge for edge, _, _ in leaves]
            self._weights += [1] * len(leaves)
            self._totals.append(len(leaves))
        else:
            total = math.lcm(*{denominator for _, _, denominator in leaves})
            row: dict[_Edge, int] = {}
            for edge, numerator, denominator in leaves:
                row[edge] = row.get(edge, 0) + numerator * (total // denominator)
            if self.has_volumes:
                row = self._mixed(state, row)
            common = math.gcd(*row.values())
            self._edges += row
            self._weights += [weight // common for weight in row.values()]
            self._totals.append(total // common)
            if len(leaves) == 1:
                self._watch_for_spinning(state, *leaves[0][0][::2])
        self._row_starts.append(len(self._edges))
        self._settled = len(self._states)

    def _mixed(self, state: int, row: dict[_Edge, int]) -> dict[_Edge, int]:
        """Takes back the states that this row has found, and keeps only those that mixing leaves."""
        found = {edge: weight for edge, weight in row.items() if edge[0] < 0}
        alike = defaultdict[_Edge, dict[Key, int]](dict)
        for (target, reward, shown), weight in row.items():
            if target >= 0:
                label, key = self._states[target]
                alike[label, reward, shown][key] = weight
        while len(self._states) > self._settled:
            del self._ids[self._states.pop()], self._parents[-1]
        for (label, reward, shown), weights in alike.items():
            for key, weight in (
                mixed(self._states[state][1], weights, self._heap) if len(weights) > 1 else weights
            ).items():
                if (target := self._ids.setdefault((label, key), len(self._states))) == len(self._states):
                    self._states.append((label, key))
                    self._parents.append(state)
                found[target, reward, shown] = weight
        return found

    def _watch_for_spinning(self, state: int, target: int, yielded: int) -> None:
        if target <= state or yielded >= 0:
            return
        self._spun[target] = spun = self._spun.pop(state, 0) + LONGEST_STRETCH
        block = list(self.printer.labels)[self._states[target][0]]
        if spun > self._limits.steps and block in self.printer.heads:
            raise TooLargeError(
                f"A loop went round {self._limits.steps:,} times without drawing anything.",
                span=block.exit.span,
                fix="See whether it can end; if it only takes long, raise --max-steps.",
            )

    def _state(self, label: int, values: tuple[Any, ...], parent: int) -> int:
        try:
            state = label, self._freeze(values, self._heap)
        except Refusal as stop:
            stop.error.span = list(self.printer.labels)[label].exit.span
            raise
        except RecursionError:
            self._stop("the depth to which values can nest", None)
            assert self._limit is not None
            raise self._limit from None
        found = self._ids.get(state)
        if found is None:
            found = self._ids[state] = len(self._states)
            self._states.append(state)
            self._parents.append(parent)
            for value in values:
                if type(value) is int and value.bit_length() > MOST_BITS:
                    self._stop(f"{MOST_BITS:,} bits in one number", None)
        return found

    def _end(self, shown: tuple[Any, Amount, bool]) -> int:
        key = shown, type(shown[0])
        if key not in self._end_ids:
            self._end_ids[key] = len(self._ends)
            self._ends.append(Outcome(*shown))
        return self._end_ids[key]

    def _crash(self, crash: Crashed, state: int, paths: Paths) -> int:
        if isinstance(crash.error, TrueOddsError | MemoryError):
            raise crash
        key = crash.span, type(crash.error)
        if key not in self._end_ids:
            self._end_ids[key] = len(self._ends)
            self._ends.append(Crash(ModelError("")))
            error = crash_error(crash, self._draws_leading_to(state, list(paths.script)))
            assert isinstance(error, ModelError)
            self._ends[self._end_ids[key]] = Crash(error)
        return self._end_ids[key]

    def _draws_leading_to(self, state: int, script: list[int]) -> str:
        draws, is_whole = self._replay(state, script), True
        for _ in range(_TRACED_STATES):
            if state == 0:
                break
            state, child = self._parents[state], state
            paths = Paths(self._most_states)
            token = current_paths.set(paths)
            way = next((list(paths.script) for target, _, _ in self._leaves(state, paths) if target == child), None)
            current_paths.reset(token)
            if way is None:
                # A state that holds a NaN is never met again.
                return describe_draws(draws, False)
            draws = self._replay(state, way) + draws
        else:
            is_whole = state == 0
        return describe_draws(draws, is_whole)

    def _replay(self, state: int, script: list[int]) -> list[str]:
        paths = TracedPaths(script, self.printer.span_at)
        token = current_paths.set(paths)
        try:
            self._run(paths, self._states[state][0], thaw(self._states[state][1]))
        except Crashed:
            pass
        finally:
            current_paths.reset(token)
        return paths.draws

    def _stop(self, limit: str, option: str | None, foreseen: bool = False) -> None:
        if self._limit is None:
            recent = self._states[-5_000:]
            named = (zip((r.name for r in self.printer.layouts[label]), key, strict=True) for label, key in recent)
            block = list(self.printer.labels)[recent[-1][0]]
            self._limit = too_large(limit, option, named, block.exit.span, foreseen)

    def variables(self, state: int) -> dict[str, Hashable]:
        label, key = self._states[state]
        found = {}
        for register, frozen, value in zip(self.printer.layouts[label], key, thaw(key), strict=True):
            holds_function = any(type(part) is Closure for part in reachable([value]).values())
            if register.name and value is not UNBOUND and not holds_function:
                try:
                    found[register.name] = outcome(value)
                except (Refusal, TypeError):
                    found[register.name] = _Undrawn(frozen)
        return found


class _Undrawn(tuple[Any, ...]):
    """Stands for a value that holds a draw which the model has not looked at in full."""

    def __repr__(self) -> str:
        return "(not yet drawn)"
