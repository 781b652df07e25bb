"""Follows NumPy arrays that have a row for each trial, for as long as the rows stay apart.

Each step is done on two small samples, and written down. The axis in which the samples differ is that of the trials.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import partial
from types import FrameType
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from trueodds.program.heap import SCALARS
from trueodds.scripts import known, syntax
from trueodds.scripts.running.instrumenting import Site
from trueodds.scripts.running.steps import Ended, Steps
from trueodds.scripts.unknown import DRAW, Cause, Facts, Skip, Total, Unknown, Uses

_LENGTHS = (2, 3)
#: Past these, the arrays are the hands of a long loop, and the run ends.
_MOST_STEPS, _MOST_LOST = 1_000, 40
#: Stands for the number of trials, among a step's arguments.
TRIALS = object()
#: These keep the rows apart: always, or if they go along another axis.
_BY_ENTRY = known.words("where clip astype copy round abs array asarray transpose stack column_stack vstack hstack")
_ALONG = known.words("sum mean max min amax amin prod any all sort cumsum argmax argmin count_nonzero diff median")
_SUMS = known.words("sum count_nonzero len")
_FIGURES = known.AVERAGING | _SUMS | known.words("Counter unique bincount")


class Figure(NamedTuple):
    """The script sums up all the rows at this site. The `uses` tell whether a sum is then divided by their number."""

    site: Site
    uses: Uses
    #: The plain values that the call reads.
    view: dict[str, Any]

    @property
    def is_averaged(self) -> bool:
        return frozenset() in self.uses.divisors


class Step(NamedTuple):
    """A method's callee is its name."""

    callee: Any
    args: tuple[Any, ...]
    keywords: dict[str, Any]
    gives: Rows | Figure


