"""The hooks for statements, loops and calls. A statement that needs an unknown value is stepped over, and all that it
could have set or changed becomes unknown too.
"""

from __future__ import annotations

import ast
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from itertools import repeat
from types import CellType, FrameType
from typing import Any, NoReturn

from trueodds.errors import ModelError, Span
from trueodds.language.source import register
from trueodds.no_effects import Stopped, is_library, no_effects
from trueodds.program.library import is_array
from trueodds.scripts import syntax
from trueodds.scripts.effects.files import Files
from trueodds.scripts.footprints import OPENING, Footprint, footprint
from trueodds.scripts.running import causes
from trueodds.scripts.running.instrumenting import Instrumented, Site
from trueodds.scripts.running.plan import Activity, Plan, Scene, Stop, frozen
from trueodds.scripts.slots import Slot, can_change, changeable
from trueodds.scripts.unknown import DRAW, Cause, Facts, Skip, Total, Unknown, derived, facts

#: A loop or function gets this many passes or calls, unless the trial needs what it makes.
_ALLOWANCE = 5_000


class Ended(BaseException):
    """The run is over. Every hook raises it again, so that no handler of the script's gets far."""


class Steps:
    def __init__(self, code: Instrumented, plan: Plan) -> None:
        self.plan, self.sites, self.files = plan, code.sites, Files()
        self.root = Activity(None)
        #: The calls of the watched functions, each with the variables that it reads.
        self.uses: list[Activity] = []
        self.watched_reads: list[Slot] = []
        self.menus: dict[Site, None] = {}
        self.functions: list[tuple[Any, Site]] = []
        #: The cell of each variable that a nested function shares, by the function that owns it.
        self.cells: dict[tuple[Site | None, str], CellType] = {}
        #: The objects whose contents are unknown, by id.
        self.spoiled: dict[int, Facts] = {}
        #: The outermost statements that were begun, and those that were stepped over.
        self.begun: set[ast.AST] = set()
        self.skipped: set[ast.AST] = set()
        self.callers: dict[object, Site] = {}
        #: Why statements that would have drawn have failed.
        self.crashes: list[Cause] = []
        self.scene: Scene | None = None
        self.end: BaseException | None = None
        self.before_ending: Callable[[], object] = lambda: None
        self._open = [self.root]
        self._latest: dict[ast.AST, Activity] = {}
        self._guesses: dict[tuple[FrameType, Site], Facts] = {}
        self._ways = code.ways
        self._counts: Counter[object] = Counter()
        self.tape: Any = plan.tape and plan.tape(self)

    def finish(self, reason: BaseException) -> NoReturn:
        if self.end is None:
            self.before_ending()
            self.end = reason
        raise Ended

    def _arrive(self, stop: Stop, frame: FrameType, item: Any = None) -> None:
        if stop == self.plan.stop:
            self.scene = Scene(
                frame.f_globals, _variables(frame), self._active(frame), item, _variables(frame.f_back or frame)
            )
        if self.scene or self.end:
            self.finish(Ended())

    def _count(self, key: object) -> int:
        self._counts[key] += 1
        return self._counts[key]

    def _active(self, frame: FrameType | None) -> list[Activity]:
        frames: set[FrameType | None] = {None}
        while frame:
            frames.add(frame)
            frame = frame.f_back
        return [activity for activity in self._open if activity.frame in frames]

    def _own(self, frame: FrameType) -> list[Activity]:
        """The call that runs in a frame, and its loops."""
        return [activity for activity in self._open if activity.frame is frame]

    def _spend(self, site: Site, frame: FrameType) -> None:
        if self._count(site.node) > _ALLOWANCE and site.node not in self.plan.allowed:
            about = Facts(Cause("a long computation", site.span, cure=site.node))
            for loop in self._active(frame):
                loop.doubt = loop.doubt or (about if loop.is_loop else None)
            raise Skip(about)

    def at(self, place: int) -> None:
        site, frame = self.sites[place], sys._getframe(1)
        self._arrive(stop := Stop("statement", site, self._count(site)), frame)
        self.begun.add(site.node)
        for call in self._own(frame)[:1] if site.functions else [self.root] * (site.source is self.plan.settings.main):
            call.at = stop

    def note_draw(self, frame: FrameType, about: Facts) -> None:
        chain = self._active(frame)
        for activity, inner in zip(chain, [*chain[1:], None], strict=True):
            if activity.is_loop and not activity.drew:
                self._note_view(activity, chain)
            activity.around = chain[: chain.index(activity)]
            activity.draws |= {activity.at: None} if activity.at else {}
            activity.doubt = activity.doubt or (about if activity.is_loop else None)
            activity.draws_itself |= inner is None
            activity.children |= {inner: None} if inner else {}

    def _note_view(self, loop: Activity, chain: list[Activity]) -> None:
        assert loop.frame is not None
        node = loop.node
        code = node.body if isinstance(node, syntax.Loop) else [node.elt] if hasattr(node, "elt") else [node]
        found = self.footprint(code, loop.frame)
        own = syntax.bound_names(it.target for it in getattr(node, "generators", [node]) if hasattr(it, "target"))
        unseen = {*found.changes, *self.spoiled, *(id(facts(it).like) for it in found.unknowns.values())}
        reads = {slot.name: value for slot, value in found.reads.items() if slot not in found.sets}
        given = [it for it in self.plan.settings.params if loop.site and self.plan.settings.is_given_at(it, loop.site)]
        loop.view = {name: frozen(value, unseen) for name, value in reads.items() if name not in (*own, *given)}
        _tell(chain[: chain.index(loop)], loop)

    def passes(self, place: int, items: Any = repeat(None)) -> Iterator[Any]:  # noqa: B008
        site = self.sites[place]
        return self._passes(Activity(site, self._count((site, "loop")), sys._getframe(1), items=items), site, items)

    def _passes(self, loop: Activity, site: Site, items: Any) -> Iterator[Any]:
        assert loop.frame is not None
        if type(items) is Unknown:
            loop.doubt, target = facts(items), getattr(site.node, "generators", [site.node])[0]
            parts = getattr(getattr(target, "target", None), "elts", None)
            items = [[derived(items) for _ in parts] if parts else derived(items)]
        elif isinstance(items, Sized):
            loop.uses.count = len(items)
        self._open.append(loop)
        self._latest[site.node] = loop
        try:
            for item in items:
                if not loop.passes:
                    self._arrive(loop.start, loop.frame, item)
                elif self.end or (loop.doubt and not _is_sweeping(loop, self.plan.most_settings)):
                    break
                self._spend(site, loop.frame)
                loop.passes = [*loop.passes[-self.plan.most_settings :], []] if loop.drew else [[]]
                yield item
            if not loop.passes:
                self._arrive(loop.start, loop.frame)
            if loop.doubt and not loop.drew and self.footprint([site.node], loop.frame).draws:
                # Its draws lie on a way that the pass did not take, as where a shoe is shuffled once it is low.
                self.note_draw(loop.frame, loop.doubt)
            if loop.doubt:
                raise Skip(loop.doubt)
        finally:
            self._open.remove(loop)

    def called(self, place: int) -> None:
        site, frame = self.sites[place], sys._getframe(1)
        outer = [call for call in self._open if call.site is site and (call.drew or call.doubt)]
        call = Activity(site, self._count((site, "call")), frame, arguments=dict(frame.f_locals))
        call.caller = self.callers.get((frame.f_back, frame.f_code))
        self._open.append(call)
        self._arrive(call.start, frame)
        self._spend(site, frame)
        if site.node in self.plan.watched:
            self.watched_reads = self.watched_reads or [
                it for it in self.footprint(site.node.body, frame).reads if it.home
            ]
            self._note_use(call)
            _tell(self._active(frame), call)
        if site.node in self.plan.watched or outer:
            about = Facts(Cause(DRAW, site.span))
            self.note_draw(frame, about)
            raise Skip(about)

    def watched_view(self) -> dict[str, Any]:
        return {slot.name: frozen(slot.value, self.spoiled) for slot in self.watched_reads}

    def _note_use(self, call: Activity) -> None:
        passed = {f"({name})": frozen(value, self.spoiled) for name, value in call.arguments.items()}
        call.view = self.watched_view() | passed
        self.uses.append(call)

    def returning(self, place: int) -> None:
        frame = sys._getframe(1)
        for call in self._own(frame):
            if not call.is_loop:
                self._open.remove(call)
                if call.doubt and not self.end:
                    raise Skip(call.doubt)
                if call.drew and _is_callback(frame) and frame.f_code.co_name not in OPENING and not self.end:
                    raise Skip(Facts(Cause(DRAW, self.sites[place].span)))

    def defined(self, place: int) -> Callable[[Any], Any]:
        site = self.sites[place]

        def note(function: Any) -> Any:
            register(function, site.node)
            self.functions.append((function, site))
            for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
                self.cells[site.owner(name), name] = cell
            return _quietly(function) if function.__name__ == "__del__" else function

        return note

    def guess(self, place: int, head: int) -> bool:
        """Which way to go where a test is unknown: towards the draws, since that is where a trial can be."""
        site, frame = self.sites[place], sys._getframe(1)
        about, node = self._caught(site, frame), site.node
        self._guesses[frame, self.sites[head]] = about
        self._doubt_after(site, frame, about)
        if isinstance(node, ast.While):
            loop = self._latest[node]
            loop.items = Unknown(about) if loop.doubt is None and len(loop.passes) == 1 else loop.items
            loop.doubt = loop.doubt or about
            return True
        if (key := (site, *self.plan.watched)) not in self._ways:
            self._ways[key] = [self._may_play(self.footprint(block, frame)) for block in (node.body, node.orelse)]
        first, second = self._ways[key]
        if first and second and about.cause.what != DRAW and not any(it.is_loop and it.drew for it in self._open):
            self.menus[site] = None
            return self.plan.choices.get(site, True)
        return first if first != second else not syntax.ways_out(node.body)

    def _may_play(self, found: Footprint) -> bool:
        return found.draws or not found.called.isdisjoint(self.plan.watched)

    def _doubt_after(self, site: Site, frame: FrameType, about: Facts) -> None:
        """Whether the code after a statement is run may depend on what that would have done."""
        ways = syntax.ways_out([site.node])
        for activity in self._own(frame):
            is_left = bool(ways) if activity.is_loop else bool(ways & {ast.Return, ast.Raise, ast.Yield})
            if activity.site is not site and (is_left or isinstance(activity.node, ast.While)):
                activity.doubt = activity.doubt or about

    def doubt_handlers(self, frame: FrameType | None, about: Facts) -> None:
        """A call that is not made may have failed, and a handler may then have set other values."""
        while frame:
            for site in causes.tries_around(frame, self.sites):
                self._guesses[frame, site] = about
            frame = frame.f_back

    def choose(self, test: Any, place: int) -> Any:
        """Of `a if test else b`. An unknown test leads towards a division, which may be the average."""
        if type(test) is not Unknown:
            return test
        self._guesses[sys._getframe(1), (site := self.sites[place])] = facts(test)
        return not any(isinstance(it, ast.Div) for it in ast.walk(site.node.orelse))

    def settle(self, place: int, value: Any = None) -> Any:
        """What has gone by a guess is stepped over after all."""
        site = self.sites[place]
        loop = self._latest.get(site.node)
        if about := self._guesses.pop((sys._getframe(1), site), None) or (loop and loop.doubt):
            raise Skip(about)
        return value

    def skip(self, place: int) -> list[Unknown]:
        """Steps over a statement, and gives the values of the variables that it sets."""
        site, frame = self.sites[place], sys._getframe(1)
        about = self._caught(site, frame)
        self._guesses.pop((frame, site), None)
        self.skipped.add(site.node)
        before = {**frame.f_globals, **_variables(frame)} if isinstance(site.node, syntax.Loop) else {}
        found, about = self.poison(site.node, frame, about)
        if found.sets or found.changes or syntax.ways_out([site.node]):
            self._doubt_after(site, frame, about)
            for loop in self._own(frame):
                loop.doubt = loop.doubt or (about if loop.is_loop else None)
        if isinstance(site.node, syntax.Loop) and self.uses and not found.called.isdisjoint(self.plan.watched):
            self._note_use(replace(self.uses[-1], frame=None, caller=site))
        things = {slot.name: things for slot, things in found.sets.items() if slot.home in (None, frame.f_globals)}
        return [_named(about, name, things.get(name, {}), before.get(name)) for name in syntax.bound_names([site.node])]

    def skip_result(self, place: int) -> Unknown:
        """Steps over a `return`, or the rest of a function."""
        site, frame = self.sites[place], sys._getframe(1)
        about, node = self._caught(site, frame), site.node
        is_function = isinstance(node, ast.FunctionDef)
        if node in self.plan.watched:
            return Unknown(about)
        found, about = self.poison(ast.Module(node.body, []) if is_function else node, frame, about)
        for slot in found.sets:
            if slot.home is None and slot.name in frame.f_code.co_freevars:
                self.cells[site.owner(slot.name), slot.name].cell_contents = _named(about, slot.name, {})
        function = node if is_function else site.functions[0].node
        if not is_function and (function.name.startswith("__") or syntax.yields(function)):
            self._own(frame)[0].doubt = about
        elif function.name.startswith("__") or syntax.yields(function) or (is_function and _is_callback(frame)):
            raise Skip(about)
        return Unknown(replace(about, like=None, lacks_only_order=False, may_be=changeable(found.result.values())))

    def footprint(self, code: Sequence[Any], frame: FrameType) -> Footprint:
        unset = () if frame.f_locals is frame.f_globals else frame.f_code.co_varnames + frame.f_code.co_cellvars
        return footprint(code, frame.f_globals, dict.fromkeys(unset) | _variables(frame), self.plan.watched)

    def poison(self, node: Any, frame: FrameType, about: Facts) -> tuple[Footprint, Facts]:
        """Makes unknown all that the code may set or change, apart from the frame's own variables."""
        found = self.footprint([node], frame)
        if self.tape:
            self.tape.note_skipped(node, found)
        for part in (node, *getattr(node, "args", ())):
            if (loop := self._latest.get(part)) and loop.drew and loop.frame is frame:
                about = replace(about, totals=(Total(loop.uses, ""),))
        if found.draws and about.cause.what != DRAW and not any(syntax.blocks(node)) and not about.totals:
            self.note_draw(frame, about)
        if found.writes_files and isinstance(node, ast.If | ast.Module):
            self.files.doubt_all(Span(frame.f_code.co_filename, getattr(node, "lineno", frame.f_lineno)))
        for slot, things in found.sets.items():
            if slot.home is not None:
                with suppress(AttributeError, TypeError):
                    slot.put(_named(about, slot.name, things, slot.value))
        for key, thing in found.changes.items():
            self.spoil(thing, about, only_order=key not in found.refills)
        return found, about

    def spoil(self, thing: Any, about: Facts, *, only_order: bool = False) -> None:
        only_order &= id(thing) not in self.spoiled or self.spoiled[id(thing)].lacks_only_order
        self.spoiled[id(thing)] = replace(about, like=thing, lacks_only_order=only_order, may_be=changeable([thing]))
        if is_array(thing) and thing.base is not None:
            self.spoil(thing.base, about)

    def as_it_stands(self, unknown: Unknown) -> Unknown:
        """A shuffled list has known items only until it is changed, under whatever name."""
        about = facts(unknown)
        now = self.spoiled.get(id(about.like)) if about.lacks_only_order else None
        return unknown if now is None or now.lacks_only_order else Unknown(replace(now, name=about.name))

    def _caught(self, site: Site, frame: FrameType) -> Facts:
        error = sys.exception()
        assert error is not None
        if isinstance(error, GeneratorExit):
            raise error
        if self.end or isinstance(error, KeyboardInterrupt | MemoryError):
            self.finish(error)
        if isinstance(error, Skip):
            return error.facts
        if isinstance(error, Stopped):
            return Facts(causes.effect(error, site.span))
        if isinstance(error, SystemExit) and self.root.drew and not self._guesses:
            self.finish(Ended())
        if isinstance(error, SystemExit) or (
            isinstance(error, Exception) and not causes.may_be_handled(frame, self.sites)
        ):
            cause = causes.failure(error, site)
            if isinstance(error, Exception) and not self._guesses and self.footprint([site.node], frame).draws:
                self.crashes.append(cause)
            return Facts(cause)
        raise error


