"""Writes down the steps that a script takes with arrays of trials, and the figures that it makes of them."""

from __future__ import annotations

import ast
import operator
from functools import partial
from types import FrameType
from typing import Any, NamedTuple, NoReturn

import numpy as np

from trueodds.errors import Span
from trueodds.no_effects import users_frames
from trueodds.program.heap import SCALARS, reachable
from trueodds.program.library import CHANGERS
from trueodds.scripts import known, syntax
from trueodds.scripts.footprints import Footprint
from trueodds.scripts.running.instrumenting import Site
from trueodds.scripts.running.rows import LENGTHS, TRIALS, Rows, arrays_in, as_mask, mapped
from trueodds.scripts.running.steps import Ended, Steps
from trueodds.scripts.unknown import DRAW, Cause, Facts, Skip, Total, Unknown, Uses, facts

#: Past these, the arrays are the hands of a long loop, and the run ends.
_MOST_STEPS, _MOST_LOST = 1_000, 40
_MOST_COLUMNS = 12
#: These keep the rows apart: always, or if they go along another axis.
_BY_ENTRY = known.words("where clip astype copy round abs array asarray transpose stack column_stack vstack hstack")
_ALONG = known.words("sum mean max min amax amin prod any all sort cumsum argmax argmin count_nonzero diff median")
_SUMS = known.words("sum count_nonzero len")
_FIGURES = known.AVERAGING | _SUMS | known.words("Counter unique bincount")
#: These neither change an array nor give a view of it.
_HARMLESS = _FIGURES | _ALONG - {"sort"} | known.words("std var tolist format str float int round type corrcoef")


class Figure(NamedTuple):
    """The script sums up all the rows at this site. The `uses` tell whether a sum is then divided by their number."""

    site: Site
    uses: Uses
    #: The plain values that the call reads.
    view: dict[str, Any]
    is_sum: bool

    @property
    def is_averaged(self) -> bool:
        """A mean that is put to a test is part of a game."""
        return (frozenset() in self.uses.divisors or self.uses.is_ratio) and not self.uses.is_compared


class Step(NamedTuple):
    """A method's callee is its name."""

    callee: Any
    args: tuple[Any, ...]
    keywords: dict[str, Any]
    gives: Rows | Figure


def _plain_values(frame: FrameType) -> dict[str, Any]:
    return {name: it for name, it in frame.f_locals.items() if type(it) in SCALARS and name[:2] != "__"}


