"""NAME=value for the variables of a script. Each read of the variable gets the value, whatever the script has set."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator, Mapping
from dataclasses import field
from enum import Enum
from fractions import Fraction
from types import ModuleType
from typing import Any

from trueodds import typed
from trueodds.errors import InputError
from trueodds.quick_classes import dataclass
from trueodds.scripts import syntax
from trueodds.scripts.running.instrumenting import Site
from trueodds.scripts.slots import is_own
from trueodds.scripts.sources import Source
from trueodds.scripts.unknown import PROMPT, Unknown, facts
from trueodds.typed.guides import EMPTY
from trueodds.typed.slips import refuse_slip
from trueodds.typed.uses import examples_in

#: The owner of a name that is an argument of a class, and of one that the trial itself takes.
CONSTRUCTOR, TRIAL = "a constructor", "the trial"
#: The line of a function, or a file's path. It is "" for any imported file.
Owner = int | str


@dataclass
class Settings:
    main: Source
    params: Mapping[str, Any]
    #: Whose variable each name is. Until that is known, it is the script's or else anyone's.
    owners: Mapping[str, Owner] = field(default_factory=dict)
    #: The values as they were last read, and whose variables of those names the script has read.
    given: dict[str, Any] = field(default_factory=dict)
    met: dict[str, set[Owner]] = field(default_factory=dict)
    #: Whose variable each name was when the script first read it, if it then held what is typed at that line.
    asked: dict[str, tuple[Owner, int]] = field(default_factory=dict)

    def applies(self, name: str, owner: Owner) -> bool:
        wanted = self.owners.get(name, self.main.path if self.is_set_at_top_level(name) else None)
        is_imported = isinstance(owner, str) and owner not in (self.main.path, CONSTRUCTOR)
        return owner == wanted or (wanted is None and owner != CONSTRUCTOR) or (wanted == "" and is_imported)

    def is_given_at(self, name: str, site: Site) -> bool:
        """A function may have a variable of its own by that name."""
        owner = site.owner(name)
        return owner is None or self.applies(name, owner.node.lineno)

    def is_free(self, name: str) -> bool:
        """Whether it is given, and is for the trial to take: it is no variable of the script's."""
        return name in self.params and self.owners.get(name, TRIAL) == TRIAL

    def is_set_at_top_level(self, name: str) -> bool:
        return name in syntax.assigned_at_top_level(self.main.tree)

    def value(self, name: str, current: Any, namespace: Mapping[str, Any]) -> Any:
        """It is read as the kind of value that the script has there."""
        if type(value := self.params[name]) is Unknown:
            return value
        is_asked = type(current) is Unknown and facts(current).cause.what == PROMPT
        example = facts(current).like if type(current) is Unknown else current
        is_code = is_own(example) or isinstance(example, ModuleType) or is_own(type(example))
        if is_code and not isinstance(example, Enum | tuple) and isinstance(value, dict | str | typed.Typed):
            raise InputError(
                f"{name} is code or an object, and cannot be set, whole or in part.",
                fix="Set a plain variable that it is made from, by its name alone: RATE=10.",
            )
        if is_asked and type(example) is str and isinstance(value, int | float | Fraction):
            value = str(float(value) if isinstance(value, Fraction) else value)
        example = EMPTY if example is None and type(current) is Unknown else example
        kind = typed.kind_of(next(self._annotations(name), EMPTY), example, namespace)
        found = self.given[name] = typed.read(name, copy.deepcopy(value), kind)
        # Text that the script has anywhere is no slip: it may be a key of a table that is not built yet.
        if type(found) is str and not any(getattr(node, "value", None) == found for node in ast.walk(self.main.tree)):
            refuse_slip(name, value, found, [example, *examples_in(self.main.tree, name, namespace)])
        return copy.deepcopy(found) if isinstance(found, list | dict | set) else found

    def _annotations(self, name: str) -> Iterator[str]:
        for node in ast.walk(self.main.tree):
            match node:
                case ast.AnnAssign(ast.Name(target), annotation) | ast.arg(target, ast.expr() as annotation) if (
                    target == name
                ):
                    yield ast.unparse(annotation)
