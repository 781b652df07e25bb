"""Works out what statements may read, bind, change and draw, without running them.

This is a points-to analysis in the manner of Andersen (1994): within a step the order of statements is ignored,
and its text is read again and again until nothing more is learnt.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable

from trueodds.scripts import syntax
from trueodds.scripts.analysis import definitions
from trueodds.scripts.analysis.calls import Call, Calls
from trueodds.scripts.analysis.facts import Facts
from trueodds.scripts.analysis.imports import trace_import
from trueodds.scripts.analysis.orders import Orders
from trueodds.scripts.analysis.things import (
    ABOVE,
    ITEM,
    RECEIVER,
    Effects,
    Kind,
    Scope,
    Thing,
    Things,
    parts_of,
)
from trueodds.scripts.sources import Project


class Tracer:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.facts = Facts()
        self.calls = Calls(self.facts, self._enter)
        self._orders = Orders(self.facts)
        self._scopes: dict[Hashable, Scope] = {}
        self._guessing = False

    def trace(self, index: int, action: Callable[[], object]) -> Effects:
        self.facts.begin(index)
        self._scopes = {}
        # Methods are guessed at by name only once nothing more can be learnt of their objects.
        for guessing in (False, True):
            self._guessing, self.facts.grew = guessing, True
            while self.facts.grew:
                self.facts.grew, self.facts.followed = False, set()
                action()
        return self.facts.effects

    def run(self, statements: Iterable[ast.stmt], scope: Scope) -> None:
        for statement in statements:
            self._statement(statement, scope)

    def _statement(self, node: ast.stmt, scope: Scope) -> None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                definitions.define(self, node, definitions.function_thing(self, node, scope), scope)
            case ast.ClassDef():
                definitions.define(self, node, definitions.class_thing(self, node, scope), scope)
            case ast.Import() | ast.ImportFrom():
                trace_import(node, scope, self.project, self.facts)
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign_from(target, value, scope)
            case ast.AnnAssign(target, annotation, value):
                definitions.read_annotations(self, [annotation] if scope.is_class or not scope.parent else [], scope)
                if value:
                    self._assign_from(target, value, scope)
            case ast.AugAssign(target, operator, value):
                old, added = self._tally(target, scope), self.value(value, scope)
                self._orders.take(added if isinstance(operator, ast.Add) else set(), node, scope)
                self.calls.store(old, ITEM, self.calls.elements(added), Call(node, scope))
                self._assign(target, old, scope, self._tally)
            case ast.Expr(ast.Call(ast.Attribute(diary, "append"), [entry]) as call):
                at = Call(call, scope, [self.value(entry, scope)])
                self.calls.call(self.calls.attribute(self._tally(diary, scope), "append", at), at)
            case ast.Return(value) if value:
                self.facts.add(scope.returned, self.value(value, scope))
            case ast.Delete(targets):
                for target in targets:
                    self.value(target, scope)
                    self._assign(target, set(), scope)
            case _:
                self._headers(node, scope)
                for block in syntax.blocks(node):
                    self.run(block, scope)

    def _headers(self, node: ast.stmt, scope: Scope) -> None:
        values = self.values(
            (part for part in ast.iter_child_nodes(node) if part is not vars(node).get("target")), scope
        )
        if isinstance(node, ast.For | ast.AsyncFor):
            self._orders.take(values, node, scope)
            self._assign(node.target, self.calls.elements(values), scope)
        for item in getattr(node, "items", ()):
            entered = self.value(item.context_expr, scope)
            if item.optional_vars:
                self._assign(item.optional_vars, entered | parts_of(entered), scope)
        for handler in getattr(node, "handlers", ()):
            self.values([handler.type], scope)
            if handler.name:
                self.facts.bind(scope.variable(handler.name), set())
        for case in getattr(node, "cases", ()):
            inner = {part for thing in values | parts_of(values) for parts in thing.parts.values() for part in parts}
            for name in syntax.bound_names([case.pattern]):
                self.facts.bind(scope.variable(name), values | inner)
            self.values([case.guard, *ast.walk(case.pattern)], scope)

    def _tally(self, node: ast.expr, scope: Scope) -> Things:
        """The value of a place that is only being added to."""
        match node:
            case ast.Name(name):
                return self.facts.read(scope.variable(name), consulting=False)
            case ast.Subscript(holder, index):
                self.value(index, scope)
                return self._subscript(node, self._tally(holder, scope))
        return self.value(node, scope)

    def _assign_from(self, target: ast.expr, value: ast.expr, scope: Scope) -> None:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            for place, part in zip(target.elts, value.elts, strict=True):
                self._assign(place, self.value(part, scope), scope)
        else:
            self._assign(target, self.value(value, scope), scope)

    def _assign(
        self, target: ast.expr, values: Things, scope: Scope, read: Callable[[ast.expr, Scope], Things] | None = None
    ) -> None:
        match target:
            case ast.Name(name):
                self.facts.bind(scope.variable(name), values)
            case ast.Tuple(places) | ast.List(places):
                self._orders.take(values, target, scope)
                for place in places:
                    self._assign(place, self.calls.elements(values), scope)
            case ast.Starred(place):
                self._assign(place, {self.facts.make(Kind.CONTAINER, target, values)}, scope)
            case ast.Attribute(holder, name):
                self.calls.store(self.value(holder, scope), name, values, Call(target, scope))
            case ast.Subscript(holder, index):
                holders = (read or self.value)(holder, scope)
                values = parts_of(values) if isinstance(index, ast.Slice) else values | self.value(index, scope)
                self.values([index], scope)
                self.facts.effects.affects_all |= any(thing.kind is Kind.MODULE for thing in holders)
                self.calls.store(holders, ITEM, values, Call(target, scope))

    def values(self, nodes: Iterable[ast.AST | None], scope: Scope) -> Things:
        return {thing for node in nodes if isinstance(node, ast.expr) for thing in self.value(node, scope)}

    def value(self, node: ast.expr, scope: Scope) -> Things:
        things = self._value(node, scope)
        for thing in things:
            if thing.kind is Kind.INSTANCE:
                self.calls.operate(thing, Call(node, scope))
        return things

    def _value(self, node: ast.expr, scope: Scope) -> Things:
        match node:
            case ast.Constant():
                return set()
            case ast.Name(name):
                return self.facts.read(scope.variable(name))
            case ast.Attribute(ast.Call(ast.Name("super")), name):
                return self._above(name, Call(node, scope))
            case ast.Attribute(holder, name):
                return self.calls.attribute(self.value(holder, scope), name, Call(node, scope))
            case ast.Subscript(holder, index):
                self.value(index, scope)
                return self._subscript(node, self.value(holder, scope))
            case ast.Call():
                return self._call(node, scope)
            case ast.Lambda():
                return {definitions.function_thing(self, node, scope)}
            case ast.NamedExpr(target, value):
                self._assign(target, values := self.value(value, scope), scope)
                return values
            case ast.Starred(value):
                self._orders.take(values := self.value(value, scope), node, scope)
                return self.calls.elements(values)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self._comprehension(node, scope)
            case ast.Dict(keys, entries):
                merged = self.values((entry for key, entry in zip(keys, entries, strict=True) if key is None), scope)
                return {self.facts.make(Kind.CONTAINER, node, self.values([*keys, *entries], scope) | parts_of(merged))}
        inner = self.values(ast.iter_child_nodes(node), scope)
        match node:
            case ast.List() | ast.Tuple() | ast.Set():
                self._orders.mark(node, made := {self.facts.make(Kind.CONTAINER, node, inner)}, inner)
                return made
            case ast.BinOp() | ast.UnaryOp() if inner:
                kind = Kind.CONTAINER if all(thing.kind is Kind.CONTAINER for thing in inner) else Kind.OPAQUE
                instances = {thing for thing in inner if thing.kind is Kind.INSTANCE}
                self._orders.mark(node, made := {self.facts.make(kind, node, parts_of(inner))}, inner)
                return made | instances
            case ast.Compare() if any(thing.kind is Kind.OPAQUE for thing in inner):
                return {self.facts.make(Kind.OPAQUE, node)}
            case ast.Yield() | ast.YieldFrom():
                self.facts.add(scope.returned, inner if isinstance(node, ast.Yield) else parts_of(inner))
            case ast.BoolOp() | ast.IfExp() | ast.Await():
                return inner
        return set()

    def _subscript(self, node: ast.Subscript, holders: Things) -> Things:
        # Part of an array is a view of it, and an object's __dict__ stands for the object.
        found = {thing for thing in holders if thing.kind in (Kind.OPAQUE, Kind.LIBRARY)}
        if isinstance(node.slice, ast.Slice):
            return found | ({self.facts.make(Kind.CONTAINER, node, parts_of(holders))} if holders else set())
        for thing in holders:
            if thing.kind is Kind.MODULE and thing.scope:
                found |= self.facts.read_all(thing.scope)
            elif thing.name == "defaultdict":
                self.facts.change([thing])
        return found | parts_of(holders)

    def _call(self, node: ast.Call, scope: Scope) -> Things:
        self._orders.before_call(node)
        starred = next((at for at, arg in enumerate(node.args) if isinstance(arg, ast.Starred)), len(node.args))
        unnamed = self.values((keyword.value for keyword in node.keywords if not keyword.arg), scope)
        call = Call(
            node,
            scope,
            [self.value(arg, scope) for arg in node.args[:starred]],
            {keyword.arg: self.value(keyword.value, scope) for keyword in node.keywords if keyword.arg},
            self.values(node.args[starred:], scope) | parts_of(unnamed),
        )
        callees = self.value(node.func, scope)
        if isinstance(node.func, ast.Attribute):
            if node.func.attr == "update" and syntax.last_name(node.func.value) in ("globals", "locals", "vars"):
                self.facts.effects.affects_all = True
            if self._guessing and all(callee.kind is Kind.OPAQUE or callee.name for callee in callees):
                self._guess(node.func, call)
            if node.func.attr in ("split", "rsplit", "splitlines"):
                # Text is no thing, but these methods of it make one.
                return {self.facts.make(Kind.CONTAINER, node), *self.calls.call(callees, call)}
        results = self.calls.call(callees, call)
        if all(callee.name for callee in callees):
            receiver = parts_of(callees, RECEIVER)
            self._orders.call(node, call.spread.union(*call.positional), receiver, scope)
            self._orders.mark(node, results, receiver)
        return results

    def _guess(self, method: ast.Attribute, call: Call) -> None:
        """Follows every method of that name, where the object is one that was lost track of."""
        receiver = self.value(method.value, call.scope)
        if all(thing.kind is Kind.OPAQUE for thing in receiver):
            members = parts_of(self.facts.classes, method.attr)
            self.calls.call({member for member in members if member.kind is Kind.FUNCTION}, call.on(receiver))

    def _above(self, name: str, at: Call) -> Things:
        """`super().name`."""
        function = at.scope.owner
        if not (function and function.scope and function.scope.owner and isinstance(function.node, syntax.Function)):
            return set()
        receivers = {thing for first in syntax.parameters(function.node)[:1] for thing in at.scope.values[first]}
        # With several bases, the next class in line may be a sibling of this one.
        classes = parts_of({function.scope.owner, *parts_of(receivers, ABOVE)}, ABOVE)
        return {
            found for thing in receivers for kind in classes for found in self.calls.member(thing, {kind}, name, at)
        }

    def _comprehension(self, node: syntax.Comprehension, outer: Scope) -> Things:
        names = set(syntax.bound_names(clause.target for clause in node.generators))
        scope = self._scopes.setdefault((node, outer), Scope(outer.source, outer, names))
        for clause in node.generators:
            items = self.value(clause.iter, outer if clause is node.generators[0] else scope)
            self._orders.take(set() if isinstance(node, ast.SetComp) else items, node, scope)
            self._assign(clause.target, self.calls.elements(items), scope)
            self.values(clause.ifs, scope)
        kind = Kind.ITERATOR if isinstance(node, ast.GeneratorExp) else Kind.CONTAINER
        made = {self.facts.make(kind, node, self.values(ast.iter_child_nodes(node), scope))}
        self._orders.mark(node, made, set())
        return made

    def _enter(self, function: Thing, call: Call) -> Things:
        node, outer = function.node, function.scope
        assert isinstance(node, syntax.Function) and outer is not None
        if function not in self._scopes:
            self._scopes[function] = definitions.frame(function)
            self._scopes[function].cells = Thing(Kind.CONTAINER, self.facts.index)
        scope = self._scopes[function]
        names = syntax.parameters(node)
        count = len(node.args.posonlyargs + node.args.args)
        given = dict(zip(names[:count], call.positional, strict=False)) | call.keywords
        # After `deck = deck.copy()` the argument is out of reach, so it is kept in a scope that only that line sees.
        copies = syntax.replaced_parameters(node)
        arriving = self._scopes.setdefault((function, "arguments"), Scope(outer.source, scope, set(copies.values())))
        for name in names:
            values = given[name] if name in given else call.spread | parts_of([function], f"={name}")
            self.facts.bind(arriving.variable(name), values)
        for starred in filter(None, (node.args.vararg, node.args.kwarg)):
            rest = call.spread.union(*call.positional[count:], *call.keywords.values())
            self.facts.bind(scope.variable(starred.arg), {self.facts.make(Kind.CONTAINER, starred, rest)})
        self.facts.effects.called.add(node)
        self.facts.effects.callees[call.node].add(node)
        if function not in self.facts.followed:
            self.facts.followed.add(function)
            caller, self.facts.doer = self.facts.doer, node
            for statement in syntax.body_of(node):
                if isinstance(statement, ast.Assign) and statement in copies:
                    alone = Scope(outer.source, scope, {copies[statement]}, values=arriving.values)
                    before = self._scopes.setdefault((function, statement), alone)
                    self._assign(statement.targets[0], self.value(statement.value, before), scope)
                else:
                    self._statement(statement, scope)
            self.facts.doer = caller
        if scope.yields:
            return {self.facts.make(Kind.ITERATOR, function, scope.returned)}
        return set(scope.returned)
