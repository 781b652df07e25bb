"""What a model says about itself: its sources, its assumptions, and how to read its results."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import field
from typing import Any, Literal, TypeVar, get_args

from trueodds.errors import InputError, nearest_names
from trueodds.quick_classes import dataclass

Function = TypeVar("Function", bound=Callable[..., Any])

#: Read in a decompilation, stated by whoever took the game apart, or our own filling of a gap.
Mark = Literal["code", "reported", "assumed"]
Lucky = Literal["low", "high"]
#: Every parameter's value in effect, by name.
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Source:
    """Some facts of the game, how well they are known, and where they come from."""

    mark: Mark
    facts: str
    origin: str = ""

    def __post_init__(self) -> None:
        _require_among(self.mark, get_args(Mark), "a source's mark")


@dataclass(frozen=True)
class Caveat:
    """A warning that goes with the results on which it bears."""

    text: str
    #: The fields that it bears on; none means all.
    fields: tuple[str, ...] = ()
    #: Whether it bears on a result under these settings; None means always.
    when: Callable[[Settings], object] | None = None
    #: What to type next. It follows the text, except on a page, whose readers have no command line.
    hint: str = field(default="", kw_only=True)

    @property
    def with_hint(self) -> str:
        return f"{self.text} {self.hint}" if self.hint else self.text

    def bears_on(self, settings: Settings, fields: Collection[str] | None = None) -> bool:
        """`fields` are the ones that the result is made from; None is the whole outcome."""
        if self.fields and fields is not None and not set(self.fields) & set(fields):
            return False
        return self.when is None or bool(self.when(settings))


@dataclass(frozen=True)
class Alternatives:
    """Other values of an assumed parameter that fit the evidence as well, so that a result can show its range."""

    #: A plural that follows their number: "boards that fit".
    name: str
    #: Called only when a range is wanted.
    values: Callable[[], Sequence[Any]]
    #: Whether the range is worth its cost under these settings; None means always.
    when: Callable[[Settings], object] | None = None
    #: What the answer says in place of a range that was not worth its cost.
    otherwise: str = ""

    def under(self, settings: Settings) -> Sequence[Any]:
        return self.values() if self.when is None or self.when(settings) else ()


@dataclass(frozen=True)
class Assumption(Caveat):
    """Why a parameter's default is a guess. It bears on a result only until the user gives that parameter."""

    alternatives: Alternatives | None = None


@dataclass(frozen=True)
class ParSheet:
    """The roles of the fields of a game played for a stake."""

    win: str = "won"
    #: Fields that add up to the win.
    parts: tuple[str, ...] = ()
    #: Fields by whose values the return is split.
    by: tuple[str, ...] = ()
    #: What is staked on each value of the first of `by`, under these settings.
    bets: Callable[[Settings], Mapping[Any, Any]] | None = None


@dataclass(frozen=True)
class About:
    """All that `about` declared. `lucky` and `units` go by field, and "result" stands for a plain outcome."""

    title: str = ""
    #: The model's docstring.
    rules: str = ""
    #: What each parameter means.
    parameters: Mapping[str, str] = field(default_factory=dict)
    lucky: Mapping[str, Lucky] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()
    assumptions: Mapping[str, Assumption] = field(default_factory=dict)
    caveats: tuple[Caveat, ...] = ()
    par_sheet: ParSheet | None = None
    #: Parameters that `play` sets unless told otherwise.
    in_play: Settings = field(default_factory=dict)
    #: A player's words for the names in the code: parameters, fields, decisions and what is seen at them.
    labels: Mapping[str, str] = field(default_factory=dict)
    #: A sentence on how the game is set up under these settings, such as what is staked.
    setup: Callable[[Settings], str] | None = None

    def label_of(self, name: str) -> str:
        """An expression stays as it is written."""
        return self.labels.get(name) or (name.isidentifier() and name.replace("_", " ").strip()) or name

    def assumptions_behind(
        self, settings: Settings, given: Collection[str] = (), fields: Collection[str] | None = None
    ) -> dict[str, Assumption]:
        """The assumed parameters that a result rests on. Those in `given` were set by the user, and are left out."""
        return {
            name: assumption
            for name, assumption in self.assumptions.items()
            if name not in given and assumption.bears_on(settings, fields)
        }

    def caveats_on(self, settings: Settings, fields: Collection[str] | None = None) -> list[str]:
        return [caveat.with_hint for caveat in self.caveats if caveat.bears_on(settings, fields)]


def about(
    title: str = "",
    *,
    parameters: Mapping[str, str] | None = None,
    lucky: Mapping[str, Lucky] | None = None,
    units: Mapping[str, str] | None = None,
    sources: Iterable[Source] = (),
    assumptions: Mapping[str, Assumption | str] | None = None,
    caveats: Iterable[Caveat | str] = (),
    par_sheet: ParSheet | None = None,
    in_play: Settings | None = None,
    labels: Mapping[str, str] | None = None,
    setup: Callable[[Settings], str] | None = None,
) -> Callable[[Function], Function]:
    """A decorator that attaches an `About` to a model, and returns the very same function."""
    if not isinstance(title, str):
        raise InputError("@about needs brackets, and a title first.", fix='Write @about("My game", ...).')
    for name, given in (("setup", setup), ("A par sheet's bets", par_sheet and par_sheet.bets)):
        if given is not None and not callable(given):
            raise InputError(f"{name} must be a function of the settings.", fix="Write lambda settings: ....")
    for way in (lucky or {}).values():
        _require_among(way, get_args(Lucky), "a way to be lucky")

    def attach(function: Function) -> Function:
        names = list(inspect.signature(function).parameters)
        for name in (*(parameters or ()), *(assumptions or ()), *(in_play or ())):
            _require_among(name, names, f"a parameter of {function.__name__}")
        vars(function)["__trueodds_about__"] = About(
            title=title,
            rules=inspect.getdoc(function) or "",
            parameters=dict(parameters or {}),
            lucky=dict(lucky or {}),
            units=dict(units or {}),
            sources=tuple(sources),
            assumptions={
                name: Assumption(why) if isinstance(why, str) else why for name, why in (assumptions or {}).items()
            },
            caveats=tuple(Caveat(caveat) if isinstance(caveat, str) else caveat for caveat in caveats),
            par_sheet=par_sheet,
            in_play=dict(in_play or {}),
            labels=dict(labels or {}),
            setup=setup,
        )
        return function

    return attach


def about_of(function: Callable[..., Any]) -> About:
    """What a model declared. One that declared nothing still has its docstring for rules."""
    while isinstance(function, functools.partial):
        function = function.func
    declared: About | None = getattr(function, "__trueodds_about__", None)
    return declared or About(rules=inspect.getdoc(function) or "")


def _require_among(name: str, known: Sequence[str], what: str) -> None:
    if name not in known:
        raise InputError(f"{name!r} is not {what}.", fix=nearest_names(str(name), known))