class Tape:
    def __init__(self, steps: Steps) -> None:
        self._run, self._site, self._lost, self._seeding = steps, steps.sites[0], 0, 0
        self.steps: list[Step] = []
        #: By the id of its samples: where each array was drawn, and the variables that were there.
        self.draws: dict[int, tuple[Site, dict[str, Any]]] = {}
        #: By id: the plain arrays that have been taken for rows, each with what stands for it from then on.
        self._adopted: dict[int, tuple[Any, Rows]] = {}
        self._counts: set[int] = set()
        #: Set once any array may have been changed unseen, since that could reach all its views.
        self._is_broken = False
        #: The line at which the rows were first lost.
        self.lost_at: Span | None = None

    def give_up(self, *, is_harmless: bool = False) -> NoReturn:
        self._lost, self._is_broken = self._lost + 1, self._is_broken or not is_harmless
        lines = (Span(frame.f_code.co_filename, line) for frame, line, _ in users_frames())
        self.lost_at = self.lost_at or next(lines, None)
        raise Skip(Facts(Cause(DRAW, self._site.span)))

    def note_skipped(self, code: ast.AST, found: Footprint) -> None:
        held = reachable(found.reads.values())
        if any(type(it) is Rows or key in self._adopted for key, it in held.items()):
            self._is_broken |= any(_may_change(it) for part in (code, *found.called) for it in ast.walk(part))

    def read(self, value: Any) -> Any:
        """A plain array may have the same row for each trial, as `np.zeros(trials)` does."""
        if type(value) is not np.ndarray:
            return value
        if id(value.base) in self._adopted:
            self.give_up()
        axes = [at for at, length in enumerate(value.shape) if length in self._counts]
        is_new = axes and value.base is None and id(value) not in (*self._adopted, *self._run.spoiled)
        if is_new and ((row := value.take([0], axes[0])) == value).all():
            self._adopted[id(value)] = value, self.apply(np.repeat, (row, TRIALS, axes[0]), count=value.shape[axes[0]])
        return self._adopted[id(value)][1] if id(value) in self._adopted else value

    def look_up(self, table: Any, index: Any) -> Any:
        is_by_row = type(table) is np.ndarray and type(index) is Rows and as_mask(index) is None
        return self.apply(operator.getitem, (table, index)) if is_by_row else table[index]

    def call(self, callee: Any, args: Any, keywords: dict[str, Any], site: Site, frame: FrameType) -> Any:
        """NotImplemented for a call that has nothing to do with rows."""
        self._site, name = site, syntax.last_name(site.node)
        self._seeding += name in ("seed", "set_state")
        if type(callee) is partial and callee.func is Rows.method:
            callee, args = name, (*callee.args, *args)
        elif (drawn := self._draw(callee, args, keywords) if _is_sized(callee, name) else None) is not None:
            self.draws[id(drawn.samples)] = site, _plain_values(frame)
            return drawn
        if not (arrays := arrays_in(args, keywords)) or name in (*known.KEEPING, "print"):
            return NotImplemented
        first, is_numpys = arrays[0], type(callee) is str or callee is abs or callee is getattr(np, name, None)
        if callee is isinstance:
            return isinstance(first.samples[0] if args[0] is first else args[0], args[1])
        if callee is len:
            return first.shape[0] if first.mask is None else self._figure(first, name, frame, is_of_all=True)
        if isinstance(callee, np.ufunc):
            return callee(*args, **keywords)
        if all(it.mask is None for it in arrays):
            if callee is zip and all(type(it) is Rows and it.ndim == 1 for it in args):
                return self.apply(np.column_stack, (args,))
            if is_numpys and name in _BY_ENTRY:
                return self.apply(callee, args, keywords)
            is_of_one = len(arrays) == 1 and args and args[0] is first and "weights" not in keywords
            if is_of_one and (made := self._of_one(callee, name, args, keywords, frame, is_numpys)) is not None:
                return made
        is_shown = type(callee) is Unknown and facts(callee).cause.is_quiet
        self.give_up(is_harmless=is_shown or (name in _HARMLESS and "out" not in keywords))

    def _of_one(self, callee: Any, name: str, args: Any, keywords: Any, frame: FrameType, is_numpys: bool) -> Any:
        """A call that goes along one axis of its first argument. None if it is not known to."""
        rows, usual = args[0], 0 if not is_numpys else -1 if name in ("sort", "diff") else None
        axis = keywords.get("axis", args[1] if args[1:] and is_numpys and name in _ALONG - {"diff"} else usual)
        if name == "reshape":
            return self.reshaped(rows, args[1:] if args[2:] else args[1])
        if axis is not None and type(axis) is not int:
            return None
        is_across = axis is None or axis % rows.ndim == rows.axis
        if name in _FIGURES and is_across:
            return self._figure(rows, name, frame, is_of_all=axis is None)
        is_apart = is_numpys and (name == "isin" or (name in _ALONG and not is_across))
        return self.apply(callee, args, keywords) if is_apart else None

    def _draw(self, callee: Any, args: Any, keywords: dict[str, Any]) -> Any:
        """The longest axis is tried as that of the trials. It counts only if the script averages along it."""
        name, at = callee.__name__, known.SIZE_AT[callee.__name__]
        size = args if name == "rand" else next(iter(args[at:]), keywords.get("size"))
        shape = [] if size is None else list(size) if type(size) in (tuple, list) else [size]
        is_by_row = bool(arrays_in(args, keywords))
        if (name != "rand" and args[at + 1 :]) or not keywords.get("replace", True) or "out" in keywords:
            return None
        if not (shape or is_by_row) or (is_by_row and name in ("choice", "multinomial")):
            return None
        count = None
        if shape:
            longest = max(range(len(shape)), key=lambda at: np.inf if type(shape[at]) is Unknown else shape[at])
            count, shape[longest] = shape[longest], TRIALS
            args, keywords = (
                (tuple(shape), keywords) if name == "rand" else (args[:at], keywords | {"size": tuple(shape)})
            )
            self._counts.update([count] if type(count) is int else ())
        return self.apply(callee, args, keywords, count, is_draw=True)

    def reshaped(self, flat: Rows, shape: Any) -> Rows:
        """A draw that is at once given another shape is a draw of that shape. Nothing more comes of the flat one."""
        callee, args, keywords, last = self.steps[-1]
        if last is not flat or id(flat.samples) not in self.draws or flat.ndim > 1 or arrays_in(args):
            self.give_up()
        shape = shape if type(flat.count) is Unknown else np.broadcast_to(0, flat.shape).reshape(shape).shape
        self.steps.pop()
        vars(flat)["count"] = None
        is_rand = callee.__name__ == "rand"
        made: Rows = self._draw(callee, shape, {}) if is_rand else self._draw(callee, args, keywords | {"size": shape})
        self.draws[id(made.samples)] = self.draws.pop(id(flat.samples))
        return made

    def apply(
        self,
        callee: Any,
        args: Any,
        keywords: Any = None,
        count: Any = None,
        *,
        mask: Any = None,
        is_draw: bool = False,
    ) -> Rows:
        if len(self.steps) > _MOST_STEPS or self._lost > _MOST_LOST:
            self._run.finish(Ended())
        if callee is not operator.getitem and not is_draw:
            args, keywords = mapped(self.read, (args, keywords))
        args, keywords = mapped(lambda it: it.copy() if type(it) is np.ndarray else it, (args, keywords or {}))
        arrays = arrays_in(args, keywords)
        count = arrays[0].count if count is None else count
        is_alike = all(
            it.count is count or (type(it.count) is type(count) is int and it.count == count) for it in arrays
        )
        picked = [it.mask for it in arrays if it.mask is not None]
        is_mixed = picked and mask is None and any(it is not arrays[0] for it in arrays)
        # Draws that follow two seedings may be the very same.
        seeds = set([self._seeding] * is_draw).union(*(it.seeds for it in arrays))
        if count is None or not is_alike or is_mixed or len(seeds) > 1:
            self.give_up()
        samples = [self._sample(at, callee, args, keywords) for at in range(len(LENGTHS))]
        # What is changed in place is the array that it was.
        same = [it for it in arrays if it.samples[0] is samples[0] or samples[0] is None]
        made = same[0] if same else Rows(self, samples, count, next(iter(picked), mask), seeds)
        made.seeds.update(seeds)
        self.steps.append(Step(callee, args, keywords, made))
        return made

    def _sample(self, at: int, callee: Any, args: Any, keywords: Any) -> Any:
        def small(it: Any) -> Any:
            if type(it) is Unknown:
                self.give_up()
            return it.samples[at] if type(it) is Rows else LENGTHS[at] if it is TRIALS else it

        (args, keywords), state = mapped(small, (args, keywords)), np.random.get_state()
        try:
            return getattr(args[0], callee)(*args[1:], **keywords) if type(callee) is str else callee(*args, **keywords)
        except Exception:
            self.give_up()
        finally:
            np.random.set_state(state)

    def _figure(self, rows: Rows, name: str, frame: FrameType, *, is_of_all: bool) -> Unknown:
        others = tuple({*range(rows.ndim)} - {rows.axis}) if rows.mask is None else ()
        is_too_wide = name not in (*_SUMS, "mean") if is_of_all else rows.samples[0].size > _MOST_COLUMNS * LENGTHS[0]
        if self._is_broken or rows.count is None or (others and is_too_wide):
            self.give_up(is_harmless=True)
        rows = rows != 0 if name == "count_nonzero" and as_mask(rows) is None else rows
        if others and is_of_all:
            rows = self.apply(
                "mean" if name == "mean" else "sum", (rows,), {"axis": others if others[1:] else others[0]}
            )
        uses = Uses(rows.count if type(rows.count) is int else None, divisors=set() if name in _SUMS else {frozenset()})
        view = {key: it for key, it in _plain_values(frame).items() if key in syntax.read_names(self._site.node)}
        self.steps.append(Step(None, (rows,), {}, Figure(self._site, uses, view, name in _SUMS)))
        return Unknown(Facts(Cause(DRAW, self._site.span), totals=(Total(uses, "rows"),)))


def _is_sized(callee: Any, name: str) -> bool:
    return name in known.SIZE_AT and type(callee) is not Unknown and known.outside(known.name_of(callee)) == DRAW


def _may_change(node: ast.AST) -> bool:
    match node:
        case ast.Subscript(ctx=ast.Store()) | ast.AugAssign() | ast.keyword("out"):
            return True
    return isinstance(node, ast.Call) and syntax.last_name(node) in (CHANGERS | known.CHANGING) - known.KEEPING
