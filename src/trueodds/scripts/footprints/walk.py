"""Goes through statements and expressions, and gives the objects that each may come to."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial

from trueodds.program.library import is_array
from trueodds.scripts import known, syntax
from trueodds.scripts.footprints.calls import Calls, as_value, special_methods
from trueodds.scripts.footprints.table import (
    ANY,
    RESULT,
    Footprint,
    Made,
    Scope,
    all_of,
    kinds_of,
    things_of,
)
from trueodds.scripts.slots import CONTENTS, Things, can_change
from trueodds.scripts.unknown import Unknown, facts


class Walk(Calls):
    def of(self, code: Sequence[ast.AST]) -> Footprint:
        while self._has_grown:
            self._has_grown, self._scope, self._gathered = False, self._frame, {}
            given = all_of(map(self._walk, code))
            # The list grows as calls are met.
            for self._scope in self._called:  # noqa: B020
                for line in syntax.body_of(self._scope.node):
                    self._walk_outermost(line)
        self._found.result = self._real_within(given | self._table[id(None), RESULT])
        return self._found

    def _within(self, node: ast.AST, own: Collection[str]) -> Scope:
        outer, is_ignored = self._scope, self._scope.is_ignored or node in self._ignoring
        inner = node if isinstance(node, syntax.Function) else outer.node
        return self._once((node, outer), partial(Scope, outer.namespace, own, outer, inner, {}, is_ignored))  # type: ignore[no-any-return]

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
                things = things | things_of(facts(thing).may_be)
            # Almost any use of an object may run its special methods.
            for name, method in self._once(kinds := kinds_of(thing), partial(special_methods, kinds)):
                given = self._enter(method, {0: {key: thing}, 1: self._table[key, CONTENTS]})
                self._add(thing, ANY if name == "__getattr__" else CONTENTS, given)
        return things

    def _gives(self, node: ast.AST) -> Things:
        match node:
            case ast.Name(name):
                return self._variable(name, self._scope)
            case ast.Attribute():
                members = self._attributes(node)
                items = self._items({k: it for k, it in members.items() if type(it) is Made and it.member})
                return things_of(map(as_value, members.values())) | items
            case ast.Subscript(holder, index):
                holders, _ = self._walk(holder), self._walk(index)
                self._change({key: it for key, it in holders.items() if isinstance(it, defaultdict)})
                items = self._items(holders) | {key: it for key, it in holders.items() if is_array(it)}
                return items | self._new(node, items) if isinstance(index, ast.Slice) else items
            case ast.Call(function, args, keywords):
                self._unordered.update(args if syntax.last_name(node) in known.ORDERLESS and not keywords else ())
                given: dict[int | str, Things] = {at: self._walk(arg) for at, arg in enumerate(args)}
                given |= {word.arg or ANY: self._walk(word.value) for word in keywords}
                starred = [given[at] for at, arg in enumerate(args) if isinstance(arg, ast.Starred)]
                given[ANY] = all_of([self._items(given.get(ANY, {})), *starred])
                callees = self._attributes(function) if isinstance(function, ast.Attribute) else self._walk(function)
                return self._call_any(list(callees.values()), given, node)
            case ast.FunctionDef() | ast.Lambda():
                made = things_of([scope := self._within(node, syntax.local_names(node))])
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
                self._add(self._scope.node, RESULT, given_back)
            case ast.For(target, value) | ast.comprehension(target, value):
                self._assign(target, self._in_order(self._walk(value), node))
                all_of(self._walk(part) for part in ast.iter_child_nodes(node) if part not in (target, value))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                self._unordered.update(node.generators if node in self._unordered or type(node) is ast.SetComp else ())
                outer = self._scope
                self._scope = self._within(node, syntax.bound_names(it.target for it in node.generators))
                items, self._scope = all_of(map(self._walk, [*ast.iter_child_nodes(node)][::-1])), outer
                return self._container(node, items)
            case ast.withitem(opened, target):
                self._assign(target, (things := self._walk(opened)) | self._items(things))
            case ast.Starred(value):
                return self._in_order(self._walk(value), node)
            case ast.ClassDef() | ast.Import() | ast.ImportFrom():
                self._assign(ast.Tuple([*map(ast.Name, syntax.bound_names([node]))]), {})
            case _:
                return self._of_parts(node, all_of(map(self._walk, ast.iter_child_nodes(node))))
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
                self._set_attribute(self._walk(holder), name, things)
            case ast.Subscript(holder, index):
                self._change(self._walk(holder), things | self._walk(index))

    def _attributes(self, node: ast.Attribute) -> Things:
        if syntax.last_name(node.value) != "super":
            return all_of(self._attribute(it, node.attr) for it in list(self._walk(node.value).values()))
        selves = all_of(self._variable(name, self._scope) for name in syntax.parameters(self._scope.node)[:1]).values()
        return all_of(
            self._member(it, base, node.attr) for it in selves for kind in kinds_of(it) for base in kind.mro()[1:]
        )
