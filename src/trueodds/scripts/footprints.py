"""What code that is not run may read, set and change.

It walks the code over the script's real objects. An expression stands for all the objects that it may give, and what
the code would make itself has one `_New` for each place that makes it.
"""

from __future__ import annotations

import ast
import builtins
import inspect
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from logging import Logger
from numbers import Number
from pathlib import PurePath
from types import CellType, FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple

from trueodds.errors import ModelError
from trueodds.fields import attributes
from trueodds.language.source import definition
from trueodds.no_effects import is_library
from trueodds.program.heap import SCALARS, contents
from trueodds.program.ideal import generator_types
from trueodds.program.library import is_array, is_user_code, unbound
from trueodds.scripts import known, syntax
from trueodds.scripts.unknown import DRAW, HASH, ORDER, Sink, Unknown, facts

#: Objects by their ids. Numbers and text, which cannot change, are left out.
Things = dict[int, Any]
_ITEM = "[]"
_BUILT_IN_SLOTS = (MemberDescriptorType, GetSetDescriptorType)
_UNCHANGING = (tuple, frozenset, Number, Enum, PurePath, Logger, ModuleType, FunctionType, MethodType, type, Sink)
_NOT_BY_THEMSELVES = ("__init__", "__new__", "__post_init__", "__call__", "__del__", "__init_subclass__")


#: In nodes walked and objects met. Each is about a microsecond.
_MOST_WORK = 5_000_000
_DEEPEST_ATTRIBUTE = 3


class TangledError(ModelError):
    """The code leads to too much, or too deep, to be walked."""

    def __init__(self) -> None:
        super().__init__(
            "The script's code is too involved to tell what its lines may change.",
            fix="Import the function in Python, and give it to `trueodds.odds`.",
        )


class Slot(NamedTuple):
    """A variable or an attribute. Its home is a namespace, a cell, an object, or None for the frame in hand."""

    home: Any
    name: Any

    def __hash__(self) -> int:
        return hash((id(self.home), self.name))

    def __eq__(self, other: Any) -> bool:
        return self.home is other.home and self.name == other.name

    @property
    def is_set(self) -> bool:
        return self._get(_ITEM) is not _ITEM

    @property
    def value(self) -> Any:
        return self._get(None)

    def _get(self, default: Any) -> Any:
        with suppress(ValueError):
            if isinstance(self.home, CellType):
                return self.home.cell_contents
            if isinstance(self.home, dict):
                return dict.get(self.home, self.name, default)
            if isinstance(self.home, list):
                return self.home[self.name]
            found = inspect.getattr_static(self.home, self.name, default)
            return getattr(self.home, self.name, default) if type(found) in _BUILT_IN_SLOTS else found
        return default

    def put(self, value: Any) -> None:
        if isinstance(self.home, CellType):
            self.home.cell_contents = value
        elif isinstance(self.home, dict | list):
            self.home[self.name] = value
        else:
            (type if isinstance(self.home, type) else object).__setattr__(self.home, self.name, value)


@dataclass
class Footprint:
    #: The variables, with their values.
    reads: dict[Slot, Any] = field(default_factory=dict)
    #: Variables and attributes, each with the objects that it may get.
    sets: dict[Slot, Things] = field(default_factory=dict)
    changes: Things = field(default_factory=dict)
    #: The ids of those among them that have more than their order changed.
    refills: set[int] = field(default_factory=set)
    called: set[ast.AST] = field(default_factory=set)
    #: What makes it differ from run to run, such as a draw or the clock.
    outside: set[str] = field(default_factory=set)
    generators: Things = field(default_factory=dict)
    unknowns: Things = field(default_factory=dict)
    #: The unknown values that are put to a test which they cannot object to, such as `is None`.
    probed: Things = field(default_factory=dict)
    result: Things = field(default_factory=dict)
    writes_files: bool = False

    @property
    def draws(self) -> bool:
        return DRAW in self.outside


