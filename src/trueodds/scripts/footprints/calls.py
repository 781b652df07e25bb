"""What an attribute may be, and what a call may do: of the script's own function or class, or of a library."""

from __future__ import annotations

import ast
import inspect
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from types import MethodType, ModuleType
from typing import Any

from trueodds.errors import ModelError
from trueodds.fields import attributes
from trueodds.language.source import definition
from trueodds.program.heap import reachable
from trueodds.program.ideal import generator_types
from trueodds.program.library import is_array, is_user_code, is_vectorized, unbound
from trueodds.scripts import known, syntax
from trueodds.scripts.footprints.table import (
    ANY,
    RESULT,
    Made,
    Scope,
    Table,
    all_of,
    kinds_of,
    real,
    things_of,
)
from trueodds.scripts.slots import CONTENTS, Things, is_own
from trueodds.scripts.unknown import HASH, Unknown, facts

#: A call's arguments, by position and by name. Those that could be for any parameter are under `ANY`.
_Arguments = Mapping[int | str, Things]
_CONTAINERS = (tuple, list, dict, set, frozenset, range, deque, defaultdict, Counter)
OPENING = ("__init__", "__post_init__")
_NOT_BY_THEMSELVES = (*OPENING, "__new__", "__call__", "__del__", "__init_subclass__")


