"""What attribute access and calls may do, to things of each kind."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from trueodds.scripts import syntax
from trueodds.scripts.analysis import known
from trueodds.scripts.analysis.facts import Facts
from trueodds.scripts.analysis.things import (
    ABOVE,
    ANY,
    CALLEE,
    ITEM,
    RECEIVER,
    Kind,
    Outside,
    Scope,
    Thing,
    Things,
    Variable,
    ancestors,
    class_members,
    parts_of,
    reachable,
)

_CODE = (Kind.FUNCTION, Kind.METHOD, Kind.CLASS, Kind.LIBRARY)
_OPENING = ("__new__", "__init__", "__post_init__")
_CHANGING = ("__setitem__", "__delitem__", "__setattr__", "__iadd__", "__isub__", "__imul__", "__ior__")
_PROPERTY = {"property", "cached_property", "setter"}


@dataclass(frozen=True)
class Call:
    node: ast.AST
    scope: Scope
    positional: list[Things] = field(default_factory=list)
    keywords: dict[str, Things] = field(default_factory=dict)
    #: What may be any of the arguments.
    spread: Things = field(default_factory=set)

    @property
    def arguments(self) -> Things:
        return self.spread.union(*self.positional, *self.keywords.values())

    def on(self, receiver: Things) -> Call:
        return replace(self, positional=[receiver, *self.positional])

    def given(self, anything: Things) -> Call:
        return Call(self.node, self.scope, spread=anything)


def _is_of_enum(thing: Thing) -> bool:
    return any(base.name.startswith("enum.") for base in ancestors(thing))


class Calls:
    def __init__(self, facts: Facts, enter: Callable[[Thing, Call], Things]) -> None:
        self.facts = facts
        self.enter = enter

    def attribute(self, things: Things, name: str, at: Call) -> Things:
        found: Things = set()
        for thing in things:
            found |= parts_of([thing], ANY)
            if thing.kind is Kind.MODULE and thing.scope:
                found |= self.facts.read(Variable(thing.scope, name))
            elif thing.kind is Kind.LIBRARY:
                found |= {self.facts.library(f"{thing.name}.{name}"), *parts_of([thing], name)}
            elif name in ("__dict__", "__class__"):
                found |= {thing, *parts_of([thing], ABOVE)}
            elif thing.kind in (Kind.INSTANCE, Kind.CLASS):
                found |= self.member(thing, {thing} if thing.kind is Kind.CLASS else thing.parts[ABOVE], name, at)
            elif thing.kind is Kind.FUNCTION:
                found |= parts_of([thing], name) | (
                    {thing} if name in ("__wrapped__", "py_func", "__call__") else set()
                )
            elif thing.kind is not Kind.METHOD:
                found |= {self._method(thing, name, at), *parts_of([thing], name)}
                if thing.kind is Kind.OPAQUE:
                    found |= {held for held in thing.parts[ITEM] if not (held.kind is Kind.METHOD and held.name)}
        return found

    def member(self, thing: Thing, classes: Things, name: str, at: Call) -> Things:
        """The attribute of an instance or a class, looking in `classes`."""
        found = parts_of([thing], name) if thing.kind is Kind.INSTANCE else set()
        members = class_members(classes, name)
        for member in members:
            marks = syntax.decorators(member.node)
            if member.kind is not Kind.FUNCTION or "staticmethod" in marks:
                found.add(member)
            elif marks & _PROPERTY:
                if "setter" not in marks:
                    found |= self.call({member}, at.given(set()).on({thing}))
            elif "classmethod" in marks:
                found |= {self._method(kind, member, at) for kind in ({thing} if thing.kind is Kind.CLASS else classes)}
            else:
                found.add(member if thing.kind is Kind.CLASS else self._method(thing, member, at))
        if not members and name not in thing.parts:
            for base in ancestors(thing):
                if base.kind is Kind.LIBRARY:
                    is_generator = base.name.rpartition(".")[2] in known.GENERATORS
                    found.add(
                        self.facts.library(f"{base.name}.{name}") if is_generator else self._method(thing, name, at)
                    )
        return found

    def _method(self, receiver: Thing, callee: Thing | str, at: Call) -> Thing:
        method = self.facts.make(Kind.METHOD, (at.node, callee))
        self.facts.add(method.parts[RECEIVER], [receiver])
        if isinstance(callee, str):
            method.name = callee
        else:
            method.parts[CALLEE] = {callee}
        return method

    def store(self, things: Things, name: str, values: Things, at: Call) -> None:
        """Sets an attribute or an element."""
        for thing in things:
            if thing.kind is Kind.MODULE and thing.scope:
                self.facts.bind(Variable(thing.scope, name), values)
                self.facts.effects.affects_all |= name == ANY
                continue
            self.facts.change([thing], name, values)
            if thing.kind is Kind.INSTANCE:
                classes = thing.parts[ABOVE]
                hooks = {hook for special in _CHANGING for hook in class_members(classes, special)}
                hooks |= {hook for hook in class_members(classes, name) if "setter" in syntax.decorators(hook.node)}
                self.call(hooks, at.given(values).on({thing}))
                if name == ITEM:
                    self.facts.add(thing.parts[ANY], values)

    def elements(self, things: Things) -> Things:
        """What looping over them gives."""
        self.facts.change(thing for thing in things if thing.kind is Kind.ITERATOR)
        return parts_of(things)

    def operate(self, instance: Thing, at: Call) -> None:
        """Follows the special methods that almost any use of an instance may run."""
        if instance in self.facts.followed:
            return
        self.facts.followed.add(instance)
        for kind in ancestors(instance):
            for name, members in list(kind.parts.items()):
                if name.startswith("__") and name not in (*_OPENING, *_CHANGING, "__call__", "__init_subclass__"):
                    functions = {member for member in members if member.kind is Kind.FUNCTION}
                    results = self.call(functions, at.given({instance}))
                    if name in ("__iter__", "__getitem__", "__next__", "__enter__"):
                        self.facts.add(instance.parts[ITEM], parts_of(results) if name == "__iter__" else results)

    def call(self, callees: Things, call: Call) -> Things:
        results: Things = set()
        for callee in list(callees):
            results |= self._call(callee, call)
        if opaque := [callee for callee in callees if callee.kind is Kind.OPAQUE]:
            results |= self._result("", call.given(call.arguments | parts_of(opaque)))
        return results

    def call_back(self, callees: Things, call: Call) -> Things:
        """Calls what a library was handed. All that it may call at one place share their arguments and results."""
        pool = self.facts.make(Kind.CONTAINER, (call.node, "callbacks"))
        self.facts.add(pool.parts[CALLEE], callees)
        self.facts.add(pool.parts[ANY], call.arguments)
        if pool not in self.facts.followed:
            self.facts.followed.add(pool)
            self.facts.add(pool.parts[ITEM], self.call(pool.parts[CALLEE], call.given(set(pool.parts[ANY]))))
        return pool.parts[ITEM]

    def _call(self, callee: Thing, call: Call) -> Things:
        match callee.kind:
            case Kind.FUNCTION:
                return self.enter(callee, call)
            case Kind.CLASS:
                return {self.construct(callee, call)}
            case Kind.INSTANCE:
                return self.call_back(self.member(callee, callee.parts[ABOVE], "__call__", call), call)
            case Kind.LIBRARY:
                return self._library_function(callee.name, call)
            case Kind.METHOD if callee.name:
                return self._library_method(callee.name, callee.parts[RECEIVER], call)
            case Kind.METHOD:
                return self.call(callee.parts[CALLEE], call.on(callee.parts[RECEIVER]))
        return set()

    def construct(self, kind: Thing, call: Call) -> Thing:
        instance = self.facts.make(Kind.INSTANCE, (call.node, kind))
        instance.parts[ABOVE] = {kind}
        if not class_members([kind], "__init__"):
            self.facts.add(instance.parts[ANY], call.arguments)
            self.facts.add(instance.parts[ITEM], call.arguments | parts_of(call.arguments))
        for above in ancestors(instance):
            for name, members in list(above.parts.items()):
                factories = {member for member in members if member.name == "field"}
                if factories:
                    self.facts.add(instance.parts[name], self.call_back(factories, call.given(set())))
        for name in _OPENING:
            self.call(
                {one for one in class_members([kind], name) if one.kind is Kind.FUNCTION},
                call.on({kind if name == "__new__" else instance}),
            )
        self.operate(instance, call)
        return instance

    def _library_function(self, dotted: str, call: Call) -> Things:
        name = dotted.rpartition(".")[2]
        first = call.spread.union(*call.positional[:1])
        self._note_outside(known.outside(dotted), call)
        # In a special method a hash serves a set or a dict, and is not seen.
        if dotted in ("hash", "id") and not getattr(self.facts.doer, "name", "").startswith("__"):
            self._note_outside(known.HASH, call)
        if dotted.startswith("trueodds.") and name == "choose":
            self.facts.effects.draws.add(call.node)
        if dotted.startswith("trueodds.") and name in known.QUESTIONS:
            with self.facts.only_reading():
                self.call(call.arguments, call.given(call.arguments | parts_of(call.arguments)))
            return {self.facts.make(Kind.OPAQUE, (call.node, "answer"))}
        self.facts.effects.affects_all |= known.affects_all(dotted)
        if dotted in ("exec", "eval", "globals") or (dotted in ("locals", "vars") and not call.positional):
            self.facts.read_all(call.scope.module)
            return {self.facts.modules[call.scope.source]}
        if name in known.GENERATORS:
            return {self.facts.library(dotted)}
        if dotted in ("getattr", "vars"):
            return self._any_attribute(first, call) | call.arguments
        if dotted == "type":
            return parts_of(first, ABOVE)
        if dotted in ("copy.copy", "copy.deepcopy", "dataclasses.replace"):
            return {self._copy(first, call, deep=name == "deepcopy")}
        if dotted.partition(".")[0] in ("list", "dict", "set") and "." in dotted:
            return self._library_method(name, first, call)
        if name in ("setattr", "__setattr__"):
            self.store(first, ANY, set().union(*call.positional[1:]), call)
        elif name in known.CHANGING:
            self.facts.change(first or call.arguments, ITEM, set().union(*call.positional[1:]))
        elif known.is_unknown(dotted) and not known.defers(dotted):
            self.facts.change(thing for thing in reachable(call.arguments) if thing.kind not in _CODE)
        self.facts.change(call.keywords.get("out", ()))
        return self._result(dotted, call)

    def _library_method(self, name: str, receiver: Things, call: Call) -> Things:
        if name == "rvs" or (name == "sample" and any(thing.kind is Kind.OPAQUE for thing in receiver)):
            self._note_outside(known.DRAW, call)
        if name not in known.READING:
            merges = name in ("extend", "extendleft", "update", "__init__")
            added = parts_of(call.arguments).union(*call.keywords.values()) if merges else call.arguments
            self.facts.change((thing for thing in receiver if not _is_of_enum(thing)), ITEM, added)
        if name in ("append", "add", "insert", "remove"):
            return set()
        return self._result(f".{name}", call.on(receiver))

    def _note_outside(self, what: str | None, call: Call) -> None:
        effects = self.facts.effects
        if what:
            effects.outside = effects.outside or Outside(what, call.scope.source.span(call.node))
        if what == known.DRAW:
            effects.draws.add(call.node)

    def _result(self, dotted: str, call: Call) -> Things:
        """What a library may give back, having called whatever it was handed."""
        package, name = dotted.partition(".")[0], dotted.rpartition(".")[2]
        given = call.arguments
        if known.defers(dotted):
            holder = self.facts.make(Kind.OPAQUE, call.node, given)
            holder.name = name
            return {holder}
        items = self.elements(given)
        if known.gives_scalar(dotted, of_arrays=any(thing.kind is Kind.OPAQUE for thing in given)):
            return set()
        callbacks = {thing for thing in given if thing.kind in _CODE}
        if callbacks:
            items |= self.call_back(callbacks, call.given((given - callbacks) | items))
        if name in known.PICKING:
            is_plain = len(call.positional) == 1 or name not in ("max", "min")
            return items.union(*call.positional[is_plain:], call.keywords.get("default", ()))
        if name in known.COPYING and package != "numpy":
            pairs = parts_of(items).union(*call.keywords.values()) if name.lower().endswith("dict") else set()
            is_array = any(thing.kind is Kind.OPAQUE for thing in given) and name == "copy"
            return {self.facts.make(Kind.OPAQUE if is_array else Kind.CONTAINER, call.node, items | pairs)}
        made = self.facts.make(Kind.OPAQUE, call.node, items)
        made.name = name if name == "defaultdict" else ""
        self.facts.add(made.parts[ITEM], {made})
        if package in known.LAZY:
            return {self.facts.make(Kind.ITERATOR, call.node, {made, *items})}
        if name in (*known.COPYING, "items", "permutation"):
            return {made}
        kept = given - callbacks
        self.facts.add(made.parts[ITEM], kept)
        return {made, *kept, *items}

    def _any_attribute(self, things: Things, call: Call) -> Things:
        found: Things = set()
        for thing in things:
            names = {name for holder in (thing, *ancestors(thing)) for name in holder.parts if name.isidentifier()}
            for name in thing.scope.values if thing.kind is Kind.MODULE and thing.scope else names | {"unknown"}:
                found |= self.attribute({thing}, name, call)
        return found

    def _copy(self, things: Things, call: Call, *, deep: bool) -> Thing:
        """One thing that stands for the copy, and for all its parts if they are copied too."""
        originals = reachable(things) if deep else things
        classes = parts_of((thing for thing in originals if thing.kind is Kind.INSTANCE), ABOVE)
        copy = self.facts.make(Kind.INSTANCE, call.node)
        self.facts.add(copy.parts[ABOVE], {*classes, self.facts.library("object")})
        held = {part for thing in originals for name, parts in thing.parts.items() if name != ABOVE for part in parts}
        if deep:
            held = {copy, *(thing for thing in held if thing.kind in _CODE)}
        self.facts.add(copy.parts[ANY], held.union(*call.keywords.values()))
        self.facts.add(copy.parts[ITEM], held)
        return copy
