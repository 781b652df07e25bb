"""A question is about the moment at which it was asked, though it is worked out later."""

from __future__ import annotations

import dis
from enum import Flag
from functools import cached_property
from types import CellType, FunctionType, ModuleType
from typing import Any

from trueodds.copying.code import Copier, names_in, nested
from trueodds.decision import Chooser
from trueodds.quick_classes import dataclass


class Moment(Copier):
    """Copies the parts of a question as it is asked."""

    def is_holder(self, kind: type) -> bool:
        return super().is_holder(kind) or kind.__module__.startswith("trueodds.consoles")

    def branch(self) -> Moment:
        """One with the same copies, to which more data can be added without this one's knowing."""
        made = Moment()
        vars(made).update(vars(self), copies=dict(self.copies), originals=dict(self.originals))
        return made

    def added(self, condition: Any) -> Any:
        """A copy of a function that joins the question now. Its variables are today's, and its classes the model's."""
        return _Later(self)(condition)

    def chooser(self, chooser: Chooser | None) -> Chooser | None:
        made: Chooser | None = self(chooser)
        has_twins = made is not chooser and any(map(self.is_code, self.copies.values()))
        return Translating(made, (self,)) if made and has_twins else made

    @cached_property
    def assigned(self) -> set[str]:
        """The outer variables that the copied code assigns."""
        codes = [code for it in self.copies.values() if type(it) is FunctionType for code in nested(it.__code__)]
        return {
            step.argval
            for code in codes
            for step in dis.get_instructions(code)
            if step.opname == "STORE_GLOBAL" or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Moment, *super().__reduce__()[1:]


def classes_with_field(model: Any, name: str) -> list[type]:
    """The dataclasses and NamedTuples that a model can reach and that have this field."""
    (moment := Moment())(model)
    classes = [made for made in moment.copies.values() if isinstance(made, type)]
    return [it for it in classes if name in getattr(it, "_fields", getattr(it, "__dataclass_fields__", ()))]


class _Later(Copier):
    def __init__(self, earlier: Moment) -> None:
        super().__init__()
        self._earlier = earlier

    def make(self, thing: Any) -> Any:
        copies = self._earlier.copies
        if id(thing) in copies and not isinstance(thing, CellType | ModuleType):
            return copies[id(thing)]
        if isinstance(thing, Flag) and id(type(thing)) in copies:
            return copies[id(type(thing))](thing.value)
        if type(thing) is FunctionType:
            for name, cell in zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True):
                if id(cell) in copies and name in self._earlier.assigned:
                    self.note(cell, copies[id(cell)])
        return super().make(thing)

    def home(self, function: FunctionType) -> dict[str, Any]:
        """A variable that the model assigns is read as the game leaves it."""
        earlier = self._earlier.homes.get(id(function.__globals__))
        if earlier and names_in(function.__code__) & self._earlier.assigned & vars(earlier).keys():
            return vars(earlier)
        return super().home(function)


@dataclass(frozen=True)
class Translating:
    """Decisions hold the user's own classes, where a copied strategy knows only their copies."""

    chooser: Chooser
    #: Each made its copy from that of the one before.
    moments: tuple[Moment, ...]

    def __call__(self, name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
        if all(type(value) in (int, str, bool) for value in (*options, *seen.values())):
            return self.chooser(name, options, seen)
        offered = options
        for moment in self.moments:
            offered, seen = moment.added((offered, seen))
        taken = self.chooser(name, offered, seen)
        return next((option for option, its_copy in zip(options, offered, strict=True) if its_copy is taken), taken)
