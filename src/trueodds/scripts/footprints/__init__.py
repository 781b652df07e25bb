"""What code that is not run may read, set and change: a points-to analysis over the script's real objects.

One table has what each variable, attribute and container may hold. The code, and each function that it may call, is
walked again until the table stops growing. That must come, since all that one place makes counts as one object. No walk
goes into a call, so a deep or recursive program takes no stack.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from trueodds.scripts.footprints.calls import OPENING
from trueodds.scripts.footprints.table import Footprint
from trueodds.scripts.footprints.walk import Walk
from trueodds.scripts.slots import Slot

__all__ = ["OPENING", "Footprint", "footprint", "footprint_of_calling"]


def footprint(
    code: Sequence[ast.stmt | ast.expr],
    namespace: dict[str, Any],
    variables: Mapping[str, Any] | None = None,
    ignoring: Collection[ast.AST] = (),
) -> Footprint:
    """`variables` are those of the code's frame. What the functions in `ignoring` set and change is left out."""
    return Walk(namespace, variables or {}, ignoring).of(code)


def footprint_of_calling(function: Any, arguments: Mapping[str, Any]) -> Footprint:
    call = ast.parse(f"__function__({', '.join(f'{name}={name}' for name in arguments)})").body
    found = footprint(call, {}, {"__function__": function, **arguments})
    del found.reads[Slot(None, "__function__")]
    return found
