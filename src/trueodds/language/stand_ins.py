"""Which function of the prelude stands in for which library function."""

from __future__ import annotations

import functools
import heapq
import itertools
import math
import random
import sys
import time
from collections import Counter, OrderedDict, deque
from collections.abc import Mapping, Sequence
from numbers import Real
from types import FunctionType
from typing import Any

from trueodds.language.lowering.scope import Generator, Value
from trueodds.language.prelude import draws, iteration, iterators
from trueodds.program.ir import Const
from trueodds.program.library import full_name, is_user_code, is_vectorized, type_name, unbound
from trueodds.program.signals import Assumptions
from trueodds.summaries.effort import WHOLE

#: By the number of positional arguments; None is for any other.
_ALWAYS: dict[Any, dict[int | None, Any]] = {
    enumerate: {None: iteration.numbered},
    reversed: {None: iteration.backwards},
    filter: {None: iteration.kept},
    iter: {1: iteration.each, 2: iteration.until},
    zip: {2: iteration.zip_two, 3: iteration.zip_three},
    map: {2: iteration.map_one, 3: iteration.map_two},
    itertools.chain: {2: iterators.chain_two, None: iterators.chain_all},
    itertools.chain.from_iterable: {None: iterators.flattened},
    itertools.islice: {2: iteration.first_few, None: iteration.islice},
    functools.reduce: {3: iteration.reduce_from, None: iteration.reduce},
    functools.partial: {None: iteration.partial},
    random.Random: {None: draws.new_generator},
    random.SystemRandom: {None: draws.new_generator},
}
_SAME_NAME = ("count", "repeat", "cycle", "takewhile", "dropwhile", "accumulate", "pairwise", "starmap", "filterfalse")
_ALWAYS |= {getattr(itertools, name): {None: getattr(iterators, name)} for name in _SAME_NAME}
_OVER_GENERATORS: dict[Any, Any] = {sum: iteration.running_sum, any: iteration.any_of, all: iteration.all_of}
_OVER_GENERATORS |= {min: iteration.least, max: iteration.greatest, sorted: iteration.in_order, iter: iteration.same}
_WITH_KEY: dict[Any, Any] = {min: iteration.least, max: iteration.greatest, sorted: iteration.in_order}
_WITH_KEY |= {list.sort: iteration.sort, heapq.nlargest: iteration.largest, heapq.nsmallest: iteration.smallest}
_COMPUTED: set[Any] = {zip, itertools.product, itertools.permutations, itertools.combinations, itertools.zip_longest}
_COMPUTED |= {itertools.combinations_with_replacement, itertools.compress, itertools.chain, Counter.elements}

#: A generator may read the container that these fill from it.
_FILLING = {list.extend, deque.extend, deque.extendleft, set.update, dict.update, Counter.update, Counter.subtract}

#: These may leave a generator unread, or half read.
_STOPPING_EARLY: dict[Any, Any] = {heapq.nlargest: iteration.largest, heapq.nsmallest: iteration.smallest}
_STOPPING_EARLY |= dict.fromkeys((set.intersection, frozenset.intersection), iteration.intersection)
#: These look at each item as it comes, and may fail on it.
CHECKING_EACH = (set, frozenset, dict, OrderedDict, Counter, bytes, bytearray, sum, math.prod, math.fsum, dict.fromkeys)
_TAKE_ALL_AT_ONCE = {
    *("list", "tuple", "set", "frozenset", "dict", "sum", "bytes", "bytearray", "Counter", "deque", "OrderedDict"),
    *("join", "union", "intersection", "difference", "fromkeys", "_make", "prod"),
    *("fsum", "mean", "fmean", "median", "mode", "multimode", "nlargest", "nsmallest"),
}


def stand_in(
    callee: Any, args: Sequence[Value], keywords: Mapping[str, Value], assumptions: Assumptions
) -> tuple[Any, Sequence[Value]] | None:
    """The function to follow in place of `callee`, and its positional arguments."""
    if is_user_code(callee) or type(callee).__hash__ is None:
        return None
    if (drawing := _draw_stand_in(callee)) is not None:
        return drawing, args
    if str(getattr(callee, "__module__", "")).startswith("scipy.stats."):
        if not isinstance(callee, FunctionType):
            return _scipy_stand_in("__call__", callee, args)
        return _scipy_stand_in(callee.__name__, args[0].value, args[1:]) if args and type(args[0]) is Const else None
    if type_name(callee if type(callee) is type else type(callee)) == "numpy.vectorize":
        return _vectorize_stand_in(callee, args)
    if full_name(callee) == "secrets.randbelow":
        return draws.randbelow, args
    is_generator = bool(args) and isinstance(args[0], Generator)
    # A summary of the whole game has no states to merge, and stands only if nothing raises.
    is_traced = "reshaping loops" in assumptions["off"] and WHOLE not in assumptions["inlined"]
    if is_generator and is_traced and callee in (min, max) and len(args) == 1 and set(keywords) <= {"default"}:
        return iteration.over_a_list, [Const(callee), *args]
    if is_generator and callee in _OVER_GENERATORS and not (callee is sum and "running sums" in assumptions["off"]):
        return _OVER_GENERATORS[callee], args
    if is_generator and callee is sum and (args[1:] or keywords):
        return iteration.sum_from, args
    if is_generator and full_name(callee) == "numpy.fromiter":
        return iteration.from_iter, [Const(callee), *args]
    if callee in _STOPPING_EARLY and len(args) == 2 and isinstance(args[1], Generator):
        count = getattr(args[0], "value", None)
        if not (type(count) is int and count > 0):
            return _STOPPING_EARLY[callee], args
    if callee in _FILLING and len(args) == 2 and isinstance(args[1], Generator):
        return iteration.one_by_one, [Const(callee), *args]
    key = keywords.get("key", Const(None))
    if callee in _WITH_KEY and not (isinstance(key, Const) and key.value is None):
        if callee in (min, max) and len(args) > 1:
            return (iteration.least_argument if callee is min else iteration.greatest_argument), args
        return _WITH_KEY[callee], args
    by_count = _ALWAYS.get(callee, {})
    if replacement := by_count.get(len(args), by_count.get(None)):
        return replacement, args
    return (iteration.computed, [Const(callee), *args]) if can_be_computed(callee) else None