@dataclass(eq=False)
class _Scope:
    namespace: dict[str, Any]
    own: Collection[str] = ()
    parent: _Scope | None = None
    cells: Mapping[str, CellType] = field(default_factory=dict)
    values: defaultdict[str, Things] = field(default_factory=lambda: defaultdict(dict))
    returned: Things = field(default_factory=dict)


@dataclass(eq=False)
class _New:
    #: The classes that it may be of.
    kinds: tuple[type, ...] = ()
    #: For a function, its code and where it is defined. For a method, its function or its name, and its object.
    code: Any = None
    home: Any = None


def footprint(
    code: Sequence[ast.stmt | ast.expr],
    namespace: dict[str, Any],
    variables: Mapping[str, Any] | None = None,
    ignoring: Collection[ast.AST] = (),
    most_work: int = _MOST_WORK,
) -> Footprint:
    """`variables` are those of the code's frame. What the functions in `ignoring` set and change is left out."""
    walker = _Walker(variables or {}, namespace, ignoring, most_work)
    size = -1
    while size != (size := walker.size()):
        walker.entered.clear()
        for node in code:
            try:
                walker.found.result |= walker.walk(node, walker.frame)
            except RecursionError:
                raise TangledError from None
    walker.found.result = real(walker.found.result)
    return walker.found


def footprint_of_calling(
    function: Any, arguments: Mapping[str, Any], ignoring: Collection[ast.AST] = (), most_work: int = _MOST_WORK
) -> Footprint:
    call = ast.parse(f"__function__({', '.join(f'{name}={name}' for name in arguments)})").body
    found = footprint(call, {}, {"__function__": function, **arguments}, ignoring, most_work)
    del found.reads[Slot(None, "__function__")]
    return found


def is_own(thing: Any) -> bool:
    """Whether it is a function or a class of the script's."""
    if type(thing) is FunctionType:
        return (
            is_user_code(thing)
            and not is_library(thing.__code__.co_filename)
            and thing.__code__.co_filename != "<string>"
        )
    return isinstance(thing, type) and is_user_code(thing)


def can_change(thing: Any) -> bool:
    return type(thing) not in SCALARS and not isinstance(thing, (*_UNCHANGING, *generator_types(), Unknown, _New))


def real(things: Things) -> Things:
    return {key: thing for key, thing in things.items() if type(thing) is not _New}


def _things(values: Iterable[Any]) -> Things:
    return {id(value): value for value in values if type(value) not in SCALARS}


def _all(groups: Iterable[Things]) -> Things:
    return {key: thing for group in groups for key, thing in group.items()}