class Calls(Table):
    def _attribute(self, thing: Any, name: str) -> Things:
        found = self._table[id(thing), name] | self._table[id(thing), ANY]
        if isinstance(thing, ModuleType):
            if is_user_code(thing):
                return self._variable(name, Scope(vars(thing)))
            return things_of([self._once((id(thing), name), lambda: getattr(thing, name, None))])
        if name == "__dict__" or isinstance(thing, type):
            return found | (self._member(None, thing, name) if name != "__dict__" else things_of([thing]))
        if type(thing) is Unknown:
            # It may be an object of any of the script's classes.
            kinds = [it for it in self._scope.namespace.values() if isinstance(it, type) and is_own(it)]
            members = (self._member(thing, kind, name) for kind in kinds if not facts(thing).cause.is_quiet)
            return all_of([found, things_of([thing]), *members])
        if type(thing) is Made and thing.member:
            return self._bound(thing.owner, name) if type(thing.member) is str else {}
        found |= {} if type(thing) is Made else things_of([attributes(thing).get(name)])
        own = list(filter(is_own, kinds_of(thing)))
        return found | (all_of(self._member(thing, kind, name) for kind in own) if own else self._bound(thing, name))

    def _set_attribute(self, holders: Things, name: str, things: Things) -> None:
        for key, thing in list(holders.items()):
            self._set(vars(thing) if isinstance(thing, ModuleType) else thing, name, things)
            for member in (inspect.getattr_static(kind, name, None) for kind in kinds_of(thing)):
                self._enter(member.fset if type(member) is property else None, {0: {key: thing}, 1: things})

    def _bound(self, owner: Any, member: Any) -> Things:
        items = self._items(things_of([owner])) if type(member) is str else {}
        return self._new((id(owner), member, Made), items, member=member, owner=owner)

    def _member(self, thing: Any, kind: type, name: str) -> Things:
        member: Any = inspect.getattr_static(kind, name, None)
        if isinstance(member, property):
            return self._enter(member.fget, {0: things_of([thing])})
        if isinstance(member, staticmethod | classmethod):
            return self._bound(kind, member.__func__) if type(member) is classmethod else things_of([member.__func__])
        if thing is None or not hasattr(member, "__get__"):
            return things_of([member])
        return self._bound(thing, member if is_own(inspect.unwrap(member)) else name)

    def _call_any(self, callees: list[Any], given: _Arguments, at: ast.expr) -> Things:
        """A library's method is gone through once for all its owners, or nested calls would take minutes."""
        found: Things = {}
        owners: defaultdict[str, Things] = defaultdict(dict)
        for callee in callees:
            if type(callee) is Made and type(callee.member) is str:
                is_generator = any(issubclass(kind, generator_types()) for kind in kinds_of(callee.owner))
                owners[f"{'random' if is_generator else '?'}.{callee.member}"] |= things_of([callee.owner])
            else:
                found |= self._call(callee, given, at)
        return all_of([found, *(self._library(name, own, given, at) for name, own in owners.items())])

    def _call(self, callee: Any, given: _Arguments, at: ast.expr) -> Things:
        if type(callee) is Unknown:
            cause, passed = facts(callee).cause, all_of(given.values())
            self._found.unknowns[id(callee)] = callee
            if cause.cure in known.TIMING:
                self._run_text(at)
            if cause.cure and not cause.is_quiet and cause.cure not in known.NEVER_IMPORTED:
                self._change(passed | self._items(passed))
            if not cause.is_quiet and syntax.last_name(at) not in known.READING:
                # An object of the script's is changed only as its own methods say.
                self._change(things_of(it for it in facts(callee).may_be if not is_own(type(it))))
            return self._library(f"?.{syntax.last_name(at)}", {}, given, at) | things_of([callee])
        if type(callee) is Made and callee.member:
            return self._enter(inspect.unwrap(callee.member), _after([callee.owner], given))
        if type(callee) is partial:
            words: _Arguments = {name: things_of([value]) for name, value in callee.keywords.items()}
            return self._call(callee.func, {**_after(callee.args, given), **words}, at)
        if type(callee) is MethodType and is_own(callee.__func__):
            return self._enter(callee.__func__, _after([callee.__self__], given))
        if isinstance(callee, type) and is_own(callee):
            return self._construct(callee, given, at)
        if type(callee) is Scope or is_own(callee):
            return self._enter(callee, given)
        if own := list(filter(is_own, kinds_of(callee))):
            return all_of(self._enter(kind.__call__, _after([callee], given)) for kind in own)
        if type(callee) is Made or not callable(callee):
            return self._call_back(self._table[id(callee), CONTENTS], all_of(given.values()), at)
        if is_own(inner := inspect.unwrap(getattr(callee, "pyfunc", callee) if is_vectorized(callee) else callee)):
            return self._enter(inner, given)
        return self._library(known.name_of(callee), things_of(unbound(callee)[1][:1]), given, at)

    def _construct(self, kind: Any, given: _Arguments, at: ast.expr) -> Things:
        passed = {} if is_own(kind.__init__) else all_of(given.values())
        (made,) = self._new((at, kind), passed, kinds=(kind,)).values()
        factories = things_of(it.default_factory for it in getattr(kind, "__dataclass_fields__", {}).values())
        self._add(made, ANY, passed | self._call_back(factories, {}, at))
        for name in OPENING:
            self._enter(getattr(kind, name, None), _after([made], given))
        return things_of([made])

    def _enter(self, function: Any, given: _Arguments) -> Things:
        """Passes the arguments, and gives what the function is known so far to return."""
        key = id(function), self._scope.is_ignored
        scope = function if type(function) is Scope else self._once(key, partial(self._scope_of, function))
        if scope is None:
            return {}
        self._once(scope, partial(self._called.append, scope))
        self._found.called.add(scope.node)
        for at, name in enumerate(syntax.parameters(scope.node)):
            self._add(scope, name, all_of(given.get(it, {}) for it in (at, name, ANY)))
        for starred in filter(None, (scope.node.args.vararg, scope.node.args.kwarg)):
            self._add(scope, starred.arg, self._new(starred, all_of(given.values())))
        return self._table[id(scope.node), RESULT]

    def _scope_of(self, function: Any) -> Scope | None:
        with suppress(ModelError):
            if is_own(function) and not isinstance(function, type):
                node, closure = definition(function), function.__closure__ or ()
                cells = dict(zip(function.__code__.co_freevars, closure, strict=True))
                is_ignored = self._scope.is_ignored or node in self._ignoring
                scope = Scope(function.__globals__, syntax.local_names(node), None, node, cells, is_ignored)
                for name, it in inspect.signature(function, follow_wrapped=False).parameters.items():
                    self._add(scope, name, things_of([it.default] * (it.default is not it.empty)))
                return scope
        return None

    def _library(self, dotted: str, owners: Things, arguments: _Arguments, at: ast.expr) -> Things:
        found, name = self._found, dotted.rpartition(".")[2]
        given, first, written = all_of(arguments.values()), arguments.get(0, {}), getattr(at, "args", [])
        others = all_of(things for place, things in arguments.items() if place != 0)
        texts = [str(it.value) for it in written[1:2] if isinstance(it, ast.Constant)]
        if what := known.outside(dotted) or (HASH if dotted in ("hash", "id") and not self._scope.node else None):
            found.outside.add(what)
            found.generators |= real(owners)
        found.writes_files |= bool(known.WRITING.fullmatch(dotted) or (name == "open" and {*"".join(texts)} & {*"wax"}))
        if dotted in ("isinstance", "type"):
            found.probed |= {key: it for key, it in first.items() if type(it) is Unknown}
        if dotted in ("exec", "eval"):
            self._run_text(at)
        if dotted == "setattr" and texts:
            self._set_attribute(first, texts[0], others)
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
                else things_of([self._scope.namespace])
            )
        if name not in known.KEEPING:
            items |= self._call_back(given, items | self._items(items), at)
        if name == "deepcopy":
            kinds = {kind for it in reachable((given | items).values()).values() for kind in kinds_of(it)}
            (copied,) = self._new((at, *(own := tuple(filter(is_own, kinds)))), {}, kinds=own).values()
            self._add(copied, ANY, made := self._new(at, self._new(at, things_of([copied]))) | things_of([copied]))
            return made
        if name in known.PICKING:
            arrays = {key: it for key, it in (given | owners).items() if is_array(it)}
            return items | arrays | (given if name in ("max", "min") and written[1:] else others)
        # The pairs that `zip` and `items` give are the result itself again.
        return self._new(at, self._container(at, items | (given if name in known.KEEPING else {})))

    def _call_back(self, things: Things, given: Things, at: ast.expr) -> Things:
        """A library may call the functions among these. What they call back in turn is not theirs to call again."""
        code = [it for it in things.values() if type(it) is Scope or (it.member if type(it) is Made else callable(it))]
        if self._memo.get(key := (at, "calling back")) or not code:
            return {}
        self._memo[key] = True
        found = self._call_any([it for it in code if type(it) is not Unknown], {ANY: given}, at)
        self._memo[key] = False
        return found

    def _run_text(self, at: ast.expr) -> None:
        """Code that is given as text may call each function that it names, and set each variable."""
        namespace = self._scope.namespace
        parts = [it.value if type(it) is ast.Constant else namespace.get(syntax.last_name(it)) for it in ast.walk(at)]
        text = "\n".join(part for part in parts if type(part) is str)
        is_shared = "timeit" not in ast.unparse(at) or "global " in text or "__main__." in text
        for name in set(re.findall(r"\w+", text)) & namespace.keys():
            self._call_back(self._variable(name, Scope(namespace)), {}, at)
            if is_shared and re.search(rf"\b{name}\s*[-+*/]?=(?!=)", text):
                self._set(namespace, name, {})


