"""Writes the body of a loop as a function that returns its variables."""

from __future__ import annotations

import ast
from collections.abc import Collection
from dataclasses import dataclass

from trueodds.errors import ModelError
from trueodds.scripts import syntax
from trueodds.scripts.analysis.script import Script
from trueodds.scripts.analysis.things import Effects, Kind, Scope, reachable
from trueodds.scripts.trials.tallies import standalone


@dataclass(frozen=True)
class Pass:
    #: One that returns all its variables, and one that returns only those that the script is after.
    definitions: list[ast.FunctionDef]
    #: Statements to run before it is defined.
    opening: list[ast.stmt]
    effects: Effects
    #: What each tally stands for.
    meanings: list[str]
    others: list[str]

    def note(self, line: int | None) -> str:
        ending = f": {'; '.join(self.meanings)}." if self.meanings else "."
        if self.others:
            ending += f" --of may also use {', '.join(self.others)}."
        return f"One trial is one {f'pass of the loop at line {line}' if line else 'run of the script'}{ending}"


def one_pass(script: Script, loop: syntax.Loop, scope: Scope, given: Collection[str]) -> Pass:
    for node in syntax.walk(loop.body):
        if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom):
            raise ModelError(
                "This loop returns or yields for its function, so one pass of it does not stand alone.",
                span=scope.source.span(node),
                fix="Name the function as the trial, as in file.py:function.",
            )
    counters = set(syntax.bound_names([loop.target])) - set(given) if isinstance(loop, ast.For) else set()
    original = list(map(syntax.without_declarations, loop.body))
    entangled = _shared_names(script, script.effects(loop.body, scope), scope)
    alone = standalone(_with_own_decks(script, original, scope, entangled), counters, entangled)
    body = _ending_early(alone.body, loop)
    assigned = [name for name in syntax.bound_names(body) if name not in alone.tallies]
    scope.names.update({*alone.tallies, *assigned} - scope.declared_global if scope.parent else ())
    effects = script.effects(body, scope)
    shared = _used_by_helpers(effects, scope)

    exposed: set[str] = set()
    settled = set(alone.tallies)
    for statement in alone.body:
        exposed |= _used_by_helpers(script.effects([statement], scope), scope) - settled
        settled = _follow([statement], settled, exposed)
    carried = {name for name in exposed.intersection(assigned) if _may_carry(script, scope, name, alone.body)}
    for name in {*assigned, *alone.tallies} - carried:
        effects.reads.pop(scope.variable(name), None)

    for name in carried:
        effects.consults[scope.variable(name)].add(None)

    outer = [name for name in assigned if name in carried | shared]
    by_helpers = [name for (place, name) in effects.binds if place is scope and name not in {*assigned, *alone.tallies}]
    inner_counters = syntax.bound_names(node.target for node in syntax.walk(alone.body) if isinstance(node, ast.For))
    fields = [*alone.tallies, *reversed(assigned), *by_helpers]
    fields = [name for name in fields if name[0] != "_" and name not in inner_counters and _is_data(scope, name)]
    if not fields:
        raise ModelError(
            "A pass of this loop sets no variable, so it has no outcome.",
            span=scope.source.span(loop),
            fix="Keep what you want the odds of in a variable, or name a function that returns it: file.py:function.",
        )

    opening = [f"{'global' if scope.variable(name).scope.parent is None else 'nonlocal'} {name}" for name in outer]
    opening += [f"{name} = {start}" for name, (start, _) in alone.tallies.items()]
    sure = settled if body is alone.body else set()
    opening += [f"{name} = None" for name in assigned if name in fields and name not in exposed | sure]
    start = [*(syntax.written(line, loop) for line in opening), *body]
    # The count of passes says nothing, and lists and objects are mostly the game's workings.
    counted = [name for name in alone.tallies if name in fields and not _counts_passes(name, alone.body)]
    plain = [name for name in fields if not scope.variable(name).scope.values.get(name)]
    headline = counted or plain or fields
    others = [name for name in fields if name not in headline]
    definitions = [
        _returning("one_pass", start, [*headline, *others], loop),
        _returning("in_brief", start, headline, loop),
    ]
    before = [syntax.written(f"{name} = None", loop) for name in outer if name not in carried]

    groups: dict[str, list[str]] = {}
    for name, (_, meaning) in alone.tallies.items():
        groups.setdefault(meaning, []).append(name)
    meanings = [f"{' and '.join(names)} {'are' if names[1:] else 'is'} {meaning}" for meaning, names in groups.items()]
    return Pass(definitions, before, effects, meanings, others)


def _returning(name: str, body: list[ast.stmt], fields: list[str], loop: syntax.Loop) -> ast.FunctionDef:
    closing = syntax.written("return {" + ", ".join(f"{field!r}: {field}" for field in fields) + "}", loop)
    return syntax.written_function(name, "", [*body, closing], loop)


def _counts_passes(name: str, body: list[ast.stmt]) -> bool:
    return f"{name} += 1" in map(ast.unparse, body)