class _Walker:
    def __init__(
        self, variables: Mapping[str, Any], namespace: dict[str, Any], ignoring: Collection[ast.AST], most_work: int
    ) -> None:
        self.found, self._work_left = Footprint(), most_work
        self.frame = _Scope(namespace, variables.keys())
        self.frame.values.update({name: _things([value]) for name, value in variables.items()})
        #: The calls that were followed in this round, with their results.
        self.entered: dict[object, Things] = {}
        self._variables, self._ignoring, self._is_ignored = variables, ignoring, False
        self._made: dict[object, _New] = {}
        #: What the code may put in each attribute or variable, or among the items, of an object.
        self._parts: defaultdict[tuple[int, str], Things] = defaultdict(dict)
        self._unseen: set[ast.AST] = set()

    def size(self, scope: _Scope | None = None) -> int:
        return sum(map(len, (*self._parts.values(), *(scope or self.frame).values.values())))

    def _new(self, key: object, items: Things | None = None, **facts: Any) -> Things:
        made = self._made.setdefault(key, _New(**facts))
        self._parts[id(made), _ITEM] |= items or {}
        return {id(made): made}

    def walk(self, node: ast.AST | None, scope: _Scope) -> Things:
        things = self._walk(node, scope) if node else {}
        self._work_left -= 10 + len(things)
        if self._work_left < 0:
            raise TangledError
        for thing in list(things.values()):
            if type(thing) is Unknown:
                self.found.unknowns[id(thing)] = thing
                things = things | _things(facts(thing).may_be)
            elif (id(thing), "used") not in self.entered:
                # Almost any use of an object may run its special methods.
                self.entered[id(thing), "used"] = {}
                for kind in [above for own in _kinds(thing) for above in own.__mro__ if is_own(above)]:
                    for name, member in vars(kind).items():
                        if (
                            name.startswith("__")
                            and name not in _NOT_BY_THEMSELVES
                            and is_own(member)
                            and not isinstance(member, type)
                        ):
                            self._parts[id(thing), _ITEM] |= self._enter(member, [{id(thing): thing}], {})
        return things

    def _walk(self, node: ast.AST, scope: _Scope) -> Things:
        match node:
            case ast.Name(name):
                return self._variable(name, scope)
            case ast.Attribute(ast.Call(ast.Name("super")), name):
                selves = next(iter(scope.values.values()), {})
                above = [base for thing in selves.values() for kind in _kinds(thing) for base in kind.__mro__[1:]]
                return _all(self._member(thing, kind, name) for thing in selves.values() for kind in above)
            case ast.Attribute(holder, name):
                return _all(self._attribute(thing, name, scope) for thing in self.walk(holder, scope).values())
            case ast.Subscript(holder, index):
                self.walk(index, scope)
                holders = self.walk(holder, scope)
                self._change({key: it for key, it in holders.items() if isinstance(it, defaultdict)})
                items = self._items(holders) | {key: it for key, it in holders.items() if is_array(it)}
                return items | self._new(node, items) if isinstance(index, ast.Slice) and items else items
            case ast.Call():
                return self._call_at(node, scope)
            case ast.FunctionDef() | ast.Lambda():
                made = self._new(node, code=node, home=scope)
                self._made[node].home = scope
                if isinstance(node, ast.FunctionDef):
                    self._assign(ast.Name(node.name), made, scope)
                return made
            case ast.Assign(targets, value):
                things = self.walk(value, scope)
                for target in targets:
                    self._assign(target, things, scope)
            case ast.AnnAssign(target, _, value) | ast.NamedExpr(target, value):
                self._assign(target, things := self.walk(value, scope), scope)
                return things
            case ast.AugAssign(target, _, value):
                self._change(old := self.walk(target, scope), self._items(self.walk(value, scope)))
                self._assign(target, old, scope)
            case ast.Delete(targets):
                for target in targets:
                    self._assign(target, {}, scope)
            case ast.Return(value) | ast.Yield(value) | ast.YieldFrom(value):
                things = self.walk(value, scope)
                scope.returned |= (
                    things if isinstance(node, ast.Return) else self._new(node, things | self._items(things))
                )
            case ast.For() | ast.While():
                self._loop(node, scope)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                inner = _Scope(scope.namespace, syntax.bound_names(it.target for it in node.generators), scope)
                for clause in node.generators:
                    self._assign(clause.target, self._in_order(self.walk(clause.iter, inner), node), inner)
                    _all(self.walk(test, inner) for test in clause.ifs)
                parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
                return self._container(node, _all(self.walk(part, inner) for part in parts))
            case ast.withitem(opened, target):
                things = self.walk(opened, scope)
                self._assign(target, things | self._items(things), scope)
            case ast.Starred(value):
                return self._in_order(self.walk(value, scope), node)
            case ast.ClassDef() | ast.Import() | ast.ImportFrom():
                for name in syntax.bound_names([node]):
                    self._assign(ast.Name(name), {}, scope)
            case _:
                return self._of_parts(node, scope)
        return {}

    def _of_parts(self, node: ast.AST, scope: _Scope) -> Things:
        inner = _all(self.walk(part, scope) for part in ast.iter_child_nodes(node))
        match node:
            case ast.Compare(ops=[ast.Is() | ast.IsNot()]) | ast.Match():
                self.found.probed |= {key: it for key, it in inner.items() if type(it) is Unknown}
                for name in syntax.bound_names(case.pattern for case in getattr(node, "cases", ())):
                    self._assign(ast.Name(name), inner | self._items(inner), scope)
            case ast.List() | ast.Tuple() | ast.Set() | ast.Dict():
                return self._container(node, inner)
            case ast.BinOp() if inner:
                return self._new(node, self._items(inner)) | {k: it for k, it in inner.items() if not can_change(it)}
            case ast.BoolOp() | ast.IfExp() | ast.keyword():
                return inner
        return {}

    def _container(self, node: ast.expr, items: Things) -> Things:
        is_set = isinstance(node, ast.Set | ast.SetComp) or syntax.last_name(node) in ("set", "frozenset")
        return self._new(node, items, kinds=(set,) if is_set and not syntax.holds_numbers(node) else ())

    def _loop(self, node: syntax.Loop, scope: _Scope) -> None:
        size = -1
        while size != (size := sum(map(len, scope.values.values()))):
            things = self.walk(node.iter if isinstance(node, ast.For) else node.test, scope)
            if isinstance(node, ast.For):
                self._assign(node.target, self._in_order(things, node), scope)
            _all(self.walk(line, scope) for line in (*node.body, *node.orelse))

    def _slot(self, name: str, scope: _Scope | None) -> Slot | _Scope:
        assert scope is not None
        if name in scope.own:
            return scope
        if name in scope.cells:
            return Slot(scope.cells[name], name)
        return self._slot(name, scope.parent) if scope.parent else Slot(scope.namespace, name)

    def _variable(self, name: str, scope: _Scope) -> Things:
        if isinstance(slot := self._slot(name, scope), _Scope):
            if slot is self.frame:
                self.found.reads[Slot(None, name)] = self._variables[name]
            return dict(slot.values[name])
        value = None
        if isinstance(slot.home, CellType):
            with suppress(ValueError):
                value = self.found.reads[slot] = slot.home.cell_contents
        elif name in slot.home or not hasattr(builtins, name):
            value = self.found.reads[slot] = slot.home.get(name)
        else:
            value = getattr(builtins, name)
        return _things([value]) | self._parts[id(slot.home), name]

    def _assign(self, target: ast.expr | None, things: Things, scope: _Scope) -> None:
        match target:
            case ast.Name(name):
                if isinstance(slot := self._slot(name, scope), _Scope):
                    slot.values[name] |= things
                if slot is self.frame or isinstance(slot, Slot):
                    self._set(slot.home if isinstance(slot, Slot) else None, name, things)
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._assign(part, self._items(things), scope)
            case ast.Starred(part):
                self._assign(part, self._new(target, things), scope)
            case ast.Attribute(holder, name):
                for thing in self.walk(holder, scope).values():
                    self._set(vars(thing) if isinstance(thing, ModuleType) else thing, name, things)
                    for kind in _kinds(thing):
                        if isinstance(member := inspect.getattr_static(kind, name, None), property):
                            self._call(member.fset, [{id(thing): thing}, things], {}, target, scope)
            case ast.Subscript(holder, index):
                self._change(self.walk(holder, scope), things | self.walk(index, scope))

    def _set(self, home: Any, name: str, things: Things) -> None:
        self._parts[id(home), name] |= things
        self._work_left -= len(things)
        if not self._is_ignored and type(home) not in (_New, Unknown):
            self.found.sets.setdefault(Slot(home, name), {}).update(real(things))

    def _change(self, things: Things, added: Things | None = None, *, only_order: bool = False) -> None:
        for key, thing in things.items():
            self._parts[key, _ITEM] |= added or {}
            if type(thing) is dict and "__builtins__" in thing:
                for name in [name for name, value in thing.items() if not callable(value) and name[:2] != "__"]:
                    if not isinstance(thing[name], ModuleType):
                        self._set(thing, name, {})
            elif can_change(thing) and not self._is_ignored:
                self.found.changes[key] = thing
                self.found.refills.update(() if only_order else [key])

    def _items(self, things: Things) -> Things:
        found: Things = {}
        for key, thing in things.items():
            if (key, "items") not in self.entered:
                is_plain = type(thing) not in (_New, Unknown)
                self.entered[key, "items"] = _things(
                    contents(thing) if is_plain else [thing] * (type(thing) is Unknown)
                )
                self._change({key: thing} if issubclass(type(thing), Iterator) else {})
            found |= self.entered[key, "items"] | self._parts[key, _ITEM]
        return found

    def _in_order(self, things: Things, node: ast.AST) -> Things:
        unordered = (set in it.kinds if type(it) is _New else known.is_unordered(it) for it in things.values())
        if node not in self._unseen and not isinstance(node, ast.SetComp) and any(unordered):
            self.found.outside.add(ORDER)
        return self._items(things)

    def _attribute(self, thing: Any, name: str, scope: _Scope) -> Things:
        if isinstance(thing, ModuleType):
            is_script = is_user_code(thing)
            return self._variable(name, _Scope(vars(thing))) if is_script else _things([getattr(thing, name, None)])
        found = self._parts[id(thing), name] | self._parts[id(thing), "*"]
        if name == "__dict__":
            return {id(thing): thing}
        kinds = [kind for kind in _kinds(thing) if is_own(kind)]
        if type(thing) is Unknown and not facts(thing).cause.is_quiet:
            # It may be an object of any of the script's classes.
            kinds = [kind for kind in scope.namespace.values() if isinstance(kind, type) and is_own(kind)]
        elif isinstance(thing, type):
            return found | self._member(None, thing, name)
        elif type(thing) not in (_New, Unknown):
            found |= _things([attributes(thing).get(name)])
        found |= _all(self._member(thing, kind, name) for kind in kinds)
        if type(thing) is Unknown:
            return found | {id(thing): thing}
        if not found or not kinds:
            found |= self._unseen_attribute(thing, name)
        return found

    def _unseen_attribute(self, thing: Any, name: str) -> Things:
        """`it.next.next` counts as `it.next`, or a loop would make new ones for ever."""
        link, depth = thing, 1
        while type(link) is _New and isinstance(link.code, str):
            if link.code == name or depth == _DEEPEST_ATTRIBUTE:
                return {id(link): link}
            link, depth = link.home, depth + 1
        return self._new((id(thing), name), self._items({id(thing): thing}), code=name, home=thing)

    def _member(self, thing: Any, kind: type, name: str) -> Things:
        member: Any = inspect.getattr_static(kind, name, None)
        if isinstance(member, property):
            return self._enter(member.fget, [_things([thing])], {}) if is_own(member.fget) else {}
        if isinstance(member, staticmethod):
            return _things([member.__func__])
        if isinstance(member, classmethod):
            thing, member = kind, member.__func__
        elif inspect.ismemberdescriptor(member) or type(member).__name__ == "_tuplegetter":
            return self._parts[id(thing), _ITEM] if type(thing) is _New else _things([getattr(thing, name, None)])
        if thing is not None and (type(member) is FunctionType or hasattr(member, "cache_info")):
            return self._new((id(thing), id(member)), code=member, home=thing)
        return {} if inspect.ismethoddescriptor(member) else _things([member])

    def _call_at(self, node: ast.Call, scope: _Scope) -> Things:
        if syntax.last_name(node) in known.ORDERLESS and not node.keywords:
            self._unseen.update(node.args)
        args = [self.walk(arg, scope) for arg in node.args]
        keywords = {word.arg or "": self.walk(word, scope) for word in node.keywords}
        keywords[""] = self._items(keywords.get("", {})) | _all(
            things for things, arg in zip(args, node.args, strict=True) if isinstance(arg, ast.Starred)
        )
        return _all(self._call(it, args, keywords, node, scope) for it in self.walk(node.func, scope).values())

    def _call(self, callee: Any, args: list[Things], words: dict[str, Things], at: ast.expr, scope: _Scope) -> Things:
        if type(callee) is Unknown:
            cause = facts(callee).cause
            if cause.cure in known.TIMING:
                self._run_text(at, scope)
            if cause.cure and not cause.is_quiet and cause.cure not in known.NEVER_IMPORTED:
                self._change(given := _all([*args, *words.values()]))
                self._change(self._items(given))
            self._change({} if cause.is_quiet or syntax.last_name(at) in known.READING else _shells(callee))
            return self._library(f"?.{syntax.last_name(at)}", None, args, words, at, scope) | {id(callee): callee}
        if type(callee) is _New and isinstance(callee.code, str):
            owner = "random" if issubclass((*_kinds(callee.home), object)[0], generator_types()) else "?"
            return self._library(f"{owner}.{callee.code}", callee.home, args, words, at, scope)
        if type(callee) is _New and callee.code is not None:
            if isinstance(callee.code, ast.AST):
                return self._enter(callee, args, words)
            return self._call(callee.code, [_things([callee.home]), *args], words, at, scope)
        if type(callee) is partial:
            words = words | {name: _things([value]) for name, value in callee.keywords.items()}
            return self._call(callee.func, [*(_things([it]) for it in callee.args), *args], words, at, scope)
        if type(callee) is MethodType and is_own(callee.__func__):
            return self._enter(callee.__func__, [_things([callee.__self__]), *args], words)
        if is_own(callee):
            return (
                self._construct(callee, args, words, at, scope)
                if isinstance(callee, type)
                else self._enter(callee, args, words)
            )
        if hooks := _all(self._member(callee, kind, "__call__") for kind in _kinds(callee) if is_own(kind)):
            return _all(self._call(hook, args, words, at, scope) for hook in hooks.values())
        if type(callee) is _New or not callable(callee):
            return self._call_back(self._parts[id(callee), _ITEM], _all(args), at, scope)
        if is_own(inner := inspect.unwrap(callee)):
            return self._enter(inner, args, words)
        return self._library(known.name_of(callee), next(iter(unbound(callee)[1]), None), args, words, at, scope)

    def _construct(
        self, kind: type, args: list[Things], words: dict[str, Things], at: ast.expr, scope: _Scope
    ) -> Things:
        made = self._new((at, kind), kinds=(kind,))
        if not is_own(kind.__init__):  # type: ignore[misc]
            self._parts[next(iter(made)), "*"] |= (given := _all([*args, *words.values()]))
            self._change(made, given)
            factories = (it.default_factory for it in getattr(kind, "__dataclass_fields__", {}).values())
            self._call_back(_things(factories), {}, at, scope)
        for name in ("__init__", "__post_init__"):
            if is_own(opener := getattr(kind, name, None)):
                self._enter(opener, [made, *args], words)
        return made

    def _enter(self, function: Any, args: list[Things], words: dict[str, Things]) -> Things:
        key = id(function), *map(frozenset, (*args, *words.values())), self._is_ignored
        if key in self.entered:
            return self.entered[key]
        if type(function) is _New:
            node, scope = function.code, _Scope(function.home.namespace, parent=function.home)
            defaults = {name: self.walk(it, function.home) for name, it in syntax.defaults(node).items()}
        else:
            try:
                node = definition(function)
            except ModelError:
                return {}
            cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
            scope = _Scope(function.__globals__, cells=cells)
            given = inspect.signature(function, follow_wrapped=False).parameters
            defaults = {name: _things([it.default]) for name, it in given.items() if it.default is not it.empty}
        self.entered[key], scope.own = scope.returned, syntax.local_names(node)
        self.found.called.add(node)
        passed = defaults | dict(zip(syntax.parameters(node), args, strict=False)) | words
        scope.values.update({name: passed.get(name, {}) | words.get("", {}) for name in syntax.parameters(node)})
        for starred in filter(None, (node.args.vararg, node.args.kwarg)):
            scope.values[starred.arg] = self._new(starred, _all([*args, *words.values()]))
        was_ignored, self._is_ignored = self._is_ignored, self._is_ignored or node in self._ignoring
        for line in syntax.body_of(node):
            match line:
                # After `deck = deck.copy()` the argument is out of reach.
                case ast.Assign([ast.Name(name)], value) if name in scope.own:
                    scope.values[name] = self.walk(value, scope)
                case _:
                    self.walk(line, scope)
        self._is_ignored = was_ignored
        return scope.returned

    def _library(
        self, dotted: str, owner: Any, args: list[Things], words: dict[str, Things], at: ast.expr, scope: _Scope
    ) -> Things:
        name, owners = dotted.rpartition(".")[2], _things([owner])
        given, first = _all([*args, *words.values()]), _all(args[:1])
        if what := known.outside(dotted) or (HASH if dotted in ("hash", "id") and scope is self.frame else None):
            self.found.outside.add(what)
            self.found.generators |= real(owners)
        mode = "".join(str(it.value) for it in getattr(at, "args", ())[1:] if isinstance(it, ast.Constant))
        self.found.writes_files |= bool(known.WRITING.fullmatch(dotted) or (name == "open" and set(mode) & set("wax")))
        if dotted in ("isinstance", "type"):
            self.found.probed |= {key: it for key, it in first.items() if type(it) is Unknown}
        if dotted in ("exec", "eval"):
            self._run_text(at, scope)
        if dotted == "globals" or name in known.GENERATORS:
            return _things([scope.namespace]) if dotted == "globals" else self._new(at, kinds=generator_types()[:1])
        if (
            dotted == "setattr"
            and isinstance(at, ast.Call)
            and at.args[2:]
            and isinstance(text := at.args[1], ast.Constant)
        ):
            self._assign(ast.Attribute(at.args[0], str(text.value)), given, scope)
        elif name in known.CHANGING:
            self._change(first, _all(args[1:]), only_order=name == "shuffle")
        elif name not in known.READING and not what:
            self._change(owners, given | self._items(given))
        self._change(words.get("out", {}))
        items = self._items(owners) | (self._in_order(given, at) if name in known.IN_ORDER else self._items(given))
        if dotted.startswith(("trueodds.", "pytest.", "_pytest.")) or name in known.SCALAR:
            return {}
        if name not in known.KEEPING:
            items |= self._call_back(given, items | self._items(items), at, scope)
        if name == "deepcopy":
            kinds = tuple({kind for it in (given | items | self._items(items)).values() for kind in _kinds(it)})
            made = self._new(at, kinds=kinds)
            self._parts[next(iter(made)), "*"] |= made
            return self._new(at, made)
        if name in known.PICKING:
            return (
                items
                | _all(args[name not in ("max", "min") or not args[1:] :])
                | {k: it for k, it in (given | owners).items() if is_array(it)}
            )
        # The pairs that `zip` and `items` give are the result itself again.
        return self._new(at, self._container(at, items | (given if name in known.KEEPING else {})))

    def _call_back(self, callees: Things, given: Things, at: ast.expr, scope: _Scope) -> Things:
        found: Things = {}
        for key, callee in list(callees.items()):
            is_code = (
                callee.code is not None if type(callee) is _New else callable(callee) and type(callee) is not Unknown
            )
            if is_code and (key, at) not in self.entered:
                self.entered[key, at] = {}
                found |= self._call(callee, [], {"": given}, at, scope)
        return found

    def _run_text(self, at: ast.expr, scope: _Scope) -> None:
        """Code that is given as text may call each function that it names, and set each variable."""
        parts = [
            it.value if isinstance(it, ast.Constant) else scope.namespace.get(syntax.last_name(it))
            for it in ast.walk(at)
        ]
        text = "\n".join(part for part in parts if type(part) is str)
        is_shared = "timeit" not in ast.unparse(at) or "global " in text or "__main__." in text
        for name in set(re.findall(r"\w+", text)) & scope.namespace.keys():
            self._call_back(self._variable(name, _Scope(scope.namespace)), {}, at, scope)
            if is_shared and re.search(rf"\b{name}\s*[-+*/]?=(?!=)", text):
                self._set(scope.namespace, name, {})


def _kinds(thing: Any) -> tuple[type, ...]:
    return thing.kinds if type(thing) is _New else (type(thing),)


def _shells(unknown: Unknown) -> Things:
    """The containers that it may be. An object of the script's is changed only as its own methods say."""
    return _things(thing for thing in facts(unknown).may_be if not is_own(type(thing)))
