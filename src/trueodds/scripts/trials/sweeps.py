"""The values that a script tries for a setting, so that a refusal can give the command that tries them too."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from trueodds.scripts import syntax
from trueodds.scripts.trials.arguments import Arguments
from trueodds.scripts.trials.places import LoopPlace

_MOST = 12


def sweeps_around(arguments: Arguments, place: LoopPlace) -> dict[str, str | None]:
    """From the calls of the loop's function, and from the loops around it."""
    found = {}
    if function := place.function:
        found = {name: _typed(arguments.all_passed(function, name)) for name in syntax.parameters(function)}
    for outer in place.within:
        match outer:
            case ast.For(ast.Name(name), ast.List(entries) | ast.Tuple(entries)):
                found[name] = _typed(entries)
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), bounds)):
                numbers = [one.value for one in bounds if isinstance(one, ast.Constant) and isinstance(one.value, int)]
                if 0 < len(numbers) == len(bounds) <= 3 and numbers[2:] != [0]:
                    found[name] = _typed([ast.Constant(number) for number in range(*numbers)[: _MOST + 1]])
    return found


def _typed(entries: Sequence[ast.expr | None]) -> str | None:
    values = [entry.value if isinstance(entry, ast.Constant) else None for entry in entries]
    is_plain = all(isinstance(one, int | float) or (isinstance(one, str) and one.isidentifier()) for one in values)
    words = dict.fromkeys(map(str, values))
    return ",".join(words) if is_plain and len(words) <= _MOST else None
