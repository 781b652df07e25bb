"""The hooks for values, and for calls of libraries. A call that draws, asks or has an effect gives an unknown value."""

from __future__ import annotations

import ast
import builtins
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from types import FrameType, FunctionType, GeneratorType, MethodType
from typing import Any, NoReturn

from trueodds.errors import InputError, Span
from trueodds.no_effects import Act, Stopped, current_guard, is_library
from trueodds.program.heap import SCALARS, reachable
from trueodds.program.library import is_array, unbound
from trueodds.scripts import known, syntax
from trueodds.scripts.effects.stand_ins import opens_to_read, stand_in
from trueodds.scripts.effects.tripwire import Tripwire
from trueodds.scripts.running import causes
from trueodds.scripts.running.instrumenting import Site
from trueodds.scripts.running.settings import CONSTRUCTOR, Owner
from trueodds.scripts.running.steps import Ended, Steps
from trueodds.scripts.slots import can_change, changeable, is_own
from trueodds.scripts.unknown import (
    DRAW,
    HASH,
    ORDER,
    PROMPT,
    SORT_IT,
    Cause,
    Facts,
    Skip,
    Total,
    Unknown,
    derived,
    example_of,
    facts,
)


class Values:
    def __init__(self, steps: Steps, as_written: Callable[[], AbstractContextManager[None]]) -> None:
        """Within `as_written`, the script's functions have their own code."""
        self._steps, self._settings, self._as_written = steps, steps.plan.settings, as_written
        self._answers: Iterator[str] = iter(steps.plan.answers)
        self.span = Span(self._settings.main.path, 1)
        self.tripwire = Tripwire(steps.files, self._trip)
        #: The libraries that the script has called, and that were not imported.
        self.wanted: dict[Any, Cause] = {}
        #: The arguments of each object that the script has made.
        self.constructed: dict[type, list[dict[str, Any]]] = {}
        self._tape = steps.tape
        self._seeds: dict[Cause, int] = {}
        self.last_seeding: Span | None = None

    def read(self, value: Any, name: str = "", owner: Owner | None = None) -> Any:
        if self._steps.end:
            raise Ended
        if name in self._settings.params and owner is not None and self._settings.applies(name, owner):
            return self._given(name, owner, value, sys._getframe(1))
        if about := self._steps.spoiled.get(id(value)):
            value = Unknown(replace(about, totals=tuple(Total(uses, own or name) for uses, own in about.totals)))
        if type(value) is Unknown:
            value = self._steps.as_it_stands(value)
            facts(value).cause.names |= {name: None} if owner is not None else {}
            for total in facts(value).totals:
                total.uses.is_read = True
        return self._tape.read(value) if self._tape else value

    def _given(self, name: str, owner: Owner, current: Any, frame: FrameType) -> Any:
        if name not in self._settings.met and type(current) is Unknown and facts(current).cause.what == PROMPT:
            self._settings.asked[name] = owner, facts(current).cause.span.line
        self._settings.met.setdefault(name, set()).add(owner)
        try:
            return self._settings.value(name, current, frame.f_globals)
        except InputError as error:
            self._steps.finish(error)

    def item(self, holder: Any, index: Any) -> Any:
        """NumPy does not tell an index that it is being used, so the tape has to be asked."""
        return self._tape.look_up(holder, index) if self._tape else holder[index]

    def known(self, value: Any) -> Any:
        """For a test that an unknown value cannot object to by itself, such as `is None`."""
        if type(value) is Unknown and not (facts(value).cause.cure or id(facts(value).like) in self._steps.spoiled):
            raise Skip(facts(value))
        return value

    def in_order(self, items: Any) -> Any:
        if type(items) in SCALARS or not known.is_unordered(items):
            return items
        frame = sys._getframe(1)
        return Unknown(Facts(Cause(ORDER, Span(frame.f_code.co_filename, frame.f_lineno), SORT_IT)))

    def given_back(self, value: Any) -> Any:
        """A library that calls a lambda could go on doing so for a long time."""
        caller = sys._getframe(1).f_back
        if type(value) is Unknown and caller and is_library(caller.f_code.co_filename):
            raise Skip(facts(value))
        return value

    def decorator(self, callee: Any, place: int) -> Any:
        site, frame = self._steps.sites[place], sys._getframe(1)
        if is_own(callee):
            return callee
        if type(callee) is Unknown and causes.can_be_cured(facts(callee).cause):
            # The library may be what calls the function, as Click is.
            self._steps.finish(Skip(facts(callee)).error)

        def decorate(function: Any) -> Any:
            result = self._call(callee, site, frame, function)
            return function if type(result) is Unknown and facts(result).cause.is_quiet else result

        return decorate

    def collector(self, kind: str, place: int) -> Any:
        return partial(self._call, getattr(builtins, kind), self._steps.sites[place], sys._getframe(1))

    def callee(self, callee: Any, place: int) -> Any:
        site, frame = self._steps.sites[place], sys._getframe(1)
        function = callee.__func__ if type(callee) is MethodType else callee
        if type(function) is FunctionType and is_own(function):
            self._steps.callers[frame, function.__code__] = site
            return callee
        if type(callee) is partial and is_own(callee.func):
            return callee
        name = syntax.last_name(site.node)
        if name in known.DIRECT or (name == "type" and site.node.args[1:]) or not callable(callee):
            return callee
        return partial(self._call, callee, site, frame)

    def _trip(self, what: str) -> NoReturn:
        about = Facts(Cause(what, self.span))
        if what == DRAW:
            self._steps.note_draw(sys._getframe(), about)
        raise Skip(about)

    def _call(self, callee: Any, site: Site, frame: FrameType, /, *args: Any, **keywords: Any) -> Any:
        name = syntax.last_name(site.node)
        try:
            result = self._result(callee, site, frame, args, keywords)
        except (Skip, Stopped) as stop:
            about = stop.facts if isinstance(stop, Skip) else Facts(causes.effect(stop, site.span))
            found, about = self._steps.poison(site.node, frame, about)
            totals = tuple(Total(uses, own or "entry") for uses, own in about.totals)
            result = derived(Unknown(about), may_be=changeable(list(found.result.values())), totals=totals, like=None)
        if (type(result) is Unknown or name == "print") and (at := self._steps.root.at) and not site.functions:
            self._steps.skipped.add(at.site.node)
        if type(result) is not Unknown:
            return result
        for uses, total in facts(result).totals:
            if name in known.AVERAGING:
                uses.averaged[total.lstrip("-")] = None
                uses.divisors.add(frozenset([total]))
            uses.is_tested |= name in ("max", "min", "abs", "set", "any", "all", "ceil")
            uses.is_summed |= name == "sum"
        return derived(result, like=known.LIKE[name]) if name in known.LIKE else result

    def _result(
        self, callee: Any, site: Site, frame: FrameType, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        if self._tape and (rows := self._tape.call(callee, args, keywords, site, frame)) is not NotImplemented:
            return rows
        given = [*args, *keywords.values()]
        if type(callee) is Unknown:
            return self._call_unknown(callee, site, frame, given)
        dotted = known.name_of(callee)
        name, owners = dotted.rpartition(".")[2], unbound(callee)[1]
        if known.IGNORED.fullmatch(dotted):
            return None
        if dotted == "input" and (answer := next(self._answers, None)) is not None:
            return answer
        if what := self._outside(dotted, given, frame):
            return self._from_outside(what, name, given, keywords.get("out"), site, frame)
        lacks_only_order = bool(args) and type(args[0]) is Unknown and facts(args[0]).lacks_only_order
        if is_own(callee):
            args, keywords = self._with_settings(callee, args, keywords, frame)
        elif name in known.SEEDING:
            self.last_seeding = site.span
            args, keywords = tuple(map(self._seed, args)), {key: self._seed(value) for key, value in keywords.items()}
        elif name in known.ORDERLESS and not keywords and lacks_only_order:
            args = facts(args[0]).like, *args[1:]
        elif name not in known.KEEPING and (found := self._unknown_among(dotted, given, owners, site)) is not None:
            changes = name in known.CHANGING or (name not in known.READING and any(map(can_change, owners)))
            if changes or any(is_own(it) and not isinstance(it, type) for it in given):
                raise Skip(facts(found))
            is_order = facts(found).cause.what == ORDER
            return found if is_order else derived(found, *given, like=None, may_be=changeable(given))
        if dotted.startswith("trueodds."):
            return self._ask(callee, site, args, keywords)
        if dotted in ("eval", "exec") and len(args) == 1:
            args = *args, frame.f_globals, frame.f_locals
        return self._watched(callee, dotted, site, frame, args, keywords)

    def _seed(self, value: Any) -> Any:
        """Seeds matter only in telling whether two generators are twins."""
        return self._seeds.setdefault(facts(value).cause, 2**31 + len(self._seeds)) if type(value) is Unknown else value

    def _outside(self, dotted: str, given: list[Any], frame: FrameType) -> str | None:
        # In a special method a hash serves a set or a dict, and is not seen.
        if dotted in ("hash", "id") and not frame.f_code.co_name.startswith("__"):
            return HASH
        handed = [] if dotted.rpartition(".")[2] in known.SHALLOW else [it for it in given if type(it) is not Unknown]
        names = [dotted, *(known.name_of(it) for it in handed if callable(it) and not isinstance(it, type))]
        return next(filter(None, map(known.outside, names)), None)

    def _from_outside(self, what: str, name: str, given: list[Any], out: Any, site: Site, frame: FrameType) -> Unknown:
        about = Facts(Cause(what, site.span, is_quiet=what not in (DRAW, PROMPT, HASH)))
        if what == DRAW:
            self._steps.note_draw(frame, about)
        if name == "shuffle" and given and type(given[0]) is not Unknown:
            self._steps.spoil(given[0], about, only_order=True)
        if is_array(out):
            self._steps.spoil(out, about)
        shells = {id(example_of(it)) for it in given}
        return Unknown(replace(about, may_be=tuple(it for it in changeable(given) if id(it) not in shells)))

    def _unknown_among(self, dotted: str, given: list[Any], owners: tuple[Any, ...], site: Site) -> Any:
        name = dotted.rpartition(".")[2]
        if name in known.IN_ORDER or (name in ("sorted", "min", "max") and any(map(callable, given))):
            for items in filter(known.is_unordered, owners if name == "pop" else given):
                about = Facts(Cause(ORDER, site.span, SORT_IT), like=(copied := list(items)), may_be=(copied,))
                return Unknown(replace(about, lacks_only_order=name in ("list", "tuple")))
        spoiled, is_deep = self._steps.spoiled, name not in known.SHALLOW
        # NumPy would make an array of objects of a list that holds an unknown value.
        parts = [part for it in given if type(it) in (list, tuple) and dotted.startswith("numpy") for part in it]
        hidden = (
            derived(Unknown(spoiled[key])) for key in reachable(given * bool(spoiled and is_deep)) if key in spoiled
        )
        return next(chain((it for it in (*given, *parts) if type(it) is Unknown), hidden), None)

    def _call_unknown(self, callee: Unknown, site: Site, frame: FrameType, given: list[Any]) -> Unknown:
        cause, name = facts(callee).cause, syntax.last_name(site.node)
        cause = replace(cause, span=site.span) if cause.cure in known.NEVER_IMPORTED else cause
        if cause.cure and not cause.is_quiet:
            self.wanted[cause.cure] = cause
        files = tuple(it for it in given if isinstance(it, str | os.PathLike) and os.path.isfile(it))
        if files and not name.startswith(("read", "load", "open")):
            self._steps.files.note_stopped(Stopped(Act.WRITE, files), (), site.span)
        about = facts(derived(callee, *given))
        if not cause.is_quiet and not isinstance(site.node, ast.Name | ast.Attribute):
            self._steps.poison(site.node, frame, replace(about, cause=cause))
        return Unknown(replace(about, cause=cause if cause.cure else about.cause, may_be=changeable([callee, *given])))

    def _with_settings(self, kind: type, args: tuple[Any, ...], keywords: dict[str, Any], frame: FrameType) -> Any:
        with suppress(TypeError, ValueError):
            bound = inspect.signature(kind).bind(*args, **keywords)
            self.constructed.setdefault(kind, []).append(dict(bound.arguments))
            names = [name for name in self._settings.params if self._settings.applies(name, CONSTRUCTOR)]
            if names := [name for name in names if name in bound.signature.parameters]:
                bound.apply_defaults()
                bound.arguments |= {
                    name: self._given(name, CONSTRUCTOR, bound.arguments[name], frame) for name in names
                }
                return bound.args, bound.kwargs
        return args, keywords

    def _ask(self, callee: Any, site: Site, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """A question for trueodds is worked out only if the trial needs the answer."""
        if callee.__name__ in known.QUESTIONS and site.node not in self._steps.plan.allowed:
            return Unknown(Facts(Cause("another question", site.span, cure=site.node, is_quiet=True)))
        with self._as_written():
            return callee(*args, **keywords)

    def _watched(
        self, callee: Any, dotted: str, site: Site, frame: FrameType, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        guard, files, self.span = current_guard(), self._steps.files, site.span
        assert guard is not None
        # NumPy's functions are invisible to a profiler.
        may_hide = dotted in ("eval", "exec") or (
            "." in dotted and not known.is_imported_at_once(dotted.partition(".")[0])
        )
        state = _numpy_state() if may_hide else None
        try:
            is_plain = _runs_no_library(callee, (*args, *keywords.values()))
            result = callee(*args, **keywords) if is_plain else self.tripwire.call(callee, args, keywords)
        except (Stopped, Exception, SystemExit):
            if not guard.stopped:
                raise
        if not guard.stopped:
            return result if state is None or state == _numpy_state() else self._trip(DRAW)
        stopped = guard.stopped[0]
        about = Facts(causes.effect(stopped, site.span))
        if stopped.act in (Act.PROGRAM, Act.CONNECT):
            self._steps.doubt_handlers(frame, about)
        note_change = partial(files.note_stopped, stopped, [*args, *keywords.values(), *unbound(callee)[1]], site.span)
        if not (opens_to_read(stopped) and files.stale_since(stopped.paths[0])):
            result = stand_in(callee, args, keywords, stopped, unknown := Unknown(about), note_change)
            if result is not unknown:
                return result
        raise Skip(about)


def _runs_no_library(callee: Any, given: tuple[Any, ...]) -> bool:
    """Whether a call only runs the script's own code, which has its hooks. The tripwire would make that slow."""
    if is_own(callee):
        return is_own(callee.__init__) and callee.__new__ is object.__new__ and type(callee) is type
    is_own_loop = [type(it) is GeneratorType and not is_library(it.gi_code.co_filename) for it in given]
    return is_own_loop == [True] and any(callee is it for it in (list, set, dict, tuple, sum, any, all))


def _numpy_state() -> object:
    if (module := sys.modules.get("numpy.random")) is None:
        return None
    _, words, *position = module.get_state()
    return words.tobytes(), position
