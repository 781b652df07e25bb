"""What code that is not run may read, set and change: a points-to analysis over the script's real objects.

One table has what each variable, attribute and container may hold. The code, and each function that it may call, is
walked again until the table stops growing. That must come, since all that one place makes counts as one object. No walk
goes into a call, so a deep or recursive program takes no stack.
"""

from __future__ import annotations

import ast
import builtins
import inspect
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import ior
from types import CellType, MethodType, ModuleType
from typing import Any

from trueodds.errors import ModelError
from trueodds.fields import attributes
from trueodds.language.source import definition
from trueodds.program.heap import SCALARS, contents, reachable
from trueodds.program.ideal import generator_types
from trueodds.program.library import is_array, is_user_code, unbound
from trueodds.scripts import known, syntax
from trueodds.scripts.slots import CONTENTS, Slot, Things, can_change, is_own
from trueodds.scripts.unknown import DRAW, HASH, ORDER, Unknown, facts

#: The table's names for any attribute of an object, and for what a function gives.
_ANY, _RESULT = "*", "return"
#: A call's arguments, by position and by name. Those that could be for any parameter are under `_ANY`.
_Arguments = Mapping[int | str, Things]
_CONTAINERS = (tuple, list, dict, set, frozenset, range, deque, defaultdict, Counter)
OPENING = ("__init__", "__post_init__")
_NOT_BY_THEMSELVES = (*OPENING, "__new__", "__call__", "__del__", "__init_subclass__")


@dataclass
class Footprint:
    #: The variables, with their values.
    reads: dict[Slot, Any] = field(default_factory=dict)
    #: Variables and attributes, each with the objects that it may get.
    sets: dict[Slot, Things] = field(default_factory=dict)
    changes: Things = field(default_factory=dict)
    #: The ids of those among them that have more than their order changed.
    refills: set[int] = field(default_factory=set)
    called: set[Any] = field(default_factory=set)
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
class _Made:
    """All the objects that one place makes, or else a member of an `owner`: a function, or the name of a library's."""

    kinds: tuple[type, ...] = ()
    member: Any = None
    owner: Any = None


@dataclass(eq=False)
class _Scope:
    """Of the code itself or of a function. It also stands for the function, if the code defines that."""

    namespace: dict[str, Any]
    own: Collection[str] = ()
    parent: _Scope | None = None
    node: Any = None
    cells: Mapping[str, CellType] = field(default_factory=dict)
    is_ignored: bool = False


def footprint(
    code: Sequence[ast.stmt | ast.expr],
    namespace: dict[str, Any],
    variables: Mapping[str, Any] | None = None,
    ignoring: Collection[ast.AST] = (),
) -> Footprint:
    """`variables` are those of the code's frame. What the functions in `ignoring` set and change is left out."""
    return _Analysis(namespace, variables or {}, ignoring).of(code)


def footprint_of_calling(function: Any, arguments: Mapping[str, Any]) -> Footprint:
    call = ast.parse(f"__function__({', '.join(f'{name}={name}' for name in arguments)})").body
    found = footprint(call, {}, {"__function__": function, **arguments})
    del found.reads[Slot(None, "__function__")]
    return found


def _things(values: Iterable[Any]) -> Things:
    return {id(value): value for value in values if type(value) not in SCALARS}


def _all(groups: Iterable[Things]) -> Things:
    return reduce(ior, groups, {})


def _real(things: Things) -> Things:
    return {key: thing for key, thing in things.items() if type(thing) not in (_Made, _Scope)}


def _kinds(thing: Any) -> tuple[type, ...]:
    return thing.kinds if type(thing) is _Made else (type(thing),)


def _after(first: Iterable[Any], given: _Arguments) -> _Arguments:
    before: dict[int | str, Things] = {at: _things([it]) for at, it in enumerate(first)}
    return before | {at + len(before) if isinstance(at, int) else at: things for at, things in given.items()}