def _named(about: Facts, name: str, things: dict[int, Any], before: Any = None) -> Unknown:
    totals = tuple(Total(uses, own or name) for uses, own in about.totals)
    like = facts(before).like if type(before) is Unknown else before
    may_be = changeable([*things.values(), before])
    like = about.like if like is None and not can_change(about.like) else like
    return Unknown(Facts(about.cause, name, like, may_be=may_be, totals=totals))


def _variables(frame: FrameType) -> dict[str, Any]:
    return {} if frame.f_locals is frame.f_globals or is_library(frame.f_code.co_filename) else dict(frame.f_locals)


def _tell(outer: list[Activity], inner: Activity) -> None:
    for loop in outer:
        if loop.passes:
            loop.passes[-1].append(inner.view)


def _is_sweeping(loop: Activity, most: int) -> bool:
    """Whether the next pass may run the loops within it under another setting."""
    is_new = bool(loop.passes[-1]) and loop.passes[-2:-1] != loop.passes[-1:]
    loop.is_cut_short = is_new and len(loop.passes) >= most
    return is_new and not loop.is_cut_short


def _is_callback(frame: FrameType) -> bool:
    """A library could go on calling it for a long time."""
    return frame.f_back is not None and is_library(frame.f_back.f_code.co_filename)


def _quietly(finalizer: Callable[[Any], None]) -> Callable[[Any], None]:
    """A `__del__` that ends at its first effect, whenever and wherever it comes to run."""

    @wraps(finalizer)
    def finalize(self: Any) -> None:
        with suppress(ModelError, Skip, Ended), no_effects():
            finalizer(self)

    return finalize