def _after(first: Iterable[Any], given: _Arguments) -> _Arguments:
    before: dict[int | str, Things] = {at: things_of([it]) for at, it in enumerate(first)}
    return before | {at + len(before) if isinstance(at, int) else at: things for at, things in given.items()}


def as_value(thing: Any) -> Any:
    """An attribute that is read and not called. A new object for each owner and name would swamp the table."""
    if type(thing) is not Made or type(thing.member) is not str:
        return thing
    members = (getattr(kind, thing.member, None) for kind in kinds_of(thing.owner) if is_own(kind))
    if any(type(it).__name__ in ("member_descriptor", "_tuplegetter") for it in members):
        # A slot or a field is one of its owner's items.
        return None
    if type(thing.owner) in _CONTAINERS:
        return thing if hasattr(thing.owner, thing.member) else None
    is_part = type(thing.owner) is Made and not any(hasattr(it, thing.member) for it in thing.owner.kinds + _CONTAINERS)
    return thing.owner if is_part else thing


def special_methods(kinds: tuple[type, ...]) -> list[tuple[str, Any]]:
    members = [it for kind in kinds for base in kind.__mro__ if is_own(base) for it in vars(base).items()]
    return [(name, it) for name, it in members if name[:2] == "__" and name not in _NOT_BY_THEMSELVES and is_own(it)]
