"""What one run of a script is to do, and what it finds."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import field
from types import FrameType, FunctionType, ModuleType
from typing import Any, Literal, NamedTuple

from trueodds.language.source import definition
from trueodds.program.heap import SCALARS, contents
from trueodds.program.ideal import generator_types
from trueodds.program.library import is_array
from trueodds.quick_classes import dataclass
from trueodds.scripts.running.instrumenting import Site
from trueodds.scripts.running.settings import Settings
from trueodds.scripts.slots import Slot, is_own
from trueodds.scripts.unknown import Facts, Unknown, Uses


class Stop(NamedTuple):
    """The start of a statement, or of a loop or a call, when it comes for the `nth` time."""

    kind: Literal["statement", "activity"]
    site: Site
    nth: int


@dataclass(frozen=True)
class Plan:
    settings: Settings
    #: The script's command line, and the answers to its prompts. None is a command line that is unknown.
    argv: Sequence[str] | None = ()
    answers: Sequence[str] = ()
    #: The libraries to import, and the long loops to run to their end.
    allowed: frozenset[Hashable] = frozenset()
    #: The way to go at each menu. It is the first, unless this says otherwise.
    choices: Mapping[Site, bool] = field(default_factory=dict)
    #: The functions whose calls are noted, and not made.
    watched: Collection[ast.AST] = ()
    #: A function or a method to call once the script has ended, since the script itself does not.
    entry: str = ""
    stop: Stop | None = None
    #: How many settings of a script's own sweep are looked at.
    most_settings: int = 12
    #: What makes the tape, if arrays with a row for each trial are to be followed.
    tape: Callable[[Any], Any] | None = None


@dataclass(eq=False)
class Activity:
    """One call of a function, one run through a loop, or the script itself."""

    site: Site | None
    nth: int = 0
    frame: FrameType | None = None
    #: Those within it that drew, and whether it drew apart from them.
    children: dict[Activity, None] = field(default_factory=dict)
    draws_itself: bool = False
    around: Sequence[Activity] = ()
    #: Set once it has gone on by a guess, so that what it leaves is not known.
    doubt: Facts | None = None
    #: The values that it reads and does not change, by name.
    view: dict[str, Any] = field(default_factory=dict)
    #: Of a call or the script: the statement that it has come to, and those that drew.
    at: Stop | None = None
    draws: dict[Stop, None] = field(default_factory=dict)
    #: Of a call: its arguments, and the place that made it.
    arguments: dict[str, Any] = field(default_factory=dict)
    caller: Site | None = None
    #: Of a loop: what it goes through, what becomes of its totals, and the views of the loops within each pass.
    items: Any = None
    uses: Uses = field(default_factory=Uses)
    passes: list[list[Any]] = field(default_factory=list)
    is_cut_short: bool = False

    @property
    def drew(self) -> bool:
        return self.draws_itself or bool(self.children)

    @property
    def node(self) -> Any:
        return self.site and self.site.node

    @property
    def is_loop(self) -> bool:
        return self.site is not None and not isinstance(self.node, ast.FunctionDef)

    def within(self) -> list[Activity]:
        """Those that drew, in the order in which they began."""
        return [inner for child in self.children for inner in (child, *child.within())]

    @property
    def start(self) -> Stop:
        assert self.site is not None
        return Stop("activity", self.site, self.nth)


@dataclass
class Scene:
    """The script as it stands where a run has stopped."""

    namespace: dict[str, Any]
    #: The variables of the function that is running, and the loops and calls that are under way.
    variables: dict[str, Any] = field(default_factory=dict)
    stack: Sequence[Activity] = ()
    #: What a loop's first pass is given.
    item: Any = None
    #: The variables of the function's caller.
    outer: dict[str, Any] = field(default_factory=dict)


def frozen(value: Any, unseen: Collection[int] = (), path: tuple[int, ...] = ()) -> Any:
    """What a value is now, in a form that compares across runs. It does not look into the objects that are `unseen`."""
    if type(value) in SCALARS:
        return value
    if type(value) is FunctionType and is_own(value) and (value.__closure__ or value.__name__ == "<lambda>"):
        # Such functions share a name.
        held = [*(Slot(it, "").value for it in value.__closure__ or ()), value.__defaults__] * (id(value) not in path)
        return id(definition(value)), frozen(held, unseen, (*path, id(value)))
    if isinstance(value, FunctionType | ModuleType | type):
        return value.__name__
    if type(value) is Unknown or id(value) in unseen or id(value) in path or isinstance(value, generator_types()):
        return ...
    if is_array(value):
        return value.tobytes()
    if not (parts := tuple(contents(value))):
        return str(value) if isinstance(value, Hashable) and type(value).__eq__ is not object.__eq__ else ()
    return tuple(frozen(part, unseen, (*path, id(value))) for part in parts)
