"""What each variable, attribute and container may hold, and what has been found to be read, set and changed."""

from __future__ import annotations

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import field
from functools import partial, reduce
from operator import ior
from types import CellType, ModuleType
from typing import Any

from trueodds.program.heap import SCALARS, contents
from trueodds.quick_classes import dataclass
from trueodds.scripts import known, syntax
from trueodds.scripts.slots import CONTENTS, Slot, Things, can_change
from trueodds.scripts.unknown import DRAW, ORDER, Unknown

#: The table's names for any attribute of an object, and for what a function gives.
ANY, RESULT = "*", "return"


@dataclass
class Footprint:
    #: The variables, with their values.
    reads: dict[Slot, Any] = field(default_factory=dict)
    #: Variables and attributes, each with the objects that it may get.
    sets: dict[Slot, Things] = field(default_factory=dict)
    changes: Things = field(default_factory=dict)
    #: The ids of those among them that have more than their order changed.
    refills: set[int] = field(default_factory=set)
    called: set[Any] = field(default_factory=set)
    #: What makes it differ from run to run, such as a draw or the clock.
    outside: set[str] = field(default_factory=set)
    generators: Things = field(default_factory=dict)
    unknowns: Things = field(default_factory=dict)
    #: The unknown values that are put to a test which they cannot object to, such as `is None`.
    probed: Things = field(default_factory=dict)
    #: The script's objects that what it gives or returns may be, or hold.
    result: Things = field(default_factory=dict)
    writes_files: bool = False

    @property
    def draws(self) -> bool:
        return DRAW in self.outside


@dataclass(eq=False)
class Made:
    """All the objects that one place makes, or else a member of an `owner`: a function, or the name of a library's."""

    kinds: tuple[type, ...] = ()
    member: Any = None
    owner: Any = None


@dataclass(eq=False)
class Scope:
    """Of the code itself or of a function. It also stands for the function, if the code defines that."""

    namespace: dict[str, Any]
    own: Collection[str] = ()
    parent: Scope | None = None
    node: Any = None
    cells: Mapping[str, CellType] = field(default_factory=dict)
    is_ignored: bool = False


def things_of(values: Iterable[Any]) -> Things:
    return {id(value): value for value in values if type(value) not in SCALARS}


def all_of(groups: Iterable[Things]) -> Things:
    return reduce(ior, groups, {})


def real(things: Things) -> Things:
    return {key: thing for key, thing in things.items() if type(thing) not in (Made, Scope)}


def kinds_of(thing: Any) -> tuple[type, ...]:
    return thing.kinds if type(thing) is Made else (type(thing),)


class Table:
    def __init__(self, namespace: dict[str, Any], variables: Mapping[str, Any], ignoring: Collection[ast.AST]) -> None:
        self._found, self._variables, self._ignoring = Footprint(), variables, ignoring
        self._frame = self._scope = Scope(namespace, variables.keys())
        self._table: defaultdict[tuple[int, str], Things] = defaultdict(dict)
        self._called: list[Scope] = []
        self._memo: dict[object, Any] = {}
        self._unordered: set[ast.AST] = set()
        #: The holders are kept too, so that no other object gets the id of one.
        self._gathered: dict[object, tuple[Things, Things]] = {}
        self._has_grown = True

    def _once(self, key: object, make: Callable[[], Any]) -> Any:
        if key not in self._memo:
            self._memo[key] = make()
        return self._memo[key]

    def _add(self, home: Any, name: str, things: Things) -> None:
        held = self._table[id(home), name]
        self._has_grown |= not things.keys() <= held.keys()
        held |= things

    def _new(self, key: object, items: Things, **details: Any) -> Things:
        self._add(made := self._once(key, partial(Made, **details)), CONTENTS, items)
        return {id(made): made}

    def _container(self, node: ast.expr, items: Things) -> Things:
        is_set = isinstance(node, ast.Set | ast.SetComp) or syntax.last_name(node) in ("set", "frozenset")
        return self._new(node, items, kinds=(set,) if is_set and not syntax.holds_numbers(node) else ())

    def _home(self, name: str, scope: Scope) -> Any:
        if name in scope.own or name in scope.cells:
            return scope if name in scope.own else scope.cells[name]
        return self._home(name, scope.parent) if scope.parent else scope.namespace

    def _variable(self, name: str, scope: Scope) -> Things:
        home, value = self._home(name, scope), None
        if home is self._frame:
            value = self._found.reads[Slot(None, name)] = self._variables[name]
        elif type(home) is dict and name not in home and hasattr(builtins, name):
            value = getattr(builtins, name)
        elif type(home) is not Scope:
            value = self._found.reads[Slot(home, name)] = Slot(home, name).value
        return things_of([value]) | self._table[id(home), name]

    def _set(self, home: Any, name: str, things: Things) -> None:
        self._add(home, name, things)
        if not self._scope.is_ignored and (home is self._frame or type(home) not in (Made, Scope, Unknown)):
            self._found.sets.setdefault(Slot(None if home is self._frame else home, name), {}).update(real(things))

    def _change(self, things: Things, added: Things | None = None, *, only_order: bool = False) -> None:
        for key, thing in list(things.items()):
            self._add(thing, CONTENTS, added or {})
            if type(thing) is dict and "__builtins__" in thing:
                for name, value in list(thing.items()):
                    if not callable(value) and not isinstance(value, ModuleType) and name[:2] != "__":
                        self._set(thing, name, {})
            elif type(thing) not in (Made, Scope) and can_change(thing) and not self._scope.is_ignored:
                self._found.changes[key] = thing
                self._found.refills.update(() if only_order else [key])

    def _items(self, things: Things) -> Things:
        """They are gathered once in a walk. If that is too early, the table has grown, and another walk will come."""
        if (asked := (self._scope.is_ignored, frozenset(things))) not in self._gathered:
            self._change({key: it for key, it in real(things).items() if issubclass(type(it), Iterator)})
            held = [self._once((key, CONTENTS), partial(_held_by, it)) for key, it in real(things).items()]
            self._gathered[asked] = all_of([*held, *(self._table[key, CONTENTS] for key in things)]), dict(things)
        return dict(self._gathered[asked][0])

    def _real_within(self, things: Things) -> Things:
        """The script's objects that these may be or hold. A function that the code makes may hold all that it reads."""
        held: defaultdict[int, Things] = defaultdict(dict)
        for (home, _), parts in self._table.items():
            held[home] |= parts
        found, waiting = dict(things), list(things)
        for key in waiting:
            waiting += held[key].keys() - found.keys()
            found |= held[key]
        has_code = any(type(it) is Scope or (type(it) is Made and it.member) for it in found.values())
        return real(found) | things_of(self._found.reads.values() if has_code else ())

    def _in_order(self, things: Things, node: ast.AST) -> Things:
        unordered = (set in it.kinds if type(it) is Made else known.is_unordered(it) for it in things.values())
        self._found.outside.update([ORDER] * (node not in self._unordered and any(unordered)))
        return self._items(things)


def _held_by(thing: Any) -> Things:
    return things_of([thing] if type(thing) is Unknown else contents(thing))