class _Analysis:
    def __init__(self, namespace: dict[str, Any], variables: Mapping[str, Any], ignoring: Collection[ast.AST]) -> None:
        self._found, self._variables, self._ignoring = Footprint(), variables, ignoring
        self._frame = self._scope = _Scope(namespace, variables.keys())
        self._table: defaultdict[tuple[int, str], Things] = defaultdict(dict)
        self._called: list[_Scope] = []
        self._memo: dict[object, Any] = {}
        self._unordered: set[ast.AST] = set()
        #: The holders are kept too, so that no other object gets the id of one.
        self._gathered: dict[object, tuple[Things, Things]] = {}
        self._has_grown = True

    def of(self, code: Sequence[ast.AST]) -> Footprint:
        while self._has_grown:
            self._has_grown, self._scope, self._gathered = False, self._frame, {}
            self._found.result = _real(_all(map(self._walk, code)))
            # The list grows as calls are met.
            for self._scope in self._called:  # noqa: B020
                for line in syntax.body_of(self._scope.node):
                    self._walk_outermost(line)
        return self._found

    def _once(self, key: object, make: Callable[[], Any]) -> Any:
        if key not in self._memo:
            self._memo[key] = make()
        return self._memo[key]

    def _add(self, home: Any, name: str, things: Things) -> None:
        held = self._table[id(home), name]
        self._has_grown |= not things.keys() <= held.keys()
        held |= things

    def _new(self, key: object, items: Things, **details: Any) -> Things:
        self._add(made := self._once(key, partial(_Made, **details)), CONTENTS, items)
        return {id(made): made}

    def _within(self, node: ast.AST, own: Collection[str]) -> _Scope:
        outer, is_ignored = self._scope, self._scope.is_ignored or node in self._ignoring
        inner = node if isinstance(node, syntax.Function) else outer.node
        return self._once((node, outer), partial(_Scope, outer.namespace, own, outer, inner, {}, is_ignored))  # type: ignore[no-any-return]

    def _walk_outermost(self, line: ast.stmt) -> None:
        match line:
            # After `deck = deck.copy()` the argument is out of reach.
            case ast.Assign([ast.Name(name)], value) if name in syntax.parameters(self._scope.node):
                self._assign(ast.Name(name), things := self._walk(value))
                self._scope = self._within(line, [name])
                self._add(self._scope, name, things)
            case _:
                self._walk(line)

    def _walk(self, node: ast.AST | None) -> Things:
        """The objects that an expression may give."""
        things = self._gives(node) if node else {}
        for key, thing in list(things.items()):
            if type(thing) is Unknown:
                self._found.unknowns[key] = thing
                things = things | _things(facts(thing).may_be)
            # Almost any use of an object may run its special methods.
            for name, method in self._once(kinds := _kinds(thing), partial(_special_methods, kinds)):
                given = self._enter(method, {0: {key: thing}, 1: self._table[key, CONTENTS]})
                self._add(thing, _ANY if name == "__getattr__" else CONTENTS, given)
        return things

    def _gives(self, node: ast.AST) -> Things:
        match node:
            case ast.Name(name):
                return self._variable(name, self._scope)
            case ast.Attribute():
                members = self._attributes(node)
                items = self._items({k: it for k, it in members.items() if type(it) is _Made and it.member})
                return _things(map(_as_value, members.values())) | items
            case ast.Subscript(holder, index):
                holders, _ = self._walk(holder), self._walk(index)
                self._change({key: it for key, it in holders.items() if isinstance(it, defaultdict)})
                items = self._items(holders) | {key: it for key, it in holders.items() if is_array(it)}
                return items | self._new(node, items) if isinstance(index, ast.Slice) else items
            case ast.Call(function, args, keywords):
                self._unordered.update(args if syntax.last_name(node) in known.ORDERLESS and not keywords else ())
                given: dict[int | str, Things] = {at: self._walk(arg) for at, arg in enumerate(args)}
                given |= {word.arg or _ANY: self._walk(word.value) for word in keywords}
                starred = [given[at] for at, arg in enumerate(args) if isinstance(arg, ast.Starred)]
                given[_ANY] = _all([self._items(given.get(_ANY, {})), *starred])
                callees = self._attributes(function) if isinstance(function, ast.Attribute) else self._walk(function)
                return self._call_any(list(callees.values()), given, node)
            case ast.FunctionDef() | ast.Lambda():
                made = _things([scope := self._within(node, syntax.local_names(node))])
                for name, default in syntax.defaults(node).items():
                    self._add(scope, name, self._walk(default))
                self._assign(ast.Name(node.name) if isinstance(node, ast.FunctionDef) else None, made)
                return made
            case ast.Assign(targets, value):
                self._assign(ast.Tuple(targets), self._new(node, self._walk(value)))
            case ast.AnnAssign(target, _, value) | ast.NamedExpr(target, value):
                self._assign(target, things := self._walk(value))
                return things
            case ast.AugAssign(target, _, value):
                self._change(old := self._walk(target), self._items(self._walk(value)))
                self._assign(target, old)
            case ast.Delete(targets):
                self._assign(ast.Tuple(targets), {})
            case ast.Return(value) | ast.Yield(value) | ast.YieldFrom(value):
                things = self._walk(value)
                given_back = things if isinstance(node, ast.Return) else self._new(node, things | self._items(things))
                self._add(self._scope.node, _RESULT, given_back)
            case ast.For(target, value) | ast.comprehension(target, value):
                self._assign(target, self._in_order(self._walk(value), node))
                _all(self._walk(part) for part in ast.iter_child_nodes(node) if part not in (target, value))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                self._unordered.update(node.generators if node in self._unordered or type(node) is ast.SetComp else ())
                outer = self._scope
                self._scope = self._within(node, syntax.bound_names(it.target for it in node.generators))
                items, self._scope = _all(map(self._walk, [*ast.iter_child_nodes(node)][::-1])), outer
                return self._container(node, items)
            case ast.withitem(opened, target):
                self._assign(target, (things := self._walk(opened)) | self._items(things))
            case ast.Starred(value):
                return self._in_order(self._walk(value), node)
            case ast.ClassDef() | ast.Import() | ast.ImportFrom():
                self._assign(ast.Tuple([*map(ast.Name, syntax.bound_names([node]))]), {})
            case _:
                return self._of_parts(node, _all(map(self._walk, ast.iter_child_nodes(node))))
        return {}

    def _of_parts(self, node: ast.AST, inner: Things) -> Things:
        match node:
            case ast.Compare(ops=[ast.Is() | ast.IsNot()]) | ast.Match():
                self._found.probed |= {key: it for key, it in inner.items() if type(it) is Unknown}
                for name in syntax.bound_names(case.pattern for case in getattr(node, "cases", ())):
                    self._assign(ast.Name(name), inner | self._items(inner))
            case ast.List() | ast.Tuple() | ast.Set() | ast.Dict():
                return self._container(node, inner)
            case ast.BinOp() if inner:
                return self._new(node, self._items(inner)) | {k: it for k, it in inner.items() if not can_change(it)}
        return inner if isinstance(node, ast.BoolOp | ast.IfExp) else {}

    def _container(self, node: ast.expr, items: Things) -> Things:
        is_set = isinstance(node, ast.Set | ast.SetComp) or syntax.last_name(node) in ("set", "frozenset")
        return self._new(node, items, kinds=(set,) if is_set and not syntax.holds_numbers(node) else ())

    def _home(self, name: str, scope: _Scope) -> Any:
        if name in scope.own or name in scope.cells:
            return scope if name in scope.own else scope.cells[name]
        return self._home(name, scope.parent) if scope.parent else scope.namespace

    def _variable(self, name: str, scope: _Scope) -> Things:
        home, value = self._home(name, scope), None
        if home is self._frame:
            value = self._found.reads[Slot(None, name)] = self._variables[name]
        elif type(home) is dict and name not in home and hasattr(builtins, name):
            value = getattr(builtins, name)
        elif type(home) is not _Scope:
            value = self._found.reads[Slot(home, name)] = Slot(home, name).value
        return _things([value]) | self._table[id(home), name]

    def _assign(self, target: ast.expr | None, things: Things) -> None:
        match target:
            case ast.Name(name):
                self._set(self._home(name, self._scope), name, things)
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._assign(part, self._items(things))
            case ast.Starred(part):
                self._assign(part, self._new(target, things))
            case ast.Attribute(holder, name):
                for key, thing in list(self._walk(holder).items()):
                    self._set(vars(thing) if isinstance(thing, ModuleType) else thing, name, things)
                    for member in (inspect.getattr_static(kind, name, None) for kind in _kinds(thing)):
                        self._enter(member.fset if type(member) is property else None, {0: {key: thing}, 1: things})
            case ast.Subscript(holder, index):
                self._change(self._walk(holder), things | self._walk(index))

    def _set(self, home: Any, name: str, things: Things) -> None:
        self._add(home, name, things)
        if not self._scope.is_ignored and (home is self._frame or type(home) not in (_Made, _Scope, Unknown)):
            self._found.sets.setdefault(Slot(None if home is self._frame else home, name), {}).update(_real(things))

    def _change(self, things: Things, added: Things | None = None, *, only_order: bool = False) -> None:
        for key, thing in list(things.items()):
            self._add(thing, CONTENTS, added or {})
            if type(thing) is dict and "__builtins__" in thing:
                for name, value in list(thing.items()):
                    if not callable(value) and not isinstance(value, ModuleType) and name[:2] != "__":
                        self._set(thing, name, {})
            elif type(thing) not in (_Made, _Scope) and can_change(thing) and not self._scope.is_ignored:
                self._found.changes[key] = thing
                self._found.refills.update(() if only_order else [key])

    def _items(self, things: Things) -> Things:
        """They are gathered once in a walk. If that is too early, the table has grown, and another walk will come."""
        if (asked := (self._scope.is_ignored, frozenset(things))) not in self._gathered:
            self._change({key: it for key, it in _real(things).items() if issubclass(type(it), Iterator)})
            held = [self._once((key, CONTENTS), partial(_held_by, it)) for key, it in _real(things).items()]
            self._gathered[asked] = _all([*held, *(self._table[key, CONTENTS] for key in things)]), dict(things)
        return dict(self._gathered[asked][0])

    def _in_order(self, things: Things, node: ast.AST) -> Things:
        unordered = (set in it.kinds if type(it) is _Made else known.is_unordered(it) for it in things.values())
        self._found.outside.update([ORDER] * (node not in self._unordered and any(unordered)))
        return self._items(things)

    def _attributes(self, node: ast.Attribute) -> Things:
        if syntax.last_name(node.value) != "super":
            return _all(self._attribute(it, node.attr) for it in list(self._walk(node.value).values()))
        selves = _all(self._variable(name, self._scope) for name in syntax.parameters(self._scope.node)[:1]).values()
        return _all(
            self._member(it, base, node.attr) for it in selves for kind in _kinds(it) for base in kind.mro()[1:]
        )

    def _attribute(self, thing: Any, name: str) -> Things:
        found = self._table[id(thing), name] | self._table[id(thing), _ANY]
        if isinstance(thing, ModuleType):
            if is_user_code(thing):
                return self._variable(name, _Scope(vars(thing)))
            return _things([self._once((id(thing), name), lambda: getattr(thing, name, None))])
        if name == "__dict__" or isinstance(thing, type):
            return found | (self._member(None, thing, name) if name != "__dict__" else _things([thing]))
        if type(thing) is Unknown:
            # It may be an object of any of the script's classes.
            kinds = [it for it in self._scope.namespace.values() if isinstance(it, type) and is_own(it)]
            members = (self._member(thing, kind, name) for kind in kinds if not facts(thing).cause.is_quiet)
            return _all([found, _things([thing]), *members])
        if type(thing) is _Made and thing.member:
            return self._bound(thing.owner, name) if type(thing.member) is str else {}
        found |= {} if type(thing) is _Made else _things([attributes(thing).get(name)])
        own = list(filter(is_own, _kinds(thing)))
        return found | (_all(self._member(thing, kind, name) for kind in own) if own else self._bound(thing, name))

    def _bound(self, owner: Any, member: Any) -> Things:
        items = self._items(_things([owner])) if type(member) is str else {}
        return self._new((id(owner), member, _Made), items, member=member, owner=owner)

    def _member(self, thing: Any, kind: type, name: str) -> Things:
        member: Any = inspect.getattr_static(kind, name, None)
        if isinstance(member, property):
            return self._enter(member.fget, {0: _things([thing])})
        if isinstance(member, staticmethod | classmethod):
            return self._bound(kind, member.__func__) if type(member) is classmethod else _things([member.__func__])
        if thing is None or not hasattr(member, "__get__"):
            return _things([member])
        return self._bound(thing, member if is_own(inspect.unwrap(member)) else name)

    def _call_any(self, callees: list[Any], given: _Arguments, at: ast.expr) -> Things:
        """A library's method is gone through once for all its owners, or nested calls would take minutes."""
        found: Things = {}
        owners: defaultdict[str, Things] = defaultdict(dict)
        for callee in callees:
            if type(callee) is _Made and type(callee.member) is str:
                is_generator = any(issubclass(kind, generator_types()) for kind in _kinds(callee.owner))
                owners[f"{'random' if is_generator else '?'}.{callee.member}"] |= _things([callee.owner])
            else:
                found |= self._call(callee, given, at)
        return _all([found, *(self._library(name, own, given, at) for name, own in owners.items())])

    def _call(self, callee: Any, given: _Arguments, at: ast.expr) -> Things:
        if type(callee) is Unknown:
            cause, passed = facts(callee).cause, _all(given.values())
            self._found.unknowns[id(callee)] = callee
            if cause.cure in known.TIMING:
                self._run_text(at)
            if cause.cure and not cause.is_quiet and cause.cure not in known.NEVER_IMPORTED:
                self._change(passed | self._items(passed))
            if not cause.is_quiet and syntax.last_name(at) not in known.READING:
                # An object of the script's is changed only as its own methods say.
                self._change(_things(it for it in facts(callee).may_be if not is_own(type(it))))
            return self._library(f"?.{syntax.last_name(at)}", {}, given, at) | _things([callee])
        if type(callee) is _Made and callee.member:
            return self._enter(inspect.unwrap(callee.member), _after([callee.owner], given))
        if type(callee) is partial:
            words: _Arguments = {name: _things([value]) for name, value in callee.keywords.items()}
            return self._call(callee.func, {**_after(callee.args, given), **words}, at)
        if type(callee) is MethodType and is_own(callee.__func__):
            return self._enter(callee.__func__, _after([callee.__self__], given))
        if isinstance(callee, type) and is_own(callee):
            return self._construct(callee, given, at)
        if type(callee) is _Scope or is_own(callee):
            return self._enter(callee, given)
        if own := list(filter(is_own, _kinds(callee))):
            return _all(self._enter(kind.__call__, _after([callee], given)) for kind in own)
        if type(callee) is _Made or not callable(callee):
            return self._call_back(self._table[id(callee), CONTENTS], _all(given.values()), at)
        if is_own(inner := inspect.unwrap(callee)):
            return self._enter(inner, given)
        return self._library(known.name_of(callee), _things(unbound(callee)[1][:1]), given, at)

    def _construct(self, kind: Any, given: _Arguments, at: ast.expr) -> Things:
        passed = {} if is_own(kind.__init__) else _all(given.values())
        (made,) = self._new((at, kind), passed, kinds=(kind,)).values()
        factories = _things(it.default_factory for it in getattr(kind, "__dataclass_fields__", {}).values())
        self._add(made, _ANY, passed | self._call_back(factories, {}, at))
        for name in OPENING:
            self._enter(getattr(kind, name, None), _after([made], given))
        return _things([made])

    def _enter(self, function: Any, given: _Arguments) -> Things:
        """Passes the arguments, and gives what the function is known so far to return."""
        key = id(function), self._scope.is_ignored
        scope = function if type(function) is _Scope else self._once(key, partial(self._scope_of, function))
        if scope is None:
            return {}
        self._once(scope, partial(self._called.append, scope))
        self._found.called.add(scope.node)
        for at, name in enumerate(syntax.parameters(scope.node)):
            self._add(scope, name, _all(given.get(it, {}) for it in (at, name, _ANY)))
        for starred in filter(None, (scope.node.args.vararg, scope.node.args.kwarg)):
            self._add(scope, starred.arg, self._new(starred, _all(given.values())))
        return self._table[id(scope.node), _RESULT]

    def _scope_of(self, function: Any) -> _Scope | None:
        with suppress(ModelError):
            if is_own(function) and not isinstance(function, type):
                node, closure = definition(function), function.__closure__ or ()
                cells = dict(zip(function.__code__.co_freevars, closure, strict=True))
                is_ignored = self._scope.is_ignored or node in self._ignoring
                scope = _Scope(function.__globals__, syntax.local_names(node), None, node, cells, is_ignored)
                for name, it in inspect.signature(function, follow_wrapped=False).parameters.items():
                    self._add(scope, name, _things([it.default] * (it.default is not it.empty)))
                return scope
        return None

    def _library(self, dotted: str, owners: Things, arguments: _Arguments, at: ast.expr) -> Things:
        found, name = self._found, dotted.rpartition(".")[2]
        given, first, written = _all(arguments.values()), arguments.get(0, {}), getattr(at, "args", [])
        others = _all(things for place, things in arguments.items() if place != 0)
        texts = [str(it.value) for it in written[1:2] if isinstance(it, ast.Constant)]
        if what := known.outside(dotted) or (HASH if dotted in ("hash", "id") and not self._scope.node else None):
            found.outside.add(what)
            found.generators |= _real(owners)
        found.writes_files |= bool(known.WRITING.fullmatch(dotted) or (name == "open" and {*"".join(texts)} & {*"wax"}))
        if dotted in ("isinstance", "type"):
            found.probed |= {key: it for key, it in first.items() if type(it) is Unknown}
        if dotted in ("exec", "eval"):
            self._run_text(at)
        if dotted == "setattr" and texts:
            self._assign(ast.Attribute(written[0], texts[0]), others)
        elif name in known.CHANGING:
            self._change(first, others, only_order=name == "shuffle")
        elif name not in known.READING and not what:
            self._change(owners, given if name in known.KEEPING else given | self._items(given))
        self._change(arguments.get("out", {}))
        items = self._items(owners) | (self._in_order(given, at) if name in known.IN_ORDER else self._items(given))
        if dotted.startswith(("trueodds.", "pytest.", "_pytest.")) or name in known.SCALAR:
            return {}
        if dotted == "globals" or name in known.GENERATORS:
            return (
                self._new(at, {}, kinds=generator_types()[:1])
                if dotted != "globals"
                else _things([self._scope.namespace])
            )
        if name not in known.KEEPING:
            items |= self._call_back(given, items | self._items(items), at)
        if name == "deepcopy":
            kinds = {kind for it in reachable((given | items).values()).values() for kind in _kinds(it)}
            (copied,) = self._new((at, *(own := tuple(filter(is_own, kinds)))), {}, kinds=own).values()
            self._add(copied, _ANY, made := self._new(at, self._new(at, _things([copied]))) | _things([copied]))
            return made
        if name in known.PICKING:
            arrays = {key: it for key, it in (given | owners).items() if is_array(it)}
            return items | arrays | (given if name in ("max", "min") and written[1:] else others)
        # The pairs that `zip` and `items` give are the result itself again.
        return self._new(at, self._container(at, items | (given if name in known.KEEPING else {})))

    def _call_back(self, things: Things, given: Things, at: ast.expr) -> Things:
        """A library may call the functions among these. What they call back in turn is not theirs to call again."""
        code = [
            it for it in things.values() if type(it) is _Scope or (it.member if type(it) is _Made else callable(it))
        ]
        if self._memo.get(key := (at, "calling back")) or not code:
            return {}
        self._memo[key] = True
        found = self._call_any([it for it in code if type(it) is not Unknown], {_ANY: given}, at)
        self._memo[key] = False
        return found

    def _run_text(self, at: ast.expr) -> None:
        """Code that is given as text may call each function that it names, and set each variable."""
        namespace = self._scope.namespace
        parts = [it.value if type(it) is ast.Constant else namespace.get(syntax.last_name(it)) for it in ast.walk(at)]
        text = "\n".join(part for part in parts if type(part) is str)
        is_shared = "timeit" not in ast.unparse(at) or "global " in text or "__main__." in text
        for name in set(re.findall(r"\w+", text)) & namespace.keys():
            self._call_back(self._variable(name, _Scope(namespace)), {}, at)
            if is_shared and re.search(rf"\b{name}\s*[-+*/]?=(?!=)", text):
                self._set(namespace, name, {})


def _as_value(thing: Any) -> Any:
    """An attribute that is read and not called. A new object for each owner and name would swamp the table."""
    if type(thing) is not _Made or type(thing.member) is not str:
        return thing
    members = (getattr(kind, thing.member, None) for kind in _kinds(thing.owner) if is_own(kind))
    if any(type(it).__name__ in ("member_descriptor", "_tuplegetter") for it in members):
        # A slot or a field is one of its owner's items.
        return None
    if type(thing.owner) in _CONTAINERS:
        return thing if hasattr(thing.owner, thing.member) else None
    is_part = type(thing.owner) is _Made and not any(
        hasattr(it, thing.member) for it in thing.owner.kinds + _CONTAINERS
    )
    return thing.owner if is_part else thing


def _held_by(thing: Any) -> Things:
    return _things([thing] if type(thing) is Unknown else contents(thing))


def _special_methods(kinds: tuple[type, ...]) -> list[tuple[str, Any]]:
    members = [it for kind in kinds for base in kind.__mro__ if is_own(base) for it in vars(base).items()]
    return [(name, it) for name, it in members if name[:2] == "__" and name not in _NOT_BY_THEMSELVES and is_own(it)]