def can_be_computed(callee: Any) -> bool:
    """Whether the iterator that it makes is finite, and calls nothing back."""
    return any(callee is each for each in _COMPUTED)


def _draw_stand_in(function: Any) -> Any:
    owner, _, name = getattr(function, "__qualname__", "").rpartition(".")
    module = getattr(getattr(function, "__objclass__", function), "__module__", None) or ""
    if module in ("random", "_random") and owner in ("Random", "SystemRandom"):
        prelude: Any = draws
    elif module.startswith("numpy.random") or owner in ("RandomState", "Generator"):
        from trueodds.language.prelude import numpy_draws

        prelude = getattr(numpy_draws, owner, None) if owner else numpy_draws
        name = "new_legacy_generator" if name == "RandomState" else name
    else:
        return None
    found = None if name.startswith("_") else getattr(prelude, name, None)
    return found if isinstance(found, FunctionType) and is_user_code(found) else None


def _scipy_stand_in(method: str, owner: Any, args: Sequence[Value]) -> tuple[Any, Sequence[Value]] | None:
    from trueodds.language.prelude import scipy_draws

    family = getattr(owner, "dist", owner)
    name = str(getattr(family, "name", ""))
    if name not in scipy_draws.FAMILIES or type(family) is not type(getattr(sys.modules["scipy.stats"], name)):
        return None
    function = getattr(scipy_draws, name)
    if owner is not family:
        if method != "rvs" or not all(isinstance(each, Real) for each in (*owner.args, *owner.kwds.values())):
            return None
        return scipy_draws.frozen_rvs, [Const(function), Const(owner.args), Const(owner.kwds), *args]
    if method in ("__call__", "freeze"):
        return scipy_draws.freezing, [Const(function), *args]
    return (function, args) if method == "rvs" else None


def _vectorize_stand_in(callee: Any, args: Sequence[Value]) -> tuple[Any, Sequence[Value]] | None:
    from trueodds.language.prelude import numpy_calls

    if type(callee) is type:
        return numpy_calls.vectorize, args
    if callee.excluded or callee.cache or callee.signature or callee.pyfunc is None:
        return None
    otypes = None if callee.otypes is None else tuple(callee.otypes)
    return numpy_calls.vectorized, [Const(callee.pyfunc), Const(otypes), *args]


def takes_all_at_once(name: str) -> bool:
    """Whether the library function of that name treats a list as it would a generator."""
    return name in _TAKE_ALL_AT_ONCE


def ignores_order(callee: Any, keywords: Sequence[str | None]) -> bool:
    """Whether the odds of the call's result are the same for every order of its first argument."""
    if _draw_stand_in(unbound(callee)[0]) in (draws.choice, draws.sample):
        return "counts" not in keywords
    return (
        any(callee is each for each in (sum, any, all, min, max, sorted, set, frozenset, len)) and "key" not in keywords
    )


def is_narration(callee: Any) -> bool:
    is_logging = getattr(callee, "__module__", "") == "logging"
    says = is_logging and callee.__name__ in ("debug", "info", "warning", "error", "critical", "log")
    return says or callee is print or callee is time.sleep or full_name(callee) == "pprint.pprint"


def advice_for(callee: Any) -> str:
    name = full_name(callee)
    if "Random" in name or "random" in name or name.startswith("Generator"):
        return "Write it with randrange, randint, choice, choices, sample, shuffle, random or uniform."
    if name.startswith("numba."):
        return "Take @njit or @jit off the function: trueodds compiles it by itself."
    if is_vectorized(callee):
        return "Call the plain function in a comprehension, without frompyfunc or the options of numpy.vectorize."
    if callee is itertools.groupby:
        return "Keep the length of the run in a loop: run = run + 1 if item == last else 1."
    if callee is input:
        return 'For a decision, use trueodds.choose("name", options); for a setting, add a parameter.'
    if callee is next:
        return "Create the iterator inside the model, and keep it in a local variable that is assigned once."
    if name.endswith(("exit", "Quitter.__call__")):
        return "Return the outcome instead."
    return "Work its value out beforehand and pass it in as a parameter, or write it as plain Python."
