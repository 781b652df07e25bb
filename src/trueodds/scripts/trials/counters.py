"""Finds the tallies that a loop keeps in an object, through its methods."""

from __future__ import annotations

import ast

from trueodds.scripts import syntax
from trueodds.scripts.analysis.script import Script
from trueodds.scripts.analysis.things import Kind, Scope, parts_of, reachable

_REFLECTION = {"getattr", "setattr", "vars", "__dict__", "asdict", "astuple", "attrgetter"}


def kept_by_objects(script: Script, body: list[ast.stmt], scope: Scope) -> dict[str, str]:
    """`{"wins": "game.wins"}`, where the pass calls a method of `game` that only ever adds to `self.wins`."""
    called = script.effects(body, scope).called
    nodes = [node for root in (*body, *called) for node in ast.walk(root)]
    if _REFLECTION.intersection(map(syntax.last_name, nodes)):
        return {}
    added = {
        node.target: node.target.attr
        for node in nodes
        if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add | ast.Sub)
        if isinstance(node.target, ast.Attribute)
    }
    seen = {node.attr for node in nodes if isinstance(node, ast.Attribute) and node not in added}
    names = set().union(*map(syntax.read_names, body)) - set(syntax.bound_names(body))
    held = {name: script.values(syntax.named(name, body[0]), scope) for name in sorted(names)}
    found = {}
    for tally in dict.fromkeys(sorted(added.values())):
        owners = [thing for thing in reachable(set().union(*held.values())) if tally in thing.parts]
        is_number = not parts_of(owners, tally) and _starts_as_number(tally, called | {script.project.main.tree})
        # With two such objects the name would be ambiguous.
        holders = [name for name, things in held.items() if things == set(owners)]
        if tally not in seen and is_number and len(owners) == len(holders) == 1 and owners[0].kind is Kind.INSTANCE:
            found[tally] = f"{holders[0]}.{tally}"
    return found


def _starts_as_number(attribute: str, roots: set[ast.AST]) -> bool:
    """Text is added to as well, and cannot start a pass at 0."""
    return any(
        all(isinstance(getattr(part, "value", None), int | float) for part in getattr(node.value, "elts", [node.value]))
        for root in roots
        for node in ast.walk(root)
        if isinstance(node, ast.Assign)
        and any(attribute == syntax.last_name(part) for target in node.targets for part in ast.walk(target))
    )
