"""One way to ask: the command line, the Python API and any other caller build a `Request`, and `ask` it of a `Host`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from trueodds.decision import Chooser
from trueodds.engine import check_engine
from trueodds.errors import Span
from trueodds.host import Host
from trueodds.limits import Limits
from trueodds.metadata import About, about_of
from trueodds.model import Model, Selector
from trueodds.quick_classes import dataclass
from trueodds.request.models import resolve

if TYPE_CHECKING:
    from trueodds.chain import Chain  # noqa: F401
    from trueodds.consoles.checks import Steps
    from trueodds.consoles.console import ConsoleLike
    from trueodds.consoles.windows import Search  # noqa: F401
    from trueodds.results.distribution import Distribution  # noqa: F401
    from trueodds.results.explanation import Explanation  # noqa: F401
    from trueodds.results.numbers import Rated  # noqa: F401
    from trueodds.results.sample import Sample  # noqa: F401
    from trueodds.results.strategy import Strategy  # noqa: F401

__all__ = ["Best", "EverySeed", "Explain", "Host", "Odds", "Rate", "Request", "Seeds", "Simulate", "ask", "resolve"]

Result = TypeVar("Result")
Other = TypeVar("Other")
StrategyLike = Chooser | Mapping[str, Any] | None

WITHIN = 10_000


class Verb(Generic[Result]):
    """What is wanted of the model. The public function of the same name explains each one's fields."""


class Odds(Verb["Distribution"]):
    pass


class Explain(Verb["Explanation"]):
    pass


@dataclass(frozen=True)
class Explore(Verb["Chain"]):
    """Every state. Decisions stay open, unless there is a strategy."""

    #: What needs them all, for the error if they are too many.
    purpose: str


@dataclass(frozen=True)
class Best(Verb["Strategy"]):
    goal: str = "max"
    #: Whether your side follows the request's strategy, so that it is the opponent's reply that is found.
    keeps_strategy: bool = False


class Rate(Verb["Rated"]):
    pass


@dataclass(frozen=True)
class Simulate(Verb["Sample"]):
    runs: int | None = None
    precision: float | None = None
    seed: int | None = None


@dataclass(frozen=True)
class EverySeed(Verb["Sample"]):
    among: range | None = None


@dataclass(frozen=True)
class Seeds(Verb["Search"]):
    want: Selector | None = None
    observed: Iterable[Any] | None = None
    between_games: Steps = 0
    seed: int | None = None
    within: int = WITHIN
    among: range | None = None
    per_frame: int = 1
    top: int = 10
    earliest: bool = False


@dataclass(frozen=True)
class Origin:
    """How the user named the model. It changes no number, only what is said with one."""

    name: str = ""
    #: The parameters that the user set, and those of them that vary over a sweep, by their dotted names.
    typed: Mapping[str, Any] = field(default_factory=dict)
    swept: Mapping[str, Any] = field(default_factory=dict)
    #: What the loader has to say about a user's file, and the statements that it did not run.
    notes: Sequence[str] = ()
    skipped: Sequence[Span] = ()
    #: Whether it is a trial that the file plays by itself, as a simulation does.
    is_played: bool = False


@dataclass(frozen=True)
class Request(Generic[Result]):
    verb: Verb[Result]
    model: Model
    of: Selector | None = None
    given: tuple[Selector, ...] = ()
    repeat: int = 1
    strategy: StrategyLike = None
    exact: bool | None = None
    engine: str = "auto"
    limits: Limits = field(default_factory=Limits)
    console: ConsoleLike | None = None
    origin: Origin = field(default_factory=Origin)
    strategy_name: str = "the given strategy"
    #: What a rate is per.
    per: Selector | None = None
    #: "max" or "min" where the user has said which is better; "most" or "least" for a way that is merely shown.
    goal: str | None = None
    #: The decisions that are made by a player who wants the opposite, and that player's strategy if it is fixed.
    opponent: tuple[str, ...] = ()
    against: StrategyLike = None
    #: Where `strategy` has come to hold both sides: the user's own, if there was one. It changes only what is said.
    own: StrategyLike = None

    @property
    def about(self) -> About:
        return about_of(self.model.function)

    def to(self, verb: Verb[Other]) -> Request[Other]:
        return replace(cast("Request[Other]", self), verb=verb)

    def named(self, **changes: Any) -> Request[Result]:
        """With changes to its origin."""
        return replace(self, origin=replace(self.origin, **changes))


#: The module and the function for each verb. A small question has no time to import the others.
_ANSWERS = {
    Odds: "solving:distribution",
    Best: "deciding:best_strategy",
    Rate: "rates:rate",
    Simulate: "simulating:sample",
    EverySeed: "simulating:every_seed",
    Seeds: "searching:seeds",
    Explain: "explaining:explanation",
    Explore: "explaining:whole_chain",
}


def ask(request: Request[Result], host: Host) -> Result:
    """A `Distribution` is lazy, and goes on working under the same host."""
    check_engine(request.engine)
    module, function = _ANSWERS[type(request.verb)].split(":")
    with host.working(request.limits.memory):
        answer = getattr(import_module(f"{__name__}.{module}"), function)
        return cast(Result, answer(request, request.verb, host))
