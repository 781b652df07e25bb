"""Inside a class, Python reads `__name` as `_Class__name`."""

from __future__ import annotations

import ast

#: The field of each node that holds such a name. The keywords of a call are left as they are.
_FIELDS: dict[type, str] = {ast.Name: "id", ast.Attribute: "attr", ast.arg: "arg", ast.alias: "asname"}
_FIELDS |= dict.fromkeys((ast.FunctionDef, ast.ExceptHandler, ast.MatchAs, ast.MatchStar), "name")
_FIELDS |= {ast.MatchMapping: "rest"}


def spell_out(node: ast.AST, owner: str = "") -> None:
    """Changes the tree to have the names that its compiled code has."""

    def in_full(name: str) -> str:
        return f"_{owner}{name}" if name.startswith("__") and not name.endswith("__") else name

    if owner and isinstance(node, ast.Global | ast.Nonlocal):
        node.names = list(map(in_full, node.names))
    elif owner and (field := _FIELDS.get(type(node))) and getattr(node, field):
        setattr(node, field, in_full(getattr(node, field)))
    for child in ast.iter_child_nodes(node):
        spell_out(child, node.name.lstrip("_") if isinstance(node, ast.ClassDef) else owner)