class Rows(NDArrayOperatorsMixin):
    def __init__(self, tape: Tape, samples: list[Any], count: Any, mask: Rows | None) -> None:
        """With a `mask`, it has only the rows which that picks."""
        if type(samples[0]) is not np.ndarray:
            tape.give_up()
        lengths = list(zip(*map(np.shape, samples), strict=True))
        axes = [at for at, pair in enumerate(lengths) if pair[0] != pair[1]]
        if mask is None and [lengths[at] for at in axes] != [_LENGTHS]:
            tape.give_up()
        vars(self).update(tape=tape, samples=samples, count=count, mask=mask, axis=next(iter(axes), 0))

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **keywords: Any) -> Any:
        is_by_entry = method == "__call__" and not ufunc.signature
        return self.tape.by_entry(ufunc, args, keywords) if is_by_entry else self._use()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("shape", "size") and self.mask is None:
            shape = tuple(self.count if at == self.axis else it for at, it in enumerate(self.samples[0].shape))
            return shape if name == "shape" else np.prod(shape, dtype=object)
        return self.tape.apply("transpose", (self,)) if name == "T" else partial(Rows._use, self)

    def __setattr__(self, name: str, shape: Any) -> None:
        vars(self).update(vars(self.tape.reshaped(self, shape) if name == "shape" else self._use()))

    def __getitem__(self, index: Any) -> Any:
        return self.tape.apply(operator.getitem, (self, self._apart(index)), mask=_as_mask(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        mask = _as_mask(index)
        if value.mask is not mask if type(value) is Rows else not np.isscalar(value):
            self._use()
        self.tape.apply(operator.setitem, (self, self._apart(index), value), mask=mask)

    def _apart(self, index: Any) -> Any:
        """An index has to take each row once, as `:` and `np.arange(trials)` do, or else be a mask."""
        first, *rest = parts = index if type(index) is tuple else [index]
        if self.mask is not None or _as_mask(index) is not None:
            return index if self.mask is None and index.axis == self.axis else self._use()
        if type(first) is np.ndarray and not self.axis and np.array_equal(first, np.arange(self.count)):
            is_one_each = all(type(it) is int or (type(it) is Rows and it.samples[0].ndim == 1) for it in rest)
            return (self.tape.apply(np.arange, (TRIALS,), count=self.count), *rest) if is_one_each else self._use()
        *before, own = [*parts, *[slice(None)] * self.axis][: self.axis + 1]
        is_whole = type(own) is slice and own == slice(None) and all(type(it) in (int, slice) for it in before)
        return index if is_whole and not arrays_in(index) else self._use()

    def _use(self, *args: Any, **keywords: Any) -> NoReturn:
        raise self.tape.give_up()

    __array__ = __bool__ = __iter__ = __len__ = __index__ = __float__ = _use


def _as_mask(index: Any) -> Rows | None:
    return index if type(index) is Rows and index.samples[0].dtype == bool else None


def _leaves(value: Any) -> Iterator[Any]:
    parts = value.values() if type(value) is dict else value if type(value) in (tuple, list) else None
    return iter([value]) if parts is None else (it for part in parts for it in _leaves(part))


def arrays_in(*values: Any) -> list[Rows]:
    return [it for it in _leaves(values) if type(it) is Rows]


def _mapped(change: Callable[[Any], Any], value: Any) -> Any:
    if type(value) is dict:
        return {key: _mapped(change, it) for key, it in value.items()}
    return type(value)(_mapped(change, it) for it in value) if type(value) in (tuple, list) else change(value)


def _plain_values(frame: FrameType) -> dict[str, Any]:
    return {name: it for name, it in frame.f_locals.items() if type(it) in SCALARS and name[:2] != "__"}


class Tape:
    def __init__(self, steps: Steps) -> None:
        self._run, self._site, self._lost = steps, steps.sites[0], 0
        self.steps: list[Step] = []
        #: By the id of its samples: where each array was drawn, and the variables that were there.
        self.draws: dict[int, tuple[Site, dict[str, Any]]] = {}

    def give_up(self) -> NoReturn:
        self._lost += 1
        raise Skip(Facts(Cause(DRAW, self._site.span)))

    def call(self, callee: Any, args: Any, keywords: dict[str, Any], site: Site, frame: FrameType) -> Any:
        """NotImplemented for a call that has nothing to do with rows."""
        self._site, name = site, syntax.last_name(site.node)
        if type(callee) is partial and callee.func is Rows._use:
            callee, args = name, (*callee.args, *args)
        elif name in known.SIZE_AT and type(callee) is not Unknown and known.outside(known.name_of(callee)) == DRAW:
            if (drawn := self._draw(callee, args, keywords)) is not NotImplemented:
                self.draws[id(drawn.samples)] = site, _plain_values(frame)
            return drawn
        if not (arrays := arrays_in(args, keywords)) or name in (*known.KEEPING, "print", "isinstance"):
            return NotImplemented
        first, is_numpys = arrays[0], type(callee) is str or callee is abs or callee is getattr(np, name, None)
        if callee is len and first.mask is None:
            return first.shape[0]
        if callee is zip and all(type(it) is Rows and it.mask is None and it.samples[0].ndim == 1 for it in args):
            return self.apply(np.column_stack, (args,))
        if isinstance(callee, np.ufunc):
            return callee(*args, **keywords)
        if callee is not len and any(it.mask is not None for it in arrays):
            self.give_up()
        if is_numpys and name in _BY_ENTRY:
            return self.by_entry(callee, args, keywords)
        if arrays[1:] or not args or args[0] is not first or "weights" in keywords:
            self.give_up()
        usual = 0 if not is_numpys else -1 if name in ("sort", "diff") else None
        axis = keywords.get("axis", args[1] if args[1:] and is_numpys and name in _ALONG - {"diff"} else usual)
        if axis is not None and type(axis) is not int:
            self.give_up()
        is_across = axis is None or axis % first.samples[0].ndim == first.axis
        if name in _FIGURES and is_across:
            return self._figure(first, name, frame, is_of_all=axis is None)
        if name == "reshape":
            return self.reshaped(first, args[1:] if args[2:] else args[1])
        is_apart = is_numpys and (name == "isin" or (name in _ALONG and not is_across))
        return self.apply(callee, args, keywords) if is_apart else self.give_up()

    def look_up(self, table: Any, index: Any) -> Any:
        is_by_row = type(table) is np.ndarray and type(index) is Rows and _as_mask(index) is None
        return self.apply(operator.getitem, (table, index)) if is_by_row else table[index]

    def _draw(self, callee: Any, args: Any, keywords: dict[str, Any]) -> Any:
        """The longest axis is tried as that of the trials. It counts only if the script averages along it."""
        name, at = callee.__name__, known.SIZE_AT[callee.__name__]
        size = args if name == "rand" else next(iter(args[at:]), keywords.get("size"))
        if (name != "rand" and args[at + 1 :]) or not keywords.get("replace", True):
            return NotImplemented
        if arrays_in(args, keywords) and name in ("choice", "multinomial"):
            self.give_up()
        if not (shape := [] if size is None else list(size) if type(size) in (tuple, list) else [size]):
            return self.by_entry(callee, args, keywords) if arrays_in(args, keywords) else NotImplemented
        longest = max(range(len(shape)), key=lambda at: np.inf if type(shape[at]) is Unknown else shape[at])
        count, shape[longest] = shape[longest], TRIALS
        if name == "rand":
            return self.apply(callee, tuple(shape), keywords, count)
        return self.apply(callee, args[:at], keywords | {"size": tuple(shape)}, count)

    def reshaped(self, flat: Rows, shape: Any) -> Rows:
        """A draw that is at once given another shape is a draw of that shape. Nothing more comes of the flat one."""
        callee, args, keywords, last = self.steps[-1]
        if last is not flat or id(flat.samples) not in self.draws or np.ndim(flat.samples[0]) > 1 or arrays_in(args):
            self.give_up()
        shape = shape if type(flat.count) is Unknown else np.broadcast_to(0, flat.shape).reshape(shape).shape
        self.steps.pop()
        vars(flat)["count"] = None
        is_rand = callee.__name__ == "rand"
        made: Rows = self._draw(callee, shape, {}) if is_rand else self._draw(callee, args, keywords | {"size": shape})
        self.draws[id(made.samples)] = self.draws.pop(id(flat.samples))
        return made

    def by_entry(self, callee: Any, args: Any, keywords: dict[str, Any]) -> Rows:
        """A plain array may have the same row for each trial, as `np.zeros(trials)` does."""
        count = arrays_in(args, keywords)[0].count

        def as_rows(value: Any) -> Any:
            if type(value) is not np.ndarray or type(count) is not int or count not in value.shape:
                return value
            row = value.take([0], axis := value.shape.index(count))
            return self.apply(np.repeat, (row, TRIALS, axis), count=count) if (row == value).all() else self.give_up()

        made = self.apply(callee, _mapped(as_rows, args), _mapped(as_rows, keywords))
        for stale in (it for it in _leaves([keywords.get("out"), args[getattr(callee, "nin", 9) :]])):
            if type(stale) is np.ndarray:
                self._run.spoil(stale, Facts(Cause(DRAW, self._site.span)))
        return made

    def apply(self, callee: Any, args: Any, keywords: Any = None, count: Any = None, mask: Rows | None = None) -> Rows:
        args, keywords = _mapped(lambda it: it.copy() if type(it) is np.ndarray else it, (args, keywords or {}))
        if len(self.steps) > _MOST_STEPS or self._lost > _MOST_LOST:
            self._run.finish(Ended())
        arrays = arrays_in(args, keywords)
        count = arrays[0].count if count is None else count
        is_alike = all(
            it.count is count or (type(it.count) is type(count) is int and it.count == count) for it in arrays
        )
        picked = [it.mask for it in arrays if it.mask is not None]
        if count is None or not is_alike or (picked and mask is None and any(it is not arrays[0] for it in arrays)):
            self.give_up()
        samples = [self._sample(at, callee, args, keywords) for at in range(len(_LENGTHS))]
        # What is changed in place is the array that it was.
        same = [it for it in arrays if it.samples[0] is samples[0] or samples[0] is None]
        made = same[0] if same else Rows(self, samples, count, next(iter(picked), mask))
        self.steps.append(Step(callee, args, keywords, made))
        return made

    def _sample(self, at: int, callee: Any, args: Any, keywords: Any) -> Any:
        def small(it: Any) -> Any:
            if type(it) is Unknown:
                self.give_up()
            return it.samples[at] if type(it) is Rows else _LENGTHS[at] if it is TRIALS else it

        (args, keywords), state = _mapped(small, (args, keywords)), np.random.get_state()
        try:
            return getattr(args[0], callee)(*args[1:], **keywords) if type(callee) is str else callee(*args, **keywords)
        except Exception:
            self.give_up()
        finally:
            np.random.set_state(state)

    def _figure(self, rows: Rows, name: str, frame: FrameType, *, is_of_all: bool) -> Unknown:
        # A change that was not followed may have reached any view of the array.
        if any(type(it.like) is Rows for it in self._run.spoiled.values()):
            self.give_up()
        rows = rows if rows.mask is None else rows.mask
        rows = rows != 0 if name == "count_nonzero" and _as_mask(rows) is None else rows
        if (others := tuple({*range(rows.samples[0].ndim)} - {rows.axis})) and (is_of_all or name == "len"):
            if name not in (*_SUMS, "mean"):
                self.give_up()
            rows = self.apply(
                "mean" if name == "mean" else "sum", (rows,), {"axis": others[0] if not others[1:] else others}
            )
        uses = Uses(
            rows.count if type(rows.count) is int else None, divisors={frozenset()} if name not in _SUMS else set()
        )
        view = {key: it for key, it in _plain_values(frame).items() if key in syntax.read_names(self._site.node)}
        self.steps.append(Step(None, (rows,), {}, Figure(self._site, uses, view)))
        return Unknown(Facts(Cause(DRAW, self._site.span), totals=(Total(uses, "rows"),)))