def _with_own_decks(script: Script, body: list[ast.stmt], scope: Scope, entangled: set[str]) -> list[ast.stmt]:
    """Gives the pass its own copy of a list that it first shuffles and then only reads: no order carries over."""
    for place, statement in enumerate(body):
        match statement:
            case ast.Expr(ast.Call(shuffler, [ast.Name(name)])) if syntax.last_name(shuffler) == "shuffle":
                others = [*body[:place], *body[place + 1 :]]
                is_library = all(thing.kind is Kind.LIBRARY for thing in script.values(shuffler, scope))
                held = reachable(script.values(syntax.named(name, statement), scope))
                is_touched = name in entangled.union(*map(syntax.read_names, body[:place]))
                is_rebound = any(
                    isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store)
                    for line in body
                    for node in ast.walk(line)
                )
                if (
                    is_library
                    and not is_touched
                    and not is_rebound
                    and held.isdisjoint(script.effects(others, scope).changes)
                ):
                    renamed = [syntax.filled(line, {name: syntax.named(f"_{name}", statement)}) for line in body]
                    return [syntax.written(f"_{name} = {name}.copy()", statement), *renamed]
    return body


def _used_by_helpers(effects: Effects, scope: Scope) -> set[str]:
    """The names by which functions defined outside the pass share its variables."""
    return {
        variable.name
        for variable in {*effects.reads, *effects.binds}
        if variable == scope.variable(variable.name)
        and any(effects.consults.get(variable, set()) | effects.binds.get(variable, set()))
    }


def _shared_names(script: Script, effects: Effects, scope: Scope) -> set[str]:
    """The names that cannot be mere tallies, since the game may reach them in some other way."""
    inside = [node for function in effects.called for node in ast.walk(function)]
    names = {node.attr for node in inside if isinstance(node, ast.Attribute)}
    names |= {getattr(function, "name", "") for function in effects.called} | _used_by_helpers(effects, scope)
    consulted = {variable: reachable(effects.reads[variable]) for variable in effects.consults}
    for variable, things in effects.reads.items():
        earlier = {thing for thing in things if thing.born < len(script.steps)}
        if any(other != variable and earlier & held for other, held in consulted.items()):
            names.add(variable.name)
    return names


def _follow(block: list[ast.stmt], settled: set[str], exposed: set[str]) -> set[str]:
    """Adds to `exposed` what may be read before the pass sets it, and gives what is surely set at the end."""
    settled = set(settled)
    for statement in block:
        match statement:
            case ast.If(test, body, orelse):
                exposed |= syntax.read_names(test) - settled
                settled |= set(syntax.bound_names([getattr(test, "left", test)] if _is_walrus(test) else []))
                ends = [(_follow(part, settled, exposed), part) for part in (body, orelse)]
                onward = [end for end, part in ends if not (part and isinstance(part[-1], ast.Break | ast.Continue))]
                settled = set.intersection(*onward) if onward else settled
            case ast.For(target, header, body, orelse):
                exposed |= syntax.read_names(header) - settled
                _follow(body, settled | set(syntax.bound_names([target])), exposed)
                _follow(orelse, settled, exposed)
            case ast.While(test, body, orelse):
                exposed |= syntax.read_names(test) - settled
                settled |= set(syntax.bound_names([getattr(test, "left", test)] if _is_walrus(test) else []))
                _follow(body, settled, exposed)
                _follow(orelse, settled, exposed)
                if isinstance(test, ast.Constant) and test.value:
                    settled |= _set_before_leaving(body)
            case _:
                exposed |= syntax.read_names(statement) - settled
                settled |= syntax.surely_bound(statement)
    return settled


def _is_walrus(test: ast.expr) -> bool:
    return isinstance(test.left if isinstance(test, ast.Compare) else test, ast.NamedExpr)


def _set_before_leaving(body: list[ast.stmt]) -> set[str]:
    settled: set[str] = set()
    for statement in body:
        if any(isinstance(node, ast.Break) for node in syntax.walk([statement])):
            break
        settled |= syntax.surely_bound(statement)
    return settled


def _may_carry(script: Script, scope: Scope, name: str, body: list[ast.stmt]) -> bool:
    """Whether a variable that may be read before it is set is to start with its value from before the loop.

    If not, it starts unbound, and to read it so is an error that the model reports.
    """
    binders = script.binders(scope.variable(name))
    if binders and not binders[-1].effects.outside:
        return True
    first = next(statement for statement in syntax.walk(body) if _touches(statement, name))
    return bool(binders) and name in syntax.read_names(first)


def _touches(node: ast.AST, name: str) -> bool:
    is_simple = isinstance(node, ast.expr) or (isinstance(node, ast.stmt) and not any(syntax.blocks(node)))
    return is_simple and name in {*syntax.read_names(node), *syntax.bound_names([node])}


def _is_data(scope: Scope, name: str) -> bool:
    things = scope.variable(name).scope.values.get(name, ())
    return not any(
        thing.kind in (Kind.FUNCTION, Kind.CLASS, Kind.LIBRARY, Kind.MODULE, Kind.ITERATOR) for thing in things
    )


def _ending_early(body: list[ast.stmt], loop: syntax.Loop) -> list[ast.stmt]:
    """The body, with `break` and `continue` ending the pass. It is the same list if it has neither."""
    exits = _exits(body)
    if not exits:
        return body
    for block, place in exits:
        block[place] = ast.copy_location(ast.Break(), block[place])
    once = syntax.written("while True: break", loop)
    assert isinstance(once, ast.While)
    once.body[:0] = body
    return [once]


def _exits(block: list[ast.stmt]) -> list[tuple[list[ast.stmt], int]]:
    found = []
    for place, statement in enumerate(block):
        if isinstance(statement, ast.Break | ast.Continue):
            found.append((block, place))
        elif isinstance(statement, syntax.Loop):
            found += _exits(statement.orelse)
        elif not isinstance(statement, syntax.Definition):
            found += [one for inner in syntax.blocks(statement) for one in _exits(inner)]
    return found
